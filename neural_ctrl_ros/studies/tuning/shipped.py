"""For `make gains`: prints each VEHICLE/LAW that has gains to tune, one stage to a line.

`pid` is first, since it is every other law's fall-back; then the other baselines; then the rest.
"""

from neural_ctrl_ros.controllers.registry import SHIPPED, load_controller
from neural_ctrl_ros.studies.benchmark.rules import BASELINES
from neural_ctrl_ros.studies.tuning.space import Space
from neural_ctrl_ros.support.files import shipped
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


def stages() -> list[list[str]]:
    vehicles = [v for v in map(load_vehicle, shipped("vehicles")) if v.gains == v.name]
    found: list[list[str]] = [[], [], []]
    for law in map(load_controller, SHIPPED):
        if Space(law.gains()):
            stage = found[0 if law.name == "pid" else 1 if law.name in BASELINES else 2]
            stage += [f"{v.name}/{law.name}" for v in vehicles if v.kind in law.kinds]
    return found


if __name__ == "__main__":
    for pairs in stages():
        print(*pairs)
