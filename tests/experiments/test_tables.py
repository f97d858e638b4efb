"""Functions from files."""

import h5py
import numpy as np
import pytest
import xarray
from program import arrays, hold, invoke
from scipy.interpolate import CubicSpline, RectBivariateSpline

GRID = {axis: {"min": -6, "max": 6, "points": 32} for axis in ("x", "p_x")}
FIXED = {"grid": GRID, "time": {"end": 0.2, "step": 0.1}, "accuracy": {"tolerance": "off"}}
POINTS = np.round(np.sinh(np.linspace(-2.7, 2.7, 41)), 3)
VALUES = np.round(POINTS**2 / 2 + np.sin(POINTS), 4)
ROWS = [(f"{r:.3f}", f"{v:.4f}") for r, v in zip(POINTS, VALUES, strict=True)]


def text(separator=",", rows=ROWS, above="", end="\n"):
    return above + "".join(separator.join(row) + end for row in rows)


@pytest.fixture
def read(on_cpu, tmp_path):
    """read(text, **keys) runs with that table as the potential."""

    def start(content, status=0, **keys):
        path = tmp_path / "bond.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        tables = {"bond": {"path": path.name, **keys}}
        return on_cpu(**FIXED, tables=tables, hamiltonian={"potential": "bond(x)"}, status=status)

    return start


