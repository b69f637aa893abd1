"""`probe-studio import`."""

import json
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from probe_studio.common.errors import SceneError, UserError
from probe_studio.common.files import file_digest
from probe_studio.common.worker import Worker
from probe_studio.importers.formats import is_level_file
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.importers.report import report_lines, report_object, require_ground
from probe_studio.importers.source import parse_plane, source_of
from probe_studio.scene.model import Scene
from probe_studio.scene.reading import read_scene
from probe_studio.scene.writing import with_source_relative_to, write_scene


def run(options: Namespace) -> int:
    digest = file_digest(options.output)
    output, before = options.output, _scene_to_update(options.output, options.afresh)
    if before is not None and not _is_same_level(source_of(before, output)[0], options.level):
        if before.checks or not all(collider.imported for collider in before.colliders):
            raise SceneError(f"{output}: it holds your work on another level; add --afresh to replace it")
        before = None
    plane = parse_plane(options.plane) if options.plane else None
    layers = frozenset(options.layer) or None
    chosen = Options(
        layers,
        options.pixels_per_metre,
        plane,
        options.static_only,
        options.merge_tiles,
        options.character,
        options.player,
    )
    with (
        tqdm(desc="Reading", bar_format="{desc}", miniters=1, disable=None, leave=False) as line,
        closing(Worker()) as worker,
    ):

        def progress(doing: str) -> None:
            line.set_description_str(doing, refresh=False)
            line.update()  # This redraws ten times a second at most.

        imported = import_level(options.level, chosen, before, progress, worker)
    if before is not None:
        imported.level.assume(f"{output} was updated: your checks and your changes were kept.")
    if imported.level.players and not imported.level.character and options.character:
        imported.level.assume("Add --player FILE to take the character from the player's own file.")
    require_ground(options.level, imported)
    write_scene(with_source_relative_to(imported.scene, None, output), output, may_replace={digest})
    print(json.dumps(report_object(imported)) if options.json else "\n".join(report_lines(imported)))
    return 0


def _is_same_level(earlier: Path, level: Path) -> bool:
    """If the earlier file has gone, a level of that name is taken to have moved."""
    return earlier.resolve() == level.resolve() if earlier.exists() else earlier.name == level.name


def _scene_to_update(output: Path, afresh: bool) -> Scene | None:
    if not output.is_file() or not output.stat().st_size:
        return None
    if is_level_file(output):
        raise SceneError(f"{output}: this is a level, and is never written to; name another file")
    if afresh:
        return None
    try:
        scene = read_scene(output).scene
    except UserError as error:
        raise SceneError(f"{error}; add --afresh to replace that file") from None
    if not scene.source:
        raise SceneError(f"{output}: this scene was not imported; add --afresh to replace it")
    return scene
