"""The window: it puts the parts together."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from probe_studio.bundled import WELCOME_SCENE
from probe_studio.ui.bars import StatusBar, ToolBar
from probe_studio.ui.jobs.audit_export import export_findings
from probe_studio.ui.jobs.auditor import Auditor
from probe_studio.ui.jobs.autosave import Autosave
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.jobs.opening import open_any
from probe_studio.ui.jobs.own_probes import OwnProbes
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.jobs.preferences import Preferences
from probe_studio.ui.jobs.remembering import remember, restore
from probe_studio.ui.menus.bar import fill_menu_bar, show_context_menu
from probe_studio.ui.menus.commands import Commands
from probe_studio.ui.panes import Panes
from probe_studio.ui.stage.gamepad import Gamepad
from probe_studio.ui.stage.stage import Stage
from probe_studio.ui.studio import Studio
from probe_studio.ui.theme import DARK, LIGHT, Theme, apply_theme, system_theme

open_windows: list["Window"] = []


class Window(QMainWindow):
    def __init__(self, home: Path) -> None:
        """`home` is the folder for preferences and drafts."""
        super().__init__()
        self._home, self._preferences = home, Preferences(home)
        self.studio = studio = Studio(self)
        self.theme_choice = self._preferences.get("theme", "system")
        studio.theme = self._chosen_theme()
        self.files = Files(self, studio, self._preferences)
        self.autosave = Autosave(self, studio, home / "drafts")
        self.auditor, self.own_probes = Auditor(studio), OwnProbes(self, studio)
        self.playback = Playback(studio)
        self.stage = Stage(studio, self.files.turn_page)
        self.panes = Panes(studio, self.stage, self.auditor, self.playback, self.export_findings)
        self.commands = Commands(self, studio)
        fill_menu_bar(self)
        self.toolbar, self.status = ToolBar(studio, self.commands), StatusBar(studio, self.playback)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.setCentralWidget(self.panes)
        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setWindowIcon(DARK.icon("app"))
        gamepad = Gamepad(studio, self.playback)
        for canvas in (self.stage.canvas, self.stage.second_canvas):
            canvas.installEventFilter(gamepad)
            canvas.menu_wanted.connect(lambda at: show_context_menu(self, at))
        self.files.opened.connect(self.stage.banner.begin)
        self.files.opened.connect(self.auditor.forget)
        self.files.opened.connect(self._begin_the_run)
        self.files.opened.connect(self.panes.verdict.shrink)
        studio.pace.listen(self._show_the_title)
        QApplication.styleHints().colorSchemeChanged.connect(self._wear_the_theme)
        apply_theme(studio.theme)  # Only now, so that each widget is styled once.
        restore(self, self._preferences)
        self.files.open_copy(WELCOME_SCENE)
        self.stage.canvas.setFocus()
        open_windows.append(self)

    def _begin_the_run(self, lesson: str) -> None:
        """A lesson on motion opens with its run."""
        self.playback.clear()
        runs = [check for check in self.studio.scene.checks if check.inputs]
        if lesson and runs:
            self.panes.show_run(runs[0])

    def export_findings(self) -> None:
        if self.auditor.outcome:
            export_findings(self, self.auditor.outcome, self.files.suggested("-audit"))

    def open_another(self) -> None:
        window = Window(self._home)
        window.files.new()
        window.show()

    def choose_theme(self, name: str) -> None:
        self._preferences.set(theme=name)
        for window in open_windows:
            window.theme_choice = name
            window._wear_the_theme()

    def back_out(self) -> None:
        if self.playback.mode in ("playing", "replaying"):
            self.playback.pause()
        elif self.studio.step is not None and not self.studio.editor.tool.busy:
            self.studio.choose_step(None)
        elif (
            self.stage.canvas.hasFocus()
            or self.stage.second_canvas.hasFocus()
            or self.studio.editor.tool.busy
        ):
            self.studio.editor.escape()
        self.stage.notice.hide()
        self.stage.canvas.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            # Later, because a question asked now would hold up the program that the file came from.
            QTimer.singleShot(0, self, lambda: open_any(self, paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self not in open_windows:
            return
        if not self.files.may_let_go():
            event.ignore()
            return
        remember(self, self._preferences)
        self.files.watcher.stop()
        self.autosave.stop()
        self.auditor.close()
        self.playback.close()
        self.own_probes.close()
        open_windows.remove(self)

    def _chosen_theme(self) -> Theme:
        return {"dark": DARK, "light": LIGHT}.get(self.theme_choice) or system_theme()

    def _wear_the_theme(self) -> None:
        self.studio.theme = self._chosen_theme()
        apply_theme(self.studio.theme)
        self.studio.changed.emit()

    def _show_the_title(self) -> None:
        # Qt puts the modified mark where [*] stands, and reads a doubled one as plain text.
        self.setWindowTitle(f"{self.files.name.replace('[*]', '[*][*]')}[*] – Probe Studio")
        self.setWindowModified(self.studio.document.modified)
