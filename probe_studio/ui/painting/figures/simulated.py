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
_ROOM_FOR_NAMES, _ROOM_FOR_VALUES = (
    45,
    90,
)  # Pixels of radius, for the legs' labels to stand inside the sphere.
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
            _paint_landing(sketch, figure, last)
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
            _paint_overshoot(sketch, figure, tip)
            sketch.label((start + end) * 0.5, "(gap exaggerated)", "simulated", aside.unit())
    if figure.true_scale and (missed := missed_tip(figure.run, figure.stage)):
        _paint_miss(sketch, figure, *missed)
        start = ray.origin if ray else start
    paint_ray(sketch, figure, start, end, "simulated", lands=hit is not None)
    if figure.done and hit:
        sketch.marker(end, "dot", "simulated", 5)
        outcome = f"so the ray just misses the tip,\nand lands on {hit.collider.quoted}" if slipped else ""
        if any((point - end).length < 2 * pixel for point in touches):
            outcome = "the ray lands where\nthe sphere cast touches"
        if isinstance(last, SimulatedContact) and figure.lit and not (outcome or figure.true_scale):
            drop = figure.length(max(last.point.y - end.y, 0.0))
            outcome = f"simulated contact: a sphere\nlands here, {drop} down"
        text = figure.in_order(outcome if figure.lit and outcome else "simulated contact")
        sketch.label(end, text, "simulated", DOWN - hit.normal * 2)
    elif figure.done:
        sketch.label(
            start + DOWN * (60 * sketch.camera.pixel),
            "the simulated ray " + "just " * slipped + "misses",
            "simulated",
            Vec2(1, 0),
        )


def _paint_overshoot(sketch: Sketch, figure: Figure, tip: Vec2) -> None:
    """A triangle with the body's radius reaches past the contact of a thinner sphere."""
    radius = figure.run.capsule.radius
    cast = next(cast for cast in reversed(figure.run.casts) if cast.shape.radius and cast.hits)
    if figure.lit and (spare := radius - cast.shape.radius) > 0:
        text = f"the triangle's r is {figure.length(spare)}\nlonger than the cast's"
        normal = cast.hits[0].normal
        sketch.label(tip + normal * (radius * 0.6), text, "simulated", Vec2(-normal.x, normal.y), pinned=True)


def _paint_miss(sketch: Sketch, figure: Figure, tip: Vec2, beside: float) -> None:
    """The two radii run along one normal. The cast's ends on the tip, and the triangle's on the ray."""
    cast = next(cast for cast in reversed(figure.run.casts) if cast.shape.radius and cast.hits)
    normal, radius, pixel = cast.hits[0].normal, figure.run.capsule.radius, sketch.camera.pixel
    centre, outwards = tip + normal * cast.shape.radius, Vec2(beside, 0.0).unit()
    end, length = centre - normal * radius, figure.picture.scene.units.length
    if radius > cast.shape.radius:
        sketch.pen("simulated", 6)
        sketch.line(centre, end)
        sketch.marker(end, "dot", "simulated", 5)
        sketch.label(end, f"triangle's r:\n{length(radius, 4)}", "simulated", outwards)
        sketch.pen("cast", 2.4)
        sketch.line(centre, tip)
        sketch.label(tip, f"cast's r:\n{length(cast.shape.radius, 4)}", "cast", DOWN * 0.6 - outwards)
    sketch.marker(tip, "dot", "cast", 4.6)
    above = tip + UP * (22 * pixel)
    sketch.measure(above, above + (beside, 0.0), "fault")
    sketch.label(above + (beside, 0.0), f"misses by\n{figure.length(abs(beside))}", "fault", outwards)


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
    pixels = radius * sketch.camera.scale
    if pixels * math.sin(math.radians(theta)) > 22:
        # θ has the colour of the ray that found it.
        colour = "under" if "wall" in figure.picture.deciding else "simulated"
        sketch.pen(colour, 2)
        sketch.arc(centre, 0.3 * radius, -90, side * theta - 90)
        sketch.letter(centre + heading(side * theta / 2 - 90) * (0.3 * radius + 13 * pixel), "θ", colour)
        sketch.letter(
            (centre + point) * 0.5 + heading(side * (theta + 90) - 90) * (8 * pixel), "r", "simulated"
        )
    # The level leg shares a colour with its name, which would otherwise seem to name the ray beside it.
    sketch.pen("text", 2.6)
    sketch.line(corner, point)
    for name, end, towards, room, colour in (
        ("r·cos θ", centre, -outwards, 24, "simulated"),
        ("r·sin θ", point, DOWN, 17, "text"),
    ):
        at = (end + corner) * 0.5 if end is centre else corner + (point - corner) * 0.1
        if _ROOM_FOR_NAMES < pixels < _ROOM_FOR_VALUES:
            sketch.letter(at + towards * (room * pixel), name.replace(" ", ""), colour)
        else:
            text = f"{name}\n= {figure.length((end - corner).length)}"
            sketch.label(at, text, colour, towards, pinned=pixels >= _ROOM_FOR_VALUES)
    if not figure.shared:
        rim = heading(90 + side * 50)
        sketch.label(centre + rim * radius, f"r = {figure.length(radius)}", "simulated", rim)


def _paint_landing(sketch: Sketch, figure: Figure, contact: SimulatedContact) -> None:
    """The sphere, moved down to the ground, touches it at the triangle's corner. Its θ is the slope's."""
    if contact.landing and angle_between(contact.landing.normal, contact.normal) > 1:
        return  # The normal came from a corner, or from other ground.
    at, radius = contact.landing.point if contact.landing else contact.point, contact.radius
    if (drop := contact.point.y - at.y) > 2 * sketch.camera.pixel:
        # Only the part that shows beneath the feet is drawn, to keep clear of the triangle.
        beyond = math.degrees(math.asin(min(drop / (2 * radius), 1.0)))
        sketch.pen("simulated", 2.2)
        sketch.dashed_loop(arc_points(at + contact.normal * radius, radius, 180 - beyond, 360 + beyond))
    if "wall" not in figure.picture.deciding:
        uphill = Vec2(-1.0 if contact.normal.x > 0 else 1.0, 0.0)
        end = paint_slope_angle(sketch, at, contact.normal, uphill.x, "simulated")
        sketch.label(end, f"θ = {tilt(contact.normal):.1f}°", "simulated", uphill)


def paint_slope_angle(sketch: Sketch, at: Vec2, normal: Vec2, towards: float, colour: str) -> Vec2:
    """Marks θ between the level and a slope, on the side of that sign. Returns a spot for its label."""
    arm, level = _LEVEL * sketch.camera.pixel, 0.0 if towards > 0 else 180.0
    slope = level - math.copysign(tilt(normal), normal.x)
    middle = heading((level + slope) / 2)
    sketch.brush(colour, 0.22)
    sketch.polygon(np.vstack([[at], arc_points(at, 0.75 * arm, level, slope)]))
    sketch.pen(colour, 1.2)
    sketch.line(at, at + heading(level) * arm)
    sketch.arc(at, 0.75 * arm, level, slope)
    if tilt(normal) > 20:
        sketch.letter(at + middle * (0.58 * arm), "θ", colour)
    return at + middle * (0.8 * arm)
