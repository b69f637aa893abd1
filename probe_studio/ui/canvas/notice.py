"""A message that floats over the canvas for a while, and asks for nothing."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel, QWidget

_WIDEST = 620
_LONGEST = 1500  # Characters.
_LEAST_TIME, _TIME_A_CHARACTER = 2500, 60  # Milliseconds.


class Notice(QLabel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=9)
        self.setObjectName("notice")
        self._host = parent
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str) -> None:
        self.setText(text[:_LONGEST])
        self.setVisible(bool(text))
        self.place()
        self._timer.start(_LEAST_TIME + _TIME_A_CHARACTER * len(self.text()))

    def place(self) -> None:
        """Low in the middle, clear of the captions."""
        if self.isHidden():
            return
        longest = max(self.fontMetrics().horizontalAdvance(line) for line in self.text().split("\n"))
        width = min(longest + 28, _WIDEST, self._host.width() - 24)
        height = self.heightForWidth(width)
        self.setGeometry(
            (self._host.width() - width) // 2, max(self._host.height() - height - 26, 0), width, height
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()
