"""Compilation with numba: the only module that imports it.

A kernel is a plain function marked `@kernel`, or a method of a NamedTuple marked `@component`.
Both stay callable from Python. They are compiled only from an entry point, made by `compiled`,
`bound` or `c_function`. Each entry point has its own files in numba's cache, named after a
digest of all the code and constants that it can reach.
"""

import ctypes
import functools
import gc
import hashlib
import inspect
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.experimental import structref
from numba.extending import (
    infer_getattr,
    lower_cast,
    overload,
    overload_method,
    register_jitable,
    typeof_impl,
)

from neural_ctrl_ros.maths.compile_cache import guarded
from neural_ctrl_ros.maths.fingerprint import fingerprint, mark

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

INTERPRETED = bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]
_OPTIONS = {"error_model": "numpy"}
_INNER = _OPTIONS | {"no_cfunc_wrapper": True}  # only entry points are called from outside
_components: dict[str, str] = {}
_methods: dict[str, Callable[..., Any]] = {}
_entries: dict[Any, Any] = {}
_operators: list[Callable[..., Any]] = []
_record_types: dict[Any, Any] = {}
_COMPILER = (Path(__file__).read_bytes(), numba.__version__, np.__version__)
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class UncachedWarning(UserWarning):
    """Compiled code could not be kept."""


def kernel(function: F) -> F:
    """Let compiled code call `function`."""
    mark(function)
    register_jitable(**_INNER)(function)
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
                _register_method(method)
            elif first.__code__.co_argcount != method.__code__.co_argcount:
                raise TypeError(
                    f"{method.__qualname__} and {first.__qualname__} differ in their number of "
                    "parameters: rename one"
                )
    return cls


def operators(*pairs: tuple[Callable[..., Any], type, Callable[..., Any]]) -> None:
    """Give compiled code each (operator, class of the left operand, implementation)."""
    for operation, cls, implementation in pairs:

        def resolve(a: Any, b: Any, cls: type = cls, found: Any = implementation) -> Any:
            return found if getattr(a, "instance_class", None) is cls else None

        overload(operation, jit_options=_INNER, strict=False)(_two_arguments(resolve))
        mark(implementation)
        _operators.append(implementation)


def compiled(function: F, *example: Any) -> F:
    """`function` compiled for arguments of the same types as `example`, and for no others."""
    if INTERPRETED:
        return function
    signature = (numba.typeof(example),)
    if (function, signature) not in _entries:
        kernel(function)

        def entry(*arguments: Any) -> Any:
            return function(*arguments)

        _entries[function, signature] = _build(numba.njit, entry, function, signature, nogil=True)
    return _entries[function, signature]  # type: ignore[no-any-return]


def bound(function: Callable[..., Any], owner: Any, *example: float) -> Callable[..., Any]:
    """`partial(function, owner)`, compiled, for a function whose other arguments are numbers.

    `owner` is converted once, so a call costs under a microsecond however large it is. It must
    keep whatever changes in records or arrays.
    """
    if INTERPRETED:
        return functools.partial(function, owner)
    box = compiled(_pack, owner)(owner)
    signature = (numba.typeof((box, *example)),)
    if (function, signature) not in _entries:
        kernel(function)

        def entry(*arguments: Any) -> Any:
            return function(arguments[0].content, *arguments[1:])

        _entries[function, signature] = _build(numba.njit, entry, function, signature)
    direct = _entries[function, signature].get_overload(signature)  # skips the dispatch on types

    def call(*numbers: float, _alive: Any = owner) -> Any:
        return direct((box, *numbers))

    return call


# Called with the addresses of three records.
CFunction = ctypes.CFUNCTYPE(None, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_size_t)


def c_function(function: Callable[..., None], cls: Any, first: Any, second: Any, third: Any) -> Any:
    """`function(cls(first, second), third)` on three records, compiled behind a `CFunction`.

    Code that calls through the pointer is compiled once, whichever class stands behind it.
    """
    signature = tuple(numba.typeof(record) for record in (first, second, third))
    if (function, cls, signature) not in _entries:
        kernel(function)

        def entry(first: Any, second: Any, third: Any) -> None:
            function(cls(first, second), third)

        _entries[function, cls, signature] = _build(
            numba.cfunc, entry, function, types.void(*signature), cls
        )
    return CFunction(_entries[function, cls, signature].address)


