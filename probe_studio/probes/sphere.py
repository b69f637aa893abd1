"""One sphere cast. Its distance is right, but at an edge its normal is that of neither face."""

from probe_studio.probes import verdicts
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import LIFT, REACH, Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import DOWN, UP
from probe_studio.tracing.tracer import Tracer


def sphere(world: Tracer, capsule: Capsule, reach: float, lift: float) -> Ground:
    hit = world.sphere_cast(capsule.feet + UP * lift, capsule.radius, DOWN, label="primary")
    if hit is None:
        return verdicts.nothing_below(world)
    return verdicts.by_its_own_normal(world, hit, hit.distance - lift, reach)


PROBE = Probe(
    "sphere",
    "One sphere cast, trusting the cast's own normal",
    sphere,
    (REACH, LIFT),
    "One sphere cast",
    batched=True,
    for_round_feet=True,
)
