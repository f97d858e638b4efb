"""Finds the program, starts it, and passes on what it says."""

import contextlib
import importlib.metadata
import json
import numbers
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence

from wigner_sim._errors import InputError, RunError, StoppedError
from wigner_sim._messages import Messages

_NAME = "wigner_sim"
_MOST_PROCESSES = 32768
# Open MPI 4 and 5 would give each of two processes a single core.
_BINDINGS = ("OMPI_MCA_hwloc_base_binding_policy", "PRTE_MCA_hwloc_default_binding_policy")
_INACCURATE = "the results are kept, but are inaccurate"


def find_program() -> str:
    """$WIGNER_SIM, or else the one that pip installed with this package, or else one on PATH."""
    if chosen := os.environ.get("WIGNER_SIM"):
        return chosen
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files(_NAME) or []:
            if file.name == _NAME and (path := shutil.which(str(file.locate()))):
                return path
    if path := shutil.which(_NAME):
        return path
    raise FileNotFoundError("there is no program wigner_sim; put it on PATH, or set WIGNER_SIM")


def count_of_processes(processes: int) -> int:
    """Raises an InputError unless it is a count that a grid can be shared among."""
    if not isinstance(processes, numbers.Integral) or not 1 <= processes <= _MOST_PROCESSES:
        raise InputError(
            f"processes is {processes!r}; give a whole number from 1 to {_MOST_PROCESSES}"
        )
    return int(processes)


def _launcher_for(processes: int) -> list[str]:
    if count_of_processes(processes) == 1:
        return []
    if not (launcher := shutil.which("mpiexec")):
        raise InputError("several processes need mpiexec, which is not on PATH; install MPI")
    return [launcher, "-n", str(processes)]


def execute(arguments: Sequence[str], quiet: bool, processes: int = 1) -> str:
    """Returns the directory of the results if they are whole, else raises the message."""
    launcher = _launcher_for(processes)
    # Under a launcher of this interpreter, the program must not take itself for one of its tasks.
    joins = "on" if launcher else "off"
    environment = {**os.environ, "WIGNER_SIM_MESSAGES": "json", "WIGNER_SIM_MPI": joins}
    for name in _BINDINGS if launcher else ():
        environment.setdefault(name, "none")
    plain_lines: list[str] = []
    with tempfile.TemporaryFile("w+", errors="replace") as output, Messages(quiet) as tell:
        process = subprocess.Popen(
            [*launcher, find_program(), *arguments],
            stdin=subprocess.DEVNULL,
            start_new_session=bool(launcher),
            stdout=output,
            stderr=subprocess.PIPE,
            env=environment,
            errors="replace",
        )
        try:
            for line in process.stderr or ():
                # The system and the libraries write plain lines.
                tell(**json.loads(line)) if line.startswith("{") else plain_lines.append(line)
        except BaseException:
            # It takes a checkpoint, unless it is interrupted again. A launcher passes on only this.
            process.send_signal(signal.SIGUSR1 if launcher else signal.SIGTERM)
            raise
        finally:
            try:
                process.communicate()
            finally:
                process.terminate() if launcher else process.kill()
        output.seek(0)
        summary = output.read()

    if not quiet:
        print(summary, end="")
    status = process.returncode
    if not (launcher and tell.texts["error"]):  # A launcher adds its advice to any error.
        tell.texts["error"] += (line.rstrip() for line in plain_lines)
    is_inaccurate = status == 1 and "".join(tell.texts["error"]).startswith(_INACCURATE)
    if status == 0 or is_inaccurate:
        return tell.texts["directory"][0]
    if status == 75:
        raise StoppedError((summary or tell.texts["note"][-1]).partition("\n")[0])
    if status < 0:
        tell("error", f"wigner_sim was ended by {signal.Signals(-status).name}")
    message = "\n".join(tell.texts["error"]) or f"exit status {status}"
    raise (InputError if status == 2 else RunError)(message)
