"""`neural-ctrl speed`"""

from dataclasses import asdict
from importlib import import_module

from neural_ctrl_ros.cli.output import chatter, has_ros, print_json, print_table, progress_bar
from neural_ctrl_ros.support.errors import unknown

_PARTS = {  # module and function of each measurement
    "step": ("core.step_times",),
    "simulation": ("core.simulation_rates",),
    "learner": ("core.learner_cost",),
    "lockstep": ("graph.lockstep_speed",),
    "node": ("graph.node_latency",),
    "start": ("core.help_time", "graph.node_start"),
}


def run_speed(only: str, as_json: bool) -> None:
    parts = only.replace(",", " ").split() or list(_PARTS)
    for part in parts:
        if part not in _PARTS:
            raise unknown("part", part, _PARTS)
    timings = []
    with progress_bar() as bar:
        for part in bar.track(parts, description="timing"):
            for module, function in (name.split(".") for name in _PARTS[part]):
                if module == "graph" and not has_ros():
                    chatter.print(f"{part}: left out, since rclpy is not installed")
                else:
                    timings += getattr(
                        import_module(f"neural_ctrl_ros.studies.speed.{module}"), function
                    )()
    if as_json:
        print_json([asdict(timing) for timing in timings])
    else:
        print_table("", ("", "measured", "unit", "target"), (asdict(t).values() for t in timings))
