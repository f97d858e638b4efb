"""A solver for the Wigner function: in this process or as a program, with readers and plots."""

from wigner_sim._errors import AccuracyError, InputError, RunError, StoppedError, WignerWarning
from wigner_sim._plots import animate, plot_cut, plot_projections
from wigner_sim._qutip import from_qutip, logarithmic_negativity, mutual_information, to_qutip
from wigner_sim._results import open_run, open_sweep
from wigner_sim._running import run, sweep
from wigner_sim._simulation import Cost, Simulation, check, converge, solve
from wigner_sim._spectra import spectrum

__all__ = [
    "AccuracyError",
    "Cost",
    "InputError",
    "RunError",
    "Simulation",
    "StoppedError",
    "WignerWarning",
    "animate",
    "check",
    "converge",
    "from_qutip",
    "logarithmic_negativity",
    "mutual_information",
    "open_run",
    "open_sweep",
    "plot_cut",
    "plot_projections",
    "run",
    "solve",
    "spectrum",
    "sweep",
    "to_qutip",
]
