"""The scene's note above the canvas, with a lesson's slider and the way to the next."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from probe_studio.common.files import one_line
from probe_studio.editing.lessons import slider_angle, with_slider_at
from probe_studio.editing.live_edit import LiveEdit
from probe_studio.scene.units import trimmed
from probe_studio.ui.controls.widgets import IconButton, column, holding, label, row, tooltip
from probe_studio.ui.state.studio import Studio

_TICKS_A_DEGREE = 10
_STEEPEST = 89
_LONGEST_NOTE = 600  # Characters.


class Banner(QWidget):
    def __init__(self, studio: Studio, go_to_lesson: Callable[[int], None]) -> None:
        super().__init__()
        self._studio, self._dismissed, self._page = studio, "", ""
        self._edit = LiveEdit(studio.editor, "Turn slope")
        self.setObjectName("banner")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.title, self.note, self._angle = label(style="heading"), label(style="dim", wrap=True), label()
        self.title.setMinimumWidth(1)
        self._angle.setMinimumWidth(self.fontMetrics().horizontalAdvance("88.8°  "))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_STEEPEST * _TICKS_A_DEGREE)
        self.slider.setAccessibleName("Slope")
        self.slider.setSingleStep(_TICKS_A_DEGREE // 2)
        self.slider.setPageStep(5 * _TICKS_A_DEGREE)
        self.slider.setFixedWidth(240)
        self.slider.valueChanged.connect(self._turn)
        self.slider.sliderPressed.connect(self._edit.finish)
        self._sliding = holding(row(label("Slope", "dim"), self.slider, self._angle))
        self._count = label(style="dim")
        back = IconButton(studio, "previous", "Previous lesson", lambda: go_to_lesson(-1))
        on = IconButton(studio, "next", "Next lesson", lambda: go_to_lesson(1))
        self._pages = holding(row(back, self._count, on, spacing=2))
        self._close = IconButton(studio, "close", "Hide the note", lambda: self.show_note(False))
        self.setLayout(
            column(row(self.title, None, self._sliding, self._pages, self._close), self.note, margins=(12, 5))
        )
        studio.changed_throttled.connect(self._refresh)

    def begin(self, page: str) -> None:
        """A scene has been opened. `page` says which lesson it is, if it is one."""
        self._page = page
        self.show_note(True)

    def show_note(self, shown: bool) -> None:
        self._dismissed = "" if shown else self._studio.scene.note
        self._studio.refresh()

    def _refresh(self) -> None:
        scene = self._studio.scene
        angle = slider_angle(scene)
        noted = scene.note != self._dismissed and bool(scene.note)
        self.setVisible(noted or angle is not None or bool(self._page))
        for widget in (self.note, self._close):
            widget.setVisible(noted)
        self.title.setText(one_line(scene.name[:100]))
        note = one_line(scene.note[:_LONGEST_NOTE]) + "…" * (len(scene.note) > _LONGEST_NOTE)
        if note != self.note.text():
            self.note.setText(note)
            self.note.setToolTip(tooltip(scene.note) if len(scene.note) > _LONGEST_NOTE else "")
        self._count.setText(self._page)
        self._pages.setVisible(bool(self._page))
        self._sliding.setVisible(angle is not None)
        if angle is not None:
            self._angle.setText(f"{trimmed(angle, 1)}°")
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(angle * _TICKS_A_DEGREE))

    def _turn(self, ticks: int) -> None:
        with self._studio.editor.workspace.reporting_errors():
            self._edit.apply(
                lambda scene: with_slider_at(scene, ticks / _TICKS_A_DEGREE, self._studio.probe.skin(scene))
            )
