"""Where the soles went in a run, and in the run before it."""

import numpy as np

from probe_studio.runs.frames import Frames
from probe_studio.runs.spans import Flags
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import DOWN, UP, Vec2
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.clipping import MARGIN, clipped_lines
from probe_studio.ui.painting.picture import Paths
from probe_studio.ui.painting.sketch import Sketch

_MOST_LINES = 3000  # In view. Of more, only the latest are drawn, and thinly.
_MOST_MARKED, _MOST_NAMED = 200, 8


def paint_paths(sketch: Sketch, paths: Paths, *, events: bool, named: bool) -> None:
    camera = sketch.camera
    for frames, on_foot, in_air in ((paths.old, "disabled", "disabled"), (paths.frames, "text", "warning")):
        lines, grounded = _latest_in_view(camera, frames)
        sketch.pen(on_foot, 1)
        sketch.screen_lines(lines[grounded])
        sketch.pen(in_air, 1)
        sketch.screen_lines(
            np.hstack([lines[:, :2], (lines[:, :2] + lines[:, 2:]) / 2])[~grounded]
        )  # A dash a frame.

    def soles(index: int) -> Vec2:
        return Vec2(*paths.frames["position"][min(index, len(paths.frames) - 1)].tolist())

    seen = [event for event in paths.events[-_MOST_MARKED:] if events and camera.sees(soles(event.first))]
    for event in seen:
        sketch.marker(soles(event.first), "triangle", "fault", 4.5)
        if len(seen) <= _MOST_NAMED:
            text = "fault: " * named + EVENT_KINDS[event.kind].title.lower()
            sketch.label(soles(event.first), text, "fault", DOWN, quiet=not named)
    gone = [each for each in paths.fates if each.fate != "remains" and camera.sees(each.place)]
    for kind, place, fate in gone:
        colour = "good" if fate == "fixed" else "dim"
        sketch.marker(place, "ring", colour, 4.5)
        if len(gone) <= _MOST_NAMED:
            sketch.label(
                place, f"{fate}: {EVENT_KINDS[kind].title.lower()}", colour, DOWN, quiet=fate != "fixed"
            )
    if paths.differs_at is not None:
        sketch.marker(soles(paths.differs_at), "diamond", "accent", 5)
        sketch.label(soles(paths.differs_at), "the two runs part here", "accent", UP)


def _latest_in_view(camera: Camera, frames: Frames) -> tuple[Floats, Flags]:
    """Each line on the screen, and whether its frame is grounded."""
    near, moving = np.ones(max(len(frames) - 1, 0), bool), False
    for column, least, most in zip(frames["position"].T, *camera.visible(MARGIN), strict=True):
        values = np.ascontiguousarray(column)
        before, after = values[:-1], values[1:]
        near &= (np.minimum(before, after) <= most) & (np.maximum(before, after) >= least)
        moving |= before != after
    indices = np.flatnonzero(near & moving)[-_MOST_LINES:] + 1
    starts, ends = (camera.screen_from_points(frames["position"][each]) for each in (indices - 1, indices))
    lines, kept = clipped_lines(np.hstack([starts, ends]), camera.width, camera.height)
    return lines, frames["grounded"][indices[kept]]
