"""compute.precision = "single", against the same run in double."""

import h5py
import numpy as np
import pytest
from program import AXES, box, hold, line, points, state

pytestmark = pytest.mark.slow

SINGLE = {"compute.precision": "single"}
TRAP = {
    "hamiltonian.potential": "(x^2 + y^2)/2 + x^2*y^2/30",
    "initial.center.x": 0.5,
    "time": "{ end = 1, step = 0.1 }",
}

# A float has 6e-8, and a step rounds each cell some twenty times.
TEN_STEPS = 1e-5


def hold_against_double(solve, settings, bound=TEN_STEPS):
    single, double = solve({**settings, **SINGLE}), solve(settings)
    assert single.attributes["precision"] == "single"
    assert len(single.warnings) == len(double.warnings)
    peak = np.abs(double.final_state).max()
    hold("W, of its peak", single.final_state / peak, double.final_state / peak, bound)
    return single, double


def test_every_result_is_that_of_double(solve):
    settings = {**TRAP, **points(30, 32, 36, 40), "observables.custom.a": "(x*p_y - y*p_x)^2"}
    single, double = hold_against_double(solve, settings)
    for name, values in (single.series | single.frames).items():
        hold(name, values, (double.series | double.frames)[name], TEN_STEPS)
        assert values.dtype == np.float64
    assert single.final_state.dtype == np.float32


@pytest.mark.parametrize(
    "hamiltonian",
    [
        {"hamiltonian.potential": "1e4*(x^4 + x*y^3)"},
        {"hamiltonian.kinetic": "137*sqrt(137^2 + p_x^2 + p_y^2)"},
    ],
    ids=["steep", "relativistic"],
)
def test_large_energies_lose_no_digits(solve, hamiltonian):
    hold_against_double(solve, {**TRAP, **hamiltonian})


@pytest.mark.parametrize(
    "initial",
    [
        state("wigner", w="1e80*exp(-x^2 - y^2 - p_x^2 - p_y^2)"),
        state("wigner", w="1e-80*exp(-x^2 - y^2 - p_x^2 - p_y^2)"),
        state("wavefunction", psi="1e60*(x + i*y)*exp(-(x^2 + y^2)/2)"),
        state("ground"),
        f"[{state('thermal', temperature=0.4)}, {state('oscillator', omega=1, weight=1e-3)}]",
    ],
    ids=["huge", "tiny", "wavefunction", "ground", "mixture"],
)
def test_initial_states_of_any_size(solve, initial):
    hold_against_double(solve, {**TRAP, "initial": initial})


def test_rounding_is_not_taken_for_the_tails_of_a_wavefunction(solve_line):
    psi = state("wavefunction", psi="exp(-x^2/2)")
    assert not solve_line({**SINGLE, **line(18, 128, 18, 128), "initial": psi}).warnings


def test_what_has_no_integral_is_still_refused(solve):
    odd = state("wigner", w="(x - 0.1)*exp(-(x - 0.1)^2 - y^2 - p_x^2 - p_y^2)")
    assert "cannot be normalised" in solve({**SINGLE, "initial": odd}, status=2).stderr


def test_si_units_overflow_nothing(solve):
    """W is about 1e67 here, so the snapshot is stored in double, and a run can start from it."""
    hbar, mass, length = 1.054571817e-34, 9.1093837e-31, 5.29177211e-11
    time = mass * length**2 / hbar
    settings = {
        "hamiltonian.hbar": hbar,
        "hamiltonian.mass": mass,
        "hamiltonian.potential": f"{hbar / time}*(x^2 + y^2)/(2*{length}^2)",
        **box(6 * length, AXES[:2]),
        **box(6 * hbar / length, AXES[2:]),
        "initial": f'{{ type = "oscillator", omega = {1 / time}, center.x = {length} }}',
        "time": f"{{ end = {time}, step = {time / 10} }}",
    }
    single, double = hold_against_double(solve, settings)
    assert not single.warnings
    for name in ("norm", "energy", "mean_x", "mean_p_x2", "purity"):
        hold(name, single.series[name] / double.series[name], 1, TEN_STEPS)
    hold_against_double(
        solve, {**settings, "initial": state("file", path=str(single.snapshots[0]))}
    )


def test_a_stored_state_of_any_size(solve):
    first = solve({**TRAP, **SINGLE})
    restart = {**TRAP, "initial": state("file", path=str(first.snapshots[0]))}
    expected = hold_against_double(solve, restart)[1].final_state

    stored = solve(TRAP).snapshots[0]
    with h5py.File(stored, "r+") as file:
        file["W"][...] *= 1e-60
    tiny = solve({**TRAP, **SINGLE, "initial": state("file", path=str(stored))})
    hold("W from 1e-60 W", tiny.final_state / expected.max(), expected / expected.max(), TEN_STEPS)


def test_the_norm_has_no_bias_on_lengths_that_are_no_power_of_two(solve_line):
    """Rounded to a float, 1/60 is 5e-8 too large. Twice a step, that would be 1e-3 here."""
    settings = {**line(7, 60, 7, 60), "hamiltonian.potential": "x^2/2", "initial.center.x": 1}
    result = solve_line({**settings, **SINGLE, "time": "{ end = 100, step = 0.01 }"})
    hold("the norm after 10,000 steps", result.series["norm"], 1, 3e-5)


@pytest.mark.parametrize("count", [32, 36])
def test_rounding_does_not_heat_the_state(solve, count):
    """Plainly rounded roots of unity add 3e-4 to the energy here, and those of cuFFT more."""
    settings = {
        **TRAP,
        **points(count),
        "time": "{ end = 5, step = 0.01 }",
        "output": "{ snapshots = false, projection_interval = 9 }",
    }
    settings["environment.momentum_diffusion"] = 1e-5
    single, double = solve({**settings, **SINGLE}).series, solve(settings).series
    hold("the energy after 500 steps", single["energy"], double["energy"], 5e-5)


def test_absorption_warns_sooner(solve_line):
    settings = {"environment.absorption": 12, "time": "{ end = 1, step = 0.1 }"}
    assert not solve_line(settings).warnings
    assert "norm below 0.0001" in solve_line({**settings, **SINGLE}).warnings[0]