WIDE = [(str(i), r, "ok", v) for i, (r, v) in enumerate(ROWS)]
SAVED = {
    "semicolons": (text(";", above="r;energy\n"), {}),
    "tabs": (text("\t"), {}),
    "spaces": (text("   ", above="  ", end=" \n  "), {}),
    "a comma and a space": (text(", "), {}),
    "a comma and a tab": (text(",\t"), {}),
    "a title and units": (text(above="Scan 2 of 3, relaxed\n\nr,energy\nbohr,hartree\n"), {}),
    "comments": (text(" ", above="# r energy\n% 1 2\n", end=" # 7\n# 1 2\n"), {}),
    "a count of rows": (text(" ", above="41\n"), {}),
    "a BOM and CRLF": (text(above="\ufeff", end="\r\n"), {}),
    "empty rows": (text(above=",\n", end=",\n,,\n\n"), {}),
    "an empty first column": (text(rows=[("", *row) for row in ROWS]), {}),
    "descending": (text(rows=ROWS[::-1]), {}),
    "Fortran": (text(" ", [(r + "D+00", f"{10 * float(v):+.3f}d-1") for r, v in ROWS]), {}),
    "a decimal comma": (text(";").replace(".", ","), {}),
    "a decimal comma and tabs": (text("\t").replace(".", ","), {}),
    "a decimal comma and spaces": (text(" ").replace(".", ","), {}),
    "quoted decimal commas": (
        text(rows=[[f'"{a}"' for a in r] for r in ROWS]).replace(".", ","),
        {},
    ),
    "a header in Latin-1": (text(above="r/Å,E\n").encode("latin-1"), {}),
    "names": (text(",", WIDE, 'A title\nn, R ,flag,"Energy"\n'), {"columns": ["r", "energy"]}),
    "names in a comment": (text(" ", WIDE, "# n r flag energy\n"), {"columns": ["r", "energy"]}),
    "numbers": (text("\t", WIDE), {"columns": [2, 4]}),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_text_table_as_people_save_it(read, name):
    content, keys = SAVED[name]
    copy = arrays(read(content, **keys).directory / "stored_tables.h5")
    assert list(copy["bond.0"]) == list(POINTS)
    assert list(copy["bond"]) == list(VALUES)


def changed(number, *row):
    return text(rows=[*ROWS[: number - 1], row, *ROWS[number:]])


@pytest.mark.parametrize(
    ("content", "keys", "words"),
    [
        (changed(7, *ROWS[5]), {}, "line 7 repeats the argument"),
        (changed(7, *ROWS[2]), {}, "line 7 has an argument that turns back"),
        (changed(9, ROWS[8][0], ""), {}, "line 9 has a gap in column 2"),
        (changed(9, "", "1"), {}, "line 9 has a gap in column 1"),
        (changed(1, ROWS[0][0], ""), {}, "line 1 is neither a header nor a whole row"),
        (changed(1, ROWS[0][0], "n/a"), {}, "line 1 is neither a header nor a whole row"),
        (changed(1, "(7.5)", "1"), {}, "line 1 is neither a header nor a whole row"),
        (changed(1, "7.5-", "1"), {}, "line 1 is neither a header nor a whole row"),
        (changed(3, ROWS[2][0], "NaN"), {}, "line 3 has no finite number"),
        (changed(3, ROWS[2][0], "1e999"), {}, "line 3 has no finite number"),
        (text().replace(".", ","), {}, "decimal comma"),
        (text(above="r,e\n").replace(".", ","), {"columns": ["r", "e"]}, "decimal comma"),
        (text(";").replace(".", ",", 3), {}, "a decimal comma or a decimal point"),
        (text(",", WIDE), {}, "has 4 columns"),
        (text(",", WIDE), {"columns": [0, 1]}, "they count from 1 to 4"),
        (text(above="r,e\n"), {"columns": ["r", "energy"]}, "one called 'energy'"),
        (text(rows=ROWS[:3]), {}, "it has 3 points, and a cubic spline needs 4"),
        (text().encode("utf-16"), {}, "UTF-16"),
        ("", {}, "no line with two numbers"),
        (text(), {"coordinates": ["r"]}, "this is for an HDF5 file"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line(read, content, keys, words):
    assert words in read(content, status=2, **keys).stderr


def test_it_is_scipys_spline_with_its_derivative(anywhere, tmp_path):
    (tmp_path / "bond.csv").write_text(text())
    result = anywhere(
        **FIXED, tables={"b": {"path": "bond.csv"}}, hamiltonian={"potential": "b(x)"}
    )
    spline, frames = CubicSpline(POINTS, VALUES), result.frames
    density = frames["w_x_p_x"].sum(2) / frames["w_x_p_x"].sum((1, 2))[:, None]
    hold("V", result.series["potential_energy"], density @ spline(frames["x"]), 1e-12)
    hold("the force", result.series["force_x"], -density @ spline(frames["x"], 1), 1e-12)


def test_a_surface_from_netcdf(anywhere, tmp_path):
    x, y = POINTS, np.linspace(7, -7, 30)
    values = np.add.outer(np.sin(y), x**2) / 2 + np.outer(y**2, 1 + np.cos(x)) / 4
    surface = xarray.DataArray(values, {"y": y, "x": x}, name="energy")
    surface.to_netcdf(tmp_path / "surface.nc", engine="h5netcdf")
    result = anywhere(
        **{**FIXED, "grid": {a: {**GRID["x"], "points": 20} for a in ("x", "y", "p_x", "p_y")}},
        tables={"s": {"path": "surface.nc", "variable": "energy"}},
        hamiltonian={"potential": "s(x, y)"},
    )
    spline, frames = RectBivariateSpline(x, y[::-1], values[::-1].T), result.frames
    density = frames["w_x_y"] / frames["w_x_y"].sum((1, 2), keepdims=True)
    for name, order in {"potential_energy": (0, 0), "force_x": (1, 0), "force_y": (0, 1)}.items():
        weight = spline(frames["x"], frames["y"], *order) * (-1) ** sum(order)
        hold(name, result.series[name], (density * weight).sum((1, 2)), 1e-11)


def test_plain_hdf5_names_its_points(on_cpu, tmp_path):
    with h5py.File(tmp_path / "scan.h5", "w") as file:
        file["scan/r"], file["scan/e"] = POINTS, VALUES

    def start(status=0, **keys):
        tables = {"b": {"path": "scan.h5", **keys}}
        return on_cpu(**FIXED, tables=tables, hamiltonian={"potential": "b(x)"}, status=status)

    assert "give variable = one of scan" in start(2).stderr
    assert "coordinates = " in start(2, variable="scan/e").stderr
    copy = arrays(start(variable="scan/e", coordinates=["r"]).directory / "stored_tables.h5")
    assert list(copy["b"]) == list(VALUES)


def test_a_brief_pulse_in_a_table(anywhere, tmp_path):
    t = np.unique(np.r_[np.linspace(0, 1.5, 16), np.linspace(1.2, 1.26, 121)].round(6))
    np.savetxt(tmp_path / "pulse.txt", np.c_[t, 100 * np.exp(-(((t - 1.23) / 0.005) ** 2))])
    tables = {"pulse": {"path": "pulse.txt"}}
    series = anywhere(
        tables=tables,
        hamiltonian={"potential": "t < 1.5 ? -pulse(t)*x : 0"},
        time={"end": 2, "step": 0.5},
    ).series
    hold("mean_p_x", series["mean_p_x"][-1], np.sqrt(np.pi) / 2, 1e-3)
    unguarded = anywhere(tables=tables, hamiltonian={"potential": "-pulse(t)*x"}, status=2)
    assert "tables.pulse: the run needs this table beyond its range" in unguarded.stderr


@pytest.mark.parametrize(
    "tables",
    [
        {"hamiltonian": {"potential": "b(x)"}},
        {**FIXED, "hamiltonian": {"potential": "b(x)"}},
        {"events": [{"time": 1, "kick": "b(x)/9"}]},
        {"observables": {"custom": {"a": "b(p_x*3)"}}},
        {"initial": {"type": "ground", "potential": "b(x)/9 + x^2/9"}},
    ],
)
def test_weight_beyond_a_table_is_an_error(on_cpu, tmp_path, tables):
    (tmp_path / "b.csv").write_text(text(rows=ROWS[9:-9]))
    result = on_cpu(**tables, tables={"b": {"path": "b.csv"}}, status=1)
    assert "leaves the range of the table b" in result.attributes["error"]


def test_the_results_keep_a_copy_and_resuming_notices_a_change(on_cpu, tmp_path):
    def start(end, *flags, status=0, table=None):
        return on_cpu(
            *flags,
            grid=GRID,
            tables={"b": table or {"path": "b.csv"}},
            hamiltonian={"potential": "b(x)"},
            time={"end": end, "step": 0.05},
            accuracy={"tolerance": 0.01},
            directory=tmp_path / "out",
            status=status,
        )

    (tmp_path / "b.csv").write_text(text())
    start(0.2)
    (tmp_path / "b.csv").write_text(changed(20, ROWS[19][0], "0.5"))
    assert "b.csv has changed" in start(0.4, "--resume", status=2).stderr
    (tmp_path / "b.csv").write_text(text(";"))
    start(0.4, "--resume")
    (tmp_path / "b.csv").unlink()
    assert invoke("report", tmp_path / "out").returncode == 0
    copy = {"path": "out/stored_tables.h5", "variable": "b"}
    assert start(0.6, "--resume", table=copy).series["time"][-1] == 0.6
    assert "would overwrite" in start(0.6, "--overwrite", table=copy, status=2).stderr


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"hamiltonian": {"potential": "b*x"}}, "'b' is a table; write b(...)"),
        ({"hamiltonian": {"potential": "b(x, t)"}}, "b is given 2 arguments"),
        ({"hamiltonian": {"potential": "b(99)*x"}}, "beyond the table b"),
        ({"parameters": {"b": 1}}, "the name 'b' is taken"),
        ({"tables": {"b": {"path": "gone.csv"}}}, "No such file"),
    ],
)
def test_a_table_is_used_as_a_function(refusal, tmp_path, tables, words):
    (tmp_path / "b.csv").write_text(text())
    assert words in refusal(**{"tables": {"b": {"path": "b.csv"}}, **tables})
