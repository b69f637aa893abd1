"""The bare window. It loads little, so that it is on screen before its `Workbench` has been built."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from probe_studio.ui.preferences import Preferences
from probe_studio.ui.theme import DARK

_FIRST_SIZE = QSize(1360, 820)
_FRAME = QSize(4, 32)  # Room for the title bar, which the system adds.


class Window(QMainWindow):
    dropped = Signal(Path)
    close_requested = Signal(object)  # The signal carries the QCloseEvent, which a receiver may ignore.

    def __init__(self, home: Path) -> None:
        """`home` is the folder for preferences and drafts."""
        super().__init__()
        self.home, self.preferences = home, Preferences(home)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setWindowIcon(DARK.icon("app"))
        self.setWindowTitle("Probe Studio")
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(_FIRST_SIZE))
        self.restoreGeometry(QByteArray.fromHex(self.preferences.get("geometry", "").encode()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            # The signal waits, since a question asked now would block the program that the file came from.
            QTimer.singleShot(0, self, lambda: self.dropped.emit(paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.close_requested.emit(event)
        if event.isAccepted():
            self.preferences.set(geometry=self.saveGeometry().toHex().toStdString())
