"""Running a stack's nodes as child processes, without `ros2 launch`."""

import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import IO

import yaml

from neural_ctrl_ros.stacks.stack import NodePlan, StackPlan
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.processes import start_child, stop_children

_LAST_WORDS = 2.0  # s for its output to end, which a process that it started may hold open
_ERROR_PREFIX = "error: "


def claim_namespace(namespace: str) -> socket.socket:
    """Two controllers in one namespace would drive one vehicle. Held until closed, or we die."""
    if claim := claim_name(f"{os.environ.get('ROS_DOMAIN_ID') or '0'}/{namespace}"):
        return claim
    raise InputError(
        f"namespace '/{namespace}' is in use by another stack on this computer: "
        "end that one, or give another namespace:="
    )


def claim_name(name: str) -> socket.socket | None:
    """None if another process on this computer holds it."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0neural_ctrl_{sha256(name.encode()).hexdigest()}")
    except OSError:
        claim.close()
        return None
    return claim


class RunningStack:
    """A context in which the nodes run. `say` gets each line that they print."""

    def __init__(self, plan: StackPlan, say: Callable[[str], None]) -> None:
        self._plan, self._say = plan, say
        self.processes: dict[str, subprocess.Popen[str]] = {}
        self._readers: dict[str, threading.Thread] = {}
        self._errors: dict[str, str] = {}
        self._ended: set[str] = set()

    def __enter__(self) -> "RunningStack":
        self._folder = tempfile.TemporaryDirectory(prefix="neural_ctrl_")
        for node in self._plan.nodes:
            self.start(node)
        return self

    def __exit__(self, *_: object) -> None:
        recorder = [p for name, p in self.processes.items() if name == "recorder"]
        stop_children([p for p in self.processes.values() if p not in recorder])
        stop_children(recorder)
        for reader in self._readers.values():
            reader.join(_LAST_WORDS)
        self._folder.cleanup()

    def is_running(self) -> bool:
        """False once an essential node has finished. Raises if the stack cannot go on."""
        for node in self._plan.nodes:
            name, status = node.executable, self.processes[node.executable].poll()
            if status is None or name in self._ended:
                continue
            self._ended.add(name)
            self._readers[name].join(_LAST_WORDS)
            if status == 2:
                raise InputError(self._errors.get(name, f"{name} refused its parameters"))
            if node.essential and status:
                raise RunError(self._errors.get(name, f"{name} died with status {status}"))
            if node.essential:
                return False
            self._say(f"{name} ended with status {status}; the others carry on")
        return True

    def check_recording(self) -> None:
        """After the end: a recorder that failed has left an incomplete bag."""
        if "recorder" in self.processes and self.processes["recorder"].returncode:
            raise RunError(self._errors.get("recorder", "the recorder died; the bag is cut short"))

    def start(self, node: NodePlan) -> None:
        """Also for a node that has ended."""
        name = node.executable
        self._ended.discard(name)
        file = Path(self._folder.name, f"{name}.yaml")
        file.write_text(yaml.dump({"/**": {"ros__parameters": node.parameters}}, Dumper=_Quoting))
        arguments = ["--ros-args", "--params-file", str(file)]
        for old, new in {"__ns": f"/{self._plan.namespace}", **self._plan.remappings}.items():
            arguments += ["-r", f"{old}:={new}"]
        process = start_child(f"neural_ctrl_ros.nodes.{name}", arguments, subprocess.PIPE)
        self.processes[name] = process
        self._readers[name] = threading.Thread(
            target=self._relay, args=(name, process.stdout), daemon=True
        )
        self._readers[name].start()

    def _relay(self, name: str, output: IO[str]) -> None:
        with output:
            for line in output:
                if line.startswith(_ERROR_PREFIX):
                    self._errors[name] = line.removeprefix(_ERROR_PREFIX).rstrip()
                else:
                    with suppress(OSError):  # keep reading, or the node would block on its pipe
                        self._say(line.rstrip())


class _Quoting(yaml.SafeDumper):
    """rcl guesses the type of any scalar that is not in quotes, and does not follow aliases."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style='"')


_Quoting.add_representer(str, _Quoting.represent_str)
