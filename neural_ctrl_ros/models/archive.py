"""A JSON header and named arrays in one .npz, without pickles."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.errors import InputError

MAX_BYTES = 8_000_000  # packed or unpacked


def pack(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> bytes:
    buffer = io.BytesIO()
    text = np.frombuffer(json.dumps(header, allow_nan=False).encode(), np.uint8)
    np.savez(buffer, header=text, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def unpack(data: bytes, source: str) -> tuple[Any, dict[str, Array]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > MAX_BYTES:
                raise InputError(f"{source}: unpacks to more than {MAX_BYTES / 1e6:g} MB")
            arrays = {m.filename.removesuffix(".npy"): _read(archive, m) for m in members}
        header = json.loads(arrays.pop("header").tobytes())
        arrays = {name: array.astype(float, casting="safe") for name, array in arrays.items()}
    except InputError:
        raise
    except Exception:  # zipfile, zlib, numpy and json each fail in several ways
        raise damaged(source) from None
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise damaged(source, f"{name!r:.60} is not finite")
    return header, arrays


def damaged(source: str, why: str = "it is damaged, or of another kind") -> InputError:
    return InputError(f"{source}: not a usable model: {why}; use another copy, or learn it again")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Any:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("zipfile does not bound what other methods unpack in one read")
    with archive.open(member) as file:
        content = file.read(member.file_size)
    return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
