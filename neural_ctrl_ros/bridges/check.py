"""One row of a pre-flight check."""

from typing import NamedTuple


class Check(NamedTuple):
    check: str
    ok: bool
    detail: str  # what was found and, if it is not ok, what to do
    critical: bool = True  # whether a failure forbids engaging
