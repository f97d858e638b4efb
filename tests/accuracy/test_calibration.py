"""A sample of the random problems of bench/tolerance.py."""

import pytest
from tolerance import attempt


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 5, 6, 8, 11, 12, 13, 16])
@pytest.mark.slow
def test_a_random_problem(seed):
    result = attempt(seed)
    print(result.text)
    assert result.is_finished
    assert result.error <= 1
    assert result.least_ratio >= 1 / 3
