"""Exit statuses, errors, warnings and progress."""

import os
import pty
import re
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from program import BASE_CONFIG, box, endless_run, invoke, points

SMALL = points(24)
NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


def refusal(run, settings=None, **options):
    """The message of a run that must end with exit status 2, and write nothing."""
    result = run(settings, status=2, **options)
    assert not result.directory.exists()
    assert not result.stdout
    assert result.stderr.startswith("error: ")
    return result.stderr


def test_help_version_and_info():
    assert re.fullmatch(r"wigner_sim \d+\.\d+\.\d+\n", invoke("--version").stdout)
    assert "run" in invoke("--help").stdout
    assert "--overwrite" in invoke("run", "--help").stdout
    info = invoke("info", env=NO_GPU)
    assert info.returncode == 0
    assert re.search("GPU +none: .*no GPU", info.stdout)


@pytest.mark.parametrize(
    "arguments", [[], ["walk"], ["run"], ["run", BASE_CONFIG, "--fast"], ["run", "a", "b"]]
)
def test_a_wrong_command_line(arguments):
    done = invoke(*arguments)
    assert done.returncode == 2
    assert re.match("error: .*--help", done.stderr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report"], "DIR is required"),
        (["run", BASE_CONFIG, "--resume", "--overwrite"], "--overwrite excludes --resume"),
        (["run", BASE_CONFIG, "--max-walltime=1:00:00"], "expected a number of seconds"),
        (["run", BASE_CONFIG, "--max-walltime=-1"], "expected a number of seconds"),
        ([BASE_CONFIG], "is not a command; write wigner_sim run CONFIG"),
    ],
)
def test_an_unknown_command_is_explained(arguments, message):
    done = invoke(*arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_an_error_names_file_line_key_column_and_remedy(run, tmp_path):
    config = tmp_path / "slip.toml"
    config.write_text('[hamiltonian]\npotential = "1 + 2x"\n' + BASE_CONFIG.read_text())
    assert refusal(run, config=config) == (
        f"error: {config}:2: hamiltonian.potential: column 6: "
        "an operator is missing; write 2*x to multiply\n"
        "    1 + 2x\n"
        "         ^\n"
    )


@pytest.mark.parametrize(
    ("encoding", "cause"), [("utf-16", "UTF-16"), ("utf-16-be", "UTF-16"), ("latin-1", "Latin-1")]
)
def test_another_encoding_is_named(run, tmp_path, encoding, cause):
    config = tmp_path / "encoded.toml"
    config.write_text("# H\u00e9non\n" + BASE_CONFIG.read_text(), encoding=encoding)
    assert cause in refusal(run, config=config)


def test_a_byte_order_mark_and_the_line_ends_of_windows_are_read(run, tmp_path):
    config = tmp_path / "saved.toml"
    config.write_text(BASE_CONFIG.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert run(SMALL, config=config).attributes["config"] == run(SMALL).attributes["config"]


def test_a_config_that_is_no_small_file(run, tmp_path):
    assert "directory" in refusal(run, config=tmp_path)
    assert "No such file" in refusal(run, config=tmp_path / "absent.toml")
    (tmp_path / "huge.toml").write_text("#" * 2**20 + "\n")
    assert "1 MiB" in refusal(run, config=tmp_path / "huge.toml")


def test_an_output_that_is_no_directory(run, tmp_path):
    (tmp_path / "file").touch()
    assert "not a directory" in refusal(run, output=tmp_path / "file/results")


@pytest.mark.parametrize(
    ("key", "expression", "place"),
    [
        ("hamiltonian.potential", "1/sqrt(x^2+y^2)", "x = 0, y = 0;"),
        ("hamiltonian.potential", "sqrt(x+9)", r"x = -10\.9452; .* beyond the box, by up to 3\.14"),
        ("hamiltonian.potential", "x/t", "x = -8, t = 0;"),
        ("hamiltonian.kinetic", "sqrt(81 - p_y^2)", r"p_y = .* beyond the box"),
        ("observables.custom.inverse", "1/(x - p_y - 1)", "x = -7, p_y = -8;"),
    ],
)
def test_what_is_not_finite_is_refused_with_the_point(run, key, expression, place):
    assert re.search(f"{key}: .* not finite at {place}", refusal(run, {**box(8), key: expression}))


def test_a_grid_that_does_not_fit_is_refused(run):
    message = refusal(run, {**points(4096), "compute.propagator": "auto"})
    assert re.search(r"grid: .* needs 2 PiB of main memory and [\d.]+ .iB is free", message)


def test_without_a_gpu_only_auto_switches(run):
    result = run({**SMALL, "compute.propagator": "auto"}, env=NO_GPU)
    assert re.search("auto chose the cpu propagator, because .*no GPU", result.stderr)
    for name in ("cufft", "fused"):
        assert "no GPU" in refusal(run, {"compute.propagator": name}, env=NO_GPU)


@pytest.mark.gpu
def test_auto_on_a_gpu(run):
    auto = {"compute.propagator": "auto"}
    assert run(auto).attributes["propagator"] == "fused"
    result = run({**auto, "grid.x.points": 28})
    assert result.attributes["propagator"] == "cufft"
    assert "28 points on x (it would take 24 or 30)" in result.stderr
    assert "no GPU 99" in refusal(run, {**auto, "compute.device": 99})


@pytest.mark.gpu
def test_the_kernel_cache_costs_at_most_time(run, tmp_path):
    cache = tmp_path / "cache"

    def energy(stiffness=1, step=0.1, directory=cache):
        settings = {"parameters.k": stiffness, "hamiltonian.potential": "k*x^2", "time.step": step}
        environment = {**os.environ, "WIGNER_SIM_CACHE": str(directory)}
        return run({**settings, "compute.propagator": "fused"}, env=environment).series["energy"]

    def entries():
        return {path: path.stat().st_mtime_ns for path in cache.iterdir()}

    expected = energy()
    compiled = entries()
    assert energy(stiffness=3, step=0.05)[0] == pytest.approx(expected[0] + 1)
    assert entries() == compiled
    for path in compiled:
        path.write_bytes(path.read_bytes()[:-100] + bytes(100 * [1]))
    assert_array_equal(energy(), expected)
    assert_array_equal(energy(directory=BASE_CONFIG / "cache"), expected)


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"initial.sigma": "{ x = 0.1, p_x = 5, y = 0.7 }", **box(30, ["p_x"])}, "grid.x.points"),
        ({"initial.center.y": 6}, "widen grid.y"),
        ({"initial.center.p_x": -4}, "widen grid.p_x"),
        ({"initial.sigma.p_y": 0.6}, "uncertainty relation"),
    ],
)
def test_a_doubtful_initial_state_gives_one_warning(run, settings, remedy):
    result = run({**settings, "time.end": 0.001}, "--quiet")
    (warning,) = result.warnings
    assert remedy in warning
    assert remedy in result.attributes["warnings"]
    assert result.series["norm"][0] == pytest.approx(1, abs=1e-12)


