/* global html, checkbox, remark, formatNumber, rangeOf, nearestIndex, orderedColour, lineChart,
          legendOf, Player */
/* exported showSweep */
"use strict";

const mostCurves = 12;
const mostListedTexts = 40;

function textsOf(axis) {
  return axis.texts.length ? axis.texts : axis.numbers.map((number) => formatNumber(number, 6));
}

/** Texts that have no room under an axis stand there as numbers. */
function needsNumbers({ texts }) {
  return texts.some((text) => text.length * texts.length > 32);
}

/** Whether their logarithms are spaced more evenly than they are. */
function looksLogarithmic(numbers) {
  const sorted = [...new Set(numbers)].sort((a, b) => a - b);
  if (sorted.length < 3 || sorted[0] <= 0) return false;
  const widestGap = (values) => {
    const gaps = values.slice(1).map((value, i) => value - values[i]);
    return rangeOf(gaps)[1] / gaps.reduce((a, b) => a + b);
  };
  return widestGap(sorted.map(Math.log)) < widestGap(sorted) / 1.5;
}

function choice(id, text, options, selected, onChange) {
  const menu = html("select", { id }, options.map((option) => html("option", {}, option)));
  menu.selectedIndex = selected;
  menu.addEventListener("change", () => onChange(menu.selectedIndex));
  return html("label", {}, text, " ", menu);
}

/** Plots against one key, or the time, with a curve for each value of another key. */
class SweepView {
  constructor(sweep, parent) {
    this.sweep = sweep;
    this.times = sweep.clocks.find((times) => times.length > 0) || [];
    this.timeAxis = { name: "time", dimension: null };
    const lengthOf = (axis) => sweep.shape[axis.dimension];
    [this.across, this.family] = [...sweep.axes].sort((a, b) => lengthOf(b) - lengthOf(a));
    this.indices = sweep.shape.map(() => 0);
    this.isLogarithmic = false;

    this.player = new Player(this.times, this.times.length - 1, () => this.drawCharts());
    this.scaleChoice = checkbox("isLogarithmic", "Logarithmic", (value) => {
      this.isLogarithmic = value;
      this.player.refresh();
    });
    this.controls = html("div", { class: "controls" });
    this.charts = html("div", { class: "grid" });
    const rings = sweep.warningCounts.some(Boolean) ? "A ring marks a run with a warning. " : "";
    parent.replaceChildren(this.controls, remark(rings + sweep.note), this.charts);
  }

  rebuild() {
    const { axes } = this.sweep;
    const acrossOptions = this.times.length ? [...axes, this.timeAxis] : axes;
    const familyOptions = axes.filter((axis) => axis.dimension !== this.across.dimension);
    if (!familyOptions.includes(this.family)) this.family = familyOptions[0];
    const keyMenu = (field, text, options) => {
      const names = options.map((axis) => axis.name);
      return choice(field, text, names, options.indexOf(this[field]), (index) => {
        if (options[index] === this.family) this.family = this.across;
        this[field] = options[index];
        this.rebuild();
      });
    };
    const valueMenu = (axis) =>
      choice(`at_${axis.name}`, axis.name, textsOf(axis), this.indices[axis.dimension], (index) => {
        this.indices[axis.dimension] = index;
        this.player.refresh();
      });

    const parts = [keyMenu("across", "Against", acrossOptions)];
    if (this.family) parts.push(keyMenu("family", "A curve for each", familyOptions));
    const others = familyOptions.filter(({ dimension }) => dimension !== this.family.dimension);
    parts.push(...others.map(valueMenu));
    parts.push(this.scaleChoice);
    this.player.pause();
    if (this.times.length && this.across !== this.timeAxis) parts.push(this.player.element);
    this.members = this.familyMembers();
    if (this.family) parts.push(legendOf(this.members));
    if (this.family && textsOf(this.family).length > mostCurves) {
      parts.push(remark(`These are ${mostCurves} of its ${textsOf(this.family).length} values.`));
    }
    if (this.across !== this.timeAxis && needsNumbers(this.across)) {
      const listed = this.across.texts.slice(0, mostListedTexts);
      parts.push(html("ol", { class: "texts" }, listed.map((text) => html("li", {}, text))));
    }
    this.controls.replaceChildren(...parts);
    return this.player.refresh();
  }

