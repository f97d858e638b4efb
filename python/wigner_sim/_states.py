"""W as an array, on its way to and from the solver."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from wigner_sim._errors import InputError
from wigner_sim._results import AXES

Values = NDArray[np.float64]


def to_host(values: Any) -> Any:
    """Also from the memory of a GPU."""
    is_on_a_device = hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] != 1
    return np.from_dlpack(values, device="cpu") if is_on_a_device else np.asarray(values)


def in_order(state: xarray.DataArray) -> tuple[Values, list[tuple[float, float]]]:
    """Its values in the order of the solver, and the min and the max of each axis."""
    state = state.squeeze()
    axes = AXES if state.ndim == 4 else AXES[::2]
    if set(state.dims) != set(axes) or not set(axes) <= set(state.coords):
        raise InputError(f"W needs the coordinates {AXES[::2]} or {AXES}, and not {state.dims}")
    ends = []
    for axis in axes:
        state = state if state.indexes[axis].is_monotonic_increasing else state.sortby(axis)
        points = state[axis].to_numpy().astype(float)
        spacing = (points[-1] - points[0]) / (points.size - 1)
        if not np.abs(np.diff(points) - spacing).max() < spacing / 1000:
            raise InputError(f"the points of {axis} do not go in equal steps")
        ends.append((points[0], points[-1] + spacing))
    values = to_host(state.transpose(*axes).data)
    if values.dtype.kind not in "fiu" or not np.isfinite(values).all():
        raise InputError("W must be real and finite in every cell")
    return np.ascontiguousarray(values, dtype=float), ends


def save(state: xarray.DataArray, folder: Path) -> Path:
    """As an initial file that is named after its content, so that a run finds it again."""
    values, ends = in_order(state)
    digest = hashlib.sha256(values.data)
    digest.update(repr((values.shape, np.array(ends).tolist())).encode())
    if not (path := folder / f"initial_{digest.hexdigest()[:12]}.h5").exists():
        folder.mkdir(parents=True, exist_ok=True)
        axes = AXES if values.ndim == 4 else AXES[::2]
        points = {axis: np.sort(state[axis]) for axis in axes}
        part = path.with_suffix(f".{os.getpid()}.part")
        xarray.DataArray(values, points, axes, "W").to_netcdf(part, engine="h5netcdf")
        part.replace(path)
    return path


class _Download(BackendArray):
    def __init__(self, cells: Any, shape: tuple[int, ...]) -> None:
        self.cells, self.shape, self.dtype = cells, shape, np.dtype(float)

    def values(self) -> Any:
        if not isinstance(self.cells, np.ndarray):
            self.cells = self.cells.values().reshape(self.shape)
        return self.cells

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(
            key, self.shape, support, self.values().__getitem__
        )

    def __reduce__(self) -> Any:
        return _Download, (self.values(), self.shape)


class State(xarray.DataArray):  # type: ignore[no-untyped-call]
    """A copy of W. Until its values are read it stays in the memory of the simulation."""

    __slots__ = ("_lazy",)

    @classmethod
    def of(cls, cells: Any, points: dict[str, Values], time: float) -> "State":
        lazy = indexing.LazilyIndexedArray(_Download(cells, tuple(map(len, points.values()))))
        state = cls(
            lazy, {**points, "time": time}, list(points), "W", {"long_name": "Wigner function"}
        )
        state._lazy = lazy
        return state

    def __setitem__(self, key: Any, value: Any) -> None:
        xarray.DataArray.__setitem__(self.load(), key, value)

    def _exporter(self, wants_host: bool = False) -> Any:
        lazy: Any = getattr(self, "_lazy", None)
        is_unread = id(self.variable._data) == id(lazy) and not isinstance(
            lazy.array.cells, np.ndarray
        )
        return lazy.array.cells.shared() if is_unread and not wants_host else self.to_numpy()

    def __dlpack__(self, **options: Any) -> Any:
        return self._exporter(options.get("dl_device") == (1, 0)).__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self._exporter().__dlpack_device__()
