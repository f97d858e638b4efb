"""Classical dynamics, fourth order, Fourier windows and one degree of freedom."""

import re
from pathlib import Path

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose
from program import LINE_CONFIG, box, center, hold, line, points, state

CLASSICAL = {"hamiltonian.dynamics": "classical"}


def runge_kutta(rate, value, end, steps):
    h = end / steps
    for time in h * np.arange(steps):
        k1 = rate(time, value)
        k2 = rate(time + h / 2, value + h / 2 * k1)
        k3 = rate(time + h / 2, value + h / 2 * k2)
        value = value + h / 6 * (k1 + 2 * k2 + 2 * k3 + rate(time + h, value + h * k3))
    return value


def test_a_classical_density_follows_the_trajectories(solve_line):
    """W at the end is W at the start, at the point from which each trajectory came."""
    settings = {
        **line(9, 160, 9, 160),
        "hamiltonian.potential": "-2*cos(x)*(1 + t/2)",
        "hamiltonian.kinetic": "2*sqrt(4 + p_x^2)",
        "initial.center.x": 0.5,
        "time": "{ end = 0.8, step = 0.025, order = 4 }",
    }
    result = solve_line({**settings, **CLASSICAL})

    def backwards(elapsed, point):
        x, p = point
        return -np.array([2 * p / np.sqrt(4 + p**2), -2 * np.sin(x) * (1 + (0.8 - elapsed) / 2)])

    x, p = runge_kutta(backwards, np.array(np.broadcast_arrays(*result.mesh)), 0.8, 200)
    expected = np.exp(-((x - 0.5) ** 2) - p**2) / np.pi
    hold("the classical W", result.final_state, expected, 1e-7)
    assert abs(solve_line(settings).final_state - expected).max() > 1e-3


def test_quadratic_energies_move_classical_and_quantum_states_alike(solve):
    settings = {**center(0.5, 0, 0, 1), "hamiltonian.potential": "x^2 + x*y/3 + y*t"}
    hold("W", solve({**settings, **CLASSICAL}).final_state, solve(settings).final_state, 1e-14)


@pytest.mark.parametrize(
    "potential", ["heaviside(x)", "x > 0.3 ? 1 : 0", "x^2 + sign(x - 1)*t", "floor(x/5)"]
)
def test_a_classical_jump_is_refused(solve_line, potential):
    message = solve_line({**CLASSICAL, "hamiltonian.potential": potential}, status=2).stderr
    assert re.search("V jumps at x = .* no force", message)


@pytest.mark.parametrize("ramp", ["max(x, 0)", "x*heaviside(x)", "x > 0 ? x : 0"])
def test_a_classical_kink_has_its_force(solve_line, ramp):
    result = solve_line({**CLASSICAL, "hamiltonian.potential": ramp})
    assert not result.warnings
    assert result.series["force_x"][0] == pytest.approx(-0.5)


@pytest.mark.parametrize(
    ("potential", "is_missed"),
    [
        ("tanh((x - 0.1)/0.01)", True),
        ("tanh(x/0.01)", True),
        ("tanh((x - 0.1)/0.5)", False),
        ("abs(x - 0.01)", False),
        ("x^12", False),
        ("cos(3*x)", False),
    ],
)
def test_a_classical_wall_between_the_points_gives_a_warning(solve_line, potential, is_missed):
    result = solve_line({**CLASSICAL, "hamiltonian.potential": potential})
    assert ("misses its force" in result.stderr) == is_missed


@pytest.mark.parametrize("order", [2, 4])
def test_the_order_holds_when_v_and_k_depend_on_time(solve_line, order):
    """Against the Schrodinger equation, integrated with no splitting."""
    x, k = np.arange(-64, 64) * 0.15, 2 * np.pi * np.fft.fftfreq(128, 0.15)

    def rate(time, psi):
        kinetic = np.fft.ifft((1 + np.sin(3 * time) / 2) * k**2 / 2 * np.fft.fft(psi))
        return -1j * (kinetic + (x**2 / 2 + x**4 / 100 + x * np.cos(2 * time)) * psi)

    density = abs(runge_kutta(rate, np.exp(-((x - 1) ** 2) / 2) + 0j, 2, 4000)) ** 2
    expected = [(x**power * density).sum() / density.sum() for power in (1, 2)]

    def error(step):
        series = solve_line(
            {
                **line(10, 128, 10, 128),
                "hamiltonian.potential": "x^2/2 + x^4/100 + x*cos(2*t)",
                "hamiltonian.kinetic": "(1 + sin(3*t)/2)*p_x^2/2",
                "initial.center.x": 1,
                "time": f"{{ end = 2, step = {step}, order = {order} }}",
            }
        ).series
        return np.hypot(series["mean_x"][-1] - expected[0], series["mean_x2"][-1] - expected[1])

    errors = np.array([error(step) for step in (0.2, 0.1, 0.05)])
    print("errors at the steps 0.2, 0.1 and 0.05:", errors)
    hold("the order", np.log2(errors[:-1] / errors[1:]), order, 0.1)


def test_fourth_order_holds_in_a_field(solve):
    """z = x + i y obeys z'' = -z - i B z', so it is a sum of two rotations."""
    frequencies = np.roots([1, 1, -1])
    amplitudes = np.linalg.solve([[1, 1], 1j * frequencies], [0.5, 0.25j])
    expected = amplitudes @ np.exp(2j * frequencies)

    def error(step):
        series = solve(
            {
                **center(0.5, 0, 0, 0.25),
                "hamiltonian": '{ magnetic_field = 1, potential = "(x^2 + y^2)/2" }',
                **box(5, ["x", "y"]),
                "time": f"{{ end = 2, step = {step}, order = 4 }}",
            }
        ).series
        return abs(series["mean_x"][-1] + 1j * series["mean_y"][-1] - expected)

    hold("the order", np.log2(error(1) / error(0.5)), 4, 0.3)


