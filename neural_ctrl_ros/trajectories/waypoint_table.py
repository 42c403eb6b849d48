"""Waypoints from a CSV file."""

import math
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path

from neural_ctrl_ros.support.column_mapping import ColumnMapping
from neural_ctrl_ros.support.errors import suggestion
from neural_ctrl_ros.support.table_cells import Column, Table
from neural_ctrl_ros.support.tables import Layout, by_first_word, read_table
from neural_ctrl_ros.support.units import ANGLE, DURATION, FULL_TURN, LENGTH, factor_of
from neural_ctrl_ros.trajectories.routes import MAX_WAYPOINTS

_UNITS = {"x": LENGTH, "y": LENGTH, "z": LENGTH, "depth": LENGTH, "yaw": ANGLE, "time": DURATION}
_SHORT_NAMES = {"t": "time"}
_LABELS = "note notes comment comments description name label id index no nr # point waypoint wp"


def read_waypoints(path: Path) -> list[dict[str, float]]:
    """x, y and z, with yaw and time where they are given, in SI units."""
    mapping = ColumnMapping(path, None, _UNITS)
    layout = Layout(("x", "y"), mapping.naming(_named), mapping.settings.decimal_mark, mapping.hint)
    table = read_table(path, layout)
    if len(table.rows) > MAX_WAYPOINTS:
        line = table.rows[MAX_WAYPOINTS].line
        raise table.error(line, f"more than the limit of {MAX_WAYPOINTS:,} points")
    columns = _known_columns(table, mapping)
    from_ned = mapping.settings.frame == "ned"
    values = {name: table.numbers(column, _UNITS[name]) for name, column in columns.items()}
    points = []
    for index, row in enumerate(table.rows):
        point = {name: v for name in columns if (v := values[name][index]) is not None}
        for name in columns:
            if name not in point and name != "yaw":
                raise table.error(row.line, f"'{columns[name].heading}' is empty: give a number")
        if point.get("depth", 0) < 0:
            cell = row.cells[columns["depth"].place]
            raise table.error(
                row.line, f"depth '{cell}' is negative: depth counts down; use a column z for up"
            )
        if "depth" in point:
            point["z"] = point.pop("depth") * (1 if from_ned else -1) + 0.0
        points.append({name: point[name] for name in _UNITS if name in point})
    _check_units(table, columns, points)
    for row, (before, point) in zip(table.rows[1:], pairwise(points), strict=True):
        if "time" in point and point["time"] <= before["time"]:
            cell = row.cells[columns["time"].place]
            raise table.error(row.line, f"time '{cell}' must be later than the one before it")
    return [_from_ned(point) for point in points] if from_ned else points


def _from_ned(point: dict[str, float]) -> dict[str, float]:
    turned = {"yaw": math.pi / 2 - point["yaw"]} if "yaw" in point else {}
    return point | {"x": point["y"], "y": point["x"], "z": 0.0 - point["z"]} | turned


def _named(place: int, heading: str) -> Column:
    column = by_first_word(place, heading)
    return column._replace(name=_SHORT_NAMES.get(column.name, column.name))


def _known_columns(table: Table, mapping: ColumnMapping) -> dict[str, Column]:
    """With a mapping of columns, those that it does not name are taken to be meant as labels."""
    known: dict[str, Column] = {}
    for column in mapping.with_units(table):
        name = column.name
        if name in known:
            raise table.error(table.header_line, f"there are two columns '{name}': remove one")
        if name in _UNITS:
            known[name] = column
        elif not mapping.settings.columns and not _is_label(table, column):
            raise table.error(
                table.header_line,
                f"column {column.place + 1}, '{column.heading}', is unknown: "
                f"{suggestion(name, _UNITS)} (a column named 'note' is ignored)",
            )
    if ("z" in known) == ("depth" in known):
        raise table.error(table.header_line, "give one column of z (up) or of depth (down)")
    return known


def _is_label(table: Table, column: Column) -> bool:
    """Whether ignoring the column cannot change the path that its author meant."""
    if column.name in _LABELS.split() or (column.place == 0 and not column.name):
        return True
    cells = (row.cells[column.place].lstrip("+-−.,") for row in table.rows)
    has_numbers = any(cell[:1].isdigit() for cell in cells)
    return not has_numbers and not get_close_matches(column.name, _UNITS, cutoff=0.75)


def _check_units(table: Table, columns: dict[str, Column], points: list[dict[str, float]]) -> None:
    """A number without a unit is SI, unless there is a sign that something else was meant."""
    for name, column in columns.items():
        if column.unit:
            continue
        units = table.cell_units(column)
        other = next((unit for unit in units if unit and factor_of(unit, _UNITS[name]) != 1), "")
        for row, point, unit in zip(table.rows, points, units, strict=True):
            cell = row.cells[column.place]
            if cell and not unit and (other or (name == "yaw" and abs(point[name]) > FULL_TURN)):
                raise table.error(
                    row.line,
                    f"{name} '{cell}' may be in {other or 'degrees'}: name the column "
                    f"'{name} ({other or 'deg'})' or '{name} ({next(iter(_UNITS[name]))})'",
                )
