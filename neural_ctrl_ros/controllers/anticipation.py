"""Learning the part of a disturbance that follows from the planned motion.

An observer removes what is slow. A network can add only prediction, so it is given the reference
velocity and trained on what an observer is late for. With H a high-pass, y the unexplained
acceleration and φ the network's last layer:

    ε = H y − W H φ        dW/dt = γ ε (H φ)ᵀ / (1 + |H φ|²) − leak · W

Vectors here are in a frame that is turned to the heading at reset, so that no heading is special.
"""

from typing import Annotated

from neural_ctrl_ros.controllers.forms import LearningFieldGains
from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array3, Record
from neural_ctrl_ros.maths.rotations import Quat, from_yaw, rotate, unrotate, yaw_of
from neural_ctrl_ros.maths.vectors import Vec3, clip, fill, load, store
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.motion import VELOCITY, load_motion

MAX_FEATURES = 21
Features = Annotated[Array, MAX_FEATURES]


class NetworkGains(Settings):
    rate: float = parameter(3.0, "learning rate, γ", "1/s", (0, 50), tune=(0.3, 20))
    high_pass: float = parameter(3.0, "corner of H", "rad/s", (0.05, 50), tune=(0.3, 8))
    speed: float = parameter(1.0, "scale of the input", "m/s", (0.05, 50), tune=(0.5, 3))
    leak: float = parameter(0.005, "pull of the weights towards zero", "1/s", (0, 10))
    max_weight: float = parameter(3.0, "bound on each weight", "", (0, 100))
    linear: bool = parameter(False, "use the input itself in place of the network's units")


class AnticipatingGains(LearningFieldGains):
    network: NetworkGains = NetworkGains()


class Anticipation(Record):
    half_turn: Array3  # cosine and sine of half the heading at reset
    count: int  # of features
    weights: Annotated[Array, 3, MAX_FEATURES]
    present: Features  # φ of the reference
    coming: Features  # φ of the reference after the preview
    slow_features: Features
    fast_features: Features
    slow_target: Array3
    primed: bool


@kernel
def restart_anticipation(memory: Anticipation, now: Situation) -> None:
    heading = from_yaw(yaw_of(load_motion(now.state).attitude))
    memory.half_turn[0], memory.half_turn[1] = heading.w, heading.v.z
    memory.primed = False
    for axis in range(3):
        fill(memory.weights[axis], 0.0)


@kernel
def to_local(memory: Anticipation, values: Array) -> Vec3:
    return unrotate(_heading(memory), load(values, 0))


@kernel
def to_world(memory: Anticipation, local: Vec3) -> Vec3:
    return rotate(_heading(memory), local)


@kernel
def planned(gains: NetworkGains, memory: Anticipation, setpoint: Array) -> Vec3:
    """The network's input."""
    return to_local(memory, setpoint[VELOCITY]) * (1 / gains.speed)


@kernel
def use_linear_features(gains: NetworkGains, memory: Anticipation, now: Situation) -> None:
    memory.count = 3
    store(memory.present, 0, planned(gains, memory, now.reference))
    store(memory.coming, 0, planned(gains, memory, now.ahead))


@kernel
def weighted(memory: Anticipation, features: Array) -> Vec3:
    x = y = z = 0.0
    for i in range(memory.count):
        x += memory.weights[0, i] * features[i]
        y += memory.weights[1, i] * features[i]
        z += memory.weights[2, i] * features[i]
    return Vec3(x, y, z)


@kernel
def train_readout(gains: AnticipatingGains, memory: Anticipation, now: Situation) -> Vec3:
    """Train W on `present`. Returns the normalised ε, or zero where nothing may be learned."""
    network, fast = gains.network, memory.fast_features
    share, size = blend(network.high_pass, now.dt) if memory.primed else 1.0, 1.0
    memory.primed = True
    for i in range(memory.count):
        memory.slow_features[i] += share * (memory.present[i] - memory.slow_features[i])
        fast[i] = memory.present[i] - memory.slow_features[i]
        size += fast[i] * fast[i]
    target, slow = to_local(memory, now.unexplained), load(memory.slow_target, 0)
    slow = slow + (target - slow) * share
    store(memory.slow_target, 0, slow)
    if not (gains.learning and now.measured) or now.saturated:
        return Vec3(0.0, 0.0, 0.0)
    miss = (target - slow - weighted(memory, fast)) * (1 / size)
    step, kept = min(network.rate * now.dt, 1.0), 1 - blend(network.leak, now.dt)
    for axis in range(3):
        W = memory.weights[axis]
        for i in range(memory.count):
            W[i] = clip(W[i] * kept + step * miss[axis] * fast[i], network.max_weight)
    return miss


def anticipated(memory: Anticipation) -> dict[str, float]:
    """What a law reports of its network."""
    x, y, z = to_world(memory, weighted(memory, memory.coming))
    largest = abs(memory.weights).max()
    values = {"network/x": x, "network/y": y, "network/z": z, "largest weight/output": largest}
    return {name: float(value) for name, value in values.items()}


@kernel
def _heading(memory: Anticipation) -> Quat:
    return Quat(memory.half_turn[0], Vec3(0.0, 0.0, memory.half_turn[1]))
