"""The angle filter: a protractor from up to the stand angle, with a normal inside it or outside."""

import numpy as np

from probe_studio.editing.picking import hits_capsule
from probe_studio.editing.tools.drags import Fan
from probe_studio.scene.vector import UP, heading, tilt
from probe_studio.tracing.narration import degrees_beside
from probe_studio.tracing.stages import deciding_filter
from probe_studio.tracing.steps import AngleFilter
from probe_studio.ui.painting.figures.figure import Figure, paint_tilt, past_the_feet
from probe_studio.ui.painting.sketch import Sketch, arc_points

_GRIP = 8  # Pixels. A tip that is this near the body would be grabbed in its place, and so is left out.
_SMALL = 0.3  # Of its usual size, among all the other ideas.


def paint_angle_filter(sketch: Sketch, figure: Figure) -> Fan | None:
    test = deciding_filter(figure.stage, figure.run.ground.normal)
    if test is None or figure.true_scale:
        return None
    (centre, normal, _, collider), pixel = test.hit, sketch.camera.pixel
    pixels = past_the_feet(sketch, figure) * (_SMALL if figure.numbered else 1)
    # The fan opens to the normal's side alone, since the other half would lie in the ground.
    radius, turn = pixels * pixel, collider.stand_angle * figure.progress * (-1 if normal.x > 0 else 1)
    fan = np.vstack([[centre], arc_points(centre, radius, 90, 90 + turn), [centre]])
    if not figure.faint:
        sketch.brush("filter", 0.09)
        with sketch.hard_edged():
            sketch.polygon(fan)
    sketch.pen("filter", 1.3)
    sketch.polyline(fan)
    if not figure.done or figure.faint:
        return None
    _paint_test(sketch, figure, test, pixels, turn)
    tip, found = centre + heading(90 + turn) * radius, figure.picture.geometry.owner_of(test.hit)
    if found is None or hits_capsule(figure.run.capsule, tip, _GRIP * pixel):
        return None
    sketch.marker(tip, "square", "filter", 4.5)
    return Fan(centre, (tip,), found)


def _paint_test(sketch: Sketch, figure: Figure, test: AngleFilter, pixels: float, turn: float) -> None:
    (centre, normal, _, collider), pixel = test.hit, sketch.camera.pixel
    limit, colour = collider.stand_angle, "filter" if test.standable else "wall"
    angle, middle = degrees_beside(tilt(normal), limit, test.standable), heading(90 + turn / 2)
    relation, outcome = (f"within {limit:g}°", "ground") if test.standable else (f"over {limit:g}°", "a wall")
    sketch.pen(colour, 3)
    tip = sketch.arrow(centre, normal, pixels + 14)
    rim = centre + middle * (pixels * pixel)
    if figure.numbered:
        text = figure.in_order(f"angle filter: {angle}\nis {relation}: {outcome}")
        sketch.label(rim, text, "filter", middle, pinned=True)
        return
    paint_tilt(sketch, centre, normal, colour, pixels * 0.36)
    halfway = heading(90 + tilt(normal) * (-0.5 if normal.x > 0 else 0.5))
    if pixels > 80 and tilt(normal) > 20:
        sketch.letter(centre + halfway * ((pixels * 0.36 + 20) * pixel), angle, colour)
    sketch.marker(centre, "dot", colour, 4.6)
    sketch.label(centre, f"{angle} is {relation}:\n{outcome}", colour, -normal)
    if figure.lit:
        sketch.letter(centre + (UP * (pixels + 11) + (middle.x * 7, 0.0)) * pixel, "up", "filter")
        sketch.label(tip, "normal", colour, normal)
        edge = heading(90 + turn * (0.85 if test.standable else 0.6))
        text = f"angle filter:\nground is up to {limit:g}°"
        sketch.label(centre + edge * (pixels * pixel), text, "filter", edge)
