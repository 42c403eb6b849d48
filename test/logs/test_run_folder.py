from pathlib import Path

import numpy as np
import pytest
import yaml

from neural_ctrl_ros.logs.run_folder import create_run_folder, describe_run
from neural_ctrl_ros.support.errors import InputError


def test_only_a_new_or_empty_folder_is_taken(tmp_path):
    folder = create_run_folder(tmp_path / "runs" / "one")
    assert create_run_folder(folder) == folder
    (folder / "notes").write_text("mine")
    for path in (folder, folder / "notes", folder / "notes" / "below"):
        with pytest.raises(InputError, match="folder"):
            create_run_folder(path)
    assert (folder / "notes").read_text() == "mine"


def test_the_description_is_plain_yaml_with_the_versions(tmp_path):
    description = {"file": Path("a.yaml"), "gain": np.float64(2), "drawn": np.ones(2), "at": (1, 2)}
    describe_run(tmp_path, description)
    content = yaml.safe_load((tmp_path / "run.yaml").read_text())
    versions = content.pop("versions")
    assert content == {"file": "a.yaml", "gain": 2.0, "drawn": [1.0, 1.0], "at": [1, 2]}
    assert versions["numpy"] == np.__version__
    assert set(versions) == {"neural_ctrl_ros", "python", "numpy", "numba"}
