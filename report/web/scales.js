// Numbers as text, and axes with their ticks.
/* global svg, svgLabel */
/* exported formatNumber, rangeOf, linearScale, scaleFor, drawAxes, nearestIndex */
"use strict";

function powerOfTen(exponent) {
  const raised = (sign) => (sign === "-" ? "⁻" : "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign]);
  return "10" + [...String(exponent)].map(raised).join("");
}

function formatNumber(value, digits = 4) {
  if (!Number.isFinite(value)) return "none";
  const [mantissa, exponent] = value.toExponential(digits - 1).split("e").map(Number);
  const isPlain = exponent >= -4 && exponent < Math.max(digits, 5);
  const text = isPlain ? String(Number(value.toPrecision(digits)))
                       : `${mantissa}×${powerOfTen(exponent)}`;
  return text.replace("-", "−");
}

/** The least and the greatest of the finite values, or null. */
function rangeOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low <= high ? [low, high] : null;
}

function nearestIndex(values, target) {
  const distance = (index) => Math.abs(values[index] - target);
  return values.reduce((best, _, index) => (distance(index) < distance(best) ? index : best), 0);
}

function roundStep(span, mostTicks) {
  const power = 10 ** Math.floor(Math.log10(span / mostTicks));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => span / step <= mostTicks);
}

function roundestNear(value, distance) {
  for (let digits = 1; ; ++digits) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.abs(rounded - value) <= distance) return rounded;
  }
}

/**
 * A scale has `share`, which takes a value to 0..1; `ticks`; and `note`, the offset and the power
 * of ten that the ticks leave out.
 */
function linearScale(low, high, mostTicks = 7) {
  const span = high - low;
  const offset = Math.abs(low) > 1000 * span ? roundestNear((low + high) / 2, span) : 0;
  const magnitude = Math.floor(Math.log10(Math.max(offset - low, high - offset)));
  const exponent = magnitude < -2 || magnitude > 3 ? magnitude : 0;

  const step = roundStep(span, mostTicks);
  const ticks = [];
  for (let i = Math.ceil((low - offset) / step); i * step <= high - offset + 1e-9 * span; ++i) {
    ticks.push({ share: (i * step - (low - offset)) / span,
                 text: formatNumber((i * step) / 10 ** exponent, 6) });
  }
  const factor = exponent ? `×${powerOfTen(exponent)} ` : "";
  const shift = offset ? `${offset < 0 ? "−" : "+"} ${formatNumber(Math.abs(offset), 15)}` : "";
  return { share: (value) => (value - low) / span, ticks, note: factor + shift };
}

/** Whatever is below `floor` is drawn there. Null if the values are too close to need it. */
function logarithmicScale(low, high, floor) {
  const logarithm = (value) => Math.log10(Math.max(value, floor));
  const [first, last] = [logarithm(low), logarithm(high)];
  const margin = Math.max(0.05 * (last - first), 0.05);
  const span = last - first + 2 * margin;
  if (span < 0.7) return null;
  const share = (value) => (logarithm(value) - first + margin) / span;

  const stride = Math.ceil(span / 6);
  const ticks = [];
  for (let exponent = stride * Math.floor((first - margin) / stride); exponent <= last + margin;
       exponent += stride) {
    for (const factor of span < 2.2 ? [1, 2, 5] : [1]) {
      const value = factor * 10 ** exponent;
      const isPlain = factor > 1 || (first > -3.5 && last < 4);
      const text = isPlain ? formatNumber(value) : powerOfTen(exponent);
      if (value >= floor) ticks.push({ share: share(value), text });
    }
  }
  return { share, ticks: ticks.filter((tick) => tick.share >= 0 && tick.share <= 1), note: "" };
}

function categoricalScale(texts) {
  const share = (index) => (index + 0.5) / texts.length;
  const ticks = texts.map((text, index) => ({ share: share(index), text }));
  const stride = Math.ceil(texts.length / 8);
  return { share, ticks: ticks.filter((_, index) => index % stride === 0), note: "" };
}

/** A scale for an axis of a chart, on which all these values have room. */
function scaleFor(values, axis) {
  const { texts, isLogarithmic, floor = 0, leastSpan = 0, margin = 0.06 } = axis;
  if (texts) return categoricalScale(texts);
  const positive = isLogarithmic && rangeOf(values.map((value) => Math.max(value, floor)));
  const scale = positive && logarithmicScale(...positive, floor);
  if (scale) return scale;

  const [low, high] = rangeOf(axis.includesZero ? [0, ...values] : values) || [0, 1];
  const rounding = 1e-14 * Math.max(-low, high);
  const span = Math.max(high - low, leastSpan, rounding) || 1;
  const widening = (span - (high - low)) / 2 + margin * span;
  return linearScale(low - widening, high + widening);
}

/** The frame, ticks and labels around a box { left, top, width, height }. */
function drawAxes({ left, top, width, height }, xScale, yScale, xLabel, yLabel, hasGrid = false) {
  const [right, bottom] = [left + width, top + height];
  const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
  const text = (x, y, anchor, content) => svg("text", { x, y, "text-anchor": anchor }, content);
  const parts = [];
  for (const tick of xScale.ticks) {
    const x = left + tick.share * width;
    if (hasGrid) parts.push(line("gridline", x, top, x, bottom));
    parts.push(line("tick", x, bottom, x, bottom + 4), text(x, bottom + 17, "middle", tick.text));
  }
  for (const tick of yScale.ticks) {
    const y = bottom - tick.share * height;
    if (hasGrid) parts.push(line("gridline", left, y, right, y));
    parts.push(line("tick", left - 4, y, left, y), text(left - 7, y + 4, "end", tick.text));
  }
  const centred = { class: "axis-label", "text-anchor": "middle" };
  return svg("g", {}, parts,
    svg("rect", { class: "frame", x: left, y: top, width, height }),
    svgLabel(xLabel, { ...centred, x: left + width / 2, y: bottom + 35 }),
    svgLabel(yLabel, { ...centred, transform: `translate(14 ${top + height / 2}) rotate(-90)` }),
    text(right, bottom + 35, "end", xScale.note),
    text(left, top - 5, "start", yScale.note));
}
