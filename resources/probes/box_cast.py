"""A probe of your own, begun as the box cast of many tutorials. Saving this file reloads it.

In Unity it reads Physics2D.BoxCast(bounds.center, bounds.size, 0, Vector2.down, 0.1f). Make it match your
game's. Each argument with a number for its default can be changed in the Probe tab.
"""

from typing import Annotated

import probe_studio as ps

Wider = Annotated[ps.Length, "How much wider than the body the box is. Under 0, it is thinner"]


def probe(world, capsule, reach: ps.Length = 0.1, wider: Wider = 0.0):
    """A box cast down from the body, with any hit taken for ground."""
    centre = capsule.position + (0, capsule.height / 2)
    hit = world.box_cast(centre, (capsule.width + wider, capsule.height), ps.DOWN, reach)
    if hit is None:
        return ps.Ground("air", "The box cast hits nothing.")
    reason = f"The box cast hits {hit.collider.quoted} after {world.length(hit.distance)}."
    return ps.Ground(
        "ground", f"{reason} Any hit counts, even a wall that it starts in.", collider=hit.collider
    )
