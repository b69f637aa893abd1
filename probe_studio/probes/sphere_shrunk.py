"""A thinner sphere. It slips past some walls, but it sinks on slopes and drops off edges early."""

from probe_studio.probes import verdicts
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import REACH, Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import DOWN
from probe_studio.tracing.parameters import Parameter
from probe_studio.tracing.tracer import Tracer

SHRINK = Parameter(
    "shrink",
    0.2,
    0.0,
    0.99,
    "The fraction of the radius that the cast gives up",
    kind="number",
    unit="× radius",
)


def sphere_shrunk(world: Tracer, capsule: Capsule, reach: float, shrink: float) -> Ground:
    given_up = capsule.radius * shrink
    hit = world.sphere_cast(capsule.feet, capsule.radius - given_up, DOWN, label="primary")
    if hit is None:
        return verdicts.nothing_below(world)
    return verdicts.by_its_own_normal(world, hit, hit.distance - given_up, reach)


PROBE = Probe(
    "sphere-shrunk",
    "A sphere cast with a smaller radius",
    sphere_shrunk,
    (REACH, SHRINK),
    "A smaller sphere",
    batched=True,
    for_round_feet=True,
)
