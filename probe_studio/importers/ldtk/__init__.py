"""LDtk projects and level files: each cell of a chosen IntGrid value is a solid square."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.importers.character import box_character
from probe_studio.importers.ldtk.project import Boxes, Kind, Room, rooms_of
from probe_studio.importers.level import LayerOption, Level, Surface
from probe_studio.importers.names import Mark, marks_of_names, words_of
from probe_studio.scene.limits import MAX_SEGMENTS
from probe_studio.scene.vector import Vec2

_USUAL_GRID = 16
_LARGE_GRID = 64  # Pixels. A character is about one such tile tall, not two.
_GAP_BETWEEN_WORLDS = 8  # Metres.

_GROUND = Mark.GROUND | Mark.COLLISION | Mark.ONE_WAY


class _Choice(NamedTuple):
    names: tuple[str, ...]
    by_default: bool
    remark: str


def read(path: Path, level: Level) -> None:
    rooms = rooms_of(path, level)
    _set_units(rooms, level)
    wanted = _chosen_kinds(rooms, level)
    placed = placed_rooms(rooms, level)
    count = sum(len(boxes.bounds) for room in placed for boxes in room.boxes if boxes.kind in wanted)
    if 4 * count > MAX_SEGMENTS:
        raise SceneError(
            f"its {count:,} solid cells have over {MAX_SEGMENTS:,} segments, which is the limit; "
            "choose fewer levels or values"
        )
    for room in placed:
        prefix = prefix_of(room, rooms)
        for boxes in room.boxes:
            if boxes.kind in wanted:
                _add(boxes, room, prefix, level)
            else:
                what = {"IntGrid": "value", "Entities": "entity"}.get(boxes.kind.type, "layer of tiles")
                level.leave_out(f"the {what} is not chosen", prefix + _names(boxes.kind)[0])
    _read_player(placed, level)


def placed_rooms(rooms: list[Room], level: Level) -> list[Room]:
    return _worlds_side_by_side(_chosen_rooms(rooms, level), level)


def prefix_of(room: Room, rooms: list[Room]) -> str:
    return f"{_title(room)}/" if len(rooms) > 1 else ""


def _title(room: Room) -> str:
    return f"{room.world}/{room.name}" if room.world else room.name


def _set_units(rooms: list[Room], level: Level) -> None:
    every = [boxes for room in rooms for boxes in room.boxes]
    grids = Counter[float]()
    for boxes in [boxes for boxes in every if boxes.kind.type == "IntGrid"] or every:
        grids[boxes.grid] += len(boxes.bounds)
    grid = max(grids, key=grids.__getitem__, default=_USUAL_GRID)
    scale, why = (grid / 2, "half a tile") if grid >= _LARGE_GRID else (grid, "one tile")
    level.set_units(scale, why, y_down=True)


def _names(kind: Kind) -> tuple[str, ...]:
    own = [name for name in (kind.name, str(kind.value or ""), kind.group) if name]
    marked = [f"{kind.layer}/{kind.name} (marked solid)"] * kind.is_solid
    return (*marked, *(f"{kind.layer}/{name}" for name in own), kind.layer, *own)


def _seems_solid(kind: Kind) -> bool:
    """The value's own name says most, then its group's, then its layer's."""
    if Mark.BACKDROP in marks_of_names(kind.layer):
        return False
    for marks in map(marks_of_names, (kind.name, kind.group, kind.layer)):
        if marks & (Mark.BACKDROP | Mark.PASSABLE):
            return False
        if marks & _GROUND:
            return True
    return True


def _is_solid_entity(kind: Kind, level: Level) -> bool:
    """The last word says what a thing is: a MovingPlatform is ground, and a WallTorch is not."""
    marks = marks_of_names(kind.name)
    if marks & (Mark.SCENERY | Mark.PLAYER) or (Mark.MOVING in marks and level.options.static_only):
        return False
    last = marks_of_names(words_of(kind.name).rpartition(" ")[2])
    return kind.is_solid or bool(last & _GROUND) or Mark.ONE_WAY in marks


def _choose(choices: list[_Choice], level: Level) -> list[bool]:
    """Levels and values are chosen apart: to name only the one leaves the other at its defaults."""
    asked = level.options.layers
    unmentioned = bool(asked) and not any(name in (asked or ()) for each in choices for name in each.names)
    taken = []
    for names, by_default, remark in choices:
        if unmentioned:
            level.offers.setdefault(names[0], LayerOption(names[0], by_default, remark))
        wanted = level.takes(*names, by_default=by_default, remark=remark)
        taken.append(by_default if unmentioned else wanted)
    return taken


