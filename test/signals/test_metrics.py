import numpy as np
from numpy.testing import assert_allclose

from neural_ctrl_ros.signals.log import Event, Log, Series, no_samples
from neural_ctrl_ros.signals.metrics import metrics
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import state_at


def test_the_figures_of_a_run_with_planted_errors():
    vehicle, t = load_vehicle("bluerov2"), 0.02 * np.arange(1, 6001)
    states = np.tile(state_at(0, 0, -5, 3.1), (len(t), 1))
    asked = np.where(t[:, None] < 30.01, (1, 0, -5, 0), (0.03, 0.04, -5, -3.1))
    commands = np.zeros((len(t), 11))
    commands[:, 2] = 2 * (-1) ** np.arange(len(t))  # 1 N on each of two thrusters
    events = [Event(1, 1, kind, "") for kind in ("fallback", "odometry", "stop")]
    log = Log(vehicle, "", Series(t, states), Series(t, commands), Series(t, asked), events=events)
    figures, allocation = metrics(log), vehicle.allocation()
    span = allocation.highest - allocation.lowest
    expected = {
        "rms_position_m": 0.05,
        "max_position_m": 0.05,
        "rms_heading_rad": 2 * np.pi - 6.2,
        "rms_position_start_m": 1,
        "jitter": 4 / span,
        "effort": 1 / span,
        "fallbacks": 2,
        "simulated_s": 120,
    }
    assert_allclose([figures[name] for name in expected], list(expected.values()))


def test_no_error_is_made_up_in_a_gap_of_the_state():
    t = 0.1 * np.arange(400)
    asked = np.column_stack([np.sin(t), 0 * t, 0 * t, 0 * t])
    seen = (t < 25) | (t > 30)
    states = Series(t[seen], np.array([state_at(*pose) for pose in asked[seen]]))
    assert metrics(Log(None, "", states, no_samples(11), Series(t, asked)))["max_position_m"] < 0.01
