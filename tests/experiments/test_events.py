"""Kicks and filters, the survival and correlations."""

import fock
import numpy as np
import pytest
from program import arrays, hold
from scipy.special import erf

TRAP = {"potential": "x^2/2"}
GRID = {axis: {"min": -9, "max": 9, "points": 64} for axis in ("x", "p_x")}
X, P = fock.quadratures(60)


@pytest.mark.parametrize("tolerance", [1e-6, "off"])
def test_kicks_act_at_exactly_their_times(anywhere, tolerance):
    series = anywhere(
        grid={**GRID, "x": {"min": -12, "max": 12, "points": 96}},
        events=[
            {"times": [1.234, 0], "kick": "-0.3*x"},
            {"every": 0.7, "time": 0.6, "kick": "0.1*t*p_x"},
        ],
        initial={"type": "oscillator", "omega": 1},
        time={"end": 2, "step": 0.1},
        accuracy={"tolerance": tolerance},
    ).series
    t = series["time"] + 1e-12
    hold("mean_p_x", series["mean_p_x"], 0.3 + 0.3 * (t > 1.234), 1e-7)
    steps = sum(0.1 * time * (t > time) for time in (0.6, 1.3, 2))
    hold("mean_x", series["mean_x"], 0.3 * t + 0.3 * np.maximum(0, t - 1.234) + steps, 1e-5)


def test_events_at_one_time_act_in_the_order_of_the_file(on_cpu):
    move, lens = {"time": 2, "kick": "p_x"}, {"time": 2, "kick": "x^2/2"}
    still = {"kinetic": "0"}
    for events, momentum in (([move, lens], -2.5), ([lens, move], -1.5)):
        hold(
            "mean_p_x",
            on_cpu(hamiltonian=still, events=events).series["mean_p_x"][-1],
            momentum,
            1e-4,
        )


def test_a_kick_by_the_width_of_the_box_is_seen(on_cpu):
    tables = {"grid": GRID, "hamiltonian": {"kinetic": "0"}, "events": {"time": 1, "kick": "-18*x"}}
    hold("mean_p_x", on_cpu(**tables).series["mean_p_x"][-1], 18, 1e-3)
    unchanged = on_cpu(**tables, time={"end": 2, "step": 1}, accuracy={"tolerance": "off"})
    assert "edge of the box on p_x at t = 1" in unchanged.warnings[0]


@pytest.mark.parametrize("dynamics", ["quantum", "classical"])
def test_a_complex_filter_in_the_momenta(anywhere, dynamics):
    series = anywhere(
        hamiltonian={"kinetic": "0", "dynamics": dynamics},
        events=[{"time": 1, "filter": "exp(-p_x^2/2 - i*p_x)"}],
        accuracy={"tolerance": 1e-5},
    ).series
    variance = 1 if dynamics == "quantum" else 0.5
    last = [series[name][-1] for name in ("norm", "mean_x", "mean_x2", "mean_p_x2")]
    hold("the moments", last, [0.5**0.5, 2.5, 2.5**2 + variance, 0.25], 3e-5)


def test_a_classical_filter_gives_the_probability_of_passing(on_cpu):
    series = on_cpu(
        hamiltonian={"kinetic": "0", "dynamics": "classical"},
        events=[{"time": 1, "filter": "(1 + tanh(4*(x - 1.5)))/2"}],
    ).series
    x = np.linspace(-6, 6, 2001)
    passing = np.gradient((1 + erf(x)) / 2) @ ((1 + np.tanh(4 * x)) / 2) ** 2
    hold("the norm", series["norm"][-1], passing, 1e-3)


TWO_TIMES = {
    "hamiltonian": {"potential": "x^2/2 + x^4/40"},
    "environment": {"jumps": [{"operator": "(x + i*p_x)/sqrt(2)", "rate": 0.2}]},
    "events": [{"time": 0.63, "filter": "exp(-x^2/30 + i*sin(x)/2)"}],
    "observables": {
        "survival": True,
        "correlations": {
            "scattered": {"later": "x + i*p_x", "earlier": "exp(-i*x)"},
            "Velocity": {"later": "x^2", "earlier": "p_x"},
        },
    },
}


