"""Diffusion, friction and absorption, against exact results."""

import re

import numpy as np
import pytest
from program import center, hold, line, state

OSCILLATOR = {"hamiltonian.potential": "x^2/2"}


def test_the_fringes_of_a_cat_decay_at_their_rate(solve_line):
    """With nothing but the diffusion, W is known at all times."""
    hbar, d, diffusion, end = 0.5, 6, 0.004, 2
    result = solve_line(
        {
            **line(9, 96, 4, 128),
            "hamiltonian": f"{{ hbar = {hbar}, kinetic = 0 }}",
            "environment.momentum_diffusion": diffusion,
            "initial": state("wavefunction", psi="exp(-(x - 3)^2/2) + exp(-(x + 3)^2/2)"),
            "time": f"{{ end = {end}, step = 0.1 }}",
            "observables.custom.fringes": f"cos({d}*p_x/hbar)",
        }
    )
    assert not result.warnings
    rate = diffusion * d**2 / hbar**2
    fitted = -np.polyfit(result.series["time"], np.log(result.series["fringes"]), 1)[0]
    hold("the rate of the fringes, relative", fitted / rate, 1, 1e-10)

    x, p = result.mesh
    spread = 1 + 4 * diffusion * end / hbar**2
    packets = np.exp(-((x - 3) ** 2)) + np.exp(-((x + 3) ** 2))
    fringes = 2 * np.exp(-(x**2) - rate * end / spread) * np.cos(d * p / (hbar * spread))
    expected = (packets + fringes) * np.exp(-(p**2) / (hbar**2 * spread))
    expected /= 2 * np.pi * hbar * spread**0.5 * (1 + np.exp(-9))
    hold("W of the decohering cat", result.final_state, expected, 1e-12)


def test_friction_is_exact_for_any_step(solve_line):
    """The Ornstein-Uhlenbeck process, on a momentum box that is off centre."""
    gamma, mass, thermal_energy = 0.7, 1.5, 0.6
    result = solve_line(
        {
            "grid.p_x": "{ min = -7, max = 9, points = 75 }",
            "hamiltonian": f"{{ mass = {mass}, boltzmann = 2 }}",
            "environment": f"{{ friction = {gamma}, temperature = {thermal_energy / 2} }}",
            "initial.center.p_x": 2,
            "time": "{ end = 1.5, step = 0.5 }",
        }
    )
    series = result.series
    decay = np.exp(-gamma * series["time"])
    variance = decay**2 / 2 + mass * thermal_energy * (1 - decay**2)
    hold("the damped momentum", series["mean_p_x"], 2 * decay, 1e-11)
    hold("its variance", series["mean_p_x2"] - series["mean_p_x"] ** 2, variance, 1e-10)
    hold("the norm", series["norm"], 1, 1e-13)


def test_a_bath_holds_its_temperature_for_long(solve_line):
    result = solve_line(
        {
            **OSCILLATOR,
            "environment": "{ friction = 0.5, temperature = 1 }",
            "time": "{ end = 200, step = 0.02 }",
        }
    )
    assert not result.warnings
    late = result.series["time"] > 40
    hold("the steady mean_p_x2", result.series["mean_p_x2"][late], 1, 3e-4)
    hold("the norm", result.series["norm"], 1, 1e-10)


def test_a_classical_gibbs_state_is_steady_in_its_bath(solve_line):
    result = solve_line(
        {
            **line(6, 96, 8, 64),
            "hamiltonian": '{ potential = "x^4/10 - x^2/2", dynamics = "classical" }',
            "environment": "{ friction = 0.5, temperature = 0.8 }",
            "initial": state("thermal", temperature=0.8),
            "time": "{ end = 4, step = 0.005 }",
        }
    )
    assert not result.warnings
    x, p = result.mesh
    gibbs = np.exp(-(p**2 / 2 + x**4 / 10 - x**2 / 2) / 0.8)
    w = result.final_state
    hold("the steady W over its peak", w / w.max(), gibbs / gibbs.max(), 2e-5)


def test_friction_with_too_little_diffusion_warns_before_and_when_it_shows(solve_line):
    result = solve_line(
        {
            **OSCILLATOR,
            **line(6, 64, 6, 64),
            "environment": "{ friction = 0.5, temperature = 0.3 }",
            "initial.sigma.p_x": 1,
            "time.end": 10,
        }
    )
    before, during = result.warnings
    assert re.search("steady state breaks the uncertainty relation.* at least 0.25", before)
    time = float(re.search(r"purity has passed 1 at t = ([\d.]+)", during)[1])
    assert time == result.series["time"][result.series["purity"] > 1.001][0] > 0


def test_the_uncertainty_of_the_steady_state_is_that_of_one_well(solve_line):
    def warns(potential, temperature):
        bath = f"{{ friction = 0.5, temperature = {temperature} }}"
        settings = {**line(9, 96, 8, 96), "hamiltonian.potential": potential, "environment": bath}
        return "steady state breaks" in solve_line(settings).stderr

    assert warns("x^4/8 - x^2", 0.3)
    assert not warns("x^4/8 - x^2", 1)
    assert not warns("x^2/2 - x^3/15", 1)
    assert not warns("x^2/2", 0.5)


