/* global unpackAll, showRun, showSweep */
"use strict";

async function main() {
  const { run, sweep } = await unpackAll(JSON.parse(document.getElementById("data").textContent));
  const parent = document.querySelector("main");
  await (run ? showRun(run, parent) : showSweep(sweep, parent));
  document.body.classList.add("ready");
}

main();
