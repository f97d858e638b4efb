"""`wigner_sim check`, and the limits that it shares with `run`."""

import os
import re
import resource

import pytest
from program import BASE_CONFIG, LINE_CONFIG, invoke, overrides, points, state
from stored import files_in

NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30}


@pytest.fixture
def check(tmp_path):
    def start(settings=None, config=BASE_CONFIG, status=0, env=NO_GPU, **options):
        before = files_in(tmp_path)
        done = invoke("check", config, *overrides(settings or {}), cwd=tmp_path, env=env, **options)
        assert done.returncode == status, done.stderr
        assert files_in(tmp_path) == before
        return done

    return start


def test_it_says_what_the_run_takes(check, run):
    settings = {"time.end": 1, "time.step": 0.03, "output.snapshot_interval": 0.4}
    done = check(settings)
    assert "time.step is shortened" in done.stderr
    for part in ("32 x 32 x 32 x 32", "34 of 0.0294", "cpu (", "no GPU", "of main memory"):
        assert part in done.stdout
    assert "35 frames and 4 snapshots" in done.stdout

    result = run(settings)
    assert (len(result.frames["time"]), len(result.snapshots)) == (35, 4)
    number, unit = re.search(r"disk +([\d.]+) (.iB)", done.stdout).groups()
    written = sum(path.stat().st_size for path in result.directory.rglob("*.h5"))
    assert float(number) * UNITS[unit] == pytest.approx(written, rel=0.02)


def test_a_login_node_plans_for_a_gpu(check):
    def little_memory():
        resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)

    done = check({**points(128), "compute.propagator": "fused"})
    assert re.search("propagator +none on this machine, as .*no GPU", done.stdout)
    assert re.search(r"on a GPU +fused, with 2\.\d+ GiB of GPU memory", done.stdout)

    settings = {**points(224), "initial": state("wavefunction", psi="exp(-(x^2 + y^2)/2)")}
    done = check(settings, preexec_fn=little_memory)
    assert re.search("on a GPU +cufft, .* 224 points", done.stdout)
    assert "only partly checked" in done.stdout

    refused = check({"grid.x.points": 28, "compute.propagator": "fused"}, status=2)
    assert "fused has no kernel for 28 points" in refused.stderr


@pytest.mark.gpu
def test_it_names_the_propagator_that_the_gpu_gets(check, run):
    settings = {"initial": state("ground", potential="(x^2 + y^2)/2")}
    done = check(settings, env=os.environ)
    assert re.search(r"propagator +fused \(NVIDIA.*\n +memory .* of GPU memory", done.stdout)
    assert "built, and checked" in done.stdout


@pytest.mark.parametrize(
    "settings",
    [
        {"initial.center.x": 7},
        {
            "initial": state("wavefunction", psi="exp(-(x - 4)^2) + exp(-(x + 4)^2)"),
            "grid.p_x.points": 48,
        },
        {"initial": state("wigner", w="exp(-4*x^2 - p_x^2)")},
        {"hamiltonian.potential": "x^2/2", "environment": "{ friction = 1, temperature = 0.4 }"},
    ],
)
def test_it_gives_the_warnings_that_a_run_starts_with(check, run, settings):
    settings = {**settings, "time.end": 1e-4}
    done = check(settings, config=LINE_CONFIG)
    warnings = [line for line in done.stderr.splitlines() if line.startswith("warning:")]
    assert warnings
    assert sorted(warnings) == sorted(run(settings, config=LINE_CONFIG).warnings)
    assert all(warning.removeprefix("warning: ") in done.stdout for warning in warnings)


def test_it_refuses_what_a_run_refuses(check):
    assert "not finite at x = 0" in check({"hamiltonian.potential": "1/x"}, status=2).stderr
    assert "did you mean time.step" in check({"time.stpe": 1}, status=2).stderr


BASE = BASE_CONFIG.read_text()
PAST_THE_LIMITS = {
    "1 MiB": BASE + "#" * 2**20,
    "limit of 16": BASE + "a." * 100_000 + "a = 1\n",
    "nested": BASE + "a = " + "[" * 100_000 + "]" * 100_000,
    "64 KiB": BASE + '[hamiltonian]\npotential = "x' + "+x" * 40_000 + '"',
    "limit of 200": BASE + '[hamiltonian]\npotential = "' + "(" * 30_000 + "x" + ")" * 30_000 + '"',
    "10^9": BASE.replace("step = 0.1", "step = 1e-300"),
    "to 32768": BASE.replace("points = 32", "points = 9223372036854775807"),
    "needs 2 PiB of main memory": BASE.replace("points = 32", "points = 4096"),
    "needs 8 EiB of main memory": BASE.replace("points = 32", "points = 32768"),
}


@pytest.mark.parametrize("command", ["check", "run", "converge"])
@pytest.mark.parametrize("limit", PAST_THE_LIMITS)
def test_past_a_limit_it_is_named_within_a_second_and_little_memory(tmp_path, command, limit):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (1, 1))
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))

    (tmp_path / "big.toml").write_text(PAST_THE_LIMITS[limit])
    done = invoke(command, "big.toml", cwd=tmp_path, env=NO_GPU, preexec_fn=cap)
    assert done.returncode == 2
    assert limit in done.stderr
    assert len(done.stderr) < 1000
    assert files_in(tmp_path) == {"big.toml"}


@pytest.mark.slow
def test_a_config_at_all_the_limits_runs(run, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    long = "+".join(f"sin({n}*x)/1e9" for n in range(4150))
    deep = "(" * 200 + "x" + ")" * 200
    chain = "".join(f'a{n + 1} = "a{n} + 0"\n' for n in range(44_000))
    text = f"{LINE_CONFIG.read_text()}[hamiltonian]\npotential = '{long}'\n"
    text += f"[observables]\ncustom.deep = '{deep}'\ncustom.last = 'a44000'\n"
    text += f"[parameters]\na0 = 7\n{chain}"
    assert len(long) > 64_000
    assert len(text) > 10**6
    (tmp_path / "big.toml").write_text(text)
    settings = {"time": "{ end = 1, step = 1e-9 }"}
    for _ in range(2):
        options = {"config": tmp_path / "big.toml", "output": tmp_path / "out", "preexec_fn": cap}
        result = run(settings, "--resume", "--max-walltime=0", status=75, **options)
    assert "step 2 of 1000000000" in result.stdout
    assert result.series["last"] == pytest.approx([7, 7, 7])
