"""What a run writes, and what it leaves alone."""

import os
import resource

import h5py
import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from program import AXES, BASE_CONFIG, attributes, invoke, overrides, points
from stored import FILES_OF_EVERY_RUN, files_in

SMALL = points(20, 21, 22, 23)
SERIES = {
    *("norm", "energy", "kinetic_energy", "potential_energy", "angular_momentum", "purity"),
    *(f"mean_{axis}{power}" for axis in AXES for power in ("", "2")),
    *(f"{name}_{axis}" for name in ("force", "velocity") for axis in "xy"),
}
PLANES = [("x", "y"), ("p_x", "p_y"), ("x", "p_x"), ("y", "p_y"), ("x", "p_y"), ("y", "p_x")]


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_opens_every_file(run, engine):
    result = run({**points(28, 29, 30, 31), "observables.custom.mine": "\u2212x*p_y"})
    expected = {
        "observables.h5": dict.fromkeys([*SERIES, "mine"], ("time",)),
        "projections.h5": {
            **{f"w_{first}_{second}": ("time", first, second) for first, second in PLANES},
            **dict.fromkeys(["negativity", "purity_x", "purity_y"], ("time",)),
            **{f"{k}_{a}": ("time",) for k in ("edge_weight", "spectral_tail") for a in AXES},
        },
        "snapshots/w_000000.h5": {"W": ("time", *AXES)},
    }
    assert files_in(result.directory) == {"config.toml", "report.html", *expected}
    for name, variables in expected.items():
        with xarray.open_dataset(result.directory / name, engine=engine) as data:
            assert {key: value.dims for key, value in data.data_vars.items()} == variables
            assert set(data.coords) == set(data.sizes)
            assert all(variable.attrs["long_name"] for variable in data.variables.values())
            assert all(np.isfinite(variable).all() for variable in data.variables.values())
            assert data.time.attrs["axis"] == "T"
            assert data.time[-1] == 0.2
            assert data.attrs["config"] in (result.directory / "config.toml").read_text()
            assert data.attrs["format_version"] == 2
            assert data.attrs["hbar"] == 1
            assert data.attrs["propagator"] == "cpu"
            assert data.attrs["precision"] == "double"
            assert data.attrs["device"]
            assert data.attrs["program_version"] == invoke("--version").stdout.split()[1]
    with xarray.open_dataset(result.directory / "observables.h5", engine=engine) as data:
        assert (data.attrs["status"], data.attrs["warnings"]) == ("finished", "")
        assert data.attrs["seconds_per_step"] > 0


def test_series_frames_and_snapshots_have_their_own_times(run):
    result = run(
        {
            **SMALL,
            "time.end": 1,
            "observables.every": 4,
            "output": "{ projection_interval = 0.24, snapshot_interval = 0.6 }",
        }
    )
    assert list(result.series["time"]) == [0, 0.4, 0.8, 1]
    assert list(result.frames["time"]) == [0, 0.2, 0.5, 0.7, 1]
    assert [path.name for path in result.snapshots] == [f"w_00000{n}.h5" for n in range(3)]
    for path, expected in zip(result.snapshots, [0, 0.6, 1], strict=True):
        with h5py.File(path) as snapshot:
            assert list(snapshot["time"]) == [expected]


def test_no_snapshots_means_none(run):
    result = run({**SMALL, "output": "{ snapshots = false, snapshot_interval = 0.1 }"})
    assert files_in(result.directory) == FILES_OF_EVERY_RUN


def test_the_stored_config_runs_again_to_the_same_results(run):
    first = run(
        {**SMALL, "parameters.k": "1/3", "hamiltonian.potential": "k*x^2", "time.end": 0.25}
    )
    again = run(config=first.directory / "config.toml")
    assert again.attributes["config"] == first.attributes["config"]
    assert_array_equal(again.final_state, first.final_state)


