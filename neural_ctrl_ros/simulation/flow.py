"""Moving water or air: a steady part, turbulence, and a sum of waves."""

import math
from typing import Annotated

import numpy as np

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array3, Record
from neural_ctrl_ros.maths.vectors import Vec3, load, store

_MAX_WAVES = 32
_VERTICAL_SHARE = 0.5  # of the horizontal orbital velocity, as in water of finite depth


class Flow(Record):
    steady: Array3
    turbulence: Array3  # standard deviation on each axis, m/s
    correlation_time: float
    smoothing_time: float  # a second, faster pole gives the turbulence an acceleration
    rough: Array3
    smooth: Array3
    wave_count: int
    waves: Annotated[Array, _MAX_WAVES, 6]  # frequency, phase, three amplitudes, one in quadrature


@kernel
def advance_flow(flow: Flow, rng: np.random.Generator, time: float, h: float) -> tuple[Vec3, Vec3]:
    """The velocity and acceleration of the flow, in the world frame."""
    slow, fast = flow.correlation_time, flow.smoothing_time
    strength = math.sqrt(2 * h / slow * (1 + fast / slow))
    for i in range(3):
        noise = flow.turbulence[i] * strength * rng.standard_normal()
        flow.rough[i] += noise - h / slow * flow.rough[i]
    rate = (load(flow.rough, 0) - load(flow.smooth, 0)) * (1 / fast)
    store(flow.smooth, 0, load(flow.smooth, 0) + rate * h)
    velocity = load(flow.steady, 0) + load(flow.smooth, 0)
    for i in range(flow.wave_count):
        wave = flow.waves[i]
        angle = wave[0] * time + wave[1]
        c, s, up = math.cos(angle), math.sin(angle), Vec3(0.0, 0.0, wave[5])
        velocity = velocity + load(wave, 2) * c + up * s
        rate = rate + (up * c - load(wave, 2) * s) * wave[0]
    return velocity, rate


def add_sea(flow: Flow, rng: np.random.Generator, rms: float, peak_period: float) -> None:
    """Irregular waves from one direction, with the JONSWAP spectrum as that of their velocity."""
    ratio = 0.6 + 1.6 * (np.arange(_MAX_WAVES) + rng.uniform(size=_MAX_WAVES)) / _MAX_WAVES
    width = np.where(ratio < 1, 0.07, 0.09)
    peak = 3.3 ** np.exp(-((ratio - 1) ** 2) / (2 * width**2))
    amplitude = np.sqrt(ratio**-5 * np.exp(-1.25 * ratio**-4) * peak)
    amplitude *= rms / np.sqrt(np.sum(amplitude**2) * (1 + _VERTICAL_SHARE**2) / 2)
    direction = rng.uniform(0, 2 * np.pi)
    flow.wave_count = _MAX_WAVES
    flow.waves[:, 0] = 2 * np.pi / peak_period * ratio
    flow.waves[:, 1] = rng.uniform(0, 2 * np.pi, _MAX_WAVES)
    flow.waves[:, 2:] = np.outer(
        amplitude, [np.cos(direction), np.sin(direction), 0, _VERTICAL_SHARE]
    )
