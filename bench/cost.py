#!/usr/bin/env python3
"""Print what a tolerance costs: bench/cost.py written|chosen [CONFIG]... Needs the Python package.

written  a config whose grid and step are good enough, against the same with "off"
chosen   one that leaves them out, against the cheapest single run that meets its tolerance

A time is that of `solve`, with its kernels compiled. The results of `chosen` are the reference for
the single runs. These must meet the tolerance in all results, or for the last column in the series
of observables.h5 alone.
"""

import contextlib
import statistics
import sys
import time
import tomllib
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xarray

import wigner_sim

MOST_REFINEMENTS = 5
LENGTHS = sorted(2**a * 3**b * 5**c for a in range(1, 13) for b in range(6) for c in range(4))

Config = dict[str, Any]
Check = Callable[[xarray.Dataset, xarray.Dataset], bool]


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
    elif (rows := round((span := timeline["end"] - timeline["start"]) / timeline["step"])) > 100:
        yield {"time.step": span / (100 * int(rows / 130))}
    if timeline["order"] == 4:
        yield {"time.order": 2}
    for name, axis in config["grid"].items():
        points = max(n for n in LENGTHS if n < axis["points"])
        if points < 16:
            continue
        yield {f"grid.{name}.points": points}
        if axis.get("periodic"):
            continue
        cut = (axis["max"] - axis["min"]) * (1 - points / axis["points"])
        for share in (0.5, 0, 1):
            ends = {"min": axis["min"] + share * cut, "max": axis["max"] - (1 - share) * cut}
            yield {f"grid.{name}": {**ends, "points": points}}


def series_meet(results: xarray.Dataset, best: xarray.Dataset) -> bool:
    """Each has a scale that is the larger of its size and a bound."""
    scales = {"norm": 1.0, "purity": 1.0}
    for axis in ("x", "y", "p_x", "p_y"):
        if f"mean_{axis}2" in best:
            scales[f"mean_{axis}"] = float(best[f"mean_{axis}2"].max()) ** 0.5
    for name, values in best.data_vars.items():
        if values.dims != ("time",) or str(name).startswith(("force", "velocity", "angular")):
            continue
        found, right = (
            run[name].to_numpy()[:: max(1, run.time.size // 100)] for run in (results, best)
        )
        if abs(found - right).max() > best.tolerance * scales.get(str(name), abs(right).max()):
            return False
    return True


def all_meet(results: xarray.Dataset, best: xarray.Dataset) -> bool:
    """The negativity too, and the Fourier series of the last W(x, p_x)."""
    w = results.w_x_p_x[-1].to_numpy()
    for axis in ("x", "p_x"):
        old, new = results[axis].to_numpy(), best[axis].to_numpy()
        spacing = old[1] - old[0]
        waves = np.exp(2j * np.pi * np.outer(new - old[0], np.fft.fftfreq(old.size, spacing)))
        is_inside = (new > old[0] - spacing / 2) & (new < old[-1] + spacing)
        w = (is_inside[:, None] * waves @ np.fft.fft(w, axis=0)).real.T / old.size
    right = best.w_x_p_x[-1].to_numpy()
    return bool(
        series_meet(results, best)
        and abs(w - right).max() <= best.tolerance * abs(right).max()
        and abs(results.negativity.to_numpy() - best.negativity.to_numpy()).max()
        <= max(best.tolerance, 1e-4)
    )


def cheapest(best: xarray.Dataset, meets: Check) -> Config:
    """Adds points until a run meets the tolerance, then takes each cheaper setting that does."""
    config = tomllib.loads(best.attrs["config"])
    config["accuracy"] = {"tolerance": "off"}
    for _ in range(MOST_REFINEMENTS):
        if meets(wigner_sim.solve(config, quiet=True), best):
            break
        has_a_ring = any(axis.get("periodic") for axis in config["grid"].values())
        for axis in config["grid"].values():
            if axis.get("periodic") or not has_a_ring:
                axis["points"] = min(n for n in LENGTHS if n >= 1.2 * axis["points"])
    while True:
        for change in cheaper(config):
            with contextlib.suppress(wigner_sim.InputError):
                results = wigner_sim.solve(config, change, quiet=True)
                if meets(results, best):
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
    for path in map(Path, names):
        seconds, whole = timed(path)
        if kind == "written":
            singles = [timed(path, {"accuracy.tolerance": "off"})]
        else:
            singles = [timed(cheapest(whole, meets)) for meets in (all_meet, series_meet)]
        ratios.append([seconds / least for least, _ in singles])
        row = [f"`{path.stem}`", shape(whole), f"{seconds:.3g} s"]
        row += [f"{seconds / least:.2f} ({shape(single)})" for least, single in singles]
        print("|", " | ".join(row), "|", flush=True)
    for column in zip(*ratios, strict=True):
        print(f"median {statistics.median(column):.2f}, worst {max(column):.2f}")


if __name__ == "__main__":
    main()
