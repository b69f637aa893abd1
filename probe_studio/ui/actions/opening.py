"""What a window does with a file or a probe that it is handed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from probe_studio.common.errors import Cancelled, UserError
from probe_studio.common.files import one_line
from probe_studio.importers.formats import is_godot_file, is_level_file
from probe_studio.plugins.choice import Choice, with_typed_settings
from probe_studio.runs.logs.following import FollowedLog
from probe_studio.runs.logs.reading import logged_frames
from probe_studio.runs.logs.table import Table, read_table
from probe_studio.runs.logs.tail import LogTail
from probe_studio.runs.timeline import LogSource, judged_log
from probe_studio.ui.actions.level_import import import_new
from probe_studio.ui.dialogs import asking, log_dialog
from probe_studio.ui.dialogs.waiting import waited_for
from probe_studio.ui.painting.camera import padded
from probe_studio.ui.workbench import Workbench

_KINDS = "Scenes and games (*.json *.tscn project.godot)"


def open_any(bench: Workbench, path: Path | None = None) -> None:
    """A scene, a level or a log."""
    path = path or asking.file_to_open(bench.window, "Open scene", bench.files.folder, _KINDS)
    if path and path.suffix.lower() in log_dialog.SUFFIXES:
        open_log(bench, path)
    elif path and (is_level_file(path) or is_godot_file(path)):
        import_new(bench, path)
    elif path:
        bench.files.open(path)


def open_log(bench: Workbench, path: Path | None = None) -> None:
    kinds = f"Logs ({' '.join(f'*{suffix}' for suffix in log_dialog.SUFFIXES)} *.json)"
    path = path or asking.file_to_open(bench.window, "Open a game's log", bench.files.folder, kinds)
    if path is None:
        return
    window, studio, playback, warnings = bench.window, bench.studio, bench.playback, list[str]()
    name = one_line(path.name)
    studio.editor.finish_gesture()
    try:
        tail, table = waited_for(window, f"Reading {name}", partial(_read_log, path))
        dialog = log_dialog.LogDialog(window, studio, table)
        if not asking.run_once(dialog):
            return
        reading, setup = dialog.reading(), studio.log_setup()

        def measured(stop_if_cancelled: Callable[[], None]) -> FollowedLog:
            frames = logged_frames(table, reading, setup.scene, warnings)
            return FollowedLog(
                tail, table, reading, judged_log(frames, LogSource(name), setup, stop_if_cancelled)
            )

        log = waited_for(window, f"Checking {name} against the level", measured)
    except UserError as error:
        asking.show_error(window, str(error))
        return
    except Cancelled:
        return
    warnings, corners = [*table.warnings, *warnings], log.timeline_run.frames["position"]
    bench.log_follower.follow(log)
    # A growing log's last line is only waiting, and its first steps are too little to frame.
    if playback.is_growing:
        warnings = [each for each in warnings if "is cut short" not in each]
    else:
        studio.frame(padded(corners, 4 * studio.scene.capsule.radius))
    if told := "\n".join(warnings):
        studio.show_message(told)
    bench.panes.show_drawer("Timeline")


def _read_log(path: Path, stop_if_cancelled: Callable[[], None]) -> tuple[LogTail, Table]:
    tail = LogTail(path).skip_to_end()  # The tail is taken first, so that no later change is missed.
    return tail, read_table(path)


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
