"""Runs the Wigner-function solver wigner_sim, and opens and plots its results."""

from wigner_sim._errors import InputError, RunError, StoppedError
from wigner_sim._plots import animate, plot_cut, plot_projections
from wigner_sim._qutip import to_qutip
from wigner_sim._results import open_run, open_sweep
from wigner_sim._running import run, sweep

__all__ = [
    "InputError",
    "RunError",
    "StoppedError",
    "animate",
    "open_run",
    "open_sweep",
    "plot_cut",
    "plot_projections",
    "run",
    "sweep",
    "to_qutip",
]
