"""The order of the splitting, and that looking at the state does not change it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from program import center

pytestmark = pytest.mark.slow

HENON_HEILES = "(x^2 + y^2)/2 + 0.111803*(x^2*y - y^3/3)"
NARROW_BARRIER = "(x^2 + y^2)/2 + 4*exp(-x^2/(2*0.15^2))"
MOVING = center(1, 0.5, -1, 0.6)


def assert_same_state(state, expected):
    assert abs(state - expected).max() <= 1e-12 * abs(expected).max()


def test_halving_the_step_quarters_the_error(solve):
    """x'' = -x + cos 2t from x = 1, p = 0 has x = (4 cos t - cos 2t)/3."""

    def error(step):
        series = solve(
            {
                "hamiltonian.potential": "(x^2 + y^2)/2 - x*cos(2*t)",
                "initial.center.x": 1,
                "time": f"{{ end = 1.2, step = {step} }}",
            }
        ).series
        return series["mean_x"][-1] - (4 * np.cos(1.2) - np.cos(2.4)) / 3

    errors = np.array([error(step) for step in (0.2, 0.1, 0.05)])
    assert_allclose(errors[:-1] / errors[1:], 4, rtol=0.02)


def test_the_whole_state_converges_at_second_order(solve):
    settings = {"hamiltonian.potential": HENON_HEILES, "environment.momentum_diffusion": 0.02}
    coarse, middle, fine = (
        solve({**settings, **MOVING, "time.end": 0.8, "time.step": step}).final_state
        for step in (0.1, 0.05, 0.025)
    )
    assert_allclose(np.linalg.norm(coarse - middle) / np.linalg.norm(middle - fine), 4, rtol=0.02)


@pytest.mark.parametrize("potential", [HENON_HEILES, NARROW_BARRIER], ids=["smooth", "barrier"])
def test_how_often_one_looks_changes_only_rounding(solve, potential):
    settings = {
        **MOVING,
        "hamiltonian.potential": potential,
        "environment.momentum_diffusion": [0.02, 0.01],
        "time": "{ end = 1.1, step = 0.01 }",
    }

    def looking(every, frame_interval):
        return solve(
            {**settings, "observables.every": every, "output.projection_interval": frame_interval}
        )

    reference = looking(1, 1000)
    expected = reference.series
    for every, frame_interval in [(50, 1000), (1, 0.01), (50, 0.01), (7, 0.13)]:
        result = looking(every, frame_interval)
        for name, values in result.series.items():
            rows = [*range(0, 110, every), 110]
            assert_allclose(values, expected[name][rows], rtol=0, atol=1e-12, err_msg=name)
        assert_same_state(result.final_state, reference.final_state)


def test_averages_belong_to_the_whole_step(solve):
    """Those taken in mid-kick equal those of the snapshot, where the run ends with a half kick."""
    settings = {**MOVING, "hamiltonian.potential": NARROW_BARRIER, "time.step": 0.05}
    passing = solve({**settings, "time.end": 0.5, "output.projection_interval": 1000}).series
    stopped = solve({**settings, "time.end": 0.25})
    w, p_x = stopped.final_state, stopped.frames["p_x"][:, None]
    assert_allclose(passing["mean_p_x"][5], (p_x * w).sum() / w.sum(), rtol=0, atol=1e-12)
    assert_allclose(passing["mean_p_x2"][5], (p_x**2 * w).sum() / w.sum(), rtol=0, atol=1e-12)


def test_a_closed_system_keeps_norm_and_purity_even_unresolved(solve):
    series = solve({**MOVING, "hamiltonian.potential": NARROW_BARRIER, "time.end": 3}).series
    assert_allclose(series["norm"], 1, rtol=0, atol=1e-12)
    assert_allclose(series["purity"], series["purity"][0], rtol=0, atol=1e-12)


def test_the_same_run_gives_the_same_bits(solve):
    settings = {
        **MOVING,
        "hamiltonian.potential": HENON_HEILES,
        "time": "{ end = 0.4, step = 0.01 }",
        "output.projection_interval": 0.3,
    }
    first, second = (solve({**settings, "compute.threads": threads}) for threads in (1, 3))
    assert_array_equal(first.final_state, second.final_state)
    for ours, theirs in [(first.series, second.series), (first.frames, second.frames)]:
        for name in ours:
            assert_array_equal(ours[name], theirs[name], err_msg=name)


@pytest.mark.gpu
@pytest.mark.parametrize("other", ["cufft", "fused"])
def test_the_propagators_agree(run, other):
    settings = {
        **MOVING,
        "hamiltonian.potential": f"{HENON_HEILES} + heaviside(x - 0.375) - x*cos(t)/4",
        "environment": "{ momentum_diffusion = [0.02, 0.01], position_diffusion = [0, 0.01] }",
        "time": "{ end = 1, step = 0.01 }",
        "output.projection_interval": 0.25,
    }
    cpu, gpu = run(settings), run({**settings, "compute.propagator": other})
    assert_same_state(gpu.final_state, cpu.final_state)
    for ours, theirs in [(gpu.series, cpu.series), (gpu.frames, cpu.frames)]:
        for name in ours:
            assert_allclose(ours[name], theirs[name], rtol=0, atol=1e-12, err_msg=name)
