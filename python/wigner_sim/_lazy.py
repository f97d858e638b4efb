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


class StoredFile:
    """A file that must never give the values of a later run that has taken its name.

    It is opened for each reading, as a notebook can know more files than a process may hold open.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._identity = self._identify()
        self._growing_config: str | None = None

    def let_grow(self, config: str) -> None:
        """A run that is still going replaces its files with longer ones of the same config."""
        self._growing_config = config

    @contextlib.contextmanager
    def opened(self) -> Iterator[Any]:
        with h5py.File(self.path, locking=False) as file:
            if self._identify() != self._identity and file.attrs["config"] != self._growing_config:
                raise OSError(f"{self.path} has been replaced since it was opened")
            yield file

    def _identify(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns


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
