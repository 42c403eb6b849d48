"""A flat figure of `figures` as an SVG file, drawn without a browser."""

import html
import math
import re
from base64 import b64decode
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.reports.figures import INK, Figure

_WIDTH, _PATH_SIZE = 1100, 640  # pixels
_GRID, _FRAME = "#e8ecf0", "#c5ced8"
_DASHES = {"dash": "7 5", "dot": "2 3"}
_CHARACTER, _ROW = 6.8, 18  # pixels: a usual width, and the height of a legend's row
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class _Axis:
    start: float  # pixels, at `low`
    end: float
    low: float
    high: float

    def pixels(self, values: Any, as_share: bool = False) -> Any:
        share = values if as_share else (np.asarray(values) - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def ticks(self, spacing: float) -> list[tuple[float, str]]:
        least = (self.high - self.low) * spacing / abs(self.end - self.start)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(float(self.pixels(n * step)), f"{n * step:.10g}") for n in counts]


def is_flat(figure: Figure) -> bool:
    return "scene" not in figure["layout"]


def svg_of(figure: Figure) -> bytes:
    layout = figure["layout"]
    to_scale = "scaleanchor" in layout["yaxis"]
    width, height = (_PATH_SIZE, _PATH_SIZE) if to_scale else (_WIDTH, layout["height"])
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", fill=INK)
    _add(root, "rect", width="100%", height="100%", fill="white")
    drop = _legend(root, figure["data"], width)
    size = {"width": width, "height": height + drop, "viewBox": f"0 0 {width} {height + drop}"}
    root.attrib |= {name: str(value) for name, value in size.items()}
    root.attrib |= {"font-family": "sans-serif", "font-size": "12"}
    margin = layout["margin"]
    axes: dict[str, _Axis] = {}
    for key in (key for key in layout if key.startswith("xaxis")):
        number = key.removeprefix("xaxis")
        traces = [trace for trace in figure["data"] if trace.get("xaxis", "x") == f"x{number}"]
        x = _axis(layout[key], traces, "x", margin["l"] + 14, width - margin["r"])
        y = _axis(
            layout[f"yaxis{number}"], traces, "y", height + drop - margin["b"], margin["t"] + drop
        )
        if to_scale:
            _equalise(x, y)
        axes |= {f"x{number}": x, f"y{number}": y}
        _grid(root, x, y, layout[key], layout[f"yaxis{number}"])
        left, top, right, bottom = x.start, y.end, x.end, y.start
        clip = _add(root, "clipPath", id=f"panel{number}")
        _add(clip, "rect", x=left, y=top, width=right - left, height=bottom - top)
        panel = _add(root, "g", clip_path=f"url(#panel{number})")
        for trace in traces:
            _trace(panel, trace, x, y)

    def place(item: dict[str, Any], key: str) -> float:
        name, _, domain = item[f"{key[0]}ref"].partition(" ")
        return float(axes[name].pixels(item[key], as_share=bool(domain)))

    for shape in layout["shapes"]:
        x0, x1, y0, y1 = (place(shape, key) for key in ("x0", "x1", "y0", "y1"))
        if shape["type"] == "rect":
            fill = {"fill": shape["fillcolor"], "opacity": shape["opacity"]}
            _add(root, "rect", x=x0, y=y1, width=max(x1 - x0, 0), height=y0 - y1, **fill)
        else:
            _add(root, "line", x1=x0, x2=x1, y1=y0, y2=y1, **_stroke(shape["line"]))
    for label in layout["annotations"]:
        heading = label.get("xanchor") == "left"
        style = {} if heading else {"text_anchor": "middle", "fill": label["font"]["color"]}
        y_at = place(label, "y") + (-7 if heading else 4)
        _add(root, "text", label["text"], x=place(label, "x"), y=y_at, **style)
    return tostring(root, encoding="utf-8", xml_declaration=True)


def _add(parent: Element, tag: str, text: str = "", **attributes: Any) -> Element:
    spelt = {
        name.replace("_", "-"): f"{value:.1f}"
        if isinstance(value, float) and abs(value) > 1
        else str(value)
        for name, value in attributes.items()
    }
    element = SubElement(parent, tag, spelt)
    element.text = _NOT_XML.sub("\ufffd", html.unescape(text))
    return element


