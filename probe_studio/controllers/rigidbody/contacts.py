"""What one step of Box2D gives back."""

from typing import NamedTuple

from probe_studio.controllers.rigidbody.pieces import Piece
from probe_studio.scene.vector import ORIGIN, Vec2


class SolvedContact(NamedTuple):
    piece: Piece
    point: Vec2
    normal: Vec2  # The normal points towards the body.
    depth: float  # How far the two skins overlap.
    ignored: bool  # A one-way collider lets the body through.
    push: float = 0.0  # The speed that it gave the body along the normal.
    drag: Vec2 = ORIGIN  # The velocity that its friction gave the body.


class Impulse(NamedTuple):
    """What Box2D keeps of a contact point, to warm start its next step."""

    key: tuple[int, ...]  # The piece, the part of the body, and Box2D's own id of the point.
    normal: float
    tangent: float


class StepResult(NamedTuple):
    position: Vec2
    velocity: Vec2
    impulses: tuple[Impulse, ...]
    contacts: tuple[SolvedContact, ...]  # An untraced step has none.
