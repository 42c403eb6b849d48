"""Finding a controller: a shipped one, one from another package, or one in a file."""

import sys
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from neural_ctrl_ros.controllers.interface import Controller
from neural_ctrl_ros.support.errors import InputError, unknown
from neural_ctrl_ros.vehicles.vehicle import Vehicle

ENTRY_POINT_GROUP = "neural_ctrl_ros.controllers"
DEFAULT_CONTROLLER = "learned_predictive"
SHIPPED = (
    "adp",
    "backstepping_adp",
    "dncs",
    "imaginary_world",
    "indi",
    "lqr",
    "neural_sliding_mode",
    "learned_predictive",
    "pid",
    "pid_dob",
    "rhonn_backstepping",
    "self_tuned_pd",
    "sliding_mode",
    "wavelet_backstepping",
)


def controller_names() -> list[str]:
    return sorted({*SHIPPED, *entry_points(group=ENTRY_POINT_GROUP).names})


def load_controller(name: str) -> Controller:
    if name in SHIPPED:
        return import_module(f"{__package__}.{name}").CONTROLLER  # type: ignore[no-any-return]
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names and not name.endswith(".py"):
        raise unknown("controller", name, controller_names())
    try:
        found = installed[name].load() if name in installed.names else _from_file(Path(name))
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"controller '{name}' cannot be loaded: {error!r}") from error
    if not isinstance(found, Controller):
        raise InputError(f"controller '{name}' should define CONTROLLER = Controller(...)")
    return found


def controller_for(name: str, vehicle: Vehicle) -> Controller:
    controller = load_controller(name)
    if vehicle.kind not in controller.kinds:
        able = [other for other in SHIPPED if vehicle.kind in load_controller(other).kinds]
        raise InputError(
            f"controller '{name}' cannot drive {vehicle.name}, a {vehicle.kind} vehicle: "
            f"choose from {', '.join(sorted(able))}"
        )
    return controller


def _from_file(path: Path) -> Any:
    name = f"neural_ctrl_law_{path.stem}"
    spec = spec_from_file_location(name, path.expanduser().resolve())
    assert spec is not None and spec.loader is not None  # true of every .py path
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, "CONTROLLER", None)
