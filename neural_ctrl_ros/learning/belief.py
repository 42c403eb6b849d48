"""What is known of the parameters: a Gaussian, in spreads from the vehicle file's values."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.physics import Doubt, Parameter


@dataclass(frozen=True)
class Belief:
    mean: Array
    covariance: Array

    def faded(self, kept: Array) -> "Belief":
        """Closer to the file's prior: each parameter keeps that share of its distance."""
        covariance = self.covariance * np.outer(kept, kept) + np.diag(1 - kept**2)
        return Belief(self.mean * kept, covariance)

    def widened(self, deviations: Array) -> "Belief":
        return Belief(self.mean, self.covariance + np.diag(deviations**2))


class Scale:
    """Between physical values and the coordinates of a belief."""

    def __init__(self, parameters: list[Parameter]) -> None:
        self.names = [p.name for p in parameters]
        self.memory = np.array([p.memory for p in parameters])
        self._nominal = np.array([p.nominal for p in parameters])
        self._spread = np.array([p.spread for p in parameters])
        self._relative = np.array([p.relative for p in parameters])
        self._limits = np.array([(p.lowest, p.highest) for p in parameters]).T
        self.lowest, self.highest = (self.coordinates(limit) for limit in self._limits)

    def values(self, coordinates: Array) -> Array:
        change = coordinates * self._spread
        scaled = self._nominal * np.exp(change * self._relative)
        return np.where(self._relative, scaled, self._nominal + change)

    def bounded_values(self, coordinates: Array) -> Array:
        return np.clip(self.values(coordinates), *self._limits)

    def coordinates(self, values: Array) -> Array:
        change, relative = values - self._nominal, self._relative
        change[relative] = np.log(values[relative] / self._nominal[relative])
        return change / self._spread

    def belief_in(self, model: ForwardModel) -> Belief:
        deviations = np.array(list(model.deviations.values())) / self._slopes(model.vector)
        return Belief(self.coordinates(model.vector), np.diag(np.clip(deviations, 1e-3, 1) ** 2))

    def deviations(self, belief: Belief) -> Array:
        return np.sqrt(np.diag(belief.covariance)) * self._slopes(self.values(belief.mean))

    def doubt(self, belief: Belief) -> Doubt:
        slopes = self._slopes(self.values(belief.mean))

        def of_sum(weights: Mapping[str, float]) -> float:
            row = slopes * [weights.get(name, 0.0) for name in self.names]
            return float(np.sqrt(row @ belief.covariance @ row))

        return of_sum

    def _slopes(self, values: Array) -> Array:
        return self._spread * np.where(self._relative, values, 1.0)
