// One projection as a picture, with its axes and its colour bar.
/* global html, svg, label, followPointer, diverging, sequential, formatNumber, linearScale,
          drawAxes, windowOn, resampling, resampleRows */
/* exported PlaneView */
"use strict";

class PlaneView {
  /** `side` is that of the square, in the units of the text's size. */
  constructor(plane, side) {
    this.plane = plane;
    this.colours = plane.canBeNegative ? diverging : sequential;
    this.box = { left: 48, top: 20, width: side, height: side };
    const [width, height] = [side + 122, side + 60];
    const percent = (part, whole) => `${(100 * part) / whole}%`;
    this.canvas = html("canvas", {
      style: `left: ${percent(this.box.left, width)}; top: ${percent(this.box.top, height)};` +
             `width: ${percent(side, width)}; height: ${percent(side, height)}`,
    });
    this.axes = svg("g", {});
    this.bar = svg("g", {});
    const title = `W(${plane.across.label}, ${plane.up.label})`;
    const viewBox = `0 0 ${width} ${height}`;
    const picture = svg("svg", { viewBox, role: "img", "aria-label": title }, this.axes, this.bar);
    this.figure = html("figure", { id: plane.name }, html("h3", {}, label(title)),
                       html("div", { class: "picture" }, this.canvas, picture));
    this.refreshPointer = followPointer(picture, (x, y) => this.describe(x, y));
  }

  setWindow(isWhole) {
    const axes = [this.plane.across, this.plane.up];
    this.windows = axes.map((axis) => windowOn(axis, isWhole));
    this.resamplings = this.windows.map(([first, last], i) =>
      resampling(axes[i], [first, last], Math.max(this.box.width, last - first + 1)));
    [this.canvas.width, this.canvas.height] = this.resamplings.map(({ pixels }) => pixels);
    const [xScale, yScale] = this.windows.map((ends, i) =>
      linearScale(...ends.map((point) => axes[i].first + point * axes[i].spacing), 8));
    this.axes.replaceChildren(drawAxes(this.box, xScale, yScale, axes[0].label, axes[1].label));
  }

  /** A level is worth `unit`. The colours end at `fixedLimit`, or else at the picture's peak. */
  draw(levels, unit, fixedLimit, isBoosted) {
    Object.assign(this, { levels, unit });
    const bend = isBoosted ? (u) => Math.sign(u) * Math.sqrt(Math.abs(u)) : (u) => u;
    const shareOf = this.plane.canBeNegative ? (u) => (1 + bend(u)) / 2 : bend;

    const [across, up] = this.resamplings;
    const smooth = resampleRows(resampleRows(levels, this.plane.up.points, up),
                                this.plane.across.points, across);
    const peak = unit * smooth.reduce((most, level) => Math.max(most, Math.abs(level)), 0);
    const limit = fixedLimit || peak || 1;
    const image = new ImageData(across.pixels, up.pixels);
    const pixels = new Uint32Array(image.data.buffer);
    for (let column = 0; column < across.pixels; ++column) {
      for (let row = 0; row < up.pixels; ++row) {
        const value = (smooth[column * up.pixels + row] * unit) / limit;
        pixels[(up.pixels - 1 - row) * across.pixels + column] = this.colours.pixel(shareOf(value));
      }
    }
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    this.drawBar(limit, shareOf);
    this.refreshPointer();
  }

  /** It is linear in the value, so a boost shows in its colours. */
  drawBar(limit, shareOf) {
    const { left, top, width, height } = this.box;
    const x = left + width + 10;
    const lowest = this.plane.canBeNegative ? -1 : 0;
    const id = `${this.plane.name}_colours`;
    const stops = Array.from({ length: 65 }, (_, i) => svg("stop", {
      offset: i / 64, "stop-color": this.colours.css(shareOf(lowest + ((1 - lowest) * i) / 64)),
    }));
    const scale = linearScale(lowest * limit, limit);
    this.bar.replaceChildren(
      svg("linearGradient", { id, x1: 0, y1: 1, x2: 0, y2: 0 }, stops),
      svg("rect", { class: "frame", style: `fill: url(#${id})`, x, y: top, width: 12, height }),
      svg("text", { x, y: top - 7 }, scale.note),
      ...scale.ticks.flatMap(({ share, text }) => {
        const y = top + (1 - share) * height;
        return [svg("line", { class: "tick", x1: x + 12, x2: x + 15, y1: y, y2: y }),
                svg("text", { x: x + 18, y: y + 4 }, text)];
      }));
  }

  /** The nearest point of the grid. */
  describe(x, y) {
    const { left, top, width, height } = this.box;
    const shares = [(x - left) / width, 1 - (y - top) / height];
    if (!this.levels || shares.some((share) => share < 0 || share > 1)) return null;
    const [i, j] = this.windows.map(([first, last], k) =>
      Math.round(first + shares[k] * (last - first)));
    const { across, up } = this.plane;
    const coordinate = (axis, point) => {
      const value = axis.first + point * axis.spacing;
      const isZero = Math.abs(value) < 1e-9 * axis.spacing;
      return `${axis.label} = ${formatNumber(isZero ? 0 : value, 5)}`;
    };
    // No more digits than a level has.
    const level = this.levels[i * up.points + j];
    const digits = Math.min(3, String(Math.abs(level)).length);
    const value = formatNumber(level * this.unit, digits);
    return `${coordinate(across, i)}, ${coordinate(up, j)}\nW = ${value}`;
  }
}
