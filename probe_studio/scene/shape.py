"""The one kind of shape that is cast, and the parts that a body is made of."""

from typing import NamedTuple

from probe_studio.scene.vector import ORIGIN, Pair, Vec2, new_tuple

# Metres. Sharp corners would catch on each seam of a floor or a wall that a box is flush with.
CORNER_RADIUS = 1e-6


class Shape(NamedTuple):
    """An upright box, the core, that is grown by a radius: a point, circle, capsule and box in one."""

    half: Vec2  # Half the width and the height of the core.
    radius: float

    @property
    def extent(self) -> Vec2:
        """Half the width and the height of the whole shape."""
        return self.half + (self.radius, self.radius)

    @property
    def kind(self) -> str:
        return "box" if all(self.half) else "capsule" if any(self.half) else "sphere"

    def is_near(self, offset: Pair, margin: float) -> bool:
        """Is the point at `offset` from its centre inside it, or within `margin` of its outline?"""
        outside = (max(abs(each) - half, 0.0) for each, half in zip(offset, self.half, strict=True))
        return Vec2(*outside).length <= self.radius + margin

    def shrunk(self, by: float) -> "Shape":
        """The shape whose outline lies that much further in. What the radius cannot give, the core does."""
        if by <= self.radius:
            return Shape(self.half, self.radius - by)
        return Shape(Vec2(*(max(each - by + self.radius, 0.0) for each in self.half)), 0.0)


class Part(NamedTuple):
    shape: Shape
    lift: float  # The height of its centre above the soles.


POINT = Shape(ORIGIN, 0.0)


def circle(radius: float) -> Shape:
    return new_tuple(Shape, (ORIGIN, radius))


def box(size: Pair) -> Shape:
    return Shape(Vec2(*size) * 0.5, 0.0)


def rounded_box(size: Pair, radius: float = CORNER_RADIUS) -> Shape:
    """With the largest radius that fits, it is a capsule."""
    width, height = size
    radius = min(radius, width / 2, height / 2)
    return Shape(Vec2(width / 2 - radius, height / 2 - radius), radius)
