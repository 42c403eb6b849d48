"""`neural-ctrl faults`"""

from collections import Counter
from dataclasses import asdict

from neural_ctrl_ros.cli.long_work import listed, long_work
from neural_ctrl_ros.cli.output import print_json, print_table
from neural_ctrl_ros.studies.benchmark.suite import parse_seeds
from neural_ctrl_ros.studies.benchmark.workers import start_workers
from neural_ctrl_ros.studies.faults.campaign import RULES, Campaign, Outcome
from neural_ctrl_ros.support.errors import RunError

_MOST_SHOWN = 40


def run_faults(
    seed_range: str,
    vehicles: str,
    controllers: str,
    healthy: bool,
    jobs: int,
    scheduler: str,
    as_json: bool,
) -> None:
    campaign = Campaign(parse_seeds(seed_range), listed(vehicles), listed(controllers), healthy)
    outcomes: list[Outcome] = []
    with long_work() as show, start_workers(jobs, scheduler) as workers:
        campaign.compile()
        for outcome in campaign.run(workers):
            outcomes.append(outcome)
            show("runs", len(outcomes), len(campaign.seeds))

    broken = [outcome for outcome in outcomes if outcome.breaches]
    if as_json:
        print_json([asdict(outcome) for outcome in outcomes])
    else:
        _print_summary(outcomes, broken)
    if broken:
        raise RunError(f"{len(broken)} of {len(outcomes)} runs broke a rule")


def _print_summary(outcomes: list[Outcome], broken: list[Outcome]) -> None:
    breaches = Counter(rule for outcome in broken for rule in outcome.breaches)
    rows = [(text, breaches[rule]) for rule, text in RULES.items()]
    rows.append(("(the supervisor acted)", sum(bool(o.interventions) for o in outcomes)))
    rows.append(("(the vehicle was taken to be blocked)", sum(o.blocks > 0 for o in outcomes)))
    print_table(f"{len(outcomes):,} runs", ("", "runs"), rows)
    for o in broken[:_MOST_SHOWN]:
        mishaps = "".join(f", {name} at {time:g} s" for name, time in o.mishaps.items())
        print(f"\nseed {o.seed}: {o.controller} on {o.vehicle}, {o.scenario}{mishaps}")
        print(f"  {'; '.join(o.breaches.values())}")
