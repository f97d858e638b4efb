#!/usr/bin/env python3
"""Print the tables of docs/performance.md for a sweep on one GPU, and for collecting many runs.

Needs h5py, and for the first table a GPU that nothing else is using.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
from runs import AXES, CONFIG, DIFFUSION, NO_OUTPUT, ROOT, STEP

RUNS, STEPS, POINTS = 100, 10_000, 32
TINY = (
    *(f"grid.{axis}.points=8" for axis in AXES),
    f"time.end={10 * STEP}",
    "compute.propagator=cpu",
)


def seconds_of(program: Path, directory: Path, runs: int, *arguments: str) -> float:
    values = f"{{ start = 0.01, stop = 0.1, count = {runs} }}"
    command = [str(program), "sweep", str(CONFIG), "--quiet", "--output", str(directory / "sweep")]
    command += ["--set=accuracy.tolerance=off", f"--set={NO_OUTPUT}"]
    command += [f"--set=sweep.values.parameters.coupling={values}"]
    # The second is the cache that NVRTC keeps by itself.
    caches = {"WIGNER_SIM_CACHE": f"{directory}/cache", "CUDA_CACHE_PATH": f"{directory}/cuda"}
    start = time.perf_counter()
    done = subprocess.run(
        [*command, *arguments], env=os.environ | caches, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"the sweep ended with exit status {done.returncode}:\n{done.stderr}")
    return time.perf_counter() - start


def as_options(*settings: str) -> list[str]:
    return [f"--set={setting}" for setting in settings]


def on_a_gpu(program: Path) -> None:
    options = as_options(
        *(f"grid.{axis}.points={POINTS}" for axis in AXES),
        f"environment.momentum_diffusion={DIFFUSION}",
        f"time.end={STEPS * STEP}",
        "compute.propagator=fused",
    )
    print(f"\n| {RUNS} runs, kernel cache | whole sweep, s | steps alone, s | ratio |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for cache in ("empty", "warm"):
            seconds = seconds_of(program, directory, RUNS, *options, "--devices=0", "--overwrite")
            steps = 0.0
            for path in directory.glob("sweep/runs/*/observables.h5"):
                with h5py.File(path) as series:
                    steps += STEPS * float(series.attrs["seconds_per_step"])
            print(f"| {cache} | {seconds:.1f} | {steps:.1f} | {seconds / steps:.2f} |", flush=True)


def many_runs(program: Path) -> None:
    print("\n| runs | validating, s | collecting, s | collecting, ms a run |\n|---|---|---|---|")
    for runs in (100, 1000, 10_000):
        with tempfile.TemporaryDirectory() as name:
            directory = Path(name)
            validating = seconds_of(program, directory, runs, "--count")
            seconds_of(program, directory, runs, *as_options(*TINY))
            collecting = seconds_of(program, directory, runs, *as_options(*TINY), "--collect")
        cells = f"{runs} | {validating:.2g} | {collecting:.1f} | {1e3 * collecting / runs:.1f}"
        print(f"| {cells} |", flush=True)


def main() -> None:
    tables = {"gpu": on_a_gpu, "many": many_runs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--program", type=Path, default=ROOT / "build/wigner_sim")
    arguments = parser.parse_args()
    for table in arguments.tables:
        tables[table](arguments.program)


if __name__ == "__main__":
    main()
