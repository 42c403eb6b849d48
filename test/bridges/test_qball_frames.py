"""The frames, and the MATLAB function that checks them on board."""

import math
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

from neural_ctrl_ros.bridges.qball import protocol
from neural_ctrl_ros.bridges.qball.onboard import OnBoard, Signals
from neural_ctrl_ros.bridges.qball.protocol import (
    CommandFrame,
    Mode,
    Parser,
    StateFrame,
    Status,
    encode,
    sealed,
)

FUNCTION = Path(protocol.__file__).parent / "templates" / "qball_link.m"
HOVERING = Signals(True, True, (0.0, 0.0, 3.1), (0.0, 0.0, 0.0), (0.4,) * 4, 12.0)
DRIVER = """
inputs = reshape(fread(fopen('inputs'), Inf, 'double'), 15, []);
stream = fopen('commands'); out = fopen('outputs', 'w'); states = fopen('states', 'w');
rcv = zeros(1, 12);
for s = inputs
    if s(1), rcv = fread(stream, 12, 'double', 0, ORDER)'; end
    [external, setpoint, fly, snd, en] = qball_link( ...
        rcv, s(1), s(2), s(3), s(4), s(5:7), s(8:10), s(11:14), s(15));
    fwrite(out, [external; fly; setpoint], 'double');
    if en, fwrite(states, snd, 'double', 0, ORDER); end
end
fclose('all');
"""
needs_octave = pytest.mark.skipif(
    not shutil.which("octave-cli"), reason="Octave runs the MATLAB function: apt install octave"
)


def random_states(rng, count):
    return [StateFrame(*rng.normal(0, 100, 22).tolist()) for _ in range(count)]


