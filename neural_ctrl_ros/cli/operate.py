"""`neural-ctrl call` and `neural-ctrl set`"""

from typing import Any

from neural_ctrl_ros.cli.output import print_json, require_ros


def run_call(service: str, value: bool | None, namespace: str, wait: float, as_json: bool) -> None:
    with _requester(namespace, wait) as stack:
        message = stack.call(service, value)
    if as_json:
        print_json({"message": message})
    else:
        print(message or "done")


def run_set(assignments: list[str], node: str, namespace: str, wait: float, as_json: bool) -> None:
    from neural_ctrl_ros.stacks.texts import split_assignments, values_from

    texts = split_assignments(assignments, "=")
    values = values_from(texts)
    for name, value in values.items():
        if not isinstance(value, int | float) or abs(value) >= 2**63:  # ROS has no type for it
            values[name] = value if isinstance(value, str) else texts[name]
    with _requester(namespace, wait) as stack:
        stack.set_parameters(node, values)
    if as_json:
        print_json(values)
    else:
        print(*(f"{name} is {value}" for name, value in values.items()), sep="\n")


def _requester(namespace: str, wait: float) -> Any:
    require_ros()
    from neural_ctrl_ros.nodes.requests import requester

    return requester(namespace, wait)
