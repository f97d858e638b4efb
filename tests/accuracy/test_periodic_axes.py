"""Rings, transmons and lattices."""

import numpy as np
import pytest
from program import hold, state
from scipy.special import mathieu_a

RING = {"grid.x": '{ min = 0, max = "2*pi", periodic = true }', "hamiltonian.potential": 0}
WAVES = state("wavefunction", psi="1 + exp(3*i*x)")


@pytest.mark.parametrize("points", [32, 33])
@pytest.mark.parametrize("tolerance", [1e-6, "off"])
def test_waves_on_a_ring(packet, points, tolerance):
    settings = {
        **RING,
        "grid.x.points": points,
        "grid.p_x": f"{{ min = -8, max = 8, points = {points} }}",
        "initial": WAVES,
        "time.step": 0.1,
        "observables.custom.fringes": "cos(3*x)",
        "accuracy.tolerance": tolerance,
    }
    result = packet(settings)
    series = result.series
    hold("the energy", series["energy"], 2.25, 1e-12)
    hold("the fringes", series["fringes"], np.cos(4.5 * series["time"]) / 2, 1e-12)
    assert not {"mean_x", "mean_x2"} & series.keys()
    hold("the purity", series.get("purity", 1), 1, 1e-12)
    assert not result.warnings


def test_the_ground_state_of_a_transmon(packet):
    hamiltonian = '{ kinetic = "4*p_x^2", potential = "-20*cos(x)" }'
    settings = {**RING, "hamiltonian": hamiltonian, "initial": state("ground"), "time.end": 0.1}
    hold("the energy", packet(settings).series["energy"], mathieu_a(0, 10), 1e-3)


def test_a_thermal_ring(packet):
    energies = np.arange(-30, 31) ** 2 / 2
    weights = np.exp(-energies / 0.4)
    series = packet({**RING, "initial": state("thermal", temperature=0.4)}).series
    hold("the energy", series["energy"], energies @ weights / weights.sum(), 1e-5)


@pytest.mark.parametrize(
    ("initial", "energy"),
    [
        (state("wavefunction", psi="exp(2*i*x)"), 2),
        (state("wavefunction", psi="1"), 0),
        (state("ground"), 0),
    ],
)
def test_a_single_momentum(packet, initial, energy):
    result = packet({**RING, "initial": initial})
    hold("the energy", result.series["energy"], energy, 1e-6)
    assert result.frames["p_x"].size < 50


def test_a_sector_of_a_ring(packet):
    sectors = {"observables.custom": '{ first = "mod(x, 2*pi) < 1", half = "sin(x) > 0" }'}
    series = packet(
        {**RING, **sectors, "initial": state("wavefunction", psi="1 + exp(i*x)")}
    ).series
    turn = series["time"] / 2
    hold("first", series["first"], (1 + np.sin(1 - turn) + np.sin(turn)) / (2 * np.pi), 5e-4)
    hold("half", series["half"], 0.5 + np.sin(turn) / np.pi, 5e-4)


def test_a_packet_is_folded_onto_one_period(packet):
    settings = {**RING, "initial.center.p_x": 4, "observables.custom.wave": "cos(x)"}
    series = packet({**settings, "accuracy.tolerance": 1e-6}).series
    t = series["time"]
    hold("the wave", series["wave"], np.cos(2 + 4 * t) * np.exp(-(1 + t**2) / 4), 1e-6)


def test_a_ring_goes_on_from_its_snapshot(packet):
    settings = {**RING, "observables.custom.fringes": "cos(3*x)"}
    snapshot = packet({**settings, "initial": WAVES, "time.end": 1}).snapshots[-1]
    stored = {"initial": state("file", path=str(snapshot)), "time.start": 1}
    series = packet({**settings, **stored}).series
    hold("the fringes", series["fringes"], np.cos(4.5 * series["time"]) / 2, 1e-9)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"hamiltonian.potential": "x^2"}, "must repeat"),
        ({"hamiltonian.potential": "cos(x/2)"}, "must repeat"),
        ({"observables.custom.place": "x"}, "must repeat"),
        ({"grid.x": "{ periodic = true }"}, "give the period"),
        ({"grid.p_x.periodic": "true"}, "grid.p_x.periodic"),
        ({"initial": WAVES, "environment.momentum_diffusion": 0.1}, "start from a packet"),
    ],
)
def test_what_is_refused(packet, settings, words):
    assert words in packet({**RING, **settings}, status=2).stderr
