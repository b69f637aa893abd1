"""The character's body: a stack of spheres, a true capsule or a box."""

import math
from dataclasses import InitVar, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from probe_studio.common.errors import SceneError
from probe_studio.scene.limits import (
    MAX_COORDINATE,
    MAX_RADIUS,
    MAX_SPHERES,
    MIN_RADIUS,
    check_range,
    checked_point,
)
from probe_studio.scene.shape import Part, Shape, circle, rounded_box
from probe_studio.scene.vector import ORIGIN, Pair, Vec2, new_tuple

BODY_SHAPES = ("spheres", "capsule", "box")
_FEET_SLOP = 1e-6  # Metres.
_DECIMALS = 15  # Rounding to these saves three radii of 0.1 as 0.3.
# Radii. A capsule's upper part begins this far above its soles, so that only the feet touch the ground. The
# notch that this leaves in its side is under a ten-millionth of a radius deep.
_ANKLE = 5e-4


class _Form(NamedTuple):
    """The fields of a body that depend on each other."""

    shape: str
    size: Vec2 | None
    radius: float
    spheres: tuple[float, ...]

    @property
    def width(self) -> float:
        return self.size.x if self.size else 2 * self.radius

    @property
    def height(self) -> float:
        return self.size.y if self.size else max(self.spheres) + self.radius


@dataclass(frozen=True)
class Capsule:
    """A body, with `position` at the middle of its soles.

    A stack has `spheres` of one radius at heights above the soles: by default, at one, two and three radii.
    A capsule or a box has a `size`, and its `radius` and `spheres` are those of the largest circles that fit
    in its two ends. So for any shape, `feet` lies one radius above the soles.

    `dataclasses.replace` may change any of these, and the others follow.
    """

    position: Vec2 = ORIGIN
    radius: float = 0.5
    spheres: tuple[float, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict, hash=False)
    shape: str = "spheres"
    size: Vec2 | None = None
    # `replace` passes this on from the old body, which is the only way to tell which fields it changed.
    _replaces: InitVar[_Form | None] = field(default=None, kw_only=True)

    def __post_init__(self, _replaces: _Form | None) -> None:
        given = _Form(self.shape, self.size, self.radius, self.spheres)
        shape, size, radius, spheres = _reconciled(_replaces, given) if _replaces else given
        size = _checked_size(shape, size)
        if size:
            radius = min(size) / 2
            spheres = tuple(sorted({radius, size.y - radius}))
        check_range("radius", radius, MIN_RADIUS, MAX_RADIUS, "m")
        spheres = tuple(map(float, spheres)) or tuple(round(float(radius) * n, _DECIMALS) for n in (1, 2, 3))
        if len(spheres) > MAX_SPHERES:
            raise SceneError(f"spheres has {len(spheres)} offsets; the limit is {MAX_SPHERES}")
        if not all(0 <= offset <= MAX_COORDINATE for offset in spheres):
            raise SceneError("spheres must be heights above the soles: finite, and none negative")
        position = checked_point(self.position, "position")
        form = _Form(shape, size, float(radius), spheres)
        vars(self).update(form._asdict(), position=position, _replaces=form)
        _ = self.parts, self._feet_lift  # Each copy that `at` makes then has them ready.

    @property
    def width(self) -> float:
        return self.size.x if self.size else 2 * self.radius

    @property
    def height(self) -> float:
        return self.size.y if self.size else max(self.spheres) + self.radius

    @property
    def feet(self) -> Vec2:
        """The centre of the lowest part."""
        x, y = self.position
        return new_tuple(Vec2, (x + 0.0, y + self._feet_lift))

    @cached_property
    def _feet_lift(self) -> float:
        return min(self.spheres)

    @property
    def centres(self) -> list[Vec2]:
        """The centres of the spheres, from the feet to the head."""
        return [self.position + (0.0, offset) for offset in sorted(self.spheres)]

    @property
    def feet_touch_soles(self) -> bool:
        return abs(min(self.spheres) - self.radius) <= _FEET_SLOP

    @property
    def is_box(self) -> bool:
        return self.shape == "box"

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The body's shapes, from the feet to the head. Everything that moves or judges it goes by these."""
        return _parts(self.shape, self.radius, self.spheres, self.size)

    @property
    def hull(self) -> Part:
        """The smallest single shape that holds the body. Only a stack of spheres does not fill it."""
        low, high = min(self.spheres), max(self.spheres)
        if self.is_box:
            return Part(rounded_box((self.width, self.height)), self.height / 2)
        return Part(Shape(Vec2(0.0, (high - low) / 2), self.radius), (low + high) / 2)

    @property
    def corners(self) -> tuple[Vec2, Vec2]:
        """The bottom left and the top right of its bounds."""
        shape, lift = self.hull
        return self.position + (0.0, lift) - shape.extent, self.position + (0.0, lift) + shape.extent

    def at(self, position: Pair) -> "Capsule":
        """Like `replace`, without checking the other fields again: an audit does this for every pose."""
        moved = object.__new__(type(self))
        fields = vars(self).copy()
        fields["position"] = checked_point(position, "position")
        object.__setattr__(moved, "__dict__", fields)
        return moved

    def resized(self, radius: float) -> "Capsule":
        """The same proportions at another radius, with the soles where they were."""
        return self if radius == self.radius else replace(self, radius=radius)

    def reshaped(self, shape: str, width: float, height: float) -> "Capsule":
        """A stack that this makes has as many spheres as it had, and three if it was no stack."""
        if shape != "spheres":
            return replace(self, shape=shape, size=Vec2(width, height))
        count = len(self.spheres) if self.shape == shape and self.spheres[1:] else 3
        return replace(self, **_stack(width, height, count)._asdict())


