"""The moments of a run that deserve a look."""

from typing import NamedTuple

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.events import horizontal, log_motion
from probe_studio.runs.events.log_motion import LOGGED_SLOP
from probe_studio.runs.frames import Frames
from probe_studio.runs.judging import SNAP
from probe_studio.runs.recording import Recording
from probe_studio.runs.spans import Flags, delayed, lasting, spans
from probe_studio.runs.terrain import beneath, is_floor
from probe_studio.runs.terrain.ledges import has_ended
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats
from probe_studio.scene.player import PLAYER_STATES
from probe_studio.scene.vector import Vec2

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
    "blocked": "It is stopped by a seam, or by a lip under a tenth of its height",
    "slides": "It moves on ground that it can stand on, although no key is held",
}

# These are faults of the grounded flag. The other kinds are faults of the motion.
FLAG_EVENTS = ("lost-ground", "flicker", "false-air", "false-ground")

_STILL, _CLIMBING = 2e-3, 2e-4  # Radii a frame: see `radius_for_events`.
_OVERLAP = NOTICEABLE / 2
_LATEST_FLAG = 30  # Frames. The flag is cleared no later than this after the feet leave the ground.
_FLICKER_CHANGES, _FLICKER_FRAMES = 4, 15
_STUCK_FRAMES, _CLIMBING_FRAMES, _FALSE_AIR_FRAMES = 20, 10, 3


class Event(NamedTuple):
    kind: str
    first: int  # This and `last` are indices, which in a log may differ from the frames' own numbers.
    last: int


def radius_for_events(capsule: Capsule) -> float:
    """The length that events are measured by. A flat or a thin box is no smaller for its short side."""
    return max(capsule.radius, max(capsule.width, capsule.height) / 4) if capsule.is_box else capsule.radius


def events_of(setup: Setup, recording: Recording) -> list[Event]:
    return events_in(setup, recording.frames, fell_out=recording.fell_out)


def events_in(setup: Setup, frames: Frames, *, logged: bool = False, fell_out: bool = False) -> list[Event]:
    """It asks the geometry only about the few frames that the numbers make suspect."""
    if not len(frames):
        return []
    if not logged:
        return _events_of_a_run(setup, frames, logged=False, fell_out=fell_out)
    return [
        Event(kind, int(places[first]), int(places[last]))
        for places, run in log_motion.runs_in(frames, radius_for_events(setup.scene.capsule))
        for kind, first, last in _events_of_a_run(setup, run, logged=True, fell_out=False)
    ]


def _events_of_a_run(setup: Setup, frames: Frames, *, logged: bool, fell_out: bool) -> list[Event]:
    radius = radius_for_events(setup.scene.capsule)
    grounded, heights = frames["grounded"], frames["position"][:, 1]
    rise = heights - delayed(heights, heights[0])
    jumping = log_motion.jumps(frames) if logged else frames["state"] == PLAYER_STATES.index("jump")
    exact = setup.controller.has_exact_collisions and not logged
    allowed_depth = _OVERLAP if exact else max(LOGGED_SLOP * radius, _OVERLAP)
    inside = frames["depth"] - 2 * frames["rounding"] > allowed_depth
    # A ceiling may end a jump within its first frame, so that the state never shows it.
    jumped = frames["jump"] & delayed(grounded, False) & (rise > 0) & (not logged)
    jumping = jumping | jumped | (delayed(jumped, False) & ~grounded)
    lost, ended = _departures(setup, frames, jumping, radius, logged=logged)
    flags = {
        "lost-ground": lost,
        "flicker": _flickering(grounded, jumping | ended),
        "snap": _snapping(rise, radius) & ~np.append(lost[1:], False),
        "overlap": inside,
        "stuck": _stuck(frames["position"], ~grounded | inside | frames["on_a_wall"], radius),
        "blocked": horizontal.blocked(setup, frames, radius, logged=logged),
    }
    walking = grounded & frames["over_the_limit"]
    flags["climbs"] = lasting(
        walking & delayed(walking, walking[-1]) & (rise > _CLIMBING * radius), _CLIMBING_FRAMES
    )
    if logged:
        flags["lost-ground"] = log_motion.had_ground(frames, lost)
        flags["snap"] = log_motion.true_snaps(frames, flags["snap"], SNAP * radius)
        missed = ~grounded & frames["flag_is_wrong"] & ~jumping & ~flags["lost-ground"]
        flags["false-air"] = lasting(missed, _FALSE_AIR_FRAMES)
        flags["false-ground"] = log_motion.false_ground(frames, radius) & ~inside
    else:
        # In the air only a push out of the level can jolt it, and round feet must roll over an edge.
        flags["snap"] &= (grounded | delayed(inside, False)) & ~frames["rolling"] & ~jumped
        flags["snap"] |= horizontal.hopping(setup, frames, jumping)
        flags["slides"] = horizontal.sliding(setup, frames, radius)
        flags["false-air"] = frames["flag_is_wrong"] & ~grounded
        flags["false-ground"] = frames["flag_is_wrong"] & grounded
    events = [Event(kind, first, last) for kind, marked in flags.items() for first, last in spans(marked)]
    events += [Event("fell-out", len(frames) - 1, len(frames) - 1)] * fell_out
    return sorted(events, key=lambda event: event.first)


