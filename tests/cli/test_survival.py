"""Kills, full disks, other runs and notebooks, at any moment of a run."""

import itertools
import os
import random
import shutil
import signal
import subprocess
import time

import h5py
import pytest
import xarray
from program import (
    DRIVEN_CONFIG,
    LINE_CONFIG,
    PROGRAM,
    arrays,
    attributes,
    endless_run,
    invoke,
    overrides,
    points,
    wait_for,
)
from stored import (
    STOP_AT_ONCE,
    assert_same_results,
    contents,
    files_in,
    open_every_file,
    with_fault,
)

pytestmark = pytest.mark.slow

ALWAYS = {"output.checkpoint_minutes": 1e-9}
FEW_STEPS = {
    "time.end": 0.04,
    "output": "{ projection_interval = 0.01, snapshot_interval = 0.02 }",
    **ALWAYS,
}


def command(settings, output, *flags):
    settings = {"compute.propagator": "cpu", **settings}
    return ["run", DRIVEN_CONFIG, "--output", output, *overrides(settings), *flags]


def assert_it_resumes(directory, settings, expected):
    """A copy does, so that the directory can meet its next fault as it is."""
    if not directory.exists():
        return
    open_every_file(directory)
    copy = shutil.copytree(directory, directory.with_name("copy"))
    done = invoke(*command({**settings, "output.checkpoint_minutes": 15}, copy, "--resume"))
    assert done.returncode == 0, done.stderr
    assert_same_results(copy, expected)
    shutil.rmtree(copy)


@pytest.mark.parametrize("seed", [1, 2])
def test_sigkill_at_random_moments(run, tmp_path, seed):
    settings = {"output.checkpoint_minutes": 1e-4, "parameters.periods": 0.35}
    start = time.monotonic()
    unbroken = run(settings, config=DRIVEN_CONFIG).directory
    duration = time.monotonic() - start

    moments = random.Random(seed)
    output = tmp_path / "killed"
    kills = checkpoints = 0
    while kills < 20:
        arguments = command(settings, output, "--resume", "--quiet")
        with subprocess.Popen([PROGRAM, *map(str, arguments)]) as process:
            time.sleep(moments.uniform(0, duration / 2))
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        assert_it_resumes(output, settings, unbroken)
        checkpoints += (output / "checkpoint.h5").exists()
        if process.returncode == 0:
            shutil.rmtree(output)
        else:
            kills += 1
    assert checkpoints > 0


@pytest.mark.parametrize("before", ["nothing", "a stop", "a shorter run"])
def test_sigkill_before_each_change_to_the_directory(run, tmp_path, before):
    start = tmp_path / "start"
    start.mkdir()
    if before == "a stop":
        run(FEW_STEPS, *STOP_AT_ONCE, config=DRIVEN_CONFIG, output=start, status=75)
    elif before == "a shorter run":
        run({**FEW_STEPS, "time.end": 0.01}, config=DRIVEN_CONFIG, output=start)
    unbroken = shutil.copytree(start, tmp_path / "unbroken")
    run(FEW_STEPS, "--resume", config=DRIVEN_CONFIG, output=unbroken)

    for change in itertools.count(1):
        output = shutil.copytree(start, tmp_path / f"killed_{change}")
        done = invoke(
            *command(FEW_STEPS, output, "--resume"), env=with_fault(KILL_AT_CHANGE=change)
        )
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL
        assert_it_resumes(output, FEW_STEPS, unbroken)
    assert change > 12


def test_a_checkpoint_stores_only_the_rows_that_are_not_published(run, tmp_path):
    unbroken = run(FEW_STEPS, config=DRIVEN_CONFIG).directory
    for change in itertools.count(1):
        output = tmp_path / f"killed_{change}"
        done = invoke(*command(FEW_STEPS, output), env=with_fault(KILL_AT_CHANGE=change))
        assert done.returncode == -signal.SIGKILL
        supplements = sorted(output.glob("checkpoint_projections_*.h5"))
        if len(supplements) == 2:
            break
    times = [arrays(path)["time"] for path in (output / "projections.h5", *supplements)]
    assert [len(part) for part in times[1:]] == [1, 1]
    stored = [time for part in times for time in part]
    assert stored == list(arrays(unbroken / "projections.h5")["time"][: len(stored)])
    assert_it_resumes(output, FEW_STEPS, unbroken)

    supplements[0].unlink()
    refused = invoke(*command(FEW_STEPS, output, "--resume"))
    assert refused.returncode == 2
    assert f"no {supplements[0].name} goes on from there" in refused.stderr
    run(FEW_STEPS, "--overwrite", config=DRIVEN_CONFIG, output=output)
    assert_same_results(output, unbroken)


def test_an_extension_that_was_killed_can_be_given_up(run, tmp_path):
    finished = run(FEW_STEPS, config=DRIVEN_CONFIG).directory
    longer = {**FEW_STEPS, "time.end": 0.1, "output.checkpoint_minutes": 15}
    for change in range(1, 9):
        output = shutil.copytree(finished, tmp_path / f"killed_{change}")
        invoke(*command(longer, output, "--resume"), env=with_fault(KILL_AT_CHANGE=change))
        assert_it_resumes(output, FEW_STEPS, finished)


