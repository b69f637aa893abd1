"""Dialogs that make an edit from a few numbers, and show it on the canvas as they are typed."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from probe_studio.common.errors import UserError
from probe_studio.common.words import as_sentence
from probe_studio.editing import pasting, shapes, transforms
from probe_studio.editing.editor import check_editable
from probe_studio.editing.snapping import grid_steps, rounded
from probe_studio.editing.structure import Edited, added, drawn
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.scene.model import Scene, common_angles
from probe_studio.scene.vector import Vec2
from probe_studio.ui.controls.widgets import column, label
from probe_studio.ui.dialogs.asking import Button, run_once, standard_buttons
from probe_studio.ui.state.studio import Studio

_EXAMPLES = "(0, 0), (2, 0), (2.26, 3)\n\nor JSON, new Vector2(…), PackedVector2Array(…), WKT, or two columns"


class PreviewDialog(QDialog):
    def __init__(self, parent: QWidget, studio: Studio, title: str) -> None:
        super().__init__(parent)
        self._studio = studio
        studio.editor.finish_gesture()
        self._make: Callable[[Scene], Edited] = lambda scene: (scene, studio.document.selection)
        self.setWindowTitle(title)
        self.form, self._problem = QFormLayout(), label(style="fault", wrap=True)
        self._buttons = standard_buttons(self, Button.Ok | Button.Cancel)
        self.setLayout(column(self.form, self._problem, self._buttons, margins=(14, 12), spacing=8))
        self.setMinimumWidth(300)
        self.move(parent.mapToGlobal(parent.rect().topRight()) + QPoint(-330, 90))  # Clear of the canvas.

    def numbers(self, defaults: Mapping[str, float]) -> Callable[[], list[float]]:
        fields = [QLineEdit(number_text(value, exact=False)) for value in defaults.values()]
        for name, field in zip(defaults, fields, strict=True):
            field.setAccessibleName(name)
            field.textChanged.connect(self.preview)
            self.form.addRow(name, field)
        fields[0].selectAll()
        return lambda: [typed_number(field.text()) for field in fields]

    def flag(self, name: str) -> Callable[[], bool]:
        box = QCheckBox(name)
        box.toggled.connect(self.preview)
        self.form.addRow("", box)
        return box.isChecked

    def preview(self) -> None:
        document = self._studio.document
        try:
            with self._studio.editor.busy_with():
                document.preview(self._make(document.committed)[0])
            self._show_problem("")
        except UserError as error:
            document.clear_preview()
            self._show_problem(as_sentence(error))

    def run(self, make: Callable[[Scene], Edited]) -> bool:
        """`make` is the edit that the fields ask for. Returns whether it has been made."""
        self._make = make
        self.preview()
        accepted = run_once(self)
        self._studio.document.clear_preview()
        if accepted:
            with self._studio.editor.workspace.reporting_errors():
                self._studio.editor.edit(self.windowTitle(), lambda scene, _: make(scene))
                return True
        return False

    def _show_problem(self, problem: str) -> None:
        self._problem.setText(problem)
        self._buttons.button(Button.Ok).setEnabled(not problem)


def insert_stairs(parent: QWidget, studio: Studio) -> None:
    units, (x, y) = studio.scene.units, _view_centre(studio)
    dialog, scale, unit = PreviewDialog(parent, studio, "Insert stairs"), units.pixels_per_metre, units.symbol
    sizes = {"Steps": 5, f"Rise ({unit})": 0.25 * scale, f"Run ({unit})": 0.5 * scale}
    numbers, solid = dialog.numbers(sizes | {"Foot x": x, "Foot y": y}), dialog.flag("Solid")

    def make(scene: Scene) -> Edited:
        steps, rise, run, x, y = numbers()
        stairs = shapes.stairs(units.world_from_game((x, y)), steps, rise / scale, run / scale, solid())
        return drawn(scene, [stairs])

    dialog.run(make)


def insert_arc(parent: QWidget, studio: Studio) -> None:
    units, (x, y) = studio.scene.units, _view_centre(studio)
    dialog, scale = PreviewDialog(parent, studio, "Insert arc"), units.pixels_per_metre
    sizes = {f"Radius ({units.symbol})": 2 * scale, "From (°)": 0, "To (°)": 180, "Segments": 16}
    numbers, solid = dialog.numbers(sizes | {"Centre x": x, "Centre y": y}), dialog.flag("Solid")

    def make(scene: Scene) -> Edited:
        radius, start, end, segments, x, y = numbers()
        arc = shapes.arc(units.world_from_game((x, y)), radius / scale, start, end, segments, solid())
        return drawn(scene, [arc])

    dialog.run(make)


def insert_points(parent: QWidget, studio: Studio) -> None:
    dialog, text = PreviewDialog(parent, studio, "Insert points"), QPlainTextEdit(placeholderText=_EXAMPLES)
    text.setAccessibleName("Points")
    text.setTabChangesFocus(True)
    text.textChanged.connect(dialog.preview)
    dialog.form.addRow(text)

    def make(scene: Scene) -> Edited:
        typed, angles = text.toPlainText(), common_angles(scene.colliders)
        return added(scene, pasting.colliders_from(typed, scene.units, **angles) if typed.strip() else [])

    if dialog.run(make):
        studio.choose_tool("select")
        studio.reveal_selection()


def rotate_by(parent: QWidget, studio: Studio) -> None:
    dialog, selection = PreviewDialog(parent, studio, "Rotate"), studio.document.selection
    numbers = dialog.numbers({"Degrees anticlockwise": 90})

    def make(scene: Scene) -> Edited:
        [degrees] = numbers()
        check_editable(scene, selection)
        pivot = transforms.selection_centre(scene, selection, studio.document.time)
        return transforms.rotated(scene, selection, degrees, pivot, studio.document.time), selection

    dialog.run(make)


def _view_centre(studio: Studio) -> Vec2:
    step, cells = grid_steps(studio.camera.pixel, studio.scene.units)
    return studio.scene.units.game_from_world(rounded(studio.camera.centre, step * cells))
