"""File > Import, and Import again."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from probe_studio.common.errors import UserError
from probe_studio.editing.selection import NOTHING
from probe_studio.importers.formats import IMPORTERS
from probe_studio.importers.level import Options
from probe_studio.scene.model import Scene
from probe_studio.ui.dialogs import asking
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.state.studio import Studio

if TYPE_CHECKING:  # The importers bring in shapely, which the window starts sooner without.
    from probe_studio.importers.importing import Imported

_KINDS = f"Levels ({' '.join(f'*{suffix}' for suffix in IMPORTERS)})"


def import_new(window: QWidget, studio: Studio, files: Files, path: Path | None = None) -> None:
    path = path or asking.file_to_open(window, "Import a level", files.folder, _KINDS)
    if path and (imported := _ask(window, studio, path, Options(), None)) and files.confirm_discard():
        files.show(imported.scene, unsaved=True)
        _tell_what_is_missing(studio, imported)


def import_again(window: QWidget, studio: Studio, files: Files) -> None:
    from probe_studio.importers.source import source_of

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
    if path and (imported := _ask(window, studio, path, options, before)):
        studio.editor.edit("Import again", lambda *_: (imported.scene, NOTHING))
        studio.keep_the_capsule_in_view()
        _tell_what_is_missing(studio, imported)


def _ask(
    window: QWidget, studio: Studio, path: Path, options: Options, before: Scene | None
) -> "Imported | None":
    from probe_studio.ui.dialogs.import_dialog import ImportDialog

    dialog = ImportDialog(window, studio.theme, path, options, before)
    imported = dialog.imported if dialog.exec() else None
    dialog.stop()  # Quitting ends the dialog without closing it.
    dialog.deleteLater()
    return imported


def _tell_what_is_missing(studio: Studio, imported: "Imported") -> None:
    if count := sum(map(len, imported.level.unread.values())):
        studio.tell(
            f"{count:,} of the level's parts could not be read, and may be ground that is missing here."
        )
