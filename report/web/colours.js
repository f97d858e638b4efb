/* exported diverging, sequential, curveColours, orderedColour */
"use strict";

/** 511 colours, as the red, green, blue and alpha bytes of a canvas, through these anchors. */
function ramp(...anchors) {
  const size = 511;
  const channel = (anchor, index) => (anchors[anchor] >> (16 - 8 * index)) & 255;
  const bytes = new Uint8ClampedArray(4 * size).fill(255);
  for (let i = 0; i < size; ++i) {
    const place = (i / (size - 1)) * (anchors.length - 1);
    const below = Math.min(Math.floor(place), anchors.length - 2);
    for (let index = 0; index < 3; ++index) {
      const [from, to] = [channel(below, index), channel(below + 1, index)];
      bytes[4 * i + index] = from + (place - below) * (to - from);
    }
  }
  const pixels = new Uint32Array(bytes.buffer);
  const positionOf = (share) => Math.round((size - 1) * Math.min(1, Math.max(0, share)));
  return {
    pixel: (share) => pixels[positionOf(share)],
    css: (share) => `rgb(${bytes.slice(4 * positionOf(share), 4 * positionOf(share) + 3)})`,
  };
}

const diverging = ramp(0x0a2f66, 0x1f62ad, 0x4798cf, 0x9bcbe8, 0xffffff,
                       0xf9b99b, 0xe2704f, 0xb92530, 0x660a22);
const sequential = ramp(0x05040f, 0x221150, 0x5c167f, 0x952c80, 0xd0416f,
                        0xf8765c, 0xfeb77e, 0xfcfbbd);

/** These stay apart for most kinds of colour blindness. */
const curveColours = ["#1f6fb2", "#e07b00", "#1a9a72", "#b5489a"];

const ordered = ramp(0x3b1a6e, 0x2f5fa3, 0x1f9a8c, 0x74b83f, 0xe0a800);

function orderedColour(index, count) {
  return count === 1 ? curveColours[0] : ordered.css(index / (count - 1));
}
