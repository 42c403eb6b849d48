import math

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from transforms3d.euler import euler2quat

from neural_ctrl_ros.logs import csv_reader
from neural_ctrl_ros.logs.csv_columns import SIGNALS
from neural_ctrl_ros.logs.csv_writer import stamps_for, write_csv
from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.reports.results import figures_of
from neural_ctrl_ros.reports.run_report import run_report
from neural_ctrl_ros.support.errors import InputError

HALF = math.sqrt(0.5)
NORTHWARD = [1.5, 0.5, -2, HALF, 0, 0, HALF, 1, 0, 0, 0, 0, 0]  # at 0.5 s
FULL = (
    "time,x,y,z,roll,pitch,yaw,vx,vy,vz,wx,wy,wz,ref_x,ref_y,ref_z,ref_yaw,fx,tz,acting\n"
    + "".join(
        f"{t / 4},1,{t},-2,0.1,0.2,3,1,0,0,0,0,0.5,1,2,3,-3.1,{t},2,{t % 2}\n" for t in range(6)
    )
)


def read(folder, text, mapping=None, **options):
    (folder / "log.csv").write_text(text, encoding="utf-8", newline="")
    if mapping is not None:
        options["mapping"] = folder / "columns.yaml"
        options["mapping"].write_text(yaml.safe_dump(mapping))
    return read_log(folder / "log.csv", LogOptions(**options))


def rows(header, row, end="\n"):
    return header + end + "".join(row(step / 2) + end for step in range(3))


def commas(value):
    return str(value).replace(".", ",")


@pytest.mark.parametrize(
    "text",
    [
        rows("time,x,y,z,yaw", lambda t: f"{t},1.5,{t},-2,{math.pi / 2}"),
        "\ufeffTank test 3\r\nTime: 14:05\r\n;;\r\n"
        + rows(
            "T [s];X;Y;Depth;Yaw (°)", lambda t: f"{commas(t)};1,5;{commas(t)};2;90\r\n", "\r\n"
        ),
        rows("time_ms\tx_cm\ty in m\tz\tyaw_deg", lambda t: f"{t * 1000:.0f}\t150\t{t}\t−2\t90"),
        rows("t,x,y,z,yaw\ns,mm,m,m,deg", lambda t: f'{t},"1,500.0",{t},-2,90'),
        rows("# time x y z qx qy qz qw", lambda t: f"{t} 1.5 {t} -2 0 0 {HALF} {HALF}"),
        rows("time;x;y;z;yaw (deg)", lambda t: f"18.06.2025 14:09:0{commas(t)};1.5;{t};-2;90"),
        rows("time,x,y,z,yaw (deg)", lambda t: f"{1 - t},1.5,{1 - t},-2,90"),
        rows("time,x,y,z,yaw (deg)", lambda t: f"2025-06-18T14:09:0{t}+02:00,1.5,{t},-2,90"),
        rows("time,x,y,z,yaw (deg)", lambda t: f"{t},1.5,{t},-2,NaN\n{t + 0.1},,,N/A,90"),
        rows(
            "__time," + ",".join(f"/odom/pose/pose/position/{axis}" for axis in "xyz") + ",yaw°",
            lambda t: f"{t},1.5,{t},-2,90",
        ),
        rows("time,x,y,z,yaw (deg)", lambda t: f"{t},1.5,{t},-2,90") + "1.5,1.5,1",
    ],
)
def test_each_way_of_saving_gives_the_same_states(tmp_path, text):
    states = read(tmp_path, text).odometry
    assert np.diff(states.times).tolist() == [0.5, 0.5]
    assert states.values[1] == pytest.approx(NORTHWARD)


