"""The Imaginary-World part of `imaginary_world`: from experience to weights that passed a gate."""

import numpy as np

from neural_ctrl_ros.controllers.imaginary_world import ImaginaryGains, starting_networks
from neural_ctrl_ros.learning.experience import Experience, Stretch
from neural_ctrl_ros.learning.imaginary_axis import SHORTEST_HISTORY, AxisLearner
from neural_ctrl_ros.learning.imaginary_model import ACCELERATION, FELT, VELOCITY
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.axis_networks import STEP
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.imagined_runs import TAPS, make_world
from neural_ctrl_ros.signals.attitudes import to_world
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.signals.metrics import poses_of
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import YAW

_MEASURED = 0.03  # s: the deviation of a delay that counts as known
_MODEL_UPDATES, _TWIN_UPDATES = 80, 40  # for each axis, in one round


class ImaginaryTrainer:
    def __init__(self, gains: ImaginaryGains, vehicle: MarineVehicle) -> None:
        self._inverse_mass = np.array(vehicle.hydrodynamics().inverse_mass)
        settings = (gains.position, gains.position, gains.position, gains.heading)
        self.axes = [
            AxisLearner(make_world(own, vehicle.delay, vehicle.lag, gains.preview), networks, seed)
            for seed, (own, networks) in enumerate(
                zip(settings, starting_networks(gains, vehicle), strict=True)
            )
        ]

    def train(self, experience: Experience, model: ForwardModel | None) -> dict[str, Array] | None:
        """Only the delay and lag are taken from `model`: this law fits networks of its own."""
        stretch = max(experience, key=lambda item: item.times[-1] - item.times[0])
        if stretch.times[-1] - stretch.times[0] < STEP * (TAPS + SHORTEST_HISTORY + 1):
            return None
        if model is not None and model.deviations["delay"] < _MEASURED:
            for learner in self.axes[:YAW]:  # yaw is light, and keeps its margin
                learner.take_timing(model.values["delay"], model.values["lag"])
        promoted = False
        for learner, history in zip(self.axes, self._histories(stretch), strict=True):
            learner.improve_model(history, _MODEL_UPDATES)
            learner.train_twin(history, _TWIN_UPDATES)
            if learner.passes_gate(history):
                learner.promote()
                promoted = True
        networks = [learner.incumbent.networks for learner in self.axes]
        weights = {
            "model": np.array([item.model for item in networks]),
            "controller": np.array([item.controller for item in networks]),
        }
        return weights if promoted else None

    def _histories(self, stretch: Stretch) -> Array:
        """For surge, sway, heave and yaw, one row a step, level with the heading of that step."""
        steps = int((stretch.times[-1] - stretch.times[0]) / STEP)
        edges = stretch.times[-1] - STEP * np.arange(steps, -1, -1)
        middles, states = edges[1:] - STEP / 2, stretch.states
        attitude = states[:, 3:7]
        on_axes = np.column_stack(
            [to_world(attitude, states[:, 7:10]), to_world(attitude, states[:, 10:])[:, 2]]
        )
        velocity = Series(stretch.times, on_axes).at(edges)

        sent = stretch.sent
        times = np.append(sent.times, max(edges[-1], sent.times[-1]))
        impulses = np.cumsum(sent.values[:, :6] * np.diff(times)[:, None], axis=0)
        wrench = np.diff(Series(times, np.vstack([np.zeros(6), impulses])).at(edges), axis=0) / STEP
        asked, response = wrench @ self._inverse_mass.T, self.axes[0].world.response
        felt = np.column_stack([np.convolve(column, response)[:steps] for column in asked.T])
        felt[:, :3] = to_world(attitude[np.searchsorted(stretch.times, middles)], felt[:, :3])

        table = np.zeros((4, steps, 4))
        table[..., VELOCITY] = (velocity[1:] + velocity[:-1]).T / 2
        table[..., ACCELERATION] = np.diff(velocity, axis=0).T / STEP
        table[..., FELT] = felt[:, [0, 1, 2, 5]].T
        heading = poses_of(Series(stretch.times, states)).at(middles)[:, 3:]
        turned = (table[0] + 1j * table[1]) * np.exp(-1j * heading)
        table[0], table[1] = turned.real, turned.imag
        return np.ascontiguousarray(table[:, TAPS:])  # earlier rows lack their commands
