"""The paper form of wavelet backstepping, on the paper's plant at 1 kHz.

Each of six channels has an identifier of two neurons, and backstepping acts on the identifier:

    ẋ₁ = −a₁x₁ + w₁ψ₁ + x₂      ẋ₂ = −a₂x₂ + w₂ψ₂ + u      ẇⱼ = −Γⱼ ψⱼ (xⱼ − χⱼ)      (3.17), (2.13)
    α = a₁x₁ − w₁ψ₁ + ṙ − k₁ε      u = a₂x₂ − w₂ψ₂ + α̇ − ε − k₂ (x₂ − α)              (3.24), (3.39)

α̇ leaves out d(w₁ψ₁)/dt: with that term no damping reaches the plant, and no gains are stable.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from neural_ctrl_ros.controllers.neural_backstepping import logistic, paper_wavelet
from neural_ctrl_ros.maths.kernels import compiled, kernel
from neural_ctrl_ros.maths.records import Array, Array6, Record
from neural_ctrl_ros.maths.vectors import Vec3, clip, load, times
from neural_ctrl_ros.studies.papers.euler_quadrotor import accelerations
from neural_ctrl_ros.vehicles.motion import GRAVITY

STEP, DURATION = 1e-3, 50.0
WAVELET, SIGMOID, CONSTANT = range(3)
# a₁, a₂, k₁, k₂, Γ₁, Γ₂. The paper gives none.
POSITION_GAINS, ATTITUDE_GAINS = (1, 1, 2, 2, 2000, 1), (20, 2, 20, 30, 4e4, 10)
_INERTIA = Vec3(0.03, 0.03, 0.04)
_MAX_TILT = 0.5
_LOST = 100.0  # m or rad


class WaveletSetup(Record):
    activation: int
    gains: Annotated[Array, 6, 6]
    exact: bool  # α̇ has every term
    on_errors: bool  # the channels see the tracking error, and not the position
    disturbed: bool
    position: Array6
    velocity: Array6
    acceleration: Array6
    control: Array6
    neurons: Annotated[Array, 6, 4]  # x₁, x₂, w₁, w₂


class Flown(NamedTuple):
    """Columns: x, y, z, roll, pitch, yaw. NaN from where the run diverged."""

    position: Array
    wanted: Array
    identification_error: Array


def fly(
    reference: Array,
    activation: int = WAVELET,
    rates: tuple[float, float] = (1, 1),
    start: tuple[float, float] = (0, 0),
    **options: bool,
) -> Flown:
    """Follow rows of position, velocity and acceleration. `rates` multiply Γ₁ and Γ₂."""
    gains = np.array([POSITION_GAINS] * 3 + [ATTITUDE_GAINS] * 3) * (1, 1, 1, 1, *rates)
    setup = WaveletSetup(
        activation=activation, gains=gains, position=(*start, 0, 0, 0, 0), **options
    )
    noise = np.random.default_rng(0).normal(size=len(reference))
    flown = Flown(*np.full((3, len(reference), 6), np.nan))
    compiled(_fly, setup, reference, noise, flown)(setup, reference, noise, flown)
    return flown


@kernel
def activations(kind: int, position: float, velocity: float) -> tuple[float, float]:
    if kind == WAVELET:
        return paper_wavelet(position), paper_wavelet(velocity)
    if kind == SIGMOID:
        return logistic(position), logistic(position) * logistic(velocity)
    return 1.0, 1.0


@kernel
def control_channel(
    setup: WaveletSetup, i: int, position: float, velocity: float, r: Vec3, h: float
) -> float:
    """Learn, step the identifier, and return u. `r` is the reference and its two derivatives."""
    (a1, a2, k1), (k2, gamma1, gamma2) = load(setup.gains[i], 0), load(setup.gains[i], 3)
    neurons, (psi1, psi2) = setup.neurons[i], activations(setup.activation, position, velocity)
    x1, x2 = neurons[0], neurons[1]
    learning = -gamma1 * psi1 * (x1 - position)
    neurons[2] += h * learning
    neurons[3] -= h * gamma2 * psi2 * (x2 - velocity)
    drift1, drift2 = neurons[2] * psi1 - a1 * x1, neurons[3] * psi2 - a2 * x2
    epsilon, rate = x1 - r.x, drift1 + x2
    alpha = r.y - drift1 - k1 * epsilon
    alpha_rate = a1 * rate + r.z - k1 * (rate - r.y) - (learning * psi1 if setup.exact else 0.0)
    u = alpha_rate - drift2 - epsilon - k2 * (x2 - alpha)
    neurons[0] += h * rate
    neurons[1] += h * (drift2 + u)
    return float(u)


def _fly(setup: WaveletSetup, reference: Array, noise: Array, flown: Flown) -> None:
    p, v, u, h = setup.position, setup.velocity, setup.control, STEP
    for k in range(len(reference)):
        time = k * h
        for i in range(6):
            if i < 3:
                r = Vec3(reference[k, 0, i], reference[k, 1, i], reference[k, 2, i])
            else:
                tilt = -u[1] if i == 3 else u[0] if i == 4 else 0.0
                r = Vec3(clip(tilt / GRAVITY, _MAX_TILT), 0.0, 0.0)
            if not abs(p[i]) < _LOST:
                return
            flown.position[k, i], flown.wanted[k, i] = p[i], r.x
            seen, seen_rate, feedforward = p[i], v[i], 0.0
            if setup.disturbed and i == 4 and 20 <= time < 30:
                seen, seen_rate = seen + 0.01 * noise[k], seen_rate + 0.02 * noise[-k]
            if setup.on_errors and i < 3:
                seen, seen_rate, feedforward, r = seen - r.x, seen_rate - r.y, r.z, r * 0.0
            if k == 0:
                psi, _ = activations(setup.activation, seen, seen_rate)
                setup.neurons[i, 0], setup.neurons[i, 1] = seen, seen_rate
                setup.neurons[i, 2] = setup.gains[i, 0] * seen / psi
            flown.identification_error[k, i] = setup.neurons[i, 0] - seen
            u[i] = feedforward + control_channel(setup, i, seen, seen_rate, r, h)
        thrust = (GRAVITY + u[2]) / (math.cos(p[3]) * math.cos(p[4]))
        torque, inertia = times(_INERTIA, load(u, 3)), _INERTIA
        if setup.disturbed:
            torque = torque + Vec3(0.1 if 10 <= time < 10.5 else 0.0, 0.0, 0.0)
            inertia = times(inertia, Vec3(1.0, 1.0, 1.15 if time >= 35 else 1.0))
        accelerations(p, v, min(max(thrust, 0.0), 2 * GRAVITY), torque, inertia, setup.acceleration)
        for i in range(6):
            p[i] += h * (v[i] + h * setup.acceleration[i] / 2)
            v[i] += h * setup.acceleration[i]
