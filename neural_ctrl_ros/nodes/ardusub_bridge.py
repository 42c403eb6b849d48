"""The `ardusub_bridge` node."""

from neural_ctrl_ros.bridges.ardusub.bridge import ArduSubBridge
from neural_ctrl_ros.bridges.ardusub.settings import ArduSubSettings
from neural_ctrl_ros.nodes.bridge import BridgeNode
from neural_ctrl_ros.nodes.runner import run_node


def main() -> None:
    run_node(lambda: BridgeNode("ardusub_bridge", ArduSubSettings(), ArduSubBridge))


if __name__ == "__main__":
    main()
