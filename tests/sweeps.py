"""Starts sweeps, and reads what they write."""

import contextlib
import subprocess
import threading
from pathlib import Path

import xarray
from program import LINE_CONFIG, PROGRAM, Run, attributes, invoke, overrides
from stored import assert_same_results

OSCILLATOR = """
[parameters]
coupling = 1

[hamiltonian]
potential = "coupling*x^2/2"
"""
ON_CPU = {"compute.propagator": "cpu"}


class Sweep:
    """A config with these lines under [sweep.values], and a directory for its results."""

    def __init__(self, folder, values, settings=ON_CPU, base=None):
        self.config, self.directory = folder / "sweep.toml", folder / "swept"
        self.settings = settings
        base = base or LINE_CONFIG.read_text() + OSCILLATOR
        self.config.write_text(f"{base}\n[sweep.values]\n{values}\n")

    def arguments(self, *flags):
        return ["sweep", self.config, "--output", self.directory, *overrides(self.settings), *flags]

    def __call__(self, *flags, status=0, **options):
        done = invoke(*self.arguments(*flags), **options)
        assert done.returncode == status, done.stderr
        return done

    @contextlib.contextmanager
    def started(self, *flags, **options):
        """It is killed on leaving, or after two minutes."""
        command = [PROGRAM, *map(str, self.arguments(*flags))]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes, **options) as process:
            watchdog = threading.Timer(120, process.kill)
            watchdog.start()
            try:
                yield process
            finally:
                watchdog.cancel()
                process.kill()

    def folder(self, run):
        return self.directory / f"runs/{run:04}"

    def results(self, engine="h5netcdf"):
        return xarray.load_dataset(self.directory / "sweep.h5", engine=engine)

    def assert_run_is_as_alone(self, run, values):
        """To the bit. Returns the run that was made alone."""
        output = self.directory.with_name(f"alone_{run}")
        alone = Run({**self.settings, **values}, "--overwrite", config=self.config, output=output)
        (output / "report.html").unlink()  # A run of a sweep has none.
        assert_same_results(self.folder(run), output)
        made = (attributes(path / "observables.h5") for path in (self.folder(run), output))
        assert len({said["propagator"] for said in made}) == 1
        return alone


def workers_of(process):
    """The ids of its child processes."""
    ids = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(path.read_text().rpartition(")")[2].split()[1]) == process.pid:
                ids.append(int(path.parent.name))
    return ids
