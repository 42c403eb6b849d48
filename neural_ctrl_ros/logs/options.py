"""How to read a log. Each field is also an option of the commands that read logs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class LogOptions:
    vehicle: str = ""  # a shipped name or a file; by default the one that the log names, if any
    state: str = ""  # the topic or message of each signal, where the log has several
    reference: str = ""
    commands: str = ""
    mapping: Path | None = None  # for a CSV file
    start: float | None = None  # s, on the report's time axis
    end: float | None = None
    namespace: str | None = None
    pass_number: int | None = None  # from 1, where time goes back; by default the longest
    clock: Literal["auto", "header", "received"] = "auto"  # which stamps of a bag
    twist_frame: Literal["body", "world"] = "body"  # of a bag's odometry
    hover_thrust: float | None = None  # PX4's, from 0 to 1; by default from the log
    thrust_curve: float | None = None  # as px4_bridge's parameter of that name
