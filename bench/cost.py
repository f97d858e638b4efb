#!/usr/bin/env python3
"""Print what a tolerance costs: bench/cost.py written|chosen [CONFIG]... Needs the Python package.

written  a config whose grid and step are good enough, against the same with "off"
chosen   one that leaves them out, against the cheapest single run that meets its tolerance

A time is that of `solve`, with its kernels compiled.
"""

import statistics
import sys
import time
import tomllib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import xarray

import wigner_sim

LENGTHS = sorted(2**a * 3**b * 5**c for a in range(1, 13) for b in range(6) for c in range(4))

Config = dict[str, Any]


def timed(config: Config | Path, overrides: Config | None = None) -> tuple[float, xarray.Dataset]:
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < 0.3:
        start = time.perf_counter()
        results = wigner_sim.solve(
            config, {"output.snapshots": False, **(overrides or {})}, quiet=True
        )
        times.append(time.perf_counter() - start)
    return min(times), results


def cheaper(config: Config) -> Iterator[Config]:
    """Overrides that each take fewer steps, or fewer points in the box or in a part of it."""
    timeline = config["time"]
    if (substeps := timeline["substeps"]) > 1:
        yield {"time.substeps": int(substeps / 1.3)}
    elif (rows := round(timeline["end"] / timeline["step"])) > 100:
        yield {"time.step": timeline["end"] / (100 * int(rows / 130))}
    if timeline["order"] == 4:
        yield {"time.order": 2}
    for name, axis in config["grid"].items():
        points = max(n for n in LENGTHS if n < axis["points"])
        if points < 16:
            continue
        yield {f"grid.{name}.points": points}
        cut = (axis["max"] - axis["min"]) * (1 - points / axis["points"])
        for share in () if axis.get("periodic") else (0.5, 0, 1):
            ends = {"min": axis["min"] + share * cut, "max": axis["max"] - (1 - share) * cut}
            yield {f"grid.{name}": {**ends, "points": points}}


def meets(results: xarray.Dataset, best: xarray.Dataset, tolerance: float) -> bool:
    """Only the series count, and each has a scale that is the larger of its size and a bound."""
    scales = {"norm": 1.0, "purity": 1.0}
    for axis in ("x", "y", "p_x", "p_y"):
        if f"mean_{axis}2" in best:
            scales[f"mean_{axis}"] = float(best[f"mean_{axis}2"].max()) ** 0.5
    for name, values in best.data_vars.items():
        if values.dims != ("time",) or str(name).startswith(("force", "velocity", "angular")):
            continue
        found, right = (run[name].to_numpy()[:: run.time.size // 100] for run in (results, best))
        if abs(found - right).max() > tolerance * scales.get(str(name), abs(right).max()):
            return False
    return True


def cheapest(whole: xarray.Dataset) -> Config:
    """Takes each cheaper setting for as long as the series stay within the tolerance."""
    config = tomllib.loads(whole.attrs["config"])
    config["accuracy"] = {"tolerance": "off"}
    while True:
        for change in cheaper(config):
            results = wigner_sim.solve(config, change, quiet=True)
            if meets(results, whole, whole.attrs["tolerance"]):
                config = tomllib.loads(results.attrs["config"])
                break
        else:
            return config


def shape(results: xarray.Dataset) -> str:
    config = tomllib.loads(results.attrs["config"])
    points = " x ".join(str(axis["points"]) for axis in config["grid"].values())
    return f"{points}, {(results.time.size - 1) * config['time']['substeps']} steps"


def main() -> None:
    kind, *names = sys.argv[1:]
    warnings.simplefilter("ignore", wigner_sim.WignerWarning)
    ratios = []
    print("| config | with a tolerance | s | without | s | ratio |\n|---|---|---|---|---|---|")
    for path in map(Path, names):
        seconds, whole = timed(path)
        least, single = (
            timed(path, {"accuracy.tolerance": "off"})
            if kind == "written"
            else timed(cheapest(whole))
        )
        ratios.append(seconds / least)
        row = f"{shape(whole)} | {seconds:.3g} | {shape(single)} | {least:.3g} | {ratios[-1]:.2f}"
        print(f"| `{path.stem}` | {row} |", flush=True)
    print(f"median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
