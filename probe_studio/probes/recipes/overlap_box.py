"""A thin box under the soles, as deep as the reach. It gives a verdict, so it cannot tell a steep slope."""

from probe_studio import Capsule, Ground, Tracer

THINNER = 2e-5  # Metres. Any wider, and a wall that the body is flush with would count as ground.
ABOVE = 1e-3  # Metres. It begins inside the feet, so that it still has a size when the reach is 0.


def probe(world: Tracer, capsule: Capsule, reach: float = 0.05) -> Ground:
    size = capsule.width - THINNER, reach + ABOVE
    found = world.overlap_box(capsule.position + (0.0, (ABOVE - reach) / 2), size)
    sensor = f"The box that reaches {world.length(reach)} below the soles"
    if not found:
        return Ground("air", f"{sensor} overlaps nothing.")
    return Ground("ground", f"{sensor} overlaps {found[0].quoted}.", collider=found[0])
