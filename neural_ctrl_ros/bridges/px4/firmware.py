"""PX4 software-in-the-loop, flying our plant in lock-step.

Its only MAVLink link is a pseudo-terminal with the budget of a serial port at 921600 baud. So it
opens no UDP port, which it would do on every network interface.
"""

import os
import select
import signal
import socket
import subprocess
import time
import tty
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.px4.parameters import Parameters, airframe
from neural_ctrl_ros.bridges.px4.plant import STEP, Plant
from neural_ctrl_ros.bridges.px4.simulator_link import SimulatorLink
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.processes import start_program

_PATIENCE = 60.0  # s of wall time for anything that PX4 owes
_BOOTED = "Startup script returned"
_FRAME_OVERHEAD = {0xFD: 12, 0xFE: 8}  # bytes, by the first: MAVLink 2 and 1
_ECHO = b"lockstep"  # as the time of a PING, which PX4 sends back
_PING = mavlink.MAVLink_ping_message(int.from_bytes(_ECHO, "little"), 0, 0, 0).pack(
    mavlink.MAVLink(None, 254, mavlink.MAV_COMP_ID_USER1)
)
_ECHO_TIME, _ECHO_STEPS = 0.1, 5  # s of wall time; steps
_STEADY = 50  # answered steps after the boot, from which on every step must be
_SIMULATED: Parameters = {
    "MAV_SYS_ID": 1,
    "IMU_INTEG_RATE": round(1 / STEP),
    "EKF2_GPS_DELAY": 10.0,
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
        self._unread, self._has_sent, self._owes_echo = b"", False, False
        self._pinged_at = 0
        with ExitStack() as cleanup:
            self._folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="px4_sitl_")))
            self._port, other_end = os.openpty()
            cleanup.callback(os.close, self._port)
            cleanup.callback(os.close, other_end)
            tty.setraw(other_end)
            os.set_blocking(self._port, False)
            server = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
            self._instance = server.getsockname()[1]  # so no other PX4 has it
            self._write_scripts(_SIMULATED | airframe(plant) | parameters, os.ttyname(other_end))
            self._process = self._start(binary)
            cleanup.callback(self._stop)
            self._link = SimulatorLink(cleanup.enter_context(self._accept(server)), plant)
            self._boot()
            if unknown := [name for name in parameters if f"{name} not found" in self.console]:
                raise InputError(f"px4.{unknown[0]}: this PX4 has no such parameter")
            self.close = cleanup.pop_all().close

    @property
    def console(self) -> str:
        return (self._folder / "console.txt").read_text(errors="replace")

    def advance(self) -> None:
        self._await_reading()
        if not self._step(_PATIENCE):
            raise self._failure("stopped answering")

    def receive(self) -> Iterator[bytes]:
        """Each whole MAVLink frame that PX4 has sent."""
        self._read()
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
        self._has_sent = True

    def _await_reading(self) -> None:
        """PX4 reads its link outside lock-step. Without this, its delay would grow with the load.

        A request that needs PX4's clock holds up the echo, so a few steps may pass without it.
        """
        overdue = self.plant.steps - self._pinged_at >= _ECHO_STEPS
        if overdue if self._owes_echo else self._has_sent:
            self.send(_PING)
            self._has_sent, self._owes_echo, self._pinged_at = False, True, self.plant.steps
            while self._owes_echo and select.select([self._port], [], [], _ECHO_TIME)[0]:
                self._read()

    def _read(self) -> None:
        with suppress(BlockingIOError):
            self._unread += os.read(self._port, 65536)
        self._owes_echo = self._owes_echo and _ECHO not in self._unread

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
        for name, text in {
            "params": "".join(lines),
            "simulator": f"simulator_mavlink start -t 127.0.0.1 {self._instance}\n",
            "mavlink": f"mavlink start -d {port} -b 921600 -r 0 -m minimal\n",
        }.items():
            (self._folder / f"px4-rc.{name}").write_text(text)

    def _start(self, binary: Path) -> subprocess.Popen[str]:
        environment = {name: value for name, value in os.environ.items() if name[:4] != "PX4_"} | {
            "PATH": f"{self._folder}{os.pathsep}{os.environ['PATH']}",
            "PX4_SYS_AUTOSTART": "10016",  # a plain quadrotor on the simulator link
        }
        etc = binary.parent.parent / "etc"
        command = [binary, "-d", "-i", self._instance, "-w", self._folder, etc]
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
        for left in ("px4_lock", "px4-sock"):
            Path(f"/tmp/{left}-{self._instance}").unlink(missing_ok=True)

    def _failure(self, what: str) -> RunError:
        return RunError(f"PX4 {what}; its last words: {' | '.join(self.console.splitlines()[-4:])}")