def _chosen_kinds(rooms: list[Room], level: Level) -> set[Kind]:
    counts = Counter[Kind]()
    for boxes in (boxes for room in rooms for boxes in room.boxes):
        counts[boxes.kind] += len(boxes.bounds)
    kinds = sorted(counts, key=lambda kind: (kind.type != "IntGrid", kind.layer, kind.value, kind.name))
    values = [kind for kind in kinds if kind.type == "IntGrid"]
    tiles = [kind for kind in kinds if kind.type == "Tiles"]
    defaults = set([*filter(_seems_solid, values)] or [*filter(_seems_solid, tiles)] or values or tiles)
    defaults |= {kind for kind in kinds if kind.type == "Entities" and _is_solid_entity(kind, level)}
    nouns = {"IntGrid": "cells", "Entities": "entities"}
    choices = [
        _Choice(_names(kind), kind in defaults, f"{nouns.get(kind.type, 'tiles')}: {counts[kind]:,}")
        for kind in kinds
    ]
    taken = [kind for kind, wanted in zip(kinds, _choose(choices, level), strict=True) if wanted]
    if taken and level.options.layers is None:
        listed = ", ".join(_names(kind)[0] for kind in taken)
        level.assume(f"LDtk does not say what is solid. Going by the names, these are: {listed}.")
    return set(taken)


def _chosen_rooms(rooms: list[Room], level: Level) -> list[Room]:
    if len(rooms) < 2:
        return rooms
    covered = _covered(rooms, level)
    choices = [
        _Choice(
            tuple(filter(None, (f"level {_title(room)}", _title(room), room.name, room.world))),
            index not in covered,
            f"a level at depth {room.depth:g}" if room.depth else "a level",
        )
        for index, room in enumerate(rooms)
    ]
    taken = _choose(choices, level)
    for index, room in enumerate(rooms):
        if not taken[index]:
            why = "it overlaps a level at another depth" if index in covered else "the level is not chosen"
            level.leave_out(why, _title(room))
    return [room for room, wanted in zip(rooms, taken, strict=True) if wanted]


def _covered(rooms: list[Room], level: Level) -> set[int]:
    """The rooms that overlap one whose depth is nearer to 0."""
    lows = np.array([room.corner for room in rooms])
    highs = lows + [room.size for room in rooms]
    ranks = np.array([abs(room.depth - 0.25) for room in rooms])  # 0, 1, -1, 2, and so on.
    worlds = np.array([room.world for room in rooms], object)
    covered = set()
    for index in np.flatnonzero(ranks > ranks.min()).tolist():
        level.work(1 + len(rooms) // 16)
        overlaps = ((lows < highs[index]) & (highs > lows[index])).all(axis=1) & (ranks < ranks[index])
        if (worlds[overlaps] == rooms[index].world).any():
            covered.add(index)
    return covered


def _worlds_side_by_side(rooms: list[Room], level: Level) -> list[Room]:
    worlds: dict[str, list[Room]] = {}
    for room in rooms:
        worlds.setdefault(room.world, []).append(room)
    placed, right = list[Room](), 0.0
    for world, members in worlds.items():
        shift = 0.0
        if placed:
            gap = _GAP_BETWEEN_WORLDS * level.units.pixels_per_metre
            shift = right + gap - min(room.corner.x for room in members)
            level.assume(f"The world {world} is moved by {shift:g} px in x, to lie beside the one before.")
        placed += [room._replace(corner=room.corner + (shift, 0)) for room in members]
        right = shift + max(room.corner.x + room.size.x for room in members)
    return placed


def _add(boxes: Boxes, room: Room, prefix: str, level: Level) -> None:
    kind = boxes.kind
    marks = marks_of_names(kind.layer, kind.group, kind.name)
    if one_way := Mark.ONE_WAY in marks:
        level.assume(f"Going by its name, {_names(kind)[0]} is one-way.")
    if Mark.SLOPE in marks:
        level.assume(f"LDtk stores no slopes, so {_names(kind)[0]} is read as whole boxes.")
    label, tiles_of = (kind.name, "") if kind.type == "Entities" else (kind.layer, kind.layer)
    outlines = boxes.bounds[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2) + (room.corner + boxes.offset)
    for (left, top), outline in zip(boxes.bounds[:, :2].tolist(), outlines, strict=True):
        name = f"{prefix}{label} ({left // boxes.grid:.0f}, {top // boxes.grid:.0f})"
        origin = room.corner if tiles_of else outline[0]
        surface = Surface(
            may_move=level.movable_body(tiles_of or name, origin) if Mark.MOVING in marks else None
        )
        level.add(name, outline, closed=True, one_way=one_way, tiles_of=tiles_of, surface=surface)


def _read_player(rooms: list[Room], level: Level) -> None:
    """The start is the middle of the entity's bottom. A bare spawn says nothing of the player's size."""
    entities = [(room, boxes) for room in rooms for boxes in room.boxes if boxes.kind.type == "Entities"]
    for mark in (Mark.PLAYER, Mark.START):
        for room, boxes in entities:
            if mark in marks_of_names(name := boxes.kind.name):
                left, top, right, bottom = boxes.bounds[0].tolist()
                level.start = room.corner + boxes.offset + ((left + right) / 2, bottom)
                if mark is Mark.PLAYER:
                    size, source = Vec2(right - left, bottom - top), f"the entity {name} in {_title(room)}"
                    level.character = box_character(name, size, source, (0.0, -size.y / 2))
                return
