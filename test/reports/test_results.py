import json
import shutil
import subprocess
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.reports.results import write_results
from neural_ctrl_ros.signals.log import Event, Extra, Log, Series
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

START = 1.8e9  # a wall clock
MARKUP = '</script><img src=x><a href="x">&amp;'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.figures, self._inside = set(), "", [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._inside = dict(attributes).get("type", tag)

    def handle_endtag(self, tag):
        self._inside = None

    def handle_data(self, data):
        if self._inside == "application/json":
            self.figures.append(json.loads(data))
        elif self._inside not in ("script", "style"):
            self.text += data


def unpacked(values):
    return np.frombuffer(b64decode(values["bdata"]))


def make_log(count=1000, step=0.02, **changes):
    """The vehicle stays 3 cm east of a reference that moves north."""
    times = START + step * np.arange(count)
    states, reference = np.zeros((count, 13)), np.zeros((count, 4))
    states[:, 0], states[:, 3] = 0.03, 1
    states[:, 1] = reference[:, 1] = 0.1 * (times - START)
    commands = np.random.default_rng(0).normal(size=(count, 11))
    signals = (Series(times, values) for values in (states, commands, reference))
    return replace(Log(load_vehicle("bluerov2_heavy"), "dncs", *signals), **changes)


def make_round(time, nominal, learned, status="better"):
    update = Update(START + time, 0, 0, None, {}, status, nominal, learned, (status,))
    return update.summary() | {"promoted": learned is not None}


def marked_up_log():
    log = make_log()
    return replace(
        log,
        controller=MARKUP,
        vehicle=log.vehicle.model_copy(update={"name": MARKUP}),
        shadow=log.commands,
        events=[Event(0.0, 0, MARKUP, MARKUP), Event(START + 5, 250, "fallback", MARKUP)],
        learned=[(START + t, {f"{MARKUP}/{MARKUP}": t, "plain": None}) for t in (1.0, 2.0)],
        rounds=[make_round(5, 0.1, 0.05, MARKUP)],
    )


def report_of(log, folder):
    write_results(log, folder)
    return Page((folder / "report.html").read_text(encoding="utf-8"))


def test_metrics_are_strict_json_with_the_last_known_prediction_errors(tmp_path):
    rounds = [make_round(5, 0.3, 0.2), make_round(10, 0.1, 0.04), make_round(15, np.nan, None)]
    figures = write_results(make_log(rounds=rounds), tmp_path, {"a": np.ones(1), "b": np.inf})
    assert figures == json.loads((tmp_path / "metrics.json").read_text())
    assert figures["rms_position_m"] == pytest.approx(0.03)
    assert (figures["a"], figures["b"]) == ([1.0], None)
    assert figures["prediction_error_nominal_m_s"] == 0.1
    assert figures["prediction_error_learned_m_s"] == 0.04
    assert {file.name for file in tmp_path.iterdir()} == {"metrics.json", "report.html"}


def test_the_report_shows_errors_limits_and_faults_where_they_were(tmp_path):
    log = make_log(events=[Event(START + 5, 250, "hold", "past the fence")])
    page = report_of(log, tmp_path)
    assert "3.00 cm" in page.text and "hold at 5.00 s: past the fence" in page.text
    space, _, errors, _, _, commands = page.figures
    assert {trace["type"] for trace in space["data"]} == {"scatter3d"}
    assert space["data"][-1]["y"] == pytest.approx([0.5])
    assert unpacked(errors["data"][0]["y"]) == pytest.approx(3.0)
    starts = {(shape["type"], round(shape["x0"], 1)) for shape in errors["layout"]["shapes"]}
    assert starts == {("line", 5.0), ("rect", 10.0)}
    channels = log.vehicle.channels(log.commands.values)
    assert unpacked(commands["data"][7]["y"]) == pytest.approx(channels.values[:, 7])
    levels = {shape["y0"] for shape in commands["layout"]["shapes"] if shape["yref"] == "y8"}
    assert levels == {channels.lowest[7], channels.highest[7]}


def test_the_shortest_log_gives_a_report(tmp_path):
    log = make_log(2, rounds=[make_round(0, None, None, "waiting for motion")])
    assert "waiting for motion" in report_of(log, tmp_path).text


def test_markup_stays_text(tmp_path):
    page = report_of(marked_up_log(), tmp_path)
    assert "img" not in page.tags and f"{MARKUP} on {MARKUP}" in page.text
    assert "<" not in json.dumps(page.figures) and "&lt;img" in json.dumps(page.figures)


@pytest.mark.slow
def test_hours_of_data_stay_small_and_keep_the_peak_and_the_fault(tmp_path):
    log = make_log(360_000, 0.03)
    log.odometry.values[123_457, 2] = 7.0
    events = [Event(START + t, 0, "nudge", "x" * 1000) for t in range(10_000)]
    log = replace(
        log,
        shadow=log.commands,
        extras=[Extra(str(n), "V", tuple("abcdefghijk"), log.commands) for n in range(2)],
        events=[*events, Event(START + 10_001, 0, "stop", "capsized")],
        learned=[(START + t, {f"{k % 5}/{k}": t for k in range(60)}) for t in range(5000)],
        rounds=[make_round(t, 0.1, 0.05) for t in range(2000)],
    )
    page = report_of(log, tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 15e6
    assert unpacked(page.figures[2]["data"][0]["y"]).max() == pytest.approx(700, abs=0.1)
    assert page.text.count("capsized") == 2 and "300 of 10,001 events" in page.text


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_draws_every_plot(tmp_path):
    count = len(report_of(marked_up_log(), tmp_path).figures)
    command = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking"]
    command += [f"--user-data-dir={tmp_path / 'profile'}", "--virtual-time-budget=4000"]
    command += ["--dump-dom", (tmp_path / "report.html").as_uri()]
    drawn = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert drawn.count('class="plot js-plotly-plot"') == count == 8
    assert "img" not in Page(drawn).tags
