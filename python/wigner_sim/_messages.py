"""Shows what the solver says, in this process or another."""

import sys
import time
import traceback
import warnings

from wigner_sim._errors import WignerWarning

_BAR_LENGTH = 16


class Messages:
    """Takes the messages of one call. Leaving it as a context erases its progress bar."""

    def __init__(self, quiet: bool, shown_notes: set[str] | None = None) -> None:
        self.quiet = quiet
        self.texts: dict[str, list[str]] = {"warning": [], "error": []}
        self._shown_notes = set() if shown_notes is None else shown_notes
        self._has_bar = "ipykernel" in type(sys.stderr).__module__ or sys.stderr.isatty()
        self._start = time.monotonic()
        self._seconds_to_progress = 0.3 if self._has_bar else 5.0
        self._bar = ""

    def __enter__(self) -> "Messages":
        return self

    def __exit__(self, *exception: object) -> None:
        self._draw("")

    def __call__(self, kind: str, text: str, done: float = 0) -> None:
        if kind in ("progress", "building"):
            self._show_progress(done, f"{done:4.0%}  {text}")
            return
        self._draw("")
        self.texts.setdefault(kind, []).append(text)
        if kind == "warning":
            modules = [
                frame.f_globals.get("__package__")
                for frame, _ in traceback.walk_stack(sys._getframe())
            ]
            level = next((i for i, name in enumerate(modules, 1) if name != __package__), 1)
            warnings.warn(text, WignerWarning, stacklevel=level)
        elif kind == "note" and not self.quiet and text not in self._shown_notes:
            self._shown_notes.add(text)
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
