"""Fast DDS without its shared memory.

A process that is killed while it writes there leaves a lock or a queue broken. The others then
stall for a second, and may never hear the process that replaces it. UDP shares no state.
"""

import os
import socket
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from neural_ctrl_ros.stacks.processes import claim_name
from neural_ctrl_ros.support.errors import RunError
from neural_ctrl_ros.support.files import CONFIG

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_PROFILE_NAMES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # in 2.x; 3.x
_OWN_FILES = (Path("DEFAULT_FASTRTPS_PROFILES.xml"), Path("DEFAULT_FASTDDS_PROFILES.xml"))
_RANGES = ("LOCALHOST", "SUBNET")
_PROFILES = CONFIG / "fastdds"
_SPARE_DOMAINS = range(99, 59, -1)
_OWN_SETUP = (  # whoever sets one of these has chosen a transport
    *_PROFILE_NAMES,
    "FASTDDS_BUILTIN_TRANSPORTS",
    "ROS_DISCOVERY_SERVER",
    "ROS_STATIC_PEERS",
)


def choose_transport() -> None:
    """Call it before ROS starts. Child processes inherit the choice."""
    reach = os.environ.setdefault(_RANGE, "LOCALHOST")
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        return  # rcl then ignores the range
    for name in _PROFILE_NAMES:
        if Path(os.environ.get(name, "")).parent == _PROFILES and reach in _RANGES:
            del os.environ[name]  # inherited, and the range was set anew
    if (
        reach in _RANGES
        and not any(map(os.environ.get, _OWN_SETUP))
        and not any(map(Path.exists, _OWN_FILES))
        and get_rmw_implementation_identifier().startswith("rmw_fastrtps")
    ):
        profile = _PROFILES / f"{reach.lower()}.xml"
        profile.read_bytes()  # Fast DDS would go on without it, and open to the network
        os.environ.update(dict.fromkeys(_PROFILE_NAMES, str(profile)))
        if reach == "LOCALHOST":  # for which rmw adds shared memory to any profile
            os.environ[_RANGE] = "SYSTEM_DEFAULT"


def claim_domain() -> socket.socket:
    """Move this process and its children to loopback, and to a domain that no other has claimed."""
    for domain in _SPARE_DOMAINS:
        if claim := claim_name(str(domain)):
            for name in _OWN_SETUP:
                os.environ.pop(name, None)
            os.environ.update({"ROS_DOMAIN_ID": str(domain), _RANGE: "LOCALHOST"})
            return claim
    raise RunError("every spare ROS domain on this computer is taken")
