"""Each cases/NAME.json holds series from an independent method, which its "source" names."""

import json
from pathlib import Path

import numpy as np
import pytest
from program import hold

pytestmark = pytest.mark.slow

CASES = sorted((Path(__file__).parent / "cases").glob("*.toml"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
@pytest.mark.parametrize(
    "name", ["cpu", *(pytest.param(n, marks=pytest.mark.gpu) for n in ("cufft", "auto"))]
)
def test_case(run, name, case):
    result = run({"compute.propagator": name, "output.snapshots": "false"}, config=case)
    print(result.stdout)
    assert not result.warnings
    expected = json.loads(case.with_suffix(".json").read_text())
    series = result.series
    rows = [np.argmin(abs(series["time"] - time)) for time in expected["times"]]
    assert series["time"][rows] == pytest.approx(expected["times"], rel=1e-9)
    for quantity, reference in expected["series"].items():
        hold(quantity, series[quantity][rows], reference["values"], reference["tolerance"])
