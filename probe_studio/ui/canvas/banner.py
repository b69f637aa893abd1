"""The scene's note above the canvas, with a lesson's slider, its suggestion and the way to the next."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from probe_studio.common.files import one_line
from probe_studio.editing.lessons import with_suggestion
from probe_studio.editing.selection import NOTHING
from probe_studio.editing.slider import slider_angle
from probe_studio.scene.model import Scene
from probe_studio.scene.units import trimmed
from probe_studio.ui.canvas.slope_slider import SlopeSlider
from probe_studio.ui.controls.widgets import (
    IconButton,
    button,
    column,
    holding,
    label,
    menu_text,
    row,
    tooltip,
)
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.state.studio import Studio

_LONGEST_NOTE = 600  # Characters.
_WIDEST_NOTE = 960  # Pixels. A longer line is hard to read.


class Banner(QWidget):
    def __init__(self, studio: Studio, files: Files) -> None:
        super().__init__()
        self._studio, self._files, self._dismissed = studio, files, ""
        self._before_trying: Scene | None = None
        self.setObjectName("banner")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.title, self.note, self._angle = label(style="title"), label(style="note", wrap=True), label()
        self.title.setMinimumWidth(1)
        self.note.setMaximumWidth(_WIDEST_NOTE)
        self._angle.setMinimumWidth(self.fontMetrics().horizontalAdvance("88.8°  "))
        self.slider, self._count = SlopeSlider(studio), label(style="dim")
        self._sliding = holding(row(label("Slope", "dim"), self.slider, self._angle))
        self.suggestion = button("", self._follow_suggestion)
        self.suggestion.setObjectName("primary")
        back = IconButton(studio, "previous", "Previous lesson", lambda: files.go_to_lesson(-1))
        on = IconButton(studio, "next", "Next lesson", lambda: files.go_to_lesson(1))
        self._pages = holding(row(back, self._count, on, spacing=2))
        self._close = IconButton(studio, "close", "Hide the note", lambda: self.show_note(False))
        top = row(self.title, None, self._sliding, self.suggestion, self._pages, self._close)
        # A column would work out the note's height for the whole width, but a row knows that it is capped.
        beneath = row(spacing=0)
        beneath.addWidget(self.note, 1)
        beneath.addStretch()
        self.setLayout(column(top, beneath, margins=(12, 6), spacing=3))
        studio.changed_throttled.connect(self._refresh)
        files.opened.connect(self._begin)

    def show_note(self, shown: bool) -> None:
        self._dismissed = "" if shown else self._studio.scene.note
        self._studio.hold_zoom()
        self._studio.refresh()

    def _begin(self) -> None:
        self._before_trying = None
        self.show_note(True)

    def _refresh(self) -> None:
        scene, lesson = self._studio.scene, self._files.lesson
        angle, noted = slider_angle(scene), scene.note != self._dismissed and bool(scene.note)
        self.setVisible(noted or angle is not None or lesson is not None)
        for widget in (self.note, self._close):
            widget.setVisible(noted)
        self.title.setText(one_line(scene.name[:100]))
        note = one_line(scene.note[:_LONGEST_NOTE]) + "…" * (len(scene.note) > _LONGEST_NOTE)
        if note != self.note.text():
            self.note.setText(note)
            self.note.setToolTip(tooltip(scene.note) if len(scene.note) > _LONGEST_NOTE else "")
        self._pages.setVisible(lesson is not None)
        self.suggestion.setVisible(self._files.is_example)
        if lesson:
            self._count.setText(f"{self._files.lessons.index(lesson) + 1} of {len(self._files.lessons)}")
        offer = f"Now try: {lesson.suggestion['title']}" if lesson else "Start the lessons"
        self.suggestion.setText("Go back" if self._before_trying else menu_text(offer))
        self._sliding.setVisible(angle is not None)
        if angle is not None:
            self._angle.setText(f"{trimmed(angle, 1)}°")
            self.slider.show_angle(angle)

    def _follow_suggestion(self) -> None:
        studio, lesson, before = self._studio, self._files.lesson, self._before_trying
        studio.editor.finish_gesture()
        if lesson is None:
            self._files.open_lesson(0)
        elif before:
            self._before_trying = None
            studio.choose_probe(before.probe)
            studio.editor.try_edit("Go back", lambda *_: (before, NOTHING))
            studio.focus_on(lesson.stage, lesson.layers)
        else:
            self._before_trying, suggestion = studio.document.committed, lesson.suggestion
            studio.choose_probe(suggestion.get("probe", self._before_trying.probe))
            studio.editor.try_edit(
                "Try it",
                lambda scene, _: (with_suggestion(scene, suggestion, studio.probe.skin(scene)), NOTHING),
            )
            studio.focus_on(suggestion.get("stage", lesson.stage), suggestion.get("layers", lesson.layers))
        studio.rerun_requested.emit()
