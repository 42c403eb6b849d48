"""Tables of numbers, as people and spreadsheets save them. What is ambiguous is refused."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import read_bytes

MAX_BYTES = 10_000_000
MAX_LINES = 200_000
MAX_COLUMNS = 200
MAX_TITLE_LINES = 200

Units = Mapping[str, float]  # what one of each is in SI


def _spelt(*units: tuple[str, float]) -> Units:
    return {name: factor for names, factor in units for name in names.split()}


LENGTH = _spelt(
    ("m metre metres meter meters", 1.0), ("cm", 0.01), ("mm", 0.001), ("ft feet", 0.3048)
)
ANGLE = _spelt(("rad radian radians", 1.0), ("deg degree degrees °", math.pi / 180))
DURATION = _spelt(("s sec secs second seconds", 1.0), ("ms", 0.001), ("min minutes", 60.0))

_SEPARATORS = ",;\t| "
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|//|%|```)")  # but not a spreadsheet's #REF!
_WORD = re.compile(r"[^\s_()\[\]/°]+|°")
_CELL = re.compile(r"([+-]?[.,]?\d[\d.,' ]*(?:e[+-]?\d+)?) ?([a-z°]*)", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # 1,250
_TYPOGRAPHY = str.maketrans("−–’º\0", "--'°\ufffd")
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|average|mean):?", re.IGNORECASE)


class Column(NamedTuple):
    place: int
    heading: str  # as written
    name: str  # its first word, in lower case
    unit: str  # the rest


class Row(NamedTuple):
    line: int
    cells: list[str]  # one for each column


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    header_line: int
    columns: list[Column]
    rows: list[Row]

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}: line {line}: {problem}")

    def numbers(self, column: Column, units: Units) -> list[float | None]:
        """The column in SI units, with None for an empty cell."""
        if column.unit and column.unit not in units:
            raise self.error(
                self.header_line,
                f"column '{column.heading}' has the unknown unit '{column.unit}': "
                f"choose from {', '.join(units)}",
            )
        return [
            self._number(row, column, units) if row.cells[column.place] else None
            for row in self.rows
        ]

    def cell_units(self, column: Column) -> list[str]:
        """The unit written after the number in each cell, if any."""
        return [_split(row.cells[column.place])[1] for row in self.rows]

    def _number(self, row: Row, column: Column, units: Units) -> float:
        cell = row.cells[column.place]
        digits, unit = _split(cell)
        where = f"'{cell[:40]}' in column '{column.heading}'"
        if (mark := _TWO_WAYS.fullmatch(digits)) and mark[1] != self._decimal_mark:
            small = digits.rstrip("0").rstrip(".,") if digits.endswith("0") else f"{digits}0"
            large = digits.replace(mark[1], "")
            raise self.error(row.line, f"{where} can be read in two ways: write {small} or {large}")
        if unit and (unit not in units or units[unit] != units[column.unit or unit]):
            raise self.error(row.line, f"{where} has another unit: give one unit, in the header")
        if not math.isfinite(value := _value(digits)):
            raise self.error(row.line, f"{where} is not a number: write one such as -1.5")
        return value * units.get(unit or column.unit, 1.0)

    @cached_property
    def _decimal_mark(self) -> str:
        """The one that the table's plain cells show; empty if they do not settle it."""
        marks = set()
        for digits, _ in (_split(cell) for row in self.rows for cell in row.cells):
            if not _TWO_WAYS.fullmatch(digits) and math.isfinite(_value(digits)):
                marks.update(re.findall("[.,]", _ungrouped(digits)))
        if not marks and self.separator != ";":
            return "."
        return marks.pop() if len(marks) == 1 else ""


