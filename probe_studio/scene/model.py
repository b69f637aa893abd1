"""The scene: colliders, a capsule and how to look at them. Immutable, and valid once built.

Every `extra` holds the keys of the file that this version does not know, so that saving keeps them.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress, count
from operator import attrgetter, is_not
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.errors import SceneError
from probe_studio.common.files import one_line
from probe_studio.common.words import counted
from probe_studio.scene.body import BODY_SHAPES, Capsule
from probe_studio.scene.ground_check import GroundCheck
from probe_studio.scene.limits import MAX_COORDINATE, MAX_SECONDS, MAX_SEGMENTS, check_range, checked_point
from probe_studio.scene.motion import Motion, MovableBody, Pose
from probe_studio.scene.player import Held, Player
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.vector import ANGLE_SLOP, ORIGIN, Pair, Vec2, tilt

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
GroundState = Literal["ground", "ledge", "wedged", "steep", "air"]

DEFAULT_PROBE = "near-far"
GAME_CONTROLLER = "game"  # The user's own game, where a controller is named.
DEFAULT_STAND_ANGLE = 80.0
# A cast that starts inside a collider skips it under the first rule, and hits it under the second.
CAST_RULES = ("3d", "2d")
ANY_EVENT = "any"  # In a check's `never`, this stands for every kind, and for those of later releases too.
PENDING_PARTS = ("controller_settings", "probe_settings", "player", "capsule", "ground_check", "level")
_LONGEST_QUOTED = 60  # Characters.
_QUADRANT = re.compile(r" quadrant \(-?\d+, -?\d+\)( #\d+)?$")  # Godot's editor shows no such thing.


@dataclass(frozen=True, eq=False)
class Collider:
    """An open polyline with two sides or, when `closed`, a solid polygon of either winding.

    `points` may be given as any sequence of pairs; it is kept as a read-only (n, 2) array.
    """

    name: str
    points: Floats
    closed: bool = False
    stand_angle: float = DEFAULT_STAND_ANGLE
    slope_limit: float = DEFAULT_STAND_ANGLE
    one_way: bool = False
    hidden: bool = False  # Hiding and locking concern the editor only: casts still hit the collider.
    locked: bool = False
    extra: dict[str, Any] = field(default_factory=dict)
    imported: bool = False  # Importing again replaces the collider.
    layer: str = ""  # The name of its layer in the game.
    motion: Motion | None = None  # `points` is the collider before its motion is applied.
    may_move: MovableBody | None = None  # Without a motion too, only the game knows where it goes.
    one_way_margin: float = 0.0  # How deep Godot's body may be in it and yet land. 0 is Godot's own 1 px.
    # Unity's platform effector, for the rigid body. Its up is `effector_angle` anticlockwise of the world's.
    effector_angle: float = 0.0
    surface_arc: float = 180.0  # A one-way collider holds only where the normal is in this arc about that up.
    side_arc: float = 0.0  # There is no friction in this arc about its left and its right.
    tag: str = ""  # Its tag in the game.
    endless: bool = False  # It stands for a wall or a ceiling that has no end, so its top is no ground.
    reacts: bool = False  # In the game it is a spring or a belt, or its script sends the player elsewhere.

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", _checked_points(self.points, self.closed))
        check_range("stand_angle", self.stand_angle, 0, 180, "degrees")
        check_range("slope_limit", self.slope_limit, 0, 180, "degrees")
        check_range("one_way_margin", self.one_way_margin, 0, MAX_COORDINATE, "m")
        check_range("effector_angle", self.effector_angle, -360, 360, "degrees")
        check_range("surface_arc", self.surface_arc, 0, 360, "degrees")
        check_range("side_arc", self.side_arc, 0, 180, "degrees")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Collider):
            return NotImplemented
        same_points = self.points is other.points or np.array_equal(self.points, other.points)
        return same_points and self.settings() == other.settings()

    def __hash__(self) -> int:
        return hash((self.name, len(self.points)))

    @property
    def quoted(self) -> str:
        """The name as a sentence shows it: on one line, and never so long that it hides the rest."""
        name = _QUADRANT.sub("", self.name)
        name = one_line(name if len(name) <= _LONGEST_QUOTED else f"{name[:24]}…{name[-35:]}")
        return f"'{name}'" if name.strip() else "an unnamed collider"

    def with_points(self, points: Floats) -> "Collider":
        return replace(self, points=points)

    def with_settings(self, **settings: Any) -> "Collider":
        """If the fields already have these values, it is this very collider."""
        return self if settings.items() <= vars(self).items() else replace(self, **settings)

    def settings(self) -> dict[str, Any]:
        """Every field but the points."""
        return {name: value for name, value in vars(self).items() if name != "points"}

    @property
    def segment_count(self) -> int:
        return len(self.points) - (not self.closed)

    def vertex(self, index: int) -> Vec2:
        """The vertex at `index`, which wraps round, so that segment i is `vertex(i)` to `vertex(i + 1)`."""
        return Vec2(*self.points[index % len(self.points)].tolist())

    @property
    def middle(self) -> Vec2:
        """The middle of its box, before any motion."""
        return _middle_of(self.points.tobytes())

    @property
    def pivot(self) -> Vec2:
        """What the collider turns about."""
        return (self.motion and self.motion.pivot) or self.middle

    def pose_at(self, time: float) -> Pose:
        motion = self.motion
        return motion.pose_at(time, self.pivot if motion.turns else (0.0, 0.0)) if motion else Pose()

    def points_at(self, time: float) -> Floats:
        return self.pose_at(time).apply_to_all(self.points) if self.motion else self.points

    def displacement(self, point: Pair, start: float, end: float) -> Vec2:
        """How far the bit of the collider that is at `point` at time `start` has moved by time `end`."""
        if (motion := self.motion) and not motion.turns:
            (_, x0, y0, _), (_, x1, y1, _) = motion.key_at(start), motion.key_at(end)
            return Vec2(x1 - x0, y1 - y0)
        return self.pose_at(start).inverse.then(self.pose_at(end)).apply(point) - point

    def velocity_at(self, point: Pair, time: float, dt: float) -> Vec2:
        """What an engine reports: the change since one frame before, or none if the body does not carry."""
        if not (self.motion and self.motion.carries):
            return ORIGIN
        return self.displacement(point, time, time - dt) * (-1 / dt) + ORIGIN

    def has_restarted(self, time: float, dt: float) -> bool:
        """A motion that ends elsewhere than it began jumps back, and passes nothing on the way."""
        if not (motion := self.motion) or motion.is_closed:
            return False
        return motion.key_at(time).seconds < motion.key_at(time - dt).seconds

    def is_driven(self, time: float, dt: float) -> bool:
        """Does it come to its pose at `time` by a velocity, as a kinematic body does?"""
        return bool(self.motion and self.motion.carries) and not self.has_restarted(time, dt)

    def can_stand_on(self, normal: Pair) -> bool:
        """The angle filter: is a face of this collider with that normal ground, or a wall?"""
        return tilt(normal) <= self.stand_angle + ANGLE_SLOP

    def is_in_surface_arc(self, normal: Pair) -> bool:
        return self._from_effectors_up(normal) <= self.surface_arc / 2 + ANGLE_SLOP

    def is_slick_at(self, normal: Pair) -> bool:
        return abs(self._from_effectors_up(normal) - 90) < self.side_arc / 2

    def _from_effectors_up(self, normal: Pair) -> float:
        x, y = normal
        return abs(math.remainder(math.degrees(math.atan2(-x, y)) - self.effector_angle, 360))


@dataclass(frozen=True)
class Check:
    """A pose, and what a probe is expected to say there. `schema.py` lists what can be expected."""

    at: Vec2
    expect: dict[str, Any] = field(default_factory=dict, hash=False)
    name: str = ""
    probe: str = ""  # Without one, the scene's probe runs.
    reach: float | None = None  # Without one, the probe keeps its own.
    tolerance: float = 2e-3  # Metres.
    extra: dict[str, Any] = field(default_factory=dict, hash=False)
    inputs: tuple[Held, ...] = ()  # A check with inputs is a run that starts at the pose.
    controller: str = ""  # Without one, a run has the scene's controller.
    clearance: float | None = None  # From the body to the level, when the pose was pinned.
    time: float = 0.0  # Seconds into the platforms' motion.

    def __post_init__(self) -> None:
        object.__setattr__(self, "at", checked_point(self.at, "at"))
        check_range("reach", self.reach or 0.0, 0, MAX_COORDINATE, "m")
        check_range("time", self.time, 0, MAX_SECONDS, "s")
        check_range("tolerance", self.tolerance, 0, MAX_COORDINATE, "m")


@dataclass(frozen=True)
class Acceptance:
    """A finding of an audit that the user has chosen to live with."""

    kind: str
    along: tuple[Vec2, ...]  # The line of the soles, wherever the fault showed.
    amount: float = 0.0  # In the finding's unit.
    probe: str = ""  # Without a probe, the acceptance holds for any.
    step: float = 0.01  # The audit's step says how well the ends of the line are known.
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not self.along:
            raise SceneError("along has no points, but needs at least 1")
        object.__setattr__(self, "along", tuple(checked_point(each, "along") for each in self.along))
        check_range("amount", self.amount, 0, MAX_COORDINATE)
        check_range("step", self.step, 0, MAX_COORDINATE)


@dataclass(frozen=True)
class PendingFix:
    """A change that an imported scene has, and that its game lacks. `pending.py` works with these."""

    of: str  # One of PENDING_PARTS.
    text: str = ""  # What to do in the game.
    line: str = ""  # What to paste there.
    owner: str = ""  # The controller or the probe whose setting it is.
    setting: str = ""
    # None stands for the setting's default. A fix of the ground check has several settings in each, by name.
    was: Any = field(default=None, hash=False)
    value: Any = field(default=None, hash=False)
    before: tuple[Collider, ...] = ()  # A change to the level replaced these colliders with `after`.
    after: tuple[Collider, ...] = ()
    may_be_correction: bool = False  # An older format did not say whether it was applied or typed.
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.of == "level":
            return
        values = self.was, self.value
        if self.of == "ground_check":
            if not (all(isinstance(each, dict) for each in values) and self.was.keys() == self.value.keys()):
                raise SceneError("a fix of ground_check needs the same settings in was and in value")
            return
        if self.of == "capsule":
            is_sound = self.setting == "shape" and all(each in BODY_SHAPES for each in values)
        else:
            is_sound = self.value is not None and not any(isinstance(each, str | dict) for each in values)
        if self.of == "player":
            is_sound &= self.was is not None and self.setting in vars(Player()).keys() - {"extra"}
        if not (is_sound and self.setting):
            raise SceneError(
                f"{self.of} has no setting {self.setting!r} that could go from {self.was} to {self.value}"
            )


@dataclass(frozen=True)
class Scene:
    colliders: tuple[Collider, ...] = ()
    capsule: Capsule = field(default_factory=Capsule)
    name: str = ""
    note: str = ""
    probe: str = DEFAULT_PROBE
    probe_settings: dict[str, dict[str, float]] = field(default_factory=dict, hash=False)
    units: Units = METRES
    view: tuple[Vec2, Vec2] | None = None  # Opposite corners of what to show on opening.
    slider: str = ""  # The name of a collider that a slider beside the note turns.
    checks: tuple[Check, ...] = ()
    player: Player = field(default_factory=Player)
    source: dict[str, Any] = field(default_factory=dict, hash=False)  # The level that it was imported from.
    extra: dict[str, Any] = field(default_factory=dict, hash=False)
    controller: str = ""  # Without one, the probe's usual controller runs.
    controller_settings: dict[str, dict[str, float]] = field(default_factory=dict, hash=False)
    casts: str = "3d"  # One of CAST_RULES.
    strict_ledges: bool = False  # Round feet that a ledge holds up must be called grounded.
    accepted: tuple[Acceptance, ...] = ()
    pending: tuple[PendingFix, ...] = ()
    ground_check: GroundCheck = field(default_factory=GroundCheck)  # The probe of that name goes by this.

    def __post_init__(self) -> None:
        if self.casts not in CAST_RULES:
            raise SceneError(f"casts is {self.casts!r}, but must be one of {', '.join(CAST_RULES)}")
        object.__setattr__(self, "colliders", tuple(self.colliders))
        object.__setattr__(self, "checks", tuple(self.checks))
        object.__setattr__(self, "accepted", tuple(self.accepted))


def with_angles(colliders: Iterable[Collider], **angles: float) -> tuple[Collider, ...]:
    """The colliders with this stand angle or slope limit, or both."""
    return tuple(each.with_settings(**angles) for each in colliders)


def common_settings(colliders: Sequence[Collider], *names: str) -> dict[str, Any]:
    """These settings, two or more, by name, each only if all the colliders have the same."""
    columns = zip(*set(map(attrgetter(*names), colliders)), strict=True)  # One pass over the colliders.
    return {name: values[0] for name, values in zip(names, columns, strict=False) if len(set(values)) == 1}


@memoize_by_identity
def common_angles(colliders: tuple[Collider, ...]) -> Mapping[str, float]:
    return common_settings(colliders, "stand_angle", "slope_limit")


def changed_indices(first: tuple[Collider, ...], second: tuple[Collider, ...]) -> list[int]:
    """The indices at which the two tuples hold different objects. An edit reuses the unchanged ones."""
    return list(compress(count(), map(is_not, first, second)))


def shared_ends(first: tuple[Collider, ...], second: tuple[Collider, ...]) -> tuple[int, int]:
    """How many colliders the two tuples have in common at their start, and then at their end."""

    def shared(one: tuple[Collider, ...], other: tuple[Collider, ...]) -> int:
        return next(compress(count(), map(is_not, one, other)), min(len(one), len(other)))

    head = shared(first, second)
    return head, shared(first[head:][::-1], second[head:][::-1])


# No cast and no frame depends on these fields of a scene.
PRESENTATION_FIELDS = ("name", "note", "view", "slider", "checks", "accepted", "pending", "source", "extra")


def count_segments(colliders: Iterable[Collider]) -> int:
    return sum(collider.segment_count for collider in colliders)


def check_segment_count(count: int) -> None:
    if count > MAX_SEGMENTS:
        raise SceneError(f"there are {count:,} segments; the limit is {MAX_SEGMENTS:,}")


def _checked_points(given: Floats, closed: bool) -> Floats:
    frozen = isinstance(given, np.ndarray) and given.base is None and not given.flags.writeable
    try:
        points = given if frozen and given.dtype == np.float64 else np.array(given, np.float64, order="C")
    except (TypeError, ValueError):
        raise SceneError("points must be (x, y) pairs of numbers") from None
    if points.size and points.shape[1:] != (2,):
        raise SceneError("points must be (x, y) pairs of numbers")
    if len(points) < (3 if closed else 2):
        needed = "a closed shape needs at least 3" if closed else "a line needs at least 2"
        raise SceneError(f"points has {counted(len(points), 'point')}, but {needed}")
    if not np.abs(points).max() <= MAX_COORDINATE:
        index = int(np.argmin((np.abs(points) <= MAX_COORDINATE).all(axis=1)))
        checked_point(points[index].tolist(), f"points[{index}]")
    if points[0].tolist() == points[1].tolist() and (points == points[0]).all():
        raise SceneError("points are all the same point, so there is no face")
    points.flags.writeable = False
    return points


@lru_cache(256)
def _middle_of(packed: bytes) -> Vec2:
    """Each pose of a turning collider asks for the middle of its box."""
    points = np.frombuffer(packed).reshape(-1, 2)
    return Vec2(*((points.min(axis=0) + points.max(axis=0)) / 2).tolist())
