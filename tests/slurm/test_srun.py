"""Tasks of srun that share a grid, and others that are independent."""

import subprocess

import pytest
from launcher import launch
from program import BASE_CONFIG, PROGRAM, attributes
from stored import assert_same_results

SRUN = ("srun", "--ntasks=2", "--mem=1G", "--kill-on-bad-exit")
RUN = (PROGRAM, "run", BASE_CONFIG, "--set=compute.propagator=cpu", "--output")


def test_two_tasks_share_a_grid(run, tmp_path):
    done = launch([*SRUN, "--mpi=pmix", *RUN, tmp_path / "shared"])
    assert "2 processes share the grid" in done.stderr
    assert_same_results(tmp_path / "shared", run().directory, 1e-12)


@pytest.mark.parametrize("mpi", ["none", "pmix"])
@pytest.mark.parametrize("script", ['exec "$@"_$SLURM_PROCID', '"$@"_$SLURM_PROCID; true'])
def test_tasks_with_their_own_outputs_are_independent(tmp_path, mpi, script):
    launch([*SRUN, f"--mpi={mpi}", "bash", "-c", script, "task", *RUN, tmp_path / "task"])
    for task in (0, 1):
        assert "processes" not in attributes(tmp_path / f"task_{task}/observables.h5")["device"]


def test_tasks_without_pmi_in_one_directory_are_told_how_to_join(tmp_path):
    command = [*SRUN, "--mpi=none", *RUN, tmp_path / "one", "--set=time.end=100"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode != 0
    assert "give it --mpi=pmix" in done.stderr
