import csv
import json
import math
from xml.etree import ElementTree

import numpy as np
import pytest

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = "<img src=x>&amp;"


def dive(path, early=0.5, late=0.03):
    """20 s north at 0.1 m/s, east of the reference by `early`, and from 5 s on by `late`."""
    times = np.arange(201) / 10
    offset, zero = np.where(times < 5, early, late), 0 * times
    table = np.column_stack([times + 1000, offset, times / 10, zero, zero, zero, times / 10, zero])
    np.savetxt(path, table, delimiter=",", header="time,x,y,z,yaw,ref_x,ref_y,ref_z")
    return path


def test_the_figures_of_a_log_and_of_a_window_of_it(run, tmp_path):
    log = dive(tmp_path / "dive.csv")
    whole = json.loads(run("report", log, "--json")[1])
    assert (whole["duration_s"], whole["samples"], whole["rate_hz"]) == (20, 201, 10)
    assert whole["rms_position_m"] == pytest.approx(0.03)
    assert whole["rms_heading_rad"] is whole["effort"] is whole["fallbacks"] is None
    window = json.loads(run("report", log, "--start", 3, "--end", 6.9, "--json")[1])
    assert window["rms_position_m"] == pytest.approx(math.sqrt((0.5**2 + 0.03**2) / 2))
    later = json.loads(run("report", log, "--start", 10, "--json")[1])
    assert (later["distance_m"], later["max_speed_m_s"]) == pytest.approx((1.0, 0.1))
    assert list(tmp_path.iterdir()) == [log]


def test_the_exports(run, tmp_path):
    out = tmp_path / "out"
    arguments = ("--start", 4, "--end", 6, "--csv", "--rate", 2, "--svg", "--out", out)
    assert run("report", dive(tmp_path / "dive.csv"), *arguments)[0] == 0
    with (out / "signals.csv").open() as file:
        rows = [
            (row["time (s)"], row["x (m)"], row["ref_yaw (rad)"]) for row in csv.DictReader(file)
        ]
    assert rows[1:3] == [("4.5", "0.5", ""), ("5", "0.03", "")] and len(rows) == 5
    assert {file.stem for file in out.glob("*.svg")} == {"path", "errors", "motion", "motion_2"}
    errors = ElementTree.parse(out / "errors.svg")
    line = errors.find(f".//{SVG}g/{SVG}path").get("d")
    heights = np.array([float(point.split()[1]) for point in line[1:].split("L")])
    ticks = {text.text: float(text.get("y")) - 4 for text in errors.findall(f"{SVG}text")[::-1]}
    centimetres = 40 * (heights - ticks["0"]) / (ticks["40"] - ticks["0"])
    assert centimetres == pytest.approx([50] * 10 + [3] * 11, abs=0.2)


def test_logs_side_by_side_keep_their_names_as_text(run, tmp_path):
    logs = dive(tmp_path / f"{MARKUP}.csv"), dive(tmp_path / "b.csv", late=0.07)
    status, output, _ = run("report", *logs, "--out", tmp_path / "out", "--svg", "--json")
    assert status == 0
    assert [one["rms_position_m"] for one in json.loads(output)] == pytest.approx([0.03, 0.07])
    for folder in (tmp_path / "out", tmp_path / "out" / f"1-{MARKUP}.csv"):
        page = (folder / "report.html").read_text(encoding="utf-8")
        assert "<img src=x" not in page and "&lt;img src=x&gt;&amp;amp;.csv" in page
    plot = ElementTree.parse(tmp_path / "out" / "over_time.svg")
    assert {f"1-{MARKUP}.csv", "2-b.csv"} <= {text.text for text in plot.iter(f"{SVG}text")}


def test_bad_input_leaves_nothing_and_overwrites_nothing(run, tmp_path):
    log, out = dive(tmp_path / "dive.csv"), tmp_path / "out"
    for arguments, cause in (
        ((log, "--out", tmp_path), "is in use"),
        ((tmp_path / "dive.ulg", "--out", out), "no such file"),
        ((log, "--start", 50, "--out", out), "within its 20.0 s"),
        ((log, "--csv"), "give --out"),
        ((log, "--csv", "--rate", 1e9, "--out", out), "--rate is 1e+09"),
        ((log, "--vehicle", "bluerov3", "--out", out), "unknown vehicle"),
        ((log,) * 13, "limit of 12"),
    ):
        status, output, errors = run("report", *arguments)
        assert (status, output) == (2, "") and cause in errors
        assert list(tmp_path.iterdir()) == [log]
