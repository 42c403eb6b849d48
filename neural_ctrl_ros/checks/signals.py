"""Every check that needs only the odometry, for a live graph and a log alike."""

import numpy as np

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.checks.odometry import Heard, Needs
from neural_ctrl_ros.checks.states import check_estimate, check_frames, check_quaternions
from neural_ctrl_ros.checks.timing import check_clocks, check_gaps, check_latency, check_rate
from neural_ctrl_ros.checks.twist import check_twist


def check_signals(heard: Heard, needs: Needs) -> list[Check]:
    if len(heard.stamps) < 2:
        return [Check("rate", False, f"{len(heard.stamps)} odometry messages came", True)]
    if len(heard.states) < 2:
        return [check_clocks(heard)]
    with np.errstate(over="ignore", invalid="ignore"):  # the values may be anything
        return [
            check_rate(heard, needs),
            check_gaps(heard, needs),
            check_clocks(heard),
            check_latency(heard, needs),
            check_frames(heard),
            check_quaternions(heard),
            check_estimate(heard, needs),
            check_twist(heard, needs),
        ]
