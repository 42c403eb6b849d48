function [external, setpoint, fly, snd, en] = qball_link(rcv, fresh, t, allowed, takeoff, angles, rates, motors, battery)
%QBALL_LINK The QBall 2's end of neural_ctrl_ros: frame check, time-out and telemetry.
% Paste this file into a MATLAB Function block that runs at the model's base rate.
%
%   rcv, fresh   the Stream Server's rcv (12 doubles) and new outputs
%   t            model time, s
%   allowed      the operator's switch; false gives control back to the stock loops at once
%   takeoff      the stock take-off flag, after the stock guards
%   angles       roll, pitch and yaw as the stock loops measure them, rad
%   rates        the gyro, unfiltered, about the same axes and with the same signs, rad/s
%   motors       the four motor commands of the last step, 0 to 1
%   battery      volts
%
%   external     true while the attitude loops and the mixer must take setpoint
%   setpoint     roll, pitch, yaw (rad), collective (0 to 1) and yaw rate (rad/s)
%   fly          takes the place of the take-off flag; after a time-out it stays false until
%                takeoff has been false
%   snd, en      the Stream Server's snd (24 doubles) and en inputs
%#codegen

% -1 where the model's angle is not positive with the right side down, with the nose down, and
% anticlockwise from above. `neural-ctrl check` compares these with motion capture.
SIGNS = [1; 1; 1];
TIMEOUT = 0.15;        % s without a good frame, after which the vehicle lands
MAX_TILT = 0.6;        % rad; under the stock guard's 40 degrees
MAX_COLLECTIVE = 0.8;
MAX_YAW_RATE = 2;      % rad/s
SEND_PERIOD = 0.004;   % s

COMMAND_MAGIC = 1363297025;
STATE_MAGIC = 1363301121;
IDLE = 0; ATTITUDE = 1; LAND = 2;

persistent command heard heading ready driving landing timed_out refused sent due
if isempty(command)
    command = zeros(12, 1);
    heard = -1e9; heading = 0; refused = 0; sent = 0; due = 0;
    ready = false; driving = false; landing = false; timed_out = false;
end

silent = t - heard > TIMEOUT;
if silent
    timed_out = timed_out || driving;
    landing = landing || driving;
end
if ~takeoff
    landing = false;
    timed_out = false;
end
permitted = allowed && takeoff && ~landing;
if silent || ~permitted
    ready = false;
    driving = false;
end

if fresh
    frame = rcv(:);
    order = frame(5);
    age = t - frame(4);
    % After a silence any sequence number will do: the bridge may have been restarted.
    good = frame(1) == COMMAND_MAGIC && frame(12) == checksum(frame(1:11)) ...
        && (frame(2) > command(2) || silent) && age >= 0 && age <= TIMEOUT ...
        && (order == IDLE || order == ATTITUDE || order == LAND) ...
        && hypot(frame(6), frame(7)) <= MAX_TILT && abs(frame(8)) <= pi ...
        && frame(9) >= 0 && frame(9) <= MAX_COLLECTIVE && abs(frame(10)) <= MAX_YAW_RATE;
    if good
        command = frame;
        heard = t;
        heading = angles(3) + SIGNS(3) * frame(8);
        landing = landing || (driving && order == LAND);
        driving = ready && order == ATTITUDE;
        ready = permitted && (order == IDLE || driving);
    else
        refused = refused + 1;
    end
end

external = driving;
fly = takeoff && ~landing;
setpoint = zeros(5, 1);
if driving
    % Within half a turn of the measured yaw, also where that wraps.
    yaw = angles(3) + mod(heading - angles(3) + pi, 2 * pi) - pi;
    setpoint = [SIGNS(1:2) .* command(6:7); yaw; command(9); SIGNS(3) * command(10)];
end

en = t >= due;
if en
    sent = sent + 1;
    due = t + 0.99 * SEND_PERIOD;
end
status = (allowed ~= 0) + 2 * (takeoff ~= 0) + 4 * ready + 8 * driving + 16 * landing + 32 * timed_out;
state = [STATE_MAGIC; sent; t; command(2:3); SIGNS .* angles(:); SIGNS .* rates(:); motors(:); ...
    battery; status; refused; TIMEOUT; MAX_TILT; MAX_COLLECTIVE; 0; 0];
snd = [state; checksum(state)];
end

function total = checksum(values)
% A weighted sum of integers, which every machine rounds alike. NaN if there can be none.
MODULUS = 2147483647;
total = NaN;
if all(abs(values) < 1e10)
    total = mod(sum((1:numel(values))' .* mod(floor(values * 65536), MODULUS)), MODULUS);
end
end
