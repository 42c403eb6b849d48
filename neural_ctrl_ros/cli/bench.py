"""`neural-ctrl bench`"""

import shlex
from pathlib import Path

from neural_ctrl_ros.cli.long_work import listed, long_work
from neural_ctrl_ros.cli.output import chatter, print_json, print_table
from neural_ctrl_ros.logs.run_folder import create_run_folder, describe_run
from neural_ctrl_ros.studies.benchmark.other_drag import on_other_drag
from neural_ctrl_ros.studies.benchmark.report import LEGEND, by_scenario, ranking, write_report
from neural_ctrl_ros.studies.benchmark.rules import TUNING_SEEDS, scenarios_for
from neural_ctrl_ros.studies.benchmark.statistics import summarise
from neural_ctrl_ros.studies.benchmark.suite import Suite, entries_for, parse_seeds
from neural_ctrl_ros.studies.benchmark.workers import start_workers
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


def run_bench(
    vehicle_name: str,
    controllers: str,
    scenario_names: str,
    seed_range: str,
    frozen: bool,
    other_drag: bool,
    jobs: int,
    scheduler: str,
    out: Path | None,
    as_json: bool,
) -> None:
    vehicle, seeds = load_vehicle(vehicle_name), parse_seeds(seed_range)
    scenarios = scenarios_for(vehicle, listed(scenario_names))
    if seeds[0] in TUNING_SEEDS:
        chatter.print(f"note: gains are tuned on the seeds below {TUNING_SEEDS.stop}")
    runs = []
    with long_work() as show:
        entries = entries_for(vehicle, listed(controllers), frozen)
        scenarios = on_other_drag(scenarios, vehicle) if other_drag else scenarios
        suite = Suite(vehicle, scenarios, entries, seeds)
        with start_workers(jobs, scheduler) as workers:
            out = create_run_folder(out) if out else None
            suite.compile()
            for run in suite.run(workers):
                runs.append(run)
                show(run["scenario"], len(runs), len(suite))

    if out:
        command = ["neural-ctrl", "bench", "--vehicle", vehicle_name, "--seeds", seed_range]
        command += ["--controllers", controllers] if controllers else []
        command += ["--scenarios", scenario_names] if scenario_names else []
        command += ["--other-drag"] * other_drag + ["--no-frozen"] * (not frozen)
        write_report(out, runs, shlex.join(command))
        describe_run(out, {"vehicle": vehicle, "scenarios": scenarios, "controllers": entries})
    rows, overall = summarise(runs)
    if as_json:
        print_json(rows)
        return
    for title, own in (*by_scenario(rows).items(), ("all scenarios", overall)):
        table = ranking(own)
        best = own[0].get("best_baseline")
        print_table(f"{title}, against {best}" if best else title, table.headings, table.rows)
        print()
    print(LEGEND)
    if out:
        print(f"report: {out / 'report.html'}")
