"""The casts that a game says it made, as steps. docs/logs.md has the form of their cell."""

import math
from collections.abc import Sequence

import numpy as np

from probe_studio.common.errors import SceneError, UserError
from probe_studio.common.json_values import flag, shown
from probe_studio.common.table import cell_number
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.logs.cells import text_of
from probe_studio.runs.logs.reading import LogFormat, frames_in
from probe_studio.runs.logs.table import Header, Table, rows_in
from probe_studio.scene.ground_check import CONTACT_GAP
from probe_studio.scene.limits import checked_point
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.shape import POINT, box, circle, rounded_box
from probe_studio.scene.units import Units, oriented
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.steps import Cast, Note, Overlap, Step, StepGroup

_COLUMNS = "casts", "Casts", "CASTS"
_SHAPES = ("ray", "circle", "box", "capsule")
_MISS_FIELDS, _HIT_FIELDS = 7, 12  # How many numbers follow the shape.
_OVERLAP, _OVERLAP_FIELDS = "overlap-", 5
_SOMETHING_ELSE = "something that is not in this level, perhaps the player itself"
_HIT_TOLERANCE = 25 * NOTICEABLE  # Box2D reports a hit a little off the outline.


def cast_cells(header: Header, text: str, first_line: int, lines: Sequence[int]) -> list[str]:
    """The cells of casts on those lines of a part of a log. A log that has no casts gives none."""
    rows = rows_in(header, text, first_line, _COLUMNS)
    cells = dict(zip(rows.lines, next(iter(rows.cells.values()), ()), strict=False))
    return [text_of(cells.get(line)) for line in lines] if cells else []


def logged_casts(table: Table, reading: LogFormat, scene: Scene) -> list[str]:
    """The cell of each frame."""
    cells: list[str] = []
    for first_line, block in table.blocks if set(_COLUMNS) & set(table.columns) else ():
        lines = frames_in(table.header, block, first_line, reading, scene).lines
        cells += cast_cells(table.header, block, first_line, lines) or [""] * len(lines)
    return cells


def logged_steps(cell: str, units: Units, geometry: Geometry) -> tuple[Step, ...]:
    """A stage for each cast. Nothing is cast again: the hits are the game's own."""
    steps: list[Step] = []
    for text in filter(str.strip, cell.split("/")):
        try:
            steps.append(_stage(text, units, geometry))
        except UserError as error:
            note = Note("note", "As logged", text.strip())
            steps.append(StepGroup("stage", "A cast that cannot be read", str(error), (note,)))
    return tuple(steps)


def _stage(text: str, units: Units, geometry: Geometry) -> StepGroup:
    named, *words = text.split()
    kind, _, label = named.partition(":")
    is_overlap, kind = kind.startswith(_OVERLAP), kind.removeprefix(_OVERLAP)
    if kind not in _SHAPES:
        raise SceneError(f"{shown(kind)} is none of {', '.join(_SHAPES)}")
    if len(words) not in (needed := (_OVERLAP_FIELDS,) if is_overlap else (_MISS_FIELDS, _HIT_FIELDS)):
        raise SceneError(f"it has {len(words)} numbers, and needs {' or '.join(map(str, needed))}")

    def pair(place: int, name: str) -> Vec2:
        return Vec2(cell_number(words[place], name), cell_number(words[place + 1], name))

    def point(place: int, name: str) -> Vec2:
        return checked_point(units.world_from_game(pair(place, name)), name)

    def direction(place: int, name: str) -> Vec2:
        direction = oriented(pair(place, name), units)
        if not 0 < direction.length < math.inf:
            raise SceneError(f"{name} has no length")
        return direction.unit()

    def length(place: int, name: str) -> float:
        return checked_point((abs(cell_number(words[place], name)) / units.pixels_per_metre, 0.0), name).x

    size = length(2, "its width"), length(3, "its height")
    shapes = POINT, circle(size[0] / 2), box(size), rounded_box(size, math.inf)
    shape = shapes[_SHAPES.index(kind)]
    if is_overlap:
        title = f"The game's overlap {kind}" + f" ({label})" * bool(label)
        overlap = Overlap("cast", title, shape, point(0, "its centre"), (), label)
        return _overlap_stage(overlap, geometry, found=flag(words[4], "whether it found any"))
    title = "The game's " + ("ray" if kind == "ray" else f"{kind} cast") + f" ({label})" * bool(label)
    endless = words[6].lower() in ("inf", "infinity", "3.40282347e+38", "3.4028235e+38")
    limit = math.inf if endless else length(6, "its reach")
    origin, along = point(0, "its origin"), direction(4, "its direction")
    cast = Cast("cast", title, shape, origin, along, limit, (), label=label)
    if len(words) == _MISS_FIELDS:
        return cast_stage(cast, None, units, geometry)
    hit = point(7, "its hit"), direction(9, "its normal"), length(11, "its distance")
    return cast_stage(cast, hit, units, geometry)


def _overlap_stage(overlap: Overlap, geometry: Geometry, *, found: bool) -> StepGroup:
    """The game says only whether it found any, so the level says what. Its colliders have a skin."""
    if not found:
        return StepGroup("stage", overlap.title, "Finds nothing", (overlap,), passed=False)
    shapes = overlap.shape, overlap.shape.shrunk(-CONTACT_GAP)
    colliders = next(filter(None, (geometry.overlap(each, overlap.centre) for each in shapes)), [])
    what = colliders[0].quoted if colliders else _SOMETHING_ELSE
    overlap = overlap._replace(colliders=tuple(colliders or [_stranger_at(overlap.centre)]))
    return StepGroup("stage", overlap.title, f"Finds {what}", (overlap,), passed=True)


def cast_stage(
    cast: Cast, found: tuple[Vec2, Vec2, float] | None, units: Units, geometry: Geometry
) -> StepGroup:
    """`found` is the point, the normal and the distance that the game was told."""
    if found is None:
        return StepGroup("stage", cast.title, "Finds nothing", (cast,), passed=False)
    hit = Hit(*found, collider_at(geometry, found[0]))
    is_known = any(hit.collider is each for each in geometry.colliders)
    what = hit.collider.quoted if is_known else _SOMETHING_ELSE
    result = f"{units.length(hit.distance)} to {what}"
    return StepGroup("stage", cast.title, result, (cast._replace(hits=(hit,)),), passed=True)


def collider_at(geometry: Geometry, at: Vec2) -> Collider:
    """The collider that a game's hit is on, or else one that is not in the level."""
    nearest, inside = geometry.closest_point(at), geometry.overlap(POINT, at)
    if nearest and (inside or nearest.distance <= _HIT_TOLERANCE):
        return inside[0] if inside else nearest.collider
    return _stranger_at(at)


def _stranger_at(at: Vec2) -> Collider:
    return Collider("something else", np.array([at, at + (NOTICEABLE, 0.0)]))
