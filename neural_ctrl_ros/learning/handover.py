"""A message on the `model` topic, as the controller takes it: live, or from a bag."""

from dataclasses import replace
from typing import Any
from zlib import crc32

from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.vehicles.vehicle import Vehicle


def update_in(message: Any, vehicle: Vehicle, law: str) -> Update:
    """Without the weights, if they were trained for another law."""
    update = Update.from_bytes(message.data.tobytes(), vehicle)
    is_foreign = any(entry.label != law for entry in message.layout.dim)
    return replace(update, weights={}) if is_foreign else update


def checksum_of(message: Any) -> int:
    """By which a `model` event names the messages that it handed over."""
    return crc32(message.data.tobytes())
