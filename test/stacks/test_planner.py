"""The process that `ros2 launch` asks for a plan. These tests need no `launch`."""

import json
import subprocess
import sys
import uuid

from conftest import ROOT

from neural_ctrl_ros.stacks.catalogue import plan_stack


def test_it_answers_each_request_in_one_line_and_holds_the_namespace(tmp_path):
    law = tmp_path / "law.py"
    law.write_text((ROOT / "examples/python_law.py").read_text() + "\nprint('loaded')\n")
    texts = {"namespace": f"test_{uuid.uuid4().hex}", "controller": str(law), "pole": "2"}
    out = str(tmp_path / "run")
    requests = [
        ["arguments", "sim"],
        ["begin", "sim", texts | {"out": out}, ""],
        ["begin", "sim", texts, ""],
        ["begin", "sim", texts, "/pushed"],
        ["report", out],
    ]
    expected = plan_stack("sim", texts | {"out": out})
    result = subprocess.run(
        [sys.executable, "-c", "from neural_ctrl_ros.stacks.planner import main; main()"],
        input="".join(f"{json.dumps(request)}\n" for request in requests),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0 and "loaded" in result.stderr
    statuses, answers = zip(*map(json.loads, result.stdout.splitlines()), strict=True)
    assert statuses == (0, 0, 2, 0, 1)
    assert ["vehicle", "bluerov2"] in [argument[:2] for argument in answers[0]]
    nodes = {node["executable"]: node["parameters"] for node in answers[1]["nodes"]}
    assert list(nodes) == [node.executable for node in expected.nodes]
    assert nodes["controller"]["pole"] == 2 and (tmp_path / "run/run.yaml").exists()
    assert "in use" in answers[2] and "no report" in answers[4]