def test_a_bath_too_hot_for_the_box_warns_if_the_run_is_long_enough(solve_line):
    hot = {**OSCILLATOR, "environment": "{ friction = 0.05, temperature = 20 }"}
    assert not solve_line(hot).warnings
    before, during = solve_line({**hot, "time.end": 20}).warnings
    assert "widen grid.p_x" in before
    assert "widen grid.x" in during


def test_friction_that_the_grid_cannot_resolve_warns(solve_line):
    cold = {"hamiltonian.dynamics": "classical", "environment.friction": 0.5}
    (warning,) = solve_line({**cold, "environment.temperature": 0.01}).warnings
    assert re.search("width of 0.1, .* grid.p_x.points", warning)


@pytest.mark.parametrize("dynamics", ["quantum", "classical"])
def test_absorption_narrows_a_packet(solve_line, dynamics):
    """psi gains exp(-G t/2), which keeps it pure. A classical density gains exp(-G t)."""
    series = solve_line(
        {
            "hamiltonian": f'{{ kinetic = 0, dynamics = "{dynamics}" }}',
            "environment.absorption": "0.3 + x^2/2",
            "time.end": 1,
        }
    ).series
    narrowing = 1 + series["time"] / 2
    hold("the norm", series["norm"], np.exp(-0.3 * series["time"]) / narrowing**0.5, 1e-12)
    hold("mean_x2", series["mean_x2"], 0.5 / narrowing, 1e-12)
    hold("mean_p_x2", series["mean_p_x2"], 0.5 * (narrowing if dynamics == "quantum" else 1), 1e-12)


def test_friction_with_absorption(solve, propagator):
    """A uniform loss leaves every average as it is."""
    settings = {
        **center(0.5, 0, 0, -0.5),
        "hamiltonian.potential": "(x^2 + y^2)/2",
        "environment": "{ friction = [0.3, 0.1], temperature = 0.7 }",
    }
    kept = solve(settings).series
    lossy = solve({**settings, "environment.absorption": 2}).series
    hold("the norm", lossy.pop("norm"), np.exp(-2 * kept["time"]), 1e-13)
    for name, values in lossy.items():
        hold(name, values, kept[name], 1e-12)


def test_a_norm_that_is_all_but_gone_warns(solve_line):
    result = solve_line({"environment.absorption": 20, "time.end": 50})
    (warning,) = result.warnings
    assert "norm below 1e-08 at t = 1," in warning
    assert "the rest is absorbed" in result.stdout


@pytest.mark.parametrize(
    ("rate", "message"),
    [("x", "G is -8 at x = -8"), ("100 - x^2", "beyond the box"), ("1/x^2", "not finite at x = 0")],
)
def test_an_absorption_that_is_no_rate_of_loss_is_refused(solve_line, rate, message):
    assert message in solve_line({"environment.absorption": rate}, status=2).stderr


def test_si_units_give_the_physics_of_atomic_units(solve_line):
    def electron_in_bath(hbar, mass, length, boltzmann):
        momentum, time = hbar / length, mass * length**2 / hbar
        temperature = hbar / time / boltzmann
        cat = "exp(-(x/a - 1)^2/2) + i*exp(-(x/a + 1)^2/2)"
        result = solve_line(
            {
                **line(8 * length, 64, 8 * momentum, 64),
                "parameters.a": length,
                "hamiltonian": f"{{ hbar = {hbar}, mass = {mass}, boltzmann = {boltzmann} }}",
                "hamiltonian.potential": "hbar^2/(mass*a^2)*((x/a)^2/2 + (x/a)^4/50)",
                "environment": f"{{ friction = {0.2 / time}, temperature = {temperature} }}",
                "environment.absorption": f"{0.1 / time}*(1 + tanh(x/a))",
                "initial": f"[{state('thermal', temperature=0.7 * temperature)},"
                f" {state('ground')}, {state('wavefunction', psi=cat)}]",
                "time": f"{{ end = {time}, step = {time / 10} }}",
            }
        )
        assert not result.warnings
        units = {"mean_x": length, "energy": hbar / time, "purity": 1, "norm": 1}
        return np.array([result.series[name] / unit for name, unit in units.items()])

    in_si = electron_in_bath(1.054571817e-34, 9.1093837e-31, 5.29177211e-11, 1.380649e-23)
    hold("SI against atomic units", in_si, electron_in_bath(1, 1, 1, 1), 1e-7)


def test_strong_friction_has_the_exact_spread_of_p_under_a_tolerance(solve_line):
    """With the plain diffusion in the kicks it would be 2% too large."""
    settings = {
        "environment": "{ friction = 5, temperature = 1 }",
        "accuracy.tolerance": 0.1,
        "time": "{ end = 1, step = 0.05, order = 2 }",
    }
    series = solve_line(settings).series
    exact = 1 + (series["mean_p_x2"][0] - 1) * np.exp(-10 * series["time"])
    hold("mean_p_x2", series["mean_p_x2"], exact, 1e-7)
