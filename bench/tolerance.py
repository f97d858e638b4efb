#!/usr/bin/env python3
"""Solves seeded random problems, and compares the errors with their estimates and the tolerance.

tolerance.py [FIRST LAST]   the seeds; by default 0 to 299

It takes all cores, so set OMP_NUM_THREADS=1. Every tenth problem has two freedoms, and takes a GPU.
"""

import multiprocessing
import os
import statistics
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass

import numpy as np
from problems import problem

import wigner_sim

JOBS = len(os.sched_getaffinity(0))


@dataclass
class Result:
    """Errors are those of the worst series, over the tolerance times its scale."""

    is_finished: bool
    error: float
    estimate: float
    least_ratio: float  # Of an estimate to its error, among errors above 3% of the tolerance.
    text: str


def attempt(seed: int) -> Result:
    made = problem(seed)
    tolerance = made.config["accuracy"]["tolerance"]
    if "y" not in made.extents:
        made.config["compute"] = {"propagator": "cpu", "threads": 1}
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        try:
            run = wigner_sim.solve(made.config, quiet=True)
        except wigner_sim.AccuracyError as error:
            if error.results is None:
                raise
            run = error.results
    seconds = time.perf_counter() - start
    rows = np.unique(np.linspace(0, run.time.size - 1, 21).round().astype(int))
    errors, estimates = {}, {}
    for name, (values, scale) in made.answer(run.time.to_numpy()[rows]).items():
        errors[name] = abs(run[name].to_numpy()[rows] - values).max() / (tolerance * scale)
        estimates[name] = float(run[f"error_{name}"]) / (tolerance * scale)
    ratio = min((estimates[name] / e for name, e in errors.items() if e > 0.03), default=np.inf)
    grid = " x ".join(str(run.sizes[axis]) for axis in made.extents)
    text = (
        f"{seed:4} tolerance {tolerance:.0e}  error {max(errors.values()):7.1e}  "
        f"estimate {max(estimates.values()):7.1e}  least ratio {ratio:7.2g}  "
        f"{'written' if 'grid' in made.config else 'chosen '} {grid:>20}  {seconds:6.2f} s  "
        f"{run.attrs.get('error', '')}"
    )
    is_finished = run.attrs["status"] == "finished"
    return Result(is_finished, max(errors.values()), max(estimates.values()), ratio, text)


def main() -> None:
    first, last = map(int, sys.argv[1:]) if sys.argv[1:] else (0, 299)
    results = []
    with ProcessPoolExecutor(JOBS, multiprocessing.get_context("spawn")) as pool:
        for done in as_completed(pool.submit(attempt, seed) for seed in range(first, last + 1)):
            results.append(done.result())
            print(results[-1].text, flush=True)
    finished = [result for result in results if result.is_finished]
    ratios = [result.estimate / result.error for result in finished]
    print(f"{len(finished)} of {len(results)} finished")
    print(f"largest error among them, over the tolerance: {max(r.error for r in finished):.2g}")
    print(f"estimate over error: median {statistics.median(ratios):.2g}", end=", ")
    print(f"least in any series {min(result.least_ratio for result in results):.2g}")


if __name__ == "__main__":
    main()
