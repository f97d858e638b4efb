"""The runs of a sweep, and sweep.h5."""

import contextlib
import itertools
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
import xarray
from program import (
    BASE_CONFIG,
    DRIVEN_CONFIG,
    LINE_CONFIG,
    PROGRAM,
    ROOT,
    Run,
    hold,
    invoke,
    points,
)
from sweeps import ON_CPU, OSCILLATOR, Sweep

pytestmark = pytest.mark.slow

ENGINES = pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
COUPLINGS = '"parameters.coupling" = [0.5, 1, 2]'


@ENGINES
def test_a_product_has_the_runs_that_are_made_alone(tmp_path, engine):
    couplings, diffusions = [1.81, 1.84], [1e-7, 2e-7]
    values = f'"parameters.coupling" = {couplings}\nenvironment.momentum_diffusion = {diffusions}'
    sweep = Sweep(tmp_path, values)
    assert "4 finished" in sweep().stdout
    results = sweep.results(engine)
    assert results.energy.dims == ("coupling", "momentum_diffusion", "time")
    assert results.negativity.dims == ("coupling", "momentum_diffusion", "frame_time")
    assert len(set(results.final_energy.values.flat)) == 4
    assert all("long_name" in variable.attrs for variable in results.variables.values())
    assert (results.format_version, results.hbar, results.propagator) == (2, 1, "cpu")

    for run, (coupling, diffusion) in enumerate(itertools.product(couplings, diffusions)):
        alone = sweep.assert_run_is_as_alone(
            run, {"parameters.coupling": coupling, "environment.momentum_diffusion": diffusion}
        )
        assert "runs the base values alone" in alone.stderr
        texts = {
            (path / "config.toml").read_text() for path in (sweep.folder(run), alone.directory)
        }
        assert len(texts) == 1
        point = results.sel(coupling=coupling, momentum_diffusion=diffusion)
        assert (point.run, point.status, point.warning_count) == (run, 0, 0)
        frames = {k: v for k, v in alone.frames.items() if v.ndim == 1 and k not in ("x", "p_x")}
        frames["frame_time"] = frames.pop("time")
        for name, expected in {**alone.series, **frames}.items():
            assert list(point[name].values) == list(expected), name
            assert name.endswith("time") or point[f"final_{name}"] == expected[-1]


def test_each_propagator_carries_nothing_from_run_to_run(tmp_path, propagator):
    couplings, frictions, counts = [0.5, 2], [0, 0.1], [16, 20]
    values = f"grid.x.points = {counts}\nenvironment.friction = {frictions}\n"
    values += f"parameters.coupling = {couplings}"
    settings = {**points(16), "compute.propagator": propagator}
    del settings["grid.x.points"]
    sweep = Sweep(tmp_path, values, settings, BASE_CONFIG.read_text() + OSCILLATOR)
    sweep("--jobs", 1)
    keys = ("grid.x.points", "environment.friction", "parameters.coupling")
    for run, point in enumerate(itertools.product(counts, frictions, couplings)):
        sweep.assert_run_is_as_alone(run, dict(zip(keys, point, strict=True)))


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["fused", "cufft"])
def test_a_sweep_over_parameters_compiles_once(tmp_path, name):
    def compiled(values):
        cache = tmp_path / f"cache_{len(values)}"
        settings = {**points(32), "compute.propagator": name}
        sweep = Sweep(tmp_path, values, settings, BASE_CONFIG.read_text() + OSCILLATOR)
        sweep("--overwrite", env={**os.environ, "WIGNER_SIM_CACHE": str(cache)})
        return {path.name for path in cache.iterdir()}

    one = compiled("parameters.coupling = [1]\nenvironment.momentum_diffusion = [0.1]")
    assert one
    assert compiled(f"{COUPLINGS}\nenvironment.momentum_diffusion = [0.1, 0.2]") == one


