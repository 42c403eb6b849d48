"""The `px4_bridge` node."""

from functools import partial

from neural_ctrl_ros.bridges.px4.bridge import Px4Bridge
from neural_ctrl_ros.bridges.px4.settings import Px4Settings
from neural_ctrl_ros.nodes.bridge import BridgeNode
from neural_ctrl_ros.nodes.runner import run_node


def main() -> None:
    run_node(partial(BridgeNode, "px4_bridge", Px4Settings(), Px4Bridge))


if __name__ == "__main__":
    main()
