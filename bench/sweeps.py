#!/usr/bin/env python3
"""Print the tables of docs/performance.md for a sweep on one GPU, and for collecting many runs.

Needs h5py, and for the first table JAX and a GPU that nothing else is using.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import baselines
from runs import AXES, CONFIG, LINE, LINE_STEP, NO_OUTPUT, ROOT, STEP
from speed import apart

RUNS = 1000  # As in line.toml.
LONG_RUNS, LONG_STEPS = 64, 200_000
TINY = (
    *(f"grid.{axis}.points=8" for axis in AXES),
    f"time.end={10 * STEP}",
    "compute.propagator=cpu",
)


def seconds_of(program: Path, config: Path, directory: Path, *arguments: str) -> float:
    command = [str(program), "sweep", str(config), "--quiet", "--output", str(directory / "sweep")]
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
    print("\n| what | figure |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for cache in ("an empty", "a warm"):
            seconds = seconds_of(program, LINE, directory, "--devices=0")
            shutil.rmtree(directory / "sweep")
            print(f"| the whole command, with {cache} kernel cache | {seconds:.1f} s |", flush=True)

        # A difference of two sweeps leaves their stepping. With less diffusion the state stays in.
        options = as_options(
            f"sweep.values.parameters.depth={{ start = 0.01, stop = 0.02, count = {LONG_RUNS} }}",
            "accuracy.tolerance=off",
            "environment.momentum_diffusion=1e-4",
        )
        times = []
        for steps in (500, 500, 500 + LONG_STEPS):  # The first warms up.
            end = f"--set=time.end={steps * LINE_STEP}"
            times.append(seconds_of(program, LINE, directory, *options, "--devices=0", end))
            shutil.rmtree(directory / "sweep")
    ours = (times[2] - times[1]) / (LONG_RUNS * LONG_STEPS)
    of_jax = apart(baselines.line_with_jax, 128, RUNS, 200)[0]
    print(f"| each run and step | {1e6 * ours:.3g} µs |")
    print(f"| the same by `jax.vmap` | {1e6 * of_jax:.3g} µs, {of_jax / ours:.1f} times as long |")


def many_runs(program: Path) -> None:
    print("\n| runs | validating, s | collecting, s | collecting, ms a run |\n|---|---|---|---|")
    for runs in (100, 1000, 10_000):
        values = f"sweep.values.parameters.coupling={{ start = 0.01, stop = 0.1, count = {runs} }}"
        options = as_options("accuracy.tolerance=off", NO_OUTPUT, values)
        with tempfile.TemporaryDirectory() as name:
            validating, _, collecting = (
                seconds_of(program, CONFIG, Path(name), *options, *more)
                for more in (["--count"], as_options(*TINY), [*as_options(*TINY), "--collect"])
            )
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
