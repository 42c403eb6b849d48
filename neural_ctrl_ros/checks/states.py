"""What the odometry says: its frames, its quaternions, and whether the estimate is alive."""

import re

import numpy as np

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.checks.odometry import Heard, Needs
from neural_ctrl_ros.signals.attitudes import turns_between, unit

_PARTS = {
    "x and y": [0, 1],
    "z": [2],
    "attitude": [3, 4, 5, 6],
    "horizontal velocity": [7, 8],
    "vertical velocity": [9],
    "rates": [10, 11, 12],
}
_HORIZONTAL = ("x and y", "horizontal velocity")
_UNIT_TOLERANCE = 0.01
_FROZEN_TIME, _MOVING = 1.0, 0.05  # s, and m/s or rad/s
_OTHER_CONVENTION = re.compile(r"(^|[_/])(ned|frd|optical)($|_)", re.IGNORECASE)


def check_frames(heard: Heard) -> Check:
    named = "; ".join(f"'{world}' to '{body}'" for world, body in sorted(heard.frames))
    _, x, y, _ = unit(heard.states.values[:, 3:7]).T
    upright = (1 - 2 * (x * x + y * y))[np.isfinite(x)]
    if len(heard.frames) > 1:
        problem = f"they change ({named}): let one estimator publish"
    elif any(_OTHER_CONVENTION.search(name) for pair in heard.frames for name in pair):
        problem = f"{named}: convert to east-north-up and forward-left-up"
    elif len(upright) and np.median(upright) < 0.2:
        tilt = np.degrees(np.arccos(max(np.median(upright), -1)))
        problem = (
            f"the vehicle is mostly tilted by {tilt:.0f}°: z must be up in the world and in the "
            "body, and the quaternion's w in its place"
        )
    else:
        return Check("frames", True, f"{named}, upright" if named else "upright", True)
    return Check("frames", False, problem, True)


def check_quaternions(heard: Heard) -> Check:
    lengths = np.linalg.norm(heard.states.values[:, 3:7], axis=1)
    errors = np.abs(lengths[np.isfinite(lengths)] - 1)
    if not len(errors):
        return Check("quaternions", True, "not tested: there are none", True)
    if bad := int((errors > _UNIT_TOLERANCE).sum()):
        detail = f"{bad} of {len(errors)} are not of unit length, by up to {errors.max():.3g}"
        return Check("quaternions", False, f"{detail}: fill in all four, and normalise", True)
    return Check("quaternions", True, "of unit length", True)


def check_estimate(heard: Heard, needs: Needs) -> Check:
    times, states = heard.states.times, heard.states.values
    lacking = {
        part: count
        for part, columns in _PARTS.items()
        if (count := int((~np.isfinite(states[:, columns])).any(axis=1).sum()))
        and (needs.horizontal or part not in _HORIZONTAL)
    }
    if lacking:
        only_horizontal = set(lacking) <= set(_HORIZONTAL) and not needs.flies
        fix = "without a position sensor, set axes:=z,yaw" if only_horizontal else "fix its source"
        parts = ", ".join(f"{part} in {count}" for part, count in lacking.items())
        return Check("estimate", False, f"of {len(times)} samples, it lacks {parts}: {fix}", True)

    states = np.nan_to_num(states, posinf=0, neginf=0)
    if not needs.horizontal:
        states[:, [0, 1, 7, 8]] = 0.0
    speed, rate = (np.linalg.norm(states[:, i : i + 3], axis=1) for i in (7, 10))
    stuck = (np.diff(states[:, :7], axis=0) == 0).all(axis=1) & (speed + rate > _MOVING)[1:]
    edges = np.flatnonzero(np.diff(stuck, prepend=False, append=False))
    if (frozen := (times[edges[1::2]] - times[edges[::2]]).max(initial=0)) > _FROZEN_TIME:
        detail = f"the pose is frozen for {frozen:.1f} s while the twist says that it moves"
        return Check("estimate", False, f"{detail}: has its sensor lost track?", True)

    limits, dt = needs.settings.supervisor, np.diff(times)
    steps = np.linalg.norm(np.diff(states[:, :3], axis=0), axis=1)
    steps -= np.maximum(speed[1:], speed[:-1]) * dt
    turns = np.linalg.norm(turns_between(states[:-1, 3:7], states[1:, 3:7]), axis=1)
    turns -= np.maximum(rate[1:], rate[:-1]) * dt
    jumps = ((steps > limits.max_jump) | (turns > limits.max_heading_jump)) & (dt <= limits.max_gap)
    if jumps.any():
        detail = (
            f"it jumps at {jumps.sum()} of {len(dt)} steps, by up to "
            f"{max(steps[jumps].max(), 0):.2f} m and "
            f"{np.degrees(np.nan_to_num(turns[jumps]).max(initial=0)):.0f}°, the first "
            f"{times[jumps.argmax()] - times[0]:.1f} s in: the reference moves with each"
        )
        return Check("estimate", False, detail, False)
    return Check("estimate", True, "finite, without a jump or a freeze", True)
