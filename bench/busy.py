#!/usr/bin/env python3
"""Print how `cpu` fares beside busy programs on its cores: bench/busy.py [PROGRAM]. Needs h5py.

Its fair share is that of its threads among all that are busy. Each time is the median of three.
"""

import contextlib
import os
import statistics
import subprocess
import sys
from pathlib import Path

from runs import ROOT, Case, run

CASES = {
    "128²": (Case(128, "cpu", freedoms=1), 4000),
    "512²": (Case(512, "cpu", freedoms=1), 300),
    "32^4": (Case(32, "cpu"), 60),
}


def seconds_beside(others: int, program: Path, case: Case, steps: int) -> float:
    with contextlib.ExitStack() as stack:
        for _ in range(others):
            busy = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(busy.kill)
        return statistics.median(run(program, case, steps).seconds_per_step for _ in range(3))


def main() -> None:
    program = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/wigner_sim"
    cores = len(os.sched_getaffinity(0))
    print(f"| grid | ms a step, alone | over its fair share, beside 1 | beside {cores} |")
    print("|---|---|---|---|")
    for name, (case, steps) in CASES.items():
        alone, *beside = (seconds_beside(n, program, case, steps) for n in (0, 1, cores))
        ratios = (s / alone * cores / (cores + n) for s, n in zip(beside, (1, cores), strict=True))
        print(f"| {name} | {1e3 * alone:.3g} |", *(f"{ratio:.2f} |" for ratio in ratios))


if __name__ == "__main__":
    main()
