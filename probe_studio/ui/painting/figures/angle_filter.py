"""The angle filter: a fan of the stand angle around up, with a normal inside it or outside."""

import numpy as np

from probe_studio.editing.picking import hits_capsule
from probe_studio.editing.tools.drags import Fan
from probe_studio.scene.vector import Vec2, heading, tilt
from probe_studio.tracing.narration import degrees_beside
from probe_studio.tracing.stages import deciding_filter
from probe_studio.tracing.steps import AngleFilter
from probe_studio.ui.painting.figures.figure import Figure, paint_stopped_cast, past_the_feet
from probe_studio.ui.painting.sketch import Sketch, arc_points

_GRIP = 8  # Pixels. A tip that is this near the body would be grabbed in its place, and so is left out.


def paint_angle_filter(sketch: Sketch, figure: Figure) -> Fan | None:
    test = deciding_filter(figure.stage, figure.run.ground.normal)
    if test is None or figure.true_scale:
        return None
    (centre, _, _, collider), pixel = test.hit, sketch.camera.pixel
    pixels = past_the_feet(sketch, figure)
    radius, limit = pixels * pixel, collider.stand_angle * figure.progress
    rim = arc_points(centre, radius, 90 - limit, 90 + limit)
    ends = centre + heading(90 - limit) * radius, centre + heading(90 + limit) * radius
    tips = tuple(end for end in ends if not hits_capsule(figure.run.capsule, end, _GRIP * pixel))
    if not figure.faint:
        sketch.brush("filter", 0.11 if figure.lit else 0.05)
        with sketch.hard_edged():
            sketch.polygon(np.vstack([[centre], rim]))
    sketch.pen("filter", 1.6 if figure.lit else 1, opacity=1.0 if figure.lit else 0.55)
    sketch.polyline(np.vstack([[centre], rim, [centre]]))
    for tip in tips:
        sketch.marker(tip, "dot", "filter", 5 if figure.lit else 4)
    if not figure.done:
        return None
    if not figure.faint:
        paint_stopped_cast(sketch, figure)
        _paint_test(sketch, figure, test, pixels)
    found = figure.picture.geometry.owner_of(test.hit)
    return None if found is None else Fan(centre, tips, found)


def _paint_test(sketch: Sketch, figure: Figure, test: AngleFilter, pixels: float) -> None:
    (centre, normal, _, collider), pixel = test.hit, sketch.camera.pixel
    limit, colour = collider.stand_angle, "filter" if test.standable else "wall"
    angle, side = degrees_beside(tilt(normal), limit, test.standable), -1.0 if normal.x < 0 else 1.0
    sketch.pen(colour, 2.6 if figure.lit else 1.6)
    mark = sketch.arrow(centre, normal, pixels + 14) + normal * (14 * pixel)
    sketch.marker(centre, "dot", colour, 4.6)
    sketch.marker(mark, "tick" if test.standable else "cross", colour, 6)
    outcome = f"within {limit:g}°: ground" if test.standable else f"over {limit:g}°: a wall"
    sketch.label(mark + normal * (6 * pixel), f"normal {angle} is\n{outcome}", colour, normal)
    if figure.lit:
        far_tip = centre + heading(90 + side * limit) * (pixels * pixel)
        sketch.label(far_tip, f"angle filter:\nground is up to {limit:g}°", "filter", Vec2(-side * 0.2, -1.0))
