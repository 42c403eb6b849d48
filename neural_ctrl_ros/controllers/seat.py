"""A law behind a C function pointer, so that one compiled loop can run any law."""

import threading
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from neural_ctrl_ros.controllers.interface import Controller, Gains, Law, Situation
from neural_ctrl_ros.maths.kernels import INTERPRETED, CFunction, c_function, component
from neural_ctrl_ros.maths.records import Array4, Record, address_of, as_record, assign
from neural_ctrl_ros.vehicles.vehicle import Vehicle


class Exchange(Record):
    """What passes between the loop and one law."""

    now: Situation
    demand: Array4
    preview: float
    must_reset: bool


@component
class Seat(NamedTuple):
    exchange: Exchange
    function: Any
    addresses: tuple[int, int, int]

    def consult(self) -> None:
        self.function(self.addresses[0], self.addresses[1], self.addresses[2])


def run_law(law: Law, exchange: Exchange) -> None:
    if exchange.must_reset:
        law.reset(exchange.now)
        exchange.must_reset = False
    law.step(exchange.now, exchange.demand)


class SeatedLaw:
    """Owns a law and its seat. A law that fails leaves NaN as its demand, and `failure` set."""

    def __init__(self, controller: Controller, gains: Gains, vehicle: Vehicle) -> None:
        self.failure = "its demand is not finite"
        self.time_limit = 1.0
        self._vehicle = vehicle
        self._worker: _Worker | None = None
        exchange, cls = Exchange(), controller.law
        if issubclass(cls, tuple):
            self.law = law = cls(as_record(gains), get_type_hints(cls)["memory"]())
            addresses = (address_of(law.gains), address_of(law.memory), address_of(exchange))
            function = (
                CFunction(lambda *_: run_law(law, exchange))
                if INTERPRETED
                else c_function(run_law, cls, law.gains, law.memory, exchange)
            )
        else:
            self.law = cls(gains, vehicle)
            self._worker = _Worker(self.law)
            function, addresses = CFunction(self._run_in_python), (0, 0, 0)
        self.seat = Seat(exchange, function, addresses)
        self.retune(gains)

    def retune(self, gains: Gains) -> None:
        if self._worker is None:
            assign(self.law.gains, gains)
        else:
            self.law.gains = gains
        self.seat.exchange.preview = gains.preview
        self.optional("prepare", self._vehicle)

    def optional(self, method: str, *arguments: Any) -> Any:
        """Call one of the methods that a law need not have."""
        return getattr(self.law, method)(*arguments) if hasattr(self.law, method) else None

    def close(self) -> None:
        if self._worker is not None:
            self._worker.close()

    def _run_in_python(self, *_: int) -> None:
        assert self._worker is not None
        exchange = self.seat.exchange
        result = self._worker.run(exchange, self.time_limit)
        if isinstance(result, str):
            self.failure, exchange.demand[:] = result, np.nan
        else:
            self.failure = "its demand is not finite"
            exchange.demand, exchange.must_reset = result.demand, False


class _Worker:
    """Runs a plain Python law on a thread, so that the loop can stop waiting for it."""

    def __init__(self, law: Law) -> None:
        self._requests: SimpleQueue[tuple[Exchange, SimpleQueue[Any]] | None] = SimpleQueue()
        threading.Thread(target=self._serve, args=(law,), daemon=True, name="law").start()

    def run(self, exchange: Any, time_limit: float) -> Exchange | str:
        """The answered copy of `exchange`, or why there is none."""
        answer: SimpleQueue[Exchange | str] = SimpleQueue()
        self._requests.put((np.array([exchange]).view(np.recarray)[0], answer))
        try:
            return answer.get(timeout=time_limit)
        except Empty:
            return f"it overran supervisor.max_law_time, {time_limit:g} s"

    def close(self) -> None:
        self._requests.put(None)

    def _serve(self, law: Law) -> None:
        for exchange, answer in iter(self._requests.get, None):
            try:
                run_law(law, exchange)
                answer.put(exchange)
            except Exception as error:  # the user's code may raise anything
                answer.put(f"it raised {error!r}")