def read_table(path: Path, key_names: Collection[str]) -> Table:
    """The table under the header, which is the line that has a column for each of `key_names`."""
    text = read_bytes(path, MAX_BYTES).decode("utf-8-sig", errors="replace")
    text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))
    lines = list(islice(io.StringIO(text, newline=None), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise InputError(f"{path}: more than the limit of {MAX_LINES:,} lines")
    line, separator, columns = _find_header(path, lines, key_names)
    table = Table(path, separator, line, columns, [])
    if len(columns) > MAX_COLUMNS:
        raise table.error(line, f"more than the limit of {MAX_COLUMNS} columns")
    for row in _rows(table, lines):
        if not table.rows and _is_row_of_units(row):
            columns[:] = [_with_unit(column, row.cells[column.place]) for column in columns]
        else:
            table.rows.append(row)
    if not table.rows:
        raise table.error(line, "nothing under the header but comments: add rows of numbers")
    return table


def _find_header(
    path: Path, lines: list[str], key_names: Collection[str]
) -> tuple[int, str, list[Column]]:
    """The likeliest line: numpy writes a header as a comment, and a title may name columns too."""
    found = []
    for number, line in enumerate(lines[:MAX_TITLE_LINES], 1):
        text = re.sub(r"^(#|//|%) *(?=[^\W\d])", "", line[:20_000].rstrip("\n"))
        for separator in _SEPARATORS:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            columns = [_column(place, cell.strip()) for place, cell in enumerate(cells)]
            if set(key_names) <= {column.name for column in columns}:
                found.append((number, separator, columns))
                break
        else:
            if found and not _COMMENT.match(line) and _count_numbers(line) >= len(key_names):
                break
    if not found:
        raise InputError(
            f"{path}: no line names the columns {' and '.join(key_names)}: "
            "add such a header above the numbers, and save the table as CSV in UTF-8"
        )
    return max(found, key=lambda at: (at[1] != " ", not _COMMENT.match(lines[at[0] - 1]), at[0]))


def _rows(table: Table, lines: list[str]) -> Iterator[Row]:
    """Without comments, empty rows, subtitles and repeats of the header."""
    width, header = len(table.columns), lines[table.header_line - 1].strip()
    body = ("" if _COMMENT.match(line) or line.strip() == header else line for line in lines)
    reader = csv.reader(
        (line if number > table.header_line else "" for number, line in enumerate(body, 1)),
        delimiter=table.separator,
        skipinitialspace=True,
    )
    line = 0
    try:
        for record in reader:
            start, line = line + 1, reader.line_num
            cells = [cell.strip() for cell in record]
            filled = [cell for cell in cells if cell]
            if any(_count_numbers(more) > 1 for cell in filled for more in cell.split("\n")[1:]):
                raise table.error(start, 'a quotation mark (") is left open: close or remove it')
            if not filled or (len(filled) == 1 and _is_remark(filled[0])):
                continue
            if len(record) == 1 and _count_numbers(record[0]) > 1:
                raise table.error(start, f"'{record[0][:60]}' needs the header's separator")
            if _SUMMARY.fullmatch(filled[0]):
                raise table.error(start, f"'{filled[0]}' marks a summary: remove or rename the row")
            if any(cells[width:]):
                raise table.error(
                    start,
                    f"'{lines[start - 1].strip()[:60]}' has more cells than the header's {width}: "
                    "name every column, and write decimals with a point",
                )
            yield Row(start, (cells + [""] * width)[:width])
    except csv.Error as error:
        raise table.error(line + 1, f"{error}: close each quotation mark") from None


def _column(place: int, heading: str) -> Column:
    name, *rest = _WORD.findall(heading.lower()) or [""]
    rest = rest[1:] if len(rest) > 1 and rest[0] == "in" else rest
    return Column(place, heading, name, " ".join(rest))


def _with_unit(column: Column, cell: str) -> Column:
    unit = " ".join(_WORD.findall(cell.lower()))
    if not column.name or unit in ("", "-", column.unit):
        return column
    return _column(column.place, f"{column.heading} {cell}")


def _is_row_of_units(row: Row) -> bool:
    words = [word for cell in row.cells for word in _WORD.findall(cell.lower())]
    known = any(word in ("-", *LENGTH, *ANGLE, *DURATION) for word in words)
    return known and not any(character.isdigit() for word in words for character in word)


def _is_remark(cell: str) -> bool:
    """A lone cell of words, rather than a row with the wrong separator."""
    numbers = [part for part in re.split(r"[,;\t|]", cell) if _split(part.strip())[0]]
    return bool(_COMMENT.match(cell)) or (cell[0].isalpha() and len(numbers) < 2)


def _count_numbers(line: str) -> int:
    return sum(bool(_split(part)[0]) for part in re.split(r'[,;|"\s]', line))


def _split(cell: str) -> tuple[str, str]:
    """The digits and the unit of a cell; both empty if it is no number."""
    match = _CELL.fullmatch(cell.lower()) if len(cell) <= 100 else None
    return (match[1].strip(), match[2]) if match else ("", "")


def _ungrouped(digits: str) -> str:
    grouped = not _TWO_WAYS.fullmatch(digits) and _GROUPED.fullmatch(digits)
    return digits.replace(grouped[1], "") if grouped else digits


def _value(digits: str) -> float:
    try:
        return float(_ungrouped(digits).replace(",", "."))
    except ValueError:
        return math.nan
