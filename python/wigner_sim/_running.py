"""`run` and `sweep`, as on the command line."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import xarray

from wigner_sim._configs import to_assignments, to_document
from wigner_sim._errors import InputError
from wigner_sim._program import execute
from wigner_sim._results import StrPath, open_run, open_sweep

Config = StrPath | Mapping[str, Any]

_DIRECTORY = re.compile(r"^  results +(.*): |^the run in (.*) is complete up to", re.MULTILINE)


def _directory_after(
    command: str,
    config: Config,
    overrides: Mapping[str, Any] | None,
    quiet: bool,
    **options: StrPath | float | None,
) -> str:
    arguments = [f"--set={assignment}" for assignment in to_assignments(overrides or {})]
    for name, value in options.items():
        if value is True:
            arguments.append(f"--{name.replace('_', '-')}")
        elif value is not None and value is not False:
            arguments += [f"--{name.replace('_', '-')}", str(value)]

    if isinstance(config, Mapping):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{command}.toml")
            path.write_text(to_document(config), encoding="utf-8")
            try:
                said = execute([command, *arguments, str(path)], quiet)
            except InputError as error:
                place = rf"{re.escape(str(path))}(:\d+)*: "  # In a file that nobody has seen.
                raise InputError(re.sub(place, "", str(error))) from None
    else:
        said = execute([command, *arguments, "--", str(Path(config).expanduser())], quiet)

    if (output := options["output"]) is not None:
        return str(output)
    found = _DIRECTORY.search(said)
    assert found is not None, said
    return os.fspath(found[1] or found[2])


def run(
    config: Config,
    overrides: Mapping[str, Any] | None = None,
    output: StrPath | None = None,
    *,
    overwrite: bool = False,
    resume: bool = False,
    max_walltime: float | None = None,
    quiet: bool = False,
) -> xarray.Dataset:
    """Runs a config, and returns its results as `open_run` does.

    Args:
        config: The path of a TOML file, or the same as a dict.
        overrides: Keys and their values, such as `{"time.step": 0.005}`, or the same nested.
        output: The directory of the results. By default the config's own, or else
            results/NAME, which for a dict is results/run.
        overwrite: Replace the results that are there.
        resume: Go on from them.
        max_walltime: Stop with a checkpoint after so many seconds.
        quiet: Show only warnings.

    Raises:
        InputError, RunError or StoppedError, with the program's message.
    """
    directory = _directory_after(
        "run",
        config,
        overrides,
        quiet,
        output=output,
        overwrite=bool(overwrite),
        resume=bool(resume),
        max_walltime=max_walltime,
    )
    return open_run(directory)


def sweep(
    config: Config,
    overrides: Mapping[str, Any] | None = None,
    output: StrPath | None = None,
    *,
    overwrite: bool = False,
    resume: bool = False,
    max_walltime: float | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    devices: Sequence[int] | None = None,
) -> xarray.Dataset:
    """Runs the [sweep] of a config on this machine, and returns its results as `open_sweep` does.

    It takes what `run` takes, the number of runs at a time, and the GPUs to use. If some runs fail
    it raises a RunError, and `open_sweep` gives the others.
    """
    directory = _directory_after(
        "sweep",
        config,
        overrides,
        quiet,
        output=output,
        overwrite=bool(overwrite),
        resume=bool(resume),
        max_walltime=max_walltime,
        jobs=jobs,
        devices=None if devices is None else ",".join(map(str, devices)),
    )
    return open_sweep(directory)
