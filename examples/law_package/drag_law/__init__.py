"""A law in a package of its own: PD, with a bias and a drag that are learned on each axis.

pip install ./examples/law_package
neural-ctrl sim rov_figure_eight --controller adaptive_drag
"""

from typing import NamedTuple

from neural_ctrl_ros.controllers.interface import Controller, LearningGains, Situation
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.support.settings import parameter


class DragGains(LearningGains):
    kp: float = parameter(2.5, "stiffness", "1/s²", (0, 100), tune=(1, 15))
    kd: float = parameter(2.4, "damping", "1/s", (0.1, 100), tune=(1, 6))
    yaw_scale: float = parameter(2.5, "of both, in heading", "", (0.1, 10), tune=(0.5, 4))
    bias_rate: float = parameter(1.0, "how fast the bias adapts", "1/s²", (0, 50), tune=(0.2, 5))
    drag_rate: float = parameter(5.0, "how fast the drag adapts", "1/m²", (0, 50), tune=(0.3, 20))
    max_drag: float = parameter(1.5, "bound on the learned drag", "1/s", (0, 10))


class DragMemory(Record):
    bias: Array4
    drag: Array4


@component
class AdaptiveDrag(NamedTuple):
    gains: DragGains
    memory: DragMemory

    def reset(self, now: Situation) -> None:
        for axis in range(4):
            self.memory.bias[axis] = -now.disturbance[axis]
            self.memory.drag[axis] = 0.0

    def step(self, now: Situation, demand: Array) -> None:
        gains, bias, drag = self.gains, self.memory.bias, self.memory.drag
        for axis in range(4):
            error, rate = now.error[axis], now.error_rate[axis]
            feedback = (gains.kp * error + gains.kd * rate) * (gains.yaw_scale if axis == 3 else 1)
            wanted_velocity = now.velocity[axis] + rate
            if not now.driving:
                bias[axis] = -now.disturbance[axis] - drag[axis] * wanted_velocity
            elif not now.saturated:
                lesson = feedback / gains.kd * now.dt
                bias[axis] += gains.bias_rate * lesson
                if gains.learning:
                    moved = drag[axis] + gains.drag_rate * lesson * wanted_velocity
                    drag[axis] = min(max(moved, -gains.max_drag), gains.max_drag)
            learned = bias[axis] + drag[axis] * wanted_velocity
            demand[axis] = now.feedforward[axis] + feedback + learned

    def learned(self) -> dict[str, float]:
        return {f"drag/{axis}": float(self.memory.drag[i]) for i, axis in enumerate("xyz")}


CONTROLLER = Controller(
    "adaptive_drag", "PD with a learned bias and drag", ("marine",), DragGains, AdaptiveDrag
)
