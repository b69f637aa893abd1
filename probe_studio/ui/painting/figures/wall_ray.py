"""The ray down a wall, which finds the ground at its foot."""

import math

from probe_studio.scene.vector import DOWN, UP, Vec2
from probe_studio.tracing.steps import Note
from probe_studio.ui.painting.figures.figure import (
    Figure,
    degrees,
    end_of,
    highlight_face,
    paint_ray,
    paint_stopped_cast,
)
from probe_studio.ui.painting.figures.simulated import paint_slope_angle
from probe_studio.ui.painting.sketch import Sketch

_CLEAR, _LIT = 9, 110  # Pixels.


def _paint_catch(sketch: Sketch, figure: Figure) -> None:
    """Why there is a ray at all, for a picture in which no other figure says so."""
    for hit in [cast.hits[0] for cast in figure.run.casts if cast.role == "cast" and cast.hits][-1:]:
        if not hit.collider.can_stand_on(hit.normal):
            # The simulated contact draws a sphere of its own, and a fault is clearer without one.
            if not (
                figure.shared or any(isinstance(step, Note) and step.is_defect for step in figure.stage.steps)
            ):
                paint_stopped_cast(sketch, figure)
            sketch.marker(hit.point, "dot", "cast", 4.6)
            text = "the contact" if figure.true_scale else f"the sphere cast\nhits a wall, {degrees(hit)}"
            sketch.label(
                hit.point,
                figure.in_order(text, "cast"),
                "cast",
                UP * (0.7 * (not figure.true_scale)) - hit.normal,
            )


def paint_wall_rays(sketch: Sketch, figure: Figure) -> None:
    pixel = sketch.camera.pixel
    if figure.lit and (figure.numbered or not figure.true_scale) and "filter" not in figure.picture.deciding:
        _paint_catch(sketch, figure)
    for ray in figure.casts:
        direction = ray.direction
        # The wall lies on the side of the ray that is away from the body.
        outwards = Vec2(-direction.y, direction.x) * math.copysign(
            1.0, figure.run.capsule.position.x - ray.origin.x
        )
        clear = 0.0 if figure.true_scale else _CLEAR * pixel
        start, end = ray.origin + outwards * clear, end_of(sketch, ray) + outwards * clear
        hit = ray.hits[0] if ray.hits else None
        if hit and direction.dot(hit.normal) < -0.2:  # Drawn aside, it still ends on the face that it found.
            end -= direction * ((end - hit.point).dot(hit.normal) / direction.dot(hit.normal))
        if hit and figure.done and not figure.faint:
            along = (end - hit.point).unit() if clear else outwards
            found = figure.picture.geometry.face_at(hit)
            room = max((each - hit.point).dot(along) for each in (found.a, found.b)) if found else 0.0
            lit, standable = min(_LIT * pixel, room), hit.collider.can_stand_on(hit.normal)
            lit = min(lit, figure.run.capsule.radius * 0.6) if figure.shared else lit
            highlight_face(sketch, hit.point, hit.point + along * lit, "under")
            if not standable:
                sketch.marker(end, "cross", "under", 5)
            outcome = f"finds ground, {degrees(hit)}" if standable else f"is rejected: a wall, {degrees(hit)}"
            inspection = figure.picture.inspection
            if standable and "simulated" in figure.picture.deciding:  # The triangle takes its θ from here.
                paint_slope_angle(sketch, hit.point, hit.normal, along.x, "under")
                outcome = f"finds ground: θ = {degrees(hit)}"
            elif standable and inspection and inspection.agreement.out_of_reach:
                outcome += ", too far down"
            sketch.label(
                hit.point, figure.in_order(f"ray down the wall\n{outcome}"), "under", DOWN - outwards
            )
        paint_ray(sketch, figure, start, end, "under", lands=hit is not None)
        sketch.marker(start, "diamond", "under", 4.6)
        if figure.numbered and figure.true_scale:
            sketch.label(start, figure.in_order("ray down\nthe wall"), "under", outwards)
        if hit is None:
            halfway = start + direction * min((end - start).length * 0.7, 110 * pixel)
            sketch.label(halfway, "ray down the wall: no ground", "under", outwards)
