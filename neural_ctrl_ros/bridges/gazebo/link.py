"""One vehicle in a running Gazebo: thrust and flow in, and its state at each step out."""

import json
import math
import os
import select
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict

from neural_ctrl_ros.bridges.gazebo.installation import Installation
from neural_ctrl_ros.bridges.gazebo.names import Topics
from neural_ctrl_ros.bridges.gazebo.relay import ORDER, POSE
from neural_ctrl_ros.bridges.gazebo.server import environment_for
from neural_ctrl_ros.maths.rotations import Quat, compose, to_rotation_vector, unrotate
from neural_ctrl_ros.maths.vectors import ZERO, Vec3
from neural_ctrl_ros.support.errors import RunError

PATIENCE = 90.0  # s for Gazebo to start, or to take a step that it was asked for
_LOOK_UP = 0.5  # s between checks, while no pose comes
_LONGEST_STEP = 0.1  # s; a longer gap between two poses is a restart
_LARGEST = 1e10  # s or m

Pose = tuple[float, ...]


class Link:
    """`check` is called while Gazebo is silent, and raises if there is no point in waiting."""

    def __init__(
        self,
        gazebo: Installation,
        partition: str,
        topics: Topics,
        step: float,
        check: Callable[[], None],
    ) -> None:
        self._step, self._check = step, check
        self._before = self._pose = (math.nan, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
        self._owed = 0.0  # steps
        self.heard_at = -math.inf
        self.restarts = 0

        def start(role: str) -> "subprocess.Popen[bytes]":
            return subprocess.Popen(
                gazebo.relay_command(role, json.dumps(asdict(topics))),
                env=environment_for(gazebo, partition),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
            )

        self._sender, self._listener = start("send"), start("listen")

    def send(self, values: Sequence[float], flow: Sequence[float], steps: int = 0) -> None:
        """Thrusts or rotor speeds, the flow, and the steps that a paused Gazebo should take."""
        assert self._sender.stdin
        try:
            self._sender.stdin.write(ORDER.pack(steps, *flow, *values))
        except (BrokenPipeError, ValueError):
            raise self._broken() from None

    def meet(self, values: Sequence[float], flow: Sequence[float]) -> None:
        """Step a new, paused Gazebo until it is heard: poses are lost until discovery is done."""
        deadline, steps = time.monotonic() + PATIENCE, 2  # the first gives no pose
        self.send(values, flow, steps)
        assert self._sender.stdout
        stepped = False
        while not self._read(_LOOK_UP):
            if time.monotonic() > deadline:
                raise RunError(f"Gazebo has not started in {PATIENCE:g} s")
            if stepped:
                self.send(values, flow, 1)
                steps += 1
            stepped = bool(select.select([self._sender.stdout], [], [], 0)[0])
        while self._pose[0] < (steps - 0.5) * self._step:
            self._await_pose(PATIENCE)

    def follow(self, steps: int, patience: float) -> None:
        """Return once `steps` more have passed. A reset or a restart takes one."""
        self._owed += steps
        while self._owed > 0.01:
            self._await_pose(patience)
            elapsed = self._elapsed()
            self._owed -= round(elapsed / self._step, 3) if elapsed else 1

    def state(self) -> tuple[float, ...]:
        """Gazebo's own twist is a mean over ten steps, too late for a rate loop."""
        (position, attitude), (was_at, was) = _split(self._pose), _split(self._before)
        velocity = rates = ZERO
        if elapsed := self._elapsed():
            velocity = unrotate(attitude, position - was_at) * (1 / elapsed)
            rates = to_rotation_vector(compose(Quat(-was.w, was.v), attitude)) * (1 / elapsed)
        return (*self._pose[1:], *velocity, *rates)

    def close(self) -> None:
        """The sender's last words are zero thrust."""
        for process in (self._sender, self._listener):
            assert process.stdin
            process.stdin.close()
        for process in (self._sender, self._listener):
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)
            process.kill()
            process.wait()

    def _elapsed(self) -> float:
        """Between the last two poses; zero if they are not of one run."""
        elapsed = self._pose[0] - self._before[0]
        return elapsed if 1e-6 < elapsed < _LONGEST_STEP else 0.0

    def _await_pose(self, patience: float) -> None:
        deadline = time.monotonic() + patience
        while not self._read(_LOOK_UP):
            if time.monotonic() > deadline:
                raise RunError(f"Gazebo has not taken its step in {patience:g} s")

    def _read(self, wait: float) -> bool:
        output = self._listener.stdout
        assert output
        if not select.select([output], [], [], wait)[0]:
            self._check()
            if self._sender.poll() is not None:
                raise self._broken()
            return False
        if len(record := os.read(output.fileno(), POSE.size)) < POSE.size:
            raise self._broken()
        if not all(abs(value) < _LARGEST for value in POSE.unpack(record)):
            raise RunError("Gazebo's physics has diverged: check the vehicle's inertia and damping")
        self._before, self._pose = self._pose, POSE.unpack(record)
        self.heard_at = time.monotonic()
        self.restarts += self._pose[0] < self._before[0]
        return True

    def _broken(self) -> RunError:
        self._check()
        return RunError("the link to Gazebo's transport has ended")


def _split(pose: Pose) -> tuple[Vec3, Quat]:
    return Vec3(*pose[1:4]), Quat(pose[4], Vec3(*pose[5:]))
