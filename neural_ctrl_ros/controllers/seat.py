"""A law behind a C function pointer, so that one compiled loop can run any law."""

import threading
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from neural_ctrl_ros.controllers.interface import Controller, Gains, Law, Situation
from neural_ctrl_ros.controllers.thrust_scale import remove_thrust_error
from neural_ctrl_ros.maths.kernels import INTERPRETED, CFunction, c_function, component
from neural_ctrl_ros.maths.records import Array4, Record, address_of, as_record, assign
from neural_ctrl_ros.maths.vectors import fill
from neural_ctrl_ros.vehicles.vehicle import Vehicle


class Exchange(Record):
    """What passes between the loop and one law."""

    now: Situation
    demand: Array4
    preview: float
    scale_thrust: bool
    predictive: bool
    must_reset: bool
    answered: bool


@component
class Seat(NamedTuple):
    exchange: Exchange
    function: Any
    addresses: tuple[int, int, int]

    def consult(self) -> None:
        self.exchange.answered = False
        self.function(self.addresses[0], self.addresses[1], self.addresses[2])
        if not self.exchange.answered:  # an exception cannot come back through the pointer
            fill(self.exchange.demand, np.nan)


def run_law(law: Law, exchange: Exchange) -> None:
    scale = remove_thrust_error(exchange.now) if exchange.scale_thrust else 1.0
    if exchange.must_reset:
        law.reset(exchange.now)
        exchange.must_reset = False
    law.step(exchange.now, exchange.demand)
    for axis in range(2):
        exchange.demand[axis] *= scale
    exchange.answered = True


class SeatedLaw:
    """Owns a law and its seat. A law that fails leaves NaN as its demand."""

    def __init__(self, controller: Controller, gains: Gains, vehicle: Vehicle) -> None:
        self.time_limit = 1.0
        self._failure: str | BaseException = ""
        self._vehicle = vehicle
        self._worker: _Worker | None = None
        exchange = Exchange(predictive=controller.predictive)
        cls = controller.law_for(vehicle.kind)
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
        self.seat.exchange.scale_thrust = gains.scale_thrust
        self.optional("prepare", self._vehicle)

    def optional(self, method: str, *arguments: Any) -> Any:
        """Call one of the methods that a law need not have."""
        return getattr(self.law, method)(*arguments) if hasattr(self.law, method) else None

    def failure(self) -> str:
        """Why the demand is NaN. Raises the Ctrl-C that came while waiting for the law."""
        failure, self._failure = self._failure, ""
        if isinstance(failure, BaseException):
            raise failure
        answered = self.seat.exchange.answered
        return failure or ("its demand is not finite" if answered else "it raised an exception")

    def close(self) -> None:
        if self._worker is not None:
            self._worker.close()

    def _run_in_python(self, *_: int) -> None:
        assert self._worker is not None
        exchange = self.seat.exchange
        try:
            result = self._worker.run(exchange, self.time_limit)
        except (KeyboardInterrupt, SystemExit) as interrupt:
            self._failure = interrupt
            return
        if isinstance(result, str):
            self._failure = result
        else:
            exchange.demand, exchange.must_reset, exchange.answered = result.demand, False, True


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
            exchange.demand[:] = np.nan  # a law that writes nothing must not repeat itself
            try:
                run_law(law, exchange)
                answer.put(exchange)
            except (Exception, SystemExit) as error:  # the user's code may raise anything
                answer.put(f"it raised {error!r}")
