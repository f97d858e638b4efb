"""The files of a run or a sweep as xarray datasets."""

import os
from pathlib import Path

import numpy as np
import xarray

from wigner_sim._snapshots import open_snapshots

StrPath = str | os.PathLike[str]

FORMAT_VERSION = 1
AXES = ("x", "y", "p_x", "p_y")
_OPENERS = {"observables.h5": "open_run", "sweep.h5": "open_sweep"}


def _open(folder: Path, name: str) -> xarray.Dataset:
    if not (folder / name).exists():
        others = [opener for file, opener in _OPENERS.items() if (folder / file).exists()]
        hint = f"; use {others[0]}" if others and name in _OPENERS else ""
        raise FileNotFoundError(f"{folder} holds no {name}{hint}")
    dataset = xarray.open_dataset(folder / name, engine="h5netcdf")
    if (version := dataset.attrs.get("format_version", 0)) > FORMAT_VERSION:
        dataset.close()
        raise ValueError(f"{folder / name} has the format {version}; use a newer wigner_sim")
    dataset.attrs["directory"] = str(folder)
    return dataset


def open_run(directory: StrPath) -> xarray.Dataset:
    """All results of a run, also of one that is still going. Nothing is read until it is used.

    The series are over `time`, the projections over `frame_time`, and `W`, if the run has
    snapshots, over `snapshot_time`.
    """
    folder = Path(directory).expanduser().absolute()
    series, frames = _open(folder, "observables.h5"), _open(folder, "projections.h5")
    snapshots = open_snapshots(folder, [axis for axis in AXES if axis in frames.dims])
    parts = [series, frames.rename(time="frame_time"), snapshots]
    run = xarray.merge(parts, compat="equals", join="exact", combine_attrs="override")

    def close() -> None:
        series.close()
        frames.close()

    run.set_close(close)
    return run


def open_sweep(directory: StrPath) -> xarray.Dataset:
    """The sweep.h5 of a sweep. Its variable `run` has the number of each run's folder."""
    return _open(Path(directory).expanduser().absolute(), "sweep.h5")


def nearest(run: xarray.Dataset, **places: float | None) -> dict[str, int]:
    """The index on each of these dimensions, which for None is the last.

    A place that lies outside by more than a spacing is an error, and never the edge in its stead.
    """
    indices = {}
    for name, place in places.items():
        values = run[name].to_numpy()
        if place is None:
            place = values[-1]
        slack = np.diff(values).max(initial=1e-3 * abs(values[0]))
        if not values[0] - slack <= place <= values[-1] + slack:
            extent = (
                f"{values[0]:g} to {values[-1]:g}" if values.size > 1 else f"only {values[0]:g}"
            )
            raise ValueError(f"the run has no {name} near {place:g}; it has {extent}")
        indices[name] = int(np.abs(values - place).argmin())
    return indices
