"""A UDP, TCP or serial connection that never blocks or raises, and reopens by itself."""

import math
import os
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from neural_ctrl_ros.support.errors import InputError

Clock = Callable[[], float]
_RETRY = 0.5  # s between attempts to reopen
_READS = 200  # at most in one go, so that a flood cannot starve a watchdog
_BAUD = 115200
_LOYALTY = 2.0  # s for which a silent peer keeps its place
_NETWORK = re.compile(r"(udp|udpin|udpout|tcp|tcpin):([\w.-]+):(\d{1,5})")
_SERIAL = re.compile(r"(/[^,]+)(?:,(\d+))?")


class Address(NamedTuple):
    scheme: str
    place: str  # a host, or a serial device
    number: int  # a port, or a baud rate


def parse_address(text: str) -> Address:
    """In pymavlink's spelling."""
    if (match := _NETWORK.fullmatch(text)) and int(match[3]) < 65536:
        return Address("udpin" if match[1] == "udp" else match[1], match[2], int(match[3]))
    if match := _SERIAL.fullmatch(text):
        return Address("serial", match[1], int(match[2] or _BAUD))
    raise InputError(
        f"connection is '{text}': should read udpin:HOST:PORT, udpout:HOST:PORT, tcp:HOST:PORT, "
        "tcpin:HOST:PORT or /dev/DEVICE,BAUD"
    )


def free_port(kind: socket.SocketKind = socket.SOCK_DGRAM) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Port:
    """`problem` says why it is closed. `openings` tells a reader when to drop half a frame.

    What TCP has not delivered within `stale` seconds is given up, with its connection.
    """

    def __init__(self, text: str, clock: Clock, stale: float = 1.0) -> None:
        self.text, self.address, self._clock = text, parse_address(text), clock
        self.datagrams = self.address.scheme.startswith("udp")
        self.problem, self.openings = "", 0
        self._device: Any = None
        self._listener: socket.socket | None = None
        self._target: Any = None
        self._sender: Any = None
        self._rival: Any = None
        self._trusted_at = self._rival_at = -math.inf
        self._retry_at, self._stale = clock(), stale
        scheme, place, number = self.address
        try:
            if scheme != "serial":
                self._endpoint = (socket.gethostbyname(place), number)
            if scheme == "tcpin":
                self._listener = socket.create_server(self._endpoint)
                self._listener.setblocking(False)
            elif scheme == "udpin":
                self._device = self._open()
        except OSError as error:
            raise InputError(f"connection '{text}' cannot be opened: {error}") from None

    def fileno(self) -> int | None:
        """What to wait on for input."""
        return None if self._device is None else self._device.fileno()

    def receive(self) -> Iterator[bytes]:
        """Each waiting datagram, or piece of a stream."""
        for _ in range(_READS if self._is_open() else 0):
            try:
                data = self._read()
            except BlockingIOError:
                return
            except OSError as error:
                self._fail(error)
                return
            yield data

    def trust_sender(self) -> bool:
        """From now on, answer whoever sent the last datagram; unless another peer is still alive.

        Call it only for what a peer would send, so that a stranger's packet moves nothing.
        """
        now = self._clock()
        if self._sender != self._target and now - self._trusted_at < _LOYALTY:
            self._rival, self._rival_at = self._sender, now
            return False
        self._target, self._trusted_at = self._sender, now
        return True

    @property
    def rivalry(self) -> str:
        """Names the two senders, while a second one passes for the peer."""
        if self._clock() - self._rival_at >= _LOYALTY or self._rival == self._target:
            return ""
        return " and ".join(f"{host}:{number}" for host, number in (self._target, self._rival))

    def send(self, data: bytes) -> None:
        """What cannot go at once is dropped."""
        if not self._is_open():
            return
        try:
            if self.address.scheme == "serial":
                os.write(self._device.fileno(), data)  # pyserial's spins, or fails if descheduled
            elif self.address.scheme != "udpin":
                self._device.send(data)
            elif self._target:
                self._device.sendto(data, self._target)
        except BlockingIOError:
            pass
        except OSError as error:
            self._fail(error)

    def close(self) -> None:
        for device in (self._device, self._listener):
            if device is not None:
                with suppress(OSError):
                    device.close()
        self._device, self._retry_at = None, float("inf")

    def _read(self) -> bytes:
        if self.datagrams:
            data, self._sender = self._device.recvfrom(65536)
        elif self.address.scheme == "serial":
            if not (data := self._device.read(4096)):
                raise BlockingIOError
        elif not (data := self._device.recv(4096)):
            raise ConnectionResetError("the other end closed it")
        self.problem = ""
        return data

    def _is_open(self) -> bool:
        if self._device is None and self._clock() >= self._retry_at:
            try:
                self._device = self._open()
                self.openings += 1
            except BlockingIOError:
                pass
            except OSError as error:
                self._fail(error)
        return self._device is not None

    def _open(self) -> Any:
        scheme, place, number = self.address
        if scheme == "serial":
            from serial import Serial

            return Serial(place, number, timeout=0, exclusive=True)
        if self._listener:
            device = self._listener.accept()[0]
        else:
            device = socket.socket(type=socket.SOCK_DGRAM if self.datagrams else socket.SOCK_STREAM)
        device.setblocking(False)
        if not self.datagrams:
            device.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            # Or a cut cable would deliver old commands when it is plugged in again.
            device.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, round(self._stale * 1e3))
        if scheme == "udpin":
            device.bind(self._endpoint)
        elif scheme != "tcpin":
            device.connect_ex(self._endpoint)
        return device

    def _fail(self, error: OSError) -> None:
        self.problem = error.strerror or str(error)
        if not self.datagrams or self._device is None:
            if self._device is not None:
                with suppress(OSError):
                    self._device.close()
            self._device, self._retry_at = None, self._clock() + _RETRY
