"""From a scene file to a `Scene`. Nothing in a file is ever run."""

import gc
import json
import os
import warnings as python_warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from probe_studio.common import json_values as values
from probe_studio.common.errors import SceneError, SceneWarning
from probe_studio.common.files import read_text
from probe_studio.common.json_values import Keys, Record, shown
from probe_studio.scene import points_format
from probe_studio.scene.bulk_reading import Gatherer
from probe_studio.scene.check_format import read_checks
from probe_studio.scene.limits import MAX_SEGMENTS
from probe_studio.scene.model import (
    DEFAULT_PROBE,
    DEFAULT_STAND_ANGLE,
    Capsule,
    Collider,
    Scene,
    check_segment_count,
    checked_point,
)
from probe_studio.scene.player import Player
from probe_studio.scene.player_format import read_player
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.vector import ORIGIN, Vec2

FORMAT_VERSION = 1

_SCENE = Keys(
    "version",
    "name",
    "note",
    "colliders",
    "capsule",
    "probe",
    "probe_settings",
    "units",
    "view",
    "slider",
    "checks",
    "player",
    "source",
)
_COLLIDER = Keys(
    "name", "points", "closed", "stand_angle", "slope_limit", "one_way", "hidden", "locked", "imported"
)
_CAPSULE = Keys("position", "radius", "spheres")
_UNITS = Keys("pixels_per_metre", "y_down")

_MOST_WARNINGS = 10
_MOST_BRACKETS_A_SEGMENT = 4  # A collider of one segment: its object, its list and two points.


class LoadedScene(NamedTuple):
    scene: Scene
    warnings: tuple[str, ...]


def load_scene(path: str | os.PathLike[str]) -> Scene:
    """Read a scene file. A bad one raises `SceneError`; a likely misspelling warns with `SceneWarning`."""
    scene, warnings = read_scene(Path(path))
    for warning in warnings:
        python_warnings.warn(warning, SceneWarning, stacklevel=2)
    return scene


def read_scene(path: Path) -> LoadedScene:
    warnings: list[str] = []
    with _at(str(path)):
        scene = parse_scene(read_text(path, warnings), warnings)
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"and {len(warnings) - _MOST_WARNINGS} more warnings"]
    return LoadedScene(scene, tuple(f"{path}: {warning}" for warning in warnings))


def parse_scene(text: str, warnings: list[str]) -> Scene:
    with _garbage_collector_paused():
        wanted, gatherer = "a scene file, which is JSON and starts with {", Gatherer()
        document = parse_json(text, wanted, gatherer.take)
        colliders = gatherer.colliders(document)
        return _scene(document if colliders else parse_json(text, wanted), warnings, colliders)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except SceneError as error:
        raise SceneError(f"{place}: {error}") from None


