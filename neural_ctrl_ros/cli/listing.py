"""`neural-ctrl list`"""

import sys
from contextlib import redirect_stdout
from typing import Any

from neural_ctrl_ros.cli.output import print_json, print_table
from neural_ctrl_ros.controllers.registry import controller_names, load_controller
from neural_ctrl_ros.stacks.catalogue import STACK_NAMES, load_stack
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import CONFIG, read_yaml, shipped


def show_installed(as_json: bool) -> None:
    installed = {
        "controllers": [_controller(name) for name in controller_names()],
        **{folder: _files(folder) for folder in ("vehicles", "scenarios", "paths")},
        "stacks": [{"name": name, "description": load_stack(name).summary} for name in STACK_NAMES],
    }
    if as_json:
        print_json(installed)
        return
    for title, items in installed.items():
        rows = [(f"  {i['name']}", i.get("kind", ""), i["description"]) for i in items]
        print_table(title, ("", "", ""), rows)
    print(f"files to copy and change: {CONFIG}")


def _controller(name: str) -> dict[str, Any]:
    try:
        with redirect_stdout(sys.stderr):  # a user's law may print as it loads
            controller = load_controller(name)
    except InputError as error:  # one broken plug-in must not hide the rest
        return {"name": name, "description": str(error)}
    return {"name": name, "kind": ", ".join(controller.kinds), "description": controller.summary}


def _files(folder: str) -> list[dict[str, Any]]:
    contents = {path: read_yaml(path) for path in shipped(folder).values()}
    return [
        {
            "name": path.stem,
            "kind": content.get("kind", ""),
            "description": content.get("description")
            or ", ".join(f"{key} {value}" for key, value in content.items() if key != "shape"),
            "file": str(path),
        }
        for path, content in contents.items()
    ]