def test_results_go_under_the_name_of_the_config(tmp_path):
    assert invoke("run", BASE_CONFIG, *overrides(SMALL), cwd=tmp_path).returncode == 0
    assert "results/base/observables.h5" in files_in(tmp_path)


def test_results_are_replaced_only_on_request_and_nothing_else_is(run):
    first = run({**SMALL, "output.snapshot_interval": 0.1})
    ours = files_in(first.directory)
    theirs = {"notes.txt", "analysis.h5", "snapshots/w_best.h5"}
    for name in theirs:
        (first.directory / name).write_text("mine")

    assert "--overwrite" in run(SMALL, output=first.directory, status=2).stderr
    run({"time.step": -1}, "--overwrite", output=first.directory, status=2)
    assert files_in(first.directory) == ours | theirs

    run(SMALL, "--overwrite", output=first.directory)
    stale = {"snapshots/w_000001.h5", "snapshots/w_000002.h5"}
    assert files_in(first.directory) == (ours - stale) | theirs


def test_a_config_of_the_user_is_never_replaced(run, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text(BASE_CONFIG.read_text())
    assert "config.toml" in run({}, "--overwrite", config=config, output=tmp_path, status=2).stderr
    assert config.read_text() == BASE_CONFIG.read_text()


def test_an_edited_copy_of_a_stored_config_is_not_replaced_unasked(run, tmp_path):
    config = tmp_path / "config.toml"
    edited = (run(SMALL).directory / "config.toml").read_text() + "# My notes\n"
    config.write_text(edited)
    assert "such as config.toml" in run(config=config, output=tmp_path, status=2).stderr
    assert config.read_text() == edited


@pytest.mark.parametrize("option", ["--output=", "--set=output.directory="])
def test_a_tilde_is_the_home_directory(tmp_path, option):
    arguments = ["run", BASE_CONFIG, *overrides(SMALL), f"{option}~/runs"]
    invoke(*arguments, cwd=tmp_path, env={**os.environ, "HOME": str(tmp_path / "home")})
    assert "home/runs/observables.h5" in files_in(tmp_path)


def test_overwriting_while_a_notebook_holds_the_old_file(run):
    first = run(SMALL)
    with h5py.File(first.directory / "observables.h5") as held:
        second = run({**SMALL, "time.end": 0.5}, "--overwrite", output=first.directory)
        assert held["time"][-1] == 0.2
    assert second.series["time"][-1] == 0.5


def test_a_config_of_100_kb_is_stored(run, tmp_path):
    config = tmp_path / "long.toml"
    parameters = "".join(f"a_parameter_{n} = {n}.5\n" for n in range(4500))
    config.write_text(f"{BASE_CONFIG.read_text()}[parameters]\n{parameters}")
    stored = attributes(run(SMALL, config=config).snapshots[0])["config"]
    assert len(stored) > 100_000
    assert parameters in stored


@pytest.mark.gpu
def test_a_snapshot_above_4_gib(run):
    result = run({**points(160), "compute.propagator": "cufft", "initial.center.x": 2})
    with h5py.File(result.snapshots[0]) as snapshot:
        slab = snapshot["W"][0, 145].sum(axis=(1, 2)) * (12 / 160) ** 2
    result.snapshots[0].unlink()
    assert_allclose(slab, result.frames["w_x_y"][-1, 145], rtol=1e-9, atol=1e-15)


@pytest.mark.parametrize("limit", [300_000, 20_000, 2_000])
def test_a_full_disk_gives_a_plain_error_and_only_whole_files(run, limit):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    result = run(SMALL, status=1, preexec_fn=limit_file_size)
    assert "error: cannot write" in result.stderr
    assert "File too large" in result.stderr
    assert "HDF5" not in result.stderr
    if limit == 300_000:  # Only the snapshot is larger.
        assert files_in(result.directory) == FILES_OF_EVERY_RUN
        assert result.attributes["status"] == "failed"
        assert len(result.series["time"]) == 3
    else:
        assert files_in(result.directory) == {"config.toml"}
