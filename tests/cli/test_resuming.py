"""Stopping a run, going on with it, and extending it."""

import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest
from program import (
    DRIVEN_CONFIG,
    LINE_CONFIG,
    arrays,
    attributes,
    endless_run,
    hold,
    points,
    state,
    wait_for,
)
from stored import (
    FILES_OF_EVERY_RUN,
    STOP_AT_ONCE,
    assert_same_results,
    contents,
    files_in,
    open_every_file,
)

SHORT = {"time.end": 0.1, "output": "{ projection_interval = 0.04, snapshot_interval = 0.07 }"}
PLANE = {
    "hamiltonian.potential": "(x^2 + y^2)/2 + x^2*y^2/50 - x*sin(t)",
    "initial.center.p_y": 0.5,
    "time": "{ end = 0.3, step = 0.05 }",
    "observables.every": 2,
    "output": "{ projection_interval = 0.2, snapshot_interval = 0.15 }",
}


@pytest.fixture
def driven(run, tmp_path):
    """Runs driven.toml, by default in one directory."""

    def start(settings=None, *flags, output=tmp_path / "results", **options):
        return run(settings, *flags, config=DRIVEN_CONFIG, output=output, **options)

    return start


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"compute.precision": "single"},
        {"time.order": 4, "environment": "{}"},
        {"initial": state("gaussian").replace("}", ", sigma.x = 0.7, center.x = 6.5 }")},
    ],
)
def test_a_run_that_stops_after_every_step_has_the_bits_of_an_unbroken_one(
    driven, tmp_path, settings
):
    settings = {**SHORT, **settings}
    for _ in range(9):
        stopped = driven(settings, *STOP_AT_ONCE, status=75)
        assert stopped.attributes["status"] == "stopped"
    assert "Stopped by --max-walltime at step 9 of 10, t = 0.09" in stopped.stdout
    resumed = driven(settings, *STOP_AT_ONCE)
    unbroken = driven(settings, output=tmp_path / "unbroken")
    assert_same_results(resumed.directory, unbroken.directory)
    assert resumed.stdout.splitlines()[2:5] == unbroken.stdout.splitlines()[2:5]


@pytest.mark.parametrize("precision", ["double", "single"])
def test_each_propagator_resumes_to_the_bit(solve, tmp_path, precision):
    settings = {**PLANE, "compute.precision": precision}
    for status in (75, 75, 75, 0):
        flags = STOP_AT_ONCE if status else ["--resume"]
        resumed = solve(settings, *flags, output=tmp_path / "resumed", status=status)
    assert_same_results(resumed.directory, solve(settings).directory)


@pytest.mark.gpu
def test_another_propagator_goes_on(run, tmp_path):
    output = tmp_path / "resumed"
    for name in ("fused", "cpu", "cufft", "fused", "cufft"):
        run({**PLANE, "compute.propagator": name}, *STOP_AT_ONCE, output=output, status=75)
    run(PLANE, "--resume", output=output)
    assert_same_results(output, run(PLANE).directory, 1e-12)


def test_single_precision_resumes_in_si_units(run, tmp_path):
    settings = {
        "grid.x": "{ min = -8e-9, max = 8e-9, points = 64 }",
        "grid.p_x": "{ min = -8e-25, max = 8e-25, points = 64 }",
        "hamiltonian": "{ hbar = 1e-34, mass = 1e-30 }",
        "initial.sigma.x": 0.7e-9,
        "time": "{ end = 2e-15, step = 1e-15 }",
        "compute.precision": "single",
    }
    for status in (75, 0):
        resumed = run(
            settings, *STOP_AT_ONCE, config=LINE_CONFIG, output=tmp_path / "si", status=status
        )
    assert_same_results(resumed.directory, run(settings, config=LINE_CONFIG).directory)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_stops_the_run_with_a_checkpoint(run, tmp_path, number):
    output = tmp_path / "signalled"
    settings = {"time.step": 0.01, "output.projection_interval": 0.5}
    options = {"config": DRIVEN_CONFIG, "stdout": subprocess.PIPE, "text": True}
    with endless_run(output, settings, end=1e5, **options) as process:
        wait_for(output / "snapshots/w_000001.h5", process)
        process.send_signal(number)
        assert f"Stopped by {number.name}" in process.communicate()[0]
        assert process.returncode == 75
    assert attributes(output / "observables.h5")["status"] == "stopped"
    assert not list(output.rglob(".*"))
    open_every_file(output)

    end = {**settings, "time.end": round(arrays(output / "checkpoint.h5")["time"][0]) + 1}
    run(end, "--resume", config=DRIVEN_CONFIG, output=output)
    assert_same_results(output, run(end, config=DRIVEN_CONFIG).directory, 1e-12)


@pytest.mark.slow
def test_a_signal_stops_the_cooling(tmp_path):
    slow = {**points(48), "initial": state("ground", potential="x^2 + y^2 + x^2*y^2")}
    with endless_run(tmp_path / "results", slow, stderr=subprocess.PIPE, text=True) as process:
        assert "cooling" in process.stderr.readline()
        process.terminate()
        assert process.wait() == 75
    assert not (tmp_path / "results").exists()


