"""The stages of a rigid body's frame, each with its facts or its result in words."""

from collections.abc import Iterator

from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.rigidbody.pieces import SKIN
from probe_studio.controllers.rigidbody.records import SolvedContact, StepResult
from probe_studio.physics.hit import Hit
from probe_studio.scene.body import Capsule
from probe_studio.scene.player import Input
from probe_studio.scene.units import Units
from probe_studio.scene.vector import ORIGIN, Vec2, tilt
from probe_studio.tracing.facts import (
    Carried,
    FrictionFallsShort,
    HeldByFriction,
    MovedWithNoVelocity,
    SlidesDownSlope,
    StoppedBySide,
    ThrownByCorner,
)
from probe_studio.tracing.steps import ContactStep, Fact, Role, Shift, StepGroup
from probe_studio.tracing.wording import facts_text, speed_text

_STILL = 1e-3  # Metres a second.
_NO_MOVE = 5e-6  # Metres. Less than this is the rounding of a float32.
_STOPPED = 0.05  # A body that keeps less of its speed than this has been stopped.
_KEEPS_UP = 0.95  # A body that goes less of its platform's way than this is left behind.
_LIP = 0.1  # Of the body's height.
_STEEPEST_FLOOR = 60.0  # Degrees. A steeper contact bears a body only while a key presses it in.
_CEILING_TILT = 100.0  # Degrees.
_PARALLEL = 1e-3  # The sine of an angle.


def velocity_stage(units: Units, velocity: Vec2, pressed: Input, *, grounded: bool) -> StepGroup:
    text = f"{speed_text(units, velocity.x)} to the {'right' if velocity.x > 0 else 'left'}"
    text = text if velocity.x else "None across"
    if pressed.jump:
        text += (
            f", and a jump at {speed_text(units, velocity.y)}"
            if grounded
            else "; no jump, as it is not grounded"
        )
    return StepGroup("stage", "Set velocity", text, ())


def step_stages(
    world: FrameTracer, capsule: Capsule, stepped: StepResult, own: float | None
) -> list[StepGroup]:
    """`own` is the speed across that the keys ask for, or None if the script rides platforms."""
    _, last, start, _ = stepped.history
    units, friction, fall = world.units, start.friction, last.gravity * start.dt
    # Box2D meets a contact again at each time of impact, and only those that then act are worth showing.
    acting = [each for each in stepped.contacts if each.push]
    keys = {each.piece.key for each in acting}
    idle = {each.piece.key: each for each in stepped.contacts if each.piece.key not in keys}
    touches = tuple(map(_touch, [*acting, *idle.values()]))
    acting.sort(key=lambda each: -each.push)
    # A hop or a slide is one against what bears the body.
    ground = acting[0].piece.collider.velocity_at(acting[0].point, last.time, start.dt) if acting else ORIGIN
    velocity, relative = last.velocity, stepped._replace(velocity=stepped.velocity - ground)
    faults = (
        *_stop(capsule, velocity, stepped, acting),
        *_cling(relative, acting, fall),
        *_hop(velocity - (0.0, ground.y), relative, acting),
        *_slide(velocity - (ground.x if own is None else 0.0, 0.0), relative, acting, friction),
    )
    result = facts_text(faults, units) or _plain_result(acting, list(idle.values()))
    carry = _carry(world, capsule, stepped, acting, own)
    carried = next((each.end for stage in carry for each in stage.steps if isinstance(each, Shift)), None)
    move = Shift("move", "Move", carried or capsule.position, stepped.position)
    length = (move.end - move.start).length
    stays = length < _NO_MOVE
    moved = f"{units.length(length)}, ending at {speed_text(units, stepped.velocity.length)}"
    still = "None, beside the carry" if carried else "It stays where it is"
    return [
        StepGroup(
            "stage", "Box2D's contacts", result, touches, passed=False if faults else None, facts=faults
        ),
        *carry,
        StepGroup("stage", "Move", still if stays else moved, () if stays else (move,)),
    ]


def _carry(
    world: FrameTracer, capsule: Capsule, stepped: StepResult, acting: list[SolvedContact], own: float | None
) -> list[StepGroup]:
    """Box2D makes one move. The carry is the part of it that a platform's push and friction gave."""
    _, last, start, _ = stepped.history
    on = next((each for each in acting if each.piece.collider.motion and _role(each) == "floor"), None)
    if not (on and (platform := on.piece.collider).motion):
        return []
    wanted = -platform.displacement(on.point, last.time, last.since)
    moved = stepped.position - capsule.position
    if wanted.length < _NO_MOVE:
        return []
    across = wanted.x if own is None else sorted((0.0, moved.x - own * start.dt, wanted.x))[1]
    carried = Vec2(across, wanted.y)
    fact: Fact = Carried(platform, wanted, carried, None)
    if not platform.motion.carries:
        carried, fact = ORIGIN, MovedWithNoVelocity(platform, wanted)
    elif abs(across) < _KEEPS_UP * abs(wanted.x) - _STILL * start.dt:
        walls = (each for each in acting if _role(each) == "side" and each.normal.x * wanted.x < 0)
        wall = next((each.piece.collider for each in walls), None)
        fact = (
            Carried(platform, wanted, carried, wall)
            if wall
            else FrictionFallsShort(platform, wanted, carried)
        )
    shift = Shift("carry", "Carry", capsule.position, capsule.position + carried)
    steps, text = (shift,) if carried.length >= _NO_MOVE else (), facts_text([fact], world.units)
    is_whole = isinstance(fact, Carried) and not fact.blocked_by
    return [StepGroup("stage", "Carry", text, steps, None, is_whole, "carry", (fact,))]


