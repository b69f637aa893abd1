"""Where the soles went in a run, and in the run before it."""

import numpy as np

from probe_studio.common.titles import EVENT_TITLES
from probe_studio.runs.frames import Frames
from probe_studio.runs.overview import BLOCK, Overview
from probe_studio.runs.spans import Flags, delayed
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import DOWN, UP, Vec2
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.clipping import MARGIN, clipped_lines
from probe_studio.ui.painting.picture import Paths
from probe_studio.ui.painting.sketch import Sketch

_MOST_LINES = 3000  # In view. Of more, only the latest are drawn, and thinly.
_BATCH = 256  # Blocks of frames.
_MOST_MARKED, _MOST_NAMED = 200, 8


def paint_paths(sketch: Sketch, paths: Paths) -> None:
    camera = sketch.camera
    for frames, overview, on_foot, in_the_air in (
        (paths.old, paths.old_overview, "disabled", "disabled"),
        (paths.frames, paths.overview, "text", "warning"),
    ):
        lines, grounded = _latest_in_view(camera, frames, overview.extended(frames))
        sketch.pen(on_foot, 1)
        sketch.screen_lines(lines[grounded])
        sketch.pen(in_the_air, 1)
        sketch.screen_lines(
            np.hstack([lines[:, :2], (lines[:, :2] + lines[:, 2:]) / 2])[~grounded]
        )  # A dash a frame.

    def soles(index: int) -> Vec2:
        return Vec2(*paths.frames["position"][min(index, len(paths.frames) - 1)].tolist())

    seen = [event for event in paths.events[-_MOST_MARKED:] if camera.sees(soles(event.first))]
    for event in seen:
        sketch.marker(soles(event.first), "triangle", "fault", 4.5)
        if len(seen) <= _MOST_NAMED:
            sketch.label(soles(event.first), EVENT_TITLES[event.kind].lower(), "fault", DOWN, quiet=True)
    gone = [each for each in paths.fates if each.fate != "remains" and camera.sees(each.place)]
    for kind, place, fate in gone:
        colour = "good" if fate == "fixed" else "dim"
        sketch.marker(place, "ring", colour, 4.5)
        if len(gone) <= _MOST_NAMED:
            sketch.label(place, f"{fate}: {EVENT_TITLES[kind].lower()}", colour, DOWN, quiet=fate != "fixed")
    if paths.differs_at is not None:
        sketch.marker(soles(paths.differs_at), "diamond", "accent", 5)
        sketch.label(soles(paths.differs_at), f"differs from frame {paths.differs_at}", "accent", UP)


def _latest_in_view(camera: Camera, frames: Frames, overview: Overview) -> tuple[Floats, Flags]:
    """Each line, and whether its frame is grounded. Going back in batches spares most of a long log."""
    lines, grounded = np.empty((0, 4)), np.empty(0, bool)
    blocks = _blocks_in_view(camera, overview)
    for end in range(len(blocks), 0, -_BATCH):
        places = (blocks[max(end - _BATCH, 0) : end, None] * BLOCK + np.arange(BLOCK)).ravel()
        places = places[(places > 0) & (places < len(frames))]
        starts, ends = (camera.screen_from_points(frames["position"][each]) for each in (places - 1, places))
        moved = np.flatnonzero((starts != ends).any(axis=1))
        seen, kept = clipped_lines(np.hstack([starts[moved], ends[moved]]), camera.width, camera.height)
        lines, grounded = (
            np.vstack([seen, lines]),
            np.append(frames["grounded"][places[moved][kept]], grounded),
        )
        if len(lines) >= _MOST_LINES:
            break
    return lines[-_MOST_LINES:], grounded[-_MOST_LINES:]


def _blocks_in_view(camera: Camera, overview: Overview) -> Ints:
    """Those in which the body may have moved in view. A block's first line begins in the block before."""
    near, moving = np.ones(1, bool), np.zeros(1, bool)
    for values, least, most in zip(overview.extremes["position"].T, *camera.visible(MARGIN), strict=True):
        lows, highs = values[::2], values[1::2]
        lows, highs = np.minimum(lows, delayed(lows, lows[:1])), np.maximum(highs, delayed(highs, highs[:1]))
        near, moving = near & (lows <= most) & (highs >= least), moving | (lows < highs)
    return np.flatnonzero(near & moving)
