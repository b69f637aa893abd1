"""Why `is_on_floor()` says what it does. Godot reports no distance, so that is measured from the geometry."""

from collections.abc import Iterator

from probe_studio.physics.faces import Face
from probe_studio.physics.godot import records as r
from probe_studio.physics.hit import Hit
from probe_studio.physics.support import Support, find_support
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.godot4.settings import LEANING
from probe_studio.probes.godot4.stages import MoveRecord
from probe_studio.probes.ground import Ground
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import GroundState
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import DOWN
from probe_studio.tracing import facts as f
from probe_studio.tracing.steps import Fact
from probe_studio.tracing.wording import facts_text

_HIGHEST_LIP = 0.25  # Of the body's height. Anything higher is a wall, and no lip.
_LIP_RAY_OFFSET = 0.005  # Pixels. A ray this far from a lip finds the floor in front of it.


def frame_verdict(record: MoveRecord, capsule: Capsule) -> tuple[Ground, tuple[Fact, ...]]:
    """The distance is from `capsule`. On the floor, the normal is `get_floor_normal()`."""
    support = find_support(record.world.geometry, capsule)
    last = {test.taken_for: test for test in record.frame.tests}
    wall = record.hit(last[r.WALL].hit) if r.WALL in last else None
    facts = tuple(_facts(record, last, wall, support))
    reason = f"{facts_text(facts, record.world.units)}."
    state: GroundState = "air"
    hit, distance = (support.contact, support.drop) if support else (None, None)
    if record.frame.on_floor:
        state, hit = "ground", record.hit(last[r.FLOOR].hit)
    elif wall and wall.normal.y > LEANING:
        state, hit, distance = "steep", wall, distance if hit and hit.collider is wall.collider else None
    if hit is None:
        return Ground(state, reason), facts
    return Ground(state, reason, distance, hit.point, hit.normal, hit.collider), facts


def _facts(
    record: MoveRecord, last: dict[float, r.Test], wall: Hit | None, support: Support | None
) -> Iterator[Fact]:
    """`last` has the last test that met a floor, a wall and a ceiling."""
    if wall:
        yield f.OnWall(record.surface(wall), _lip_height(record, wall))
    frame = record.frame
    if r.CEILING in last:
        ceiling, speed = record.hit(last[r.CEILING].hit).collider, frame.velocity_y / record.scale
        is_pressed = frame.flags & r.PRESSED and speed > 0
        yield f.PressedByCeiling(ceiling, speed) if is_pressed else f.OnCeiling(ceiling)
    if record.platform and (frame.kept_x or frame.kept_y):
        yield f.LeftPlatform(record.platform, record.point((frame.kept_x, frame.kept_y)))
    in_reach = support and support.drop * record.scale <= record.body.snap_length
    if record.frame.on_floor:
        floor = record.surface(record.hit(last[r.FLOOR].hit))
        yield (
            f.OnFloor(floor, last[r.FLOOR].purpose in (r.SNAP, r.LENIENT_SNAP))
            if floor.is_floor
            else f.WallCountsAsFloor(floor)
        )
    elif wall and support and in_reach and not record.is_floor(support.contact.normal):
        return  # The body rests on the wall, so the snap does not matter.
    elif record.rising:
        yield f.SnapSkipped(rising=True)
    else:
        yield _below(record, support) if support else f.NothingBelow()
        if not record.was_on_floor:
            yield f.SnapSkipped(rising=False)


def _lip_height(record: MoveRecord, hit: Hit) -> float:
    """How far a low wall stands above the floor in front of it. Any other contact gives 0."""
    geometry, side = record.world.geometry, 1.0 if hit.normal.x > 0 else -1.0

    def is_wall(face: Face) -> bool:
        facing = not face.solid or face.normal.x * side > 0
        return facing and not record.is_floor(face.normal) and not record.is_floor(-face.normal)

    near = (
        each.face
        for each in geometry.contacts(POINT, hit.point, (record.body.margin + _LIP_RAY_OFFSET) / record.scale)
    )
    ends = [
        end for face in near if face.collider is hit.collider and is_wall(face) for end in (face.a, face.b)
    ]
    if not ends:
        return 0.0
    top, beside = max(ends, key=lambda end: end.y), _LIP_RAY_OFFSET / record.scale
    above = (each.face for each in geometry.contacts(POINT, top, beside))
    origin = top + (side * beside, 0.0)
    goes_on = any(is_wall(face) and max(face.a.y, face.b.y) > top.y + beside for face in above)
    if goes_on or geometry.overlapping(POINT, origin):
        return 0.0
    floor = geometry.cast(POINT, origin, DOWN, _HIGHEST_LIP * record.capsule.height)
    return floor.distance if floor and floor.distance > 2 * beside and record.is_floor(floor.normal) else 0.0


def _below(record: MoveRecord, support: Support) -> Fact:
    gap = support.drop
    reach = record.body.snap_length / record.scale
    surface = record.surface(support.contact)
    if gap < -ROUNDING:
        return f.SolesInside(surface.collider, -gap)
    if not surface.is_floor:
        return f.SteepBelow(surface, gap if gap * record.scale > record.body.margin else 0.0, reach)
    if not record.was_on_floor:
        return f.FloorBelow(gap, reach)
    if gap * record.scale > record.body.snap_length:
        return f.SnapFellShort(gap, reach, record.body.floor_snap_length / record.scale)
    return f.SnapFoundNoFloor(gap, reach, touched=bool(record.frame.tests[-1].taken_for))
