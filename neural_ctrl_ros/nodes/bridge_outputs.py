"""Everything that a bridge node publishes."""

import math
import time
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float64MultiArray

from neural_ctrl_ros.bridges.bridge import Applied, Battery, Engagement, Notice, Output, State
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.nodes.conversions import (
    set_attitude_thrust,
    set_state,
    set_wrench,
    stamp_message,
)
from neural_ctrl_ros.nodes.wiring import LEASED, RELIABLE, deliver, message_class, publisher
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_CLOCK_STEP = 0.02  # s; a smaller difference between the two clocks is only the reading's


class BridgeOutputs:
    def __init__(self, node: Any, vehicle: Vehicle) -> None:
        self._node, self._vehicle, self._offset = node, vehicle, math.inf
        self._odometry = publisher(node, topics.ODOM, RELIABLE)
        self._engaged = publisher(node, topics.ENGAGED, LEASED)
        self._battery = publisher(node, topics.BATTERY, RELIABLE)
        self._thrusters = publisher(node, topics.APPLIED_THRUSTERS, RELIABLE)
        applied = (
            topics.APPLIED_ATTITUDE_THRUST if vehicle.takes_attitude else topics.APPLIED_WRENCH
        )
        self._applied = publisher(node, applied, RELIABLE)
        self._state, self._command = Odometry(child_frame_id="base_link"), message_class(applied)()
        self._state.header.frame_id = "odom"
        self._command.header.frame_id = "odom" if vehicle.takes_attitude else "base_link"

    def clock_offset(self) -> float:
        """ROS time less steady time."""
        before = time.monotonic()
        clock = self._node.get_clock()
        now = clock.now().nanoseconds / 1e9 if clock.ros_time_is_active else time.time()
        if not now - time.monotonic() - _CLOCK_STEP < self._offset < now - before + _CLOCK_STEP:
            self._offset = now - before
        return self._offset

    def publish(self, output: Output) -> None:
        match output:
            case State():
                self._state.header.stamp = self._stamp(output.stamp)
                set_state(self._state, list(map(float, output.values)))
                self._odometry.publish(self._state)
            case Applied():
                self._publish_applied(output)
            case Battery():
                self._publish_battery(output)
            case Engagement():
                self._engaged.publish(Bool(data=output.engaged))
            case Notice(alarming=True):
                self._node.get_logger().error(output.text)
            case Notice():
                self._node.get_logger().info(output.text)

    def deliver(self) -> None:
        deliver(self._engaged)

    def _publish_applied(self, applied: Applied) -> None:
        self._command.header.stamp = self._stamp(applied.stamp)
        values = list(map(float, applied.command))
        if self._vehicle.takes_attitude:
            set_attitude_thrust(self._command, values, self._vehicle.mass)
        else:
            set_wrench(self._command, values)
        self._applied.publish(self._command)
        if len(applied.thrusts) and self._thrusters.get_subscription_count():
            self._thrusters.publish(Float64MultiArray(data=list(map(float, applied.thrusts))))

    def _publish_battery(self, battery: Battery) -> None:
        message = BatteryState(
            voltage=battery.voltage, current=-battery.current, percentage=battery.remaining
        )
        message.header.stamp, message.present = self._stamp(battery.stamp), True
        message.temperature = message.charge = message.capacity = math.nan
        message.design_capacity = math.nan
        self._battery.publish(message)

    def _stamp(self, steady: float) -> Any:
        return stamp_message(max(steady + self.clock_offset(), 0.0))
