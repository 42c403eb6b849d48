"""Finding, reading and writing the files that users keep."""

import os
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from neural_ctrl_ros.support.errors import InputError, unknown

CONFIG = Path(__file__).parents[1] / "config"
MAX_YAML_BYTES = 4_000_000
MAX_YAML_VALUES = 500_000  # after aliases are expanded, as is the depth
MAX_YAML_DEPTH = 16
_LONG_TEXT = 100  # characters that count as one more value
_SLIPS = {  # that are hard to see, or come with pasted text
    "\t": "use spaces, not tabs",
    "\xa0": "replace each non-breaking space with a plain one",
    "```": "remove the line of backticks",
}


def shipped(folder: str) -> dict[str, Path]:
    """The files in one folder of the package's `config`, by name."""
    return {path.stem: path for path in sorted((CONFIG / folder).glob("*.yaml"))}


def locate(name: str | Path, what: str, folder: str) -> Path:
    """A shipped name, or the path of the user's own file."""
    known = shipped(folder)
    if str(name) in known:
        return known[str(name)]
    path = Path(name).expanduser()
    if path.suffix or len(path.parts) > 1 or os.access(path, os.F_OK):
        return path
    raise unknown(what, str(name), known)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / 1e6:g} MB")
    return content


def read_yaml(path: Path) -> dict[str, Any]:
    """A file whose top level is a mapping."""
    content = parse_yaml(read_bytes(path, MAX_YAML_BYTES), str(path))
    if not isinstance(content, dict):
        raise InputError(f"{path}: should hold 'name: value' lines")
    return content


def parse_yaml(text: bytes | str, source: str) -> Any:
    try:
        _check_shape(text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        lines = (text.decode(errors="replace") if isinstance(text, bytes) else text).splitlines()
        nearby = "".join(f"{each}\n" for each in lines[max(line - 1, 0) : line + 1])
        fix = next((f": {fix}" for sign, fix in _SLIPS.items() if sign in nearby), "")
        problem = f"line {line + 1}: not valid YAML: {error.problem}{fix}"
        raise InputError(f"{source}: {problem}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{source}: byte {error.position} is not text: save it as UTF-8") from None
    except (ValueError, IndexError) as error:
        raise InputError(f"{source}: {error!s:.200}") from None


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, whatever happens on the way."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        partial = Path(folder, path.name)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        for key, count in keys.items():
            if count > 1:
                raise ValueError(f"line {node.start_mark.line + 1} on: '{key}' is given twice")
        return super().construct_mapping(node, deep)

    def construct_whole_number(self, node: Any) -> int:
        """YAML 1.1 takes 060 as octal, which nobody means by it."""
        return (
            int(node.value) if node.value.lstrip("+-").isdigit() else self.construct_yaml_int(node)
        )


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_whole_number)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: str(node.value))


def _check_shape(text: bytes | str) -> None:
    values = 0
    anchored: dict[str | None, tuple[int, int]] = {}  # the values and the depth of each
    opened: list[tuple[str | None, int]] = []  # each collection's anchor, and the values before it
    depths = [0]  # of the deepest entry so far: in the file, and in each open collection
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.ScalarEvent):
            _check_tag(event, ("str", "int", "float"))
            anchored[event.anchor] = size = (1 + len(event.value) // _LONG_TEXT, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            _check_tag(event, ())
            opened.append((event.anchor, values))
            depths.append(0)
            anchored[event.anchor] = (MAX_YAML_VALUES, 0)  # an alias inside it would never end
            size = (1, 0)
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), depth = opened.pop(), depths.pop() + 1
            anchored[anchor], size = (values - before, depth), (0, depth)
        elif isinstance(event, yaml.AliasEvent):
            size = anchored.get(event.anchor, (1, 0))
        else:
            continue
        values, depths[-1] = values + size[0], max(depths[-1], size[1])
        if len(opened) + size[1] > MAX_YAML_DEPTH:
            raise ValueError(f"nested deeper than the limit of {MAX_YAML_DEPTH} levels")
        if values > MAX_YAML_VALUES:
            raise ValueError(f"more than the limit of {MAX_YAML_VALUES:,} values")


def _check_tag(event: Any, allowed: tuple[str, ...]) -> None:
    """No file of ours holds sets or bytes, and PyYAML fails in many ways on a misplaced tag."""
    if event.tag and not (event.tag.removeprefix("tag:yaml.org,2002:") in allowed and event.value):
        raise ValueError(f"line {event.start_mark.line + 1}: remove the tag that begins with '!'")
