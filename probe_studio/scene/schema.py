"""The scene file's format. Reading and writing both go by this one declaration.

A key has the name of its dataclass's field, and that field's default. Every field must have a key. This is
the latest format: `migration.py` brings older files up to it.
"""

from dataclasses import replace
from functools import partial
from typing import Any, get_args

from probe_studio.common import json_values as values
from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import shown
from probe_studio.scene import ground_check, points_format
from probe_studio.scene.body import BODY_SHAPES, Capsule
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.keys import (
    EXTRA,
    always,
    by_name,
    dict_of,
    list_of,
    member,
    object_of,
    read_document,
    required,
    then,
    value,
)
from probe_studio.scene.limits import checked_point
from probe_studio.scene.model import (
    ANY_EVENT,
    CAST_RULES,
    PENDING_PARTS,
    Acceptance,
    Check,
    Collider,
    GroundState,
    PendingFix,
    Scene,
    check_segment_count,
    count_segments,
)
from probe_studio.scene.motion import Motion, MovableBody
from probe_studio.scene.player import (
    MOST_FRAMES,
    PLAYER_STATES,
    RANGES,
    Held,
    Player,
)
from probe_studio.scene.units import Units
from probe_studio.scene.user_files import is_user_file
from probe_studio.scene.vector import Vec2

STATES = get_args(GroundState)

_UNNAMED: Any = None  # A collider has this name until the list gives it one by its number.


def _name(given: object, place: str) -> str:
    return values.text(given, place).strip().lower()


def _name_or_file(given: object, place: str) -> str:
    """A file's name keeps its case."""
    name = values.text(given, place).strip()
    return name if is_user_file(name) else name.lower()


def _setting(given: object, place: str) -> float:
    return given if isinstance(given, bool) else values.number(given, place)


def _one_of(names: tuple[str, ...], what: str, given: object, place: str) -> str:
    if (name := _name(given, place)) not in names:
        raise SceneError(f"{place}: {shown(given)} is not {what}; there are {', '.join(names)}")
    return name


def _events(given: object, place: str) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else values.items(given, place)
    return tuple(_one_of((ANY_EVENT, *EVENT_KINDS), "an event", each, place) for each in listed)


def _normals(given: Any, place: str) -> tuple[Vec2, ...]:
    """One normal, or a list of those that will do."""
    several = isinstance(given, list) and given and isinstance(given[0], list | dict)
    normals = tuple(points_format.point(each, place) for each in (given if several else [given]))
    if not all(normal.length for normal in normals):
        raise SceneError(f"{place}: a normal cannot be (0, 0)")
    return normals


def _places(given: object, place: str) -> tuple[Vec2, ...]:
    return tuple(checked_point(each, place) for each in points_format.points(given, place).tolist())


def _setting_or_shape(given: object, place: str) -> object:
    if isinstance(given, dict):
        check = read_document(GROUND_CHECK, given, [])
        return {name: each for name, each in check.settings.items() if name in given}
    return given if given in BODY_SHAPES else _setting(given, place)


def _spheres(given: object, place: str) -> tuple[float, ...]:
    if given == []:
        raise SceneError(f"{place}: the list is empty, but a capsule needs at least its feet")
    return values.numbers(given, place)


def _texts(given: object, place: str) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else values.items(given, place)
    return tuple(values.text(each, place) for each in listed)


def _size(given: Any, place: str) -> tuple[float, ...]:
    if isinstance(given, dict):
        sides = [member(given, side) for side in ("width", "height")]
        return points_format.point(given, place) if None in sides else values.numbers(sides, place)
    return values.numbers(given, place)


def _written_body(capsule: Capsule) -> dict[str, Any]:
    """With a size, the radius and the spheres follow from it."""
    written = _FULL_BODY.write(capsule)
    return {
        key: item for key, item in written.items() if not capsule.size or key not in ("radius", "spheres")
    }


def _source(given: object, place: str) -> dict[str, Any]:
    values.check_keepable(given, place)
    return values.mapping(given, place)


def _view(given: object, place: str) -> tuple[Vec2, Vec2]:
    corners = points_format.points(given, place).tolist()
    if len(corners) != 2:
        raise SceneError(f"{place}: expected two opposite corners, found {len(corners)}")
    return checked_point(corners[0], f"{place}[0]"), checked_point(corners[1], f"{place}[1]")


def _checked_inputs(inputs: tuple[Held, ...]) -> tuple[Held, ...]:
    if not 0 < (count := sum(held.frames for held in inputs)) <= MOST_FRAMES:
        raise SceneError(f"there are {count:,} frames, but a run has from 1 to {MOST_FRAMES:,}")
    return inputs


def _checked_and_named(colliders: tuple[Collider, ...]) -> tuple[Collider, ...]:
    check_segment_count(count_segments(colliders))
    return tuple(
        replace(each, name=f"collider {number}") if each.name is _UNNAMED else each
        for number, each in enumerate(colliders, 1)
    )


NUMBER, FLAG, TEXT = value(values.number), value(values.flag), value(values.text)
NAME, POINT = value(_name), value(points_format.point)
SETTINGS = by_name(by_name(value(_setting)))

