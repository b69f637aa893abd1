"""The judge: which moments of a run are faults.

A detector asks each frame for the channels that it needs, and never where the run came from.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.cleaning import split_into_steps
from probe_studio.runs.events import grounding, hanging, horizontal, vertical, walls
from probe_studio.runs.events.crushes import crushed
from probe_studio.runs.events.jumps import jumping_frames
from probe_studio.runs.events.lurches import lurching
from probe_studio.runs.events.passing import passing_through
from probe_studio.runs.events.refusals import refused_jumps
from probe_studio.runs.frames import Channel, has
from probe_studio.runs.measure import ASSUMED_REACH, SLOP, radius_for_events
from probe_studio.runs.riding import are_on_turning
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, spans, within
from probe_studio.runs.terrain import moved_in_frame

_OVERLAP = NOTICEABLE / 2
_LEFT_INSIDE = 0.25  # Of a platform's step in one frame.
# The box around a body meets ground that the body does not, and misses where the body is held.
_OF_EXACT_SHAPE = "overlap", "crushed", "passes-through", "stuck", "snap", "false-air", "false-ground"
_OF_OWN_FLAG = "flicker", "false-air", "false-ground"
_BY_OTHER, _AFTER_CRUSH = 3, 5  # Frames.


class Event(NamedTuple):
    kind: str  # A key of EVENT_KINDS.
    first: int  # This and `last` are indices, which in a log may differ from the frames' own numbers.
    last: int


def events_in(run: Run) -> list[Event]:
    """The geometry is asked only about the few frames that the numbers make suspect."""
    if not len(run.frames):
        return []
    first_frame = run.frames[0]
    unknown = _OF_EXACT_SHAPE * bool(first_frame["is_rough"]) + _OF_OWN_FLAG * bool(
        first_frame["flag_is_ours"]
    )
    events = [
        Event(kind, int(indices[first]), int(indices[last]))
        for indices, steps in split_into_steps(run)
        for kind, flags in _faults(steps).items()
        if flags.any() and kind not in unknown
        for first, last in spans(flags)
    ]
    if run.frames["on_other"].any():
        events = list(_clear_of_others(events, run.frames["on_other"]))
    if run.frames["unposed"].any():  # Only a slide is known from the motion alone.
        slides = [each for each in events if each.kind == "slides"]
        events = slides + list(
            _clear_of_others([each for each in events if each not in slides], run.frames["unposed"])
        )
    events += [Event("fell-out", len(run.frames) - 1, len(run.frames) - 1)] * run.fell_out
    return sorted(events, key=lambda event: event.first)


def _clear_of_others(events: list[Event], on_other: Flags) -> Iterator[Event]:
    """A platform, an enemy or a crate may have caused what begins beside it, and ends what meets it."""
    for event in events:
        if not on_other[max(event.first - _BY_OTHER, 0) : event.first + _BY_OTHER + 1].any():
            met = np.flatnonzero(on_other[event.first : event.last + 1])
            yield event._replace(last=event.first + int(met[0]) - 1) if len(met) else event


def _faults(run: Run) -> dict[str, Flags]:
    """By kind of event, the frames that have it."""
    jumping, inside = jumping_frames(run), _overlapping(run)
    lost, ended = grounding.departures(run, jumping)
    flickering = grounding.flickering(run.frames["grounded"], jumping | ended)
    jolting = vertical.snapping(run, inside, jumping) & ~np.append(lost[1:], False)
    shaking, blocked = hanging.shaking(run, jumping), horizontal.blocked(run)
    for first, last in spans(shaking):  # A shake that the flag follows is told as that.
        shaking[first : last + 1] = not (flickering | lost)[first : last + 1].any()
    passing = passing_through(run)
    # As a floor tips past its limit, a contact within the frame may rightly read as a wall.
    tipping = are_on_turning(run) & run.frames["wall_flag"]
    faults = {
        "passes-through": passing,
        "jump-refused": refused_jumps(run, lost),
        "false-wall": (walls.false_wall_flag(run) & ~tipping | walls.stopped_by_nothing(run, inside))
        & ~blocked,
        "lurch": lurching(run, inside),
        "lost-ground": grounding.seen_flights(run, lost),
        "flicker": flickering,
        "snap": jolting | shaking | horizontal.hopping(run, jumping),
        "overlap": inside,
        "stuck": hanging.stuck(run, inside),
        "blocked": blocked,
        "climbs": vertical.climbing(run),
        "slides": horizontal.sliding(run),
        "false-air": grounding.false_air(run, jumping, lost) & ~tipping,
        "false-ground": grounding.false_ground(run, inside),
    }
    crushing = crushed(run, inside | passing)
    if crushing.any():  # Whatever else a crush does to the body is part of it.
        after = within(crushing, _AFTER_CRUSH)
        for flags in faults.values():
            for first, last in spans(flags):
                flags[first : last + 1] = not after[first : first + _AFTER_CRUSH].any()
    return {"crushed": crushing} | faults


def _overlapping(run: Run) -> Flags:
    frames, setup = run.frames, run.setup
    exact = has(frames, Channel.GEOMETRY) & setup.controller.has_exact_collisions
    allowed = np.where(exact, _OVERLAP, max(SLOP * radius_for_events(setup.scene.capsule), _OVERLAP))
    depths = frames["depth"] - 2 * frames["rounding"]
    inside: Flags = depths > allowed
    # Godot pushes a body only most of the way out of a platform, and what is left cannot be seen.
    is_slight = frames["by_platform"] & (depths <= ASSUMED_REACH * radius_for_events(setup.scene.capsule))
    for index in np.flatnonzero(inside & is_slight & setup.controller.uses_move_and_slide).tolist():
        posed, body = run.setup_at(index), run.body_at(index)
        steps = (moved_in_frame(posed, each, body.feet) for each in overlapped_by(posed.world.geometry, body))
        inside[index] = not any(depths[index] <= _LEFT_INSIDE * each.length for each in steps)
    return inside
