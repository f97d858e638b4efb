"""The solver in this process."""

import atexit
import contextlib
import functools
import os
import tempfile
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from wigner_sim._configs import (
    Config,
    Overrides,
    Store,
    to_assignments,
    to_document,
    unplaced_errors,
)
from wigner_sim._errors import InputError, RunError
from wigner_sim._messages import Messages
from wigner_sim._program import count_of_processes
from wigner_sim._results import within_tolerance
from wigner_sim._states import State, Values, in_order, save, to_host

Records = tuple[Values, dict[str, tuple[str, list[str], Values]]]  # As to_python makes them.

_DICT = Path("<dict>")


@functools.cache
def _solver() -> Any:
    """`run` and the readers do without it, so it is imported at its first use."""
    import wigner_sim

    if program := os.environ.get("WIGNER_SIM"):
        wigner_sim.__path__.append(str(Path(program).absolute().parent))
    try:
        import wigner_sim._core as core
    except ModuleNotFoundError as error:
        raise ImportError("this copy of wigner_sim has no solver; install it with pip") from error
    atexit.register(core.close_gpus)
    os.register_at_fork(before=core.end_threads)  # A child would have none of them.
    return core


def _source(config: Config, overrides: Overrides, store: Store) -> Any:
    path = _DICT if isinstance(config, Mapping) else Path(config).expanduser().absolute()
    text = (
        to_document(config, store) if isinstance(config, Mapping) else _solver().read_config(path)
    )
    return _solver().Source(path, text, to_assignments(overrides, store))


def _source_and_arrays(config: Config, overrides: Overrides) -> tuple[Any, dict[str, Any]]:
    """An initial state that is an array stays in memory, under a path of its own."""
    arrays: dict[str, Any] = {}

    def store(state: xarray.DataArray) -> str:
        arrays[path := f"/<array {len(arrays)}>"] = _solver().Array(*in_order(state))
        return path

    return _source(config, overrides, store), arrays


def _dataset(parts: Mapping[str, Records], points: Mapping[str, Values]) -> xarray.Dataset:
    """Of records by the name of their time, which is empty for single numbers."""
    coordinates = {time: times for time, (times, _) in parts.items() if time} | dict(points)
    layout = tuple(
        (name, long_name, (time, *axes) if time else ())
        for time, (_, part) in parts.items()
        for name, (long_name, axes, _) in part.items()
    )
    template = _template(
        layout, tuple((name, values.tobytes()) for name, values in coordinates.items())
    )
    values = {
        name: flat.reshape(template.variables[name].shape)
        for _, part in parts.values()
        for name, (_, _, flat) in part.items()
    }
    return template.copy(deep=False, data=values)


@functools.lru_cache(4)
def _template(
    layout: tuple[tuple[str, str, tuple[str, ...]], ...], points: tuple[tuple[str, bytes], ...]
) -> xarray.Dataset:
    """To make a dataset takes as long as a small run, and to copy one far less."""
    kinds = {"x": "position x", "y": "position y", "p_x": "momentum p_x", "p_y": "momentum p_y"}
    axes = {
        name: (name, np.frombuffer(values), {"long_name": kinds.get(name, "time")})
        for name, values in points
    }
    return xarray.Dataset(
        {
            name: (
                dims,
                np.broadcast_to(0.0, [axes[d][1].size for d in dims]),
                {"long_name": long_name},
            )
            for name, long_name, dims in layout
        },
        axes,
    )


