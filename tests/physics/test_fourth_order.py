"""Each term at fourth order, against the linear equations for the moments or a far shorter step."""

import numpy as np
import pytest
from program import center, line
from scipy.linalg import expm

pytestmark = pytest.mark.slow

BATH = "{ friction = 0.3, momentum_diffusion = 0.3, position_diffusion = 0.04 }"


def assert_fourth_order(errors):
    orders = np.log2(np.array(errors[:-1]) / errors[1:])
    print("orders:", orders)
    assert (orders > 3.7).all(), errors


@pytest.mark.parametrize(
    "terms",
    [
        {"environment.momentum_diffusion": 0.1},
        {"environment.position_diffusion": 0.05},
        {"environment": BATH},
        {"environment.absorption": "0.5*exp(-(x - 1)^2)"},
        {"environment": BATH, "environment.absorption": "0.3*exp(-x^2/4)"},
        {"environment": BATH, "hamiltonian.dynamics": "classical"},
        {"environment.momentum_diffusion": 0.02, "hamiltonian.kinetic": "3*sqrt(9 + p_x^2)"},
    ],
    ids=["Dp", "Dx", "bath", "absorption", "all", "classical", "relativistic"],
)
def test_a_driven_anharmonic_trap(solve_line, terms):
    settings = {
        **line(10, 96, 10, 96),
        "hamiltonian.potential": "x^2/2 + 0.3*cos(x) - x*sin(2*t)/2",
        "initial.center.x": 1,
        "time.end": 1.6,
        "time.order": 4,
        **terms,
    }
    *states, best = (
        solve_line({**settings, "time.step": step}).final_state for step in (0.4, 0.2, 0.1, 0.0125)
    )
    assert_fourth_order([abs(state - best).max() for state in states])


def test_a_field_with_a_bath_and_unequal_masses(solve):
    start = np.array([0.6, -0.4, 0.3, 0.5])
    settings = {
        **center(*start),
        "hamiltonian": '{ potential = "(x^2 + y^2)/2", mass = [1, 1.2], magnetic_field = 0.7 }',
        "environment": "{ friction = [0.2, 0.1], momentum_diffusion = 0.15 }",
        "initial.sigma.p_x": 0.85,
        "initial.sigma.p_y": 0.85,
        "time.end": 0.8,
        "time.order": 4,
    }
    rates = [[0, 0, 1, 0], [0, 0, 0, 1 / 1.2], [-1, 0, -0.2, 0.7 / 1.2], [0, -1, -0.7, -0.1]]

    def error(step):
        series = solve({**settings, "time.step": step}).series
        means = [series[f"mean_{axis}"][-1] for axis in ("x", "y", "p_x", "p_y")]
        return abs(means - expm(0.8 * np.array(rates)) @ start).max()

    assert_fourth_order([error(step) for step in (0.8, 0.4, 0.2)])


@pytest.mark.parametrize(("field", "friction"), [(0.7, 0), (0, 0.2), (0.7, 0.2)])
def test_one_drift_is_of_second_order(solve, field, friction):
    """Under a tolerance, which these steps meet as they are."""
    start = np.array([0.6, -0.4, 0.3, 0.5])
    settings = {
        **center(*start),
        "hamiltonian": '{ potential = "(x^2 + y^2)/2", mass = [1, 1.2] }',
        "hamiltonian.magnetic_field": field,
        "environment": f"{{ friction = [{friction}, 0], momentum_diffusion = 0.15 }}",
        "initial.sigma.p_x": 0.85,
        "initial.sigma.p_y": 0.85,
        "accuracy.tolerance": 0.1,
        "time": "{ end = 0.4, order = 2 }",
        "output": "{ snapshots = false, projection_interval = 9 }",
    }
    rates = [[0, 0, 1, 0], [0, 0, 0, 1 / 1.2], [-1, 0, -friction, field / 1.2], [0, -1, -field, 0]]

    def error(step):
        series = solve({**settings, "time.step": step}).series
        means = [series[f"mean_{axis}"][-1] for axis in ("x", "y", "p_x", "p_y")]
        return abs(means - expm(0.4 * np.array(rates)) @ start).max()

    assert error(0.4) / error(0.2) == pytest.approx(4, rel=0.05)


def test_a_strong_bath_is_stable_with_any_kinetic_energy(solve_line):
    settings = {
        **line(11, 48, 11, 64),
        "hamiltonian": '{ potential = "x^2/2", kinetic = "p_x^2/2 + 1e-12*cos(p_x)" }',
        "environment": "{ friction = 1, momentum_diffusion = 2 }",
        "time": "{ end = 15, step = 0.1, order = 4 }",
    }
    assert solve_line(settings).series["mean_p_x2"][-1] == pytest.approx(2, rel=1e-3)
