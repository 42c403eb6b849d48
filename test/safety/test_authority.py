from itertools import permutations

import numpy as np
import pytest
from marine_rig import NOISELESS, Rig, largest_excursion
from numpy.testing import assert_allclose

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.vehicles.motion import state_at

WORLD = NOISELESS | {"water.current": 0.3}


def test_in_shadow_the_baseline_alone_drives_while_the_law_learns():
    shadow, baseline = Rig("dncs", {"authority": "shadow"}, WORLD), Rig("pid", {}, WORLD)
    assert_allclose(shadow.run(20)[1], baseline.run(20)[1])
    assert np.abs(shadow.loop.command).max() > 1
    assert 0 < np.abs(shadow.loop.shadow - shadow.loop.command).max() < 1


def test_a_limited_law_stays_within_its_allowance_of_the_baseline():
    loops = [
        ControlLoop("bluerov2", "pid", {"authority": authority, "position.kp": 50})
        for authority in ("shadow", "limited", "full")
    ]
    for step in range(25):
        for loop in loops:
            loop.step(1 + step * 0.02, state_at(0.05 * (step > 0), 0, -5))
    baseline, limited, full = (loop.command[0] / (11.5 + 5.5) for loop in loops)
    assert full < limited < baseline < 0
    assert_allclose(baseline - limited, loops[1].settings.limited.acceleration, rtol=1e-6)


@pytest.mark.parametrize("controller", ["pid", "pid_dob", "dncs"])
@pytest.mark.parametrize(("first", "second"), list(permutations(("shadow", "limited", "full"), 2)))
def test_authority_changes_without_a_bump(controller, first, second):
    rig = Rig(controller, {"authority": first}, WORLD, "bluerov2_heavy")
    _, before = rig.run(20)
    rig.loop.set_parameters({"authority": second})
    states, after = rig.run(5)
    assert np.abs(before[-1]).max() > 10 and not rig.faults()
    assert np.abs(np.diff([before[-1], *after], axis=0)).max() < 0.5
    assert largest_excursion(states, (0, 0, -5)) < 0.04


def test_a_change_of_gains_under_a_large_error_is_faded_in():
    rig = Rig("pid", {"contact.max_push": 100}, world=NOISELESS)
    rig.loop.go_to((0.2, 0, -5, 0))
    _, before = rig.run(2, each=rig.snag())
    rig.loop.set_parameters({"position.kp": 25})
    _, after = rig.run(1, each=rig.snag())
    assert after[0, 0] - before[-1, 0] < 0.15 * (after[-1, 0] - before[-1, 0])
