"""What is finished changes only under --overwrite, and only for a config that can run."""

import itertools
import random
import shutil

import numpy as np
import pytest
import xarray
from program import TRAP_CONFIG, arrays, attributes, invoke, overrides, state
from stored import STOP_AT_ONCE, contents, files_in, with_fault
from sweeps import ON_CPU, Sweep

pytestmark = pytest.mark.slow

VALUES = "parameters.k = [1, 1.1, 1.2]"
SHORT = {**ON_CPU, "time.end": 0.1}
BAD = [
    {"hamiltonian.potential": "k/x"},
    {"initial.center.x": 100},
    {"initial": state("wavefunction", psi="exp(-x^2/2 + 30*i*x)")},
    {"initial": state("ground", potential="(x^2 - 16)^2/32", level=1)},  # Found only when built.
]


@pytest.fixture
def sweep(tmp_path):
    sweep = Sweep(tmp_path, VALUES, SHORT, TRAP_CONFIG.read_text())
    sweep()
    return sweep


def assert_refused(sweep, *flags):
    before = contents(sweep.directory)
    message = sweep(*flags, status=2).stderr
    assert contents(sweep.directory) == before
    return message


@pytest.mark.parametrize("flags", [[], ["--slurm"], ["--freeze"]])
@pytest.mark.parametrize("bad", BAD)
def test_a_sweep_with_no_valid_run_replaces_nothing(sweep, bad, flags):
    assert "the old results stay" in assert_refused(sweep, "--overwrite", *overrides(bad), *flags)


def test_if_only_some_runs_are_bad_the_others_are_made(sweep):
    sweep("--overwrite", "--set=hamiltonian.potential=x^2/(k - 1)", status=1)
    assert list(sweep.results().status) == [2, 0, 0]


@pytest.mark.parametrize("also_gone", [[], ["config.toml"], ["report.html"], ["sweep.h5"]])
def test_a_sweep_whose_runs_are_gone_is_left_alone(sweep, also_gone):
    shutil.rmtree(sweep.directory / "runs")
    for name in also_gone:
        (sweep.directory / name).unlink()
    other = "--set=initial.center.x=2"
    for flags in (["--collect"], [], [other], ["--resume", other], ["--slurm", other]):
        assert_refused(sweep, *flags)


@pytest.mark.parametrize("gone", ["", "observables.h5", "projections.h5"])
def test_collected_values_stay_when_their_files_go(tmp_path, gone):
    values = f"{VALUES}\ninitial.center.x = [1, 6]"  # The second gives warnings.
    sweep = Sweep(tmp_path, values, SHORT, TRAP_CONFIG.read_text())
    sweep()
    expected = sweep.results()
    assert list(expected.warning_count.values.flat) == [0, 1] * 3
    for run in (0, 3):
        (sweep.folder(run) / gone).unlink() if gone else shutil.rmtree(sweep.folder(run))
    assert "keeps the values of 2 runs" in sweep("--collect").stderr
    assert sweep.results().identical(expected)
    for flags in ([], ["--index=3"]):
        assert "0 runs to make" in sweep("--resume", *flags).stderr
        assert sweep.results().identical(expected)
    sweep("--index=3", "--overwrite")
    assert "keeps the values of 1 run " in sweep("--collect").stderr
    assert sweep.results().equals(expected)


def test_final_values_stay_and_series_are_not_dropped(tmp_path):
    sweep = Sweep(tmp_path, "time.end = [0.1, 0.2]", ON_CPU, TRAP_CONFIG.read_text())
    sweep("--index=0")
    sweep("--collect")
    first = sweep.results()
    sweep.folder(0).rename(tmp_path / "aside")
    assert "has the only series of run 0" in sweep("--resume", status=1).stderr
    assert sweep.results().identical(first)

    (tmp_path / "aside").rename(sweep.folder(0))
    sweep("--collect")
    both = sweep.results()
    shutil.rmtree(sweep.folder(0))
    sweep("--collect")
    assert sweep.results().identical(both)


def test_an_edited_frozen_config_does_not_empty_the_results(sweep):
    frozen = sweep.directory / "config.toml"
    frozen.write_text(frozen.read_text().replace("k*x^2/2", "k*x^4"))
    assert "its hamiltonian.potential is not as in" in assert_refused(sweep, "--collect")


def test_a_run_and_a_sweep_keep_out_of_each_other_without_a_config(sweep, trap):
    single = trap(SHORT).directory
    for directory in (single, sweep.directory):
        (directory / "config.toml").unlink()
    assert "of a sweep" in trap({}, "--overwrite", output=sweep.directory, status=2).stderr
    sweep.directory = single
    assert "of a run" in assert_refused(sweep, "--overwrite")


@pytest.mark.parametrize("snapshots", ["true", "false"])
def test_whichever_files_of_a_run_are_gone_the_rest_stay(trap, tmp_path, snapshots):
    settings = {**SHORT, "output": f"{{ snapshots = {snapshots}, snapshot_interval = 1 }}"}
    whole = trap(settings).directory
    names = sorted(files_in(whole))
    for count in range(1, len(names)):
        for number, gone in enumerate(itertools.combinations(names, count)):
            part = shutil.copytree(whole, tmp_path / f"part_{count}_{number}")
            for name in gone:
                (part / name).unlink()
            before = contents(part)
            trap({**settings, "parameters.k": 2}, "--resume", output=part, status=2)
            assert contents(part) == before
            if set(before) != {"config.toml"}:
                invoke("run", TRAP_CONFIG, "--output", part, *overrides(settings), "--resume")
                assert contents(part).items() >= before.items()


