"""Serves both `colcon build` (ament_python) and pip."""

from pathlib import Path

from setuptools import find_packages, setup

PACKAGE = "neural_ctrl_ros"
NODES = [
    path.stem
    for path in sorted(Path(PACKAGE, "nodes").glob("*.py"))
    if "run_node(" in path.read_text(encoding="utf-8") and path.stem not in ("runner", "bare")
]
STUDIES = ["cma>=4.0", "dask[distributed]>=2024.1", "joblib>=1.5"]  # for `tune` and `bench`

setup(
    name=PACKAGE,
    version="0.2.0",
    description="Neural adaptive controllers for underwater vehicles and quadrotors, for ROS 2",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={
        PACKAGE: ["py.typed", "config/*/*.*", "config/*/*/*.*", "*/templates/*", "*/*/templates/*"]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/launch", [str(path) for path in Path("launch").glob("*.launch.py")]),
    ],
    entry_points={
        "console_scripts": [
            f"neural-ctrl = {PACKAGE}.cli.main:main",
            f"neural-ctrl-planner = {PACKAGE}.stacks.planner:main",  # for the launch files
            *(f"{node} = {PACKAGE}.nodes.{node}:main" for node in NODES),
        ]
    },
    install_requires=[
        "jinja2>=3.0",
        "lz4>=4",
        "mcap>=1.5",
        "numba>=0.61",  # 0.60 tells long argument types apart by uninitialised memory
        "numpy>=1.26",
        "plotly>=6",
        "psutil>=5.9",
        "pydantic>=2.10",
        "pymavlink>=2.4.47",
        "pyserial>=3.5",
        "pyulog>=1.1",
        "pyyaml>=6.0.1",
        "rich>=14.3",
        "rosbags>=0.11",
        "scipy>=1.11",
        "typer>=0.16",
        "zstandard>=0.18",
    ],
    extras_require={
        "studies": STUDIES,
        "standalone": [
            *STUDIES,
            "ros-jazzy-rclpy[fastrtps]==7.1.6",
            "ros-jazzy-common-interfaces==5.3.6",
            "ros-jazzy-lifecycle-msgs==2.0.3",
        ],
        "test": [
            "hypothesis",
            "pytest",
            "pytest-timeout",
            "pytest-xdist",
            "setuptools>=70.1,<80",  # new enough to build a wheel alone, old enough for colcon
            "transforms3d",
        ],
        "lint": ["import-linter", "mypy", "ruff", "types-psutil", "types-PyYAML"],
    },
    zip_safe=False,
)
