"""Condensates, Hartree dynamics, plasmas and gravity."""

import numpy as np
import pytest
from program import hold
from scipy.optimize import brentq, curve_fit, fsolve
from scipy.special import erf, wofz

OFF = {"tolerance": "off"}


def period(length, points=None):
    axis = {"min": 0, "max": length, "periodic": True}
    return {**axis, "points": points} if points else axis


def damped_wave(series, since):
    """The rate and the frequency."""
    late = series["time"] > since
    time, wave = series["time"][late], series["wave"][late]
    fit = curve_fit(
        lambda t, a, b, rate, omega: (
            np.exp(-rate * t) * (a * np.cos(omega * t) + b * np.sin(omega * t))
        ),
        time,
        wave / abs(wave).max(),
        [1, 1, 0.15, 1.4],
    )
    return fit[0][2:]


def plasma(start, hamiltonian):
    return start(
        grid={"x": period("4*pi")},
        hamiltonian=hamiltonian,
        mean_field={"poisson": "4*pi"},
        initial={"type": "wigner", "w": "(1 + 1e-3*cos(x/2))*exp(-p_x^2/2)"},
        observables={"custom": {"wave": "cos(x/2)"}},
        time={"end": 25},
        accuracy={"tolerance": 1e-6},
    ).series


def z(zeta):
    """The plasma dispersion function."""
    return 1j * np.sqrt(np.pi) * wofz(zeta)


@pytest.mark.slow
def test_landau_damping(anywhere):
    series = plasma(anywhere, {"dynamics": "classical"})
    hold("the rate and the frequency", damped_wave(series, 8), [0.1533, 1.4156], 2e-4)
    hold("the energy", series["energy"], series["energy"][0], 1e-7)


@pytest.mark.slow
def test_the_quantum_shift_of_the_plasma_frequency(anywhere):
    hbar, k = 1.5, 0.5

    def dielectric(parts):
        speeds = (parts[1] - 1j * parts[0]) / k + np.array([1, -1]) * hbar * k / 2
        value = 1 + np.subtract(*z(speeds / np.sqrt(2))) / (-np.sqrt(2) * hbar * k**3)
        return value.real, value.imag

    expected = fsolve(dielectric, [0.15, 1.4])
    assert expected[1] > 1.4156 + 0.01
    hold(
        "the rate and the frequency",
        damped_wave(plasma(anywhere, {"hbar": hbar}), 8),
        expected,
        3e-4,
    )


@pytest.mark.slow
def test_landau_damping_along_the_diagonal(anywhere):
    side, momenta = period("4*pi*sqrt(2)", 16), {"min": -6, "max": 6, "points": 32}
    series = anywhere(
        grid={"x": side, "y": side, "p_x": momenta, "p_y": momenta},
        hamiltonian={"dynamics": "classical"},
        mean_field={"poisson": "32*pi^2"},
        initial={"type": "wigner", "w": "(1 + 1e-3*cos((x + y)/sqrt(8)))*exp(-(p_x^2 + p_y^2)/2)"},
        observables={"custom": {"wave": "cos((x + y)/sqrt(8))"}},
        time={"end": 16, "step": 0.5, "order": 4},
        accuracy=OFF,
    ).series
    hold("the rate and the frequency", damped_wave(series, 8), [0.1533, 1.4156], 3e-4)


@pytest.mark.slow
def test_the_growth_of_a_two_stream_instability(anywhere):
    k, speed = 0.2, 2.4

    def dielectric(rate):
        zeta = (1j * rate / k + np.array([speed, -speed])) / np.sqrt(2)
        return 1 + np.mean(1 + zeta * z(zeta)).real / k**2

    streams = "(exp(-(p_x - 2.4)^2/2) + exp(-(p_x + 2.4)^2/2))"
    series = anywhere(
        grid={"x": period("10*pi", 16), "p_x": {"min": -10, "max": 10, "points": 160}},
        hamiltonian={"dynamics": "classical"},
        mean_field={"poisson": "10*pi"},
        initial={"type": "wigner", "w": f"(1 + 1e-9*cos(x/5))*{streams}"},
        observables={"custom": {"wave": "cos(x/5)"}},
        time={"end": 60, "step": 0.25, "order": 4},
        accuracy=OFF,
    ).series
    expected = brentq(dielectric, 0.05, 1)
    hold("the rate", np.log(series["wave"][-1] / series["wave"][-21]) / 5, expected, 1e-4)


