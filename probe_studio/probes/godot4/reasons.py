"""Why `is_on_floor()` says what it does. Godot reports no distance, so that is measured from the geometry."""

from probe_studio.physics.faces import Face
from probe_studio.physics.godot import records as r
from probe_studio.physics.hit import Hit
from probe_studio.physics.support import Support, find_support
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.godot4.settings import LEANING
from probe_studio.probes.godot4.stages import Story
from probe_studio.probes.ground import Ground
from probe_studio.scene.body import Capsule
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import DOWN, tilt

_HIGHEST_LIP = 0.25  # Of the body's height. Anything higher is a wall, and no lip.
_BESIDE_A_LIP = 0.005  # Pixels. A ray this far from a lip finds the floor in front of it.


def verdict_of_a_frame(story: Story, capsule: Capsule) -> Ground:
    """The distance is from `capsule`. On the floor, the normal is `get_floor_normal()`."""
    support = find_support(story.world.geometry, capsule)
    tests = story.frame.tests
    last = {test.taken_for: test for test in tests}
    sentences = [_wall(story, story.hit(last[r.WALL].hit))] if r.WALL in last else []
    if r.CEILING in last:
        ceiling = story.hit(last[r.CEILING].hit)
        sentences.append(f"{ceiling.collider.quoted} is a ceiling.")
    if story.frame.on_floor:
        hit = story.hit(last[r.FLOOR].hit)
        reason = " ".join([*sentences, _floor(story, last[r.FLOOR], hit)])
        distance = support.drop if support else None
        return Ground("ground", reason, distance, hit.point, hit.normal, hit.collider)
    on_the_wall = (
        support
        and support.drop * story.scale <= story.snap_length
        and not story.is_floor(support.contact.normal)
    )
    if not (r.WALL in last and on_the_wall):
        sentences.append(_no_floor(story, support))
    reason = " ".join(sentences)
    if r.WALL in last and (wall := story.hit(last[r.WALL].hit)).normal.y > LEANING:
        distance = support.drop if support and support.contact.collider is wall.collider else None
        return Ground("steep", reason, distance, wall.point, wall.normal, wall.collider)
    if support is None:
        return Ground("air", reason)
    below = support.contact
    return Ground("air", reason, support.drop, below.point, below.normal, below.collider)


def _floor(story: Story, test: r.Test, hit: Hit) -> str:
    name, angle = hit.collider.quoted, story.angle(hit.normal)
    if not story.is_floor(hit.normal):
        return f"The body was on the floor, so floor_block_on_wall lets {name} count as floor, at {angle}."
    how = "The body meets" if test.purpose == r.SLIDE else "The snap finds"
    over = round(tilt(hit.normal), 1) > story.max_angle
    limit = f"{story.max_angle:g}°" + ", to which Godot adds 0.57°" * over
    return f"{how} {name}, a floor: its normal is {angle}, and floor_max_angle is {limit}."


def _wall(story: Story, hit: Hit) -> str:
    name, lip = hit.collider.quoted, _lip_height(story, hit)
    what = f"A lip of {story.length(lip * story.scale)} on {name}" if lip else f"The contact with {name}"
    numbers = f"its normal is {story.angle(hit.normal)}, and floor_max_angle is {story.max_angle:g}°"
    return f"{what} reads as a wall: {numbers}."


def _lip_height(story: Story, hit: Hit) -> float:
    """How far a low wall stands above the floor in front of it. It is 0 for any other contact."""
    geometry, side = story.world.geometry, 1.0 if hit.normal.x > 0 else -1.0

    def is_a_wall(face: Face) -> bool:
        facing = not face.solid or face.normal.x * side > 0
        return facing and not story.is_floor(face.normal) and not story.is_floor(-face.normal)

    near = (
        each.face
        for each in geometry.contacts(POINT, hit.point, (story.margin + _BESIDE_A_LIP) / story.scale)
    )
    ends = [
        end for face in near if face.collider is hit.collider and is_a_wall(face) for end in (face.a, face.b)
    ]
    if not ends:
        return 0.0
    top, beside = max(ends, key=lambda end: end.y), _BESIDE_A_LIP / story.scale
    above = (each.face for each in geometry.contacts(POINT, top, beside))
    origin = top + (side * beside, 0.0)
    goes_on = any(is_a_wall(face) and max(face.a.y, face.b.y) > top.y + beside for face in above)
    if goes_on or geometry.overlapping(POINT, origin):
        return 0.0
    floor = geometry.cast(POINT, origin, DOWN, _HIGHEST_LIP * story.capsule.height)
    return floor.distance if floor and floor.distance > 2 * beside and story.is_floor(floor.normal) else 0.0


def _no_floor(story: Story, support: Support | None) -> str:
    if story.rising:
        return "The frame began with a move up, so there is no snap."
    unsnapped = " The frame began off the floor, so there is no snap." * (not story.was_on_floor)
    if support is None:
        return f"Nothing is below.{unsnapped}"
    drop, contact = support.drop * story.scale, support.contact
    name, gap = contact.collider.quoted, story.length(drop, story.snap_length)
    if support.drop < -ROUNDING:
        return (
            f"The soles are {story.length(-drop)} inside {name}, and no contact counts as floor.{unsnapped}"
        )
    if not story.is_floor(contact.normal):
        where = f"{gap} below" if drop > story.margin else "under the feet"
        return (
            f"{name} is {where}, and too steep there for a floor: {story.angle(contact.normal)}.{unsnapped}"
        )
    if unsnapped:
        return f"The floor is {gap} below.{unsnapped}"
    if drop > story.snap_length:
        length = story.length(story.body.floor_snap_length)
        return f"The floor is {gap} below, and floor_snap_length is {length}."
    if story.frame.tests[-1].taken_for:
        return f"The floor is {gap} below, but the snap takes only its deepest contact, which is no floor."
    return f"The floor is {gap} below, but the snap gets no contact with it."
