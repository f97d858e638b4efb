"""What a run does to meet its tolerance, and what it stores and says."""

import tomllib

import numpy as np
import pytest
from program import PACKET_CONFIG, box, hold, invoke, line, overrides, state
from scipy.special import erfc
from stored import FILES_OF_EVERY_RUN, assert_same_results, files_in, open_every_file

import wigner_sim

GOOD = {**line(8, 64, 8, 64), "time.step": 0.01}


def resolved(result):
    return tomllib.loads((result.directory / "config.toml").read_text())


def assert_it_circles(result, tolerance=1e-3):
    """With an estimate that is no less than a third of the error."""
    series = result.series
    error = abs(series["mean_x"] - 2 * np.cos(series["time"])).max()
    assert error / 3 <= series["error_mean_x"] <= tolerance * np.sqrt(4.5)
    assert error <= tolerance * np.sqrt(4.5)
    frames = result.frames
    x, p = result.mesh
    time = frames["time"][-1]
    exact = np.exp(-((x - 2 * np.cos(time)) ** 2) - (p + 2 * np.sin(time)) ** 2)
    hold("W over its peak", np.pi * frames["w_x_p_x"][-1], exact, tolerance)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-5, 1e-9])
def test_with_nothing_written(packet, tolerance):
    result = packet({"accuracy.tolerance": tolerance})
    assert_it_circles(result, tolerance)
    assert not result.warnings
    assert result.attributes["tolerance"] == tolerance
    assert result.series["time"].size % 100 == 1
    assert files_in(result.directory) == {*FILES_OF_EVERY_RUN, "snapshots/w_000000.h5"}
    assert "errors" in result.stdout
    open_every_file(result.directory, "netcdf4")


def test_every_series_has_its_error(packet):
    series = packet({"observables.custom.x_p": "x*p_x"}).series
    names = {name for name, values in series.items() if values.ndim == 1} - {"time"}
    errors = {name.removeprefix("error_") for name in series.keys() - names - {"time"}}
    assert errors == {*names, "negativity", "purity_x", "projections"}


def test_what_is_good_enough_is_used_as_written(packet):
    checked, plain = packet(GOOD), packet({**GOOD, "accuracy.tolerance": "off"})
    assert "starting again" not in checked.stderr
    for name, values in plain.series.items():
        hold(name, checked.series[name], values, 1e-13)
    assert "tolerance" not in plain.attributes
    assert not any(name.startswith("error_") for name in plain.series)


@pytest.mark.parametrize(
    "bad",
    [box(3, ["x"]), box(4, ["p_x"]), line(8, 12, 8, 12), line(1, 8, 1, 8), {"time.step": 0.5}],
    ids=["x", "p_x", "points", "beside the state", "step"],
)
def test_what_is_not_is_mended(packet, bad):
    settings = {**GOOD, **bad}
    result = packet(settings)
    assert_it_circles(result)
    assert "starting again" in result.stderr
    assert not result.warnings
    hold("the rows", np.diff(result.series["time"]), settings["time.step"], 1e-14)


@pytest.mark.parametrize(
    "part", [{"grid.x.min": -9}, {"grid.p_x.points": 80}, box(9, ["x"]), {"time.step": 0.03}]
)
def test_a_part_that_is_written_stays(packet, part):
    result = packet(part)
    assert_it_circles(result)
    for key, value in part.items():
        found = resolved(result)
        for name in key.split("."):
            found = found[name]
        assert found == value


@pytest.mark.parametrize("settings", [{}, {**GOOD, **box(3, ["x"]), "time.step": 0.5}])
def test_the_stored_config_runs_to_the_same_results(packet, run, settings):
    first = packet(settings)
    again = run(config=first.directory / "config.toml")
    assert "starting again" not in again.stderr
    for name in ("mean_x", "energy", "purity"):
        assert np.array_equal(again.series[name], first.series[name])
    assert np.array_equal(again.final_state, first.final_state)


def test_the_threads_change_no_bit(packet):
    assert_same_results(*(packet({"compute.threads": count}).directory for count in (1, 3)))


@pytest.mark.parametrize(
    ("initial", "energy"),
    [
        (state("oscillator", omega=1, level=6), 6.5),
        (state("wavefunction", psi="exp(-(x - 12)^2/2 + 3*i*x)"), 77),
        (state("wavefunction", psi="exp(-(x - 5)^2/2) + exp(-(x + 5)^2/2)"), 13),
        (state("wigner", w="exp(-(x - 1)^2/4 - p_x^2/2)"), 2),
        (state("thermal", temperature=2), 0.5 / np.tanh(0.25)),
        (state("ground", potential="2*(x - 3)^2"), 5.125),
        (f"[{state('oscillator', omega=1)}, {state('oscillator', omega=4)}]", 0.78125),
    ],
)
def test_each_type_of_state(packet, initial, energy):
    series = packet({"initial": initial, "time.end": 0.5}).series
    hold("the energy, relative", series["energy"] / energy, 1, 1e-3)


