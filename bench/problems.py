"""Seeded random problems, each with its series from a method that splits no operator."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

Values = NDArray[Any]
Series = dict[str, tuple[Values, float]]  # The values and the scale, by name.


@dataclass
class Problem:
    config: dict[str, Any]
    answer: Callable[[Values], Series]  # At these times.
    extents: dict[str, float]  # About how far the state reaches on each axis.


def integrate(
    rate: Callable[[float, Values], Values], start: Values, times: Values, breaks: list[float]
) -> Values:
    """The solution at the times, the first of which is 0. No step passes over a break."""
    stops = np.union1d(times, [time for time in breaks if 0 < time < times[-1]])
    states = [start]
    for first, last in itertools.pairwise(stops):
        margin = 1e-12 * (last - first)

        def inside(t: float, y: Values, a: float = first + margin, b: float = last - margin) -> Any:
            return rate(min(max(t, a), b), y)

        done = solve_ivp(inside, (first, last), states[-1], "DOP853", rtol=1e-11, atol=1e-13)
        states.append(done.y[:, -1])
    return np.array(states)[np.isin(stops, times)]


def drive(rng: np.random.Generator, end: float) -> tuple[str, Callable[[float], Any], list[float]]:
    """A function of time as a formula and in Python, and where it changes quickly."""
    a, w = rng.uniform(0.1, 0.6), rng.uniform(0.5, 3)
    at, width = rng.uniform(0.2, 0.8) * end, 10 ** rng.uniform(-2.5, -0.7)
    kinds: list[tuple[str, Callable[[float], Any], list[float]]] = [
        ("0", lambda t: 0, []),
        (f"{a}*cos({w}*t)", lambda t: a * np.cos(w * t), []),
        (f"(t > {at} ? {a} : 0)", lambda t: a * (t > at), [at]),
        (
            f"{a / width}*exp(-((t - {at})/{width})^2)",
            lambda t: a / width * np.exp(-(((t - at) / width) ** 2)),
            [at + n * width for n in range(-6, 7, 2)],
        ),
        (
            f"{a / width}*(t > {at} && t < {at + width})",
            lambda t: a / width * (at < t < at + width),
            [at, at + width],
        ),
    ]
    return kinds[rng.integers(len(kinds))]


def gaussian(rng: np.random.Generator, freedoms: int = 1) -> Problem:
    """A quadratic Hamiltonian with a bath, whose mean and covariance obey closed equations."""
    n, end = freedoms, round(rng.uniform(1, 6 if freedoms == 1 else 2.5), 1)
    names = ["x", "y"][:n] + ["p_x", "p_y"][:n]
    hbar, mass, k = rng.uniform(0.4, 1.2), rng.uniform(0.7, 1.5, n), rng.uniform(0.5, 2, n)
    friction = rng.uniform(0.02, 0.4, n) * rng.integers(2)
    of_p = rng.uniform(0.005, 0.05, n) * rng.integers(2) + friction * hbar
    of_q = rng.uniform(0, 0.02, n) * rng.integers(2) + friction * hbar / 15
    coupling, field = (rng.uniform(-0.3, 0.3), rng.uniform(-0.8, 0.8) * rng.integers(2))
    formula, push, breaks = drive(rng, end)
    is_parametric = bool(rng.integers(2)) and n == 1
    center = rng.uniform(-1, 1, 2 * n) * (2 if n == 1 else 0.7)
    sigma = np.sqrt(hbar / 2) * np.tile(rng.uniform(0.8, 1.3, n), 2)
    sigma[n:] = hbar / 2 / sigma[:n] * rng.uniform(1.001, 1.3) * (1 if n == 1 else 1.4)

    def rate(t: float, moments: Values) -> Values:
        stiffness = np.diag(k) + (coupling * (1 - np.eye(2)) if n == 2 else 0)
        stiffness[0, 0] += push(t) * is_parametric
        turning = field * np.array([[0, 1], [-1, 0]]) / mass if n == 2 else 0
        a = np.block(
            [[0 * stiffness, np.diag(1 / mass)], [-stiffness, turning - np.diag(friction)]]
        )
        covariance = a @ moments[2 * n :].reshape(2 * n, 2 * n)
        force = np.eye(2 * n)[n] * push(t) * (not is_parametric)
        spreading = covariance + covariance.T + 2 * np.diag([*of_q, *of_p])
        return np.concatenate([a @ moments[: 2 * n] + force, spreading.ravel()])

    def answer(times: Values) -> Series:
        moments = integrate(rate, np.append(center, np.diag(sigma**2)), times, breaks)
        covariances = moments[:, 2 * n :].reshape(-1, 2 * n, 2 * n)
        series: Series = {"purity": ((hbar / 2) ** n / np.sqrt(np.linalg.det(covariances)), 1)}
        for i, name in enumerate(names):
            mean, variance = moments[:, i], covariances[:, i, i]
            fourth = mean**4 + 6 * mean**2 * variance + 3 * variance**2
            series[f"mean_{name}"] = mean, np.sqrt(max(mean**2 + variance))
            series[f"mean_{name}2"] = mean**2 + variance, np.sqrt(max(fourth))
        return series

    potential = f"{k[0]}*x^2/2 + {formula}*{'x^2/2' if is_parametric else '(-x)'}"
    hamiltonian = {"hbar": hbar, "mass": mass[0], "potential": potential}
    if n == 2:
        potential += f" + {k[1]}*y^2/2 + {coupling}*x*y"
        hamiltonian |= {"mass": mass, "potential": potential, "magnetic_field": field}
    rates = {"friction": friction, "momentum_diffusion": of_p, "position_diffusion": of_q}
    config = {
        "hamiltonian": hamiltonian,
        "environment": {name: rate if n == 2 else rate[0] for name, rate in rates.items()},
        "initial": {
            "type": "gaussian",
            "center": dict(zip(names, center, strict=True)),
            "sigma": dict(zip(names, sigma, strict=True)),
        },
        "time": {"end": end},
    }
    return Problem(config, answer, dict.fromkeys(names, 8.0 if n == 1 else 6.5))


def anharmonic(rng: np.random.Generator, is_open: bool = False) -> Problem:
    """A wavefunction, or a density matrix with dephasing and absorption, on a wide, fine grid."""
    end, hbar = round(rng.uniform(1, 2.5 if is_open else 5), 1), rng.uniform(0.7, 1.2)
    x = np.linspace(-11, 11, 128 if is_open else 256, endpoint=False)
    p = 2 * np.pi * hbar * np.fft.fftfreq(x.size, x[1] - x[0])
    a, b = rng.uniform(0.3, 1.5), rng.uniform(0.7, 2)
    formula, still = [
        (f"x^2/2 + {a / 40}*x^4", x**2 / 2 + a / 40 * x**4),
        (f"x^2/2 + {a}*cos({b}*x)", x**2 / 2 + a * np.cos(b * x)),
        (f"x^2/2 + {2 * a}*exp(-x^2/{b})", x**2 / 2 + 2 * a * np.exp(-(x**2) / b)),
        (f"{a / 30}*x^4 - {b / 5}*x^2", a / 30 * x**4 - b / 5 * x**2),
        (f"x^2/3 + {a}*tanh({b}*x)", x**2 / 3 + a * np.tanh(b * x)),
    ][rng.integers(5)]
    is_relativistic = rng.integers(4) == 0
    kinetic = 3 * np.sqrt(9 + p**2) - 9 if is_relativistic else p**2 / 2
    pulse, push, breaks = drive(rng, end)
    at, speed, width = rng.uniform(-1.5, 1.5), rng.uniform(-1, 1), rng.uniform(1.5, 3)
    twin = rng.integers(2)
    psi = np.exp(-((x - at) ** 2) / width + 1j * speed * x) + twin * np.exp(-((x + at) ** 2) / 2)
    psi = psi / np.linalg.norm(psi)
    diffusion = rng.uniform(0.005, 0.1) * is_open
    loss = rng.uniform(0, 0.3) * is_open * rng.integers(2)
    absorption = loss * np.exp(-((x - 1) ** 2))
    decay = diffusion * (x[:, None] - x) ** 2 / hbar**2 + (absorption[:, None] + absorption) / 2

    def rate(t: float, state: Values) -> Values:
        columns = state.reshape(x.size, -1)
        moved = np.fft.ifft(kinetic[:, None] * np.fft.fft(columns, axis=0), axis=0)
        change = -1j / hbar * (moved + (still - push(t) * x)[:, None] * columns)
        return np.ravel(change + change.conj().T - decay * columns if is_open else change)

    def answer(times: Values) -> Series:
        start = np.outer(psi, psi.conj()).ravel() if is_open else psi
        states = integrate(rate, start, times, breaks)
        rho = states.reshape(-1, x.size, x.size) if is_open else None
        if rho is None:
            rho = states[:, :, None] * states[:, None].conj()
        norm = np.einsum("tii->t", rho).real
        in_x = np.einsum("tii->ti", rho).real / norm[:, None]
        in_p = np.einsum("tii->ti", np.fft.ifft(np.fft.fft(rho, axis=1), axis=2)).real
        weights = {
            "mean_x": (in_x, x),
            "mean_x2": (in_x, x**2),
            "potential_energy": (in_x, still - np.outer([push(t) for t in times], x)),
            "mean_p_x": (in_p / norm[:, None], p),
            "mean_p_x2": (in_p / norm[:, None], p**2),
            "kinetic_energy": (in_p / norm[:, None], kinetic),
        }
        series: Series = {
            name: ((chance * o).sum(1), np.sqrt(max((chance * o**2).sum(1))))
            for name, (chance, o) in weights.items()
        }
        return series | {"norm": (norm, 1), "purity": ((abs(rho) ** 2).sum((1, 2)) / norm**2, 1)}

    hamiltonian = {"hbar": hbar, "potential": f"{formula} - {pulse}*x"}
    if is_relativistic:
        hamiltonian["kinetic"] = "3*sqrt(9 + p_x^2) - 9"
    config = {
        "hamiltonian": hamiltonian,
        "environment": {"momentum_diffusion": diffusion, "absorption": f"{loss}*exp(-(x - 1)^2)"},
        "initial": {
            "type": "wavefunction",
            "psi": f"exp(-(x - {at})^2/{width} + i*{speed}*x) + {twin}*exp(-(x + {at})^2/2)",
        },
        "time": {"end": end},
    }
    return Problem(config, answer, {"x": 8.0, "p_x": 8.0})


def problem(seed: int) -> Problem:
    """With a tolerance, and with a grid and a step that are left out, good or bad."""
    rng = np.random.default_rng(seed)
    kind = seed % 10
    made = gaussian(rng, 1 + (kind == 0)) if kind < 4 else anharmonic(rng, is_open=kind > 6)
    digits = rng.integers(2, 8 if kind else 5)
    made.config["accuracy"] = {"tolerance": 10.0**-digits}
    if rng.integers(3) > 0:
        is_good = rng.integers(2) == 1
        box, fineness = (1, 1) if is_good else rng.uniform(0.4, 0.9, 2)
        points = 2 * round((48 if kind else 18) * box * fineness + 2)
        made.config["grid"] = {
            name: {"min": -box * reach, "max": box * reach, "points": max(points, 12)}
            for name, reach in made.extents.items()
        }
        made.config["time"]["step"] = 0.01 if is_good else 0.1
    return made
