"""Care of numba's cache folder, which numba itself only adds to and trusts.

Each entry point has numba's files, and a seal that holds their checksum. Files that do not match
their seal, as after a kill or a power cut, are compiled again. The seal is also a lock, so that
one process compiles an entry while the others wait for it, and its date is that of the last use.
"""

import fcntl
import hashlib
import logging
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MAX_BYTES = 200_000_000  # past this, the entries that were used longest ago go
LOG = logging.getLogger(__name__)  # says what is being compiled
LOG.setLevel(logging.INFO)
_PREFIX = "kernels."  # numba begins a file's name with that of the module
_SEAL = "-seal"


class UncachedWarning(UserWarning):
    """Compiled code could not be kept."""


@contextmanager
def guarded(folder: Path, name: str) -> Iterator[None]:
    """Within it, numba may load the entry `name`, or compile and save it."""
    entry = f"{_PREFIX}{name}"
    with (folder / f"{entry}{_SEAL}").open("a+b", buffering=0) as seal:
        fcntl.flock(seal, fcntl.LOCK_EX)
        seal.seek(0)
        sealed = seal.read()
        if sealed == _checksum(folder, entry):
            fcntl.flock(seal, fcntl.LOCK_UN)
        else:
            _remove(_files(folder, entry))
            LOG.info("compiling %s; `neural-ctrl compile` does this ahead", name.rpartition("_")[0])
        yield
        os.utime(seal.fileno())
        if (checksum := _checksum(folder, entry)) != sealed:
            seal.truncate(0)
            seal.write(checksum)
            _prune(folder)


def _entries(folder: Path) -> dict[str, list[Path]]:
    """The files of each entry, with its seal and any that were left half written."""
    found = defaultdict(list)
    for path in folder.glob(f"{_PREFIX}*-*"):
        if path.name.endswith(_SEAL) or ".nb" in path.name:
            found[path.name.partition("-")[0]].append(path)
    return found


def _files(folder: Path, entry: str) -> list[Path]:
    names = (name for name in os.listdir(folder) if name.startswith(f"{entry}-"))  # noqa: PTH208
    return [folder / name for name in sorted(names) if not name.endswith(_SEAL)]


def _checksum(folder: Path, entry: str) -> bytes:
    digest = hashlib.sha256()
    for path in _files(folder, entry):
        with suppress(FileNotFoundError):  # another process may prune it
            digest.update(path.read_bytes())
    return digest.digest()


def _prune(folder: Path) -> None:
    uses = []
    for paths in _entries(folder).values():
        with suppress(FileNotFoundError):
            stats = [path.stat() for path in paths]
            uses.append((max(s.st_mtime for s in stats), sum(s.st_size for s in stats), paths))
    total = 0
    for _, size, paths in sorted(uses, reverse=True):
        total += size
        if total > MAX_BYTES:
            _remove(paths)


def _remove(paths: list[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
