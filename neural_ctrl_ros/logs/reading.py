"""Any log, as a `Log`."""

from dataclasses import replace
from pathlib import Path

from neural_ctrl_ros.logs.bag_reader import read_bag
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.signals.log import Log
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

__all__ = ["LogOptions", "read_log"]


def read_log(path: Path | str, options: LogOptions = LogOptions()) -> Log:  # noqa: B008
    """The file is never changed. What was left out or assumed is among the log's `warnings`."""
    path = Path(path).expanduser()
    folder = path / "bag" if (path / "bag").is_dir() else path
    log = replace(read_bag(folder, options.namespace, options.pass_number), name=path.name)
    return replace(log, vehicle=load_vehicle(options.vehicle)) if options.vehicle else log
