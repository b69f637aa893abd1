"""Four rays across the body's width, and the shortest wins. They end a skin's width below the soles."""

from probe_studio import DOWN, Capsule, Ground, Tracer, verdicts

RAYS = 4


def probe(world: Tracer, capsule: Capsule, reach: float = 0.02, inset: float = 0.02) -> Ground:
    half_width, hits = max(capsule.width / 2 - inset, 0.0), []
    for number in range(RAYS):
        origin = capsule.feet + (half_width * (2 * number / (RAYS - 1) - 1), 0.0)
        if hit := world.raycast(origin, DOWN, capsule.radius + reach, label=f"{number + 1} of {RAYS}"):
            hits.append(hit)
    if not hits:
        return verdicts.nothing_below(world, "fan of rays")
    shortest = min(hits, key=lambda hit: hit.distance)
    return verdicts.by_its_own_normal(world, shortest, shortest.distance - capsule.radius, reach)
