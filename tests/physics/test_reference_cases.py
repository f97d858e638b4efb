"""Each cases/NAME.json holds series from an independent method, which its "source" names.

A tolerance is absolute, and at least three times the error of a plain split-operator solver on
that grid and step.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from program import points

CASES = sorted((Path(__file__).parent / "cases").glob("*.toml"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_case(solve, propagator, case):
    settings = points(64) if propagator == "fused" else {}
    if (propagator, case.stem) == ("fused", "relativistic_well"):
        assert "kinetic energy" in solve(settings, config=case, status=2).stderr
        return

    result = solve(settings, config=case)
    assert not result.warnings
    series = result.series
    expected = json.loads(case.with_suffix(".json").read_text())
    rows = [np.argmin(abs(series["time"] - time)) for time in expected["times"]]
    assert list(series["time"][rows]) == expected["times"]
    for name, reference in expected["series"].items():
        error = abs(series[name][rows] - reference["values"]).max()
        assert error <= reference["tolerance"], name
