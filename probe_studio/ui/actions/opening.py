"""What a window does with a file or a probe that it is handed."""

from pathlib import Path

from probe_studio.importers.formats import is_godot_file, is_level_file
from probe_studio.plugins.choice import Choice, with_typed_settings
from probe_studio.runs.logs import LOG_SUFFIXES
from probe_studio.ui.actions.level_import import import_new
from probe_studio.ui.dialogs import asking
from probe_studio.ui.workbench import Workbench

_KINDS = "Scenes and games (*.json *.tscn *.unity project.godot)"


def open_any(bench: Workbench, path: Path | None = None) -> None:
    """A scene, a level or a log."""
    path = path or asking.file_to_open(bench.window, "Open scene", bench.files.folder, _KINDS)
    if path and path.suffix.lower() in LOG_SUFFIXES:
        open_log(bench, path)
    elif path and (is_level_file(path) or is_godot_file(path)):
        import_new(bench, path)
    elif path:
        bench.files.open(path)


def open_log(bench: Workbench, path: Path | None = None) -> None:
    from probe_studio.ui.actions.log_opening import ask_and_open  # A start needs no reader of logs.

    ask_and_open(bench, path)


def apply_probe_choice(bench: Workbench, choice: Choice) -> None:
    """The probe that the command line named."""
    studio = bench.studio
    if not isinstance(choice.source, Path):
        studio.choose_probe(choice.source.name)
    elif not bench.user_probes.load(choice.source):
        return
    studio.editor.try_edit(
        "Set probe", lambda scene, _: with_typed_settings(scene, studio.probe, choice.settings)
    )


def offer_recovery(bench: Workbench) -> None:
    files = bench.files
    bench.studio.editor.finish_gesture()
    if not bench.studio.document.modified and (recovered := bench.autosave.recover(files.confirm_discard)):
        files.show(recovered.scene, recovered.path, unsaved=True, digest=recovered.digest)