def test_a_disk_that_fills_at_any_point(run, tmp_path):
    unbroken = run(FEW_STEPS, config=DRIVEN_CONFIG).directory
    for room in itertools.count(1, 150_000):
        output = tmp_path / f"full_{room}"
        done = invoke(
            *command(FEW_STEPS, output, "--quiet"), env=with_fault(DISK_FULL_AT_BYTE=room)
        )
        if done.returncode == 0:
            break
        assert done.returncode == 1
        for line in done.stderr.splitlines():
            assert line.startswith(f"error: cannot write {output}")
            assert line.endswith("No space left on device")
        assert not list(output.rglob(".*"))
        assert_it_resumes(output, FEW_STEPS, unbroken)
    assert room > 2_000_000


@pytest.mark.parametrize("flags", [(), STOP_AT_ONCE])
def test_a_disk_that_fills_as_a_run_ends_without_an_earlier_checkpoint(run, tmp_path, flags):
    settings = {"time.end": 0.02, "output": "{ projection_interval = 1 }"}
    unbroken = run(settings, config=DRIVEN_CONFIG).directory
    for room in itertools.count(1, 15_000):
        output = tmp_path / f"full_{room}"
        done = invoke(*command(settings, output, *flags), env=with_fault(DISK_FULL_AT_BYTE=room))
        assert_it_resumes(output, settings, unbroken)
        if done.returncode != 1:
            break
    assert room > 200_000


@pytest.mark.gpu
def test_a_gpu_without_the_memory_leaves_the_earlier_files(run):
    first = run({"compute.propagator": "cufft"})
    before = contents(first.directory)
    huge = {**points(1024), "compute.propagator": "cufft"}
    assert "of GPU memory" in run(huge, "--overwrite", output=first.directory, status=2).stderr
    assert contents(first.directory) == before


def test_a_disk_that_cannot_hold_the_run_is_pointed_out_at_the_start(run):
    huge = {"time.end": 1e7, "output.snapshot_interval": 0.01}
    stopped = run(huge, *STOP_AT_ONCE, config=DRIVEN_CONFIG, status=75)
    (warning,) = stopped.warnings
    assert "but the results take 64.6 TiB" in warning


@pytest.mark.parametrize("flags", [[], ["--resume"], ["--overwrite"]])
def test_two_runs_cannot_write_one_directory(run, tmp_path, flags):
    output = tmp_path / "busy"
    with endless_run(output, {}, config=DRIVEN_CONFIG) as process:
        wait_for(output / "snapshots/w_000000.h5", process)
        refused = run({}, *flags, config=DRIVEN_CONFIG, output=output, status=2)
        assert "another run is writing" in refused.stderr
        assert process.poll() is None
    run(FEW_STEPS, "--overwrite", config=DRIVEN_CONFIG, output=output)


def test_of_runs_that_start_together_one_writes(run, tmp_path):
    arguments = [PROGRAM, *map(str, command(FEW_STEPS, tmp_path / "shared", "--quiet"))]
    processes = [subprocess.Popen(arguments) for _ in range(6)]
    assert sorted(process.wait() for process in processes) == [0, 2, 2, 2, 2, 2]
    assert_same_results(tmp_path / "shared", run(FEW_STEPS, config=DRIVEN_CONFIG).directory)


def test_an_unwritable_directory_keeps_its_files(run, tmp_path):
    output = run(FEW_STEPS, *STOP_AT_ONCE, config=DRIVEN_CONFIG, status=75).directory
    before = files_in(output)
    output.chmod(0o555)
    # Root gives up its right to write anywhere.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    arguments = [*prefix, PROGRAM, *map(str, command(FEW_STEPS, output, "--resume"))]
    done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    output.chmod(0o755)
    assert done.returncode == 2
    assert "Permission denied" in done.stderr
    assert files_in(output) == before


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_a_notebook_follows_the_run(tmp_path, engine):
    with endless_run(tmp_path, {"output.projection_interval": 5}, config=DRIVEN_CONFIG) as process:
        wait_for(tmp_path / "projections.h5", process)
        open_every_file(tmp_path, engine)
        with xarray.open_dataset(tmp_path / "observables.h5", engine=engine) as held:
            assert held.attrs["status"] == "running"
            assert held.attrs["seconds_per_step"] > 0
            while True:
                assert process.poll() is None
                with h5py.File(tmp_path / "observables.h5") as later:
                    if len(later["time"]) > len(held.time):
                        assert list(later["energy"][: len(held.time)]) == list(held.energy)
                        break
                time.sleep(0.05)


def test_memory_does_not_grow_with_the_frames(tmp_path):
    def peak_mib(frames):
        settings = {"time.end": frames, "time.step": 1, "output.projection_interval": 1}
        settings |= {"hamiltonian.kinetic": 0, "compute.propagator": "cpu"}
        output = tmp_path / str(frames)
        arguments = ["run", LINE_CONFIG, "--quiet", "--output", output, *overrides(settings)]
        process = os.posix_spawn(PROGRAM, list(map(str, [PROGRAM, *arguments])), os.environ)
        usage = os.wait4(process, 0)[2]
        assert attributes(output / "observables.h5")["status"] == "finished"
        shutil.rmtree(output)
        return usage.ru_maxrss / 1024

    # These are 1 GiB of frames, of which up to 128 MiB may wait for the disk.
    assert peak_mib(32_000) < peak_mib(100) + 200
