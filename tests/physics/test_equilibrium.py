"""Thermal and ground states, against exact results and diagonalisation."""

import re

import numpy as np
import pytest
from program import box, hold, line, points, state

BRIEF = {"time": "{ end = 1e-9, step = 1e-9 }"}
GROUND = {"initial": state("ground"), **BRIEF}
HENON_HEILES = "(x^2 + y^2)/2 + 0.111803*(x^2*y - y^3/3)"


def thermal(temperature, **keys):
    return {"initial": state("thermal", temperature=temperature, **keys), **BRIEF}


def levels(potential, half_width):
    """Of p^2/2 + V, from a dense matrix in a basis of plane waves."""
    x = np.linspace(-half_width, half_width, 256, endpoint=False)
    k = 2 * np.pi * np.fft.fftfreq(x.size, x[1] - x[0])
    kinetic = np.fft.ifft(k[:, None] ** 2 / 2 * np.fft.fft(np.eye(x.size), axis=0), axis=0).real
    return np.linalg.eigvalsh(kinetic + np.diag(potential(x)))


@pytest.mark.parametrize("temperature", [1e-9, 0.05, 0.5, 5])
def test_a_thermal_oscillator(solve_line, temperature):
    hbar, mass, omega = 0.8, 1.5, 1.2
    result = solve_line(
        {
            **line(12, 96, 20, 160),
            "hamiltonian": f"{{ hbar = {hbar}, mass = {mass}, boltzmann = 2 }}",
            "hamiltonian.potential": f"mass*{omega}^2*(x - 0.3)^2/2*(1 + t)",
            **thermal(temperature / 2),
        }
    )
    assert not result.warnings
    purity = np.tanh(hbar * omega / (2 * temperature))
    hold("the energy, relative", result.series["energy"][0] * 2 * purity / (hbar * omega), 1, 1e-6)
    hold("the purity", result.series["purity"][0], purity, 1e-6)


@pytest.mark.parametrize(
    ("potential", "grid", "energy"),
    [
        ("-6*sech(x)^2", line(8, 128, 14, 192), -4.5),
        ("min(50*(1 - exp(-x/2))^2, 400)", line(4, 96, 14, 128), 2.5 - 2.5**2 / 200),
        ("x^4", line(4, 96, 12, 128), levels(lambda x: x**4, 5)[0]),
        ("x^4/8 - x^2", line(7, 128, 12, 128), levels(lambda x: x**4 / 8 - x**2, 8)[0]),
    ],
    ids=["poschl_teller", "morse", "quartic", "double_well"],
)
def test_a_ground_state(solve_line, potential, grid, energy):
    result = solve_line({**grid, "hamiltonian.potential": potential, **GROUND})
    assert not result.warnings
    hold("the energy, relative", result.series["energy"][0] / energy, 1, 1e-6)
    hold("the purity", result.series["purity"][0], 1, 1e-6)


def test_the_ground_state_is_in_the_well_that_long_steps_disfavour(solve_line):
    """Long steps miss much of the zero-point energy of the stiff well, which is 8."""
    wells = "min((x + 4)^2/2 + 7.2, 128*(x - 4)^2)"
    series = solve_line({**line(9, 384, 24, 192), "hamiltonian.potential": wells, **GROUND}).series
    hold("the energy, relative", series["energy"][0] / 7.7, 1, 1e-6)


@pytest.mark.parametrize("temperature", [0.05, 2])
def test_a_thermal_double_well_needs_no_gap(solve_line, temperature):
    well = "0.04*x^4 - x^2"
    result = solve_line(
        {**line(9, 128, 12, 160), "hamiltonian.potential": well, **thermal(temperature)}
    )
    assert not result.warnings
    energies = levels(lambda x: 0.04 * x**4 - x**2, 10)
    weights = np.exp(-(energies - energies[0]) / temperature)
    weights /= weights.sum()
    hold("the energy, relative", result.series["energy"][0] / (weights @ energies), 1, 1e-6)
    hold("the purity", result.series["purity"][0], weights @ weights, 1e-6)


def test_a_classical_thermal_state_may_be_in_a_field(solve):
    series = solve(
        {
            "hamiltonian": '{ dynamics = "classical", magnetic_field = 3 }',
            **thermal(0.6, potential="1e3 + (x^2 + y^2)/2"),
        }
    ).series
    hold("equipartition", [series[f"mean_{axis}2"][0] for axis in ("x", "y", "p_x")], 0.6, 1e-10)


def test_a_ground_state_is_quantum_in_classical_dynamics_too(solve_line):
    settings = {"hamiltonian": '{ dynamics = "classical", potential = "x^2/2" }', **GROUND}
    hold("the energy", solve_line(settings).series["energy"][0], 0.5, 5e-7)


def test_nearly_degenerate_levels_are_told_apart(solve_line):
    """Cooling alone would leave the purity at 1/2 here."""
    series = solve_line({"hamiltonian.potential": "0.04*x^4 - x^2", **GROUND}).series
    hold("the energy", series["energy"], levels(lambda x: 0.04 * x**4 - x**2, 8)[0], 1e-5)
    hold("the purity", series["purity"], 1, 1e-5)


@pytest.mark.parametrize("initial", [GROUND, thermal(1)], ids=["ground", "thermal"])
def test_a_potential_that_falls_away_beyond_the_box_is_refused(run, initial):
    """The reach is that of 128 points on a box of 8."""
    grid = {**points(32, 32, 128, 128), **box(8)}
    message = run({**grid, "hamiltonian.potential": HENON_HEILES, **initial}, status=2).stderr
    assert re.search("initial.potential: V does not confine .* falls to -.* by up to 12.6", message)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (GROUND, "initial.potential: V does not confine .* lowest on the edge"),
        ({"hamiltonian.potential": "(x - 9)^2", **GROUND}, "lowest on the edge"),
        ({"hamiltonian": "{ potential = 'x^2', kinetic = 'p_x' }", **GROUND}, "K does not confine"),
        (thermal(20, potential="x^2/2"), "thermal state outgrows the box\n.*widen grid.x"),
        ({"hamiltonian.dynamics": "classical", **thermal(20, potential="x^2")}, "widen grid.p_x"),
        ({"hamiltonian.potential": "-0.1*exp(-x^2)", **GROUND}, "ground state outgrows the box"),
        (
            thermal(1, potential="min(8*(1 - exp(-x/2))^2, 99)"),
            "V does not confine the thermal state",
        ),
        (thermal(1, potential="-log(81 - x^2)"), "initial.potential: V is not finite"),
    ],
)
def test_a_state_that_the_box_cannot_hold_is_refused(solve_line, settings, message):
    assert re.search(message, solve_line(settings, status=2).stderr)


def test_a_ground_state_that_the_grid_does_not_resolve_gives_a_warning(solve_line):
    result = solve_line({**line(8, 32, 8, 64), "hamiltonian.potential": "x^2", **GROUND})
    assert "raise grid.x.points" in result.stderr
