"""A level that is large enough to be dragged as a ghost, and edited under a busy cursor."""

from probe_studio import Capsule, Scene
from tests.support.building import solid

COUNT = 1100
TILES = Scene(
    [solid(f"tile {x}", (x, -1), (x + 1, -1), (x + 1, 0), (x, 0)) for x in range(COUNT)], Capsule((0.5, 0))
)


def ground_under(user, x):
    hit = user.document.world.raycast((x, 1000), (0, -1))
    return hit and (hit.collider.name, hit.point.y)
