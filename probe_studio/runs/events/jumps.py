"""Which frames belong to a jump, a spring or a knock-back, and so are no loss of the ground.

All of those throw the body away from the ground faster than running along it can. Leaving a crest does not.
"""

import math
from typing import NamedTuple

import numpy as np

from probe_studio.runs.cleaning import frame_durations, frames_lasting
from probe_studio.runs.frames import Channel, has, path_of, position_at, steps_of, travels_of
from probe_studio.runs.riding import carried, own_velocities
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed, held_for, within
from probe_studio.runs.terrain import FLUSH, beneath
from probe_studio.runs.terrain.walls import are_touching_ground, has_roof, touch_distance
from probe_studio.scene.model import Floats

_TAKE_OFF = 1.0  # Metres a second of upward speed gained at once.
_TAKE_OFF_FRAMES = 5  # A game's flag may stay set this long after a jump.
_BUFFER = 0.25  # Seconds. A game may act on a press of jump this much later.
_LANDED = 0.1  # Seconds. A body that only brushes a corner or a one-way top touches it for less.
_HOVERED = 0.5  # Seconds. A body that counts as grounded for this long has landed, however high it is.
_APPROACH = 3  # Frames. The ground under these may have thrown the body.


class _Rising(NamedTuple):
    """The upward motion of each frame, in metres a second."""

    speed: Floats
    gain: Floats  # Over the speed before.
    away: Floats  # How fast it leaves the ground beneath it.

    @property
    def is_sudden(self) -> Flags:
        return (self.speed > 0) & (self.gain > _TAKE_OFF)


def jumping_frames(run: Run) -> Flags:
    """From each launch up to its landing. The flag may be set on the way, by a long reach or a graze."""
    frames, launches = run.frames, _launches(run) | _throws(run)
    if not launches.any():
        return launches
    rises, grounded = steps_of(frames)[:, 1], frames["grounded"]
    upward = np.where(has(frames, Channel.VELOCITY), own_velocities(run)[:, 1], rises / run.setup.dt)
    touching = grounded & are_touching_ground(run.setup, frames)
    landed = (touching & (upward <= _TAKE_OFF / 10)) | held_for(touching, frames_lasting(run, _LANDED))
    landed |= held_for(grounded, frames_lasting(run, _HOVERED)) & ~within(
        launches, frames_lasting(run, _HOVERED)
    )
    places = np.arange(len(frames))
    last_launch, last_landing = (
        np.maximum.accumulate(np.where(each, places, -1)) for each in (launches, landed)
    )
    jumping: Flags = (last_launch >= last_landing) & (last_launch >= 0)
    return jumping


def _throws(run: Run) -> Flags:
    """A lift slows down, and a body that keeps its speed goes on up, as it would from a spring."""
    frames = run.frames
    lifts = frames["carry"][:, 1]
    if not lifts.any():
        return np.zeros(len(frames), bool)
    rises, lifted = travels_of(frames)[:, 1], delayed(lifts, 0.0)
    thrown: Flags = (lifts < lifted - FLUSH) & (rises > np.maximum(lifts, 0.0) + FLUSH) & (lifted > FLUSH)
    thrown &= frames["gap"] > delayed(frames["gap"], math.nan) + FLUSH
    return thrown


def _launches(run: Run) -> Flags:
    frames = run.frames
    held, grounded, stood = frames["jump"], frames["grounded"], delayed(frames["grounded"], False)
    # Our own controllers have no springs.
    by_key_alone = not run.setup.controller.is_users and has(frames, Channel.GEOMETRY).all()
    if by_key_alone and not held.any():
        return np.zeros(len(frames), bool)
    pressed, leaves, rising = held & ~delayed(held, False), stood & ~grounded, _rising(run)
    # A roof may end a jump within its first frame, so that it gains little or only the flag shows it.
    launches: Flags = pressed & (rising.speed > 0) & (rising.gain > 0) & (rising.away > 0)
    launches |= leaves & within(pressed, 2)
    buffered = within(pressed, frames_lasting(run, _BUFFER))
    launches |= buffered & rising.is_sudden & ((rising.away > 0) | ~grounded)
    if by_key_alone:
        launches |= held & stood & (rising.is_sudden | leaves)
        return launches
    launches |= _springs(run, rising, ~launches)
    may_jump = (held | ~has(frames, Channel.JUMP)) & ~within(launches, _TAKE_OFF_FRAMES)
    for index in np.flatnonzero(leaves & may_jump & (rising.speed >= 0)).tolist():
        launches[index] = has_roof(
            run.setup_at(index),
            position_at(frames, index),
            touch_distance(run.setup, frames[index : index + 1]),
        )
    return launches


