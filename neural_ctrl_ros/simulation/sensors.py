"""Odometry with noise, a rate of its own, and drop-outs."""

import numpy as np

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.maths.rotations import compose, from_rotation_vector
from neural_ctrl_ros.maths.vectors import Vec3
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.motion import Motion, load_motion, store_motion


class SensorSettings(Settings):
    rate: float = parameter(50.0, "odometry messages a second, at most the loop's", "Hz", (2, 1000))
    position_noise: float = parameter(0.004, "standard deviation on each axis", "m", (0, 10))
    velocity_noise: float = parameter(0.01, "likewise", "m/s", (0, 10))
    attitude_noise: float = parameter(0.00524, "likewise", "rad", (0, 1))
    rate_noise: float = parameter(0.00524, "likewise", "rad/s", (0, 10))
    delay_share: float = parameter(0.4, "share of the plant's delay spent in sensing", "", (0, 1))
    dropout_length: float = parameter(0.0, "length of each drop-out", "s", (0, 1000))
    dropout_interval: float = parameter(5.0, "mean time from one to the next", "s", (0.1, 1e5))


class Sensor(Record):
    settings: SensorSettings
    next_sample: float
    next_dropout: float


@kernel
def sense(sensor: Sensor, rng: np.random.Generator, time: float, truth: Array, out: Array) -> bool:
    """Write a measurement of `truth`, if one is due and not lost."""
    settings = sensor.settings
    if time < sensor.next_sample - 1e-9:
        return False
    sensor.next_sample = max(sensor.next_sample + 1 / settings.rate, time)
    if settings.dropout_length > 0 and time > sensor.next_dropout:
        if time <= sensor.next_dropout + settings.dropout_length:
            return False
        sensor.next_dropout = time + settings.dropout_interval * (0.5 + rng.random())
    motion = load_motion(truth)
    wobble = from_rotation_vector(_noise(rng, settings.attitude_noise))
    measured = Motion(
        motion.position + _noise(rng, settings.position_noise),
        compose(motion.attitude, wobble),
        motion.velocity + _noise(rng, settings.velocity_noise),
        motion.rates + _noise(rng, settings.rate_noise),
    )
    store_motion(out, measured)
    return True


@kernel
def _noise(rng: np.random.Generator, deviation: float) -> Vec3:
    return Vec3(rng.standard_normal(), rng.standard_normal(), rng.standard_normal()) * deviation