@pytest.mark.parametrize("field", [{"contact": 5}, {"pair": "-2*exp(-x^2/(1 + t))"}])
def test_the_kohn_mode(anywhere, field):
    tables = {"hamiltonian": {"potential": "x^2/2"}, "accuracy": {"tolerance": 1e-4}}
    series = anywhere(**tables, mean_field=field).series
    hold("mean_x", series["mean_x"], 1.5 * np.cos(series["time"]), 1e-5)
    hold("the force", series["force_x"], -series["mean_x"], 1e-5)


@pytest.mark.gpu
@pytest.mark.parametrize("contact", [2, 12])
def test_a_condensate_in_a_plane_breathes_at_twice_the_frequency(on_cpu, contact):
    series = on_cpu(
        hamiltonian={"potential": "(x^2 + y^2)/2"},
        mean_field={"contact": contact},
        initial={"type": "ground", "potential": "0.7*(x^2 + y^2)"},
        time={"end": 3.2},
        propagator="auto",
    ).series
    radius, energy = series["mean_x2"] + series["mean_y2"], series["energy"][0]
    hold("r^2", radius, energy + (radius[0] - energy) * np.cos(2 * series["time"]), 1e-3)
    assert radius[0] < 0.9 * energy


@pytest.mark.parametrize(
    ("field", "initial", "dynamics"),
    [
        ({"contact": 30}, {"type": "ground"}, "quantum"),
        ({"contact": -2, "pair": "1/hypot(x, 1)"}, {"type": "ground"}, "quantum"),
        ({"contact": 4}, {"type": "thermal", "temperature": 1}, "quantum"),
        ({"contact": 9}, {"type": "thermal", "temperature": 1}, "classical"),
    ],
)
def test_a_self_consistent_state_stays_at_rest(anywhere, field, initial, dynamics):
    result = anywhere(
        hamiltonian={"potential": "x^2/2 + x^4/50", "dynamics": dynamics},
        mean_field=field,
        initial=initial,
        time={"end": 1},
        accuracy={"tolerance": 1e-4},
    )
    w = result.frames["w_x_p_x"]
    hold("W over its peak", w / w.max(), w[0] / w.max(), 1e-4)
    assert abs(result.series["interaction_energy"][0]) > 0.02


def test_the_soliton_of_an_attractive_ring(on_cpu):
    series = on_cpu(
        grid={"x": {"min": -8, "max": 8, "periodic": True}},
        mean_field={"contact": -3},
        initial={"type": "ground"},
        time={"end": 0.2},
        accuracy={"tolerance": 1e-4},
    ).series
    hold("the energy", series["energy"], -(3**2) / 24, 1e-4)


def test_the_field_is_stored_and_has_no_images(anywhere):
    axis = {"min": -6, "max": 6, "points": 48}
    frames = anywhere(
        grid={"x": axis, "p_x": axis},
        mean_field={"contact": "1 + t", "pair": "x^2*(2 - t)"},
        environment={"absorption": 0.5},
        initial={"type": "oscillator", "omega": 1},
        time={"end": 0.2, "step": 0.02},
        accuracy=OFF,
    ).frames
    density = frames["w_x_p_x"][-1].sum(1) / 4
    hold("the norm", density.sum() / 4, np.exp(-0.1), 1e-9)
    hartree = np.subtract.outer(frames["x"], frames["x"]) ** 2 @ density / 4
    hold("the field", frames["mean_field"][-1], 1.2 * density + 1.8 * hartree, 1e-6)


def test_the_order_with_absorption_an_event_and_a_bath(on_cpu):
    def final(steps):
        axis = {"min": -9, "max": 9, "points": 80}
        return on_cpu(
            grid={"x": axis, "p_x": axis},
            hamiltonian={"potential": "x^2/2"},
            mean_field={"pair": "(2 + t)*exp(-x^2/2)"},
            environment={"absorption": "0.3 + 0.3*tanh(x)", "friction": 0.1, "temperature": 1},
            events=[{"time": 1, "filter": "exp(-x^2/20)"}],
            time={"end": 2, "step": 2 / steps, "order": 4},
            accuracy=OFF,
        ).series["mean_x2"][-1]

    coarse, middle, fine = map(final, (6, 12, 24))
    assert np.log2(abs(coarse - middle) / abs(middle - fine)) > 3.6


def test_images_take_part_along_a_periodic_axis(on_cpu):
    frames = on_cpu(
        grid={"x": period("2*pi", 16), "p_x": {"min": -6, "max": 6, "points": 32}},
        hamiltonian={"dynamics": "classical"},
        mean_field={"pair": "exp(-x^2/8)"},
        initial={"type": "wigner", "w": "(1 + cos(x))*exp(-p_x^2/2)"},
        time={"end": 0.1, "step": 0.1},
        accuracy=OFF,
    ).frames
    expected = np.sqrt(8 * np.pi) / (2 * np.pi) * (1 + np.exp(-2) * np.cos(frames["x"]))
    hold("the field", frames["mean_field"][0], expected, 1e-9)