def _reconciled(old: _Form, new: _Form) -> _Form:
    """`new` is `old` with some fields replaced. The fields that were not replaced follow those that were."""
    size = None if new.size is None else tuple(new.size)
    has_new_size, has_new_radius = size != old.size, new.radius != old.radius
    if new.shape == "spheres":
        if has_new_size and size is not None:
            return new  # A stack has no size, which the constructor says.
        if new.spheres is not old.spheres:
            return new._replace(size=None)
        form = old if old.shape == "spheres" else _stack(old.width, old.height, 3)
    else:
        checked = _checked_size(new.shape, new.size if has_new_size else (old.width, old.height))
        assert checked
        if tuple(new.spheres) not in ((), old.spheres):
            raise SceneError(f"a {new.shape} has no spheres to set; change its size instead")
        if has_new_size and has_new_radius and new.radius != min(checked) / 2:
            raise SceneError(f"a {new.shape}'s radius is half its shorter side, so give a size or a radius")
        form = _Form(new.shape, checked, min(checked) / 2, ())
    return _scaled(form, new.radius) if has_new_radius and new.radius != form.radius else form


def _scaled(form: _Form, radius: float) -> _Form:
    check_range("radius", radius, MIN_RADIUS, MAX_RADIUS, "m")

    def scaled(lengths: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(round(each / form.radius * radius, _DECIMALS) for each in lengths)

    return _Form(form.shape, form.size and Vec2(*scaled(form.size)), radius, scaled(form.spheres))


def _stack(width: float, height: float, count: int) -> _Form:
    """Evenly spaced spheres that fill the size. A body as tall as it is wide has just one."""
    _checked_size("capsule", (width, height))
    count = 1 if height == width else count
    rise = (height - width) / max(count - 1, 1)
    spheres = tuple(round(width / 2 + rise * n, _DECIMALS) for n in range(count))
    return _Form("spheres", None, width / 2, spheres)


def _checked_size(shape: str, size: Pair | None) -> Vec2 | None:
    if shape not in BODY_SHAPES:
        raise SceneError(f"shape is {shape!r}, but must be one of {', '.join(BODY_SHAPES)}")
    if size is None and shape != "spheres":
        raise SceneError(f"size is missing, but a {shape} needs one: [width, height]")
    if size is None:
        return None
    if shape == "spheres":
        raise SceneError('size needs the shape "capsule" or "box"; a stack of spheres has a radius instead')
    if len(size) != 2:
        raise SceneError("size must be [width, height]")
    (width, height), least, most = size, 2 * MIN_RADIUS, 2 * MAX_RADIUS
    given = f"size is {width:g} wide and {height:g} tall"
    if not (least <= width <= most and least <= height <= most):
        raise SceneError(f"{given}, but each must be from {least:g} to {most:g} m")
    if shape == "capsule" and height < width:
        raise SceneError(f"{given}, but a round body cannot be wider than it is tall")
    return Vec2(float(width), float(height))


@lru_cache(8)
def _parts(shape: str, radius: float, spheres: tuple[float, ...], size: Vec2 | None) -> tuple[Part, ...]:
    """The feet are a part of their own, since they alone stand, and alone meet one-way colliders."""
    if size is None:
        return tuple(Part(circle(radius), offset) for offset in sorted(spheres))
    width, height = size
    if shape == "box":
        feet, upper = rounded_box((width, 2 * radius)), rounded_box((width, height - radius))
    else:
        ankle = min(_ANKLE * radius, height - width)
        feet, upper = circle(radius), rounded_box((width, height - ankle), math.inf)
    return (Part(feet, radius), Part(upper, height - upper.extent.y))[: 1 + (height > 2 * radius)]
