"""The file systems, limits and settings of a cluster, as far as one machine can feign them."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from program import DRIVEN_CONFIG, ROOT, TRAP_CONFIG, endless_run, invoke, wait_for
from stored import assert_same_results, contents, with_fault
from sweeps import ON_CPU, Sweep, workers_of

pytestmark = pytest.mark.slow

CPUS = os.sched_getaffinity(0)
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="there is only one CPU")


def system_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def on_node(name, tmp_path, **fault):
    files = system_files(tmp_path / name, {"proc/sys/kernel/random/boot_id": name})
    return with_fault(SYSTEM_FILES=files, **fault)


def test_the_lock_is_one_that_file_systems_hold_between_nodes(tmp_path):
    with endless_run(tmp_path, {}, config=DRIVEN_CONFIG) as process:
        wait_for(tmp_path / "config.toml", process)
        inode = (tmp_path / ".wigner_sim.lock").stat().st_ino
        assert re.search(rf"OFDLCK +ADVISORY +WRITE .*:{inode} ", Path("/proc/locks").read_text())


@pytest.mark.parametrize("fault", ["LOCAL_LOCKS", "WITHOUT_LOCKS"])
@pytest.mark.parametrize("second", ["first", "second"])
def test_a_second_run_is_noticed_where_locks_do_not_show_it(trap, tmp_path, fault, second):
    output = tmp_path / "busy"
    with endless_run(
        output, {}, TRAP_CONFIG, env=on_node("first", tmp_path, **{fault: 1})
    ) as first:
        wait_for(output / "config.toml", first)
        there = on_node(second, tmp_path, **{fault: 1})
        refused = trap({}, "--overwrite", output=output, status=2, env=there)
        assert "another run is writing" in refused.stderr
        assert first.poll() is None


def test_a_run_that_stood_still_and_was_taken_over_writes_no_more(trap, tmp_path):
    output = tmp_path / "busy"
    options = {"env": on_node("first", tmp_path, LOCAL_LOCKS=1), "stderr": subprocess.PIPE}
    with endless_run(output, {}, TRAP_CONFIG, **options) as first:
        wait_for(output / "config.toml", first)
        first.send_signal(signal.SIGSTOP)
        trap({}, "--overwrite", output=output, env=on_node("second", tmp_path, LOCAL_LOCKS=1))
        before = contents(output)
        first.send_signal(signal.SIGCONT)
        assert b"has lost its lock" in first.communicate()[1]
    assert first.returncode == 1
    assert contents(output) == before


def test_a_file_system_that_refuses_to_copy(run):
    settings = {"time.end": 0.1, "output.checkpoint_minutes": 1e-9}
    options = {"config": DRIVEN_CONFIG, "env": with_fault(WITHOUT_COPYING=1, WITHOUT_LOCKS=1)}
    result, expected = run(settings, **options), run(settings, config=DRIVEN_CONFIG)
    longer = {**settings, "time.end": 0.2}
    run(longer, "--resume", output=result.directory, **options)
    run(longer, "--resume", output=expected.directory, config=DRIVEN_CONFIG)
    assert_same_results(result.directory, expected.directory)


@needs_two_cpus
@pytest.mark.parametrize(
    "binding",
    [
        {"OMP_PROC_BIND": "true"},
        {"OMP_PLACES": "threads"},
        {"OMP_PLACES": "cores"},
        {"GOMP_CPU_AFFINITY": " ".join(map(str, CPUS))},
    ],
)
def test_bound_workers_have_cores_of_their_own(tmp_path, binding):
    sweep = Sweep(tmp_path, "parameters.coupling = [1, 2]", {**ON_CPU, "time.end": 1e6})
    with sweep.started("--jobs=2", env=os.environ | binding) as process:
        for run in (0, 1):
            wait_for(sweep.folder(run) / "config.toml", process)
        first, second = map(os.sched_getaffinity, workers_of(process))
    assert not first & second


@needs_two_cpus
@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/job/step\n",
            "sys/fs/cgroup/job/step/cpu.max": "max 100000\n",
            "sys/fs/cgroup/job/cpu.max": "100000 100000\n",
        },
        {
            "proc/self/cgroup": "5:cpuset:/other\n4:cpu,cpuacct:/job\n",
            "sys/fs/cgroup/cpu/job/cpu.cfs_quota_us": "25000\n",
            "sys/fs/cgroup/cpu/job/cpu.cfs_period_us": "50000\n",
        },
    ],
)
def test_threads_and_workers_keep_within_a_cpu_quota(trap, tmp_path, files):
    limited = with_fault(SYSTEM_FILES=system_files(tmp_path / "system", files))
    limited.pop("OMP_NUM_THREADS", None)
    assert trap(env=limited).attributes["device"].endswith(", 1 thread")
    sweep = Sweep(tmp_path, "parameters.coupling = [1, 2]")
    assert "at a time" not in sweep(env=limited).stderr
    assert ", 2 threads" in invoke("info", env=limited | {"OMP_NUM_THREADS": "2"}).stdout


@pytest.mark.parametrize(
    ("version", "works"),
    [("1.10.6", False), ("1.10.7", True), ("1.12.0", False), ("1.12.1", True), ("2.0.0", True)],
)
def test_an_hdf5_that_cannot_do_without_locks_is_refused(version, works):
    command = ["cmake", f"-DHDF5_VERSION={version}", "-P", ROOT / "cmake/hdf5_version.cmake"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode == 0, "H5Pset_file_locking" in done.stderr) == (works, not works)
