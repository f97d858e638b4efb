"""The gallery in configs/: each runs, is resolved on its grid, and shows what its comment says."""

import tomllib

import numpy as np
import pytest
from program import OFF, ROOT, hold, points
from scipy.integrate import solve_ivp
from scipy.signal import find_peaks

pytestmark = pytest.mark.slow

EXAMPLES = {path.stem: path for path in sorted(ROOT.glob("configs/*.toml"))}


def config_of(name):
    return tomllib.loads(EXAMPLES[name].read_text())


LINES = [name for name in EXAMPLES if "y" not in config_of(name).get("grid", {})]
PLANES = [name for name in EXAMPLES if name not in LINES]


@pytest.mark.parametrize("name", PLANES)
def test_a_short_run_on_fewer_points(run, name):
    counts = (80, 48, 32, 48) if name == "double_slit" else (48,)
    settings = {**OFF, **points(*counts), "time.end": 0.02, "output.snapshots": "false"}
    result = run(settings, config=EXAMPLES[name])
    if name != "double_slit":
        assert not result.warnings
        hold("the norm", result.series["norm"], 1, 1e-12)
    assert all("is too coarse" in warning for warning in result.warnings)
    assert result.series["energy"][-1] == pytest.approx(result.series["energy"][0], rel=1e-3)


def height_at_the_edges(frames):
    """Of every projection and its spectrum, as a fraction of the peak."""
    heights = []
    for name in (name for name in frames if name.startswith("w_")):
        for w in (frames[name], frames[name].swapaxes(1, 2)):
            spectrum = abs(np.fft.rfft(w))
            heights += [
                abs(w[..., [0, -1]]).max() / w.max(),
                spectrum[..., -2:].max() / spectrum.max(),
            ]
    return max(heights)


def check_oscillator(series, frames):
    hold("mean_x", series["mean_x"], 2 * np.cos(series["time"]), 1e-8)
    variance = np.cos(series["time"]) ** 2 / 8 + 2 * np.sin(series["time"]) ** 2
    hold("the variance", series["mean_x2"] - series["mean_x"] ** 2, variance, 1e-8)


def check_pulse(series, frames):
    assert series["time"][0] == -20
    hold("the energy", series["energy"][[0, -1]], [0.5, 0.5 + np.pi], 1e-3)


def check_release_and_recapture(series, frames):
    flight, noise = 2.37, 0.002
    caught = 0.5 + flight**2 / 4 + noise * flight**3 / 3
    hold("the energy", series["energy"][-1], caught + noise * 8, 2e-5)


def check_transmon(series, frames):
    """Against the Schrodinger equation in the charge basis."""
    up = np.eye(21, k=1)
    still = np.diag(4.0 * np.arange(-10, 11) ** 2) - 10 * (up + up.T)
    levels, states = np.linalg.eigh(still)

    def rate(t, psi):
        drive = 3.615 / 3 * np.exp(-((t / 3) ** 2)) * np.cos(11.555 * t)
        return -1j * (still + drive * (up - up.T) / 2j) @ psi

    psi = solve_ivp(rate, (-9, 9), states[:, 0] + 0j, "DOP853", rtol=1e-8, atol=1e-10).y[:, -1]
    expected = [levels[0], (psi.conj() @ still @ psi).real]
    hold("the energy", series["energy"][[0, -1]], expected, 0.014)
    assert series["energy"][-1] == pytest.approx(levels[1], abs=0.5)


def check_decohering_cat(series, frames):
    time = series["time"]
    exposure = time / 2 + np.sin(2 * time) / 4  # The integral of cos^2.
    hold("the fringes", series["fringes"], np.exp(-0.005 * 8**2 * exposure), 1e-4)
    assert series["purity"][-1] < 0.5 < 1 - (series["energy"][-1] - series["energy"][0])


