import pytest

from neural_ctrl_ros.controllers.pid import PidGains
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import locate, parse_yaml, read_yaml, write_atomically
from neural_ctrl_ros.support.settings import changed, flatten

ALIASES = "a0: &a0 1\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 10}]\n" for i in range(12))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "should hold 'name: value' lines"),
        (b"a: 1\nb: [", "line 3: not valid YAML"),
        (b"a:\n\tb: 1", "line 2: .*spaces, not tabs"),
        ("a:\xa01\nb: 2".encode(), "line 2: .*non-breaking space"),
        (b"a: 1\na: 2", "'a' is given twice"),
        (b"a: \xff", "save it as UTF-8"),
        (b"a: " + b"[" * 99, "nested deeper"),
        (ALIASES.encode(), "500,000 values"),
        (b"a: 1\nb: !!bool maybe", "line 2: remove the tag"),
        (b"#" * 4_000_001, "limit of 4 MB"),
    ],
    ids=range(10),
)
def test_a_wrong_yaml_file_is_explained(tmp_path, content, message):
    (tmp_path / "mine.yaml").write_bytes(content)
    with pytest.raises(InputError, match=f"mine.yaml: .*{message}"):
        read_yaml(tmp_path / "mine.yaml")


def test_a_leading_zero_does_not_make_a_number_octal():
    assert parse_yaml("[060, -010, 0x10, 1_000]", "") == [60, -10, 16, 1000]


def test_a_date_is_text():
    assert parse_yaml("[2025-06-18, !!float 1e-3]", "") == ["2025-06-18", 0.001]


def test_an_unknown_name_lists_the_shipped_ones_and_a_missing_file_says_so():
    with pytest.raises(InputError, match=r"unknown vehicle 'blue': .*bluerov2_heavy"):
        locate("blue", "vehicle", "vehicles")
    with pytest.raises(InputError, match="cannot be read"):
        read_yaml(locate("absent.yaml", "vehicle", "vehicles"))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_atomically(tmp_path / "file", b"old")
    with pytest.raises(TypeError):
        write_atomically(tmp_path / "file", None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_dotted_and_nested_changes_touch_only_what_they_name():
    new = changed(PidGains(), {"position.kp": "1e1", "heading": {"kd": 1}}, "here")
    assert flatten(new) == flatten(PidGains()) | {"position.kp": 10, "heading.kd": 1}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"position.kp": -1}, "position.kp is -1: should be greater"),
        ({"position.kp": float("nan")}, "position.kp is nan"),
        ({"position.kp": True}, "should be a number"),
        ({"position.kpp": 1}, "did you mean 'kp'"),
        ({"position": 3}, "should be a group"),
    ],
)
def test_a_wrong_parameter_is_explained(changes, message):
    with pytest.raises(InputError, match=f"here: .*{message}"):
        changed(PidGains(), changes, "here")