def test_an_initial_state_that_the_grid_misses_is_refused(run):
    assert "narrow grid.p_x" in refusal(run, {"hamiltonian.hbar": 1e-34})
    assert "widen grid.p_y" in refusal(run, {"initial.center.p_y": 30})


@pytest.mark.parametrize("every", [1, 1000])
def test_a_state_that_stops_being_finite_keeps_what_was_computed(solve, every):
    result = solve(
        {
            "hamiltonian.potential": "sqrt(0.55 - t)*x",
            "time.end": 1,
            "observables.every": every,
            "output": "{ projection_interval = 0.2, snapshot_interval = 0.3 }",
        },
        status=1,
    )
    assert re.search(r"stopped being finite between t = 0\.[45] and t = 0\.6", result.stderr)
    assert result.attributes["status"] == "failed"
    assert result.series["time"][-1] == (0.5 if every == 1 else 0)
    assert list(result.frames["time"]) == [0, 0.2, 0.4]
    assert len(result.snapshots) == 2
    assert all(np.isfinite(values).all() for values in result.series.values())


def test_the_cause_of_a_failure_is_found_between_the_measurements(run):
    unobserved = {"time.end": 2, "observables.every": 50, "output.projection_interval": 2}
    result = run({**SMALL, **unobserved, "hamiltonian.potential": "x/(0.3 - t)"}, status=1)
    assert "between t = 0.2 and t = 0.3" in result.stderr
    assert "hamiltonian.potential: V is not finite at x = -6, t = 0.3;" in result.stderr


def test_an_observable_that_stops_being_finite_gives_one_warning(solve):
    result = solve({"observables.custom.root": "sqrt(0.15 - t)*p_x^2", "time.end": 0.4})
    (warning,) = result.warnings
    assert "root is not finite at t = 0.2" in warning
    assert np.isfinite(result.series["mean_p_x2"]).all()


def test_the_summary_and_quiet(run):
    result = run({**SMALL, "time.step": 0.07})
    assert "shortened from 0.07" in result.stderr
    for part in ("Finished 3 steps to t = 0.2", "energy", "norm", "a step", str(result.directory)):
        assert part in result.stdout
    assert "\r" not in result.stderr
    quiet = run({**SMALL, "time.step": 0.07}, "--quiet")
    assert (quiet.stdout, quiet.stderr) == ("", "")


@pytest.mark.parametrize(
    ("settings", "last_word", "status"),
    [
        ({}, "left", r"step \d+/10000000 .* steps/s .* left"),
        (points(48), "left", r"step \d+/10000000 .* steps/s .* left"),  # Slow, so a long line.
        (
            {"initial": "{ type = 'ground', potential = 'x^2 + y^2' }"},
            "energy",
            r"cooling, pass 1, step \d+ +energy",
        ),
    ],
)
def test_a_terminal_gets_a_bar(tmp_path, settings, last_word, status):
    screen, terminal = pty.openpty()
    with endless_run(
        tmp_path, {**SMALL, **settings}, stderr=terminal, env={**os.environ, "TERM": "xterm"}
    ):
        os.close(terminal)
        shown = ""
        while shown.count(last_word) < 2:
            shown += os.read(screen, 1000).decode()
    os.close(screen)
    assert re.search(rf"\r\[\.+\] +0% +{status}", shown)


@pytest.mark.slow
def test_a_log_gets_plain_lines(tmp_path):
    with endless_run(
        tmp_path, {**SMALL, "hamiltonian.kinetic": 0}, stderr=subprocess.PIPE
    ) as process:
        line = process.stderr.readline()
    assert re.fullmatch(rb"progress: +0% +step \d+/10000000 [ -~]* left\n", line)
