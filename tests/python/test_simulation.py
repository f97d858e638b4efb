"""The solver in this process."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import tomllib
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import xarray
from program import BASE_CONFIG, ROOT, TRAP_CONFIG, hold

import wigner_sim
from wigner_sim import InputError, RunError, Simulation, WignerWarning, solve

TRAP = {**tomllib.loads(TRAP_CONFIG.read_text()), "compute": {"propagator": "cpu"}}
EXACT = {"time.order": 4}


@pytest.fixture(autouse=True)
def _no_unexpected_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error", WignerWarning)
        yield


@pytest.fixture
def plane(propagator):
    """A coherent state in two degrees of freedom, on each propagator."""
    axis = {"min": -6.5, "max": 6.5, "points": 36}
    return {
        "parameters": {"k": 1},
        "grid": dict.fromkeys(("x", "y", "p_x", "p_y"), axis),
        "hamiltonian": {"potential": "k*(x^2 + y^2)/2"},
        "initial": {"type": "oscillator", "omega": 1, "center": {"x": 1}},
        "time": {"end": 0.3, "step": 0.1, "order": 4},
        "compute": {"propagator": propagator},
    }


def test_solve_gives_what_a_run_gives_and_writes_nothing(plane):
    overrides = {"output.snapshot_interval": 0.2, "observables.custom.a": "k*x*p_y"}
    solved = solve(plane, overrides)
    assert not list(Path.cwd().iterdir())
    stored = wigner_sim.run(plane, overrides)
    xarray.testing.assert_equal(solved, stored)
    for name in set(stored.attrs) - {
        "directory",
        "seconds_per_step",
        "format_version",
        "config_as_given",
    }:
        assert solved.attrs[name] == stored.attrs[name], name
    assert solved.attrs["parameters.k"] == 1


def test_step_look_change_and_go_on(plane):
    sim = Simulation(plane)
    sim.advance(0.25)
    branch = sim.copy()
    sim.update({"parameters.k": 0})
    sim.advance(0.55)
    branch.advance(0.55)
    assert list(sim.series.time) == [0, 0.1, 0.2, 0.25, 0.35, 0.45, 0.55]
    hold("a release", sim.series.mean_x[-1], np.cos(0.25) - 0.3 * np.sin(0.25), 1e-7)
    hold("the branch", branch.series.mean_x, np.cos(branch.series.time), 1e-7)
    assert sim.series.potential_energy.sel(time=0.25) == 0
    w = sim.W
    assert (w.dims, w.time) == (("x", "y", "p_x", "p_y"), 0.55)
    hold("a projection", w.sum(["y", "p_y"]) * (13 / 36) ** 2, sim.projections().w_x_p_x, 1e-14)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_w_goes_out_and_comes_back(plane, precision):
    sim = Simulation(plane, {"compute.precision": precision})
    before = sim.W
    sim.advance()
    sim.W = before.values / 2
    hold("the norm", sim.series.norm[-1], 0.5, 1e-6)
    sim.W = before.rename(x="y", y="x")
    hold("the means", [sim.series.mean_x[-1], sim.series.mean_y[-1]], [0, 1], 1e-6)
    assert sim.series.sizes["time"] == 4
    if sim.series.propagator == "cpu":
        hold("DLPack", np.from_dlpack(sim.W), sim.W.values, 0)
        hold("DLPack of a result", np.from_dlpack(2 * sim.W), 2 * sim.W.values, 0)


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("library", ["cupy", "jax.numpy", "torch"])
def test_w_goes_to_other_libraries_on_the_gpu(library, precision, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    monkeypatch.setenv("JAX_ENABLE_X64", "1")
    module = pytest.importorskip(library)
    sim = Simulation(TRAP, {"compute": {"propagator": "cufft", "precision": precision}})
    shared, values = module.from_dlpack(sim.W), sim.W.values
    assert shared.__dlpack_device__()[0] == 2
    sim.advance()
    sim.W = shared
    hold("W", sim.W, values, 0)


def test_another_grid_step_and_precision(plane):
    sim = Simulation(plane)
    sim.advance(0.2)
    sim.update({"grid.x": {"min": -8, "max": 7, "points": 48}, "time.step": 0.05})
    sim.advance(0.3)
    sim.update(
        {"compute": {"precision": "single", "propagator": "cpu"}, "observables.custom.a": "x"}
    )
    sim.advance(0.4)
    series = sim.series
    assert sim.W.shape == (48, 36, 36, 36)
    hold("x", series.mean_x, np.cos(series.time), 1e-5)
    assert list(series.a.notnull()) == list(series.time >= 0.3)


def test_an_array_is_an_initial_state_wherever_a_config_goes():
    w = Simulation(TRAP, {"initial.center.x": -2}).W
    mixture = [{"type": "file", "path": w, "weight": 3}, {**TRAP["initial"], "weight": 1}]
    for initial, mean in ((w.T, -2), (mixture, -1.25)):
        assert solve(TRAP, {"initial": initial}).mean_x[0] == pytest.approx(mean)
    config = {**TRAP, "initial": w}
    assert wigner_sim.check(config).steps == 100
    wigner_sim.run(config)
    assert wigner_sim.run(config, {"time.end": 3}, resume=True).mean_x[0] == pytest.approx(-2)
    swept = wigner_sim.sweep(config, {"sweep.values.parameters.k": [1, 1.1]})
    hold("the start", swept.mean_x.isel(time=0), -2, 1e-9)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sim: sim.advance(0.1), "cannot advance from t = 0.5"),
        (lambda sim: sim.advance(np.nan), "cannot advance"),
        (lambda sim: sim.advance(np.inf), "cannot advance"),
        (lambda sim: sim.update({"time.ned": 1}), "did you mean"),
        (lambda sim: sim.update({"hamiltonian.potential": "1/x"}), "potential: V is not finite"),
        (lambda sim: sim.update({"hamiltonian.hbar": 2}), "another state"),
        (lambda sim: sim.update({"initial.center.x": 2, "parameters.k": 2}), "which is past"),
        (lambda sim: sim.update({"parameters.start": 2}), "parameters.start: .* past"),
        (lambda sim: sim.update({"parameters": {"start": 2, "k": 2}}), "start: .* past"),
        (lambda sim: sim.update({"grid.x": {"min": 20, "max": 30}}), "misses"),
        (lambda sim: setattr(sim, "W", np.ones((3, 4))), r"shape \(64, 64\)"),
        (lambda sim: setattr(sim, "W", sim.W * np.nan), "finite"),
        (lambda sim: setattr(sim, "W", sim.W * 1j), "real"),
        (lambda sim: setattr(sim, "W", sim.W * 0), "integral 0"),
        (lambda sim: setattr(sim, "W", sim.W.isel(x=[0, 1, 3])), "equal steps"),
        (lambda sim: setattr(sim, "W", sim.W.rename(x="q")), "coordinates"),
    ],
)
def test_bad_input_raises_and_changes_nothing(change, cause):
    sim = Simulation(TRAP, {"parameters.start": 1, "initial.center.x": "start"})
    sim.advance(0.5)
    twin = sim.copy()
    with pytest.raises(InputError, match=cause):
        change(sim)
    for each in (sim, twin):
        each.update({})
        each.advance()
    xarray.testing.assert_equal(sim.series, twin.series)


def test_what_cannot_start_or_go_on_raises():
    with pytest.raises(InputError, match=r"^time\.ned: "):
        Simulation({**TRAP, "time": {"ned": 1}})
    with pytest.raises(InputError, match="No such file"):
        solve("absent.toml")
    with pytest.raises(InputError, match="does not fit the memory"):
        solve(BASE_CONFIG, {f"grid.{a}.points": 4096 for a in ("x", "y", "p_x", "p_y")})
    with pytest.raises(InputError, match="more memory than is free"):
        solve(TRAP, {"time.end": 1e7, "output.projection_interval": 0.02})
    sim = Simulation(TRAP, {"hamiltonian.potential": "sqrt(0.1 - t)*x"})
    with pytest.raises(RunError, match="stopped being finite"):
        sim.advance()
    assert sim.series.time[-1] == 0.1


def test_findings_are_warnings_at_the_line_that_called():
    leaving = {"hamiltonian.potential": 0, "initial.center.p_x": 3}
    for call in (solve, wigner_sim.run):
        with pytest.warns(WignerWarning, match="edge of the box on x") as caught:
            results = call(TRAP, leaving)
        assert [(w.filename, str(w.message)) for w in caught] == [(__file__, results.warnings)]
    sim = Simulation(TRAP, {**leaving, "health.action": "stop"})
    with pytest.warns(WignerWarning), pytest.raises(RunError, match=r"health\.action"):
        sim.advance()
    sim.update({"health.action": "warn", "grid.x": {"max": 16, "points": 96}})
    with pytest.warns(WignerWarning, match="parameters.kk has no effect"):
        sim.update({"parameters.kk": 2})
    sim.update({"time.step": 0.01})


def test_a_remedy_lets_it_go_on_and_a_new_fault_warns_again():
    sim = Simulation(TRAP, {"time.step": 0.5, "health.action": "stop"})
    with pytest.warns(WignerWarning, match="drifted"), pytest.raises(RunError):
        sim.advance()
    start = sim.time
    sim.update({"time.step": 0.03})
    sim.advance(start + 3)
    assert sim.series.time[-2] == pytest.approx(start + 2.97)
    sim.update({"time.step": 1, "health.action": "warn"})
    with pytest.warns(WignerWarning, match="drifted"):
        sim.advance(12)


@pytest.mark.parametrize(("step", "drifts"), [(0.25, True), (0.05, False)])
def test_the_energy_is_monitored_across_updates(step, drifts):
    sim = Simulation(TRAP, {"time.step": step, "initial.center.x": 2})
    with warnings.catch_warnings(record=True, action="always") as caught:
        for count in range(1, 21):
            sim.update({"hamiltonian.potential": f"x^2/2 + {count}"})
            sim.advance(count / 4)
    assert sum("drifted" in str(warning.message) for warning in caught) == drifts


def test_the_series_follow_a_change_that_warns():
    sim = Simulation(TRAP)
    with pytest.raises(WignerWarning, match="cuts off"):
        sim.W = sim.W.assign_coords(x=sim.W.x + 5)
    with warnings.catch_warnings(action="ignore"):
        assert sim.series.mean_x[-1] == pytest.approx(6, abs=0.05)


def test_w_is_an_array_like_any_other():
    sim = Simulation(TRAP, {"initial.center.p_x": 1})
    w, marked = sim.W, sim.W
    w.values[:] *= 2
    marked.loc[{"x": 0}] = 7
    assert (marked.sel(x=0) == 7).all()
    hold("DLPack", np.from_dlpack(w), 2 * sim.W.values, 0)
    for copy in (sim.W.copy(), pickle.loads(pickle.dumps(sim.W)), sim.W.sortby("x")):
        hold("a copy", copy, sim.W, 0)
    sim.W = sim.W.assign_coords(p_x=-sim.W.p_x)
    assert sim.series.mean_p_x[-1] == pytest.approx(-1)
    with pytest.raises(AttributeError):
        sim.w = w


def test_a_daemon_thread_does_not_spoil_the_exit():
    script = f"""
