"""Slips in an underwater vehicle's file."""

import pytest

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import shipped
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


def test_a_buoyancy_in_kilograms_is_refused(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text(shipped("vehicles")["bluerov2"].read_text().replace("114.8", "11.7"))
    with pytest.raises(InputError, match=r"mine\.yaml.*buoyancy is 11\.7.*newtons, such as 112\.8"):
        load_vehicle(file)
