"""What a controller found, as data: metres, seconds and degrees. `wording.py` has the words for each fact."""

from typing import Literal, NamedTuple

from probe_studio.scene.model import Collider
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.steps import Fact

_UPRIGHT = 89.0  # Degrees.

ContactKind = Literal["floor", "wall", "ceiling"]
SlideOutcome = Literal[
    "arrives",
    "slides",
    "dead-end",
    "rests",
    "no-slide",
    "stops",
    "falls",
    "full-speed",
    "retries",
    "stops-rising",
    "pressed",
]


# The facts of a ride on a platform.


class Ride(Fact):
    collider: Collider
    platform_moved: Vec2  # How far the platform went in this frame, where the body is.


class Carried(Ride):
    body_moved: Vec2
    blocked_by: Collider | None


class MovedWithNoVelocity(Ride):
    """The platform's motion does not carry."""


class FrictionFallsShort(Ride):
    """A rigid body's script takes back, in each step, the speed that friction gave it."""

    body_moved: Vec2
    settings = ("rides_platforms",)


class LayerNotRidden(Ride):
    floor_layers: int
    settings = ("platform_floor_layers",)


class LeftPlatform(Fact):
    collider: Collider
    kept: Vec2  # What is added to the body's velocity.
    settings = ("platform_on_leave",)


class PressedByCeiling(Fact):
    collider: Collider
    speed: float  # The body's, downwards.


# The facts of a rigid body's contacts.


class StoppedBySide(Fact):
    collider: Collider
    top: float | None  # The height of its top above the soles, if that is near enough to matter.
    skins: float  # The clearance that the two skins need.
    is_whole: bool  # The top is the collider's, and not just that of one face.


class HeldByFriction(Fact):
    collider: Collider
    against_gravity: bool  # Otherwise friction stops a climb.
    settings = ("friction",)


class ThrownByCorner(Fact):
    collider: Collider
    tilt: float
    speed: float


class SlidesDownSlope(Fact):
    collider: Collider
    tilt: float
    friction: float
    settings = ("friction",)


# The facts of the stages of Godot's `move_and_slide`.


class Surface(NamedTuple):
    """A contact's tilt, with the floor_max_angle that it was tested against."""

    collider: Collider
    tilt: float
    max_angle: float
    limit: float  # The same with Godot's allowance.

    @property
    def is_floor(self) -> bool:
        return self.tilt <= self.limit


class Recovered(Fact):
    collider: Collider
    depth: float  # The depth is 0 if the collider is only within the margin.
    pushed: float


class SlideHit(Fact):
    surface: Surface
    taken_for: ContactKind
    moved: float
    outcome: SlideOutcome
    setting: str | None  # The switch that decided the outcome.

    @property
    def settings(self) -> tuple[str, ...]:
        return (self.setting,) if self.setting else ()


class SlideMissed(Fact):
    moved: float


class FollowsSlope(Fact):
    settings = ("floor_constant_speed",)


class RecoveryUndone(Fact):
    pass


class SlidesSpent(Fact):
    max_slides: int
    settings = ("max_slides",)


class SnapHit(Fact):
    surface: Surface
    taken_for: ContactKind
    drop: float


class SnapMissed(Fact):
    reach: float  # The longer of floor_snap_length and safe_margin, here and below.


# The facts that decide Godot's `is_on_floor()`.


class OnFloor(Fact):
    surface: Surface
    by_snap: bool
    settings = ("floor_max_angle",)


class WallCountsAsFloor(Fact):
    surface: Surface
    settings = ("floor_block_on_wall",)


class OnWall(Fact):
    surface: Surface
    lip: float  # The wall's height above the floor in front of it, if it is low, and otherwise 0.

    @property
    def settings(self) -> tuple[str, ...]:
        """No angle that a game would set makes a floor of an upright wall."""
        return ("floor_max_angle",) if self.surface.tilt < _UPRIGHT else ()


class OnCeiling(Fact):
    collider: Collider


class SnapSkipped(Fact):
    rising: bool  # Otherwise the frame began off the floor.


class NothingBelow(Fact):
    pass


class SolesInside(Fact):
    collider: Collider
    depth: float


class SteepBelow(Fact):
    surface: Surface
    gap: float  # The gap is 0 within the margin.
    reach: float


class FloorBelow(Fact):
    gap: float
    reach: float


class SnapFellShort(FloorBelow):
    length: float
    settings = ("floor_snap_length",)


class SnapFoundNoFloor(FloorBelow):
    """The floor was within the snap's reach."""

    touched: bool  # The snap took some other contact.
