"""All the terms together: in sweeps, across kills, in the report and in Python."""

import itertools
import shutil
import signal

import numpy as np
import pytest
import xarray
from program import hold, invoke
from reports import charts_of, data_of
from stored import STOP_AT_ONCE, assert_same_results, with_fault
from sweeps import Sweep

import wigner_sim

pytestmark = pytest.mark.slow

LINE = np.linspace(-12, 12, 97)
COMMON = {
    "parameters": {"rate": 0.1},
    "grid": {axis: {"min": -8, "max": 8, "points": 48} for axis in ("x", "p_x")},
    "tables": {"well": {"path": "well.txt"}},
    "hamiltonian": {"potential": "well(x)", "mixed": "0.1*t*x*p_x + 0.005*x^2*p_x^2"},
    "environment": {
        "friction": "0.2*t",
        "temperature": "2 + t",
        "jumps": [
            {"operator": "(x + i*p_x)/sqrt(2)", "rate": "rate"},
            {"operator": "exp(0.3*i*x)", "rate": "t"},
        ],
    },
    "events": [{"time": 0.14, "kick": "0.3*sin(x)"}],
    "time": {"end": 0.3, "step": 0.1},
}
KINDS = {
    "two times": {
        **COMMON,
        "observables": {"survival": True, "correlations": {"c": {"later": "x", "earlier": "p_x"}}},
    },
    "a mean field": {**COMMON, "mean_field": {"contact": "1 + t", "pair": "rate*exp(-x^2)"}},
}
PROPAGATORS = ["cpu", *(pytest.param(n, marks=pytest.mark.gpu) for n in ("cufft", "fused"))]
each_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture(autouse=True)
def _table(tmp_path):
    np.savetxt(tmp_path / "well.txt", np.c_[LINE, LINE**2 / 2])


@each_kind
@pytest.mark.parametrize("order", [2, 4])
def test_a_stop_after_each_step(anywhere, tmp_path, kind, order):
    tables = {**KINDS[kind], "time": {**COMMON["time"], "order": order}}
    tables["accuracy"] = {"tolerance": "off" if order == 2 else 1e-3}
    unbroken = anywhere(**tables).directory
    for _ in range(2):
        anywhere(*STOP_AT_ONCE, directory=tmp_path / "stopped", status=75, **tables)
    resumed = anywhere("--resume", directory=tmp_path / "stopped", **tables).directory
    assert_same_results(resumed, unbroken, 1e-13)


@each_kind
def test_a_kill_at_any_change_to_the_directory(on_cpu, write, tmp_path, kind):
    tables = {**KINDS[kind], "output": {"checkpoint_minutes": 1e-9}}
    tables["compute"] = {"propagator": "cpu"}
    unbroken = on_cpu(**tables).directory
    for change in itertools.count(1, 2):
        command = ["run", write(**tables), "--output", tmp_path / "killed", "--resume"]
        if invoke(*command, env=with_fault(KILL_AT_CHANGE=change)).returncode != -signal.SIGKILL:
            break
        assert invoke(*command).returncode == 0
        assert_same_results(tmp_path / "killed", unbroken, 1e-13)
        shutil.rmtree(tmp_path / "killed")
    assert change > 10


@each_kind
@pytest.mark.parametrize("name", PROPAGATORS)
def test_a_sweep_has_the_runs_that_are_made_alone(write, tmp_path, kind, name):
    rates = [round(0.1 + 0.01 * n, 2) for n in range(40 if name == "fused" else 3)]
    base = write(**KINDS[kind]).read_text()
    sweep = Sweep(tmp_path, f"parameters.rate = {rates}", {"compute.propagator": name}, base)
    assert ("32 at a time" in sweep().stderr) == (name == "fused")
    series = "c_real" if kind == "two times" else "interaction_energy"
    for run in (0, len(rates) - 1):
        alone = sweep.assert_run_is_as_alone(run, {"parameters.rate": rates[run]})
        assert list(sweep.results()[series][run]) == list(alone.series[series])


def test_a_sweep_does_not_go_on_with_another_table(write, tmp_path):
    sweep = Sweep(tmp_path, "parameters.rate = [0.1, 0.2]", base=write(**COMMON).read_text())
    sweep("--max-walltime=0", status=75)
    np.savetxt(tmp_path / "well.txt", np.c_[LINE, LINE**2])
    assert "well" in sweep("--resume", status=2).stderr


@each_kind
def test_the_ehrenfest_check(on_cpu, kind):
    result = on_cpu(**{**KINDS[kind], "time": {"end": 0.3, "step": 0.005}})
    charts = charts_of(data_of(result.directory))
    for mean in ("x", "p_{x}"):
        measured, predicted = (curve["y"] for curve in charts[f"d⟨{mean}⟩/dt"]["curves"])
        assert 1 <= np.isnan(measured).sum() <= 3
        hold("the rate", np.nan_to_num(measured - predicted), 0, 1e-4)


def test_the_spectrum_of_a_damped_oscillator(on_cpu):
    """A Lorentzian at omega = 1, of area 2 pi <x^2>."""
    result = on_cpu(
        hamiltonian={"potential": "x^2/2"},
        environment={"jumps": [{"operator": "(x + i*p_x)/sqrt(2)", "rate": 0.6}]},
        initial={"type": "oscillator", "omega": 1},
        observables={"correlations": {"c": {"later": "x", "earlier": "x"}}},
        time={"end": 200, "step": 0.1},
    )

    def lorentzian(omega):
        return 0.3 / (0.3**2 + (omega - 1) ** 2)

    run = wigner_sim.open_run(result.directory)
    for omega in (None, [-1, 0.5, 1]):
        spectrum = wigner_sim.spectrum(run, "c", omega)
        hold("the spectrum", spectrum, lorentzian(spectrum.omega.to_numpy()), 0.01)
    [curve] = charts_of(data_of(result.directory))["Spectrum of c"]["curves"]
    hold("that of the report", curve["y"], lorentzian(curve["x"]), 0.01)
    with pytest.raises(ValueError, match="no correlation"):
        wigner_sim.spectrum(run, "d")


@each_kind
def test_a_simulation_in_python_with_an_array_as_its_table(on_cpu, write, kind):
    expected = on_cpu(**KINDS[kind]).series
    table = xarray.DataArray(LINE**2 / 2, {"r": LINE})
    settings = {"tables.well": table, "compute.propagator": "cpu"}
    simulation = wigner_sim.Simulation(write(**KINDS[kind]), settings, quiet=True)
    simulation.advance(0.1)
    simulation = simulation.copy()
    simulation.advance()
    for name in (name for name in expected if not name.startswith("error_")):
        hold(name, simulation.series[name], expected[name], 1e-4)
