"""A resumed run is the same run, and a setting is applied, refused or pointed out."""

import shutil

import h5py
import pytest
import xarray
from program import DRIVEN_CONFIG, TRAP_CONFIG, hold, invoke, overrides, state, wait_for
from stored import STOP_AT_ONCE, assert_same_results, contents
from sweeps import ON_CPU, Sweep

LONGER = {"time.end": 3}


def stored(path):
    return {"initial": state("file", path=str(path))}


@pytest.fixture
def sources(trap):
    return [trap({"initial.center.x": x}).snapshots[0] for x in (1, -2)]


@pytest.mark.parametrize(("flags", "status"), [([], 0), (STOP_AT_ONCE, 75)])
def test_an_initial_file_counts_by_its_content(trap, sources, tmp_path, flags, status):
    own, other = sources
    options = {"output": trap(stored(own), *flags, status=status).directory}
    before = contents(options["output"])
    moved = own.rename(tmp_path / "moved.h5")

    message = trap(stored(other) | LONGER, "--resume", status=2, **options).stderr
    assert f"initial.path: {other} is not the state" in message
    shutil.copy(other, own)
    for end in ({}, LONGER):
        message = trap(stored(own) | end, "--resume", status=2, **options).stderr
        assert f"initial.path: {own} is not the state" in message
    assert contents(options["output"]) == before

    resumed = trap(stored(moved) | LONGER, "--resume", **options)
    assert str(moved) in (resumed.directory / "config.toml").read_text()
    hold("W", resumed.final_state, trap(stored(moved) | LONGER).final_state, 1e-12)


def test_an_initial_file_that_is_gone_is_not_needed_and_stays_the_named_source(trap, sources):
    own, other = sources
    options = {"output": trap(stored(own)).directory}
    other.unlink()
    trap(stored(other) | LONGER, "--resume", status=2, **options)
    own.unlink()
    resumed = trap(stored(other) | LONGER, "--resume", **options)
    assert f"the run started from {own}" in resumed.stderr
    assert str(own) in resumed.attributes["config"]


def test_a_run_without_checksums_resumes_from_the_file_that_it_names(trap, sources):
    own, other = sources
    options = {"output": trap(stored(own)).directory}
    for path in options["output"].rglob("*.h5"):
        with h5py.File(path, "r+") as file:
            del file.attrs["inputs"]
    trap(stored(other) | LONGER, "--resume", status=2, **options)
    assert "has no checksum" in trap(stored(own) | LONGER, "--resume", **options).stderr


def test_a_file_that_is_replaced_during_a_sweep_starts_no_run(trap, sources, tmp_path):
    own, other = sources
    settings = {**ON_CPU, **stored(own), "time.end": 400}
    sweep = Sweep(tmp_path, "parameters.k = [1, 1.1]", settings, TRAP_CONFIG.read_text())
    with sweep.started("--jobs=1") as process:
        wait_for(sweep.folder(0) / "config.toml", process)
        other.replace(own)
        assert "is not the snapshot that it was" in process.communicate()[1]
    assert list(sweep.results().status) == [0, 2]


def test_a_run_from_another_initial_file_is_not_collected(trap, sources, tmp_path):
    own, other = sources
    settings = {**ON_CPU, **stored(own)}
    sweep = Sweep(tmp_path, "parameters.k = [1, 1.1]", settings, TRAP_CONFIG.read_text())
    sweep("--index=0")
    other.replace(own)
    trap(settings | {"parameters.k": 1.1}, output=sweep.folder(1))
    assert "from another initial state" in sweep("--collect", status=1).stdout
    first = sweep.results()
    sweep("--overwrite")
    assert sweep.results().attrs["inputs"] != first.attrs["inputs"]


def test_the_bare_w_of_a_checkpoint_is_refused(trap, tmp_path):
    stopped = trap({"output.projection_interval": 1}, *STOP_AT_ONCE, status=75)
    checkpoint = stopped.directory / "checkpoint.h5"
    xarray.load_dataset(checkpoint).W.to_netcdf(tmp_path / "bare.nc")
    assert "half a kick ahead" in trap(stored(tmp_path / "bare.nc"), status=2).stderr


@pytest.mark.parametrize(
    ("settings", "bound"),
    [
        ({}, 1e-12),
        ({"time.order": 4, "hamiltonian.potential": "x^2/2 + x^4/50 - x*sin(3*t)"}, 1e-12),
        ({"hamiltonian.dynamics": "classical", "time.start": -1}, 1e-12),
        ({"environment.momentum_diffusion": 0.2, "grid.p_x.conjugate_max": 10}, 1e-12),
        ({"environment.momentum_diffusion": 3}, 2e-8),  # It damps modes below the rounding.
        ({"compute.precision": "single"}, 1e-5),
    ],
)
def test_a_checkpoint_is_the_state_at_its_time(trap, settings, bound):
    settings = {"time.step": 0.2, "output.projection_interval": 1, **settings}
    stopped = trap(settings, *STOP_AT_ONCE, status=75)
    with h5py.File(path := stopped.directory / "checkpoint.h5") as checkpoint:
        assert "in_flight\ttrue" in checkpoint.attrs["checkpoint"]
    now = {"time.start": stopped.series["time"][-1]}
    went_on = trap({**settings, **stored(path), **now})
    for name, values in stopped.series.items():
        hold(name, went_on.series[name][0], values[-1], bound * 10)
    hold("W", went_on.final_state, trap(settings).final_state, bound)


