"""What a controller does with the body in one frame."""

from probe_studio.scene.vector import DOWN, UP, Vec2
from probe_studio.tracing.facts import OnWall, SlideHit, SnapHit
from probe_studio.tracing.steps import Cast, ContactStep, Note, Outline, Role, Shift, StepGroup, flatten
from probe_studio.ui.painting.figures.cast import paint_cast
from probe_studio.ui.painting.figures.contacts import paint_telling_contact, side_near
from probe_studio.ui.painting.figures.figure import Figure, degrees, end_of, leading_point
from probe_studio.ui.painting.figures.wedge import unseen_wedge
from probe_studio.ui.painting.outlines import paint_outline
from probe_studio.ui.painting.sketch import Sketch

_COLOURS: dict[Role, str] = {
    "carry": "accent",
    "move": "text",
    "push": "warning",
    "clamp": "ghost",
    "floor": "standable",
    "side": "wall",
    "ceiling": "under",
}
_SHORTEST_ARROW, _NORMAL, _TICK, _VELOCITY = 5, 46, 7, 64  # Pixels.


def paint_moves(sketch: Sketch, figure: Figure) -> None:
    if figure.lit and figure.done and paint_telling_contact(sketch, figure):
        return
    for cast in figure.casts:
        if cast.role == "clamp":
            _paint_snap(sketch, figure, cast)
        elif figure.lit or cast.role == "cast":
            paint_cast(sketch, figure._replace(lit=False), cast, named=bool(cast.hits))
            if cast.label and figure.done:
                _paint_name(sketch, figure, cast)
    for step in figure.stage.steps if figure.done else ():
        if isinstance(step, ContactStep):
            _paint_touch(sketch, figure, step)
        elif isinstance(step, Outline):
            _paint_outline(sketch, figure, step)
        elif isinstance(step, Note) and step.at and step.direction and not figure.true_scale:
            sketch.pen("accent", 2.4 if figure.lit else 1.6)
            sketch.label(
                sketch.arrow(step.at, step.direction, _VELOCITY), step.title, "accent", step.direction
            )
    has_contact = any(isinstance(step, ContactStep) for step in figure.stage.steps)
    for shift in (step for step in figure.stage.steps if isinstance(step, Shift)):
        colour, offset = _COLOURS[shift.role], shift.end - shift.start
        seen = offset.length * sketch.camera.scale > _SHORTEST_ARROW
        if seen:
            sketch.pen(colour, 1.8)
            sketch.arrow_to(shift.start, shift.start + offset * figure.progress)
        # Beside a contact, a move that is too short to see would only draw the eye from it.
        if (figure.lit and (seen or shift.role != "move" or not has_contact)) or (
            seen and shift.role != "move"
        ):
            sketch.label(
                shift.end, f"{shift.title.lower()}: moved {figure.length(offset.length)}", colour, DOWN
            )


def _paint_name(sketch: Sketch, figure: Figure, cast: Cast) -> None:
    """A game's cast has its name and, if it is lit and falls short, a ruler to what it missed."""
    end, reach = end_of(sketch, cast), figure.run.capsule.height / 2
    tip = end + cast.direction * abs(cast.shape.extent.dot(cast.direction))
    found = f"hits {cast.hits[0].collider.quoted}" if cast.hits else "finds nothing"
    side = Vec2(1.0 if cast.origin.x > figure.run.capsule.position.x else -1.0, 0.3)
    sketch.label((cast.origin + tip) * 0.5, f"{cast.label} {found}", "cast", side)
    beyond = figure.picture.geometry.cast(cast.shape, end, cast.direction, reach)
    if figure.lit and not cast.hits and beyond and beyond.distance > 0:
        middle = sketch.measure(tip, tip + cast.direction * beyond.distance, "fault")
        sketch.label(middle, f"{figure.length(beyond.distance)} short", "fault", Vec2(-side.x, -0.6))


def _paint_snap(sketch: Sketch, figure: Figure, cast: Cast) -> None:
    """The snap's whole length is drawn as a ruler, to show whether it reaches the ground."""
    start, tick = leading_point(figure.run, cast), Vec2(_TICK * sketch.camera.pixel, 0.0)
    reach = cast.direction * (cast.limit * figure.progress)
    if figure.lit:
        sketch.pen("cast", 1.3, dashed=True)
        paint_outline(sketch, cast.shape, cast.origin + reach)
    gap = figure.run.ground.distance or 0.0
    if figure.lit and figure.done and not cast.hits and gap > cast.limit:
        floor = start + cast.direction * gap
        sketch.measure(start, floor, "fault")
        text = f"the ground is\n{figure.length(gap)} down"
        sketch.label((start + reach + floor) * 0.5, text, "fault", Vec2(-1, -0.6))
        start += tick * 2.2  # The two lengths stand side by side, to be compared.
    sketch.measure(start, start + reach, "cast")
    if figure.lit or not cast.hits:
        sketch.label(start + reach * 0.5 + tick, cast.title, "cast", Vec2(1, 0.6))


