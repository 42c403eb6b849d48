"""Aerial scenarios: how the true multirotor differs from its file, and what happens to it."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.simulation.draws import Factor, Spread, draw, draw_many, spread
from neural_ctrl_ros.simulation.flow import Flow
from neural_ctrl_ros.simulation.multirotor_plant import Autopilot, Ground, MultirotorPlant, Rotors
from neural_ctrl_ros.simulation.scenario import Draw, Scenario
from neural_ctrl_ros.simulation.sensors import SensorSettings
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.airframe import Airframe, FlyingBody
from neural_ctrl_ros.vehicles.attitude import attitude_loop
from neural_ctrl_ros.vehicles.motion import ACCELERATION, GRAVITY, VELOCITY, YAW
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, THRUST
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_JUDGED_DRAIN = 120.0  # s; a longer run may drain its battery, and is not drawn again for that


class MultirotorPlantSettings(Settings):
    mass: Factor = parameter((0.85, 1.15), "times the file's, with the inertia")
    thrust_gain: Factor = parameter((0.85, 1.15), "on all rotors")
    rotor_gain: Factor = parameter((1, 1), "on each rotor, besides")
    drag: Annotated[Spread, spread(0, 100)] = parameter((0.5, 2), "times the file's")
    rotor_drag: Annotated[Spread, spread(0, 5)] = parameter(
        (0.05, 0.15), "in the rotors' plane, over mass and airspeed, in a hover", "1/s"
    )
    ground_effect: Annotated[Spread, spread(0, 20)] = parameter(
        (1, 4), "times that of a lone rotor, (radius / 4 height)²"
    )
    delay: Annotated[Spread, spread(0, 1)] = parameter((0.02, 0.06), "stamp to autopilot", "s")
    attitude_lag: Annotated[Spread, spread(0.05, 1)] = parameter(
        (0.07, 0.22), "of the autopilot's attitude loop", "s"
    )
    battery_drain: float = parameter(0.01, "thrust lost in a minute of hover", "", (0, 1))
    battery_droop: float = parameter(0.03, "thrust lost at twice a hover's current", "", (0, 0.2))


class Air(Settings):
    wind: Annotated[Spread, spread(0, 40)] = parameter((0, 0), "mean speed", "m/s")
    direction: Annotated[Spread, spread(-1000, 1000)] = parameter(
        (-np.pi, np.pi), "blown towards, from the first heading", "rad"
    )
    gusts: float = parameter(0.0, "deviation along x and y; 0.3 of it along z", "m/s", (0, 10))
    swing: float = parameter(0.0, "amplitude of a sine added to the speed", "m/s", (0, 20))
    swing_period: float = parameter(2 * np.pi, "its period", "s", (0.5, 1e4))


class AddedMass(Settings):
    time: float = parameter(..., "when it is picked up", "s", (0, 1e6))
    share: float = parameter(..., "over the vehicle's mass; negative drops some", "", (-0.9, 10))


class MultirotorScenario(Scenario):
    kind: Literal["multirotor"] = "multirotor"
    start: tuple[float, float, float, float] = parameter(
        (0, 0, 1.5, 0), "x, y, z and yaw; the ground is at z = 0", "m, rad"
    )
    sensors: SensorSettings = SensorSettings(position_noise=0.002, velocity_noise=0.02)
    plant: MultirotorPlantSettings = MultirotorPlantSettings()
    air: Air = Air()
    payload: AddedMass | None = None

    def draw(self, vehicle: Vehicle, path: Trajectory, rng: np.random.Generator) -> Draw:
        assert isinstance(vehicle, MultirotorVehicle)
        if self.start[2] < 0:
            raise InputError(f"start is at z = {self.start[2]:g} m: the ground is at 0")
        settings, frame = self.plant, vehicle.airframe()
        mass, drag = draw(rng, settings.mass), draw(rng, settings.drag)
        frame.mass, frame.inertia = frame.mass * mass, frame.inertia * mass
        frame.linear_drag *= drag
        frame.quadratic_drag *= drag
        lag, delay = draw(rng, settings.attitude_lag), draw(rng, settings.delay)
        plant = MultirotorPlant(
            FlyingBody(frame),
            Autopilot(
                holds_attitude=vehicle.takes_attitude,
                loop=attitude_loop(lag, vehicle.lag),
                inertia=vehicle.inertia,
            ),
            self._rotors(vehicle, frame, rng),
            self._flow(rng),
            Ground(clearance=vehicle.clearance),
        )
        facts: dict[str, Any] = {
            "delay_s": delay,
            "attitude_lag_s": lag if vehicle.takes_attitude else vehicle.attitude_lag,
            "mass_kg": float(frame.mass),
            "rotor_gains": plant.rotors.gains[: len(vehicle.rotors)].tolist(),
            "drag_factor": drag,
            "rotor_drag_per_s": float(plant.rotors.drag / vehicle.mass),
            "wind_m_s": plant.flow.steady.tolist(),
        }
        changes: list[tuple[float, Callable[[], None]]] = []
        if self.payload:
            changes.append((self.payload.time, partial(_add_mass, frame, self.payload.share)))
        usage = self._usage(vehicle, plant, path)
        return Draw(plant, delay, changes, facts, usage, partial(_failsafe, plant))

    def _rotors(
        self, vehicle: MultirotorVehicle, frame: Airframe, rng: np.random.Generator
    ) -> Rotors:
        settings, count = self.plant, len(vehicle.rotors)
        rotors = Rotors(
            allocation=vehicle.allocation(),
            lag=vehicle.lag,
            hover=vehicle.mass * GRAVITY,
            drag=draw(rng, settings.rotor_drag) * vehicle.mass,
            cushion=draw(rng, settings.ground_effect) * (vehicle.rotor_radius / 4) ** 2,
            charge=1.0,
            drain=settings.battery_drain / 60,
            droop=settings.battery_droop,
        )
        gains = draw(rng, settings.thrust_gain) * draw_many(rng, settings.rotor_gain, count)
        rotors.gains[:count] = gains
        if self.start[2] > vehicle.clearance:
            rotors.spun_up[:count] = frame.mass * GRAVITY / count / gains
        return rotors

    def _flow(self, rng: np.random.Generator) -> Flow:
        air = self.air
        speed, angle = draw(rng, air.wind), self.start[YAW] + draw(rng, air.direction)
        direction = np.array([np.cos(angle), np.sin(angle), 0.0])
        flow = Flow(
            steady=speed * direction,
            turbulence=air.gusts * np.array([1.0, 1.0, 0.3]),
            correlation_time=2.0,
            smoothing_time=0.1,
            wave_count=air.swing > 0,
        )
        flow.waves[0] = (2 * np.pi / air.swing_period, -np.pi / 2, *(air.swing * direction), 0.0)
        return flow

    def _usage(self, vehicle: MultirotorVehicle, plant: MultirotorPlant, path: Trajectory) -> float:
        """The largest share of the thrust or tilt limit that a perfect model would use."""
        frame, rotors = plant.body.frame, plant.rotors
        times = np.arange(0, min(self.duration, path.duration + self.air.swing_period), 0.2)
        at, wave = path.at(times), plant.flow.waves[0]
        wind = plant.flow.steady + np.outer(np.cos(wave[0] * times + wave[1]), wave[2:5])
        through_air = at[:, VELOCITY, :3] - wind
        added = self.payload.share * (times >= self.payload.time) if self.payload else 0 * times
        force = (at[:, ACCELERATION, :3] + (0, 0, GRAVITY)) * (frame.mass * (1 + added))[:, None]
        force += through_air * (frame.linear_drag + frame.quadratic_drag * _length(through_air))
        # Rotor drag acts in every direction but the thrust's.
        rotor_drag = rotors.drag * np.sqrt(_length(force) / rotors.hover) * through_air
        axis = (force + rotor_drag) / _length(force + rotor_drag)
        thrust = np.sum(force * axis, axis=1) / rotors.gains[: len(vehicle.rotors)].min()
        current = (np.maximum(thrust, 0) / rotors.hover) ** 1.5
        battery = 1 - rotors.droop * (current - 1)
        battery -= rotors.drain * current.mean() * np.minimum(times, _JUDGED_DRAIN)
        available = vehicle.full_thrust * vehicle.envelope.max_thrust * np.maximum(battery, 1e-3)
        tilt = np.arccos(axis[:, 2].min())
        return float(max((thrust / available).max(), tilt / vehicle.envelope.max_tilt))


def _length(vectors: Array) -> Array:
    return np.linalg.norm(vectors, axis=1, keepdims=True)


def _failsafe(plant: MultirotorPlant, state: Array, command: Array) -> None:
    """An autopilot knows what thrust hovers, and when it has landed."""
    rotors = plant.rotors
    gain = rotors.gains[: rotors.allocation.count].mean() * max(rotors.charge, 0.1)
    command[THRUST] *= plant.body.frame.mass * GRAVITY / rotors.hover / gain
    if state[2] <= plant.ground.clearance:
        command[:ATTITUDE] = 0.0


def _add_mass(frame: Airframe, share: float) -> None:
    frame.mass *= 1 + share
