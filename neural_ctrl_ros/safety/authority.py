"""How much of the chosen law's demand reaches the vehicle, and changing that without a bump."""

from enum import IntEnum

from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import clip, copy, load, norm, shortened, store
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.motion import YAW
from neural_ctrl_ros.vehicles.vehicle import MotionLimits

_FADE_BANDWIDTH = 4.0  # rad/s: the old demand is gone within a second


class Authority(IntEnum):
    SHADOW = 0
    LIMITED = 1
    FULL = 2


class Allowance(Settings):
    acceleration: float = parameter(
        0.25, "how far a limited law may differ from the baseline", "m/s²", (0, 100)
    )
    yaw_acceleration: float = parameter(1.0, "likewise in yaw", "rad/s²", (0, 100))


class Arbiter(Record):
    allowance: Allowance
    authority: int
    demand: Array4
    fading: Array4
    switched: bool  # set by whatever could make the demand jump
    distrusted: bool  # set with it if the last demand may be a runaway's


@kernel
def choose(arbiter: Arbiter, authority: int, law: Array, baseline: Array) -> bool:
    """Write the arbiter's demand, and return whether the law's was cut short."""
    copy(arbiter.demand, law if authority == Authority.FULL else baseline)
    if authority != Authority.LIMITED:
        return False
    allowance, extra, turn = (
        arbiter.allowance,
        load(law, 0) - load(baseline, 0),
        law[YAW] - baseline[YAW],
    )
    store(arbiter.demand, 0, load(baseline, 0) + shortened(extra, allowance.acceleration))
    arbiter.demand[YAW] += clip(turn, allowance.yaw_acceleration)
    return bool(norm(extra) > allowance.acceleration or abs(turn) > allowance.yaw_acceleration)


@kernel
def smooth(arbiter: Arbiter, last: Array, limits: MotionLimits, dt: float) -> None:
    """After a switch, start from the `last` demand and fade to the new one."""
    kept = 1 - blend(_FADE_BANDWIDTH, dt)
    for axis in range(4):
        if arbiter.switched:
            arbiter.fading[axis] = last[axis] - arbiter.demand[axis]
        if arbiter.distrusted:  # fading out full thrust would be a lunge of its own
            limit = limits.yaw_acceleration if axis == YAW else limits.acceleration
            arbiter.fading[axis] = clip(arbiter.fading[axis], limit)
        arbiter.fading[axis] *= kept
        arbiter.demand[axis] += arbiter.fading[axis]
    arbiter.switched = arbiter.distrusted = False
