"""Displaced, correlated and excited states, close levels, and equilibrium in a magnetic field."""

import numpy as np
import pytest
from program import hold

BRIEF = {"time": {"end": 0.1}, "accuracy": {"tolerance": 1e-5}}
MORSE = "12*(1 - exp(-x/2))^2"


def first_row(result):
    return {name: np.ravel(values)[0] for name, values in result.series.items()}


@pytest.mark.parametrize("temperature", [0, 1])
def test_a_displaced_state(anywhere, temperature):
    initial = {"type": "thermal", "temperature": temperature, "center": {"x": 3, "p_x": -2}}
    row = first_row(anywhere(hamiltonian={"potential": "x^2/2"}, initial=initial, **BRIEF))
    variance = 0.5 / np.tanh(0.5 / temperature) if temperature else 0.5
    found = [row[name] for name in ("mean_x", "mean_p_x", "mean_x2", "mean_p_x2")]
    hold("the moments", found, [3, -2, 9 + variance, 4 + variance], 3e-5)


def test_a_covariance(anywhere, refusal):
    def start(covariance, **options):
        initial = {"type": "gaussian", "covariance": covariance}
        return anywhere(
            initial=initial, observables={"custom": {"both": "x*p_x"}}, **BRIEF, **options
        )

    row = first_row(start([[2, -1.2], [-1.2, "1/1"]]))
    hold(
        "the moments",
        [row["mean_x2"], row["both"], row["purity"]],
        [2, -1.2, 0.5 / 0.56**0.5],
        2e-5,
    )
    assert "uncertainty relation" in start([[1, 0.9], [0.9, 1]], status=1).stderr
    for covariance, words in {
        ((1, 2), (2, 1)): "not positive definite",
        ((1, 0.1), (0.2, 1)): "not symmetric",
        ((1, 0, 0), (0, 1, 0), (0, 0, 1)): "expected 2 rows",
        ((1, 0), (0,)): "a list of rows",
    }.items():
        assert words in refusal(
            initial={"type": "gaussian", "covariance": [*map(list, covariance)]}
        )


@pytest.mark.parametrize("level", [1, 4])
def test_the_levels_of_morses_potential(anywhere, level):
    initial = {"type": "ground", "level": level}
    result = anywhere(hamiltonian={"potential": MORSE}, initial=initial, **BRIEF)
    quanta = np.sqrt(6) * (level + 0.5)
    hold("the energy", result.series["energy"], quanta - quanta**2 / 48, 3e-5)
    hold("the purity", result.series["purity"], 1, 1e-5)
    assert not result.warnings


def test_a_level_in_a_plane(anywhere):
    row = first_row(
        anywhere(
            grid={axis: {"min": -6, "max": 6, "points": 32} for axis in ("x", "y", "p_x", "p_y")},
            hamiltonian={"potential": "(x^2 + y^2)/2 + 0.3*x*y"},
            initial={"type": "ground", "level": 2},
            time={"end": 0.01, "step": 0.01},
            accuracy={"tolerance": "off"},
        )
    )
    hold("the energy", row["energy"], 0.5 * 0.7**0.5 + 1.5 * 1.3**0.5, 1e-4)


def test_a_level_on_a_ring(anywhere):
    ring = {"x": {"min": "-pi", "max": "pi", "periodic": True}}
    initial = {"type": "ground", "level": 3}
    result = anywhere(grid=ring, hamiltonian={"potential": "-5*cos(x)"}, initial=initial, **BRIEF)
    hopping = np.eye(41, k=1) + np.eye(41, k=-1)
    levels = np.linalg.eigvalsh(np.diag(np.arange(-20, 21) ** 2 / 2) - 2.5 * hopping)
    hold("the energy", result.series["energy"], levels[3], 3e-5)


def lowest_level(potential):
    x = np.linspace(-9, 9, 256, endpoint=False)
    k = 2 * np.pi * np.fft.fftfreq(x.size, x[1] - x[0])
    kinetic = np.fft.ifft(k[:, None] ** 2 / 2 * np.fft.fft(np.eye(x.size), axis=0), axis=0).real
    return np.linalg.eigvalsh(kinetic + np.diag(potential(x)))[0]


