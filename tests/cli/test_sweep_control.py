"""Refusing, stopping, killing and resuming sweeps, and making them in parts."""

import itertools
import os
import resource
import signal
import subprocess

import numpy as np
import pytest
from program import BASE_CONFIG, DRIVEN_CONFIG, LINE_CONFIG, invoke, wait_for
from stored import assert_same_results, contents, files_in, with_fault
from sweeps import ON_CPU, Sweep, workers_of

pytestmark = pytest.mark.slow

COUPLINGS = '"parameters.coupling" = [0.5, 1, 2]'
DRIVES = [0.1, 0.2, 0.3, 0.4]


@pytest.fixture
def sweep(tmp_path):
    return Sweep(tmp_path, COUPLINGS)


def slow_sweep(folder, **more):
    settings = {**ON_CPU, "parameters.periods": 2, **more}
    return Sweep(folder, f"parameters.drive = {DRIVES}", settings, DRIVEN_CONFIG.read_text())


@pytest.fixture
def slow(tmp_path):
    return slow_sweep(tmp_path, **{"output.checkpoint_minutes": 1e-3})


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    sweep = slow_sweep(tmp_path_factory.mktemp("unbroken"))
    sweep()
    return sweep


def assert_it_resumes(slow, unbroken):
    done = slow("--resume")
    for run in range(len(DRIVES)):
        assert_same_results(slow.folder(run), unbroken.folder(run))
    assert list(slow.results().status) == [0] * len(DRIVES)
    return done


@pytest.mark.parametrize(
    ("values", "flags", "message"),
    [
        ("time.step = [0.1, 0.05, -1]", [], "not -1\n    in run 2 (time.step = -1)"),
        ("hamiltonian.potential = ['x', '2x']", [], "write 2*x to multiply"),
        ("parameters.cuopling = [1, 2]", [], "check its spelling"),
        (COUPLINGS, ["--set=parameters.coupling=3"], "this key is swept"),
        (COUPLINGS, ["--set=observables.custom.final_norm=x"], "another use for the name"),
        (COUPLINGS, ["--index=3"], "expected a run from 0 to 2"),
        (COUPLINGS, ["--index=2-1"], "expected a run from 0 to 2"),
        (COUPLINGS, ["--index=1-"], "expected a run from 0 to 2"),
        (COUPLINGS, ["--index="], "--index"),
        (COUPLINGS, ["--index=0", "--collect"], "excludes"),
        (COUPLINGS, ["--collect"], "holds no sweep"),
        (COUPLINGS, ["--jobs=0"], "--jobs"),
        (COUPLINGS, ["--devices=0,999"], "--devices: there is no GPU"),
        ("time.step = [0.1, -1]", ["--index=0"], "in run 1"),
        ("time.step = [0.1, -1]", ["--slurm"], "in run 1"),
        ("time.step = [0.1, -1]", ["--count"], "in run 1"),
    ],
)
def test_bad_input_is_found_before_anything_is_written(tmp_path, values, flags, message):
    sweep = Sweep(tmp_path, values)
    assert message in sweep(*flags, status=2).stderr
    assert not sweep.directory.exists()


@pytest.mark.parametrize("flags", [[], ["--slurm"]])
def test_a_point_that_does_not_fit_the_memory_is_found_first(tmp_path, flags):
    settings = {**ON_CPU, "grid.y.points": 2048, "grid.p_x.points": 1024}
    base = BASE_CONFIG.read_text()
    sweep = Sweep(
        tmp_path, "grid.x.points = [8, 8192]\ngrid.p_y.points = [8, 8192]", settings, base
    )
    assert "does not fit the memory" in sweep(*flags, status=2).stderr
    assert not sweep.directory.exists()


def test_a_config_without_a_sweep_is_refused(tmp_path):
    done = invoke("sweep", BASE_CONFIG, cwd=tmp_path)
    assert (done.returncode, "there is no [sweep]" in done.stderr) == (2, True)


def test_check_validates_every_run(tmp_path):
    assert "3 runs, over" in invoke("check", Sweep(tmp_path, COUPLINGS).config).stdout
    assert invoke("check", Sweep(tmp_path, "time.step = [0.1, -1]").config).returncode == 2


