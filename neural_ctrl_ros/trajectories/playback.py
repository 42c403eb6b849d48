"""Start, pause and resume a planned path. Each returns the trajectory to send from `time` on."""

from enum import Enum

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.timing import resuming, slowing
from neural_ctrl_ros.trajectories.trajectory import Trajectory

START_LEAD = 0.2  # s from a request to its effect, for the message to arrive
RAMP = 3.0  # s to stop, and to get back up to speed


class Phase(Enum):
    IDLE = "idle"
    RUNNING = "running"
    PAUSED = "paused"


class Playback:
    def __init__(self) -> None:
        self._path: Trajectory | None = None
        self._paused = False
        self._steady_from = 0.0  # when the last change of speed is over
        self._progress = 0.0  # the path's own time then

    def phase(self, time: float) -> Phase:
        if self._path is None or self.progress(time) >= self._path.duration:
            return Phase.IDLE
        return Phase.PAUSED if self._paused else Phase.RUNNING

    def progress(self, time: float) -> float:
        return self._progress + (0.0 if self._paused else max(time - self._steady_from, 0.0))

    def start(self, path: Trajectory, time: float) -> None:
        self._path, self._paused, self._steady_from, self._progress = path, False, time, 0.0

    def pause(self, time: float) -> tuple[float, Trajectory]:
        return self._change(Phase.RUNNING, time)

    def resume(self, time: float) -> tuple[float, Trajectory]:
        return self._change(Phase.PAUSED, time)

    def halt(self, time: float) -> None:
        """Pause where the path is now; the controller has stopped following it by itself."""
        if self.phase(time) is Phase.RUNNING:
            self._progress, self._steady_from, self._paused = self.progress(time), time, True

    def abort(self) -> None:
        self._path = None

    def shift(self, offset: Array) -> None:
        """Follow a reset of the estimator, as the controller does."""
        if self._path is not None:
            self._path = self._path.shifted(offset)

    def _change(self, expected: Phase, time: float) -> tuple[float, Trajectory]:
        if self._path is None or self.phase(time) is not expected:
            raise InputError(f"the path is {self.phase(time).value}, not {expected.value}")
        time = max(time, self._steady_from)
        progress = self.progress(time)
        trajectory = (resuming if self._paused else slowing)(self._path, progress, RAMP)
        self._paused = not self._paused
        self._steady_from, self._progress = time + RAMP, progress + RAMP / 2
        return time, trajectory