MOTION = object_of(
    Motion,
    {
        "pivot": POINT,
        "repeat": FLAG,
        "carries": FLAG,
        "collision_layer": NUMBER,
        "extra": EXTRA,
        "keys": required(list_of(value(values.numbers))),
    },
    warns=True,
    strict=True,
)
MOVABLE_BODY = object_of(
    MovableBody,
    {"path": required(TEXT), "origin": required(POINT), "degrees": NUMBER, "carries": FLAG, "extra": EXTRA},
    warns=True,
    strict=True,
)
COLLIDER = object_of(
    Collider,
    {
        "name": always(TEXT),
        "closed": always(FLAG),
        "stand_angle": always(NUMBER),
        "slope_limit": always(NUMBER),
        "one_way": always(FLAG),
        "hidden": FLAG,
        "locked": FLAG,
        "imported": FLAG,
        "layer": TEXT,
        "tag": TEXT,
        "endless": FLAG,
        "reacts": FLAG,
        "motion": MOTION,
        "may_move": MOVABLE_BODY,
        **dict.fromkeys(("one_way_margin", "effector_angle", "surface_arc", "side_arc"), NUMBER),
        "extra": EXTRA,
        "points": required(value(points_format.points)),
    },
    partial(Collider, name=_UNNAMED),
)
_FULL_BODY = object_of(
    Capsule,
    {
        "shape": value(partial(_one_of, BODY_SHAPES, "a shape")),
        "size": value(_size),
        "position": always(POINT),
        "radius": always(NUMBER),
        "spheres": always(value(_spheres)),
        "extra": EXTRA,
    },
    warns=True,
)
CAPSULE = _FULL_BODY._replace(write=_written_body)
UNITS = object_of(Units, {"pixels_per_metre": always(NUMBER), "y_down": always(FLAG), "extra": EXTRA})
PLAYER = object_of(
    Player,
    {
        **dict.fromkeys(RANGES, always(NUMBER)),
        "clamping": always(FLAG),
        "slope_limiting": always(FLAG),
        "extra": EXTRA,
    },
    warns=True,
)
_LINE = then(NUMBER, int)
_SOURCE = object_of(
    ground_check.Source,
    {
        "setting": required(NAME),
        **dict.fromkeys(("name", "owner", "file"), TEXT),
        "line": _LINE,
        **dict.fromkeys(("factor", "base"), NUMBER),
        "extra": EXTRA,
    },
    warns=True,
)
GROUND_CHECK = object_of(
    ground_check.GroundCheck,
    {
        "shape": always(value(partial(_one_of, ground_check.CHECK_SHAPES, "a shape"))),
        **dict.fromkeys(ground_check.RANGES, NUMBER),
        "layers": value(_texts),
        **dict.fromkeys(("tag", "own_layer", "call", "file"), TEXT),
        "line": _LINE,
        "text": TEXT,
        "sources": list_of(_SOURCE),
        "assumed": value(_texts),
        "extra": EXTRA,
    },
    warns=True,
)

HELD = object_of(
    Held,
    {"move": always(NUMBER), "jump": FLAG, "frames": always(NUMBER), "extra": EXTRA},
    warns=True,
    strict=True,
)
INPUTS = then(list_of(HELD), _checked_inputs)
EXPECTATIONS = {
    "grounded": FLAG,
    "state": value(partial(_one_of, STATES, "a state")),
    "collider": TEXT,
    "distance": NUMBER,
    "point": POINT,
    "normal": value(_normals)._replace(
        write=lambda normals: normals[0] if len(normals or ()) == 1 else normals
    ),
    "tilt": NUMBER,
}
RUN_EXPECTATIONS = {
    "end": POINT,
    "end_state": value(partial(_one_of, PLAYER_STATES, "a state")),
    "never": value(_events),
    "stands_at": value(_places),
    "reaches_x": NUMBER,
}
EXPECT = dict_of(EXPECTATIONS | RUN_EXPECTATIONS)
CHECK = object_of(
    Check,
    {
        "name": TEXT,
        "at": required(POINT),
        "time": NUMBER,
        "probe": value(_name_or_file),
        "controller": value(_name_or_file),
        "reach": NUMBER,
        "tolerance": NUMBER,
        "clearance": NUMBER,
        "extra": EXTRA,
        "expect": always(EXPECT),
        "inputs": INPUTS,
    },
)
ACCEPTANCE = object_of(
    Acceptance,
    {
        "kind": required(NAME),
        "probe": TEXT,
        "amount": always(NUMBER),
        "step": always(NUMBER),
        "extra": EXTRA,
        "along": required(value(lambda given, place: points_format.points(given, place).tolist())),
    },
    warns=True,
)
_PLAIN_COLLIDERS = list_of(
    COLLIDER._replace(write=lambda each: COLLIDER.write(each) | {"points": each.points.tolist()})
)
PENDING_FIX = object_of(
    PendingFix,
    {
        "of": required(value(partial(_one_of, PENDING_PARTS, "a part of a scene"))),
        "text": TEXT,
        "line": TEXT,
        "owner": TEXT,
        "setting": TEXT,
        "was": value(_setting_or_shape),
        "value": value(_setting_or_shape),
        "may_be_correction": FLAG,
        "extra": EXTRA,
        "before": then(_PLAIN_COLLIDERS, _checked_and_named),
        "after": then(_PLAIN_COLLIDERS, _checked_and_named),
    },
    warns=True,
)

SCENE = object_of(
    Scene,
    {
        "version": NUMBER,
        "name": always(TEXT),
        "note": TEXT,
        "probe": NAME,
        "probe_settings": SETTINGS,
        "ground_check": GROUND_CHECK,
        "controller": value(_name_or_file),
        "controller_settings": SETTINGS,
        "casts": value(partial(_one_of, CAST_RULES, "a rule for casts")),
        "strict_ledges": FLAG,
        "units": UNITS,
        "view": value(_view),
        "slider": TEXT,
        "source": value(_source),
        "player": PLAYER,
        "capsule": always(CAPSULE),
        "colliders": required(then(list_of(COLLIDER), _checked_and_named)),
        "checks": list_of(CHECK),
        "accepted": list_of(ACCEPTANCE),
        "pending": list_of(PENDING_FIX),
        "extra": EXTRA,
    },
    lambda version=None, **fields: Scene(**fields),  # The version belongs to the file, and not to the scene.
)
