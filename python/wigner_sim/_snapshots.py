"""The snapshots of a run as one array, which reads only what is asked of it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing


def _identity_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class _Stack(BackendArray):
    """It opens a file for each reading, as a run can have more snapshots than a process files."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths
        self.identities = [_identity_of(path) for path in paths]
        self.times: list[float] = []
        self.dtype = np.dtype(np.float32)
        for path in paths:
            with h5py.File(path, locking=False) as file:
                self.times.append(file["time"][0])
                self.shape = (len(paths), *file["W"].shape[1:])
                self.dtype = np.promote_types(self.dtype, file["W"].dtype)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER_1VECTOR  # What h5py can do.
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        numbers = np.arange(len(self.paths))[key[0]]
        kept = [np.arange(size)[part].shape for size, part in zip(self.shape, key, strict=True)]
        values = np.empty(sum(kept, ()), self.dtype)
        for place, number in np.ndenumerate(numbers):
            path = self.paths[number]
            with h5py.File(path, locking=False) as file:
                if _identity_of(path) != self.identities[number]:
                    raise OSError(f"{path} has been replaced; open the run again")
                if values.size > 0:
                    file["W"].read_direct(values[(*place, ...)], (0, *key[1:]))
        return values


def open_snapshots(directory: Path, axes: Sequence[str]) -> xarray.Dataset:
    """It is empty if there are none."""
    numbered = {
        int(match[1]): path
        for path in directory.glob("snapshots/w_*.h5")
        if (match := re.fullmatch(r"w_(\d{6,})\.h5", path.name))
    }
    if not numbered:
        return xarray.Dataset()
    stack = _Stack([numbered[number] for number in sorted(numbered)])
    lazy = xarray.Variable(
        ("snapshot_time", *axes),
        indexing.LazilyIndexedArray(stack),
        {"long_name": "Wigner function"},
    )
    times = xarray.Variable("snapshot_time", stack.times, {"long_name": "time"})
    return xarray.Dataset({"W": lazy}, {"snapshot_time": times})