import threading, time, wigner_sim
sim = wigner_sim.Simulation({TRAP})
threading.Thread(target=sim.advance, args=(1e6,), daemon=True).start()
time.sleep(0.3)
"""
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=60)


def test_ctrl_c_stops_at_a_whole_step_while_other_threads_run():
    sim = Simulation(TRAP, {**EXACT, "time.end": 1e6})
    errors = []

    def meanwhile():
        try:
            sim.advance()
        except RunError as error:
            errors.append(str(error))
        signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, meanwhile).start()
    with pytest.raises(KeyboardInterrupt):
        sim.advance()
    signal.signal(signal.SIGINT, before)
    assert "busy" in errors[0]
    assert sim.series.time[-1] == sim.time > 0
    sim.advance(sim.time + 0.013)
    hold("p", sim.series.mean_p_x[-1], -np.sin(sim.time), 1e-8)


def final_x(k, propagator="cpu"):
    return float(solve(TRAP, {"parameters.k": k, "compute.propagator": propagator}).mean_x[-1])


@pytest.mark.parametrize("where", ["cpu", pytest.param("cufft", marks=pytest.mark.gpu)])
def test_threads_side_by_side(where):
    values = np.linspace(0.8, 1.2, 12)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(final_x, values, [where] * 12)) == [final_x(k, where) for k in values]


def test_forked_processes_after_a_run():
    expected = final_x(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(final_x, [1]).get(60) == expected


@pytest.mark.parametrize("order", ["h5py, netCDF4, wigner_sim", "wigner_sim"])
@pytest.mark.slow
def test_other_users_of_hdf5_come_before_or_after(order):
    path = f"{wigner_sim.run(TRAP).directory}/snapshots/w_000000.h5"
    script = f"""
