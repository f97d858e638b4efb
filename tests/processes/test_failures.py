"""What ends several processes, and what they are started by."""

import os
import random
import re
import shutil
import signal

import pytest
from launcher import command_of, errors_in, launch, processes_of, started
from program import BASE_CONFIG, PROGRAM, attributes, invoke, overrides, points, wait_for
from stored import assert_same_results, with_fault

import wigner_sim

SMALL = {"hamiltonian.potential": "(x^2 + y^2)/2", "compute.propagator": "cpu", **points(24)}
OFTEN = {"output.checkpoint_minutes": 1e-3, "output.projection_interval": 5}


def words_of(output, **settings):
    return ["run", BASE_CONFIG, "--output", output, *overrides({**SMALL, **settings})]


def one_with_a_fault(rank, words, **fault):
    """Of three."""
    environment = with_fault(**fault)
    faulty = ["env", *(f"{name}={environment[name]}" for name in ("LD_PRELOAD", *fault))]
    parts = [[":", "-n", 1, *(faulty if n == rank else []), PROGRAM, *words] for n in range(3)]
    return ["mpiexec", *[word for part in parts for word in part][1:]]


def resumes_to_the_results_of_one_process(run, output):
    step = int(re.search(r"^step\t(\d+)", attributes(output / "checkpoint.h5")["checkpoint"])[1])
    settings = {**SMALL, **OFTEN, "time.end": (step + 3) / 10}
    launch(command_of(2, *words_of(output, **settings), "--resume"))
    assert_same_results(output, run(settings).directory, 1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 5])
def test_a_kill_of_any_rank_ends_all(run, tmp_path, seed):
    output = tmp_path / "killed"
    with started(command_of(3, *words_of(output, **OFTEN, **{"time.end": 1e5}))) as launcher:
        wait_for(output / "checkpoint.h5", launcher)
        ranks = processes_of(launcher)
        os.kill(ranks[random.Random(seed).randrange(3)], signal.SIGKILL)
        launcher.communicate(timeout=60)
    assert launcher.returncode not in (0, 75)
    resumes_to_the_results_of_one_process(run, output)


@pytest.mark.slow
@pytest.mark.parametrize(("rank", "name"), [(2, "SIGTERM"), (0, "SIGINT"), (None, "SIGUSR1")])
def test_a_signal_to_any_process_stops_all(run, tmp_path, rank, name):
    output = tmp_path / "stopped"
    with started(command_of(3, *words_of(output, **OFTEN, **{"time.end": 1e5}))) as launcher:
        wait_for(output / "checkpoint.h5", launcher)
        os.kill(processes_of(launcher).get(rank, launcher.pid), signal.Signals[name])
        summary = launcher.communicate(timeout=60)[0]
    assert (launcher.returncode, summary.count(f"Stopped by {name}")) == (75, 1)
    resumes_to_the_results_of_one_process(run, output)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rank", "fault", "message"),
    [
        (2, {"LARGEST_ARRAY": 500_000}, "process 2: out of memory"),
        (0, {"LARGEST_ARRAY": 500_000}, "out of memory"),
        (0, {"DISK_FULL_AT_BYTE": 1_000_000}, "No space left"),
    ],
)
def test_an_error_in_one_process_is_said_once(tmp_path, rank, fault, message):
    done = launch(one_with_a_fault(rank, words_of(tmp_path / "failed"), **fault), status=1)
    errors = errors_in(done.stderr)
    assert len(set(errors)) == len(errors) >= 1  # A full disk may fail two files.
    assert all(message in error for error in errors)


@pytest.mark.slow
@pytest.mark.parametrize(
    "more",
    [
        "--no-such-option",
        "--set=time.step=-1",
        "--set=initial.center.x=40",
        "--set=mean_field.pair=1/x",
    ],
)
def test_bad_input_is_said_once(tmp_path, more):
    words = [*words_of(tmp_path / "refused"), more]
    assert errors_in(launch(command_of(3, *words), 2).stderr) == errors_in(invoke(*words).stderr)
    assert not (tmp_path / "refused").exists()


