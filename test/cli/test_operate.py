"""`neural-ctrl call` and `set`, against a node that notes what it is asked."""

import json
import threading
import uuid

import pytest
import rclpy
from rcl_interfaces.msg import SetParametersResult
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import SetBool, Trigger


class Stack:
    def __init__(self, context):
        self.namespace, self.calls = f"test_{uuid.uuid4().hex[:8]}", []
        node = self.node = rclpy.create_node(
            "controller", namespace=self.namespace, context=context
        )
        node.create_service(SetBool, "engage", self._engage)
        node.create_service(Trigger, "trajectory/start", self._start)
        node.declare_parameters("", [("authority", "shadow"), ("path", "hold"), ("kp", 1.0)])
        node.add_on_set_parameters_callback(self._judge)

    def values(self):
        return [self.node.get_parameter(name).value for name in ("authority", "path", "kp")]

    def _engage(self, request, response):
        self.calls.append(request.data)
        return SetBool.Response(success=True, message="engaged" if request.data else "disengaged")

    def _start(self, request, response):
        self.calls.append("start")
        return Trigger.Response(success=False, message="it is not engaged")

    def _judge(self, parameters):
        wrong = any(parameter.value == "total" for parameter in parameters)
        return SetParametersResult(successful=not wrong, reason="no such authority")


@pytest.fixture(scope="module")
def served(ros_domain):
    context = rclpy.Context()
    context.init()
    stack, executor, stop = Stack(context), SingleThreadedExecutor(context=context), []
    executor.add_node(stack.node)

    def spin():
        while not stop:
            executor.spin_once(0.05)

    thread = threading.Thread(target=spin)
    thread.start()
    yield stack
    stop.append(True)
    thread.join()
    context.shutdown()


@pytest.fixture
def stack(served, run):
    served.calls.clear()
    served.ask = lambda *words: run(*words, "--namespace", served.namespace, "--wait", 300)
    return served


def test_each_call_arrives_once_and_a_refusal_is_status_1(stack):
    assert stack.ask("call", "engage", "true")[:2] == (0, "engaged\n")
    assert json.loads(stack.ask("call", "engage", "false", "--json")[1])["message"] == "disengaged"
    status, _, errors = stack.ask("call", "trajectory/start")
    assert status == 1 and "it is not engaged" in errors
    assert stack.calls == [True, False, "start"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("engage", "takes true or false"),
        ("engage off", "not one of"),
        ("trajectory/start false", "takes no value"),
        ("9lives", "not start with a digit"),
    ],
)
def test_a_doubtful_call_is_not_sent(stack, words, reason):
    status, _, errors = stack.ask("call", *words.split())
    assert status == 2 and reason in errors and not stack.calls


def test_another_namespace_is_not_reached(stack, run):
    status, _, errors = run("call", "engage", "true", "--wait", 0.2)
    assert status == 1 and "no node serves /engage" in errors and not stack.calls
    assert run("call", "engage", "true", "--namespace", "a b")[0] == 2


def test_parameters_change_together_or_not_at_all(stack):
    path = "{shape: circle, radius: 2}"
    assert stack.ask("set", "authority=limited", f"path={path}", "kp=2.5")[0] == 0
    assert stack.values() == ["limited", path, 2.5]
    for wrong, reason in [("authority=total", "no such"), ("autority=full", "mean 'authority'")]:
        status, _, errors = stack.ask("set", "kp=9.0", wrong)
        assert status == 2 and reason in errors and stack.values() == ["limited", path, 2.5]
    assert stack.ask("set", "path=")[0] == 0 and stack.values()[1] == ""
