"""The window itself. It loads little, so that it is on screen before `wiring.py` has made its parts."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from probe_studio.ui.preferences import Preferences
from probe_studio.ui.theme import DARK, LIGHT, Theme, apply_theme, system_theme

if TYPE_CHECKING:
    from probe_studio.ui.bars import StatusBar, ToolBar
    from probe_studio.ui.canvas.area import CanvasArea
    from probe_studio.ui.jobs.auditor import Auditor
    from probe_studio.ui.jobs.autosave import Autosave
    from probe_studio.ui.jobs.files import Files
    from probe_studio.ui.jobs.playback import Playback
    from probe_studio.ui.jobs.user_probes import UserProbes
    from probe_studio.ui.layout import Panes
    from probe_studio.ui.menus.commands import Commands
    from probe_studio.ui.studio import Studio

_FIRST_SIZE = QSize(1360, 820)
_FRAME = QSize(4, 32)  # Room for the title bar, which the system adds.

open_windows: list["Window"] = []  # Those that are furnished.


class Window(QMainWindow):
    dropped = Signal(Path)
    closing = Signal()

    studio: "Studio"
    files: "Files"
    autosave: "Autosave"
    auditor: "Auditor"
    user_probes: "UserProbes"
    playback: "Playback"
    canvas_area: "CanvasArea"
    panes: "Panes"
    commands: "Commands"
    toolbar: "ToolBar"
    status: "StatusBar"

    def __init__(self, home: Path) -> None:
        """`home` is the folder for preferences and drafts."""
        super().__init__()
        self.home, self.preferences = home, Preferences(home)
        self.theme_choice = self.preferences.get("theme", "system")
        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setWindowIcon(DARK.icon("app"))
        self.setWindowTitle("Probe Studio")
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(_FIRST_SIZE))
        self.restoreGeometry(QByteArray.fromHex(self.preferences.get("geometry", "").encode()))

    def choose_theme(self, name: str) -> None:
        self.preferences.set(theme=name)
        for window in open_windows:
            window.theme_choice = name
            window.refresh_theme()

    def back_out(self) -> None:
        if self.playback.mode in ("playing", "replaying"):
            self.playback.pause()
        elif self.studio.step is not None and not self.studio.editor.tool.busy:
            self.studio.choose_step(None)
        elif (
            self.canvas_area.canvas.hasFocus()
            or self.canvas_area.second_canvas.hasFocus()
            or self.studio.editor.tool.busy
        ):
            self.studio.editor.escape()
        self.canvas_area.notice.hide()
        self.canvas_area.canvas.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            # Later, because a question asked now would hold up the program that the file came from.
            QTimer.singleShot(0, self, lambda: self.dropped.emit(paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self not in open_windows:
            event.setAccepted(hasattr(self, "studio"))  # It is closed already, or not yet furnished.
            return
        if not self.files.confirm_discard():
            event.ignore()
            return
        self.preferences.set(geometry=self.saveGeometry().toHex().toStdString())
        self.closing.emit()
        open_windows.remove(self)

    def chosen_theme(self) -> Theme:
        return {"dark": DARK, "light": LIGHT}.get(self.theme_choice) or system_theme()

    def refresh_theme(self) -> None:
        self.studio.theme = self.chosen_theme()
        apply_theme(self.studio.theme)
        self.studio.changed.emit()

    def show_the_title(self) -> None:
        # Qt puts the modified mark where [*] stands, and reads a doubled one as plain text.
        self.setWindowTitle(f"{self.files.name.replace('[*]', '[*][*]')}[*] – Probe Studio")
        self.setWindowModified(self.studio.document.modified)
