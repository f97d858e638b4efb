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


def square_grid(half_width, points, axes=("x", "y", "p_x", "p_y")):
    return {"grid": {a: {"min": -half_width, "max": half_width, "points": points} for a in axes}}


REST = {"time": {"end": 1, "step": 0.05, "order": 4}, "compute": {"propagator": "cpu"}}


def test_a_state_of_one_mode_goes_there_and_back():
    rho = 0.7 * qutip.ket2dm((qutip.coherent(30, 1.5j) + qutip.fock(30, 3)).unit())
    rho += 0.3 * qutip.thermal_dm(30, 0.3)
    w = wigner_sim.from_qutip(rho)
    hold("W", w, qutip.wigner(rho, w.x.values, w.p_x.values).T, 1e-12)

    hamiltonian = {"mass": 2, "hbar": 0.5, "potential": "mass*(3*x)^2/2"}
    grid = {
        "x": {"min": -3, "max": 3, "points": 128},
        "p_x": {"min": -17, "max": 17, "points": 125},
    }
    initial = wigner_sim.from_qutip(rho, mass=2, omega=3, hbar=0.5)
    sim = wigner_sim.Simulation(
        {**REST, "grid": grid, "hamiltonian": hamiltonian, "initial": initial},
        {"accuracy.tolerance": "off"},
    )
    for _ in range(2):
        start = sim.time
        sim.advance(start + 0.3)
        turn = (-0.9j * qutip.num(30)).expm()
        back = wigner_sim.to_qutip(sim, levels=30, omega=3)
        hold("rho", back.full(), (turn * rho * turn.dag()).full(), 1e-7)
        sim.W = wigner_sim.from_qutip(rho, sim, omega=3)


@pytest.mark.slow
def test_a_state_of_two_modes_goes_there_and_back():
    psi = (
        qutip.basis([3, 4], [0, 1]) + 1j * qutip.basis([3, 4], [2, 0]) - qutip.basis([3, 4], [1, 1])
    )
    rho = 0.8 * qutip.ket2dm(psi.unit()) + 0.2 * qutip.ket2dm(qutip.basis([3, 4], [0, 0]))
    sim = wigner_sim.Simulation(
        {**REST, **square_grid(6, 48), "initial": wigner_sim.from_qutip(rho)}
    )
    back = wigner_sim.to_qutip(sim, "xy", levels=(3, 4))
    assert back.dims == rho.dims
    hold("rho", back.full(), rho.full(), 1e-7)
    hold(
        "the negativity",
        wigner_sim.logarithmic_negativity(sim),
        qutip.negativity(rho, 0, logarithmic=True),
        1e-6,
    )
    hold(
        "the information",
        wigner_sim.mutual_information(sim),
        qutip.entropy_mutual(rho, 0, 1, base=2),
        1e-6,
    )
    with pytest.raises(TypeError, match="one or two modes"):
        wigner_sim.from_qutip(qutip.basis([2, 2, 2], [0, 0, 0]))
    with pytest.raises(ValueError, match="Hermitian"):
        wigner_sim.from_qutip(qutip.destroy(3))


@pytest.mark.parametrize("r", [0, 0.4])
@pytest.mark.slow
def test_the_entanglement_of_a_two_mode_squeezed_vacuum(r):
    psi = f"exp(-(exp(2*{r})*(x - y)^2 + exp(-2*{r})*(x + y)^2)/4)"
    config = {**REST, **square_grid(6, 48), "initial": {"type": "wavefunction", "psi": psi}}
    results = wigner_sim.solve(config, {"time.end": 1e-9})
    n = np.sinh(r) ** 2
    entropy = (n + 1) * np.log2(n + 1) - n * np.log2(n or 1)
    hold("the negativity", wigner_sim.logarithmic_negativity(results), 2 * r / np.log(2), 1e-4)
    hold("the information", wigner_sim.mutual_information(results), 2 * entropy, 1e-6)


@pytest.mark.slow
def test_two_displaced_modes_get_a_small_grid():
    w = wigner_sim.from_qutip(qutip.tensor(qutip.coherent(30, 2j), qutip.coherent(24, -1)))
    exact = np.exp(-(w.x**2) - (w.p_x - 8**0.5) ** 2 - (w.y + 2**0.5) ** 2 - w.p_y**2) / np.pi**2
    hold("W", w, exact.transpose(*w.dims), 1e-6)
    assert max(w.shape) < 64


def test_the_measures_refuse_what_is_no_quantum_state():
    narrow = {"type": "gaussian", "sigma": dict.fromkeys(("x", "y", "p_x", "p_y"), 0.6)}
    config = {**REST, **square_grid(5, 36), "initial": narrow, "hamiltonian.dynamics": "classical"}
    with pytest.raises(ValueError, match="no quantum state"):
        wigner_sim.mutual_information(wigner_sim.Simulation(config), levels=10)
