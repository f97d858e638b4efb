"""Results that are known in closed form."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose
from program import AXES, arrays, box, center, points

OSCILLATOR = {"hamiltonian.potential": "(x^2 + y^2)/2"}
EIGENSTATE = {"initial": '{ type = "oscillator", omega = 1 }', **OSCILLATOR}


def means(values, coordinates):
    grids = np.meshgrid(*coordinates, indexing="ij", sparse=True)
    return [(grid * values).sum() / values.sum() for grid in grids]


def test_files_label_their_own_axes(solve):
    sizes = (32, 36, 40, 48)
    where = dict(zip(AXES, (1, -2, 0.5, -1.5), strict=True))
    result = solve(
        {**points(*sizes), **box(7), **center(*where.values()), "output.snapshot_interval": 1}
    )
    with (
        h5py.File(result.snapshots[0]) as snapshot,
        h5py.File(result.directory / "projections.h5") as frames,
    ):
        variables = [snapshot["W"], *(frames[name] for name in frames if name.startswith("w_"))]
        assert len(variables) == 7
        for variable in variables:
            scales = [dimension[0] for dimension in variable.dims][1:]
            names = [scale.name[1:] for scale in scales]
            assert variable.name in ("/W", "/w_" + "_".join(names))
            assert_allclose(means(variable[0], scales), [where[name] for name in names], atol=1e-9)
            area = np.prod([scale[1] - scale[0] for scale in scales])
            assert_allclose(variable[0].sum() * area, 1, rtol=1e-12)


@pytest.mark.parametrize("hbar", [0.5, 1, 2])
def test_oscillator_ground_state(solve, hbar):
    result = solve(
        {
            **EIGENSTATE,
            **box(6 * hbar**0.5),
            "hamiltonian.hbar": hbar,
            "output.snapshot_interval": 1,
        }
    )
    assert_allclose(arrays(result.snapshots[0])["W"][0, 16, 16, 16, 16], 1 / (np.pi * hbar) ** 2)
    assert_allclose(result.series["energy"][0], hbar, rtol=1e-12)
    assert_allclose(result.series["purity"], 1, rtol=1e-12)


def test_excited_oscillator(solve):
    """Levels 1 and 2, displaced, with unequal masses and frequencies."""
    result = solve(
        {
            **points(64, 64, 64, 64),
            **box(8),
            "hamiltonian.mass": [1, 0.5],
            "hamiltonian.potential": "(x^2 + mass_y*3^2*y^2)/2",
            "initial": '{ type = "oscillator", omega = [1, 3], level = [1, 2], center.x = 0.5 }',
            "time.end": 0.001,
            "output.snapshots": "false",
        }
    )
    assert not result.warnings
    assert_allclose(result.series["energy"][0], 1.5 + 3 * 2.5 + 0.5**2 / 2, rtol=1e-12)
    assert_allclose(result.series["purity"], 1, rtol=1e-9)
    assert_allclose(result.frames["w_x_p_x"][0, 34, 32], -1 / np.pi)
    assert_allclose(result.frames["w_y_p_y"][0, 32, 32], 1 / np.pi)


def test_negativity_and_reduced_purities(solve):
    first_level = {"initial": '{ type = "oscillator", omega = 1, level = [1, 0] }'}
    frames = solve({**first_level, **points(64, 32, 64, 32), "time.end": 0.001}).frames
    # The exact W, summed on the same grid: its negative part has a kink, so that is no integral.
    r2 = frames["x"][:, None] ** 2 + frames["p_x"] ** 2
    w = (2 * r2 - 1) * np.exp(-r2)
    assert_allclose(frames["negativity"][0], -w[w < 0].sum() / w.sum(), rtol=1e-12)

    frames = solve({"initial.sigma": "{ x = 1, p_x = 0.8, y = 0.7 }"}).frames
    assert_allclose(frames["purity_x"][0], 1 / (2 * 0.8), rtol=1e-7)
    assert_allclose(frames["purity_y"][0], 1, rtol=1e-7)
    assert frames["negativity"][0] == 0


def test_time_dependence_is_second_order(solve):
    """Sampling at the start of each step would give 0.45."""
    tenths = {"time.end": 1, "time.step": 0.1}
    series = solve({**tenths, "hamiltonian.potential": "-t*x", **box(8, ["x", "y"])}).series
    assert_allclose(series["mean_p_x"][-1], 0.5, atol=1e-6)
    assert_allclose(series["force_x"], series["time"], atol=1e-12)
    series = solve({**tenths, "hamiltonian.kinetic": "t*p_y"}).series
    assert_allclose(series["mean_y"][-1], 0.5, atol=1e-6)
    assert_allclose(series["velocity_y"], series["time"], atol=1e-12)


def test_custom_averages_and_integrals(solve):
    series = solve(
        {
            "observables.custom": '{ right = "heaviside(x)", spread = "(x - t*p_x)^2", c = 3 }',
            "observables.integrals": '{ outgoing = "heaviside(x*p_x)", wave = "cos(x + p_x)" }',
        }
    ).series
    time = series["time"]
    assert_allclose(series["right"], 0.5, atol=1e-8)
    assert_allclose(series["spread"], 0.5, atol=1e-7)
    assert_allclose(series["c"], 3, rtol=1e-14)
    assert_allclose(series["outgoing"][0], 0.5, atol=1e-12)
    assert_allclose(series["wave"], np.exp(-(1 + (1 + time) ** 2) / 4), atol=1e-7)


def test_averages_of_both_momenta(solve):
    """A Gaussian of variance 1/2 about x = 1, p_x = -1/2, p_y = 1/4, which moves freely."""
    custom = '{ l2 = "(x*p_y - y*p_x)^2", cross = "x*p_x*p_y", wave = "cos(p_x - p_y + t)" }'
    series = solve(
        {**points(48), **box(7), **center(1, 0, -0.5, 0.25), "observables.custom": custom}
    ).series
    time = series["time"]
    assert_allclose(series["l2"], 1.5 * 0.5625 + 0.5 * 0.75, atol=1e-11)
    assert_allclose(series["cross"], (-0.5 + 0.75 * time) * 0.25, atol=1e-11)
    assert_allclose(series["wave"], np.exp(-0.5) * np.cos(time - 0.75), atol=1e-11)


def test_diffusion_widens_each_axis_at_its_own_rate(solve):
    series = solve(
        {
            "hamiltonian.kinetic": 0,
            "environment.position_diffusion": [0.1, 0.2],
            "environment.momentum_diffusion": [0.3, 0.4],
        }
    ).series
    for axis, rate in zip(AXES, (0.1, 0.2, 0.3, 0.4), strict=True):
        assert_allclose(series[f"mean_{axis}2"], 0.5 + 2 * rate * series["time"], atol=1e-8)


@pytest.mark.parametrize(
    "potential", ["hypot(x, y)", "sqrt(x^2 + y^2)", "1/(1 + exp(300*(x^2 + y^2 - 1)))"]
)
def test_force_is_finite_where_its_formula_is_not(solve, potential):
    """The tip of a cone gives 0/0, and the outside of a steep wall infinity over infinity."""
    series = solve({"hamiltonian.potential": potential}).series
    assert_allclose(series["force_x"][0], 0, atol=1e-12)
    assert np.isfinite(series["force_x"]).all()


@pytest.mark.parametrize(
    "ramp", ["max(x, 0)", "x > 0 ? x : 0", "x >= 0 && x < 100 ? x : 0", "x*(x > 0)"]
)
def test_a_kink_has_the_same_force_however_it_is_written(solve, ramp):
    assert_allclose(solve({"hamiltonian.potential": ramp}).series["force_x"][0], -0.5, atol=1e-12)


def test_an_average_far_from_the_origin_does_not_cancel(solve):
    far = {"grid.x.min": 1e6 - 6, "grid.x.max": 1e6 + 6, "initial.center.x": 1e6}
    series = solve({**far, "observables.custom.spread": "(x - t*p_x - 1e6)^2"}).series
    assert_allclose(series["spread"], 0.5, atol=1e-7)


def test_a_step_potential_runs_and_has_no_force(solve):
    series = solve({"hamiltonian.potential": "heaviside(x)"}).series
    assert_allclose(series["potential_energy"][0], 0.5, atol=1e-12)
    assert not series["force_x"].any()
    assert series["mean_p_x"][-1] < -0.05


def test_si_units_give_the_physics_of_atomic_units(solve):
    def electron_in_trap(hbar, mass, length):
        momentum, time = hbar / length, mass * length**2 / hbar
        result = solve(
            {
                "parameters.a": length,
                "hamiltonian.hbar": hbar,
                "hamiltonian.mass": mass,
                "hamiltonian.potential": "hbar^2/(mass*a^2)*((x^2 + y^2)/(2*a^2) + (x/a)^4/50)",
                "environment.momentum_diffusion": 0.01 * momentum**2 / time,
                **box(6 * length, ["x", "y"]),
                **box(6 * momentum, ["p_x", "p_y"]),
                "initial": f'{{ type = "oscillator", omega = {1 / time}, center.x = "a" }}',
                "time": f"{{ end = {time}, step = {time / 10} }}",
            }
        )
        assert not result.warnings
        series = result.series
        units = {"mean_x": length, "mean_p_x": momentum, "energy": hbar / time, "purity": 1}
        units["force_x"] = momentum / time
        return [series[name] / unit for name, unit in units.items()]

    in_si = electron_in_trap(1.054571817e-34, 9.1093837e-31, 5.29177211e-11)
    assert_allclose(in_si, electron_in_trap(1, 1, 1), atol=1e-12)


@pytest.mark.gpu
@pytest.mark.parametrize(("count", "chosen"), [(224, "cufft"), (256, "fused")])
def test_more_than_two_to_the_31_cells(run, count, chosen):
    """With the packet in the part of the array that 32 bits do not reach."""
    result = run(
        {
            **points(count),
            **box(16),
            **center(12, 1, -2, 0.5),
            "initial.sigma": "{ x = 0.5, y = 1 }",
            "hamiltonian.potential": "-y",
            "compute.propagator": "auto",
            "output.snapshots": "false",
        }
    )
    assert result.attributes["propagator"] == chosen
    series, frames = result.series, result.frames
    assert_allclose(series["norm"], 1, atol=1e-12)
    assert_allclose(series["mean_x"], 12 - 2 * series["time"], atol=1e-9)
    assert_allclose(series["mean_y"], 1 + series["time"] * (1 + series["time"]) / 2, atol=1e-9)
    assert_allclose(series["mean_p_y"], 0.5 + series["time"], atol=1e-9)
    assert_allclose(means(frames["w_x_p_y"][-1], [frames["x"], frames["p_y"]]), [11.6, 0.7])
