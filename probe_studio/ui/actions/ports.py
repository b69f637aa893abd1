"""Saving the article's method into the reader's own game."""

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QTabBar

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line, save_file
from probe_studio.probes.ports import GODOT_PORT, PORTS, Port, port_source
from probe_studio.runs.logs.loggers import GODOT_4, logger_for
from probe_studio.ui.actions.loggers import level_of
from probe_studio.ui.controls.widgets import button, column, label
from probe_studio.ui.dialogs import asking
from probe_studio.ui.dialogs.asking import Button, run_once, standard_buttons
from probe_studio.ui.workbench import Workbench


class PortDialog(QDialog):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window)
        self.setWindowTitle("Save the method for your game")
        self._bench, self._level = bench, level_of(bench)
        self.tabs, self.code, self.status = QTabBar(), QPlainTextEdit(readOnly=True), label(wrap=True)
        self.tabs.setExpanding(False)
        self.tabs.setAccessibleName("Language")
        for port in PORTS:
            self.tabs.addTab(port.language)
        if GODOT_4.project_of(self._level):
            self.tabs.setCurrentIndex(PORTS.index(GODOT_PORT))
        self.code.setAccessibleName("The file")
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setTabStopDistance(self.code.fontMetrics().horizontalAdvance("    "))
        buttons = standard_buttons(self, Button.Close)
        buttons.addButton(button("Copy", self._copy), QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(save := button("Save…", self._save), QDialogButtonBox.ButtonRole.ActionRole)
        self.setLayout(column(self.tabs, self.code, self.status, buttons, margins=(12, 12), spacing=8))
        save.setDefault(True)
        self.tabs.currentChanged.connect(self._refresh)
        self.resize(self.screen().availableSize().boundedTo(bench.window.size()) * 0.85)
        self._refresh()

    @property
    def port(self) -> Port:
        return PORTS[self.tabs.currentIndex()]

    def _refresh(self) -> None:
        self.code.setPlainText(port_source(self.port, self._bench.studio.scene))
        self.status.setText(
            "The method in 3D, as one file. Its radius, reach and stand angle start as this scene's: "
            "set them to your body's."
        )

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.code.toPlainText())
        self.status.setText(f"Copied. Paste it into a file named {self.port.file.name}.")

    def _save(self) -> None:
        port, logger = self.port, logger_for(self._level)
        project = logger.project_of(self._level) if logger.engine == port.engine else None
        suggested = (logger.place_in(project) if project else self._level).with_name(port.file.name)
        kinds = {port.file.suffix.removeprefix("."): port.language}
        if not (path := asking.file_to_save(self, "Save the method", suggested, kinds)):
            return
        try:
            save_file(path, self.code.toPlainText().encode())
        except UserError as error:
            asking.show_error(self, str(error))
            return
        self._bench.studio.show_message(f"Saved {one_line(path.name)}. {port.attaching}")
        self.accept()


def save_method(bench: Workbench) -> None:
    run_once(PortDialog(bench))
