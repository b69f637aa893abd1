"""The steady zone: a strip round the body's axis, in which the original code trusts a contact."""

import numpy as np

from probe_studio.scene.vector import DOWN, Vec2
from probe_studio.tracing.steps import Zone
from probe_studio.ui.painting.figures.figure import Figure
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
        text = "steady zone: only a\ncontact in here is trusted" if figure.lit else "steady zone"
        away = Vec2(-1.0 if zone.contact.x > x else 1.0, 0.0)
        if not figure.true_scale:
            sketch.label(Vec2(x, (top + zone.soles.y) / 2) + away * half, text, "steady", away)
        if figure.lit and figure.done:
            _paint_contact(sketch, figure, zone, away)


def _paint_contact(sketch: Sketch, figure: Figure, zone: Zone, inwards: Vec2) -> None:
    past = zone.off_axis - zone.half_width
    colour, edge = "fault" if past > 0 else "good", zone.contact + inwards * past
    sketch.marker(zone.contact, "dot", colour, 5)
    if past > 0:
        sketch.pen(colour, 3)
        sketch.line(edge, zone.contact)
        sketch.line(edge + DOWN * (6 * sketch.camera.pixel), edge - DOWN * (6 * sketch.camera.pixel))
    if figure.true_scale:
        sketch.label(edge + DOWN * (-25 * sketch.camera.pixel), "zone's edge", "steady", inwards)
    where = f"{figure.length(past)} outside" if past > 0 else "inside"
    text = where if figure.true_scale else f"the contact is\n{where} the zone"
    sketch.label(zone.contact, text, colour, DOWN - inwards)
