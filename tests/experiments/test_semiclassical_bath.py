"""The bath that keeps the quantum Gibbs state to second order in hbar."""

import numpy as np
import pytest
from program import hold, invoke

WELL = "x^2/2 + x^4/10"


def drift_of_the_gibbs_state(start, hbar, bath):
    series = start(
        hamiltonian={"potential": WELL, "hbar": hbar},
        environment={"friction": 1, "temperature": 1, "bath": bath},
        initial={"type": "thermal", "temperature": 1},
        time={"end": 6},
        accuracy={"tolerance": 1e-6},
    ).series
    return abs(series["energy"] - series["energy"][0]).max()


@pytest.mark.slow
def test_the_error_of_the_gibbs_state_falls_as_the_fourth_power_of_hbar(anywhere):
    old, new = (
        [drift_of_the_gibbs_state(anywhere, hbar, bath) for hbar in (0.6, 0.3)]
        for bath in ("high_temperature", "semiclassical")
    )
    hold("the power of the usual bath", np.log2(old[0] / old[1]), 2, 0.15)
    hold("the power of the semiclassical one", np.log2(new[0] / new[1]), 4, 0.2)


def rate_of_escape(start, hbar, **more):
    """From one well of two, whose barrier is 4 kT. Both frequencies are 1."""
    axis = {"min": -9, "max": 9, "points": 96}
    series = start(
        grid={"x": {"min": "-4*pi/sqrt(2)", "max": "4*pi/sqrt(2)", "points": 96}, "p_x": axis},
        hamiltonian={
            "potential": "2*cos(x/sqrt(2)) + 8*(x/7.5)^16",
            "hbar": hbar,
            **more.pop("h", {}),
        },
        environment={"friction": 1, "temperature": 1, **more},
        initial={"type": "gaussian", "center": {"x": "pi*sqrt(2)"}, "sigma": {"x": 1, "p_x": 1}},
        time={"end": 30, "step": 0.05, "order": 4},
        accuracy={"tolerance": "off"},
    ).series
    return np.log(series["mean_x"][-201] / series["mean_x"][-1]) / 10


@pytest.mark.slow
def test_the_rate_of_escape_rises_with_hbar_as_wolynes_has_it(anywhere):
    classical = rate_of_escape(anywhere, 1, h={"dynamics": "classical"})
    n = 2 * np.pi * np.arange(1, 100_000)
    for hbar in (0.6, 1.3):
        wolynes = np.prod((hbar**2 + n**2 + n * hbar) / (n**2 + n * hbar - hbar**2))
        ratio = rate_of_escape(anywhere, hbar, bath="semiclassical") / classical
        usual = rate_of_escape(anywhere, hbar) / classical
        print(f"hbar = {hbar}: {ratio:.4f}, Wolynes {wolynes:.4f}, high temperature {usual:.4f}")
        assert usual < 1
        assert ratio - 1 == pytest.approx(wolynes - 1, rel=0.3)


def test_coupled_oscillators_reach_the_covariance_of_second_order(on_cpu):
    axis = {"min": -6.5, "max": 6.5, "points": 20}
    curvature = np.array([[1, 0.4], [0.4, 1]])
    momenta = np.eye(2) + 0.6**2 * curvature / 12
    covariance = np.kron([[1, 0], [0, 0]], np.linalg.inv(curvature) @ momenta)
    series = on_cpu(
        grid=dict.fromkeys(("x", "y", "p_x", "p_y"), axis),
        hamiltonian={"potential": "(x^2 + y^2)/2 + 0.4*x*y", "hbar": 0.6},
        environment={"friction": [0.5, 1], "temperature": 1, "bath": "semiclassical"},
        initial={
            "type": "gaussian",
            "covariance": (covariance + np.kron([[0, 0], [0, 1]], momenta)).tolist(),
        },
        observables={"custom": {"both": "p_x*p_y"}},
        time={"end": 1, "step": 0.125, "order": 4},
        accuracy={"tolerance": "off"},
    ).series
    hold("the correlation of the momenta", series["both"], momenta[0, 1], 1e-4)
    hold("mean_p_y2", series["mean_p_y2"], momenta[1, 1], 1e-4)


@pytest.mark.parametrize(
    ("bath", "temperature", "words"),
    [
        ("high_temperature", 1, "by about 0.076 of <p^2>"),
        ("semiclassical", 0.6, "by about 0.008"),
        ("semiclassical", 2, None),
        ("high_temperature", 12, None),
    ],
)
def test_check_and_the_run_say_how_far_the_equilibrium_is(write, on_cpu, bath, temperature, words):
    tables = {
        "hamiltonian": {"potential": "x^2/2"},
        "environment": {"friction": 0.1, "temperature": temperature, "bath": bath},
        "initial": {"type": "thermal", "temperature": temperature},
    }
    for said in (invoke("check", write(**tables)).stderr, on_cpu(**tables).stderr):
        assert said.count("Gibbs state") == bool(words)
        assert (words or "") in said


def test_it_needs_a_temperature(refusal):
    assert "must be above 0" in refusal(environment={"friction": 1, "bath": "semiclassical"})
