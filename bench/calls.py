#!/usr/bin/env python3
"""Print what 200 calls of `solve` cost: bench/calls.py [PROPAGATOR]. Needs the Python package."""

import os
import sys
import tempfile
import time
from pathlib import Path

import wigner_sim

AXIS = {"min": -8, "max": 8, "points": 64}
CONFIG = {
    "parameters": {"k": 1},
    "grid": {"x": AXIS, "p_x": AXIS},
    "hamiltonian": {"potential": "k*x^2/2 + x^4/100"},
    "initial": {"type": "oscillator", "omega": 1, "center": {"x": 1}},
    "time": {"end": 1, "step": 0.01},
    "accuracy": {"tolerance": "off"},
    "compute": {"propagator": sys.argv[1] if len(sys.argv) > 1 else "cpu"},
}

with tempfile.TemporaryDirectory() as cache:
    os.environ["WIGNER_SIM_CACHE"] = cache
    wigner_sim.solve(CONFIG)
    kernels = set(Path(cache).iterdir())
    print("| frames | ms a call | ms its steps | ratio |\n|---|---|---|---|")
    for frames in (2, 11, 101):
        steps, start = 0.0, time.perf_counter()
        for call in range(200):
            change = {
                "parameters.k": 1 + call / 400,
                "output.projection_interval": 1 / (frames - 1),
            }
            steps += 100 * wigner_sim.solve(CONFIG, change).attrs["seconds_per_step"]
        seconds = time.perf_counter() - start
        print(f"| {frames} | {5 * seconds:.1f} | {5 * steps:.1f} | {seconds / steps:.2f} |")
    later = set(Path(cache).iterdir()) - kernels
    print(f"{len(kernels)} kernels for the first call, {len(later)} later")
