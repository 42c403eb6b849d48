"""The attitude loop of a multirotor, with the structure of PX4's.

    rate setpoint = P · attitude error (tilt before yaw) + yaw rate
    ω̇ asked       = K (rate setpoint − ω) + integral − D ω̇

The simulated autopilot runs it, and so does the drive of a vehicle that takes a wrench.
"""

import math

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array3, Record
from neural_ctrl_ros.maths.rotations import Quat, compose, from_yaw, normalised, unrotate
from neural_ctrl_ros.maths.vectors import UP, Vec3, clip, load, shortened, store, times

_MAX_RATE = 3.8  # rad/s
_YAW_GAIN, _YAW_RATE_GAIN = 2.8, 8.0  # 1/s
_INTEGRAL_RATE = 1.3  # 1/s, over K
_MAX_TRIM = 30.0  # rad/s²


class AttitudeLoop(Record):
    attitude_gain: Array3  # P
    rate_gain: Array3  # K
    damping: Array3  # D
    trim: Array3


def attitude_loop(lag: float, rotor_lag: float) -> AttitudeLoop:
    """The loop whose tilt follows `lag` seconds late.

    The gains make it a third-order Butterworth filter, as PX4's defaults nearly do on PX4's own
    simulated quadrotor. Rotors too quick for that need no D.
    """
    damping = max(4 * rotor_lag / lag - 1, 0.0)
    rate_gain = 2 * (1 + damping) / lag
    return AttitudeLoop(
        attitude_gain=(1 / lag, 1 / lag, _YAW_GAIN),
        rate_gain=(rate_gain, rate_gain, _YAW_RATE_GAIN),
        damping=(damping, damping, 0.0),
    )


@kernel
def rate_error(
    loop: AttitudeLoop, attitude: Quat, rates: Vec3, target: Quat, yaw_rate: float
) -> Vec3:
    """The rate setpoint less the rates, in the body frame."""
    w, (x, y, z) = compose(Quat(attitude.w, attitude.v * -1.0), target)
    upright = math.sqrt(w * w + z * z)
    if upright > 1e-6:  # split into a tilt and then a turn about the body's axis
        error = Vec3(w * x - y * z, w * y + x * z, z if w >= 0 else -z) * (2 / upright)
    else:
        error = Vec3(x, y, 0.0) * 2.0
    asked = times(load(loop.attitude_gain, 0), error) + unrotate(attitude, UP * yaw_rate)
    limited = Vec3(clip(asked.x, _MAX_RATE), clip(asked.y, _MAX_RATE), clip(asked.z, _MAX_RATE))
    return limited - rates


@kernel
def spin_demand(loop: AttitudeLoop, error: Vec3, spin: Vec3) -> Vec3:
    """The angular acceleration to ask for, given the rate error and the present one, `spin`."""
    proportional = times(load(loop.rate_gain, 0), error)
    return proportional + load(loop.trim, 0) - times(load(loop.damping, 0), spin)


@kernel
def integrate_trim(loop: AttitudeLoop, error: Vec3, dt: float) -> None:
    growth = times(load(loop.rate_gain, 0), shortened(error, 0.5)) * (_INTEGRAL_RATE * dt)
    store(loop.trim, 0, shortened(load(loop.trim, 0) + growth, _MAX_TRIM))


@kernel
def attitude_for(thrust: Vec3, yaw: float) -> Quat:
    """The attitude whose up is along `thrust`, which must point upwards, with the nose at `yaw`."""
    heading = from_yaw(yaw)
    forward, left, up = unrotate(heading, thrust)
    upright = math.sqrt(forward * forward + up * up)
    pitch = Quat(upright + up, Vec3(0.0, forward, 0.0))
    roll = Quat(math.sqrt(upright * upright + left * left) + upright, Vec3(-left, 0.0, 0.0))
    return normalised(compose(heading, compose(pitch, roll)))
