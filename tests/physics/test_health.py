"""The monitors: what they record, what they warn of, and that their remedies work."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from program import AXES, LINE_CONFIG, OFF, center, hold, line, points, state
from stored import assert_same_results

pytestmark = pytest.mark.slow

CASES = Path(__file__).parent / "cases"
UNOBSERVED = {"observables.every": 10**6, "output.projection_interval": 1e6}
FLYING = {"initial.center.p_x": 3, "time.end": 4}


def time_in(warning):
    return float(re.search(r"at t = ([\d.]*\d)", warning)[1])


def test_the_recorded_values_are_those_of_a_gaussian(solve):
    counts, middle = (32, 36, 40, 48), (2, -2.5, 3, 1.5)
    sigmas = (0.4, 0.5, 0.3, 0.25)
    widths = ", ".join(f"{axis} = {sigma}" for axis, sigma in zip(AXES, sigmas, strict=True))
    settings = {**points(*counts), **center(*middle), "hamiltonian.dynamics": "classical"}
    frames = solve({**settings, "initial.sigma": f"{{ {widths} }}"}).frames
    for axis, count, mean, sigma in zip(AXES, counts, middle, sigmas, strict=True):
        marginal = np.exp(-((frames[axis] - mean) ** 2) / (2 * sigma**2))
        spectrum = abs(np.fft.rfft(marginal))
        hold(
            axis,
            frames[f"spectral_tail_{axis}"][0],
            spectrum[(count - 1) // 2] / spectrum[0],
            1e-12,
        )

    frames = solve({**points(*counts), **center(*middle)}).frames
    for axis, count, mean in zip(AXES, counts, middle, strict=True):
        marginal = np.exp(-((frames[axis] - mean) ** 2))
        edge = math.ceil(count / 32)
        share = (marginal[:edge].sum() + marginal[-edge:].sum()) / marginal.sum()
        hold(axis, frames[f"edge_weight_{axis}"][0], share, 1e-14)


@pytest.mark.parametrize("observed", [{}, UNOBSERVED])
def test_a_packet_that_wraps_round_gives_one_warning(solve_line, observed):
    result = solve_line({**FLYING, **observed})
    (warning,) = result.warnings
    assert "widen grid.x to about min = -12, max = 12" in warning
    assert 1.1 <= time_in(warning) <= 1.6  # The weight beyond 7.375 is 6e-6 at t = 1, then 5e-5.
    text = warning.removeprefix("warning: ")
    assert text in result.stdout
    assert result.attributes["warnings"] == text
    hold("the norm", result.series["norm"], 1, 1e-12)


@pytest.mark.parametrize("axis", AXES)
def test_each_axis_is_monitored(solve, axis):
    """H is linear, so the packet keeps its shape, and is back in the middle at the end."""
    energy = {"x": "kinetic = 'p_x'", "y": "kinetic = 'p_y'"}.get(axis)
    energy = energy or f"kinetic = 0, potential = '{axis[-1]}'"
    result = solve(
        {"hamiltonian": f"{{ {energy} }}", "time": "{ end = 12, step = 0.5 }", **UNOBSERVED}
    )
    hold("the mean", result.series[f"mean_{axis}"], 0, 1e-9)
    assert result.frames[f"edge_weight_{axis}"].max() < 1e-9
    (warning,) = result.warnings
    assert f"widen grid.{axis} " in warning


def test_a_pulse_that_carries_a_packet_round_the_box_is_seen(solve_line):
    pulse = "{ kinetic = 0, potential = '-16*x*exp(-((t - 7.3)/0.1)^2)/0.1/sqrt(pi)' }"
    result = solve_line({"hamiltonian": pulse, "time": "{ end = 10, step = 0.01 }", **UNOBSERVED})
    hold("the mean", result.series["mean_p_x"], 0, 1e-9)
    (warning,) = result.warnings
    assert "widen grid.p_x" in warning


def test_so_is_a_pulse_of_a_few_steps_in_a_long_run(solve_line):
    pulse = "{ kinetic = 0, potential = '-400*x*(t > 300.015 && t < 300.055)' }"
    settings = {"hamiltonian": pulse, "time": "{ end = 400, step = 0.01 }"}
    result = solve_line({**settings, "output.projection_interval": 400})
    hold("the mean", result.series["mean_p_x"][-1], 0, 1e-9)
    assert "at t = 300.0" in result.warnings[0]
    assert "widen grid.p_x" in result.warnings[0]


def test_a_packet_cannot_leap_over_the_edge(solve_line):
    settings = {"hamiltonian.kinetic": "p_x", "time": "{ end = 16, step = 16 }"}
    (warning,) = solve_line(settings).warnings
    assert "along x in one step" in warning
    assert "shorten the step to about 4" in warning


def test_a_state_that_outgrows_its_spacing_gives_a_remedy_that_works(solve_line):
    settings = {**line(40, 320, 6, 40), "time.end": 2.5, **UNOBSERVED}
    (warning,) = solve_line(settings).warnings
    assert "raise grid.p_x.points to about 60 or more" in warning
    assert not solve_line({**settings, "grid.p_x.points": 60}).warnings


def test_the_ringing_of_a_coarse_grid_is_not_blamed_on_the_box(solve_line):
    trap = {"hamiltonian.potential": "x^2/2", "initial.center.x": 2, "time.end": 6}
    for coarse in ({"grid.p_x.points": 24}, {"grid.x.points": 16}):
        warnings = solve_line({**trap, **coarse}).warnings
        assert warnings
        assert not any("widen" in warning for warning in warnings)


def test_fringes_that_turn_out_of_the_spectrum_and_back_are_seen_between_frames(run):
    """After half a period the cat is as it was. The fringes along x have needed more points."""
    settings = {
        **line(12, 64, 12, 192),
        "hamiltonian.potential": "x^2/2",
        "initial": state("wavefunction", psi="exp(-(x - 3)^2/2) + exp(-(x + 3)^2/2)"),
        "time": "{ end = 'pi', step = 0.01 }",
    }
    result = run({**settings, **UNOBSERVED}, config=LINE_CONFIG)
    assert "raise grid.x.points" in result.warnings[0]
    assert time_in(result.warnings[0]) < np.pi / 2


def test_the_edge_of_a_fourier_window_is_monitored(solve_line):
    settings = {**line(40, 320, 6, 90), "grid.p_x.conjugate_max": 9, "time.end": 4}
    assert "raise grid.p_x.conjugate_max to about 13.5" in solve_line(settings).warnings[0]


@pytest.mark.parametrize("offset", [0, 1e6, -1.5])
def test_a_long_step_shows_in_the_energy_whatever_its_zero(solve_line, offset):
    settings = {"hamiltonian.potential": f"x^2/2 + {offset}", "initial.center.x": 2, "time.end": 4}
    (warning,) = solve_line({**settings, "time.step": 0.4}).warnings
    assert re.search("the energy.* has drifted .*shorten the step to about 0.1", warning)
    assert not solve_line({**settings, "time.step": 0.1}).warnings


def test_an_energy_that_is_not_conserved_may_drift(solve_line):
    assert not solve_line({"hamiltonian.potential": "-t*x", "time.end": 1}).warnings
    assert not solve_line({"environment.momentum_diffusion": 0.1, "time.end": 1}).warnings


def test_an_uncapped_wall_gives_a_warning_and_a_capped_one_none(solve_line):
    wall = "10*(1 - exp(-x/2))^2"
    settings = {
        **line(16, 256, 12, 256),
        "initial.center.x": 0.5,
        "time": "{ end = 3, step = 0.005 }",
    }
    settings |= {"grid.x.min": -30, "initial.sigma.x": 0.45}
    assert (
        "cap any steep wall" in solve_line({**settings, "hamiltonian.potential": wall}).warnings[0]
    )
    assert not solve_line({**settings, "hamiltonian.potential": f"200*tanh({wall}/200)"}).warnings


def test_si_units_get_the_same_warning(solve_line):
    settings = {
        **line(8e-9, 64, 8e-25, 64),
        "hamiltonian": "{ hbar = 1e-34, mass = 1e-30 }",
        "initial.sigma.x": "1e-9*sqrt(1/2)",
        "initial.center.p_x": 3e-25,
        "time": "{ end = 4e-14, step = 1e-15 }",
    }
    (warning,) = solve_line(settings).warnings
    assert "on x at t = 1.1e-14, and wraps round; widen grid.x to about min = -1.2e-08" in warning


def test_stop_keeps_the_results_and_holds_until_it_is_lifted(run, tmp_path):
    options = {"config": LINE_CONFIG, "output": tmp_path / "stopped"}
    for _ in range(2):
        result = run({**FLYING, "health.action": "stop"}, "--resume", status=1, **options)
        assert 'error: health.action is "stop"' in result.stderr
        assert result.attributes["status"] == "failed"
        assert "widen grid.x" in result.attributes["warnings"]
        assert result.series["time"][-1] == result.frames["time"][-1] == 1.1
    resumed = run(FLYING, "--resume", **options)
    assert len(resumed.warnings) == 1
    assert_same_results(resumed.directory, run(FLYING, config=LINE_CONFIG).directory)


def test_stop_holds_for_the_initial_state_and_for_the_last_step(run, tmp_path):
    stop = {"health.action": "stop"}
    result = run({**stop, "initial.center.x": 7}, config=LINE_CONFIG, status=1)
    assert list(result.series["time"]) == [0]

    settings = {**FLYING, "time.end": 1.1}
    result = run({**settings, **stop}, config=LINE_CONFIG, status=1)
    run(settings, "--resume", config=LINE_CONFIG, output=result.directory)
    assert_same_results(result.directory, run(settings, config=LINE_CONFIG).directory)


@pytest.mark.parametrize(
    ("case", "change", "remedy"),
    [
        ("double_well_line", {"grid.x": "{ min = -4, max = 4, points = 128 }"}, "widen grid.x"),
        ("double_well_line", {"grid.p_x.points": 40}, "grid.p_x.points"),
        ("double_well_line", {"grid.x.points": 32}, "grid.x.points"),
        ("henon_heiles", {"grid.x.points": 30}, "grid.x.points"),
        (
            "thermalisation",
            {"grid.p_x": "{ min = -3.2, max = 3.2, points = 16 }"},
            "widen grid.p_x",
        ),
    ],
)
def test_a_case_that_is_one_percent_off_gets_the_right_remedy(run, case, change, remedy):
    """bench/calibration.py does this for every case."""
    config = CASES / f"{case}.toml"
    same = OFF if case == "double_well_line" else {**OFF, "time.step": 0.1}
    good, bad = run(same, config=config).series, run({**same, **change}, config=config)
    sizes = {name: abs(values).max() for name, values in good.items()}
    assert any(
        abs(bad.series[k] - good[k]).max() > 0.01 * size for k, size in sizes.items() if size > 1e-3
    )
    assert any(remedy in warning for warning in bad.warnings)