import {order}
start = lambda: wigner_sim.solve({TRAP}, {{"initial": {{"type": "file", "path": {path!r}}}}})
first = start()
import h5py, netCDF4
with h5py.File({path!r}), netCDF4.Dataset({path!r}):
    assert start().equals(first)
left_open = h5py.File("own.h5", "w")
left_open["a"] = 1
"""
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert xarray.load_dataset("own.h5", engine="h5netcdf").a == 1


def test_check_and_converge():
    cost = wigner_sim.check(TRAP)
    assert (cost.steps, cost.step, cost.propagator) == (100, 0.02, "cpu")
    assert repr(cost).startswith("The config is valid")
    with pytest.warns(WignerWarning, match="cuts off the initial state"):
        wigner_sim.check(TRAP, {"initial.center.x": 6})
    errors = wigner_sim.converge(TRAP, quiet=True)
    series = solve(TRAP)
    true_error = abs(series.mean_x - np.cos(series.time)).max()
    assert errors.mean_x.sel(source="step") == pytest.approx(true_error, rel=0.01)
    assert "shorten the step" in errors.summary
    assert not list(Path.cwd().iterdir())


def test_a_bar_in_a_terminal_is_erased_again(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    sim, shown = Simulation(TRAP), ""
    while not shown:
        sim.advance(2 * sim.time + 1)
        shown = capsys.readouterr().err
    assert shown.startswith("\r[#")
    assert shown.endswith(" \r")
