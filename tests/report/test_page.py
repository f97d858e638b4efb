"""report.html in a browser."""

import re

import numpy as np
import pytest
from program import LINE_CONFIG, ROOT, box, center, invoke, points, state
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select
from stored import STOP_AT_ONCE
from sweeps import Sweep

pytestmark = pytest.mark.slow

PLANES = ["w_x_p_x", "w_y_p_y", "w_x_y", "w_x_p_y", "w_y_p_x", "w_p_x_p_y"]
MINUS = "\N{MINUS SIGN}"


def numbers_in(text):
    return [float(number) for number in re.findall(r"[=:] (-?[\d.]+)", text.replace(MINUS, "-"))]


def titles(page):
    return [title.text for title in page.all("h3")]


def chart(page, title):
    return page.all("figure")[titles(page).index(title)]


def test_the_slider_and_the_play_button_change_the_frame(run, open_report):
    page = open_report(
        run(
            {**center(1, 0, 0, 1), "hamiltonian.potential": "(x^2 + y^2)/2", "time.end": 1}
        ).directory
    )
    assert [figure.get_attribute("id") for figure in page.all("figure[id]")] == PLANES
    assert page["#clock"].text == "t = 0"
    first = [page.picture(plane) for plane in PLANES]

    page["#time"].send_keys(Keys.END)
    page.wait_until(lambda: page["#clock"].text == "t = 1")
    assert all(page.picture(plane) != old for plane, old in zip(PLANES, first, strict=True))
    page["#time"].send_keys(Keys.HOME)
    page.wait_until(lambda: page["#clock"].text == "t = 0")
    assert [page.picture(plane) for plane in PLANES] == first

    page["#play"].click()
    page.wait_until(lambda: page["#clock"].text != "t = 0")
    assert page["#play"].text == "Pause"
    page["#play"].click()
    assert page["#play"].text == "Play"


def test_the_picture_and_the_pointer_show_the_exact_state(run, open_report):
    excited = {"initial": state("oscillator", omega=1, level=[1, 0]), **points(32, 24, 36, 24)}
    settings = {**excited, **box(6), "initial.center.x": 1.5, "initial.center.p_x": -1}
    page = open_report(run(settings).directory)
    cropped = page.picture("w_x_p_x")
    page["#isWhole"].click()
    page.wait_until(lambda: page.picture("w_x_p_x") != cropped)

    # The picture runs from the first point to the last.
    across, up = 7.5 / (12 - 12 / 32), 5 / (12 - 12 / 36)
    red, _, blue = page.colour_at("w_x_p_x", across, up)
    assert blue > 4 * red
    red, _, blue = page.colour_at("w_x_p_x", across + 0.11, up)
    assert red > 2 * blue
    assert page.colour_at("w_x_p_x", 0.05, 0.95) == [255, 255, 255]

    frame = page["#w_x_p_x canvas"]
    side = frame.size["width"]
    for shift in (0, 0.035, 0.1):
        said = page.point_at(frame, round((across + shift - 0.5) * side), round((0.5 - up) * side))
        x, p, w = numbers_in(said)
        assert (x, p) == pytest.approx((1.5 + 12 * shift, -1), abs=0.19)
        radius2 = (x - 1.5) ** 2 + (p + 1) ** 2
        assert w == pytest.approx((2 * radius2 - 1) * np.exp(-radius2) / np.pi, abs=6e-4)


@pytest.mark.parametrize("option", ["isFixed", "isBoosted"])
def test_an_option_changes_the_colours(run, open_report, option):
    page = open_report(run({"environment.momentum_diffusion": 1}, config=LINE_CONFIG).directory)
    clock = page["#clock"].text
    page["#time"].send_keys(Keys.END)
    page.wait_until(lambda: page["#clock"].text != clock)
    before = page.picture("w_x_p_x")
    page[f"#{option}"].click()
    page.wait_until(lambda: page.picture("w_x_p_x") != before)
    assert titles(page)[:3] == ["W(x, px)", "Density of x", "Density of px"]


def test_warnings_come_first_and_the_config_last(run, open_report):
    done = run({"initial.center.x": 4, "observables.custom.mixed": "x*p_y"})
    page = open_report(done.directory)
    shown = [f"warning: {item.text}" for item in page.all("#health li")]
    assert shown == done.warnings != []
    assert [heading.text for heading in page.all("h2")][1:] == [
        "The state",
        "The mean trajectory",
        "The Ehrenfest check",
        "Custom averages",
        "The grid",
        "The config",
    ]


def test_text_stays_text(run, open_report, tmp_path):
    markup = '<!--<script>"&amp;{{data}}<img src=x onerror=alert(1)>'
    start = tmp_path / f"{markup}<" / "script>.h5"
    start.parent.mkdir()
    run(config=LINE_CONFIG).snapshots[0].rename(start)
    settings = {"initial": state("file", path=str(start)), "observables.custom.a": "x<p_x&&x>0"}
    done = run(settings, config=LINE_CONFIG, output=tmp_path / markup)
    page = open_report(done.directory)
    assert page["h1"].text == page.browser.title == markup
    assert page["#config"].get_attribute("textContent") == done.attributes["config"]
    assert "The mean of x<p_x&&x>0" in chart(page, "a").text

    base = LINE_CONFIG.read_text().split("[initial]")[0] + "[initial]\ntype = 'file'\n"
    sweep = Sweep(tmp_path, f"initial.path = ['{start}']", base=base + "[time]\nend = 1\nstep = 1")
    sweep()
    page = open_report(sweep.directory)
    assert "</script>.h5" in page[".texts"].text
    assert page.all("img") == []


