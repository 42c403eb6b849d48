"""The folder that a run leaves behind."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from pydantic_core import to_jsonable_python

from neural_ctrl_ros import __version__
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import write_atomically


def create_run_folder(path: Path | str) -> Path:
    """A new or empty folder, as an absolute path. A run never overwrites another."""
    folder = Path(path).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = any(folder.iterdir())
    except FileExistsError:
        taken = True
    except OSError as error:
        raise InputError(f"{path}: cannot be made: {error.strerror}: name another folder") from None
    if taken:
        raise InputError(f"{path}: is in use, and is never overwritten: name a new or empty folder")
    return folder.resolve()


def describe_run(folder: Path, description: Mapping[str, Any]) -> None:
    """Write run.yaml: the versions, then `description`, which may hold paths and arrays."""
    versions = {
        "neural_ctrl_ros": __version__,
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "numba": version("numba"),
    }
    content = to_jsonable_python(
        {"versions": versions, **description}, fallback=lambda value: value.tolist()
    )
    text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    write_atomically(folder / "run.yaml", text.encode())
