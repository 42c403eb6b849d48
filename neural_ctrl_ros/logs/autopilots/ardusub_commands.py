"""ArduSub's pulse widths or RC channels as a wrench, by the bridge's own conversion."""

from functools import cache, partial

import numpy as np

from neural_ctrl_ros.bridges.ardusub.mixer import FRAMES, NEUTRAL
from neural_ctrl_ros.bridges.ardusub.outputs import Thrusters
from neural_ctrl_ros.logs.assembly import is_on, switch, while_acting, wrench_commands
from neural_ctrl_ros.logs.autopilots.flight import NO_COMMANDS, Commands, Flight
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.log import Series

OUTPUTS = 16
_MANUAL = 19
_FIRST_MOTOR = 33  # as a SERVOn_FUNCTION
_UNCHANGED = (0, 65535)  # in an override; without a receiver, a released channel stays too


def ardusub_commands(
    flight: Flight, pulses: str, channels: list[str], voltage: Series, armed: Series, mode: Series
) -> Commands:
    """`pulses` and `channels` name streams. Channels give the wrench only in MANUAL."""
    name = flight.choose("commands", *([name] for name in flight.present(pulses, *channels)))
    if not name or not flight.vehicle:
        if name:
            flight.sources["commands"] += "; give --vehicle to have them in newtons"
        return NO_COMMANDS
    thrusters, series = _thrusters(flight, name == pulses), flight.series(name)
    if name == pulses:
        rows, conditions = series.values[:, _outputs(flight, thrusters.count)], [armed]
        convert = thrusters.forces_of_pwm
    else:
        conditions = [armed, switch(mode.times, mode.values == _MANUAL)]
        rows = _held_channels(series)
        rows[~is_on(conditions, series.times)] = NEUTRAL
        coupling = flight.parameters.get("MOT_FV_CPLNG_K", 1.0)
        convert = partial(thrusters.forces_of_channels, coupling=coupling)  # type: ignore[assignment]
    if len(series) < 2:
        return NO_COMMANDS
    volts = voltage.held_at(series.times)[:, 0] if voltage else np.zeros(len(series))
    curve = cache(thrusters.curve)
    forces = np.empty((len(rows), thrusters.count))
    for index, (row, supply) in enumerate(zip(rows, volts.round(2).tolist(), strict=True)):
        forces[index] = convert(row.tolist(), curve(supply))
    commands = wrench_commands(series.times, thrusters.wrench(forces))
    return commands, while_acting(commands, conditions)


def show_outputs(flight: Flight, pulses: str) -> None:
    """The motors' pulse widths, or every output's if the log does not say which are motors."""
    if series := flight.series(pulses):
        motors = _motor_outputs(flight)
        names = [f"motor {n + 1}" for n in motors] or [f"output {n + 1}" for n in range(OUTPUTS)]
        columns = list(motors.values()) or list(range(OUTPUTS))
        flight.show("pulse width", "µs", names, Series(series.times, series.values[:, columns]))


def _thrusters(flight: Flight, needs_directions: bool) -> Thrusters:
    assert flight.vehicle
    count = Thrusters(flight.vehicle).count
    frame = flight.parameters.get("FRAME_CONFIG", FRAMES[count].config)
    if frame != FRAMES[count].config:
        fitting = [str(n) for n, known in FRAMES.items() if known.config == frame]
        fix = f"give a --vehicle with {fitting[0]} thrusters" if fitting else "leave out --vehicle"
        raise flight.refusal(
            f"has FRAME_CONFIG {frame:g}, which is not that of {flight.vehicle.name}: {fix}"
        )
    names = [f"MOT_{number + 1}_DIRECTION" for number in range(count)]
    if needs_directions and not all(name in flight.parameters for name in names):
        flight.warn("MOT_n_DIRECTION is not in the log: assuming that no motor is reversed")
    return Thrusters(flight.vehicle, [flight.parameters.get(name, 1.0) for name in names])


def _motor_outputs(flight: Flight) -> dict[int, int]:
    """The output of each motor, both counted from 0."""
    functions = (flight.parameters.get(f"SERVO{n + 1}_FUNCTION") for n in range(OUTPUTS))
    motors = {function: output for output, function in enumerate(functions)}
    return {n: motors[_FIRST_MOTOR + n] for n in range(8) if _FIRST_MOTOR + n in motors}


def _outputs(flight: Flight, count: int) -> list[int]:
    motors = _motor_outputs(flight)
    return [motors.get(number, number) for number in range(count)]


def _held_channels(series: Series) -> Array:
    rows = np.vstack([np.full(series.values.shape[1], NEUTRAL), series.values])
    given = np.where(np.isin(rows, _UNCHANGED), 0, np.arange(len(rows))[:, None])
    return np.take_along_axis(rows, np.maximum.accumulate(given), axis=0)[1:]
