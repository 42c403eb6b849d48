import os
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
ROOT = Path(__file__).parents[1]
# Child processes run this checkout, whatever is installed.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.getenv("PYTHONPATH")]))


@pytest.fixture(scope="session")
def ros_domain():
    from ros_graph import claim_domain

    with claim_domain():
        yield


@pytest.fixture
def graph(ros_domain):
    from ros_graph import Graph

    graph = Graph()
    yield graph
    graph.close()
