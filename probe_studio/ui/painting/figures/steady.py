"""The steady zone: a strip round the body's axis, in which the original code trusts a contact."""

import math

import numpy as np

from probe_studio.physics.hit import Hit
from probe_studio.scene.vector import DOWN, UP, Vec2, angle_between
from probe_studio.tracing.steps import Zone
from probe_studio.ui.painting.figures.figure import Figure, degrees, highlight_face
from probe_studio.ui.painting.sketch import Sketch

_PAST_FEET, _FACE, _RAY = 26, 130, 50  # Pixels.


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


def _hit_of(figure: Figure, role: str) -> Hit | None:
    return next(
        (cast.hits[0] for cast in reversed(figure.run.casts) if cast.role == role and cast.hits), None
    )


def _paint_width(sketch: Sketch, figure: Figure, zone: Zone, axis: Vec2, inwards: Vec2) -> None:
    """The zone is wider for a steeper face beyond the contact."""
    near, far = _hit_of(figure, "near"), _hit_of(figure, "far")
    if far is None:
        return
    middle = sketch.measure(axis, axis - inwards * zone.half_width, "steady")
    text = f"farHit reads {degrees(far)},\nso it allows {figure.length(zone.half_width)}"
    sketch.label(middle, text, "steady", UP + inwards, pinned=True)
    sketch.pen("steady", 1, dashed=True)
    sketch.line(axis, Vec2(axis.x, min(zone.soles.y, zone.contact.y)))
    if near and angle_between(near.normal, far.normal) > 1 and zone.by_near > zone.half_width:
        _paint_far_face(sketch, figure, far, -inwards)
        edge = axis - inwards * zone.by_near
        foot = Vec2(edge.x, min(zone.soles.y, zone.contact.y) - _PAST_FEET * sketch.camera.pixel)
        across = inwards * (2 * zone.by_near)
        sketch.pen("near", 1.6, dashed=True)
        sketch.polyline(np.array([edge, foot, foot + across, edge + across]))
        text = f"the {degrees(near)} face under the feet\nwould allow {figure.length(zone.by_near)}"
        sketch.label(foot + across, text, "near", inwards + DOWN * 0.3)


def _paint_far_face(sketch: Sketch, figure: Figure, far: Hit, outwards: Vec2) -> None:
    pixel, face = sketch.camera.pixel, figure.picture.geometry.face_at(far)
    along = Vec2(far.normal.y, -far.normal.x) * outwards.x
    room = max((end - far.point).dot(along) for end in (face.a, face.b)) if face else 0.0
    end = far.point + along * min(_FACE * pixel, room)
    highlight_face(sketch, far.point, end, "far")
    landing = far.point + (end - far.point) * 0.25
    sketch.arrow_to(start := landing + UP * (_RAY * pixel), landing)
    sketch.label(start, "farHit lands on this\nface, and sizes the zone", "far", outwards)


def _paint_contact(sketch: Sketch, figure: Figure, zone: Zone, inwards: Vec2) -> None:
    past = zone.off_axis - zone.half_width
    colour, edge = "fault" if past > 0 else "good", zone.contact + inwards * past
    sketch.marker(zone.contact, "dot", colour, 5)
    text = "the contact is\ninside"
    if figure.true_scale:
        sketch.measure(edge, zone.contact, colour)
        sketch.label(edge + DOWN * (30 * sketch.camera.pixel), "zone's edge", "steady", inwards)
        _paint_gap(sketch, figure, zone, inwards)
        text = f"{figure.length(past)} outside"
    elif past > 0:
        sketch.measure(Vec2(zone.soles.x, zone.contact.y), zone.contact, colour)
        near, far = _hit_of(figure, "near"), _hit_of(figure, "far")
        on_a_slope = near and far and angle_between(near.normal, far.normal) <= 1
        what = f"a {degrees(far)} slope" if far and on_a_slope else "the contact"
        text = f"{what} needs {figure.length(zone.off_axis)}:\n{figure.length(past)} outside"
    sketch.label(zone.contact, text, colour, DOWN - inwards)


def _paint_gap(sketch: Sketch, figure: Figure, zone: Zone, inwards: Vec2) -> None:
    """The body is kept a little above its contact, which shows only when it is magnified."""
    radius = figure.run.capsule.radius
    above = Vec2(zone.contact.x, zone.soles.y + radius - math.sqrt(max(radius**2 - zone.off_axis**2, 0.0)))
    if (gap := above.y - zone.contact.y) > 5 * sketch.camera.pixel:
        sketch.pen("capsule", 1.4, dashed=True)
        sketch.arrow_to(above, zone.contact)
        sketch.label(above, f"the body is kept\n{figure.length(gap)} above", "capsule", inwards + UP * 0.3)
