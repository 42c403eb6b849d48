import math

import pytest

from neural_ctrl_ros.bridges.motion_capture import MotionCaptureSettings
from neural_ctrl_ros.bridges.outside_navigation import OutsideNavigation


class Source:
    def __init__(self):
        self.time = 100.0
        self.outside = OutsideNavigation(MotionCaptureSettings(), lambda: self.time)

    def send(self, stamp, size=13, changes={}):
        """Eastwards at 1 m/s."""
        self.time += 0.02
        seen = [self.time, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0][:size]
        return self.outside.accept(stamp, [changes.get(i, value) for i, value in enumerate(seen)])


@pytest.mark.parametrize("size", [7, 13])
def test_a_stamp_on_our_clock_is_kept_and_any_other_is_replaced(size):
    source = Source()
    assert source.send(100.01, size)[0] == 100.01
    for stamp in (3.0, 3.02, 1e6):
        assert source.send(stamp, size)[0] == source.time


@pytest.mark.parametrize("size", [7, 13])
def test_a_stuck_stamp_never_comes_to_pass_for_another_clock(size):
    source = Source()
    assert source.send(100.0, size)
    assert not any(source.send(100.0, size) for _ in range(200))
    assert "stamp" in source.outside.problem
    assert source.send(source.time, size)


@pytest.mark.parametrize(
    ("changes", "problem"),
    [({8: math.nan}, "not finite"), ({3: 0.0}, "unit length"), ({0: 5.0}, "frozen")],
)
def test_bad_odometry_is_not_passed_on(changes, problem):
    source = Source()
    source.send(source.time, changes=changes)
    assert source.send(source.time, changes=changes) is None
    assert problem in source.outside.problem
