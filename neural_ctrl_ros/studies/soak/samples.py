"""What is noted during a long run, besides the bag."""

import json
from dataclasses import dataclass
from pathlib import Path

SAMPLES_FILE = "samples.jsonl"


@dataclass(frozen=True)
class Sample:
    time: float  # simulated
    megabytes: dict[str, float]  # by node
    cpu_seconds: dict[str, float]
    model: dict[str, float]  # the parameters, as last saved
    residual: float  # the norm of its network's output weights


def read_samples(folder: Path) -> list[Sample]:
    return [Sample(**json.loads(line)) for line in (folder / SAMPLES_FILE).read_text().splitlines()]
