"""Runs of wigner_sim on the Henon-Heiles problem with momentum diffusion, or on line.toml."""

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / "configs/henon_heiles.toml"
LINE = ROOT / "bench/line.toml"
STEP, LINE_STEP, DIFFUSION = 0.01, 0.002, 0.01
AXES = ("x", "y", "p_x", "p_y")
NO_OUTPUT = "output={ projection_interval = 1e9, snapshots = false }"

Arrays = dict[str, Any]


@dataclass(frozen=True)
class Case:
    points: int
    propagator: str = "fused"
    settings: tuple[str, ...] = ()
    precision: str = "double"
    freedoms: int = 2


@dataclass(frozen=True)
class Result:
    seconds_per_step: float
    seconds: float  # Of the whole process.
    gpu_mib: int  # The most that nvidia-smi showed, if it was asked.
    series: Arrays
    projections: Arrays  # At the end.


def used_gpu_mib() -> int:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query, text=True))


def run(
    program: Path,
    case: Case,
    steps: int,
    output: str = NO_OUTPUT,
    environment: Mapping[str, str] | None = None,
    watch_memory: bool = False,
    launcher: tuple[str, ...] = (),
) -> Result:
    config, step, axes = (
        (CONFIG, STEP, AXES) if case.freedoms == 2 else (LINE, LINE_STEP, AXES[::2])
    )
    settings = [
        *(f"grid.{axis}.points={case.points}" for axis in axes),
        "observables.every=1",
        "accuracy.tolerance=off",
        f"environment.momentum_diffusion={DIFFUSION}",
        f"compute={{ propagator = '{case.propagator}', precision = '{case.precision}' }}",
        f"time.end={step * steps}",
        output,
        *case.settings,
    ]
    idle = peak = used_gpu_mib() if watch_memory else 0
    with tempfile.TemporaryDirectory() as directory:
        command = [*launcher, str(program), "run", str(config), "--quiet", "--output", directory]
        command += [f"--set={setting}" for setting in settings]
        start = time.perf_counter()
        with subprocess.Popen(
            command, env={**os.environ, **(environment or {})}, stderr=subprocess.PIPE, text=True
        ) as process:
            while watch_memory and process.poll() is None:
                peak = max(peak, used_gpu_mib())
                time.sleep(0.01)  # A companion may be there for less than 0.1 s.
            messages = process.communicate()[1]
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            raise SystemExit(f"{case} ended with exit status {process.returncode}:\n{messages}")
        with (
            h5py.File(Path(directory) / "observables.h5") as series,
            h5py.File(Path(directory) / "projections.h5") as frames,
        ):
            return Result(
                float(series.attrs["seconds_per_step"]),
                seconds,
                peak - idle,
                {name: series[name][...] for name in series},
                {name: frames[name][-1] for name in frames if name.startswith("w_")},
            )
