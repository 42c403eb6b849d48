"""What the control step is made of, and what it remembers."""

from typing import NamedTuple

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.seat import Seat
from neural_ctrl_ros.loop.estimate import Estimate
from neural_ctrl_ros.loop.journal import Journal
from neural_ctrl_ros.loop.reference import Reference
from neural_ctrl_ros.maths.records import Array4, Record
from neural_ctrl_ros.safety.authority import Arbiter
from neural_ctrl_ros.safety.contact import Contact
from neural_ctrl_ros.safety.flight import Flight
from neural_ctrl_ros.safety.governor import Governor
from neural_ctrl_ros.safety.supervisor import Supervisor
from neural_ctrl_ros.vehicles.drive import Command, Drive
from neural_ctrl_ros.vehicles.motion import Setpoint, State


class LoopMemory(Record):
    odometry: State  # the input of `measure`
    command: Command  # the output
    shadow: Command  # what the law would have commanded
    target: Array4  # the pose that was asked for
    now: Situation
    estimate: Estimate
    governor: Governor
    supervisor: Supervisor
    arbiter: Arbiter
    contact: Contact
    flight: Flight
    journal: Journal
    axes: Array4  # 1 where controlled
    asked: Setpoint
    later: Setpoint
    refuge: Array4  # the pose kept in the hold mode
    jump: Array4
    noted_at: Array4  # for each fault that drops a message
    steps: int
    trouble: int  # the fault of the odometry that is going on, if any
    heard: bool
    running: bool
    engaged: bool
    twist_in_world: bool
    law_cut_short: bool


class Loop(NamedTuple):
    drive: Drive
    reference: Reference
    law: Seat
    baseline: Seat
    memory: LoopMemory
