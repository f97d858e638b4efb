"""The reference cases under their tolerance. In cases/, grid and step are bad or left out."""

import json

import numpy as np
import pytest
from program import ROOT, hold

pytestmark = pytest.mark.slow

CASES = sorted(
    [*ROOT.glob("tests/accuracy/cases/*.toml"), *ROOT.glob("tests/physics/cases/*.toml")]
)
COSTLY = ("hard_wall", "levitated_particle")


def is_quick(case):
    return case.stem not in COSTLY and "\np_y" not in case.read_text()


@pytest.mark.parametrize(
    ("case", "propagator"),
    [
        *(pytest.param(case, "cpu", id=f"cpu-{case.stem}") for case in CASES if is_quick(case)),
        *(
            pytest.param(case, "auto", id=f"gpu-{case.stem}", marks=pytest.mark.gpu)
            for case in CASES
        ),
    ],
)
def test_case(run, propagator, case):
    result = run({"compute.propagator": propagator, "output.snapshots": "false"}, config=case)
    print(result.stdout)
    assert not result.warnings
    expected = json.loads(case.with_suffix(".json").read_text())
    for name, reference in expected["series"].items():
        found = result.series if name in result.series else result.frames
        rows = [np.argmin(abs(found["time"] - time)) for time in expected["times"]]
        assert found["time"][rows] == pytest.approx(expected["times"], rel=1e-9)
        hold(name, found[name][rows], reference["values"], reference["tolerance"])