def test_the_survival_and_correlations_against_a_fock_basis(anywhere):
    energy = (X @ X + P @ P) / 2 + np.linalg.matrix_power(X, 4) / 40
    passing = fock.function_of(X, lambda x: np.exp(-(x**2) / 30 + 0.5j * np.sin(x)))

    def at_the_end(state):
        def evolve(rho, times):
            return fock.evolve(rho, times, lambda t: energy, lambda t: [0.1**0.5 * (X + 1j * P)])[
                -1
            ]

        return evolve(passing @ evolve(state, [0, 0.63]) @ passing.conj().T, [0.63, 2])

    start = fock.coherent(60, 1.5, 0)
    last = at_the_end(start)
    series = anywhere(**TWO_TIMES, accuracy={"tolerance": 1e-5}).series
    hold("the survival", series["survival"][-1], np.trace(start @ last).real, 1e-5)
    operators = {
        "scattered": (X + 1j * P, fock.function_of(X, lambda x: np.exp(-1j * x))),
        "Velocity": (X @ X, P),
    }
    for name, (later, earlier) in operators.items():
        expected = np.trace(later @ at_the_end(earlier @ start)) / np.trace(last)
        hold(name, series[f"{name}_real"][-1] + 1j * series[f"{name}_imag"][-1], expected, 3e-5)
        assert series[f"error_{name}_real"] < 3e-5


@pytest.mark.parametrize("precision", ["double", "single"])
def test_an_extended_run_has_the_same_series(anywhere, tmp_path, precision):
    def start(end, *flags, **options):
        events = [*TWO_TIMES["events"], {"every": 0.5, "kick": "cos(x)/9"}]
        tables = {**TWO_TIMES, "events": events, "grid": GRID, "time": {"end": end, "step": 0.05}}
        more = {"accuracy": {"tolerance": "off"}, "compute": {"precision": precision}}
        return anywhere(*flags, **tables, **more, **options)

    whole = start(2).series
    start(1, directory=tmp_path / "parts")
    parts = start(2, "--resume", directory=tmp_path / "parts")
    for name, values in whole.items():
        hold(name, parts.series[name], values, 1e-12 if precision == "double" else 1e-5)
    assert {"W", "W_5"} <= set(arrays(parts.snapshots[-1]))


def test_a_correlation_that_is_zero_by_symmetry_meets_its_tolerance(on_cpu):
    observables = {"correlations": {"odd": {"later": "x^2", "earlier": "x"}}}
    result = on_cpu(hamiltonian=TRAP, initial={"type": "ground"}, observables=observables)
    hold("the correlation", result.series["odd_real"], 0, 1e-4)


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"events": [{"time": 1}]}, "either a kick or a filter"),
        ({"events": [{"kick": "x"}]}, "say when it acts"),
        ({"events": [{"times": [1], "every": 1, "kick": "x"}]}, "say when it acts"),
        ({"events": [{"times": [1, 1], "kick": "x"}]}, "stands twice"),
        ({"events": [{"time": 1, "kick": "x*p_x"}]}, "events.0.kick: this must be a function"),
        ({"events": [{"time": 1, "kick": "i*x"}]}, "this expression is real"),
        ({"events": [{"time": 1, "filter": "2*exp(-x^2)"}]}, "cannot pass more than all"),
        ({"events": [{"time": 1, "filter": "2*(x > 1)"}]}, "cannot pass more than all"),
        ({"events": [{"every": 1e-9, "kick": "x"}]}, "the limit of 100000"),
        ({"events": [{"tme": 1, "kick": "x"}]}, "did you mean events.time?"),
        (
            {"observables": {"correlations": {"a": {"later": "x"}}}},
            "a.earlier: this key is missing",
        ),
        (
            {"observables": {"correlations": {"a": {"later": "x", "earlier": "x + p_x"}}}},
            "positions alone",
        ),
        (
            {"observables": {"survival": True, "custom": {"survival": "x"}}},
            "the name 'survival' is taken",
        ),
    ],
)
def test_what_cannot_act_is_refused(refusal, tables, words):
    assert words in refusal(**tables)


@pytest.mark.parametrize("start", [-3, 10.25])
def test_a_period_counts_from_the_start(on_cpu, start):
    tables = {"hamiltonian": {"kinetic": "0"}, "events": [{"every": 1, "kick": "-x"}]}
    series = on_cpu(**tables, time={"start": start, "end": start + 3.5}).series
    hold("mean_p_x", series["mean_p_x"], np.floor(series["time"] - start + 1e-9), 1e-3)
