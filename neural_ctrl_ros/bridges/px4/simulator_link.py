"""PX4's simulator link: sensors out and motor signals back, one step at a time, over TCP."""

import math
import select
import socket
from typing import Any

from neural_ctrl_ros.bridges.frames import swap_body
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.px4.plant import Plant
from neural_ctrl_ros.maths.rotations import rotate, unrotate
from neural_ctrl_ros.maths.vectors import Vec3
from neural_ctrl_ros.vehicles.motion import load_motion

# PX4's usual home, near Zurich, and its magnetic field: east, north and up, in gauss.
_LATITUDE, _LONGITUDE, _ALTITUDE = 47.397742, 8.545594, 488.0
_FIELD = Vec3(0.0128, 0.2155, -0.4310)
_METRES_A_DEGREE = 111_195.0
# Standard deviations. PX4 takes a sensor without noise for a stuck one.
_ACCELEROMETER, _GYRO, _COMPASS, _BAROMETER = 0.1, 0.005, 0.002, 0.1  # m/s², rad/s, gauss, m
_GPS_POSITION, _GPS_VELOCITY = 0.05, 0.03  # m, m/s
_IMU_FIELDS, _ALL_FIELDS = 0x3F, 0x1BFF
_COMPASS_STEPS, _GPS_STEPS = 5, 25


class SimulatorLink:
    def __init__(self, connection: socket.socket, plant: Plant) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection, self._plant, self._began = connection, plant, plant.time
        self._codec = mavlink.MAVLink(None, 1, 200)
        self._codec.robust_parsing = True

    def send_sensors(self, gps: bool) -> None:
        """The IMU's stamp is what moves PX4's clock."""
        plant = self._plant
        stamp = round((plant.time - self._began) * 1e6)
        data = self._gps(stamp).pack(self._codec) if gps and not plant.steps % _GPS_STEPS else b""
        self._connection.sendall(data + self._imu(stamp).pack(self._codec))

    def receive_motors(self, patience: float) -> bool:
        """Hand PX4's answer to the rotors. False if none came in that many seconds."""
        while select.select([self._connection], [], [], patience)[0]:
            data = self._connection.recv(65536)
            if not data:
                raise ConnectionResetError
            for message in reversed(self._codec.parse_buffer(data) or []):
                if message.get_type() == "HIL_ACTUATOR_CONTROLS":
                    self._plant.drive_rotors(message.controls)
                    return True
        return False

    def _imu(self, stamp: int) -> Any:
        plant, noise = self._plant, self._plant.rng.standard_normal(10)
        force = swap_body(plant.force + _ACCELEROMETER * noise[:3])
        rates = swap_body(plant.rates + _GYRO * noise[3:6])
        field, height, fields = (0.0, 0.0, 0.0), _ALTITUDE, _IMU_FIELDS
        if not plant.steps % _COMPASS_STEPS:
            motion, fields = load_motion(plant.truth), _ALL_FIELDS
            field = swap_body(_COMPASS * noise[6:9] + unrotate(motion.attitude, _FIELD))
            height += motion.position.z + _BAROMETER * noise[9]
        pressure = 1013.25 * (1 - 2.25577e-5 * height) ** 5.25588  # hPa, standard atmosphere
        return self._codec.hil_sensor_encode(
            stamp, *force, *rates, *field, pressure, 0.0, height, 20.0, fields
        )

    def _gps(self, stamp: int) -> Any:
        motion, noise = load_motion(self._plant.truth), self._plant.rng.standard_normal(6)
        east, north, up = motion.position + Vec3(*noise[:3]) * _GPS_POSITION
        speed = (rotate(motion.attitude, motion.velocity) + Vec3(*noise[3:]) * _GPS_VELOCITY) * 100
        east_degrees = east / _METRES_A_DEGREE / math.cos(math.radians(_LATITUDE))
        return self._codec.hil_gps_encode(
            time_usec=stamp,
            fix_type=3,
            lat=round((_LATITUDE + north / _METRES_A_DEGREE) * 1e7),
            lon=round((_LONGITUDE + east_degrees) * 1e7),
            alt=round((_ALTITUDE + up) * 1000),
            eph=30,
            epv=40,
            vel=round(math.hypot(speed.x, speed.y)),
            vn=round(speed.y),
            ve=round(speed.x),
            vd=round(-speed.z),
            cog=65535,
            satellites_visible=10,
        )
