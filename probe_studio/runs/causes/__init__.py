"""Why an event happened, from the steps of the frame that decided it and from the geometry."""

from collections.abc import Callable

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.step import Setup, advance
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes import grounding, motion
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.events import Event
from probe_studio.runs.frames import Frames, input_at
from probe_studio.runs.recording import Recording

_SETTLING = 5  # Frames. The first of a hang show what stopped the body, and not what holds it.

_EXPLAINERS: dict[str, Callable[[Evidence], Cause]] = {
    "lost-ground": grounding.lost_ground,
    "flicker": grounding.lost_ground,
    "false-air": grounding.wrong_flag,
    "false-ground": grounding.wrong_flag,
    "blocked": motion.blocked,
    "stuck": motion.stuck,
    "slides": motion.slides,
    "snap": motion.snap,
    "overlap": motion.overlap,
    "climbs": motion.climbs,
    "fell-out": motion.fell_out,
}


def deciding_frame(frames: Frames, event: Event) -> int:
    if event.kind == "flicker":  # It may begin with a landing, which is no fault.
        return event.first + int(np.argmin(frames["grounded"][event.first : event.last + 1]))
    if event.kind == "stuck" and frames["depth"][event.first] <= NOTICEABLE:
        return min(event.first + _SETTLING, event.last)
    if event.kind == "fell-out":
        over_something = np.flatnonzero(np.isfinite(frames["gap"][: event.first]))
        return int(over_something[-1]) + 1 if len(over_something) else 0
    return event.first


def cause_of(setup: Setup, recording: Recording, event: Event) -> Cause:
    index = deciding_frame(recording.frames, event)
    before, pressed = recording.body_before(index), input_at(recording.frames, index)
    try:
        trace = advance(setup, before, pressed)
    except UserError:  # A user's code need not answer the same twice.
        return Cause(units=setup.scene.units, frame=index)
    return cause_in(Evidence(setup, before, pressed, trace), event.kind, index)


def cause_in(frame: Evidence, kind: str, index: int) -> Cause:
    """The cause of that kind of event in one traced frame, which is at `index` in its run."""
    cause, under = _EXPLAINERS[kind](frame), frame.ground(frame.before.position)
    return cause._replace(
        frame=index,
        stage=frame.stage_of(cause.step),
        collider=cause.collider or (under and under.collider),
        at=cause.at or (under and under.point),
    )