def _paint_outline(sketch: Sketch, figure: Figure, outline: Outline) -> None:
    if outline.role == "margin" and figure.lit:  # The body may have moved on since.
        sketch.pen("dim", 1.3)
        paint_outline(sketch, figure.run.capsule.hull.shape, outline.centre)
    sketch.pen("steady", 1.3 if figure.lit else 1, dashed=True)
    paint_outline(sketch, outline.shape, outline.centre)
    if figure.lit and not figure.true_scale:
        sketch.label(outline.centre + UP * outline.shape.extent.y, outline.title, "steady", UP)


def _paint_touch(sketch: Sketch, figure: Figure, touch: ContactStep) -> None:
    hit, colour = touch.hit, _COLOURS.get(touch.role, "cast")
    inspection = figure.picture.inspection
    has_arrow = inspection and touch.role == "side" and unseen_wedge(figure.picture.geometry, inspection)
    sketch.pen(colour, 2)
    tip = hit.point if has_arrow else sketch.arrow(hit.point, hit.normal, _NORMAL)
    sketch.marker(hit.point, "dot", colour, 4.2)
    if figure.lit and touch.role == "side" and (lip := _lip_of(figure, touch)):
        _paint_lip(sketch, figure, touch, lip)
    elif figure.lit or (touch.role != "floor" and _is_last_of_kind(figure, touch)):
        # Two walls' normals may cross, so a wall's label stands at the wall.
        at, side = (tip, hit.normal) if touch.role == "floor" else (hit.point, -hit.normal)
        where = "" if figure.true_scale else f" on {hit.collider.quoted}"
        why = "" if figure.true_scale else _limit_passed(figure, touch)
        sketch.label(at, f"{touch.title.lower()}{where}, {degrees(hit)}{why}", colour, side)


def _lip_of(figure: Figure, touch: ContactStep) -> float:
    """The height of the wall that a contact is on, if it is low, and otherwise 0."""
    walls = (fact for fact in figure.run.facts if isinstance(fact, OnWall))
    return next((wall.lip for wall in walls if wall.surface.collider is touch.hit.collider), 0.0)


def _paint_lip(sketch: Sketch, figure: Figure, touch: ContactStep, lip: float) -> None:
    hit, height = touch.hit, figure.length(lip)
    if not figure.true_scale:
        text = f"a lip of {height} stops the body. Its side is {degrees(hit)}{_limit_passed(figure, touch)}"
        sketch.label(hit.point, text, "wall", DOWN - hit.normal)
    elif side := side_near(figure, hit, hit.point, lip):
        top = side[0] - hit.normal * (2 * _TICK * sketch.camera.pixel)
        sketch.measure(top, top + DOWN * lip, "wall")
        sketch.label(top + DOWN * lip, f"lip: {height}", "wall", -hit.normal)
        sketch.label(
            hit.point + hit.normal * (_NORMAL * sketch.camera.pixel),
            "the body's corner\nis pushed back",
            "wall",
            UP + hit.normal,
        )


def _limit_passed(figure: Figure, touch: ContactStep) -> str:
    """What makes a contact a wall to Godot, as a label's second line."""
    facts = (fact for step in figure.stage.steps if isinstance(step, StepGroup) for fact in step.facts)
    walls = (
        fact.surface for fact in facts if isinstance(fact, SlideHit | SnapHit) and fact.taken_for == "wall"
    )
    limits = (wall.max_angle for wall in walls if wall.collider is touch.hit.collider and not wall.is_floor)
    return next((f":\nover floor_max_angle {limit:g}°" for limit in limits), "")


def _is_last_of_kind(figure: Figure, touch: ContactStep) -> bool:
    """A body that presses on a wall meets it in every slide, and one label is enough."""
    steps = figure.picture.inspection.steps if figure.picture.inspection else ()
    alike = [
        step
        for step, _ in flatten(steps)
        if isinstance(step, ContactStep)
        and step.role == touch.role
        and step.hit.collider is touch.hit.collider
    ]
    return not alike or alike[-1] is touch
