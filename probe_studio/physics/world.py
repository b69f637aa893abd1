"""Rays, casts and queries against a scene, by Unity's 3D rules or its 2D ones."""

import copy
import math

from probe_studio.physics.geometry import Geometry, check_cast
from probe_studio.physics.hit import SMALLEST_SPHERE, Hit
from probe_studio.physics.tolerances import CONTACT_SLOP
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.shape import POINT, Shape, box, circle, rounded_box
from probe_studio.scene.vector import Pair, Vec2

_NO_CORE = 0.0, 0.0


class World:
    """A scene's colliders, ready to be cast against. It never changes.

    Points and directions are any (x, y) pairs, in metres with y up; directions need not be unit length.
    A cast skips, whole, each collider that it starts inside. If the scene's `casts` is "2d", it hits that.
    """

    def __init__(self, scene: Scene) -> None:
        # These attributes are for this package's use, and are no public API.
        self.geometry, self.hits_inside = Geometry(scene.colliders), scene.casts == "2d"
        self.units = scene.units
        # Only the public `find_ground` reads this, so `updated_world` does not renew it.
        self.probe_choice = Scene(
            probe=scene.probe,
            probe_settings=scene.probe_settings,
            controller_settings=scene.controller_settings,
            ground_check=scene.ground_check,
            units=scene.units,
        )

    def at(self, time: float) -> "World":
        """The world that many seconds into its platforms' motion. A new world is at time 0."""
        geometry = self.geometry.at(time)
        if geometry is self.geometry:
            return self
        posed = object.__new__(World)
        posed.__dict__ = vars(self) | {"geometry": geometry}
        return posed

    def raycast(self, origin: Pair, direction: Pair, max_distance: float = math.inf) -> Hit | None:
        """The first face that a ray meets. It hits a solid only where it enters from outside."""
        hit = self.geometry.cast(POINT, origin, direction, max_distance)
        return self._or_inside(hit, POINT, origin, direction) if self.hits_inside else hit

    def sphere_cast(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf
    ) -> Hit | None:
        """The first touch of a moving sphere."""
        hit = self.geometry.cast((_NO_CORE, radius), origin, direction, max_distance)
        return self._or_inside(hit, _sphere(radius), origin, direction) if self.hits_inside else hit

    def sphere_cast_all(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf
    ) -> list[Hit]:
        """The first touch of each collider in the sphere's way, nearest first."""
        check_cast(origin, radius, direction, max_distance)
        return self._cast_all(_sphere(radius), origin, direction, max_distance)

    def box_cast(
        self, origin: Pair, size: Pair, direction: Pair, max_distance: float = math.inf
    ) -> Hit | None:
        """The first touch of an upright box centred on `origin`."""
        return cast_shape(self, box_at(self, origin, size), origin, direction, max_distance)

    def box_cast_all(
        self, origin: Pair, size: Pair, direction: Pair, max_distance: float = math.inf
    ) -> list[Hit]:
        """The first touch of each collider in the box's way, nearest first."""
        check_cast(origin, 0.0, direction, max_distance)
        return self._cast_all(box_at(self, origin, size), origin, direction, max_distance)

    def capsule_cast(
        self, origin: Pair, size: Pair, direction: Pair, max_distance: float = math.inf
    ) -> Hit | None:
        """The first touch of a capsule centred on `origin`. One that is wider than tall lies on its side."""
        return cast_shape(self, capsule_of(size), origin, direction, max_distance)

    def overlap(self, centre: Pair, radius: float) -> list[Collider]:
        """The colliders nearer than `radius`, or solid around the centre, in scene order."""
        check_cast(centre, radius)
        return self.geometry.overlap(_sphere(radius), centre)

    def overlap_box(self, centre: Pair, size: Pair) -> list[Collider]:
        """The colliders that reach into an upright box, or are solid around it, in scene order."""
        return self.geometry.overlap(box_at(self, centre, size), centre)

    def closest_point(self, point: Pair) -> Hit | None:
        """The nearest point of any outline, with the normal towards `point`. None in an empty world."""
        check_cast(point, 0.0)
        return self.geometry.closest_point(point)

    def _cast_all(self, shape: Shape, origin: Pair, direction: Pair, limit: float) -> list[Hit]:
        hits = self.geometry.cast_all(shape, Vec2(*origin), Vec2(*direction).unit(), limit)
        inside = self._hits_at_origin(shape, origin, direction) if self.hits_inside else []
        return inside + [hit for hit in hits if not any(hit.collider is each.collider for each in inside)]

    def _or_inside(self, hit: Hit | None, shape: Shape, origin: Pair, direction: Pair) -> Hit | None:
        return next(iter(self._hits_at_origin(shape, origin, direction)), hit)

    def _hits_at_origin(self, shape: Shape, origin: Pair, direction: Pair) -> list[Hit]:
        point, normal = Vec2(*map(float, origin)), -Vec2(*direction).unit() + (0.0, 0.0)
        return [Hit(point, normal, 0.0, each) for each in started_inside(self, shape, point)]


def cast_shape(world: World, shape: Shape, origin: Pair, direction: Pair, limit: float) -> Hit | None:
    hit = world.geometry.cast(shape, origin, direction, limit)
    return world._or_inside(hit, shape, origin, direction) if world.hits_inside else hit


def started_inside(world: World, shape: Shape, origin: Pair) -> tuple[Collider, ...]:
    """The colliders that a cast from here starts inside. A ray can start only inside a solid."""
    geometry = world.geometry
    if max(shape.extent) >= SMALLEST_SPHERE:
        return geometry.skipped_by(shape, origin)
    outlines = (geometry.closest_point(origin, owner) for owner in geometry.overlapping(POINT, origin))
    return tuple(each.collider for each in outlines if each and each.distance > CONTACT_SLOP)


def box_at(world: World, centre: Pair, size: Pair) -> Shape:
    """A box with sharp corners, unless only they are inside something.

    A body's corners are rounded, so on a slope a sharp box of its own size would start inside the ground.
    """
    check_cast(centre, 0.0)
    sharp = box(_checked(size, "box"))
    inside = len(world.geometry.skipped_by(sharp, centre))
    forgiven = inside and len(world.geometry.skipped_by(rounded_box(size), centre)) < inside
    return rounded_box(size) if forgiven else sharp


def fitted(world: World, shape: Shape, centre: Pair) -> Shape:
    """Any shape, as the query of its own kind would take it."""
    if not any(shape.half):
        return _sphere(shape.radius)
    return box_at(world, centre, shape.half * 2) if all(shape.half) and not shape.radius else shape


def capsule_of(size: Pair) -> Shape:
    return rounded_box(_checked(size, "capsule"), math.inf)


def updated_world(world: World, scene: Scene) -> World:
    """The world of an edited scene. See `Geometry.updated`. It stays at its time, if anything moves."""
    geometry = world.geometry.updated(scene.colliders).at(world.geometry.time)
    hits_inside = scene.casts == "2d"
    if geometry is not world.geometry or hits_inside != world.hits_inside or scene.units != world.units:
        world = copy.copy(world)
        world.geometry, world.hits_inside, world.units = geometry, hits_inside, scene.units
    return world


def _sphere(radius: float) -> Shape:
    return circle(radius) if radius >= SMALLEST_SPHERE else POINT


def _checked(size: Pair, what: str) -> Pair:
    width, height = size
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise ValueError(f"a {what}'s size must be finite and over 0, but is {tuple(size)}")
    return size
