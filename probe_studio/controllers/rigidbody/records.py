"""What one step of Box2D is given, and what it gives back."""

from typing import TYPE_CHECKING, NamedTuple

from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import ORIGIN, Vec2

if TYPE_CHECKING:  # Importing the pieces would load shapely.
    from probe_studio.controllers.rigidbody.pieces import Piece


class SolvedContact(NamedTuple):
    piece: "Piece"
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


class Start(NamedTuple):
    """All that a Box2D world is built from, beside the level."""

    capsule: Capsule
    dt: float
    friction: float
    low: Vec2  # The world has what the body can meet while its soles are in the box with these corners.
    high: Vec2
    impulses: tuple[Impulse, ...]


class Move(NamedTuple):
    """In one step, the platforms go from their poses at `since` to those at `time`."""

    velocity: Vec2
    gravity: float
    since: float
    time: float


class History(NamedTuple):
    """The steps that a world has taken. Each frame adds one link, and shares the rest."""

    length: int
    last: Move
    start: Start
    before: "History | None"

    @property
    def moves(self) -> list[Move]:
        return [*(self.before.moves if self.before else ()), self.last]


class StepResult(NamedTuple):
    position: Vec2
    velocity: Vec2
    history: History
    platform: int | None  # The index of the moving collider that the feet were on.
    contacts: tuple[SolvedContact, ...]  # An untraced step has none.
