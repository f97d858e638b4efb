"""The states that are written as expressions, and mixtures."""

import re

import numpy as np
import pytest
from program import box, hold, line, points, state

STILL = {"hamiltonian.kinetic": 0, "time.end": 0.1}


def wavefunction(psi):
    return {"initial": state("wavefunction", psi=psi), **STILL}


@pytest.mark.parametrize("counts", [(96, 128), (95, 125)])
def test_a_moving_cat(solve_line, counts):
    hbar, momentum = 0.7, 1.5
    psi = f"1e200*(exp(-(x - 2)^2/2) + i*exp(-(x + 2)^2/2))*exp(i*{momentum}*x/hbar)"
    result = solve_line(
        {
            **line(9, counts[0], 7, counts[1]),
            "grid.p_x.min": -4,
            "hamiltonian.hbar": hbar,
            **wavefunction(psi),
        }
    )
    assert not result.warnings
    x, p = result.mesh
    k = (p - momentum) / hbar
    packets = np.exp(-((x - 2) ** 2)) + np.exp(-((x + 2) ** 2))
    expected = (packets - 2 * np.exp(-(x**2)) * np.sin(4 * k)) * np.exp(-(k**2))
    hold("W of the cat", result.final_state, expected / (2 * np.pi * hbar), 1e-13)


def test_a_vortex(solve):
    result = solve(wavefunction("hypot(x, y)*exp(i*atan2(y, x) - (x^2 + y^2)/2)"))
    assert not result.warnings
    x, y, p_x, p_y = result.mesh
    radius, spin = x**2 + y**2 + p_x**2 + p_y**2, x * p_y - y * p_x
    expected = (radius + 2 * spin - 1) * np.exp(-radius) / np.pi**2
    hold("W of the vortex", result.final_state, expected, 1e-7)
    hold("its angular momentum", result.series["angular_momentum"], 1, 1e-6)


def test_an_entangled_state(solve):
    """For exp(-(x^2 + y^2)/2 - c x y), each reduced state has the purity sqrt(1 - c^2)."""
    result = solve({**points(32, 32, 64, 64), **wavefunction("exp(-(x^2 + y^2)/2 - 0.4*x*y)")})
    assert not result.warnings
    hold("the reduced purity", result.frames["purity_x"], np.sqrt(1 - 0.4**2), 1e-9)
    hold("the purity", result.series["purity"], 1, 1e-9)


def test_a_wigner_function_is_taken_as_written(solve_line):
    result = solve_line({**STILL, "initial": state("wigner", w="7*exp(-(x - p_x)^2/2 - p_x^2)")})
    assert not result.warnings
    x, p = result.mesh
    expected = np.exp(-((x - p) ** 2) / 2 - p**2) / (np.pi * 2**0.5)
    hold("W", result.final_state, expected, 1e-10)


def test_a_mixture_normalises_each_state_before_it_weighs_it(solve_line):
    parts = [
        state("oscillator", omega=1, weight=2),
        state("wavefunction", psi="50*x*exp(-x^2/2)"),
        state("wigner", w="(2*(x^2 + p_x^2)^2 - 4*(x^2 + p_x^2) + 1)*exp(-x^2 - p_x^2)/9"),
    ]
    result = solve_line({"hamiltonian.potential": "x^2/2", "initial": f"[{', '.join(parts)}]"})
    assert not result.warnings
    hold("the energy", result.series["energy"][0], 0.5 / 2 + 1.5 / 4 + 2.5 / 4, 1e-12)
    hold("the purity", result.series["purity"], 1 / 4 + 2 / 16, 1e-12)
    again = solve_line(config=result.directory / "config.toml")
    assert (again.final_state == result.final_state).all()


def test_a_cat_whose_fringes_the_grid_drops_gives_a_warning_with_a_remedy_that_works(solve_line):
    cat = {**line(14, 96, 6, 32), **wavefunction("exp(-(x - 8)^2/2) + exp(-(x + 8)^2/2)")}
    result = solve_line(cat)
    assert result.series["purity"][0] == pytest.approx(0.5, abs=1e-3)
    (warning,) = result.warnings
    needed = re.search(r"raise grid.p_x.points to about (\d+)", warning)[1]
    mended = solve_line({**cat, "grid.p_x.points": needed})
    assert not mended.warnings
    hold("the purity", mended.series["purity"], 1, 1e-9)


def test_momentum_outside_the_box_is_refused(solve_line):
    """It would fold back to p_x = 0, with a perfect norm, purity and edge."""
    message = solve_line(wavefunction("exp(-x^2/2 + 16*i*x)"), status=2).stderr
    assert re.search("p_x = 16, which lies outside the box\n.*widen grid.p_x .* max = 20", message)


@pytest.mark.parametrize(
    ("initial", "remedy"),
    [
        (state("wavefunction", psi="exp(-x^2/2)*(1 + 0.1*exp(16*i*x))"), "widen grid.p_x"),
        (state("wavefunction", psi="exp(-x^2/2)*cos(15*x)"), "grid.p_x|grid.x.points"),
        (state("wavefunction", psi="exp(-x^2/2 + 6*i*x)"), "widen grid.p_x"),
        (state("wavefunction", psi="exp(-(x - 7)^2/2)"), "widen grid.x"),
        (state("wavefunction", psi="exp(-x^2/2) + exp(-(x - 13)^2/2)"), "widen grid.x"),
        (state("wigner", w="exp(-x^2/20 - p_x^2)"), "widen grid.x"),
        (state("wigner", w="exp(-x^2/3 - 20*p_x^2)"), "raise grid.p_x.points"),
        (state("wigner", w="exp(-x^2 - p_x^2)*(1 + cos(24*p_x)/9)"), "raise grid.p_x.points"),
        (state("wigner", w="exp(-x^2 - p_x^2)*(1 + cos(47*x)/9)"), "raise grid.x.points"),
        (state("wigner", w="exp(-2*x^2 - p_x^2)"), "purity 1.414, so it is no quantum state"),
        (
            f"[{state('oscillator', omega=1)}, {state('oscillator', omega=0.1)}]",
            "initial.1: .*grid",
        ),
    ],
)
def test_a_doubtful_state_gives_a_warning(solve_line, initial, remedy):
    assert re.search(remedy, "\n".join(solve_line({**STILL, "initial": initial}).warnings))


def test_fringes_that_only_a_joint_projection_shows_are_checked(run):
    w = "exp(-x^2 - y^2 - p_x^2/2 - p_y^2/2)*(1 + cos(7*(p_x + p_y))/4)"
    result = run({**box(7, ["p_x", "p_y"]), **STILL, "initial": state("wigner", w=w)})
    assert "raise grid.p_y.points" in result.stderr


@pytest.mark.parametrize(
    ("initial", "message"),
    [
        (state("wavefunction", psi="0*x"), "initial.psi: psi is 0 at every point"),
        (state("wavefunction", psi="exp(-x^2)/x"), "initial.psi: psi is not finite at x = 0"),
        (state("wavefunction", psi="sqrt(81 - x^2)*exp(-x^2)"), "psi is not finite .* beyond"),
        (state("wigner", w="x*exp(-x^2 - p_x^2)"), "initial.w: .* cannot be normalised"),
        (state("wigner", w="-exp(-x^2 - p_x^2)"), "initial.w: .* cannot be normalised"),
        (state("wigner", w="1/hypot(x, p_x)"), "initial.w: W is not finite at x = 0, p_x = 0"),
    ],
)
def test_what_is_no_state_is_refused(solve_line, initial, message):
    result = solve_line({"initial": initial}, status=2)
    assert re.search(message, result.stderr)
    assert not result.directory.exists()
