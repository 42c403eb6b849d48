"""Waypoints from a CSV file."""

import csv
from pathlib import Path


def read_waypoints(path: Path) -> list[dict[str, float]]:
    with path.open(newline="") as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]
