"""The page of an identification."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from neural_ctrl_ros.learning.windows import Windows
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.update import HORIZON
from neural_ctrl_ros.reports.figures import AMBER, BLUE, INK, Line, Panel, time_plot
from neural_ctrl_ros.reports.page import (
    Block,
    Card,
    Cards,
    Plots,
    Section,
    Table,
    Text,
    render_page,
)
from neural_ctrl_ros.studies.identification.estimates import Axis, Estimate
from neural_ctrl_ros.studies.identification.fit import Identification

LABELS = {
    "learned": "identified model",
    "nominal": "vehicle file",
    "constant_velocity": "constant velocity",
}
HEADINGS = ("parameter", "file", "found", "±", "unit", "")
_MAX_RUNS = 40  # in the plot


def identification_report(result: Identification, summary: Mapping[str, Any]) -> bytes:
    meaning = f"RMS velocity error after {HORIZON:g} s, on data kept out of the fit"
    cards = [
        Card(label.capitalize(), f"{100 * result.velocity_rmse[key]:.1f}", "cm/s", meaning)
        for key, label in LABELS.items()
    ]
    subtitle = (
        f"From {', '.join(summary['logs']) or 'a log'}: {summary['fitted_s']:g} s fitted, "
        f"and {summary['held_out_s']:g} s kept out."
    )
    opening: list[Block] = [Text(_sentence(text), alarming=True) for text in result.warnings]
    sections = [
        Section("", [*opening, Cards(cards)]),
        _parameters(result),
        _axes(result),
        _free_runs(result),
    ]
    return render_page(f"A model of {result.model.vehicle.name}", subtitle, sections)


def row_of(estimate: Estimate) -> tuple[str, ...]:
    numbers = (estimate.nominal, round(estimate.value, 9))
    return (
        f"{estimate.name} {estimate.note}".strip(),
        *(f"{number:.3g}" if abs(number) < 1000 else f"{number:.0f}" for number in numbers),
        f"{float(f'{2 * estimate.deviation:.2g}'):g}",
        estimate.unit,
        "at its limit" if estimate.at_bound else "",
    )


def verdict_on(axis: Axis) -> str:
    return "excited" if axis.excited else "not excited" if axis.measured else "not measured"


def _parameters(result: Identification) -> Section:
    known, unknown = (
        [estimate for estimate in result.estimates if estimate.determined == side]
        for side in (True, False)
    )
    blocks: list[Block] = [Text(_sentence("; ".join(result.findings)))] if result.findings else []
    blocks.append(
        Text(f"Each ± is two standard deviations. Motion cannot show a scale: {result.anchor}.")
    )
    for estimates, folded in (
        (known, ""),
        (unknown, f"{len(unknown)} that the data says little about, so they lean on the file"),
    ):
        alarming = [row for row, estimate in enumerate(estimates) if estimate.at_bound]
        if estimates:
            blocks.append(Table(HEADINGS, [*map(row_of, estimates)], alarming, folded))
    return Section("Parameters", blocks)


def _axes(result: Identification) -> Section:
    checked = result.checked
    weights = checked.measured / np.maximum(checked.measured.sum(axis=0), 1)
    errors = [
        np.sqrt((weights * checked.at_end(result.predictions[key] - checked.twists) ** 2).sum(0))
        for key in LABELS
    ]
    rows = [
        (
            axis.name,
            verdict_on(axis),
            *(f"{x:.3f}" if axis.measured else "–" for x in (axis.swing, *(e[i] for e in errors))),
            axis.unit,
        )
        for i, axis in enumerate(result.axes)
    ]
    headings = ("axis", "", "swing", *(f"error: {label}" for label in LABELS.values()), "unit")
    text = (
        "The swing is the standard deviation of the velocity in the fitted data. To learn more of "
        "an axis, drive it to and fro. Errors are RMS, after one free run."
    )
    quiet = [i for i, axis in enumerate(result.axes) if not axis.excited]
    return Section("Axes", [Text(text), Table(headings, rows, quiet)])


def _free_runs(result: Identification) -> Section:
    checked = result.checked
    rows = _apart(checked)[:_MAX_RUNS]
    offsets = np.where(checked.offsets[rows] < 0, np.nan, checked.offsets[rows])
    times = (offsets + 1.1 * HORIZON * np.arange(len(rows))[:, None]).ravel()
    shown = (
        ("measured", checked.twists, INK),
        (LABELS["nominal"], result.predictions["nominal"], AMBER),
        (LABELS["learned"], result.predictions["learned"], BLUE),
    )
    panels = []
    for i, axis in enumerate(result.axes):
        lines = [
            Line(name, *_broken(times, values[rows, :, i].ravel()), colour)
            for name, values, colour in shown
        ]
        panels += [Panel(f"{axis.name} ({axis.unit})", lines)] if axis.measured else []
    text = (
        f"Runs of {HORIZON:g} s on data that was kept out of the fit, set side by side. Each "
        "starts from a measured state, and then has only the commands."
    )
    span = (0.0, 1.1 * HORIZON * len(rows))
    return Section("Free runs", [Text(text), Plots([time_plot(panels, span)])])


def _apart(windows: Windows) -> list[int]:
    rows = [0]
    for row, time in enumerate(windows.times):
        if not 0 <= time - windows.times[rows[-1]] < HORIZON:
            rows.append(row)
    return rows


def _broken(times: Array, values: Array) -> tuple[Array, Array]:
    """With one gap after each run."""
    unused = np.isnan(times)
    kept = ~(unused & np.roll(unused, 1))
    return np.fmax.accumulate(times)[kept], np.where(unused, np.nan, values)[kept]


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}." if "_" not in text.split()[0] else f"{text}."
