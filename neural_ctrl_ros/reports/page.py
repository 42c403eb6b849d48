"""One HTML file that opens offline: a title, then sections of cards, plots and tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from neural_ctrl_ros import __version__
from neural_ctrl_ros.reports.figures import Figure

MAX_CELL = 500  # characters


@dataclass(frozen=True)
class Card:
    label: str
    value: str
    unit: str
    meaning: str
    alarming: bool = False


@dataclass(frozen=True)
class Cards:
    cards: Sequence[Card]
    kind: ClassVar[str] = "cards"


@dataclass(frozen=True)
class Plots:
    """Figures side by side."""

    figures: Sequence[Figure]
    kind: ClassVar[str] = "plots"


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    alarming: Sequence[int] = ()  # the rows that stand out
    folded: str = ""  # if given, the table opens on a click on this text
    kind: ClassVar[str] = "table"


@dataclass(frozen=True)
class Text:
    text: str
    alarming: bool = False
    kind: ClassVar[str] = "text"


Block = Cards | Plots | Table | Text


@dataclass(frozen=True)
class Section:
    title: str  # empty for what comes before the first heading
    blocks: Sequence[Block]


class Page(NamedTuple):
    title: str
    subtitle: str
    sections: Sequence[Section]


def render_page(title: str, subtitle: str, sections: Sequence[Section]) -> bytes:
    """Every string is shown as text, whatever markup it holds."""
    environment = Environment(
        loader=PackageLoader("neural_ctrl_ros.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = cell_text
    page = environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        version=__version__,
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")


def cell_text(value: Any) -> str:
    """A value as a table shows it."""
    if isinstance(value, list | tuple):
        text = "[" + ", ".join(map(cell_text, value)) + "]"
    elif isinstance(value, dict):
        text = ", ".join(f"{key}: {cell_text(item)}" for key, item in value.items())
    elif isinstance(value, bool):
        text = str(value).lower()
    else:
        text = f"{value:.6g}" if isinstance(value, float) else "–" if value is None else str(value)
    return text if len(text) <= MAX_CELL else text[: MAX_CELL - 1] + "…"
