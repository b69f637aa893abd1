"""What an importer fills in: shapes in the level's own units, and an account of everything else."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from probe_studio.common.errors import SceneError, check_limit
from probe_studio.common.files import read_text
from probe_studio.importers.character import Character, ReportedFact
from probe_studio.scene.limits import MAX_COORDINATE, MAX_SEGMENTS
from probe_studio.scene.model import Floats
from probe_studio.scene.motion import Motion, MovableBody
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.vector import Pair, Vec2

FLATNESS = 1e-3  # Metres. No flattened curve strays further than this from the true one.
MOST_WORK = 4 * MAX_SEGMENTS  # Nodes, cells, instances and the like, however few shapes they give.


class Plane(NamedTuple):
    """An upright cut through a 3D level, where the coordinate `axis` ("x" or "z") is `at`."""

    axis: str = "z"
    at: float | None = None  # None leaves the choice to the importer.


class Options(NamedTuple):
    """What the user chose. None leaves the choice to the importer."""

    layers: frozenset[str] | None = None
    pixels_per_metre: float | None = None
    plane: Plane | None = None
    static_only: bool = False
    merge_tiles: bool | None = None
    character: bool = True  # Should the player's character come too?
    player: Path | None = None  # The player's own scene or prefab, for a level that has no player in it.


class Outline(NamedTuple):
    points: Floats
    closed: bool


class Rings(NamedTuple):
    rings: Sequence[Floats]
    solid: bool  # If so, the rings bound one area. If not, each is a line.


class Surface(NamedTuple):
    """What a game says of a collider besides its shape. Each is the field of `Collider` of that name."""

    layer: str = ""
    one_way_margin: float = 0.0  # In the level's units.
    effector_angle: float = 0.0
    surface_arc: float = 180.0
    side_arc: float = 0.0
    may_move: MovableBody | None = None  # This and `motion` are in metres.
    motion: Motion | None = None
    tag: str = ""
    endless: bool = False
    reacts: bool = False


PLAIN = Surface()


class LevelShape(NamedTuple):
    name: str
    rings: tuple[Floats, ...]  # One line or outline; or several outlines, solid by the even-odd rule.
    closed: bool
    one_way: bool
    tiles_of: str  # The layer of a tile, which may be merged with those that it touches. Else empty.
    surface: Surface = PLAIN


class LayerOption(NamedTuple):
    """A layer or a value that the user can take or leave."""

    name: str
    taken: bool
    remark: str


@dataclass
class Level:
    options: Options = field(default_factory=Options)
    progress: Callable[[str], None] = lambda _: None  # Told what is going on. It may raise, to cancel.
    units: Units = METRES
    plane: Plane | None = None  # The one that was used, if the level is 3D.
    plane_range: tuple[float, float] | None = None  # The level's extent along that plane's axis.
    start: Vec2 | None = None  # Where the player starts, if the level says.
    character: Character | None = None
    players: list[Path] = field(default_factory=list)  # Files of the project that could be `options.player`.
    keeps_seams: bool = False  # The character feels the seams between tiles, so by default they stay.
    shapes: list[LevelShape] = field(default_factory=list)
    offers: dict[str, LayerOption] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)  # Names, by why they are not ground.
    unread: dict[str, list[str]] = field(default_factory=dict)  # Names, by why they could not be read.
    missing_scripts: list[str] = field(default_factory=list)  # A node names each, and it is not there.
    names_of_layers: set[str] = field(default_factory=set)
    facts: list[ReportedFact] = field(default_factory=list)  # What the scene took of the character.
    changes: list[str] = field(default_factory=list)  # What importing again did, in sentences.
    scale_guess: str = ""  # The sentence of `assumed` that gives the metre.
    has_tiles: bool = False
    knows_motion: bool = False  # The game was run. Otherwise, a motion is the user's to give.
    _segments: int = 0
    _work: int = 0

    @property
    def flatness(self) -> float:
        """FLATNESS in the level's units."""
        return FLATNESS * self.units.pixels_per_metre

    @property
    def merges_tiles(self) -> bool:
        return not self.keeps_seams if self.options.merge_tiles is None else self.options.merge_tiles

    def read_text(self, path: Path) -> str:
        """A doubt about the file's encoding goes into the report."""
        warnings: list[str] = []
        text = read_text(path, warnings)
        for warning in warnings:
            self.assume(f"In {path.name}, {warning}.")
        return text

    def set_units(self, pixels_per_metre: float, why: str, *, y_down: bool) -> None:
        """Call it first, with the scale to assume and why ("one tile"), or "" if the format fixes it."""
        chosen = self.options.pixels_per_metre
        self.units = Units(pixels_per_metre if chosen is None else chosen, y_down)
        if why and chosen is None:
            self.scale_guess = f"A metre is {pixels_per_metre:g} unit{'s' * (pixels_per_metre != 1)}: {why}."
            self.assume(self.scale_guess)

    def takes(self, *names: str, by_default: bool = True, remark: str = "") -> bool:
        """Offer a layer under its first name, and say if it is wanted. Its other names choose it too."""
        chosen = self.options.layers
        wanted = by_default if chosen is None else any(name in chosen for name in names)
        self.offers.setdefault(names[0], LayerOption(names[0], wanted, remark))
        self.names_of_layers.update(names)
        return wanted

    def add(
        self,
        name: str,
        points: ArrayLike,
        *,
        closed: bool,
        one_way: bool = False,
        tiles_of: str = "",
        surface: Surface = PLAIN,
    ) -> None:
        ring = np.asarray(points, np.float64).reshape(-1, 2)
        self._add(LevelShape(name, (ring,), closed, one_way, tiles_of, surface))

    def add_area(
        self, name: str, rings: Iterable[ArrayLike], *, one_way: bool = False, surface: Surface = PLAIN
    ) -> None:
        """A solid of several outlines, which may be holes in each other."""
        outlines = tuple(np.asarray(ring, np.float64).reshape(-1, 2) for ring in rings)
        self._add(LevelShape(name, outlines, True, one_way, "", surface))

    def movable_body(
        self, path: str, at: Pair, radians: float = 0.0, *, carries: bool = True
    ) -> MovableBody | None:
        """The pose is on the level's own axes. None if that is out of range."""
        origin, degrees = (
            self.units.world_from_game(at),
            math.degrees(-radians if self.units.y_down else radians),
        )
        is_near = origin.length < MAX_COORDINATE
        return MovableBody(path, origin, round(degrees, 4) + 0.0, carries) if is_near else None

    def leave_out(self, why: str, name: str) -> None:
        """Something that was understood, and is not ground: a trigger, say."""
        self.left_out.setdefault(why, []).append(name)

    def cannot_read(self, why: str, name: str) -> None:
        """Something that may be ground, and is missing from the scene."""
        self.unread.setdefault(why, []).append(name)

    def assume(self, sentence: str) -> None:
        if sentence not in self.assumed:
            self.assumed.append(sentence)

    def work(self, count: int = 1, doing: str = "Reading") -> None:
        """Call it for each node, cell or instance, and before expanding many at once."""
        before, self._work = self._work, self._work + count
        check_limit(self._work, MOST_WORK, "it expands to", "nodes, cells or instances")
        if before // 256 != self._work // 256:
            self.progress(f"{doing}: {len(self.shapes):,} shapes")

    def arc(
        self, centre: Pair, radii: Pair, start: float = 0.0, end: float = 360.0, stretch: float = 1.0
    ) -> Floats:
        """Points on an ellipse between two angles in degrees, both included, and at each quarter turn.

        `stretch` is the most that a transform will enlarge it by afterwards.
        """
        radius = max(map(abs, radii)) * stretch
        if not math.isfinite(radius):
            raise SceneError("a radius is not a finite number")
        widest = 2 * math.degrees(math.acos(max(1 - self.flatness / max(radius, self.flatness), 0.0)))
        per_quarter = min(math.ceil(90 / max(widest, 1e-9)), MAX_SEGMENTS)
        count = math.ceil(per_quarter * abs(end - start) / 90)
        self.work(count)
        angles = np.radians(np.linspace(start, end, count + 1))
        points: Floats = np.round(np.column_stack([np.cos(angles), np.sin(angles)]), 15) * radii + centre
        return points

    def _add(self, shape: LevelShape) -> None:
        self._segments += sum(map(len, shape.rings))
        check_limit(self._segments, MAX_SEGMENTS, "it has", "segments")
        self.shapes.append(shape)
        self.has_tiles |= bool(shape.tiles_of)
        self.work()
