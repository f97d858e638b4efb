"""Starts several processes of wigner_sim under mpiexec."""

import contextlib
import os
import subprocess
import threading
from pathlib import Path

from program import PROGRAM

# Open MPI must take more processes than there are cores, and as root.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}


def command_of(count, *arguments, program=PROGRAM):
    return ["mpiexec", "-n", str(count), str(program), *map(str, arguments)]


def launch(command, status=0, **environment):
    done = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        check=False,
        timeout=600,
        stdin=subprocess.DEVNULL,
        env={**os.environ, **SETTINGS, **environment},
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


@contextlib.contextmanager
def started(command):
    """It is ended on leaving, or after two minutes."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env={**os.environ, **SETTINGS}, text=True, **pipes) as launcher:
        watchdog = threading.Timer(120, launcher.terminate)
        watchdog.start()
        try:
            yield launcher
        finally:
            watchdog.cancel()
            launcher.terminate()


def processes_of(launcher):
    """The id of each rank that it has started."""
    found = {}
    for children in Path(f"/proc/{launcher.pid}/task").glob("*/children"):
        for child in children.read_text().split():
            entries = Path(f"/proc/{child}/environ").read_text().split("\0")
            rank = next(entry for entry in entries if entry.startswith("OMPI_COMM_WORLD_RANK="))
            found[int(rank.partition("=")[2])] = int(child)
    return found


def errors_in(text):
    return [line for line in text.splitlines() if line.startswith("error:")]
