"""The scene's note above the canvas, with a lesson's slider, its suggestion and the way to the next."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from probe_studio.common.files import one_line
from probe_studio.common.words import shortened
from probe_studio.editing.lessons import Lesson, scripted_run, with_suggestion
from probe_studio.editing.selection import NOTHING
from probe_studio.editing.slider import slider_angle
from probe_studio.scene.units import trimmed
from probe_studio.scene.vector import Vec2
from probe_studio.ui.canvas.slope_slider import SlopeSlider
from probe_studio.ui.controls.widgets import (
    Heading,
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
from probe_studio.ui.painting.camera import opening_view
from probe_studio.ui.state.studio import Studio

_LONGEST_NOTE = 600  # Characters.
_WIDEST_NOTE = 960  # Pixels. A longer line is hard to read.
_ENDING = (
    "The end of the lessons",
    "Every fault that you have seen can be looked for in your own game. Import a level and press Audit: "
    "it finds the bad spots, says why each is bad, and tries the fixes. The Help menu keeps the lessons.",
)


class Banner(QWidget):
    turned = Signal(object)  # The lesson has gone to or from its suggestion, which may name a frame.
    watch_requested = Signal()
    method_requested = Signal()
    import_requested = Signal()

    def __init__(self, studio: Studio, files: Files) -> None:
        super().__init__()
        self._studio, self._files, self._dismissed = studio, files, ""
        self._is_tried = self._has_ended = False
        self.setObjectName("banner")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.title, self.note, self._angle = label(style="title"), label(style="note", wrap=True), label()
        self.title.setMinimumWidth(1)
        self.note.setMaximumWidth(_WIDEST_NOTE)
        self._angle.setMinimumWidth(self.fontMetrics().horizontalAdvance("88.8°  "))
        self.slider, self.place = SlopeSlider(studio), label(style="dim")
        self._sliding = holding(row(label("Slope", "dim"), self.slider, self._angle))
        self.suggestion = button("", self._go_on)
        self.back = button("Back", self._go_back, "Show the lesson as it was before")
        self.watch = button("Watch", self.watch_requested.emit, "See this lesson's run, in a loop")
        self.save = button("Save the method…", self.method_requested.emit, "As C# or GDScript")
        self.suggestion.setObjectName("primary")
        back = IconButton(studio, "previous", "Previous lesson", lambda: files.go_to_lesson(-1))
        on = IconButton(studio, "next", "Next lesson", lambda: files.go_to_lesson(1))
        self._pages = holding(row(back, self.place, on, spacing=2))
        self._close = IconButton(studio, "close", "Hide the note", lambda: self.show_note(False))
        buttons = self.watch, self.save, self.back, self.suggestion
        top = Heading(self.title, row(None, self._sliding, *buttons, self._pages, self._close))
        # A column would work out the note's height for the whole width, but a row knows that it is capped.
        beneath = row(spacing=0)
        beneath.addWidget(self.note, 1)
        beneath.addStretch()
        self.setLayout(column(top, beneath, margins=(12, 6), spacing=3))
        studio.changed_throttled.connect(self._refresh)
        files.opened.connect(self._begin)
        files.lessons_finished.connect(self._end)

    def show_note(self, shown: bool) -> None:
        self._dismissed = "" if shown else self._studio.scene.note
        self._studio.hold_zoom()
        self._studio.refresh()

    def _begin(self) -> None:
        self._is_tried = self._has_ended = False
        self.show_note(True)

    def _end(self) -> None:
        self._has_ended = True
        self.show_note(True)

    def _refresh(self) -> None:
        scene, lesson, states = self._studio.scene, self._files.lesson, self._files.lesson_states
        # Undo and redo turn the lesson too.
        if (
            lesson
            and states
            and self._studio.document.committed == states[not self._is_tried] != states[self._is_tried]
        ):
            self._turn(lesson)
        title, text = scene.name, lesson.suggestion["note"] if lesson and self._is_tried else scene.note
        title, text = _ENDING if self._has_ended else (title, text)
        angle, noted = slider_angle(scene), scene.note != self._dismissed and bool(scene.note)
        self.setVisible(noted or angle is not None or lesson is not None)
        for widget in (self.note, self._close):
            widget.setVisible(noted)
        self.title.setText(one_line(title[:100]))
        note = one_line(shortened(text, _LONGEST_NOTE))
        if note != self.note.text():
            self.note.setText(note)
            self.note.setToolTip(tooltip(text) if len(text) > _LONGEST_NOTE else "")
        self._show_buttons(lesson)
        self._sliding.setVisible(angle is not None)
        if angle is not None:
            self._angle.setText(f"{trimmed(angle, 1)}°")
            self.slider.show_angle(angle)

    def _show_buttons(self, lesson: Lesson | None) -> None:
        self._pages.setVisible(lesson is not None)
        self.back.setVisible(self._is_tried or self._has_ended)
        self.watch.setVisible(bool(lesson and not self._has_ended and scripted_run(self._studio.scene)))
        self.save.setVisible(bool(lesson and lesson.offers_method) or self._has_ended)
        self.suggestion.setVisible(self._files.is_example or lesson is not None)
        if lesson is None:
            self.suggestion.setText("Start the lessons")
            return
        chapter = [each for each in self._files.lessons if each.chapter == lesson.chapter]
        self.place.setText(f"{lesson.chapter} {chapter.index(lesson) + 1}/{len(chapter)}")
        if self._has_ended:
            offer = "Import your level…"
        elif not self._is_tried:
            offer = f"Now try: {lesson.suggestion['title']}"
        elif lesson is self._files.lessons[-1]:
            offer = "Finish"
        else:
            offer = "Next chapter" if lesson is chapter[-1] else "Next"
        self.suggestion.setText(menu_text(offer))

    def _go_on(self) -> None:
        studio, lesson = self._studio, self._files.lesson
        if self._has_ended:
            self.import_requested.emit()
        elif lesson is None or self._is_tried:
            self._files.go_to_lesson(1)
        else:
            studio.editor.finish_gesture()
            before, suggestion = studio.document.committed, lesson.suggestion
            self._files.lesson_states = []
            studio.choose_probe(suggestion.get("probe", before.probe))
            studio.editor.try_edit(
                "Try it",
                lambda scene, _: (with_suggestion(scene, suggestion, studio.probe.skin(scene)), NOTHING),
            )
            self._files.lesson_states = [before, studio.document.committed]
            self._turn(lesson)

    def _go_back(self) -> None:
        studio, lesson = self._studio, self._files.lesson
        if self._has_ended:
            self._has_ended = False
            studio.refresh()
        elif lesson:
            studio.editor.finish_gesture()
            states, self._files.lesson_states = self._files.lesson_states, []
            studio.choose_probe(states[0].probe)
            studio.editor.try_edit("Go back", lambda *_: (states[0], NOTHING))
            self._files.lesson_states = states
            self._turn(lesson)

    def _turn(self, lesson: Lesson) -> None:
        """Shows the lesson's other side, now that the scene is that side's."""
        studio, self._is_tried = self._studio, not self._is_tried
        changes = lesson.suggestion if self._is_tried else {}
        self.turned.emit(changes.get("frame", lesson.frame))
        studio.rerun_requested.emit()
        studio.focus_on(changes.get("stage", lesson.stage), changes.get("layers", lesson.layers))
        view, own = changes.get("view"), opening_view(studio.scene, studio.document.world.geometry)
        studio.frame((Vec2(*view[0]), Vec2(*view[1])) if view else own)