def _departures(
    setup: Setup, frames: Frames, jumping: Flags, radius: float, *, logged: bool
) -> tuple[Flags, Flags]:
    """The flights that left ground which runs on, and those that began where it ended."""
    lost, ended = np.zeros(len(frames), bool), np.zeros(len(frames), bool)
    for first, last in spans(~frames["grounded"]):
        if jumping[first] or (first == 0 and _is_an_opening_drop(frames[: last + 1], radius)):
            continue
        some = frames[max(_take_off(frames, first, radius) - 1, 0) : first + 1]
        positions = [Vec2(*each) for each in some["position"].tolist()]
        hits = [beneath(setup, *each) for each in zip(positions, some["depth"].tolist(), strict=True)]
        under = hits[-1]
        across = positions[-1].x - positions[0].x or (under.normal.x if under else 0.0)
        if under is None or frames["stepped_off"][first] or has_ended(setup, hits, 1 if across >= 0 else -1):
            ended[first : last + 1] = True
        elif logged or not (first and _stood_on_nothing(frames[first - 1], radius)):
            on_a_face = setup.world.geometry.face_at(under) is not None
            lost[first : last + 1] = not on_a_face or is_floor(setup, under.normal, under.collider)
    return lost, ended


def _stood_on_nothing(frame: Frames, radius: float) -> bool:
    """Ground that it only believed in cannot be lost, and nor can an edge that it grazed as it started."""
    return bool((frame["flag_is_wrong"] or frame["number"] == 0) and frame["gap"] > radius)


def _is_an_opening_drop(flight: Frames, radius: float) -> bool:
    """Does a run that begins in the air only come down to the ground? Then it has lost none."""
    gaps = flight["gap"]
    stood = max(gaps[0], flight["depth"][0]) <= LOGGED_SLOP * radius * 2
    return not (stood and (gaps > gaps[0] + _STILL * radius).any())


def _take_off(frames: Frames, first: int, radius: float) -> int:
    """The last frame on the ground before the flight from `first`. A probe's reach makes the flag late."""
    index = max(first - 1, 0)
    while index > max(first - _LATEST_FLAG, 0) and frames["grounded"][index - 1]:
        gap = frames["gap"][index]
        if gap <= frames["gap"][index - 1] + _STILL * radius and gap <= radius:
            break
        index -= 1
    return index


def _flickering(grounded: Flags, jumping: Flags) -> Flags:
    changes = np.flatnonzero((grounded[1:] != grounded[:-1]) & ~jumping[1:] & ~jumping[:-1]) + 1
    flickering = np.zeros(len(grounded), bool)
    for first, last in zip(changes.tolist(), changes[_FLICKER_CHANGES - 1 :].tolist(), strict=False):
        if last - first <= _FLICKER_FRAMES:
            flickering[first : last + 1] = True
    return flickering


def _snapping(rise: Floats, radius: float) -> Flags:
    before, after = delayed(rise, rise[0]), np.append(rise[1:], rise[-1])
    # The fastest frame of a jump or a fall is no snap: it is like the frame on one side of it.
    snapping: Flags = np.minimum(np.abs(rise - before), np.abs(rise - after)) > SNAP * radius
    snapping &= np.abs(rise) > np.maximum(np.abs(before), np.abs(after))
    return snapping


def _stuck(positions: Floats, unsupported: Flags, radius: float) -> Flags:
    still = np.hypot(*(positions - delayed(positions, positions[0])).T) < _STILL * radius
    return lasting(still & unsupported, _STUCK_FRAMES)
