"""Any log, as a `Script`."""

from pathlib import Path

from neural_ctrl_ros.logs.inputs.inferred import inferred_script
from neural_ctrl_ros.logs.inputs.recorded import recorded_script
from neural_ctrl_ros.logs.inputs.script import Script
from neural_ctrl_ros.logs.inputs.traffic import Traffic
from neural_ctrl_ros.logs.reading import LogOptions, log_at, read_log
from neural_ctrl_ros.support.errors import InputError


def read_script(path: Path | str, options: LogOptions = LogOptions()) -> Script:  # noqa: B008
    """A bag of our controller gives its very steps, unless `options` pick other signals."""
    log = read_log(path, options)
    if log.vehicle is None:
        raise InputError(
            f"{path}: does not name its vehicle: give --vehicle (for a stack, vehicle:=)"
        )
    if log.controller and not (options.state or options.reference or options.commands):
        namespace = log.sources["state"].split()[0].rpartition("/")[0]
        traffic = Traffic(log_at(path), namespace)
        if len(traffic.steps.stamps) and len(traffic.odometry.stamps):
            return recorded_script(log, log.vehicle, traffic)
    return inferred_script(log, log.vehicle)
