"""The inside of one `move_and_slide`, as stages: the carry, the recovery, each slide and the snap."""

import math
from typing import NamedTuple

from probe_studio.physics.godot import records as r
from probe_studio.physics.godot.engine import Body, Frame
from probe_studio.physics.hit import Hit
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.shape import Shape
from probe_studio.scene.vector import DOWN, Pair, Vec2, tilt
from probe_studio.tracing import facts as f
from probe_studio.tracing.steps import Cast, ContactStep, Fact, Outline, Role, Shift, Step, StepGroup, StepKey
from probe_studio.tracing.tracer import Tracer
from probe_studio.tracing.wording import facts_text, godot_length

_ROLES: dict[float, Role] = {r.FLOOR: "floor", r.WALL: "side", r.CEILING: "ceiling"}
_KINDS: dict[float, f.ContactKind] = {r.FLOOR: "floor", r.WALL: "wall", r.CEILING: "ceiling"}
# What each of the engine's rules makes of a slide, and the switch that it follows.
_RULES: dict[float, tuple[f.SlideOutcome, str | None]] = {
    r.STOPS_ON_SLOPE: ("rests", "floor_stop_on_slope"),
    r.ARRIVES: ("arrives", None),
    r.PRESSES_ON_WALL: ("no-slide", "floor_block_on_wall"),
    r.STOPS_AT_WALL: ("stops", "floor_block_on_wall"),
    r.FALLS_ALONG_WALL: ("falls", "floor_block_on_wall"),
    r.KEEPS_SPEED: ("full-speed", "floor_constant_speed"),
    r.SLIDES_ALONG: ("slides", None),
    r.TRIES_AGAIN: ("retries", "floor_stop_on_slope"),
    r.STOPS_RISING: ("stops-rising", "slide_on_ceiling"),
    r.IS_PRESSED: ("pressed", None),
}
_PRINTS_AS_ZERO = 5e-4  # Pixels.
_SUNK = 0.01  # Pixels. A shallower overlap may be rounding.


class MoveRecord(NamedTuple):
    """One `move_and_slide`, with what converts the engine's records to the scene's terms."""

    world: Tracer
    capsule: Capsule  # The body is where the frame began.
    lift: float
    body: Body
    frame: Frame
    was_on_floor: bool
    rising: bool
    platform: Collider | None = None  # The moving collider that the body began on.
    floor_layers: int = 0
    dt: float = 0.0

    @property
    def scale(self) -> float:
        return self.world.units.pixels_per_metre

    def point(self, pixels: Pair) -> Vec2:
        return Vec2(pixels[0] / self.scale, -pixels[1] / self.scale)

    def soles(self, centre: Pair) -> Vec2:
        return self.point(centre) - (0.0, self.lift)

    def hit(self, contact: r.Contact) -> Hit:
        normal = Vec2(contact.normal_x, 0.0 - contact.normal_y)
        collider = self.world.geometry.colliders[self.frame.owner_of(contact)]
        return Hit(self.point((contact.x, contact.y)), normal, contact.depth / self.scale, collider)

    def length(self, pixels: float) -> str:
        return godot_length(self.world.units, pixels / self.scale)

    def distance(self, start: Pair, end: Pair) -> float:
        """The metres between two of the engine's points, or 0 if they differ only by rounding."""
        pixels = math.dist(start, end)
        return pixels / self.scale if pixels > _PRINTS_AS_ZERO else 0.0

    def is_floor(self, normal: Vec2) -> bool:
        return tilt(normal) <= math.degrees(self.body.limit)

    def surface(self, hit: Hit) -> f.Surface:
        return f.Surface(hit.collider, tilt(hit.normal), self.body.max_angle, math.degrees(self.body.limit))

    def stage(
        self, key: StepKey, title: str, facts: list[Fact], steps: list[Step], passed: bool
    ) -> StepGroup:
        text = facts_text(facts, self.world.units)
        return StepGroup("stage", title, text, tuple(steps), None, passed, key, tuple(facts))


def frame_stages(record: MoveRecord) -> list[Step]:
    tests = record.frame.tests
    slides = [test for test in tests if test.purpose == r.SLIDE]
    return [
        *(_carry(record, record.platform, tests[0]) if record.platform else ()),
        _recovery(record, slides[0]),
        *(_slide(record, test, number) for number, test in enumerate(slides, 1)),
        _no_snap(record) if tests[-1].purpose == r.SLIDE else _snap(record, tests[-1]),
    ]


