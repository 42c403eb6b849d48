"""Finding the header and the rows of a table, as people and spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.table_cells import Column, Numbers, Row, Table, split
from neural_ctrl_ros.support.units import ANGLE, DURATION, LENGTH, plain

MAX_BYTES = 10_000_000
MAX_LINES = 200_000
MAX_COLUMNS = 200
MAX_TITLE_LINES = 200
MAX_LINE_LENGTH = 100_000

_SEPARATORS = ",;\t| "
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|//|%|```)")  # but not a spreadsheet's #REF!
_WORD = re.compile(r"[^\s_()\[\]/°]+|°")
_TYPOGRAPHY = str.maketrans("−–’º\0", "--'°\ufffd")
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|average|mean):?", re.IGNORECASE)


def by_first_word(place: int, heading: str) -> Column:
    """The rest of the heading is the unit."""
    name, *rest = _WORD.findall(heading.lower()) or [""]
    rest = rest[1:] if len(rest) > 1 and rest[0] == "in" else rest
    return Column(place, heading, name, " ".join(rest))


@dataclass(frozen=True)
class Layout:
    """What is expected of a file. Its header is the line that has a column for each of `keys`."""

    keys: Collection[str]  # each may give alternatives: "x or depth"
    naming: Callable[[int, str], Column] = by_first_word
    decimal_mark: str = ""
    hint: str = ""  # another fix for a header that is not found
    max_bytes: int = MAX_BYTES
    max_lines: int = MAX_LINES
    max_columns: int = MAX_COLUMNS


def read_table(path: Path, layout: Layout) -> Table:
    (table,) = read_blocks(path, layout, layout.max_lines)
    return table


def read_blocks(path: Path, layout: Layout, size: int) -> Iterator[Table]:
    """The table in blocks of `size` rows, so that its text is never in memory as a whole."""
    lines = _lines(path, layout)
    top = list(islice(lines, MAX_TITLE_LINES))
    line, separator, columns = _find_header(path, top, layout)
    table = Table(path, separator, line, columns, [], layout.decimal_mark)
    if len(columns) > layout.max_columns:
        raise table.error(line, f"more than the limit of {layout.max_columns} columns")
    header, lines = top[line - 1].strip(), chain(top[line:], lines)
    rows = _rows(table, header, lines, line)
    first = list(islice(rows, 1))
    if first and _is_row_of_units(first[0]):
        columns[:] = [_with_unit(column, first[0].cells[column.place]) for column in columns]
        first = list(islice(rows, 1))
    if not first:
        raise table.error(line, "nothing under the header but comments: add rows of numbers")
    table = replace(table, rows=[*first, *islice(rows, size - 1)])
    line = table.rows[-1].line + "".join(table.rows[-1].cells).count("\n")
    yield table
    table = replace(table, rows=[], known_mark=table.decimal_mark)
    while (texts := list(islice(lines, size))) and (numbers := _plain(table, texts)) is not None:
        yield replace(table, plain=numbers)
        line += size
    rows = _rows(table, header, chain(texts, lines), line)
    while block := list(islice(rows, size)):
        table = replace(table, rows=block)
        yield table
        table = replace(table, known_mark=table.decimal_mark)


def _plain(table: Table, lines: list[str]) -> Numbers | None:
    """Whole rows of nothing but numbers with decimal points, which numpy reads twice as fast."""
    text, mark = "".join(lines), table.separator
    if table.known_mark != "." or not text.endswith("\n") or not text.strip():
        return None
    for after in (mark, mark, "\n") if mark != " " else ():  # empty cells, also side by side
        text = text.replace(mark + after, f"{mark}nan{after}")
    try:
        numbers = np.loadtxt(text.split("\n"), delimiter=mark, comments=None, ndmin=2)
    except ValueError:
        return None
    return numbers if numbers.shape == (len(lines), len(table.columns)) else None


def _lines(path: Path, layout: Layout) -> Iterator[str]:
    try:
        if path.stat().st_size > layout.max_bytes:
            raise InputError(f"{path}: larger than the limit of {layout.max_bytes / 1e6:g} MB")
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), 1):
                if number > layout.max_lines:
                    raise InputError(f"{path}: more than the limit of {layout.max_lines:,} lines")
                is_cut = len(line) == MAX_LINE_LENGTH
                if not line.isascii() or "\0" in line:
                    line = unicodedata.normalize("NFKC", line.translate(_TYPOGRAPHY))
                if is_cut or len(line) >= MAX_LINE_LENGTH:
                    limit = f"longer than the limit of {MAX_LINE_LENGTH:,} characters"
                    raise InputError(f"{path}: line {number}: {limit}")
                yield line
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def _find_header(path: Path, lines: list[str], layout: Layout) -> tuple[int, str, list[Column]]:
    """The likeliest line: numpy writes a header as a comment, and a title may name columns too."""
    found = []
    for number, line in enumerate(lines, 1):
        text = re.sub(r"^(#|//|%) *(?=[^\W\d])", "", line.rstrip("\n"))
        for separator in _SEPARATORS:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            cells = cells[: layout.max_columns + 1]
            columns = [layout.naming(place, cell.strip()) for place, cell in enumerate(cells)]
            names = {column.name for column in columns}
            if all(names.intersection(key.split(" or ")) for key in layout.keys):
                found.append((number, separator, columns))
                break
        else:
            if found and not _COMMENT.match(line) and _count_numbers(line) >= len(layout.keys):
                break
    if not found:
        raise InputError(
            f"{path}: no line names the columns {' and '.join(layout.keys)}: "
            f"add such a header above the numbers{layout.hint}, and save the table as CSV in UTF-8"
        )
    return max(found, key=lambda at: (at[1] != " ", not _COMMENT.match(lines[at[0] - 1]), at[0]))


def _rows(table: Table, header: str, lines: Iterable[str], above: int) -> Iterator[Row]:
    """Without comments, empty rows, subtitles and repeats of the header. `above` counts lines."""
    width, text, line = len(table.columns), "", above
    only_numbers = re.compile(rf"-?\d[-+\d.,eEna{re.escape(table.separator)}]*\n")

    def body() -> Iterator[str]:
        nonlocal text
        for text in lines:
            yield "" if _COMMENT.match(text) or text.strip() == header else text

    reader = csv.reader(body(), delimiter=table.separator, skipinitialspace=True)
    try:
        for record in reader:
            start, line = line + 1, above + reader.line_num
            if len(record) == width and start == line and only_numbers.fullmatch(text):
                yield Row(start, record)
            elif cells := _checked_cells(table, start, record):
                cut = len(cells) < width and not text.endswith("\n")
                yield Row(start, (cells + [""] * width)[:width], cut)
    except csv.Error as error:
        raise table.error(line + 1, f"{error}: close each quotation mark") from None


def _checked_cells(table: Table, line: int, record: list[str]) -> list[str]:
    """None at all, if the row is empty or a remark."""
    cells, width = [cell.strip() for cell in record], len(table.columns)
    filled = [cell for cell in cells if cell]
    several_lines = (cell for cell in filled if "\n" in cell)
    if any(_count_numbers(more) > 1 for cell in several_lines for more in cell.split("\n")[1:]):
        raise table.error(line, 'a quotation mark (") is left open: close or remove it')
    if not filled or (len(filled) == 1 and _is_remark(filled[0])):
        return []
    if len(record) == 1 and _count_numbers(record[0]) > 1:
        raise table.error(line, f"'{record[0][:60]}' needs the header's separator")
    if _SUMMARY.fullmatch(filled[0]):
        raise table.error(line, f"'{filled[0]}' marks a summary: remove or rename the row")
    if any(cells[width:]):
        raise table.error(
            line,
            f"'{table.separator.join(cells)[:60]}' has more cells than the header's {width}: "
            "name every column, and write decimals with a point",
        )
    return cells


def _with_unit(column: Column, cell: str) -> Column:
    unit = " ".join(_WORD.findall(cell.lower()))
    if not column.name or plain(unit) in ("", plain(column.unit)):
        return column
    return column._replace(heading=f"{column.heading} {cell}", unit=f"{column.unit} {unit}".strip())


def _is_row_of_units(row: Row) -> bool:
    words = [word for cell in row.cells for word in _WORD.findall(cell.lower())]
    known = any(word in ("-", *LENGTH, *ANGLE, *DURATION) for word in words)
    return known and not any(character.isdigit() for word in words for character in word)


def _is_remark(cell: str) -> bool:
    """A lone cell of words, rather than a row with the wrong separator."""
    numbers = [part for part in re.split(r"[,;\t|]", cell) if split(part.strip())[0]]
    return bool(_COMMENT.match(cell)) or (cell[0].isalpha() and len(numbers) < 2)


def _count_numbers(line: str) -> int:
    return sum(bool(split(part)[0]) for part in re.split(r'[,;|"\s]', line))