@contextmanager
def _garbage_collector_paused() -> Iterator[None]:
    """The collector would walk the millions of new lists again and again, and free none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def parse_json(
    text: str, wanted: str, take: Callable[[dict[str, Any]], object] = lambda parsed: parsed
) -> object:
    """Each object becomes what `take` makes of it."""
    if not text or text.isspace():
        raise SceneError("the file is empty")
    if text.count("[") + text.count("{") > (_MOST_BRACKETS_A_SEGMENT + 1) * MAX_SEGMENTS:
        raise SceneError(f"it holds far more than the limit of {MAX_SEGMENTS:,} segments")
    try:
        return json.loads(
            text, object_pairs_hook=lambda pairs: take(_object_without_repeats(pairs)), strict=False
        )
    except json.JSONDecodeError as error:
        raise SceneError(f"line {error.lineno}, column {error.colno}: {_explain(error, wanted)}") from None
    except RecursionError:
        raise SceneError("its lists or objects are nested too deeply") from None
    except SceneError:
        raise
    except ValueError:
        raise SceneError("it holds a number with thousands of digits") from None


def _object_without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        where = f"the object named {shown(found['name'])}" if "name" in found else "one object"
        raise SceneError(f"{where} has the key {shown(key)} twice, and one value would be lost")
    return found


def _explain(error: json.JSONDecodeError, wanted: str) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if rest.startswith("<<<<<<<"):
        return "there is an unresolved merge conflict"
    if rest.startswith(("//", "/*", "#")):
        return 'JSON has no comments; put the remark in a key such as "note"'
    if not before:
        return f"this is not {wanted}"
    if (before.endswith(",") and rest.startswith(("]", "}"))) or "trailing comma" in error.msg:
        return "JSON allows no comma after the last item"
    if rest.startswith(("'", "“", "”")):
        return 'JSON needs straight double quotes (")'
    if error.msg.startswith("Unterminated") or not (error.msg == "Extra data" or "}" in rest):
        return "the file is cut short"
    return f"not valid JSON: {error.msg[0].lower()}{error.msg[1:]}"


def _scene(document: object, warnings: list[str], colliders: tuple[Collider, ...] | None) -> Scene:
    record = Record(document, "", _SCENE, warnings)
    version = record.get("version", values.number, float(FORMAT_VERSION))
    if version > FORMAT_VERSION:
        raise SceneError(
            f"version: this is format version {version:g}, from a newer Probe Studio; "
            f"this one reads version {FORMAT_VERSION}"
        )
    if version != FORMAT_VERSION:
        raise SceneError(f"version: there is no format version {version:g}; the first is 1")
    if "points" in record.extra and "colliders" not in record.given():
        raise SceneError('the key "colliders" is missing; these points can be pasted into a scene instead')
    listed = record.require("colliders", values.items)
    colliders = colliders or tuple(_collider(item, index, warnings) for index, item in enumerate(listed))
    with _at("colliders"):
        check_segment_count(sum(collider.segment_count for collider in colliders))
    return Scene(
        colliders=colliders,
        capsule=record.get("capsule", lambda value, place: _capsule(value, place, warnings), Capsule()),
        name=record.get("name", values.text, ""),
        note=record.get("note", values.text, ""),
        probe=record.get("probe", values.text, DEFAULT_PROBE).strip().lower(),
        probe_settings=record.get("probe_settings", _probe_settings, {}),
        units=record.get("units", lambda value, place: _units(value, place, warnings), METRES),
        view=record.get("view", _view, None),
        slider=record.get("slider", values.text, ""),
        player=record.get("player", lambda value, place: read_player(value, place, warnings), Player()),
        source=record.get("source", _source, {}),
        checks=record.get("checks", lambda value, place: read_checks(value, place, warnings), ()),
        extra=record.extra,
    )


def _collider(value: object, index: int, warnings: list[str]) -> Collider:
    record = Record(value, f"colliders[{index}]", _COLLIDER, warnings)
    name = record.get("name", values.text, f"collider {index + 1}")
    try:
        record.place = ""
        return Collider(
            name=name,
            points=record.require("points", points_format.points),
            closed=record.get("closed", values.flag, False),
            stand_angle=record.get("stand_angle", values.number, DEFAULT_STAND_ANGLE),
            slope_limit=record.get("slope_limit", values.number, DEFAULT_STAND_ANGLE),
            one_way=record.get("one_way", values.flag, False),
            hidden=record.get("hidden", values.flag, False),
            locked=record.get("locked", values.flag, False),
            extra=record.extra,
            imported=record.get("imported", values.flag, False),
        )
    except SceneError as error:
        raise SceneError(f"colliders[{index}] ({shown(name)}): {error}") from None


def _capsule(value: object, place: str, warnings: list[str]) -> Capsule:
    record = Record(value, place, _CAPSULE, warnings)
    position = record.get("position", points_format.point, ORIGIN)
    radius = record.get("radius", values.number, Capsule.radius)
    spheres = record.get("spheres", values.numbers, None)
    with _at(place):
        if spheres == ():
            raise SceneError("spheres is empty, but a capsule needs at least its feet")
        capsule = Capsule(position, radius, spheres or (), record.extra)
    if not capsule.stands_on_its_soles:
        warnings.append(
            f"{place}: the lowest sphere is {min(capsule.spheres):g} m up but the radius is {radius:g} m, "
            "so the position is not the bottom of the feet"
        )
    return capsule


def _probe_settings(value: object, place: str) -> dict[str, dict[str, float]]:
    return {
        probe: {
            name: values.number(setting, f"{place}.{probe}.{name}")
            for name, setting in values.mapping(settings, f"{place}.{probe}").items()
        }
        for probe, settings in values.mapping(value, place).items()
    }


def _units(value: object, place: str, warnings: list[str]) -> Units:
    record = Record(value, place, _UNITS, warnings)
    scale = record.get("pixels_per_metre", values.number, 1.0)
    y_down = record.get("y_down", values.flag, False)
    with _at(place):
        return Units(scale, y_down, record.extra)


def _source(value: object, place: str) -> dict[str, Any]:
    values.check_keepable(value, place)
    return values.mapping(value, place)


def _view(value: object, place: str) -> tuple[Vec2, Vec2]:
    corners = points_format.points(value, place).tolist()
    if len(corners) != 2:
        raise SceneError(f"{place}: expected two opposite corners, found {len(corners)}")
    return checked_point(corners[0], f"{place}[0]"), checked_point(corners[1], f"{place}[1]")