def cache_folder() -> Path | None:
    """Where compiled code is kept. None if numba finds no folder that it can write to."""
    try:
        return Path(numba.njit(cache=True)(_pack).stats.cache_path)
    except RuntimeError:
        return None


@typeof_impl.register(np.record)  # type: ignore[untyped-decorator]
def _type_of_record(record: Any, context: Any) -> Any:
    """numba would work it out at each call, which is most of the cost of building a loop."""
    layout = (record.dtype, record.dtype.isalignedstruct)
    if layout not in _record_types:
        _record_types[layout] = numba.from_dtype(record.dtype)
    return _record_types[layout]


class _FieldsFirst(AttributeTemplate):  # type: ignore[misc]
    """numba would let the method of any component hide a field of that name in all others."""

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return kind[kind.fields.index(name)] if name in kind.fields else None


for _kind in (types.NamedTuple, types.NamedUniTuple):
    infer_getattr(type("FieldsFirst", (_FieldsFirst,), {"key": _kind}))


@lower_cast(types.NestedArray, types.Array)  # type: ignore[untyped-decorator]
def _field_as_array(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """numba lets a record's array stand for any other, with the same layout, but has no cast."""
    return value


@structref.register
class _BoxType(types.StructRef):
    pass


class _Box(structref.StructRefProxy):
    pass


structref.define_proxy(_Box, _BoxType, ["content"])  # type: ignore[no-untyped-call]


def _pack(content: Any) -> Any:
    return _Box(content)  # type: ignore[no-untyped-call]


def _two_arguments(resolve: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: resolve(a, b)


def _register_method(method: Callable[..., Any]) -> None:
    @overload_method(types.BaseNamedTuple, method.__name__, jit_options=_INNER, strict=False)  # type: ignore[untyped-decorator]
    @functools.wraps(method)
    def resolve(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return getattr(self.instance_class, method.__name__, None)


def _build(
    decorator: Any, entry: Any, function: Any, signature: Any, *classes: type, **options: bool
) -> Any:
    arguments = getattr(signature, "args", signature)
    named = (function, *classes, *(cls for kind in arguments for cls in _classes_in(kind)))
    digest = hashlib.sha256(fingerprint([*named, *_operators]).encode())
    digest.update(repr((signature, _COMPILER, numba.config.BOUNDSCHECK)).encode())  # type: ignore[attr-defined]
    entry.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    build = functools.partial(decorator, signature, **options, **_OPTIONS)
    with _collecting_rarely():
        _start_numba()
        problem = "set NUMBA_CACHE_DIR to a writable folder"
        if folder := cache_folder():
            try:
                with guarded(folder, entry.__qualname__):
                    return build(cache=True)(entry)
            except OSError as error:
                problem = f"{folder}: {error.strerror}"
        warnings.warn(f"compiled code cannot be kept: {problem}", UncachedWarning, stacklevel=1)
        return build()(entry)


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """numba makes millions of objects that last, which the collector would walk over and over."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if before[0] != _OBJECTS_BETWEEN_COLLECTIONS:  # else another thread will set it back
            gc.set_threshold(*before)


@functools.cache
def _start_numba() -> None:
    """numba imports scipy.linalg only to choose a dot product for `np.correlate`; spare it that."""
    blas = "scipy.linalg"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[blas]


def _classes_in(kind: Any) -> Iterator[type]:
    if isinstance(kind, _BoxType):
        yield from _classes_in(kind.field_dict["content"])
    if isinstance(getattr(kind, "instance_class", None), type):
        yield kind.instance_class
    if isinstance(kind, types.BaseTuple):
        for member in kind.types:  # type: ignore[attr-defined]
            yield from _classes_in(member)
