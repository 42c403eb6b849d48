"""Integral terminal sliding mode with observers and a recurrent network, in its field form.

The manifold and observers are those of `terminal_manifold`, on x, y and z in a frame turned to
the heading at reset. Departures from the paper, whose gains diverge with 30 ms of lag:

- The first observer and Δ̂ are off by default, and the adaptive gains have a cap.
- The second observer is fed what the actuators really gave, so it does not wind up.
- The network is given the reference velocity and its output is used directly. It is trained on
  its prediction error, as in `anticipation`, instead of on S.
- The damping looks `lead` seconds ahead, on the felt acceleration, and takes part of its
  velocity from the second observer.
"""

from typing import Annotated, NamedTuple

import numpy as np

from neural_ctrl_ros.controllers.anticipation import (
    AnticipatingGains,
    Anticipation,
    anticipated,
    planned,
    restart_anticipation,
    to_local,
    to_world,
    train_readout,
    use_linear_features,
    weighted,
)
from neural_ctrl_ros.controllers.interface import Controller, Situation
from neural_ctrl_ros.controllers.recurrent_network import (
    OUT,
    WIDTH,
    Activity,
    RecurrentNetwork,
    descend,
    last_hidden,
    propagate,
    silence,
)
from neural_ctrl_ros.controllers.terminal_manifold import (
    Manifold,
    Observers,
    Reaching,
    SlidingChannels,
    observe_channel,
    reach,
    rejected,
    restart_channel,
    slide,
)
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Record
from neural_ctrl_ros.maths.vectors import Vec3, copy, fill, load, store
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.motion import YAW

_DEVIATIONS = (0.0, 1.0, 0.75, 0.1, 0.1, 0.1, 0.1, 0.1)  # of the first weights, matrix by matrix
_FIRST_WEIGHTS = np.random.default_rng(0).normal(0, np.reshape(_DEVIATIONS, (8, 1, 1)), (8, 8, 8))


class NeuralSlidingGains(AnticipatingGains):
    manifold: Manifold = Manifold()
    reaching: Reaching = Reaching()
    observers: Observers = Observers()
    lead: float = parameter(0.05, "how far ahead the damping looks", "s", (0, 1), tune=(0.005, 0.3))
    filtering: float = parameter(
        0.5, "share of the second observer's velocity in the damping", "", (0, 1), tune=(0.01, 1)
    )
    hidden_rate: float = parameter(0.1, "learning rate of the inner weights", "1/s", (0, 10))


class NeuralSlidingMemory(Record):
    channels: SlidingChannels
    readout: Anticipation
    net: RecurrentNetwork
    present: Activity
    coming: Activity
    error: Array3  # at the last step
    error_rate: Array3
    signals: Array3
    steps: Annotated[Array, 8]


@component
class NeuralSlidingMode(NamedTuple):
    gains: NeuralSlidingGains
    memory: NeuralSlidingMemory

    def reset(self, now: Situation) -> None:
        m, net = self.memory, self.memory.net
        restart_anticipation(m.readout, now)
        e, disturbance = to_local(m.readout, now.error), to_local(m.readout, now.disturbance)
        store(m.error, 0, e)
        store(m.error_rate, 0, to_local(m.readout, now.error_rate))
        for i in range(3):
            restart_channel(m.channels, i, -e[i], disturbance[i])
        net.channels, net.units, net.centred = 3, WIDTH, True
        for matrix in range(8):
            for i in range(WIDTH):
                for j in range(WIDTH):
                    net.weights[matrix, i, j] = _FIRST_WEIGHTS[matrix, i, j]
        silence(m.present)
        silence(m.coming)

    def step(self, now: Situation, demand: Array) -> None:
        gains, m, h = self.gains, self.memory, now.dt
        frame, channels = m.readout, m.channels
        _anticipate(gains, m, now)
        present, coming = weighted(frame, frame.present), weighted(frame, frame.coming)
        e, rate = to_local(frame, now.error), to_local(frame, now.error_rate)
        y1 = (rate + load(m.error_rate, 0)) * 0.5 - (e - load(m.error, 0)) * (1 / h)
        y2 = to_local(frame, now.unexplained) - present
        shortfall = to_local(frame, now.needed) - to_local(frame, now.felt) - present
        integrating = h if now.driving and not now.saturated else 0.0
        for i in range(3):
            reach(gains.reaching, channels, i, y2[i], h)
            observe_channel(gains.observers, channels, i, y1[i], y2[i], h)
            sooner = rate[i] + gains.lead * (shortfall[i] - rejected(channels, i))
            sooner -= gains.filtering * channels.matched[i, 0]
            m.signals[i] = slide(gains.manifold, channels, i, e[i], sooner, integrating)
        store(m.error, 0, e)
        store(m.error_rate, 0, rate)
        store(demand, 0, load(now.feedforward, 0) + to_world(frame, load(m.signals, 0) - coming))
        demand[YAW] = now.feedforward[YAW]

    def learned(self) -> dict[str, float]:
        inner = float(abs(self.memory.net.weights[OUT + 1 :]).max())
        return anticipated(self.memory.readout) | {"largest weight/inner": inner}


@kernel
def _anticipate(gains: NeuralSlidingGains, m: NeuralSlidingMemory, now: Situation) -> None:
    """Run the network on the reference now and after the preview, and train it on the first."""
    readout = m.readout
    if gains.network.linear:
        use_linear_features(gains.network, readout, now)
        train_readout(gains, readout, now)
        return
    readout.count = WIDTH
    _run(m, m.present, planned(gains.network, readout, now.reference), readout.present)
    _run(m, m.coming, planned(gains.network, readout, now.ahead), readout.coming)
    store(m.signals, 0, train_readout(gains, readout, now) * -1.0)
    fill(m.steps, gains.hidden_rate * now.dt)
    m.steps[OUT] = 0.0
    descend(m.net, m.present, m.signals, m.steps, gains.network.max_weight)
    for i in range(3):
        copy(m.net.weights[OUT, i], readout.weights[i])


@kernel
def _run(m: NeuralSlidingMemory, activity: Activity, velocity: Vec3, features: Array) -> None:
    store(m.signals, 0, velocity)
    propagate(m.net, activity, m.signals)
    for i in range(WIDTH):
        features[i] = last_hidden(activity)[i]


CONTROLLER = Controller(
    "neural_sliding_mode",
    "integral terminal sliding mode with observers and a recurrent network",
    ("multirotor",),
    NeuralSlidingGains,
    NeuralSlidingMode,
)
