"""What an install holds: the wheel is built from the source archive, as pip would build it."""

import configparser
import shutil
import subprocess
import sys
import tarfile
import zipfile
from xml.etree import ElementTree

import pytest
from conftest import ROOT

from neural_ctrl_ros import __version__
from neural_ctrl_ros.stacks.catalogue import STACK_NAMES

LITTER = shutil.ignore_patterns(
    ".[!c]*", "__pycache__", "*.egg-info", "build", "install", "log", "runs"
)


def build(kind, source, out):
    script = f"from setuptools import build_meta; build_meta.build_{kind}({str(out)!r})"
    subprocess.run([sys.executable, "-c", script], cwd=source, check=True, capture_output=True)
    return next(out.iterdir())


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The checkout's files, the unpacked archive's, and the wheel."""
    folder = tmp_path_factory.mktemp("packaging")
    checkout = files(shutil.copytree(ROOT, folder / "checkout", ignore=LITTER))
    with tarfile.open(build("sdist", folder / "checkout", folder / "sdist")) as archive:
        archive.extractall(folder / "unpacked", filter="data")
    (source,) = (folder / "unpacked").iterdir()
    with zipfile.ZipFile(build("wheel", source, folder / "wheel")) as wheel:
        yield checkout, files(source), wheel


def test_the_source_archive_can_be_built_and_tested(built):
    checkout, archive, _ = built
    folders = ("neural_ctrl_ros/", "launch/", "resource/", "test/", "examples/", "docs/")
    needed = {name for name in checkout if name.startswith(folders)}
    assert not (needed | {"LICENSE", "Makefile", "package.xml", "setup.cfg"}) - archive


def test_the_wheel_holds_every_file_of_the_package_and_each_stacks_launch_file(built):
    checkout, _, wheel = built
    names = set(wheel.namelist())
    assert not {name for name in checkout if name.startswith("neural_ctrl_ros/")} - names
    launched = {name.rpartition("/")[2] for name in names if "/share/neural_ctrl_ros/lau" in name}
    assert launched == {f"{name}.launch.py" for name in STACK_NAMES}


def test_every_node_has_an_executable_and_every_executable_a_main(built):
    entries = configparser.ConfigParser()
    text = built[2].read(f"neural_ctrl_ros-{__version__}.dist-info/entry_points.txt")
    entries.read_string(text.decode())
    scripts = entries["console_scripts"]
    nodes = {"controller", "imaginary_world", "trajectory", "simulator", "recorder", "player"}
    bridges = {path.stem for path in (ROOT / "neural_ctrl_ros/nodes").glob("*_bridge.py")}
    assert {"neural-ctrl", "neural-ctrl-planner", "rehearsal", *nodes, *bridges} <= set(scripts)
    for target in scripts.values():
        module, function = target.split(":")
        assert f"\ndef {function}(" in built[2].read(f"{module.replace('.', '/')}.py").decode()


def test_package_xml_has_the_version_and_every_message_package_that_is_imported():
    manifest = ElementTree.parse(ROOT / "package.xml")
    assert manifest.findtext("version") == __version__
    imported = {
        line.split()[1].partition(".")[0]
        for path in (ROOT / "neural_ctrl_ros").rglob("*.py")
        for line in path.read_text().splitlines()
        if line.startswith("from ") and line.split()[1].endswith((".msg", ".srv"))
    }
    assert imported - {"rosbags"} <= {entry.text for entry in manifest.iter("exec_depend")}


def test_launch_files_need_no_library_that_the_python_of_ros2_lacks():
    script = """
import sys
from unittest.mock import Mock
for name in ("ament_index_python", "launch", "launch.actions", "launch_ros", "launch_ros.actions"):
    sys.modules[name] = Mock()
import neural_ctrl_ros.stacks.launching
"""
    subprocess.run([sys.executable, "-S", "-c", script], check=True)  # -S: no site-packages
