"""`neural-ctrl up`"""

import signal
import sys
import threading
from contextlib import ExitStack, closing, redirect_stdout

from neural_ctrl_ros.cli.output import (
    chatter,
    print_json,
    print_metrics,
    print_table,
    progress_bar,
    require_ros,
)
from neural_ctrl_ros.stacks.catalogue import load_stack, plan_stack
from neural_ctrl_ros.stacks.outputs import close_run, open_run
from neural_ctrl_ros.stacks.processes import RunningStack, claim_namespace
from neural_ctrl_ros.stacks.stack import StackPlan
from neural_ctrl_ros.stacks.texts import split_assignments
from neural_ctrl_ros.support.settings import declarations

_TIMED = ("simulator", "gazebo_bridge", "stonefish_bridge", "player")  # they say how far they are


def show_arguments(stack: str) -> None:
    rows = [
        (item.name, item.value, item.meaning)
        for item in declarations(load_stack(stack).arguments())
    ]
    print_table("", ("argument", "default", "meaning"), rows)
    print(
        "Any parameter of the controller may be given too, and others under learner. or scenario."
    )


def run_up(stack: str, arguments: list[str], as_json: bool) -> None:
    with redirect_stdout(sys.stderr):  # a user's law may print as it loads
        plan = plan_stack(stack, split_assignments(arguments, ":="))
    require_ros()
    with claim_namespace(plan.namespace):
        open_run(plan)
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stop.set())
        with RunningStack(plan, lambda line: chatter.print(line, soft_wrap=True)) as running:
            _watch(plan, running, stop)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if plan.out:
        print_metrics(close_run(plan.out), plan.out, as_json)
        running.check_recording()
    elif as_json:
        print_json({})


def _watch(plan: StackPlan, running: RunningStack, stop: threading.Event) -> None:
    from neural_ctrl_ros.nodes.progress import ProgressWatch

    with ExitStack() as context:
        watch = None
        if name := next((name for name in _TIMED if name in running.processes), ""):
            watch = context.enter_context(closing(ProgressWatch(plan.namespace, name)))
            bar = context.enter_context(progress_bar(lasting=True))
            task = bar.add_task("starting; the first time, compiling takes a minute", total=None)
        while running.is_running() and not stop.wait(0.05):
            if watch and (news := watch.news()):
                bar.update(task, description=news[0], completed=news[1], total=news[2])
        if watch and not stop.is_set():
            bar.update(task, description="done", completed=1, total=1)
