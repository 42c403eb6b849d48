"""A log in a CSV file. Each group of columns may have rows of its own."""

import math
from array import array
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from neural_ctrl_ros.logs import assembly
from neural_ctrl_ros.logs import csv_columns as names
from neural_ctrl_ros.logs.csv_columns import SIGNALS, column_named
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.recording import NONE, Recording, any_row, complete, listed
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.alignment import sampled, sampled_attitudes, usual_step
from neural_ctrl_ros.signals.attitudes import is_unit, quaternions_of
from neural_ctrl_ros.signals.log import Log, Series, no_samples
from neural_ctrl_ros.support.column_mapping import ColumnMapping
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.table_cells import Column, Table
from neural_ctrl_ros.support.tables import Layout, read_blocks
from neural_ctrl_ros.support.units import ANGLE, FULL_TURN, TURN_RATE, factor_of
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE

MAX_BYTES, MAX_LINES, MAX_COLUMNS = 2_000_000_000, 5_000_000, 1000
_BLOCK = 1000  # rows
_KEYS = ("time", "x or z or depth")
_STEPS = (1e-4, 2.0)  # s between rows, beyond which a time without a unit is hardly in seconds


def read_csv(path: Path, options: LogOptions) -> Log:
    for role in ("state", "reference", "commands"):
        if getattr(options, role) not in ("", NONE):
            raise InputError(f"{path}: has no topics for --{role}: name columns in a mapping file")
    return _Sheet(path, options).log()


