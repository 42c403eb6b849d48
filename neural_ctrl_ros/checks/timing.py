"""Rate, gaps, clocks and latency of the odometry."""

import numpy as np

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.checks.odometry import Heard, Needs
from neural_ctrl_ros.logs.passes import passes

_LEAST_RATE, _LEAST_RATE_IN_AIR, _MOST_RATE = 5.0, 30.0, 1000.0  # Hz
_RATE_SLACK = 0.05
_DISORDER = 0.01  # share of messages that may be repeated or overtaken
_AHEAD = 0.01  # s; stamps further in the future show clocks that are not synchronised
_OTHER_CLOCK = 60.0  # s
_DRIFT, _JITTER = 0.05, 0.1  # share of the time that passed, and s


def check_rate(heard: Heard, needs: Needs) -> Check:
    times = heard.states.times
    steps = np.diff(times)
    rate = 1 / steps[steps <= max(needs.settings.supervisor.max_gap, np.median(steps))].mean()
    least = _LEAST_RATE_IN_AIR if needs.flies else _LEAST_RATE
    detail = f"{rate:.4g} Hz over {times[-1] - times[0]:.1f} s"
    if rate < least * (1 - _RATE_SLACK):
        return Check("rate", False, f"{detail}: raise it to {least:g} Hz or more", True)
    if rate > _MOST_RATE * (1 + _RATE_SLACK):
        return Check("rate", False, f"{detail}: lower it to {_MOST_RATE:g} Hz or less", True)
    return Check("rate", True, detail, True)


def check_gaps(heard: Heard, needs: Needs) -> Check:
    times, limit = heard.states.times, needs.settings.supervisor.max_gap
    steps = np.diff(times)
    gaps = steps - np.median(steps)
    worst, long = int(gaps.argmax()), int((gaps > limit).sum())
    if heard.silence - np.median(steps) > limit:
        return Check("gaps", False, f"the odometry stopped {heard.silence:.1f} s ago", True)
    if not long:
        return Check("gaps", True, f"at most {steps[worst] * 1e3:.0f} ms between stamps", True)
    return Check(
        "gaps",
        False,
        f"{long} longer than supervisor.max_gap, {limit:g} s; the longest is {steps[worst]:.2f} s, "
        f"{times[worst] - times[0]:.1f} s in: look at the link and the estimator's load",
        True,
    )


def check_clocks(heard: Heard) -> Check:
    problem, critical = _stamp_problem(heard), True
    if not problem and heard.received is not None:
        offset = float(np.median(heard.received - heard.stamps))
        if not -_AHEAD <= offset <= _OTHER_CLOCK:
            critical = False
            problem = (
                f"the stamps are {abs(offset):.6g} s {'behind' if offset > 0 else 'ahead of'} the "
                "nodes' clock, so late odometry goes unnoticed: synchronise the clocks, or set "
                "use_sim_time alike everywhere"
            )
    fine = "the stamps rise" + ("" if heard.received is None else ", on the nodes' clock")
    return Check("clocks", not problem, problem or fine, critical)


def check_latency(heard: Heard, needs: Needs) -> Check:
    if heard.received is None:
        return Check("latency", True, "not tested: no times of arrival", False)
    usual, worst = np.percentile(heard.received - heard.stamps, (50, 99))
    if not -_AHEAD <= usual <= _OTHER_CLOCK:
        return Check("latency", True, "not tested: the stamps are on another clock", False)
    detail = f"{usual * 1e3:.1f} ms from stamp to arrival, and 99 % within {worst * 1e3:.1f} ms"
    limit = needs.settings.supervisor.max_age
    if worst > limit:
        fix = f"the controller drops what is older than supervisor.max_age, {limit:g} s"
        return Check("latency", False, f"{detail}: {fix}", True)
    if needs.vehicle and usual > needs.vehicle.delay:
        fix = f"raise the vehicle file's delay, {needs.vehicle.delay:g} s, which includes it"
        return Check("latency", False, f"{detail}: {fix}", False)
    return Check("latency", True, detail, True)


def _stamp_problem(heard: Heard) -> str:
    stamps = heard.stamps
    if (stamps == stamps[0]).all():
        return f"every stamp is {stamps[0]:.12g}: stamp each message with the time it was measured"
    found = passes(stamps)
    if len(found) > 1:
        return (
            f"time goes back, making {len(found)} passes: look for a reset, or a second publisher"
        )
    rows = found[0]
    if (dropped := len(stamps) - len(rows)) > _DISORDER * len(stamps):
        return (
            f"{dropped} of {len(stamps)} stamps repeat or come out of order, and those messages "
            "are dropped: publish each measurement once"
        )
    if heard.received is None:
        return ""
    stamped, passed = np.ptp(stamps[rows]), np.ptp(heard.received[rows])
    if abs(stamped - passed) > _DRIFT * passed + _JITTER:
        return (
            f"the stamps advance by {stamped:.3g} s while {passed:.3g} s pass: check their unit, "
            "or publish /clock and set use_sim_time"
        )
    return ""
