"""Marking code as compilable, and compiling it.

A kernel is a plain function marked `@kernel`, or a method of a NamedTuple marked `@component`.
Both stay callable from Python. They are compiled only from an entry point, made by `compiled`,
`bound` or `c_function`. Each entry point has its own files in numba's cache, named after a
digest of all the code and constants that it can reach. numba is loaded only for the first of them,
since most commands and nodes have none.
"""

import ctypes
import functools
import gc
import inspect
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from operator import methodcaller
from typing import Any, TypeVar

from neural_ctrl_ros.maths.fingerprint import mark

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

INTERPRETED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_components: dict[str, str] = {}
_methods: dict[str, Callable[..., Any]] = {}
_entries: dict[Any, Any] = {}
_unregistered: deque[Callable[[Any], None]] = deque()  # each is called with the compiler
_building = threading.RLock()


def kernel(function: F) -> F:
    """Let compiled code call `function`."""
    mark(function)
    _unregistered.append(methodcaller("register_function", function))
    return function


def component(cls: C) -> C:
    """Let compiled code call the methods of a NamedTuple.

    Methods of one name must have the same parameters in every component.
    """
    # numba tells NamedTuples apart by name alone, and would run the wrong one's methods.
    if _components.setdefault(cls.__name__, cls.__module__) != cls.__module__:
        raise TypeError(f"{_components[cls.__name__]} already has a component {cls.__name__}")
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and not name.startswith("_"):
            mark(method)
            first = _methods.setdefault(name, method)
            if first is method:
                _unregistered.append(methodcaller("register_method", method))
            elif first.__code__.co_argcount != method.__code__.co_argcount:
                raise TypeError(
                    f"{method.__qualname__} and {first.__qualname__} differ in their number of "
                    "parameters: rename one"
                )
    return cls


def operators(*pairs: tuple[Callable[..., Any], type, Callable[..., Any]]) -> None:
    """Give compiled code each (operator, class of the left operand, implementation)."""
    for operation, cls, implementation in pairs:
        mark(implementation)
        _unregistered.append(methodcaller("register_operator", operation, cls, implementation))


def compiled(function: F, *example: Any) -> F:
    """`function` compiled for arguments of the same types as `example`, and for no others."""
    if INTERPRETED:
        return function

    def entry(*arguments: Any) -> Any:
        return function(*arguments)

    return _built(entry, (function,), _compiler().types_of(example), "nogil")  # type: ignore[no-any-return]


def bound(function: Callable[..., Any], owner: Any, *example: float) -> Callable[..., Any]:
    """`partial(function, owner)`, compiled, for a function whose other arguments are numbers.

    `owner` is converted once, so a call costs under a microsecond however large it is. It must
    keep whatever changes in records or arrays.
    """
    if INTERPRETED:
        return functools.partial(function, owner)

    def entry(*arguments: Any) -> Any:
        return function(arguments[0].content, *arguments[1:])

    box = compiled(_compiler().pack, owner)(owner)
    signature = _compiler().types_of((box, *example))
    # The overload itself skips the dispatch on types.
    direct = _built(entry, (function,), signature, "python").get_overload(signature)

    def call(*numbers: float, _alive: Any = owner) -> Any:
        return direct((box, *numbers))

    return call


# Called with the addresses of three records.
CFunction = ctypes.CFUNCTYPE(None, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_size_t)


def c_function(function: Callable[..., None], cls: Any, first: Any, second: Any, third: Any) -> Any:
    """`function(cls(first, second), third)` on three records, compiled behind a `CFunction`.

    Code that calls through the pointer is compiled once, whichever class stands behind it.
    """

    def entry(first: Any, second: Any, third: Any) -> None:
        function(cls(first, second), third)

    signature = _compiler().types_of(first, second, third)
    return CFunction(_built(entry, (function, cls), signature, "c").address)


def _built(entry: Any, roots: tuple[Any, ...], signature: tuple[Any, ...], style: str) -> Any:
    if (key := (roots, signature)) not in _entries:
        with _building, _collecting_rarely():
            kernel(roots[0])
            while _unregistered:
                _unregistered.popleft()(_compiler())
            _entries[key] = _compiler().build(entry, roots, signature, style)
    return _entries[key]


@functools.cache
def _compiler() -> Any:
    with _building, _collecting_rarely():
        return import_module("neural_ctrl_ros.maths.compiler")


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """numba makes millions of objects that last, which the collector would walk over and over."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