def test_one_command_starts_goes_on_and_then_does_nothing(driven):
    assert "starts afresh" in driven(SHORT, *STOP_AT_ONCE, status=75).stderr
    resumed = driven(SHORT, "--resume")
    assert "resuming at step 1 of 10" in resumed.stderr
    assert "checkpoint.h5" not in files_in(resumed.directory)
    before = contents(resumed.directory)
    assert "is complete" in driven(SHORT, "--resume").stderr
    assert contents(resumed.directory) == before


def test_an_extended_run_is_the_longer_run_with_one_more_of_each_result(driven, tmp_path):
    driven({"time.end": 1})
    extended = driven({"time.end": 2}, "--resume")
    unbroken = driven({"time.end": 2}, output=tmp_path / "unbroken")
    for ours, theirs in ((extended.series, unbroken.series), (extended.frames, unbroken.frames)):
        others = ours["time"] != 1
        assert list(ours["time"][others]) == list(theirs["time"])
        assert others.sum() == len(others) - 1
        for name in set(theirs) - {"x", "p_x"}:
            hold(name, ours[name][others], theirs[name], 1e-12)
    assert [arrays(path)["time"][0] for path in extended.snapshots] == [0, 1, 1.7, 2]
    hold("W", extended.final_state, unbroken.final_state, 1e-12)


def test_extending_keeps_the_step_and_the_intervals(solve, tmp_path):
    """The force is t, for which steps of any size give the momentum t^2/2."""
    settings = {"hamiltonian.potential": "-t*x", "time.step": 0.3, "output.snapshots": "true"}
    for end in (0.5, 1.1, 1.35, 1.4):
        result = solve({**settings, "time.end": end}, "--resume", output=tmp_path / "results")
    times = [0, 0.25, 0.5, 0.75, 1, 1.1, 1.35, 1.4]
    assert list(result.series["time"]) == list(result.frames["time"]) == times
    hold("mean_p_x", result.series["mean_p_x"], np.square(times) / 2, 1e-7)
    assert "projection_interval = 0.005" in result.attributes["config"]


def test_stops_around_a_shorter_last_step_change_nothing(driven, tmp_path):
    for name in ("results", "unbroken"):
        driven(SHORT, output=tmp_path / name)
    longer = {**SHORT, "time.end": 0.125}
    for status in (75, 75, 0):
        resumed = driven(longer, *STOP_AT_ONCE, status=status)
    unbroken = driven(longer, "--resume", output=tmp_path / "unbroken")
    assert_same_results(resumed.directory, unbroken.directory)


def test_an_unfinished_run_takes_another_end_if_that_lies_ahead(driven):
    for _ in range(3):
        driven({}, *STOP_AT_ONCE, status=75)
    for end in (0.02, 0.03, 0.035):
        message = driven({"time.end": end}, "--resume", status=2).stderr
        assert "time.end: the stored run has already reached t = 0.03; end at 0.04" in message
    assert "10^9" in driven({"time": "{ end = 1.1e7, step = 0.01 }"}, "--resume", status=2).stderr
    assert list(driven({"time.end": 0.045}, "--resume").series["time"]) == [0, 0.03, 0.045]


def test_without_snapshots_only_an_unfinished_run_has_a_state(driven):
    settings = {**SHORT, "output.snapshots": "false"}
    results = FILES_OF_EVERY_RUN
    stopped = driven(settings, *STOP_AT_ONCE, status=75)
    assert files_in(stopped.directory) == {*results, "checkpoint.h5"}
    assert files_in(driven(settings, "--resume").directory) == results
    assert "is complete" in driven(settings, "--resume").stderr
    assert "left no state" in driven({**settings, "time.end": 1}, "--resume", status=2).stderr


def test_a_run_whose_final_snapshot_is_gone_is_not_extended_from_an_earlier_one(driven):
    driven({"time.end": 0.1})
    driven({"time.end": 0.2}, "--resume").snapshots[-1].unlink()
    assert "final snapshot is gone" in driven({"time.end": 1}, "--resume", status=2).stderr


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("grid.x.points", 100),
        ("grid.p_x.max", 9.5),
        ("grid.x.conjugate_max", 12),
        ("parameters.drive", 0.31),
        ("hamiltonian.potential", "x^2/2"),
        ("hamiltonian.hbar", 0.9),
        ("hamiltonian.mass", 2),
        ("hamiltonian.dynamics", "classical"),
        ("environment.friction", 0.06),
        ("initial.psi", "exp(-x^2/2)"),
        ("time.step", 0.005),
        ("observables.custom.other", "x"),
        ("compute.precision", "single"),
    ],
)
def test_another_run_is_refused_with_the_key(driven, key, value, finished):
    first = driven(SHORT) if finished else driven(SHORT, *STOP_AT_ONCE, status=75)
    before = contents(first.directory)
    message = driven({**SHORT, key: value}, "--resume", status=2).stderr
    assert f": {key}: this " in message
    assert "cannot change" in message
    assert contents(first.directory) == before