def test_a_mapping_gives_names_units_frames_and_the_quaternions_order(tmp_path):
    header = "Zeit;N;E;Down_cm;q[0];q[1];q[2];q[3];vN;vE;vD;x;Ziel;Fy;gyro"
    text = rows(header, lambda t: f"{t * 1e6:.0f};{commas(t)};1,500;200;0;0;0;1;1;0;0;9;90;4;10")
    names = ["time", "x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "", "ref_yaw"]
    columns = {ours: theirs for ours, theirs in zip(names, header.split(";"), strict=False) if ours}
    mapping = {"columns": columns | {"wz": "GYRO"}, "frame": "ned", "velocity_frame": "world"}
    mapping["units"] = {"time": "us", "ref_yaw": "deg", "wz": "deg/s"}
    log = read(tmp_path, text, mapping)
    assert log.odometry.values[1, :10] == pytest.approx(NORTHWARD[:10]) and not log.warnings
    assert log.odometry.values[1, 12] == pytest.approx(-math.radians(10))
    assert log.reference.values[0, 3] == pytest.approx(0) and log.commands.values[0, 1] == -4
    (tmp_path / "columns.yaml").rename(tmp_path / "log.mapping.yaml")
    assert np.array_equal(read(tmp_path, text).odometry.times, [0, 0.5, 1])


def test_commands_of_each_kind(tmp_path):
    log = read(tmp_path, FULL)
    assert log.odometry.values[0, 3:7] == pytest.approx(euler2quat(0.1, 0.2, 3))
    assert np.array_equal(log.applied.values[:, 0], [1, np.nan, 3, np.nan, 5], equal_nan=True)
    thrusters = ",".join(f"Thruster {n}" for n in range(1, 7))
    log = read(
        tmp_path, rows(f"t,z,{thrusters}", lambda t: f"{t},0,0,0,0,0,-2,-2"), vehicle="bluerov2"
    )
    assert log.commands.values[0, :3] == pytest.approx([0, 0, 4])
    text = rows("t,z,thrust,cmd_roll,cmd_pitch,cmd_yaw", lambda t: f"{t},0,20,0.1,0.2,0.3")
    command = read(tmp_path, text, vehicle="x500").commands.values[0]
    assert command == pytest.approx([0, 0, 20, 0, 0, 0, *euler2quat(0.1, 0.2, 0.3), 0])
    assert "not used" in read(tmp_path, text, vehicle="bluerov2").warnings[-1]


def test_an_export_reads_back_as_the_same_log(tmp_path):
    log = read(tmp_path, FULL)
    write_csv(log, tmp_path / "signals.csv", stamps_for(log, None))
    again = read_log(tmp_path / "signals.csv")
    for name in ("odometry", "reference", "commands", "applied"):
        np.testing.assert_allclose(
            getattr(again, name).values, getattr(log, name).values, atol=1e-9
        )
    write_csv(log, tmp_path / "faster.csv", stamps_for(log, 8.0))
    faster = read_log(tmp_path / "faster.csv")
    assert faster.odometry.values[:3, 1].tolist() == [0, 0.5, 1]
    assert faster.commands.values[:3, 0].tolist() == [0, 0, 1]


def test_the_decimal_mark_of_the_first_rows_settles_later_ones(tmp_path):
    text = "time;z\n0;0,5\n" + "".join(f"{step};1,250\n" for step in range(1, 2500))
    assert read(tmp_path, text).odometry.values[-1, 2] == 1.25
    text = "time;z\n0;1,250\n1;1,250\n"
    assert read(tmp_path, text, {"decimal_mark": ","}).odometry.values[0, 2] == 1.25


@pytest.mark.parametrize(
    ("text", "mapping", "message"),
    [
        ("time;z\n0;1,250\n1;2\n", None, "line 2: '1,250' in column 'z' can be read in two ways"),
        ("time,z\n0,1\n20,1\n40,1\n", None, r"'time' steps by 20.*'time \(ms\)'"),
        ("time,z\n45826.59,1\n45826.59001,1\n", None, r"'time \(days\)'"),
        ("time,z,yaw\n0,1,0\n1,1,90\n", None, r"'yaw' reaches 90.*'yaw \(deg\)'"),
        ("time,z,yaw (deg),roll\n0,1,0,2\n1,1,0,2\n", None, "'roll' has no unit"),
        ("time,z\n0,1\n1,deep\n", None, "line 3: 'deep' in column 'z' is not a number"),
        ("time,z\n0,1\n1,2 cm\n", None, "line 3: '2 cm'.*another unit"),
        ("time,z (yd)\n0,1\n1,2\n", None, "line 1: .*unknown unit 'yd'"),
        ("time,z\n01/02/2024 10:00,1\n", None, "line 2: .*is not a time"),
        ("time,x,pos_x\n0,1,1\n", None, "'x' and 'pos_x' are both x"),
        ("time,z,qw,qz\n0,1,1,0\n1,1,1,0\n", None, "has qw but no qx"),
        ("time,z\n0,1\n0,1\n", None, "no two rows"),
        ("when,z\n0,1\n", None, "no line names the columns time and x or z or depth.*mapping"),
        (FULL, {"colums": {}}, "columns.yaml: unknown name 'colums': did you mean 'columns'"),
        (FULL, {"columns": {"ywa": "a"}}, "columns.yaml: unknown name 'columns.ywa'"),
        (FULL, {"columns": {"yaw": "psi"}}, "columns.yaml: columns.yaw is 'psi', which .* lacks"),
        (FULL, {"columns": {"x": "y", "y": "Y"}}, "columns.yaml: .*a heading of its own"),
        (FULL, {"units": {"yaw": "cm"}}, "columns.yaml: units.yaw is 'cm': choose from rad"),
        ("t,z (m)\n0,1\n", {"units": {"z": "cm"}}, r"units.z is 'cm', unlike 'z \(m\)'"),
        (FULL, {"frame": "nwu"}, "columns.yaml: frame is 'nwu'"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(tmp_path, text, mapping, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, mapping)


def test_a_misspelt_column_is_named(tmp_path):
    assert "yaww" in read(tmp_path, "time,z,yaww\n0,1,2\n1,1,2\n").warnings[0]


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_LINES", "MAX_COLUMNS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(csv_reader, limit, 5)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path, FULL)


def test_a_log_of_weeks_is_refused(tmp_path):
    with pytest.raises(InputError, match="limit of 100 hours"):
        read(tmp_path, "time (min),z\n" + "".join(f"{30 * n},1\n" for n in range(300)))


def report_or_one_message(folder, text, mapping=None):
    try:
        log = read(folder, text, mapping, vehicle="bluerov2")
    except InputError as error:
        assert str(folder) in str(error)
    else:
        assert (np.diff(log.odometry.times) > 0).all() and not np.isinf(log.odometry.values).any()
        run_report(log, figures_of(log))


FUZZ = settings(derandomize=True, deadline=None, database=None, max_examples=150)
CELLS = st.sampled_from(
    ["", "nan", "inf", "1e308", "-1e11", "0", "1:30", '"', "\n", "x", "1,5", ";"]
)
WORDS = st.sampled_from(
    [*list(SIGNALS)[:24], "deg", "ms", "ned", "world", ",", "", "()", "[", "\0"]
)
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.floats(),
    lambda inner: st.dictionaries(WORDS, inner, max_size=3) | st.lists(inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@FUZZ
@given(st.lists(st.tuples(st.integers(-1, 6), st.integers(0, 19), CELLS), max_size=8))
def test_any_cells_give_a_report_or_one_message(tmp_path_factory, changes):
    table = [line.split(",") for line in FULL.splitlines()]
    for row, column, cell in changes:
        for cells in table[1:] if row < 0 else [table[row]]:
            cells[column] = cell
    text = "\n".join(",".join(cells) for cells in table)
    report_or_one_message(tmp_path_factory.getbasetemp(), text)


@pytest.mark.slow
@FUZZ
@given(
    st.dictionaries(
        st.sampled_from(["columns", "units", "frame", "velocity_frame", "decimal_mark"]),
        st.dictionaries(WORDS, WORDS, max_size=3) | VALUES,
        max_size=2,
    )
)
def test_any_mapping_gives_a_report_or_one_message(tmp_path_factory, mapping):
    report_or_one_message(tmp_path_factory.getbasetemp(), FULL, mapping)
