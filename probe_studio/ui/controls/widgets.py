"""Small widgets, made the same way everywhere: named for screen readers, and with text kept as text."""

import html
import re
from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from probe_studio.common.files import one_line
from probe_studio.controllers.controller import Controller
from probe_studio.probes.probe import Probe
from probe_studio.scene.pending import is_imported
from probe_studio.ui.state.studio import Studio

LayoutItem = QWidget | QLayout | None  # None is room to stretch.

CUSTOM_ENTRY = "Your own…"
ENGINES_ENTRY = "A game engine's…"
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=(m|mm|px)\b)")
_SHAPE_NODE = re.compile(r"/Collision(Shape|Polygon)[23]D$")


class Panel(QWidget):
    """A part of the window that follows the studio while it can be seen."""

    # With each frame of a drag or of play. The others follow as fast as one can read.
    follows_every_frame = False
    # An exception in a slot is reported, but one in `showEvent` can crash PySide.
    _came_into_sight = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self.setObjectName("panel")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._came_into_sight.connect(self.refresh)
        (studio.changed.connect if self.follows_every_frame else studio.changed_throttled.connect)(
            self.refresh_if_seen
        )

    def refresh(self) -> None:
        raise NotImplementedError

    def refresh_if_seen(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._came_into_sight.emit()


class IconButton(QToolButton):
    def __init__(self, studio: Studio, icon: str, name: str, run: Callable[[], object]) -> None:
        super().__init__()
        self._studio, self._icon, self._theme = studio, icon, studio.theme
        self.setIcon(studio.theme.icon(icon))
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: run())
        studio.changed_throttled.connect(self._follow_theme)

    def _follow_theme(self) -> None:
        if self._theme != self._studio.theme:
            self._theme = self._studio.theme
            self.setIcon(self._theme.icon(self._icon))


class Picker(QComboBox):
    """A list of probes or controllers by title, as wide as `widest`, or else as its room."""

    def __init__(
        self,
        name: str,
        choose: Callable[[str], None],
        widest: str = "The article's method, repaired",
        *,
        new_action: QAction | None = None,
    ) -> None:
        super().__init__()
        self._choose, self._new_action = choose, new_action
        self._keys: list[str] = []
        self._last_entry = CUSTOM_ENTRY if new_action else ""
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        if widest:
            self.setFixedWidth(self.fontMetrics().horizontalAdvance(widest) + 36)
        self.setMaxVisibleItems(24)
        self.activated.connect(self._activate)

    def show_choices(self, choices: Mapping[str, Probe | Controller], chosen: str) -> None:
        with QSignalBlocker(self):
            if self._keys != list(choices):
                self._keys = list(choices)
                self.clear()
                for row, (key, each) in enumerate(choices.items()):
                    self.addItem(each.title or each.name, key)
                    tip = tooltip(f"{each.summary}. In files and flags it is {each.name}.")
                    self.setItemData(row, tip, Qt.ItemDataRole.ToolTipRole)
                if self._last_entry:
                    self.addItem(self._last_entry)
                if self._new_action:
                    self.setItemData(len(choices), self._new_action.toolTip(), Qt.ItemDataRole.ToolTipRole)
                self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
            self.setCurrentIndex(self.findData(chosen))

    def _activate(self, row: int) -> None:
        if row < len(self._keys):
            self._choose(self._keys[row])
        elif self._new_action:
            self._new_action.trigger()


class ControllerPicker(Picker):
    """The engines' bodies wait behind one entry, unless the scene has to do with a game."""

    def __init__(self, studio: Studio, name: str, widest: str = "") -> None:
        super().__init__(name, studio.choose_controller, widest)
        self._studio, self._is_unfolded = studio, False

    def refresh(self) -> None:
        studio, every = self._studio, self._studio.controllers
        own = {
            name: each for name, each in every.items() if not (each.uses_move_and_slide or each.is_rigid_body)
        }
        is_folded = studio.controller.name in own and not (self._is_unfolded or is_imported(studio.scene))
        self._last_entry = ENGINES_ENTRY * is_folded
        self.show_choices(own if is_folded else every, studio.controller.name)

    def _activate(self, row: int) -> None:
        if row < len(self._keys):
            super()._activate(row)
        else:
            self._is_unfolded = True
            self.refresh()
            self.showPopup()


class OneLineLabel(QLabel):
    """The label takes what room there is, and ends in an ellipsis where that is too little."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    @property
    def _room(self) -> QRect:
        return self.rect().adjusted(max(self.indent(), 0), 0, 0, 0)

    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(text)
            self.setToolTip(tooltip(text))

    @property
    def shown(self) -> str:
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self._room.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self._room, Qt.AlignmentFlag.AlignVCenter, self.shown)


class Heading(QWidget):
    """A title or buttons, with more controls at the right, or beneath where one line is too short."""

    def __init__(self, title: QWidget, controls: QLayout) -> None:
        super().__init__()
        self._title, self._controls, self._line = title, controls, row(title, controls, spacing=4)
        self._line.setStretchFactor(controls, 1)
        self.setLayout(self._line)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            fits = self._title.sizeHint().width() + self._controls.sizeHint().width() + 8 <= self.width()
            self._line.setDirection(
                QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom
            )
        return super().event(event)


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    return made


def restyle(widget: QWidget, style: str) -> None:
    if widget.objectName() != style:
        widget.setObjectName(style)
        widget.style().polish(widget)


def paragraph(text: str = "", style: str = "") -> QLabel:
    """A label that wraps to the room that there is, and never asks for more."""
    made = label(text, style, wrap=True)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return made


def button(text: str, run: Callable[[], object], tip: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setToolTip(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: run())
    return made


def tooltip(text: str) -> str:
    """Qt reads a tooltip as HTML if it looks like it."""
    return f'<p style="white-space: pre-wrap">{html.escape(text[:2000])}</p>' if text else ""


def short_name(collider: str) -> str:
    """For a narrow list. In a Godot level most names end alike, with the type of the shape's node."""
    return _SHAPE_NODE.sub("", one_line(collider)) or "(unnamed)"


def units_attached(text: str) -> str:
    """A line never breaks between a number and its unit."""
    return _BEFORE_UNIT.sub("\N{NO-BREAK SPACE}", text)


def copy_line(studio: Studio, line: str, lead: str = "Copied") -> None:
    QApplication.clipboard().setText(line)
    studio.show_message(f"{lead}:\n{line}")


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def row(*parts: LayoutItem, margins: tuple[int, int] = (0, 0), spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, spacing)


def column(*parts: LayoutItem, margins: tuple[int, int] = (0, 0), spacing: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing)


def scrolling(content: QWidget, name: str) -> QScrollArea:
    """The area scrolls only up and down, and the focus passes it by."""
    scroller = QScrollArea(widgetResizable=True)
    scroller.setAccessibleName(name)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.setWidget(content)
    return scroller


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _filled(
    layout: QBoxLayout, parts: tuple[LayoutItem, ...], margins: tuple[int, int], spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
