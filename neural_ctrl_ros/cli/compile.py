"""`neural-ctrl compile`"""

import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import product

from neural_ctrl_ros.cli.long_work import chosen, listed
from neural_ctrl_ros.cli.output import chatter, print_json, progress_bar
from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER, controller_for
from neural_ctrl_ros.maths.compile_cache import UncachedWarning
from neural_ctrl_ros.maths.compiler import cache_folder
from neural_ctrl_ros.maths.kernels import INTERPRETED
from neural_ctrl_ros.studies.speed.ahead import PARTS
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


def run_compile(vehicle_name: str, controllers: str, only: str, as_json: bool) -> None:
    vehicle, laws = load_vehicle(vehicle_name), listed(controllers) or [DEFAULT_CONTROLLER]
    for law in laws:
        controller_for(law, vehicle)
    parts = chosen(only, "part", PARTS)
    if INTERPRETED:
        raise InputError("NUMBA_DISABLE_JIT is set, so nothing is compiled: unset it")
    steps = []
    with redirect_stdout(sys.stderr), progress_bar() as bar, _refusing_uncached():
        task = bar.add_task("", total=len(parts) * len(laws))
        for part, law in product(parts, laws):
            bar.update(task, description=f"compiling: {part}, {law}")
            began = time.perf_counter()
            PARTS[part](vehicle, law)
            spent = time.perf_counter() - began
            steps.append({"part": part, "controller": law, "seconds": spent})
            chatter.print(f"{part}, {law}: {spent:.1f} s")
            bar.advance(task)
    if as_json:
        print_json({"vehicle": vehicle.name, "cache": str(cache_folder()), "steps": steps})
    else:
        print(f"{vehicle.name} is compiled. The cache is {cache_folder()}")


@contextmanager
def _refusing_uncached() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("error", UncachedWarning)
        try:
            yield
        except UncachedWarning as warning:
            raise RunError(str(warning)) from None