def test_no_more_jobs_run_than_the_memory_holds(tmp_path):
    settings = {**ON_CPU, "grid.x.points": 4096, "grid.p_x.points": 4096}
    sweep = Sweep(tmp_path, COUPLINGS, settings)

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1400 << 20, 1400 << 20))

    assert "--jobs: the memory holds only" in sweep("--jobs=3", status=2, preexec_fn=limit).stderr


def test_a_directory_keeps_its_results_unless_told(sweep, run):
    sweep()
    before = contents(sweep.directory)
    assert "--resume" in sweep(status=2).stderr
    assert "--resume" in sweep("--index=0", status=2).stderr
    assert "--resume" in sweep("--slurm", status=2).stderr
    assert "directory of a sweep" in run({}, "--overwrite", output=sweep.directory, status=2).stderr
    assert "3 ended before" in sweep("--resume").stderr
    assert contents(sweep.directory) == before

    (sweep.folder(2) / "notes.txt").write_text("mine")
    sweep("--overwrite", "--set=sweep.values.parameters.coupling=[7]")
    assert list(sweep.results().coupling) == [7]
    assert not sweep.folder(1).exists()
    assert files_in(sweep.folder(2)) == {"notes.txt"}


def test_a_sweep_never_overwrites_the_state_that_it_starts_from(sweep):
    sweep()
    start = f"initial={{ type = 'file', path = '{sweep.folder(2)}/snapshots/w_000000.h5' }}"
    assert "which it starts from" in sweep("--overwrite", "--set", start, status=2).stderr


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ("sweep.values.parameters.coupling=[0.5, 1, 3]", 'sweep.values."parameters.coupling"'),
        ("sweep.values.parameters.coupling=[0.5, 1]", 'sweep.values."parameters.coupling"'),
        ("sweep.values.time.step=[0.1]", "sweep.values"),
        ("time.end=0.3", "time.end"),
        ("environment.friction=0.1", "environment.friction"),
    ],
)
@pytest.mark.parametrize("flags", [[], ["--index=0"]])
def test_a_changed_sweep_is_not_resumed(sweep, change, key, flags):
    sweep("--max-walltime=0", status=75)
    before = contents(sweep.directory)
    done = sweep("--resume", "--set", change, *flags, status=2)
    assert f"the sweep has changed: {key} is not" in done.stderr
    assert contents(sweep.directory) == before


@pytest.mark.parametrize("flags", [[], ["--index=1"]])
def test_nor_is_one_whose_starting_snapshot_has_changed(sweep, run, tmp_path, flags):
    def write_start(x):
        run({"initial.center.x": x}, "--overwrite", config=LINE_CONFIG, output=tmp_path / "start")

    write_start(1)
    sweep.settings = {
        **ON_CPU,
        "initial": "{ type = 'file', path = 'start/snapshots/w_000000.h5' }",
    }
    sweep("--index=0")
    write_start(-1)
    assert "is not the snapshot that it was" in sweep("--resume", *flags, status=2).stderr


def test_the_settings_of_queued_jobs_change_only_on_request(sweep):
    sweep("--slurm")
    frozen = sweep.directory / "config.toml"
    before = frozen.read_text()
    assert (
        "queued jobs may read it" in sweep("--slurm", "--set=health.action=stop", status=2).stderr
    )
    sweep("--resume", "--set=health.action=stop")
    assert frozen.read_text() == before
    assert "new settings" in sweep("--slurm", "--resume", "--set=health.action=stop").stderr
    assert 'action = "stop"' in frozen.read_text()


def test_other_words_and_other_hardware_are_no_change(sweep):
    sweep("--max-walltime=0", status=75)
    sweep.config.write_text(sweep.config.read_text().replace("[0.5, 1, 2]", "[0.5,1.0,2] # Hm."))
    sweep("--resume", "--set=compute.threads=2", "--set=time.order=2")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGUSR1, "Ctrl-C"])
