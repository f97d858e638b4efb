"""Between W and the density matrix in the levels of an oscillator."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import xarray
from numpy.typing import NDArray

from wigner_sim._errors import WignerWarning
from wigner_sim._plots import Run
from wigner_sim._results import as_run, has_a_field, nearest

Pair = float | Sequence[float]  # One value, or one for x and one for y.

_MOST_POSITIONS = 4096  # A matrix over as many takes 256 MiB.
_MOST_CELLS = 1 << 28
_USUAL_LEVELS = 40


def _oscillator_states(u: NDArray[np.float64], levels: int) -> NDArray[np.float64]:
    """The Hermite functions, normalised in u, as rows."""
    states = np.zeros((levels + 1, u.size))  # The last row stands for the level -1.
    states[0] = np.exp(-(u**2) / 2) / np.pi**0.25
    for n in range(1, levels):
        states[n] = math.sqrt(2 / n) * u * states[n - 1] - math.sqrt(1 - 1 / n) * states[n - 2]
    return states[:levels]


class _Transform:
    """<a|rho|b> = integral of W((a + b)/2, p) exp(i p (a - b)/hbar) dp, and that in the basis."""

    def __init__(self, q: Any, p: Any, hbar: float, length: float, levels: int) -> None:
        if levels < 1:
            raise ValueError("levels must be positive")
        dq, dp = q[1] - q[0], p[1] - p[0]
        # The sums over a and b must resolve the momenta of the state and of the basis together.
        highest_wave = np.abs(p).max() / hbar + (math.sqrt(2 * levels) + 5) / length
        count = math.ceil(highest_wave * dq / (2 * np.pi)) * q.size
        if count > max(_MOST_POSITIONS, 2 * q.size):
            raise ValueError(
                f"the basis has the width {length:.3g}, and {levels} levels of it are far finer "
                f"than the grid's spacing of {dq:.3g}; give the omega of your trap, or fewer levels"
            )
        step = dq * q.size / count
        modes = np.fft.rfft(np.eye(q.size), axis=0, norm="forward")
        if q.size % 2 == 0:
            modes[-1] /= 2  # Nyquist's mode stands for both of its signs.
        self.to_midpoints = np.fft.irfft(modes, 2 * count, axis=0, norm="forward")
        distances = step * np.arange(1 - count, count)
        # Beyond this distance the sum over p only repeats itself.
        self.waves = (
            np.exp(1j * np.outer(p, distances) / hbar) * (abs(distances) < np.pi * hbar / dp) / dq
        )
        a, b = np.ogrid[:count, :count]
        self.pairs = a + b, a - b + count - 1
        self.basis = (
            _oscillator_states((q[0] + step * np.arange(count)) / length, levels)
            * step
            / math.sqrt(length)
        )

    def matrix_of(self, weights: Any) -> Any:
        """Given the weight of each cell."""
        return self.basis @ (self.to_midpoints @ weights @ self.waves)[self.pairs] @ self.basis.T

    def symbol_of(self, operator: Any) -> Any:
        """The adjoint: the sum of the weights times this is the trace of rho times the operator."""
        sums = np.zeros((len(self.to_midpoints), self.waves.shape[1]), complex)
        sums[self.pairs] = self.basis.T @ operator.T @ self.basis
        return self.to_midpoints.T @ sums @ self.waves.T

    def symbols(self) -> Any:
        """Those that give the elements of rho, as (element, cell)."""
        levels = len(self.basis)
        return np.array(
            [self.symbol_of(unit.reshape(levels, -1).T).ravel() for unit in np.eye(levels**2)]
        )


def _length_of(mode: str, hbar: float, mass: Pair, omega: Pair) -> float:
    values = [float(np.broadcast_to(pair, 2)["xy".index(mode)]) for pair in (hbar, mass, omega)]
    if not min(values) > 0:
        raise ValueError("mass, omega and hbar must be positive")
    return math.sqrt(values[0] / values[1] / values[2])


def _transform_of(
    run: xarray.Dataset, mode: str, levels: int, mass: Pair | None = None, omega: Pair = 1
) -> _Transform:
    if f"w_{mode}_p_{mode}" not in run:
        raise ValueError(f"the run has no mode {mode!r}")
    hbar, mass = run.attrs["hbar"], run.attrs.get(f"mass_{mode}") if mass is None else mass
    if mass is None:
        raise ValueError("the config does not have the mass as a plain number; give mass=")
    length = _length_of(mode, hbar, mass, omega)
    return _Transform(run[mode].to_numpy(), run[f"p_{mode}"].to_numpy(), hbar, length, levels)


def _density_matrix(
    run: Run, mode: str, time: float | None, most_lost: float, /, levels: Any = None, **basis: Any
) -> Any:
    """As (m, n), or for both modes as (m_x, m_y, n_x, n_y)."""
    run = as_run(run, with_state=mode == "xy")
    counts = np.broadcast_to(_USUAL_LEVELS if levels is None else levels, 2).tolist()
    if mode != "xy":
        transform = _transform_of(run, mode, counts[mode == "y"], **basis)
        plane = run[f"w_{mode}_p_{mode}"].isel(nearest(run, frame_time=time)).to_numpy()
        matrix = transform.matrix_of(plane / plane.sum())
    elif has_a_field(run):
        raise ValueError(
            "in a magnetic field p_x and p_y do not commute, so x and y are not two modes"
        )
    else:
        x, y = (_transform_of(run, *each, **basis) for each in zip("xy", counts, strict=True))
        state = run.W.isel(nearest(run, snapshot_time=time)).to_numpy().astype(float)
        weights = state.transpose(0, 2, 1, 3) / state.sum()
        if levels is None:
            for transform, others in ((x, (2, 3)), (y, (0, 1))):
                populations = transform.matrix_of(weights.sum(others)).diagonal().real
                noise = np.clip(3 * abs(populations[-8:]).max(), 1e-10, 1e-8)
                occupied = np.flatnonzero(populations > noise).max(initial=0) + 1
                transform.basis = transform.basis[:occupied]
        cells = weights.reshape(weights.shape[0] * weights.shape[1], -1)
        elements = x.symbols() @ cells @ y.symbols().T
        matrix = elements.reshape(len(x.basis), len(x.basis), len(y.basis), -1).transpose(
            0, 2, 1, 3
        )
    if abs(1 - (weight := _square(matrix).trace().real)) > most_lost:
        kept = " x ".join(map(str, matrix.shape[: matrix.ndim // 2]))
        digits = round(-math.log10(most_lost)) - 1
        text = f"{kept} levels hold {weight:.{digits}%} of the state; take more, or another omega"
        warnings.warn(text, WignerWarning, stacklevel=3)
    if most_lost < 1e-3 and (least := np.linalg.eigvalsh(_square(matrix))[0]) < -1e-4:
        raise ValueError(
            f"W is no quantum state: its density matrix has the eigenvalue {least:.2g}"
        )
    return matrix


def _square(matrix: Any) -> Any:
    square = matrix.reshape(math.isqrt(matrix.size), -1)
    return (square + square.conj().T) / 2


def to_qutip(
    run: Run,
    mode: Literal["x", "y", "xy"] = "x",
    time: float | None = None,
    *,
    levels: int | Sequence[int] | None = None,
    mass: Pair | None = None,
    omega: Pair = 1,
) -> Any:
    """The density matrix of one mode, or with "xy" of both, as a `qutip.Qobj` over the norm.

    It is that of the frame, or for both modes the snapshot, nearest this time, by default the last.
    Its basis is the lowest `levels` states of an oscillator at the origin, with this `omega`, and
    by default the run's `mass`. One mode has 40 levels by default, and both have as many of those
    as they occupy. It warns if they hold less than 99.9% of the state.
    """
    try:
        import qutip
    except ImportError as error:
        raise ImportError("to_qutip needs QuTiP: pip install qutip") from error
    matrix = _density_matrix(run, mode, time, 1e-3, levels, mass=mass, omega=omega)
    return qutip.Qobj(_square(matrix), dims=[list(matrix.shape[: matrix.ndim // 2])] * 2)


def logarithmic_negativity(run: Run, time: float | None = None, **basis: Any) -> float:
    """log2 of the trace norm of the partial transpose. The `basis` is as for `to_qutip`."""
    matrix = _density_matrix(run, "xy", time, 1e-6, **basis)
    eigenvalues = np.linalg.eigvalsh(_square(matrix.transpose(0, 3, 2, 1)))
    return math.log2(abs(eigenvalues).sum() / eigenvalues.sum())


def mutual_information(run: Run, time: float | None = None, **basis: Any) -> float:
    """S(x) + S(y) - S(x, y), in bits. The `basis` is as for `to_qutip`."""
    matrix = _density_matrix(run, "xy", time, 1e-6, **basis)

    def entropy(part: Any) -> float:
        weights = np.linalg.eigvalsh(_square(part))
        weights = weights[weights > 0] / weights.sum()
        return float(-weights @ np.log2(weights))

    return entropy(matrix.trace(0, 1, 3)) + entropy(matrix.trace(0, 0, 2)) - entropy(matrix)


def _axes_for(matrix: Any, modes: int) -> list[Any]:
    """Points of q and p that hold a mode, in the oscillator's units. Two modes have less margin."""
    levels = np.arange(len(matrix))
    u = np.linspace(-1, 1, 401) * (math.sqrt(2 * levels.size) + 7.5)
    ends = []
    for phase in (1, -1j):
        states = _oscillator_states(u, levels.size) * (phase**levels)[:, None]
        density = (states * (matrix @ states.conj())).sum(0).real
        ends.append((u if modes == 1 else u[density > 1e-13])[[0, -1]])
    # Coherence over a distance d makes fringes of the wave number d on the other axis.
    count = math.ceil(np.ptp(ends[0]) * np.ptp(ends[1]) / np.pi)
    return [np.linspace(low, high, count, endpoint=False) for low, high in ends]


