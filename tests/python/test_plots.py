import os
import re
import sys

import nbclient
import nbformat
import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from program import BASE_CONFIG, LINE_CONFIG, ROOT, center, points

import wigner_sim


@pytest.fixture
def results(run):
    yield wigner_sim.open_run(run({**center(1.5, 0, 0, -1), **points(32, 30, 36, 40)}).directory)
    pyplot.close("all")


def test_the_projections_at_a_time(results):
    figure = wigner_sim.plot_projections(results, 0.11)
    images = {(ax.get_xlabel(), ax.get_ylabel()): ax.images[0] for ax in figure.axes if ax.images}
    assert len(images) == 6
    plane = results.w_x_p_y.sel(frame_time=0.1)
    assert_array_equal(images["$x$", "$p_y$"].get_array(), plane.T)
    assert images["$x$", "$p_y$"].get_clim() == (0, plane.max())
    assert images["$x$", "$p_y$"].get_extent() == pytest.approx([-6.1875, 5.8125, -6.15, 5.85])
    assert sum(images["$x$", "$p_x$"].get_clim()) == 0
    with pytest.raises(ValueError, match=r"no frame_time near 5; it has 0 to 0\.2"):
        wigner_sim.plot_projections(results, 5)


def test_a_cut_is_a_picture_or_a_curve(results):
    ax = wigner_sim.plot_cut(results, y=0.1, p_x=0)
    assert ax.get_title() == "$t$ = 0.2, $y$ = 0, $p_x$ = 0"
    assert_array_equal(ax.images[0].get_array(), results.W.sel(y=0, p_x=0)[0].T)

    x, w = wigner_sim.plot_cut(results, y=0, p_x=0, p_y=0).lines[0].get_data()
    assert_allclose(w, np.exp(-((x - 1.5) ** 2) - 1) / np.pi**2, atol=1e-7)
    for wrong in ({}, {"y": 0}, {"y": 0, "z": 0}):
        with pytest.raises(ValueError, match="all but one or two of x, y, p_x, p_y"):
            wigner_sim.plot_cut(results, **wrong)
    with pytest.raises(ValueError, match=r"no snapshot_time near 0\.1; it has only 0\.2"):
        wigner_sim.plot_cut(results, 0.1, y=0, p_y=0)


def test_an_animation_has_a_picture_for_each_frame(run):
    results = wigner_sim.open_run(run({"time.end": 0.6}, config=LINE_CONFIG).directory)
    wigner_sim.animate(results, every=2).save("film.gif", writer="pillow")
    with Image.open("film.gif") as film:
        assert film.n_frames == 4


def test_an_animation_can_keep_its_scale(run):
    done = run({"time.end": 0.6, "environment.absorption": 1}, config=LINE_CONFIG)
    results = wigner_sim.open_run(done.directory)
    wigner_sim.animate(results, same_scale=True).save("film.gif", writer="pillow")
    assert pyplot.gcf().axes[0].images[0].get_clim()[1] == results.w_x_p_x[0].max()
    with pytest.raises(TypeError, match="open_run"):
        wigner_sim.animate(done.directory)


@pytest.mark.slow
def test_the_notebook_runs(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    notebook = nbformat.read(ROOT / "python/tour.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "".join(output.get("text", "") for output in outputs)
    assert "steps/s" in text
    assert "warning" not in text.lower()
    assert float(re.search(r"difference is (.*)\.", text)[1]) < 1e-4
    assert float(re.search(r"miss it by (.*)\.", text)[1]) < 1e-6
    shown = [kind for output in outputs for kind in output.get("data", {})]
    assert (shown.count("image/png"), shown.count("text/html")) == (5, 1)


def test_plots_take_axes_and_a_simulation():
    sim = wigner_sim.Simulation(BASE_CONFIG, {"compute.propagator": "cpu"})
    figure, axes = pyplot.subplots(1, 3)
    assert wigner_sim.plot_projections(sim, ax=axes[:2]) is figure
    wigner_sim.plot_cut(sim, y=0, p_y=0, ax=axes[2])
    assert_array_equal(axes[1].images[0].get_array(), sim.projections().w_y_p_y.T)
    assert_array_equal(axes[2].images[0].get_array(), sim.W.sel(y=0, p_y=0).T)