def test_a_checkpoint_of_two_degrees_of_freedom_with_absorption(solve):
    settings = {"hamiltonian.potential": "x^2*y^2/9 + x", "environment.absorption": "y^2/10"}
    stopped = solve(settings, *STOP_AT_ONCE, status=75)
    went_on = solve(settings | stored(stopped.directory / "checkpoint.h5"))
    for name in set(stopped.series) - {"time", "norm"}:
        hold(name, went_on.series[name][0], stopped.series[name][-1], 1e-11)


def test_a_driven_run_goes_on_from_a_snapshot_on_its_own_clock(solve_line):
    driven = {"hamiltonian.potential": "x^2/2 - x*sin(2*t)", "time.step": 0.05}
    unbroken = solve_line({**driven, "time.end": 2})
    later = {
        **driven,
        "time.end": 2,
        **stored(solve_line({**driven, "time.end": 0.7}).snapshots[0]),
    }
    assert "is a state of t = 0.7, and this run starts at t = 0;" in solve_line(later).stderr
    assert "time.start = 0.7" in invoke("check", TRAP_CONFIG, *overrides(later)).stderr

    went_on = solve_line({**later, "time.start": 0.7})
    assert "time.start" not in went_on.stderr
    assert list(went_on.series["time"]) == list(unbroken.series["time"][14:])
    hold("W", went_on.final_state, unbroken.final_state, 1e-13)


@pytest.mark.parametrize("start", [-3, -0.05, 1000.5])
def test_a_run_with_a_start_is_the_same_on_a_moved_clock(run, tmp_path, start):
    def on_clock(zero, duration, *flags, **options):
        settings = {
            "hamiltonian.potential": f"x^2/2*(1 + t - ({zero})) - x*sin(t - ({zero}))",
            "hamiltonian.kinetic": f"p_x^2/2*cos(t - ({zero}))",
            "initial": state("thermal", temperature=0.8),
            "environment": "{}",
            "observables": "{}",
            "time": f"{{ start = {zero}, end = '{zero} + {duration}', step = 0.02 }}",
            "output": "{ projection_interval = 0.06 }",
        }
        return run(settings, "--resume", *flags, config=DRIVEN_CONFIG, **options)

    for zero, name in ((0, "plain"), (start, "moved")):
        on_clock(zero, 0.1, "--max-walltime=0", output=tmp_path / name, status=75)
        for duration in (0.1, 0.145, 0.3):
            on_clock(zero, duration, output=tmp_path / name)
    plain, moved = (
        on_clock(z, 0.3, output=tmp_path / n) for z, n in ((0, "plain"), (start, "moved"))
    )
    assert "is complete" in moved.stderr
    for ours, theirs in ((moved.series, plain.series), (moved.frames, plain.frames)):
        for name, values in theirs.items():
            hold(name, ours[name], values + (start if name == "time" else 0), 1e-10)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("time.end", 1),
        ("time.start", 1),
        ("output.snapshot_interval", 0.5),
        ("output.projection_interval", 0.5),
        ("output.snapshots", "false"),
        ("observables.every", 2),
    ],
)
def test_a_finished_run_refuses_what_it_can_no_longer_follow(trap, key, value):
    finished = trap().directory
    assert f": {key}: " in trap({key: value}, "--resume", output=finished, status=2).stderr
    assert_same_results(finished, trap().directory)


@pytest.mark.parametrize(
    ("key", "value", "others"),
    [
        ("environment.temperature", 5, {}),
        ("hamiltonian.boltzmann", 2, {}),
        ("hamiltonian.charge", -1, {}),
        ("hamiltonian.mass", 2, {"hamiltonian.kinetic": "p_x^2/2"}),
        ("initial.weight", 0.5, {}),
        ("output.snapshot_interval", 1, {"output.snapshots": "false"}),
        ("compute.device", 1, {}),
    ],
)
def test_a_key_that_has_no_effect_gets_a_note(trap, key, value, others):
    settings = {**ON_CPU, key: value, **others}
    note = f"note: {key} has no effect, as "
    assert note in invoke("check", TRAP_CONFIG, *overrides(settings)).stderr
    result = trap(settings)
    assert note in result.stderr
    assert note in trap(settings, "--resume", output=result.directory).stderr
    assert_same_results(result.directory, trap(others).directory)


def test_keys_that_act_get_none(trap):
    bath = {"environment.friction": 0.1, "environment.temperature": 1, "hamiltonian.boltzmann": 2}
    result = trap({**bath, "hamiltonian.mass": 2})
    assert "no effect" not in result.stderr
    assert "note" not in trap(config=trap().directory / "config.toml").stderr


def test_an_option_that_has_no_effect_gets_a_note(tmp_path):
    sweep = Sweep(tmp_path, "parameters.coupling = [1]")
    assert "--jobs has no effect" in sweep("--count", "--jobs=2").stderr


@pytest.mark.parametrize("flag", ["--count", "--slurm", "--freeze"])
def test_a_swept_key_that_has_no_effect_gets_a_note(tmp_path, flag):
    sweep = Sweep(tmp_path, "environment.temperature = [1, 2]")
    for done in (sweep(flag), invoke("check", sweep.config)):
        assert "environment.temperature has no effect" in done.stderr
