"""What our controller says about itself in a bag."""

from dataclasses import replace

import numpy as np

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.assembly import switch
from neural_ctrl_ros.logs.bags.contents import BagContents
from neural_ctrl_ros.signals.log import Event, Series
from neural_ctrl_ros.support.errors import InputError, suggestion

EVENTS = f"/{topics.CONTROLLER_EVENTS.name}"
_AFTER = 1e-4  # s; an event has the stamp of the last step before it


def namespace_of(bag: BagContents) -> str | None:
    """Without its last slash. None if no controller was recorded and none is named."""
    found = [n.removesuffix(EVENTS) for n, notes in bag.all_notes.items() if notes and EVENTS in n]
    wanted, state = bag.options.namespace, f"/{bag.options.state.strip('/')}".rpartition("/")[0]
    if wanted is None:
        if len(found) > 1 and not (bag.options.state and state in found):
            names = ", ".join(name or "/" for name in found)
            raise InputError(f"{bag.path}: has several namespaces: give --namespace one of {names}")
        return state if len(found) > 1 else next(iter(found), None)
    chosen = f"/{wanted.strip('/')}".rstrip("/")
    if not any(name.startswith(f"{chosen}/") for name in bag.types):
        known = {name.rpartition("/")[0] or "/" for name in bag.types}
        raise InputError(f"{bag.path}: no namespace '{chosen}': {suggestion(chosen, known)}")
    return chosen


def configuration_of(bag: BagContents, namespace: str) -> Event | None:
    """The last one before the end of the pass."""
    found = [
        event
        for place, event in bag.all_notes[namespace + EVENTS]
        if event.kind in topics.CONFIGURATIONS and place < bag.end
    ]
    if not found or not {"vehicle", "controller"} <= found[-1].data.keys():
        return None
    if any(event.message != found[-1].message for event in found):
        bag.warn(f"configured more than once: shown as {found[-1].message}")
    originals = [event for event in found if event.kind == "configured"]
    return originals[-1] if originals else replace(found[0], kind="configured")


def engagement_of(events: list[Event]) -> Series:
    """When the controller's commands reached the vehicle."""
    times, on = [-np.inf], [True]
    for event in events:
        if event.kind in ("engaged", "disengaged", *topics.CONFIGURATIONS):
            times.append(max(times[-1], event.time + _AFTER) if len(on) > 1 else -np.inf)
            on.append(event.data.get("engaged", event.kind != "disengaged"))
    return switch(times, on)
