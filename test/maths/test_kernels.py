import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from neural_ctrl_ros.controllers.pid import Pid
from neural_ctrl_ros.maths.kernels import compiled, component
from neural_ctrl_ros.maths.records import Record

TESTS = Path(__file__).parents[1]
CALLEE = """
from neural_ctrl_ros.maths.kernels import kernel
@kernel
def scale(x):
    return {} * x
"""
CALLER = """
import pathlib, sys
import callee
from neural_ctrl_ros.maths.kernels import compiled
def entry(x):
    return callee.scale(x)
if sys.argv[1:]:
    pathlib.Path(callee.__file__).write_text(sys.argv[1])
print(compiled(entry, 1.0)(1.0))
"""
CLOSED_LOOP = """
import sys, numpy
from marine_rig import Rig, silence
rig = Rig("dncs", {"authority": "limited"}, {"water.current": 0.2}, "bluerov2_heavy")
rig.loop.go_to((1, 1, -5.5, 2))
numpy.save(sys.argv[1], numpy.vstack([rig.run(1)[1], rig.run(0.3, silence)[1], rig.run(0.7)[1]]))
"""


@component
class Mixed(NamedTuple):
    clashing: float
    number: int

    def also_clashing(self):
        return self.clashing


@component
class Uniform(NamedTuple):
    also_clashing: float
    other: float

    def clashing(self):
        return self.other


def _sum_of_all(mixed, uniform):
    return mixed.also_clashing() + uniform.also_clashing + uniform.clashing()


def python(*arguments, **variables):
    path = os.pathsep.join([str(TESTS.parent), str(TESTS)])
    environment = os.environ | {"PYTHONPATH": path, "NUMBA_DISABLE_JIT": "0"} | variables
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


@pytest.mark.slow
def test_the_cache_notices_an_edit_to_a_callee_even_one_made_after_import(tmp_path):
    caller, cache = tmp_path / "caller.py", tmp_path / "cache"
    caller.write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(2))
    answers = [
        float(python(caller, *edit, NUMBA_CACHE_DIR=str(cache)).stdout)
        for edit in ([CALLEE.format(30)], [], [])
    ]
    assert answers == [2, 30, 30]
    assert len(list(cache.rglob("*.nbi"))) == 2


def test_compiled_and_interpreted_steps_agree(tmp_path, monkeypatch):
    python("-c", CLOSED_LOOP, tmp_path / "interpreted.npy", NUMBA_DISABLE_JIT="1")
    monkeypatch.setattr(sys, "argv", ["", tmp_path / "compiled.npy"])
    exec(CLOSED_LOOP)
    fast = np.load(tmp_path / "compiled.npy")
    assert np.abs(fast).max() > 5
    np.testing.assert_allclose(np.load(tmp_path / "interpreted.npy"), fast, atol=1e-8)


def test_a_node_that_compiles_nothing_does_not_load_numba():
    nodes = "neural_ctrl_ros.nodes.recorder, neural_ctrl_ros.nodes.ardusub_bridge"
    assert python("-c", f"import sys, {nodes}; print('numba' in sys.modules)").stdout == "False\n"


def test_two_components_may_not_share_a_name():
    with pytest.raises(TypeError, match="already has a component Pid"):
        component(NamedTuple(Pid.__name__, [("gain", float)]))


def test_a_field_may_be_named_like_another_components_method():
    mixed, uniform = Mixed(2.0, 1), Uniform(3.0, 1.0)
    assert compiled(_sum_of_all, mixed, uniform)(mixed, uniform) == 2.0 + 3.0 + 1.0


def test_the_same_code_defined_again_is_loaded_once():
    def define(factor):
        return compiled(lambda x: factor * x, 1.0)

    assert define(2) is define(2) and (define(2)(1.0), define(3)(1.0)) == (2, 3)


def test_a_record_refuses_a_name_that_numpy_would_hide():
    class Clashing(Record):
        size: float

    with pytest.raises(TypeError, match="rename the field"):
        Clashing()
