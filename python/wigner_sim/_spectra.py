"""Spectra of the series."""

from typing import Any

import numpy as np
import numpy.typing as npt
import xarray

_MOST_PRODUCTS = 1 << 22  # Of times and frequencies, at once.


def spectrum(run: Any, name: str, omega: npt.ArrayLike | None = None) -> xarray.DataArray:
    """S(omega) = 2 Re of the integral of C(t) exp(i omega t) cos^2(pi t / 2 T), from 0 to T.

    `run` is the results of a run or a sweep, or a Simulation. `name` is that of a correlation, or
    of any series. By default `omega` spans all that the rows resolve.
    """
    series = run.series if hasattr(type(run), "series") else run
    if f"{name}_real" in series:
        values = series[f"{name}_real"] + 1j * series[f"{name}_imag"]
    elif name in series and "time" in series[name].dims:
        values = series[name]
    else:
        raise ValueError(f"the run has no correlation and no series called {name!r}")
    times = values.time.to_numpy() - float(values.time[0])
    if times.size < 3:
        raise ValueError("a spectrum needs three rows")

    steps = np.diff(times, prepend=0, append=times[-1])
    weights = (steps[:-1] + steps[1:]) * np.cos(np.pi / 2 * times / times[-1]) ** 2
    values = values.transpose(..., "time")
    weighted = values.to_numpy() * weights
    is_even = np.allclose(steps[1:-2], steps[1], rtol=1e-6)
    size = 8 * times.size
    if omega is None:
        frequencies = 2 * np.pi * np.fft.fftshift(np.fft.fftfreq(size, steps[1]))
    else:
        frequencies = np.atleast_1d(np.asarray(omega, float))
    if omega is None and is_even:
        sums = size * np.fft.fftshift(np.fft.ifft(weighted, size), axes=-1)
    else:
        parts = np.array_split(frequencies, 1 + frequencies.size * times.size // _MOST_PRODUCTS)
        sums = np.concatenate([weighted @ np.exp(1j * np.outer(times, p)) for p in parts], -1)
    others = values.isel(time=0, drop=True)
    return xarray.DataArray(
        sums.real,
        {**others.coords, "omega": ("omega", frequencies, {"long_name": "angular frequency"})},
        (*others.dims, "omega"),
        name=name,
        attrs={"long_name": f"spectrum of {name}"},
    )
