"""The `replay` stack. `--show-args` lists its arguments."""

from typing import Any

from neural_ctrl_ros.stacks.launching import launch_description


def generate_launch_description() -> Any:
    return launch_description("replay")
