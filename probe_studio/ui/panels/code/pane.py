"""The canvas with the code beside it, and when that is open."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from probe_studio.ui.controls.page import Page
from probe_studio.ui.state.studio import Studio

if TYPE_CHECKING:
    from probe_studio.ui.panels.code.panel import CodePanel

_OPENS_UNASKED_FROM = 1700  # The window's width, in pixels.
_NARROWEST, _LEAST_WANTED, _MOST_WANTED = 320, 550, 920  # Pixels.
_CANVAS_WANTS = 1000  # Pixels. The code grows only once the canvas is this wide.
_SHARE = 0.485  # Of the width that it shares with the canvas.
_AFTER_THE_PICTURE = 50  # Milliseconds.


class _LatePage(Page["CodePanel"]):
    """A window that starts with the code open draws its first probe before it builds the panel."""

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(_AFTER_THE_PICTURE, self, lambda: self.content.show())


class CodePane(QSplitter):
    def __init__(
        self,
        studio: Studio,
        canvas_area: QWidget,
        make_room: Callable[[bool], None],
        save_method: Callable[[], None],
    ) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._studio, self._make_room, self._window_width = studio, make_room, 0
        self._save_method = save_method
        self.choice = ""  # The user's: "open" or "shut". Until there is one, the window's width decides.
        self.page = _LatePage(self._build)
        self.page.setMinimumWidth(_NARROWEST)
        self.addWidget(canvas_area)
        self.addWidget(self.page)
        self.setStretchFactor(0, 1)
        self.page.hide()
        self._has_character, self._dragged_share = False, 0.0
        studio.changed_throttled.connect(self._follow_scene)
        self.splitterMoved.connect(lambda: self._keep_share())

    @property
    def is_open(self) -> bool:
        return not self.page.isHidden()

    def switch(self) -> None:
        studio, feet = self._studio, self._studio.scene.capsule.feet
        # A framed view is fitted anew. Any other loses its sides, and would leave the body at an edge.
        if not (self.is_open or studio.view.framed) and studio.camera.sees(feet):
            studio.centre_on(studio.camera.centre._replace(x=feet.x))
        self.choose("shut" if self.is_open else "open")
        if self.is_open:
            self.page.content.show()

    def reset(self) -> None:
        self._dragged_share = 0.0
        self.choose("")
        self._share_width()

    def choose(self, choice: str) -> None:
        self.choice = choice
        if self._window_width:
            self._settle()

    def follow_window(self, width: int) -> None:
        before, self._window_width = self._window_width, width
        if not before or (before >= _OPENS_UNASKED_FROM) != (width >= _OPENS_UNASKED_FROM):
            self._settle()
        if self.is_open and width != before:
            self._make_room(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.is_open and event.size().width() != event.oldSize().width():
            self._share_width()

    def _follow_scene(self) -> None:
        before, self._has_character = self._has_character, self._studio.offers_characters
        if before != self._has_character:
            self.choose(self.choice)

    def _settle(self) -> None:
        # A scene with a character is about its motion, and needs the room for that.
        fits = self._window_width >= _OPENS_UNASKED_FROM and not self._studio.offers_characters
        opening = self.choice == "open" if self.choice else fits
        if opening != self.is_open:
            self._make_room(opening)
            self.page.setVisible(opening)
            self._share_width()
            self._studio.refresh()

    def _share_width(self) -> None:
        spare = min(round(self.width() * _SHARE), self.width() - _CANVAS_WANTS)
        usual = min(max(spare, _LEAST_WANTED), _MOST_WANTED)
        code = round(self.width() * self._dragged_share) or usual
        self.setSizes([max(self.width() - code, 1), code])

    def _keep_share(self) -> None:
        self._studio.hold_zoom()
        self._dragged_share = self.page.width() / self.width()

    def _build(self) -> "CodePanel":
        from probe_studio.ui.panels.code.panel import CodePanel  # A start needs none of it.

        return CodePanel(self._studio, self.switch, self._save_method)
