"""Configs and initial files, as people really write and save them."""

import h5py
import numpy as np
import pytest
import xarray
from program import TRAP_CONFIG, center, hold, invoke, points, state
from stored import assert_same_results
from sweeps import ON_CPU, Sweep

CLEAN = TRAP_CONFIG.read_text()


def stored(path):
    return {"initial": state("file", path=str(path))}


@pytest.mark.parametrize(
    "changes",
    [
        {'"gaussian"': '"Gaussian"', "[grid]": "[Grid]", "p_x =": "P_X =", "end =": "END ="},
        {"[initial]": "[[Initial]]", "[time]": '[Compute]\nPrecision = "DOUBLE"\n[time]'},
        {"k = 1": "k = 2\nK = 0.5", "k*x": "k*K*x"},
        {"k*x^2/2": "k*Pow(x, 2)/2"},
        {"points = 64": "points = 64.0", "step = 0.02": "step = 0.02\norder = 2.0"},
        {"points = 64": 'points = "N"', "k = 1": "k = 1\nN = '19.2/0.3'"},
    ],
)
def test_another_spelling_is_the_same_config(trap, tmp_path, changes):
    text = CLEAN
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "typed.toml").write_text(text)
    assert_same_results(trap(config=tmp_path / "typed.toml").directory, trap().directory)


def test_overrides_in_another_spelling_replace_their_keys(trap):
    typed = trap({"Compute.Propagator": "CPU", "TIME.End": 1, "Output.Snapshots": "False"})
    assert_same_results(
        typed.directory, trap({"time.end": 1, "output.snapshots": "false"}).directory
    )


def test_a_key_in_two_spellings_is_refused(trap, tmp_path):
    (tmp_path / "twice.toml").write_text(CLEAN.replace("[time]", "[time]\nEnd = 3"))
    assert (
        "time.end: this key is given twice" in trap(config=tmp_path / "twice.toml", status=2).stderr
    )


def test_a_level_from_a_parameter(trap):
    level = {"initial": state("oscillator", omega=1, level="n")}
    hold("the energy", trap({**level, "parameters.n": 2.0}).series["energy"][0], 2.5, 1e-9)
    assert "which gives 2.5" in trap({**level, "parameters.n": 2.5}, status=2).stderr


def test_a_thermal_state_at_0_is_the_ground_state(trap):
    cold = {"initial": state("thermal", temperature=0)}
    assert_same_results(trap(cold).directory, trap({"initial": state("ground")}).directory)
    assert '"ground"' in trap({**cold, "hamiltonian.dynamics": "classical"}, status=2).stderr


def test_a_sweep_in_another_spelling(tmp_path):
    values = "'Parameters.N' = { Start = 32, Stop = 64, Count = 2.0, Scale = 'LOG' }\n"
    values += "Hamiltonian.Dynamics = ['Quantum']"
    base = CLEAN.replace("points = 64", "points = 'N'").replace("k = 1", "k = 1\nN = 8")
    sweep = Sweep(tmp_path, values, base=base)
    sweep()
    assert sweep.results().status.sel(N=32, dynamics="quantum") == 0
    sweep.assert_run_is_as_alone(1, {"parameters.N": 64})


def test_swept_points_from_a_parameter_are_checked_against_the_memory(tmp_path):
    axis = "{ min = -8, max = 8, points = 'N' }"
    settings = {**ON_CPU, "grid.y": axis, "grid.p_y": axis, "initial.sigma.y": 1}
    sweep = Sweep(tmp_path, "parameters.N = [8, 32768]", settings, CLEAN)
    assert "does not fit the memory" in sweep(status=2).stderr


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("initial.center.x = [1, 'pi/2']", [1, np.pi / 2]),
        ("initial.center.x = [0, 'k/2']", [0, 0.5]),
        ("initial.center.x = [0, 'k/2']\nparameters.k = [3]", ["0", "k/2"]),
        ("grid.x.points = [32.0, '2^6']", [32, 64]),
        ("hamiltonian.potential = [0, 'x']", ["0", "x"]),
    ],
)
def test_swept_expressions_are_numbers_where_they_have_one(tmp_path, values, expected):
    sweep = Sweep(tmp_path, values, {**ON_CPU, "time.end": 0.1}, CLEAN)
    sweep()
    results = sweep.results()
    assert list(results[results.status.dims[0]].values) == expected


