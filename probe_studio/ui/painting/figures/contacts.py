"""What a contact does to a body: a hidden side that stops it, or friction that holds it up."""

from probe_studio.physics.hit import Hit
from probe_studio.scene.shape import Shape, circle
from probe_studio.scene.vector import DOWN, UP, Vec2, downhill
from probe_studio.tracing.facts import HeldByFriction, StoppedBySide
from probe_studio.tracing.stages import Stage
from probe_studio.tracing.steps import ContactStep, StepGroup
from probe_studio.ui.painting.figures.figure import Figure, highlight_face
from probe_studio.ui.painting.outlines import outline_of, paint_outline
from probe_studio.ui.painting.sketch import Sketch

_FORCE = 90  # Pixels. The arrows show directions, and not sizes.


def telling_contact(stage: Stage) -> tuple[HeldByFriction | StoppedBySide, ContactStep] | None:
    """The fact of a stage that has a figure, with its contact. A tall wall that stops a body needs none."""
    facts = [fact for step in stage.steps if isinstance(step, StepGroup) for fact in step.facts]
    held = [fact for fact in facts if isinstance(fact, HeldByFriction) and fact.against_gravity]
    low = [fact for fact in facts if isinstance(fact, StoppedBySide) and fact.top is not None]
    sides = [step for step in stage.steps if isinstance(step, ContactStep) and step.role == "side"]
    telling: list[HeldByFriction | StoppedBySide] = [*held, *low]
    pairs = ((fact, side) for fact in telling for side in sides if side.hit.collider is fact.collider)
    return next(pairs, None)


def paint_telling_contact(sketch: Sketch, figure: Figure) -> bool:
    """Did the stage have one?"""
    match telling_contact(figure.stage):
        case HeldByFriction(), touch:
            _paint_friction(sketch, figure, touch)
        case StoppedBySide() as fact, touch:
            _paint_low_side(sketch, figure, fact, touch)
        case _:
            return False
    return True


def _paint_friction(sketch: Sketch, figure: Figure, touch: ContactStep) -> None:
    capsule, normal, pixel = figure.picture.scene.capsule, touch.hit.normal, sketch.camera.pixel
    centre = capsule.position + UP * capsule.hull.lift
    up_the_wall = -downhill(normal)
    grip = centre - normal * (centre - touch.hit.point).dot(normal)
    half = up_the_wall * capsule.hull.shape.half.y
    highlight_face(sketch, grip - half, grip + half, "fault")
    behind = centre + normal * (capsule.width / 2 + _FORCE * pixel)
    for start, direction, colour, text, side in (
        (behind, -normal, "text", "pressed into the wall", normal),
        (centre, DOWN, "text", "gravity pulls it down", normal),
        (
            grip - normal * (12 * pixel),
            up_the_wall,
            "fault",
            "it should fall, but\nfriction holds it up",
            -normal,
        ),
    ):
        sketch.pen(colour, 3)
        length = _FORCE if start is behind else max(_FORCE, capsule.height * sketch.camera.scale * 0.7)
        tip = sketch.arrow(start, direction, min(length, 2 * _FORCE))
        sketch.label(start if start is behind else tip, text, colour, side)


def side_near(figure: Figure, hit: Hit, point: Vec2, within: float) -> tuple[Vec2, Vec2] | None:
    """The top and the foot of the face that a contact's normal belongs to."""
    for *_, face in figure.picture.geometry.contacts(circle(within), point):
        if face.collider is hit.collider and face.normal.dot(hit.normal) > 0.9:
            return (face.a, face.b) if face.a.y > face.b.y else (face.b, face.a)
    return None


def _paint_low_side(sketch: Sketch, figure: Figure, fact: StoppedBySide, touch: ContactStep) -> None:
    """The body and the collider each have a skin, and it is the skins that meet."""
    hit, capsule, skin = touch.hit, figure.picture.scene.capsule, fact.skins / 2
    corner = Vec2(hit.point.x, capsule.position.y + (fact.top or 0.0))
    hidden = ":\nburied, but its skin sticks up" if (fact.top or 0.0) < 0 else ""
    if side := side_near(figure, hit, corner, 2 * fact.skins):
        corner, foot = side
        highlight_face(sketch, corner, foot, "wall")
        if not figure.true_scale:
            below = corner + (foot - corner).unit() * min(
                (foot - corner).length / 2, 60 * sketch.camera.pixel
            )
            sketch.label(below, f"the side of {fact.collider.quoted}{hidden}", "wall", -hit.normal)
    if not figure.true_scale:
        sketch.pen("wall", 3)
        tip = sketch.arrow(hit.point, hit.normal, 2 * _FORCE)
        sketch.marker(hit.point, "dot", "wall", 4.2)
        sketch.label(tip, "its normal points back,\nlike a wall's", "wall", hit.normal + UP)
        sketch.pen("text", 3)
        tip = sketch.arrow(capsule.position + UP * capsule.hull.lift, -hit.normal, 1.6 * _FORCE)
        sketch.label(tip, "it is sent this way,\nand stops dead", "text", -hit.normal)
        return
    shape, centre = capsule.hull.shape, capsule.position + UP * capsule.hull.lift
    grown = (
        Shape(shape.half + (skin, skin), shape.radius)
        if capsule.is_box
        else Shape(shape.half, shape.radius + skin)
    )
    pixel = sketch.camera.pixel
    sketch.brush("capsule", 0.3)
    sketch.polygon(outline_of(shape) + centre)
    sketch.pen("capsule", 1.4, dashed=True)
    paint_outline(sketch, grown, centre)
    sketch.letter(corner + hit.normal * (100 * pixel) + UP * (80 * pixel), "the body", "text")
    sketch.label(corner + hit.normal * skin + UP * (75 * pixel), "its skin", "capsule", -hit.normal)
    for *_, face in figure.picture.geometry.contacts(circle(skin), corner):
        is_hit, along = face.collider is hit.collider, (face.b - face.a).unit() * skin
        colour, text = "wall" if is_hit else "steady", f"skin of\n{face.collider.quoted}"
        sketch.pen(colour, 2.2 if is_hit else 1.2, dashed=True)
        sketch.line(face.a - along + face.normal * skin, face.b + along + face.normal * skin)
        # The body covers the neighbour's top, so that skin is named at its side.
        if is_hit and face.normal.y > 0.5:
            sketch.label(corner - hit.normal * (100 * pixel) + UP * skin, text, colour, UP)
        elif not is_hit and face.normal.dot(hit.normal) < -0.5:
            sketch.label(corner + face.normal * skin + DOWN * (40 * pixel), text, colour, face.normal)
    outside = corner + (hit.normal + UP) * skin
    catch = Vec2(outside.x, (outside.y + capsule.position.y - skin) / 2)
    sketch.pen("fault", 3)
    sketch.arrow(catch, hit.normal, 60)
    sketch.marker(catch, "dot", "fault", 5)
    sketch.label(outside + DOWN * (60 * pixel), "the skins catch:\na sideways normal", "fault", hit.normal)
