"""Each cases/NAME.json holds series from an independent method, which its "source" names.

A tolerance is absolute, and at least three times the error of a plain split-operator solver on
that grid and step.
"""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from program import AXES, OFF, hold, points

pytestmark = pytest.mark.slow

CASES = sorted((Path(__file__).parent / "cases").glob("*.toml"))
FAST = (36, 40, 48)  # Lengths that `fused` takes. A case with another gets the next of these.


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_case(solve, propagator, case):
    grid = tomllib.loads(case.read_text())["grid"]
    settings = {}
    if propagator == "fused" and "y" in grid:
        settings = points(*(min(n for n in FAST if n >= grid[axis]["points"]) for axis in AXES))

    result = solve({**settings, **OFF}, config=case)
    assert not result.warnings
    series = result.series
    expected = json.loads(case.with_suffix(".json").read_text())
    rows = [np.argmin(abs(series["time"] - time)) for time in expected["times"]]
    assert list(series["time"][rows]) == expected["times"]
    for name, reference in expected["series"].items():
        hold(name, series[name][rows], reference["values"], reference["tolerance"])
    if case.stem == "ground_state":
        hold("Ixaru's energy, relative", series["energy"][0] / 3.1959180852, 1, 1e-6)
        hold("the purity of Ixaru's state", series["purity"][0], 1, 1e-6)