def _springs(run: Run, rising: _Rising, among: Flags) -> Flags:
    """The launches that no known press accounts for, and that the ground cannot have given either."""
    frames = run.frames
    flies = within(~frames["grounded"][::-1], _TAKE_OFF_FRAMES)[::-1]
    flies |= np.append(rising.speed[1:], 0.0) > rising.speed / 2
    springs: Flags = among & rising.is_sudden & (rising.away > _TAKE_OFF / 2) & flies
    # Only ground that has just risen can throw a body, or a seam where jump is known not to be held.
    ground, unheld = path_of(frames)[:, 1] - frames["gap"], has(frames, Channel.JUMP) & ~frames["jump"]
    least = 2 * frames["rounding"] + np.abs(rising.speed) * run.setup.dt / 10
    rose = within(ground - delayed(ground, math.nan) > least, _APPROACH)
    for index in np.flatnonzero(springs & (rose | unheld)).tolist():
        springs[index] = rising.speed[index] > _fastest_throw(run, index, seams_too=bool(unheld[index]))
    return springs


def _rising(run: Run) -> _Rising:
    frames = run.frames
    times, places = np.cumsum(frame_durations(frames)), np.arange(len(frames))
    # Rounded heights give a speed only over several frames.
    wide = min(
        int(4 * float(frames["rounding"].max()) * len(frames) / times[-1] / _TAKE_OFF) + 1, _TAKE_OFF_FRAMES
    )
    base = np.maximum(places - 1, 0)
    after = np.minimum(places + wide - 1, len(frames) - 1)
    durations = np.where(after > base, times[after] - times[base], math.inf)
    heights, gaps = path_of(frames)[:, 1], np.maximum(frames["gap"], 0.0)
    upward: Floats = (heights[after] - heights[base]) / durations
    # With nothing beneath, all of the rise is away from the ground.
    away = np.fmin((gaps[after] - gaps[base]) / durations, upward)
    # A floor that drops away has not thrown the body.
    in_world = (frames["position"][after, 1] - frames["position"][base, 1]) / durations
    return _Rising(np.minimum(upward, in_world), upward - upward[np.maximum(places - wide, 0)], away)


def _fastest_throw(run: Run, index: int, *, seams_too: bool) -> float:
    """The upward speed that running into the ground before this frame can give."""
    setup, first = run.setup_at(index), max(index - _APPROACH, 0)
    approach = run.frames[first : index + 1]
    places = [carried(run, at, index) for at in range(first, index + 1)]
    speed = float(np.nanmax([*approach["speed"][:-1], *np.abs(approach["velocity"][:-1, 0])], initial=0))
    hits = (beneath(setup, each) for each in places)
    direction = np.sign(places[-1].x - places[0].x)
    gradients = [-direction * hit.normal.x / hit.normal.y for hit in hits if hit and hit.normal.y > 0]
    # Even on level ground, a corner can turn some of the speed upward, except in `move_and_slide`.
    if seams_too and not setup.controller.uses_move_and_slide:
        body = run.body_at(index)
        feet, margin = body.parts[0].shape, 2 * speed * setup.dt + body.radius / 2
        faces = [each.face for each in setup.world.geometry.contacts(feet, body.feet, margin)]
        gradients += [
            1.0 for face in faces for end in (face.a, face.b) if feet.is_near(end - body.feet, margin)
        ]
    return speed * float(max([0.0, *gradients])) + _TAKE_OFF / 10
