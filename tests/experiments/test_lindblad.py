"""Jump operators, rates that change, and Hamiltonians that mix positions and momenta."""

import fock
import numpy as np
import pytest
from program import AXES, hold
from scipy.integrate import solve_ivp

LOSS = "(x + i*p_x)/sqrt(2)"
TRAP = {"potential": "x^2/2"}
OFF = {"tolerance": "off"}


def square(half_width, points, axes=("x", "p_x")):
    return {axis: {"min": -half_width, "max": half_width, "points": points} for axis in axes}


def random_system(seed, names, in_time):
    """A config, and the exact means and second moments at any times."""
    random, n = np.random.default_rng(seed), len(names)
    energy = np.eye(n) + 0.12 * (lambda a: a + a.T)(random.normal(size=(n, n)))
    push, start = 0.2 * random.normal(size=n), 0.6 * random.normal(size=n)
    vectors = 0.15 * (random.normal(size=(2, n + 1)) + 1j * random.normal(size=(2, n + 1)))
    covariance = (lambda a: 0.55 * np.eye(n) + a @ a.T)(0.15 * random.normal(size=(n, n)))
    form = np.kron([[0, 1], [-1, 0]], np.eye(n // 2))

    def linear(vector):
        terms = zip(vector, [*names, "1"], strict=False)
        return " + ".join(f"({c.real} + {c.imag}*i)*{z}".replace(" + 0.0*i", "") for c, z in terms)

    quadratic = " + ".join(f"{z}*({linear(row)})/2" for z, row in zip(names, energy, strict=True))
    tables = {
        "hamiltonian": {
            "kinetic": "0",
            "mixed": f"{quadratic} + {linear(push)}" + " + 0.2*sin(2*t)*x*p_x" * in_time,
        },
        "environment": {
            "jumps": [
                {"operator": linear(vectors[0]), "rate": "1 + cos(3*t)" if in_time else 1},
                {"operator": linear(vectors[1])},
            ]
        },
        "initial": {
            "type": "gaussian",
            "center": dict(zip(names, start.tolist(), strict=True)),
            "covariance": covariance.tolist(),
        },
        "observables": {
            "custom": {f"m_{a}_{b}": f"{a}*{b}" for a in names for b in names if a < b}
        },
    }

    def rate(t, flat):
        mean, second = flat[:n], flat[n:].reshape(n, n)
        now = energy.copy()
        now[[0, n // 2], [n // 2, 0]] += 0.2 * np.sin(2 * t) * in_time
        rates = [1 + np.cos(3 * t) * in_time, 1]
        gram = sum(r * np.outer(v.conj(), v) for r, v in zip(rates, vectors, strict=True))
        drift = form @ (now + gram[:n, :n].imag)
        force = form @ (push + gram[:n, n].imag)
        change = drift @ second + np.outer(force, mean) + form @ gram[:n, :n].real @ form.T / 2
        return np.r_[drift @ mean + force, (change + change.T).ravel()]

    def exact(times):
        first = np.r_[start, (covariance + np.outer(start, start)).ravel()]
        found = solve_ivp(rate, times[[0, -1]], first, "DOP853", times, rtol=1e-11, atol=1e-13).y
        second = found[n:].reshape(n, n, -1)
        moments = {f"mean_{a}": found[i] for i, a in enumerate(names)}
        moments |= {f"mean_{a}2": second[i, i] for i, a in enumerate(names)}
        pairs = ((i, a, j, b) for i, a in enumerate(names) for j, b in enumerate(names) if a < b)
        return moments | {f"m_{a}_{b}": second[i, j] for i, a, j, b in pairs}

    return tables, exact


def largest_error(result, exact):
    series = result.series
    return max(abs(series[name] - values).max() for name, values in exact(series["time"]).items())


@pytest.mark.parametrize(("seed", "in_time"), [(0, False), (1, False), (2, True)])
def test_random_linear_systems_on_a_line(anywhere, seed, in_time):
    tables, exact = random_system(seed, ["x", "p_x"], in_time)
    result = anywhere(**tables, accuracy={"tolerance": 1e-5})
    hold("the moments", largest_error(result, exact), 0, 1e-5)


@pytest.mark.slow
def test_a_random_linear_system_in_a_plane(on_cpu):
    tables, exact = random_system(0, list(AXES), False)
    time = {"end": 0.6, "step": 0.15, "order": 4}
    result = on_cpu(**tables, grid=square(6, 30, AXES), time=time, accuracy=OFF)
    hold("the moments", largest_error(result, exact), 0, 1e-4)


@pytest.mark.gpu
@pytest.mark.parametrize(("seed", "in_time"), [*((n, False) for n in range(4)), (4, True)])
def test_random_linear_systems_in_a_plane(on_cpu, seed, in_time):
    tables, exact = random_system(seed, list(AXES), in_time)
    result = on_cpu(**tables, accuracy={"tolerance": 1e-4}, propagator="auto")
    hold("the moments", largest_error(result, exact), 0, 1e-4)


@pytest.mark.parametrize("kinetic", ["p_x^2/2", "0"])
def test_photon_loss_keeps_a_quantum_state_and_reaches_the_vacuum(anywhere, kinetic):
    result = anywhere(
        hamiltonian={"kinetic": kinetic, "potential": "0" if kinetic == "0" else "x^2/2"},
        environment={"jumps": [{"operator": LOSS, "rate": 0.5}]},
        initial={"type": "oscillator", "omega": 1, "level": 2},
        time={"end": 30},
        accuracy={"tolerance": 1e-5},
    )
    series = result.series
    left = np.exp(-series["time"] / 2)
    hold("the photons", (series["mean_x2"] + series["mean_p_x2"] - 1) / 2, 2 * left, 2e-5)
    binomial = left**4 + (2 * left * (1 - left)) ** 2 + (1 - left) ** 4
    hold("the purity", series["purity"], binomial, 1e-5)
    assert series["purity"].max() <= 1 + 1e-9
    assert series["purity"][-1] > 1 - 1e-5


def test_a_loss_far_from_the_origin(on_cpu):
    result = on_cpu(
        hamiltonian={"kinetic": "0", "potential": "-2*x"},
        environment={"jumps": [{"operator": LOSS, "rate": 0.1}]},
        initial={"type": "oscillator", "omega": 1, "center": {"x": 1, "p_x": 40}},
        accuracy={"tolerance": 1e-6},
    )
    series = result.series
    hold("mean_x", series["mean_x"], np.exp(-series["time"] / 20), 1e-6)
    hold("mean_p_x", series["mean_p_x"], 40, 1e-5)
    hold("the purity", series["purity"], 1, 1e-6)


X, P = fock.quadratures(50)
OSCILLATOR = (X @ X + P @ P) / 2
LOWERING = (X + 1j * P) / np.sqrt(2)
SYSTEMS = {
    "weak loss": (
        {"environment": {"jumps": [{"operator": LOSS, "rate": 0.1}]}},
        0,
        lambda t: [0.1**0.5 * LOWERING],
    ),
    "a loss and a squeezing that change": (
        {
            "hamiltonian": {**TRAP, "mixed": "0.2*cos(t)*x*p_x"},
            "environment": {"jumps": [{"operator": f"exp(2*i*t)*{LOSS}", "rate": "0.3*sin(t)^2"}]},
        },
        lambda t: 0.2 * np.cos(t) * fock.weyl(X, P, 1, 1),
        lambda t: [0.3**0.5 * np.sin(t) * LOWERING],
    ),
    "odd terms": (
        {"hamiltonian": {**TRAP, "mixed": "(x^2*p_x^2 + t*x^3*p_x/4 - x*p_x^2 + x^4 + p_x^4)/50"}},
        lambda t: (ODD[0] + t * ODD[1]) / 50,
        lambda t: [],
    ),
    "a jump in the momenta": (
        {"environment": {"jumps": [{"operator": "exp(-i*p_x/2) + sin(p_x)/2", "rate": "t/4"}]}},
        0,
        lambda t: [(t / 4) ** 0.5 * OF_MOMENTUM],
    ),
}
ODD = [
    fock.weyl(X, P, 2, 2) - fock.weyl(X, P, 1, 2) + fock.weyl(X, P, 4, 0) + fock.weyl(X, P, 0, 4),
    fock.weyl(X, P, 3, 1) / 4,
]
OF_MOMENTUM = fock.function_of(P, lambda p: np.exp(-0.5j * p) + np.sin(p) / 2)


def reference(name):
    _, mixed, jumps = SYSTEMS[name]

    def energy(t):
        return OSCILLATOR + (mixed(t) if mixed else 0)

    return fock.evolve(fock.coherent(50, 1.5, 0), [0, 1, 2], energy, jumps), energy


@pytest.mark.parametrize("name", SYSTEMS)
def test_against_a_fock_basis(anywhere, name):
    result = anywhere(**{"hamiltonian": TRAP, **SYSTEMS[name][0]}, accuracy={"tolerance": 1e-5})
    states, energy = reference(name)
    series = result.series
    rows = [0, series["time"].size // 2, -1]
    for quantity, operator in {"mean_x": X, "mean_p_x": P, "mean_x2": X @ X}.items():
        hold(quantity, series[quantity][rows], fock.mean(operator, states).real, 3e-5)
    hold("the energy", series["energy"][-1], fock.mean(energy(2), states)[-1].real, 3e-5)
    hold("the purity", series["purity"][rows], np.einsum("tij,tji->t", states, states).real, 1e-5)
    for axis, drive in {"x": "velocity_x", "p_x": "force_x"}.items():
        slope = np.gradient(series[f"mean_{axis}"], series["time"])
        expected = series[drive] + series.get(f"jump_drift_{axis}", 0)
        hold(f"Ehrenfest's theorem for {axis}", slope[1:-1], expected[1:-1], 2e-3)


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.parametrize("order", [2, 4])
def test_the_order(on_cpu, name, order):
    expected = fock.mean(X @ X, reference(name)[0])[-1].real

    def error(steps):
        time = {"end": 2, "step": 2 / steps, "order": order}
        tables = {"hamiltonian": TRAP, **SYSTEMS[name][0]}
        result = on_cpu(**tables, grid=square(10, 96), time=time, accuracy=OFF)
        return abs(result.series["mean_x2"][-1] - expected)

    assert np.log2(error(8) / error(16)) > order - 0.35


@pytest.mark.slow
def test_two_modes_with_radiation_pressure_and_a_cross_kerr_term(anywhere):
    size = 12
    x, p = fock.quadratures(size)
    n = (x @ x + p @ p) / 2
    unit = np.eye(size)
    energy = np.kron(n, unit) + np.kron(unit, n) + 0.15 * np.kron(n, x) + 0.1 * np.kron(n, n)
    start = np.kron(fock.coherent(size, 0.8, 0), fock.coherent(size, 0, 0.5))
    states = fock.evolve(start, [0, 0.5], lambda t: energy)
    result = anywhere(
        parameters={"n": "(x^2 + p_x^2)/2"},
        grid=square(6, 30, AXES),
        hamiltonian={"potential": "(x^2 + y^2)/2", "mixed": "0.15*n*y + 0.05*n*(y^2 + p_y^2)"},
        initial={"type": "oscillator", "omega": 1, "center": {"x": 0.8, "p_y": 0.5}},
        time={"end": 0.5, "step": 0.25, "order": 4},
        accuracy=OFF,
    )
    for name, operator in {"mean_p_x": np.kron(p, unit), "mean_p_y": np.kron(unit, p)}.items():
        hold(name, result.series[name][-1], fock.mean(operator, states)[-1].real, 1e-4)


def test_every_coefficient_of_the_bath_may_change(anywhere):
    def rate(t, moments):
        xx, xp, pp = moments
        gamma, kt = 0.4 * (t > 0.77) + 0.1 * t, 2 + np.sin(t)
        return [2 * xp + 0.04 * t, pp - xx - gamma * xp, -2 * xp - 2 * gamma * (pp - kt) + 0.2 * t]

    environment = {
        "friction": "0.4*(t > 0.77) + 0.1*t",
        "temperature": "2 + sin(t)",
        "momentum_diffusion": "0.1*t",
        "position_diffusion": "0.02*t",
        "absorption": "t^2",
    }
    series = anywhere(
        hamiltonian=TRAP, environment=environment, accuracy={"tolerance": 1e-5}
    ).series
    exact = solve_ivp(rate, (0, 2), [2.75, 0, 0.5], t_eval=series["time"], rtol=1e-11, atol=1e-12).y
    hold("the moments", [series["mean_x2"], series["mean_p_x2"]], exact[[0, 2]], 2e-5)
    hold("the norm", series["norm"], np.exp(-(series["time"] ** 3) / 3), 1e-6)


def test_classical_dynamics_takes_the_drift_and_the_diffusion_of_a_jump(on_cpu):
    series = on_cpu(
        hamiltonian={"dynamics": "classical", "hbar": 0.5},
        environment={"jumps": [{"operator": "exp(2*i*x)", "rate": 0.3}]},
    ).series
    hold("mean_p_x", series["mean_p_x"], 0.3 * series["time"], 1e-5)
    hold(
        "the variance",
        series["mean_p_x2"] - series["mean_p_x"] ** 2,
        0.25 + 0.3 * series["time"],
        1e-4,
    )


def test_a_jump_damps_a_landau_orbit(on_cpu):
    series = on_cpu(
        grid=square(6, 24, AXES),
        hamiltonian={"magnetic_field": 1},
        environment={"jumps": [{"operator": "(p_x + i*p_y)/sqrt(2)", "rate": 0.4}]},
        initial={"type": "oscillator", "omega": 0.7, "center": {"p_x": 0.7}},
        time={"end": 0.6, "step": 0.15, "order": 4},
        accuracy=OFF,
    ).series
    orbit = 0.7 * np.exp((-1j - 0.2) * series["time"])
    hold("the momentum", series["mean_p_x"] + 1j * series["mean_p_y"], orbit, 2e-4)


RING = {"x": {"min": 0, "max": "2*pi", "periodic": True}}


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"environment": {"jumps": [{"operator": "(x + i*p_x)^2"}]}}, "jumps.0.operator: an oper"),
        ({"environment": {"jumps": [{"operator": "x", "rate": -1}]}}, "0 or more"),
        ({"environment": {"jumps": [{"operator": "x", "rate": "1 - t"}]}}, "negative at t = 1.0"),
        ({"environment": {"jumps": [{"rate": 1}]}}, "operator: this key is missing"),
        ({"environment": {"jumps": [{"operator": "x*cos(t) + p_x*sin(t)"}]}}, "turns with t"),
        ({"environment": {"jumps": [{"operator": "sqrt(x)"}]}}, "not finite"),
        ({"environment": {"friction": "-(abs(t - 1.2345) < 1e-4)"}}, "friction: this is negative"),
        ({"environment": {"friction": "x"}}, "use only t"),
        ({"environment": {"jumps": [{"operator": LOSS}]}, "grid": RING}, "grows with x"),
        ({"hamiltonian": {"mixed": "cos(x)*p_x"}}, "only a polynomial"),
        ({"hamiltonian": {"mixed": "x^7*p_x^6"}}, "up to 12"),
        ({"hamiltonian": {"mixed": "x*p_x"}, "grid": RING}, "must repeat"),
        ({"hamiltonian": {"mixed": "x*p_y", "magnetic_field": 1}}, "canonical momenta"),
        ({"hamiltonian": {"potential": "y^2", "magnetic_field": "t"}}, "induces a force"),
        ({"hamiltonian": {**TRAP, "mixed": "x*p_x"}, "initial": {"type": "ground"}}, "(t > 0)"),
    ],
)
def test_what_the_method_cannot_do_is_refused(refusal, tables, words):
    assert words in refusal(**tables)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("recoil", "rate", "grid"),
    [(12, 0.01, {}), (20, 1e-4, {}), (12, 0.01, {"x": 6, "p_x": 16})],
)
def test_a_rare_large_recoil(on_cpu, recoil, rate, grid):
    """It is a steady force, and a diffusion. The scale of the energy is over 2."""
    series = on_cpu(
        grid={axis: {"min": -w, "max": w, "points": 10 * w} for axis, w in grid.items()},
        hamiltonian=TRAP,
        environment={"jumps": [{"operator": f"exp({recoil}*i*x)", "rate": rate}]},
        initial={"type": "oscillator", "omega": 1},
        time={"end": 1, "step": 0.1},
    ).series
    time, force = series["time"], rate * recoil
    hold("mean_x", series["mean_x"], force * (1 - np.cos(time)), 1e-3)
    energy = 0.5 + force * recoil / 2 * time + force**2 * (1 - np.cos(time))
    hold("the energy", series["energy"], energy, 2e-3)


def test_a_loss_towards_a_far_point(on_cpu):
    result = on_cpu(
        hamiltonian={"kinetic": "0", "mixed": "((x - 1000)^2 + (p_x + 300)^2)/2"},
        environment={"jumps": [{"operator": "(x - 1000 + i*(p_x + 300))/sqrt(2)", "rate": 0.4}]},
        initial={"type": "oscillator", "omega": 1, "center": {"x": 1001, "p_x": -300}},
    )
    series = result.series
    assert np.ptp(result.frames["x"]) < 12
    hold("mean_x", series["mean_x"] - 1000, np.exp((1j - 0.2) * series["time"]).real, 1e-3)
