"""The files of a run or a sweep as xarray datasets."""

import re
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from wigner_sim._configs import StrPath
from wigner_sim._errors import AccuracyError
from wigner_sim._lazy import StoredFile, lazy_array

FORMAT_VERSION = 2
AXES = ("x", "y", "p_x", "p_y")
_OPENERS = {"observables.h5": "open_run", "sweep.h5": "open_sweep"}
_MOST_BYTES_READ_AT_ONCE = 1 << 20  # Of one variable.


def _open(folder: Path, name: str) -> xarray.Dataset:
    if not (folder / name).exists():
        others = [opener for file, opener in _OPENERS.items() if (folder / file).exists()]
        hint = f"; use {others[0]}" if others and name in _OPENERS else ""
        raise FileNotFoundError(f"{folder} holds no {name}{hint}")
    file = StoredFile(folder / name)
    # Given an open file, HDF5 takes no lock.
    with file.path.open("rb") as stream, xarray.open_dataset(stream, engine="h5netcdf") as stored:
        if (version := stored.attrs.get("format_version", 0)) > FORMAT_VERSION:
            raise ValueError(f"{file.path} has the format {version}; use a newer wigner_sim")

        def detached(key: str) -> xarray.Variable:
            variable = stored.variables[key]
            if key in stored.coords or variable.nbytes <= _MOST_BYTES_READ_AT_ONCE:
                return xarray.Variable(variable.dims, variable.to_numpy(), variable.attrs)
            values = lazy_array([file], key, variable.shape, variable.dtype)
            return xarray.Variable(variable.dims, values, variable.attrs)

        return xarray.Dataset(
            {key: detached(str(key)) for key in stored.data_vars},
            {key: detached(str(key)) for key in stored.coords},
            {**stored.attrs, "directory": str(folder)},
        )


def _open_snapshots(folder: Path, axes: list[str]) -> xarray.Dataset:
    numbered = sorted(
        (int(match[1]), path)
        for path in folder.glob("snapshots/w_*.h5")
        if (match := re.fullmatch(r"w_(\d{6,})\.h5", path.name))
    )
    if not numbered:
        return xarray.Dataset()
    files = [StoredFile(path) for _, path in numbered]
    times, dtype = [], np.dtype(np.float32)
    for file in files:
        with file.opened() as snapshot:
            times.append(snapshot["time"][0])
            shape = (len(files), *snapshot["W"].shape[1:])
            dtype = np.promote_types(dtype, snapshot["W"].dtype)
    values = lazy_array(files, "W", shape, dtype)
    return xarray.Dataset(
        {"W": (("snapshot_time", *axes), values, {"long_name": "Wigner function"})},
        {"snapshot_time": ("snapshot_time", times, {"long_name": "time"})},
    )


def open_run(directory: StrPath) -> xarray.Dataset:
    """All results of a run, also of one that is still going. Large ones are read as they are used.

    The series are over `time`, the projections over `frame_time`, and `W`, if the run has
    snapshots, over `snapshot_time`.
    """
    folder = Path(directory).expanduser().absolute()
    series = _open(folder, "observables.h5")
    # Files from 0.1.0 have the parameters and the masses only in their config.
    config = tomllib.loads(series.attrs["config"])
    numbers = {f"parameters.{name}": value for name, value in config.get("parameters", {}).items()}
    masses = np.broadcast_to(np.array(config["hamiltonian"]["mass"], object), 2)
    numbers |= {f"mass_{q}": masses[i] for i, q in enumerate("xy") if f"mean_p_{q}" in series}
    series.attrs = {k: v for k, v in numbers.items() if not isinstance(v, str)} | series.attrs
    frames = _open(folder, "projections.h5")
    snapshots = _open_snapshots(folder, [axis for axis in AXES if axis in frames.dims])
    parts = [series, frames.rename(time="frame_time"), snapshots]
    return xarray.merge(parts, compat="equals", join="exact", combine_attrs="override")


def within_tolerance(results: xarray.Dataset) -> xarray.Dataset:
    if results.attrs["status"] == "inaccurate":
        raise AccuracyError(results.attrs["error"], results)
    return results


def open_sweep(directory: StrPath) -> xarray.Dataset:
    """The sweep.h5 of a sweep. Its variable `run` has the number of each run's folder."""
    return _open(Path(directory).expanduser().absolute(), "sweep.h5")


def as_run(run: Any, with_state: bool = False) -> xarray.Dataset:
    """The results of a run, or a simulation as a run with one frame and one snapshot."""
    if hasattr(type(run), "projections"):
        state = (
            {"W": run.W.drop_vars("time").expand_dims(snapshot_time=[run.time])}
            if with_state
            else {}
        )
        run = run.projections().assign(state)
    if not isinstance(run, xarray.Dataset) or "w_x_p_x" not in run:
        raise TypeError("this takes a Simulation, or the results of one run as open_run gives them")
    if with_state and "W" not in run:
        has_ended = run.attrs.get("status") in ("finished", "inaccurate")
        cause = "see output.snapshots" if has_ended else "it has not finished"
        raise ValueError(f"the run has no snapshots; {cause}")
    if "frame_time" in run.dims:
        return run
    frame = run.drop_vars("W", errors="ignore").expand_dims("frame_time")
    return frame.assign(W=run.W) if with_state else frame


def has_a_field(run: xarray.Dataset) -> bool:
    return bool(tomllib.loads(run.attrs["config"])["hamiltonian"]["magnetic_field"] != 0)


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
