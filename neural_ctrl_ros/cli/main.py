"""The `neural-ctrl` program. It offers the `COMMANDS` of each module in `commands/`."""

import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from neural_ctrl_ros import __version__
from neural_ctrl_ros.cli import commands
from neural_ctrl_ros.support.errors import InputError, RunError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def neural_ctrl(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Neural adaptive control of underwater vehicles and quadrotors.

    \b
    Examples:
      neural-ctrl list
      neural-ctrl sim rov_helix --vehicle bluerov2 --controller dncs --out runs/helix
      neural-ctrl up sim vehicle:=bluerov2 controller:=dncs out:=runs/graph

    Exit status: 0 on success, 2 on bad input, 1 on a failed run.
    """


for module in iter_modules(commands.__path__):
    group = import_module(f"{commands.__name__}.{module.name}")
    for name, command in getattr(group, "COMMANDS", {}).items():
        app.command(name)(command)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small; threads only spin
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="neural-ctrl")
    except (InputError, RunError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
