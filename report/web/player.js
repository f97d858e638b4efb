/* global html, formatNumber */
/* exported Player */
"use strict";

/** A time slider with a play button. It waits for show(index), and skips what came meanwhile. */
class Player {
  constructor(times, index, show) {
    Object.assign(this, { times, show, isBusy: false, isStale: false, timer: null });
    this.button = html("button", { id: "play" }, "Play");
    this.slider = html("input", {
      id: "time", type: "range", min: 0, max: times.length - 1, value: index, "aria-label": "time",
    });
    this.clock = html("output", { id: "clock" });
    this.element = html("div", { class: "player" }, this.button, this.slider, this.clock);
    this.button.addEventListener("click", () => (this.timer ? this.pause() : this.play()));
    this.slider.addEventListener("input", () => {
      this.pause();
      this.refresh();
    });
  }

  get index() {
    return Number(this.slider.value);
  }

  async refresh() {
    this.isStale = true;
    if (this.isBusy) return;
    for (this.isBusy = true; this.isStale; ) {
      this.isStale = false;
      const index = this.index;
      await this.show(index);
      this.clock.textContent = `t = ${formatNumber(this.times[index], 5)}`;
    }
    this.isBusy = false;
  }

  play() {
    const milliseconds = Math.min(400, Math.max(40, 8000 / this.times.length));
    this.button.textContent = "Pause";
    this.timer = setInterval(() => {
      if (this.isBusy) return;
      this.slider.value = (this.index + 1) % this.times.length;
      this.refresh();
    }, milliseconds);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    this.button.textContent = "Play";
  }
}
