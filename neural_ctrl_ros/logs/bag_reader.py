"""A bag, ours or anyone's, as a `Log`."""

import re
from pathlib import Path

import numpy as np

from neural_ctrl_ros.logs import assembly, topics
from neural_ctrl_ros.logs.bags import decoding as kinds
from neural_ctrl_ros.logs.bags.contents import PATH, TARGET, BagContents
from neural_ctrl_ros.logs.bags.our_run import EVENTS, configuration_of, engagement_of, namespace_of
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.recording import any_row, complete, finite, listed
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.alignment import Mask, columns_of
from neural_ctrl_ros.signals.attitudes import angles_of, is_unit, to_body
from neural_ctrl_ros.signals.log import Event, Log, Series, no_samples
from neural_ctrl_ros.vehicles.catalogue import vehicle_from
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.motion import STATE_SIZE
from neural_ctrl_ros.vehicles.multirotor_drive import THRUST

_STATES = (kinds.STATE, kinds.POSE)
_HORIZONTAL = [0, 1, 7, 8]  # of a state: what needs a position sensor
_ASKED_FOR = re.compile(r"(^|[/_])(ref|reference|setpoints?|target|desired|cmd|command)($|[/_])")
_NOT_THE_STATE = re.compile(r"goal|initialpose|ground_truth$")
_DOWN = re.compile(r"(\b|_)(ned|frd)$")  # frames whose z is down
_OTHER_CLOCK = 5.0  # s by which a topic's stamps are usually off the state's
_MAX_EXTRAS = 4  # topics of each kind


def read_bag(
    folder: Path | str, namespace: str | None = None, pass_number: int | None = None
) -> Log:
    """A run of our controller, refused unless it has a vehicle, commands and a reference."""
    bag = _Bag(Path(folder), LogOptions(namespace=namespace, pass_number=pass_number))
    if not bag.ours:
        raise bag.lacks(f"{topics.CONTROLLER_EVENTS.name}, which name the vehicle")
    if not bag.present(bag.named(topics.ODOM)):
        raise bag.lacks(f"two usable messages on {bag.named(topics.ODOM)}")
    log = bag.log()
    if not log.vehicle:
        raise bag.lacks("'configured' event, which names the vehicle")
    needed = {topics.command_topic(log.vehicle.takes_attitude): log.commands}
    needed[topics.REFERENCE] = log.reference
    if missing := [bag.named(topic) for topic, series in needed.items() if len(series) < 2]:
        raise bag.lacks(f"two usable messages on {', '.join(missing)}")
    return log


def read_any_bag(path: Path, options: LogOptions) -> Log:
    return _Bag(path, options).log()


