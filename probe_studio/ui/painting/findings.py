"""An audit's findings and the ground that it walked, on the terrain."""

import numpy as np

from probe_studio.scene.model import Floats
from probe_studio.scene.vector import UP
from probe_studio.ui.painting.clipping import clipped_lines
from probe_studio.ui.painting.finding_marks import FindingMarks, is_grey, without_repeats
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.seams import without_seams
from probe_studio.ui.painting.sketch import Sketch

_MOST_NAMED = 12
_MOST_MARKED = 300
_BAND, _THIN_BAND, _SAME_SPOT, _TRAIL = 9, 5, 2, 4  # Pixels.
_NAME_HEIGHTS = 5, 24, -30  # Pixels. The air comes first, as seams would strike a name through.


def paint_findings(sketch: Sketch, picture: Picture, marks: FindingMarks) -> None:
    """A band along the faces, and a ring for each, since many lie at a single corner.

    Accepted and uncertain findings are grey, as stale ones are.
    """
    if not marks.findings:
        return
    camera = sketch.camera
    seen = marks.findings_in(camera.visible(), _MOST_MARKED)
    for grey in (True, False):
        colour = "disabled" if grey or picture.findings_are_stale else "fault"
        lines = marks.lines_in(camera.visible(_BAND), grey=grey)
        _paint_bands(sketch, lines, colour)
        for finding in (each for each in seen if is_grey(each) == grey):
            sketch.marker(finding.contact, "ring", colour, 8)
            if len(seen) <= _MOST_NAMED:
                spots = [finding.contact + UP * (pixels * camera.pixel) for pixels in _NAME_HEIGHTS]
                sketch.name(spots, finding.title, UP, colour)


def paint_finding_dots(sketch: Sketch, marks: FindingMarks, *, stale: bool) -> None:
    for finding in reversed(marks.findings_in(sketch.camera.visible(), _MOST_MARKED)):
        sketch.marker(finding.contact, "dot", "disabled" if stale or is_grey(finding) else "fault", 3)


def paint_trail(sketch: Sketch, picture: Picture, *, moving: bool) -> None:
    """A band that lies on the ground, so that it hides no face."""
    if not (picture.trail and picture.shows("walked")):
        return
    camera, geometry, lines = sketch.camera, picture.geometry, picture.trail.lines
    if moving:
        ridden = np.isin(np.arange(len(geometry.colliders)), picture.trail.ridden)
        faces, ends = geometry.faces_in_view(*camera.visible(_BAND), 0.0, ridden)
        faces, lines, _ = without_seams(faces, ends)
        lines = lines[~faces.solid | (faces.normals[:, 1] > np.abs(faces.normals[:, 0]))]
    screen = clipped_lines(camera.screen_from_lines(lines), camera.width, camera.height)[0]
    if len(screen) > _MOST_MARKED:
        screen = without_repeats(screen, _SAME_SPOT)
    if len(screen) and not moving:  # In a small window the legend is folded away.
        longest = screen[np.argsort(-np.abs(screen[:, 2] - screen[:, 0]))[:3]]
        spots = [camera.world_from_screen(each) for each in ((longest[:, :2] + longest[:, 2:]) / 2).tolist()]
        sketch.name(spots, "walked", UP, "accent")
    sketch.pen("accent", _TRAIL, opacity=0.55)
    with sketch.hard_edged():
        sketch.screen_lines(screen - (0, _TRAIL / 2 + 1, 0, _TRAIL / 2 + 1))


def _paint_bands(sketch: Sketch, lines: Floats, colour: str) -> None:
    camera, crowded = sketch.camera, len(lines) > _MOST_MARKED
    screen = camera.screen_from_lines(lines)
    if crowded:  # From afar, thousands fall on the same pixels as their neighbours.
        screen = without_repeats(screen, _SAME_SPOT)
    sketch.pen(colour, _THIN_BAND if crowded else _BAND, opacity=0.45)
    sketch.screen_lines(clipped_lines(screen + (0, 0, 0.01, 0), camera.width, camera.height)[0])
