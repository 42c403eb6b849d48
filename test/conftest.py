import os
import sys
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
ROOT = Path(__file__).parents[1]
# Child processes run this checkout, whatever is installed.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.getenv("PYTHONPATH")]))


@pytest.fixture(scope="session")
def ros_domain():
    from neural_ctrl_ros.nodes.transport import claim_domain

    with claim_domain():
        yield


@pytest.fixture
def graph(ros_domain):
    from ros_graph import Graph

    graph = Graph()
    yield graph
    graph.close()


@pytest.fixture
def run(monkeypatch, capfd):
    """`neural-ctrl` in this process. Returns its exit status, output and errors."""
    from neural_ctrl_ros.cli.main import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["neural-ctrl", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capfd.readouterr()

    return run
