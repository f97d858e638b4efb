"""Several processes give what one gives."""

import sys

import pytest
from launcher import SETTINGS, command_of, launch
from program import BASE_CONFIG, OFF, PROGRAM, ROOT, invoke, overrides, points, state
from stored import STOP_AT_ONCE, assert_same_results
from sweeps import Sweep

import wigner_sim

pytestmark = pytest.mark.slow

UNIT_TESTS = PROGRAM.with_name("wigner_tests")
TRAP = {"hamiltonian.potential": "(x^2 + y^2)/2 + x^2*y/20", **points(20, 18, 24, 20)}
EXPERIMENT = {
    **TRAP,
    "environment": "{ friction = 0.1, temperature = 1 }",
    "events": "[{ time = 0.25, kick = '0.2*sin(x + y)' }]",
    "observables.survival": "true",
    "observables.correlations.c": "{ later = 'x', earlier = 'p_y' }",
    "output.snapshot_interval": 0.3,
    "time.end": 0.7,
}


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(
    "tag",
    [
        "on cpu",
        "emulated",
        *(pytest.param(f"on {name}", marks=pytest.mark.gpu) for name in ("fused", "cufft")),
    ],
)
def test_slabs_on_white_noise(count, tag):
    done = launch(command_of(count, f"[slabs {tag}]", program=UNIT_TESTS))
    assert "All tests passed" in done.stdout


@pytest.mark.parametrize(
    ("count", "case", "settings"),
    [
        (3, "physics/cases/unequal_axes", {"time.end": 0.1, **OFF}),
        (2, "physics/cases/magnetic", {"time.end": 0.1, **OFF}),
        (2, "physics/cases/exp_overflow", {}),
        (3, "accuracy/cases/optical_lattice", {}),
        (2, "accuracy/cases/leaves_the_box", {}),
        (3, "experiments/cases/cat_photon_loss", {}),
        (2, "experiments/cases/tabulated_bond", {}),
        (2, "experiments/cases/condensate", {}),
    ],
    ids=lambda value: value.rpartition("/")[2] if isinstance(value, str) else "",
)
def test_reference_case(as_one_process, count, case, settings):
    as_one_process(count, settings, ROOT / f"tests/{case}.toml")


@pytest.mark.parametrize(
    "initial",
    [
        state("thermal", temperature=1),
        state("wigner", w="exp(-x^2 - y^2 - (p_x - y/3)^2 - p_y^2)"),
    ],
)
def test_initial_state(as_one_process, propagator, initial):
    grid = points(16, 18, 20, 16)
    as_one_process(3, {**TRAP, **grid, "initial": initial, "compute.propagator": propagator})


def test_a_stored_state_on_another_grid(as_one_process, run, propagator):
    stored = state("file", path=str(run(TRAP).snapshots[-1]))
    settings = {"initial": stored, "compute.propagator": propagator, **points(30, 20, 24, 18)}
    as_one_process(3, {**TRAP, **settings})


def test_a_grid_that_grows_under_a_tolerance(as_one_process, propagator):
    settings = {**TRAP, **points(16), "accuracy.tolerance": 0.01, "compute.propagator": propagator}
    assert len(as_one_process(2, settings).frames["x"]) > 16


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-12), ("single", 1e-5)])
def test_resuming_on_fewer_processes(run, shared, propagator, precision, tolerance):
    settings = {**EXPERIMENT, "compute.propagator": propagator, "compute.precision": precision}
    output = shared(3, settings, *STOP_AT_ONCE, status=75)
    shared(2, settings, *STOP_AT_ONCE, output=output, status=75)
    run(settings, *STOP_AT_ONCE, output=output, status=75)
    shared(3, settings, "--resume", output=output)
    assert_same_results(output, run(settings).directory, tolerance)


def test_a_stop_changes_no_bit(shared):
    settings = {**TRAP, "time.end": 0.5, "output.projection_interval": 0.5}
    output = shared(2, settings, *STOP_AT_ONCE, status=75)
    shared(2, settings, "--resume", output=output)
    assert_same_results(output, shared(2, settings))


