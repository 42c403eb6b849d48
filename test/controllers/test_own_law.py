"""A user's law: found by file or entry point, and replaced by the baseline when it fails."""

import _thread
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from marine_rig import Rig

from neural_ctrl_ros.controllers.registry import controller_names
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.support.errors import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
LAST_LINE = "        demand[:] = now.feedforward"
PATIENT = {"supervisor.max_law_time": 30}


def edited(tmp_path, example, old, new):
    text = (EXAMPLES / example).read_text()
    assert old in text
    (tmp_path / example).write_text(text.replace(old, new))
    return str(tmp_path / example)


def misbehaving(tmp_path, statement):
    """The plain example, which does `statement` from one second on."""
    new = f"        if now.time > 1:\n            {statement}\n            return\n{LAST_LINE}"
    return edited(tmp_path, "python_law.py", LAST_LINE, new)


@pytest.mark.parametrize("example", ["python_law.py", "compiled_law.py"])
def test_the_examples_track_the_helix(example):
    scenario = load_scenario("rov_helix", changes={"duration": 30})
    figures = simulate(scenario, "bluerov2", str(EXAMPLES / example), 1, PATIENT).metrics
    assert figures["fallbacks"] == 0 and figures["rms_position_m"] < 0.05


def test_a_law_is_found_by_entry_point(tmp_path, monkeypatch):
    (tmp_path / "acme_law.py").write_text((EXAMPLES / "python_law.py").read_text())
    (info := tmp_path / "acme-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[neural_ctrl_ros.controllers]\nacme = acme_law:CONTROLLER\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert "acme" in controller_names()
    rig = Rig("acme", PATIENT)
    rig.loop.set_parameters({"pole": 0.8})
    rig.loop.go_to((0.5, 0, -5, 0))
    rig.run(12)
    assert rig.distance_to((0.5, 0, -5)) < 0.03 and not rig.faults()


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("raise KeyError('solver')", "it raised KeyError('solver')"),
        ("raise SystemExit", "it raised SystemExit()"),
        ("demand[:] = (0, np.nan, 0, 0)", "not finite"),
        ("demand[:] = 1e300", "not finite"),
        ("pass", "not finite"),
    ],
)
def test_the_baseline_takes_over_from_a_failing_law(tmp_path, statement, cause):
    rig = Rig(misbehaving(tmp_path, statement), PATIENT)
    rig.loop.go_to((1, 0, -5, 0))
    _, wrenches = rig.run(12)
    assert rig.faults() == [("fallback", "law_failed")] and cause in rig.loop.cause
    assert np.abs(wrenches).max() < 25 and rig.distance_to((1, 0, -5)) < 0.03


def test_the_baseline_takes_over_from_a_hanging_law(tmp_path):
    rig = Rig(misbehaving(tmp_path, "RELEASE.wait()"), PATIENT)
    sys.modules["neural_ctrl_law_python_law"].RELEASE = release = threading.Event()
    rig.run(0.98)
    rig.loop.set_parameters({"supervisor.max_law_time": 0.05})
    rig.run(5)
    release.set()
    assert rig.faults() == [("fallback", "law_failed")] and "overran" in rig.loop.cause
    assert rig.distance_to((0, 0, -5)) < 0.05


def test_ctrl_c_is_not_lost_while_the_loop_waits_for_a_law(tmp_path):
    rig = Rig(misbehaving(tmp_path, "INTERRUPT()"), PATIENT)
    sys.modules["neural_ctrl_law_python_law"].INTERRUPT = _thread.interrupt_main
    with pytest.raises(KeyboardInterrupt):
        rig.run(2)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_compiled_law_that_raises_does_not_repeat_its_last_demand(tmp_path):
    line = "        gains, bias ="
    Rig(edited(tmp_path, "compiled_law.py", line, line))  # an edit must count in the same process
    rig = Rig(edited(tmp_path, "compiled_law.py", line, f"        assert now.time < 1\n{line}"))
    rig.run(2)
    assert rig.loop.mode == Mode.FALLBACK and "raised" in rig.loop.cause


def test_a_runaway_law_is_stopped_within_a_metre(tmp_path):
    rig = Rig(misbehaving(tmp_path, "demand[:] = (50, 0, 0, 0)"), PATIENT)
    states, _ = rig.run(15)
    assert rig.interventions()[0] == ("fallback", "runaway")
    assert np.abs(states[:, 0]).max() < 1.0 and np.linalg.norm(rig.truth[7:10]) < 0.05
    rig.loop.engage(False)
    rig.loop.engage(True)
    assert rig.loop.mode == Mode.FALLBACK and "drives away" in rig.loop.cause


def test_optional_methods_may_fail_too(tmp_path):
    methods = (
        "    def prepare(self, vehicle):\n        assert self.gains.pole < 5, 'too fast'\n"
        "    def learned(self):\n        raise OSError\n"
    )
    law = edited(tmp_path, "python_law.py", "    def reset", f"{methods}    def reset")
    loop = ControlLoop("bluerov2", law)
    with pytest.raises(InputError, match="too fast"):
        loop.set_parameters({"pole": 9})
    assert loop.settings.pole == 1
    assert loop.learned() == {} and loop.mode == Mode.FALLBACK and "learned raised" in loop.cause


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import numpy as np", "import no_such_module", "cannot be loaded"),
        ("CONTROLLER =", "OTHER =", "should define CONTROLLER"),
        ('("marine",)', '("multirotor",)', "cannot drive bluerov2"),
        ("    pole: float", "    axes: float", "the wrapper has a parameter 'axes'"),
        ("np.zeros(4)", "1 / 0", "cannot be built"),
    ],
)
def test_a_broken_law_is_explained(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        ControlLoop("bluerov2", edited(tmp_path, "python_law.py", old, new))
