"""Python values as the TOML that the program reads."""

import contextlib
import functools
import hashlib
import json
import numbers
import os
import pickle
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from wigner_sim._errors import InputError, in_python

StrPath = str | os.PathLike[str]
Config = StrPath | Mapping[str, Any]
Overrides = Mapping[str, Any] | None
Store = Callable[[xarray.DataArray], StrPath]  # Gives a state the path under which a config has it.

_STATE = r"initial(\.\d+|\[\d+\])?"
_TABLE = r"tables\.\w+"
_PATH_KEY = re.compile(
    rf"(sweep\.values\.)?(({_STATE}|{_TABLE})\.path|output\.directory)", re.IGNORECASE
)
_TABLE_KEY = re.compile(_TABLE, re.IGNORECASE)
_STATE_KEY = re.compile(_STATE, re.IGNORECASE)
_SWEPT_KEY = re.compile(
    r"sweep\.values\.(time\.start|(?!.*\.(start|stop|count)$).*)", re.IGNORECASE
)


@functools.lru_cache(256)
def _quoted(text: str) -> str:
    """JSON's strings are TOML's too, but for one control character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


@functools.cache
def _folder_of_tables(_process: int) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="wigner_sim_tables_")


def _saved_table(table: xarray.DataArray, key: str) -> dict[str, Any]:
    """In a file that is named by its content, and lasts as long as this process."""
    if table.ndim not in (1, 2) or not all(name in table.coords for name in table.dims):
        raise InputError(f"{key}: a table needs one or two dimensions, each with its coordinate")
    plain = xarray.Dataset(
        {"values": (table.dims, table.to_numpy())},
        {name: table[name].to_numpy() for name in table.dims},
    )
    name = hashlib.sha256(pickle.dumps(plain.to_dict(data="array"))).hexdigest()[:32]
    path = Path(_folder_of_tables(os.getpid()).name) / f"{name}.h5"
    if not path.exists():
        unfinished = path.with_suffix(f".{threading.get_ident()}")
        plain.to_netcdf(unfinished, engine="h5netcdf")
        unfinished.replace(path)
    return {"path": path, "variable": "values"}


def _leaves(
    table: Mapping[str, Any], key: str = "", keeps_states: bool = False
) -> Iterator[tuple[str, Any]]:
    """Its dotted keys and their values. An initial state that names its type may be kept whole."""
    for name, value in table.items():
        inner = f"{key}.{name}" if key else name
        is_state = keeps_states and _STATE_KEY.fullmatch(inner)
        if isinstance(value, Mapping) and not (is_state and "type" in map(str.lower, value)):
            yield from _leaves(value, inner, keeps_states)
        else:
            yield inner, value


def _entries(table: Mapping[str, Any], key: str, store: Store) -> Iterator[str]:
    for name, value in _leaves(table):
        if value is not None:
            dotted = ".".join(map(_quoted, name.split(".")))
            yield f"{dotted} = {_to_toml(value, f'{key}.{name}'.lstrip('.'), store)}"


def _to_toml(value: Any, key: str, store: Store, is_item: bool = False) -> str:
    """The value of this key, on one line. Its paths start from the working directory."""
    if type(value) in (int, float):  # Most are, and the tests below take as long as a step.
        return repr(value)
    if isinstance(value, xarray.DataArray) and _TABLE_KEY.fullmatch(key):
        value = _saved_table(value, key)
    if isinstance(value, xarray.DataArray) and value.ndim > 1:
        if _STATE_KEY.fullmatch(key):
            value = {"type": "file", "path": value}
        elif _PATH_KEY.fullmatch(key):
            value = store(value)
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        # An optimiser passes a number as an array of one.
        is_number = array.size == 1 and (is_item or not _SWEPT_KEY.fullmatch(key))
        value = array.item() if is_number or array.ndim == 0 else list(array)
    if isinstance(value, Mapping):
        return "{ " + ", ".join(_entries(value, key, store)) + " }"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(_to_toml(item, key, store, is_item=True) for item in value) + "]"
    if isinstance(value, str | os.PathLike):
        is_a_path = _PATH_KEY.fullmatch(key) and value != ""
        return _quoted(str(Path(value).expanduser().absolute()) if is_a_path else os.fspath(value))
    if isinstance(value, numbers.Real):
        return repr(value if isinstance(value, int) else float(value)).lower()
    raise TypeError(f"{key}: a config cannot hold the {type(value).__name__} {value!r}")


def to_assignments(overrides: Overrides, store: Store) -> list[str]:
    """KEY=VALUE for each. A nested dict changes only the keys that it names."""
    given = overrides or {}
    leaves = _leaves(given, keeps_states=True)
    return [f"{k}={_to_toml(v, k, store)}" for k, v in leaves if v is not None or k in given]


def to_document(config: Mapping[str, Any], store: Store) -> str:
    return "".join(f"{entry}\n" for entry in _entries(config, "", store))


@contextlib.contextmanager
def unplaced_errors(path: Path | None) -> Iterator[None]:
    """Takes a file that nobody has seen, and the command line, out of any InputError."""
    try:
        yield
    except InputError as error:
        place = rf"{re.escape(str(path))}(:\d+)*: " if path else "^$"
        raise InputError(in_python(re.sub(place, "", str(error)))) from None
