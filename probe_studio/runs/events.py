"""The moments of a run that deserve a look."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.controllers.step import Setup
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.recording import Frames
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import DEFAULT_STAND_ANGLE, Floats
from probe_studio.scene.player import PLAYER_STATES

Flags = NDArray[np.bool_]

MEANINGS = {
    "lost-ground": "It went into the air without jumping, although there is still ground under it",
    "flicker": "It switches between grounded and in the air several times in a few frames",
    "snap": "It jerks up or down, much further than in the frames before and after",
    "overlap": "Part of the body is sunk into a floor, a wall or a ceiling",
    "stuck": "It hangs in one place: in the air, on a wall, or sunk into something solid",
    "climbs": "It walks up a slope that is steeper than its slope limit allows",
    "fell-out": "It fell below everything in the level, and has nothing left to land on",
    "false-air": "It counts as in the air, although its feet are on the ground",
    "false-ground": "It counts as grounded, although there is no ground under its feet",
}

# In radii: see `radius_for_events`.
_CLIFF = 1.0  # Ground that falls away sheer by more has ended, and leaving it is no fault.
_SNAP = 0.2
_LOGGED_SLOP = 0.02  # A game's shapes and margins are not quite ours.
_STILL = 2e-3

_STEEPEST_GROUND = math.tan(math.radians(DEFAULT_STAND_ANGLE))
_OVERLAP = NOTICEABLE / 2
_TAKE_OFF = 1.0  # Metres a second of upward speed gained at once.
_TAKE_OFF_FRAMES = 5  # A game's flag may stay set this long after a jump.
_FLICKER_CHANGES, _FLICKER_FRAMES = 4, 15
_STUCK_FRAMES, _CLIMBING_FRAMES = 20, 10


class Event(NamedTuple):
    kind: str
    first: int  # Places in the frames, which in a log need not be their numbers.
    last: int


def radius_for_events(capsule: Capsule) -> float:
    """The length that events are measured by. A flat or a thin box is no smaller for its short side."""
    return max(capsule.radius, max(capsule.width, capsule.height) / 4) if capsule.is_a_box else capsule.radius


def events_in(setup: Setup, frames: Frames, *, logged: bool = False, fell_out: bool = False) -> list[Event]:
    return find_events(frames, radius_for_events(setup.scene.capsule), logged=logged, fell_out=fell_out)


def find_events(
    frames: Frames, radius: float, *, logged: bool = False, fell_out: bool = False
) -> list[Event]:
    if not len(frames):
        return []
    grounded, rise = frames["grounded"], np.diff(frames["position"][:, 1], prepend=frames["position"][0, 1])
    jumping = _logged_jumps(frames, rise) if logged else frames["state"] == PLAYER_STATES.index("jump")
    inside = frames["depth"] > (_LOGGED_SLOP * radius if logged else _OVERLAP)
    flags = {
        "lost-ground": _lost(frames, jumping, radius),
        "flicker": _flickering(grounded, jumping),
        "snap": _snapping(rise, radius),
        "overlap": inside,
        "stuck": _stuck(frames["position"], ~grounded | inside | frames["on_a_wall"], radius),
    }
    walking = grounded & frames["over_the_limit"]
    flags["climbs"] = _lasting(
        walking & np.roll(walking, 1) & (rise > _STILL * radius / 10), _CLIMBING_FRAMES
    )
    if logged:
        touching = frames["verdict"] & (frames["gap"] <= _LOGGED_SLOP * radius)
        flags["false-air"] = _lasting(~grounded & touching & ~jumping & ~flags["lost-ground"], 3)
        flags["false-ground"] = grounded & ~frames["verdict"] & ~inside
    else:
        # In the air only a push out of the level can jolt it, and round feet must roll over an edge.
        flags["snap"] &= (grounded | np.append(False, inside[:-1])) & ~frames["rolling"]
        flags["false-air"] = frames["misjudged"] & ~grounded
        flags["false-ground"] = frames["misjudged"] & grounded
    events = [Event(kind, first, last) for kind, marked in flags.items() for first, last in spans(marked)]
    events += [Event("fell-out", len(frames) - 1, len(frames) - 1)] * fell_out
    return sorted(events, key=lambda event: event.first)


def spans(flags: Flags) -> Iterator[tuple[int, int]]:
    """The first and last place of each unbroken stretch of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return ((first, end - 1) for first, end in zip(edges[::2], edges[1::2], strict=True))


def _logged_jumps(frames: Frames, rise: Floats) -> Flags:
    """A jump gains upward speed as it leaves the ground. Running off a crest only ever loses it."""
    pauses = np.diff(frames["time"], prepend=-np.inf)
    speeds, jumping = rise / np.where(pauses > 0, pauses, np.inf), np.zeros(len(frames), bool)
    for first, last in spans(~frames["grounded"]):
        for frame in range(max(first - _TAKE_OFF_FRAMES, 1), min(first + 2, len(frames))):
            lifts_off = not frames["gap"][min(frame + 1, last)] <= frames["gap"][frame - 1] + rise[frame] / 2
            if speeds[frame] > 0 and speeds[frame] - speeds[frame - 1] > _TAKE_OFF and lifts_off:
                jumping[first : last + 1] = True
    return jumping


def _lost(frames: Frames, jumping: Flags, radius: float) -> Flags:
    lost = np.zeros(len(frames), bool)
    for first, last in spans(~frames["grounded"]):
        some = frames[max(first - 2, 0) : last + 1]
        xs, drops = some["position"][:, 0], -np.diff(some["position"][:, 1] - some["gap"])
        sheer = np.maximum(drops - np.abs(np.diff(xs)) * _STEEPEST_GROUND, 0).sum()
        runs_on = (
            sheer <= _CLIFF * radius
            and drops.max(initial=0) <= _CLIFF * radius
            and not some["on_a_wall"][2:].any()
        )
        stood = first > 0 or max(frames["gap"][0], frames["depth"][0]) <= _LOGGED_SLOP * radius * 2
        lost[first : last + 1] = stood and runs_on and not (jumping[first] or frames["stepped_off"][first])
    return lost


def _flickering(grounded: Flags, jumping: Flags) -> Flags:
    changes = np.flatnonzero((grounded[1:] != grounded[:-1]) & ~jumping[1:] & ~jumping[:-1]) + 1
    flickering = np.zeros(len(grounded), bool)
    for first, last in zip(changes.tolist(), changes[_FLICKER_CHANGES - 1 :].tolist(), strict=False):
        flickering[first : last + 1] |= last - first <= _FLICKER_FRAMES
    return flickering


def _snapping(rise: Floats, radius: float) -> Flags:
    before, after = np.append(rise[0], rise[:-1]), np.append(rise[1:], rise[-1])
    # The fastest frame of a jump or a fall is no snap: it is like the frame on one side of it.
    snapping: Flags = np.minimum(np.abs(rise - before), np.abs(rise - after)) > _SNAP * radius
    return snapping & (np.abs(rise) > np.maximum(np.abs(before), np.abs(after)))


def _stuck(positions: Floats, unsupported: Flags, radius: float) -> Flags:
    still = np.hypot(*np.diff(positions, axis=0, prepend=positions[:1]).T) < _STILL * radius
    return _lasting(still & unsupported, _STUCK_FRAMES)


def _lasting(flags: Flags, frames: int) -> Flags:
    lasting = np.zeros(len(flags), bool)
    for first, last in spans(flags):
        lasting[first : last + 1] = last - first + 1 >= frames
    return lasting