def test_an_extension_that_has_lost_its_states_gives_up_no_rows(trap):
    directory = trap(SHORT).directory
    trap({"time.end": 0.2}, "--resume", output=directory)
    stopped = trap({}, *STOP_AT_ONCE, output=directory, status=75)
    (directory / "checkpoint.h5").unlink()
    stopped.snapshots[-1].unlink()
    assert (
        "already reached" in trap({"time.end": 0.14}, "--resume", output=directory, status=2).stderr
    )


@pytest.mark.parametrize("kill", range(1, 9))
def test_an_interrupted_extension_gives_no_leave_to_start_afresh(trap, kill):
    settings = {**SHORT, "output.snapshot_interval": 0.04}
    directory = trap(settings).directory
    *earlier, final = sorted(directory.glob("snapshots/*"))
    longer = [TRAP_CONFIG, "--output", directory, *overrides(settings | {"time.end": 1})]
    invoke("run", *longer, "--resume", env=with_fault(KILL_AT_CHANGE=kill))
    for path in (directory / "observables.h5", directory / "checkpoint.h5", final):
        path.unlink(missing_ok=True)
    before = contents(directory)
    before.pop(".wigner_sim.lock", None)
    assert invoke("run", *longer, "--resume").returncode == 2
    assert earlier
    assert contents(directory) == before


def test_the_last_report_of_a_sweep_stays(sweep):
    shutil.rmtree(sweep.directory / "runs")
    (sweep.directory / "sweep.h5").unlink()
    assert "such as report.html" in assert_refused(sweep, "--resume")


class Ledger:
    """The values that a directory has held as finished, under the file that has them."""

    def __init__(self, directory):
        self.directory, self.values = directory, {}

    def note(self):
        for series in self.directory.rglob("observables.h5"):
            if attributes(series)["status"] == "finished":
                for path in series.parent.rglob("*.h5"):
                    if not path.name.startswith((".", "checkpoint")):
                        self.values[path] = arrays(path)
        if (path := self.directory / "sweep.h5").exists():
            collected = xarray.load_dataset(path, engine="h5netcdf")
            if (collected.status == 0).any():
                self.values[path] = collected

    def forget(self, folder):
        self.values = {p: v for p, v in self.values.items() if not p.is_relative_to(folder)}

    def assert_kept(self, story):
        """An extension may add rows, and a sweep may add runs."""
        for path, then in self.values.items():
            assert path.exists(), (path, story)
            if path.name == "sweep.h5":
                finished = np.flatnonzero(then.status == 0)
                now = xarray.load_dataset(path, engine="h5netcdf")
                assert now.isel(k=finished).equals(then.isel(k=finished)), story
            else:
                now = arrays(path)
                assert all((now[k][: len(v)] == v).all() for k, v in then.items()), (path, story)


@pytest.mark.parametrize("seed", range(6))
def test_random_commands_and_deletions_keep_what_is_finished(tmp_path, seed):
    dice = random.Random(seed)
    config, directory = tmp_path / "sweep.toml", tmp_path / "results"
    config.write_text(f"{TRAP_CONFIG.read_text()}[sweep.values]\n{VALUES}\n")
    good = [{}, {"time.end": 0.2}, {"initial.center.x": 2}, {"output.snapshots": "false"}]
    modes = {
        "run": [[], ["--max-walltime=0"]],
        "sweep": [[], [], ["--max-walltime=0"], ["--collect"], ["--slurm"], ["--index=1"]],
    }
    usual, rare = ("run", "sweep") if seed % 2 else ("sweep", "run")
    ledger, story, current, guarded = Ledger(directory), [], good[0], 0
    for _ in range(70):
        if (paths := sorted(directory.rglob("*"))) and dice.random() < 0.25:
            path = dice.choice([p for p in paths if p.parent == directory or dice.random() < 0.3])
            shutil.rmtree(path) if path.is_dir() else path.unlink()
            story.append(f"remove {path}")
            ledger.forget(path)
            continue
        command = rare if dice.random() < 0.1 else usual
        change = dice.choice([current, current, dice.choice(good), dice.choice(BAD[:3])])
        flags = [
            *dice.choice(modes[command]),
            *dice.choice([[], ["--resume"], ["--resume"], ["--overwrite"]]),
        ]
        if not ledger.values and dice.random() < 0.5:
            command, change, flags = usual, current, ["--overwrite"]
        kill = dice.randint(1, 12) if dice.random() < 0.15 else 0
        arguments = [command, config, "--output", directory, *overrides(SHORT | change), *flags]
        done = invoke(*arguments, env=with_fault(KILL_AT_CHANGE=kill))
        story.append(f"{command} {change} {flags} killed at {kill}: {done.returncode}")

        may_replace = "--overwrite" in flags and "--collect" not in flags and change in good
        if may_replace and done.returncode != 2:
            ledger.forget(directory / "runs/0001" if "--index=1" in flags else directory)
            current = change
        guarded += bool(ledger.values)
        ledger.assert_kept(story)
        ledger.note()
    assert guarded > 10
