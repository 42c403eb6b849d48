"""A vehicle that pushes against something that does not give: a snag, the bottom, its own gripper.

To any integrator, observer or learner that is a disturbance which grows with the thrust, and the
thrust wound up against it is a lunge at release. So a load that has grown past the usual while the
vehicle stands still along it *blocks* that direction. There the vehicle gets its earlier trim and a
light push, until it moves. That is also the test: if the load was real, it moves at once.

Vectors have the four axes, with yaw as an arc at `YAW_LEVER`.
"""

import math
from typing import Annotated

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.maths.filters import blend, complement
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.rotations import from_yaw, rotate, wrap
from neural_ctrl_ros.maths.vectors import Vec3, clip, fill, load, store
from neural_ctrl_ros.safety.supervisor import YAW_LEVER
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.motion import POSE, VELOCITY, YAW

_LOAD_BANDWIDTH, _VELOCITY_BANDWIDTH, _SWELL_BANDWIDTH = 4.0, 6.0, 1.0  # rad/s
_TRIM_TIME, _STILL_TRIM_TIME, _ROUGHNESS_TIME = 3.0, 60.0, 20.0  # s
_ROUGHNESS_MARGIN = 3.0  # deviations of the load, added to `max_push`
_QUICKEST, _SLOWEST = 0.2, 5.0  # s to be convinced
_CONVINCING_ERROR = 1.7  # s at the still speed
_SLACK, _SLIDE = 1.0, 10.0  # likewise: play along the blocked directions, and travel across them
_FULL_PUSH = 3.0  # likewise: the distance from the reference at which the push is whole
_WISH_TIME = 1.0  # s
_STRAIGHT = 0.6  # of its speed, against the push
_WARY_TIME = 4.0  # s after it was freed
_PROVEN = 1.0  # s; under water, a shorter block is as often a weak thruster's doing
_LEFT_BEHIND = 0.7  # s at the present speed
_ASTRAY = 7.0  # s at the still speed: further than gusts take a quadrotor
_OBLIQUE, _WARY_OBLIQUE = 0.2, 0.4  # rad by which a blocked direction may be wrong
_LANDING_DEPTH, _LANDING_REACH = 0.05, 0.5  # m
_LIGHT, _ROUGH = 0.4, 0.55  # of `max_push`: a push, and a deviation of the load


class Yielding(Settings):
    max_push: float = parameter(
        0.8, "extra demand against something that does not give", "m/s²", (0.05, 100)
    )
    still_speed: float = parameter(0.03, "speed that counts as not giving", "m/s", (0.001, 10))


class Contact(Record):
    settings: Yielding
    flying: bool  # the ground is then met by a landing, and the heading is the autopilot's
    ground: float  # the z below which such a vehicle may be standing
    age: float
    load: Array4  # the disturbance, over a fraction of a second
    swell: Array4  # over a second
    trim: Array4  # over long, and not along the blocked directions
    roughness: float  # variance of the load about the swell
    calm_for: float  # s since it was last blocked
    blocked_for: float
    wary_for: float  # s for which it is expected to stick again
    velocity: Array4
    least: float  # of the excess over the trim, since it stood still
    suspicion: float
    since: float  # when the excess last was small
    away_for: float  # s for which the asked pose has been out of reach
    count: int  # of blocked directions
    projector: Annotated[Array, 4, 4]  # onto them
    normal: Array4  # the first of them, the way that it pushed
    anchor: Array4  # the pose at which it stuck
    travel: Array4  # from there
    nothing: Array4
    excess: Array4  # this and the rest are scratch
    part: Array4


@kernel
def restart_contact(contact: Contact, now: Situation) -> None:
    fill(now.disturbance, 0.0)
    fill(contact.trim, 0.0)
    contact.age, contact.calm_for, contact.wary_for = 0.0, math.inf, 0.0
    contact.roughness = contact.settings.max_push**2  # until the surroundings are known
    resume_contact(contact, now)


@kernel
def resume_contact(contact: Contact, now: Situation) -> None:
    """Keep the trim, and bring the disturbance back near it: the rest may be a contact's."""
    c = contact
    for axis in range(4):
        c.excess[axis] = now.disturbance[axis] * _arm(axis) - c.trim[axis]
    kept = min(c.settings.max_push / (_length(c.excess) + 1e-9), 1.0)
    for axis in range(4):
        c.load[axis] = c.swell[axis] = c.trim[axis] + kept * c.excess[axis]
        now.disturbance[axis] = c.load[axis] / _arm(axis)
        c.velocity[axis] = now.velocity[axis] * _arm(axis)
    c.since = now.time
    unblock(c)


@kernel
def turn_contact(contact: Contact, angle: float) -> None:
    """Into the frame of an estimate whose heading has jumped."""
    q, c = from_yaw(angle), contact
    for vector in (c.load, c.swell, c.trim, c.velocity, c.travel, c.normal):
        store(vector, 0, rotate(q, load(vector, 0)))
    for i in range(4):
        store(c.projector[i], 0, rotate(q, load(c.projector[i], 0)))
    for j in range(4):
        column = rotate(q, Vec3(c.projector[0, j], c.projector[1, j], 0.0))
        c.projector[0, j], c.projector[1, j] = column.x, column.y