@pytest.mark.parametrize(("order", "sign"), [("little", "<"), ("big", ">")])
def test_a_command_is_twelve_plain_doubles(order, sign):
    data = encode(CommandFrame(7, 1.5, 2.25, Mode.ATTITUDE, collective=0.5), order)
    weighted = 1363297025 + 2 * 7 + 3 * 1.5 + 4 * 2.25 + 5 * 1 + 9 * 0.5
    assert struct.unpack(f"{sign}12d", data) == (
        *(1363297025, 7, 1.5, 2.25, 1, 0, 0, 0, 0.5, 0, 0),
        int(weighted * 65536) % (2**31 - 1),
    )


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize("seed", range(5))
def test_the_parser_finds_every_intact_frame_in_rubbish_and_nothing_else(order, seed):
    rng = np.random.default_rng(seed)
    frames, data = random_states(rng, 300), b""
    for frame, other in zip(frames, random_states(rng, 300), strict=True):
        values = sealed(other)
        values[rng.integers(24)] += rng.choice([1e-3, -1.0, 1e300, math.nan, math.inf])
        rubbish = (
            rng.bytes(rng.integers(400)),
            encode(other, order)[: rng.integers(184)],
            encode(other, order)[rng.integers(8, 192) :],
            protocol.layout(StateFrame, order).pack(*values),
            encode(other, "big" if order == "little" else "little"),
            encode(CommandFrame(1, 2, 3), order),
            encode(other, order)[:8] * 30,
        )
        data += rubbish[rng.integers(len(rubbish))] + encode(frame, order)
    parser, cuts = Parser(StateFrame, order), np.sort(rng.integers(len(data), size=1500))
    pieces = [data[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    assert [frame for piece in pieces for frame in parser.feed(piece)] == frames
    assert parser.skipped == len(data) - 192 * len(frames)


def test_no_flipped_bit_moves_a_value_by_more_than_the_checksums_step():
    (frame,) = random_states(np.random.default_rng(0), 1)
    whole = int.from_bytes(encode(frame, "little"), "little")
    for bit in range(192 * 8):
        for found in Parser(StateFrame, "little").feed((whole ^ 1 << bit).to_bytes(192, "little")):
            assert found == pytest.approx(frame, abs=2**-16)


def test_halves_of_two_datagrams_make_no_frame():
    parser, data = Parser(StateFrame, "little"), encode(StateFrame(*[1.0] * 22), "little")
    assert parser.feed(data[:100], whole=True) + parser.feed(data[100:], whole=True) == []


def in_python(steps, order, folder):
    on_board, outputs, states = OnBoard(), [], []
    for data, t, signals in steps:
        received = data and protocol.layout(CommandFrame, order).unpack(data)
        setpoint, fly, state = on_board.step(received, t, signals)
        outputs.append([bool(setpoint), fly, *(setpoint or [0.0] * 5)])
        states += [state] if state else []
    return np.array(outputs), states


def in_octave(steps, order, folder, source=None):
    (folder / FUNCTION.name).write_text(source or FUNCTION.read_text())
    rows = [
        [bool(data), t, s.allowed, s.takeoff, *s.angles, *s.rates, *s.motors, s.battery]
        for data, t, s in steps
    ]
    np.array(rows, float).tofile(folder / "inputs")
    (folder / "commands").write_bytes(b"".join(data or b"" for data, _, _ in steps))
    script = f"ORDER = 'ieee-{order[0]}e';{DRIVER}"
    subprocess.run(
        ["octave-cli", "--norc", "--no-history", "--eval", script], cwd=folder, check=True
    )
    parser = Parser(StateFrame, order)
    states = parser.feed((folder / "states").read_bytes())
    assert parser.skipped == 0
    return np.fromfile(folder / "outputs").reshape(-1, 7), states


@pytest.fixture(params=[in_python, pytest.param(in_octave, marks=needs_octave)])
def on_board(request, tmp_path):
    return lambda steps: request.param(steps, "little", tmp_path)


def attitude(k, **changes):
    frame = CommandFrame(k, k / 100, k / 100, Mode.ATTITUDE, 0.1, -0.2, 0.3, 0.4, 0.5)
    return encode(frame._replace(**changes), "little")


def idle(k):
    return attitude(k, mode=Mode.IDLE)


def timed(frames, signals=lambda k: HOVERING):
    return [(frame, k / 100, signals(k)) for k, frame in enumerate(frames)]


def test_bad_frames_feed_no_time_out_and_the_landing_is_latched(on_board):
    bad = [
        attitude(1),
        attitude(3, roll=math.nan),
        attitude(4, roll=0.6),
        attitude(5, collective=17.6),
        attitude(6, collective=-0.1),
        attitude(7, turn=4.0),
        attitude(8, yaw_rate=30.0),
        attitude(9, mode=3),
        attitude(10, model_time=-0.06),
        attitude(11, model_time=5.0),
        attitude(12)[:-8] + bytes(8),
        attitude(13)[::-1],
        bytes(96),
    ]
    frames = [idle(0), attitude(1), *bad, *[None] * 5, idle(20), *map(attitude, range(21, 25))]
    frames += [idle(25), idle(26), attitude(27)]
    outputs, states = on_board(timed(frames, lambda k: HOVERING._replace(takeoff=k != 25)))
    assert outputs[1:17] == pytest.approx(np.tile([1, 1, 0.1, -0.2, 3.4, 0.4, 0.5], (16, 1)))
    assert not outputs[17:26].any()
    assert states[24].has(Status.LANDING | Status.TIMED_OUT)
    assert states[24].refused == len(bad)
    assert outputs[27, :2].all()


def test_after_the_operators_switch_it_takes_an_idle_frame_to_drive_again(on_board):
    frames = [attitude(0), idle(1), *map(attitude, range(2, 7)), idle(7), attitude(8)]
    outputs, _ = on_board(timed(frames, lambda k: HOVERING._replace(allowed=k != 4)))
    assert outputs[:, 0].tolist() == [0, 0, 1, 1, 0, 0, 0, 0, 1]
    assert outputs[:, 1].all()


def test_the_heading_asked_for_follows_a_yaw_that_wraps(on_board):
    wrapped = HOVERING._replace(angles=(0.0, 0.0, -3.1))
    outputs, _ = on_board(timed([idle(0), attitude(1), None], lambda k: (HOVERING, wrapped)[k > 1]))
    assert outputs[2, 4] == pytest.approx(3.4 - 2 * math.pi)


@needs_octave
def test_signs_reverse_what_is_asked_and_what_is_reported_alike(tmp_path):
    source = FUNCTION.read_text().replace("SIGNS = [1; 1; 1]", "SIGNS = [1; -1; -1]")
    tilted = HOVERING._replace(angles=(0.01, 0.02, 1.0))
    steps = timed([idle(0), attitude(1)], lambda k: tilted)
    outputs, states = in_octave(steps, "little", tmp_path, source)
    assert outputs[1, 2:] == pytest.approx([0.1, 0.2, 0.7, 0.4, -0.5])
    assert states[1][4:7] == (0.01, -0.02, -1.0)


@needs_octave
@pytest.mark.parametrize("order", ["little", "big"])
def test_the_stand_ins_logic_is_the_matlab_functions(order, tmp_path):
    rng = np.random.default_rng(len(order))
    steps, quiet = [], 0
    for k in range(3000):
        t, quiet = k * 0.004, 45 if rng.random() < 0.004 else max(quiet - 1, 0)
        mode = rng.choice([*Mode, 5], p=[0.1, 0.87, 0.01, 0.02])
        values = rng.normal((0, 0, 0, 0.4, 0), (0.25, 0.25, 1.5, 0.2, 1)).tolist()
        frame = CommandFrame(
            k % 700 - rng.integers(3), t, t - rng.normal(0.07, 0.05), mode, *values
        )
        data = bytearray(encode(frame, order))
        data[rng.integers(96)] ^= (rng.random() < 0.1) << int(rng.integers(8))
        measured = [part.tolist() for part in np.split(rng.normal(0, 2, 10), (3, 6))]
        signals = Signals(rng.random() > 0.005, rng.random() > 0.02, *measured, 11.1)
        steps.append((None if quiet or rng.random() < 0.3 else bytes(data), t, signals))
    ours, our_states = in_python(steps, order, tmp_path)
    theirs, their_states = in_octave(steps, order, tmp_path)
    assert np.abs(theirs - ours).max() < 1e-12
    assert their_states == our_states
    for bit in Status:
        assert {state.has(bit) for state in our_states} == {True, False}
