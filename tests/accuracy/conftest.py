import functools

import pytest
from program import PACKET_CONFIG


@pytest.fixture
def packet(run):
    """Runs the config that has no grid and no step."""
    return functools.partial(run, config=PACKET_CONFIG)
