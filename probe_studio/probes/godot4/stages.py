"""The inside of one `move_and_slide`, as stages: the recovery, each slide and the snap."""

import math
from typing import NamedTuple

from probe_studio.physics.godot import records as r
from probe_studio.physics.godot.engine import Body, Frame
from probe_studio.physics.hit import Hit
from probe_studio.scene.body import Capsule
from probe_studio.scene.shape import Shape
from probe_studio.scene.units import trimmed
from probe_studio.scene.vector import DOWN, Pair, Vec2, tilt
from probe_studio.tracing.narration import degrees_beside
from probe_studio.tracing.steps import Cast, Group, Outline, Role, Shift, Step, Touch
from probe_studio.tracing.tracer import Tracer

_ROLES: dict[float, Role] = {r.FLOOR: "floor", r.WALL: "side", r.CEILING: "ceiling"}
_NOUNS: dict[float, str] = {r.FLOOR: "floor", r.WALL: "wall", r.CEILING: "ceiling"}
_RULES: dict[float, str] = {
    r.FOLLOWS_THE_SLOPE: "floor_constant_speed turns the move down the slope",
    r.STOPS_ON_THE_SLOPE: "floor_stop_on_slope ends the move",
    r.ARRIVES: "none of the move is left",
    r.PRESSES_ON_THE_WALL: "floor_block_on_wall allows no slide",
    r.STOPS_AT_THE_WALL: "floor_block_on_wall stops the body",
    r.FALLS_ALONG_THE_WALL: "floor_block_on_wall drops the move across",
    r.KEEPS_ITS_SPEED: "floor_constant_speed sends it along at full speed",
    r.SLIDES_ALONG: "the rest slides along it",
    r.TRIES_AGAIN: "floor_stop_on_slope allows no slide on the first try",
    r.STOPS_RISING: "slide_on_ceiling is off, so the rise ends",
}
_PRINTS_AS_ZERO = 5e-4  # Pixels.
_SUNK = 0.01  # Pixels. A shallower overlap may be rounding.


class Story(NamedTuple):
    """A frame of the engine, with what it takes to tell it in the scene's terms."""

    world: Tracer
    capsule: Capsule  # It is where the frame began.
    lift: float
    body: Body
    frame: Frame
    was_on_floor: bool
    rising: bool

    @property
    def scale(self) -> float:
        return self.world.units.pixels_per_metre

    @property
    def margin(self) -> float:
        return max(self.body.safe_margin, r.LEAST_MARGIN)

    @property
    def snap_length(self) -> float:
        return max(self.body.floor_snap_length, self.body.safe_margin)

    @property
    def max_angle(self) -> float:
        return round(math.degrees(self.body.limit - r.ANGLE_ALLOWANCE), 9)

    def point(self, pixels: Pair) -> Vec2:
        return Vec2(pixels[0] / self.scale, -pixels[1] / self.scale)

    def soles(self, centre: Pair) -> Vec2:
        return self.point(centre) - (0.0, self.lift)

    def hit(self, contact: r.Contact) -> Hit:
        normal = Vec2(contact.normal_x, 0.0 - contact.normal_y)
        collider = self.world.geometry.colliders[self.frame.owner_of(contact)]
        return Hit(self.point((contact.x, contact.y)), normal, contact.depth / self.scale, collider)

    def length(self, pixels: float, beside: float = math.inf) -> str:
        """It has more decimals if it is tiny, or would read the same as the length that it is `beside`."""
        decimals = 4 if abs(pixels - beside) < 0.01 else 3 if abs(pixels) < 0.1 else 2
        return f"{trimmed(pixels, decimals)} {self.world.units.symbol}"

    def is_floor(self, normal: Vec2) -> bool:
        return tilt(normal) <= math.degrees(self.body.limit)

    def angle(self, normal: Vec2) -> str:
        return degrees_beside(tilt(normal), math.degrees(self.body.limit), self.is_floor(normal)).replace(
            ".0°", "°"
        )


def stages_of_a_frame(story: Story) -> list[Step]:
    tests = story.frame.tests
    slides = [test for test in tests if test.purpose == r.SLIDE]
    return [
        _recovery(story, tests[0]),
        *(_slide(story, test, number) for number, test in enumerate(slides, 1)),
        _no_snap(story) if len(slides) == len(tests) else _snap(story, tests[-1]),
    ]


