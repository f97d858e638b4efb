import os
import pty
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from program import LINE_CONFIG, ROOT, attributes, wait_for

import wigner_sim

LINE = tomllib.loads(LINE_CONFIG.read_text())
ON_CPU = {"compute.propagator": "cpu"}


def test_a_path_and_a_dict_give_what_the_program_gives(run, capsys):
    expected = run({"time.end": 0.5, "hamiltonian.potential": "x^2"}, config=LINE_CONFIG).series
    overrides = {**ON_CPU, "time.end": np.float64(0.5), "hamiltonian.potential": "x^2"}
    for config, directory in ((LINE_CONFIG, "results/line"), (LINE, "results/run")):
        results = wigner_sim.run(config, overrides)
        assert results.directory == str(Path.cwd() / directory)
        assert_array_equal(results.energy, expected["energy"])
        assert capsys.readouterr().out.startswith("Finished 5 steps")


def test_values_of_every_kind_reach_the_program():
    name = Path('a "b": \\ é\x7f😀')
    first = wigner_sim.run({**LINE, "output": {"directory": name, "snapshots": np.True_}})
    assert first.directory == str(name.absolute())
    mixture = [
        {"type": "file", "path": name / "snapshots/w_000000.h5", "weight": np.int32(3)},
        {"type": "gaussian", "center": {"x": -1.5e0}, "sigma": {"x": 0.75}, "weight": None},
    ]
    second = wigner_sim.run({**LINE, "initial": mixture}, {"output.snapshots": False}, "second")
    assert second.mean_x[0] == pytest.approx(-1.5 / 4)
    assert "W" not in second
    with pytest.raises(TypeError, match=r"time\.end: a config cannot hold the complex"):
        wigner_sim.run(LINE, {"time.end": 1j})


def test_an_array_of_one_is_a_number_and_a_key_may_be_dotted():
    config = {**LINE, "initial.center.x": np.array([0.5]), "grid.x.conjugate_max": np.float32(12)}
    results = wigner_sim.run(
        config, {"time.end": np.array([[0.3]]), "grid.x.points": np.array([64.0])}
    )
    assert (results.mean_x[0], results.time[-1]) == pytest.approx((0.5, 0.3))

    swept = {"time.start": np.array([0.1]), "initial.center.x": np.array([[0.0], [1.0]])}
    swept["hamiltonian.mass"] = {"start": np.array([1]), "stop": 2, "count": np.array([2])}
    results = wigner_sim.sweep({**LINE, "sweep": {"values": swept}}, ON_CPU)
    assert dict(results.status.sizes) == {"start": 1, "x": 2, "mass": 2}


def test_a_nested_override_changes_only_the_keys_that_it_names():
    config = {**LINE, "environment": {"friction": 0.1, "temperature": 1}}
    nested = {"environment": {"momentum_diffusion": 0.1}, "initial": {"center": {"x": 1}}}
    dotted = {"environment.momentum_diffusion": 0.1, "initial.center.x": 1}
    ours, theirs = (
        wigner_sim.run(config, nested, "nested"),
        wigner_sim.run(config, dotted, "dotted"),
    )
    assert "friction = 0.1" in ours.config
    assert ours.config == theirs.config
    level = wigner_sim.run(LINE, {"initial": {"type": "oscillator", "omega": 1, "level": 1}})
    assert level.mean_x2[0] == pytest.approx(1.5)


def test_bad_input_raises_the_message_of_the_program(run, capsys):
    settings = {"hamiltonian.potential": "1 + 2x"}
    expected = run(settings, config=LINE_CONFIG, status=2).stderr
    with pytest.raises(wigner_sim.InputError) as raised:
        wigner_sim.run(LINE_CONFIG, settings)
    assert f"error: {raised.value}\n" == expected.replace("--set", "overrides")
    assert capsys.readouterr() == ("", "")
    with pytest.raises(ValueError, match=r"^time\.ned: .*did you mean"):
        wigner_sim.run({**LINE, "time": {"ned": 1}})


def test_a_failure_and_a_stop_raise_and_keep_their_results():
    blowing_up = {"hamiltonian.potential": "sqrt(0.1 - t)*x", "time.end": 1}
    with pytest.raises(wigner_sim.RunError, match="stopped being finite"):
        wigner_sim.run(LINE, blowing_up, "failed")
    assert wigner_sim.open_run("failed").status == "failed"

    with pytest.raises(wigner_sim.StoppedError, match="Stopped by --max-walltime at step 1 of 2"):
        wigner_sim.run(LINE, max_walltime=0)
    with pytest.raises(wigner_sim.InputError, match="already holds files"):
        wigner_sim.run(LINE)
    for _ in ("goes on", "is complete"):
        assert wigner_sim.run(LINE, resume=True).status == "finished"


def test_quiet_shows_only_warnings(capsys):
    with pytest.warns(wigner_sim.WignerWarning) as caught:
        results = wigner_sim.run(LINE, {"initial.center.x": 6}, quiet=True)
    assert [str(warning.message) for warning in caught] == [results.warnings]
    assert capsys.readouterr() == ("", "")


def test_overwriting_gives_new_results_while_the_old_ones_are_open():
    old = wigner_sim.run(LINE)
    new = wigner_sim.run(LINE, {"initial.center.x": 1}, overwrite=True)
    assert (old.mean_x[0], new.mean_x[0]) == pytest.approx((0, 1), abs=1e-9)
    with pytest.raises(OSError, match="has been replaced"):
        old.W.load()


def test_a_terminal_shows_a_bar_and_an_interrupt_leaves_a_checkpoint(tmp_path):
    overrides = {**ON_CPU, "time.end": 1e6}
    script = f"import wigner_sim; wigner_sim.run('{LINE_CONFIG}', {overrides}, 'endless')"
    reading, writing = pty.openpty()
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stderr=writing,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as python:
        os.close(writing)
        wait_for(tmp_path / "endless/observables.h5", python)
        shown = b""
        while b"steps/s" not in shown:
            shown += os.read(reading, 4096)
        python.send_signal(signal.SIGINT)
        while b"KeyboardInterrupt" not in shown:
            shown += os.read(reading, 4096)
    os.close(reading)
    assert b"\r[.." in shown
    assert attributes(tmp_path / "endless/observables.h5")["status"] == "stopped"


def test_a_sweep():
    config = {**LINE, "sweep": {"values": {"initial.center.x": np.linspace(0, 1, 3)}}}
    results = wigner_sim.sweep(config, ON_CPU, jobs=2)
    assert results.directory == str(Path.cwd() / "results/sweep")
    assert results.final_mean_x.sel(x=0.5) == pytest.approx(0.5)

    failing = {**ON_CPU, "sweep.values.hamiltonian.potential": ["x", "1/x"]}
    with pytest.raises(wigner_sim.RunError, match="3 of 6 runs failed"):
        wigner_sim.sweep(config, failing, "failing")
    assert wigner_sim.open_sweep("failing").status.values.tolist() == [[0, 2]] * 3
