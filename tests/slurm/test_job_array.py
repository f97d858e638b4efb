"""A sweep on a real Slurm of one node. scripts/test-slurm gives it its namespaces."""

import contextlib
import os
import socket
import subprocess
import time

import pytest
from program import DRIVEN_CONFIG
from sweeps import ON_CPU, Sweep

pytestmark = pytest.mark.skipif(
    "WIGNER_OWN_CLUSTER" not in os.environ, reason="start it with scripts/test-slurm"
)

SLURM_CONF = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
MaxArraySize=4
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000 Gres=gpu:1
PartitionName=all Nodes=localhost Default=YES
"""


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, output_of("scontrol", "show", "jobs")
        time.sleep(0.2)


@pytest.fixture(scope="module", autouse=True)
def _cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    socket.sethostname("localhost")
    output_of("ip", "link", "set", "lo", "up")
    # getaddrinfo gives IPv4 answers only on a machine that has a second such address.
    output_of("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
    (folder / "slurm.conf").write_text(SLURM_CONF.format(folder=folder))
    (folder / "gres.conf").write_text("Name=gpu File=/dev/null\n")
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    output_of("/usr/sbin/mungekey", f"--keyfile={folder}/munge.key")
    files = ("key-file", "pid-file", "seed-file", "log-file")
    munged = ["/usr/sbin/munged", "--foreground", "--force", f"--socket={folder}/munge.socket"]
    munged += [f"--{name}={folder}/munge.{name.removesuffix('-file')}" for name in files]

    with contextlib.ExitStack() as daemons:

        def start(*command):
            daemons.callback(daemons.enter_context(subprocess.Popen(command)).terminate)

        start(*munged)
        wait_until((folder / "munge.socket").exists, 10)
        start("/usr/sbin/slurmctld", "-D")
        start("/usr/sbin/slurmd", "-D")
        wait_until(lambda: output_of("sinfo", "--noheader", "--format=%t") == "idle", 60)
        yield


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
