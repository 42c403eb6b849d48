"""The actor and critic that `backstepping_adp` and `adp` share, in their field form.

Each axis is a double integrator. With e = vehicle − reference, the virtual velocity (8) gives
e_ξ = ė + k₁ e, and the error system (13) is

    ė = e_ξ − k₁ e        ė_ξ = k₁ ė + Γ        cost (14) = ∫ exp(−γt) (q₁ e_ξ² + q₂ e² + Γ²) dt

    critic (22)  V = W₁ᵀ (e_ξ², e_ξ e, e²)      the Bellman residual (23) is zeroed on the model
    actor (28)   Γ = W₂ᵀ (e_ξ, e)               moves towards the greedy −½ ∂V/∂e_ξ (18)
    command      u = feed-forward + Γ − Ê

The paper descends the residual along the measured trajectory; with delay and noise that loses
the vehicle. Ê, the unexplained acceleration through L²/(s + L)², stands in for the paper's E.
"""

import math
from typing import Annotated, NamedTuple

from neural_ctrl_ros.controllers.forms import LearningFieldGains
from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.maths.filters import blend, complement
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import Vec3, clip, copy, cross, dot, fill, store
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.motion import YAW

_FIRST_GAIN = 2.0  # stiffness, 1/s², and damping, 1/s, of the policy that learning starts from
_GROUPS = ("position", "heading")  # x, y and z have one model, so they share their weights


class AdpAxis(Settings):
    q_rate: float = parameter(3.0, "cost of e_ξ, q₁", "1/s²", (0.01, 1e4), tune=(0.2, 50))
    q_error: float = parameter(25.0, "cost of e, q₂", "1/s⁴", (0.01, 1e5), tune=(0.5, 500))
    bandwidth: float = parameter(3.0, "of the observer, L", "rad/s", (0, 100), tune=(0.5, 20))
    smoothing: float = parameter(
        2.0, "crossover of the error's complementary filter", "rad/s", (0.1, 1000), tune=(0.3, 30)
    )
    max_trim: float = parameter(5.0, "bound on Ê", "m/s², rad/s²", (0, 100))


class AdpGains(LearningFieldGains):
    position: AdpAxis = AdpAxis()
    heading: AdpAxis = AdpAxis(q_rate=6.0, q_error=60.0, max_trim=15.0)
    discount: float = parameter(0.2, "of future cost, γ", "1/s", (0, 1), tune=(0, 0.9))
    actor_rate: float = parameter(0.5, "how fast the actor follows the critic", "1/s", (0, 10))


class ActorCritic(Record):
    critic: Annotated[Array, 2, 3]
    actor: Annotated[Array, 2, 2]  # as stiffness and damping, which stay valid when k₁ changes
    error: Array4
    smoothed: Array4  # the observer's first stage
    unknown: Array4  # Ê


class Policy(NamedTuple):
    """Γ = on_rate e_ξ + on_error e."""

    on_rate: float
    on_error: float


@kernel
def restart(memory: ActorCritic, now: Situation) -> None:
    for group in range(2):
        fill(memory.critic[group], 0.0)
        fill(memory.actor[group], _FIRST_GAIN)
    copy(memory.error, now.error)
    copy(memory.smoothed, now.disturbance)
    copy(memory.unknown, now.disturbance)


@kernel
def improve(gains: AdpGains, memory: ActorCritic, group: int, k1: float, dt: float) -> None:
    """Evaluate the actor of one group of axes, and move it towards the greedy policy."""
    actor = memory.actor[group]
    policy = Policy(-actor[1], k1 * actor[1] - actor[0])
    critic = evaluate(gains.heading if group else gains.position, policy, k1, gains.discount)
    store(memory.critic[group], 0, critic)
    stiffness, damping = k1 * critic.x + critic.y / 2, critic.x
    if stiffness > 0 and damping > 0:  # a discounted optimum need not be stable
        share = blend(gains.actor_rate, dt)
        actor[0] += share * (stiffness - actor[0])
        actor[1] += share * (damping - actor[1])


@kernel
def evaluate(costs: AdpAxis, policy: Policy, k1: float, discount: float) -> Vec3:
    """The critic whose residual is zero in three directions, and so in all."""
    a, cost_a = _residual_terms(costs, policy, k1, discount, 0.0)
    b, cost_b = _residual_terms(costs, policy, k1, discount, math.pi / 3)
    c, cost_c = _residual_terms(costs, policy, k1, discount, 2 * math.pi / 3)
    cramer = cross(b, c) * cost_a + cross(c, a) * cost_b + cross(a, b) * cost_c
    return cramer * (-1 / dot(a, cross(b, c)))


@kernel
def _residual_terms(
    costs: AdpAxis, policy: Policy, k1: float, discount: float, angle: float
) -> tuple[Vec3, float]:
    """ϱ = dϖ/dt − γϖ, and the running cost, at one point of the (e_ξ, e) plane."""
    e_xi, e = math.cos(angle), math.sin(angle)
    control = policy.on_rate * e_xi + policy.on_error * e
    de = e_xi - k1 * e
    de_xi = k1 * de + control
    slope = Vec3(2 * e_xi * de_xi, de_xi * e + e_xi * de, 2 * e * de)
    cost = costs.q_rate * e_xi**2 + costs.q_error * e**2 + control**2
    return slope - Vec3(e_xi**2, e_xi * e, e**2) * discount, cost


@kernel
def act(gains: AdpGains, memory: ActorCritic, now: Situation, demand: Array) -> None:
    for axis in range(4):
        own = gains.heading if axis == YAW else gains.position
        actor, rate = memory.actor[axis // YAW], now.error_rate[axis]
        error = complement(memory.error[axis], now.error[axis], rate, own.smoothing, now.dt)
        memory.error[axis] = error
        share = blend(own.bandwidth, now.dt)
        memory.smoothed[axis] += share * (now.unexplained[axis] - memory.smoothed[axis])
        unknown = memory.unknown[axis] + share * (memory.smoothed[axis] - memory.unknown[axis])
        memory.unknown[axis] = clip(unknown, own.max_trim)
        feedback = actor[0] * error + actor[1] * rate
        demand[axis] = now.feedforward[axis] + feedback - memory.unknown[axis]


def actor_gains(memory: ActorCritic) -> dict[str, float]:
    return {
        f"{name}/{group}": float(value)
        for group, actor in zip(_GROUPS, memory.actor, strict=True)
        for name, value in zip(("stiffness", "damping"), actor, strict=True)
    }
