"""The parameters of the `player` node, declared where a stack can check them without ROS."""

from neural_ctrl_ros.support.settings import Settings, parameter

RATE = "times the recorded pace; 0 is as fast as the controller answers"


class PlayerSettings(Settings):
    bag: str = parameter("", "the log to play: a bag, a run's folder, or any other log")
    vehicle: str = parameter("", "a shipped vehicle, or a vehicle file; by default the log's")
    rate: float = parameter(1.0, RATE, "", (0, 1000))
    duration: float = parameter(0.0, "play only this much; 0 is all", "s", (0, 1e7))
    wait_for: str = parameter(
        "controller", "start only once these are ready: controller, imaginary_world, recorder"
    )
