"""The outlines of Godot's 2D shapes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.properties import Properties, Resource, UnreadableResource
from probe_studio.importers.godot.transforms import Transform
from probe_studio.importers.level import Level, Outline
from probe_studio.scene.model import Floats

FACES_AWAY = "it is one-way, and does not face up"
DOWN = (0.0, 1.0)
ROUND_SHAPES = "CircleShape2D", "CapsuleShape2D"

CORNERS = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
_LEAST_UPWARD = 1e-3  # A sine. Godot stores a quarter turn to only a few places.
_NO_MARGIN = 1e-3  # Pixels. It acts as 0 does, since the body's own safe margin is never less.
_BOUNDARY_MARGIN = 20.0  # Metres that an endless boundary reaches past the rest of the level.
_BOUNDARY_DEPTH = 2.0  # Metres.


class Boundary(NamedTuple):
    """An endless line, solid behind its unit normal."""

    point: Floats
    normal: Floats


class NotGround(NamedTuple):
    why: str


RAY = NotGround("it is a ray, which only lifts its own body")

Geometry = list[Outline] | Boundary | NotGround | UnreadableResource


def geometry_of_node(
    kind: str, properties: Properties, world: Transform, project: Project, level: Level
) -> Geometry:
    """Of a CollisionShape2D or a CollisionPolygon2D, in the world."""
    if properties.flag("disabled"):
        return NotGround("it is disabled")
    if kind == "CollisionPolygon2D":
        points = properties.points("polygon")
        return polygon(world.apply(points), solid=not properties.choice("build_mode", 2))
    if not (reference := properties.given("shape")):
        return UnreadableResource("it has no shape, unless a script gives it one", "")
    shape = project.resource(reference, "shape")
    return shape if isinstance(shape, UnreadableResource) else geometry_of_shape(shape, world, level)


def polygon(points: Floats, *, solid: bool = True) -> Geometry:
    if len(points) < (3 if solid else 2):
        return UnreadableResource("its polygon has too few points, unless a script gives it more", "")
    if solid:
        return [Outline(points, True)]
    return [_chain(points if len(points) == 2 else np.vstack([points, points[:1]]))]


def _chain(points: Floats) -> Outline:
    """A line of two points would collide as a SegmentShape2D, so a concave shape's gets a third."""
    return Outline(np.linspace(points[0], points[1], 3) if len(points) == 2 else points, False)


def geometry_of_shape(shape: Resource, world: Transform, level: Level) -> Geometry:
    properties = shape.properties
    match shape.type:
        case "RectangleShape2D":
            half = properties.vector("extents", *(side / 2 for side in properties.vector("size", 20, 20)))
            return polygon(world.apply(CORNERS * half))
        case "CircleShape2D":
            radius = properties.number("radius", 10)
            return polygon(world.apply(level.arc((0, 0), (radius, radius), stretch=world.stretch)[:-1]))
        case "CapsuleShape2D":
            return polygon(capsule(*_capsule_size(shape), world, level))
        case "ConvexPolygonShape2D":
            return polygon(world.apply(properties.points("points")))
        case "SegmentShape2D":
            ends = np.array([properties.vector("a", 0, 0), properties.vector("b", 0, 10)], np.float64)
            return [Outline(world.apply(ends), False)]
        case "ConcavePolygonShape2D":
            value = properties.given("segments")
            segments = value.numbers(in_groups_of=4) if value else np.empty((0, 4))
            if not len(segments):
                return polygon(np.empty((0, 2)))
            return [_chain(world.apply(chain)) for chain in chains(segments)]
        case "WorldBoundaryShape2D" | "LineShape2D":
            distance = properties.number("distance", properties.number("d"))
            return boundary(np.array(properties.vector("normal", 0, -1), np.float64), distance, world)
        case "SeparationRayShape2D" | "RayShape2D":
            return RAY
    return UnreadableResource("its kind of shape is not known", shape.type)


def faces_up(world: Transform, direction: tuple[float, ...] = DOWN) -> bool:
    """A one-way shape stops what moves along `direction`, in its own axes."""
    x, y = world.turn(np.array(direction))
    return bool(y > _LEAST_UPWARD * abs(x))


def one_way_margin(properties: Properties, key: str) -> float:
    return kept_margin(properties.number(key, 1))


def kept_margin(margin: float) -> float:
    """A one-way margin as a collider keeps it: 0 stands for Godot's default of 1 px."""
    return 0.0 if margin == 1 else max(margin, _NO_MARGIN)


def slabs(boundaries: Sequence[Boundary], level: Level) -> Iterator[Floats]:
    """The part of each boundary that lies alongside the level as it is so far."""
    rings, metre = [ring for shape in level.shapes for ring in shape.rings], level.units.pixels_per_metre
    points = np.vstack([*rings, *(each.point for each in boundaries), level.start or np.empty((0, 2))])
    low, high = points.min(axis=0), points.max(axis=0)
    for point, normal in boundaries:
        along = np.array([-normal[1], normal[0]])
        middle = ((low + high) / 2 - point) @ along
        reach = (high - low) / 2 @ np.abs(along) + _BOUNDARY_MARGIN * metre
        ends = point + np.outer([middle - reach, middle + reach], along)
        buried = float(((point - points) @ normal).max())  # Ground that runs on behind it is no ground.
        yield np.vstack([ends, ends[::-1] - normal * (buried + _BOUNDARY_DEPTH * metre)])


def is_endless_wall(slab: Floats) -> bool:
    """Is the top of one of `slabs` only where we cut it off? The boundary is then a wall or a ceiling."""
    across, down = (slab[3] - slab[0]).tolist()
    return bool(down < 0.99 * abs(across))


def _capsule_size(shape: Resource) -> tuple[float, float]:
    """Its radius and its whole height. Godot 3 saves the height between the caps."""
    radius = shape.properties.number("radius", 10)
    if shape.godot3:
        return radius, shape.properties.number("height", 20) + 2 * radius
    height = shape.properties.number("height", max(30, 2 * radius))
    return min(radius, height / 2), height


def capsule(radius: float, height: float, world: Transform, level: Level) -> Floats:
    lower = level.arc((0, height / 2 - radius), (radius, radius), 0, 180, world.stretch)
    return world.apply(np.vstack([lower, -lower]))


def chains(segments: Floats) -> list[Floats]:
    """Each run of segments that meet end to start becomes one line."""
    breaks = np.flatnonzero((segments[1:, :2] != segments[:-1, 2:]).any(axis=1)) + 1
    return [np.vstack([run[:, :2], run[-1, 2:]]) for run in np.split(segments, breaks) if len(run)]


def boundary(normal: Floats, distance: float, world: Transform) -> Boundary | NotGround:
    point = world.apply(normal * distance)
    x, y = world.turn(np.array([-normal[1], normal[0]]))
    across = np.array([y, -x]) * np.sign(world.xx * world.yy - world.xy * world.yx)
    length = np.hypot(*across)
    return Boundary(point, across / length) if length else NotGround("its normal has no length")


def layer_of(bits: int, names: dict[int, str]) -> str:
    """A body may be on several layers. `names` has those that the project gives, by number from 1."""
    numbers = (number for number in range(1, 33) if bits >> number - 1 & 1)
    return ", ".join(names.get(number) or f"Layer {number}" for number in numbers)