def test_what_means_the_same_or_is_no_physics_may_change(driven, tmp_path):
    driven({"parameters.periods": 0.02}, *STOP_AT_ONCE, status=75)
    shutil.move(tmp_path / "results", tmp_path / "moved")
    changes = {
        "parameters.periods": 0.05,
        "parameters.drive": "0.6/2",
        "grid.x.max": "3^2",
        "hamiltonian.potential": "x**2 / 2 + x**4 / 100 - (drive*x*sin(1.3*t))",
        "hamiltonian.mass": 1.0,
        "compute.threads": 1,
        "health.action": "stop",
        "output.checkpoint_minutes": 1,
        "output.projection_interval": 0.1,
    }
    resumed = driven(changes, "--resume", output=tmp_path / "moved")
    assert list(resumed.frames["time"]) == [0, 0.1, 0.2, 6 * 0.05]


def test_no_results_are_given_up_for_a_file_that_is_gone(driven, tmp_path):
    for name, flags, status in (("checkpoint.h5", STOP_AT_ONCE, 75), ("observables.h5", [], 0)):
        directory = driven(SHORT, *flags, output=tmp_path / name, status=status).directory
        (directory / name).unlink()
        before = contents(directory)
        assert f"{name} is gone" in driven(SHORT, "--resume", output=directory, status=2).stderr
        assert contents(directory) == before


def test_an_extension_that_has_lost_its_checkpoint_goes_on_from_the_old_end(driven):
    driven(SHORT)
    longer = {**SHORT, "time.end": 0.2}
    (driven(longer, *STOP_AT_ONCE, status=75).directory / "checkpoint.h5").unlink()
    assert "resuming at step 10 of 20" in driven(longer, "--resume").stderr


def test_a_run_that_failed_before_its_first_checkpoint_is_not_replaced_by_another(driven):
    driven({**SHORT, "hamiltonian.potential": "x/(0.05 - t)"}, status=1)
    assert "hamiltonian.potential" in driven(SHORT, "--resume", status=2).stderr


def test_damage_to_the_text_of_a_checkpoint_cannot_crash_or_hang_the_program(driven):
    """The sizes in HDF5's global heap have no checksum of their own."""
    path = driven(SHORT, *STOP_AT_ONCE, status=75).directory / "checkpoint.h5"
    whole = path.read_bytes()
    first_size = whole.index(b"GCOL") + 24
    config_size = int.from_bytes(whole[first_size : first_size + 8], "little")
    second_size = first_size + 16 + (config_size + 7) // 8 * 8
    for offset in (*range(first_size, first_size + 4), *range(second_size, second_size + 4)):
        path.write_bytes(whole[:offset] + bytes([whole[offset] ^ 0xFF]) + whole[offset + 1 :])
        assert "it is damaged" in driven(SHORT, "--resume", status=2, timeout=60).stderr


def test_damaged_or_foreign_series_and_frames_are_not_carried_on(driven, tmp_path):
    stopped = driven(SHORT, *STOP_AT_ONCE, status=75)
    energy = stopped.series["energy"][0]
    replace_in(energy.tobytes(), (2 * energy).tobytes())(stopped.directory / "observables.h5")
    assert "observables.h5: data error" in driven(SHORT, "--resume", status=1).stderr

    other = driven({**SHORT, "parameters.drive": 1}, output=tmp_path / "other")
    shutil.copy(other.directory / "projections.h5", stopped.directory)
    assert (
        "of another run, with another parameters.drive"
        in driven(SHORT, "--resume", status=2).stderr
    )


def change_one_value(path):
    with h5py.File(path, "r+") as file:
        file["W"][0, 3, 3] = np.nextafter(file["W"][0, 3, 3], 1)


def replace_in(old, new):
    return lambda path: path.write_bytes(path.read_bytes().replace(old, new, 1))


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (change_one_value, "checksum"),
        (replace_in(b"step_size\t0.01", b"step_size\t0.02"), "checksum"),
        (replace_in(b"drive = 0.3", b"drive = 0.4"), "checksum"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1000]), "truncated"),
        (lambda path: path.write_bytes(b""), "cannot open"),
    ],
)
def test_a_damaged_checkpoint_is_refused(driven, damage, cause, finished):
    first = driven(SHORT) if finished else driven(SHORT, *STOP_AT_ONCE, status=75)
    path = first.snapshots[-1] if finished else first.directory / "checkpoint.h5"
    damage(path)
    before = contents(first.directory)
    message = driven({**SHORT, "time.end": 1}, "--resume", status=2).stderr
    assert f"error: cannot resume from {path}" in message
    assert cause in message
    assert contents(first.directory) == before


@pytest.mark.parametrize("name", ["observables.h5", "projections.h5"])
def test_results_that_lack_what_the_checkpoint_counts_are_refused(driven, name):
    path = driven(SHORT, *STOP_AT_ONCE, status=75).directory / name
    early = path.read_bytes()
    for _ in range(4):
        driven(SHORT, *STOP_AT_ONCE, status=75)
    path.write_bytes(early)
    assert f"{name}: it ends before the checkpoint" in driven(SHORT, "--resume", status=2).stderr
    path.unlink()
    assert f"{name}: No such file" in driven(SHORT, "--resume", status=2).stderr
