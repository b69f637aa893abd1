"""The simulated contact: the triangle that finds it, and the ray that is cast through it."""

import math

import numpy as np

from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.vector import DOWN, UP, Vec2, angle_between, heading, tilt
from probe_studio.tracing.stages import Stage
from probe_studio.tracing.steps import Cast, Note, SimulatedContact
from probe_studio.ui.painting.figures.figure import Figure, end_of, paint_ray
from probe_studio.ui.painting.sketch import Sketch, arc_points

_CLEAR, _LEVEL = 12, 64  # Pixels.
_NEAR = 0.01  # Radii.


def paint_simulated(sketch: Sketch, figure: Figure) -> None:
    steps = figure.stage.steps
    contacts = [index for index, step in enumerate(steps) if isinstance(step, SimulatedContact)]
    last = steps[contacts[-1]] if contacts else None
    ray = next((step for step in steps[max(contacts, default=0) :] if isinstance(step, Cast)), None)
    if isinstance(last, SimulatedContact) and not figure.true_scale:
        # Where the ray is what went wrong, the formulas would only bury that.
        astray = any(isinstance(step, Note) and step.is_defect for step in steps)
        _paint_triangle(sketch, figure._replace(lit=figure.lit and not astray), last)
        if figure.lit and figure.done and not astray:
            _paint_slope_angle(sketch, last)
    if isinstance(last, SimulatedContact) and ray is None:
        # A probe whose sphere has landed needs no such ray, but this is where one would land.
        start, hit, end = last.point, last.landing, last.landing.point if last.landing else last.point
    elif ray:
        start, hit, end = ray.origin, ray.hits[0] if ray.hits else None, end_of(sketch, ray)
        if isinstance(last, SimulatedContact) and last.point.y > end.y:
            start = Vec2(start.x, min(start.y, last.point.y))  # Above the spot it would hide the triangle.
    else:
        return
    touches = [each.point for cast in figure.run.casts if cast.shape.radius for each in cast.hits[:1]]
    pixel, slipped = sketch.camera.pixel, False
    for tip in touches[-1:] if not figure.true_scale else ():
        # A ray that only just misses a tip would hide the side that it runs down.
        if slipped := abs(tip.x - end.x) < 2 * pixel and tip.y - end.y > _CLEAR * pixel:
            aside = Vec2(math.copysign(_CLEAR * pixel, start.x - tip.x), 0.0)
            start, end = start + aside, end + aside
    if figure.true_scale and (missed := missed_tip(figure.run, figure.stage)):
        tip, beside = missed
        sketch.marker(tip, "dot", "cast", 4.6)
        sketch.label(tip, "the tip", "cast", Vec2(-beside, 0.0).unit())
        text = f"misses by\n{figure.length(abs(beside))}"
        sketch.label(tip + (beside, -20 * pixel), text, "simulated", Vec2(beside, 0.0).unit())
        start = ray.origin if ray else start
    paint_ray(sketch, figure, start, end, "simulated", lands=hit is not None)
    if figure.done and hit:
        sketch.marker(end, "ring", "simulated", 7)
        outcome = f"the ray just misses the tip,\nand lands on {hit.collider.quoted}" if slipped else ""
        if any((point - end).length < 2 * pixel for point in touches):
            outcome = "the ray lands where\nthe sphere cast touches"
        if isinstance(last, SimulatedContact) and figure.lit and not (outcome or figure.true_scale):
            outcome = f"simulated contact,\n{figure.length(max(last.point.y - end.y, 0.0))} down"
        sketch.label(end, outcome if figure.lit and outcome else "simulated contact", "simulated", DOWN)
    elif figure.done:
        sketch.label(
            start + DOWN * (60 * sketch.camera.pixel),
            "the simulated ray " + "just " * slipped + "misses",
            "simulated",
            Vec2(1, 0),
        )


def missed_tip(run: ProbeRun, stage: Stage) -> tuple[Vec2, float] | None:
    """The sphere's contact, and how far to its right the ray passes, if that ray falls on past it."""
    tips = [hit.point for cast in run.casts if cast.shape.radius for hit in cast.hits[:1]]
    rays = [step for step in stage.steps if isinstance(step, Cast)]
    if not (tips and rays):
        return None
    tip, ray, near = tips[-1], rays[-1], _NEAR * run.capsule.radius
    beside = ray.origin.x - tip.x
    passes = not ray.hits or tip.y - ray.hits[0].point.y > 10 * near
    return (tip, beside) if passes and 0 < abs(beside) < near else None


