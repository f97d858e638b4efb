"""Against the states as QuTiP itself makes them."""

import sys

import numpy as np
import pytest
import qutip
from program import LINE_CONFIG, box, hold, line, state

import wigner_sim


@pytest.mark.parametrize(("hbar", "mass", "omega"), [(1, 1, 1), (1.05e-34, 9.1e-31, 2e15)])
def test_a_coherent_state_turns_in_its_trap(run, hbar, mass, omega):
    length = (hbar / (mass * omega)) ** 0.5
    settings = {
        **line(9 * length, 64, 9 * hbar / length, 75),
        "hamiltonian": f"{{ hbar = {hbar}, mass = {mass}, potential = 'mass*({omega}*x)^2/2' }}",
        "initial": state("oscillator", omega=omega),
        "initial.center": f"{{ x = {2 * length}, p_x = {hbar / length} }}",
        "time": f"{{ end = {1 / omega}, step = {0.05 / omega}, order = 4 }}",
    }
    results = wigner_sim.open_run(run(settings, config=LINE_CONFIG).directory)
    for phase in (0, 1):
        ours = wigner_sim.to_qutip(results, time=phase / omega, levels=120, omega=omega)
        alpha = (2 + 1j) / np.sqrt(2) * np.exp(-1j * phase)
        hold("a coherent state", ours.full(), qutip.coherent_dm(120, alpha).full(), 1e-8)


def test_the_reduced_modes_of_an_entangled_state(run):
    psi = "(sqrt(3)*x + i*y)*exp(-(x^2 + y^2)/2)"
    settings = {**box(6), "initial": state("wavefunction", psi=psi)}
    results = wigner_sim.open_run(run(settings).directory)
    for mode, excited in (("x", 0.75), ("y", 0.25)):
        expected = (1 - excited) * qutip.fock_dm(40, 0) + excited * qutip.fock_dm(40, 1)
        hold(
            f"the mode {mode}", wigner_sim.to_qutip(results, mode, 0).full(), expected.full(), 1e-6
        )


def test_too_few_levels_warn_and_wrong_arguments_raise(run, monkeypatch):
    results = wigner_sim.open_run(run({"initial.center.x": 2}, config=LINE_CONFIG).directory)
    with pytest.warns(UserWarning, match=r"2 levels hold 40\.60% of the state"):  # 3/e^2
        wigner_sim.to_qutip(results, time=0, levels=2)
    with pytest.raises(ValueError, match="far finer than the grid's spacing"):
        wigner_sim.to_qutip(results, omega=1e15)
    with pytest.raises(ValueError, match="no mode 'y'"):
        wigner_sim.to_qutip(results, "y")
    monkeypatch.setitem(sys.modules, "qutip", None)
    with pytest.raises(ImportError, match="pip install qutip"):
        wigner_sim.to_qutip(results)


def test_the_mass_may_be_a_parameter(trap):
    settings = {"parameters.m": 2, "hamiltonian.mass": "m", "hamiltonian.potential": "m*x^2/2"}
    done = trap({**settings, "initial": state("oscillator", omega=1, level=1), "time.end": 0.02})
    rho = wigner_sim.to_qutip(wigner_sim.open_run(done.directory), time=0)
    assert rho.diag()[1].real == pytest.approx(1, abs=1e-6)
