"""What a cast finds."""

from typing import NamedTuple

from probe_studio.physics.tolerances import TOUCHING
from probe_studio.scene.model import Collider
from probe_studio.scene.vector import Pair, Vec2

SMALLEST_SPHERE = TOUCHING  # Anything thinner is lost in the contact slop, and is cast as a ray.
BEYOND_ANY_LEVEL = 1e300  # A limit that, unlike infinity, can be multiplied by 0.
MISSED, REFUSED = -1, -2  # The kernel gives these in place of a collider; it refuses invalid arguments.


# A face that a part of a body touches or runs into: the part's index, the distance, the point and the normal,
# and then the face's ends, its solidity and its owner.
FaceMet = tuple[int, float, Pair, Pair, Pair, Pair, bool, int]


# A named tuple is much quicker to make than a frozen dataclass.
class Hit(NamedTuple):
    point: Vec2  # On the collider, in world metres.
    normal: Vec2  # Unit length, towards the caster. For a sphere at a corner it belongs to neither face.
    distance: float  # How far the ray, or the sphere's centre, travelled.
    collider: Collider
