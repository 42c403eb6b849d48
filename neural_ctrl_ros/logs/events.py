"""The JSON on `controller_events` and `law_state`, checked: anyone may publish anything there."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, model_validator
from pydantic_core import from_json

from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import Settings, validated

MAX_CHARACTERS = 1_000_000
_Number = Annotated[float, Field(gt=-1e12, lt=1e12)]
_Measured = Annotated[float, Field(allow_inf_nan=True)]
_NEEDS = {  # by the kind of event, or of fault
    "parameters": {"changes"},
    "started": {"pose"},
    "jump": {"pose"},
    "trajectory": {"start"},
    "goal": {"start", "knot"},
    "nudge": {"velocity"},
    "blocked": {"since"},
}


class _Content(Settings):
    """A later version may say more."""

    model_config = ConfigDict(extra="ignore", strict=True)


class _Parameters(_Content):
    axes: str = ""
    twist_frame: str = ""


class _Data(_Content):
    """What readers use of an event's data."""

    controller: str = ""
    source: str = ""
    vehicle: dict[str, Any] = {}  # noqa: RUF012
    parameters: _Parameters = Field(default_factory=_Parameters)
    changes: _Parameters = Field(default_factory=_Parameters)
    engaged: bool = True
    fault: str = ""
    fence: dict[str, _Number] = {}  # noqa: RUF012
    start: _Number = 0.0
    since: float = Field(0.0, lt=1e12, allow_inf_nan=True)
    crc32: int | list[int] = 0
    pose: list[_Number] = Field([], min_length=4, max_length=4)
    velocity: list[_Number] = Field([], min_length=4, max_length=4)
    knot: list[_Number] = Field([], min_length=13, max_length=13)

    @model_validator(mode="before")
    @classmethod
    def _without_a_faults_pose(cls, data: Any) -> Any:
        """Only that of a jump is used, and another may be the very one that is not finite."""
        is_unused = isinstance(data, dict) and data.get("fault", "jump") != "jump"
        return {key: data[key] for key in data.keys() - {"pose"}} if is_unused else data


class _Event(_Content):
    time: _Number
    step: int = Field(ge=0, lt=2**62)
    kind: str
    message: str
    data: _Data

    @model_validator(mode="after")
    def _is_whole(self) -> "_Event":
        needed = _NEEDS.get(self.kind, set()) | _NEEDS.get(self.data.fault, set())
        if missing := needed - self.data.model_fields_set:
            raise ValueError(f"its data lacks {min(missing)}")
        return self


class _LawState(_Content):
    time: _Number
    values: dict[str, _Measured]


def parse_event(message: Any) -> Event:
    """Raises `InputError` if the message holds none."""
    content = _parsed(message.data, "an event")
    event = validated(_Event, content, "an event")
    return Event(event.time, event.step, event.kind, event.message, content["data"])


def event_in(message: Any) -> Event | None:
    """For a node, which a stray message must not end."""
    try:
        return parse_event(message)
    except InputError:
        return None


def parse_law_state(message: Any) -> tuple[float, dict[str, float]]:
    state = validated(_LawState, _parsed(message.data, "a law's state"), "a law's state")
    return state.time, state.values


def _parsed(text: str, source: str) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{source}: longer than the limit of {MAX_CHARACTERS:,} characters")
    try:
        return from_json(text)
    except ValueError as error:
        raise InputError(f"{source}: not JSON: {error}") from None
