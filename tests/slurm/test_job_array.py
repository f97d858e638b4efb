"""A sweep as a job array."""

import subprocess
import time

from cluster import output_of, wait_until
from program import DRIVEN_CONFIG
from sweeps import ON_CPU, Sweep


def submit(sweep, *flags, options=()):
    script = sweep.config.with_name("job.sh")
    script.write_text(sweep("--slurm", *flags).stdout)
    return output_of("sbatch", "--parsable", *options, script)


def state_of(task):
    return output_of("squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={task}")


def wait_for_the_queue():
    """Slurm holds a requeued job back for two minutes, which this lifts."""

    def is_empty():
        queue = output_of("squeue", "--noheader", "--array", "--format=%i %r").splitlines()
        for task in (line.split()[0] for line in queue if line.endswith("BeginTime")):
            time.sleep(2)  # A start in the second of the requeue has its credential revoked.
            subprocess.run(["scontrol", "update", f"JobId={task}", "StartTime=now"], check=False)
        return not queue

    wait_until(is_empty)


def log_of(sweep, task):
    return (sweep.directory / f"logs/{task}.log").read_text()


def driven(folder, drives, periods):
    settings = {**ON_CPU, "parameters.periods": periods, "output": "{ snapshot_interval = 30 }"}
    sweep = Sweep(folder, f"parameters.drive = {drives}", settings, DRIVEN_CONFIG.read_text())
    sweep.directory = folder / "with a space"
    return sweep


def assert_all_is_as_alone(sweep, drives):
    assert f"{len(drives)} finished." in sweep("--collect").stdout
    for run, drive in enumerate(drives):
        energy = sweep.assert_run_is_as_alone(run, {"parameters.drive": drive}).series["energy"]
        assert list(sweep.results().energy.sel(drive=drive)) == list(energy)


def test_a_packed_array_survives_a_signal_a_requeue_and_an_edit(tmp_path):
    drives = [0.05, 0.1, 0.15, 0.2, 0.25]
    sweep = driven(tmp_path, drives, periods=30)
    array = submit(sweep, "--tasks=4")
    original = sweep.config.read_text()
    sweep.config.write_text("This is no config any more.")

    wait_until((sweep.folder(0) / "snapshots").exists)
    output_of("scontrol", "requeue", f"{array}_0")
    wait_until((sweep.folder(4) / "snapshots").exists)
    output_of("scancel", "--batch", "--signal=USR1", f"{array}_2")
    wait_for_the_queue()

    assert [state_of(f"{array}_{task}") for task in range(3)] == 3 * ["COMPLETED"]
    assert ["resuming at step" in log_of(sweep, task) for task in range(3)] == [True, False, True]
    assert "Stopped by SIGUSR1" in log_of(sweep, 2)
    sweep.config.write_text(original)
    assert_all_is_as_alone(sweep, drives)


def test_a_task_requeues_itself_before_the_time_limit(tmp_path):
    sweep = driven(tmp_path, [0.1], periods=100_000)
    array = submit(sweep, options=["--time=3"])
    wait_until(lambda: "Restarts=1" in output_of("scontrol", "show", "job", f"{array}_0"))
    assert "Stopped by SIGUSR1" in log_of(sweep, 0)
    assert (sweep.folder(0) / "checkpoint.h5").exists()
    output_of("scancel", array)


def test_a_cancelled_task_keeps_its_checkpoint_and_stays_cancelled(tmp_path):
    sweep = driven(tmp_path, [0.1], periods=30)
    array = submit(sweep)
    wait_until((sweep.folder(0) / "snapshots").exists)
    output_of("scancel", array)
    wait_for_the_queue()
    assert state_of(f"{array}_0") == "CANCELLED"
    assert "1 stopped" in sweep("--collect").stdout

    submit(sweep, "--resume", "--max-walltime=3")
    wait_for_the_queue()
    assert "Stopped by --max-walltime" in log_of(sweep, 0)
    assert_all_is_as_alone(sweep, [0.1])


def test_slurm_grants_the_gpu_that_the_script_asks_for(tmp_path):
    sweep = Sweep(tmp_path, "parameters.coupling = [1]", {})
    array = submit(sweep)
    wait_for_the_queue()
    assert state_of(f"{array}_0") == "COMPLETED"
    assert "gpu:1" in output_of("scontrol", "show", "job", f"{array}_0")
