"""Fields that edit the scene as one types. A field writes only when it is typed in, so it never rounds."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLabel, QLineEdit, QWidget

from probe_studio.common.errors import UserError
from probe_studio.editing.live_edit import LiveEdit
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2
from probe_studio.ui.controls.widgets import Panel, column, label
from probe_studio.ui.state.studio import Studio

_PIXELS_PER_STEP = 6
_STEP_KEYS: dict[int, int] = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}


class TextField(QLineEdit):
    """`read` gives None where the selected things differ. `write` may raise UserError."""

    edits_all_colliders = False  # In a large level, typing then shows the busy cursor.
    when_empty = ""  # This placeholder says what an empty field means.

    def __init__(
        self, studio: Studio, name: str, read: Callable[[], str | None], write: Callable[[Scene, str], Scene]
    ) -> None:
        super().__init__()
        self._studio, self._read, self._write = studio, read, write
        self._name, self._edit = name, LiveEdit(studio.editor, f"Set {name.lower()}")
        self._refusal, self._is_at_work = "", False
        self.setAccessibleName(name)
        self.setMinimumWidth(48)
        self.setMaxLength(2**30)
        self.textEdited.connect(self.take)

    def refresh(self) -> None:
        if not self.is_being_typed_in:
            text = self._read()
            self._mark("")
            self.setPlaceholderText("mixed" if text is None else self.when_empty)
            if self.text() != (text or ""):
                self.setText(text or "")
                self.setCursorPosition(0)

    def take(self, text: str) -> None:
        self._is_at_work = True  # Or the refresh that an edit brings about would rewrite what is being typed.
        try:
            with self._studio.editor.busy_with(
                self._studio.scene.colliders if self.edits_all_colliders else ()
            ):
                self._edit.apply(lambda scene: self._write(scene, text))
            self._mark("")
        except UserError as error:
            self._edit.apply(lambda scene: scene)
            self._mark(str(error))
        finally:
            self._is_at_work = False

    @property
    def is_being_typed_in(self) -> bool:
        return self._is_at_work or self._edit.in_progress

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            if event.matches(keys.Undo) or event.matches(keys.Redo):
                return False  # The scene's history is the only one.
            if event.key() == Qt.Key.Key_Escape and self.is_being_typed_in:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._edit.revert()
            self._studio.refresh()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
            self.selectAll()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self.is_being_typed_in and event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        if self._refusal:
            self._studio.show_message(f"{self._name} was not changed: {self._refusal}.")
        self._edit.finish()
        self._studio.refresh()

    def _mark(self, refusal: str) -> None:
        was, self._refusal = self._refusal, refusal
        if bool(was) != bool(refusal):
            self.setProperty("refused", bool(refusal))
            self.style().polish(self)


class NumberField(TextField):
    """`scale` turns the stored value into the one shown. Up, Down and a drag change that by `step`."""

    def __init__(
        self,
        studio: Studio,
        name: str,
        read: Callable[[], float | None],
        write: Callable[[Scene, float], Scene],
        *,
        scale: Callable[[], float] = lambda: 1.0,
        step: float = 0.01,
        decimals: int | None = None,
    ) -> None:
        def text() -> str | None:
            value = read()
            if value is not None and decimals is not None:
                return number_text(round(value * scale(), decimals))
            return None if value is None else number_text(value * scale(), exact=abs(scale()) == 1)

        super().__init__(
            studio, name, text, lambda scene, typed: write(scene, typed_number(typed) / scale() + 0.0)
        )
        self._step: Callable[[], float] = lambda: step if abs(scale()) == 1 else 1.0
        self._dragged_at: float | None = None  # The mouse's y at the last step, while the button is down.
        self._is_dragged = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEP_KEYS:
            self._step_by(_STEP_KEYS[event.key()])
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_at = event.position().y() if event.button() == Qt.MouseButton.LeftButton else None
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A drag selects text until it leaves the field by its top or its foot."""
        y = event.position().y()
        if self._dragged_at is None or not (self._is_dragged or y < 0 or y > self.height()):
            super().mouseMoveEvent(event)
        elif steps := int((self._dragged_at - y) / _PIXELS_PER_STEP):
            self._dragged_at, self._is_dragged = self._dragged_at - steps * _PIXELS_PER_STEP, True
            self._step_by(steps)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._is_dragged:
            self._finish()
        self._dragged_at, self._is_dragged = None, False

    def _step_by(self, steps: int) -> None:
        with self._studio.editor.workspace.reporting_errors():
            self.setText(number_text(round(typed_number(self.text()) + steps * self._step(), 12)))
            self.take(self.text())


