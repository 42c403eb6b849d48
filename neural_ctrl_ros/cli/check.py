"""`neural-ctrl check`"""

from dataclasses import fields
from pathlib import Path

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.cli.output import has_ros, print_json, print_table, progress_bar
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.stacks.stack import StackArguments
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.settings import validated
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_LIVE_OPTIONS = ("namespace", "vehicle", "twist_frame")
_LONGEST = 600.0  # s


def run_check(
    log: Path | None, options: LogOptions, duration: float, wait: float, as_json: bool
) -> None:
    if log:
        from neural_ctrl_ros.checks.log import check_log

        checks = check_log(log, options)
    else:
        checks = _check_live(options, duration, wait)
    if as_json:
        print_json([check._asdict() for check in checks])
    else:
        rows = [(check.check, _verdict(check), check.detail) for check in checks]
        print_table("", ("check", "result", "detail"), rows)
    if failed := [check.check for check in checks if not check.ok]:
        raise RunError(f"{len(failed)} of {len(checks)} checks failed: {', '.join(failed)}")


def _check_live(options: LogOptions, duration: float, wait: float) -> list[Check]:
    for field in fields(options):
        if field.name not in _LIVE_OPTIONS and getattr(options, field.name) != field.default:
            flag = field.name.removesuffix("_number").replace("_", "-")
            raise InputError(f"--{flag} is for a log: name one, or leave the option out")
    for flag, seconds in (("duration", duration), ("wait", wait)):
        if not 1 <= seconds <= _LONGEST:
            raise InputError(f"--{flag} is {seconds:g}: give 1 to {_LONGEST:g} seconds")
    namespace = validated(StackArguments, {"namespace": options.namespace or ""}, "check").namespace
    vehicle = load_vehicle(options.vehicle) if options.vehicle else None
    if not has_ros():
        raise RunError("rclpy is missing: source ROS 2 to check a live graph, or name a log")
    from neural_ctrl_ros.nodes.live_check import check_live

    with progress_bar() as bar:
        task = bar.add_task(f"listening to /{namespace}", total=1)
        return check_live(
            namespace,
            vehicle,
            options.twist_frame,
            duration,
            wait,
            lambda share: bar.update(task, completed=share),
        )


def _verdict(check: Check) -> str:
    if check.ok:
        return "-" if check.detail.startswith("not tested") else "ok"
    return "FAILED" if check.critical else "warning"
