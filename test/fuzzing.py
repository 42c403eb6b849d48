"""Seeded damage, for the tests of every parser.

FUZZ=100 pytest -k fuzz    # a hundred times as many examples, and new ones at each run
"""

import copy
import math
import os
import struct

import pytest
from hypothesis import HealthCheck, Phase, given, settings, strategies

from neural_ctrl_ros.support.errors import InputError

SCALE = int(os.environ.get("FUZZ", "0"))
NUMBERS = (0, -1, 0.5, 1e-9, 1e-300, 5e-324, 1e6, -1e11, 1e30, 1.7e308, math.inf, math.nan)
VALUES = (*NUMBERS, 2**63, 10**400, None, True, "", "x", "\0", [], [1], [[]], {}, {"x": 1}, {1: 2})
_WORDS = (b"\xff\xff\xff\x7f", b"\xff" * 8, *(struct.pack(f, 1e38) for f in "fd"))
_WORDS += tuple(struct.pack(f, x) for f in "fd" for x in (math.nan, math.inf, 1e-300))


def fuzz(examples):
    """Gives a test the argument `random`. numpy's warning of a NaN or an overflow fails it."""
    chosen = settings(
        max_examples=examples * max(SCALE, 1),
        derandomize=not SCALE,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    strict = pytest.mark.filterwarnings("error::RuntimeWarning")
    return lambda test: strict(chosen(given(random=strategies.randoms(use_true_random=True))(test)))


def unless_refused(read, *arguments, naming=""):
    """The result; or None after one `InputError` of a readable length, which names its source."""
    try:
        return read(*arguments)
    except InputError as error:
        assert str(naming) in str(error) and len(str(error)) < 3000
        return None


def damaged(data, random, words=_WORDS):
    """Cut, or with bytes that are changed, zeroed, lost or repeated. Headers get their share."""
    for _ in range(random.choice((1, 1, 2, 8))):
        at = random.randrange(random.choice((len(data), len(data), min(len(data), 1500))) + 1)
        size, word = random.choice((1, 3, 40, 600)), random.choice(words)
        new, replaced = random.choice(
            [
                (b"", len(data)),
                (random.randbytes(1), 1),
                (random.randbytes(1), 1),
                (random.randbytes(size), size),
                (bytes(size), size),
                (b"", size),
                (data[at : at + size], 0),
                (word, 0),
                *[(word, len(word))] * 3,
            ]
        )
        data = data[:at] + new + data[at + replaced :]
    return data


def absurd(content, random):
    """A copy of nested lists and dictionaries, in which an entry is wrong or missing."""
    content = copy.deepcopy(content)
    parent, key = random.choice(list(_places(content)))
    if random.random() < 0.1:
        del parent[key]
    else:
        parent[key] = random.choice(random.choice((NUMBERS, VALUES)))
    return content


def _places(content):
    if isinstance(content, dict | list):
        for key in list(content) if isinstance(content, dict) else range(len(content)):
            yield content, key
            yield from _places(content[key])
