import math

import pytest

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.paths import load_path
from neural_ctrl_ros.trajectories.waypoint_table import read_waypoints


def saved(folder, text):
    path = folder / "dive.csv"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "text",
    [
        f"x,y,z,yaw,time\n1,2,-3,{math.pi / 2},60\n",
        "Name;Time (min);X (cm);Y;Depth [m];Yaw_deg\npier;1;100;2;3,0;90\n",
        ",t,x,y,z,yaw,site,note 2\n0,60,1,2,-3,90°,reef,4\n",
    ],
)
def test_columns_become_a_point_in_si_units(tmp_path, text):
    (point,) = read_waypoints(saved(tmp_path, text))
    assert point == pytest.approx({"x": 1, "y": 2, "z": -3, "yaw": math.pi / 2, "time": 60})


def test_a_table_is_a_path_and_an_empty_yaw_is_left_out(tmp_path):
    points = load_path(saved(tmp_path, "x,y,depth,yaw\n0,0,1,0.5\n2,0,1,\n")).points
    assert [(p.x, p.z, p.yaw, p.time) for p in points] == [(0, -1, 0.5, None), (2, -1, None, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,z,yawn\n0,0,0,1\n", "line 1: .*'yawn'.*did you mean 'yaw'"),
        ("x,y,z,tiem\n0,0,0,noon\n", "line 1: .*did you mean 'time'"),
        ("x,y,z,heading\n0,0,0,1\n", "line 1: .*'heading', is unknown"),
        ("x,y,z,\n0,0,0,1\n", "line 1: column 4"),
        ("x,y,z,yaw (grad)\n0,0,0,1\n", "line 1: .*unknown unit 'grad'"),
        ("x,y,z,yaw_rate\n0,0,0,1\n", "line 1: .*'yaw_rate'"),
        ("x,y,z,yaw\n0,0,0,0\n0,0,0,90\n", r"line 3: yaw '90' may be in degrees.*yaw \(deg\)"),
        ("x,y,z\n10 cm,0,0\n20,0,0\n", "line 3: x '20' may be in cm"),
        ("x,y\n0,0\n", "line 1: .*z .* or of depth"),
        ("x,y,z,depth\n0,0,0,0\n", "line 1: give one column"),
        ("x,y,z,X\n0,0,0,0\n", "line 1: .*two columns 'x'"),
        ("x,y,depth\n0,0,-2\n", "line 2: depth '-2' is negative"),
        ("x,y,z\n0,0,0\n1,1\n", "line 3: 'z' is empty"),
        ("x,y,z,time\n0,0,0,5\n\n1,0,0,5\n", "line 4: time '5' must be later"),
    ],
)
def test_nothing_that_could_change_the_path_is_ignored(tmp_path, text, message):
    with pytest.raises(InputError, match=f"dive.csv: {message}"):
        read_waypoints(saved(tmp_path, text))


def test_a_mapping_file_beside_the_table_gives_names_units_and_the_frame(tmp_path):
    mapping = "columns: {x: North, y: East, depth: Tiefe, yaw: Kurs}\nunits: {yaw: deg, x: cm}\n"
    (tmp_path / "dive.mapping.yaml").write_text(f"{mapping}frame: ned\n")
    (point,) = read_waypoints(saved(tmp_path, "Fix;East;North;Tiefe;Kurs\n7;1;200;3;0\n"))
    assert point == pytest.approx({"x": 1, "y": 2, "z": -3, "yaw": math.pi / 2})
