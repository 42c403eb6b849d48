"""A node's process, from start to a clean end."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from neural_ctrl_ros.nodes.transport import choose_transport
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.processes import IN_STACK, STOP_PATIENCE, end_with_parent

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Finished(Exception):  # noqa: N818
    """Raised from a callback by a node whose work is done."""


def is_crashing() -> bool:
    """For a node's `finish`: whether an error ends it, and not a request."""
    error = sys.exc_info()[1]
    return isinstance(error, Exception) and not isinstance(error, Finished)


def start_ros(arguments: list[str], context: Any = None) -> None:
    """rclpy's own signal handling would close the context before a last command could go out."""
    choose_transport()
    rclpy.init(args=arguments, context=context, signal_handler_options=SignalHandlerOptions.NO)


def run_node(make_node: Callable[[], Any]) -> None:
    """Spin until a signal or an error, then call the node's `finish`, whatever happened."""
    stop = threading.Event()

    def interrupt(*_: Any) -> None:
        _begin_to_stop(stop)  # the exception is lost if it is raised in a destructor or a callback
        raise KeyboardInterrupt

    for number in _STOP_SIGNALS:
        signal.signal(number, interrupt)
    if IN_STACK in os.environ:
        end_with_parent()
    try:
        try:
            start_ros(sys.argv)
        except RuntimeError as error:
            raise InputError(f"the ROS arguments cannot be used: {error}") from None
        node = make_node()
        try:
            _spin(node, stop)
        finally:
            node.finish()
            node.destroy_node()
    except (KeyboardInterrupt, Finished):
        pass
    except (InputError, RunError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        rclpy.try_shutdown()


def _begin_to_stop(stop: threading.Event) -> None:
    """The alarm ends a process that is stuck, which a launcher that was killed cannot do."""
    if not stop.is_set():
        stop.set()
        signal.alarm(STOP_PATIENCE)


def _spin(node: Any, stop: threading.Event) -> None:
    """Callbacks run on a thread, so that a signal neither interrupts one nor waits for one."""
    executor = SingleThreadedExecutor()
    errors: list[BaseException] = []

    def spin() -> None:
        try:
            while not stop.is_set():
                executor.spin_once()
        except BaseException as error:
            errors.append(error)

    def ask_to_stop(*_: Any) -> None:
        _begin_to_stop(stop)
        executor.create_task(lambda: None)

    executor.add_node(node)
    for number in _STOP_SIGNALS:
        signal.signal(number, ask_to_stop)
    gc.freeze()  # or a full collection would walk numba's objects, in the middle of a step
    sys.setswitchinterval(0.0005)
    thread = threading.Thread(target=spin, name="spin")
    thread.start()
    while thread.is_alive():
        thread.join(0.25)  # a signal that another thread caught is handled only between waits
    if errors:
        raise errors[0]
