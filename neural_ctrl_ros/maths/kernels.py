"""Compilation with numba: the only module that imports it.

A kernel is a plain function marked `@kernel`, or a method of a NamedTuple marked `@component`.
Both stay callable from Python. They are compiled only from an entry point, made by `compiled`,
`bound` or `c_function`. Each entry point has its own files in numba's cache, named after a
digest of every source file that it can reach.
"""

import ctypes
import functools
import hashlib
import inspect
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba import types
from numba.experimental import structref
from numba.extending import lower_cast, overload, overload_method, register_jitable

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

INTERPRETED = bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]
_OPTIONS = {"error_model": "numpy"}
_INNER = _OPTIONS | {"no_cfunc_wrapper": True}  # only entry points are called from outside
_components: dict[str, str] = {}
_methods: dict[str, Callable[..., Any]] = {}
_entries: dict[Any, Any] = {}
_texts: dict[str, tuple[Any, bytes]] = {}  # each module's spec and source, as it was imported


def kernel(function: F) -> F:
    """Let compiled code call `function`."""
    _text(function.__module__)
    register_jitable(**_INNER)(function)
    return function


def component(cls: C) -> C:
    """Let compiled code call the methods of a NamedTuple.

    Methods of one name must have the same parameters in every component.
    """
    # numba tells NamedTuples apart by name alone, and would run the wrong one's methods.
    if _components.setdefault(cls.__name__, cls.__module__) != cls.__module__:
        raise TypeError(f"{_components[cls.__name__]} already has a component {cls.__name__}")
    _text(cls.__module__)
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and not name.startswith("_"):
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
    digest = hashlib.sha256(
        repr((signature, [item.__qualname__ for item in named], numba.config.BOUNDSCHECK)).encode()  # type: ignore[attr-defined]
    )
    for source in _sources({__name__, *(item.__module__ for item in named)}):
        digest.update(source)
    entry.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    try:
        return decorator(signature, cache=True, **options, **_OPTIONS)(entry)
    except RuntimeError as error:
        if "cannot cache" not in str(error):
            raise
        warnings.warn(
            "compiling at every start: set NUMBA_CACHE_DIR to a writable folder", stacklevel=1
        )
        return decorator(signature, **options, **_OPTIONS)(entry)


def _classes_in(kind: Any) -> Iterator[type]:
    if isinstance(kind, _BoxType):
        yield from _classes_in(kind.field_dict["content"])
    elif isinstance(kind, types.BaseTuple):
        if isinstance(kind, types.BaseNamedTuple):
            yield kind.instance_class  # type: ignore[attr-defined]
        for member in kind.types:  # type: ignore[attr-defined]
            yield from _classes_in(member)


def _sources(modules: set[str]) -> list[bytes]:
    """The text of `modules`, and of all that they import from this package or from their own."""
    found: dict[str, bytes] = {}
    while modules:
        name = modules.pop()
        found[name] = _text(name)
        modules |= _imports(sys.modules[name], found[name]) - found.keys()
    return [found[name] for name in sorted(found)]


def _text(name: str) -> bytes:
    """Read once for each import: an edit made since then is not in the code that will run."""
    module = sys.modules[name]
    if name not in _texts or _texts[name][0] is not module.__spec__:
        file = Path(getattr(module, "__file__", None) or "")
        if not file.is_file():  # typed at a prompt: nothing cached can be trusted
            return os.urandom(16)
        _texts[name] = (module.__spec__, file.read_bytes())
    return _texts[name][1]


@functools.cache
def _imports(module: Any, text: bytes) -> frozenset[str]:
    lines = re.findall(rb"^(?:from|import) ([\w.]+)", text, re.MULTILINE)
    names = {f"{module.__package__}{n}" if n[0] == "." else n for n in map(bytes.decode, lines)}
    if not hasattr(module, "__path__"):  # a package holds whichever modules anyone has imported
        names |= {value.__name__ for value in vars(module).values() if inspect.ismodule(value)}
    packages = (__name__.partition(".")[0], module.__name__.partition(".")[0])
    return frozenset(
        name
        for name in names & sys.modules.keys()
        if name.partition(".")[0] in packages or name in _texts
    )
