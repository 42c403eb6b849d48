"""A loop on a thread of its own, which rclpy's executor neither paces nor holds up."""

import threading
from collections.abc import Callable
from typing import Any

from neural_ctrl_ros.nodes.wiring import steady_timer


class Worker:
    """Calls `turn` over and over. What it raises ends the node."""

    def __init__(self, node: Any, turn: Callable[[], None]) -> None:
        self._turn, self._stopping = turn, False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="worker", daemon=True)
        steady_timer(node, 0.25, self._raise_error)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self._stopping:
                self._turn()
        except Exception as error:
            self._error = error

    def _raise_error(self) -> None:
        if self._error:
            raise self._error