def _recovery(story: Story, test: r.Test) -> Group:
    shape, margin = story.capsule.hull.shape, story.length(story.margin)
    grown = Shape(shape.half, shape.radius + story.margin / story.scale)
    steps: list[Step] = [Outline("margin", f"safe_margin {margin}", grown, story.point(test.start))]
    if test.overlap.piece == r.NOTHING:
        return Group(
            "stage", "Recovery", f"No contact within the margin of {margin}", tuple(steps), None, True
        )
    hit, gap = story.hit(test.overlap), story.margin - test.overlap.depth
    role: Role = (
        "floor" if story.is_floor(hit.normal) else "ceiling" if story.is_floor(-hit.normal) else "side"
    )
    pushes = _shift(story, "push", "Recovery", test.start, test.recovered)
    # A contact that is too shallow to push has a normal that is mostly rounding, and it decides nothing.
    steps += [Touch(role, "Margin", hit), *pushes] if pushes else []
    name, pushed = hit.collider.quoted, math.dist(test.start, test.recovered)
    where = f"{story.length(-gap)} inside {name}" if gap < -_SUNK else f"{name} is within the margin"
    outcome = f"pushed {story.length(pushed)} away" if pushed > _PRINTS_AS_ZERO else "no push is needed"
    return Group("stage", "Recovery", f"{where}: {outcome}", tuple(steps), None, gap >= -_SUNK)


def _slide(story: Story, test: r.Test, number: int) -> Group:
    # The first slide starts from the recovery, which has its own stage, and may take that back.
    start = test.recovered if number == 1 else test.start
    moved, pushed = math.dist(test.start, test.end), math.dist(test.start, test.recovered)
    undone = number == 1 and moved <= _PRINTS_AS_ZERO < pushed
    steps = _shift(story, "move", "Back" if undone else "Move", start, test.end)
    if test.taken_for:
        hit, noun = story.hit(test.hit), _NOUNS[test.taken_for]
        steps.append(Touch(_ROLES[test.taken_for], noun.capitalize(), hit))
        after = f" after {story.length(moved)}" * (moved > _PRINTS_AS_ZERO)
        stopped = test.rule == r.SLIDES_ALONG and not any(test.left)
        rule = "no slide along it leads onwards" if stopped else _RULES[test.rule]
        text = f"{hit.collider.quoted} is a {noun} ({story.angle(hit.normal)}){after}: {rule}"
    elif test.rule == r.FOLLOWS_THE_SLOPE:
        text = f"It would leave the floor: {_RULES[test.rule]}"
    else:
        text = (
            f"Moves {story.length(moved)}, and meets nothing"
            if moved > _PRINTS_AS_ZERO
            else "Stands still, and meets nothing"
        )
    text += ". The recovery is taken back" * undone
    text += f". max_slides is {number}, so the rest is lost" * (
        number == story.body.max_slides and any(test.left)
    )
    return Group("stage", f"Slide {number}", text, tuple(steps), None, test.taken_for in (0, r.FLOOR))


def _snap(story: Story, test: r.Test) -> Group:
    length, found = story.length(story.snap_length), test.taken_for == r.FLOOR
    name = "floor_snap_length" if story.snap_length == story.body.floor_snap_length else "safe_margin"
    shape, limit = story.capsule.hull.shape, story.snap_length / story.scale
    drop = test.end[1] - test.start[1]
    hit = story.hit(test.hit) if test.taken_for else None
    hits = (hit._replace(distance=test.cast / story.scale),) if hit else ()
    steps: list[Step] = [
        Cast("clamp", f"{name} {length}", shape, story.point(test.recovered), DOWN, limit, hits)
    ]
    if hit is None:
        return Group("stage", "Snap", f"No contact within {length} below", tuple(steps), None, False)
    noun, what = _NOUNS[test.taken_for], f"{hit.collider.quoted} ({story.angle(hit.normal)})"
    steps.append(Touch(_ROLES[test.taken_for], noun.capitalize(), hit))
    steps += _shift(story, "clamp", "Snap", test.start, test.end)
    if not found:
        text = f"Meets {what}, which is a {noun}"
    elif not story.is_floor(hit.normal):
        text = f"floor_block_on_wall lets {what} count as floor"
    else:
        move = f"moves {story.length(abs(drop))} {'down' if drop > 0 else 'up'}" if drop else "needs no move"
        text = f"Finds the floor, {what}, and {move}"
    return Group("stage", "Snap", text, tuple(steps), None, found)


def _no_snap(story: Story) -> Group:
    if story.frame.on_floor:
        return Group("stage", "Snap", "Not needed: a slide has met the floor", ())
    why = "the frame began with a move up" if story.rising else "the frame began off the floor"
    return Group("stage", "Snap", f"Not tried: {why}", ())


def _shift(story: Story, role: Role, title: str, start: Pair, end: Pair) -> list[Step]:
    return [Shift(role, title, story.soles(start), story.soles(end))] * (
        math.dist(start, end) > _PRINTS_AS_ZERO
    )