def test_a_sweep_shares_each_run_in_turn(run, tmp_path):
    settings = {**TRAP, "compute.propagator": "cpu"}
    sweep = Sweep(tmp_path, '"hamiltonian.hbar" = [1, 0.9]', settings, BASE_CONFIG.read_text())
    assert "2 processes share the grid" in launch(command_of(2, *sweep.arguments())).stderr
    alone = run({**settings, "hamiltonian.hbar": 0.9})
    assert sweep.results().energy.values[1] == pytest.approx(alone.series["energy"], abs=1e-12)
    refused = launch(command_of(2, *sweep.arguments("--resume", "--jobs=2")), status=2)
    assert "leave out --jobs" in refused.stderr


def test_converge(tmp_path):
    words = (
        "converge",
        BASE_CONFIG,
        *overrides({**TRAP, **points(16), "compute.propagator": "cpu"}),
    )
    ours, theirs = launch(command_of(2, *words)).stdout, invoke(*words).stdout
    rows = [next(row for row in text.splitlines() if "mean_x2" in row) for text in (ours, theirs)]
    assert rows[0] == rows[1]


def test_python(run, tmp_path, monkeypatch):
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)
    settings = {**TRAP, "compute.propagator": "cpu"}
    with pytest.warns(wigner_sim.WignerWarning):
        found = wigner_sim.run(BASE_CONFIG, settings, tmp_path / "python", processes=2)
    assert found.device.startswith("2 processes")
    assert found.energy.values == pytest.approx(run(settings).series["energy"], abs=1e-12)
    with pytest.raises(wigner_sim.InputError, match=r"^[^\n]*time\.step.*not -1$"):
        wigner_sim.run(BASE_CONFIG, {"time.step": -1}, tmp_path / "refused", processes=2)


# In one write, so that the launcher cannot mix the lines of two processes.
PEAK = (
    "import os, resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "os.write(1, b'peak %d\\n' % (1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))"
)


def test_no_process_takes_much_more_than_its_share(tmp_path):
    """With a state from a file on another grid, a checkpoint and snapshots."""

    def peaks(count, size, *flags, **settings):
        settings = {**TRAP, **points(size), "compute.propagator": "cpu", **settings}
        words = ("run", BASE_CONFIG, "--output", tmp_path / f"{count}_{size}", *overrides(settings))
        command = command_of(count, "-c", PEAK, PROGRAM, *words, *flags, program=sys.executable)
        lines = launch(command, OMP_NUM_THREADS="1").stdout
        return [int(line.split()[1]) for line in lines.splitlines() if line.startswith("peak")]

    at_rest = max(peaks(4, 24))
    stored = state("file", path=str(tmp_path / "4_24/snapshots/w_000000.h5"))
    more = {"initial": stored, "output.snapshot_interval": 0.1, "output.checkpoint_minutes": 1e-9}
    found = peaks(4, 72, **more)
    share = 2 * 8 * 72**4 / 4  # `cpu` keeps a factor for each cell.
    assert len(found) == 4
    assert max(found) - at_rest < 1.3 * share + 40e6


@pytest.mark.gpu
@pytest.mark.parametrize(("count", "size"), [(2, 96), (4, 96), (2, 128), (4, 128)])
def test_processes_that_share_a_card(as_one_process, count, size):
    settings = {**TRAP, **points(size), "time.end": 0.5, "compute.propagator": "fused"}
    as_one_process(count, {**settings, "output.snapshots": str(size < 100).lower()})


@pytest.mark.gpu
@pytest.mark.parametrize("kinetic", ["(p_x^2 + p_y^2)/2", "sqrt(1 + p_x^2 + p_y^2)"])
@pytest.mark.parametrize(("count", "way", "name"), [(1, "nccl", "NCCL"), (3, "staged", "pinned")])
def test_ways_to_exchange(run, shared, kinetic, count, way, name):
    settings = {**TRAP, **points(64), "hamiltonian.kinetic": kinetic, "time.end": 0.5}
    settings["compute.propagator"] = "fused"
    output = shared(count, settings, WIGNER_SIM_MPI="on", WIGNER_SIM_EXCHANGE=way)
    assert name in wigner_sim.open_run(output).device
    assert_same_results(output, run(settings).directory, 1e-12)
