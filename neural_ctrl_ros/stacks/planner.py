"""What `ros2 launch` needs of a stack, answered in the nodes' Python: see `launching.py`.

Each line of standard input is `[request, *arguments]` in JSON. Its reply is one line of
`[exit status, answer or message]`. The namespaces stay claimed until the input ends.
"""

import json
import os
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from neural_ctrl_ros.stacks.catalogue import load_stack, plan_stack
from neural_ctrl_ros.stacks.outputs import close_run, open_run
from neural_ctrl_ros.stacks.processes import claim_namespace
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.settings import declarations


class Planner(ExitStack):
    def arguments(self, stack: str) -> list[tuple[str, str, str]]:
        items = declarations(load_stack(stack).arguments())
        return [(item.name, str(item.value), item.meaning) for item in items]

    def begin(self, stack: str, texts: dict[str, str], pushed_namespace: str) -> dict[str, Any]:
        plan = plan_stack(stack, texts)
        self.enter_context(claim_namespace(f"{pushed_namespace}/{plan.namespace}".strip("/")))
        open_run(plan)
        return {
            "namespace": plan.namespace,
            "nodes": [asdict(node) for node in plan.nodes],
            "remappings": plan.remappings,
            "out": str(plan.out or ""),
        }

    def report(self, out: str) -> None:
        close_run(Path(out))


def main() -> None:
    with Planner() as planner, os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # a user's law may print as it loads
        for line in sys.stdin:
            request, *arguments = json.loads(line)
            try:
                reply = 0, getattr(planner, request)(*arguments)
            except (InputError, RunError, OSError) as error:
                reply = 2 if isinstance(error, InputError) else 1, str(error)
            print(json.dumps(reply), file=replies, flush=True)
