import json

import pytest
from conftest import ROOT
from ros_graph import neural_ctrl

from neural_ctrl_ros.cli.reference import reference
from neural_ctrl_ros.support.files import shipped


def test_list_names_what_is_installed(run):
    status, output, _ = run("list", "--json")
    names = {key: {item["name"] for item in items} for key, items in json.loads(output).items()}
    assert status == 0 and {"dncs", "pid", "pid_dob"} <= names["controllers"]
    assert {"bluerov2", "bluerov2_heavy"} <= names["vehicles"] and "rov_helix" in names["scenarios"]
    assert "rov_helix" in run("list")[1]


def test_sim_prints_one_json_value_and_obeys_seed_and_set(run):
    def error(*arguments):
        status, output, _ = run(
            "sim", "rov_helix", "--controller", "pid", "--duration", 20, "--json", *arguments
        )
        metrics = json.loads(output)
        assert status == 0 and metrics["simulated_s"] == 20 and metrics["wall_s"] > 0
        return metrics["rms_position_m"]

    assert error() == error("--seed", 0) != error("--seed", 1)
    assert error("--set", "position.kp=0.5", "--set", "position.ki=0.05") > 2 * error()


def test_sim_leaves_a_run_and_never_overwrites_one(run, tmp_path):
    arguments = ("sim", "rov_helix", "--duration", 15, "--out", tmp_path)
    status, output, _ = run(*arguments)
    assert status == 0 and str(tmp_path / "report.html") in output
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert files.keys() == {"report.html", "metrics.json", "model.npz", "run.yaml"}
    assert run(*arguments)[0] == 2
    assert files == {path.name: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("sim rov_helics", "unknown scenario 'rov_helics'"),
        ("sim rov_helix --vehicle bluerov", "unknown vehicle 'bluerov'"),
        ("sim rov_helix --controller dnsc", "unknown controller 'dnsc'"),
        ("sim rov_helix --set autority=full", "did you mean 'authority'"),
        ("sim rov_helix --set supervisor.max_tilt=-1", "supervisor.max_tilt"),
        ("sim rov_helix --set scenario.water.curent=0", "did you mean 'current'"),
        ("sim rov_helix --set scenario.path.speed=9", "slow the path down"),
        ("sim rov_helix --set learning", "name=value"),
        ("sim rov_helix --seed -1", "seed"),
        ("sim missing.yaml", "missing.yaml: cannot be read"),
        ("sim rov_helix --model missing.npz", "missing.npz"),
        ("up simm", "unknown stack 'simm'"),
        ("up sim vehicel:=bluerov2", "did you mean 'vehicle'"),
        ("up sim vehicle=bluerov2", "name:=value"),
        ("up sim duration:=soon", "duration"),
        ("up sim namespace:=2nd", "namespace"),
        ("up sim fence.y_max:=1", "leaves the fence"),
        ("up control learner.latency:=5", "shorter than period"),
        ("up sim learner.latency:=0", "lock-step needs 1.5"),
        ("up sim require_engage:=true", "realtime:=true"),
        ("up control authority:=total", "'shadow', 'limited' or 'full'"),
        ("up control scenario:=rov_helix", "unknown argument 'scenario'"),
        ("speed --only everything", "unknown part"),
        ("speed --vehicle x500", "go with --rate"),
        ("speed --rate 100", "takes --vehicle"),
        ("speed --rate nan --vehicle x500", "5 to 1000 Hz"),
        ("compile --vehicle x500 --controller dncs", "cannot drive x500"),
    ],
)
def test_bad_input_is_one_message_and_status_2(run, arguments, reason):
    status, output, errors = run(*arguments.split())
    assert (status, output) == (2, "") and errors.count("\n") == 1 and reason in errors


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("mass: 11.5", "mass: -11.5", "mass is -11.5"),
        ("mass: 11.5", "masss: 11.5", "did you mean 'mass'"),
        ("mass: 11.5", "mass: [11.5", "not valid YAML"),
        ("mass: 11.5", "", "'mass' is missing"),
    ],
)
def test_a_bad_file_is_named_with_its_field(run, tmp_path, old, new, reason):
    file = tmp_path / "mine.yaml"
    file.write_text(shipped("vehicles")["bluerov2"].read_text().replace(old, new))
    status, _, errors = run("sim", "rov_helix", "--vehicle", file)
    assert status == 2 and str(file) in errors and reason in errors


def test_help_has_examples_and_imports_nothing_heavy(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = neural_ctrl("--help")
    assert "Examples" in result.stdout and "typer" in result.stderr and "numpy" not in result.stderr


def test_the_reference_is_up_to_date():
    assert (ROOT / "docs/reference.md").read_text() == reference(), "run `make reference`"


@pytest.mark.slow
def test_speed_measures_each_part_but_the_benchmark(ros_domain):
    result = neural_ctrl("speed", "--json", "--only", "step,simulation,learner,lockstep,node,start")
    assert result.returncode == 0, result.stderr
    values = {timing["name"]: timing["value"] for timing in json.loads(result.stdout)}
    for name in (
        "step, dncs",
        "latency p99, bare node",
        "lock-step, sim stack",
        "memory, controller",
        "start, controller active",
    ):
        assert values[name] > 0