@pytest.mark.parametrize("axis", ["x", "p_x"])
def test_a_window_removes_the_modes_beyond_it_and_no_others(solve_line, axis):
    settings = {"hamiltonian.kinetic": 0, **line(4 * np.pi, 64, 4 * np.pi, 64)}
    result = solve_line({**settings, f"grid.{axis}.conjugate_max": 2})
    (warning,) = result.warnings
    assert f"raise grid.{axis}.conjugate_max" in warning
    along = 0 if axis == "x" else 1
    spectrum = np.moveaxis(np.fft.rfft(solve_line(settings).final_state, axis=along), along, 0)
    spectrum[9:] = 0  # Mode 8 lies on the edge.
    hold("W", result.final_state, np.moveaxis(np.fft.irfft(spectrum, axis=0), 0, along), 1e-14)


def test_a_potential_that_ends_beyond_the_box_is_offered_a_window(run):
    case = Path(__file__).parent / "cases/conjugate_window.toml"
    natural = {f"grid.{p}": "{ min = -7, max = 7, points = 48 }" for p in ("p_x", "p_y")}
    assert re.search("V is not finite .* conjugate_max", run(natural, config=case, status=2).stderr)


def test_one_freedom_is_half_of_two_that_do_not_meet(run, solve_line):
    settings = {
        "hamiltonian.potential": "x^4/20",
        "environment": "{ friction = 0.3, temperature = 1, absorption = 'exp(-x^2)' }",
        "initial.center.x": 0.5,
    }
    one, two = solve_line({**settings, **line(6, 32, 6, 32)}), run(settings)
    edges = {f"{name}_{a}" for name in ("edge_weight", "spectral_tail") for a in ("x", "p_x")}
    assert set(one.frames) == {"time", "x", "p_x", "w_x_p_x", "negativity", "purity_x", *edges}
    assert set(one.series) == {name for name in two.series if not re.search("_y2?$|angular", name)}
    hold("W", one.final_state, two.frames["w_x_p_x"][-1], 1e-13)
    hold("the purity", one.series["purity"], two.frames["purity_x"], 1e-13)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_opens_the_files_of_one_freedom(run, engine):
    result = run(config=LINE_CONFIG)
    for path, name in [
        (result.snapshots[0], "W"),
        (result.directory / "projections.h5", "w_x_p_x"),
    ]:
        with xarray.open_dataset(path, engine=engine) as file:
            assert file[name].dims == ("time", "x", "p_x")


@pytest.mark.gpu
def test_a_line_of_4096_points(run):
    result = run(
        {
            "grid": "{ x = { min = -70, max = 70, points = 4096 },"
            " p_x = { min = -70, max = 70, points = 4096 } }",
            "hamiltonian.potential": "x^2/2",
            "environment": "{ friction = 0.1, temperature = 2 }",
            "initial": state("wavefunction", psi="exp(-(x - 30)^2/2) + exp(-(x + 30)^2/2)"),
            "time": "{ end = 1, step = 0.005 }",
            "output.projection_interval": 1,
            "observables.custom.x_p": "x*p_x",
            "compute.propagator": "auto",
        }
    )
    assert not result.warnings

    def rate(_, moments):
        xx, xp, pp = moments
        return np.array([2 * xp, pp - xx - 0.1 * xp, -2 * xp - 0.2 * pp + 0.4])

    found = [result.series[name][-1] for name in ("mean_x2", "x_p", "mean_p_x2")]
    hold(
        "the moments, relative",
        found / runge_kutta(rate, np.array([900.5, 0, 0.5]), 1, 100),
        1,
        2e-5,
    )
    assert_allclose(result.series["purity"][0], 1)
    assert result.final_state.shape == (4096, 4096)


COMBINATIONS = {
    "classical": CLASSICAL,
    "fourth_order": {"time.order": 4, "hamiltonian.magnetic_field": 0.5},
    "window": {"grid.p_x.conjugate_max": 7, "grid.y.conjugate_max": 7},
    "field_with_bath": {
        "hamiltonian.magnetic_field": 0.8,
        "environment": "{ friction = [0.3, 0.1], temperature = 0.8 }",
    },
    "driven_thermal_state": {"initial": state("thermal", temperature=0.5)},
    "ground_state": {"initial": state("ground")},
    "friction_with_absorption": {
        "environment": "{ friction = 0.3, temperature = 0.8, absorption = 'exp(-(x - y)^2)' }"
    },
    "mixture": {
        "initial": f"[{state('wavefunction', psi='(x + i*y)*exp(-(x^2 + y^2)/2)')},"
        f" {state('wigner', w='exp(-x^2 - y^2 - p_x^2/2 - p_y^2)')}]"
    },
}


@pytest.mark.gpu
@pytest.mark.parametrize("name", COMBINATIONS)
def test_the_propagators_agree_on_each_feature(run, name):
    settings = {
        **points(32, 32, 32, 64),
        "hamiltonian.potential": "(x^2 + y^2)/2 + x^2*y^2/30 - x*sin(2*t)/2",
        "time": "{ end = 1, step = 0.05 }",
        **COMBINATIONS[name],
    }
    cpu = run(settings)
    for propagator in ("cufft", "fused"):
        gpu = run({**settings, "compute.propagator": propagator})
        peak = cpu.final_state.max()
        hold(f"W on {propagator}", gpu.final_state / peak, cpu.final_state / peak, 1e-12)
        for series, values in gpu.series.items():
            assert_allclose(values, cpu.series[series], rtol=0, atol=1e-12, err_msg=series)
