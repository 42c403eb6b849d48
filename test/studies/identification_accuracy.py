"""Prints the worst errors of what `identify` determines, against the simulator's own values.

python test/studies/identification_accuracy.py
"""

from itertools import product

from test_identify import IDEAL_THRUST, joystick_dive, planted

from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.studies.identification.fit import identify
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

SEEDS = {"bluerov2": 1001, "bluerov2_heavy": 1002}
GROUPS = ("inertia", "drag", "thruster")


def errors_on(name, seed, changes, law):
    vehicle = load_vehicle(name)
    scenario = load_scenario("rov_figure_eight", vehicle, changes)
    world = Simulator(scenario, vehicle, seed)
    log = simulate(scenario, vehicle, law, seed).log if law else joystick_dive(world, vehicle)
    found = identify(log, residual=False)
    true = planted(world.draw, found.axes)
    yield "delay", abs(found.model.values["delay"] - world.draw.delay)
    for estimate in found.estimates:
        if estimate.determined and estimate.name in true:
            yield estimate.name.split("_")[0], abs(estimate.value / true[estimate.name] - 1)


for changes, law in product((IDEAL_THRUST, {}), ("", "pid_dob")):
    errors = [error for case in SEEDS.items() for error in errors_on(*case, changes, law)]
    worst = dict(sorted(errors))  # the last of each name stays
    cells = (f"{group} {100 * worst[group]:.0f} %" for group in GROUPS)
    row = ("ideal" if changes else "as in the scenario", law or "joystick")
    print(*row, f"delay {1000 * worst['delay']:.0f} ms", *cells, sep=" | ")
