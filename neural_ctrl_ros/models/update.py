"""What the imaginary world hands to the control loop after each round of training."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import ConfigDict, Field, ValidationError

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.archive import damaged, pack, unpack
from neural_ctrl_ros.models.file import decode, encode
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.support.settings import Settings
from neural_ctrl_ros.vehicles.vehicle import Vehicle

HORIZON = 1.0  # s; how long the model runs on its own outputs
_SOURCE = "update"
_WEIGHT = "weight."
_Number = Annotated[float, Field(gt=-1e12, lt=1e12)]
_Error = Annotated[float, Field(ge=0)] | None


class _Summary(Settings):
    model_config = ConfigDict(extra="ignore", strict=True)

    time: _Number
    promoted: bool
    status: str
    horizon_s: _Number
    nominal_error: _Error
    model_error: _Error
    findings: list[str]


class _Header(Settings):
    model_config = _Summary.model_config

    summary: _Summary
    due: _Number
    next_due: _Number
    model: dict[str, Any] | None


@dataclass(frozen=True, eq=False)
class Update:
    time: float  # the stamp up to which data was used
    due: float  # the stamp from which it takes effect
    next_due: float  # no later update takes effect before this stamp
    model: ForwardModel | None = None  # None unless a candidate was promoted
    weights: dict[str, Array] = field(default_factory=dict)  # what a law's trainer promoted
    status: str = ""
    nominal_error: float | None = None  # velocity RMSE after `HORIZON` on held-out data, m/s
    model_error: float | None = None  # likewise, of the model in use after this round
    findings: tuple[str, ...] = ()

    @property
    def promoted(self) -> bool:
        return self.model is not None or bool(self.weights)

    def summary(self) -> dict[str, Any]:
        return {
            "time": self.time,
            "promoted": self.promoted,
            "status": self.status,
            "horizon_s": HORIZON,
            "nominal_error": self.nominal_error,
            "model_error": self.model_error,
            "findings": list(self.findings),
        }

    def to_bytes(self) -> bytes:
        model, arrays = (None, {}) if self.model is None else encode(self.model)
        header = {"summary": self.summary(), "due": self.due, "next_due": self.next_due}
        weights = {_WEIGHT + name: array for name, array in self.weights.items()}
        return pack(header | {"model": model}, arrays | weights)

    @classmethod
    def from_bytes(cls, data: bytes, vehicle: Vehicle) -> "Update":
        """Raises `InputError` if `data` is damaged, or holds a model for another vehicle."""
        header, arrays = _unpacked(data)
        summary = header.summary
        return cls(
            summary.time,
            header.due,
            header.next_due,
            None if header.model is None else decode(header.model, arrays, vehicle, _SOURCE),
            {k.removeprefix(_WEIGHT): v for k, v in arrays.items() if k.startswith(_WEIGHT)},
            summary.status,
            summary.nominal_error,
            summary.model_error,
            tuple(summary.findings),
        )

    @staticmethod
    def summary_from_bytes(data: bytes) -> dict[str, Any]:
        return _unpacked(data)[0].summary.model_dump()


def _unpacked(data: bytes) -> tuple[_Header, dict[str, Array]]:
    header, arrays = unpack(data, _SOURCE)
    try:
        return _Header.model_validate(header), arrays
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "header"
        raise damaged(_SOURCE, f"its {place} is wrong or missing") from None
