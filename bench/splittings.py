#!/usr/bin/env python3
"""Compare splittings by the work that they need for an error of 1e-6. Needs NumPy.

The packet is that of configs/henon_heiles.toml, but in a trap from which no weight escapes to the
edges. The error is the largest of those in the means and mean squares of the four coordinates at
t = 10. A splitting moves W exactly as it moves the wavefunction, so this steps the wavefunction,
which needs no GPU.

With --solve, it also runs both orders of wigner_sim with those steps. That needs a GPU.
"""

import itertools
import sys
from pathlib import Path

import numpy as np

CONFIG = Path(__file__).resolve().parents[1] / "configs/henon_heiles.toml"
END, TARGET = 10.0, 1e-6
NAMES = [f"mean_{axis}{power}" for axis in ("x", "y", "p_x", "p_y") for power in ("", "2")]

LINE = np.linspace(-10, 10, 80, endpoint=False)
X, Y = np.ix_(LINE, LINE)
K_X, K_Y = np.ix_(*2 * [2 * np.pi * np.fft.fftfreq(LINE.size, LINE[1] - LINE[0])])


def from_second_order(weights: list[float]) -> list[float]:
    """The fractions kick, drift, ..., kick of a chain of second-order steps."""
    kicks = [(a + b) / 2 for a, b in itertools.pairwise([0, *weights, 0])]
    return [*itertools.chain(*zip(kicks, weights, strict=False)), kicks[-1]]


def symmetric(start: list[float]) -> list[float]:
    """Completes the first fractions, so that the kicks sum to 1 and so do the drifts."""
    half = [*start, 0.5 - sum(start[len(start) % 2 :: 2])]
    return [*half, 1 - 2 * sum(half[len(half) % 2 :: 2]), *reversed(half)]


JUMP, FRACTAL = 1 / (2 - 2 ** (1 / 3)), 1 / (4 - 4 ** (1 / 3))
SECOND, FOURTH = "Strang (`order = 2`)", "Blanes and Moan's S6 (`order = 4`)"
SPLITTINGS = {
    SECOND: from_second_order([1]),
    "Yoshida": from_second_order([JUMP, 1 - 2 * JUMP, JUMP]),
    "Omelyan, Mryglod and Folk": symmetric(
        [0.1786178958448091, 0.7123418310626054, -0.06626458266981849]
    ),
    "Suzuki": from_second_order([FRACTAL, FRACTAL, 1 - 4 * FRACTAL, FRACTAL, FRACTAL]),
    FOURTH: symmetric(
        [
            0.0792036964311957,
            0.209515106613362,
            0.353172906049774,
            -0.143851773179818,
            -0.0420650803577195,
        ]
    ),
}


def moments(fractions: list[float], steps: int) -> list[float]:
    potential = (X**2 + Y**2) / 2 + X**2 * Y**2 / 20
    energies = itertools.cycle([potential, (K_X**2 + K_Y**2) / 2])
    factors = [np.exp(-1j * f * END / steps * e) for f, e in zip(fractions, energies, strict=False)]
    psi = np.exp(-((X - 1) ** 2 + (Y - 0.5) ** 2) / 2 + 0.6j * Y)
    for _ in range(steps):
        for stage, factor in enumerate(factors):
            psi = np.fft.ifft2(factor * np.fft.fft2(psi)) if stage % 2 else factor * psi
    place, momentum = abs(psi) ** 2, abs(np.fft.fft2(psi)) ** 2
    weighted = [(X, place), (Y, place), (K_X, momentum), (K_Y, momentum)]
    return [float((a**power * w).sum() / w.sum()) for a, w in weighted for power in (1, 2)]


def error_of(values: list[float], exact: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(values, exact, strict=True))


def steps_needed(fractions: list[float], order: int, exact: list[float]) -> int:
    """Rescales the steps by the law of the error, until they just meet the target."""
    steps = 100
    for _ in range(3):
        error = error_of(moments(fractions, steps), exact)
        steps = int(np.ceil(steps * (error / TARGET) ** (1 / order)))
    return steps


def run(order: int, steps: int) -> tuple[float, list[float]]:
    """The seconds of stepping, and the moments."""
    import wigner_sim

    overrides = {
        "grid": {axis: {"min": -9, "max": 9, "points": 128} for axis in ("x", "y", "p_x", "p_y")},
        "time": {"end": END, "step": END / steps, "order": order},
        "hamiltonian.potential": "(x^2 + y^2)/2 + x^2*y^2/20",
        "accuracy.tolerance": "off",
        "output": {"projection_interval": 1e9, "snapshots": False},
    }
    results = wigner_sim.solve(CONFIG, overrides, quiet=True)
    return results.seconds_per_step * steps, [float(results[name][-1]) for name in NAMES]


def main() -> None:
    exact = moments(SPLITTINGS[FOURTH], 1000)
    print("| splitting | drifts a step | steps | drifts in all | seconds | error |")
    print("|---|---|---|---|---|---|")
    for name, fractions in SPLITTINGS.items():
        order = 2 if name == SECOND else 4
        steps, drifts = steps_needed(fractions, order, exact), len(fractions) // 2
        measured = " | "
        if "--solve" in sys.argv and name in (SECOND, FOURTH):
            seconds, found = run(order, steps)
            measured = f"{seconds:.3g} | {error_of(found, exact):.1e}"
        print(f"| {name} | {drifts} | {steps} | {drifts * steps} | {measured} |", flush=True)


if __name__ == "__main__":
    main()