@pytest.mark.parametrize(("distance", "tilt"), [(3, 0), (5, 0), (4, 1e-5)])
def test_the_ground_state_of_a_deep_double_well(on_cpu, distance, tilt):
    potential = f"(x^2 - {distance}^2)^2/(2*{distance}^2) + {tilt}*x"
    result = on_cpu(
        hamiltonian={"potential": potential}, initial={"type": "ground"}, time={"end": 0.1}
    )
    row = first_row(result)
    exact = lowest_level(lambda x: (x**2 - distance**2) ** 2 / (2 * distance**2) + tilt * x)
    hold("the energy", row["energy"], exact, 1e-3)
    hold("the purity", row["purity"], 1, 1e-3)
    assert row["mean_x"] == pytest.approx(-distance if tilt else 0, rel=0.05, abs=1e-3)


@pytest.mark.parametrize(("contact", "tilt"), [(0, 0), (4, 0), (4, 0.05)])
@pytest.mark.parametrize(("momentum", "box"), [(0, (-8, 13)), (0.7, (-10, 10))])
def test_deep_wells_share_one_phase(on_cpu, contact, tilt, momentum, box):
    """The ground state is positive but for its plane wave, wherever the momentum box lies."""
    shift = f"10*(p_x - {momentum})"
    result = on_cpu(
        grid={
            "x": {"min": -8, "max": 8, "points": 96},
            "p_x": {"min": box[0], "max": box[1], "points": 128},
        },
        hamiltonian={"potential": f"(x^2 - 25)^2/10 + {tilt}*x"},
        initial={"type": "ground", "center": {"p_x": momentum}},
        observables={"custom": {"real": f"cos({shift})", "imaginary": f"sin({shift})"}},
        time={"end": 0.001, "step": 0.001},
        accuracy={"tolerance": "off"},
        **({"mean_field": {"contact": contact}} if contact else {}),
    )
    row = first_row(result)
    hold("the imaginary part of the coherence", row["imaginary"], 0, 1e-6)
    assert 0.45 < row["real"] < 0.5  # It is 1/2 for equal wells of the same shape.


@pytest.mark.slow
@pytest.mark.parametrize("temperature", [0, 0.6])
def test_equilibrium_in_a_magnetic_field(anywhere, temperature):
    """Against the levels of Fock and Darwin."""
    positions, momenta = ({"min": -w, "max": w, "points": 24} for w in (4.6, 5.2))
    row = first_row(
        anywhere(
            grid={"x": positions, "y": positions, "p_x": momenta, "p_y": momenta},
            hamiltonian={"potential": "(x^2 + y^2)/2", "magnetic_field": 0.6},
            initial={"type": "thermal", "temperature": temperature},
            time={"end": 0.01, "step": 0.01},
            accuracy={"tolerance": 1e-2},
        )
    )
    frequencies = np.hypot(1, 0.3) + np.array([0.3, -0.3])
    each = frequencies / 2 / (np.tanh(frequencies / (2 * temperature)) if temperature else 1)
    hold("the energy", row["energy"], each.sum(), 1e-3)


@pytest.mark.parametrize(
    ("potential", "level", "words"),
    [
        ("(x^2 + y^2)/2", 1, "has the energy of its neighbour"),
        ("-1/cosh(x)^2", 2, "not bound"),
        ("x^2", [1, 2], "it is one number"),
    ],
)
def test_a_level_that_is_no_one_state_is_refused(refusal, potential, level, words):
    initial = {"type": "ground", "level": level}
    assert words in refusal(hamiltonian={"potential": potential}, initial=initial)


@pytest.mark.parametrize(
    ("potential", "level", "energy", "place"),
    [
        ("min(x^2/2, (x - 15)^2/2 + 0.3)", 1, 0.8, 15),
        ("min(x^2/2, (x - 15)^2/2 + 0.3)", 2, 1.5, 0),
        ("min(x^2/2, 2*(x - 12)^2 + 1)", 2, 2, 12),
        ("min(x^2/2, 2*(x - 12)^2 + 1)", 3, 2.5, 0),
    ],
)
def test_levels_count_over_all_wells(on_cpu, potential, level, energy, place):
    initial = {"type": "ground", "level": level}
    row = first_row(
        on_cpu(hamiltonian={"potential": potential}, initial=initial, time={"end": 0.1})
    )
    hold("the level", [row["energy"], row["mean_x"]], [energy, place], 1e-3)
