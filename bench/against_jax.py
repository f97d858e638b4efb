#!/usr/bin/env python3
"""Time a Henon-Heiles step through `wigner_sim run`, and in JAX, on the same GPU.

wigner_sim takes every built-in average at every step; the JAX step measures nothing.
Needs h5py, JAX with CUDA, and nvidia-smi. Nothing else should be using the GPU.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import h5py

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / "configs/henon_heiles.toml"
HALF_WIDTH, STEP, COUPLING = 8.0, 0.01, 0.111803  # As in CONFIG.
REPEATS = 3
MIB = 2**20


def used_gpu_mib() -> int:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query, text=True))


def steps_for(points: int) -> int:
    """Enough for a second or two on a large GPU."""
    return min(10_000, max(50, 300 * 128**4 // points**4))


def time_program(program: Path, propagator: str, points: int) -> tuple[float, int]:
    """Seconds a step, and the most device memory in MiB, the CUDA context included."""
    settings = [f"grid.{axis}.points={points}" for axis in ("x", "y", "p_x", "p_y")]
    settings += [
        f"compute.propagator={propagator}",
        f"time.end={STEP * steps_for(points)}",
        "output={ projection_interval = 1e9, snapshots = false }",
    ]
    idle = peak = used_gpu_mib()
    with tempfile.TemporaryDirectory() as output:
        command = [str(program), "run", str(CONFIG), "--quiet", "--output", output]
        with subprocess.Popen(command + [f"--set={setting}" for setting in settings]) as process:
            while process.poll() is None:
                peak = max(peak, used_gpu_mib())
                time.sleep(0.2)
        if process.returncode != 0:
            raise SystemExit(f"{program} ended with exit status {process.returncode}")
        with h5py.File(Path(output) / "observables.h5") as file:
            return float(file.attrs["seconds_per_step"]), peak - idle


def time_jax(points: int) -> float:
    """Seconds a step with real transforms and stored phases, compiled whole by XLA."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    spacing = 2 * HALF_WIDTH / points
    line = spacing * jnp.arange(points) - HALF_WIDTH
    waves = (2 * jnp.pi * jnp.fft.fftfreq(points, spacing)).at[points // 2].set(0)
    half = waves[: points // 2 + 1]

    def potential(x: Any, y: Any) -> Any:
        return (x**2 + y**2) / 2 + COUPLING * (x**2 * y - y**3 / 3)

    lambda_x, lambda_y, p_x, p_y = jnp.ix_(waves, half, line, line)
    drift = jnp.exp(-1j * STEP * (lambda_x * p_x + lambda_y * p_y))
    x, y, u, v = jnp.ix_(line, line, waves / 2, half / 2)
    kick = jnp.exp(1j * STEP * (potential(x + u, y + v) - potential(x - u, y - v)))

    def step(w: Any, drift: Any, kick: Any) -> Any:
        for axes, factor in (((0, 1), drift), ((2, 3), kick)):
            w = jnp.fft.irfftn(jnp.fft.rfftn(w, axes=axes) * factor, (points, points), axes=axes)
        return w

    compiled = jax.jit(step, donate_argnums=0)
    w = jax.random.uniform(jax.random.key(0), (points,) * 4)
    count = steps_for(points) // 10
    seconds = []
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        for _ in range(count):
            w = compiled(w, drift, kick)
        w.block_until_ready()
        seconds.append((time.perf_counter() - start) / count)
    return statistics.median(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", type=int, nargs="*", default=[32, 64, 128])
    parser.add_argument("--program", type=Path, default=ROOT / "build/wigner_sim")
    parser.add_argument("--propagators", nargs="+", default=["fused", "cufft"])
    arguments = parser.parse_args()

    print("| grid | solver | ms a step | times as fast as JAX | device memory, MiB | state, MiB |")
    print("|---|---|---|---|---|---|")
    for points in arguments.points:
        # In a process of its own, because JAX holds on to the memory that it takes.
        with ProcessPoolExecutor(max_workers=1) as pool:
            baseline = pool.submit(time_jax, points).result()
        print(f"| {points}^4 | JAX | {1e3 * baseline:.3g} | | | |", flush=True)
        for propagator in arguments.propagators:
            runs = [time_program(arguments.program, propagator, points) for _ in range(REPEATS)]
            seconds = statistics.median(seconds for seconds, _ in runs)
            print(
                f"| {points}^4 | {propagator} | {1e3 * seconds:.3g} | {baseline / seconds:.2f} "
                f"| {max(memory for _, memory in runs)} | {8 * points**4 / MIB:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