def from_qutip(
    state: Any,
    like: Run | None = None,
    *,
    mass: Pair | None = None,
    omega: Pair = 1,
    hbar: float | None = None,
) -> xarray.DataArray:
    """W of a ket or a density matrix of one or two modes: a config's `initial`, or a new `W`.

    The basis is that of `to_qutip`. `like` gives the mass and hbar, which are otherwise 1. W comes
    on a grid of its own that holds the state, from which the solver interpolates.
    """
    if not (hasattr(state, "dims") and (state.isket or state.isoper) and len(state.dims[0]) <= 2):
        raise TypeError("this takes a qutip.Qobj: a ket or a density matrix of one or two modes")
    levels = state.dims[0]
    matrix = (state.proj() if state.isket else state).full()
    if not (
        matrix.trace().real > 0 and abs(matrix - matrix.conj().T).max() < 1e-8 * abs(matrix).max()
    ):
        raise ValueError("a density matrix is Hermitian, and has a positive trace")
    matrix = (matrix / matrix.trace().real).reshape(levels * 2)
    attributes = {} if like is None else as_run(like).attrs
    hbar = attributes.get("hbar", 1) if hbar is None else hbar

    points: dict[str, Any] = {}
    transforms = []
    for i, (mode, count) in enumerate(zip("xy", levels, strict=False)):
        own_mass = attributes.get(f"mass_{mode}", 1) if mass is None else mass
        length = _length_of(mode, hbar, own_mass, omega)
        q, p = _axes_for(matrix if len(levels) == 1 else matrix.trace(0, 1 - i, 3 - i), len(levels))
        points |= {mode: q * length, f"p_{mode}": p * hbar / length}
        transforms.append(_Transform(q * length, p * hbar / length, hbar, length, count))
    if (cells := math.prod(axis.size for axis in points.values())) > _MOST_CELLS:
        raise ValueError(f"this state takes {cells:.2g} cells, more than the limit of 2^28")
    if len(levels) == 1:
        values = transforms[0].symbol_of(matrix).real
    else:
        x, y = (transform.symbols().conj() for transform in transforms)
        elements = matrix.transpose(0, 2, 1, 3).reshape(len(x), len(y))
        left = x.T @ elements
        values = left.real @ y.real - left.imag @ y.imag
    values = values.reshape([axis.size for axis in points.values()])
    w = xarray.DataArray(values / (2 * np.pi * hbar) ** len(levels), points, list(points), "W")
    return w.transpose(*(axis for axis in ("x", "y", "p_x", "p_y") if axis in points))
