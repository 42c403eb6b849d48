"""`neural-ctrl papers`"""

import json
from dataclasses import asdict
from pathlib import Path

from neural_ctrl_ros.cli.long_work import listed, long_work
from neural_ctrl_ros.cli.output import print_json, print_table
from neural_ctrl_ros.logs.run_folder import create_run_folder
from neural_ctrl_ros.studies.papers.catalogue import PAPERS, reproduce
from neural_ctrl_ros.studies.papers.report import papers_report
from neural_ctrl_ros.support.errors import unknown
from neural_ctrl_ros.support.files import write_atomically

_COLUMNS = ("scenario", "metric", "controller", "published", "measured", "note")


def run_papers(names: str, out: Path | None, as_json: bool) -> None:
    papers = list(dict.fromkeys(listed(names))) or PAPERS
    for paper in papers:
        if paper not in PAPERS:
            raise unknown("paper", paper, PAPERS)
    out = create_run_folder(out) if out else None
    reproductions = []
    with long_work() as show:
        for done, paper in enumerate(papers):
            show(paper, done, len(papers))
            reproductions.append(reproduce(paper))

    figures = [asdict(figure) for found in reproductions for figure in found.figures]
    if out:
        write_atomically(out / "figures.json", json.dumps(figures, indent=1).encode())
        write_atomically(out / "report.html", papers_report(reproductions))
    if as_json:
        print_json(figures)
        return
    for found in reproductions:
        cells = ([getattr(figure, name) for name in _COLUMNS] for figure in found.figures)
        print_table(
            found.title, _COLUMNS, (["–" if c is None else c for c in row] for row in cells)
        )
        print("", *found.findings, "", sep="\n")
    if out:
        print(f"report: {out / 'report.html'}")
