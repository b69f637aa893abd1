"""The cast: where it starts, what it sweeps, where it stops, and its contact with its own normal."""

import numpy as np

from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.probes.game_probe import GameProbe
from probe_studio.scene.ground_check import is_counted
from probe_studio.scene.shape import Shape
from probe_studio.scene.vector import DOWN, UP, Vec2
from probe_studio.tracing.narration import is_corner
from probe_studio.tracing.steps import Cast, Overlap
from probe_studio.ui.painting.figures.colliders import paint_hit_colliders
from probe_studio.ui.painting.figures.figure import (
    Figure,
    degrees,
    end_of,
    paint_ray,
    paint_tilt,
    past_the_feet,
)
from probe_studio.ui.painting.outlines import outline_of, paint_outline
from probe_studio.ui.painting.sketch import Sketch

_NORMAL = 62  # Pixels, like the next.
_SHORTEST_ARROW, _AFLOAT = 14, 8
_THINNER = 0.9  # Of the feet's radius. A cast that is any wider looks just like them.
_MOST_NAMED_HITS = 4  # A cast down through a level of tiles has dozens, whose labels would slow the frame.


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
            if not any(step.shape.extent):
                sketch.marker(step.centre, "dot", "cast", 2.8)
            found = step.colliders[0].quoted if step.colliders else _nothing(figure)
            sketch.label(step.centre + DOWN * step.shape.extent.y, f"overlaps {found}", "cast", DOWN)


def paint_cast(sketch: Sketch, figure: Figure, cast: Cast, *, named: bool = True) -> None:
    end = end_of(sketch, cast)
    if cast.is_ray:
        paint_ray(sketch, figure, cast.origin, end, "cast", lands=bool(cast.hits))
        sketch.marker(cast.origin, "dot", "cast", 2.8)
        if named and cast.hits and figure.lit and len(figure.casts) == 1:
            text = f"ray:\n{figure.length(cast.hits[0].distance)}"
            sketch.label(cast.origin + (end - cast.origin) * 0.2, text, "cast", Vec2(-1, 0), pinned=True)
    else:
        _paint_sweep(sketch, figure, cast, cast.origin + (end - cast.origin) * figure.progress)
    several = len(cast.hits) > 1
    for number, hit in enumerate(cast.hits if figure.done else (), 1):
        if figure.faint or number > _MOST_NAMED_HITS:
            sketch.marker(hit.point, "dot", "cast", 4.6)
            continue
        alone = named and figure.lit and not several and (len(figure.casts) == 1 or not cast.is_ray)
        if alone and _is_thinner(figure, cast):  # Its figure is about the two radii.
            sketch.marker(hit.point, "dot", "cast", 4.6)
            sketch.label(hit.point, f"contact, {degrees(hit)}", "cast", DOWN)
            continue
        paint_cast_normal(sketch, figure, hit, named=alone, short=cast.is_ray)
        if alone:
            paint_tilt(sketch, hit.point, hit.normal, "cast", 30)
        if figure.lit and not figure.true_scale and not (alone and cast.is_ray):
            text = f"hit {number}: {degrees(hit)}" if several else _contact_text(sketch, figure, cast, hit)
            sketch.label(hit.point, text, "cast", -hit.normal)
    if named and not cast.hits and figure.done:
        sketch.label(
            cast.origin + cast.direction * (45 * sketch.camera.pixel),
            f"finds {_nothing(figure)}",
            "cast",
            Vec2(1, 0),
        )
    outcome = "so hits it at once" if cast.hits_inside else "so skips all of it"
    # A game's check often starts in the ground on purpose, and takes no notice of what is not in its mask.
    inside = cast.inside
    if isinstance(figure.run.probe, GameProbe):
        is_wrong = figure.picture.inspection and figure.picture.inspection.faults
        inside = tuple(each for each in inside if is_wrong and is_counted(figure.run.settings, each))
    for collider in inside[:3] if figure.picture.shows("faults") else ():
        sketch.pen("fault", 5, opacity=0.45)
        points = collider.points_at(figure.picture.geometry.time)
        sketch.polyline(np.vstack([points, points[: int(collider.closed)]]))
        sketch.label(cast.origin, f"starts in {collider.quoted}, {outcome}", "fault", UP)


