"""From the thrust that a controller asks for to PX4's number between 0 and 1, and its scale.

PX4 turns that number, u, into a motor signal x by u = f x² + (1 − f) x, with f its THR_MDL_FAC.
The rotors then give a share c x² + (1 − c) x of their full thrust, with c their real curvature.
What is left to learn is the acceleration at full thrust, which changes with mass and battery.
"""

import math

from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.rotations import rotate, unrotate
from neural_ctrl_ros.maths.vectors import UP, Vec3
from neural_ctrl_ros.vehicles.motion import GRAVITY, Motion

_BANDWIDTH = 4.0  # rad/s, on both signals; far below the rotors' and the link's
_FIRST_TIME = 0.2  # s; the first guess weighs as much as this much flight
_LONGEST_STEP = 0.2  # s
# Largest ratio, either way, of the measured to the expected acceleration.
_PLAUSIBLE_AT_FIRST, _PLAUSIBLE = 4.0, 1.7
LEARNING_TIME = 5.0  # s of flight
HOVER_RANGE = (0.1, 0.9)


def curved(signal: float, curvature: float) -> float:
    return signal * (curvature * signal + 1 - curvature)


def uncurved(share: float, curvature: float) -> float:
    """The inverse of `curved`, for a share that is not negative."""
    half = (1 - curvature) / 2
    return share / (half + math.sqrt(half * half + curvature * share)) if share > 0 else 0.0


class ThrustScale:
    """A running mean of measured over commanded thrust, which forgets in `memory` seconds."""

    def __init__(self, hover: float, model_curvature: float, curvature: float, memory: float):
        self._model_curvature, self._curvature, self._memory = model_curvature, curvature, memory
        self._full = GRAVITY / self._share(hover)  # m/s²
        self.flown = 0.0  # s that it has learned from
        self.restart()

    @property
    def hover(self) -> float:
        """What MPC_THR_HOVER should be."""
        return self.normalised(GRAVITY)

    def normalised(self, acceleration: float) -> float:
        """PX4's thrust for that acceleration along the body's up. It may exceed 1."""
        return curved(uncurved(acceleration / self._full, self._curvature), self._model_curvature)

    def acceleration(self, normalised: float) -> float:
        return self._full * self._share(normalised)

    def restart(self) -> None:
        """The next velocity does not follow from the last."""
        self._last: tuple[float, Vec3] | None = None
        self._asked = self._felt = 0.0

    def learn(self, stamp: float, motion: Motion, normalised: float) -> None:
        """From one sample of free flight, and the thrust that PX4 was given before it."""
        velocity, last = rotate(motion.attitude, motion.velocity), self._last
        self._last = (stamp, velocity)
        if last is None or not 0 < (dt := stamp - last[0]) < _LONGEST_STEP:
            return
        felt = unrotate(motion.attitude, (velocity - last[1]) * (1 / dt) + UP * GRAVITY).z
        share = blend(_BANDWIDTH, dt)
        self._asked += share * (self._share(normalised) - self._asked)
        self._felt += share * (felt - self._felt)
        felt, expected = self._felt, self._full * self._asked
        ratio = _PLAUSIBLE if self.flown > LEARNING_TIME else _PLAUSIBLE_AT_FIRST
        if felt < GRAVITY / 2 or not felt / ratio < expected < felt * ratio:
            return  # still filling, falling, or pushed by something other than its rotors
        self.flown += dt
        gain = dt / min(_FIRST_TIME + self.flown, self._memory)
        most, least = (GRAVITY / self._share(hover) for hover in HOVER_RANGE)
        full = self._full + gain * (felt / self._asked - self._full)
        self._full = min(max(full, least), most)

    def _share(self, normalised: float) -> float:
        return curved(uncurved(normalised, self._model_curvature), self._curvature)
