"""The rows of a pre-flight check, and which of them forbid driving."""

from collections.abc import Iterable
from typing import NamedTuple

from neural_ctrl_ros.bridges.jobs import Refusal


class Check(NamedTuple):
    check: str
    ok: bool
    detail: str  # what was found and, if it is not ok, what to do
    critical: bool = True  # whether a failure forbids engaging


def blocking(rows: Iterable[Check]) -> list[Check]:
    return [row for row in rows if row.critical and not row.ok]


def require(rows: Iterable[Check]) -> None:
    if failed := blocking(rows):
        raise Refusal("; ".join(f"{row.check}: {row.detail}" for row in failed))
