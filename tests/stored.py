"""What a directory of results holds."""

import os

import numpy as np
import xarray
from program import PROGRAM, arrays, attributes

FILES_OF_EVERY_RUN = {"config.toml", "observables.h5", "projections.h5", "report.html"}
STOP_AT_ONCE = ("--resume", "--max-walltime=0")  # Each start then takes one step.


def files_in(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file()}


def contents(directory):
    return {name: (directory / name).read_bytes() for name in files_in(directory)}


def with_fault(**fault):
    """The environment for one of the faults of support/faults.cpp."""
    library = PROGRAM.with_name("libwigner_faults.so")
    assert library.exists()
    return {**os.environ, "LD_PRELOAD": str(library), **{k: str(v) for k, v in fault.items()}}


def open_every_file(directory, engine="h5netcdf", format_version=2):
    for path in directory.rglob("*.h5"):
        with xarray.open_dataset(path, engine=engine) as data:
            assert data.attrs["format_version"] == format_version
            results = data.drop_vars("trials", errors="ignore")
            assert all(np.isfinite(values).all() for values in results.variables.values()), path


def assert_same_results(directory, expected, tolerance=0):
    """The same files, times and warnings, and values to this share of the larger of them and 1."""
    assert files_in(directory) == files_in(expected)
    for name in files_in(expected) - {"config.toml", "report.html"}:
        found = arrays(directory / name)
        for key, values in arrays(expected / name).items():
            assert found[key].shape == values.shape, (name, key)
            bound = 0 if key == "time" else tolerance * max(1, abs(values).max())
            assert abs(found[key] - values).max() <= bound, (name, key)
    ours, theirs = (attributes(path / "observables.h5") for path in (directory, expected))
    assert (ours["status"], ours["warnings"]) == (theirs["status"], theirs["warnings"])