def _carry(record: MoveRecord, platform: Collider, first: r.Test) -> list[Step]:
    """A platform that is waiting has no stage."""
    steps: list[Step] = []
    if first.purpose == r.CARRY:
        steps, hit = _shift(record, "carry", "Carry", first.start, first.end), None
        if first.taken_for:
            hit = record.hit(first.hit)
            steps.append(ContactStep(_ROLES[first.taken_for], _KINDS[first.taken_for].capitalize(), hit))
        moved, wanted = record.point(first.end) - record.point(first.start), record.point(first.motion)
        is_short = math.hypot(*first.motion) - first.cast > _PRINTS_AS_ZERO
        fact: f.Ride = f.Carried(platform, wanted, moved, hit.collider if hit and is_short else None)
        return [record.stage("carry", "Carry", [fact], steps, not is_short)]
    assert platform.motion
    time = record.world.geometry.time
    moved = platform.displacement(record.capsule.position, time - record.dt, time)
    if platform.motion.carries_for(record.floor_layers) or moved.length * record.scale <= _PRINTS_AS_ZERO:
        return []
    if platform.motion.carries:
        fact = f.LayerNotRidden(platform, moved, record.floor_layers)
    else:
        fact = f.MovedWithNoVelocity(platform, moved)
    return [record.stage("carry", "Carry", [fact], steps, False)]


def _recovery(record: MoveRecord, test: r.Test) -> StepGroup:
    shape, margin = record.capsule.hull.shape, record.length(record.body.margin)
    grown = Shape(shape.half, shape.radius + record.body.margin / record.scale)
    steps: list[Step] = [Outline("margin", f"safe_margin {margin}", grown, record.point(test.start))]
    if test.overlap.piece == r.NOTHING:
        text = f"No contact within the margin of {margin}"
        return StepGroup("stage", "Recovery", text, tuple(steps), None, True, "recovery")
    hit, gap = record.hit(test.overlap), record.body.margin - test.overlap.depth
    role: Role = (
        "floor" if record.is_floor(hit.normal) else "ceiling" if record.is_floor(-hit.normal) else "side"
    )
    pushes = _shift(record, "push", "Recovery", test.start, test.recovered)
    # A contact that is too shallow to push has a normal that is mostly rounding, and it decides nothing.
    steps += [ContactStep(role, "Margin", hit), *pushes] if pushes else []
    depth = -gap / record.scale if gap < -_SUNK else 0.0
    fact = f.Recovered(hit.collider, depth, record.distance(test.start, test.recovered))
    return record.stage("recovery", "Recovery", [fact], steps, not depth)


def _slide(record: MoveRecord, test: r.Test, number: int) -> StepGroup:
    # The first slide starts from the recovery, which has its own stage, and may take that back.
    start, moved = test.recovered if number == 1 else test.start, record.distance(test.start, test.end)
    undone = number == 1 and not moved and record.distance(test.start, test.recovered) > 0
    steps = _shift(record, "move", "Back" if undone else "Move", start, test.end)
    facts: list[Fact] = []
    if test.taken_for:
        hit, kind = record.hit(test.hit), _KINDS[test.taken_for]
        steps.append(ContactStep(_ROLES[test.taken_for], kind.capitalize(), hit))
        outcome, setting = _RULES[test.rule]
        stopped = test.rule == r.SLIDES_ALONG and not any(test.left)
        facts.append(
            f.SlideHit(record.surface(hit), kind, moved, "dead-end" if stopped else outcome, setting)
        )
    else:
        facts.append(f.FollowsSlope() if test.rule == r.FOLLOWS_SLOPE else f.SlideMissed(moved))
    if undone:
        facts.append(f.RecoveryUndone())
    if number == record.body.max_slides and any(test.left):
        facts.append(f.SlidesSpent(number))
    return record.stage("slide", f"Slide {number}", facts, steps, test.taken_for in (0, r.FLOOR))


def _snap(record: MoveRecord, test: r.Test) -> StepGroup:
    name = "floor_snap_length" if record.body.snap_length == record.body.floor_snap_length else "safe_margin"
    shape, reach = record.capsule.hull.shape, record.body.snap_length / record.scale
    hit = record.hit(test.hit) if test.taken_for else None
    hits = (hit._replace(distance=test.cast / record.scale),) if hit else ()
    title = f"{name} {record.length(record.body.snap_length)}"
    steps: list[Step] = [Cast("clamp", title, shape, record.point(test.recovered), DOWN, reach, hits)]
    if hit is None:
        return record.stage("snap", "Snap", [f.SnapMissed(reach)], steps, False)
    kind, drop = _KINDS[test.taken_for], (test.end[1] - test.start[1]) / record.scale
    steps.append(ContactStep(_ROLES[test.taken_for], kind.capitalize(), hit))
    steps += _shift(record, "clamp", "Snap", test.start, test.end)
    return record.stage("snap", "Snap", [f.SnapHit(record.surface(hit), kind, drop)], steps, kind == "floor")


def _no_snap(record: MoveRecord) -> StepGroup:
    why = "the frame began with a move up" if record.rising else "the frame began off the floor"
    text = "Not needed: a slide has met the floor" if record.frame.on_floor else f"Not tried: {why}"
    return StepGroup("stage", "Snap", text, (), key="snap")


def _shift(record: MoveRecord, role: Role, title: str, start: Pair, end: Pair) -> list[Step]:
    return [Shift(role, title, record.soles(start), record.soles(end))] if record.distance(start, end) else []
