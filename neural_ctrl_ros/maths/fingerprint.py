"""A description of all that goes into compiling a function: its code, its callees, its constants.

It follows names from the bytecode, so it is about the code that will run and not about files. An
edit to a comment, or to code that is never compiled, leaves it as it was. When in doubt it takes in
too much, which costs a compilation and never runs stale code.
"""

import enum
import functools
import inspect
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_STANDARD_FOLDER = str(Path(inspect.__file__).parent)
_PACKAGE = __name__.partition(".")[0]
_CODE_PARTS = (
    *("co_code", "co_exceptiontable", "co_consts", "co_flags"),
    *("co_argcount", "co_kwonlyargcount", "co_names", "co_varnames", "co_freevars"),
)
_PLAIN = {str, bytes, int, float, bool, type(None)}
_ADDRESS = re.compile(r" at 0x\w+")
_STARTED = time.time()
_marked: set[int] = set()  # by identity; numba keeps each of them alive
_first_seen: dict[tuple[Any, str], tuple[Any, bytes]] = {}


def mark(function: Callable[..., Any]) -> None:
    """Say that the body of `function` is what gets compiled."""
    _marked.add(id(function))


def fingerprint(roots: Iterable[Any]) -> str:
    """Of these functions and classes, and of all that they can reach."""
    walk = _Walk()
    walk.lines.append(walk.describe(tuple(roots)))
    walk.finish()
    return "\n".join(walk.lines)


class _Walk:
    """Its order depends on the code alone, so that every process gives the same lines."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: set[str] = set()  # any of them may be an attribute of any namespace
        self._found: dict[Any, str] = {}  # functions, classes and modules, and their labels

    def describe(self, value: Any) -> str:
        """Data stands in the result. Functions, classes and modules are kept for `finish`."""
        if type(value) in _PLAIN:
            return repr(value)
        if isinstance(value, enum.Enum):
            return f"{self.describe(type(value))}({self.describe(value.value)})"
        if isinstance(value, tuple | frozenset):
            members = value if isinstance(value, tuple) else sorted(value, key=repr)
            return f"{self.describe(type(value))}({', '.join(map(self.describe, members))})"
        if isinstance(value, np.ndarray | np.generic):
            return f"{value.dtype}{value.shape}{value.strides}{value.tobytes().hex()}"
        if isinstance(value, CodeType):
            self._names |= _names_in(value)
            return self.describe(tuple(getattr(value, part, None) for part in _CODE_PARTS))
        if isinstance(value, ModuleType | type | FunctionType):
            return self._label(value)
        self._add_source(type(value))
        if callable(value) and hasattr(value, "__wrapped__"):  # as by numba's own decorators
            return f"{type(value).__name__}({self.describe(value.__wrapped__)})"
        return _ADDRESS.sub("", repr(value))

    def finish(self) -> None:
        done: set[Any] = set()
        while todo := [task for task in self._tasks() if task not in done]:
            done.update(todo)
            for owner, name in todo:
                if name:
                    self._add_value(owner, name, inspect.getattr_static(owner, name))
                elif isinstance(owner, FunctionType):
                    self._add_function(owner)
                elif isinstance(owner, enum.EnumMeta):
                    self.lines.append(self.describe(tuple(owner.__members__.items())))

    def _tasks(self) -> Iterator[tuple[Any, str]]:
        for found in self._found:
            yield found, ""
            if not isinstance(found, FunctionType):
                for owner in getattr(found, "__mro__", [found]):
                    names = set() if _is_library(owner) else self._names & vars(owner).keys()
                    yield from ((found, name) for name in sorted(names))

    def _label(self, value: Any) -> str:
        name = f"{_module_of(value)}:{getattr(value, '__qualname__', '')}"
        if _is_library(value):
            return name
        if value not in self._found:
            self._found[value] = name = f"{name}#{len(self._found)}"
            if isinstance(value, type) and hasattr(value, "_field_defaults"):
                layout = (value._fields, *value._field_defaults.items())  # type: ignore[attr-defined]
                self.lines.append(f"{name}{self.describe(layout)}")
        return self._found[value]

    def _add_function(self, function: FunctionType) -> None:
        code = function.__code__
        body = (code, function.__defaults__, *(function.__kwdefaults__ or {}).items())
        self.lines.append(f"{self._found[function]}{self.describe(body)}")
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._add_value(function, name, cell.cell_contents)
        for name in sorted(_names_in(code) & function.__globals__.keys()):
            self._add_value(function, name, function.__globals__[name])
        if id(function) not in _marked:
            self._add_source(function)

    def _add_value(self, owner: Any, name: str, value: Any) -> None:
        self.lines.append(f"{self._found[owner]}.{name} = {self.describe(value)}")
        content = value.tobytes() if isinstance(value, np.ndarray) else b""
        first, first_content = _first_seen.setdefault((owner, name), (value, content))
        if first is not value or first_content != content:  # numba may hold either
            self._distrust()

    def _add_source(self, value: Any) -> None:
        """What a user gave numba directly, such as an overload, is known only by its file."""
        if not _is_library(value) and _module_of(value).partition(".")[0] != _PACKAGE:
            with suppress(OSError, TypeError):
                file = Path(inspect.getfile(value))
                self.lines.append(file.read_bytes().hex())
                if _STARTED < file.stat().st_mtime < time.time():  # perhaps after its import
                    self._distrust()

    def _distrust(self) -> None:
        self.lines.append(os.urandom(16).hex())


def _names_in(code: CodeType) -> set[str]:
    names = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= _names_in(constant)
        elif isinstance(constant, str):  # for getattr
            names.add(constant)
    return names


def _module_of(value: Any) -> str:
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return module or "builtins"


def _is_library(value: Any) -> bool:
    return _is_library_module(_module_of(value))


@functools.cache
def _is_library_module(name: str) -> bool:
    """numba has its own code for these. A user's module may have a standard one's name."""
    package = name.partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or _STANDARD_FOLDER
    standard = package in sys.stdlib_module_names and file.startswith(_STANDARD_FOLDER)
    return standard or package in ("numpy", "numba")