def _nothing(figure: Figure) -> str:
    return "nothing" if figure.run.settings.get("layers") is None else "nothing in its mask"


def _is_thinner(figure: Figure, cast: Cast) -> bool:
    capsule = figure.run.capsule
    return cast.kind == "sphere" and not capsule.is_box and cast.shape.radius < _THINNER * capsule.radius


def _name(cast: Cast) -> str:
    return f"{cast.kind.capitalize()}CastAll" if cast.per_collider else f"{cast.kind} cast"


def _contact_text(sketch: Sketch, figure: Figure, cast: Cast, hit: Hit) -> str:
    text = "contact" if hit.collider.can_stand_on(hit.normal) else "contact with a wall"
    text = "contact with a corner" if is_corner(hit, figure.picture.geometry) else text
    run, picture = figure.run, figure.picture
    afloat = run.ground.grounded and (run.ground.distance or 0.0) * sketch.camera.scale > _AFLOAT
    if afloat and picture.wants("reach") and picture.deciding == ("cast",):
        reach = picture.scene.units.length(run.settings["reach"], 2)
        return f"{text}, within reach ({reach}):\nit counts as grounded"
    return text if hit.distance > NOTICEABLE / 2 else f"{_name(cast)}: already\nin {text}"


def paint_cast_normal(sketch: Sketch, figure: Figure, hit: Hit, *, named: bool, short: bool = False) -> None:
    """A sphere's normal runs through its centre. At a corner it is a blend, which belongs to no face."""
    sketch.pen("cast", 2)
    lifted = min(max(figure.run.ground.distance or 0.0, 0.0), figure.run.capsule.radius) * hit.normal.y
    length = past_the_feet(sketch, figure) + min(lifted * sketch.camera.scale, _NORMAL)
    tip = sketch.arrow(hit.point, hit.normal, length if named and not short else _NORMAL)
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
    capsule, thinner = figure.run.capsule, _is_thinner(figure, cast)
    if in_full and travelled and (thinner or cast.kind != "sphere" or origin != capsule.feet):
        sketch.pen("cast", 1.3, dashed=True, opacity=0.8)
        paint_outline(sketch, shape, origin)
    if in_full and thinner and figure.lit:
        _paint_radii(sketch, figure, cast)
    sketch.pen("cast", 2)
    stops = [origin + cast.direction * hit.distance for hit in cast.hits] if figure.done else [end]
    for stop in stops or [end] * (not travelled or cast.limit < np.inf):
        paint_outline(sketch, shape, stop)
        sketch.keep_clear(stop, min(shape.extent))
    if cast.hits and in_full and travel > (NOTICEABLE / 2 if figure.lit else _SHORTEST_ARROW * pixel):
        # The arrow stands away from the contact, and above a normal that comes out on that side.
        hit = cast.hits[0]
        side = Vec2(1.0 if hit.point.x < origin.x - pixel else -1.0, 0.0)
        aside = side * (shape.extent.x + 9 * pixel) + UP * (shape.radius * 0.6 * (hit.normal.y < 0.4))
        sketch.pen("cast", 1.6)
        if travel > _SHORTEST_ARROW * pixel:
            sketch.arrow_to(origin + aside, end + aside)
        if thinner and figure.lit:
            return
        way = "down" if cast.direction == DOWN else "along"
        sketch.label(
            (origin + end) * 0.5 + aside, f"{_name(cast)}:\n{figure.length(travel)} {way}", "cast", side
        )


def _paint_radii(sketch: Sketch, figure: Figure, cast: Cast) -> None:
    """The two radii are measured one above the other, to be compared."""
    capsule, left = figure.run.capsule, Vec2(-1.0, 0.0)
    for centre, radius, name, colour in (
        (cast.origin, cast.shape.radius, "smaller sphere cast", "cast"),
        (capsule.centres[min(1, len(capsule.centres) - 1)], capsule.radius, "body", "capsule"),
    ):
        sketch.measure(centre, end := centre + left * radius, colour)
        sketch.label(end, f"{name}:\nr = {figure.length(radius)}", colour, left, pinned=True)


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
