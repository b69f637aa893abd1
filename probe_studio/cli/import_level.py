"""`probe-studio import`."""

import json
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from probe_studio.cli.common import GODOT_HINT, hinting_at_godot, status_line
from probe_studio.common.errors import SceneError, UserError
from probe_studio.common.files import file_digest, one_line
from probe_studio.common.worker import Worker
from probe_studio.importers.formats import is_godot_file, is_level_file
from probe_studio.importers.importing import Imported, import_level
from probe_studio.importers.level import Options
from probe_studio.importers.report import report_lines, report_object, require_ground
from probe_studio.importers.source import parse_plane, source_of
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_of_godot, was_run
from probe_studio.scene.reading import read_scene
from probe_studio.scene.writing import with_source_relative_to, write_scene


class _Outcome(NamedTuple):
    imported: Imported
    lines: list[str]  # These end the report.
    described: dict[str, Any]  # These keys join its JSON.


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
    imported, lines, described = (_read if options.godot is None else _run)(options, chosen, before)
    if before is not None:
        imported.level.assume(f"{output} was updated: your checks and your changes were kept.")
    write_scene(with_source_relative_to(imported.scene, None, output), output, may_replace={digest})
    if options.json:
        print(json.dumps(report_object(imported) | described))
    else:
        print(*report_lines(imported), *map(one_line, lines), sep="\n")
    return 0


def _read(options: Namespace, chosen: Options, before: Scene | None) -> _Outcome:
    if before and was_run(before):
        raise UserError(
            f"{options.output} was read from the running game, whose scripts may build its ground: "
            "add --godot to update it, or --afresh to replace it"
        )
    with hinting_at_godot(options.level), status_line() as progress, closing(Worker()) as worker:
        imported = import_level(options.level, chosen, before, progress, worker)
        if imported.level.players and not imported.level.character and options.character:
            imported.level.assume("Add --player FILE to take the character from the player's own file.")
        require_ground(options.level, imported)
    return _Outcome(imported, [GODOT_HINT] * is_of_godot(imported.scene), {})


def _run(options: Namespace, chosen: Options, before: Scene | None) -> _Outcome:
    from probe_studio.cli.game import found_lines, opened_level  # Other imports start sooner without these.

    if chosen.layers or chosen.plane or chosen.player or not chosen.character:
        raise UserError(
            "a running game has its own ground and player, so --godot takes none of --layer, --plane, "
            "--player and --no-character; --player-node chooses among its bodies"
        )
    opened = opened_level(options.level, options, chosen, before)
    game = opened.game.launch.described() | {"engine": opened.game.godot.title}
    return _Outcome(opened.imported, found_lines(opened), {"game": game})


def _is_same_level(earlier: Path, level: Path) -> bool:
    """If the earlier file has gone, a level of that name is taken to have moved."""
    return earlier.resolve() == level.resolve() if earlier.exists() else earlier.name == level.name


def _scene_to_update(output: Path, afresh: bool) -> Scene | None:
    if not output.is_file() or not output.stat().st_size:
        return None
    if is_level_file(output) or is_godot_file(output):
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