@kernel
def unblock(contact: Contact) -> None:
    contact.count, contact.suspicion, contact.away_for = 0, 0.0, 0.0
    for axis in range(4):
        fill(contact.projector[axis], 0.0)


@kernel
def sticks(
    contact: Contact, now: Situation, asked: Array, pose: Array, axes: Array, saturated: bool
) -> bool:
    """One step of watching. True when one more direction has just been blocked."""
    c, excess = contact, contact.excess
    _filter(c, now, axes)
    size = _find_excess(c, axes)
    speed = error = 0.0  # along the excess
    for axis in range(4):
        speed += c.velocity[axis] * excess[axis] / size
        error += now.error[axis] * _arm(axis) * excess[axis] / size
    slow = c.settings.still_speed
    pace = _length(c.velocity)
    sliding = _WARY_OBLIQUE * pace if c.wary_for > 0 else min(_OBLIQUE * pace, 2 * slow)
    still = abs(speed) < slow + sliding
    lagging = (max(error, 0.0) / (_CONVINCING_ERROR * slow)) ** 2
    _follow_trim(c, lagging * still, now.dt)
    if size < _LIGHT * c.settings.max_push and not c.count:
        c.since = now.time
    c.least = min(c.least, size) if still else size

    over = _overload(c, size, error, saturated)
    # A law that holds still in waves looks the same, until the crest has passed.
    doubt = 1.0 if c.flying else 1 + c.roughness / (_ROUGH * c.settings.max_push) ** 2
    haste = min(1 / _SLOWEST + (2 * over**2 + lagging / _QUICKEST) / doubt, 1 / _QUICKEST)
    suspect = still and over > 0 and not _is_landing(c, asked[POSE], pose)
    c.suspicion = c.suspicion + haste * now.dt if suspect else 0.0
    if c.suspicion < 1:
        return False
    _block(c, pose, size)
    return True


@kernel
def comes_free(contact: Contact, now: Situation, asked: Array, pose: Array, axes: Array) -> bool:
    """Whether a blocked vehicle moves again, or is asked away from what blocks it."""
    c, still = contact, contact.settings.still_speed
    _find_wish(c, asked, pose)
    towards = advance = borne = 0.0
    for axis in range(4):
        advance += c.velocity[axis] * c.normal[axis]
        borne += (c.trim[axis] - c.load[axis]) * c.normal[axis]
        towards += c.excess[axis] * c.normal[axis]
        moved = _gap(pose, c.anchor, axis) * axes[axis]
        c.travel[axis] = complement(c.travel[axis], moved, c.velocity[axis], 0.5, now.dt)
    # A taut tether frees it each time that it slides. Only a real load drives it straight back.
    if -advance > max(_length(c.velocity) * _STRAIGHT, still / 2):
        c.wary_for = 0.0
    elif c.flying or c.blocked_for > _PROVEN:
        c.wary_for = _WARY_TIME
    _project(c, c.travel, c.part)
    away = -towards if borne < c.settings.max_push else 0.0  # or the law would take up that push
    if max(_length(c.part), away) > _SLACK * still or _length(c.travel) > _SLIDE * still:
        return True
    _project(c, c.velocity, c.part)
    moves = _length(c.part) > 2 * still + _OBLIQUE * _length(c.velocity)
    return moves or _is_landing(c, asked[POSE], pose)


@kernel
def replace_blocked(contact: Contact, values: Array, others: Array) -> None:
    """Along the blocked directions, give `values` those of `others`. Both in the axes' units."""
    for axis in range(4):
        contact.excess[axis] = (others[axis] - values[axis]) * _arm(axis)
    _project(contact, contact.excess, contact.part)
    for axis in range(4):
        values[axis] += contact.part[axis] / _arm(axis)


@kernel
def keep_trim(contact: Contact, disturbance: Array) -> None:
    """Along the blocked directions, the disturbance is taken to be what it was before."""
    write_trim(contact, contact.part)
    replace_blocked(contact, disturbance, contact.part)


@kernel
def write_trim(contact: Contact, disturbance: Array) -> None:
    for axis in range(4):
        disturbance[axis] = contact.trim[axis] / _arm(axis)


@kernel
def add_push(contact: Contact, asked: Array, pose: Array, demand: Array) -> None:
    """Lean towards the asked pose, so that the vehicle moves once it can."""
    c, settings = contact, contact.settings
    _find_wish(c, asked, pose)
    _project(c, c.excess, c.part)
    distance = _length(c.part) + 1e-9
    push = _LIGHT * settings.max_push * min(distance / (_FULL_PUSH * settings.still_speed), 1.0)
    for axis in range(4):
        demand[axis] += push * c.part[axis] / distance / _arm(axis)


