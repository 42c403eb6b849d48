"""A stand-in for the QBall 2: our plant, behind the on-board logic and a Stream block.

A plain position loop plays the stock controller. It is ours, and not a model of Quanser's.
"""

import numpy as np

from neural_ctrl_ros.bridges.frames import to_world
from neural_ctrl_ros.bridges.port import Port
from neural_ctrl_ros.bridges.qball.onboard import OnBoard, Setpoint, Signals
from neural_ctrl_ros.bridges.qball.protocol import ByteOrder, CommandFrame, encode, layout
from neural_ctrl_ros.bridges.qball.settings import quadrotor
from neural_ctrl_ros.bridges.rehearsal import STAND_IN, Rehearsal, RehearsalSettings
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import from_yaw, unrotate
from neural_ctrl_ros.maths.vectors import Vec3, clip, shortened
from neural_ctrl_ros.signals.attitudes import angles_of, quaternions_of
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.multirotor_plant import MultirotorPlant
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import parse_yaml
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import GRAVITY
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, THRUST, YAW_RATE

_RATE = 250.0  # Hz
_LAB = {  # what motion capture and the gyro see
    "rate": _RATE,
    "sensors.rate": _RATE,
    "sensors.position_noise": 3e-4,
    "sensors.attitude_noise": 2e-3,
    "sensors.rate_noise": 0.02,
}
_GYRO_BIAS = (0.02, -0.01, 0.01)  # rad/s
_NORTH = 1.0  # rad between the vehicle's heading and motion capture's, which must not matter
_P, _I, _D = 4.0, 2.0, 3.2  # of the stock controller, in acceleration
_STOCK_TILT, _CLIMB = 0.3, 0.5  # rad, m/s


class StockController:
    """Climbs to `height` and holds, or lands. While it does not fly, it follows the vehicle."""

    def __init__(self, vehicle: MultirotorVehicle, height: float) -> None:
        self._hover = vehicle.mass * GRAVITY / vehicle.full_thrust
        self._floor, self._height = vehicle.clearance, height
        self._place, self._yaw, self._trim = np.zeros(3), 0.0, np.zeros(3)

    def follow(self, state: Array, yaw: float) -> None:
        self._place, self._yaw = state[:3].copy(), yaw

    def stand_by(self, state: Array, yaw: float) -> None:
        self.follow(state, yaw)
        self._height = state[2]

    def step(self, state: Array, yaw: float, fly: bool, dt: float) -> Setpoint:
        if not fly and state[2] <= self._floor:
            self.follow(state, yaw)
            return Setpoint(0.0, 0.0, yaw, 0.0, 0.0)
        self._place[2] += clip((self._height if fly else -1.0) - self._place[2], _CLIMB * dt)
        error = self._place - state[:3]
        self._trim += _I * dt * error * (fly and abs(self._place[2] - self._height) < 1e-6)
        wanted = _P * error + self._trim - _D * np.array(to_world(state[3:7], state[7:10]))
        forward, left, up = unrotate(from_yaw(yaw - _NORTH), Vec3(*wanted / GRAVITY))
        roll, pitch, _ = shortened(Vec3(-left, forward, 0.0), _STOCK_TILT)
        return Setpoint(roll, pitch, self._yaw, max(self._hover * (1 + up), 0.0), 0.0)


class QballStandIn(Rehearsal):
    """It starts on the floor. `allowed` and `takeoff` are the operator's two switches.

    `signs` and `gyro_signs` are for a lab's mistakes: anything but ones is one.
    """

    script = ("engage", "trajectory/start", "finished", "land")

    def __init__(self, settings: RehearsalSettings, connection: str, order: ByteOrder) -> None:
        vehicle = quadrotor(load_vehicle(settings.vehicle))
        changes = _LAB | parse_yaml(settings.changes, "changes")
        scenario = load_scenario(settings.scenario, vehicle, changes)
        self._world = Simulator(scenario, vehicle, settings.seed)
        plant = self._world.draw.plant
        assert isinstance(plant, MultirotorPlant)
        self._vehicle, self._rotors = vehicle, plant.rotors
        self.truth = self._world.truth
        self.truth[2] = vehicle.clearance
        self._stock, self._on_board = StockController(vehicle, scenario.start[2]), OnBoard()
        self._stock.follow(self.truth, scenario.start[3] + _NORTH)
        self.port = Port(connection, lambda: self.time)
        self._order, self._layout = order, layout(CommandFrame, order)
        self._rest, self._openings = b"", 0
        self.allowed = self.takeoff = self.link_up = True
        self.battery, self.signs, self.gyro_signs = 12.0, np.ones(3), np.ones(3)
        self.external: Setpoint | None = None  # what it takes from the bridge

    def advance(self) -> None:
        dt = self._world.period_ns / 1e9
        angles = angles_of(self.truth[None, 3:7])[0] + (0, 0, _NORTH)
        signals = Signals(
            self.allowed,
            self.takeoff,
            (angles * self.signs).tolist(),
            ((self._world.odometry[10:] + _GYRO_BIAS) * self.signs * self.gyro_signs).tolist(),
            (self._rotors.asked[:4] / self._vehicle.rotor_thrust).tolist(),
            self.battery,
        )
        self.external, fly, state = self._on_board.step(self._receive(), self.time, signals)
        if state and self.link_up:
            self.port.send(encode(state, self._order))
        if setpoint := self.external:
            self._stock.stand_by(self.truth, angles[2])
            asked = np.array(setpoint[:3]) * self.signs
        else:
            setpoint = self._stock.step(self.truth, angles[2], fly, dt)
            asked = np.array(setpoint[:3])
        command = self._world.command
        command[ATTITUDE:YAW_RATE] = quaternions_of(asked[None] - (0, 0, _NORTH))[0]
        command[THRUST] = setpoint.collective * self._vehicle.full_thrust
        command[YAW_RATE] = setpoint.yaw_rate
        self._world.advance()
        self.time += dt

    def navigation(self) -> tuple[float, ...]:
        return tuple(self._world.odometry[:7].tolist())

    def close(self) -> None:
        self.port.close()

    def _receive(self) -> tuple[float, ...] | None:
        """As a Stream block: whole signals, not looked into, and of several the most recent."""
        data = b"".join(self.port.receive())
        if data:
            self.port.trust_sender()
        if self.port.datagrams or self._openings != self.port.openings:
            self._rest, self._openings = b"", self.port.openings
        data, size = self._rest + data, self._layout.size
        whole = len(data) - len(data) % size
        self._rest = data[whole:]
        return self._layout.unpack_from(data, whole - size) if whole and self.link_up else None


def refuse_firmware(sitl: str) -> None:
    if sitl != STAND_IN:
        raise InputError(f"sitl is '{sitl}': a QBall 2 has no SITL program, so give '{STAND_IN}'")


def rehearse(settings: RehearsalSettings) -> QballStandIn:
    refuse_firmware(settings.sitl)
    return QballStandIn(settings, f"udpout:127.0.0.1:{settings.port}", "little")