def test_a_stored_state(packet):
    snapshot = packet({"time.end": 1}).snapshots[-1]
    assert_it_circles(packet({"initial": state("file", path=str(snapshot)), "time.start": 1}))


@pytest.mark.parametrize("initial", ["ground", "wavefunction"])
def test_si_units(packet, initial):
    hbar, mass, omega = 1.054571817e-34, 1.4e-25, 600.0
    length = np.sqrt(hbar / mass / omega)
    keys = {
        "ground": {"potential": f"k*(x - {2 * length})^2/2"},
        "wavefunction": {"psi": f"exp(-(x/{length} - 2)^2/2)"},
    }
    settings = {
        "parameters.k": mass * omega**2,
        "hamiltonian.hbar": hbar,
        "hamiltonian.mass": mass,
        "initial": state(initial, **keys[initial]),
        "time.end": 3 / omega,
    }
    series = packet(settings).series
    hold("mean_x", series["mean_x"] / length, 2 * np.cos(omega * series["time"]), 2e-3)


@pytest.mark.parametrize(
    "second", [{"initial.center.y": 0}, {"initial.omega": [1, 1]}, {"parameters.k": "1 + y^2"}]
)
def test_naming_y_or_a_pair_makes_two_freedoms(second):
    done = invoke("check", PACKET_CONFIG, *overrides(second))
    assert done.returncode == 0, done.stderr
    assert "p_y from" in done.stdout


def test_check_shows_the_first_try_and_its_cost():
    text = invoke("check", PACKET_CONFIG).stdout
    assert all(word in text for word in ("first try", "p_x from", "memory", "tolerance"))


@pytest.mark.parametrize("switch", [1, 1.0137], ids=["on a step", "between steps"])
def test_a_release_and_recapture(packet, switch):
    settings = {"parameters.k": f"t < {switch} ? 0 : 1", "time.step": 0.05}
    series = packet({**settings, "accuracy.tolerance": 1e-6}).series
    phase = np.maximum(series["time"] - switch, 0)
    spread = ((np.cos(phase) * np.minimum(series["time"], switch) + np.sin(phase)) ** 2) / 2
    hold("mean_x2", series["mean_x2"], 4.5 * np.cos(phase) ** 2 + spread, 5e-6)


def test_an_edge_between_the_points(packet):
    settings = {**GOOD, "observables.integrals.right": "x > 0.37", "accuracy.tolerance": 1e-6}
    result = packet(settings)
    series = result.series
    hold("the integral", series["right"], erfc(0.37 - 2 * np.cos(series["time"])) / 2, 1e-6)
    assert result.frames["x"].size == 64


def test_the_force_of_a_jump(packet):
    """It is the height times the density at the jump."""
    settings = {"hamiltonian.potential": "x > 1.9 ? 0.1 : 0", "time.end": 0.01}
    force = packet(settings).series["force_x"][0]
    hold("the force", force, -0.1 * np.exp(-0.01) / np.sqrt(np.pi), 2e-4)


def test_a_bounce_keeps_its_energy_within_the_estimate(packet):
    packet_at_a_wall = {"hamiltonian.potential": "x > 4 ? 6 : 0", "initial.center.p_x": 2}
    series = packet({**packet_at_a_wall, "time.end": 1.5, "accuracy.tolerance": 2e-2}).series
    drift = abs(series["energy"] - series["energy"][0]).max()
    assert drift <= series["error_energy"] < 0.1


def test_a_steep_wall_needs_no_cap(packet):
    morse = "8*(1 - exp(-x/2))^2"
    settings = {"hamiltonian.potential": morse, "initial": state("ground"), **line(60, 512, 8, 64)}
    hold("the energy", packet(settings).series["energy"], 1 - 1 / 32, 1e-3)


def test_a_strong_pulse_is_no_wall(packet):
    """The kick changes mean_p_x by the mean of sin(2 x), and V is enormous at the edge."""
    pulse = "(2 + cos(2*x))/2*(t > 0 && t < 1e-5)/1e-5"
    settings = {"hamiltonian.potential": f"20*(1 - exp(-x/2))^2 + {pulse}", "time.end": 1e-4}
    momentum = packet({**settings, **line(8, 128, 10, 96)}).series["mean_p_x"][-1]
    hold("mean_p_x", momentum, np.sin(4) / np.e, 1.5e-3)


