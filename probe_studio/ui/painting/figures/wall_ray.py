"""The ray down a wall, which finds the ground at its foot."""

import math

from probe_studio.scene.vector import DOWN, Vec2
from probe_studio.ui.painting.figures.figure import Figure, degrees, end_of, highlight_face, paint_ray
from probe_studio.ui.painting.sketch import Sketch

_CLEAR, _LIT, _NORMAL = 9, 110, 32  # Pixels.


def _paint_catch(sketch: Sketch, figure: Figure) -> None:
    """Why there is a ray at all, for a picture in which no other figure says so."""
    for hit in [cast.hits[0] for cast in figure.run.casts if cast.role == "cast" and cast.hits][-1:]:
        if not hit.collider.can_stand_on(hit.normal):
            sketch.marker(hit.point, "dot", "cast", 4.6)
            sketch.label(hit.point, f"the sphere cast\nhits a wall, {degrees(hit)}", "cast", -hit.normal)


def paint_wall_rays(sketch: Sketch, figure: Figure) -> None:
    pixel = sketch.camera.pixel
    if figure.lit and not figure.true_scale and "filter" not in figure.picture.deciding:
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
            foot = hit.point + along * (lit * 0.55)
            if not standable:
                sketch.marker(end, "cross", "under", 5)
            elif not figure.shared:
                sketch.pen("under", 1.6)
                sketch.arrow(foot, hit.normal, _NORMAL)
            outcome = "finds ground," if standable else "rejected: another wall,"
            sketch.label(hit.point, f"{outcome} {degrees(hit)}", "under", DOWN - outwards)
        paint_ray(sketch, figure, start, end, "under", lands=hit is not None)
        sketch.marker(start, "diamond", "under", 4.6)
        name = "ray down the wall" if hit else "ray down the wall: no ground"
        halfway = direction * min((end - start).length * 0.7, 110 * pixel)
        sketch.label(ray.origin + halfway - outwards * clear, name, "under", -outwards)
