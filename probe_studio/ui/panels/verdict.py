"""The answer, and the reason for it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QScrollArea

from probe_studio.probes.narration import headline, measurements
from probe_studio.ui.controls.widgets import Panel, column, holding, label
from probe_studio.ui.painting.view import verdict_colour
from probe_studio.ui.state.studio import Studio

# The height only grows until another scene opens, so that what is beneath holds still during a drag.
_FEWEST_LINES, _MOST_LINES = 8, 15
_NARROWEST = 270
_LONGEST = 2000  # Characters.
_FIXED, _SELECTABLE = Qt.TextInteractionFlag.NoTextInteraction, Qt.TextInteractionFlag.TextSelectableByMouse


class VerdictPanel(Panel):
    follows_every_frame = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.headline, self.numbers = label(), label(wrap=True)
        self.remark, self.reason = label(wrap=True), label(wrap=True)
        font = self.headline.font()
        font.setPointSizeF(font.pointSizeF() * 1.3)
        font.setBold(True)
        self.headline.setFont(font)
        labels = self.headline, self.numbers, self.remark, self.reason
        for each in labels:
            each.setMinimumWidth(1)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setAccessibleName("Verdict")
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._page = page = holding(column(*labels, None, margins=(12, 8), spacing=4))
        page.setObjectName("panel")
        scroller.setWidget(page)
        self.setLayout(column(scroller))
        self.shrink()

    def shrink(self) -> None:
        self._longest = 0
        self.setFixedHeight(self._height_of(_FEWEST_LINES))
        self.refresh_if_seen()

    def refresh(self) -> None:
        inspection, units = self.studio.inspection(self.studio.probe), self.studio.scene.units
        ground = inspection.run.ground
        self._show(self.headline, headline(inspection.run), verdict_colour(inspection.run))
        probes = [step.title for step in inspection.steps if step.role == "probe"]
        # A frame of play runs the probe more than once, so say which run this is.
        numbers = filter(None, (*probes[-1:], measurements(inspection.run, units)))
        self._show(self.numbers, ": ".join(numbers), "text")
        self._show(self.remark, inspection.remark(units), "fault" if inspection.faults else "warning")
        self._show(self.reason, ground.reason, "dim")
        if (length := len(self.reason.text()) + len(self.remark.text())) <= self._longest:
            return
        self._longest = length
        needed = min(self._page.heightForWidth(max(self.width(), _NARROWEST)), self._height_of(_MOST_LINES))
        if needed > self.height():
            self.setFixedHeight(needed)

    def _height_of(self, lines: int) -> int:
        return self.fontMetrics().lineSpacing() * lines + 16

    def _show(self, where: QLabel, text: str, colour: str) -> None:
        # Text that can be selected takes several times as long to lay out.
        where.setTextInteractionFlags(_FIXED if self.studio.interactive else _SELECTABLE)
        where.setText(text[:_LONGEST])
        if where.isHidden() == bool(text):
            where.setVisible(bool(text))
        if where.styleSheet() != (style := f"color: {self.studio.theme.colour(colour).name()}"):
            where.setStyleSheet(style)