class _Bag(BagContents):
    def __init__(self, path: Path, options: LogOptions) -> None:
        super().__init__(path, options)
        self._namespace = namespace_of(self)
        self.ours = bool(self.all_notes[f"{self._namespace}{EVENTS}"])

    def named(self, topic: topics.Topic) -> str:
        return f"{self._namespace}/{topic.name}"

    def lacks(self, what: str) -> Exception:
        return self.refusal(f"has no {what}: record while the controller is active")

    def log(self) -> Log:
        state = self._choose_state()
        if self._namespace is None:
            self._namespace = state.rpartition("/")[0]
        self._choose_clock(state)
        configured = configuration_of(self, self._namespace)
        events, data = self.notes(self.named(topics.CONTROLLER_EVENTS)), {}
        vehicle = recorded = self.vehicle
        if configured:
            events = events if configured in events else [configured, *events]
            data = configured.data
            recorded = vehicle_from(data["vehicle"], f"{self.path}: the recorded vehicle")
            vehicle = self.vehicle = vehicle or recorded
            if vehicle.takes_attitude != recorded.takes_attitude or vehicle.kind != recorded.kind:
                raise self.refusal(f"is of {recorded.name}: give a --vehicle of that kind, or none")
        odometry = self._odometry(state, data.get("parameters", {}))
        truth = self._states(self.named(topics.GROUND_TRUTH))
        commands, shadow, applied = self._commands(recorded.mass if recorded else 0.0, events)
        reference = self._reference(state, truth or odometry)
        # While not engaged it follows the vehicle, which would pass for perfect tracking.
        asked = assembly.is_on([engagement_of(events)], reference.times)
        reference = Series(reference.times, np.where(asked[:, None], reference.values, np.nan))
        self._show_others()
        log = Log(
            vehicle,
            data.get("controller", ""),
            odometry,
            commands,
            reference,
            truth if len(truth) > 1 else None,
            shadow or None,
            events,
            learned=self.notes(self.named(topics.LAW_STATE)),
            rounds=self.notes(self.named(topics.MODEL)),
            applied=applied,
            arrivals=self.arrivals(state),
            frames=frozenset(self.frames_of(state)),
        )
        return self.finish(log)

    def _choose_state(self) -> str:
        def likely(kind: str) -> list[str]:
            names = (name for name in self._near(kind) if not _NOT_THE_STATE.search(name))
            return [name for name in names if not _ASKED_FOR.search(name)]

        own = [name for name in self._near(*_STATES) if name == self.named(topics.ODOM)]
        plain = [name for name in likely(kinds.STATE) if name.endswith(f"/{topics.ODOM.name}")]
        ranks = (own, plain, likely(kinds.STATE), likely(kinds.POSE), self._near(*_STATES))
        if chosen := self.choose("state", *ranks, allowed=self.of_kind(*_STATES)):
            return chosen
        found = listed([f"{name} ({type})" for name, type in sorted(self.types.items())])
        raise self.refusal(
            "has no state: record a topic of the type Odometry, PoseStamped, "
            f"PoseWithCovarianceStamped or TransformStamped. It has {found or 'no messages'}"
        )

    def _near(self, *wanted: str) -> list[str]:
        """The topics of those kinds in the vehicle's namespace, or else in no other vehicle's."""
        names = self.of_kind(*wanted)
        if self._namespace is None:
            return names
        own = [name for name in names if name.startswith(f"{self._namespace}/")]
        if own or self.ours or self.options.namespace is not None:
            return own
        others = {name.rpartition("/")[0] for name in self.of_kind(kinds.STATE)} - {""}
        return [name for name in names if name.rpartition("/")[0] not in others]

    def _choose_clock(self, state: str) -> None:
        stream, clock = self.streams[state], self.options.clock
        rising = np.mean(np.diff(stream.stamps, prepend=-np.inf) > 0) > 0.1
        if clock == "auto" and not rising:
            self.warn(f"{state} has no stamps that rise: using the times at which it was received")
            clock = "received"
        if clock == "received":
            for each in self.streams.values():
                each.stamps[:] = each.received
        self.choose_pass(state)

    def _dated_series(self, name: str) -> Series:
        """On the state's clock, whichever its own stamps are on."""
        stream = self.streams.get(name)
        if stream and self.options.clock == "auto" and not self.ours:
            offsets = (stream.stamps - self.dated(stream.received))[self.in_pass(stream)]
            if len(offsets) and np.median(np.abs(offsets)) > _OTHER_CLOCK:
                self.warn(f"{name} is stamped on another clock than the state: using receive times")
                stream.stamps[:] = np.nan
        return self.series(name, any_row if self.kinds.get(name) == kinds.POSE else complete)

    def _odometry(self, name: str, parameters: dict[str, str]) -> Series:
        if not {"x", "y"} & set(parameters.get("axes", "x,y").split(",")):
            for column in _HORIZONTAL[: 4 if self.kinds[name] == kinds.STATE else 2]:
                values = self.streams[name].values[:, column]
                values[~finite(values)] = 0.0  # as the controller does
        odometry = self._states(name)
        attitudes, twists = odometry.values[:, 3:7], odometry.values[:, 7:]
        if count := int(np.sum(~is_unit(attitudes))):
            self.warn(f"{name}: {count} quaternions are not of unit length, and give no attitude")
        converts = self.options.twist_frame == "world" != parameters.get("twist_frame")
        if converts and self.kinds[name] == kinds.STATE:
            twists[:, :3] = assembly.body_velocities(attitudes, twists[:, :3])
            twists[:, 3:] = to_body(attitudes, twists[:, 3:])
        elif odometry and not self.ours:
            times, positions = odometry.times, odometry.values[:, :3]
            differences = assembly.differentiated_velocities(times, positions, attitudes)
            if assembly.fits_the_world_frame(twists[:, :3], differences, attitudes):
                self.warn(f"{name}: {assembly.WORLD_FRAME_WARNING}")
        return odometry

    def _states(self, name: str) -> Series:
        if self.kinds.get(name) not in _STATES:
            return no_samples(STATE_SIZE)
        if len(states := self.series(name, _measured)) < 2:
            return no_samples(STATE_SIZE)
        if self.kinds[name] == kinds.POSE:
            times, (positions, attitudes) = states.times, np.hsplit(states.values, [3])
            velocities = assembly.differentiated_velocities(times, positions, attitudes)
            rates = assembly.differentiated_rates(times, attitudes)
            states = Series(times, np.hstack([states.values, velocities, rates]))
            self.sources["velocity"] = "differences of the pose"
        return assembly.states_from_ned(states) if self._is_ned(name) else states

    def _is_ned(self, name: str) -> bool:
        """REP 103 gives such frames the suffix _ned."""
        frames = [frame for frame, _ in self.frames_of(name) if _DOWN.search(frame)]
        if frames and not self.ours:
            self.warn(f"{name} is in the frame '{frames[0]}': converted from z down to z up")
        return bool(frames) and not self.ours

    def _reference(self, state: str, states: Series) -> Series:
        poses = [name for name in self._near(*_STATES) if name != state]
        name = self.choose(
            "reference",
            [name for name in self.of_kind(TARGET) if name == self.named(topics.REFERENCE)],
            [] if self.ours else self._near(TARGET),
            [] if self.ours else [name for name in poses if _ASKED_FOR.search(name)],
            [] if self.ours else self._near(PATH),
            allowed=[
                name
                for name in self.of_kind(TARGET, PATH, *_STATES)
                if self.options.reference and name != state
            ],
        )
        if not (reference := self._dated_series(name)) or not states:
            return no_samples(4)
        if self.kinds[name] != PATH:
            headings = angles_of(reference.values[:, 3:7])[:, 2]
            reference = Series(
                reference.times, np.column_stack([reference.values[:, :3], headings])
            )
        if self._is_ned(name):
            reference = assembly.reference_from_ned(reference)
        if self.ours or self.kinds[name] == PATH:
            return reference
        return assembly.reference_along(reference, states)

    def _commands(self, mass: float, events: list[Event]) -> tuple[Series, Series, Series | None]:
        """As sent, in shadow, and as they acted."""
        by_attitude = self.vehicle is not None and self.vehicle.takes_attitude
        kind = kinds.ATTITUDE if by_attitude else kinds.WRENCH
        fitting = self.of_kind(kind)

        def read(name: str) -> Series:
            if name not in fitting or len(series := self._dated_series(name)) < 2:
                return no_samples(COMMAND_SIZE)
            series.values[:, THRUST] *= mass if by_attitude else 1.0
            if not by_attitude and self._is_ned(name):
                series.values[:, :6] = assembly.wrenches_from_frd(series.values)
            fitting.remove(name)  # it was changed in place
            return series

        own = self.named(topics.command_topic(by_attitude))
        driver = self.named(
            topics.APPLIED_ATTITUDE_THRUST if by_attitude else topics.APPLIED_WRENCH
        )
        in_shadow = self.named(topics.command_topic(by_attitude, shadow=True))
        others = [] if self.ours else [name for name in self._near(kind) if name != in_shadow]
        name = self.choose(
            "commands",
            *([name] for name in (own, driver) if name in fitting),
            [name for name in others if _ASKED_FOR.search(name)],
            others,
            allowed=fitting if self.options.commands else (),
        )
        if not self.vehicle and self.of_kind(kinds.ATTITUDE):
            self.warn("its commands are an attitude and a thrust: give --vehicle to read them")
        commands, shadow = read(name), read(in_shadow)
        applied = no_samples(COMMAND_SIZE) if self.options.commands else read(driver)
        if applied:
            self.sources["applied"] = driver
        conditions = [] if applied or name != own else [engagement_of(events)]
        return commands, shadow, assembly.while_acting(applied or commands, conditions)

    def _show_others(self) -> None:
        asked = [name for name in self._near(kinds.TWIST) if _ASKED_FOR.search(name)]
        for name in asked[:_MAX_EXTRAS]:
            if series := self._dated_series(name):
                self.show(f"{name}, linear", "m/s", "xyz", columns_of(series, 0, 3))
                self.show(f"{name}, angular", "rad/s", "xyz", columns_of(series, 3, 6))
        for name in self._near(kinds.VOLTAGE)[:_MAX_EXTRAS]:
            self.show(name, "V", ["voltage"], self._dated_series(name))


def _measured(states: Array) -> Mask:
    """Whole, but for what is never measured, and for all that a lost position sensor takes."""
    missing = np.isnan(states)
    fine = finite(states) | missing.all(axis=0)
    horizontal = [column for column in _HORIZONTAL if column < states.shape[1]]
    fine[:, horizontal] |= missing[:, horizontal].all(axis=1, keepdims=True)
    return np.all(fine, axis=1) & ~np.all(missing, axis=1)
