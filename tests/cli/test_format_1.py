"""Results of format 1, which every later version must open and resume.

Never write format_1/ again. Its runs are those of their own config.toml, with `stopped` ended by
--max-walltime after three steps, half a kick ahead.
"""

import shutil

import pytest
from program import LINE_CONFIG, OFF, ROOT, arrays, hold, state
from stored import STOP_AT_ONCE, open_every_file

STORED = ROOT / "tests/format_1"


def resume(run, tmp_path, name, settings=None):
    output = shutil.copytree(STORED / name, tmp_path / name)
    return run(settings, "--resume", config=STORED / name / "config.toml", output=output)


def assert_it_has(result, expected, tolerance):
    """Whatever variables later versions add."""
    for name in ("observables.h5", "projections.h5"):
        found = arrays(result.directory / name)
        for key, values in arrays(expected / name).items():
            hold(key, found[key], values, tolerance)
    final = arrays(max(expected.glob("snapshots/*")))["W"][0]
    hold("W", result.final_state, final, tolerance)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_the_files_open(engine):
    assert len(list(STORED.rglob("*.h5"))) == 9
    open_every_file(STORED, engine, format_version=1)


def test_the_checkpoint_resumes_to_the_stored_results(run, tmp_path):
    assert_it_has(resume(run, tmp_path, "stopped"), STORED / "finished", 1e-12)


def test_the_config_runs_to_the_stored_results(run):
    assert_it_has(run(OFF, config=STORED / "finished/config.toml"), STORED / "finished", 1e-12)


@pytest.mark.parametrize(("name", "tolerance"), [("finished", 1e-12), ("single", 1e-5)])
def test_a_finished_run_is_extended(run, tmp_path, name, tolerance):
    longer = {"time.end": 0.8}
    extended = resume(run, tmp_path, name, longer)
    unbroken = run({**longer, **OFF}, config=STORED / name / "config.toml")
    assert_it_has(extended, unbroken.directory, tolerance)
    # A stored warning keeps the words of its remedy.
    ours, theirs = (run.attributes["warnings"].splitlines() for run in (extended, unbroken))
    assert [line.split(";")[0] for line in ours] == [line.split(";")[0] for line in theirs]


def test_a_snapshot_starts_a_run(run):
    path = STORED / "finished/snapshots/w_000000.h5"
    result = run(
        {"initial": state("file", path=str(path))}, *STOP_AT_ONCE, config=LINE_CONFIG, status=75
    )
    hold(
        "mean_x",
        result.series["mean_x"][0],
        arrays(STORED / "finished/observables.h5")["mean_x"][-1],
        1e-6,
    )
