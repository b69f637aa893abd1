"""The angle filter: a fan of the stand angle around up, with a normal inside it or outside."""

import numpy as np

from probe_studio.editing.tools.drags import Fan
from probe_studio.scene.vector import UP, Vec2, heading, tilt
from probe_studio.tracing.narration import degrees_beside
from probe_studio.tracing.stages import deciding_filter
from probe_studio.ui.painting.figures.figure import Figure
from probe_studio.ui.painting.sketch import Sketch, arc_points

_RADIUS, _LIT_RADIUS = 128, 140  # Pixels. The arc lies outside the other figures.


def paint_angle_filter(sketch: Sketch, figure: Figure) -> Fan | None:
    test = deciding_filter(figure.stage, figure.run.ground.normal)
    if test is None or figure.true_scale:
        return None
    (centre, normal, _, collider), pixel = test.hit, sketch.camera.pixel
    pixels = min(_LIT_RADIUS if figure.lit else _RADIUS, max(figure.run.capsule.radius * 3 / pixel, 40))
    radius, limit = pixels * pixel, collider.stand_angle * figure.progress
    rim = arc_points(centre, radius, 90 - limit, 90 + limit)
    tips = centre + heading(90 - limit) * radius, centre + heading(90 + limit) * radius
    sketch.brush("filter", 0.16 if figure.lit else 0.05)
    with sketch.hard_edged():
        sketch.polygon(np.vstack([[centre], rim]))
    sketch.pen("filter", 2 if figure.lit else 1, opacity=1.0 if figure.lit else 0.55)
    sketch.polyline(np.vstack([[centre], rim, [centre]]))
    for tip in tips:
        sketch.marker(tip, "dot", "filter", 5.5 if figure.lit else 4)
    if not figure.done:
        return None

    colour, within = ("filter", "within") if test.standable else ("wall", "over")
    angle = degrees_beside(tilt(normal), collider.stand_angle, test.standable)
    if figure.lit:
        sketch.pen("filter", 1, dashed=True)
        sketch.line(centre, centre + UP * radius)
        sketch.pen(colour, 2.6)
        sketch.arrow(centre, normal, pixels + 12)
    else:
        sketch.pen(colour, 1.6)
        sketch.arrow(centre + normal * (radius - 22 * pixel), normal, 32)
    mark = centre + normal * (radius + 26 * pixel)
    sketch.marker(mark, "tick" if test.standable else "cross", colour, 8 if figure.lit else 6)
    free, away = (tips[0], Vec2(1.0, 0.3)) if normal.x <= 0 else (tips[1], Vec2(-1.0, 0.3))
    free = free if sketch.camera.sees(free) else mark
    if figure.lit:
        outcome = f"normal {angle}: {'ground' if test.standable else 'a wall'}"
        sketch.label(mark, outcome, colour, Vec2(-away.x, 0.2))
        sketch.label(free, f"stand angle {limit:g}° (drag it)", "filter", away)
        if tilt(normal) > 12:
            sketch.label(centre + UP * (0.8 * radius), "up", "filter", away)
    else:
        sketch.label(free, f"{angle} is {within} {limit:g}°", colour, away)
    found = figure.picture.geometry.owner_of(test.hit)
    return None if found is None else Fan(centre, tips, found)