class Simulation:
    """A state that steps on when it is told to. It writes no file.

    It takes the grid and the step as written. What the config leaves out is chosen at the start, as
    `solve` would. `config` and `overrides` are as for `run`. With `quiet` it shows no notes and no
    progress.
    """

    __slots__ = ("__weakref__", "_core", "_lock", "_quiet", "_rows", "_shown", "_warnings")

    def __init__(self, config: Config, overrides: Overrides = None, *, quiet: bool = False) -> None:
        source, arrays = _source_and_arrays(config, overrides)
        self._quiet, self._lock = quiet, threading.Lock()
        self._shown: set[str] = set()
        self._warnings: list[str] = []
        self._rows: list[Records] = []
        with self._call() as tell:
            self._core = _solver().Solver(source, arrays, tell)

    @property
    def time(self) -> float:
        """The time of the state."""
        return float(self._core.time())

    def advance(self, until: float | None = None) -> None:
        """Steps on to any later time, by default `time.end`. Ctrl-C stops it at a whole step."""
        self._drive(self._core.advance, None if until is None else float(until))

    def update(self, overrides: Mapping[str, Any]) -> None:
        """Goes on from the present state and time with these keys changed, the grid's too."""
        self._drive(self._core.update, to_assignments(overrides, lambda state: "/<array>"))

    def copy(self, _memo: object = None) -> "Simulation":
        """Another simulation with the same state and series, which goes on by itself."""
        other = object.__new__(type(self))
        with self._call():
            other._core, other._lock = _solver().Solver(self._core), threading.Lock()
            other._quiet, other._shown = self._quiet, self._shown.copy()
            other._rows, other._warnings = self._rows.copy(), self._warnings.copy()
        return other

    __copy__ = __deepcopy__ = copy

    @property
    def series(self) -> xarray.Dataset:
        """All rows so far, over `time`."""
        self._drive(self._core.measure)
        with self._call():
            times = np.concatenate([times for times, _ in self._rows])
            is_latest = np.append(np.diff(times) > 0, True)
            quantities = {name: q for _, part in self._rows for name, q in part.items()}
            for name, (long_name, axes, _) in quantities.items():
                parts = [part[name][2] if name in part else at * np.nan for at, part in self._rows]
                quantities[name] = long_name, axes, np.concatenate(parts)[is_latest]
            return self._described(_dataset({"time": (times[is_latest], quantities)}, {}))

    def projections(self) -> xarray.Dataset:
        """The present frame: the projections, `negativity` and the rest."""
        with self._call():
            frame = _dataset({"frame_time": self._core.take_frames()}, self._core.coordinates())
            return self._described(frame.isel(frame_time=0))

    @property
    def W(self) -> xarray.DataArray:
        """A copy of the state, which `from_dlpack` of CuPy, JAX or torch takes where it lies.

        It can be set from an array of its shape, or from a DataArray on any grid. That is taken as
        it is, and not normalised.
        """
        with self._call():
            return State.of(self._core.cells(), self._core.coordinates(), self.time)

    @W.setter
    def W(self, values: Any) -> None:
        if not isinstance(values, xarray.DataArray):
            with self._call():
                points, values = self._core.coordinates(), to_host(values)
            if values.shape != (shape := tuple(map(len, points.values()))):
                raise InputError(
                    f"W has the shape {shape}, over {', '.join(points)}, and not {values.shape}"
                )
            values = xarray.DataArray(values, points, list(points))
        self._drive(self._core.set_state, _solver().Array(*in_order(values)))

    def __repr__(self) -> str:
        return f"<Simulation at t = {self.time:.6g}>"

    @contextlib.contextmanager
    def _call(self) -> Iterator[Messages]:
        if not self._lock.acquire(blocking=False):
            raise RunError("this simulation is busy in another call; give each thread a copy()")
        tell = Messages(self._quiet, self._shown)
        try:
            with tell, unplaced_errors(_DICT):
                yield tell
        finally:
            self._warnings += tell.texts["warning"]
            self._lock.release()

    def _drive(self, work: Any, *arguments: Any) -> None:
        with self._call() as tell:
            try:
                work(*arguments, tell)
            finally:
                if (rows := self._core.take_series())[0].size > 0:
                    self._rows.append(rows)

    def _described(self, results: xarray.Dataset) -> xarray.Dataset:
        results.attrs = {**self._core.attributes(), "warnings": "\n".join(self._warnings)}
        return results


def solve(config: Config, overrides: Overrides = None, *, quiet: bool = False) -> xarray.Dataset:
    """A whole run to its tolerance in this process, with no directory, as `open_run` would give it.

    Raises an AccuracyError, which holds the results, if the tolerance is out of reach.
    """
    source, arrays = _source_and_arrays(config, overrides)
    with Messages(quiet) as tell, unplaced_errors(_DICT):
        *records, coordinates, attributes = _solver().solve(source, arrays, tell)
    parts = zip(("time", "frame_time", "snapshot_time", ""), records, strict=True)
    results = _dataset(
        {time: part for time, part in parts if part[0].size or not time}, coordinates
    )
    results.attrs = attributes
    return within_tolerance(results)


@dataclass(frozen=True, repr=False)
class Cost:
    """What a run would take. `propagator` is None if it needs another machine."""

    summary: str
    steps: int
    step: float
    propagator: str | None
    gpu_bytes: float
    host_bytes: float
    disk_bytes: float

    def __repr__(self) -> str:
        return self.summary


def _examine(command: Any, config: Config, overrides: Overrides, quiet: bool) -> Any:
    with tempfile.TemporaryDirectory() as folder, Messages(quiet) as tell, unplaced_errors(_DICT):
        source = _source(config, overrides, functools.partial(save, folder=Path(folder)))
        return command(source, tell)


def check(
    config: Config, overrides: Overrides = None, *, quiet: bool = False, processes: int = 1
) -> Cost:
    """Raises what a run would refuse, gives its first warnings, and says what it would take.

    If several `processes` are to share the grid, the memory is that of each.
    """
    count = count_of_processes(processes)
    return Cost(*_examine(lambda *given: _solver().check(*given, count), config, overrides, quiet))


def converge(config: Config, overrides: Overrides = None, *, quiet: bool = False) -> xarray.Dataset:
    """The largest error of each series over the run, by its `source`: step, points and box.

    Where `is_bound` holds, they are only upper bounds. The attribute `summary` has the table with
    what to change, which is printed unless `quiet`.
    """
    summary, (_, errors), are_bounds = _examine(_solver().converge, config, overrides, quiet)
    if not quiet:
        print(summary, end="")
    return xarray.Dataset(
        {
            name: ("source", values, {"long_name": f"error of {name}"})
            for name, (*_, values) in errors.items()
        },
        {"source": ["step", "points", "box"], "is_bound": ("source", are_bounds)},
        {"summary": summary},
    )
