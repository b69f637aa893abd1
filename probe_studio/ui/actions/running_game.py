"""The clicks that run the user's game. Nothing else in the window starts one."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from probe_studio.common.errors import UserError
from probe_studio.controllers import godot4
from probe_studio.editing.character import with_character
from probe_studio.importers.formats import level_name
from probe_studio.importers.level import Options
from probe_studio.importers.source import options_object
from probe_studio.scene.model import Scene
from probe_studio.ui.dialogs import asking
from probe_studio.ui.workbench import Workbench


def run_game(bench: Workbench) -> None:
    """The game of the scene on show."""
    if has_godot(bench):
        bench.game_session.run()


def run_new_game(bench: Workbench, path: Path, options: Options, preview: Scene | None) -> None:
    """The level as its files give it, if they do, is on show while the game starts."""
    if has_godot(bench) and bench.files.confirm_discard():
        empty = Scene(name=level_name(path), source=options_object(path, options))
        shown = preview if preview and preview.colliders else with_character(empty, godot4.CONTROLLER)
        bench.files.show(shown, came_from=path.absolute())
        bench.game_session.run(afresh=True)


def correct_launch(bench: Workbench) -> None:
    from probe_studio.engines.godot.launch import Launch, launch_from
    from probe_studio.ui.dialogs.launch_dialog import LaunchDialog

    session = bench.game_session
    try:
        launch = session.launch or launch_from(bench.studio.scene.source.get("game", {}))
    except UserError:  # The dialog is the way to mend a record that is spoiled.
        launch = Launch()
    dialog = LaunchDialog(
        bench.window, launch, session.report, session.godot, lambda parent: _choose_godot(bench, parent)
    )
    if asking.run_once(dialog) and has_godot(bench):
        session.run(dialog.launch)


def has_godot(bench: Workbench) -> bool:
    """If none is found, the user is asked to point at one."""
    return bool(bench.game_session.godot or _choose_godot(bench, bench.window))


def _choose_godot(bench: Workbench, parent: QWidget) -> Path | None:
    path = asking.file_to_open(parent, "Where is your Godot 4?", Path.home(), "Godot (*odot*)")
    if path:
        bench.game_session.choose_godot(path)
    return path
