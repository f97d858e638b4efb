"""Prints the evidence for the limits of the grid's monitor (docs/validation.md).

Each reference case runs on smaller boxes and on fewer points, and is compared with its own run.
"""

import argparse
import itertools
import math
import os
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
from runs import ROOT, Arrays

CASES = sorted(ROOT.glob("tests/physics/cases/*.toml"))
EXAMPLES = sorted(ROOT.glob("configs/*.toml"))
SHARES = {"box": (0.62, 0.54, 0.46, 0.38), "points": (0.66, 0.58, 0.5, 0.42)}
SMALLEST_SERIES = 1e-3
BANDS = (math.inf, 1e-2, 1e-3, 1e-4, 0)


@dataclass(frozen=True)
class Trial:
    config: Path
    cut: str = ""  # "box" or "points"
    axes: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    trial: Trial
    series: Arrays
    warnings: str
    edge_weight: float
    spectral_tail: float

    def error(self, reference: Arrays) -> float:
        sizes = {name: abs(values).max() for name, values in reference.items()}
        return max(
            float(abs(self.series[name] - reference[name]).max() / size)
            for name, size in sizes.items()
            if size > SMALLEST_SERIES
        )

    def has_the_remedy(self) -> bool:
        remedies = {"box": ["widen grid.{}"], "points": ["grid.{}.points", "grid.{}.conjugate_max"]}
        return any(
            f"{remedy.format(axis)} " in self.warnings
            for remedy in remedies[self.trial.cut]
            for axis in self.trial.axes
        )


def cut_down(axis: dict[str, Any], cut: str, share: float) -> str:
    """The axis with this share of its points, at the same spacing or in the same box."""
    low, high, points = axis["min"], axis["max"], round(share * axis["points"])
    if cut == "box":
        spacing = (high - low) / axis["points"]
        low += (axis["points"] - points) // 2 * spacing
        high = low + points * spacing
    keys = {"min": low, "max": high, "points": points}
    if axis.get("conjugate_max", math.inf) < math.pi * points / (high - low):
        keys["conjugate_max"] = axis["conjugate_max"]
    return "{ " + ", ".join(f"{key} = {value}" for key, value in keys.items()) + " }"


def trials_of(case: Path) -> Iterator[Trial]:
    grid = tomllib.loads(case.read_text())["grid"]
    for cut, axes in itertools.product(SHARES, [tuple(grid), *((axis,) for axis in grid)]):
        for share in SHARES[cut]:
            settings = (f"grid.{axis}={cut_down(grid[axis], cut, share)}" for axis in axes)
            yield Trial(case, cut, axes, tuple(settings))


def run(program: Path, propagator: str, trial: Trial) -> Result | None:
    """None if the initial state is refused."""
    settings = [
        *trial.settings,
        "accuracy.tolerance=off",
        "output.snapshots=false",
        "compute.threads=1",
    ]
    if trial.config in CASES:
        settings.append(f"compute.propagator={propagator}")
    with tempfile.TemporaryDirectory() as directory:
        command = [str(program), "run", str(trial.config), "--output", directory]
        command += [f"--set={setting}" for setting in settings]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode == 2 and "initial" in done.stderr:
            return None
        if done.returncode != 0:
            raise SystemExit(f"{trial} ended with exit status {done.returncode}:\n{done.stderr}")
        edge, tail = (float(part.split()[0]) for part in done.stdout.split(" at most ")[-2:])
        with h5py.File(Path(directory) / "observables.h5") as file:
            return Result(
                trial, {k: file[k][...] for k in file}, file.attrs["warnings"], edge, tail
            )


def row(label: str, results: list[Result], is_cut: bool = True) -> None:
    def span(values: list[float]) -> str:
        return f"{min(values):.0e} to {max(values):.0e}"

    cells = [
        label,
        len(results),
        sum(bool(result.warnings) for result in results),
        sum(result.has_the_remedy() for result in results) if is_cut else "",
        span([result.edge_weight for result in results]),
        span([result.spectral_tail for result in results]),
    ]
    print("|", " | ".join(map(str, cells)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/wigner_sim")
    parser.add_argument("--propagator", default="cufft", help="for the cases")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()

    trials = [*map(Trial, EXAMPLES + CASES), *(t for case in CASES for t in trials_of(case))]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = list(pool.map(lambda t: run(arguments.program, arguments.propagator, t), trials))
    results = [result for result in outcomes if result is not None]
    whole = {result.trial.config: result for result in results if not result.trial.cut}
    errors = [(r.error(whole[r.trial.config].series), r) for r in results if r.trial.cut]

    print("| runs | count | warned | with the right remedy | edge weight | spectral tail |")
    print("|---|---|---|---|---|---|")
    row("the cases and the examples", list(whole.values()), is_cut=False)
    for high, low in itertools.pairwise(BANDS):
        label = f"off by {low:.2%} to {high:.2%}" if high < 1 else f"off by more than {low:.0%}"
        row(label, [result for error, result in errors if low <= error < high])
    print(f"\n{len(outcomes) - len(results)} more were refused for their initial state.")
    for error, result in errors:
        if error >= BANDS[1] and not result.has_the_remedy():
            print(f"Off by {error:.1%}, without the remedy: {result.trial}\n{result.warnings}")


if __name__ == "__main__":
    main()
