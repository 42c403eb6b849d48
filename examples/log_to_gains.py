"""The tutorial from Python. Each `# %%` is a notebook's cell.

python examples/log_to_gains.py LOG FOLDER
"""

# %% Read the log
import sys
from pathlib import Path

from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.studies.benchmark.rules import scenarios_for
from neural_ctrl_ros.studies.benchmark.workers import start_workers
from neural_ctrl_ros.studies.identification.fit import identify
from neural_ctrl_ros.studies.identification.results import write_identification
from neural_ctrl_ros.studies.replay.run import replay
from neural_ctrl_ros.studies.tuning.learned_plants import round_model
from neural_ctrl_ros.studies.tuning.tuner import Tuner

path, folder = sys.argv[1], Path(sys.argv[2])
options = LogOptions(vehicle="bluerov2")
log = read_log(path, options)

# %% Identify the vehicle
found = identify(log)
write_identification(found, folder)
print("velocity error after 1 s, m/s:", found.velocity_rmse)
print(*found.findings, *found.warnings, sep="\n")

# %% Tune a law on plants round that model
scenarios = scenarios_for(log.vehicle, ["rov_figure_eight", "rov_helix"])
scenarios = {name: round_model(scenario, found.model) for name, scenario in scenarios.items()}
tuner = Tuner(log.vehicle, "pid_dob", scenarios)
with start_workers(jobs=1) as workers:
    tuned = tuner.tune(budget=10, seed=0, workers=workers, progress_file=folder / "progress")
gains = folder / "pid_dob.yaml"
gains.write_text(tuner.gains_text(tuned, "examples/log_to_gains.py"))

# %% Ask what those gains would have done on that dive
what_if = replay(
    path, "pid_dob", gains_file=str(gains), model=found.model, closed_loop=True, options=options
)
print("the supervisor would have stepped in", len(what_if.replayed.interventions), "times")

# %% Dive again, here on the simulated vehicle of joystick_dive.py
dives = {
    "pid_dob": ("pid_dob", {}),
    "pid_dob, tuned": ("pid_dob", {"gains_file": str(gains)}),
    "learned_predictive": ("learned_predictive", {}),
    "learned_predictive, with the model": ("learned_predictive", {"model": found.model}),
}
errors = {}
for name, (law, given) in dives.items():
    figures = simulate("rov_figure_eight", log.vehicle, law, 1000, **given).metrics
    early, late = errors[name] = figures["rms_position_start_m"], figures["rms_position_m"]
    print(f"{name}: {1000 * early:.1f} mm in the first 30 s, then {1000 * late:.1f} mm")
