"""A level that is large enough for its edits to be worked out in the background."""

from PySide6.QtWidgets import QStatusBar

from probe_studio import Capsule, Scene
from tests.support.building import solid

COUNT = 1100
TILES = Scene(
    [solid(f"tile {x}", (x, -1), (x + 1, -1), (x + 1, 0), (x, 0)) for x in range(COUNT)], Capsule((0.5, 0))
)


def hint(user):
    return user.window.findChild(QStatusBar).hint.text()


def ground_under(user, x):
    hit = user.document.world.raycast((x, 1000), (0, -1))
    return hit and (hit.collider.name, hit.point.y)