  /** In a zip, a dimension has several keys. */
  valuesAt(dimension, index) {
    const axes = this.sweep.axes.filter((axis) => axis.dimension === dimension);
    const textOf = ({ texts, numbers }) => texts[index] ?? formatNumber(numbers[index], 6);
    return axes.map((axis) => `${axis.name} = ${textOf(axis)}`).join(", ");
  }

  familyMembers() {
    if (!this.family) return [{ label: "value", colour: orderedColour(0, 1), index: 0 }];
    const texts = textsOf(this.family);
    const count = Math.min(texts.length, mostCurves);
    return Array.from({ length: count }, (_, i) => {
      const index = count === 1 ? 0 : Math.round((i * (texts.length - 1)) / (count - 1));
      const label = this.valuesAt(this.family.dimension, index);
      return { label, colour: orderedColour(i, count), index };
    });
  }

  runAt(member, acrossIndex) {
    const indices = [...this.indices];
    if (this.family) indices[this.family.dimension] = member.index;
    if (this.across !== this.timeAxis) indices[this.across.dimension] = acrossIndex;
    return indices.reduce((run, index, dimension) => run * this.sweep.shape[dimension] + index, 0);
  }

  againstTime(quantity, times) {
    const curves = this.members.map((member) => {
      const first = this.runAt(member) * times.length;
      return { ...member, x: times, y: quantity.values.slice(first, first + times.length) };
    });
    return { curves, xAxis: { label: "t", margin: 0 }, caption: quantity.longName };
  }

  againstKey(quantity, times) {
    const { name, dimension, numbers, texts } = this.across;
    const places = texts.length ? texts.map((_, index) => index) : numbers;
    const order = places.map((_, index) => index).sort((a, b) => places[a] - places[b]);
    const now = times.length ? nearestIndex(times, this.times[this.player.index]) : 0;
    const curves = this.members.map((member) => {
      const runs = order.map((index) => this.runAt(member, index));
      return {
        ...member,
        x: order.map((index) => places[index]),
        y: runs.map((run) => quantity.values[run * Math.max(times.length, 1) + now]),
        isDoubtful: runs.map((run) => this.sweep.warningCounts[run] > 0),
        describe: (i) =>
          `run ${this.sweep.runs[runs[i]]}: ${this.valuesAt(dimension, order[i])}`,
        isScattered: texts.length > 0 || new Set(places).size < places.length,
        hasMarkers: runs.length <= 40,
      };
    });
    const ticks = needsNumbers(this.across) ? places.map((place) => String(place + 1)) : texts;
    const xAxis = texts.length ? { label: name, texts: ticks }
                               : { label: name, isLogarithmic: looksLogarithmic(numbers) };
    if (times.length === 0) return { curves, xAxis, caption: `${quantity.longName}, at the end` };
    const isOffTheClock = times[now] !== this.times[this.player.index];
    const when = isOffTheClock ? `, at t = ${formatNumber(times[now], 5)}` : "";
    return { curves, xAxis, caption: quantity.longName + when };
  }

  drawCharts() {
    const isAgainstTime = this.across === this.timeAxis;
    this.charts.replaceChildren(...this.sweep.quantities.flatMap((quantity) => {
      const times = this.sweep.clocks[quantity.clock];
      if (isAgainstTime && times.length === 0) return [];
      const content = isAgainstTime ? this.againstTime(quantity, times)
                                    : this.againstKey(quantity, times);
      // No value is dropped to make a scale logarithmic.
      const isPositive = content.curves.every((curve) => !curve.y.some((value) => value <= 0));
      const yAxis = { ...quantity.yAxis };
      if (this.isLogarithmic && isPositive) yAxis.isLogarithmic = true;
      return [lineChart({ ...content, title: quantity.name, yAxis, hasLegend: false }).figure];
    }));
  }
}

function showSweep(sweep, parent) {
  return new SweepView(sweep, parent).rebuild();
}
