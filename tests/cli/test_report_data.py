"""The numbers in report.html, against the files that it is made from."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from program import LINE_CONFIG, box, center, invoke, line, points
from reports import charts_of, data_of, planes_of, warnings_of
from sweeps import Sweep

pytestmark = pytest.mark.slow


def assert_is_shown(shown, stored):
    assert_allclose(shown, stored, rtol=0, atol=1.23e-4 * abs(stored).max())


def test_every_frame_and_series_of_a_small_run_is_there(run):
    done = run({**points(16, 18, 20, 24), "observables.custom.mixed": "x*p_y"})
    content, series, frames = data_of(done.directory), done.series, done.frames
    animation = content["animation"]
    assert [frame["time"] for frame in animation["frames"]] == list(frames["time"])
    for index, frame in enumerate(animation["frames"]):
        planes = planes_of(animation, frame)
        assert len(planes) == 6
        for name, values in planes.items():
            assert_is_shown(values, frames[name][index])

    charts = charts_of(content)
    for title, values in [
        ("Energy", series["energy"]),
        ("Norm", series["norm"]),
        ("Purity", series["purity"]),
        ("Negativity", frames["negativity"]),
        ("mixed", series["mixed"]),
    ]:
        assert_array_equal(charts[title]["curves"][0]["y"], values)
    path = content["sections"][1]["trajectories"][0]
    assert_array_equal([path["x"], path["y"]], [series["mean_x"], series["mean_y"]])


@pytest.mark.parametrize(("field", "more"), [(0, set()), (0.5, {"w_p_x_p_y"})])
def test_the_planes_of_observables_that_do_not_commute_can_be_negative(run, field, more):
    planes = data_of(run({"hamiltonian.magnetic_field": field}).directory)["animation"]["planes"]
    signed = {plane["name"] for plane in planes if plane["canBeNegative"]}
    assert signed == {"w_x_p_x", "w_y_p_y"} | more


def test_the_ehrenfest_check_holds_with_friction_and_a_field(run):
    settings = {
        **points(32),
        **box(7),
        **center(1, -0.5, 0.8, 1),
        "hamiltonian": "{ potential = '(x^2 + y^2)/2', mass = [1, 1.3], magnetic_field = 0.6 }",
        "environment": "{ friction = [0.3, 0.5], temperature = 0.8 }",
        "time": "{ end = 0.25, step = 0.01 }",
        "observables.every": 2,  # So the last two rows are closer than the others.
    }
    charts = charts_of(data_of(run(settings).directory))
    for mean in ("x", "y", "p_{x}", "p_{y}"):
        measured, predicted = charts[f"d⟨{mean}⟩/dt"]["curves"]
        assert len(measured["y"]) == 12
        # Friction and the field are each above 0.2.
        assert_allclose(measured["y"], predicted["y"], rtol=0, atol=1e-3)
    assert predicted["label"] == "⟨−∂V/∂y⟩ − γ⟨p_{y}⟩ − B⟨v_{x}⟩"  # noqa: RUF001


def test_a_long_series_keeps_its_ends_and_its_extremes(run):
    settings = {
        **line(8, 32, 8, 32),
        "hamiltonian.potential": "x^2/2",
        "time": "{ end = 7000, step = 0.1 }",
        "observables.custom.spike": "(abs(t - 6600.3) < 0.01) + cos(10*t)/10",
    }
    done = run(settings, config=LINE_CONFIG)
    [curve] = charts_of(data_of(done.directory))["spike"]["curves"]
    times, values = done.series["time"], done.series["spike"]
    assert len(curve["x"]) < 2100
    assert (np.diff(curve["x"]) > 0).all()
    assert {0, 7000, times[values.argmax()], times[values.argmin()]} <= set(curve["x"])
    assert_array_equal(curve["y"], values[np.searchsorted(times, curve["x"])])


def test_frames_of_noise_and_hundreds_of_averages_stay_under_the_limit(run):
    settings = {
        **line(8, 1024, 8, 1024),
        "time": "{ end = 0.3, step = 0.01 }",
        "observables.custom": "{" + ", ".join(f"a{n} = 'x + {n}'" for n in range(250)) + "}",
        "observables.every": 30,
        "parameters.long": "1" + " + 1" * 15_000,
    }
    directory = run(settings, config=LINE_CONFIG).directory
    random = np.random.default_rng(1)
    with h5py.File(directory / "projections.h5", "r+") as file:
        file["w_x_p_x"][...] = noise = random.uniform(-1, 1, file["w_x_p_x"].shape)
    with h5py.File(directory / "observables.h5", "r+") as file:
        for name, dataset in file.items():
            dataset.resize((5000,))
            dataset[...] = np.cumsum(random.random(5000)) if name == "time" else random.random(5000)
    assert invoke("report", directory).returncode == 0

    animation = data_of(directory)["animation"]
    assert 2 <= len(animation["frames"]) < 31
    assert animation["note"] == f"This shows {len(animation['frames'])} of the 31 frames. "
    assert_is_shown(planes_of(animation, animation["frames"][-1])["w_x_p_x"], noise[-1])


@pytest.mark.parametrize(("x_points", "p_points"), [(1500, 1502), (16, 18_000), (9000, 16)])
def test_a_grid_too_fine_to_show_loses_fringes_openly_and_gains_none(run, x_points, p_points):
    settings = {**line(8, x_points, 8, p_points), "time": "{ end = 0.001, step = 0.001 }"}
    directory = run(settings, config=LINE_CONFIG).directory

    def broad(x, p):
        return np.outer(1 + np.sin(np.pi * x / 8), 1 + np.cos(np.pi * p / 8))

    with h5py.File(directory / "projections.h5", "r+") as file:
        smooth = broad(file["x"][...], file["p_x"][...])
        point = np.indices(smooth.shape)[int(p_points > x_points)]
        fringes = np.cos(2 * np.pi * point * round(0.3 * (point.max() + 1)) / (point.max() + 1))
        file["w_x_p_x"][...] = smooth * (1 + fringes)
    assert invoke("report", directory).returncode == 0

    animation = data_of(directory)["animation"]
    assert "The state has such fringes, with up to 33% of" in animation["note"]
    x, p = (
        axis["first"] + axis["spacing"] * np.arange(axis["points"])
        for axis in (animation["planes"][0]["across"], animation["planes"][0]["up"])
    )
    assert_allclose(
        planes_of(animation, animation["frames"][-1])["w_x_p_x"], broad(x, p), atol=0.04
    )


def test_the_page_explains_a_jump_and_a_failure(run):
    step = run({"hamiltonian.potential": "2*heaviside(x)"}, config=LINE_CONFIG)
    assert "has a jump" in data_of(step.directory)["sections"][2]["text"]
    settings = {"hamiltonian.potential": "x^2*sqrt(1 - t)/2", "time.end": 2}
    failed = run(settings, config=LINE_CONFIG, status=1)
    assert "stopped being finite" in warnings_of(failed.directory)[0]
    assert "jump" not in data_of(failed.directory)["sections"][2]["text"]


def values_of(content, name):
    [quantity] = (quantity for quantity in content["quantities"] if quantity["name"] == name)
    return quantity["values"].reshape(*content["shape"], -1)


def test_a_sweep_has_each_observable_over_its_keys_and_times(tmp_path):
    sweep = Sweep(tmp_path, "parameters.coupling = [1, 2, 3]\ninitial.center.x = [0.5, 1]")
    sweep()
    content, results = data_of(sweep.directory), sweep.results()
    assert [(axis["name"], list(axis["numbers"])) for axis in content["axes"]] == [
        ("coupling", [1, 2, 3]),
        ("x", [0.5, 1]),
    ]
    assert content["clocks"] == [list(results.time.values), list(results.frame_time.values)]
    names = [name.removeprefix("final_") for name in results if name.startswith("final_")]
    names.remove("purity_x")  # With one degree of freedom, that is the purity.
    assert len(names) == len(content["quantities"])
    for name in names:
        assert_array_equal(values_of(content, name), results[name])


def test_a_sweep_whose_runs_differ_in_their_times_has_the_final_values(tmp_path):
    sweep = Sweep(tmp_path, "time.end = [0.1, 0.2]")
    sweep()
    content = data_of(sweep.directory)
    assert content["clocks"] == [[], []]
    assert_array_equal(values_of(content, "energy")[:, 0], sweep.results().final_energy)


def test_the_largest_sweep_is_thinned(tmp_path):
    values = "parameters.coupling = { start = 1, stop = 2, count = 1000 }\n"
    sweep = Sweep(tmp_path, values + "initial.center.x = { start = 0, stop = 1, count = 100 }")
    sweep("--index=0")
    config = sweep.directory / "config.toml"
    # Times that no run has are the quickest to collect.
    for name in ("observables.h5", "projections.h5"):
        (sweep.folder(0) / name).unlink()
    assert invoke("sweep", config, "--collect").returncode == 0
    random = np.random.default_rng(2)
    with h5py.File(sweep.directory / "sweep.h5", "r+") as file:
        for name in (name for name in file if name.startswith("final_")):
            file[name][...] = random.random((1000, 100))
    assert invoke("report", sweep.directory).returncode == 0

    content = data_of(sweep.directory)
    assert "of the 100000 runs" in content["note"]
    shown = {axis["name"]: axis["numbers"] for axis in content["axes"]}
    assert (shown["coupling"][0], shown["coupling"][-1]) == (1, 2)
    assert_array_equal(
        values_of(content, "energy")[..., 0], sweep.results().final_energy.sel(shown)
    )
