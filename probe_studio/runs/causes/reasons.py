"""The facts that an explainer works out from a frame. A controller's own are in `tracing/facts.py`.

A field named `words` is quoted from the trace, as a user's code may have written it. Nothing reads it.
"""

from typing import ClassVar, NamedTuple

from probe_studio.runs.terrain.lips import Lip
from probe_studio.scene.model import Collider
from probe_studio.tracing.facts import Fact


class Unknown(Fact):
    pass


class Unrepeatable(Fact):
    """The same start and inputs did not give the event again."""


class Quoted(Fact):
    """A probe's reason, or the text of a stage that has no facts."""

    words: str


class KnownDefect(Quoted):
    pass


# Why the flag was lost, or was wrong.


class Descent(NamedTuple):
    """The face beneath the body falls away by `drop` in each frame."""

    speed: float
    tilt: float
    drop: float


class BeyondSnap(Fact):
    gap: float
    length: float
    collider: Collider
    descent: Descent | None
    settings = ("floor_snap_length",)


class BeyondReach(Fact):
    gap: float
    reach: float
    descent: Descent | None
    settings: ClassVar[tuple[str, ...]] = ("reach",)


class Unclamped(BeyondReach):
    settings = ("clamping", "reach")


class Ballistic(BeyondReach):
    """Only gravity brings a rigid body down."""

    upward_speed: float


class SlidIntoAir(Fact):
    height: float


class ProbeVerdict(Fact):
    grounded: bool
    gap: float  # The gap is infinite with nothing below.


# Why the body stopped or hung.


class StoppedByLip(Fact):
    lip: Lip


class CaughtBySeam(Fact):
    seam: Lip


class SlowedNearSeam(Fact):
    seam: Lip
    progress: float


class SlidesSpentOnFloor(Fact):
    settings = ("max_slides",)


class PressedIn(Fact):
    friction: float
    settings = ("friction",)


class BetweenOneWays(Fact):
    first: Collider
    second: Collider


class Wedged(Fact):
    pass


# Why the body slid, jolted or climbed.


class NoStopOnSlope(Fact):
    tilt: float
    settings = ("floor_stop_on_slope",)


class Coasts(Fact):
    speed: float
    friction: float
    settings = ("friction",)


class AtSeam(Fact):
    seam: Lip


class MovedByStep(Fact):
    axis: int
    offset: float
    words: str  # The step's title.


class OverSlopeLimit(Fact):
    collider: Collider
    tilt: float


# Why the body was inside the level, or fell out of it.


class StartsInside(Fact):
    collider: Collider


class StaysInside(Fact):
    collider: Collider
    depth: float


class MovedInside(Fact):
    collider: Collider
    depth: float
    words: str  # The step's title.


class ClampedInside(Fact):
    collider: Collider
    depth: float
    claimed: float  # The probe's distance to the ground.
    gap: float


class FellPast(Fact):
    collider: Collider | None
    through: bool = False