def test_a_run_of_one_step_and_one_in_si_units(run, open_report):
    assert "Energy" in titles(open_report(run({}, *STOP_AT_ONCE, status=75).directory))
    electron = {
        **box(8e-9, ["x"]),
        **box(8e-25, ["p_x"]),
        "hamiltonian": "{ hbar = 1.05e-34, mass = 9.1e-31, potential = '0.006*x^2' }",
        "initial": "{ type = 'gaussian', center = { x = 1e-9 }, sigma = { x = 7e-10 } }",
        "time": "{ end = 1e-14, step = 1e-16 }",
    }
    page = open_report(run(electron, config=LINE_CONFIG).directory)
    assert "10⁻⁹" in page["#w_x_p_x"].text
    assert "10³³" in page["#w_x_p_x"].text


def test_a_sweep_against_each_key_and_the_time(open_report, tmp_path):
    config = ROOT / "configs/decoherence_sweep.toml"
    quickly = ("--set=time.step=0.1", "--set=accuracy.tolerance=off")
    assert invoke("sweep", config, "--output", tmp_path, *quickly).returncode == 0
    page = open_report(tmp_path)

    def markers():
        return [
            path.get_attribute("d").count("M") for path in page.all("figure:first-child .curve")
        ]

    assert titles(page)[:2] == ["fringes", "energy"]
    assert markers()[1::2] == [6] * 3
    Select(page["#across"]).select_by_visible_text("d")
    page.wait_until(lambda: markers()[1::2] == [3] * 6)

    page["#time"].send_keys(Keys.HOME)
    page.wait_until(lambda: page["#clock"].text == "t = 0")
    said = page.point_at(page["figure:nth-child(2) .frame"])
    assert said.startswith(tuple(f"run {number}: d = 7" for number in range(6, 12)))
    assert numbers_in(said)[-1] == pytest.approx(7**2 / 8 + 1 / 2, abs=1e-3)

    Select(page["#across"]).select_by_visible_text("time")
    page.wait_until(lambda: markers() == [1] * 6)
    assert page.all("#time") == []


def test_a_sweep_of_three_keys_with_a_failure_and_a_warning(open_report, tmp_path):
    values = 'hamiltonian.potential = ["x^2/2", "1/x", "40*x"]\n'
    sweep = Sweep(tmp_path, values + "hamiltonian.mass = [1, 2]\ninitial.center.p_x = [0, 1]")
    sweep(status=1)
    page = open_report(sweep.directory)
    assert len(page.all("figure:first-child .doubt")) == 2
    before = page["figure"].get_attribute("innerHTML")
    Select(page["#at_p_x"]).select_by_visible_text("1")
    page.wait_until(lambda: page["figure"].get_attribute("innerHTML") != before)


def test_a_zip_and_a_sweep_without_results(open_report, tmp_path):
    sweep = Sweep(tmp_path, "parameters.coupling = [2, 1]\ntime.end = [0.1, 0.2]")
    sweep.settings = {**sweep.settings, "sweep.mode": "zip"}
    sweep("--freeze")
    sweep("--collect")
    health = open_report(sweep.directory)["#health"].text
    assert "no results, or none within the tolerance, for 2 of the 2 runs" in health
    sweep("--resume")
    page = open_report(sweep.directory)
    assert [option.text for option in page.all("select option")] == ["coupling", "end"]
    assert "mean energy, at the end" in page["figure"].text


def test_a_zip_names_all_its_keys_and_joins_no_runs_that_share_a_value(open_report, tmp_path):
    sweep = Sweep(tmp_path, "parameters.coupling = [1, 2, 1]\ninitial.center.x = [0, 0, 1]")
    sweep.settings = {**sweep.settings, "sweep.mode": "zip"}
    sweep()
    page = open_report(sweep.directory)
    assert "L" not in page["figure .curve"].get_attribute("d")
    Select(page["#across"]).select_by_visible_text("time")
    page.wait_until(lambda: page.all(".legend"))
    assert page.all(".legend span")[2].text == "coupling = 1, x = 1"


@pytest.mark.parametrize(
    ("example", "title"),
    [("vibrational_spectrum", "Spectrum of dipole"), ("warm_condensate", "Field along x")],
)
def test_a_chart_that_is_not_over_time(run, open_report, example, title):
    page = open_report(run(config=ROOT / f"configs/{example}.toml").directory)
    assert not page.point_at(chart(page, title)).startswith("t =")
    assert "t =" in page.point_at(chart(page, "Energy"))


def test_the_gaps_of_a_check_at_events(run, open_report):
    page = open_report(run(config=ROOT / "configs/levitated_particle.toml").directory)
    assert "a gap at each event" in page["main"].text
