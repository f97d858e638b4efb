"""A uniform field, against Landau's levels and the linear equations for the moments."""

import numpy as np
import pytest
from program import AXES, box, center, hold, points, state

ROOMY = {**box(4.5, ["x", "y"]), **box(7, ["p_x", "p_y"]), "time": "{ end = 0.1, step = 0.02 }"}


def test_the_lowest_landau_level(solve):
    """Read without the vector potential, this packet would have the energy 1/2."""
    result = solve({**ROOMY, "hamiltonian.magnetic_field": 2})
    assert not result.warnings
    hold("the energy", result.series["energy"], 1, 1e-7)
    hold("the purity", result.series["purity"], 1, 1e-7)
    hold("the steady width", result.series["mean_x2"], 0.5, 1e-5)


@pytest.mark.parametrize(("charge", "level"), [(1, 0), (-1, 1)])
def test_a_vortex_is_a_landau_level(solve, charge, level):
    result = solve(
        {
            **ROOMY,
            **box(5, ["x", "y"]),
            **points(64, 64, 32, 32),
            "hamiltonian": f"{{ magnetic_field = 2, charge = {charge} }}",
            "initial": state("wavefunction", psi="(x + i*y)*exp(-(x^2 + y^2)/2)"),
            "time.end": 0.02,
        }
    )
    hold("the energy", result.series["energy"], 2 * level + 1, 1e-7)


def test_a_wavefunction_has_its_gauge_about_the_origin_and_a_packet_about_its_centre(solve):
    field = {**ROOMY, "hamiltonian.magnetic_field": 1, "time.end": 0.02}
    packet = solve({**field, **center(0.5, 0, 0, 0), **box(5.5, ["p_x", "p_y"])})
    psi = "exp(-((x - 0.5)^2 + y^2)/2 + i*y*0.5/2)"
    wave = solve({**field, **box(5.5, ["p_x", "p_y"]), "initial": state("wavefunction", psi=psi)})
    hold("W", wave.final_state, packet.final_state, 1e-8)


def test_a_field_with_a_bath(solve):
    """The means obey dm/dt = A m, and the second moments dS/dt = A S + S A' + 2 D."""
    field, masses, gammas, thermal_energy = -1.1, np.array([1, 1.4]), np.array([0.4, 0.1]), 0.7
    mean = np.array([0.5, 0, 0.3, -0.4])
    result = solve(
        {
            **center(*mean),
            "initial.sigma": "{ x = 0.8, y = 0.8, p_x = 1, p_y = 1 }",
            **box(7, ["p_x", "p_y"]),
            "hamiltonian": f"{{ mass = {masses.tolist()}, magnetic_field = {field} }}",
            "hamiltonian.potential": "(x^2 + y^2)/2",
            "environment": f"{{ friction = {gammas.tolist()}, temperature = {thermal_energy} }}",
            "time": "{ end = 0.5, step = 0.0125 }",
        }
    )
    assert not result.warnings
    velocity = np.diag(1 / masses)
    turn = field * np.array([[0, 1], [-1, 0]]) @ velocity
    a = np.block([[np.zeros((2, 2)), velocity], [-np.eye(2), turn - np.diag(gammas)]])
    diffusion = np.diag([0, 0, *(gammas * masses * thermal_energy)])
    second = np.diag([0.64, 0.64, 1, 1]) + np.outer(mean, mean)

    # Their Taylor series, summed to t = 0.5.
    mean_term, second_term = 0.5 * a @ mean, 0.5 * (a @ second + second @ a.T + 2 * diffusion)
    for order in range(2, 30):
        mean, second = mean + mean_term, second + second_term
        mean_term = 0.5 / order * a @ mean_term
        second_term = 0.5 / order * (a @ second_term + second_term @ a.T)
    hold("the means", [result.series[f"mean_{axis}"][-1] for axis in AXES], mean, 2e-5)
    hold(
        "the squares", [result.series[f"mean_{axis}2"][-1] for axis in AXES], np.diag(second), 5e-5
    )


def test_the_uncertainty_relation_includes_the_field(run):
    widths = {"initial.sigma": "{ x = 0.75, y = 0.75, p_x = 0.8, p_y = 0.8 }", "time.end": 0.1}
    assert not run({**widths, "hamiltonian.magnetic_field": 0.3}).warnings
    (warning,) = run({**widths, "hamiltonian.magnetic_field": 0.5}).warnings
    assert "[p_x, p_y] = i hbar B" in warning
    classical = {"hamiltonian": '{ magnetic_field = 0.5, dynamics = "classical" }'}
    assert not run({**widths, **classical}).warnings