def test_the_force_of_a_lattice_of_jumps(packet):
    """It is the height times the density at each jump, with its sign."""
    settings = {"hamiltonian.potential": "mod(x, 2) < 0.7 ? 0.1 : 0", "time.end": 0.01}
    rises = np.arange(-4, 9, 2)
    pushes = np.exp(-((rises + 0.7 - 2) ** 2)) - np.exp(-((rises - 2) ** 2))
    hold("the force", packet(settings).series["force_x"][0], pushes.sum() / 10 / np.pi**0.5, 2e-4)


def test_a_classical_jump_that_comes_later_is_refused(packet):
    wall = "x^2/2 + (t > 1.01 && t < 1.02 ? 9 : 0)*(x > 1)"
    settings = {"hamiltonian.potential": wall, "hamiltonian.dynamics": "classical"}
    assert "jump" in packet(settings, status=2).stderr


def test_too_few_cells_keep_and_mark_the_results(packet):
    settings = {"parameters.k": 0, "time.end": 30, "accuracy.max_cells": 3000}
    result = packet(settings, status=1)
    assert result.attributes["status"] == "inaccurate"
    assert "accuracy.max_cells is 3000" in result.stderr
    series = result.series
    holds_until = float(result.stderr.split("hold up to t = ")[1].split(". ")[0])
    error = abs(series["mean_x2"] - 4.5 - series["time"] ** 2 / 2)
    assert error[series["time"] <= holds_until].max() < 0.1 < error[-1]
    assert series["time"][-1] == 30
    assert "inaccurate" in (result.directory / "report.html").read_text()
    again = packet(settings, "--resume", output=result.directory, status=1)
    assert "hold up to" in again.stderr
    assert "--overwrite" in packet(output=result.directory, status=2).stderr


def test_too_few_cells_are_not_blamed_on_the_step(packet):
    well = {"hamiltonian.potential": "x^2/2 + x^4/40", "time.end": 20, "accuracy.max_cells": 1000}
    assert resolved(packet(well, status=1))["time"]["substeps"] == 1


def test_single_precision_ends_at_its_rounding(packet):
    single = {"compute.precision": "single"}
    assert_it_circles(packet(single))
    result = packet({**single, "accuracy.tolerance": 1e-8}, status=1)
    assert 'set compute.precision = "double"' in result.stderr


def test_a_purity_above_1_names_the_lindblad_form(packet):
    result = packet({"environment": "{ friction = 0.3, temperature = 0.1 }"}, status=1)
    assert result.attributes["status"] == "inaccurate"
    assert "Lindblad form" in result.attributes["error"]


@pytest.mark.parametrize("bad", [0, -1, 1, 1e-14, "on", "true", "[1e-3, 1e-4]"])
def test_a_bad_tolerance(packet, bad):
    assert "accuracy.tolerance" in packet({"accuracy.tolerance": bad}, status=2).stderr


def test_without_a_tolerance_nothing_may_be_left_out(packet):
    off = {"accuracy.tolerance": "Off"}
    assert "grid.x: this is missing" in packet(off, status=2).stderr
    assert "time.step: this is missing" in packet({**off, **line(8, 64, 8, 64)}, status=2).stderr


def test_python_gives_the_same(packet):
    on_cpu = {"compute.propagator": "cpu"}
    stored = wigner_sim.open_run(packet().directory)
    solved = wigner_sim.solve(PACKET_CONFIG, on_cpu)
    assert solved.equals(stored)
    assert solved.tolerance == 1e-3
    simulation = wigner_sim.Simulation(PACKET_CONFIG, on_cpu)
    simulation.advance()
    hold("mean_x", simulation.series.mean_x, stored.mean_x, 1e-13)


def test_python_raises_with_the_results(tmp_path, monkeypatch):
    monkeypatch.setenv("WIGNER_SIM", str(invoke("--version").args[0]))
    settings = {"parameters.k": 0, "time.end": 30, "accuracy.max_cells": 3000}
    for call in (wigner_sim.solve, lambda *given: wigner_sim.run(*given, tmp_path / "out")):
        with (
            pytest.raises(wigner_sim.AccuracyError, match="max_cells") as caught,
            pytest.warns(wigner_sim.WignerWarning),
        ):
            call(PACKET_CONFIG, settings)
        assert caught.value.results.error_mean_x2 > 1