def _role(contact: SolvedContact) -> Role:
    if contact.normal.y > 0 and contact.piece.collider.can_stand_on(contact.normal):
        return "floor"
    return "ceiling" if tilt(contact.normal) > _CEILING_TILT else "side"


def _touch(contact: SolvedContact) -> ContactStep:
    role = _role(contact)
    title = "One-way contact, ignored" if contact.ignored else f"{role.capitalize()} contact"
    return ContactStep(role, title, Hit(contact.point, contact.normal, contact.depth, contact.piece.collider))


def _stop(
    capsule: Capsule, velocity: Vec2, stepped: StepResult, acting: list[SolvedContact]
) -> Iterator[Fact]:
    against = [each for each in acting if _role(each) == "side" and each.normal.x * velocity.x < 0]
    if not against or stepped.velocity.x / velocity.x > _STOPPED:
        return
    piece = against[0].piece
    top = max(point.y for point in piece.points) - stepped.position.y
    is_near = -2 * SKIN < top < _LIP * capsule.height
    yield StoppedBySide(piece.collider, top if is_near else None, 2 * SKIN, _is_whole(against[0]))


def _is_whole(contact: SolvedContact) -> bool:
    return len(contact.piece.points) > 2 or contact.piece.collider.segment_count == 1


def _cling(stepped: StepResult, acting: list[SolvedContact], fall: float) -> Iterator[Fact]:
    """The body hangs if the sides' own push would not carry its weight, and nothing is under it."""
    stands = any(_role(each) == "floor" and tilt(each.normal) <= _STEEPEST_FLOOR for each in acting)
    if not acting or stands or abs(stepped.velocity.y) > _STILL:
        return
    most = max(acting, key=lambda each: each.drag.y)
    if most.drag.y > 0 and sum(each.push * each.normal.y for each in acting) < fall - _STILL:
        yield HeldByFriction(most.piece.collider, against_gravity=True)
    elif len({each.normal.x > 0 for each in acting}) == 1 and all(each.normal.y > 0 for each in acting):
        # The push of one leaning side would carry it upwards, so what friction stops is a climb.
        yield HeldByFriction(most.piece.collider, against_gravity=False)


def _hop(velocity: Vec2, stepped: StepResult, acting: list[SolvedContact]) -> Iterator[Fact]:
    corners = [each for each in acting if each.normal.y > 0 and _is_corner_contact(each)]
    lifted_by_slope = any(abs(each.normal.x) > _PARALLEL and not _is_corner_contact(each) for each in acting)
    if corners and not lifted_by_slope and stepped.velocity.y > max(velocity.y, 0.0) + _STILL:
        corner = max(corners, key=lambda each: each.push * abs(each.normal.x))
        yield ThrownByCorner(corner.piece.collider, tilt(corner.normal), stepped.velocity.y)


def _is_corner_contact(contact: SolvedContact) -> bool:
    points = contact.piece.points
    sides = ((point - points[index - 1]).unit() for index, point in enumerate(points))
    return all(abs(side.dot(contact.normal)) > _PARALLEL for side in sides)


def _slide(
    velocity: Vec2, stepped: StepResult, acting: list[SolvedContact], friction: float
) -> Iterator[Fact]:
    if velocity.x or not acting or stepped.velocity.y > -_STILL:
        return
    normal = acting[0].normal
    if normal.y > 0 and abs(normal.x) > friction * normal.y and stepped.velocity.x * normal.x > 0:
        yield SlidesDownSlope(acting[0].piece.collider, tilt(normal), friction)


def _plain_result(acting: list[SolvedContact], idle: list[SolvedContact]) -> str:
    if acting:
        verb = {"floor": "Held up by", "side": "Pushed aside by", "ceiling": "Held down by"}[_role(acting[0])]
        return f"{verb} {acting[0].piece.collider.quoted}"
    if passed := [each for each in idle if each.ignored]:
        return f"Passes through {passed[0].piece.collider.quoted}, which is one-way"
    return f"Touches {idle[0].piece.collider.quoted}, and keeps its velocity" if idle else "None"
