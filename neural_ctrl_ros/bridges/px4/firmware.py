"""PX4 software-in-the-loop, flying our plant in lock-step.

Its only MAVLink link is a pseudo-terminal with the budget of a serial port at 921600 baud. So it
opens no UDP port, which it would do on every network interface.
"""

import os
import signal
import socket
import subprocess
import time
import tty
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from neural_ctrl_ros.bridges.px4.parameters import Parameters, airframe
from neural_ctrl_ros.bridges.px4.plant import STEP, Plant
from neural_ctrl_ros.bridges.px4.simulator_link import SimulatorLink
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.processes import start_program

_FIRST_PORT = 4560  # plus PX4's instance number
_INSTANCES = range(100, 200)  # clear of those that a user's own simulations take
_PATIENCE = 60.0  # s of wall time for anything that PX4 owes
_BOOTED = "Startup script returned"
_FRAME_OVERHEAD = {0xFD: 12, 0xFE: 8}  # bytes, by the first: MAVLink 2 and 1
_STEADY = 50  # answered steps after the boot, from which on every step must be
_SIMULATED: Parameters = {
    "MAV_SYS_ID": 1,
    "EKF2_MULTI_IMU": 0,
    "SENS_IMU_MODE": 1,
    "SIM_BAT_DRAIN": 1800.0,
    "SDLOG_MODE": -1,
}


def find_binary(path: str) -> Path:
    binary = Path(path).expanduser().resolve()
    if not (os.access(binary, os.X_OK) and (binary.parent / "../etc/init.d-posix/rcS").is_file()):
        raise InputError(
            f"sitl: '{path}' is not PX4's software-in-the-loop: give "
            "build/px4_sitl_default/bin/px4, left beside its etc folder"
        )
    return binary


class Firmware:
    """Building it boots PX4."""

    def __init__(self, path: str, plant: Plant, parameters: Parameters, gps: bool) -> None:
        binary = find_binary(path)
        self.plant, self.gps = plant, gps
        self._unread = b""
        with ExitStack() as cleanup:
            self._folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="px4_sitl_")))
            self._port, other_end = os.openpty()
            cleanup.callback(os.close, self._port)
            cleanup.callback(os.close, other_end)
            tty.setraw(other_end)
            os.set_blocking(self._port, False)
            self._write_scripts(_SIMULATED | airframe(plant) | parameters, os.ttyname(other_end))
            server = cleanup.enter_context(_listen())
            self._process = self._start(binary, server.getsockname()[1] - _FIRST_PORT)
            cleanup.callback(self._stop)
            self._link = SimulatorLink(cleanup.enter_context(self._accept(server)), plant)
            self._boot()
            self.close = cleanup.pop_all().close

    @property
    def console(self) -> str:
        return (self._folder / "console.txt").read_text(errors="replace")

    def advance(self) -> None:
        if not self._step(_PATIENCE):
            raise self._failure("stopped answering")

    def receive(self) -> Iterator[bytes]:
        """Each whole MAVLink frame that PX4 has sent."""
        with suppress(BlockingIOError):
            while True:
                self._unread += os.read(self._port, 65536)
        while len(data := self._unread) > 1:
            if (overhead := _FRAME_OVERHEAD.get(data[0])) is None:
                self._unread = data[1:]
            elif len(data) < (size := overhead + data[1]):
                return
            else:
                self._unread = data[size:]
                yield data[:size]

    def send(self, data: bytes) -> None:
        with suppress(BlockingIOError):  # a full serial buffer loses bytes too
            os.write(self._port, data)

    def _step(self, patience: float) -> bool:
        self.plant.advance()
        try:
            self._link.send_sensors(self.gps)
            return self._link.receive_motors(patience)
        except OSError as error:
            raise self._failure("has ended") from error

    def _write_scripts(self, parameters: Parameters, port: str) -> None:
        """PX4's start-up looks for these along the PATH before it takes its own."""
        lines = [f"param set {name} {value}\n" for name, value in parameters.items()]
        (self._folder / "px4-rc.params").write_text("".join(lines))
        link = f"mavlink start -d {port} -b 921600 -r 0 -m minimal\n"
        (self._folder / "px4-rc.mavlink").write_text(link)

    def _start(self, binary: Path, instance: int) -> subprocess.Popen[str]:
        environment = {name: value for name, value in os.environ.items() if name[:4] != "PX4_"} | {
            "PATH": f"{self._folder}{os.pathsep}{os.environ['PATH']}",
            "PX4_SYS_AUTOSTART": "10016",  # a plain quadrotor on the simulator link
            "PX4_SIM_HOST_ADDR": "127.0.0.1",
        }
        etc = binary.parent.parent / "etc"
        command = [binary, "-d", "-i", instance, "-w", self._folder, etc]
        with (self._folder / "console.txt").open("wb") as console:
            return start_program(list(map(str, command)), console, env=environment)

    def _accept(self, server: socket.socket) -> socket.socket:
        deadline = time.monotonic() + _PATIENCE
        server.settimeout(0.2)
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(TimeoutError):
                return server.accept()[0]
        raise self._failure("did not connect to the simulator")

    def _boot(self) -> None:
        """PX4 answers no step until its outputs start, and needs time to pass to get there."""
        deadline, answered = time.monotonic() + _PATIENCE, 0
        while answered < _STEADY:
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise self._failure("did not finish booting")
            booted = _BOOTED in self.console
            heard = self._step(0.5 if booted else STEP)
            answered = answered + 1 if heard and booted else 0
            list(self.receive())

    def _stop(self) -> None:
        """With the clock stopped PX4 cannot shut down, and its start-up shell may still run."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _failure(self, what: str) -> RunError:
        return RunError(f"PX4 {what}; its last words: {' | '.join(self.console.splitlines()[-4:])}")


def _listen() -> socket.socket:
    """Holding an instance's port keeps every other rehearsal off that instance."""
    for instance in _INSTANCES:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", _FIRST_PORT + instance))
    raise RunError("no port is free for PX4's simulator link")
