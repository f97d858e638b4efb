"""Starting from a snapshot."""

import functools
import re
import shutil

import h5py
import numpy as np
import pytest
import xarray
from program import LINE_CONFIG, box, center, hold, line, points, state

STILL = {"hamiltonian.kinetic": 0, "time.end": 0.1}
CAT = state("wavefunction", psi="exp(-(x - 2)^2/2) + i*exp(-(x + 1)^2/2 + i*x)")


def stored(path):
    return {"initial": state("file", path=str(path))}


@pytest.fixture
def cat(solve_line):
    return solve_line({**line(9, 96, 9, 96), **STILL, "initial": CAT})


def test_a_run_goes_on_from_its_snapshot_with_the_time_at_0(solve):
    settings = {**center(0.5, 0, 0, 0.5), "hamiltonian.potential": "x^2*y^2/9"}
    first = solve(settings)
    second = solve({"hamiltonian.potential": "x^2*y^2/9", **stored(first.snapshots[-1])})
    assert not second.warnings
    assert second.series["time"][0] == 0
    hold("W", second.final_state, solve({**settings, "time.end": 0.4}).final_state, 1e-14)


@pytest.mark.parametrize(
    "grid",
    [line(9, 96, 9, 96), line(9, 192, 9, 96), line(8.3, 75, 7.7, 101), line(30, 256, 12, 128)],
)
def test_another_grid_gets_the_same_state(solve_line, cat, grid):
    moved = solve_line({**grid, **STILL, **stored(cat.snapshots[0])})
    assert not moved.warnings
    expected = solve_line({**grid, **STILL, "initial": CAT}).final_state
    hold("the interpolated W", moved.final_state, expected, 1e-10)


def test_all_four_axes_are_interpolated(run, solve):
    packet = center(0.5, -0.25, 0.3, 0.1)
    source = run({**packet, **STILL, **points(36, 35, 38, 40)})
    grid = {**box(5.7), **STILL}
    moved = solve({**grid, **stored(source.snapshots[0])})
    hold("the interpolated W", moved.final_state, solve({**grid, **packet}).final_state, 1e-9)


def test_a_file_that_a_notebook_wrote_is_read(run, tmp_path):
    run_line = functools.partial(run, config=LINE_CONFIG)
    cat = run_line({**line(9, 96, 9, 96), **STILL, "initial": CAT})
    with xarray.open_dataset(cat.snapshots[0]) as snapshot:
        w = 3 * snapshot.W.isel(time=0).drop_vars("time")
        w.to_netcdf(tmp_path / "scaled.h5", engine="h5netcdf")
        w.assign_coords(x=(w.x * (1 + 1e-7)).astype("f4")).to_netcdf(
            tmp_path / "single.h5", engine="h5netcdf"
        )
    settings = {**line(9, 96, 9, 96), **STILL}
    result = run_line({**settings, **stored(tmp_path / "scaled.h5")})
    hold("W", result.final_state, cat.final_state, 1e-14)
    result = run_line({**settings, **stored(tmp_path / "single.h5")})
    hold("W from rounded coordinates", result.final_state, cat.final_state, 1e-6)


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        (line(3, 64, 9, 96), "widen grid.x"),
        (line(9, 96, 9, 24), "raise grid.p_x.points"),
        ({"hamiltonian.hbar": 2}, "is of hbar = 1, and this run has 2"),
    ],
)
def test_what_is_lost_on_the_way_gives_a_warning(solve_line, cat, settings, remedy):
    assert remedy in solve_line({**settings, **stored(cat.snapshots[0])}).stderr


def test_a_packet_that_lies_wholly_outside_the_new_box_gives_a_warning(solve_line):
    w = "exp(-p_x^2)*(exp(-x^2) + exp(-(x - 14)^2))"
    source = solve_line({**line(20, 160, 8, 64), **STILL, "initial": state("wigner", w=w)})
    (warning,) = solve_line(stored(source.snapshots[0])).warnings
    assert "widen grid.x to about min = -20, max = 20" in warning


def test_what_cannot_be_read_is_refused(run, solve_line, cat, tmp_path):
    def spoiled(name, change):
        path = shutil.copy(cat.snapshots[0], tmp_path / name)
        with h5py.File(path, "r+") as file:
            change(file)
        return path

    (tmp_path / "cut.h5").write_bytes(cat.snapshots[0].read_bytes()[:9000])
    faults = {
        tmp_path / "absent.h5": "No such file",
        cat.directory: "not a file; name a snapshot",
        cat.directory / "config.toml": "HDF5 cannot open it",
        cat.directory / "projections.h5": "no variable W",
        tmp_path / "cut.h5": "truncated",
        spoiled("new.h5", lambda file: file.attrs.modify("format_version", 9)): "format 9",
        spoiled("nan.h5", lambda file: file["W"].__setitem__((0, 3, 3), np.nan)): "not finite",
        spoiled("bent.h5", lambda file: file["x"].__setitem__(5, 0)): "equal steps",
    }
    for path, cause in faults.items():
        result = solve_line(stored(path), status=2)
        assert re.search(f"initial.path: .*{cause}", result.stderr)
        assert not result.directory.exists()
    assert "one degree of freedom" in run(stored(cat.snapshots[0]), status=2).stderr
    far = {"grid.x.min": 20, "grid.x.max": 30, **stored(cat.snapshots[0])}
    assert "misses the stored state" in solve_line(far, status=2).stderr


def test_a_run_does_not_overwrite_the_snapshot_that_it_starts_from(solve_line, cat):
    before = cat.final_state
    result = solve_line(stored(cat.snapshots[0]), "--overwrite", output=cat.directory, status=2)
    assert "would overwrite the snapshot" in result.stderr
    assert (cat.final_state == before).all()
