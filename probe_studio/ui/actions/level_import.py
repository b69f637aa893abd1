"""File > Import, and Import again."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from probe_studio.audit.assumptions import assumed_in
from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.editing.selection import NOTHING
from probe_studio.importers.formats import IMPORTERS, is_godot_file, is_level_file, level_name
from probe_studio.importers.level import Options
from probe_studio.probes.game_probe import GAME_PROBE, check_text
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import was_run
from probe_studio.ui.actions.running_game import run_game, run_new_game
from probe_studio.ui.dialogs import asking
from probe_studio.ui.state.studio import Offer
from probe_studio.ui.workbench import Workbench

if TYPE_CHECKING:  # The importers bring in shapely, which the window starts sooner without.
    from probe_studio.importers.importing import Imported
    from probe_studio.ui.dialogs.import_dialog import ImportDialog

_KINDS = f"Levels ({' '.join(f'*{suffix}' for suffix in IMPORTERS)} project.godot)"


def import_new(bench: Workbench, path: Path | None = None) -> None:
    window, studio, files = bench.window, bench.studio, bench.files
    path = path or asking.file_to_open(window, "Import a level", files.folder, _KINDS)
    if path and not is_level_file(path) and is_godot_file(path):
        if _confirms_project(bench, path):
            run_new_game(bench, path, Options(), None)
    elif path and (dialog := _ask(bench, path, Options(), None)):
        # A question would let Qt delete the dialog.
        imported, world, options = dialog.imported, dialog.world, dialog.options
        if dialog.runs_game:
            run_new_game(bench, path, options, imported.scene if imported else None)
        elif imported and files.confirm_discard():
            files.show(imported.scene, unsaved=True, came_from=path.absolute(), world=world)
            if studio.probe is GAME_PROBE:
                bench.panes.tabs.edit_ground_check()
            elif imported.level.character and "ground_check" in assumed_in(studio.scene, studio.probe, None):
                bench.panes.tabs.show_form("Body")
            studio.show_message(
                "\n".join([*_missing(imported), *_next_steps(bench)]),
                Offer("Audit", bench.panes.audit),
            )


def import_again(bench: Workbench) -> None:
    from probe_studio.importers.source import source_of

    window, studio, files = bench.window, bench.studio, bench.files
    studio.editor.finish_gesture()
    before = studio.document.committed
    try:
        source, options = source_of(before, studio.document.origin)
    except UserError as error:
        asking.show_error(window, str(error))
        return
    path = (
        source
        if source.is_file()
        else asking.file_to_open(window, f"Where is {source.name} now?", files.folder, _KINDS)
    )
    if path and was_run(before):
        question = f"This level was read from your running game. Read it again?\n\n{asking.RUNS_THEIR_CODE}"
        if bench.game_session.is_on or asking.ask(window, question, "Run my game") == "Run my game":
            _run_again(bench, path, source)
    elif path and (dialog := _ask(bench, path, options, before)):
        if dialog.runs_game:
            _run_again(bench, path, source)
        elif imported := dialog.imported:
            bench.game_session.stop()
            studio.editor.edit("Import again", lambda *_: (imported.scene, NOTHING))
            studio.keep_capsule_in_view()
            for warning in _missing(imported):
                studio.show_message(warning)


def _run_again(bench: Workbench, path: Path, was: Path) -> None:
    if path != was:
        moved = {"path": path.absolute().as_posix()}
        bench.studio.editor.try_edit(
            "Find the game", lambda scene, _: replace(scene, source=scene.source | moved)
        )
    run_game(bench)


def _confirms_project(bench: Workbench, path: Path) -> bool:
    """A project has no level to preview: only the running game knows what its main scene leads to."""
    question = (
        f"Run the game “{one_line(level_name(path))}” from its main scene, and walk the level "
        f"that it leads to?\n\n{asking.RUNS_THEIR_CODE} To import a level without that, open its .tscn file."
    )
    return asking.ask(bench.window, question, "Run my game") == "Run my game"


def _ask(bench: Workbench, path: Path, options: Options, before: Scene | None) -> "ImportDialog | None":
    from probe_studio.ui.dialogs.import_dialog import ImportDialog

    has_godot = is_godot_file(path) and bool(bench.game_session.godot)
    dialog = ImportDialog(bench.window, bench.studio.theme, path, options, before, has_godot=has_godot)
    accepted = asking.run_once(dialog)
    dialog.stop()  # Quitting ends the dialog without closing it.
    return dialog if accepted else None


def _missing(imported: "Imported") -> Iterator[str]:
    if count := sum(map(len, imported.level.unread.values())):
        yield f"{count:,} of the level's parts could not be read, and may be ground that is missing here."


def _next_steps(bench: Workbench) -> Iterator[str]:
    studio = bench.studio
    subject = "body" if bench.auditor.prefers_to_walk else "probe"
    yield f"An audit finds where the {subject} goes wrong in this level, and why."
    # A clean audit of a built-in probe would otherwise pass for one of the game's own check.
    if studio.probe is GAME_PROBE:
        yield one_line(
            f"Your game's ground check is {check_text(studio.scene.ground_check, studio.scene.units)}."
        )
    elif not (studio.controller.builtin_probe or studio.probe.is_users):
        yield f"“{studio.probe.label}” stands in for your game's ground check."
        yield "To test yours, press “Set it…” in the Body tab."
