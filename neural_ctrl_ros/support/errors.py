"""The errors that reach a user as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A name, parameter, message or file is wrong. Commands and nodes exit with status 2."""


class RunError(RuntimeError):
    """The input was good, but the run failed. Commands exit with status 1."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The fix for a wrong name: the nearest known one, or else all of them."""
    names = sorted(known)
    close = get_close_matches(name.lower(), names, n=1, cutoff=0.75)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(names)}"


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    names = sorted(known)
    return InputError(f"unknown {what} '{name}': choose from {', '.join(names)}")
