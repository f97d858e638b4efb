/* global html, checkbox, remark, unpackLevels, rangeOf, nearestIndex, lineChart, windowOn,
          resampling, resampleRows, PlaneView, Player */
/* exported showRun */
"use strict";

const planeOrder = ["w_x_p_x", "w_y_p_y", "w_x_y", "w_x_p_y", "w_y_p_x", "w_p_x_p_y"];

/** With one degree of freedom: the plane integrated over each of its axes. */
function densityCharts({ across, up }, levels, unit, isWhole) {
  const sums = [across, up].map((axis) => new Array(axis.points).fill(0));
  levels.forEach((level, cell) => {
    sums[0][Math.floor(cell / up.points)] += level * unit * up.spacing;
    sums[1][cell % up.points] += level * unit * across.spacing;
  });
  return [across, up].map((axis, k) => {
    const [first, last] = windowOn(axis, isWhole);
    const count = Math.max(256, last - first + 1);
    const smooth = resampleRows(sums[k], axis.points, resampling(axis, [first, last], count));
    const y = Array.from(smooth);
    const x = y.map((_, i) =>
      axis.first + (first + ((i + 0.5) / count) * (last - first)) * axis.spacing);
    return lineChart({
      title: `Density of ${axis.label}`,
      curves: [{ label: "density", x, y }],
      xAxis: { label: axis.label, margin: 0 },
      yAxis: { label: "", includesZero: true },
    }).figure;
  });
}

class AnimationView {
  constructor(animation) {
    this.animation = animation;
    this.options = { isWhole: false, isFixed: false, isBoosted: false };
    this.isSingle = animation.planes.length === 1;
    this.views = animation.planes.map((plane) => new PlaneView(plane, this.isSingle ? 520 : 290));
    this.largestPeaks = animation.planes.map((_, i) =>
      Math.max(...animation.frames.map(({ peaks }) => peaks[i])));
    const rank = (view) => planeOrder.indexOf(view.plane.name);
    const figures = [...this.views].sort((a, b) => rank(a) - rank(b)).map((view) => view.figure);
    this.element = html("div", { class: this.isSingle ? "grid single" : "grid large" }, figures);
    this.densities = [];
    this.setOption("isWhole", false);
  }

  setOption(name, value) {
    this.options[name] = value;
    if (name === "isWhole") this.views.forEach((view) => view.setWindow(value));
  }

  async show(index) {
    const { peaks, levels: packed } = this.animation.frames[index];
    const all = await unpackLevels(packed);
    const { isWhole, isFixed, isBoosted } = this.options;
    let start = 0;
    this.views.forEach((view, i) => {
      const levels = all.subarray(start, start + view.plane.across.points * view.plane.up.points);
      start += levels.length;
      const unit = peaks[i] / this.animation.topLevel;
      view.draw(levels, unit, isFixed ? this.largestPeaks[i] : null, isBoosted);
      if (!this.isSingle) return;
      this.densities.forEach((figure) => figure.remove());
      this.densities = densityCharts(view.plane, levels, unit, isWhole);
      this.element.append(...this.densities);
    });
  }
}

/** Lines between points that lie far apart would draw a path that was never taken. */
function isTooCoarse({ x, y, xAxis, yAxis }) {
  const jumps = (values, { leastSpan }) => {
    const [low, high] = rangeOf(values) || [0, 0];
    const far = Math.max(high - low, leastSpan) / 4;
    return values.some((value, i) => i > 0 && Math.abs(value - values[i - 1]) > far);
  };
  return jumps(x, xAxis) || jumps(y, yAxis);
}

/** Adds to `markers` a function of the time for each chart. */
function sectionOf({ title, text, trajectories, charts }, markers) {
  const paths = trajectories.map((trajectory) => {
    const { times, x, y, xAxis, yAxis } = trajectory;
    const curves = [{ label: yAxis.label, x, y, isScattered: isTooCoarse(trajectory) }];
    const heading = `${yAxis.label} against ${xAxis.label}`;
    const chart = lineChart({ title: heading, curves, xAxis, yAxis });
    markers.push((time) => chart.markPoint(nearestIndex(times, time)));
    return chart.figure;
  });
  const series = charts.map((content) => {
    const chart = lineChart({ ...content, xAxis: { label: content.across, margin: 0 } });
    if (content.across === "t") markers.push(chart.markX);
    return chart.figure;
  });
  const columns = Math.min(4, Math.max(1, paths.length + series.length));
  return html("section", { style: `--columns: ${columns}` }, html("h2", {}, title),
              html("div", { class: "grid" }, paths, series), remark(text));
}

async function showRun({ animation, sections }, parent) {
  const view = new AnimationView(animation);
  const markers = [];
  const times = animation.frames.map((frame) => frame.time);
  const player = new Player(times, 0, async (index) => {
    await view.show(index);
    markers.forEach((mark) => mark(times[index]));
  });
  const option = (name, text) => checkbox(name, text, (value) => {
    view.setOption(name, value);
    player.refresh();
  });
  const meaning = view.isSingle ? "" : "Each picture is W integrated over the other two axes. " +
                                       "The dark ones are probability densities. ";
  parent.replaceChildren(
    html("div", { class: "controls" }, player.element, option("isWhole", "Whole box"),
         option("isFixed", "Same scale at all times"), option("isBoosted", "Boost faint values")),
    remark(animation.note),
    view.element,
    remark(`${meaning}Blue is negative.`),
    html("div", { class: "sections" }, sections.map((section) => sectionOf(section, markers))));
  await player.refresh();
}
