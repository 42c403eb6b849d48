"""All that touches numba: the only module that imports it. `kernels.py` is the way in."""

import functools
import hashlib
import itertools
import secrets
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.bytecode import FunctionIdentity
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

from neural_ctrl_ros.maths.compile_cache import UncachedWarning, guarded
from neural_ctrl_ros.maths.fingerprint import fingerprint

_OPTIONS = {"error_model": "numpy"}
_INNER = _OPTIONS | {"no_cfunc_wrapper": True}  # only entry points are called from outside
_VERSIONS = (numba.__version__, np.__version__, numba.config.BOUNDSCHECK)  # type: ignore[attr-defined]
_OWN_TEXT = [Path(__file__).with_name(name).read_bytes() for name in ("compiler.py", "kernels.py")]
_operators: list[Callable[..., Any]] = []
_loaded: dict[Any, Any] = {}  # a law's file is run anew for each loop, and numba never unloads
_record_types: dict[Any, Any] = {}


def register_function(function: Callable[..., Any]) -> None:
    register_jitable(**_INNER)(function)


def register_method(method: Callable[..., Any]) -> None:
    @overload_method(types.BaseNamedTuple, method.__name__, jit_options=_INNER, strict=False)  # type: ignore[untyped-decorator]
    @functools.wraps(method)
    def resolve(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return getattr(self.instance_class, method.__name__, None)


def register_operator(
    operation: Callable[..., Any], cls: type, implementation: Callable[..., Any]
) -> None:
    def resolve(a: Any, b: Any) -> Any:
        return implementation if getattr(a, "instance_class", None) is cls else None

    overload(operation, jit_options=_INNER, strict=False)(resolve)
    _operators.append(implementation)


def types_of(*values: Any) -> tuple[Any, ...]:
    return tuple(map(numba.typeof, values))


def build(entry: Any, roots: Sequence[Any], arguments: tuple[Any, ...], style: str) -> Any:
    """Compile `entry`, which calls `roots`, for "python", "nogil" or "c" to call."""
    classes = (cls for kind in arguments for cls in _classes_in(kind))
    digest = hashlib.sha256(fingerprint([*roots, *classes, *_operators]).encode())
    digest.update(repr((arguments, style, _VERSIONS, _OWN_TEXT)).encode())
    entry.__qualname__ = f"{roots[0].__name__}_{digest.hexdigest()[:16]}"
    if (key := (entry.__qualname__, arguments)) not in _loaded:
        _loaded[key] = _load(entry, arguments, style)
    return _loaded[key]


def _load(entry: Any, arguments: tuple[Any, ...], style: str) -> Any:
    # numba names machine code by counters that start anew in each process. Entries compiled by two
    # processes could then share a name, and in a third, one would run the other's function.
    FunctionIdentity._unique_ids = itertools.count(secrets.randbits(62))
    decorator: Any = (
        functools.partial(numba.cfunc, types.void(*arguments), **_OPTIONS)
        if style == "c"
        else functools.partial(numba.njit, arguments, nogil=style == "nogil", **_OPTIONS)
    )
    problem = "set NUMBA_CACHE_DIR to a writable folder"
    if folder := cache_folder():
        try:
            with guarded(folder, entry.__qualname__):
                return decorator(cache=True)(entry)
        except OSError as error:
            problem = f"{folder}: {error.strerror}"
    warnings.warn(f"compiled code cannot be kept: {problem}", UncachedWarning, stacklevel=1)
    return decorator()(entry)


def cache_folder() -> Path | None:
    """Where compiled code is kept. None if numba finds no folder that it can write to."""
    try:
        return Path(numba.njit(cache=True)(pack).stats.cache_path)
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


def pack(content: Any) -> Any:
    return _Box(content)  # type: ignore[no-untyped-call]


def _classes_in(kind: Any) -> Iterator[type]:
    if isinstance(kind, _BoxType):
        yield from _classes_in(kind.field_dict["content"])
    if isinstance(getattr(kind, "instance_class", None), type):
        yield kind.instance_class
    if isinstance(kind, types.BaseTuple):
        for member in kind.types:  # type: ignore[attr-defined]
            yield from _classes_in(member)


def _spare_blas() -> None:
    """numba imports scipy.linalg, 20 MB and 0.2 s, only to choose a way to `np.correlate`."""
    blas = "scipy.linalg"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[blas]


_spare_blas()
