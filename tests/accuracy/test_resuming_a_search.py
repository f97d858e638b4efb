"""Stops and kills in pilots, main runs and companions; extensions; sweeps."""

import itertools
import shutil
import signal

import numpy as np
import pytest
from program import PACKET_CONFIG, hold, invoke, line, overrides
from stored import STOP_AT_ONCE, assert_same_results, contents, with_fault
from sweeps import ON_CPU, Sweep

# Its first tries fail in the box, and then in the step.
MENDED = {
    **line(7, 40, 3.5, 24),
    "initial.center.x": 1,
    "time": "{ end = 1.5, step = 0.5 }",
    "output.projection_interval": 1,
    "accuracy.tolerance": 1e-2,
}
CHOSEN = {"time.end": 1, "output.projection_interval": 1, "accuracy.tolerance": 1e-2}


def resume(settings, output, *flags, **options):
    words = overrides({**ON_CPU, **settings})
    return invoke("run", PACKET_CONFIG, "--output", output, *words, "--resume", *flags, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings", [MENDED, {**CHOSEN, "time.step": 0.1}], ids=["mended", "chosen"]
)
def test_a_stop_after_every_step(packet, tmp_path, settings):
    output = tmp_path / "stopped"
    stops_aside = 0
    for _ in range(500):
        done = resume(settings, output, STOP_AT_ONCE[1])
        if done.returncode == 0:
            break
        assert done.returncode == 75, done.stderr
        stops_aside += (output / "checkpoint_search.h5").exists()
    assert stops_aside > 3
    assert_same_results(output, packet(settings).directory)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "stride"),
    [(MENDED, 2), ({**MENDED, "output.snapshots": "false"}, 3), (CHOSEN, 3)],
    ids=["mended", "no snapshots", "chosen"],
)
def test_sigkill_before_changes_to_the_directory(packet, tmp_path, settings, stride):
    unbroken = packet(settings).directory
    output = tmp_path / "killed"
    for change in itertools.count(1, stride):
        often = {**settings, "output.checkpoint_minutes": 1e-9}
        killed = resume(often, output, env=with_fault(KILL_AT_CHANGE=change))
        if killed.returncode == 0:
            break
        assert killed.returncode == -signal.SIGKILL, killed.stderr
        done = resume(settings, output)
        assert done.returncode == 0, (change, done.stderr)
        assert_same_results(output, unbroken)
        shutil.rmtree(output)
    assert change > 20


def test_its_own_config_goes_on_with_the_same_search(packet, run):
    """The first try is at order 2, which that config has written out, and the last at 4."""
    settings = {"time": "{ end = 0.6, step = 0.1 }", "output.projection_interval": 0.2}
    unbroken = packet(settings)
    assert "at order 4" in unbroken.stderr.split("starting again")[1]
    output = unbroken.directory.with_name("stopped")
    while not (output / "checkpoint.h5").exists():
        assert resume(settings, output, STOP_AT_ONCE[1]).returncode == 75
    run({}, "--resume", config=output / "config.toml", output=output)
    assert_same_results(output, unbroken.directory)


@pytest.mark.parametrize("settings", [MENDED, CHOSEN], ids=["mended", "chosen"])
def test_a_finished_run_stays_as_it_is(packet, settings):
    output = packet(settings).directory
    before = contents(output)
    assert "is complete" in resume(settings, output).stderr
    for other in ({"accuracy.tolerance": 1e-4}, {"parameters.k": 2}, {"grid.x.points": 200}):
        assert resume({**settings, **other}, output).returncode == 2
    assert contents(output) == before


def test_an_extension_is_checked_too(packet):
    output = packet({"time.end": 7}).directory
    series = packet({"time.end": 8}, "--resume", output=output).series
    hold("mean_x", series["mean_x"], 2 * np.cos(series["time"]), 2e-3)
    assert series["time"][-1] == 8
    assert 0 < series["error_mean_x"] < 2e-3


def test_an_extension_that_outgrows_its_grid_keeps_what_was_finished(packet):
    free = {"parameters.k": 0}
    first = packet({**free, "time.end": 1})
    before = first.series["mean_x2"]
    longer = packet({**free, "time.end": 10}, "--resume", output=first.directory, status=1)
    assert "an extended run keeps its grid" in longer.stderr
    assert np.array_equal(longer.series["mean_x2"][: before.size], before)


def test_a_sweep_whose_runs_end_on_different_grids(tmp_path):
    sweep = Sweep(tmp_path, '"parameters.k" = [0.1, 1, 9]', base=PACKET_CONFIG.read_text())
    sweep()
    results = sweep.results()
    assert results.time.size == 101
    error = abs(results.mean_x - 2 * np.cos(np.sqrt(results.k) * results.time)).max("time")
    assert (error < 3 * results.error_mean_x).all()
    assert (results.error_mean_x < 3e-3).all()
    alone = [sweep.assert_run_is_as_alone(n, {"parameters.k": k}) for n, k in [(0, 0.1), (2, 9)]]
    assert alone[0].final_state.shape != alone[1].final_state.shape
    shutil.rmtree(sweep.folder(1))
    sweep("--resume")
    assert sweep.results().equals(results)


def test_an_inaccurate_run_of_a_sweep_keeps_its_values(tmp_path):
    settings = {**ON_CPU, "accuracy.max_cells": 3000, "time.end": 30}
    sweep = Sweep(tmp_path, '"parameters.k" = [0, 1]', settings, PACKET_CONFIG.read_text())
    assert "max_cells" in sweep(status=1).stderr
    results = sweep.results("netcdf4")
    assert list(results.status) == [1, 0]
    assert results.error_mean_x2[0] > 1 > 0.01 > results.error_mean_x2[1]
    assert np.isfinite(results.mean_x2).all()
