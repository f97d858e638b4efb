import contextlib
import os
import pickle
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from numpy.testing import assert_array_equal
from program import AXES, LINE_CONFIG, ROOT, arrays, center, line, points, state
from stored import with_fault

import wigner_sim

SNAPSHOTS = {**center(1, 0, 0.5, -1), "output.snapshot_interval": 0.1}


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


def test_a_run_is_one_dataset(run):
    done = run({**SNAPSHOTS, **points(16, 18, 20, 24), "output.projection_interval": 1})
    with wigner_sim.open_run(done.directory) as results:
        assert results.attrs["status"] == "finished"
        assert list(results.frame_time) == [0, 0.2]
        assert list(results.time) == list(results.snapshot_time) == [0, 0.1, 0.2]
        for name, values in (done.frames | done.series).items():
            assert_array_equal(results[name], values)
        assert results.W.dims == ("snapshot_time", *AXES)


@pytest.mark.parametrize(
    "selection",
    [
        {},
        {"snapshot_time": -1},
        {"snapshot_time": [2, 0, 0], "y": 3},
        {"x": [5, 1], "p_y": [0, 7, 7], "y": slice(None, None, -2)},
        {"snapshot_time": 1, "x": 0, "y": 1, "p_x": 2, "p_y": 3},
        {"snapshot_time": slice(0, 0)},
        {"x": slice(3, 3)},
        {"x": xarray.DataArray([1, 2]), "y": xarray.DataArray([4, 3])},
    ],
)
@pytest.mark.slow
def test_any_selection_of_the_snapshots(run, selection):
    done = run({**SNAPSHOTS, **points(8, 10, 12, 14)})
    lazy = wigner_sim.open_run(done.directory).W
    whole = np.concatenate([arrays(path)["W"] for path in done.snapshots])
    expected = xarray.DataArray(whole, dims=lazy.dims).isel(selection)
    assert lazy.isel(selection).values.shape == expected.shape
    assert_array_equal(lazy.isel(selection), expected)


@pytest.mark.slow
def test_a_slice_reads_only_that_slice(run):
    directory = run({**SNAPSHOTS, **points(48)}).directory
    state_bytes = 8 * 48**4
    wigner_sim.open_run(directory).close()  # This imports what it needs.
    tracemalloc.start()
    before = bytes_read()
    results = wigner_sim.open_run(directory)
    assert "W" in repr(results)
    assert results.W.sel(x=0, y=0).values.shape == (3, 48, 48)
    assert bytes_read() - before < state_bytes / 20
    assert results.W.sel(y=0, p_y=0, snapshot_time=0.1).values.shape == (48, 48)
    assert tracemalloc.get_traced_memory()[1] < state_bytes / 20
    tracemalloc.stop()


def test_results_never_give_the_values_of_a_later_run(run):
    def opened(x):
        settings = {**line(8, 256, 8, 256), "initial.center.x": x}
        return wigner_sim.open_run(
            run(settings, "--overwrite", config=LINE_CONFIG, output=Path("same")).directory
        )

    first = opened(1)
    copy = pickle.loads(pickle.dumps(first))
    assert_array_equal(copy.w_x_p_x[::-2, 7], arrays("same/projections.h5")["w_x_p_x"][::-2, 7])
    first.close()
    opened(2)
    assert first.mean_x[0] == pytest.approx(1)
    for name in ("w_x_p_x", "W"):
        with pytest.raises(OSError, match="has been replaced"):
            first[name].to_numpy()


def test_a_later_run_shows_though_size_time_and_config_are_the_same(trap):
    def opened(x):
        shutil.copy(trap({"initial.center.x": x}).snapshots[0], "start.h5")
        settings = {"initial": state("file", path=str(Path("start.h5").absolute()))}
        directory = trap(settings, "--overwrite", output=Path("same")).directory
        for path in directory.rglob("*.h5"):
            os.utime(path, (1e9, 1e9))
        return wigner_sim.open_run(directory)

    first, _ = opened(1), opened(2)
    for name in ("w_x_p_x", "W"):
        with pytest.raises(OSError, match="has been replaced"):
            first[name].to_numpy()


@pytest.mark.parametrize("locking", [None, True, False])
def test_files_that_a_notebook_holds_open(trap, locking):
    done = trap()
    with contextlib.ExitStack() as stack:
        for path in done.directory.rglob("*.h5"):
            stack.enter_context(h5py.File(path, locking=locking))
        results = wigner_sim.open_run(done.directory).load()
    assert_array_equal(results.W[0], done.final_state)


def test_a_file_system_without_locks(trap):
    script = f"import wigner_sim; wigner_sim.open_run({str(trap().directory)!r}).load()"
    environment = with_fault(WITHOUT_LOCKS=1, PYTHONPATH=ROOT / "python")
    assert (
        subprocess.run([sys.executable, "-c", script], env=environment, check=False).returncode == 0
    )


def test_the_results_of_a_run_that_goes_on_stay_readable(run):
    directory = run(line(8, 256, 8, 256), config=LINE_CONFIG).directory
    with h5py.File(directory / "observables.h5", "r+") as file:
        file.attrs["status"] = "running"
    results = wigner_sim.open_run(directory)
    before = arrays(directory / "projections.h5")["w_x_p_x"]
    with h5py.File(directory / "projections.h5", "r+") as file:
        file["w_x_p_x"].resize(len(before) + 1, axis=0)
    assert_array_equal(results.w_x_p_x, before)


@pytest.mark.parametrize("name", ["finished", "single", "stopped"])
def test_results_of_format_1_open(name):
    directory = ROOT / "tests/format_1" / name
    results = wigner_sim.open_run(directory).load()
    assert_array_equal(results.energy, arrays(directory / "observables.h5")["energy"])
    assert results.sizes.get("snapshot_time", 0) == len(list(directory.glob("snapshots/*")))


def test_what_cannot_be_opened_says_why(run):
    directory = run(config=LINE_CONFIG).directory
    with pytest.raises(FileNotFoundError, match=r"holds no sweep\.h5; use open_run"):
        wigner_sim.open_sweep(directory)
    with pytest.raises(FileNotFoundError, match=r"holds no observables\.h5$"):
        wigner_sim.open_run("nowhere")
    shutil.copytree(directory, "newer")
    with h5py.File("newer/observables.h5", "r+") as file:
        file.attrs["format_version"] = 3
    with pytest.raises(ValueError, match="use a newer wigner_sim"):
        wigner_sim.open_run("newer")
