"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Out = Annotated[Path | None, typer.Option(help="A new folder for the report and the figures.")]
VehicleName = Annotated[str, typer.Option(help="A shipped vehicle, or a vehicle file.")]
Scenarios = Annotated[
    str, typer.Option(metavar="A,B", help="Names or files. Default: all for this kind of vehicle.")
]
Jobs = Annotated[int, typer.Option(min=0, help="Local workers; 0 is one for each core.")]
Scheduler = Annotated[str, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


def set_option(groups: str) -> Any:
    text = f"A controller parameter, or one under {groups}. Repeatable."
    return typer.Option("--set", metavar="KEY=VALUE", help=text)
