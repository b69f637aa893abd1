"""Saving an audit's findings from the window."""

import json
from collections.abc import Callable
from contextlib import closing

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from probe_studio.audit import reports
from probe_studio.common.errors import Cancelled, UserError
from probe_studio.common.files import save_file
from probe_studio.controllers.step import Setup
from probe_studio.runs.run import Run
from probe_studio.runs.runner import runner_of
from probe_studio.runs.scripts import Script
from probe_studio.ui.dialogs import asking
from probe_studio.ui.dialogs.waiting import waited_for
from probe_studio.ui.jobs.audit_outcome import AuditOutcome
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.painting.art import Art
from probe_studio.ui.painting.finding_pictures import html_report, replay_of


def export_findings(window: QWidget, outcome: AuditOutcome | None, files: Files, art: Art | None) -> None:
    if outcome is None:
        return
    kinds = {"html": "Report with pictures", "csv": "Spreadsheet", "json": "JSON"}
    path = asking.file_to_save(window, "Export findings", files.suggested("-audit"), kinds)
    if path is None:
        return
    audit, against = outcome.audit, outcome.against

    def written(write: Callable[[], bytes]) -> bytes:
        return waited_for(window, f"Writing {path.name}", lambda _: write())

    writers: dict[str, Callable[[], bytes]] = {
        ".html": lambda: _with_pictures(window, outcome, art),
        ".csv": lambda: written(lambda: reports.as_csv(audit, against)),
        ".json": lambda: written(lambda: json.dumps(reports.as_json(audit, against), indent=2).encode()),
    }
    try:
        if path.suffix.lower() not in writers:
            raise UserError(f"{path}: the name must end in .html, .csv or .json")
        save_file(path, writers[path.suffix.lower()]())
    except Cancelled:
        pass
    except UserError as error:
        asking.show_error(window, str(error))


def _with_pictures(window: QWidget, outcome: AuditOutcome, art: Art | None) -> bytes:
    progress = QProgressDialog(
        "Drawing the findings…", "Cancel", 0, min(len(outcome.rows), reports.MOST_PICTURES) + 1, window
    )
    progress.setWindowModality(Qt.WindowModality.WindowModal)
    progress.setMinimumDuration(800)
    progress.setValue(0)

    def drawn() -> None:
        progress.setValue(progress.value() + 1)
        if progress.wasCanceled():
            raise Cancelled

    def replay(setup: Setup, script: Script) -> Run:
        """A game may take seconds, or hang, so the window paints and can cancel meanwhile."""
        if not setup.controller.runner:
            return replay_of(setup, script)
        progress.show()
        with closing(runner_of(setup).record(setup, script)) as recording:
            for _ in recording.play_script():
                QApplication.processEvents()
                if progress.wasCanceled():
                    raise Cancelled
        if (run := recording.run).failed:
            raise UserError(run.ending)
        return run

    try:
        return html_report(outcome.audit, outcome.against, drawn, replay, art)
    finally:
        progress.reset()
        progress.deleteLater()
