"""Opening a game in a worker process, where it holds up no window and can be stopped at any moment."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.worker import report_activity
from probe_studio.engines.godot.engine import close_engines
from probe_studio.engines.godot.executable import godot_at
from probe_studio.engines.godot.launch import Launch
from probe_studio.engines.godot.opening import open_game
from probe_studio.engines.godot.project_copy import project_of, stamps_in
from probe_studio.engines.godot.reopening import reopen_game
from probe_studio.importers.game import Game
from probe_studio.importers.level import Options
from probe_studio.importers.report import report_lines, require_ground
from probe_studio.importers.source import source_of
from probe_studio.scene.model import Scene

# Editors leave these beside a file that is being edited, and our own reports change no game either.
_NO_PART_OF_A_GAME = "~", ".tmp", ".swp", ".swx", ".bak", ".html", ".md"


class ReadGame(NamedTuple):
    scene: Scene
    game: Game  # It has the controller.
    report: list[str]


def read_running_game(
    scene: Scene, scene_path: Path | None, godot: str | None, launch: Launch | None, afresh: bool
) -> ReadGame:
    """With `afresh`, the scene only names its level. Raises UserError, and leaves no engine running."""
    report_activity("Starting Godot")
    try:
        if not afresh:
            merged, game, opened = reopen_game(scene, scene_path, godot_at(godot), report_activity, launch)
            body = game.scene.capsule
            if (merged.capsule.shape, merged.capsule.size) != (body.shape, body.size):
                # A body that the user corrected for our model is not the one that the game moves.
                merged = replace(merged, capsule=body.at(merged.capsule.position))
            return ReadGame(merged, game, report_lines(opened.imported))
        path, options = source_of(scene, scene_path)
        options = Options(pixels_per_metre=options.pixels_per_metre)
        imported, controller, _ = open_game(path, godot_at(godot), options, None, report_activity, launch)
    finally:
        close_engines()
    require_ground(path, imported)
    game = Game(imported.scene, path.name, path.name, {}, [], {}, controller)
    return ReadGame(imported.scene, game, report_lines(imported))


def project_stamps(path: Path) -> dict[str, list[int]]:
    """By their full paths, the files whose saving may change the game."""
    project = project_of(path)
    return {
        os.path.join(project, *name.split("/")): stamp
        for name, stamp in stamps_in(project).items()
        if not (name.rpartition("/")[2].startswith((".", "#")) or name.endswith(_NO_PART_OF_A_GAME))
    }
