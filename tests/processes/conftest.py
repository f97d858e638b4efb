import itertools

import pytest
from launcher import command_of, launch
from program import BASE_CONFIG, overrides
from stored import assert_same_results


@pytest.fixture
def shared(tmp_path):
    """shared(count, settings, *flags) is a run of so many processes, and gives its directory."""
    numbers = itertools.count()

    def start(count, settings, *flags, config=BASE_CONFIG, output=None, status=0, **environment):
        output = output or tmp_path / f"shared_{next(numbers)}"
        settings = {"compute.propagator": "cpu", **settings}
        words = ("run", config, "--output", output, *overrides(settings), *flags)
        done = launch(command_of(count, *words), status, **environment)
        assert f"{count} processes share the grid" in done.stderr or count == 1, done.stderr
        return output

    return start


@pytest.fixture
def as_one_process(run, shared):
    """Holds all the files of several processes to those of one, and returns that run."""

    def compare(count, settings, config=BASE_CONFIG, tolerance=1e-12):
        alone = run(settings, config=config)
        assert_same_results(shared(count, settings, config=config), alone.directory, tolerance)
        return alone

    return compare
