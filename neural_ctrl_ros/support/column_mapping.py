"""The file that says what a table's columns mean, where its header does not."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict

from neural_ctrl_ros.support.errors import InputError, suggestion
from neural_ctrl_ros.support.files import read_yaml
from neural_ctrl_ros.support.settings import Settings, parameter, validated
from neural_ctrl_ros.support.table_cells import Column, Table
from neural_ctrl_ros.support.units import Units, factor_of, plain

_BRACKETED = re.compile(r"(.*)[(\[]([^\d()\[\]][^()\[\]]*)[)\]]")
_MAX_HEADING = 200  # characters
Naming = Callable[[int, str], Column]


class MappingFile(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    columns: dict[str, str] = parameter({}, "for each of our names, the table's heading")
    units: dict[str, str] = parameter({}, "by our names, where a heading has none")
    frame: Literal["enu", "ned"] = parameter("enu", "ned also takes the body as forward-right-down")
    velocity_frame: Literal["body", "world"] = parameter("body", "of vx, vy and vz")
    decimal_mark: Literal["", ".", ","] = parameter("", "where the numbers do not show it")


def split_unit(heading: str, units: Units) -> tuple[str, str]:
    """The name, and the unit: anything in brackets at the end, or last words that are a unit."""
    heading = heading[:_MAX_HEADING]
    if bracketed := _BRACKETED.fullmatch(heading):
        return bracketed[1], bracketed[2].strip()
    for gap in re.finditer(r" in |[\s_/]+|(?=°)", heading):
        unit = heading[gap.end() :]
        if gap.start() and unit and factor_of(unit, units):
            return heading[: gap.start()], unit
    return heading, ""


class ColumnMapping:
    """From `file`, or else from NAME.mapping.yaml beside the table, or else empty."""

    def __init__(self, table: Path, file: Path | None, signals: Mapping[str, Units]) -> None:
        beside = table.parent / f"{table.stem}.mapping.yaml"
        self.file = file or (beside if beside.is_file() else None)
        content = read_yaml(self.file) if self.file else {}
        self.settings = settings = validated(MappingFile, content, str(self.file))
        self._signals = signals
        for group, entries in (("columns", settings.columns), ("units", settings.units)):
            for name in entries:
                if name not in signals:
                    raise self._error(f"unknown name '{group}.{name}': {suggestion(name, signals)}")
        for name, unit in settings.units.items():
            if not factor_of(unit, signals[name]):
                choices = ", ".join(signals[name]) or "none"
                raise self._error(f"units.{name} is '{unit:.40}': choose from {choices}")
        self._names: dict[str, str] = {}
        for name, heading in settings.columns.items():
            if not plain(heading) or self._names.setdefault(_key(heading), name) != name:
                raise self._error(f"columns.{name} is '{heading:.40}': give a heading of its own")

    @property
    def hint(self) -> str:
        if self.file:
            mapped = ", ".join(f"{n} '{h:.40}'" for n, h in self.settings.columns.items())
            return f" ({self.file} calls {mapped or 'no column by another name':.200})"
        return " (or name its own headings in a mapping file)"

    def naming(self, otherwise: Naming) -> Naming:
        """A column that is not mapped is named `otherwise`, unless another has taken that name."""

        @cache
        def named(heading: str) -> Column:
            for key, name in self._names.items():
                stem, unit = split_unit(heading, self._signals[name])
                if key in (_key(heading), _key(stem)):
                    return Column(0, heading, name, unit)
            column = otherwise(0, heading)
            return column._replace(name="note") if column.name in self.settings.columns else column

        return lambda place, heading: named(heading)._replace(place=place)

    def with_units(self, table: Table) -> list[Column]:
        """The table's columns, once each mapped one is known to be there."""
        names, headings = {c.name for c in table.columns}, [c.heading for c in table.columns]
        for name, heading in self.settings.columns.items():
            if name not in names:
                raise self._error(
                    f"columns.{name} is '{heading:.40}', which {table.path} lacks: "
                    f"choose from {', '.join(headings):.500}"
                )
        return [self._with_unit(column) for column in table.columns]

    def _with_unit(self, column: Column) -> Column:
        if not (unit := self.settings.units.get(column.name)):
            return column
        units = self._signals[column.name]
        if column.unit and factor_of(column.unit, units) not in (None, factor_of(unit, units)):
            raise self._error(
                f"units.{column.name} is '{unit}', unlike '{column.heading}': remove one"
            )
        return column._replace(unit=unit)

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self.file}: {problem}")


def _key(heading: str) -> str:
    return "".join(heading.casefold().split())
