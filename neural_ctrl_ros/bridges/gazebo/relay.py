"""Between a pipe and Gazebo's transport. It runs under whichever Python has Gazebo's bindings.

So it imports nothing of this package. Sending and listening are two processes, because a request
holds Python's lock: a message that came before the reply would block it until it timed out.
Both end when their standard input does.
"""

import ctypes
import json
import os
import select
import signal
import struct
import sys
import time
from importlib import import_module
from importlib.util import find_spec
from typing import Any

POSE = struct.Struct("8d")  # time, position, attitude (w, x, y, z)
ORDER = struct.Struct("16d")  # steps, the flow, and up to 12 thrusts or rotor speeds
RUN = -1  # as steps: run freely from now on
_BINDINGS = (("transport", "msgs"), ("transport14", "msgs11"), ("transport13", "msgs10"))
_SILENCE = 1.0  # s without an order, after which a free-running vehicle gets no more thrust
_PATIENCE_MS = 60_000
_PR_SET_PDEATHSIG = 1


class _Gazebo:
    def __init__(self) -> None:
        transport, self._messages = _newest_bindings()
        self.node = import_module(transport).Node()

    def kind(self, module: str, name: str) -> Any:
        return getattr(import_module(f"{self._messages}.{module}_pb2"), name)


def _newest_bindings() -> tuple[str, str]:
    """Jetty's, Ionic's or Harmonic's."""
    for transport, messages in _BINDINGS if find_spec("gz") else ():
        if find_spec(f"gz.{transport}") and find_spec(f"gz.{messages}"):
            return f"gz.{transport}", f"gz.{messages}"
    sys.exit("Gazebo's Python bindings are missing")


def listen(topics: dict[str, Any], output: int) -> None:
    def forward(message: Any) -> None:
        stamp, p, q = message.header.stamp, message.pose.position, message.pose.orientation
        os.write(output, POSE.pack(stamp.sec + stamp.nsec / 1e9, p.x, p.y, p.z, q.w, q.x, q.y, q.z))

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    gazebo = _Gazebo()
    gazebo.node.subscribe(gazebo.kind("odometry", "Odometry"), topics["odometry"], forward)
    sys.stdin.buffer.read()


class _Sender:
    def __init__(self, topics: dict[str, Any]) -> None:
        gazebo = _Gazebo()
        self._node, self._service = gazebo.node, topics["control"]
        self._control = gazebo.kind("world_control", "WorldControl")
        self._reply = gazebo.kind("boolean", "Boolean")
        self._outlets: list[Any] = []

        def outlet(topic: str, module: str, name: str) -> Any:
            kind = gazebo.kind(module, name)
            publisher = gazebo.node.advertise(topic, kind)
            self._outlets.append(publisher)
            return lambda **fields: publisher.publish(kind(**fields))

        self._thrusters = [outlet(topic, "double", "Double") for topic in topics["thrusters"]]
        self._current = outlet(topics["current"], "vector3d", "Vector3d")
        self._rotors = topics["rotors"] and outlet(topics["rotors"], "actuators", "Actuators")
        self._wind = topics["wind"] and outlet(topics["wind"], "wind", "Wind")

    def actuate(self, values: tuple[float, ...]) -> None:
        for publish, value in zip(self._thrusters, values, strict=False):
            publish(data=value)
        if self._rotors:
            self._rotors(velocity=values)

    def blow(self, flow: tuple[float, ...]) -> None:
        velocity = dict(zip("xyz", flow, strict=True))
        self._current(**velocity)
        if self._wind:
            self._wind(linear_velocity=velocity, enable_wind=True)

    def await_plugins(self) -> None:
        """The world takes steps before its plug-ins listen."""
        hang_up = select.poll()
        hang_up.register(0, select.POLLHUP)
        while not all(publisher.has_connections() for publisher in self._outlets):
            if hang_up.poll(20):
                sys.exit()
        time.sleep(0.2)  # a subscriber is known before it is connected

    def step(self, steps: int) -> None:
        request = self._control(pause=steps != RUN, multi_step=max(steps, 0))
        if not self._node.request(self._service, request, self._control, self._reply, _PATIENCE_MS)[
            0
        ]:
            sys.exit(f"{self._service} does not answer")


def send(topics: dict[str, Any], output: int) -> None:
    """It closes `output` once Gazebo has taken its first order to step."""
    sender, idle = _Sender(topics), (0.0,) * 12
    met = stepping = False
    while True:
        if not select.select([0], [], [], None if stepping else _SILENCE)[0]:
            sender.actuate(idle)
            continue
        if not (order := os.read(0, ORDER.size)):
            break
        steps, *values = ORDER.unpack(order)
        if steps and not met:
            # A Gazebo that we step dies with the bridge, and would leave a request unanswered.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
            sender.await_plugins()
        sender.actuate(tuple(values[3:]))
        sender.blow(tuple(values[:3]))
        stepping = steps > 0
        if steps:
            sender.step(int(steps))
            if not met:
                os.close(output)
                met = True
    sender.actuate(idle)
    time.sleep(0.1)  # publishing only queues a message


if __name__ == "__main__":
    if sys.argv[1] == "probe":
        print(*_newest_bindings())
    else:
        pipe = os.dup(1)
        os.dup2(2, 1)  # for whatever the library prints
        {"listen": listen, "send": send}[sys.argv[1]](json.loads(sys.argv[2]), pipe)
        os._exit(0)  # the library's threads may still call into Python
