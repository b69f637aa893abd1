"""The steady zone: a strip round the body's axis, in which the original code trusts a contact."""

import numpy as np

from probe_studio.scene.vector import DOWN, UP, Vec2
from probe_studio.tracing.steps import Zone
from probe_studio.ui.painting.figures.figure import Figure, degrees
from probe_studio.ui.painting.sketch import Sketch

_PAST_FEET = 26  # Pixels.


def paint_steady_zone(sketch: Sketch, figure: Figure) -> None:
    for zone in (step for step in figure.stage.steps if isinstance(step, Zone)):
        x, half = zone.soles.x, zone.half_width * figure.progress
        top = zone.soles.y + figure.run.capsule.radius
        bottom = min(zone.soles.y, zone.contact.y) - _PAST_FEET * sketch.camera.pixel
        strip = np.array([(x - half, top), (x - half, bottom), (x + half, bottom), (x + half, top)])
        sketch.brush("steady", 0.16 if figure.lit else 0.07)
        sketch.polygon(strip)
        sketch.pen("steady", 1.6 if figure.lit else 1)
        sketch.polyline(strip)
        text = (
            "the original code's steady zone:\nonly a contact in it is trusted"
            if figure.lit
            else "steady zone"
        )
        away = Vec2(-1.0 if zone.contact.x > x else 1.0, 0.0)
        if not figure.true_scale:
            sketch.label(Vec2(x, (top + zone.soles.y) / 2) + away * half, text, "steady", away)
        if figure.lit and figure.done:
            _paint_contact(sketch, figure, zone, away)
            if not figure.true_scale:
                _paint_width(sketch, figure, zone, Vec2(x, top), away)


def _paint_width(sketch: Sketch, figure: Figure, zone: Zone, axis: Vec2, inwards: Vec2) -> None:
    """The zone is wider for a steeper face beyond the contact."""
    for hit in [cast.hits[0] for cast in figure.run.casts if cast.role == "far" and cast.hits][-1:]:
        middle = sketch.measure(axis, axis - inwards * zone.half_width, "steady")
        text = f"{figure.length(zone.half_width)} from the axis,\nas farHit reads {degrees(hit)}"
        sketch.label(middle, text, "steady", UP, pinned=True)
        sketch.pen("steady", 1, dashed=True)
        sketch.line(axis, zone.soles)


def _paint_contact(sketch: Sketch, figure: Figure, zone: Zone, inwards: Vec2) -> None:
    past = zone.off_axis - zone.half_width
    colour, edge = "fault" if past > 0 else "good", zone.contact + inwards * past
    sketch.marker(zone.contact, "dot", colour, 5)
    if past > 0:
        sketch.measure(edge, zone.contact, colour)
    if figure.true_scale:
        sketch.label(edge + DOWN * (-25 * sketch.camera.pixel), "zone's edge", "steady", inwards)
    where = f"{figure.length(past)} outside" if past > 0 else "inside"
    text = where if figure.true_scale else f"the contact is\n{where}"
    sketch.label(zone.contact, text, colour, DOWN - inwards)
