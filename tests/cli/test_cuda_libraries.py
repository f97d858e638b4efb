"""NVRTC and cuFFT are loaded when they are needed, and the program runs without them."""

import os

import pytest
from program import invoke, points
from stored import with_fault

LIBRARIES = ["libnvrtc", "libcufft"]


def test_a_run_on_the_cpu_loads_neither(run):
    loaded = run(env={**os.environ, "LD_DEBUG": "files"}).stderr
    assert "libfftw3" in loaded
    assert not [library for library in LIBRARIES if library in loaded]


@pytest.mark.parametrize("library", LIBRARIES)
def test_info_says_that_one_is_missing(library):
    if "not in this build" in invoke("info").stdout:
        pytest.skip("this build has no CUDA")
    assert "is missing" not in invoke("info").stdout
    info = invoke("info", env=with_fault(WITHOUT_LIBRARY=library))
    assert info.returncode == 0
    assert "is missing" in info.stdout


@pytest.mark.gpu
@pytest.mark.parametrize("library", LIBRARIES)
def test_a_gpu_is_not_used_without_them(run, library):
    hidden = with_fault(WITHOUT_LIBRARY=library)
    refused = run({**points(16), "compute.propagator": "fused"}, status=2, env=hidden)
    assert "set CUDA_HOME" in refused.stderr
    assert not refused.directory.exists()

    chosen = run({"compute.propagator": "auto"}, env=hidden)
    assert "auto chose the cpu propagator, because a library of CUDA" in chosen.stderr
    assert chosen.attributes["propagator"] == "cpu"
