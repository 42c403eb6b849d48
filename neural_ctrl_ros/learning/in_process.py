"""An imaginary world in the same process as its control loop."""

from neural_ctrl_ros.learning.learner import Learner, LearnerSettings
from neural_ctrl_ros.learning.trainer import make_trainer
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.loop.settings import gains_in
from neural_ctrl_ros.models.forward import ForwardModel


def attach_learner(
    loop: ControlLoop, settings: LearnerSettings | None = None, model: ForwardModel | None = None
) -> Learner:
    """It trains for the loop's law and hears its events. The caller feeds it the samples."""
    trainer = make_trainer(loop.controller, gains_in(loop.settings, loop.controller), loop.vehicle)
    learner = Learner(loop.vehicle, settings, model, trainer)
    loop.listener = learner.heed
    return learner
