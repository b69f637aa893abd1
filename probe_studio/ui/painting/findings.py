"""An audit's findings, on the terrain."""

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.scene.vector import UP
from probe_studio.ui.painting.clipping import clipped_lines
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch

_MOST_NAMED = 12
_MOST_MARKED = 300
_NAME_HEIGHTS = 5, 24, -30  # Pixels. The air comes first, as seams would strike a name through.


def paint_findings(sketch: Sketch, picture: Picture) -> None:
    """Accepted findings are grey, as stale ones are."""
    named = sum(sketch.camera.sees(each.contact) for each in picture.findings) <= _MOST_NAMED
    for accepted in (True, False):
        if findings := [each for each in picture.findings if each.accepted == accepted]:
            _paint(sketch, findings, "disabled" if accepted or picture.findings_are_stale else "fault", named)


def _paint(sketch: Sketch, findings: list[Finding], colour: str, named: bool) -> None:
    """A band along the faces, and a ring for each, since many lie at a single corner."""
    camera, marks = sketch.camera, np.concatenate([finding.marks for finding in findings])
    screen = camera.screen_from_lines(marks)
    sketch.pen(colour, 9 if len(marks) <= _MOST_MARKED else 5, opacity=0.45)
    sketch.screen_lines(clipped_lines(screen + (0, 0, 0.01, 0), camera.width, camera.height)[0])
    seen = [finding for finding in findings if camera.sees(finding.contact)]
    for finding in seen[:_MOST_MARKED]:
        sketch.marker(finding.contact, "ring", colour, 8)
        if named:
            spots = [finding.contact + UP * (pixels * camera.pixel) for pixels in _NAME_HEIGHTS]
            sketch.name(spots, finding.title, UP, colour)
