"""Mutable structs that Python and compiled code share without copying.

A `Record` subclass declares fields as a dataclass does. Its instances are numpy records, so
a kernel receives one pointer, and what it writes is seen from Python at once.
"""

import ctypes
from functools import cache
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Array = NDArray[np.float64]
Array3 = Annotated[Array, 3]
Array4 = Annotated[Array, 4]
Array6 = Annotated[Array, 6]

_SCALARS: dict[Any, Any] = {float: np.float64, int: np.int64, bool: np.bool_}
R = TypeVar("R", bound="Record")
M = TypeVar("M", bound=BaseModel)


class Record:
    """Fields are `float`, `int`, `bool`, `Annotated[Array, *shape]` or records; all start at 0."""

    def __new__(cls: type[R], **fields: Any) -> R:
        record = _zeroed(cls)
        for name, value in fields.items():
            record[name] = value
        return cast(R, record)

    def __init__(self, **fields: Any) -> None: ...


@cache
def dtype_of(cls: type) -> np.dtype[Any]:
    """The layout of a record class, or of the numeric fields of a settings class."""
    if issubclass(cls, BaseModel):
        hints = {name: field.annotation for name, field in cls.model_fields.items()}
    else:
        hints = get_type_hints(cls, include_extras=True)
    fields: list[tuple[Any, ...]] = []
    for name, hint in hints.items():
        if hasattr(np.record, name):
            raise TypeError(f"{cls.__name__}.{name}: numpy reserves that name; rename the field")
        if hint in _SCALARS:
            fields.append((name, _SCALARS[hint]))
        elif get_origin(hint) is Annotated:
            fields.append((name, np.float64, get_args(hint)[1:]))
        elif get_origin(hint) is None and issubclass(cast(type, hint), Record | BaseModel):
            fields.append((name, dtype_of(cast(type, hint))))
        elif not issubclass(cls, BaseModel):
            raise TypeError(f"{cls.__name__}.{name}: a record cannot hold {hint}")
    return np.dtype(fields, align=True)


def as_record(settings: M) -> M:
    """The numeric fields of `settings`, under the same names, in a form that kernels can read."""
    record = _zeroed(type(settings))
    assign(record, settings)
    return cast(M, record)


def assign(record: Any, source: Any) -> None:
    """Overwrite `record` in place from settings or another record with the same fields."""
    for name in record.dtype.names:
        if record.dtype[name].names is None:
            record[name] = getattr(source, name)
        else:
            assign(record[name], getattr(source, name))


def clear(record: Any) -> None:
    ctypes.memset(address_of(record), 0, record.dtype.itemsize)


def address_of(record: Any) -> int:
    """Where a record's bytes lie. Valid for as long as the record is referenced."""
    return int(np.frombuffer(record.data, np.uint8).ctypes.data)


def _zeroed(cls: type) -> Any:
    return np.zeros(1, dtype_of(cls)).view(np.recarray)[0]
