"""What the logs of all autopilots have in common. Streams hold north-east-down values."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from neural_ctrl_ros.logs import assembly
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.recording import Recording, any_row
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.alignment import columns_of, sampled, sampled_attitudes
from neural_ctrl_ros.signals.attitudes import quaternions_of
from neural_ctrl_ros.signals.log import Event, Log, Series, no_samples
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE

Commands = tuple[Series, Series | None]  # as sent, and as they acted
NO_COMMANDS: Commands = (no_samples(COMMAND_SIZE), None)
HORIZONTAL = [0, 1, 3, 4]  # of a position's stream, which goes on with the velocity
_RELATIVE, _ABSOLUTE, _CONSTANT = 8, 16, 128  # of an estimator's flags
_MOSTLY = 0.8


def has_position(flags: int) -> bool:
    """ArduPilot calls its horizontal velocity good even with nothing to measure it by."""
    return bool(flags & (_RELATIVE | _ABSOLUTE)) and not flags & _CONSTANT


class Flight(Recording):
    def __init__(self, path: Path, options: LogOptions, autopilot: str = "") -> None:
        super().__init__(path, options)
        self.sources["autopilot"] = autopilot  # tells later readers that this is an autopilot's log
        self.parameters: dict[str, float] = {}
        self.events: list[Event] = []

    def note_parameter(self, name: str, value: Any) -> None:
        if isinstance(value, int | float) and math.isfinite(value):
            self.parameters[name] = value

    def condition(self, name: str) -> Series:
        return self.series(name, quietly=True)

    def note_changes(self, condition: Series, rising: str, falling: str) -> None:
        on = condition.values[:, 0] > 0
        for row in np.flatnonzero(np.diff(on, prepend=False)):
            self.events.append(Event(condition.times[row], 0, rising if on[row] else falling, ""))

    def attitudes(self, name: str) -> Series:
        """From a stream of three angles or of a quaternion, which three rates may follow."""
        series = self.series(name)
        if series.values.shape[1] in (3, 6):
            return Series(series.times, quaternions_of(series.values[:, :3]))
        return columns_of(series, 0, 4) if series else no_samples(4)

    def rates(self, name: str) -> Series:
        series = self.series(name)
        return Series(series.times, series.values[:, -3:]) if series else no_samples(3)

    def states(
        self,
        positions: Sequence[str],
        attitude: str,
        rates: str,
        has_horizontal: Series,
    ) -> Series:
        """In our frames, at the stamps of the position, or of the attitude if that is chosen."""
        positions = self.present(*positions)
        chosen = self.choose("state", *([name] for name in (*positions, *self.present(attitude))))
        if not chosen:
            raise self.refusal("has neither a position nor an attitude: log or stream them")
        source = next(iter(positions), "") if chosen == attitude else chosen
        position = self.series(source, any_row) if source else no_samples(6)
        blind = np.flatnonzero(~assembly.is_on([has_horizontal], position.times))
        position.values[blind[:, None], HORIZONTAL] = np.nan
        attitudes = self.attitudes(attitude)
        times = attitudes.times if chosen == attitude else position.times
        if len(times) < 2:
            raise self.refusal(f"has no two usable samples of the state, {chosen}")
        moving, turned = sampled(position, times), sampled_attitudes(attitudes, times)
        gyro = self.rates(rates)
        turning = sampled(gyro, times) if gyro else assembly.differentiated_rates(times, turned)
        self.sources["attitude"] = attitude if attitudes else "not in the log"
        self.sources["rates"] = rates if gyro else "differences of the attitude"
        self._warn_of_blindness(moving, times, attitudes)
        velocities = assembly.body_velocities(turned, moving[:, 3:])
        ned = np.hstack([moving[:, :3], turned, velocities, turning])
        return assembly.states_from_ned(Series(times, ned))

    def reference(self, ned: Series, states: Series) -> Series:
        if not ned:
            return no_samples(4)
        return assembly.reference_along(assembly.reference_from_ned(ned), states)

    def log(self, states: Series, reference: Series, commands: Commands) -> Log:
        events = sorted(self.events, key=lambda event: event.time)
        sent, applied = commands
        if not reference:
            self.sources.pop("reference", None)
        if sent and not applied:
            self.warn("no command acted: the vehicle was never armed and under way")
        log = Log(self.vehicle, "", states, sent, reference, events=events, applied=applied)
        return self.finish(log)

    def _warn_of_blindness(self, moving: Array, times: Array, attitudes: Series) -> None:
        if (share := float(np.isnan(moving[:, 0]).mean())) > 1 - _MOSTLY:
            when = "" if share == 1 else f" for {share:.0%} of the time"
            self.warn(f"the autopilot has no horizontal position{when}: x and y are left empty")
        span, whole = times[-1] - times[0], np.ptp(attitudes.times) if attitudes else 0.0
        if span < _MOSTLY * whole:
            self.warn(f"the state covers only {span:.0f} of {whole:.0f} s: see --state for others")
