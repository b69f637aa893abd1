"""Saving a scene's checks, and the command that runs them in CI."""

import shlex
from pathlib import Path

from probe_studio.audit.checks import needed_controller, needed_file, needs_game
from probe_studio.scene.pending import was_run
from probe_studio.scene.user_files import is_same_file
from probe_studio.ui.controls.widgets import copy_line
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.state.studio import Studio


def save_for_ci(studio: Studio, files: Files) -> None:
    done = "Saved. The command for CI, from the scene's folder, is copied"
    if files.save() and (path := studio.document.path):
        copy_line(studio, _command(studio, path), done)


def _command(studio: Studio, path: Path) -> str:
    """A scene never runs a file, so the command names those that its checks were pinned with."""
    from probe_studio.importers.source import path_from  # The window starts sooner without the importers.

    words = ["probe-studio", "check", _as_argument(path.name)]
    for flag, needed_by, loaded in (
        ("--probe", needed_file, studio.user_probe),
        ("--controller", needed_controller, studio.user_controller),
    ):
        if name := next(filter(None, map(needed_by, studio.scene.checks)), ""):
            is_loaded = loaded and is_same_file(loaded.path.name, name)
            words += [flag, _as_argument(path_from(path, loaded.path) if loaded and is_loaded else name)]
    runs_game = was_run(studio.scene) or any(map(needs_game, studio.scene.checks))
    return shlex.join(words + ["--godot"] * runs_game)


def _as_argument(path: str) -> str:
    """A path that begins with a dash would be taken for a flag."""
    return f"./{path}" if path.startswith("-") else path
