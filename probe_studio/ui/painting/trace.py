"""The steps of a trace, each in the colour that the article gives it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from probe_studio.physics.hit import Hit
from probe_studio.scene.units import Units
from probe_studio.scene.vector import DOWN, UP, Vec2, tilt
from probe_studio.tracing.steps import Cast, Group, Note, Overlap, Role, Shift, SimulatedContact, Step
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Marker, Sketch

_EARLIER_STEPS = 0.5  # Their opacity, while stepping.
_SAME_SPOT = 30  # Pixels. Equal normals this close share one label.
_ROOMY_TRIANGLE = 6  # Pixels. A smaller one, or one that casts follow, is labelled only when chosen.


Spot = tuple[float, int]  # A tilt, and a height on the screen.


class Style(NamedTuple):
    layer: str
    name: str
    line: str
    hit: str
    marker: Marker
    normal_pixels: float  # They differ, so that equal normals can all be seen.


_CAST = Style("contact", "cast", "cast", "cast", "dot", 58)
_SHORTEST_ARROW = 5  # Pixels.
_SHIFT_COLOURS: dict[Role, str] = {"move": "text", "clamp": "under"}
_STYLES: dict[Role, Style] = {
    "near": Style("near", "near", "near", "near", "triangle", 44),
    "far": Style("far", "far", "far", "far", "square", 30),
    "wall": Style("wall", "ground", "stop", "under", "diamond", 36),
    "simulated": Style("simulated", "simulated", "simulated", "simulated", "dot", 36),
    "slide": _CAST._replace(name="second contact"),
    "sweep": _CAST._replace(name="sweep"),
}


def colour_of(step: Step) -> str:
    if isinstance(step, Cast | SimulatedContact):
        return _STYLES.get(step.role, _CAST).line
    return _SHIFT_COLOURS.get(step.role, "warning") if isinstance(step, Shift) else "dim"


def paint_sweeps(sketch: Sketch, picture: Picture) -> None:
    """The spheres and boxes alone, which go beneath the rest."""
    for step, _ in _drawn(sketch, picture) if picture.shows("sweep") else ():
        if isinstance(step, Overlap):
            _paint_overlap(sketch, step)
        elif isinstance(step, Cast) and step.shape.half.x:
            _paint_box(sketch, step, step.shape.extent * 2, _end_of(sketch, step))
        elif isinstance(step, Cast) and step.shape.radius and (step.hits or step.role != "slide"):
            _paint_sweep(sketch, step, _end_of(sketch, step))


def paint_trace(sketch: Sketch, picture: Picture, *, magnified: bool = False) -> None:
    units, tilts_named = picture.scene.units, set[Spot]()
    for step, chosen in _drawn(sketch, picture):
        if isinstance(step, Shift):
            _paint_shift(sketch, step, units, chosen)
        elif isinstance(step, Note | Group) and chosen and step.at:
            sketch.marker(step.at, "ring", "text", 9)
            sketch.label(step.at, step.title, "text", DOWN)
        elif isinstance(step, SimulatedContact) and picture.shows("simulated") and (chosen or not magnified):
            _paint_triangle(sketch, step, units, chosen, step is picture.steps[-1][0])
        elif isinstance(step, Cast) and (step.hits or step.role != "slide"):
            _paint_cast(sketch, picture, step, None if chosen or magnified else tilts_named)
        elif isinstance(step, Cast) and chosen:
            sketch.pen("cast")
            sketch.label(sketch.arrow(step.origin, step.direction, 30), "slide: free", "cast", step.direction)


def _drawn(sketch: Sketch, picture: Picture) -> Iterator[tuple[Step, bool]]:
    """The steps to draw, and if each is the chosen one. Earlier ones are then faint, and have no labels."""
    steps = picture.steps
    # A controller may run its probe more than once, and only the latest run is drawn.
    last_run = next((step for step, _ in reversed(steps) if step.role == "probe"), None)
    latest = {step.role: step for step, _ in steps if isinstance(step, Cast) and not step.is_a_ray}
    for index, (step, groups) in enumerate(steps):
        tried_again = isinstance(step, Cast) and step.skipped and latest[step.role] is not step
        superseded = any(group.role == "probe" and group is not last_run for group in groups)
        in_passing = step.role == "sweep" and index != picture.step  # A frame has too many to draw at once.
        if not (tried_again or superseded or in_passing):
            chosen = picture.step is not None and index == len(steps) - 1
            sketch.labelling = chosen or picture.step is None
            sketch.opacity = 1.0 if sketch.labelling else _EARLIER_STEPS
            yield step, chosen
    sketch.opacity, sketch.labelling = 1.0, True


def _end_of(sketch: Sketch, cast: Cast) -> Vec2:
    travelled = cast.hits[-1].distance if cast.hits else min(cast.limit, sketch.beyond_the_view(cast.origin))
    return cast.origin + cast.direction * travelled


def _paint_cast(sketch: Sketch, picture: Picture, cast: Cast, tilts_named: set[Spot] | None) -> None:
    style = _STYLES.get(cast.role, _CAST)
    if cast.is_a_ray and picture.shows("sweep" if style is _CAST else style.layer):
        sketch.pen(style.line, 1.5, dashed=not cast.hits, opacity=1.0 if cast.hits else 0.7)
        sketch.line(cast.origin, _end_of(sketch, cast))
        sketch.marker(cast.origin, "ring", style.line, 2.2)
        if not cast.hits and (tilts_named is None or style is _CAST):
            shown_at = (
                cast.origin
                if sketch.camera.sees(cast.origin)
                else Vec2(cast.origin.x, sketch.camera.centre.y)
            )
            sketch.label(
                shown_at + DOWN * (45 * sketch.camera.pixel),
                f"{style.name}: missed",
                style.line,
                _side(sketch, shown_at),
            )
    if picture.shows(style.layer):
        for hit in cast.hits:
            _paint_hit(sketch, hit, style, tilts_named)
    if picture.shows("faults") and cast.role != "slide":
        for collider in cast.skipped[:3]:
            sketch.pen("fault", 4, opacity=0.35)
            sketch.polyline(np.vstack([collider.points, collider.points[: int(collider.closed)]]))
            sketch.label(cast.origin, f"starts inside {collider.quoted}: skipped", "fault", UP)


def _paint_sweep(sketch: Sketch, cast: Cast, end: Vec2) -> None:
    aside = Vec2(-cast.direction.y, cast.direction.x) * cast.shape.radius
    if (end - cast.origin).length * sketch.camera.scale > 1:
        sketch.brush("cast", 0.05)
        sketch.polygon(np.array([cast.origin + aside, end + aside, end - aside, cast.origin - aside]))
        sketch.pen("cast", 1, opacity=0.45)
        for side in (aside, -aside):
            sketch.line(cast.origin + side, end + side)
    sketch.pen("stop", 1.6)
    for hit in cast.hits:
        sketch.circle(cast.origin + cast.direction * hit.distance, cast.shape.radius)
    sketch.pen("cast", 1.6, dashed=True)
    sketch.circle(cast.origin, cast.shape.radius)
    sketch.marker(cast.origin, "dot", "cast", 2.8)


def _paint_box(sketch: Sketch, cast: Cast, size: Vec2, end: Vec2) -> None:
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * size / 2
    sketch.pen("cast", 1, opacity=0.45)
    for corner in outline[:4].tolist():
        sketch.line(cast.origin + corner, end + corner)
    sketch.pen("stop" if cast.hits else "cast", 1.6, opacity=1.0 if cast.hits else 0.45)
    sketch.polyline(outline + end)
    sketch.pen("cast", 1.6, dashed=True)
    sketch.polyline(outline + cast.origin)


def _paint_shift(sketch: Sketch, shift: Shift, units: Units, chosen: bool) -> None:
    colour, offset = _SHIFT_COLOURS.get(shift.role, "warning"), shift.end - shift.start
    pixels = offset.length * sketch.camera.scale
    if pixels > _SHORTEST_ARROW:
        sketch.pen(colour, 1.6)
        sketch.arrow(shift.start, offset.unit(), pixels)
    if chosen or (pixels > _SHORTEST_ARROW and shift.role != "move"):
        sketch.label(shift.end, f"{shift.title.lower()} {units.length(offset.length)}", colour, DOWN)


def _paint_overlap(sketch: Sketch, overlap: Overlap) -> None:
    colour = "stop" if overlap.colliders else "cast"
    sketch.pen(colour, 1.6, dashed=not overlap.colliders)
    sketch.circle(overlap.centre, overlap.shape.radius)
    found = f"overlaps {overlap.colliders[0].quoted}" if overlap.colliders else "overlaps nothing"
    sketch.label(overlap.centre + DOWN * overlap.shape.radius, found, colour, DOWN)


def _paint_hit(sketch: Sketch, hit: Hit, style: Style, tilts_named: set[Spot] | None) -> None:
    sketch.pen(style.hit, 1.6)
    tip = sketch.arrow(hit.point, hit.normal, style.normal_pixels)
    sketch.marker(hit.point, style.marker, style.hit, 4.4 if style is _CAST else 3.6)
    angle = round(tilt(hit.normal), 1)
    spot = angle, round(hit.point.y * sketch.camera.scale / _SAME_SPOT)
    if tilts_named is None or spot not in tilts_named:
        side = hit.normal if style is _CAST or tilts_named is not None else _side(sketch, hit.point)
        sketch.label(tip, f"{style.name} {angle:.1f}°", style.hit, side)
    if tilts_named is not None:
        tilts_named.add(spot)


def _side(sketch: Sketch, point: Vec2) -> Vec2:
    return Vec2(1.0 if point.x >= sketch.camera.centre.x else -1.0, 0.0)


def _paint_triangle(
    sketch: Sketch, contact: SimulatedContact, units: Units, chosen: bool, last: bool
) -> None:
    """The radius to the contact is the hypotenuse; its legs are r sin θ across and r cos θ down."""
    point, centre = contact.point, contact.soles + UP * contact.radius
    corner = Vec2(centre.x, point.y)
    sketch.brush("simulated", 0.18)
    sketch.polygon(np.array([centre, corner, point]))
    sketch.pen("simulated", 1.2)
    for start, end in ((centre, point), (centre, corner), (corner, point)):
        sketch.line(start, end)
    sketch.pen("simulated", 3)
    sketch.line(corner, contact.soles)
    sketch.marker(point, "ring", "simulated", 6.5)
    across, up = point - contact.soles
    if chosen or (last and min(abs(across) / 2, up) * sketch.camera.scale > _ROOMY_TRIANGLE):
        away = Vec2(1.0 if across < 0 else -1.0, 0.0)
        sketch.label(
            (corner + point) * 0.5, f"r sin θ = {units.length(abs(across))}", "simulated", DOWN - away
        )
        sketch.label((corner + contact.soles) * 0.5, f"r (1 − cos θ) = {units.length(up)}", "simulated", away)
