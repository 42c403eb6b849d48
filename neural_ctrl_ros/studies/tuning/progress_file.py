"""The outcomes so far, as lines of JSON, so that an interrupted search can go on.

The search depends on nothing but its problem and these outcomes. To resume, it starts again and
reads them instead of running them.
"""

import fcntl
import hashlib
import json
from collections import deque
from pathlib import Path
from typing import Any

from neural_ctrl_ros.support.errors import InputError


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


class ProgressFile:
    def __init__(self, path: Path, problem: str) -> None:
        self._path, self._file = path, path.open("a+b")
        try:
            self._read(problem)
        except InputError:
            self.close()
            raise

    def recall(self, question: str) -> Any:
        """The next answer of an earlier search, or None when there are no more."""
        if not self._earlier:
            return None
        asked, answer = self._earlier.popleft()
        if asked != question:
            raise self._refusal()
        return answer

    def keep(self, question: str, answer: Any) -> None:
        self._file.write(json.dumps([question, answer, digest(answer)]).encode() + b"\n")
        self._file.flush()

    def close(self) -> None:
        self._file.close()

    def _read(self, problem: str) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{self._path}: another `tune` is using it: wait for it") from None
        self._file.seek(0)
        *lines, unfinished = self._file.read().split(b"\n")
        try:
            entries = [json.loads(line) for line in lines]
            self._earlier = deque((q, a) for q, a, check in entries if digest(a) == check)
        except (ValueError, TypeError):
            raise self._refusal() from None
        length = self._file.tell() - len(unfinished)
        if unfinished and not lines:
            raise self._refusal()
        is_new = self.recall(problem) is None
        self._file.truncate(length)
        if is_new:
            self.keep(problem, [])

    def _refusal(self) -> InputError:
        return InputError(
            f"{self._path}: is damaged, or from a search with other options, files or code: "
            "repeat that command, or delete this file to start afresh"
        )