def check_double_well(series, frames):
    assert series["energy"][0] == pytest.approx(1, abs=0.1)
    assert series["right"][[0, -1]].max() < 0.02
    assert series["right"][series["time"].size // 2] > 0.98


def check_thermalisation(series, frames):
    hold("equipartition", [series["mean_p_x2"][-1], series["virial"][-1]], 2, 2e-3)


def check_coupled_oscillators(series, frames):
    assert frames["purity_x"].min() == pytest.approx(0.5, abs=0.02)
    assert series["quanta_y"][-1] > 1.45
    fast, slow = (np.cos(np.sqrt(1 + coupling) * series["time"]) for coupling in (0.25, -0.25))
    hold(
        "the beats",
        [series["mean_x"], series["mean_y"]],
        [(fast + slow) / 2, (fast - slow) / 2],
        0.01,
    )


def check_kerr_cat(series, frames):
    """Against Milburn and Holmes's mean amplitude of a damped Kerr oscillator."""
    time, rate = series["time"], 0.03 + 1j
    exponent = -0.015 * time - 2.5**2 / 2 * 1j * (1 - np.exp(-rate * time)) / rate
    hold("the mean", series["mean_x"] + 1j * series["mean_p_x"], 2.5 * np.exp(exponent), 2e-3)
    assert frames["negativity"][50] > 0.15
    assert series["survival"][-1] == pytest.approx(2 / 3, abs=0.05)


def check_kicked_rotor(series, frames):
    """Against the map of the wavefunction, until the noise sets in."""
    angles, levels = np.arange(256) * np.pi / 128, np.fft.fftfreq(256, 1 / 256)
    psi, energies = np.ones(256), []
    for _ in range(40):
        psi = np.fft.ifft(np.fft.fft(psi) * np.exp(-1.1j * levels**2))
        psi *= np.exp(-5j * np.cos(angles) / 2.2)
        energies.append(abs(np.fft.fft(psi) / 256) ** 2 @ (2.2 * levels) ** 2 / 2)
    hold("the energy", series["energy"][1:41], energies, 0.08)
    assert max(energies) < 30 < series["energy"][-1] / 2


def check_levitated_particle(series, frames):
    flight = series["time"] <= series["time"][-1] / 2
    spread = 1 + (2e5 * np.pi * series["time"][flight]) ** 2
    hold("the expansion", series["mean_x2"][flight] / series["mean_x2"][0] / spread, 1, 0.01)
    density = frames["w_x_p_x"][-1].sum(axis=1)
    assert find_peaks(density, prominence=0.02 * density.max())[0].size >= 2


def check_vibrational_spectrum(series, frames):
    """Morse's levels give the lines from 0 to 1 and from 1 to 2."""
    omega = 1.028 * np.sqrt(2 * 0.1745 / 918.1)
    lines = omega - omega**2 / (2 * 0.1745) * np.array([2, 1])
    frequencies = np.arange(0.016, 0.021, 1e-5)
    signal = (series["dipole_real"] + 1j * series["dipole_imag"]) * np.hanning(series["time"].size)
    spectrum = abs(np.exp(1j * np.outer(frequencies, series["time"])) @ signal)
    peaks = find_peaks(spectrum, height=0.2 * spectrum.max())[0]
    hold("the lines", frequencies[peaks], lines, 3e-5)


def check_two_stream(series, frames):
    hold("the energy", series["energy"] - series["energy"][0], 0.003 * series["time"], 1e-3)
    assert series["interaction_energy"].max() > 50 * series["interaction_energy"][0]


def check_warm_condensate(series, frames):
    hold("Kohn's mode", series["mean_x"], 1 - np.cos(series["time"]), 1e-3)
    breaths = series["time"][find_peaks(series["width"])[0]]
    assert np.sqrt(3) < 2 * np.pi * breaths.size / breaths[-1] < 1.95


def check_henon_heiles(series, frames):
    hold("the energy", series["energy"], series["energy"][0], 1e-4)
    assert frames["negativity"][-1] > 0.01


def check_henon_heiles_classical(series, frames):
    hold("the energy", series["energy"], series["energy"][0], 1e-4)
    assert frames["negativity"].max() < 1e-3


def check_cyclotron(series, frames):
    time = series["time"]
    orbit = -2 * np.exp(-1j * time) - 0.2j * time
    hold("the cycloid", series["mean_x"] + 1j * series["mean_y"], orbit, 5e-3)
    hold("the width", series["mean_x2"] - series["mean_x"] ** 2, 1, 1e-3)


def check_particle_and_bath(series, frames):
    assert frames["negativity"][0] > 0.2
    assert frames["negativity"][frames["time"] > 15].max() < 1e-3
    hold("the quanta", [series["quanta_x"][-1], series["quanta_y"][-1]], 0.33, 0.07)


def check_decoherence_sweep(series, frames):
    """Its base values. tests/cli/test_sweep_results.py has the sweep."""
    rate = -np.log(series["fringes"][-1] / series["fringes"][0]) / series["time"][-1]
    hold("the rate", rate / (0.05**2 * 8**2 / 2), 1, 1e-4)


def check_double_slit(series, frames):
    """Against the wavefunction, with the same splitting on a wider box."""
    line = np.arange(-96, 96) / 4
    x, y = np.ix_(line, line)
    k_x, k_y = np.ix_(*2 * [2 * np.pi * np.fft.fftfreq(line.size, 0.25)])
    closed = np.expm1(-(((y - 2.5) / 1.6) ** 2)) * np.expm1(-(((y + 2.5) / 1.6) ** 2))
    potential = 6 * np.exp(-(((x + 2) / 1.3) ** 2)) * closed
    absorption = 6 * (2 + np.tanh((abs(x) - 12.5) / 1.2) + np.tanh((abs(y) - 12.5) / 1.2))
    half_kick = np.exp(-0.01 * (1j * potential + absorption / 2))
    drift = np.exp(-0.01j * (k_x**2 + k_y**2))
    psi = np.exp(-(((x + 7.5) / 2.4) ** 2) - (y / 4.4) ** 2 + 2.5j * x)
    psi /= np.linalg.norm(psi) * 0.25
    for _ in range(400):
        psi = half_kick * np.fft.ifft2(drift * np.fft.fft2(half_kick * psi))
    density = abs(psi[32:-32, 32:-32]) ** 2
    hold(
        "the pattern over its peak",
        frames["w_x_y"][-1] / density.max(),
        density / density.max(),
        1e-3,
    )
    hold("the norm", series["norm"][-1], density.sum() / 16, 1e-5)


@pytest.mark.parametrize(
    "name", [*LINES, *(pytest.param(name, marks=pytest.mark.gpu) for name in PLANES)]
)
def test_the_whole_run(run, name):
    settings = {
        "compute.propagator": "cpu" if name in LINES else "fused",
        "output.snapshots": "false",
    }
    result = run(settings, config=EXAMPLES[name])
    assert not result.warnings
    print(result.stdout)
    if "p_x" in config_of(name).get("grid", {}):
        hold("the edges", height_at_the_edges(result.frames), 0, 1e-4)
    globals()[f"check_{name}"](result.series, result.frames)
