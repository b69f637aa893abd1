"""Why an event happened, from the steps of the frame that decided it."""

from typing import NamedTuple

from probe_studio.controllers.step import Setup, advance
from probe_studio.runs.events import Event
from probe_studio.runs.recording import Recording
from probe_studio.scene.model import Collider
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2


class Cause(NamedTuple):
    text: str
    frame: int  # The one that decided it.
    step: int | None = None  # Its place in the `walk` of that frame's steps.
    collider: Collider | None = None
    at: Vec2 | None = None  # On the terrain.


def cause_of(setup: Setup, recording: Recording, event: Event) -> Cause:
    frame = recording.frames[event.first]
    trace = advance(setup, recording.body_before(event.first), Input(int(frame["move"]), bool(frame["jump"])))
    if not trace.runs:
        return Cause("The steps of this frame do not show why.", event.first)
    ground = trace.runs[-1].ground
    return Cause(ground.reason, event.first, None, ground.collider, ground.point)