@pytest.mark.slow
def test_a_build_without_mpi_refuses_several_processes(tmp_path):
    program = shutil.copy(PROGRAM, tmp_path)
    done = launch(command_of(2, *words_of(tmp_path / "refused"), program=program), status=2)
    assert "this build has no MPI" in errors_in(done.stderr)[0]
    launch(command_of(1, *words_of(tmp_path / "alone"), program=program))


def test_a_plain_run_needs_no_library_of_mpi(run):
    assert b"libmpi" not in PROGRAM.read_bytes()
    assert run(env=with_fault(WITHOUT_LIBRARY="mpi")).attributes["status"] == "finished"


@pytest.mark.parametrize("more", [{}, {"PMIX_RANK": "1", "SLURM_TASK_PID": "1"}])
def test_a_task_of_srun_without_mpi_or_in_a_script_is_independent(run, more):
    task = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_NTASKS": "4", "SLURM_PROCID": "1", **more}
    assert "processes" not in run(env={**os.environ, **task}).attributes["device"]


@pytest.mark.slow
def test_different_command_lines_are_independent_runs(tmp_path):
    first, second = (command_of(1, *words_of(tmp_path / name)) for name in "ab")
    launch([*first, ":", *second[1:]])
    for name in "ab":
        assert "processes" not in attributes(tmp_path / name / "observables.h5")["device"]


@pytest.mark.slow
def test_a_grid_too_small_to_share_says_so(tmp_path):
    done = launch(command_of(5, *words_of(tmp_path / "small", **points(24, 24, 8, 24))))
    assert "the first of the 5 processes runs this alone" in done.stderr


def test_check_gives_the_memory_and_the_traffic_of_each_process():
    done = invoke("check", BASE_CONFIG, "--processes=8", *overrides(points(512)))
    assert re.search(r"fused, with 6\d(\.\d)? GiB of GPU memory in each process", done.stdout)
    assert "each of 8 processes sends up to 56 GiB a step, in 1 exchange\n" in done.stdout
    settings = {**points(96), "compute.propagator": "cpu"}
    costs = [wigner_sim.check(BASE_CONFIG, settings, quiet=True, processes=n) for n in (1, 4)]
    assert costs[1].host_bytes < 0.35 * costs[0].host_bytes


@pytest.mark.parametrize("name", ["auto", "fused"])
def test_the_refusal_of_a_large_grid_says_how_many_cards_it_needs(name):
    done = invoke("check", BASE_CONFIG, *overrides({**points(512), "compute.propagator": name}))
    assert done.returncode == 2
    assert "7 GPUs with 78 GiB each would hold it" in done.stderr


def test_that_count_is_the_least():
    done = invoke("check", BASE_CONFIG, "--processes=3", *overrides(points(1024)))
    assert "128 GPUs with 78 GiB each" in done.stderr  # With 127, a slab is 72 GiB and a row 8.


def test_too_many_processes_are_named_as_the_cause():
    done = invoke("check", BASE_CONFIG, "--processes=300", *overrides(points(512)))
    assert done.returncode == 2
    assert "600 on p_x. Use fewer processes" in done.stderr


@pytest.mark.parametrize("order", [2, 4])
def test_the_kicks_in_a_mean_field_share_their_tables(order):
    settings = {**points(512), "mean_field.contact": 1, "time.order": order}
    done = invoke("check", BASE_CONFIG, "--processes=8", *overrides(settings))
    assert float(re.search(r"fused, with (\S+) GiB", done.stdout)[1]) < 1.3 * 64


def test_check_gives_the_count_for_a_grid_that_a_larger_card_might_hold():
    assert "3 GPUs with 78 GiB each" in invoke("check", BASE_CONFIG, *overrides(points(384))).stdout


@pytest.mark.slow
def test_python_says_why_the_launcher_has_failed(tmp_path, monkeypatch):
    launcher = tmp_path / "mpiexec"
    launcher.write_text("#!/bin/sh\necho There are not enough slots >&2\nexit 1\n")
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(wigner_sim.RunError, match="not enough slots"):
        wigner_sim.run(BASE_CONFIG, output=tmp_path / "none", processes=2)
