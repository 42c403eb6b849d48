"""A scenario's multirotor as PX4's plant: on the ground at first, and driven rotor by rotor."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from neural_ctrl_ros.bridges.px4.thrust import curved
from neural_ctrl_ros.maths.kernels import bound, component
from neural_ctrl_ros.maths.records import Array, Array3, Record
from neural_ctrl_ros.maths.rotations import (
    Quat,
    compose,
    from_rotation_vector,
    rotate,
    to_rotation_vector,
    unrotate,
)
from neural_ctrl_ros.maths.vectors import UP, Vec3, load, shortened, store
from neural_ctrl_ros.simulation.multirotor_plant import MultirotorPlant
from neural_ctrl_ros.simulation.multirotor_scenario import MultirotorScenario
from neural_ctrl_ros.simulation.simulator import feasible_draw
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.motion import GRAVITY, State, load_motion, state_at
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.multirotor_drive import THRUST

STEP = 0.004  # s; PX4's simulated IMU runs at 250 Hz
CURVATURE = 0.72  # of the rotors' thrust over the motor signal, as in PX4's Gazebo x500
_HARDEST, _QUICKEST = 5 * GRAVITY, 10.0  # m/s² and rad/s that the IMU reports of an impact


class Px4PlantMemory(Record):
    truth: State
    command: Annotated[Array, COMMAND_SIZE]
    force: Array3  # what an exact accelerometer and gyro read over the last step
    rates: Array3
    unfelt_speed: Array3  # of an impact, for the next steps
    unfelt_turn: Array3


@component
class Px4World(NamedTuple):
    plant: MultirotorPlant
    rng: np.random.Generator
    memory: Px4PlantMemory

    def move_and_feel(self, time: float) -> None:
        """The legs stop the vehicle within a step, which an IMU has to be told over several."""
        m = self.memory
        before = load_motion(m.truth)
        self.plant.move(m.truth, m.command, self.rng, time, STEP)
        after = load_motion(m.truth)
        gained = rotate(after.attitude, after.velocity) - rotate(before.attitude, before.velocity)
        gained = gained + load(m.unfelt_speed, 0)
        felt = shortened(gained, _HARDEST * STEP)
        store(m.unfelt_speed, 0, gained - felt)
        back = Quat(-before.attitude.w, before.attitude.v)
        turned = to_rotation_vector(compose(back, after.attitude)) + load(m.unfelt_turn, 0)
        turn = shortened(turned, _QUICKEST * STEP)
        store(m.unfelt_turn, 0, turned - turn)
        store(m.rates, 0, turn * (1 / STEP))
        midway = compose(after.attitude, from_rotation_vector(turn * -0.5))
        store(m.force, 0, unrotate(midway, felt * (1 / STEP) + UP * GRAVITY))


class Plant:
    """The scenario's draw for that seed, without its delay: PX4 and the link make their own."""

    def __init__(self, scenario: MultirotorScenario, vehicle: MultirotorVehicle, seed: int) -> None:
        plant_rng, self.rng, self._air_rng = np.random.default_rng(seed).spawn(3)
        self._first_air = self._air_rng.bit_generator.state
        draw, _ = feasible_draw(scenario, vehicle, plant_rng)
        assert isinstance(draw.plant, MultirotorPlant)
        self.vehicle, self.facts, self.parts = vehicle, draw.facts, draw.plant
        x, y, _, yaw = scenario.start
        memory = Px4PlantMemory(truth=state_at(x, y, vehicle.clearance, yaw))
        self.truth, self.command, self._sensors = memory.truth, memory.command, scenario.sensors
        self.force, self.rates = memory.force, memory.rates
        self.parts.rotors.spun_up[:] = 0.0
        self.steps = 0
        self._changes = sorted(draw.changes, key=lambda change: -change[0])
        self._lifted: float | None = None
        self._shares = self.parts.rotors.allocation.inverse[: len(vehicle.rotors), THRUST]
        self._move = bound(Px4World.move_and_feel, Px4World(self.parts, self._air_rng, memory), 0.0)
        self.advance()

    @property
    def time(self) -> float:
        return self.steps * STEP

    @property
    def on_ground(self) -> bool:
        return bool(self.parts.ground.touching)

    @property
    def hover_share(self) -> float:
        """Of full thrust, as it starts."""
        lift = self.vehicle.rotor_thrust * sum(self.facts["rotor_gains"])
        return float(self.facts["mass_kg"] * GRAVITY / lift)

    def repeat_gusts(self) -> None:
        """From now on the gusts are the same in every flight with this seed."""
        self._air_rng.bit_generator.state = self._first_air

    def pose_seen(self) -> tuple[float, ...]:
        """By motion capture, with the scenario's noise."""
        motion, noise = load_motion(self.truth), self.rng.standard_normal(6).tolist()
        wobble = from_rotation_vector(Vec3(*noise[:3]) * self._sensors.attitude_noise)
        w, axis = compose(motion.attitude, wobble)
        place = motion.position + Vec3(*noise[3:]) * self._sensors.position_noise
        return tuple(map(float, (*place, w, *axis)))

    def drive_rotors(self, signals: Sequence[float]) -> None:
        """Take the plant's own autopilot out: the mixer hands each rotor its part of one newton."""
        self.parts.autopilot.holds_attitude = False
        full = self.vehicle.rotor_thrust
        self._shares[:] = [full * curved(x, CURVATURE) for x in signals[: len(self._shares)]]
        self.command[THRUST] = 1.0

    def advance(self) -> None:
        """One step. The scenario's events, such as a payload, count from the first lift-off."""
        if self._changes:
            if self._lifted is None and self.steps and not self.on_ground:
                self._lifted = self.time
            if self._lifted is not None and self.time - self._lifted >= self._changes[-1][0]:
                self._changes.pop()[1]()
        self._move(self.time)
        self.steps += 1