def point_fields(
    studio: Studio,
    name: str,
    read: Callable[[Scene], Vec2],
    write: Callable[[Scene, Vec2], Scene],
    *,
    step: float = 0.01,
    decimals: int | None = None,
) -> list[NumberField]:
    """The x and the y of a point, in the game's own coordinates."""

    def field(axis: str) -> NumberField:
        return NumberField(
            studio,
            f"{name} {axis}",
            lambda: getattr(read(studio.scene), axis),
            lambda scene, value: write(scene, read(scene)._replace(**{axis: value})),
            scale=lambda: getattr(studio.scene.units.game_from_world((1, 1)), axis),
            step=step,
            decimals=decimals,
        )

    return [field("x"), field("y")]


class FlagField(QCheckBox):
    def __init__(
        self,
        studio: Studio,
        name: str,
        read: Callable[[], bool | None],
        write: Callable[[Scene, bool], Scene],
    ) -> None:
        super().__init__(name)
        self._studio, self._read, self._write = studio, read, write
        self._label = f"Set {name.lower()}"
        self.setAccessibleName(name)

    def refresh(self) -> None:
        states = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}
        value = self._read()
        self.setCheckState(Qt.CheckState.PartiallyChecked if value is None else states[value])

    def nextCheckState(self) -> None:
        value = not self._read()
        self._studio.editor.try_edit(self._label, lambda scene, _: self._write(scene, value))


class ChoiceField(QComboBox):
    """`choices` gives the title of each value."""

    def __init__(
        self,
        studio: Studio,
        name: str,
        choices: Callable[[], Mapping[Any, str]],
        read: Callable[[], object],
        write: Callable[[Scene, Any], Scene],
    ) -> None:
        super().__init__()
        self._choices, self._read = choices, read
        self._titles: list[str] = []
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

        def choose(value: Any) -> None:
            studio.editor.try_edit(f"Set {name.lower()}", lambda scene, _: write(scene, value))

        self.activated.connect(lambda row: choose(list(choices())[row]))

    def refresh(self) -> None:
        choices, value = self._choices(), self._read()
        if (titles := list(choices.values())) != self._titles:
            self._titles = titles
            self.clear()
            self.addItems(titles)
        self.setCurrentIndex(list(choices).index(value) if value in choices else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a form past it must not edit the scene."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class LiveRow(QWidget):
    """A part of a form that the form refreshes, as it does a field."""

    def refresh(self) -> None:
        raise NotImplementedError


class Form(Panel):
    """Rows of fields, each shown only when it applies."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._rows: list[tuple[QLabel, Callable[[], str], tuple[QWidget, ...], Callable[[], bool]]] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(5)
        self._grid.setColumnMinimumWidth(0, 92)
        self._grid.setColumnStretch(1, 1)
        self._grid.setColumnStretch(2, 1)
        self.setLayout(column(self._grid, None, margins=(12, 8)))

    def add(
        self,
        title: str | Callable[[], str],
        *fields: QWidget,
        when: Callable[[], bool] = lambda: True,
        tip: str = "",
    ) -> None:
        """In a title, {unit} stands for the scene's unit of length. With no fields it spans the row."""
        is_crowded = len(fields) > 1 and isinstance(fields[-1], LiveRow)
        caption, line = label(style="dim", wrap=not fields or is_crowded), len(self._rows)
        self._grid.addWidget(caption, line, 0, 1, 1 if fields else 3)
        for place, field in enumerate(fields, 1):
            self._grid.addWidget(field, line, place, 1, 3 - len(fields))
        for widget in (caption, *fields):
            widget.setToolTip(widget.toolTip() or tip)

        def with_unit() -> str:
            return str(title).format(unit=self.studio.scene.units.symbol)

        self._rows.append((caption, title if callable(title) else with_unit, fields, when))

    def add_across(self, widget: QWidget, when: Callable[[], bool]) -> None:
        """A row with no title, which the widget spans."""
        self.add("", widget, when=when)
        self._grid.addWidget(widget, len(self._rows) - 1, 0, 1, 3)

    def clear(self, keeping: int = 0) -> None:
        """Removes all but the first `keeping` rows."""
        for caption, _, fields, _ in self._rows[keeping:]:
            for widget in (caption, *fields):
                self._grid.removeWidget(widget)
                widget.hide()
                widget.deleteLater()
        del self._rows[keeping:]

    def refresh(self) -> None:
        for caption, title, fields, when in list(self._rows):
            applies = when()
            for widget in (caption, *fields):
                if applies and isinstance(widget, TextField | FlagField | ChoiceField | LiveRow):
                    widget.refresh()
                # Until it is told, a new widget counts as hidden, and its layout then shows it.
                if widget.isHidden() == applies or not widget.testAttribute(
                    Qt.WidgetAttribute.WA_WState_ExplicitShowHide
                ):
                    widget.setVisible(applies)
            if applies:
                caption.setText(title())
