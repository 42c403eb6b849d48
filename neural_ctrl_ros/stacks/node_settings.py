"""Each node's own parameters. They are declared here so that a stack can check them without ROS."""

from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER
from neural_ctrl_ros.learning.learner import LearnerSettings
from neural_ctrl_ros.support.defaults import SEED_RANGE, VEHICLE
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.trajectories.fence import Fence


class NodeSettings(Settings):
    vehicle: str = parameter("bluerov2", VEHICLE)


class SteppedNodeSettings(NodeSettings):
    lockstep: bool = parameter(False, "the simulator waits for each answer; nothing may be lost")


class ControllerNodeSettings(SteppedNodeSettings):
    controller: str = parameter(DEFAULT_CONTROLLER, "the law: a name, or the path of a .py file")
    gains: str = parameter("", "a gains file to use over the vehicle's defaults")
    autostart: bool = parameter(True, "configure and activate without being asked")
    duration: float = parameter(
        0.0, "end the process this long after start-up; 0 is never", "s", (0, 1e7)
    )
    require_engage: bool = parameter(False, "drive only while `engaged` is true")
    goal_keeps_height: bool = parameter(
        True, "a goal_pose with z exactly 0, as RViz sends it, keeps the present height"
    )


class ImaginaryWorldSettings(SteppedNodeSettings):
    start_model: str = parameter("", "a model file to start from; it is only read")
    model_file: str = parameter("", "where each promoted model is saved, and reloaded at start")
    learner: LearnerSettings = LearnerSettings()


class TrajectoryNodeSettings(NodeSettings):
    path: str = parameter(
        "hold", "a shipped path, a YAML or CSV file, or entries such as '{shape: circle}'"
    )
    autostart: bool = parameter(False, "start with the controller's first step; for simulation")
    fence: Fence = Fence()


class SimulatorSettings(NodeSettings):
    scenario: str = parameter("rov_helix", "a shipped scenario, or the path of a scenario file")
    changes: str = parameter("{}", "changes to the scenario, such as '{water.current: 0.1}'")
    seed: int = parameter(0, "draws the plant and the noise", "", SEED_RANGE)
    realtime: bool = parameter(False, "keep pace with the wall clock instead of in lock-step")
    wait_for: str = parameter(
        "", "start only once these are ready: controller, trajectory, imaginary_world, recorder"
    )
    summary_file: str = parameter("", "where to write the drawn plant and the run's wall time")


class RecorderSettings(Settings):
    bag: str = parameter("bag", "the bag's folder; it must not hold anything yet")
    lockstep: bool = parameter(False, "the simulator waits for each answer; nothing may be lost")
