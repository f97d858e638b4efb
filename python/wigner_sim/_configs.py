"""Python values as the TOML that the program reads."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

_PATH_KEY = re.compile(r"(sweep\.values\.)?(initial(\.\d+|\[\d+\])?\.path|output\.directory)")


def _quoted(text: str) -> str:
    """JSON's strings are TOML's too, but for one control character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _entries(table: Mapping[str, Any], key: str) -> Iterator[str]:
    for name, value in table.items():
        if value is not None:
            yield f"{_quoted(name)} = {to_toml(value, f'{key}.{name}'.lstrip('.'))}"


def to_toml(value: Any, key: str) -> str:
    """The value of this key, on one line. Its paths start from the working directory."""
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if isinstance(value, Mapping):
        return "{ " + ", ".join(_entries(value, key)) + " }"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(to_toml(item, key) for item in value) + "]"
    if isinstance(value, str | os.PathLike):
        is_a_path = _PATH_KEY.fullmatch(key) and value != ""
        return _quoted(str(Path(value).expanduser().absolute()) if is_a_path else os.fspath(value))
    if isinstance(value, int | float):
        return repr(value).lower()
    raise TypeError(f"{key}: a config cannot hold the {type(value).__name__} {value!r}")


def to_document(config: Mapping[str, Any]) -> str:
    return "".join(f"{entry}\n" for entry in _entries(config, ""))
