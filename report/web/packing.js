// Reads what packing.cpp writes.
/* exported unpackAll, unpackLevels */
"use strict";

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

/** The tree, with an array of numbers for each { packed } within it. */
async function unpackAll(tree) {
  if (tree === null || typeof tree !== "object") return tree;
  if ("packed" in tree) return Array.from(new Float64Array(await inflate(tree.packed)));
  const values = await Promise.all(Object.values(tree).map(unpackAll));
  if (Array.isArray(tree)) return values;
  return Object.fromEntries(Object.keys(tree).map((key, i) => [key, values[i]]));
}

async function unpackLevels(base64) {
  const bytes = new Uint8Array(await inflate(base64));
  const levels = new Int16Array(bytes.length / 2);
  let level = 0;
  for (let i = 0; i < levels.length; ++i) {
    const zigzag = bytes[i] + 256 * bytes[levels.length + i];
    level += zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
    levels[i] = level;
  }
  return levels;
}
