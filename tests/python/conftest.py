import matplotlib
import pytest
from program import PROGRAM

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _in_a_directory_of_its_own(monkeypatch, tmp_path):
    monkeypatch.setenv("WIGNER_SIM", str(PROGRAM))
    monkeypatch.chdir(tmp_path)
