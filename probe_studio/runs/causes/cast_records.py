"""The casts that some code made in one frame, as plain data. A trace, a log or an engine may give them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.shape import Shape
from probe_studio.scene.vector import DOWN, UP, Vec2
from probe_studio.tracing.steps import Cast, Overlap, Step, flatten


class CastRecord(NamedTuple):
    """World metres, with y up. An overlap test is a cast of no length."""

    origin: Vec2
    shape: Shape
    direction: Vec2  # Unit length.
    length: float
    hit: Hit | None  # As the code was told. Its collider need not be one of the level's.
    label: str = ""
    step: int | None = None  # Its place among the frame's flattened steps.

    @property
    def is_ray(self) -> bool:
        return not any(self.shape.extent)

    @property
    def is_overlap(self) -> bool:
        return self.length == 0 and not self.is_ray


class CastFrame(NamedTuple):
    """All that a diagnosis reads. The casts may have been made anywhere along the frame's move."""

    casts: tuple[CastRecord, ...]
    body: Capsule  # Where the frame began.
    end: Vec2  # The soles, where it ended.
    geometry: Geometry
    is_floor: Callable[[Vec2, Collider], bool]  # Given a normal, says whether this character can stand there.
    grounded: bool  # The flag that the code ended with.
    move: int = 0  # The key that was held, as in `Input`.
    rise: float = 0.0  # How far its velocity or its jump would have lifted it, if that is known.
    slop: float = ROUNDING  # Positions may be out by this much.

    @property
    def motion(self) -> Vec2:
        return self.end - self.body.position


def records_in(steps: Sequence[Step], geometry: Geometry, first: int = 0) -> Iterator[CastRecord]:
    """`first` is the place of the first step. The casts inside a built-in move are not the code's own."""
    for index, (step, _) in enumerate(flatten(steps), first):
        if isinstance(step, Cast) and step.role not in ("sweep", "clamp"):
            hit = step.hits[0] if step.hits else None
            yield CastRecord(step.origin, step.shape, step.direction, step.limit, hit, step.label, index)
        elif isinstance(step, Overlap):
            hit = touch_of(geometry, step.shape, step.centre, step.colliders) if step.colliders else None
            yield CastRecord(step.centre, step.shape, DOWN, 0.0, hit, step.label, index)


def touch_of(geometry: Geometry, shape: Shape, centre: Vec2, colliders: Sequence[Collider]) -> Hit:
    """The most level face of those colliders that reaches into a shape."""
    faces = [each for each in geometry.contacts(shape, centre) if each.face.collider in colliders]
    if not faces:
        return Hit(centre, UP, 0.0, colliders[0])
    contact = max(faces, key=lambda each: each.face.normal.y)
    return Hit(contact.point, contact.face.normal, 0.0, contact.face.collider)
