"""The model file. Parameters are stored by name, and one that is absent takes the file's value."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.archive import MAX_BYTES, damaged, pack, unpack
from neural_ctrl_ros.models.forward import ForwardModel, nominal_model
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import read_bytes, write_atomically
from neural_ctrl_ros.vehicles.vehicle import Vehicle

FORMAT = 1
_LARGEST_WEIGHT, _LARGEST_DEVIATION = 1e3, 1e100
_LAW = "law."


def save_model(path: str | Path, model: ForwardModel) -> None:
    try:
        write_atomically(Path(path).expanduser(), pack(*encode(model)))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def load_model(path: str | Path, vehicle: Vehicle) -> ForwardModel:
    header, arrays = unpack(read_bytes(Path(path).expanduser(), MAX_BYTES), str(path))
    return decode(header, arrays, vehicle, str(path))


def encode(model: ForwardModel) -> tuple[dict[str, Any], dict[str, Array]]:
    parameters = {
        p.name: {
            "value": model.values[p.name],
            "deviation": model.deviations[p.name],
            "unit": p.unit,
        }
        for p in model.physics.parameters
    }
    header = {"format": FORMAT, "vehicle": model.vehicle.name, "parameters": parameters}
    weights = {_LAW + name: array for name, array in model.weights.items()}
    arrays = {"hidden": model.hidden, "output": model.output} | weights
    return header | {"trainer": model.trainer}, arrays


def decode(header: Any, arrays: dict[str, Array], vehicle: Vehicle, source: str) -> ForwardModel:
    try:
        nominal = _nominal_for(header, vehicle, source)
        stored = header["parameters"].items()
        values = nominal.values | {name: float(entry["value"]) for name, entry in stored}
        deviations = nominal.deviations | {
            name: float(entry["deviation"]) for name, entry in stored
        }
        hidden = arrays["hidden"].reshape(nominal.hidden.shape)
        output = arrays["output"].reshape(nominal.output.shape)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise damaged(source) from None
    if extra := sorted(values.keys() - nominal.values.keys()):
        raise damaged(source, f"{vehicle.name} has no parameter {extra[0]!r:.60}")
    for p in nominal.physics.parameters:
        if not p.lowest <= values[p.name] <= p.highest:
            allowed = f"this vehicle file allows {p.lowest:.3g} to {p.highest:.3g}"
            raise damaged(source, f"{p.name} is {values[p.name]:.3g}, and {allowed}")
        if not 0 < deviations[p.name] < _LARGEST_DEVIATION:
            raise damaged(source, f"the deviation of {p.name} is {deviations[p.name]}")
    if max(np.abs(hidden).max(), np.abs(output).max()) > _LARGEST_WEIGHT:
        raise damaged(source, f"a weight is larger than {_LARGEST_WEIGHT:g}")
    return replace(
        nominal,
        values=values,
        deviations=deviations,
        hidden=hidden,
        output=output,
        trainer=str(header.get("trainer", "")),
        weights={k.removeprefix(_LAW): v for k, v in arrays.items() if k.startswith(_LAW)},
    )


def _nominal_for(header: Any, vehicle: Vehicle, source: str) -> ForwardModel:
    if not isinstance(header["format"], int) or not 0 < header["format"] < 1000:
        raise damaged(source)
    if header["format"] > FORMAT:
        raise InputError(
            f"{source}: format {header['format']} is newer than this version's {FORMAT}: "
            "upgrade neural_ctrl_ros"
        )
    nominal = nominal_model(vehicle)
    if header["vehicle"] != vehicle.name or nominal is None:
        raise InputError(
            f"{source}: learned for the vehicle {header['vehicle']!r:.60}, not for "
            f"'{vehicle.name}': use that vehicle's file, or start without a model"
        )
    return nominal
