"""nearHit and farHit: a ray on each side of the contact, each landing on a face that lights up."""

import math

from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import UP, Vec2, angle_between, tilt
from probe_studio.tracing.narration import is_corner
from probe_studio.tracing.steps import Cast, Zone
from probe_studio.ui.painting.figures.cast import paint_cast_normal
from probe_studio.ui.painting.figures.figure import (
    Figure,
    degrees,
    end_of,
    highlight_face,
    paint_ray,
    paint_stopped_cast,
    past_the_feet,
)
from probe_studio.ui.painting.sketch import Sketch

# In pixels: how far from the contact a ray is drawn, at least and along a steep face at most.
SPREAD, _ALONG_WALL = 17, 30
_SHORTEST_RAY, _LIT, _NORMAL = 38, 96, 34
_THROUGH = 0.03  # Radii. A face that passes this near the contact is one of those that meet there.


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
        if not figure.true_scale and is_corner(hit, figure.picture.geometry):
            _paint_blended_faces(sketch, figure, hit, [ray for ray in rays if ray.hits])
        if figure.true_scale and not cast.is_ray:
            point, normal, *_ = hit
            along = Vec2(normal.y, -normal.x) * math.copysign(75 * sketch.camera.pixel, -normal.x)
            sketch.label(point + along, "sphere", "cast", normal)


def _paint_blended_faces(sketch: Sketch, figure: Figure, contact: Hit, rays: list[Cast]) -> None:
    """The faces' own normals start at the contact too, so that the blend is seen to lie between them."""
    length, ground = past_the_feet(sketch, figure), figure.run.ground
    met = [ray for ray in rays if figure.picture.shows(ray.role) and not _drop(figure, ray)]
    for ray in met:
        hit = ray.hits[0]
        used = ground.grounded and ground.normal == hit.normal
        sketch.pen(ray.role, 3 if used else 1.6)
        tip = sketch.arrow(contact.point, hit.normal, length)
        text = f"{ray.role}Hit's normal {degrees(hit)}" + (
            f"\n✓ {_why_used(figure, contact, hit, met)}" if used else ""
        )
        sketch.label(tip, text, ray.role, hit.normal + (hit.normal - contact.normal).unit())
    for *_, face in figure.picture.geometry.contacts(POINT, contact.point, NOTICEABLE)[:2]:
        normal = face.normal if face.solid or face.normal.dot(contact.normal) > 0 else -face.normal
        if not face.standable and all(angle_between(normal, ray.hits[0].normal) > 1 for ray in met):
            away = max(face.a - contact.point, face.b - contact.point, key=lambda each: each.length)
            end = contact.point + away.unit() * min(away.length, _LIT * sketch.camera.pixel)
            highlight_face(sketch, contact.point, end, "wall")
            sketch.pen("wall", 1.6)
            tip = sketch.arrow(contact.point, normal, length)
            sketch.label(tip, f"the side's\nnormal {tilt(normal):.1f}°", "wall", normal + UP * 0.4)


def _why_used(figure: Figure, contact: Hit, used: Hit, met: list[Cast]) -> str:
    faces = [ray.hits[0] for ray in met if ray.hits[0].collider.can_stand_on(ray.hits[0].normal)]
    if any(isinstance(step, Zone) for step in figure.run.steps):  # The steady zone chooses by its own rules.
        return "this one is used"
    if faces == [used]:
        return "used: not too steep"
    nearest = max(faces, key=lambda face: face.normal.dot(contact.normal), default=None)
    return "used: closer to the blend" if nearest is used else "this one is used"


def _drop(figure: Figure, ray: Cast) -> float:
    """How far below the contact a ray lands, or 0 if its face runs through the contact."""
    hit = ray.hits[0]
    apart = contact_beside(figure.run, ray) - hit.point
    return apart.y if abs(apart.dot(hit.normal)) > _THROUGH * figure.run.capsule.radius else 0.0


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
    if figure.done and not (figure.faint or figure.numbered):
        highlight_face(sketch, hit.point, hit.point + along * lit, colour)
    paint_ray(sketch, figure, start, landing, colour, lands=True)
    sketch.marker(start, "dot" if colour == "near" else "square", colour)
    if not figure.done or figure.faint:
        return
    if figure.numbered and figure.true_scale:
        sketch.marker(landing, "dot", colour, 4.6)
        sketch.label(landing, figure.in_order(f"{colour}Hit"), colour, -hit.normal)
    elif figure.numbered:
        if colour == "near":
            others = [each.hits[0] for each in figure.casts if each.role == "far" and each.hits][-1:]
            text = f"nearHit reads {degrees(hit)}" + "".join(f",\nfarHit {degrees(each)}" for each in others)
            sketch.label(landing, figure.in_order(text), colour, -hit.normal)
    elif figure.lit and not figure.true_scale:
        casts = [cast for cast in figure.run.casts if cast.role == "cast" and cast.hits]
        text = f"{colour}Hit ray"
        if (drop := _drop(figure, ray)) > 0:
            text += f":\n{degrees(hit)}, {figure.length(drop)} lower"
        elif drop or not (casts and is_corner(casts[-1].hits[0], geometry)):
            text += f": {degrees(hit)}"
        elif aside and figure.picture.lit_stage:
            text += "\n(gap exaggerated)"
        sketch.label(landing, text, colour, side * 0.4 - hit.normal)
    else:
        sketch.pen(colour, 1.6)
        tip = sketch.arrow(
            hit.point + along * max(lit * (0.45 if figure.true_scale else 0.88), aside), hit.normal, _NORMAL
        )
        text = f"{colour}Hit" + f" {degrees(hit)}" * (not figure.true_scale)
        sketch.label(tip, text, colour, hit.normal + side)
