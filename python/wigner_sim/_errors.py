"""One error for each of the program's exit statuses, and its warning."""


class InputError(ValueError):
    """The input is bad, and nothing was written."""


class RunError(RuntimeError):
    """It failed while running. What was computed is kept."""


class StoppedError(RunError):
    """A signal or `max_walltime` stopped it with a checkpoint, and `resume=True` goes on."""


class WignerWarning(UserWarning):
    """A reason to doubt the results, with its remedy."""