def _paint_triangle(sketch: Sketch, figure: Figure, contact: SimulatedContact) -> None:
    """The radius to the contact is the hypotenuse, and its legs are r sin θ across and r cos θ down."""
    radius, centre, pixel = contact.radius, contact.soles + UP * contact.radius, sketch.camera.pixel
    side = -math.copysign(1.0, contact.normal.x) if contact.normal.x else 1.0
    theta = tilt(contact.normal) * min(figure.progress * 2, 1.0)
    point = centre + heading(side * theta - 90) * radius
    corner, outwards = Vec2(centre.x, point.y), Vec2(side, 0.0)
    sketch.brush("simulated", 0.22 if figure.lit else 0.12)
    sketch.polygon(np.array([centre, corner, point]))
    sketch.pen("simulated", 2 if figure.lit else 1.2)
    sketch.polyline(np.array([centre, corner, point, centre]))
    sketch.arc(centre, 0.3 * radius, -90, side * theta - 90)
    sketch.marker(point, "dot", "simulated", 4)
    if not figure.lit:
        return
    sketch.pen("simulated", 1.2)
    sketch.circle(centre, radius)
    sketch.marker(centre, "dot", "simulated", 3)
    if radius * math.sin(math.radians(theta)) > 22 * pixel:
        sketch.letter(centre + heading(side * theta / 2 - 90) * (0.3 * radius + 10 * pixel), "θ", "simulated")
        sketch.letter(
            (centre + point) * 0.5 + heading(side * (theta + 90) - 90) * (8 * pixel), "r", "simulated"
        )
    # Each leg is measured off outside the sphere, as on a technical drawing.
    beside, above = outwards * (radius + _CLEAR * pixel), UP * (radius + _CLEAR * pixel)
    above = UP * max(min(above.y, sketch.camera.visible(-_CLEAR * 1.5)[1].y - centre.y), 0.0)
    across, down = figure.length(abs(point.x - centre.x)), figure.length(centre.y - point.y)
    _paint_measure(sketch, (centre, point), (centre + beside, corner + beside), f"r·cos θ = {down}", outwards)
    tops = centre + above, Vec2(point.x, centre.y) + above
    _paint_measure(sketch, (centre, point), tops, f"r·sin θ = {across}", UP)
    if not figure.shared:
        rim = heading(90 + side * 50)
        sketch.label(centre + rim * radius, f"r = {figure.length(radius)}", "simulated", rim)


def _paint_measure(
    sketch: Sketch, measured: tuple[Vec2, Vec2], ends: tuple[Vec2, Vec2], text: str, side: Vec2
) -> None:
    tick = side * (4 * sketch.camera.pixel)
    for point, end in zip(measured, ends, strict=True):
        sketch.pen("simulated", 1, dashed=True, opacity=0.5)
        sketch.line(point, end)
        sketch.pen("simulated", 2)
        sketch.line(end - tick, end + tick)
    sketch.line(*ends)
    middle = (ends[0] + ends[1]) * 0.5 + tick
    if sketch.camera.sees(middle + side * (24 * sketch.camera.pixel)):
        sketch.label(middle, text, "simulated", side)
    else:  # At the edge of the view, the label goes past the measure's end.
        sketch.label(ends[1], text, "simulated", ends[1] - ends[0])


def _paint_slope_angle(sketch: Sketch, contact: SimulatedContact) -> None:
    """The triangle's θ is the slope's own angle, which is marked under the slope, against the level."""
    if contact.landing and angle_between(contact.landing.normal, contact.normal) > 1:
        return  # The normal came from a corner, or from other ground.
    theta, uphill = tilt(contact.normal), Vec2(-1.0 if contact.normal.x > 0 else 1.0, 0.0)
    at, arm = contact.landing.point if contact.landing else contact.point, _LEVEL * sketch.camera.pixel
    level, slope = uphill.angle, uphill.angle + uphill.x * theta
    sketch.brush("simulated", 0.22)
    sketch.polygon(np.vstack([[at], arc_points(at, 0.75 * arm, level, slope)]))
    sketch.pen("simulated", 1.2)
    sketch.line(at, at + uphill * arm)
    sketch.arc(at, 0.75 * arm, level, slope)
    sketch.label(at + heading((level + slope) / 2) * (0.8 * arm), f"θ = {theta:.1f}°", "simulated", uphill)
