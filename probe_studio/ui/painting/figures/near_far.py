"""nearHit and farHit: a ray on each side of the contact, each landing on a face that lights up."""

import math

from probe_studio.physics.hit import Hit
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.steps import Cast
from probe_studio.ui.painting.figures.cast import paint_cast_normal
from probe_studio.ui.painting.figures.figure import (
    Figure,
    degrees,
    end_of,
    highlight_face,
    paint_ray,
    paint_stopped_cast,
)
from probe_studio.ui.painting.sketch import Sketch

# In pixels: how far from the contact a ray is drawn, at least and along a steep face at most.
SPREAD, _ALONG_WALL = 17, 30
_SHORTEST_RAY, _LIT, _NORMAL = 38, 96, 34


def contact_beside(run: ProbeRun, ray: Cast) -> Vec2:
    """The point that a near or far ray was cast beside."""
    points = (
        hit.point for cast in run.casts if cast.role in ("cast", "slide", "simulated") for hit in cast.hits
    )
    return min(points, key=lambda point: abs(point.x - ray.origin.x), default=ray.origin)


def paint_near_and_far(sketch: Sketch, figure: Figure) -> None:
    rays = {cast.role: cast for cast in figure.casts}.values()
    for ray in (each for each in rays if figure.picture.shows(each.role)):
        contact = contact_beside(figure.run, ray)
        offset = ray.origin.x - contact.x
        side = Vec2(math.copysign(1.0, offset), 0.0)
        spread = 0.0 if figure.true_scale else max(SPREAD * sketch.camera.pixel - abs(offset), 0.0)
        if ray.hits:
            _paint_landing(sketch, figure, ray, ray.hits[0], side, spread)
        else:
            start = ray.origin + side * spread
            paint_ray(sketch, figure, start, end_of(sketch, ray) + side * spread, ray.role, lands=False)
            sketch.label(
                Vec2(start.x, contact.y - 30 * sketch.camera.pixel), f"{ray.role}Hit misses", ray.role, side
            )
    casts = [cast for cast in figure.run.casts if cast.role == "cast" and cast.hits]
    if figure.lit and casts and figure.done:  # The normal that the two rays are there to correct.
        cast, hit = casts[-1], casts[-1].hits[0]
        paint_stopped_cast(sketch, figure)
        paint_cast_normal(sketch, figure, hit, named=not figure.true_scale)
        if figure.true_scale and not cast.is_ray:
            point, normal, *_ = hit
            along = Vec2(normal.y, -normal.x) * math.copysign(75 * sketch.camera.pixel, -normal.x)
            sketch.label(point + along, "sphere", "cast", normal)


def _paint_landing(sketch: Sketch, figure: Figure, ray: Cast, hit: Hit, side: Vec2, spread: float) -> None:
    pixel, geometry, colour = sketch.camera.pixel, figure.picture.geometry, ray.role
    along, found = (
        Vec2(abs(hit.normal.y), -hit.normal.x * math.copysign(1.0, hit.normal.y)) * side.x,
        geometry.face_at(hit),
    )
    room = max((end - hit.point).dot(along) for end in (found.a, found.b)) if found else 0.0
    # The ray is moved along its own face, so that it still lands where it truly could.
    aside = min(spread / max(abs(along.x), 1e-9), _ALONG_WALL * pixel, room * 0.7)
    # The face's normal stands clear of the sphere, where the face is long enough.
    clear = 0.0 if figure.true_scale else min(figure.run.capsule.radius * 1.6, 2.5 * _LIT * pixel)
    landing, lit = hit.point + along * aside, min(max(_LIT * pixel, clear), room)
    start = ray.origin
    if aside:
        start = Vec2(landing.x, max(ray.origin.y, landing.y + _SHORTEST_RAY * pixel))
    if figure.done and not figure.faint:
        highlight_face(sketch, hit.point, hit.point + along * lit, colour)
    paint_ray(sketch, figure, start, landing, colour, lands=True)
    sketch.marker(start, "dot" if colour == "near" else "square", colour)
    if figure.done and not figure.faint:
        sketch.pen(colour, 1.6)
        tip = sketch.arrow(
            hit.point + along * max(lit * (0.45 if figure.true_scale else 0.88), aside), hit.normal, _NORMAL
        )
        reading = f" ray:\nthis face is {degrees(hit)}" if figure.lit else f" {degrees(hit)}"
        text = f"{colour}Hit" + reading * (not figure.true_scale)
        sketch.label(tip, text, colour, hit.normal + side)
