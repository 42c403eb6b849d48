"""Underwater scenarios: how the true vehicle differs from its file, and what happens to it."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np

from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.records import Array, assign
from neural_ctrl_ros.maths.rotations import from_yaw, unrotate
from neural_ctrl_ros.maths.vectors import UP, ZERO, cross, load, store
from neural_ctrl_ros.simulation.draws import Factor, Spread, draw, draw_many, spread
from neural_ctrl_ros.simulation.flow import Flow, add_sea
from neural_ctrl_ros.simulation.marine_plant import MarinePlant, Propulsion, Tether, tether_pull
from neural_ctrl_ros.simulation.scenario import Draw, Scenario
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.fossen import Hydrodynamics, SubmergedBody, add_point_mass, multiply
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import (
    ACCELERATION,
    GRAVITY,
    POSE,
    VELOCITY,
    YAW,
    Loads,
    Motion,
)
from neural_ctrl_ros.vehicles.vehicle import Point, Vehicle

_COUPLED_AXES = ((0, 1), (1, 5), (0, 4), (2, 4))  # surge-sway, sway-yaw, surge-pitch, heave-pitch
_TYPICAL_SPEED = 0.3  # m/s or rad/s


class MarinePlantSettings(Settings):
    drag_from: str = parameter("", "take added mass and damping from this vehicle instead")
    mass: Factor = parameter((0.9, 1.1), "times the file's, with the inertia")
    added_mass: Factor = parameter((0.7, 1.3), "times the file's, on each axis")
    damping: Factor = parameter((0.5, 1.5), "times the file's, on each axis")
    cross_damping: Annotated[Spread, spread(0, 1)] = parameter(
        (0, 0.15), "coupling between two axes, as a share of their damping"
    )
    buoyancy: Annotated[Spread, spread(-1e6, 1e6)] = parameter(
        (-5, 5), "added to the file's net buoyancy", "N"
    )
    thruster_gain: Factor = parameter((0.7, 1.1), "on each thruster")
    dead_band_error: Annotated[Spread, spread(-0.05, 0.2)] = parameter(
        (-0.01, 0.02), "added to each thruster's dead band"
    )
    inflow_loss: Annotated[Spread, spread(0, 2)] = parameter(
        (0.1, 0.3), "share of thrust lost with inflow", "s/m"
    )
    delay: Annotated[Spread, spread(0, 1)] = parameter((0.06, 0.14), "stamp to thrusters", "s")
    lag: Annotated[Spread, spread(0.001, 5)] = parameter((0.05, 0.2), "of the thrusters", "s")
    voltage: Factor = parameter((0.97, 1.04), "at the start, times the file's")
    battery_resistance: float = parameter(0.03, "sag with current", "Ω", (0, 1))
    battery_drain: float = parameter(0.2, "fall with charge used", "V/Ah", (0, 100))


class Water(Settings):
    current: Annotated[Spread, spread(0, 5)] = parameter((0, 0.3), "from any direction", "m/s")
    turbulence: float = parameter(
        0.03, "standard deviation along x and y; half along z", "m/s", (0, 2)
    )
    waves: float = parameter(0.0, "RMS of the waves' orbital velocity", "m/s", (0, 2))
    wave_period: Annotated[Spread, spread(1, 30)] = parameter((3.5, 7), "of their peak", "s")


class TetherSettings(Settings):
    stiffness: float = parameter(0.0, "pull for each metre from the start", "N/m", (0, 1e4))
    max_pull: float = parameter(15.0, "largest pull", "N", (0, 1e4))
    attachment: Point = parameter((-0.1, 0, 0.05), "where it is tied to the vehicle", "m")


class Payload(Settings):
    time: float = parameter(..., "when it is picked up", "s", (0, 1e6))
    mass: float = parameter(..., "its mass", "kg", (0, 1e4))
    weight: float = parameter(..., "its weight in water", "N", (-1e5, 1e5))
    position: Point = parameter((0, 0, 0), "where it is carried", "m")


class ThrusterFault(Settings):
    time: float = parameter(..., "when it happens", "s", (0, 1e6))
    thruster: int = parameter(0, "which, counted from 1; 0 draws a horizontal one", "", (0, 12))
    remaining: float = parameter(..., "share of its thrust that is left", "", (-1, 1))


class MarineScenario(Scenario):
    kind: Literal["marine"] = "marine"
    plant: MarinePlantSettings = MarinePlantSettings()
    water: Water = Water()
    tether: TetherSettings = TetherSettings()
    payload: Payload | None = None
    thruster_fault: ThrusterFault | None = None

    def draw(self, vehicle: Vehicle, path: Trajectory, rng: np.random.Generator) -> Draw:
        assert isinstance(vehicle, MarineVehicle)
        plant = MarinePlant(
            SubmergedBody(self._hull(vehicle, rng)),
            self._propulsion(vehicle, rng),
            self._flow(rng),
            Tether(anchor=self.start[:3], **self.tether.model_dump()),
        )
        delay, count = draw(rng, self.plant.delay), len(vehicle.thrusters)
        facts: dict[str, Any] = {
            "delay_s": delay,
            "lag_s": float(plant.propulsion.lag),
            "current_m_s": plant.flow.steady.tolist(),
            "net_buoyancy_n": float(plant.body.hull.lift),
            "thruster_gains": plant.propulsion.gains[:count].tolist(),
        }
        faulty = self._faulty_thruster(vehicle, rng)
        if self.thruster_fault:
            facts["faulty_thruster"] = faulty + 1
        setpoints = path.at(np.arange(0, min(self.duration, path.duration + 0.5), 0.5))
        trial = _copied(plant)
        usage = _usage(trial, setpoints)
        for _, change in self._changes(trial, faulty):
            change()
            usage = max(usage, _usage(trial, setpoints))
        return Draw(plant, delay, self._changes(plant, faulty), facts, usage)

    def _hull(self, vehicle: MarineVehicle, rng: np.random.Generator) -> Hydrodynamics:
        settings = self.plant
        source = load_vehicle(settings.drag_from) if settings.drag_from else vehicle
        if not isinstance(source, MarineVehicle):
            raise InputError(f"plant.drag_from is '{settings.drag_from}': name a marine vehicle")
        mass, damping = draw(rng, settings.mass), draw_many(rng, settings.damping, 6)
        lift = vehicle.buoyancy - vehicle.mass * GRAVITY + draw(rng, settings.buoyancy)
        true = {
            "mass": vehicle.mass * mass,
            "inertia": np.multiply(vehicle.inertia, mass),
            "buoyancy": vehicle.mass * mass * GRAVITY + lift,
            "added_mass": source.added_mass * draw_many(rng, settings.added_mass, 6),
            "linear_damping": source.linear_damping * damping,
            "quadratic_damping": source.quadratic_damping * damping,
        }
        hull = vehicle.model_copy(update=true).hydrodynamics()
        typical = np.diag(hull.linear_damping) + _TYPICAL_SPEED * hull.quadratic_damping
        for i, j in _COUPLED_AXES:  # an outer product can only take energy away
            coupling = np.zeros(6)
            coupling[[i, j]] = np.sqrt(typical[[i, j]]) * (1, rng.choice((-1, 1)))
            hull.linear_damping += draw(rng, settings.cross_damping) * np.outer(coupling, coupling)
        return hull

    def _propulsion(self, vehicle: MarineVehicle, rng: np.random.Generator) -> Propulsion:
        settings, count = self.plant, len(vehicle.thrusters)
        propulsion = Propulsion(
            allocation=vehicle.allocation(),
            curves=vehicle.curve_table(),
            assumed_voltage=vehicle.voltage,
            lag=draw(rng, settings.lag),
            inflow_loss=draw(rng, settings.inflow_loss),
            open_voltage=vehicle.voltage * draw(rng, settings.voltage),
            resistance=settings.battery_resistance,
            drain=settings.battery_drain / 3600,
        )
        propulsion.gains[:count] = draw_many(rng, settings.thruster_gain, count)
        propulsion.dead_band_errors[:count] = draw_many(rng, settings.dead_band_error, count)
        return propulsion

    def _flow(self, rng: np.random.Generator) -> Flow:
        speed, direction = draw(rng, self.water.current), rng.uniform(0, 2 * np.pi)
        flow = Flow(
            steady=(speed * np.cos(direction), speed * np.sin(direction), 0.0),
            turbulence=self.water.turbulence * np.array([1.0, 1.0, 0.5]),
            correlation_time=5.0,
            smoothing_time=1.0,
        )
        if self.water.waves:
            add_sea(flow, rng, self.water.waves, draw(rng, self.water.wave_period))
        return flow

    def _faulty_thruster(self, vehicle: MarineVehicle, rng: np.random.Generator) -> int:
        number = self.thruster_fault.thruster if self.thruster_fault else 0
        if number > len(vehicle.thrusters):
            raise InputError(
                f"thruster_fault.thruster is {number}: {vehicle.name} has {len(vehicle.thrusters)}"
            )
        level = [i for i, thruster in enumerate(vehicle.thrusters) if any(thruster.direction[:2])]
        return number - 1 if number else int(rng.choice(level or [0]))

    def _changes(self, plant: MarinePlant, faulty: int) -> list[tuple[float, Callable[[], None]]]:
        changes: list[tuple[float, Callable[[], None]]] = []
        if payload := self.payload:
            pick_up = partial(
                add_point_mass, plant.body.hull, payload.mass, payload.weight, payload.position
            )
            changes.append((payload.time, pick_up))
        if fault := self.thruster_fault:
            gain = plant.propulsion.gains[faulty : faulty + 1]
            changes.append((fault.time, partial(gain.fill, gain[0] * fault.remaining)))
        return changes


def _copied(plant: MarinePlant) -> MarinePlant:
    hull, propulsion = Hydrodynamics(), Propulsion()
    assign(hull, plant.body.hull)
    assign(propulsion, plant.propulsion)
    return plant._replace(body=SubmergedBody(hull), propulsion=propulsion)


def _usage(plant: MarinePlant, setpoints: Array) -> float:
    """The largest share of a thruster's limit that a controller with a perfect model would use."""
    wrenches, allocation = np.zeros((len(setpoints), 6)), plant.propulsion.allocation
    compiled(_needed_wrenches, plant, setpoints, wrenches)(plant, setpoints, wrenches)
    driven = allocation.driven > 0
    inverse = allocation.inverse[:, driven]
    effect = (allocation.matrix * plant.propulsion.gains)[driven] @ inverse
    forces = wrenches[:, driven] @ (inverse @ np.linalg.pinv(effect)).T
    return float(max(forces.max() / allocation.highest, forces.min() / allocation.lowest))


def _needed_wrenches(plant: MarinePlant, setpoints: Array, wrenches: Array) -> None:
    for i in range(len(setpoints)):
        at, q = setpoints[i], from_yaw(setpoints[i, POSE, YAW])
        v, rates = unrotate(q, load(at[VELOCITY], 0)), UP * at[VELOCITY, YAW]
        motion = Motion(load(at[POSE], 0), q, v, rates)
        loads = Loads(tether_pull(plant.tether, motion), ZERO, load(plant.flow.steady, 0), ZERO)
        linear, angular = plant.body.accelerate(motion, loads)
        wanted = unrotate(q, load(at[ACCELERATION], 0)) - cross(rates, v)
        force, torque = multiply(
            plant.body.hull.mass, wanted - linear, UP * at[ACCELERATION, YAW] - angular
        )
        store(wrenches[i], 0, force)
        store(wrenches[i], 3, torque)
