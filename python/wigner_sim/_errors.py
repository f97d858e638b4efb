"""One error for each of the program's exit statuses, and its warning."""

import re

import xarray


class InputError(ValueError):
    """The input is bad, and nothing was written."""


class RunError(RuntimeError):
    """It failed while running. What was computed is kept."""


class AccuracyError(RunError):
    """The tolerance was out of reach. `results` has the best ones, with their errors."""

    def __init__(self, message: str, results: xarray.Dataset | None = None) -> None:
        super().__init__(message)
        self.results = results


class StoppedError(RunError):
    """A signal or `max_walltime` stopped it with a checkpoint, and `resume=True` goes on."""


class WignerWarning(UserWarning):
    """A reason to doubt the results, with its remedy."""


def in_python(message: str) -> str:
    """With the overrides in the place of the option that the command line has for them."""
    message = re.sub(r"^--set(:\d+)?: ", "overrides: ", message)
    return re.sub(r"^--set (?=\S+ has no effect)", "overriding ", message)