@pytest.mark.gpu
def test_jobs_share_a_gpu_and_resume_on_it(tmp_path):
    values = f"compute.propagator = ['fused', 'cpu', 'cufft']\n{COUPLINGS}"
    sweep = Sweep(tmp_path, values, points(16), BASE_CONFIG.read_text() + OSCILLATOR)
    assert "at a time" in sweep("--jobs=2", "--devices=0", "--max-walltime=0", status=75).stderr
    sweep("--resume")
    for run, (name, coupling) in enumerate(
        itertools.product(["fused", "cpu", "cufft"], [0.5, 1, 2])
    ):
        sweep.assert_run_is_as_alone(
            run, {"compute.propagator": name, "parameters.coupling": coupling}
        )


@pytest.mark.gpu
def test_a_batch_has_the_runs_that_are_made_alone(tmp_path):
    """Under the tolerance, across a stop, and beside a run that fails."""
    couplings = [round(0.6 + 0.02 * n, 2) for n in range(40)]
    settings = {
        "compute.propagator": "auto",
        "accuracy.tolerance": 1e-4,
        "environment": "{ friction = 0.1, temperature = 2 }",
        "hamiltonian.potential": "coupling*x^2/2 + (coupling == 0.7 ? x^2*sqrt(0.5 - t) : 0)",
        "time": "{ end = 1, step = 0.01 }",
    }
    sweep = Sweep(tmp_path, f"parameters.coupling = {couplings}", settings)
    assert "32 at a time" in sweep("--max-walltime=0", status=75).stderr
    sweep("--resume", status=1)
    assert list(np.flatnonzero(sweep.results().status)) == [5]
    for run in (0, 6, 39):
        alone = sweep.assert_run_is_as_alone(run, {"parameters.coupling": couplings[run]})
        assert alone.attributes["propagator"] == "fused"


@pytest.mark.gpu
def test_runs_too_large_for_a_cluster_or_for_a_batch(tmp_path):
    settings = {
        "compute.propagator": "auto",
        "accuracy.tolerance": 1e-3,
        "hamiltonian.potential": "x^2/2",
        "time": "{ end = 0.02, step = 0.01 }",
        "output": "{ snapshots = false, projection_interval = 1 }",
    }
    sweep = Sweep(
        tmp_path, "grid.x.points = [256, 192, 4096]", {**settings, "grid.p_x.points": 270}
    )
    sweep()
    for run, count in enumerate([256, 192, 4096]):
        output = tmp_path / f"alone_{run}"
        alone = Run({**sweep.settings, "grid.x.points": count}, config=sweep.config, output=output)
        hold("the energy", sweep.results().energy[run], alone.series["energy"], 1e-12)


@ENGINES
def test_swept_strings(tmp_path, engine):
    potentials, kinds = ["x^2/2", "x^4/10"], ["quantum", "classical"]
    sweep = Sweep(tmp_path, f"hamiltonian.potential = {potentials}\nhamiltonian.dynamics = {kinds}")
    sweep()
    results = sweep.results(engine)
    for run, (potential, kind) in enumerate(itertools.product(potentials, kinds)):
        values = {"hamiltonian.potential": potential, "hamiltonian.dynamics": kind}
        energy = sweep.assert_run_is_as_alone(run, values).series["energy"]
        assert list(results.energy.sel(potential=potential, dynamics=kind)) == list(energy)


def test_swept_grid_sizes_and_end_times(tmp_path):
    values = 'grid.x.points = { start = 48, stop = 64, count = 2 }\n"time.end" = [0.2, 0.5]'
    sweep = Sweep(tmp_path, values)
    sweep()
    results = sweep.results()
    assert dict(results.sizes) == {"points": 2, "end": 2}
    assert results.points.dtype.kind == "i"
    for run, (count, end) in enumerate(itertools.product([48, 64], [0.2, 0.5])):
        alone = sweep.assert_run_is_as_alone(run, {"grid.x.points": count, "time.end": end})
        point = results.sel(points=count, end=end)
        assert point.final_mean_x2 == alone.series["mean_x2"][-1]
        assert point.final_purity_x == alone.frames["purity_x"][-1]


