"""Fixtures that run the program. WIGNER_REQUIRE_GPU=1 makes a missing GPU a failure."""

import functools
import itertools
import os

import pytest
from program import LINE_CONFIG, TRAP_CONFIG, Run, invoke

# Or the first import of QuTiP 4 times its threads, for ten minutes if two tests do so at once.
os.environ["QUTIP_NUM_PROCESSES"] = "1"


@functools.cache
def has_gpu():
    return "GPU 0" in invoke("info").stdout


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        if os.environ.get("WIGNER_REQUIRE_GPU") == "1":
            pytest.fail("there is no GPU")
        pytest.skip("there is no GPU")


@pytest.fixture(scope="session", autouse=True)
def _own_kernel_cache(tmp_path_factory):
    os.environ["WIGNER_SIM_CACHE"] = str(tmp_path_factory.mktemp("kernels"))


@pytest.fixture(
    params=[
        "cpu",
        pytest.param("cufft", marks=pytest.mark.gpu),
        pytest.param("fused", marks=pytest.mark.gpu),
    ]
)
def propagator(request):
    return request.param


@pytest.fixture
def run(tmp_path):
    """run(settings, *flags) runs the base config with overrides, each time in a new directory."""
    numbers = itertools.count()

    def start(settings=None, *flags, **options):
        options.setdefault("output", tmp_path / f"run_{next(numbers)}")
        return Run({"compute.propagator": "cpu", **(settings or {})}, *flags, **options)

    return start


@pytest.fixture
def trap(run):
    """The same from the config of a trap."""
    return functools.partial(run, config=TRAP_CONFIG)


@pytest.fixture
def solve(run, propagator):
    """The same on each propagator in turn."""

    def start(settings=None, *flags, **options):
        return run({"compute.propagator": propagator, **(settings or {})}, *flags, **options)

    return start


@pytest.fixture(
    params=["cpu", *(pytest.param(n, marks=pytest.mark.gpu) for n in ("cufft", "auto"))]
)
def solve_line(request, run):
    """The same from the config with one degree of freedom, where "auto" is mostly `fused`."""

    def start(settings=None, *flags, **options):
        options.setdefault("config", LINE_CONFIG)
        return run({"compute.propagator": request.param, **(settings or {})}, *flags, **options)

    return start