@kernel
def _find_wish(c: Contact, asked: Array, pose: Array) -> None:
    """Write the way to the reference as the excess. A joystick's shows only in its velocity."""
    reach = _FULL_PUSH * c.settings.still_speed
    for axis in range(4):
        lead = clip(asked[VELOCITY, axis] * _arm(axis) * _WISH_TIME, reach)
        c.excess[axis] = _gap(asked[POSE], pose, axis) + lead


@kernel
def _gap(pose: Array, origin: Array, axis: int) -> float:
    gap = pose[axis] - origin[axis]
    return float(wrap(gap) * YAW_LEVER if axis == YAW else gap)


@kernel
def _find_excess(c: Contact, axes: Array) -> float:
    """Write the push beyond the trim, in the directions that are still free. Returns its size."""
    for axis in range(4):
        c.excess[axis] = (c.trim[axis] - c.load[axis]) * axes[axis]
    _project(c, c.excess, c.part)
    for axis in range(4):
        c.excess[axis] -= c.part[axis]
    return _length(c.excess) + 1e-9


@kernel
def _follow_trim(c: Contact, lagging: float, dt: float) -> None:
    """The trim is a load that the vehicle bears without falling behind."""
    doubtful = _is_at_rest(c) or (c.calm_for < _TRIM_TIME and not c.count)
    rate = 1 / (_STILL_TRIM_TIME if doubtful else _TRIM_TIME * (1 + lagging))
    share = blend(1 / (c.age + 0.3) if c.age < _TRIM_TIME else rate, dt)
    for axis in range(4):
        c.trim[axis] -= share * c.excess[axis]


@kernel
def _overload(c: Contact, size: float, error: float, saturated: bool) -> float:
    """The share by which the excess is past what is allowed; zero if it is not a contact's."""
    settings, at_rest = c.settings, _is_at_rest(c)
    light = _LIGHT * settings.max_push
    grew = size - c.least > light or saturated  # a payload or a current does not, as thrust rises
    again = c.wary_for > 0 and not c.count
    astray = c.flying and (again or error > _ASTRAY * settings.still_speed)
    # Under water, a load from the side of a moving vehicle is as often an error in its drag.
    behind = at_rest or astray or error > _LEFT_BEHIND * _length(c.velocity)
    if not ((grew and behind) or again):
        return 0.0
    if c.count:
        return size / light - 1
    waves = 0.0 if astray else _ROUGHNESS_MARGIN * math.sqrt(c.roughness)
    return size / ((light if saturated and at_rest else settings.max_push) + waves) - 1


@kernel
def _block(c: Contact, pose: Array, size: float) -> None:
    for i in range(4):
        if not c.count:
            c.anchor[i], c.travel[i], c.normal[i] = pose[i], 0.0, c.excess[i] / size
        for j in range(4):
            c.projector[i, j] += c.excess[i] * c.excess[j] / size**2
    c.count, c.suspicion = c.count + 1, 0.0


@kernel
def _is_at_rest(contact: Contact) -> bool:
    return _length(contact.velocity) < 2 * contact.settings.still_speed


@kernel
def _is_landing(contact: Contact, asked: Array, pose: Array) -> bool:
    near = math.hypot(asked[0] - pose[0], asked[1] - pose[1]) < _LANDING_REACH
    low = pose[2] < contact.ground
    return (
        contact.flying
        and (near or low)
        and asked[2] < pose[2] - _LANDING_DEPTH
        and _is_at_rest(contact)
    )


@kernel
def _filter(c: Contact, now: Situation, axes: Array) -> None:
    c.age, c.wary_for = c.age + now.dt, c.wary_for - now.dt
    variation = 0.0
    for axis in range(3 if c.flying else 4):
        scale = _arm(axis) * axes[axis]
        felt, velocity = now.unexplained[axis] * scale, now.velocity[axis] * scale
        c.load[axis] += blend(_LOAD_BANDWIDTH, now.dt) * (felt - c.load[axis])
        c.swell[axis] += blend(_SWELL_BANDWIDTH, now.dt) * (c.load[axis] - c.swell[axis])
        c.velocity[axis] += blend(_VELOCITY_BANDWIDTH, now.dt) * (velocity - c.velocity[axis])
        variation += (c.load[axis] - c.swell[axis]) ** 2
    sample = min(variation, 4 * c.roughness + (0.2 * c.settings.max_push) ** 2)  # a snag is none
    share = blend(max(1 / _ROUGHNESS_TIME, 2 / (c.age + 2)), now.dt)
    c.calm_for = 0.0 if c.count else c.calm_for + now.dt
    c.blocked_for = c.blocked_for + now.dt if c.count else 0.0
    if c.calm_for > _TRIM_TIME:
        c.roughness += share * (sample - c.roughness)


@kernel
def _project(contact: Contact, vector: Array, out: Array) -> None:
    for i in range(4):
        out[i] = 0.0
        for j in range(4):
            out[i] += contact.projector[i, j] * vector[j]


@kernel
def _length(v: Array) -> float:
    return math.sqrt(v[0] ** 2 + v[1] ** 2 + v[2] ** 2 + v[3] ** 2)


@kernel
def _arm(axis: int) -> float:
    return YAW_LEVER if axis == YAW else 1.0
