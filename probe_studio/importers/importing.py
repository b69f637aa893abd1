"""From a level's file to a scene, and to the same scene again after the level has changed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from probe_studio.common import json_values as values
from probe_studio.common.errors import SceneError
from probe_studio.common.worker import Worker
from probe_studio.importers.applying import character_object, with_character
from probe_studio.importers.formats import level_name
from probe_studio.importers.level import Level, Options
from probe_studio.importers.placing import depenetrated, placed
from probe_studio.importers.reading import read_ground, read_ground_in
from probe_studio.importers.settling import Owners, updated_with_pending
from probe_studio.importers.source import options_object, source_value
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.pending import was_run
from probe_studio.scene.points_format import point

RUN_IT_AGAIN = (
    "this scene was read from the running game, whose scripts may build its ground, "
    'so only --godot or "Run my game" can read it again'
)
_SAME_PLACE = 1e-6  # Metres.


class Imported(NamedTuple):
    scene: Scene
    level: Level


def import_level(
    path: Path,
    options: Options,
    before: Scene | None = None,
    progress: Callable[[str], None] = lambda _: None,
    worker: Worker | None = None,
) -> Imported:
    """With `before`, the user's work in it is kept. Raises SceneError.

    With a `worker` the level is read there, so that `progress` can stop it at any moment by raising.
    """
    if before and was_run(before):
        raise SceneError(RUN_IT_AGAIN)
    if (
        before
        and options.merge_tiles is None
        and source_value(before.source, "merges_by_default", values.flag)
    ):
        options = options._replace(merge_tiles=True)
    level, colliders = (
        read_ground_in(worker, path, options, progress) if worker else read_ground(path, options, progress)
    )
    return scene_of_level(path, level, colliders, before)


def scene_of_level(
    path: Path, level: Level, colliders: Sequence[Collider], before: Scene | None, users: Owners = ()
) -> Imported:
    """`users` has the running game, if any, whose values settle its pending fixes."""
    options = level.options
    level.progress("Placing the body")
    scene = Scene(tuple(colliders), name=level_name(path), units=level.units)
    source = options_object(path, options._replace(plane=level.plane or options.plane))
    source |= {"character": None, "one_way": [each.name for each in colliders if each.one_way]}
    source["scale"] = level.units.pixels_per_metre
    source["unread"] = sum(map(len, level.unread.values()))
    source["unreadable"] = sorted({*level.missing_scripts, *chain(*level.unread.values())})
    if level.character and options.character:
        scene = with_character(scene, level.character, level)
        source["character"] = character_object(scene, level.character)
    if before is None:
        scene = placed(scene, level)
        radius = None if scene.capsule.size else scene.capsule.radius * scene.units.pixels_per_metre
        source |= {"default_radius": radius, **_start_object(scene, level)}
        return Imported(replace(scene, source=source), level)
    scene = updated_with_pending(before, replace(scene, source=source), level, users)
    source["character"] = source["character"] or scene.source.get("character")  # The earlier one stays.
    if _follows_spawn(before, level):
        scene = placed(scene, level, may_scale=False)
        level.changes.append("The player starts elsewhere now, and the body has followed.")
        source |= _start_object(scene, level)
    elif scene.capsule.size != before.capsule.size:
        scene = depenetrated(scene, level)
    source = before.source | source
    source.pop("keep_character", None)  # From now on, the record of this import tells what the user changed.
    return Imported(replace(scene, source=source), level)


def _start_object(scene: Scene, level: Level) -> dict[str, Any]:
    """The spawn point and the body's position, in the level's own units."""
    soles = scene.units.game_from_world(scene.capsule.position)
    return {"start": level.start and list(level.start), "placed_at": list(soles)}


def _follows_spawn(before: Scene, level: Level) -> bool:
    """A body that the user has moved stays where it is."""
    placed_at = source_value(before.source, "placed_at", point)
    if placed_at is None or level.start in (None, source_value(before.source, "start", point)):
        return False
    return bool((before.units.world_from_game(placed_at) - before.capsule.position).length < _SAME_PLACE)
