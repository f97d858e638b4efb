"""Arrays that read from their files only what is asked of them."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing


def _open(path: Path) -> Any:
    """With no lock, which some file systems refuse, and with a driver that few others use.

    HDF5 shares a file among the handles of one driver, and then wants the same locking for all.
    """
    return h5py.File(path, driver="stdio", locking=False)


class StoredFile:
    """A file that must never give the values of a later run that has taken its name.

    It is known by its content, as its size, time and inode can all come again. It is opened for
    each reading, as a notebook can know more files than a process may hold open.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with _open(path) as file:
            self._rows = len(file.get("time", ()))
            self._identity = self._identify(file)

    @contextlib.contextmanager
    def opened(self) -> Iterator[Any]:
        with _open(self.path) as file:
            if self._identify(file) != self._identity:
                raise OSError(f"{self.path} has been replaced since it was opened")
            yield file

    def _identify(self, file: Any) -> tuple[object, ...]:
        """A run that is still going replaces its files with longer ones, which are the same."""
        last_time = file["time"][self._rows - 1 : self._rows] if "time" in file else []
        finished_runs = file["status"][...].tobytes() if "status" in file else None
        return file.attrs.get("config"), file.attrs.get("inputs"), list(last_time), finished_runs


class _Variable(BackendArray):
    def __init__(
        self, files: Sequence[StoredFile], name: str, shape: tuple[int, ...], dtype: np.dtype[Any]
    ) -> None:
        self.files, self.name, self.shape, self.dtype = files, name, shape, dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER_1VECTOR  # What h5py can do.
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        indices = [np.arange(size)[part] for size, part in zip(self.shape, key, strict=True)]
        values = np.empty(sum((index.shape for index in indices), ()), self.dtype)
        if values.size == 0:
            return values
        if len(self.files) == 1:
            rows = slice(*key[0].indices(self.shape[0])) if isinstance(key[0], slice) else key[0]
            with self.files[0].opened() as file:
                file[self.name].read_direct(values, (rows, *key[1:]))
            return values
        for place, row in np.ndenumerate(indices[0]):
            with self.files[row].opened() as file:
                file[self.name].read_direct(values[(*place, ...)], (0, *key[1:]))
        return values


def lazy_array(
    files: Sequence[StoredFile], name: str, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> Any:
    """The variable of this name in one file, or in several that hold a row each."""
    return indexing.LazilyIndexedArray(_Variable(files, name, shape, dtype))
