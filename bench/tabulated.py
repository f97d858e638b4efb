"""Potentials of the benchmark that are given once as a formula and once as a table."""

from pathlib import Path

import h5py
import numpy as np

Settings = tuple[str, ...]


def potentials(folder: Path) -> dict[str, tuple[Settings, Settings]]:
    """Writes the tables to `folder`, and gives the settings for each formula and its table."""
    line, radius = np.linspace(-12, 12, 241), np.linspace(0, 17, 171)
    np.savetxt(folder / "well.txt", np.c_[line, -9 * np.exp(-(line**2) / 18)])
    np.savetxt(folder / "bond.txt", np.c_[radius, -9 * np.exp(-(radius**2) / 18)])
    x, y = np.ix_(line, line)
    with h5py.File(folder / "surface.h5", "w") as file:
        file["V"] = -9 * np.exp(-(x * x + x * y + y * y) / 18)
        for dimension, name in zip(file["V"].dims, "xy", strict=True):
            file[name] = line
            file[name].make_scale()
            dimension.attach_scale(file[name])

    def both(formula: str, call: str, table: str) -> tuple[Settings, Settings]:
        key = "hamiltonian.potential"
        return (f"{key}={formula}",), (f"{key}={call}", f"tables.f={{ {table} }}")

    return {
        "`f(x) + f(y)`": both(
            "-9*exp(-x^2/18) - 9*exp(-y^2/18)", "f(x) + f(y)", f"path = '{folder}/well.txt'"
        ),
        "`f(hypot(x, y))`": both(
            "-9*exp(-hypot(x, y)^2/18)", "f(hypot(x, y))", f"path = '{folder}/bond.txt'"
        ),
        "`f(x, y)`": both(
            "-9*exp(-(x^2 + x*y + y^2)/18)",
            "f(x, y)",
            f"path = '{folder}/surface.h5', variable = 'V'",
        ),
    }
