"""`run` and `sweep`, which start the program as the command line does."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import xarray

from wigner_sim._configs import (
    Config,
    Overrides,
    StrPath,
    to_assignments,
    to_document,
    unplaced_errors,
)
from wigner_sim._program import execute
from wigner_sim._results import open_run, open_sweep, within_tolerance
from wigner_sim._states import save


def _directory_after(
    command: str,
    config: Config,
    overrides: Overrides,
    output: StrPath | None,
    quiet: bool,
    processes: int,
    **options: str | float | None,
) -> StrPath:
    def store(state: xarray.DataArray) -> Path:
        return save(state, Path("results") if output is None else Path(output).expanduser().parent)

    arguments = [f"--set={assignment}" for assignment in to_assignments(overrides, store)]
    for name, value in {"output": output, **options}.items():
        if value is not None and value is not False:
            arguments += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]

    with (
        tempfile.TemporaryDirectory() as folder,
        unplaced_errors(path := Path(folder, f"{command}.toml")),
    ):
        if isinstance(config, Mapping):
            path.write_text(to_document(config, store), encoding="utf-8")
            config = path
        words = [command, *arguments, "--", str(Path(config).expanduser())]
        directory = execute(words, quiet, processes)
    return directory if output is None else output


def run(
    config: Config,
    overrides: Overrides = None,
    output: StrPath | None = None,
    *,
    overwrite: bool = False,
    resume: bool = False,
    max_walltime: float | None = None,
    quiet: bool = False,
    processes: int = 1,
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
        processes: So many share the grid, started by `mpiexec`.

    Raises:
        InputError, RunError, AccuracyError or StoppedError, with the program's message.
    """
    options = {"overwrite": bool(overwrite), "resume": bool(resume), "max_walltime": max_walltime}
    return within_tolerance(
        open_run(_directory_after("run", config, overrides, output, quiet, processes, **options))
    )


def sweep(
    config: Config,
    overrides: Overrides = None,
    output: StrPath | None = None,
    *,
    overwrite: bool = False,
    resume: bool = False,
    max_walltime: float | None = None,
    quiet: bool = False,
    processes: int = 1,
    jobs: int | None = None,
    devices: Sequence[int] | None = None,
) -> xarray.Dataset:
    """Runs the [sweep] of a config on this machine, and returns its results as `open_sweep` does.

    It takes what `run` takes, the number of runs at a time, and the GPUs to use. If some runs fail
    it raises a RunError, and `open_sweep` gives the others.
    """
    options = {"overwrite": bool(overwrite), "resume": bool(resume), "max_walltime": max_walltime}
    sharing = {"jobs": jobs, "devices": None if devices is None else ",".join(map(str, devices))}
    return open_sweep(
        _directory_after("sweep", config, overrides, output, quiet, processes, **options, **sharing)
    )
