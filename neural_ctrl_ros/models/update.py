"""What the imaginary world hands to the control loop after each round of training."""

from dataclasses import dataclass, field
from typing import Any

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.archive import damaged, pack, unpack
from neural_ctrl_ros.models.file import decode, encode
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.vehicles.vehicle import Vehicle

HORIZON = 1.0  # s; how long the model runs on its own outputs
_SOURCE = "update"
_WEIGHT = "weight."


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
        header, arrays = unpack(data, _SOURCE)
        try:
            summary, model = header["summary"], header["model"]
            stamps = float(summary["time"]), float(header["due"]), float(header["next_due"])
            report = {name: summary[name] for name in ("status", "nominal_error", "model_error")}
            findings = tuple(summary["findings"])
        except (KeyError, TypeError, ValueError):
            raise damaged(_SOURCE) from None
        return cls(
            *stamps,
            None if model is None else decode(model, arrays, vehicle, _SOURCE),
            {k.removeprefix(_WEIGHT): v for k, v in arrays.items() if k.startswith(_WEIGHT)},
            findings=findings,
            **report,
        )

    @staticmethod
    def summary_from_bytes(data: bytes) -> dict[str, Any]:
        try:
            return dict(unpack(data, _SOURCE)[0]["summary"])
        except (KeyError, TypeError, ValueError):
            raise damaged(_SOURCE) from None
