"""The parameters of a simulated PX4 that is set up as the guide says."""

from typing import Annotated, Literal

from pydantic import StringConstraints

from neural_ctrl_ros.bridges.px4.plant import CURVATURE, Plant
from neural_ctrl_ros.bridges.px4.thrust import uncurved
from neural_ctrl_ros.support.settings import Settings, parameter

Positioning = Literal["motion_capture", "gps"]
Parameters = dict[str, float]  # an int stands for one of PX4's integer parameters

_FLIGHT: Parameters = {
    "COM_OF_LOSS_T": 0.3,
    "COM_OBL_RC_ACT": 5,
    "COM_RC_OVERRIDE": 3,
    "COM_RC_IN_MODE": 1,
    "MIS_TAKEOFF_ALT": 1.5,
}
_POSITIONING: dict[Positioning, Parameters] = {
    "motion_capture": {
        "EKF2_EV_CTRL": 11,
        "EKF2_HGT_REF": 3,
        "EKF2_GPS_CTRL": 0,
        "EKF2_MAG_TYPE": 5,
        "EKF2_EV_NOISE_MD": 1,
        "EKF2_EVP_NOISE": 0.01,
        "SYS_HAS_MAG": 0,
        "SYS_HAS_GPS": 0,
    },
    # PX4's zero may be a metre above the ground, and it must hover well clear of that.
    "gps": {"EKF2_EV_CTRL": 0, "EKF2_HGT_REF": 1, "MIS_TAKEOFF_ALT": 2.0},
}


class SetUp(Settings):
    """What a rehearsal's `changes` may hold besides changes to the scenario."""

    positioning: Positioning = parameter("motion_capture", "what PX4 takes its position from")
    px4: dict[Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9_]{0,15}$")], int | float] = (
        parameter({}, "PX4's parameters, over those of the guide")
    )


def parameters_for(plant: Plant, set_up: SetUp) -> Parameters:
    """The hover thrust is rounded, as a pilot would read it off a log."""
    hover = round(uncurved(plant.hover_share, CURVATURE) * 20) / 20
    return _FLIGHT | _POSITIONING[set_up.positioning] | {"MPC_THR_HOVER": hover} | set_up.px4


def airframe(plant: Plant) -> Parameters:
    """The rotors' places and outputs, for PX4's control allocation."""
    rotors, reaction = plant.vehicle.rotors, plant.vehicle.rotor_torque
    found: Parameters = {"CA_ROTOR_COUNT": len(rotors)}
    for i, rotor in enumerate(rotors):
        found[f"CA_ROTOR{i}_PX"], found[f"CA_ROTOR{i}_PY"] = rotor.position[0], -rotor.position[1]
        found[f"CA_ROTOR{i}_KM"] = reaction if rotor.spin == "ccw" else -reaction
        found[f"PWM_MAIN_FUNC{i + 1}"] = 101 + i
    return found
