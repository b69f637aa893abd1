"""Why `is_on_floor()` says what it does. Godot reports no distance, so that is measured from the geometry."""

from collections.abc import Iterator

from probe_studio.physics.faces import Face
from probe_studio.physics.godot import records as r
from probe_studio.physics.hit import Hit
from probe_studio.physics.support import Support, find_support
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.godot4.settings import LEANING
from probe_studio.probes.godot4.stages import Story
from probe_studio.probes.ground import Ground
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import GroundState
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import DOWN
from probe_studio.tracing import facts as f
from probe_studio.tracing.wording import facts_text

_HIGHEST_LIP = 0.25  # Of the body's height. Anything higher is a wall, and no lip.
_BESIDE_A_LIP = 0.005  # Pixels. A ray this far from a lip finds the floor in front of it.


def verdict_of_a_frame(story: Story, capsule: Capsule) -> tuple[Ground, tuple[f.Fact, ...]]:
    """The distance is from `capsule`. On the floor, the normal is `get_floor_normal()`."""
    support = find_support(story.world.geometry, capsule)
    last = {test.taken_for: test for test in story.frame.tests}
    wall = story.hit(last[r.WALL].hit) if r.WALL in last else None
    facts = tuple(_facts(story, last, wall, support))
    reason = f"{facts_text(facts, story.world.units)}."
    state: GroundState = "air"
    hit, distance = (support.contact, support.drop) if support else (None, None)
    if story.frame.on_floor:
        state, hit = "ground", story.hit(last[r.FLOOR].hit)
    elif wall and wall.normal.y > LEANING:
        state, hit, distance = "steep", wall, distance if hit and hit.collider is wall.collider else None
    if hit is None:
        return Ground(state, reason), facts
    return Ground(state, reason, distance, hit.point, hit.normal, hit.collider), facts


def _facts(
    story: Story, last: dict[float, r.Test], wall: Hit | None, support: Support | None
) -> Iterator[f.Fact]:
    """`last` has the last test that met a floor, a wall and a ceiling."""
    if wall:
        yield f.OnWall(story.surface(wall), _lip_height(story, wall))
    if r.CEILING in last:
        yield f.OnCeiling(story.hit(last[r.CEILING].hit).collider)
    in_reach = support and support.drop * story.scale <= story.snap_length
    if story.frame.on_floor:
        floor = story.surface(story.hit(last[r.FLOOR].hit))
        yield (
            f.OnFloor(floor, last[r.FLOOR].purpose != r.SLIDE)
            if floor.is_floor
            else f.WallCountsAsFloor(floor)
        )
    elif wall and support and in_reach and not story.is_floor(support.contact.normal):
        return  # The body rests on the wall, which says all.
    elif story.rising:
        yield f.SnapSkipped(rising=True)
    else:
        yield _below(story, support) if support else f.NothingBelow()
        if not story.was_on_floor:
            yield f.SnapSkipped(rising=False)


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


def _below(story: Story, support: Support) -> f.Fact:
    gap, reach, surface = support.drop, story.snap_length / story.scale, story.surface(support.contact)
    if gap < -ROUNDING:
        return f.SolesInside(surface.collider, -gap)
    if not surface.is_floor:
        return f.SteepBelow(surface, gap if gap * story.scale > story.margin else 0.0, reach)
    if not story.was_on_floor:
        return f.FloorBelow(gap, reach)
    if gap * story.scale > story.snap_length:
        return f.SnapFellShort(gap, reach, story.body.floor_snap_length / story.scale)
    return f.SnapFoundNoFloor(gap, reach, touched=bool(story.frame.tests[-1].taken_for))
