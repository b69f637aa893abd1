"""Where a node is, relative to its parent."""

import math
import re
from typing import NamedTuple

import numpy as np

from probe_studio.importers.godot.properties import Properties
from probe_studio.importers.godot.tree import Node
from probe_studio.scene.model import Floats

_NODE_2D = re.compile(
    r".*2D|(Animated)?Sprite|TileMap(Layer)?|YSort|ParallaxLayer|Canvas(Group|Modulate)|BackBufferCopy"
    r"|TouchScreenButton|"  # An empty type is that of a scene that could not be read.
)
_CONTROL = re.compile(r".*(Control|Container|Rect|Button|Label|Panel|Bar|Slider|Edit)|TextureProgress")


class Transform(NamedTuple):
    """The x axis, the y axis and the origin, in the order of Godot's Transform2D."""

    xx: float = 1.0
    xy: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    x: float = 0.0
    y: float = 0.0

    def __matmul__(self, inner: "Transform") -> "Transform":
        xx, xy, yx, yy, x, y = self
        return Transform(
            xx * inner.xx + yx * inner.xy,
            xy * inner.xx + yy * inner.xy,
            xx * inner.yx + yx * inner.yy,
            xy * inner.yx + yy * inner.yy,
            xx * inner.x + yx * inner.y + x,
            xy * inner.x + yy * inner.y + y,
        )

    def inverse(self) -> "Transform":
        axes = np.linalg.pinv(np.reshape(self[:4], (2, 2)))
        return Transform(*axes.ravel().tolist()) @ shift(-self.x, -self.y)

    def turn(self, vectors: Floats) -> Floats:
        turned: Floats = vectors @ np.array([[self.xx, self.xy], [self.yx, self.yy]])
        return turned

    def apply(self, points: Floats) -> Floats:
        placed: Floats = self.turn(points) + (self.x, self.y)
        return placed

    @property
    def stretch(self) -> float:
        """The most that it lengthens anything by: the larger singular value."""
        xx, xy, yx, yy, _, _ = self
        return (math.hypot(xx + yy, xy - yx) + math.hypot(xx - yy, xy + yx)) / 2


IDENTITY = Transform()


def shift(x: float, y: float) -> Transform:
    return Transform(x=x, y=y)


def mirror(flip_h: bool, flip_v: bool, transpose: bool) -> Transform:
    """A tile is transposed first, then flipped."""
    flip = Transform(xx=-1.0 if flip_h else 1.0, yy=-1.0 if flip_v else 1.0)
    return flip @ Transform(0.0, 1.0, 1.0, 0.0) if transpose else flip


def is_control(node: Node) -> bool:
    return not _NODE_2D.fullmatch(node.type) and bool(_CONTROL.fullmatch(node.type))


def world_from_node(world_from_parent: Transform, node: Node) -> Transform:
    """A node that has no place in 2D, such as a plain Node, cuts the chain."""
    properties = node.properties
    if is_control(node):
        local = _control_transform(properties)
    elif not _NODE_2D.fullmatch(node.type) and not _holds(properties, "position", "Vector2"):
        return IDENTITY  # With a position, it is taken for a Node2D that an extension defines.
    elif _holds(properties, "transform", "Transform2D"):
        local = Transform(*properties.vector("transform", *IDENTITY))
    else:
        angle = properties.number("rotation", math.radians(properties.number("rotation_degrees")))
        turn = _turn(angle, properties.vector("scale", 1, 1), properties.number("skew"))
        local = shift(*properties.vector("position", 0, 0)) @ turn
    return local if properties.flag("top_level") else world_from_parent @ local


def _holds(properties: Properties, key: str, kind: str) -> bool:
    return key in properties and getattr(properties[key].raw, "name", "") == kind


def _control_transform(properties: Properties) -> Transform:
    """Godot 3 and 4 have different names for everything here."""
    left = properties.number("offset_left", properties.number("margin_left"))
    top = properties.number("offset_top", properties.number("margin_top"))
    angle = properties.number("rotation", math.radians(properties.number("rect_rotation")))
    scale = properties.vector("scale", *properties.vector("rect_scale", 1, 1))
    x, y = properties.vector("pivot_offset", *properties.vector("rect_pivot_offset", 0, 0))
    return shift(left + x, top + y) @ _turn(angle, scale, 0.0) @ shift(-x, -y)


def _turn(angle: float, scale: tuple[float, ...], skew: float) -> Transform:
    wide, tall = scale
    leaning = angle + skew
    return Transform(
        wide * math.cos(angle), wide * math.sin(angle), -tall * math.sin(leaning), tall * math.cos(leaning)
    )
