"""The yardstick: it reads the geometry, which no game can do through its casts."""

from probe_studio.physics.certainty import judged_support
from probe_studio.physics.support import Spot, find_support, ground_in_sight
from probe_studio.physics.sweep import narrowed
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.probes import verdicts
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.shape import POINT
from probe_studio.tracing.tracer import Tracer

SPOT_WORDS: dict[Spot, str] = {
    "face": "the inside of a standable face",
    "crest": "a corner between two standable faces",
    "corner": "a corner, with their flat sole",
    "wedge": "something on both sides",
    "ledge": "a corner with a drop",
    "wall": "only a wall",
}


def exact(world: Tracer, capsule: Capsule, reach: float) -> Ground:
    around = world.geometry.overlap(POINT, capsule.feet, one_way_too=False)
    if around:
        world.note("Read the geometry", f"The centre of the feet is inside {around[0].quoted}.", capsule.feet)
        return Ground(
            "air", f"The feet start inside {around[0].quoted}, past their centre: there is no ground."
        )
    support = judged_support(world.geometry, capsule)
    if support and support.spot == "wedge" and not support.hold:
        support = find_support(world.geometry, narrowed(capsule))
    if support is None:
        world.note("Read the geometry", "No face lies beneath the feet.")
        return Ground("air", "There is nothing below.")

    spot, drop, contact, faces, opposite, *_ = support
    world.hits["primary"] = contact
    world.note(
        "Read the geometry", f"After {world.length(drop)} the feet touch {SPOT_WORDS[spot]}.", contact.point
    )
    # The feet may stand on a floor, pressed into something beside it.
    if drop < -NOTICEABLE and contact.normal.x:
        floor = ground_in_sight(world.geometry, capsule)
        if floor and abs(floor.distance) < -drop - ROUNDING:
            world.hits["flush"] = floor
            return verdicts.on_a_face(world, floor, floor.distance, reach)
    if opposite:
        return verdicts.wedged(world, contact, opposite, drop, reach)
    if faces:
        return (verdicts.on_a_ledge if spot == "ledge" else verdicts.on_a_face)(world, faces[0], drop, reach)
    if spot == "ledge":
        return verdicts.on_a_tip(world, contact, drop, reach)
    floor = world.hits["flush"] = ground_in_sight(world.geometry, capsule)
    return verdicts.beside_a_wall(world, contact, drop, floor, floor.distance if floor else 0.0, reach)


PROBE = Probe(
    "exact", "Reads the geometry itself; the yardstick", exact, title="Exact geometry", is_exact=True
)
