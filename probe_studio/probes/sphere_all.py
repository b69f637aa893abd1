"""A sphere cast that goes on past a wall. With one hit a collider, it loses a wall's own floor."""

from probe_studio.probes import verdicts
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import LIFT, REACH, Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import DOWN, UP
from probe_studio.tracing.tracer import Tracer


def sphere_all(world: Tracer, capsule: Capsule, reach: float, lift: float) -> Ground:
    hits = world.sphere_cast_all(capsule.feet + UP * lift, capsule.radius, DOWN, label="primary")
    if not hits:
        return verdicts.nothing_below(world)
    first = hits[0]
    floor = next((hit for hit in hits if world.can_stand_on(hit)), None)
    if floor is None:
        hidden = " A collider gives only its first hit, so any floor of its own goes unseen."
        return verdicts.on_a_wall(world, first, first.distance - lift, reach, hidden)
    if floor is first:
        return verdicts.on_a_face(world, floor, floor.distance - lift, reach)
    return verdicts.beside_a_wall(world, first, first.distance - lift, floor, floor.distance - lift, reach)


PROBE = Probe(
    "sphere-all",
    "One hit for each collider; the nearest standable one wins",
    sphere_all,
    (REACH, LIFT),
    "Sphere-cast-all",
    batched=True,
    for_round_feet=True,
)
