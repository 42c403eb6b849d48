import os
import sys
from importlib import import_module

import pytest

from neural_ctrl_ros.maths.fingerprint import fingerprint

TABLE = """
import enum
import numpy as np
GAIN = 2.0
BY_ATTRIBUTE = 3.0
WEIGHTS = np.zeros(2000)
UNUSED = 4.0
class Mode(enum.IntEnum):
    SLOW = 1
    FAST = 5
"""
LAW = """
from math import sin as wave
from typing import NamedTuple
import numba
import table
from table import GAIN, WEIGHTS, Mode
from neural_ctrl_ros.maths.kernels import kernel, mark

class Pair(NamedTuple):
    left: float
    right: float = 6.0
    def stretch(self):
        return 7 * self.left
    def python_only(self):
        return 8
mark(Pair.stretch)

def scaling(k):
    return kernel(lambda x: k * x)
first, second = scaling(9), scaling(10)

@kernel
def callee(x, offset=11.0):
    return x - offset  # a comment

@kernel
def entry(x):
    total = GAIN + table.BY_ATTRIBUTE + WEIGHTS[1000] + Mode.FAST + wave(x)
    return total + Pair(x).stretch() + first(x) - second(x) + callee(x)
"""
OVERLOAD = """
from numba.extending import overload
def helper(x): ...
@overload(helper)
def compiled_helper(x):
    return lambda x: 12 * x
entry = kernel(lambda x: helper(x))
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(old="", new="", more=""):
        for name, text in (("table", TABLE), ("law", LAW + more)):
            (tmp_path / f"{name}.py").write_text(text.replace(old, new))
            os.utime(tmp_path / f"{name}.py", (1e9, 1e9))
            sys.modules.pop(name, None)
        return import_module("law")

    yield load
    del sys.modules["table"], sys.modules["law"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("GAIN = 2.0", "GAIN = 2.5"),
        ("GAIN = 2.0", "GAIN = 2"),
        ("BY_ATTRIBUTE = 3.0", "BY_ATTRIBUTE = 3.5"),
        ("np.zeros(2000)", "np.zeros(2000); WEIGHTS[1000] = 1"),
        ("FAST = 5", "FAST = 6"),
        ("import sin", "import cos"),
        ("right: float = 6.0", "right: float = 6.5"),
        ("7 * self.left", "7 * self.right"),
        ("first, second =", "second, first ="),
        ("offset=11.0", "offset=11.5"),
        ("x - offset", "x + offset"),
    ],
)
def test_whatever_changes_the_result_changes_the_fingerprint(load, old, new):
    assert fingerprint([load().entry]) != fingerprint([load(old, new).entry])


@pytest.mark.parametrize(
    ("old", "new"),
    [("a comment", "another\n\n"), ("UNUSED = 4.0", "UNUSED = 4.5"), ("return 8", "return 8.5")],
)
def test_what_is_never_compiled_leaves_it_alone(load, old, new):
    assert fingerprint([load().entry]) == fingerprint([load(old, new).entry])


def test_it_sees_into_a_users_own_overload(load):
    before, again = (fingerprint([load(more=OVERLOAD).entry]) for _ in range(2))
    assert before == again != fingerprint([load("12 * x", "13 * x", OVERLOAD).entry])


def test_a_constant_that_changes_within_a_process_is_never_cached_under_either_value(load):
    fresh = fingerprint([load("BY_ATTRIBUTE = 3.0", "BY_ATTRIBUTE = 3.5").entry])
    law = load()
    before = fingerprint([law.entry])
    law.table.BY_ATTRIBUTE = 3.5
    assert fingerprint([law.entry]) not in (before, fresh)
