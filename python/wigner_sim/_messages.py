"""Shows what the solver says, in this process or another."""

import atexit
import os
import re
import sys
import threading
import time
import traceback
import warnings

from wigner_sim._errors import WignerWarning, in_python

_BAR_LENGTH = 16
_SHOWN_NOTES: set[str] = set()
_CALLS: set["Messages"] = set()  # Under way.
os.register_at_fork(after_in_child=_CALLS.clear)


@atexit.register
def _wait_for_calls() -> None:
    """Daemon threads stop at their next message. Inside the solver, they would abort the exit."""
    while _CALLS:
        time.sleep(0.01)


def _exit_if_orphaned() -> None:
    if threading.current_thread().daemon and not threading.main_thread().is_alive():
        raise SystemExit


class Messages:
    """Takes the messages of one call. Leaving it as a context erases its progress bar."""

    def __init__(self, quiet: bool, shown: set[str] | None = None) -> None:
        """A simulation passes the warnings that it has `shown`, and repeats no other's note."""
        self.quiet = quiet
        self.texts: dict[str, list[str]] = {"warning": [], "error": []}
        self._shown = set() if shown is None else shown
        self._notes = set() if shown is None else _SHOWN_NOTES
        self._has_bar = "ipykernel" in type(sys.stderr).__module__ or sys.stderr.isatty()
        self._start = time.monotonic()
        self._seconds_to_progress = 0.3 if self._has_bar else 5.0
        self._bar = ""

    def __enter__(self) -> "Messages":
        _exit_if_orphaned()
        _CALLS.add(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _CALLS.discard(self)
        self._draw("")

    def __call__(self, kind: str, text: str, done: float = 0) -> None:
        _exit_if_orphaned()
        if kind in ("progress", "building"):
            self._show_progress(done, f"{done:4.0%}  {text}")
            return
        text = in_python(text)
        if kind == "warning" and (timeless := re.sub(r" at t = \S+", "", text)) in self._shown:
            return
        self._draw("")
        self.texts.setdefault(kind, []).append(text)
        if kind == "warning":
            self._shown.add(timeless)
            stack = enumerate(traceback.walk_stack(sys._getframe()), 1)
            outside = (i for i, (f, _) in stack if f.f_globals.get("__package__") != __package__)
            warnings.warn(text, WignerWarning, stacklevel=next(outside, 1))
        elif kind == "note" and not self.quiet and text not in self._notes:
            self._notes.add(text)
            print(f"note: {text}", file=sys.stderr)

    def _show_progress(self, done: float, status: str) -> None:
        seconds = time.monotonic() - self._start
        if self.quiet or seconds < self._seconds_to_progress:
            return
        if self._has_bar:
            self._draw(f"[{'#' * int(done * _BAR_LENGTH):.<{_BAR_LENGTH}}] {status}")
        else:
            print(f"progress: {status}", file=sys.stderr)
            self._seconds_to_progress = seconds + min(2 * seconds, 600)

    def _draw(self, bar: str) -> None:
        """A notebook does not know the terminal's way to erase a line."""
        if bar or self._bar:
            print(
                "\r" + bar.ljust(len(self._bar)),
                end="" if bar else "\r",
                file=sys.stderr,
                flush=True,
            )
        self._bar = bar
