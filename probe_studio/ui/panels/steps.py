"""The trace, step by step."""

from functools import lru_cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from probe_studio.common.files import one_line
from probe_studio.tracing.narration import describe_step
from probe_studio.tracing.steps import walk
from probe_studio.ui.controls.widgets import IconButton, Panel, button, column, label, row
from probe_studio.ui.painting.labels import laid_out
from probe_studio.ui.painting.trace import colour_of
from probe_studio.ui.state.studio import Studio

Index = QModelIndex | QPersistentModelIndex

_COLOUR = Qt.ItemDataRole.UserRole
_INDENT, _PADDING = 34, 4
_WRAPPED = Qt.TextFlag.TextWordWrap
_ALL_ZEROS = str.maketrans("123456789", "0" * 9)
_LONGEST = 1000  # Characters.


class StepsPanel(Panel):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._looks: object = None
        self._title = label(style="heading")
        self._all = button("Show all", lambda: studio.choose_step(None))
        self._all.setFlat(True)
        self.list = QListWidget()
        self.list.setAccessibleName("Steps")
        self.list.setItemDelegate(_StepDelegate(studio, self.list))
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.list.itemSelectionChanged.connect(self._choose)
        back = IconButton(studio, "previous", "Previous step ( [ )", lambda: studio.step_by(-1))
        on = IconButton(studio, "next", "Next step ( ] )", lambda: studio.step_by(1))
        self.setLayout(
            column(row(self._title, None, self._all, back, on, margins=(12, 2), spacing=2), self.list)
        )

    def refresh(self) -> None:
        studio, chosen = self.studio, self.studio.step
        steps = [step for step, _ in walk(studio.inspection(studio.probe).steps)]
        self._title.setText("Steps" if chosen is None else f"Step {chosen + 1} of {len(steps)}")
        self._all.setVisible(chosen is not None)
        with QSignalBlocker(self.list):
            while self.list.count() > len(steps):
                self.list.takeItem(len(steps))
            self.list.addItems([""] * (len(steps) - self.list.count()))
            for place, step in enumerate(steps):
                title, text, _ = describe_step(step, studio.scene.units)
                self.list.item(place).setText(f"{one_line(title)}\n{one_line(text[:_LONGEST])}")
                self.list.item(place).setData(_COLOUR, colour_of(step))
            if chosen is None:
                self.list.clearSelection()
            else:
                self.list.setCurrentRow(chosen)
        # Otherwise only the rows whose text has changed are painted again.
        shapes = [_shape_of(self.list.item(place).text()) for place in range(len(steps))]
        if (looks := (shapes, chosen, studio.theme)) != self._looks:
            self._looks = looks
            self.list.scheduleDelayedItemsLayout()

    def _choose(self) -> None:
        self.studio.choose_step(next((index.row() for index in self.list.selectedIndexes()), None))


def _shape_of(text: str) -> str:
    """Digits are all as wide, so a drag seldom brings a text of a new shape."""
    return text.translate(_ALL_ZEROS)


class _StepDelegate(QStyledItemDelegate):
    """A number in the step's colour, its title, and its text wrapped beneath."""

    def __init__(self, studio: Studio, view: QListWidget) -> None:
        super().__init__(view)
        self._studio, self._view = studio, view
        self._height_of = lru_cache(256)(self._measure)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._view.viewport().width()
        return QSize(width, self._height_of(_shape_of(index.data() or ""), width))

    def _measure(self, text: str, width: int) -> int:
        room = QRect(0, 0, width - _INDENT - _PADDING, 0)
        return self._view.fontMetrics().boundingRect(room, _WRAPPED, text).height() + 2 * _PADDING

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, box, line = self._studio.theme, option.rect, self._view.fontMetrics().lineSpacing()
        title, _, text = (index.data() or "").partition("\n")
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, theme.colour("accent_wash"))
        chosen = self._studio.step
        painter.setOpacity(0.5 if chosen is not None and index.row() > chosen else 1.0)
        painter.setPen(theme.colour("dim"))
        painter.drawText(box.adjusted(_INDENT, _PADDING + line, -_PADDING, 0), _WRAPPED, text)
        painter.setPen(theme.colour("text"))
        painter.drawStaticText(box.left() + _INDENT, box.top() + _PADDING, laid_out(title, "title"))
        bold, number = painter.font(), laid_out(str(index.row() + 1), "number")
        bold.setBold(True)
        painter.setFont(bold)
        painter.setPen(theme.colour(index.data(_COLOUR) or "dim"))
        left = box.left() + _INDENT - 10 - painter.fontMetrics().horizontalAdvance(number.text())
        painter.drawStaticText(left, box.top() + _PADDING, number)
        painter.restore()
