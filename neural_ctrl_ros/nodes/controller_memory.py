"""What a controller that crashes passes on to the one started again by the same command."""

import json
import os
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from neural_ctrl_ros.support.files import write_atomically

_FOLDER = Path("/dev/shm")  # in memory: no disk can stall the loop, and a reboot empties it


class Standing(NamedTuple):
    parameters: dict[str, Any]  # as given or changed; `authority` is what the law really has
    halted: bool  # deactivated, or stopped by the supervisor


class CrashMemory:
    """Its file exists only while the standing differs from the one that the command gives."""

    def __init__(self, node: Any, at_start: Standing) -> None:
        command = repr((os.getuid(), os.environ.get("ROS_DOMAIN_ID"), sys.argv, at_start))
        self.path = _FOLDER / f"neural_ctrl_{sha256(command.encode()).hexdigest()[:32]}.json"
        self._logger, self._at_start = node.get_logger(), at_start
        self._is_open = True
        self.standing = at_start
        with suppress(FileNotFoundError):
            if self.path.lstat().st_uid == os.getuid():
                self.standing = Standing(*json.loads(self.path.read_bytes()))

    def note(self, standing: Standing) -> None:
        if self._is_open and standing != self.standing:
            self.standing = standing
            try:
                if standing == self._at_start:
                    self.path.unlink(missing_ok=True)
                else:
                    write_atomically(self.path, json.dumps(standing, default=list).encode())
            except OSError as error:
                self._logger.warning(f"{self.path}: {error.strerror}; a restart would begin afresh")

    def close(self, crashed: bool) -> None:
        if not crashed:
            self.note(self._at_start)
        self._is_open = False