@pytest.mark.slow
def within(radius, freedoms=1):
    """The chance that two particles of the packet below are closer than this."""
    return erf(radius / np.sqrt(2)) if freedoms == 1 else 1 - np.exp(-(radius**2) / 2)


ROUGH_PAIRS = [
    ("abs(x) < 0.58", within(0.58), 1e-8),
    ("abs(abs(x) - 1.3) < 0.0005", within(1.3005) - within(1.2995), 1e-8),
    ("exp(-x^2/1e-6)", 1 / np.sqrt(1 + 2e6), 1e-6),
    ("exp(-(abs(x) - 0.77)^2/1e-8)", np.sqrt(2e-8) * np.exp(-(0.77**2) / 2), 1e-6),
    ("exp(-x^2)*(1 + cos(689*x))", 1 / np.sqrt(3), 1e-4),  # A period for each fine point.
    ("hypot(x, y) < 1.5", within(1.5, 2), 1e-5),
    ("abs(hypot(x, y) - 1) < 0.004", within(1.004, 2) - within(0.996, 2), 1e-3),
    ("(abs(x) < 0.58)*(abs(y) < 0.93)", within(0.58) * within(0.93), 1e-5),
    ("abs(x + y) < 1", within(np.sqrt(0.5)), 1e-4),
    ("exp(-(x^2 + y^2)/1e-6)", 1 / (1 + 2e6), 1e-5),
]


@pytest.mark.parametrize(("pair", "mean", "bound"), ROUGH_PAIRS)
def test_an_edge_or_a_thin_peak_of_a_pair_may_lie_anywhere(on_cpu, pair, mean, bound):
    """The separations in this packet are normal, with the variance 1."""
    axes, points = (("x", "y", "p_x", "p_y"), 24) if "y" in pair else (("x", "p_x"), 48)
    result = on_cpu(
        grid={
            axis: {"min": -points / 8 - 1, "max": points / 8 + 1, "points": points} for axis in axes
        },
        mean_field={"pair": pair},
        initial={"type": "oscillator", "omega": 1},
        time={"end": 1e-3, "step": 1e-3},
        accuracy=OFF,
    )
    hold("the energy", result.series["interaction_energy"][0] / (mean / 2), 1, bound)


def test_a_filamentation_ends_as_inaccurate(on_cpu):
    result = on_cpu(
        grid={"x": period("2*pi")},
        hamiltonian={"dynamics": "classical"},
        mean_field={"poisson": -40},
        initial={"type": "wigner", "w": "(1 + cos(x)/5)*exp(-p_x^2/2)"},
        time={"end": 6},
        accuracy={"max_cells": 1e4},
        status=1,
    )
    assert result.attributes["status"] == "inaccurate"
    assert "The results hold up to t = " in result.stderr


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"mean_field": {"poisson": 1}}, "needs a period on every position axis"),
        ({"mean_field": {"pair": "exp(x)"}}, "changes its sign"),
        ({"mean_field": {"pair": "1/abs(x)"}}, "mean_field.pair: this is not finite at x = 0"),
        ({"mean_field": {"contact": "x"}}, "use only t"),
        ({"mean_field": {"pair": "1/hypot(x, 1)"}, "grid": {"x": period(6)}}, "over its images"),
        (
            {
                "mean_field": {"contact": 1},
                "observables": {"correlations": {"a": {"later": "x", "earlier": "x"}}},
            },
            "regression theorem",
        ),
    ],
)
def test_what_has_no_field_is_refused(refusal, tables, words):
    assert words in refusal(**tables)


def test_a_condensate_fills_a_second_well(on_cpu):
    """Against Gross and Pitaevskii's equation in imaginary time."""
    x = np.linspace(-8, 8, 128, endpoint=False)
    potential, kinetic = (
        (x**2 - 16) ** 2 / 4 + x / 2,
        (2 * np.pi * np.fft.fftfreq(128, 1 / 8)) ** 2 / 2,
    )
    psi = np.ones(128)
    for _ in range(8000):
        psi = psi * np.exp(-0.0005 * (potential + 20 * psi**2))
        psi = np.fft.ifft(np.exp(-0.0005 * kinetic) * np.fft.fft(psi)).real
        psi /= np.sqrt(psi @ psi / 8)
    series = on_cpu(
        hamiltonian={"potential": "(x^2 - 16)^2/4 + x/2"},
        mean_field={"contact": 20},
        initial={"type": "ground"},
        time={"end": 0.1},
    ).series
    hold("mean_x", series["mean_x"], x @ psi**2 / 8, 4e-3)
