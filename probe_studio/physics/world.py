"""The public casts and queries, by Unity's 3D rules."""

import copy
import math

from probe_studio.physics.geometry import Geometry, check_cast
from probe_studio.physics.hit import SMALLEST_SPHERE, Hit
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.shape import POINT, Shape, box, circle
from probe_studio.scene.vector import Pair, Vec2

_NO_CORE = 0.0, 0.0


class World:
    """A scene's colliders, ready to be cast against. It never changes, so threads can share it.

    Points and directions are any (x, y) pairs, in metres with y up; directions need not be unit length.
    """

    def __init__(self, scene: Scene) -> None:
        self.geometry = Geometry(scene.colliders)  # For this package's own use; it is no public API.

    def raycast(self, origin: Pair, direction: Pair, max_distance: float = math.inf) -> Hit | None:
        """The first face that a ray meets. It hits a solid only where it enters from outside."""
        return self.geometry.cast(POINT, origin, direction, max_distance)

    def sphere_cast(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf
    ) -> Hit | None:
        """The first touch of a moving sphere. It skips, whole, each collider that it starts inside."""
        return self.geometry.cast((_NO_CORE, radius), origin, direction, max_distance)

    def sphere_cast_all(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf
    ) -> list[Hit]:
        """The first touch of each collider in the sphere's way, nearest first."""
        check_cast(origin, radius, direction, max_distance)
        return self.geometry.cast_all(_sphere(radius), Vec2(*origin), Vec2(*direction).unit(), max_distance)

    def box_cast(
        self, origin: Pair, size: Pair, direction: Pair, max_distance: float = math.inf
    ) -> Hit | None:
        """The first touch of an upright box centred on `origin`. It skips what it starts inside."""
        if not all(0 < side < math.inf for side in size):
            raise ValueError(f"a box's size must be finite and over 0, but is {tuple(size)}")
        return self.geometry.cast(box(size), origin, direction, max_distance)

    def overlap(self, centre: Pair, radius: float) -> list[Collider]:
        """The colliders nearer than `radius`, or solid around the centre, in scene order."""
        check_cast(centre, radius)
        return self.geometry.overlap(_sphere(radius), centre)

    def closest_point(self, point: Pair) -> Hit | None:
        """The nearest point of any outline, with the normal towards `point`. None in an empty world."""
        check_cast(point, 0.0)
        return self.geometry.closest_point(point)


def updated_world(world: World, scene: Scene, *, spend: bool = False) -> World:
    """The world of an edited scene. See `Geometry.updated`."""
    geometry = world.geometry.updated(scene.colliders, spend=spend)
    if geometry is not world.geometry:
        world = copy.copy(world)
        world.geometry = geometry
    return world


def _sphere(radius: float) -> Shape:
    return circle(radius) if radius >= SMALLEST_SPHERE else POINT
