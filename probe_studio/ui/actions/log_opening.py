"""Reading a game's log, and putting it on the timeline."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from probe_studio.common.errors import Cancelled, UserError
from probe_studio.common.files import one_line
from probe_studio.runs.logs import LOG_SUFFIXES
from probe_studio.runs.logs.following import FollowedLog
from probe_studio.runs.logs.reading import logged_frames
from probe_studio.runs.logs.table import Table, read_table
from probe_studio.runs.logs.tail import LogTail
from probe_studio.runs.timeline import LogSource, judged_log
from probe_studio.ui.dialogs import asking, log_dialog
from probe_studio.ui.dialogs.waiting import waited_for
from probe_studio.ui.painting.camera import padded
from probe_studio.ui.workbench import Workbench


def ask_and_open(bench: Workbench, path: Path | None) -> None:
    kinds = f"Logs ({' '.join(f'*{suffix}' for suffix in LOG_SUFFIXES)} *.json)"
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
