"""Saving a logger into the user's game, and offering the log that it writes."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line, save_file
from probe_studio.runs.logs.loggers import LOG_NAME, LOGGERS, Logger, logger_for
from probe_studio.ui.actions.opening import open_log
from probe_studio.ui.controls.widgets import button, column, label, row
from probe_studio.ui.dialogs import asking
from probe_studio.ui.dialogs.asking import Button, run_once, standard_buttons
from probe_studio.ui.state.studio import Offer
from probe_studio.ui.workbench import Workbench


class LoggerDialog(QDialog):
    def __init__(self, parent: QWidget, level: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a logger to your game")
        logger = logger_for(level)
        self.engine, self.status = QComboBox(), label(wrap=True)
        self.engine.addItems([each.engine for each in LOGGERS])
        self.engine.setCurrentText(logger.engine)
        self.folder = QLineEdit(str(logger.project_of(level) or level.parent))
        self.engine.setAccessibleName("Engine")
        self.folder.setAccessibleName("Project")
        browse = button("Browse…", self._browse)
        form = QFormLayout()
        form.addRow("Engine", self.engine)
        form.addRow("Project", row(self.folder, browse, spacing=6))
        self.status.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        buttons = standard_buttons(self, Button.Cancel)
        self._save = buttons.addButton(Button.Save)
        self.setLayout(column(form, self.status, buttons, margins=(12, 12), spacing=8))
        self.engine.currentIndexChanged.connect(self._refresh)
        self.folder.textChanged.connect(self._refresh)
        self.resize(560, 0)
        self._refresh()

    @property
    def logger(self) -> Logger:
        return LOGGERS[self.engine.currentIndex()]

    @property
    def project(self) -> Path | None:
        """Any folder inside it will do."""
        with suppress(OSError, ValueError, RuntimeError):
            return self.logger.project_of(Path(self.folder.text()).expanduser() / LOG_NAME)
        return None

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Your game's project", self.folder.text()):
            self.folder.setText(chosen)

    def _refresh(self) -> None:
        logger, project = self.logger, self.project
        self._save.setEnabled(project is not None)
        if project is None:
            self.status.setText(f"Choose your game's folder: the one that holds {logger.marker}.")
        else:
            saved = one_line(str(logger.place_in(project)))
            self.status.setText(f"This saves {saved}, which writes {LOG_NAME} in the project's folder.")


def add_logger(bench: Workbench) -> None:
    dialog = LoggerDialog(bench.window, level_of(bench))
    accepted, logger, project = run_once(dialog), dialog.logger, dialog.project
    if not accepted or project is None:
        return
    target, text, log = logger.place_in(project), logger.file.read_bytes(), project / LOG_NAME
    try:
        answer = _ask_to_replace(bench, target, text)
        if answer == "Cancel":
            return
        if answer == "Replace":
            save_file(target, text)
    except UserError as error:
        asking.show_error(bench.window, str(error))
        return
    studio, offer = bench.studio, Offer("Follow it", lambda: open_log(bench, log))
    told = f"{target.name} is in your project. {logger.attaching}"
    if bench.log_follower.has_frames(log):
        studio.show_message(f"{told} Its {LOG_NAME} is there already.", offer)
    else:
        waiting = Offer("Stop waiting", bench.log_follower.stop_waiting)
        studio.show_message(f"{told} Then run the game. Waiting for {LOG_NAME}…", waiting)
        bench.log_follower.wait_for(
            log, lambda: studio.show_message(f"Your game has written {LOG_NAME}.", offer)
        )


def level_of(bench: Workbench) -> Path:
    """The file that the scene was imported from or, with none, a name in the current folder."""
    from probe_studio.importers.source import source_of  # The importers are slow to load.

    document = bench.studio.document
    with suppress(UserError):
        if document.scene.source.get("path"):
            return source_of(document.scene, document.origin)[0].resolve()
    return bench.files.folder / LOG_NAME


def _ask_to_replace(bench: Workbench, target: Path, text: bytes) -> str:
    with suppress(OSError):
        if not target.exists():
            return "Replace"
        if target.is_file() and target.read_bytes() == text:
            return "Keep mine"
    question = f"There is already another {one_line(str(target))}. Replace it?"
    return asking.ask(bench.window, question, "Keep mine", "Replace")