def test_runs_with_different_steps_still_share_their_frames(tmp_path):
    settings = {**ON_CPU, "time.end": 0.9, "output.projection_interval": 0.3}
    sweep = Sweep(tmp_path, "time.step = [0.1, 0.03, 0.025]", settings)
    assert "the runs differ in `time`" in sweep().stdout
    assert dict(sweep.results().sizes) == {"step": 3, "frame_time": 4}


@ENGINES
def test_a_zip_has_the_keys_as_coordinates(tmp_path, engine):
    values = f"{COUPLINGS}\nhamiltonian.dynamics = ['quantum', 'classical', 'quantum']"
    sweep = Sweep(tmp_path, values, {**ON_CPU, "sweep.mode": "zip"})
    sweep()
    results = sweep.results(engine)
    assert results.energy.dims == ("run", "time")
    assert set(results.final_energy.coords) == {"run", "coupling", "dynamics"}
    assert results.swap_dims(run="coupling").sel(coupling=1).dynamics == "classical"
    sweep.assert_run_is_as_alone(1, {"parameters.coupling": 1, "hamiltonian.dynamics": "classical"})


def test_a_name_that_is_taken_gives_way_to_the_whole_key(tmp_path):
    keys = [
        "grid.x.max",
        "grid.p_x.max",
        "parameters.energy",
        "parameters.time",
        "initial.center.x",
    ]
    values = "\n".join(f"{key} = [{7 if 'max' in key else 1}]" for key in keys)
    base = LINE_CONFIG.read_text() + "[parameters]\nenergy = 0\ntime = 0\n"
    sweep = Sweep(tmp_path, values, base=base)
    assert "sweeping parameters.energy has no effect" in sweep().stderr
    names = ("grid_x_max", "grid_p_x_max", "parameters_energy", "parameters_time", "x")
    assert sweep.results().status.dims == names


def test_a_mixture_and_a_stored_state_survive_freezing(run, tmp_path):
    shutil.copy(run(config=LINE_CONFIG).snapshots[0], tmp_path / "start.h5")
    base = LINE_CONFIG.read_text().replace("[initial]", "[[initial]]")
    base += "[[initial]]\ntype = 'file'\npath = 'start.h5'\n"
    sweep = Sweep(tmp_path, '"initial[1].weight" = [1, 3]', base=base)
    frozen = sweep("--freeze").stdout.strip()
    assert invoke("sweep", frozen, cwd=ROOT).returncode == 0
    sweep.assert_run_is_as_alone(1, {"initial.1.weight": 3})


def test_failing_points_do_not_stop_the_others(tmp_path):
    potentials = ["x^2/2", "1/x", "t > 0.45 && t < 0.55 ? x/0 : 0", "x^4/10"]
    sweep = Sweep(tmp_path, f"hamiltonian.potential = {potentials}", {**ON_CPU, "time.end": 1})
    done = sweep("--jobs=1", status=1)
    assert 'failed      run 1 (hamiltonian.potential = "1/x"): ' in done.stdout
    assert "failed      run 2 " in done.stdout
    assert "error: 2 of 4 runs failed" in done.stderr
    for _ in ("as it has ended", "as it is collected"):
        results = sweep.results()
        assert list(results.status) == [0, 2, 1, 0]
        for name in ("energy", "final_energy", "negativity", "final_negativity"):
            assert np.isnan(results[name][1:3]).all()
            assert np.isfinite(results[name][[0, 3]]).all()
        assert sweep("--collect", status=1).stdout.count("  failed") == 2
    sweep.assert_run_is_as_alone(3, {"hamiltonian.potential": "x^4/10"})


