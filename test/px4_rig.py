"""A multirotor under the stand-in or the real PX4, as a ground station sees it."""

import json
import math
import os

import pytest
from transforms3d.quaternions import rotate_vector

from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.px4.flight import open_flight
from neural_ctrl_ros.bridges.px4.modes import FlightMode, mode_name
from neural_ctrl_ros.bridges.rehearsal import STAND_IN, RehearsalSettings

HOLD, LAND, OFFBOARD = FlightMode.HOLD, FlightMode.LAND, FlightMode.OFFBOARD
FIRMWARE = pytest.param(
    os.getenv("PX4_SITL"),
    id="firmware",
    marks=pytest.mark.skipif(
        not os.getenv("PX4_SITL"), reason="set PX4_SITL to build/px4_sitl_default/bin/px4"
    ),
)
AUTOPILOTS = [STAND_IN, FIRMWARE]


def flight_on(sitl, bridge={}, **changes):
    settings = RehearsalSettings(
        vehicle="x500", sitl=sitl, scenario="quad_figure_eight", seed=2, changes=json.dumps(changes)
    )
    return open_flight(settings, bridge)


def lean(flight):
    x, y, z, yaw = flight.loop.pose
    z += 1.7 - flight.rehearsal.truth[2]  # on GPS, PX4's zero may be a metre off the ground
    flight.loop.go_to([x - math.copysign(2, x), y, z, yaw])
    assert flight.run(2, lambda: target_tilt(flight) > 0.05)


def mode(flight):
    return flight.rehearsal.ground_station.latest["HEARTBEAT"].custom_mode


def target_tilt(flight):
    q = flight.rehearsal.ground_station.latest["ATTITUDE_TARGET"].q
    return math.acos(min(rotate_vector([0, 0, 1], q)[2], 1))


def watch(flight, seconds, until=bool, meanwhile=bool):
    """As a pilot's ground station sees it, whatever has become of the bridge. The time, or inf."""
    began = flight.rehearsal.time
    while flight.rehearsal.time - began < seconds:
        flight.rehearsal.ground_station.command(mavlink.MAV_CMD_REQUEST_MESSAGE, 0)
        meanwhile()
        if flight.run(0.018, until):
            return flight.rehearsal.time - began
    return math.inf


def expect_safe(flight, fault, safe_mode, within, meanwhile=bool, since=None):
    began = since or flight.rehearsal.time
    watch(flight, within, lambda: mode(flight) != OFFBOARD, meanwhile)
    taken = flight.rehearsal.time - began
    print(f"{fault}: {mode_name(mode(flight))} after {taken:.2f} s")
    assert mode(flight) == safe_mode
    assert taken < within


def expect_it_stays_off(flight, cause, meanwhile=bool):
    """With link, bridge and controller all back."""
    flight.bridge_lives = flight.controller_lives = flight.rehearsal.connected = True
    assert watch(flight, 0.8, lambda: mode(flight) == OFFBOARD, meanwhile) == math.inf
    assert not flight.bridge.engaged
    assert cause in flight.bridge.fault
    assert flight.rehearsal.truth[2] > 0.8


def spy(monkeypatch, flight):
    """Every message that reaches PX4."""
    heard, parser = [], mavlink.MAVLink(None)
    autopilot = flight.rehearsal.autopilot
    send = autopilot.send

    def listen(data):
        heard.extend(parser.parse_buffer(data))
        send(data)

    monkeypatch.setattr(autopilot, "send", listen)
    return heard


def lose_command(monkeypatch, flight, lost):
    send = flight.bridge.autopilot.send_command
    monkeypatch.setattr(
        flight.bridge.autopilot,
        "send_command",
        lambda command, *values, **more: command == lost or send(command, *values, **more),
    )


def failing(flight):
    return {row.check: row.detail for row in flight.bridge.checks() if not row.ok}
