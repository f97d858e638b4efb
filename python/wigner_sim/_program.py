"""Finds the program, starts it, and passes on what it says."""

import contextlib
import errno
import importlib.metadata
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence

from wigner_sim._errors import InputError, RunError, StoppedError

_NAME = "wigner_sim"
_BAR = re.compile("\r([^\r\n]*?)\x1b\\[K")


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


def _lines_from(descriptor: int) -> Iterator[str]:
    """Each ends with a newline, or is one drawing of the progress bar."""
    pending = b""
    while True:
        try:
            chunk = os.read(descriptor, 1 << 16)
        except OSError as error:
            if error.errno != errno.EIO:  # That is how a terminal ends.
                raise
            return
        if not chunk:
            return
        *lines, pending = re.split(b"(?<=\n)|(?<=\x1b\\[K)", pending + chunk)
        yield from (line.decode(errors="replace").replace("\r\n", "\n") for line in lines)


class _Messages:
    """Shows the program's standard error, but for its errors, which become an exception."""

    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self.notes = ""
        self.errors = ""
        self._bar_length = 0

    def follow(self, descriptor: int) -> None:
        for line in _lines_from(descriptor):
            if bar := _BAR.fullmatch(line):
                # A notebook does not know the terminal's way to erase a line.
                self._show("\r" + bar[1].ljust(self._bar_length) + ("" if bar[1] else "\r"))
                self._bar_length = len(bar[1])
            elif line.startswith("error: ") or (self.errors and line.startswith(" ")):
                self.errors += line.removeprefix("error: ")
            elif line.startswith("note: "):
                self.notes += line.removeprefix("note: ")
                self._show(line)
            else:
                self._show(line, always=not line.startswith("progress: "))

    def _show(self, text: str, always: bool = False) -> None:
        if always or not self.quiet:
            print(text, end="", file=sys.stderr, flush=True)


def execute(arguments: Sequence[str], quiet: bool) -> str:
    """Returns the notes and the summary. Raises the program's own message unless it succeeds."""
    command = [find_program(), *arguments]
    # The program draws its bar only on a terminal.
    shows_bar = not quiet and (
        sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
    )
    reading, writing = pty.openpty() if shows_bar else os.pipe()
    messages = _Messages(quiet)
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, reading)
        output = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
        try:
            environment = {**os.environ, "TERM": "xterm"}
            process = subprocess.Popen(command, stdout=output, stderr=writing, env=environment)
        finally:
            os.close(writing)
        stack.callback(process.wait)
        stack.callback(process.kill)
        try:
            messages.follow(reading)
        except KeyboardInterrupt:
            process.terminate()  # It takes a checkpoint, unless it is interrupted again.
            messages.follow(reading)
            process.wait()
            raise
        status = process.wait()
        output.seek(0)
        summary = output.read()

    if not quiet:
        print(summary, end="")
    if status == 0:
        return messages.notes + summary
    if status == 75:
        raise StoppedError((summary or messages.notes).partition("\n")[0])
    message = messages.errors.rstrip()
    if status < 0:
        message = f"{message}\nwigner_sim was ended by {signal.Signals(-status).name}".lstrip()
    raise (InputError if status == 2 else RunError)(message or f"exit status {status}")
