"""What a window does with a file or a probe that it is handed."""

from pathlib import Path

from probe_studio.importers.formats import is_a_level
from probe_studio.plugins.choice import Choice, with_probe_settings
from probe_studio.ui.actions.level_import import import_new
from probe_studio.ui.dialogs import asking, log_dialog
from probe_studio.ui.window import Window


def open_any(window: Window, path: Path | None = None) -> None:
    """A scene, a level or a log."""
    path = path or asking.file_to_open(window, "Open scene", window.files.folder, "Scenes (*.json)")
    if path and path.suffix.lower() in log_dialog.SUFFIXES:
        open_log(window, path)
    elif path and is_a_level(path):
        import_new(window, window.studio, window.files, path)
    elif path:
        window.files.open(path)


def open_log(window: Window, path: Path | None = None) -> None:
    kinds = f"Logs ({' '.join(f'*{suffix}' for suffix in log_dialog.SUFFIXES)} *.json)"
    path = path or asking.file_to_open(window, "Open a game's log", window.files.folder, kinds)
    if path and log_dialog.read_and_show(window, window.studio, window.playback, path):
        window.panes.show_drawer("Timeline")


def apply_probe_choice(window: Window, choice: Choice) -> None:
    """The probe that the command line named."""
    studio = window.studio
    if isinstance(choice.source, Path):
        window.user_probes.load(choice.source)
    else:
        studio.choose_probe(choice.source.name)
    studio.editor.try_edit(
        "Set probe", lambda scene, _: with_probe_settings(scene, studio.probe, choice.settings)
    )


def offer_recovery(window: Window) -> None:
    window.studio.editor.finish_gesture()
    if not window.studio.document.modified and (recovered := window.autosave.recover()):
        window.files.show(recovered.scene, recovered.path, unsaved=True)
        window.studio.document.stamp = recovered.stamp
