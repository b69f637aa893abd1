"""File > Import, and Import again."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from probe_studio.common.errors import UserError
from probe_studio.editing.selection import NOTHING
from probe_studio.importers.formats import IMPORTERS
from probe_studio.importers.level import Options
from probe_studio.physics.world import World
from probe_studio.scene.model import Scene
from probe_studio.ui.controls.widgets import CUSTOM_ENTRY
from probe_studio.ui.dialogs import asking
from probe_studio.ui.state.studio import Offer, Studio
from probe_studio.ui.workbench import Workbench

if TYPE_CHECKING:  # The importers bring in shapely, which the window starts sooner without.
    from probe_studio.importers.importing import Imported

_KINDS = f"Levels ({' '.join(f'*{suffix}' for suffix in IMPORTERS)})"


def import_new(bench: Workbench, path: Path | None = None) -> None:
    window, studio, files = bench.window, bench.studio, bench.files
    path = path or asking.file_to_open(window, "Import a level", files.folder, _KINDS)
    if path and (answer := _ask(window, studio, path, Options(), None)) and files.confirm_discard():
        imported, world = answer
        files.show(imported.scene, unsaved=True, came_from=path.absolute(), world=world)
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
    if path and (answer := _ask(window, studio, path, options, before)):
        imported, _ = answer
        studio.editor.edit("Import again", lambda *_: (imported.scene, NOTHING))
        studio.keep_capsule_in_view()
        for warning in _missing(imported):
            studio.show_message(warning)


def _ask(
    window: QWidget, studio: Studio, path: Path, options: Options, before: Scene | None
) -> "tuple[Imported, World] | None":
    from probe_studio.ui.dialogs.import_dialog import ImportDialog

    dialog = ImportDialog(window, studio.theme, path, options, before)
    accepted = asking.run_once(dialog)
    dialog.stop()  # Quitting ends the dialog without closing it.
    return (dialog.imported, dialog.world) if accepted and dialog.imported and dialog.world else None


def _missing(imported: "Imported") -> Iterator[str]:
    if count := sum(map(len, imported.level.unread.values())):
        yield f"{count:,} of the level's parts could not be read, and may be ground that is missing here."


def _next_steps(bench: Workbench) -> Iterator[str]:
    studio = bench.studio
    subject = "character" if bench.auditor.prefers_to_walk else "probe"
    yield f"An audit finds where the {subject} goes wrong in this level, and why."
    # A clean audit of a built-in probe would otherwise pass for one of the game's own check.
    if not (studio.controller.builtin_probe or studio.probe.is_users):
        yield f"“{studio.probe.label}” stands in for your game's ground check."
        yield f"To test yours, choose “{CUSTOM_ENTRY}” in the list of probes."
