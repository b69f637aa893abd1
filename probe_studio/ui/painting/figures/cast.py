"""The cast: where it starts, what it sweeps, where it stops, and its contact with its own normal."""

import numpy as np

from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.scene.shape import Shape
from probe_studio.scene.vector import DOWN, UP, Vec2
from probe_studio.tracing.narration import is_corner, name_of
from probe_studio.tracing.steps import Cast, Overlap
from probe_studio.ui.painting.figures.colliders import paint_hit_colliders
from probe_studio.ui.painting.figures.figure import Figure, degrees, end_of, paint_ray, past_the_feet
from probe_studio.ui.painting.outlines import outline_of, paint_outline
from probe_studio.ui.painting.sketch import Sketch

_NORMAL = 62  # Pixels, like the next.
_SHORTEST_ARROW = 22


def paint_cast_stage(sketch: Sketch, figure: Figure) -> None:
    casts = figure.casts
    last = next((cast for cast in reversed(casts) if cast.role == "cast"), None)
    for cast in casts:
        if cast.role == "slide":
            _paint_second_contact(sketch, figure, cast)
        elif not cast.skipped or cast is last:  # A cast that was repeated would only be clutter.
            paint_cast(sketch, figure, cast, named=cast is last or bool(cast.hits and len(casts) < 3))
    if len(casts) == 1 and casts[0].per_collider and figure.lit and figure.done and not figure.true_scale:
        paint_hit_colliders(sketch, figure, casts[0])
    for step in figure.stage.steps:
        if isinstance(step, Overlap):
            sketch.pen("cast", 1.8, dashed=not step.colliders)
            paint_outline(sketch, step.shape, step.centre)
            found = step.colliders[0].quoted if step.colliders else "nothing"
            sketch.label(step.centre + DOWN * step.shape.extent.y, f"overlaps {found}", "cast", DOWN)


def paint_cast(sketch: Sketch, figure: Figure, cast: Cast, *, named: bool = True) -> None:
    end = end_of(sketch, cast)
    if cast.is_ray:
        paint_ray(sketch, figure, cast.origin, end, "cast", lands=bool(cast.hits))
        sketch.marker(cast.origin, "dot", "cast", 2.8)
    else:
        _paint_sweep(sketch, figure, cast, cast.origin + (end - cast.origin) * figure.progress)
    several = len(cast.hits) > 1
    for number, hit in enumerate(cast.hits if figure.done else (), 1):
        if figure.faint:
            sketch.marker(hit.point, "dot", "cast", 4.6)
            continue
        alone = named and figure.lit and not several and not cast.is_ray
        paint_cast_normal(sketch, figure, hit, named=alone)
        if figure.lit and not figure.true_scale:
            name = name_of(hit, figure.picture.geometry)
            text = f"hit {number}: {name}, {degrees(hit)}" if several else f"contact with {name}"
            sketch.label(hit.point, text, "cast", -hit.normal)
    if named and not cast.hits and figure.done:
        sketch.label(
            cast.origin + cast.direction * (45 * sketch.camera.pixel), "finds nothing", "cast", Vec2(1, 0)
        )
    outcome = "so hits it at once" if cast.hits_inside else "so skips all of it"
    for collider in cast.inside[:3] if figure.picture.shows("faults") else ():
        sketch.pen("fault", 5, opacity=0.45)
        sketch.polyline(np.vstack([collider.points, collider.points[: int(collider.closed)]]))
        sketch.label(cast.origin, f"starts in {collider.quoted}, {outcome}", "fault", UP)


def paint_cast_normal(sketch: Sketch, figure: Figure, hit: Hit, *, named: bool) -> None:
    """A sphere's normal runs through its centre. At a corner it is a blend, which belongs to no face."""
    sketch.pen("cast", 2)
    lifted = min(max(figure.run.ground.distance or 0.0, 0.0), figure.run.capsule.radius) * hit.normal.y
    length = past_the_feet(sketch, figure) + min(lifted * sketch.camera.scale, _NORMAL)
    tip = sketch.arrow(hit.point, hit.normal, length if named else _NORMAL)
    sketch.marker(hit.point, "dot", "cast", 4.6)
    if named:
        name = "blended normal" if is_corner(hit, figure.picture.geometry) else "normal"
        sketch.label(tip, f"{name} {degrees(hit)}", "cast", hit.normal)


def _paint_sweep(sketch: Sketch, figure: Figure, cast: Cast, end: Vec2) -> None:
    shape, origin, travel = cast.shape, cast.origin, (end - cast.origin).length
    pixel, in_full = sketch.camera.pixel, not (figure.true_scale or figure.faint)
    travelled = travel > pixel
    if in_full and (travelled or figure.lit):
        _fill_sweep(sketch, shape, origin, end, cast.direction)
    if in_full and travelled:
        sketch.pen("cast", 1.3, dashed=True, opacity=0.8)
        paint_outline(sketch, shape, origin)
    sketch.pen("cast", 2)
    stops = [origin + cast.direction * hit.distance for hit in cast.hits] if figure.done else [end]
    for stop in stops or [end] * (not travelled or cast.limit < np.inf):
        paint_outline(sketch, shape, stop)
        sketch.keep_clear(stop, min(shape.extent))
    if cast.hits and in_full and (figure.lit or travel > _SHORTEST_ARROW * pixel):
        # An arrow stands at each side, since the middle is where the normals are. A cast that goes nowhere
        # still has them, to show which way it was sent.
        start = end - cast.direction * max(travel, _SHORTEST_ARROW * pixel)
        side = Vec2(1.0 if cast.hits[0].point.x < origin.x - pixel else -1.0, 0.0)
        aside = side * (shape.extent.x + 9 * pixel)
        sketch.pen("cast", 1.6)
        for offset in (aside, -aside):
            sketch.arrow_to(start + offset, end + offset)
        way = "down" if cast.direction == DOWN else "along"
        outcome = f"{figure.length(travel)} {way}" if travel > NOTICEABLE / 2 else "hits at once"
        sketch.label((start + end) * 0.5 + aside, f"{cast.kind} cast:\n{outcome}", "cast", side)


def _fill_sweep(sketch: Sketch, shape: Shape, start: Vec2, end: Vec2, direction: Vec2) -> None:
    if max(shape.extent) * sketch.camera.scale < 1500:  # Any larger, and the fill's flat sides would show.
        outline = outline_of(shape)
        ahead = (outline @ direction > 0)[:, None]
        sketch.brush("cast", 0.12)
        with sketch.hard_edged():
            sketch.polygon(outline + np.where(ahead, end, start))


def _paint_second_contact(sketch: Sketch, figure: Figure, cast: Cast) -> None:
    for hit in cast.hits if figure.done else ():
        sketch.pen("cast", 2)
        sketch.arrow(hit.point, hit.normal, _NORMAL * 0.6)
        sketch.marker(hit.point, "dot", "cast", 4.6)
        sketch.label(hit.point, f"second contact {degrees(hit)}", "cast", -hit.normal)
