"""ArduSub's SITL program in lock-step with our plant, over its JSON back end."""

import json
import socket
import struct
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from neural_ctrl_ros.bridges.ardusub.plant import SubPlant
from neural_ctrl_ros.bridges.frames import swap_attitude, swap_body, swap_world
from neural_ctrl_ros.bridges.port import free_port
from neural_ctrl_ros.support.errors import RunError
from neural_ctrl_ros.support.processes import start_program, stop_children

_STEP = 0.0025  # s: ArduSub's 400 Hz
_PACKETS = {18458: struct.Struct("<HHI16H"), 29569: struct.Struct("<HHI32H")}  # by their magic
_PATIENCE = 60.0  # s
_SITL_PARAMETERS = {
    "BATT_MONITOR": 4,
    "LOG_BACKEND_TYPE": 0,
    "SIM_BARO_RND": 0.002,
    "BARO_SPEC_GRAV": 1.024,
    "SIM_RC_FAIL": 1,  # a ROV has no receiver
    "LEAK1_TYPE": 1,  # on pin 0, which SIM_PIN_MASK sets
    "LEAK1_PIN": 0,
    # Navigation comes through the bridge.
    "GPS_TYPE": 0,
    "EK3_SRC1_POSXY": 6,
    "EK3_SRC1_VELXY": 6,
    "EK3_SRC1_YAW": 6,
    # ArduSub arms only with calibrated accelerometers.
    **{f"INS_ACC{n}OFFS_{axis}": 0.001 for n in ("", "2") for axis in "XYZ"},
    **{f"INS_ACC{n}SCAL_{axis}": 1.001 for n in ("", "2") for axis in "XYZ"},
}


def servo_packet(data: bytes) -> tuple[int, tuple[int, ...]] | None:
    """The frame's number and the pulse widths, or None for anything else."""
    layout = _PACKETS.get(int.from_bytes(data[:2], "little"))
    if layout is None or len(data) != layout.size:
        return None
    fields = layout.unpack(data)
    return fields[2], fields[3:]


class Firmware:
    """It speaks MAVLink to each of `ports`, on loopback."""

    def __init__(
        self, program: str, plant: SubPlant, ports: list[int], parameters: Mapping[str, float]
    ) -> None:
        self._plant, self._frame, self._reply = plant, -1, b""
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.settimeout(0.5)
        self._folder = tempfile.TemporaryDirectory(prefix="neural_ctrl_")
        self.folder = folder = Path(self._folder.name)
        voltage = {"SIM_BATT_VOLTAGE": float(plant.propulsion.open_voltage)}
        values = _SITL_PARAMETERS | voltage | dict(parameters)
        (folder / "defaults.parm").write_text("".join(f"{k} {v}\n" for k, v in values.items()))
        links = [f"udpclient:127.0.0.1:{port}" for port in ports] + ["none"] * 9
        command = [
            *(program, "--wipe", "--model", "JSON:127.0.0.1", "--speedup", "100"),
            *("--home", "33.81,-118.39,0,0", "--defaults", "defaults.parm"),
            *("--sim-port-out", str(self._socket.getsockname()[1])),
            *("--rc-in-port", str(free_port())),
            *(f"--serial{n}={link}" for n, link in zip((0, 1, 2, 5, 6, 7, 8), links, strict=False)),
        ]
        with (folder / "output.txt").open("w") as output:
            self._process = start_program(command, output, cwd=folder)
        self._waiting = self._receive()

    def advance(self) -> None:
        """Returns once the firmware has done its step, and has sent what it had to."""
        pulses, sender = self._waiting
        self._plant.advance(pulses, _STEP)
        self._reply = self._sensors()
        self._socket.sendto(self._reply, sender)
        self._waiting = self._receive()

    def close(self) -> None:
        self._process.kill()  # it does not heed other signals while it waits for us
        stop_children([self._process])
        self._socket.close()
        self._folder.cleanup()

    def _receive(self) -> tuple[tuple[int, ...], tuple[str, int]]:
        deadline = time.monotonic() + _PATIENCE
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                data, sender = self._socket.recvfrom(256)
            except TimeoutError:
                continue
            # After a second's pause it repeats its frame, whose answer is already on the way.
            if (packet := servo_packet(data)) and packet[0] != self._frame:
                self._frame = packet[0]
                return packet[1], sender
        said = (self.folder / "output.txt").read_text(errors="replace").strip().splitlines()
        self.close()
        raise RunError(
            f"ArduSub's SITL does not answer; it said: {said[-1] if said else 'nothing'}"
        )

    def _sensors(self) -> bytes:
        plant = self._plant
        state = plant.truth.tolist()
        values = {
            "timestamp": plant.time,
            "imu": {"gyro": swap_body(state[10:]), "accel_body": swap_body(plant.specific_force)},
            "position": swap_world(state[:3]),
            "velocity": swap_world(plant.velocity),
            "quaternion": swap_attitude(state[3:7]),
            "no_time_sync": 1,
        }
        return f"\n{json.dumps(values, separators=(',', ':'))}\n".encode()  # it allows no spaces
