import functools
import itertools
import json

import pytest


def to_toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {to_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(to_toml, value)) + "]"
    return json.dumps(value)


@pytest.fixture
def write(tmp_path):
    """write(**tables) gives the path of a config with those, and by default a coherent state."""
    numbers = itertools.count()

    def config(**tables):
        start = {"type": "oscillator", "omega": 1, "center": {"x": 1.5}}
        path = tmp_path / f"config_{next(numbers)}.toml"
        tables = {"initial": start, "time": {"end": 2}, **tables}
        path.write_text("".join(f"{key} = {to_toml(table)}\n" for key, table in tables.items()))
        return path

    return config


@pytest.fixture
def on_cpu(run, write):
    def start(*flags, status=0, propagator="cpu", directory=None, **tables):
        options = {"output": directory} if directory else {}
        settings = {"compute.propagator": propagator}
        return run(settings, *flags, config=write(**tables), status=status, **options)

    return start


@pytest.fixture(
    params=["cpu", *(pytest.param(n, marks=pytest.mark.gpu) for n in ("cufft", "auto"))]
)
def anywhere(request, on_cpu):
    """The same on each propagator, where "auto" is `fused` if the grid suits that."""
    return functools.partial(on_cpu, propagator=request.param)


@pytest.fixture
def refusal(on_cpu):
    return lambda **tables: on_cpu(status=2, **tables).stderr
