"""Results of format 2, which every later version must open and resume.

Never write format_2/ again once it is released. `finished`, `stopped` and `checking` are one run
with a tolerance. --max-walltime ended the second in its main run, and the third in its companion.
"""

import shutil

import pytest
from program import PACKET_CONFIG, ROOT, arrays, hold, state
from stored import open_every_file

STORED = ROOT / "tests/format_2"


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_the_files_open(engine):
    assert (STORED / "checking/checkpoint_search.h5").exists()
    open_every_file(STORED, engine, format_version=2)


@pytest.mark.parametrize("name", ["stopped", "checking"])
def test_a_checkpoint_resumes_to_the_stored_results(run, tmp_path, name):
    output = shutil.copytree(STORED / name, tmp_path / name)
    resumed = run({}, "--resume", config=STORED / name / "config.toml", output=output)
    assert resumed.attributes["status"] == "finished"
    for file in ("observables.h5", "projections.h5", "snapshots/w_000000.h5"):
        found = arrays(output / file)
        for key, values in arrays(STORED / "finished" / file).items():
            hold(key, found[key], values, 1e-3 if key.startswith("error_") else 1e-12)


@pytest.mark.parametrize("name", ["finished", "ring"])
def test_a_finished_run_is_extended(run, tmp_path, name):
    output = shutil.copytree(STORED / name, tmp_path / name)
    options = {"config": STORED / name / "config.toml"}
    extended = run({"time.end": 2}, "--resume", output=output, **options).series
    unbroken = run({"time.end": 2}, **options).series
    for key in ("time", "mean_p_x", "energy"):
        hold(key, extended[key], unbroken[key], 1e-3)


@pytest.mark.parametrize("name", ["two_times", "mean_field"])
def test_a_checkpoint_with_more_states_or_a_field_resumes(run, tmp_path, name):
    output = shutil.copytree(STORED / name, tmp_path / name)
    options = {"config": STORED / name / "config.toml"}
    resumed = run({}, "--resume", output=output, **options).series
    for key, values in run(**options).series.items():
        hold(key, resumed[key], values, 1e-12)


def test_a_snapshot_starts_a_run(run):
    path = STORED / "finished/snapshots/w_000000.h5"
    result = run({"initial": state("file", path=str(path)), "time.end": 0.1}, config=PACKET_CONFIG)
    stored = arrays(STORED / "finished/observables.h5")
    hold("mean_x", result.series["mean_x"][0], stored["mean_x"][-1], 1e-3)
