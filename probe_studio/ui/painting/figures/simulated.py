"""The simulated contact: the triangle that finds it, and the ray that is cast through it."""

import math

import numpy as np

from probe_studio.scene.vector import DOWN, UP, Vec2, heading, tilt
from probe_studio.tracing.steps import Cast, Note, SimulatedContact
from probe_studio.ui.painting.figures.figure import Figure, end_of, paint_ray
from probe_studio.ui.painting.sketch import Sketch

_CLEAR = 12  # Pixels.


def paint_simulated(sketch: Sketch, figure: Figure) -> None:
    steps = figure.stage.steps
    contacts = [index for index, step in enumerate(steps) if isinstance(step, SimulatedContact)]
    last = steps[contacts[-1]] if contacts else None
    ray = next((step for step in steps[max(contacts, default=0) :] if isinstance(step, Cast)), None)
    if isinstance(last, SimulatedContact) and not figure.true_scale:
        # Where the ray is what went wrong, the formulas would only bury that.
        astray = any(isinstance(step, Note) and step.is_defect for step in steps)
        _paint_triangle(sketch, figure._replace(lit=figure.lit and not astray), last)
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
    paint_ray(sketch, figure, start, end, "simulated", lands=hit is not None)
    if figure.done and hit:
        sketch.marker(end, "ring", "simulated", 7)
        outcome = "(drawn aside) just misses the tip, and " * slipped + f"lands on {hit.collider.quoted}"
        if any((point - end).length < 2 * pixel for point in touches):
            outcome = "lands where the sphere cast touches"
        sketch.label(end, f"the ray {outcome}" if figure.lit else "simulated contact", "simulated", DOWN)
    elif figure.done:
        sketch.label(
            start + DOWN * (60 * sketch.camera.pixel),
            "the simulated ray " + "(drawn aside) just " * slipped + "misses",
            "simulated",
            Vec2(1, 0),
        )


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
    if figure.lit:
        sketch.pen("simulated", 1.2)
        sketch.circle(centre, radius)
    sketch.marker(point, "dot", "simulated", 4)
    if figure.lit:
        sketch.marker(centre, "dot", "simulated", 3)
        across, down = figure.length(abs(point.x - centre.x)), figure.length(centre.y - point.y)
        sketch.label(
            centre + heading(side * theta / 2 - 90) * (0.3 * radius),
            f"θ = {theta:.1f}°",
            "simulated",
            heading(side * theta / 2 - 90),
        )
        sketch.label(
            (centre + point) * 0.5,
            f"r = {figure.length(radius)}",
            "simulated",
            heading(side * (theta + 90) - 90),
        )
        sketch.label((centre + corner) * 0.5, f"r cos θ = {down}", "simulated", -outwards)
        sketch.label((corner + point) * 0.5 + DOWN * pixel, f"r sin θ = {across}", "simulated", DOWN)
