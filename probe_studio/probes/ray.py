"""One ray. On a slope it lands beneath the centre, not where the sphere touches, so the body sinks."""

from probe_studio.probes import verdicts
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import DOWN
from probe_studio.tracing.tracer import Tracer


def ray(world: Tracer, capsule: Capsule, reach: float) -> Ground:
    hit = world.raycast(capsule.feet, DOWN, label="primary")
    if hit is None:
        return verdicts.nothing_below(world, "ray")
    return verdicts.by_its_own_normal(world, hit, hit.distance - capsule.radius, reach)


PROBE = Probe("ray", "One ray down from the centre of the feet", ray, title="One ray", batched=True)