def test_a_signal_checkpoints_the_runs_in_flight(slow, unbroken, how):
    slow.settings["output.checkpoint_minutes"] = 15
    with slow.started("--jobs=2", start_new_session=True) as process:
        wait_for(slow.folder(1) / "snapshots", process)
        os.killpg(process.pid, signal.SIGINT) if how == "Ctrl-C" else process.send_signal(how)
        summary, errors = process.communicate()
    assert process.returncode == 75
    assert "Stopped by SIG" in summary
    assert "error" not in errors
    assert (slow.folder(1) / "checkpoint.h5").exists()
    assert list(slow.results().status[[1, 3]]) == [75, -1]
    assert "resuming at step" in assert_it_resumes(slow, unbroken).stderr


def test_a_killed_sweep_takes_its_workers_along_and_resumes(slow, unbroken):
    with slow.started("--jobs=2") as process:
        wait_for(slow.folder(2) / "checkpoint.h5", process)
        assert "another run is writing" in slow("--resume", status=2).stderr
        process.kill()
        process.communicate()  # The workers hold these pipes too.
    slow("--collect")
    assert slow.results().status[3] == -1
    assert_it_resumes(slow, unbroken)


def test_a_kill_before_each_change_to_the_directory(tmp_path):
    sweep = Sweep(tmp_path, "parameters.coupling = [1, 2]")
    sweep()
    unbroken = sweep.directory.rename(tmp_path / "unbroken")
    for change in itertools.count(1):
        sweep.directory = tmp_path / f"killed_{change}"
        done = invoke(*sweep.arguments("--jobs=1"), env=with_fault(KILL_AT_CHANGE=change))
        sweep("--resume")
        for folder in ("runs/0000", "runs/0001"):
            assert_same_results(sweep.directory / folder, unbroken / folder)
        assert files_in(sweep.directory) == files_in(unbroken)
        if done.returncode == 0:
            break
    assert change > 8


@pytest.mark.parametrize("cause", [signal.SIGKILL, signal.SIGSEGV])
def test_a_crash_costs_one_run(slow, unbroken, cause):
    with slow.started("--jobs=1") as process:
        wait_for(slow.folder(1) / "checkpoint.h5", process)
        (worker,) = workers_of(process)
        os.kill(worker, cause)
        summary = process.communicate()[0]
    assert process.returncode == 1
    assert f"run 1 (parameters.drive = 0.2): its worker was killed by signal {cause:d}" in summary
    assert list(slow.results().status) == [0, 128 + cause, 0, 0]
    assert_it_resumes(slow, unbroken)


def test_a_full_disk_fails_runs_and_loses_none(sweep):
    done = sweep("--jobs=1", status=1, env=with_fault(DISK_FULL_AT_BYTE=100_000))
    assert "No space left on device" in done.stderr
    sweep("--resume")
    sweep.assert_run_is_as_alone(2, {"parameters.coupling": 2})


def test_tasks_make_the_sweep_in_parts(sweep):
    assert sweep("--count").stdout == "3\n"
    assert not sweep.directory.exists()
    sweep("--freeze")
    sweep("--collect")
    assert list(sweep.results().status) == [-1, -1, -1]
    assert np.isnan(sweep.results().final_energy).all()

    before = contents(sweep.directory)
    sweep("--index=1")
    changed = {name for name, data in contents(sweep.directory).items() if data != before.get(name)}
    assert {name[:10] for name in changed} == {"runs/0001/"}
    assert "1 finished, 2 under way or waiting" in sweep("--collect").stdout
    assert list(np.isnan(sweep.results().energy).all("time")) == [True, False, True]

    sweep("--index=0-2", "--resume")
    sweep("--collect")
    in_parts = sweep.results()
    sweep("--overwrite")
    assert in_parts.equals(sweep.results())


def test_tasks_may_start_together_in_a_new_directory(sweep):
    with sweep.started("--index=0") as a, sweep.started("--index=1") as b:
        sweep("--index=2")
        assert (a.wait(), b.wait()) == (0, 0)
    assert "3 finished" in sweep("--collect").stdout


def directives(script):
    lines = (line.removeprefix("#SBATCH --") for line in script.splitlines() if "#SBATCH" in line)
    return dict(line.partition("=")[::2] for line in lines)


