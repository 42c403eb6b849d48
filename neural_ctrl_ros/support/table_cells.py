"""The numbers in a block of a table's rows. What is ambiguous is refused."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.units import Units, factor_of

Numbers = NDArray[np.float64]
_CELL = re.compile(r"([+-]?[.,]?\d[\d.,' ]*(?:e[+-]?\d+)?) ?([a-z°]*)", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # 1,250
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
_CLOCK = re.compile(
    r"(?:(?P<date>\d{4}[-/]\d\d?[-/]\d\d?|\d\d?\.\d\d?\.\d{4})[T ])?"
    r"(?:(?P<h>\d\d?):)?(?P<m>\d\d?):(?P<s>\d\d(?:[.,]\d+)?)"
    r"(?:Z| UTC|(?P<sign>[+-])(?P<zone_h>\d\d):?(?P<zone_m>\d\d))?",
    re.ASCII,
)


class Column(NamedTuple):
    place: int
    heading: str  # as written
    name: str  # what it stands for, in lower case
    unit: str


class Row(NamedTuple):
    line: int
    cells: list[str]  # one for each column
    cut: bool = False  # the file ends in the middle of it


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    header_line: int
    columns: list[Column]
    rows: list[Row]
    known_mark: str = ""  # the decimal mark, if it was given or earlier rows showed it
    plain: Numbers | None = None  # stands in for `rows`, for `samples` and `times` alone

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}: line {line}: {problem}")

    def numbers(self, column: Column, units: Units) -> list[float | None]:
        """The column in SI units, with None for an empty cell."""
        self._factor(column, units)
        return [
            self._number(row, column, units) if row.cells[column.place] else None
            for row in self.rows
        ]

    def samples(self, column: Column, units: Units) -> Numbers:
        """Likewise for measurements, with NaN for a cell that is empty or says that it has none."""
        factor, cells = self._factor(column, units), self._by_column[column.place]
        if self.plain is not None:
            return _scaled(self.plain[:, column.place], factor)
        text, other_mark = "".join(cells), {".": ",", ",": "."}.get(self.decimal_mark, "")
        if other_mark not in text and "_" not in text:
            with suppress(ValueError):  # plain numbers are read twenty times faster
                numbers = [float(cell.replace(",", ".") or "nan") for cell in cells]
                return _scaled(np.array(numbers), factor)
        filled = [row for row in self.rows if row.cells[column.place].lower() not in _MISSING]
        values = {row.line: self._number(row, column, units) for row in filled}
        written = [factor_of(split(row.cells[column.place])[1], units) for row in filled]
        for row, scale in zip(filled, written, strict=True):
            if not column.unit and scale != written[0]:
                raise self._other_unit(row, column)
        return np.array([values.get(row.line, math.nan) for row in self.rows])

    def times(self, column: Column, units: Units) -> Numbers:
        """Seconds, from numbers, from the hands of a clock, or from dates whose order is plain."""
        if ":" not in "".join(self._by_column[column.place]):
            return self.samples(column, units)
        return np.array([self._clock_time(row, column) for row in self.rows])

    def cell_units(self, column: Column) -> list[str]:
        """The unit written after the number in each cell, if any."""
        return [split(row.cells[column.place])[1] for row in self.rows]

    def _factor(self, column: Column, units: Units) -> float:
        if (factor := factor_of(column.unit, units)) is None:
            raise self.error(
                self.header_line,
                f"column '{column.heading}' has the unknown unit '{column.unit}': "
                + (f"choose from {', '.join(units)}" if units else "give none"),
            )
        return factor

    def _number(self, row: Row, column: Column, units: Units) -> float:
        digits, unit = split(row.cells[column.place])
        if (mark := _TWO_WAYS.fullmatch(digits)) and mark[1] != self.decimal_mark:
            small = digits.rstrip("0").rstrip(".,") if digits.endswith("0") else f"{digits}0"
            large = digits.replace(mark[1], "")
            raise self._bad(row, column, f"can be read in two ways: write {small} or {large}")
        factor = factor_of(unit or column.unit, units)
        if factor is None or factor != factor_of(column.unit or unit, units):
            raise self._other_unit(row, column)
        if not math.isfinite(value := _value(digits)):
            raise self._bad(row, column, "is not a number: write one such as -1.5")
        return value * factor

    def _clock_time(self, row: Row, column: Column) -> float:
        if not (cell := row.cells[column.place]):
            return math.nan
        with suppress(ValueError):
            if clock := _CLOCK.fullmatch(cell):
                written = clock["date"] or "1970-01-01"
                parts = [int(part) for part in re.split("[-/.]", written)]
                day = date(*parts[:: -1 if "." in written else 1]) - date(1970, 1, 1)
                hours, zone_hours, zone = (int(clock[n] or 0) for n in ("h", "zone_h", "zone_m"))
                ahead = (60 * zone_hours + zone) * (-1 if clock["sign"] == "-" else 1)
                minutes = 60 * hours + int(clock["m"]) - ahead
                return day.total_seconds() + 60 * minutes + float(clock["s"].replace(",", "."))
        raise self._bad(row, column, "is not a time: write seconds, or 2025-06-18 14:09:58.25")

    def _other_unit(self, row: Row, column: Column) -> InputError:
        return self._bad(row, column, "has another unit: give one unit, in the header")

    def _bad(self, row: Row, column: Column, problem: str) -> InputError:
        cell = row.cells[column.place][:40]
        return self.error(row.line, f"'{cell}' in column '{column.heading}' {problem}")

    @cached_property
    def _by_column(self) -> list[tuple[str, ...]]:
        return [*zip(*(row.cells for row in self.rows), strict=True)] or [()] * len(self.columns)

    @cached_property
    def decimal_mark(self) -> str:
        """The one that the table's plain cells show; empty if they do not settle it."""
        if self.known_mark:
            return self.known_mark
        cells = [cell for row in self.rows for cell in row.cells]
        if self.separator != ";" and "," not in "".join(cells):
            return "."
        marks = set()
        for digits, _ in map(split, cells):
            if not _TWO_WAYS.fullmatch(digits) and math.isfinite(_value(digits)):
                marks.update(re.findall("[.,]", _ungrouped(digits)))
        if not marks and self.separator != ";":
            return "."
        return marks.pop() if len(marks) == 1 else ""


def split(cell: str) -> tuple[str, str]:
    """The digits and the unit of a cell; both empty if it is no number."""
    match = _CELL.fullmatch(cell.lower()) if len(cell) <= 100 else None
    return (match[1].strip(), match[2]) if match else ("", "")


def _scaled(numbers: Numbers, factor: float) -> Numbers:
    with np.errstate(over="ignore"):  # what is not finite is left out later
        return factor * numbers


def _ungrouped(digits: str) -> str:
    grouped = not _TWO_WAYS.fullmatch(digits) and _GROUPED.fullmatch(digits)
    return digits.replace(grouped[1], "") if grouped else digits


def _value(digits: str) -> float:
    try:
        return float(_ungrouped(digits).replace(",", "."))
    except ValueError:
        return math.nan