def test_a_stored_config_that_an_editor_has_saved_is_still_the_same(trap, tmp_path):
    sweep = Sweep(
        tmp_path, "parameters.k = [1, 2]", {**ON_CPU, **stored(trap().snapshots[0])}, CLEAN
    )
    sweep("--index=0")
    single = trap().directory
    for path in (sweep.directory / "config.toml", single / "config.toml"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert invoke("sweep", sweep.directory / "config.toml", "--resume").returncode == 0
    sweep("--collect")
    assert list(sweep.results().status) == [0, 0]
    trap({"time.end": 3}, "--resume", output=single)


@pytest.mark.parametrize("dynamics", ["quantum", "classical"])
@pytest.mark.parametrize(
    ("overflowing", "safe"),
    [
        ("3*exp(200*x)/(1 + exp(200*x))^2", "3/4*sech(100*x)^2"),
        ("exp(100*x)/sqrt(1 + exp(200*x))", "1/sqrt(1 + exp(-200*x))"),
        ("log(cosh(200*x))/200", "abs(x) + log((1 + exp(-400*abs(x)))/2)/200"),
        ("-log(exp(-20*x^2) + exp(-20*x^2 - 1))/40", "x^2/2 - log1p(exp(-1))/40"),
    ],
)
def test_a_formula_that_overflows_far_from_the_state(solve_line, dynamics, overflowing, safe):
    settings = {"hamiltonian.dynamics": dynamics, "grid.x.min": -8.1}
    ours, theirs = (
        solve_line({**settings, "hamiltonian.potential": text}).series
        for text in (overflowing, safe)
    )
    for name, values in theirs.items():
        hold(name, ours[name], values, 1e-11)


@pytest.fixture
def line_state(trap):
    result = trap({"time.end": 0.5, "grid.p_x": "{ min = -7, max = 8, points = 64 }"})
    return xarray.load_dataset(result.snapshots[0]).W


def start_from(trap, path, **options):
    return trap({"time.end": 0.02, "grid.p_x.min": -7, **stored(path)}, **options)


SAVED_FORMS = {
    "as QuTiP has it": lambda w: w.isel(time=0).transpose("p_x", "x"),
    "with the time last": lambda w: w.transpose("p_x", "x", "time"),
    "descending": lambda w: w.isel(x=slice(None, None, -1), p_x=slice(None, None, -1)),
    "in another case": lambda w: w.rename(x="X", p_x="Px").rename("w"),
    "with p for p_x": lambda w: w.rename(p_x="p"),
    "as open_run has it": lambda w: w.rename(time="snapshot_time"),
}


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_an_initial_file_in_another_form(trap, line_state, tmp_path, engine, form):
    line_state.to_netcdf(tmp_path / "clean.nc", engine=engine)
    SAVED_FORMS[form](line_state).to_netcdf(tmp_path / "other.nc", engine=engine)
    ours, theirs = (start_from(trap, tmp_path / name) for name in ("other.nc", "clean.nc"))
    assert_same_results(ours.directory, theirs.directory)


def test_four_axes_in_any_order(run, tmp_path):
    grid = points(48, 44, 46, 50)  # More cells than are read at once.
    clean = run({**grid, **center(1, 0.5, -0.3, 0.2), "time.end": 0.1}).snapshots[0]
    w = xarray.load_dataset(clean).W.isel(time=0, x=slice(None, None, -1))
    w.transpose("p_y", "y", "p_x", "x").to_netcdf(tmp_path / "other.nc", engine="h5netcdf")
    ours, theirs = (run({**grid, **stored(path)}) for path in (tmp_path / "other.nc", clean))
    assert_same_results(ours.directory, theirs.directory)


def test_plain_hdf5_has_the_usual_order_unless_it_has_labels(trap, line_state, tmp_path):
    for name, labels in (("plain.h5", ("", "")), ("labelled.h5", ("p_x", "x"))):
        with h5py.File(tmp_path / name, "w") as file:
            file["W"] = line_state.values[0].T if labels[0] else line_state.values[0]
            file["x"], file["p_x"] = line_state.x, line_state.p_x
            for dimension, label in zip(file["W"].dims, labels, strict=True):
                dimension.label = label
    ours, theirs = (start_from(trap, tmp_path / name) for name in ("labelled.h5", "plain.h5"))
    assert_same_results(ours.directory, theirs.directory)


def test_unsigned_values_in_a_signed_type(trap, line_state, tmp_path):
    counts = np.round((line_state + 0.01) * 1e10).astype("u4")
    packing = {"scale_factor": 1e-10, "add_offset": -0.01, "_Unsigned": "true"}
    counts.astype("i4").assign_attrs(packing).to_netcdf(tmp_path / "packed.nc")
    line_state.to_netcdf(tmp_path / "clean.nc")
    ours, theirs = (start_from(trap, tmp_path / name) for name in ("packed.nc", "clean.nc"))
    hold("W", ours.final_state, theirs.final_state, 1e-8)


def test_a_marker_of_another_precision_and_complex_values(trap, line_state, tmp_path):
    holed = line_state.values[0].astype("f4")
    holed[0, 0] = 1e20
    for values, cause in ((holed, "in 1 cell,"), (holed + 0j, "does not hold real numbers")):
        with h5py.File(tmp_path / "other.h5", "w") as file:
            file["W"], file["x"], file["p_x"] = values, line_state.x, line_state.p_x
            file["W"].attrs["missing_value"] = 1e20
        assert cause in start_from(trap, tmp_path / "other.h5", status=2).stderr


def test_a_packed_file_is_unpacked(trap, line_state, tmp_path):
    packing = {"dtype": "i4", "scale_factor": 1e-9, "add_offset": 0.15, "_FillValue": -(2**31)}
    line_state.to_netcdf(tmp_path / "packed.nc", encoding={"W": {**packing, "zlib": True}})
    line_state.to_netcdf(tmp_path / "clean.nc")
    ours, theirs = (start_from(trap, tmp_path / name) for name in ("packed.nc", "clean.nc"))
    hold("W", ours.final_state, theirs.final_state, 1e-8)


@pytest.mark.parametrize(("kind", "fill"), [("f8", None), ("f4", None), ("f8", -999), ("i2", None)])
def test_missing_cells_are_named(trap, line_state, tmp_path, kind, fill):
    from netCDF4 import Dataset  # The tests for a GPU do without it.

    with Dataset(tmp_path / "holes.nc", "w") as file:
        for axis in ("x", "p_x"):
            file.createDimension(axis, 64)
            file.createVariable(axis, "f8", axis)[:] = line_state[axis].values
        values = np.ma.array(1000 * line_state.values[0])
        values[4, :3] = np.ma.masked
        file.createVariable("W", kind, ("x", "p_x"), fill_value=fill)[:] = values
    message = start_from(trap, tmp_path / "holes.nc", status=2).stderr
    assert "in 3 cells, the first at x = -7 and p_x = -7;" in message


def test_what_is_ambiguous_or_of_another_format_names_the_cause(trap, line_state, tmp_path):
    line_state.rename(x="q").to_netcdf(tmp_path / "named.nc")
    assert "the dimensions (q and p_x)" in start_from(trap, tmp_path / "named.nc", status=2).stderr
    line_state.to_netcdf(tmp_path / "old.nc", format="NETCDF3_CLASSIC")
    assert "netCDF-3" in start_from(trap, tmp_path / "old.nc", status=2).stderr
