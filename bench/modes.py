#!/usr/bin/env python3
"""Print the seconds to an answer on lossy modes, beside dynamiqs: bench/modes.py [PROBLEM]...

Each solver gets ever finer settings until <a>/sqrt(N) and <a+ a>/N of each mode at the end are
within 1e-4 of the reference, where N is the number of photons at the start. The reference is
dynamiqs in its largest basis. Times are taken as in peers.py, which says what is needed.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import dynamiqs as dq
import jax
import numpy as np
from peers import END, Solver, print_first_within, start_table

import wigner_sim

TARGET, LOSS = 1e-4, 0.1
TOLERANCES = (1e-2, 5e-3, 2e-3, 1e-3, 5e-4, 2e-4, 1e-4)


@dataclass
class Problem:
    """Coherent states that lose photons, with a drive that makes up for that if there is one mode.

    H = the sum over the modes of (detuning a+ a + kerr a+ a+ a a / (2 N)) + drive p_x
        + hopping (a+ b + b+ a) + coupling x^2 y^2 / N
    """

    photons: int
    levels: tuple[int, ...]
    phases: tuple[complex, ...] = (1,)
    detuning: float = -0.8
    kerr: float = 1.0
    hopping: float = 0.0
    coupling: float = 0.0

    @property
    def radius(self) -> float:
        return float(np.sqrt(2 * self.photons))

    @property
    def drive(self) -> float:
        return LOSS / 2 * self.radius if len(self.phases) == 1 else 0


PAIR = (1, 1j)
PROBLEMS = {
    "kerr_10": Problem(10, (20, 24, 28, 32, 40, 56)),
    "kerr_200": Problem(200, (240, 256, 272, 288, 320, 384)),
    "coupled_20": Problem(20, (40, 44, 48, 56, 64), PAIR, detuning=1, kerr=0, coupling=0.02),
    "kerr_pair_20": Problem(20, (40, 44, 48, 56, 64), PAIR, detuning=-0.2, kerr=0.2, hopping=0.05),
}


def scaled(problem: Problem, means: Any) -> Any:
    """From x, p and a+ a of each mode."""
    scales = [problem.radius, problem.radius, problem.photons] * len(problem.phases)
    return means / np.array(scales)


def config_of(problem: Problem, tolerance: float) -> dict[str, Any]:
    modes = dict(zip("xy", problem.phases, strict=False))
    numbers = [f"(({q}^2 + p_{q}^2)/2)" for q in modes]
    chi = problem.kerr / problem.photons
    terms = [f"{problem.detuning}*{n} + {chi}/2*({n}^2 - 2*{n})" for n in numbers]
    terms += [f"{problem.hopping}*(x*y + p_x*p_y)" if len(modes) == 2 else f"{problem.drive}*p_x"]
    hamiltonian = {"kinetic": "0", "mixed": " + ".join(terms)}
    if problem.coupling:  # That problem is a plain trap.
        hamiltonian = {"potential": f"(x^2 + y^2)/2 + {problem.coupling / problem.photons}*x^2*y^2"}
    center = {q: problem.radius * phase.real for q, phase in modes.items()}
    center |= {f"p_{q}": problem.radius * phase.imag for q, phase in modes.items()}
    jumps = [{"operator": f"({q} + i*p_{q})/sqrt(2)", "rate": LOSS} for q in modes]
    return {
        "hamiltonian": hamiltonian,
        "environment": {"jumps": jumps},
        "initial": {"type": "gaussian", "sigma": dict.fromkeys(modes, 0.5**0.5), "center": center},
        "time": {"end": END},
        "accuracy": {"tolerance": tolerance},
        "output": {"snapshots": False, "projection_interval": END},
    }


def ours(problem: Problem, tolerance: float) -> Solver:
    config = config_of(problem, tolerance)

    def solve() -> Any:
        last = wigner_sim.solve(config, quiet=True).isel(time=-1)
        means = []
        for q in "xy"[: len(problem.phases)]:
            photons = (last[f"mean_{q}2"] + last[f"mean_p_{q}2"] - 1) / 2
            means += [float(last[f"mean_{q}"]), float(last[f"mean_p_{q}"]), float(photons)]
        return scaled(problem, np.array(means))

    return solve


def fock_basis(problem: Problem, n: int, rtol: float = 1e-5) -> Solver:
    """dynamiqs, with its sparse operators and adaptive steps."""
    modes: Any = dq.destroy(n, n) if len(problem.phases) == 2 else (dq.destroy(n),)
    positions = [(a + a.dag()) / np.sqrt(2) for a in modes]
    momenta = [1j * (a.dag() - a) / np.sqrt(2) for a in modes]
    h, weights = problem.drive * momenta[0], []
    for a, x, p in zip(modes, positions, momenta, strict=True):
        pairs = a.dag() @ a.dag() @ a @ a
        h += problem.detuning * a.dag() @ a + problem.kerr / problem.photons / 2 * pairs
        weights += [x, p, a.dag() @ a]
    if problem.hopping:
        h += problem.hopping * (modes[0].dag() @ modes[1] + modes[1].dag() @ modes[0])
    if problem.coupling:
        x, y = positions
        h += problem.coupling / problem.photons * x @ x @ y @ y
    jumps = [np.sqrt(LOSS) * a for a in modes]
    method = dq.method.Tsit5(rtol=rtol, atol=rtol / n ** len(modes))

    def solve(state: Any) -> Any:
        result = dq.mesolve(h, jumps, state, np.array([0, END]), exp_ops=weights, method=method)
        return scaled(problem, result.expects[:, -1].real)

    kets = (dq.coherent(n, np.sqrt(problem.photons) * phase) for phase in problem.phases)
    return functools.partial(jax.jit(solve), dq.tensor(*kets).todm())


def compare(name: str) -> None:
    problem = PROBLEMS[name]
    right = np.asarray(fock_basis(problem, problem.levels[-1], 1e-7)())
    solvers: list[tuple[str, Callable[[Problem, Any], Solver], Sequence[float]]] = [
        ("wigner_sim", ours, TOLERANCES),
        ("wigner_sim, at a tolerance of the target", ours, (TARGET,)),
        ("dynamiqs", fock_basis, problem.levels[:-1]),
    ]
    for label, make, settings in solvers:
        solver = functools.partial(make, problem)
        print_first_within(TARGET, right, f"{name} | {label}", solver, settings)


if __name__ == "__main__":
    start_table()
    for chosen in sys.argv[1:] or PROBLEMS:
        compare(chosen)
