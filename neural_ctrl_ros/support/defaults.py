"""What several declarations of a parameter share."""

from typing import Any

from neural_ctrl_ros.support.settings import Settings, parameter

SEED_RANGE = (0, 2**31 - 1)
VEHICLE = "a shipped vehicle, or the path of a vehicle file"


def redeclared(base: type[Settings], name: str, default: Any, meaning: str = "") -> Any:
    """The parameter of `base` with another default, and another meaning if one is given."""
    field = base.model_fields[name]
    extra: Any = field.json_schema_extra
    meaning = meaning or field.description or ""
    return parameter(default, meaning, extra["unit"], extra["within"], tune=extra["tune"])
