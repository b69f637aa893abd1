"""What a window does with a file or a probe that it is handed."""

from pathlib import Path

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.importers.formats import is_a_level
from probe_studio.plugins.choice import Choice, with_typed_settings
from probe_studio.runs import logs
from probe_studio.runs.followed_log import FollowedLog
from probe_studio.runs.log_table import read_table
from probe_studio.runs.log_tail import LogTail
from probe_studio.ui.actions.level_import import import_new
from probe_studio.ui.dialogs import asking, log_dialog
from probe_studio.ui.painting.camera import padded
from probe_studio.ui.workbench import Workbench


def open_any(bench: Workbench, path: Path | None = None) -> None:
    """A scene, a level or a log."""
    path = path or asking.file_to_open(bench.window, "Open scene", bench.files.folder, "Scenes (*.json)")
    if path and path.suffix.lower() in log_dialog.SUFFIXES:
        open_log(bench, path)
    elif path and is_a_level(path):
        import_new(bench, path)
    elif path:
        bench.files.open(path)


def open_log(bench: Workbench, path: Path | None = None) -> None:
    kinds = f"Logs ({' '.join(f'*{suffix}' for suffix in log_dialog.SUFFIXES)} *.json)"
    path = path or asking.file_to_open(bench.window, "Open a game's log", bench.files.folder, kinds)
    if path is None:
        return
    studio, warnings = bench.studio, list[str]()
    tail = LogTail(path).skip_to_the_end()  # Before the table is read, so that no later change is missed.
    try:
        dialog = log_dialog.LogDialog(bench.window, studio, table := read_table(path))
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return
        frames = logs.logged_frames(table, reading := dialog.reading(), studio.scene, warnings)
    except UserError as error:
        asking.show_error(bench.window, str(error))
        return
    warnings = [*table.warnings, *warnings]
    playback, before = bench.playback, bench.playback.timeline_run
    bench.log_follower.show_log(frames, one_line(path.name))
    if playback.timeline_run is before:  # It could not be measured, and the window has said why.
        return
    bench.log_follower.follow(FollowedLog(tail, table, reading, playback.timeline_run))
    if playback.is_growing:  # Its last line is only waiting, and its first steps are too little to frame.
        warnings = [each for each in warnings if "is cut short" not in each]
    else:
        studio.frame(padded(frames["position"], 4 * studio.scene.capsule.radius))
    if told := "\n".join(warnings):
        studio.tell(told)
    bench.panes.show_drawer("Timeline")


def apply_probe_choice(bench: Workbench, choice: Choice) -> None:
    """The probe that the command line named."""
    studio = bench.studio
    if isinstance(choice.source, Path):
        bench.user_probes.load(choice.source)
    else:
        studio.choose_probe(choice.source.name)
    studio.editor.try_edit(
        "Set probe", lambda scene, _: with_typed_settings(scene, studio.probe, choice.settings)
    )


def offer_recovery(bench: Workbench) -> None:
    bench.studio.editor.finish_gesture()
    if not bench.studio.document.modified and (recovered := bench.autosave.recover()):
        bench.files.show(recovered.scene, recovered.path, unsaved=True)
        bench.studio.document.stamp = recovered.stamp