class _Sheet(Recording):
    def __init__(self, path: Path, options: LogOptions) -> None:
        super().__init__(path, options)
        self._mapping = mapping = ColumnMapping(path, options.mapping, SIGNALS)
        self._from_ned = mapping.settings.frame == "ned"
        self._columns: dict[str, Column] = {}
        self._values = self._read()
        if (self._values["time"][1:] < self._values["time"][:-1]).all():  # the newest row first
            self._values = {name: values[::-1] for name, values in self._values.items()}
        self._check_units()
        for depth, z in (("depth", "z"), ("ref_depth", "ref_z")):
            if depth in self._values and z not in self._values:
                self._values[z] = self._values[depth] * (1 if self._from_ned else -1)
                self._columns[z] = self._columns[depth]
        if mapping.file:
            self.sources["mapping"] = str(mapping.file)

    def log(self) -> Log:
        states = self._states()
        reference = self._group("reference", names.REFERENCE)
        if reference and self._from_ned:
            reference = assembly.reference_from_ned(reference)
        commands = self._commands()
        applied = assembly.while_acting(commands, [self._group("acting", ["acting"])])
        self.show("battery", "V", ["voltage"], self._group("voltage", ["voltage"]))
        reference = assembly.reference_along(reference, states) if reference else reference
        return self.finish(Log(self.vehicle, "", states, commands, reference, applied=applied))

    def _read(self) -> dict[str, Array]:
        mapping, limits = self._mapping, (MAX_BYTES, MAX_LINES, MAX_COLUMNS)
        naming, mark = mapping.naming(column_named), mapping.settings.decimal_mark
        values: dict[str, array[float]] = {}
        for table in read_blocks(
            self.path, Layout(_KEYS, naming, mark, mapping.hint, *limits), _BLOCK
        ):
            if not values:
                self._choose_columns(table)
                values = {name: array("d") for name in self._columns}
            if table.rows and table.rows[-1].cut:
                self.warn(f"line {table.rows.pop().line} is cut short, and left out")
            for name, column in self._columns.items():
                read = table.times if name == "time" else table.samples
                values[name].frombytes(read(column, SIGNALS[name]).tobytes())
        return {name: np.asarray(column) for name, column in values.items()}

    def _choose_columns(self, table: Table) -> None:
        others = []
        for column in self._mapping.with_units(table):
            if known := self._columns.get(column.name):
                raise table.error(
                    table.header_line,
                    f"'{known.heading}' and '{column.heading}' are both {column.name}: "
                    "remove one, or name one in a mapping file",
                )
            if column.name in SIGNALS:
                self._columns[column.name] = column
            elif column.heading:
                others.append(column.heading[:60])
        if others and not self._mapping.settings.columns:
            self.warn(f"these columns are not used; a mapping file can name them: {listed(others)}")

    def _check_units(self) -> None:
        """A number without a unit is SI, unless there is a sign that something else was meant."""
        angles = (c for c in self._columns.values() if SIGNALS[c.name] is ANGLE)
        in_degrees = next((c.heading for c in angles if factor_of(c.unit, ANGLE) != 1), "")
        for name, column in self._columns.items():
            values = self._values[name][np.isfinite(self._values[name])]
            if column.unit or not len(values):
                continue
            step = usual_step(np.unique(values)) if name == "time" else 0.0
            if step and not _STEPS[0] <= step <= _STEPS[1]:
                unit = "ms" if step > _STEPS[1] else "days"
                raise self._doubt(column, f"steps by {step:g}, so it may not be in seconds", unit)
            if SIGNALS[name] is ANGLE and (largest := np.abs(values).max()) > FULL_TURN:
                raise self._doubt(column, f"reaches {largest:g}, so it may be in degrees", "deg")
            if in_degrees and SIGNALS[name] in (ANGLE, TURN_RATE):
                unit = "deg" if SIGNALS[name] is ANGLE else "deg/s"
                raise self._doubt(column, f"has no unit, while '{in_degrees}' is in degrees", unit)

    def _doubt(self, column: Column, sign: str, unit: str) -> Exception:
        return self.refusal(
            f"column '{column.heading}' {sign}: give its unit, as in '{column.name} ({unit})' or "
            f"'{names.heading_of(column.name)}', in the header or in a mapping file"
        )

    def _has(self, group: Sequence[str]) -> list[str]:
        return [name for name in group if name in self._values]

    def _add(self, role: str, group: Sequence[str], absent: float) -> None:
        """The rows in which the group has anything."""
        times, present = self._values["time"], self._has(group)
        rows = np.flatnonzero(np.any([~np.isnan(self._values[name]) for name in present], axis=0))
        lacking = np.full(len(times), absent)
        table = np.column_stack([self._values.get(name, lacking)[rows] for name in group])
        if len(rows):
            self.streams[role].extend(rows, times[rows], table)
        self.sources[role] = ", ".join(self._columns[name].heading for name in present)

    def _group(self, role: str, group: Sequence[str], absent: float = math.nan) -> Series:
        """`absent` stands for the columns that are not there; with NaN, cells may be empty too."""
        if not self._has(group) or getattr(self.options, role, "") == NONE:
            return no_samples(len(group))
        if role not in self.streams:
            self._add(role, group, absent)
        series = self.series(role, any_row if math.isnan(absent) else complete)
        return series or no_samples(len(group))

    def _states(self) -> Series:
        self._add("state", names.POSITION, math.nan)
        if not self.present("state") or np.isnan(self.streams["state"].stamps).all():
            raise self.refusal("has no row with both a time and a position: fill those columns")
        self.choose_pass("state")
        if len(position := self._group("state", names.POSITION)) < 2:
            raise self.refusal("has no two rows with a position and a time that rises")
        times, attitudes = position.times, sampled_attitudes(self._attitudes(), position.times)
        differences = assembly.differentiated_velocities(times, position.values, attitudes)
        if velocity := self._group("velocity", names.VELOCITY):
            velocities = sampled(velocity, times)
            if "world" in (self._mapping.settings.velocity_frame, self.options.twist_frame):
                velocities = assembly.body_velocities(attitudes, velocities)
            elif assembly.fits_the_world_frame(velocities, differences, attitudes):
                self.warn(assembly.WORLD_FRAME_WARNING)
        else:
            velocities, self.sources["velocity"] = differences, "differences of the position"
        if rates := self._group("rates", names.RATES):
            turning = sampled(rates, times)
        else:
            turning = assembly.differentiated_rates(times, attitudes)
        states = Series(times, np.hstack([position.values, attitudes, velocities, turning]))
        return assembly.states_from_ned(states) if self._from_ned else states

    def _attitudes(self) -> Series:
        if present := self._has(names.QUATERNION):
            if missing := [name for name in names.QUATERNION if name not in present]:
                raise self.refusal(f"has {present[0]} but no {missing[0]}: give all four columns")
            quaternions = self._group("attitude", names.QUATERNION, 0.0)
            if count := int(np.sum(~is_unit(quaternions.values))):
                self.warn(f"{count} quaternions are not of unit length, and give no attitude")
            return quaternions
        if "yaw" not in self._values:
            self.warn("it has no attitude: give yaw, or qw, qx, qy and qz")
            return no_samples(4)
        angles = self._group("attitude", names.ANGLES, 0.0)
        return Series(angles.times, quaternions_of(angles.values))

    def _commands(self) -> Series:
        """Of the kind that the vehicle takes."""
        vehicle, thrusters = self.vehicle, self._has(names.THRUSTERS)
        by_attitude = vehicle.takes_attitude if vehicle else "thrust" in self._values
        commands = no_samples(COMMAND_SIZE)
        if by_attitude and "thrust" in self._values:
            commands = self._attitude_commands()
        elif not by_attitude and self._has(names.WRENCH):
            series = self._group("commands", names.WRENCH, 0.0)
            wrenches = (
                assembly.wrenches_from_frd(series.values) if self._from_ned else series.values
            )
            commands = assembly.wrench_commands(series.times, wrenches)
        elif not by_attitude and thrusters and vehicle:
            count = len(vehicle.channels(commands.values).names)
            if thrusters != list(names.THRUSTERS[:count]):
                raise self.refusal(f"for {vehicle.name}, give thruster_1 to thruster_{count}")
            series = self._group("commands", thrusters, 0.0)
            matrix = vehicle.allocation().matrix[:, :count]
            commands = assembly.wrench_commands(series.times, series.values @ matrix.T)
        elif unused := self._has((*names.WRENCH, *names.ATTITUDE_THRUST, *thrusters)):
            self.warn(f"{listed(unused)} are not used: give a --vehicle that is commanded by them")
        return commands if len(commands) > 1 else no_samples(COMMAND_SIZE)

    def _attitude_commands(self) -> Series:
        if missing := [name for name in names.ATTITUDE_THRUST[1:4] if name not in self._values]:
            raise self.refusal(f"has thrust but no {missing[0]}: give the attitude asked for too")
        series = self._group("commands", names.ATTITUDE_THRUST, 0.0)
        attitudes, yaw_rates = quaternions_of(series.values[:, 1:4]), series.values[:, 4]
        if self._from_ned:
            attitudes, yaw_rates = assembly.attitudes_from_ned(attitudes), -yaw_rates
        return assembly.attitude_commands(series.times, series.values[:, 0], attitudes, yaw_rates)
