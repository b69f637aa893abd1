"""What a probe answers."""

from typing import NamedTuple

from probe_studio.scene.model import Collider, GroundState
from probe_studio.scene.vector import Vec2


class Ground(NamedTuple):
    """The verdict, and what was found. Something out of reach, or too steep, is still reported."""

    state: GroundState
    reason: str
    distance: float | None = None  # How far the soles must move down to rest on it; negative when sunk.
    point: Vec2 | None = None
    normal: Vec2 | None = None
    collider: Collider | None = None

    @property
    def grounded(self) -> bool:
        return self.state in ("ground", "ledge", "wedged")