def test_warnings_name_their_run(tmp_path):
    sweep = Sweep(tmp_path, "initial.center.p_x = [0, 4]", {**ON_CPU, "time.end": 2})
    sweep.settings["parameters.coupling"] = 0.25
    done = sweep()
    assert "warning: run 1 (initial.center.p_x = 4): " in done.stderr
    assert "warning     run 1 (initial.center.p_x = 4): " in done.stdout
    assert "run 0" not in done.stdout
    results = sweep.results()
    assert list(results.warning_count > 0) == [False, True]
    assert results.warnings.startswith("run 1 (initial.center.p_x = 4): ")

    sweep("--overwrite", "--set=health.action=stop", status=1)
    assert list(sweep.results().status) == [0, 1]
    sweep("--resume")
    assert list(sweep.results().status) == [0, 0]
    assert not (sweep.folder(1) / "error.txt").exists()


@pytest.mark.parametrize("fault", ["truncated", "gone", "of another run"])
def test_a_run_that_is_not_what_it_should_be_is_never_collected(tmp_path, fault):
    sweep = Sweep(tmp_path, COUPLINGS)
    sweep()
    expected = sweep.results()
    if fault == "truncated":
        os.truncate(sweep.folder(1) / "observables.h5", 3000)
    elif fault == "gone":
        (sweep.folder(1) / "projections.h5").unlink()
    else:
        shutil.copytree(sweep.folder(0), sweep.folder(1), dirs_exist_ok=True)
    sweep("--collect")
    assert sweep.results().equals(expected)

    (sweep.directory / "sweep.h5").unlink()
    assert "--index 1 --overwrite" in sweep("--collect", status=1).stdout
    assert list(np.isnan(sweep.results().energy).all("time")) == [False, True, False]
    sweep("--index=1", "--resume", status=1)
    sweep("--index=1", "--overwrite")
    sweep("--collect")
    assert sweep.results().equals(expected)


def test_damaged_text_in_one_of_many_runs_spoils_no_other(tmp_path):
    """Runs are read in batches, and HDF5 can crash or hang on the sizes in its global heap."""
    sweep = Sweep(tmp_path, "parameters.coupling = { start = 1, stop = 2, count = 110 }")
    sweep()
    expected = sweep.results()
    (sweep.directory / "sweep.h5").unlink()
    path = sweep.folder(70) / "observables.h5"
    whole = path.read_bytes()
    first_size = whole.index(b"GCOL") + 24
    size = int.from_bytes(whole[first_size : first_size + 4], "little")
    for wrong in (size // 2, *(size ^ 0xFF << bits for bits in (8, 16, 24))):
        path.write_bytes(whole[:first_size] + wrong.to_bytes(4, "little") + whole[first_size + 4 :])
        assert "--index 70 --overwrite" in sweep("--collect", status=1, timeout=60).stdout
        collected = sweep.results()
        assert collected.status[70] == 1
        assert collected.drop_isel(coupling=70).equals(expected.drop_isel(coupling=70))


def test_one_bar_covers_the_whole_sweep(tmp_path):
    sweep = Sweep(tmp_path, "parameters.drive = [0.1, 0.2, 0.3]", base=DRIVEN_CONFIG.read_text())
    ours, theirs = os.openpty()
    command = list(map(str, [PROGRAM, *sweep.arguments()]))
    shown = b""
    with subprocess.Popen(command, stderr=theirs, env={**os.environ, "TERM": "xterm"}):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    shares = [int(share) for share in re.findall(rb"(\d+)%  \d/3 runs", shown)]
    assert shares
    assert shares == sorted(shares)
    assert b"step" not in shown


def test_the_example_decoheres_at_the_exact_rate(tmp_path):
    done = invoke("sweep", ROOT / "configs/decoherence_sweep.toml", cwd=tmp_path)
    assert (done.returncode, "warning" in done.stderr) == (0, False)
    sweep = xarray.load_dataset(tmp_path / "results/decoherence_sweep/sweep.h5")
    rate = -np.log(sweep.final_fringes / sweep.fringes.isel(time=0)) / sweep.time[-1]
    hold("the rate", rate / (sweep.coupling**2 * sweep.d**2 / 2), 1, 1e-4)
