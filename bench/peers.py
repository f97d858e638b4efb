#!/usr/bin/env python3
"""Print the seconds to an answer on open systems, beside other solvers: bench/peers.py [PROBLEM]...

Each solver gets ever finer settings until its means and mean squares of x and y at the end are
within 1e-5 of the reference. Its time is the least of three calls after the one that compiles.
The two peers that take minutes on `large` run there only with --all. Needs a GPU, the Python
package, JAX and dynamiqs.
"""

import functools
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import dynamiqs as dq
import jax
import jax.numpy as jnp
import numpy as np

import wigner_sim

END, TARGET = 10.0, 1e-5
START = {"x": 1.5, "y": 0.5, "p_x": 0.0, "p_y": 1.0}
NAMES = ("mean_x", "mean_y", "mean_x2", "mean_y2")

Solver = Callable[[], Any]  # Gives the values of NAMES.


@dataclass
class Problem:
    """A coherent state in `trap`, with momentum diffusion. The rest is for the peers alone."""

    hbar: float
    diffusion: float
    box: float
    points: tuple[int, ...]
    levels: tuple[int, ...]
    positions: tuple[int, ...]


PROBLEMS = {
    "cold": Problem(1.0, 0.01, 7.0, (32, 40, 48, 54, 64, 80), (12, 16, 20, 24), (20, 24, 32, 40)),
    "warm": Problem(0.25, 0.02, 5.0, (40, 48, 54, 64, 80, 96), (24, 32, 40, 48), (40, 48, 54, 64)),
    "large": Problem(0.08, 0.01, 4.0, (64, 72, 80, 96, 108, 128), (64, 80), (80, 96, 108)),
}


def trap(x: Any, y: Any) -> Any:
    return (x * x + y * y) / 2 + x * x * y * y / 20


def along(values: Any, axis: int) -> Any:
    return jnp.asarray(values).reshape([-1 if other == axis else 1 for other in range(4)])


def means(density: Any, x: Any, y: Any) -> Any:
    return jnp.array([(density * weight).sum() for weight in (x, y, x * x, y * y)]) / density.sum()


def ours(problem: Problem, tolerance: float) -> Solver:
    config = {
        "hamiltonian": {"hbar": problem.hbar, "potential": "(x^2 + y^2)/2 + x^2*y^2/20"},
        "environment": {"momentum_diffusion": problem.diffusion},
        "initial": {"type": "oscillator", "omega": 1, "center": START},
        "time": {"end": END},
        "accuracy": {"tolerance": tolerance},
        "output": {"snapshots": False, "projection_interval": END},
    }

    def solve() -> list[float]:
        results = wigner_sim.solve(config, quiet=True)
        return [results[name].to_numpy()[-1] for name in NAMES]

    return solve


