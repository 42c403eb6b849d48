"""The papers that can be reproduced. Each is a module here with `reproduce() -> Reproduction`."""

from importlib import import_module

from neural_ctrl_ros.studies.papers.results import Reproduction
from neural_ctrl_ros.support.errors import unknown

PAPERS: tuple[str, ...] = (
    "dncs",
    "backstepping_adp",
    "imaginary_world",
    "wavelet_backstepping",
    "neural_sliding_mode",
)


def reproduce(paper: str) -> Reproduction:
    if paper not in PAPERS:
        raise unknown("paper", paper, PAPERS)
    return import_module(f"{__package__}.{paper}").reproduce()  # type: ignore[no-any-return]
