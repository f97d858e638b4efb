#!/usr/bin/env python3
"""Time each term and each initial state through `wigner_sim run`, on a GPU. Needs h5py."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / "configs/henon_heiles.toml"
REPEATS = 3

TERMS = {
    "closed, quantum": [],
    "classical": ["hamiltonian.dynamics=classical"],
    "absorption, a sum over x and y": ["environment.absorption=2 + tanh(x - 6) + tanh(y - 6)"],
    "absorption, coupled": ["environment.absorption=1 + tanh(hypot(x, y) - 6)"],
    "friction on both axes": ["environment={ friction = 0.1, temperature = 1 }"],
    "magnetic field": ["hamiltonian.magnetic_field=0.5"],
    "fourth order": ["time.order=4"],
}
TRAP = "potential = '(x^2 + y^2)/2 + x^2*y^2/20'"
STATES = {
    "gaussian": [],
    "wavefunction": ["initial={ type = 'wavefunction', psi = '(x + i*y)*exp(-(x^2 + y^2)/2)' }"],
    "thermal": [f"initial={{ type = 'thermal', temperature = 0.6, {TRAP} }}"],
    "ground": [f"initial={{ type = 'ground', {TRAP} }}"],
}


def run(program: Path, settings: list[str]) -> tuple[float, float]:
    """Seconds a step, and seconds in all."""
    settings = [*settings, "output={ projection_interval = 1e9, snapshots = false }"]
    with tempfile.TemporaryDirectory() as output:
        command = [str(program), "run", str(CONFIG), "--quiet", "--output", output]
        start = time.perf_counter()
        subprocess.run(command + [f"--set={setting}" for setting in settings], check=True)
        seconds = time.perf_counter() - start
        with h5py.File(Path(output) / "observables.h5") as file:
            return float(file.attrs["seconds_per_step"]), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", type=int, nargs="?", default=128)
    parser.add_argument("--program", type=Path, default=ROOT / "build/wigner_sim")
    arguments = parser.parse_args()
    grid = [f"grid.{axis}.points={arguments.points}" for axis in ("x", "y", "p_x", "p_y")]

    print("| term | ms a step | times the closed step |\n|---|---|---|")
    closed = 0.0
    for name, settings in TERMS.items():
        runs = [run(arguments.program, [*grid, *settings, "time.end=0.4"]) for _ in range(REPEATS)]
        step = statistics.median(seconds for seconds, _ in runs)
        closed = closed or step
        print(f"| {name} | {1e3 * step:.3g} | {step / closed:.2f} |", flush=True)

    print("\n| state | empty kernel cache, s | warm cache, s |\n|---|---|---|")
    for name, settings in STATES.items():
        with tempfile.TemporaryDirectory() as cache:
            # The second is the cache that NVRTC keeps by itself.
            os.environ.update(WIGNER_SIM_CACHE=cache, CUDA_CACHE_PATH=f"{cache}/cuda")
            one_step = [*grid, *settings, "time.end=0.01"]
            first, then = (run(arguments.program, one_step) for _ in range(2))
        print(f"| `{name}` | {first[1]:.2g} | {then[1]:.2g} |", flush=True)


if __name__ == "__main__":
    main()
