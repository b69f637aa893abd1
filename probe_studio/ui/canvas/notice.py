"""A message that floats over the canvas for a while. One that offers a button stays until it is answered."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from probe_studio.ui.controls.widgets import button, label, row
from probe_studio.ui.state.studio import Offer

_WIDEST = 620
_LONGEST = 1500  # Characters.
_LEAST_TIME, _TIME_PER_CHARACTER = 2500, 60  # Milliseconds.


class Notice(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("notice")
        self._host = parent
        self._offer: Offer | None = None
        self.label, self.button = label(wrap=True), button("", self._accept)
        self.button.setObjectName("primary")
        self.button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(row(self.label, self.button, margins=(10, 9), spacing=10))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def show_message(self, text: str, offer: Offer | None) -> None:
        self.label.setText(text[:_LONGEST])
        self.button.setVisible(offer is not None)
        self.setVisible(bool(text))
        if offer:
            self._offer = offer
            self.button.setText(offer.title)
            self._timer.stop()
        else:
            self._timer.start(_LEAST_TIME + _TIME_PER_CHARACTER * len(self.label.text()))
        self.place()

    def place(self) -> None:
        """The notice stands low in the middle, clear of the captions."""
        if self.isHidden():
            return
        longest = max(self.fontMetrics().horizontalAdvance(line) for line in self.label.text().split("\n"))
        beside = 0 if self.button.isHidden() else self.button.sizeHint().width() + 10
        width = min(longest + 30 + beside, _WIDEST, self._host.width() - 24)
        height = self.heightForWidth(width)
        self.setGeometry(
            (self._host.width() - width) // 2, max(self._host.height() - height - 26, 0), width, height
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()

    def _accept(self) -> None:
        self.hide()
        if self._offer:
            self._offer.run()
