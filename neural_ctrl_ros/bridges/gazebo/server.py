"""Gazebo's own processes, which cannot outlive the one that started them."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

from neural_ctrl_ros.bridges.gazebo.installation import Installation
from neural_ctrl_ros.support.errors import RunError

# `gz` may fork, and a parent-death signal reaches only a child. So a shell in its process group
# waits for our end of a pipe to close, however we end, then removes the world and kills the group.
_KEEPER = 'exec 3<&0 </dev/null; (read _ <&3; rm -rf -- "$0"; kill -s KILL 0) >&- 2>&- & exec "$@"'


def environment_for(gazebo: Installation, partition: str) -> dict[str, str]:
    """On this computer alone, unless the user has set GZ_IP."""
    return {"GZ_IP": "127.0.0.1"} | gazebo.environment | {"GZ_PARTITION": partition}


class Server:
    """A paused Gazebo on `world`, by default in a partition of its own."""

    def __init__(
        self, gazebo: Installation, world: bytes, window: bool, partition: str = ""
    ) -> None:
        self.partition = partition or f"neural_ctrl_{uuid.uuid4().hex[:12]}"
        self._gazebo = gazebo
        self._folder = tempfile.mkdtemp(prefix="neural_ctrl_gazebo_")
        file = Path(self._folder, "world.sdf")
        file.write_bytes(world)
        self._processes = [self._start("-s", str(file))]
        if window:
            self._processes.append(self._start("-g"))

    def check(self) -> None:
        """The window may be closed, but the server has to run."""
        if (status := self._processes[0].poll()) is not None:
            raise RunError(f"Gazebo ended with status {status}")

    def close(self) -> None:
        for process in self._processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            ["sh", "-c", _KEEPER, self._folder, self._gazebo.program, "sim", *arguments],
            env=environment_for(self._gazebo, self.partition),
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
