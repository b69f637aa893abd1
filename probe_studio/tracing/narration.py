"""A step in words: for the step list, the terminal and bug reports."""

import math
from typing import NamedTuple

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.scene.shape import POINT, Shape
from probe_studio.scene.units import Units, fixed, trimmed
from probe_studio.scene.vector import Vec2, tilt
from probe_studio.tracing.steps import (
    AngleFilter,
    Cast,
    ContactStep,
    Note,
    Outline,
    Overlap,
    Shift,
    SimulatedContact,
    Step,
    StepGroup,
    Zone,
)

FINE = 4  # Decimals of a metre: the near and far rays are a fraction of a millimetre apart.
_MOST_HITS_LISTED = 8


class StepText(NamedTuple):
    title: str
    text: str
    at: Vec2 | None  # Where to look.


def describe_step(step: Step, units: Units, geometry: Geometry) -> StepText:
    if isinstance(step, Note | StepGroup):
        return StepText(step.title, step.text, step.at)
    if isinstance(step, Shift):
        offset = step.end - step.start
        text = f"By {units.point(offset, FINE)}, to {units.point(step.end, FINE)}."
        return StepText(f"{step.title} {units.length(offset.length)}", text, step.end)
    if isinstance(step, Overlap):
        names = ", ".join(each.quoted for each in step.colliders[:_MOST_HITS_LISTED]) or "nothing"
        where = f"At {units.point(step.centre, FINE)}{_size(step.shape, units)}."
        return StepText(step.title, f"{where} Found {names}.", step.centre)
    if isinstance(step, ContactStep):
        point, normal, depth, _ = step.hit
        where = f"On {step.hit.collider.quoted} at {units.point(point, FINE)}"
        return StepText(
            step.title, f"{where}, tilt {tilt(normal):.1f}°, {units.length(depth, FINE)} deep.", point
        )
    if isinstance(step, Outline):
        return StepText(
            step.title, f"At {units.point(step.centre, FINE)}{_size(step.shape, units)}.", step.centre
        )
    if isinstance(step, AngleFilter):
        return StepText(
            step.title, f"{filter_verdict(step.hit, name_of(step.hit, geometry))}.", step.hit.point
        )
    if isinstance(step, Zone):
        width, off_axis = units.length(step.half_width), units.length(step.off_axis)
        return StepText(
            step.title,
            f"It reaches {width} to each side of the axis. The contact is {off_axis} off.",
            step.contact,
        )
    if isinstance(step, SimulatedContact):
        return StepText(step.title, _formula(step, units), step.point)
    return StepText(
        step.title, _cast_text(step, units, geometry), step.hits[0].point if step.hits else step.origin
    )


def _size(shape: Shape, units: Units) -> str:
    if any(shape.half):
        return f", {units.length(2 * shape.extent.x)} wide and {units.length(2 * shape.extent.y)} tall"
    return f", radius {units.length(shape.radius, FINE)}" if shape.radius else ""


def inside_rule(cast: Cast) -> str:
    return "hits it at distance 0, by the 2D rule" if cast.hits_inside else "skips it, by the 3D rule"


def _cast_text(cast: Cast, units: Units, geometry: Geometry) -> str:
    lines = [f"From {units.point(cast.origin, FINE)}{_size(cast.shape, units)}."]
    lines += [
        f"Starts inside {each.quoted} and {inside_rule(cast)}." for each in cast.inside[:_MOST_HITS_LISTED]
    ]
    hits = cast.hits[len(cast.inside) * cast.hits_inside :]
    lines += [_hit_text(hit, units, geometry) for hit in hits[:_MOST_HITS_LISTED]]
    if unlisted := len(hits[_MOST_HITS_LISTED:]) + len(cast.inside[_MOST_HITS_LISTED:]):
        lines.append(f"And {unlisted} more.")
    if not cast.hits:
        lines.append("Missed." if cast.limit == math.inf else f"Nothing within {units.length(cast.limit)}.")
    return " ".join(lines)


def _hit_text(hit: Hit, units: Units, geometry: Geometry) -> str:
    return (
        f"Hit {name_of(hit, geometry)} at {units.point(hit.point, FINE)} "
        f"after {units.length(hit.distance)}, tilt {tilt(hit.normal):.1f}°."
    )


def _formula(contact: SimulatedContact, units: Units) -> str:
    radius = trimmed(contact.radius * units.pixels_per_metre, FINE)
    angle = f"{fixed(tilt(contact.normal), 1)}°"
    offset = contact.point - contact.soles
    return (
        f"r sin θ = {radius} × sin {angle} = {units.length(abs(offset.x))} across, and "
        f"r (1 − cos θ) = {radius} × (1 − cos {angle}) = {units.length(offset.y)} up from the soles."
    )


def is_corner(hit: Hit, geometry: Geometry) -> bool:
    """Is the hit on an outline, with a normal that belongs to none of its faces?"""
    return geometry.face_at(hit) is None and bool(geometry.contacts(POINT, hit.point, ROUNDING))


def name_of(hit: Hit, geometry: Geometry) -> str:
    """ "'hill'" for one of its faces, or else "a corner of 'hill'" or "the inside of 'hill'"."""
    if geometry.face_at(hit):
        return hit.collider.quoted
    return f"{'a corner' if is_corner(hit, geometry) else 'the inside'} of {hit.collider.quoted}"


def filter_verdict(hit: Hit, name: str) -> str:
    """ "'ramp' is 85.0°, over its stand angle of 80°: a wall"."""
    limit, standable = hit.collider.stand_angle, hit.collider.can_stand_on(hit.normal)
    measured = degrees_beside(tilt(hit.normal), limit, standable)
    relation, outcome = ("within", "") if standable else ("over", ": a wall")
    return f"{name[:1].upper()}{name[1:]} is {measured}, {relation} its stand angle of {limit:g}°{outcome}"


def degrees_beside(angle: float, limit: float, within: bool) -> str:
    """An angle with as many decimals as it takes to see which side of the limit it is on."""
    decimals = next((places for places in range(1, 7) if (round(angle, places) <= limit) == within), 1)
    return f"{angle:.{decimals}f}°"
