"""The pre-flight checks, after the fact."""

from dataclasses import replace
from pathlib import Path

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.checks.odometry import Heard, needs_of
from neural_ctrl_ros.checks.signals import check_signals
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.reading import read_log


def check_log(path: Path, options: LogOptions) -> list[Check]:
    log = read_log(path, replace(options, twist_frame="body"))  # as recorded, not as repaired
    stamps, received = (log.odometry.times, None) if log.arrivals is None else log.arrivals.T
    derived = log.sources.get("velocity", "").startswith("differences")
    heard = Heard(log.odometry, stamps, received, log.frames, has_twist=not derived)
    return check_signals(heard, needs_of(log.events, log.vehicle, options.twist_frame))
