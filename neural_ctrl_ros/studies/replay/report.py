"""The page of a replay."""

from dataclasses import replace
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.reports.comparison import comparison_page
from neural_ctrl_ros.reports.figures import AMBER, BLUE, Line, Panel
from neural_ctrl_ros.reports.learning_section import learning_section
from neural_ctrl_ros.reports.log_sections import known
from neural_ctrl_ros.reports.page import Block, Card, Cards, Page, Section, Text
from neural_ctrl_ros.reports.results import figures_of
from neural_ctrl_ros.reports.timeline import Timeline
from neural_ctrl_ros.signals.alignment import held
from neural_ctrl_ros.signals.log import Log
from neural_ctrl_ros.studies.replay.run import Replay
from neural_ctrl_ros.vehicles.vehicle import Channels

ESTIMATE = (
    "This is an estimate, not a measurement: the law flew a model of the vehicle, under the "
    "disturbance and noise recovered from the log."
)
_OPEN_LOOP = "The vehicle moved as recorded, and the law was told what had really been sent."


def replay_page(result: Replay) -> Page:
    log, timeline = result.replayed, Timeline(result.replayed)
    opening: list[Block] = [Text(f"Note: {text}.", alarming=True) for text in result.warnings]
    if result.closed_loop:
        names = (f"recorded {result.recorded.controller}".strip(), f"estimated {log.controller}")
        compared = comparison_page(names, _scored(result), what_if_figures(result))
        sections = [Section("", [Text(ESTIMATE, alarming=True), *opening]), *compared.sections]
    else:
        sections = [Section("", [*opening, _headline(result)])]
    sections.append(_commands(result, timeline))
    sections += [learning_section(log, timeline)] if log.rounds else []
    title = f"{'What if: ' if result.closed_loop else ''}{log.controller} on {log.name}"
    subtitle = "Errors are those of the odometry." if result.closed_loop else _OPEN_LOOP
    return Page(title, subtitle, [*sections, timeline.section()])


def what_if_figures(result: Replay) -> list[dict[str, Any]]:
    """Of the recorded run and of the estimate."""
    return [figures_of(log) for log in _scored(result)]


def commands_of(result: Replay) -> tuple[Array, Channels, Channels]:
    """Times on the report's axis, and each actuator's command as recorded and as replayed."""
    vehicle, replayed, recorded = result.replayed.vehicle, result.replayed.commands, result.recorded
    assert vehicle is not None
    before = held(recorded.commands or recorded.applied or replayed.between(1, 0), replayed.times)
    times = replayed.times - recorded.time_zero
    return times, vehicle.channels(before), vehicle.channels(replayed.values)


def _scored(result: Replay) -> list[Log]:
    """An estimate has no truth, so neither is scored on one."""
    recorded, replayed = result.recorded, result.replayed
    reference = recorded.reference or replayed.reference
    return [
        replace(recorded, truth=None, reference=reference),
        replace(replayed, applied=recorded.applied),
    ]


def _headline(result: Replay) -> Cards:
    largest, first = result.max_command_difference, result.first_difference
    count = len(result.replayed.interventions)
    return Cards(
        [
            Card("Steps", f"{result.samples:,}", "", "at which the law gave a command"),
            Card(
                "Largest difference",
                "–" if largest is None else f"{largest:.3g}",
                "",
                "from the recorded command, in any of its values",
            ),
            Card(
                "First difference",
                "none" if first is None else f"{first:.2f}",
                "" if first is None else "s",
                "of more than 10⁻⁹",
            ),
            Card("Fall-backs", str(count), "", "times the supervisor would step in", count > 0),
        ]
    )


def _commands(result: Replay, timeline: Timeline) -> Section:
    times, recorded, replayed = commands_of(result)
    name = "estimated" if result.closed_loop else "replayed"
    panels = [
        Panel(
            f"{replayed.names[i]} ({replayed.units[i]})",
            [
                Line(label, times, channels.values[:, i], colour)
                for label, channels, colour in (
                    ("recorded", recorded, BLUE),
                    (name, replayed, AMBER),
                )
                if np.isfinite(channels.values).any()
            ],
            (float(replayed.lowest[i]), float(replayed.highest[i])),
        )
        for i in range(len(replayed.names))
    ]
    return Section("Commands", [timeline.plot(known(panels), columns=2, panel_height=100)])
