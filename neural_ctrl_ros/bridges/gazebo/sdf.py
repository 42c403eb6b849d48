"""The pieces of SDFormat that every model and world is written with."""

from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np

Colour = tuple[float, float, float, float]


def element(tag: str, *children: Element, name: str = "", **fields: Any) -> Element:
    """Each field becomes a child that holds its text, or the fields of a dictionary."""
    made = Element(tag, {"name": name} if name else {})
    for key, value in fields.items():
        made.append(element(key, **value) if isinstance(value, dict) else leaf(key, value))
    made.extend(children)
    return made


def leaf(tag: str, value: Any, **attributes: str) -> Element:
    made = Element(tag, attributes)
    if isinstance(value, bool | str):
        made.text = value if isinstance(value, str) else str(value).lower()
    else:
        made.text = " ".join(f"{number + 0.0:.10g}" for number in np.ravel(value))
    return made


def system(title: str, *children: Element, **fields: Any) -> Element:
    """One of Gazebo's own plug-ins, by its class name."""
    file = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in title)
    plugin = element("plugin", *children, name=f"gz::sim::systems::{title}", **fields)
    plugin.set("filename", f"gz-sim{file}-system")
    return plugin


def visual(name: str, geometry: dict[str, Any], pose: Iterable[float], colour: Colour) -> Element:
    return element(
        "visual",
        name=name,
        pose=[*pose],
        geometry=geometry,
        material={"ambient": colour, "diffuse": colour},
        transparency=1 - colour[3],
    )


def rod(
    name: str, start: Sequence[float], end: Sequence[float], radius: float, colour: Colour
) -> Element:
    x, y, z = along = np.subtract(end, start)
    pose = (*np.add(start, end) / 2, 0.0, np.arctan2(np.hypot(x, y), z), np.arctan2(y, x))
    cylinder = {"radius": radius, "length": np.linalg.norm(along)}
    return visual(name, {"cylinder": cylinder}, pose, colour)


def document(content: Element) -> bytes:
    root = Element("sdf", {"version": "1.10", "xmlns:gz": "http://gazebosim.org/schema"})
    root.append(content)
    return text_of(root)


def text_of(root: Element) -> bytes:
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True) + b"\n"
