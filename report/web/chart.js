/* global html, svg, label, followPointer, curveColours, formatNumber, scaleFor, drawAxes */
/* exported lineChart, legendOf */
"use strict";

const chartBox = { left: 62, top: 20, width: 266, height: 188 };

function legendOf(curves) {
  return html("div", { class: "legend" }, curves.map((curve) => {
    const style = `border-top: 2.5px ${curve.isDashed ? "dashed" : "solid"} ${curve.colour}`;
    return html("span", {}, html("i", { style }), label(curve.label));
  }));
}

/** Values that are missing leave a gap. */
function pathThrough(points, isJoined) {
  let isDown = false;
  return points.map(([x, y]) => {
    const wasDown = isDown;
    isDown = Number.isFinite(x + y);
    if (!isDown) return "";
    const place = `${x.toFixed(1)} ${y.toFixed(1)}`;
    return wasDown && isJoined ? `L${place}` : `M${place}h0`;
  }).join("");
}

function drawCurve(curve, points) {
  const path = (isJoined, style) =>
    svg("path", { class: "curve", d: pathThrough(points, isJoined), stroke: curve.colour, style });
  const parts = [path(!curve.isScattered, curve.isDashed ? "stroke-dasharray: 3 9" : "")];
  if (curve.hasMarkers) parts.push(path(false, "stroke-width: 6"));
  points.forEach(([cx, cy], i) => {
    if (!curve.isDoubtful || !curve.isDoubtful[i] || !Number.isFinite(cx + cy)) return;
    parts.push(svg("circle", { class: "doubt", cx, cy, r: 6 }));
  });
  return parts;
}

/**
 * A curve has x, y and a label, and may have a colour, isDashed, isScattered, hasMarkers and, for
 * each point, isDoubtful and describe(index). Returns the figure, and ways to mark an x or a point.
 */
function lineChart({ title, caption = "", curves: given, xAxis, yAxis, hasLegend = true }) {
  const curves = given.map((curve, i) => ({ colour: curveColours[i], ...curve }));
  const { left, top, width, height } = chartBox;
  const xScale = scaleFor(curves.flatMap((curve) => curve.x), xAxis);
  const yScale = scaleFor(curves.flatMap((curve) => curve.y), yAxis);
  const place = (x, y) => [left + xScale.share(x) * width, top + (1 - yScale.share(y)) * height];
  const points = curves.map((curve) => curve.x.map((x, i) => place(x, curve.y[i])));

  const mark = svg("g", {});
  const picture = svg("svg", { viewBox: "0 0 340 248", role: "img", "aria-label": title },
    drawAxes(chartBox, xScale, yScale, xAxis.label, yAxis.label, true),
    curves.flatMap((curve, i) => drawCurve(curve, points[i])), mark);

  followPointer(picture, (x, y) => {
    let nearest = { distance: 30 };
    points.forEach((ofCurve, index) => ofCurve.forEach((point, i) => {
      const distance = Math.hypot(point[0] - x, point[1] - y);
      if (distance < nearest.distance) nearest = { distance, curve: curves[index], i };
    }));
    const { curve, i } = nearest;
    if (!curve) return null;
    const where = curve.describe ? curve.describe(i)
                                 : `${xAxis.label} = ${formatNumber(curve.x[i], 6)}`;
    return `${where}\n${curve.label}: ${formatNumber(curve.y[i], 10)}`;
  });

  return {
    figure: html("figure", {}, html("h3", {}, label(title)), picture,
      hasLegend && curves.length > 1 ? legendOf(curves) : "",
      html("figcaption", {}, label(caption))),
    markX(value) {
      const x = left + Math.min(1, Math.max(0, xScale.share(value))) * width;
      mark.replaceChildren(svg("line", { class: "now", x1: x, x2: x, y1: top, y2: top + height }));
    },
    markPoint(i) {
      const [cx, cy] = points[0][i];
      if (!Number.isFinite(cx + cy)) return mark.replaceChildren();
      mark.replaceChildren(svg("circle", { class: "here", cx, cy, r: 4.5 }));
    },
  };
}
