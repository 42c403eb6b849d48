"""`neural-ctrl report`"""

from pathlib import Path

from neural_ctrl_ros.cli.long_work import refuse_used
from neural_ctrl_ros.cli.output import print_json, print_table, progress_bar
from neural_ctrl_ros.logs.csv_writer import stamps_for, write_csv
from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.logs.run_folder import create_run_folder
from neural_ctrl_ros.reports.comparison import MAX_LOGS, comparison_page, figure_rows
from neural_ctrl_ros.reports.results import figures_of, write_page, write_results
from neural_ctrl_ros.support.errors import InputError


def run_report(
    paths: list[Path],
    options: LogOptions,
    out: Path | None,
    csv: bool,
    rate: float | None,
    svg: bool,
    as_json: bool,
) -> None:
    if len(paths) > MAX_LOGS:
        raise InputError(f"{len(paths)} logs are more than the limit of {MAX_LOGS}: name fewer")
    if (csv or svg) and not out:
        raise InputError("--csv and --svg need a folder for their files: give --out")
    if rate is not None and not csv:
        raise InputError("--rate is that of the CSV file: give --csv too")
    refuse_used(out)
    with progress_bar() as bar:
        task = bar.add_task("", total=len(paths) * (2 if out else 1))
        logs = []
        for path in paths:
            bar.update(task, description=f"reading {path}")
            logs.append(read_log(path, options))
            bar.advance(task)
        stamps = [stamps_for(log, rate) for log in logs]
        several, out = len(logs) > 1, out and create_run_folder(out)
        names = [f"{number}-{log.name}" for number, log in enumerate(logs, 1)]
        figures = []
        for name, log, times in zip(names, logs, stamps, strict=True):
            about = {"log": log.name, "sources": log.sources, "warnings": log.warnings}
            if not out:
                figures.append(figures_of(log, about))
                continue
            bar.update(task, description=f"writing the report of {log.name}")
            folder = create_run_folder(out / name) if several else out
            figures.append(write_results(log, folder, about, svg))
            if csv:
                write_csv(log, folder / "signals.csv", times)
            bar.advance(task)
        if out and several:
            write_page(comparison_page(names, logs, figures), out, svg)
    if as_json:
        print_json(figures if several else figures[0])
        return
    print_table("", ("", *(names if several else [""])), figure_rows(figures))
    if out:
        print(f"report: {out / 'report.html'}")