@pytest.mark.parametrize(("name", "gpus"), [("cpu", None), ("auto", "gpu:1"), ("cufft", "gpu:1")])
def test_the_script_asks_for_a_gpu_unless_the_propagator_is_cpu(sweep, name, gpus):
    script = sweep("--slurm", f"--set=compute.propagator={name}", "--jobs=2").stdout
    assert directives(script).get("gres") == gpus
    assert directives(script)["array"] == "0-2%2"


def test_a_task_takes_the_gpu_that_it_is_given(sweep):
    assert "--devices 0" in sweep("--slurm", "--set=compute={ device = 3 }").stdout


def test_the_script_packs_more_runs_than_an_array_holds(tmp_path):
    sweep = Sweep(tmp_path, "parameters.coupling = { start = 1, stop = 2, count = 2500 }")
    usual, larger = sweep("--slurm"), sweep("--slurm", "--tasks=5000")
    assert [directives(done.stdout)["array"] for done in (usual, larger)] == ["0-833", "0-2499"]
    assert ["MaxArraySize" in done.stderr for done in (usual, larger)] == [False, True]


class Task:
    """The job script outside Slurm, with an scontrol that only notes its arguments."""

    def __init__(self, sweep, *flags):
        folder = sweep.config.parent
        self.script, self.calls = folder / "job.sh", folder / "calls"
        self.script.write_text(sweep("--slurm", *flags).stdout)
        (folder / "scontrol").write_text(f'#!/bin/sh\necho "$@" >> {self.calls}\n')
        (folder / "scontrol").chmod(0o755)
        self.environment = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}

    def start(self, number, job=7):
        array = {"SLURM_ARRAY_JOB_ID": str(job), "SLURM_ARRAY_TASK_ID": str(number)}
        return subprocess.Popen(["bash", self.script], env=self.environment | array, cwd="/")


def test_a_requeued_task_does_not_try_its_failed_runs_again(tmp_path):
    sweep = Sweep(tmp_path, "hamiltonian.potential = ['1/x', 'x^2/2']")
    task = Task(sweep, "--tasks=1", "--max-walltime=0")
    statuses = []
    for restart in range(1, 4):
        statuses.append(task.start(0).wait())
        task.environment["SLURM_RESTART_COUNT"] = str(restart)
    assert statuses == [75, 75, 1]
    sweep("--collect", status=1)
    assert list(sweep.results().status) == [2, 0]


def test_a_new_submission_tries_failed_runs_whatever_its_restart_count(sweep):
    task = Task(sweep, "--tasks=1")
    usual = task.environment
    task.environment = {**usual, **with_fault(DISK_FULL_AT_BYTE=1)}
    assert task.start(0).wait() == 1
    task.environment = {**usual, "SLURM_RESTART_COUNT": "1"}
    assert [task.start(0, job).wait() for job in (7, 8)] == [1, 0]
    assert "3 finished" in sweep("--collect").stdout


def test_an_edit_does_not_reach_a_queued_job(sweep):
    sweep.directory = sweep.directory.with_name("it's $HOME")
    task = Task(sweep, "--tasks=2")
    original = sweep.config.read_text()
    sweep.config.write_text(original.replace("x^2/2", "x^4"))
    assert [task.start(number).wait() for number in (0, 1)] == [0, 0]
    assert "has another hamiltonian.potential" in sweep("--collect").stderr
    sweep.config.write_text(original)
    for run, coupling in enumerate([0.5, 1, 2]):
        sweep.assert_run_is_as_alone(run, {"parameters.coupling": coupling})


@pytest.mark.parametrize("cause", [signal.SIGUSR1, signal.SIGTERM])
def test_the_script_requeues_at_the_time_limit_but_not_when_cancelled(slow, cause):
    task = Task(slow)
    process = task.start(1)
    wait_for(slow.folder(1) / "snapshots", process)
    process.send_signal(cause)
    assert process.wait() == 75
    calls = task.calls.read_text() if task.calls.exists() else None
    assert calls == ("requeue 7_1\n" if cause == signal.SIGUSR1 else None)
