"""Starts wigner_sim, and reads what it writes."""

import contextlib
import os
import subprocess
import threading
import time
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("WIGNER_SIM", ROOT / "build/wigner_sim")).resolve()
BASE_CONFIG = ROOT / "tests/base.toml"
LINE_CONFIG = ROOT / "tests/line.toml"
TRAP_CONFIG = ROOT / "tests/trap.toml"
DRIVEN_CONFIG = ROOT / "tests/driven.toml"
PACKET_CONFIG = ROOT / "tests/packet.toml"
OFF = {"accuracy.tolerance": "off"}
AXES = ("x", "y", "p_x", "p_y")


def invoke(*arguments, **options):
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def overrides(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


@contextlib.contextmanager
def endless_run(output, settings, config=BASE_CONFIG, end=1e6, **options):
    """A run of millions of steps, which is killed on leaving, or after two minutes."""
    settings = {**settings, "time.end": end, "compute.propagator": "cpu"}
    command = [PROGRAM, "run", config, "--output", output, *overrides(settings)]
    with subprocess.Popen(command, **options) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.002)


def points(*counts):
    """The settings for one number of points on every axis, or for four."""
    counts = counts * 4 if len(counts) == 1 else counts
    return {f"grid.{axis}.points": count for axis, count in zip(AXES, counts, strict=True)}


def box(half_width, axes=AXES):
    return {
        f"grid.{axis}.{end}": sign * half_width
        for axis in axes
        for end, sign in (("min", -1), ("max", 1))
    }


def center(*values):
    return {f"initial.center.{axis}": value for axis, value in zip(AXES, values, strict=True)}


def line(x_half_width, x_points, p_half_width, p_points):
    """The settings for the grid of one degree of freedom."""
    counts = {"grid.x.points": x_points, "grid.p_x.points": p_points}
    return {**box(x_half_width, ["x"]), **box(p_half_width, ["p_x"]), **counts}


def state(kind, **keys):
    """An initial state, as TOML."""
    return "{ " + ", ".join(f"{k} = {v!r}" for k, v in {"type": kind, **keys}.items()) + " }"


def hold(what, values, expected, bound):
    """Bounds the largest error, and prints it for docs/validation.md (see pytest -rP)."""
    error = np.abs(np.asarray(values) - expected).max()
    print(f"error of {what}: {error:.1e}")
    assert error <= bound, what


def arrays(path):
    with h5py.File(path) as file:
        return {name: dataset[...] for name, dataset in file.items()}


def attributes(path):
    with h5py.File(path) as file:
        return {
            name: value.decode() if isinstance(value, bytes) else value
            for name, value in file.attrs.items()
        }


class Run:
    """A finished `wigner_sim run`, which must have had this exit status."""

    def __init__(self, settings, *flags, output, config=BASE_CONFIG, status=0, **options):
        done = invoke("run", config, "--output", output, *overrides(settings), *flags, **options)
        assert done.returncode == status, done.stderr
        self.directory, self.stdout, self.stderr = output, done.stdout, done.stderr

    @property
    def series(self):
        return arrays(self.directory / "observables.h5")

    @property
    def frames(self):
        return arrays(self.directory / "projections.h5")

    @property
    def attributes(self):
        return attributes(self.directory / "observables.h5")

    @property
    def snapshots(self):
        return sorted(self.directory.glob("snapshots/*"))

    @property
    def final_state(self):
        return arrays(self.snapshots[-1])["W"][0]

    @property
    def mesh(self):
        """The coordinates of the state, shaped to broadcast."""
        frames = self.frames
        return np.ix_(*(frames[axis] for axis in AXES if axis in frames))

    @property
    def warnings(self):
        return [line for line in self.stderr.splitlines() if line.startswith("warning:")]
