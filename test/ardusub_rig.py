"""A ROV under the stand-in or the real ArduSub, dived by its pilot, on simulated time."""

import os

import numpy as np
import pytest

from neural_ctrl_ros.bridges.ardusub.bridge import ArduSubBridge
from neural_ctrl_ros.bridges.ardusub.rehearsal import SubRehearsal
from neural_ctrl_ros.bridges.ardusub.settings import MANUAL, ArduSubSettings
from neural_ctrl_ros.bridges.closed_loop import ClosedLoop
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.port import free_port
from neural_ctrl_ros.bridges.rehearsal import STAND_IN, RehearsalSettings
from neural_ctrl_ros.loop.control_loop import ControlLoop

SITL = os.getenv("ARDUSUB_SITL")
NO_SITL = pytest.mark.skipif(not SITL, reason="set ARDUSUB_SITL to the path of a built ardusub")
AUTOPILOTS = [STAND_IN, pytest.param(SITL, marks=NO_SITL, id="firmware")]
CALM = '{"water.current": 0, "water.turbulence": 0, "plant.buoyancy": 3}'


class Dive(ClosedLoop):
    def __init__(
        self, sitl, vehicle="bluerov2", parameters={}, tries_axes=True, dvl=True, **settings
    ):
        port = free_port()
        world = RehearsalSettings(sitl=sitl, vehicle=vehicle, port=port, changes=CALM)
        rehearsal = SubRehearsal(world, parameters)
        self.settings = {"connection": f"udpin:127.0.0.1:{port}"} | settings
        self.pilot, self.truth, self.rehearsal = rehearsal.pilot, rehearsal.truth, rehearsal
        self.loop = ControlLoop(vehicle, "pid")
        super().__init__(rehearsal, self._new_bridge(), self.loop)
        self.pilot.tries_axes, self.pilot.needs_position = tries_axes, dvl
        self.navigation_lives = dvl
        if not self.run(150, lambda: self.pilot.done):
            self.close()
            pytest.fail(f"no dive: {self.pilot.texts}")
        self.run(1.2)

    def close(self):
        self.bridge.close()
        self.rehearsal.close()

    def renew(self, **settings):
        """A new bridge, as after a restart, on a vehicle that is armed in MANUAL."""
        self.settings |= {"signs": self.signs_code() or self.settings.get("signs", "")}
        self.bridge.close()
        self.bridge, pilot = self._new_bridge(**settings), self.pilot
        self.loop.reset()
        self.bridge_lives = self.controller_lives = pilot.connected = pilot.has_joystick = True
        pilot.sticks, pilot.buttons = dict.fromkeys(pilot.sticks, 0), 0
        self.run(1.1)
        pilot.command(mavlink.MAV_CMD_DO_SET_MODE, 1, MANUAL)
        pilot.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)
        assert self.run(30, lambda: not self.failed()), self.failed()

    def signs_code(self):
        return next((n.partition(":=")[2] for n in self.notices if "bridge.signs" in n), "")

    def failed(self):
        self.run(0.1)
        return {
            row.check: row.detail for row in self.bridge.checks() if not row.ok and row.critical
        }

    def engage(self):
        job = self.finish(self.bridge.engage(True))
        assert job.ok, job.message
        self.run(0.5)

    def push(self):
        """Engaged, and with thrust on."""
        self.engage()
        self.loop.go_to(self.loop.pose + np.array([0, 0, 0.5 if self.truth[2] < -2 else -0.5, 0]))
        self.run(0.6)
        assert self.run(0.1, lambda: not self.is_neutral())

    def is_neutral(self):
        return set(self.rehearsal.plant.pulses) == {1500}

    def time_to_neutral(self, limit):
        began = last_thrust = self.rehearsal.time
        while self.rehearsal.time < began + limit + 0.7:
            self.advance()
            last_thrust = last_thrust if self.is_neutral() else self.rehearsal.time
        print(f"neutral after {last_thrust - began:.2f} s")
        assert last_thrust - began < limit

    def _new_bridge(self, **settings):
        settings = ArduSubSettings(**self.settings | settings)
        return ArduSubBridge(self.loop.vehicle, settings, lambda: self.rehearsal.time)
