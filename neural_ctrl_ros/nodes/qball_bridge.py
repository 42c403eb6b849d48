"""The `qball_bridge` node."""

from neural_ctrl_ros.bridges.qball.bridge import QballBridge
from neural_ctrl_ros.bridges.qball.settings import QballSettings
from neural_ctrl_ros.nodes.bridge import BridgeNode
from neural_ctrl_ros.nodes.runner import run_node


def main() -> None:
    run_node(lambda: BridgeNode("qball_bridge", QballSettings(), QballBridge))


if __name__ == "__main__":
    main()
