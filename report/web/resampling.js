// From the points of an axis to the pixels that show them.
/* exported windowOn, resampling, resampleRows */
"use strict";

/** The first and the last point of an axis that are shown. */
function windowOn(axis, isWhole) {
  const [first, last] = axis.occupied;
  if (isWhole || first > last) return [0, axis.points - 1];
  const margin = Math.ceil((last - first + 1) / 20);
  return [Math.max(0, first - margin), Math.min(axis.points - 1, last + margin)];
}

const taps = 12;

/**
 * For each pixel, the points around it and their weights. The solver's W is a sum of Fourier modes
 * on a periodic axis, which this windowed sinc (Lanczos's) follows far better than straight lines.
 */
function resampling(axis, [first, last], pixels) {
  const sinc = (u) => (u === 0 ? 1 : Math.sin(Math.PI * u) / (Math.PI * u));
  const points = new Int32Array(pixels * taps);
  const weights = new Float32Array(pixels * taps);
  for (let pixel = 0; pixel < pixels; ++pixel) {
    const place = first + ((pixel + 0.5) / pixels) * (last - first);
    const around = Array.from({ length: taps }, (_, k) => Math.floor(place) + 1 - taps / 2 + k);
    const raw = around.map((point) => sinc(place - point) * sinc((place - point) / (taps / 2)));
    const sum = raw.reduce((a, b) => a + b);
    points.set(around.map((point) => (point + axis.points) % axis.points), pixel * taps);
    weights.set(raw.map((weight) => weight / sum), pixel * taps);
  }
  return { points, weights, pixels };
}

/** Resamples each row of a matrix, and returns the transpose. */
function resampleRows(values, length, { points, weights, pixels }) {
  const rows = values.length / length;
  const result = new Float64Array(pixels * rows);
  for (let row = 0; row < rows; ++row) {
    for (let pixel = 0; pixel < pixels; ++pixel) {
      let sum = 0;
      for (let k = pixel * taps; k < (pixel + 1) * taps; ++k) {
        sum += weights[k] * values[row * length + points[k]];
      }
      result[pixel * rows + row] = sum;
    }
  }
  return result;
}
