"""Averages whose weights have peaks, steps and kinks, over the Gaussian that circles in a trap."""

import numpy as np
import pytest
from program import hold

WEIGHTS = {
    "exp(-((x - 1)/0.01)^2/2)": lambda x: np.exp(-(((x - 1) / 0.01) ** 2) / 2),
    "abs(x)": abs,
    "exp(-abs(x - 0.3)/2)": lambda x: np.exp(-abs(x - 0.3) / 2),
    "max(x, 0.7)^2": lambda x: np.maximum(x, 0.7) ** 2,
    "round(x)": np.round,
    "cos(pi*floor(x))": lambda x: np.cos(np.pi * np.floor(x)),
    "mod(x, 1.5) < 0.4": lambda x: np.mod(x, 1.5) < 0.4,
    "x > 1 && x < 1.1": lambda x: (x > 1) & (x < 1.1),
    "x < 1 ? 0 : (x < 1.1 ? 1 : 0)": lambda x: (x > 1) & (x < 1.1),
    "x^2 < 0.25": lambda x: x**2 < 0.25,
    "sin(x) > 0.5": lambda x: np.sin(x) > 0.5,
}


@pytest.mark.parametrize("tolerance", [1e-2, 1e-4])
@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.slow
def test_a_sharp_weight(packet, weight, tolerance):
    result = packet({"observables.custom.o": weight, "accuracy.tolerance": tolerance})
    series = {name: values[::10] for name, values in result.series.items() if values.ndim}
    x = (np.arange(-800_000, 800_000) + 0.5) * 1e-5
    values = WEIGHTS[weight](x).astype(float)
    density = np.exp(-((x - 2 * np.cos(series["time"])[:, None]) ** 2)) * 1e-5 / np.sqrt(np.pi)
    hold("o", series["o"], density @ values, tolerance * np.sqrt((density @ values**2).max()))
    assert np.ptp(result.frames["x"]) < 20, "more points will do"
