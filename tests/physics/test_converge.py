"""`wigner_sim converge` against true errors."""

import json
import os
import resource
from pathlib import Path

import numpy as np
import pytest
from program import BASE_CONFIG, LINE_CONFIG, arrays, invoke, line, overrides, points
from stored import files_in

pytestmark = pytest.mark.slow

CASES = Path(__file__).parent / "cases"
COLUMNS = ("size", "step", "points", "box", "total")
TRAP = {"hamiltonian.potential": "x^2/2", "initial.center.x": 2, "time.end": 3}


def converge(config, settings, *flags, status=0, **options):
    settings = {"compute.propagator": "cpu", **settings}
    done = invoke("converge", config, *overrides(settings), *flags, **options)
    assert done.returncode == status, done.stderr
    return done


def table_of(done):
    rows = (row.split() for row in done.stdout.split("\n\n")[1].splitlines()[1:])
    return {
        name: {
            **{k: float(cell.lstrip("<")) for k, cell in zip(COLUMNS, cells, strict=False)},
            "dominant": cells[len(COLUMNS)].rstrip(":"),
        }
        for name, *cells in rows
    }


@pytest.mark.parametrize(
    ("case", "propagator"),
    [
        *((name, "cpu") for name in ("double_well_line", "four_diffusions")),
        *(
            pytest.param(p.stem, "auto", marks=pytest.mark.gpu)
            for p in sorted(CASES.glob("*.toml"))
        ),
    ],
)
def test_the_estimate_is_within_a_factor_of_3(tmp_path, case, propagator):
    settings = {"compute.propagator": propagator}
    if (case, propagator) == ("four_diffusions", "cpu"):
        settings["time.step"] = 0.25  # The larger grids are slow there.
    done = converge(CASES / f"{case}.toml", settings, "--output", tmp_path)
    table = table_of(done)
    series = arrays(tmp_path / "config/observables.h5")
    expected = json.loads((CASES / f"{case}.json").read_text())
    rows = [np.argmin(abs(series["time"] - time)) for time in expected["times"]]
    for name, reference in expected["series"].items():
        error = abs(series[name][rows] - reference["values"]).max()
        if error > 1e-6:
            print(f"estimate over error of {case} {name}: {table[name]['total'] / error:.2f}")
            assert 1 / 3 < table[name]["total"] / error < 3, name


@pytest.mark.parametrize(
    ("source", "settings", "advice"),
    [
        ("step", {"time.step": 0.1}, "--set time.step=0.05 divides it by 4"),
        ("step", {"time.step": 0.5, "time.order": 4}, "--set time.step=0.25 divides it by 16"),
        ("points", {"grid.x.points": 24}, "'grid.x={ min = -8, max = 8, points = 30 }'"),
        ("box", line(4.5, 48, 8, 64), "'grid.x={ min = -5.625, max = 5.625, points = 60 }'"),
    ],
)
def test_it_finds_the_source_of_the_error(run, source, settings, advice):
    settings = {**TRAP, "time.step": 0.002, **settings}
    done = converge(LINE_CONFIG, settings)
    series = run(settings, config=LINE_CONFIG).series
    error = abs(series["mean_x"] - 2 * np.cos(series["time"])).max()
    row = table_of(done)["mean_x"]
    assert row["dominant"] == source
    assert row["total"] == pytest.approx(error, rel=0.5)
    first = done.stdout.split("\n\n")[2].splitlines()[1]
    assert first.split()[0] == source
    assert advice in first


def test_a_box_that_is_far_too_small_is_pointed_out():
    done = converge(LINE_CONFIG, {"initial.center.p_x": 3, "time.end": 4, "health.action": "stop"})
    assert "is still not enough" in done.stderr


def test_where_a_finer_grid_does_not_fit_it_takes_a_coarser_one_and_says_so():
    def little_memory():
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))

    settings = {**points(64), "time.end": 0.1, "compute.threads": 1}
    environment = {**os.environ, "MALLOC_ARENA_MAX": "1"}
    for limit in range(2**28, 2**32, 2**27):  # noqa: B007
        arguments = ["check", BASE_CONFIG, *overrides({**settings, "compute.propagator": "cpu"})]
        if invoke(*arguments, preexec_fn=little_memory, env=environment).returncode == 0:
            break
    limit += 2**26
    done = converge(BASE_CONFIG, settings, preexec_fn=little_memory, env=environment)
    assert "a finer grid (80 x 80 x 80 x 80) cannot run" in done.stderr
    assert "does not fit the memory" in done.stderr
    assert "a coarser grid (60 x 60 x 60 x 60), which gives only an upper bound" in done.stdout
    assert "a narrower box (60 x 60 x 60 x 60), which gives only an upper bound" in done.stdout


def test_it_keeps_its_runs_only_where_it_is_asked_to(tmp_path):
    converge(LINE_CONFIG, {}, cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)})
    assert not list(tmp_path.iterdir())

    converge(LINE_CONFIG, {}, "--output", tmp_path)
    names = ("config.toml", "observables.h5", "projections.h5")
    assert files_in(tmp_path) == {
        f"{run}/{n}" for run in ("config", "step", "points", "box") for n in names
    }
    assert "--overwrite" in converge(LINE_CONFIG, {}, "--output", tmp_path, status=2).stderr
    converge(LINE_CONFIG, {}, "--output", tmp_path, "--overwrite")
