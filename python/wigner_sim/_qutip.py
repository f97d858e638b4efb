"""From the Wigner function of one degree of freedom to its density matrix."""

import math
import tomllib
import warnings
from typing import Any, Literal

import numpy as np
import xarray
from numpy.typing import NDArray

from wigner_sim._results import nearest, require_run

_MOST_LOST_WEIGHT = 1e-3
_MOST_POSITIONS = 4096  # A matrix over as many takes 256 MiB.


def _oscillator_states(u: NDArray[np.float64], levels: int) -> NDArray[np.float64]:
    """The Hermite functions, normalised in u, as rows."""
    states = np.zeros((levels + 1, u.size))  # The last row stands for the level -1.
    states[0] = np.exp(-(u**2) / 2) / np.pi**0.25
    for n in range(1, levels):
        states[n] = math.sqrt(2 / n) * u * states[n - 1] - math.sqrt(1 - 1 / n) * states[n - 2]
    return states[:levels]


def _density_matrix(plane: xarray.DataArray, hbar: float, length: float, levels: int) -> Any:
    """<a|rho|b> = integral of W((a + b)/2, p) exp(i p (a - b)/hbar) dp, and that in the basis."""
    q, p = (plane[axis].to_numpy() for axis in plane.dims)
    dq, dp = q[1] - q[0], p[1] - p[0]
    # The sums over a and b must resolve the momenta of the state and of the basis together.
    highest_wave = np.abs(p).max() / hbar + (math.sqrt(2 * levels) + 5) / length
    refinement = math.ceil(highest_wave * dq / (2 * np.pi))
    count, step = refinement * q.size, dq / refinement
    if count > max(_MOST_POSITIONS, 2 * q.size):
        raise ValueError(
            f"the basis has the width {length:.3g}, and {levels} levels of it are far finer than "
            f"the grid's spacing of {dq:.3g}; give the omega of your trap, or fewer levels"
        )

    modes = np.fft.rfft(plane.to_numpy(), axis=0, norm="forward")
    if q.size % 2 == 0:
        modes[-1] /= 2  # Nyquist's mode stands for both of its signs.
    at_midpoints = np.fft.irfft(modes, 2 * count, axis=0, norm="forward")
    distances = step * np.arange(1 - count, count)
    # Beyond this distance the sum over p only repeats itself.
    waves = np.exp(1j * np.outer(p, distances) / hbar) * (np.abs(distances) < np.pi * hbar / dp)
    a, b = np.ogrid[:count, :count]
    in_positions = (at_midpoints @ waves)[a + b, a - b + count - 1] / (plane.to_numpy().sum() * dq)

    basis = _oscillator_states((q[0] + step * np.arange(count)) / length, levels)
    return basis @ in_positions @ basis.T * step**2 / length


def _mass_of(run: xarray.Dataset, mode: str) -> float:
    if f"mass_{mode}" in run.attrs:
        return float(run.attrs[f"mass_{mode}"])
    # Files from the first release have only the config.
    mass = tomllib.loads(run.attrs["config"])["hamiltonian"].get("mass")
    if isinstance(mass, list):
        mass = mass["xy".index(mode)]
    if not isinstance(mass, int | float):
        raise ValueError("the config does not have the mass as a plain number; give mass=")
    return mass


def to_qutip(
    run: xarray.Dataset,
    mode: Literal["x", "y"] = "x",
    time: float | None = None,
    *,
    levels: int = 40,
    mass: float | None = None,
    omega: float = 1,
) -> Any:
    """The reduced density matrix of one mode, as a `qutip.Qobj`.

    It is that of the frame nearest this time, by default the last, divided by the norm. Its basis
    is the lowest `levels` states of an oscillator at the origin, with this `omega`, and by default
    the run's `mass`. It warns if they hold less than 99.9% of the state.
    """
    try:
        import qutip
    except ImportError as error:
        raise ImportError("to_qutip needs QuTiP: pip install qutip") from error

    require_run(run)
    if (name := f"w_{mode}_p_{mode}") not in run:
        raise ValueError(f"the run has no mode {mode!r}")
    if mass is None:
        mass = _mass_of(run, mode)
    if levels < 1 or not (mass > 0 and omega > 0):
        raise ValueError("levels, mass and omega must be positive")
    hbar = float(run.attrs["hbar"])
    plane = run[name].isel(nearest(run, frame_time=time)).load()
    matrix = _density_matrix(plane, hbar, math.sqrt(hbar / (mass * omega)), levels)
    if abs(1 - (weight := matrix.trace().real)) > _MOST_LOST_WEIGHT:
        warnings.warn(
            f"{levels} levels hold {weight:.2%} of the state; take more, or a mass and an omega "
            "that suit it",
            stacklevel=2,
        )
    return qutip.Qobj((matrix + matrix.conj().T) / 2)
