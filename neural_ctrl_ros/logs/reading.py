"""Any log, as a `Log`. Each format's libraries are loaded only when a file needs them."""

import re
from importlib import import_module
from pathlib import Path

from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.signals.log import Log
from neural_ctrl_ros.support.errors import InputError

__all__ = ["LogOptions", "log_at", "read_log"]

_BAG, _TLOG = "bag_reader:read_any_bag", "autopilots.tlog:read_tlog"
_CSV = "csv_reader:read_csv"
_BY_OPENING = {
    rb"\x89MCAP|SQLite format 3|\x28\xb5\x2f\xfd|#ROSBAG": _BAG,
    rb"ULog\x01\x12\x35": "autopilots.ulog:read_ulog",
    rb"\xa3\x95\x80": "autopilots.dataflash:read_dataflash",
    rb"\x00[\x00-\x0f].{6}[\xfd\xfe]": _TLOG,
}
_BY_SUFFIX = {".tlog": _TLOG, **dict.fromkeys((".csv", ".tsv", ".txt", ".dat"), _CSV)}
_FORMATS = "a ROS 2 bag (a folder, .mcap or .db3), or a .bag, .tlog, .BIN, .ulg or .csv file"


def read_log(path: Path | str, options: LogOptions = LogOptions()) -> Log:  # noqa: B008
    """The file is never changed. What was left out or assumed is among the log's `warnings`."""
    path = log_at(path)
    reader = _BAG if path.is_dir() else _reader_of(path, options)
    if options.mapping and reader != _CSV:
        raise InputError(f"{path}: is not a CSV file: leave out --mapping")
    module, _, function = reader.partition(":")
    return getattr(import_module(f"{__package__}.{module}"), function)(path, options)


def log_at(path: Path | str) -> Path:
    """A run's folder, and a bag's metadata.yaml, stand for the bag."""
    path = Path(path).expanduser()
    path = path.parent if path.name == "metadata.yaml" else path
    return path / "bag" if (path / "bag").is_dir() else path


def _reader_of(path: Path, options: LogOptions) -> str:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file or folder: name {_FORMATS}")
    try:
        with path.open("rb") as file:
            opening = file.read(16)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if not opening:
        raise InputError(f"{path}: is empty: name {_FORMATS}")
    for pattern, reader in _BY_OPENING.items():
        if re.match(pattern, opening, re.DOTALL):
            return reader
    if by_suffix := _BY_SUFFIX.get(path.suffix.lower(), _CSV if options.mapping else ""):
        return by_suffix
    raise InputError(f"{path}: is of no known format, or its start is damaged: name {_FORMATS}")
