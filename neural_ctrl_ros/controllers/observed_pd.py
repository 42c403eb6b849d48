"""PD around a second-order observer of velocity and disturbance.

With y the measured acceleration that the model leaves unexplained, and ξ the observer's velocity
less the measured one:

    dξ/dt = −2ζω ξ + w ψ − y        dw/dt = −ω² ψ ξ        d̂ = w ψ
    a = feed-forward + kp ê + kd (ė − filtering · ξ + lead · ë) − d̂

For ψ = 1, d̂ is y through a second-order low-pass. Backward Euler keeps it stable at any rate.
"""

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.pid import PdAxis, PdMemory, pd_demand, restart_pd
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array4, Record
from neural_ctrl_ros.maths.vectors import clip, fill
from neural_ctrl_ros.support.settings import parameter


class LeadingAxis(PdAxis):
    lead: float = parameter(
        0.05, "how far ahead the damping looks, on the felt acceleration", "s", (0, 1),
        tune=(0.005, 0.3),
    )  # fmt: skip


class ObservedAxis(LeadingAxis):
    bandwidth: float = parameter(3.0, "of the observer, ω", "rad/s", (0, 200), tune=(0.5, 30))
    damping: float = parameter(0.9, "of the observer, ζ", "", (0.1, 20), tune=(0.4, 4))
    filtering: float = parameter(
        0.3, "share of the observer's velocity in the damping", "", (0, 1), tune=(0.01, 1)
    )


class ObservedMemory(Record):
    pd: PdMemory  # its trim is −w
    surplus: Array4  # ξ


@kernel
def error_acceleration(now: Situation, axis: int, disturbance: float) -> float:
    """ë from what the actuators are doing, which is far less noisy than the measured one."""
    return float(now.needed[axis] - now.felt[axis] - disturbance)


@kernel
def restart_observed(memory: ObservedMemory, now: Situation) -> None:
    restart_pd(memory.pd, now)
    fill(memory.surplus, 0.0)


@kernel
def observed_demand(
    gains: ObservedAxis, memory: ObservedMemory, now: Situation, axis: int, known: float, psi: float
) -> float:
    """`known` is the part of the present disturbance that a network accounts for."""
    h, omega, w = now.dt, gains.bandwidth, -memory.pd.trim[axis]
    xi = memory.surplus[axis] + h * (w * psi + known - now.unexplained[axis])
    xi /= 1 + 2 * gains.damping * omega * h + (h * omega * psi) ** 2
    w = clip(w - h * omega * omega * psi * xi, gains.max_trim)
    memory.surplus[axis], memory.pd.trim[axis] = xi, -w
    sooner = gains.lead * error_acceleration(now, axis, w * psi + known) - gains.filtering * xi
    return pd_demand(gains, memory.pd, now, axis) + gains.kd * sooner - w * psi
