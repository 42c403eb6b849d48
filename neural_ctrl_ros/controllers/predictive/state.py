"""The state of the fast layer, and how it starts.

It is the pose and velocity less the reference's; a bias in the body frame and a pull in the
world frame, for whatever the model lacks; the flow on three axes; and the *fast* parameters of
the model, each in units of how wrong the vehicle file may be.
"""

from typing import Annotated

from neural_ctrl_ros.controllers.predictive.flow import Spectrum, Transition, coefficients
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Array6, Record
from neural_ctrl_ros.maths.rotations import rotate
from neural_ctrl_ros.maths.vectors import fill, load, store
from neural_ctrl_ros.models.physics import LAG
from neural_ctrl_ros.vehicles.motion import YAW, Motion

RATE, BIAS, PULL, FLOW, FAST = 4, 8, 12, 15, 24  # where each part starts
MAX_FAST, MAX_VALUES = 32, 48
SIZE = FAST + MAX_FAST
PerFast = Annotated[Array, MAX_FAST]
Eight = Annotated[Array, 8]


class FastParameters(Record):
    place: PerFast  # among the model's values
    scale: PerFast
    lowest: PerFast
    highest: PerFast
    drift: PerFast  # variance gained each second
    sudden: PerFast  # likewise for each unit of surprise
    prior: PerFast  # the imaginary world's value, or else the file's
    doubt: PerFast  # its deviation


class Estimator(Record):
    axes: int  # 3 where the heading is not the law's
    count: int  # of the states in use
    x: Annotated[Array, SIZE]
    P: Annotated[Array, SIZE, SIZE]
    values: Annotated[Array, MAX_VALUES]  # all the model's parameters
    fast: FastParameters
    spectrum: Spectrum
    bias_noise: Array4  # of the bias's and the pull's random walks, in a second
    transition: Transition

    noise: Eight  # variance of each measurement
    innovation: Eight
    age: float  # s since the restart
    settling_time: float
    samples: int
    chance: float
    lagging: Array4  # low-passed innovation of velocity, in deviations
    surprise: Array4  # how far that is past what noise explains

    acceleration: Array4
    slopes: Annotated[Array, 4, SIZE]  # of the acceleration against each state
    rows: Annotated[Array, 4, SIZE]  # this and the rest are scratch
    four: Array4
    effort: Array6


@kernel
def restart(f: Estimator, error: Array, error_rate: Array) -> None:
    """Know nothing but one measurement and the priors."""
    for i in range(SIZE):
        f.x[i] = 0.0
        fill(f.P[i], 0.0)
    for axis in range(4):
        f.x[axis], f.x[RATE + axis], f.lagging[axis] = -error[axis], -error_rate[axis], 0.0
        f.P[axis, axis], f.P[RATE + axis, RATE + axis] = 1e-4, 1e-3
        f.P[BIAS + axis, BIAS + axis] = 10 * f.bias_noise[axis] ** 2
    c0, _, c2 = coefficients(f.spectrum)
    for axis in range(3):
        i, variance = FLOW + 3 * axis, f.spectrum.deviation**2
        f.P[i, i], f.P[i + 1, i + 1] = variance, variance * c0 / c2
        f.P[PULL + axis, PULL + axis] = 10 * f.bias_noise[axis] ** 2
    for k in range(MAX_FAST):
        f.x[FAST + k], f.P[FAST + k, FAST + k] = f.fast.prior[k], f.fast.doubt[k] ** 2
    fill(f.noise, 0.02**2)
    fill(f.innovation, 0.0)
    fill(f.surprise, 0.0)
    f.samples, f.age = 0, 0.0
    write_values(f)


@kernel
def write_values(f: Estimator) -> None:
    """Keep the fast parameters within their bounds, and put them among the model's values.

    While the filter settles, delay and lag can only shorten: on a vehicle that is much quicker
    than its file they may start off the wrong way, and the shaking then misleads them further.
    """
    fast = f.fast
    for k in range(f.count - FAST):
        held = f.age < f.settling_time and fast.place[k] <= LAG
        highest = fast.prior[k] if held else fast.highest[k]
        f.x[FAST + k] = min(max(f.x[FAST + k], fast.lowest[k]), highest)
        f.values[int(fast.place[k])] = f.x[FAST + k] * fast.scale[k]


@kernel
def add_bias(f: Estimator, motion: Motion, out: Array) -> None:
    store(out, 0, load(out, 0) + rotate(motion.attitude, load(f.x, BIAS)) + load(f.x, PULL))
    out[YAW] += f.x[BIAS + YAW]
