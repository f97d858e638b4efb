"""When report.html is written, and what becomes of it."""

import shutil

import pytest
from program import LINE_CONFIG, ROOT, invoke, state
from reports import data_of, warnings_of
from stored import STOP_AT_ONCE, contents, files_in
from sweeps import Sweep


def test_a_run_names_its_report_and_the_command_writes_the_same(run):
    done = run()
    page = done.directory / "report.html"
    assert f"report      {page}" in done.stdout
    before = contents(done.directory)
    page.unlink()
    assert invoke("report", done.directory).stdout == f"{page}\n"
    assert contents(done.directory) == before


def test_it_needs_only_the_two_files(run, tmp_path):
    shutil.copy(run().snapshots[0], tmp_path / "start.h5")
    done = run({"initial": state("file", path=str(tmp_path / "start.h5"))})
    (tmp_path / "start.h5").unlink()
    (tmp_path / "copy").mkdir()
    for name in ("observables.h5", "projections.h5"):
        shutil.copy(done.directory / name, tmp_path / "copy")
    assert invoke("report", ".", cwd=tmp_path / "copy").returncode == 0
    assert "<h1>copy</h1>" in (tmp_path / "copy/report.html").read_text()


@pytest.mark.parametrize("name", ["finished", "single", "stopped"])
def test_results_of_format_1_get_a_report(tmp_path, name):
    shutil.copytree(ROOT / "tests/format_1" / name, tmp_path / name)
    assert invoke("report", tmp_path / name).returncode == 0
    assert data_of(tmp_path / name)["animation"]["frames"]


def test_an_unfinished_run_says_so_first(run):
    stopped = run({}, *STOP_AT_ONCE, status=75)
    assert 'the status "stopped"' in warnings_of(stopped.directory)[0]
    assert warnings_of(run({}, "--resume", output=stopped.directory).directory) == []


def test_a_run_that_blows_up_gets_a_report(run):
    blowing_up = {"hamiltonian.potential": "x^2/2 + sqrt(0.1 - t)*x", "time.end": 1}
    failed = run(blowing_up, config=LINE_CONFIG, status=1)
    assert 'the status "failed"' in warnings_of(failed.directory)[0]


def test_resuming_a_complete_run_supplies_a_missing_report(run):
    directory = run().directory
    before = contents(directory)
    (directory / "report.html").unlink()
    run({}, "--resume", output=directory)
    assert contents(directory) == before


@pytest.mark.parametrize("flag", ["--overwrite", "--resume"])
def test_a_report_of_ones_own_is_never_replaced(run, flag):
    directory = run().directory
    (directory / "report.html").write_text("<!DOCTYPE html>My thesis")
    before = contents(directory)
    assert "a report.html of your own" in run({}, flag, output=directory, status=2).stderr
    refused = invoke("report", directory)
    assert (refused.returncode, "a file of your own" in refused.stderr) == (2, True)
    assert contents(directory) == before


def test_a_directory_without_results_is_explained(run, tmp_path):
    def complaint(directory):
        done = invoke("report", directory)
        assert done.returncode == 2
        return done.stderr

    assert "is no directory" in complaint(tmp_path / "nowhere")
    assert "neither observables.h5 nor sweep.h5" in complaint(tmp_path)
    sweep = Sweep(tmp_path, "parameters.coupling = [1, 2]")
    sweep("--freeze")
    assert "--collect" in complaint(sweep.directory)

    directory = run().directory
    page = (directory / "report.html").read_bytes()
    (directory / "projections.h5").write_text("not HDF5")
    assert f"cannot read {directory}/projections.h5" in complaint(directory)
    assert (directory / "report.html").read_bytes() == page


def test_a_sweep_has_one_report_which_lists_its_failures_first(tmp_path):
    sweep = Sweep(tmp_path, 'hamiltonian.potential = ["x^2/2", "1/x", "40*x"]')
    sweep(status=1)
    assert [name for name in files_in(sweep.directory) if "report" in name] == ["report.html"]
    missing, failure, *warnings = warnings_of(sweep.directory)
    assert missing == "there are no results, or none within the tolerance, for 1 of the 3 runs"
    assert failure.startswith('run 1 (hamiltonian.potential = "1/x") failed with exit status 2: ')
    assert warnings[0].startswith('run 2 (hamiltonian.potential = "40*x"): ')

    before = contents(sweep.directory)
    assert invoke("report", sweep.directory).returncode == 0
    assert contents(sweep.directory) == before
