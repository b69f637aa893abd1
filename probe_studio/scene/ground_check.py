"""A game's own ground check: the query that gates its jump, and where its script has each number."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from probe_studio.common.errors import SceneError
from probe_studio.scene.body import Capsule
from probe_studio.scene.limits import MAX_RADIUS, check_range
from probe_studio.scene.shape import POINT, Shape, box, circle, rounded_box
from probe_studio.scene.vector import DOWN, Vec2, heading

if TYPE_CHECKING:
    from probe_studio.scene.model import Collider

CHECK_SHAPES = ("ray", "circle", "box", "capsule", "body")
FURTHEST = MAX_RADIUS  # Metres. This stands for a cast with no limit.
ANY_NORMAL = 180.0
CONTACT_GAP = 0.02  # Metres. Colliders this near are in contact: each has Unity's contact offset of 0.01.
EVERY_LAYER = "Everything"
LENGTHS = ("radius", "width", "height", "x", "y", "distance", "spread")
RANGES = {
    **dict.fromkeys(("radius", "width", "height", "distance", "spread"), (0.0, FURTHEST)),
    **dict.fromkeys(("x", "y"), (-FURTHEST, FURTHEST)),
    "direction": (-180.0, 180.0),
    "count": (1, 64),
    "max_angle": (0.0, ANY_NORMAL),
}
SETTINGS = ("shape", *RANGES, "layers", "tag", "own_layer")

Settings = Mapping[str, Any]  # A value for each of SETTINGS, as a probe is given them.


@dataclass(frozen=True)
class Source:
    """Where a game has the value behind one setting. For a number, setting = base + factor * its value."""

    setting: str
    name: str = ""  # The field or the constant, such as "checkRadius" or "Position Y". A literal has none.
    owner: str = ""  # The object or the asset whose Inspector shows it. A value in the script has none.
    file: str = ""
    line: int = 0
    factor: float = 1.0
    base: float = 0.0
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.setting not in SETTINGS:
            raise SceneError(f"setting is {self.setting!r}, but must be one of {', '.join(SETTINGS)}")
        if not (self.factor and math.isfinite(self.factor + self.base)):
            raise SceneError("factor must be finite and not 0, and base finite")

    def in_game(self, setting: float) -> float:
        return float(f"{round((setting - self.base) / self.factor, 9):.6g}") + 0.0

    def from_game(self, value: float) -> float:
        return round(self.base + self.factor * value, 9)


@dataclass(frozen=True)
class GroundCheck:
    """A shape that is cast or, with a distance of 0, overlapped. Lengths are in metres, with y up.

    | In Unity                            | Is                                                       |
    | OverlapCircle, CircleCast           | a circle, with `radius`                                  |
    | OverlapBox, OverlapArea, BoxCast    | a box, with `width` and `height`; a capsule likewise     |
    | Raycast, Linecast, OverlapPoint     | a ray                                                    |
    | A trigger child                     | its collider's shape, with a distance of 0               |
    | Collider2D.Cast, Rigidbody2D.Cast   | the body, which has no size or place of its own          |
    | IsTouching, a collision             | the body with a distance of 0, which means its contacts  |
    """

    shape: str = "circle"
    radius: float = 0.2
    width: float = 0.5
    height: float = 0.1
    x: float = 0.0  # From the middle of the soles to the shape's centre, where the cast starts.
    y: float = 0.0
    distance: float = 0.0
    direction: float = 0.0  # Degrees from straight down, towards +x.
    count: int = 1  # So many copies lie evenly side by side about `x`, and any one of them will do.
    spread: float = 0.0  # Between the centres of the outer two.
    max_angle: float = ANY_NORMAL  # Degrees. A cast or a contact whose normal tilts further is no ground.
    layers: tuple[str, ...] | None = None  # The mask, by name. None is every layer.
    tag: str = ""  # If the script compares a tag, only colliders that have it count.
    own_layer: str = ""  # The layer of the player's collider, unless the script leaves that collider out.
    # The rest says what the game's files have.
    call: str = ""  # Such as "Physics2D.OverlapCircle".
    file: str = ""  # From the project's folder, such as "Assets/Runner.cs".
    line: int = 0
    text: str = ""  # The text of that line.
    sources: tuple[Source, ...] = ()  # A setting has one at most, and none if no single value gives it.
    assumed: tuple[str, ...] = ()  # The settings that the files leave in doubt.
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.shape not in CHECK_SHAPES:
            raise SceneError(f"shape is {self.shape!r}, but must be one of {', '.join(CHECK_SHAPES)}")
        for name, (least, most) in RANGES.items():
            check_range(name, getattr(self, name), least, most)
        if self.count % 1:
            raise SceneError(f"count is {self.count:g}, but must be a whole number")
        layers = None if self.layers is None else tuple(sorted(set(self.layers)))
        vars(self).update(count=int(self.count), layers=layers)

    @property
    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}

    def source_of(self, setting: str) -> Source | None:
        return next((each for each in self.sources if each.setting == setting), None)

    def scaled(self, ratio: float) -> "GroundCheck":
        """The same check in a level that is so many times as large."""
        lengths: dict[str, Any] = {name: min(getattr(self, name) * ratio, FURTHEST) for name in LENGTHS}
        sources = (
            replace(each, factor=each.factor * ratio, base=each.base * ratio)
            if each.setting in LENGTHS
            else each
            for each in self.sources
        )
        return replace(self, **lengths, sources=tuple(sources))


def is_counted(check: Settings, collider: "Collider") -> bool:
    """A collider whose layer or tag is not known, as one that was drawn, is ground."""
    in_mask = check["layers"] is None or not collider.layer or collider.layer in check["layers"]
    return in_mask and (not check["tag"] or collider.tag in ("", check["tag"]))


def shape_of(check: Settings, body: Capsule) -> Shape:
    size = check["width"], check["height"]
    match check["shape"]:
        case "body":
            return body.hull.shape
        case "circle":
            return circle(check["radius"])
        case "box":
            return box(size)
        case "capsule":
            return rounded_box(size, math.inf)
    return POINT


def centres_of(check: Settings, body: Capsule) -> list[Vec2]:
    """Where each copy of the shape starts."""
    if check["shape"] == "body":
        return [body.position + (0.0, body.hull.lift)]
    x, y, last = check["x"], check["y"], check["count"] - 1
    if not last:
        return [body.position + (x, y)]
    return [body.position + (x + check["spread"] / 2 * (2 * n / last - 1), y) for n in range(last + 1)]


def direction_of(check: Settings) -> Vec2:
    return heading(check["direction"] - 90) if check["direction"] else DOWN


def reach_of(check: Settings) -> float:
    """How far below the soles it finds a level floor."""
    fall = max(-direction_of(check).y, 0.0) * float(check["distance"])
    if check["shape"] == "body":
        return fall if check["distance"] else CONTACT_GAP
    half = {"ray": 0.0, "circle": check["radius"]}.get(check["shape"], check["height"] / 2)
    return max(float(fall + half - check["y"]), 0.0)


def layers_in(text: str) -> tuple[str, ...] | None:
    """A mask as it is typed: "Ground + Platforms", or "Everything"."""
    names = tuple(filter(None, map(str.strip, text.replace(",", "+").split("+"))))
    if names == ("Nothing",):
        return ()
    return None if not names or EVERY_LAYER.lower() in map(str.lower, names) else names


def layers_text(layers: tuple[str, ...] | None) -> str:
    return EVERY_LAYER if layers is None else " + ".join(layers) or "Nothing"
