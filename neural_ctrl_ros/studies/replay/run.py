"""A log replayed, and set beside what was recorded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from neural_ctrl_ros.learning.learner import LearnerSettings
from neural_ctrl_ros.logs.inputs.reading import read_script
from neural_ctrl_ros.logs.inputs.script import Script
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.passes import passes
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.physics import DELAY
from neural_ctrl_ros.signals.alignment import usual_step
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.studies.identification.fit import identify
from neural_ctrl_ros.studies.replay.as_recorded import EXACT, RecordedVehicle
from neural_ctrl_ros.studies.replay.performance import Cast, Performance, World
from neural_ctrl_ros.studies.replay.what_if import ModelledVehicle
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, YAW_RATE

_SLOW = 0.06  # s between states, at which a law would do worse than on the vehicle itself
_MAX_HOLES = 5  # that are spelt out


@dataclass(frozen=True)
class Replay:
    recorded: Log
    replayed: Log  # with the recorded odometry, unless the loop was closed
    times: Array  # of each step that has both commands
    differences: Array  # the largest between their values; the shadow's too, if it is the same law
    samples: int  # steps at which the replay gave a command
    as_recorded: bool  # the law, gains, vehicle file and models were those of the log
    closed_loop: bool
    holes: list[str]  # what the log lacks
    warnings: list[str]

    @property
    def max_command_difference(self) -> float | None:
        return float(self.differences.max()) if len(self.differences) else None

    @property
    def first_difference(self) -> float | None:
        """When the commands part, on the report's time axis."""
        parted = self.times[self.differences > EXACT]
        return float(parted[0] - self.recorded.time_zero) if len(parted) else None

    @property
    def exact(self) -> bool:
        return bool(len(self.times)) and self.first_difference is None and not self.holes


def replay(
    log: Path | str,
    controller: str = "",
    parameters: Mapping[str, Any] = {},
    *,
    gains_file: str = "",
    model: ForwardModel | None = None,
    relearn: bool = False,
    closed_loop: bool = False,
    learner: LearnerSettings | None = None,
    options: LogOptions = LogOptions(),  # noqa: B008
    on_progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Replay:
    """Whatever is not given is as recorded.

    The learner trains again with `relearn`, from a `model`, and for a log that is not ours.
    `closed_loop` flies `model`, or else the one that is identified from the log.
    """
    on_progress(f"reading {log}", 0, 1)
    cast = Cast(controller, gains_file, parameters, model, relearn, learner or LearnerSettings())
    return replay_script(read_script(log, options), cast, closed_loop, options, on_progress)


def replay_script(
    script: Script,
    cast: Cast,
    closed_loop: bool = False,
    options: LogOptions = LogOptions(),  # noqa: B008
    on_progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Replay:
    warnings = list(script.notes)
    cast = replace(cast, relearn=cast.relearn or bool(cast.model) or not script.is_ours)
    world: World = RecordedVehicle(script)
    if closed_loop and cast.model:
        world = ModelledVehicle(script, cast.model)
    elif closed_loop:
        world = _identified(script, warnings, on_progress)
    if (step := usual_step(script.log.odometry.times)) > _SLOW and not script.is_ours:
        warnings.append(f"the log has the state at only {1 / step:.0f} Hz, so the law runs at that")
    performance = Performance(script, cast, world)
    performance.run(on_progress)

    rows = _rows_asked_for(script, options)
    rows = rows[np.isfinite(performance.commands[rows, 0])]
    if len(rows) < 2:
        causes = [event.message for event in performance.events if event.kind == "odometry"]
        cause = causes[0].partition(";")[0] if causes else "it is too short"
        raise InputError(f"{script.log.name}: the controller takes no steps on it: {cause}")
    differences = _differences(performance.commands[rows], script.commands[rows])
    if performance.as_recorded:
        in_shadow = _differences(performance.shadows[rows], script.shadows[rows])
        differences = np.fmax(differences, in_shadow)
    compared = np.isfinite(differences)
    holes = [script.described(hole) for hole in script.holes]
    result = Replay(
        script.log,
        _log_of(script, performance, rows),
        script.times[rows][compared],
        differences[compared],
        len(rows),
        performance.as_recorded,
        closed_loop,
        holes,
        warnings,
    )
    return replace(result, warnings=[*_misgivings(result), *warnings])


def _identified(
    script: Script, warnings: list[str], on_progress: Callable[[str, int, int], None]
) -> ModelledVehicle:
    found = identify(script.log, script.vehicle, residual=False, on_progress=on_progress)
    warnings += [f"the model: {w}" for w in found.warnings if w not in script.log.warnings]
    model, delay = found.model, found.estimates[DELAY].value
    as_logged = replace(model, values=model.values | {"delay": delay})
    return ModelledVehicle(script, model, None if script.is_ours else as_logged)


def _rows_asked_for(script: Script, options: LogOptions) -> Any:
    """The loop always runs from the start of our own bags; a window only picks what is compared."""
    rows, times = np.arange(len(script.times)), script.times
    if options.pass_number and script.is_ours:
        found = passes(times)
        chosen = found[min(options.pass_number, len(found)) - 1]
        rows = rows[chosen[0] : chosen[-1] + 1]
    if script.log.origin is not None:
        first, last = script.log.odometry.times[[0, -1]]
        rows = rows[(times[rows] >= first) & (times[rows] <= last)]
    return rows


def _differences(replayed: Array, recorded: Array) -> Array:
    """An attitude and its negative are the same."""
    attitudes = np.s_[:, ATTITUDE:YAW_RATE]
    opposed = (replayed[attitudes] * recorded[attitudes]).sum(axis=1, keepdims=True) < 0
    replayed[attitudes] *= np.where(opposed, -1.0, 1.0)
    return np.abs(replayed - recorded).max(axis=1)


def _log_of(script: Script, performance: Performance, rows: Any) -> Log:
    def series(values: Array, rows: Any) -> Series:
        rising = rows[max(passes(script.times[rows]), key=len)]
        return Series(script.times[rising], values[rising])

    loop = performance.loop
    return Log(
        script.vehicle,
        loop.controller.name,
        series(performance.states, rows[script.measured[rows]]),
        series(performance.commands, rows),
        series(performance.targets, rows),
        shadow=None if loop.settings.authority == "full" else series(performance.shadows, rows),
        events=performance.events,
        rounds=performance.rounds,
        name=script.log.name,
        origin=script.log.origin,
    )


def _misgivings(result: Replay) -> list[str]:
    if holes := result.holes:
        more = f", and has {len(holes) - _MAX_HOLES} more holes" if holes[_MAX_HOLES:] else ""
        return [f"the log lacks {'; '.join(holes[:_MAX_HOLES])}{more}: it cannot replay exactly"]
    if result.as_recorded and not result.closed_loop and result.first_difference is not None:
        return [
            f"the commands differ from {result.first_difference:.2f} s on, with nothing changed: "
            "another version wrote the log, or the law depends on something besides its inputs"
        ]
    return []
