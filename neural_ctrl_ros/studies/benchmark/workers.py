"""Many runs at once: in this process, in local workers, or on a Dask cluster."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

from neural_ctrl_ros.support.errors import InputError, RunError

T = TypeVar("T")
_CONNECTION_TIME = 5.0  # s
_FIRST_WORKER_TIME = 30.0  # s


def require(library: str) -> Any:
    """Import one of the libraries that a vehicle does not need."""
    try:
        return import_module(library)
    except ImportError:
        raise RunError(
            f"{library} is missing: install this package's 'studies' extra, with "
            "`pip install '.[studies]'` in its folder"
        ) from None


@dataclass(frozen=True)
class Workers:
    count: int
    parallel: Any

    def map(self, function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """The results, in the order of `calls`."""
        yield from self.parallel((_quietly, (function, *call), {}) for call in calls)


@contextmanager
def start_workers(jobs: int = 0, scheduler: str = "") -> Iterator[Workers]:
    """`jobs` local processes (0 is one for each core), or the cluster at `scheduler`."""
    joblib = require("joblib")
    with ExitStack() as context:
        if scheduler:
            client = context.enter_context(_connect(scheduler))
            count, options = sum(client.nthreads().values()), {"backend": "dask", "client": client}
        else:
            count = min(jobs or joblib.cpu_count(), joblib.cpu_count())
            options = {"backend": "loky", "initializer": _serve, "initargs": (os.getpid(),)}
        context.enter_context(joblib.parallel_config(**options))
        # One job would mean this process, even where a cluster has been named.
        parallel = joblib.Parallel(max(count, 2) if scheduler else count, return_as="generator")
        yield Workers(count, context.enter_context(parallel))


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    distributed = require("distributed")
    try:
        client = distributed.Client(address, timeout=_CONNECTION_TIME, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"--scheduler: no Dask scheduler answers at '{address}': give the address that "
            "`dask scheduler` prints, such as tcp://127.0.0.1:8786"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_TIME)
        except TimeoutError:
            raise RunError(f"{address} has no workers: start `dask worker {address}`") from None
        yield client


def _quietly(function: Callable[..., T], *arguments: Any) -> T:
    with redirect_stdout(sys.stderr):  # a user's law may print
        return function(*arguments)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
