import json
import signal
import socket
import subprocess
import sys

import psutil
import pytest
import yaml
from distributed import LocalCluster

from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.studies.tuning.search import Search
from neural_ctrl_ros.support.files import shipped

OWN_LAW = """
from neural_ctrl_ros.controllers.interface import Controller, Gains

class Fixed(Gains):
    preview: float = 0.1

class Pd:
    def __init__(self, gains, vehicle):
        print("built")
    def reset(self, now): ...
    def step(self, now, demand):
        demand[:] = now.feedforward + 3 * now.error + 2 * now.error_rate

CONTROLLER = Controller("pd", "", ("marine",), Fixed, Pd)
"""
TUNE = ("tune", "--vehicle", "bluerov2", "--controller", "pid", "--budget", 3)
BENCH = ("bench", "--vehicle", "bluerov2", "--seeds", "1000:1002", "--json")


@pytest.fixture
def brief(tmp_path):
    """The option for one short scenario, on plants that any sane gains can drive."""
    content = yaml.safe_load(shipped("scenarios")["rov_helix"].read_text())
    content["plant"] |= {"delay": [0.02, 0.04], "lag": [0.03, 0.05]}
    (tmp_path / "brief.yaml").write_text(yaml.safe_dump(content | {"duration": 8}))
    return "--scenarios", tmp_path / "brief.yaml"


@pytest.fixture
def own_law(tmp_path):
    (tmp_path / "pd.py").write_text(OWN_LAW)
    return tmp_path / "pd.py"


def test_tune_resumes_to_the_same_gains_and_never_overwrites(run, brief, tmp_path, monkeypatch):
    sluggish = {"parameters": {"position.kp": 0.6, "position.kd": 0.6, "position.ki": 0.2}}
    vehicle = yaml.safe_load(shipped("vehicles")["bluerov2"].read_text()) | sluggish
    (tmp_path / "rov.yaml").write_text(yaml.safe_dump(vehicle))
    tune = (*TUNE, *brief, "--vehicle", tmp_path / "rov.yaml", "--jobs", 1, "--json", "--out")
    whole, resumed = tmp_path / "a" / "g.yaml", tmp_path / "b" / "g.yaml"
    status, output, _ = run(*tune, whole)
    result = json.loads(output)
    assert status == 0 and result["tuned"]["rms_position_m"] < result["start"]["rms_position_m"]
    errors = [
        simulate(brief[1], "bluerov2", "pid", seed, gains_file=str(whole)).metrics["rms_position_m"]
        for seed in (80, 81)
    ]
    assert (errors[0] * errors[1]) ** 0.5 == pytest.approx(result["tuned"]["rms_position_m"], 0.01)

    with monkeypatch.context() as patch:
        patch.setattr(Search, "_validate", lambda *_: signal.raise_signal(signal.SIGTERM))
        assert run(*tune, resumed)[0] != 0 and not resumed.exists()
    status, _, message = run(*tune, resumed, "--seed", 1)
    assert status == 2 and "other options" in message
    assert run(*tune, resumed)[0] == 0 and resumed.read_text() == whole.read_text()
    assert list(resumed.parent.iterdir()) == [resumed]
    status, _, message = run(*tune, whole)
    assert status == 2 and "--overwrite" in message


def test_a_law_without_ranges_is_told_so(run, own_law, tmp_path):
    status, _, message = run(*TUNE, "--controller", own_law, "--out", tmp_path / "g.yaml")
    assert status == 2 and "nothing to tune" in message


def test_an_unknown_paper_is_refused_before_any_work(run, tmp_path):
    status, _, message = run("papers", "--paper", "dncs,nope", "--out", tmp_path / "out")
    assert status == 2 and "'nope'" in message and not (tmp_path / "out").exists()


def test_a_missing_library_names_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "joblib", None)
    status, _, message = run(*BENCH, "--controllers", "pid")
    assert status == 1 and "'studies' extra" in message


def test_bench_runs_a_users_law_in_workers_and_leaves_a_report(run, brief, own_law, tmp_path):
    bench = (*BENCH, *brief, "--controllers", f"pid,dncs,{own_law}")
    status, output, _ = run(*bench, "--jobs", 2, "--out", tmp_path / "out")
    rows = json.loads(output)
    assert status == 0 and rows == json.loads(run(*bench, "--jobs", 1)[1])
    assert [r["controller"] for r in rows] == ["pid", "dncs", "dncs:learning=false", str(own_law)]
    assert rows == json.loads((tmp_path / "out" / "rows.json").read_text())
    assert len(json.loads((tmp_path / "out" / "runs.json").read_text())) == 8


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_results(run, brief, own_law, tmp_path):
    def results(*where):
        bench = run(*BENCH, *brief, "--controllers", f"pid,{own_law}", *where)
        tune = run(*TUNE, *brief, "--out", tmp_path / "g.yaml", "--overwrite", *where)
        assert bench[0] == tune[0] == 0
        return json.loads(bench[1]), (tmp_path / "g.yaml").read_text()

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, scheduler_kwargs={"dashboard": False}, **options) as cluster:
        assert results("--scheduler", cluster.scheduler_address) == results("--jobs", 1)
        assert cluster.scheduler.n_tasks > 0


@pytest.mark.slow
def test_an_unreachable_scheduler_is_one_error(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, output, message = run(*BENCH, "--controllers", "pid", "--scheduler", address)
    assert (status, output, message.count("\n")) == (2, "", 1) and address in message


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command(ending):
    arguments = [*BENCH, "--controllers", "pid", "--seeds", "1000:9000", "--jobs", "2"]
    command = [sys.executable, "-m", "neural_ctrl_ros", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if " of " in line)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ending)
        process.stderr.read()  # ends when every process that holds the pipe has
    assert workers and process.returncode != 0
    _, workers = psutil.wait_procs(workers, timeout=2)
    assert all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers)
