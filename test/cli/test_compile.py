"""numba says which entries it loads and saves, so these tests hold on a warm cache too."""

import json
import os
import re
from pathlib import Path

import pytest
from ros_graph import neural_ctrl

from neural_ctrl_ros.maths import compiler, kernels


def entries(*arguments):
    """Those that the command and its nodes used, those that they compiled, and all they said."""
    said = {"NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1"}
    result = neural_ctrl(*arguments, env=os.environ | said)
    assert result.returncode == 0, result.stderr
    found = re.findall(r"data (loaded from|saved to) '(.+?)'", result.stdout + result.stderr)
    return {file for _, file in found}, {file for how, file in found if how == "saved to"}, result


@pytest.mark.slow
def test_after_it_neither_a_stack_nor_the_commands_on_its_bag_compile(ros_domain, tmp_path):
    ready, _, result = entries("compile", "--vehicle", "bluerov2", "--json")
    assert {Path(file).parent for file in ready} == {Path(json.loads(result.stdout)["cache"])}
    dive = tmp_path / "dive"
    for command in (
        ("up", "sim", "duration:=13", "namespace:=compiled", f"out:={dive}"),
        ("replay", dive, "--set", "authority=shadow"),
        ("replay", dive, "--closed-loop", "--model", dive / "model.npz"),
    ):
        used, compiled, _ = entries(*command)
        assert used and used <= ready and not compiled, command


@pytest.mark.slow
def test_the_vehicles_own_parts_cover_a_trainer_that_compiles_in_its_first_round():
    law = ("--vehicle", "bluerov2", "--controller", "imaginary_world")
    ready, _, _ = entries("compile", *law, "--only", "loop,learner")
    used, _, _ = entries("sim", "rov_helix", *law, "--duration", 20)
    assert any("._fit_" in file for file in used)
    assert all(re.search(r"\.(run_to|pack)_", file) for file in used - ready)


def test_it_fails_if_nothing_can_be_kept(run, monkeypatch):
    monkeypatch.setattr(compiler, "cache_folder", lambda: None)
    monkeypatch.setattr(kernels, "_entries", {})
    monkeypatch.setattr(compiler, "_loaded", {})
    status, output, errors = run("compile", "--vehicle", "bluerov2")
    assert (status, output) == (1, "") and "NUMBA_CACHE_DIR" in errors