def _values(trace: dict[str, Any], axis: str) -> Array:
    values = trace[axis]
    packed = isinstance(values, dict)
    return np.frombuffer(b64decode(values["bdata"]), "<f8") if packed else np.array(values, float)


def _axis(about: dict[str, Any], traces: list[Any], axis: str, start: float, end: float) -> _Axis:
    values = np.concatenate([_values(trace, axis) for trace in traces])
    values = np.append(values[np.isfinite(values)], [0.0] * (about.get("rangemode") == "tozero"))
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    margin = 0.06 * (high - low) if high - low > 1e-9 * max(abs(low), abs(high), 1e-3) else 1.0
    first, last = (start + share * (end - start) for share in about.get("domain", (0, 1)))
    return _Axis(first, last, *about.get("range", (low - margin, high + margin)))


def _equalise(*axes: _Axis) -> None:
    scale = max((axis.high - axis.low) / abs(axis.end - axis.start) for axis in axes)
    for axis in axes:
        middle, half = (axis.low + axis.high) / 2, scale * abs(axis.end - axis.start) / 2
        axis.low, axis.high = middle - half, middle + half


def _grid(root: Element, x: _Axis, y: _Axis, about_x: Any, about_y: Any) -> None:
    for at, text in x.ticks(60):
        _add(root, "line", x1=at, x2=at, y1=y.start, y2=y.end, stroke=_GRID)
        if about_x.get("showticklabels", True):
            _add(root, "text", text, x=at, y=y.start + 16, text_anchor="middle")
    for at, text in y.ticks(22):
        _add(root, "line", x1=x.start, x2=x.end, y1=at, y2=at, stroke=_GRID)
        _add(root, "text", text, x=x.start - 5, y=at + 4, text_anchor="end")
    _add(
        root,
        "path",
        d=f"M{x.start:.1f} {y.end:.1f}V{y.start:.1f}H{x.end:.1f}",
        fill="none",
        stroke=_FRAME,
    )
    middle = {"text_anchor": "middle"}
    _add(root, "text", about_x["title"]["text"], x=x.pixels(0.5, True), y=y.start + 34, **middle)
    if "title" in about_y:
        turned = f"translate(16 {y.pixels(0.5, True):.1f}) rotate(-90)"
        _add(root, "text", about_y["title"]["text"], transform=turned, **middle)


def _trace(panel: Element, trace: dict[str, Any], x: _Axis, y: _Axis) -> None:
    points = np.column_stack([x.pixels(_values(trace, "x")), y.pixels(_values(trace, "y"))])
    drawn = np.isfinite(points).all(axis=1)
    joined, points = np.append(False, drawn[:-1])[drawn], points[drawn]
    if "lines" in trace["mode"]:
        steps = zip(joined.tolist(), points.tolist(), strict=True)
        path = "".join(f"{'L' if join else 'M'}{a:.2f} {b:.2f}" for join, (a, b) in steps)
        _add(panel, "path", d=path, fill="none", stroke_linejoin="round", **_stroke(trace["line"]))
    for a, b in points.tolist() if "markers" in trace["mode"] else ():
        marker = trace["marker"]
        _add(panel, "circle", cx=a, cy=b, r=marker["size"] / 2, fill=marker["color"])


def _stroke(line: dict[str, Any]) -> dict[str, Any]:
    dashes = _DASHES.get(line.get("dash", ""), "none")
    return {"stroke": line["color"], "stroke_width": line["width"], "stroke_dasharray": dashes}


def _legend(root: Element, traces: list[dict[str, Any]], width: int) -> int:
    """Returns the height of its rows after the first."""
    left, drop = 16.0, 0
    for trace in (trace for trace in traces if trace["showlegend"]):
        length = 44 + _CHARACTER * len(html.unescape(trace["name"]))
        if left > 16 and left + length > width:
            left, drop = 16.0, drop + _ROW
        if "lines" in trace["mode"]:
            _add(
                root,
                "line",
                x1=left,
                x2=left + 22,
                y1=14 + drop,
                y2=14 + drop,
                **_stroke(trace["line"]),
            )
        else:
            _add(root, "circle", cx=left + 14, cy=14 + drop, r=4, fill=trace["marker"]["color"])
        _add(root, "text", trace["name"], x=left + 27, y=18 + drop)
        left += length
    return drop