def wigner_in_jax(problem: Problem, n: int, steps: int = 80) -> Solver:
    """Chin's scheme 4A."""
    dt, line = END / steps, problem.box * (2 * np.arange(n) / n - 1)
    k = 2 * np.pi * np.fft.fftfreq(n, 2 * problem.box / n)
    k[n // 2] = 0
    x, y, p_x, p_y = coordinates = [along(line, axis) for axis in range(4)]
    at = (x, y, along(k, 2), along(k[: n // 2 + 1], 3))

    def rate(x: Any, y: Any, u: Any, v: Any) -> Any:
        h = problem.hbar / 2
        difference = trap(x + h * u, y + h * v) - trap(x - h * u, y - h * v)
        return 1j * difference / problem.hbar - problem.diffusion * (u * u + v * v)

    def slope(axis: int) -> Any:
        direction = tuple(jnp.full_like(part, axis == other) for other, part in enumerate(at))
        return jax.jvp(rate, at, direction)[1]

    def solve(w: Any) -> Any:
        gradient = slope(0) * slope(2) + slope(1) * slope(3)
        outer = jnp.exp(dt / 6 * rate(*at)), (2, 3)
        inner = jnp.exp(2 * dt / 3 * rate(*at) + 1j * dt**3 / 36 * gradient), (2, 3)
        shear_x = jnp.exp(-0.5j * dt * along(k, 0) * p_x)
        drift = shear_x * jnp.exp(-0.5j * dt * along(k[: n // 2 + 1], 1) * p_y), (0, 1)

        def step(_: int, w: Any) -> Any:
            for factor, axes in (outer, drift, inner, drift, outer):
                w = jnp.fft.irfftn(jnp.fft.rfftn(w, axes=axes) * factor, (n, n), axes=axes)
            return w

        return means(jax.lax.fori_loop(0, steps, step, w), x, y)

    squares = sum((c - c0) ** 2 for c, c0 in zip(coordinates, START.values(), strict=True))
    return functools.partial(jax.jit(solve), jnp.exp(-squares / problem.hbar))


def density_matrix_in_jax(problem: Problem, n: int, steps: int = 3000) -> Solver:
    """rho(x, y, a, b) by Strang's splitting."""
    dt, hbar, line = END / steps, problem.hbar, problem.box * (2 * np.arange(n) / n - 1)
    kinetic = (hbar * 2 * np.pi * np.fft.fftfreq(n, 2 * problem.box / n)) ** 2 / 2
    x, y, a, b = (along(line, axis) for axis in range(4))

    def psi(x: Any, y: Any) -> Any:
        squares = (x - START["x"]) ** 2 + (y - START["y"]) ** 2
        return jnp.exp((1j * (START["p_x"] * x + START["p_y"] * y) - squares / 2) / hbar)

    def solve(rho: Any) -> Any:
        decay = problem.diffusion * ((x - a) ** 2 + (y - b) ** 2) / hbar**2
        half = jnp.exp(dt / 2 * (-1j * (trap(x, y) - trap(a, b)) / hbar - decay))
        energy = along(kinetic, 0) + along(kinetic, 1) - along(kinetic, 2) - along(kinetic, 3)
        drift, kick = jnp.exp(-1j * dt / hbar * energy), half * half

        def step(_: int, rho: Any) -> Any:
            return jnp.fft.ifftn(jnp.fft.fftn(rho) * drift) * kick

        rho = jax.lax.fori_loop(0, steps, step, rho * half)
        return means(jnp.einsum("ijij->ij", rho).real[:, :, None, None], x, y)

    return functools.partial(jax.jit(solve), psi(x, y) * psi(a, b).conj())


def fock_basis(problem: Problem, n: int) -> Solver:
    """dynamiqs, with its sparse operators and adaptive steps."""
    hbar, modes = problem.hbar, dq.destroy(n, n)
    x, y = (np.sqrt(hbar / 2) * (a + a.dag()) for a in modes)
    h = modes[0].dag() @ modes[0] + modes[1].dag() @ modes[1] + x @ x @ y @ y / (20 * hbar)
    jumps = [np.sqrt(2 * problem.diffusion) / hbar * q for q in (x, y)]
    amplitudes = [(START[q] + 1j * START[f"p_{q}"]) / np.sqrt(2 * hbar) for q in "xy"]
    method = dq.method.Tsit5(rtol=1e-7, atol=1e-7 / n**2)

    def solve(state: Any) -> Any:
        times, weights = np.array([0, END]), [x, y, x @ x, y @ y]
        return (
            dq.mesolve(h, jumps, state, times, exp_ops=weights, method=method).expects[:, -1].real
        )

    start = dq.tensor(*(dq.coherent(n, amplitude) for amplitude in amplitudes)).todm()
    return functools.partial(jax.jit(solve), start)


def seconds_of(solve: Solver) -> float:
    """A solver that takes over a second is timed once."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        start = time.perf_counter()
        np.asarray(solve())
        times.append(time.perf_counter() - start)
    return min(times)


def print_first_within(
    target: float, right: Any, label: str, make: Callable[[Any], Solver], settings: Sequence[float]
) -> None:
    """The row of the first setting that meets the target, or else of the last."""
    for setting in settings:
        solve = make(setting)
        error = abs(np.asarray(solve()) - right).max()
        if error <= target or setting == settings[-1]:
            print(f"| {label} | {setting:g} | {seconds_of(solve):.3g} | {error:.1e} |", flush=True)
            return


def compare(name: str, with_slow_peers: bool) -> None:
    problem = PROBLEMS[name]
    right = np.asarray(wigner_in_jax(problem, problem.points[-1], 200)())
    solvers: list[tuple[str, Callable[[Problem, Any], Solver], Sequence[float]]] = [
        ("wigner_sim", ours, (1e-2, 5e-3, 2e-3, 1e-3, 5e-4, 2e-4, 1e-4, 5e-5, 2e-5, 1e-5)),
        ("wigner_sim, at a tolerance of the target", ours, (TARGET,)),
        ("the Wigner equation in JAX", wigner_in_jax, problem.points[:-1]),
        ("dynamiqs", fock_basis, problem.levels),
        ("the density matrix in JAX", density_matrix_in_jax, problem.positions),
    ]
    for label, make, settings in solvers if with_slow_peers or name != "large" else solvers[:3]:
        solver = functools.partial(make, problem)
        print_first_within(TARGET, right, f"{name} | {label}", solver, settings)


def start_table() -> None:
    dq.set_precision("double")
    dq.set_progress_meter(False)
    print("| problem | solver | setting | seconds | error |\n|---|---|---|---|---|")


if __name__ == "__main__":
    start_table()
    for chosen in [word for word in sys.argv[1:] if word != "--all"] or PROBLEMS:
        compare(chosen, "--all" in sys.argv)
