"""Opening a game's log: its columns, units and anchor, with its path on the level as they are changed."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QLineEdit, QWidget

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.controllers.step import Setup
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.logs.columns import ROLES, characters_in, guess_columns
from probe_studio.runs.logs.fitting import best_fit, misfit
from probe_studio.runs.logs.reading import LogFormat, anchors_of, clock_note, log_format, sample_frames
from probe_studio.runs.logs.table import Table
from probe_studio.scene.model import DEFAULT_PROBE
from probe_studio.scene.units import Units
from probe_studio.ui.controls.widgets import column, label, row
from probe_studio.ui.dialogs.asking import Button, standard_buttons
from probe_studio.ui.dialogs.preview import Preview
from probe_studio.ui.painting.camera import padded
from probe_studio.ui.painting.picture import Paths, Picture
from probe_studio.ui.state.studio import Studio

_NO_COLUMN = "(none)"
_COLUMN_ROWS = {
    "Frame, time": ("frame", "time"),
    "Position": ("x", "y"),
    "Grounded, wall": ("grounded", "wall"),
    "Normal": ("normal_x", "normal_y"),
    "Velocity": ("velocity_x", "velocity_y"),
    "Move, jump": ("move", "jump"),
}
_PLATFORM_ROWS = {
    "Platform, angle": ("platform", "platform_angle"),
    "Its position": ("platform_x", "platform_y"),
}
_BOX_WIDTH = 130


class LogDialog(QDialog):
    def __init__(self, parent: QWidget, studio: Studio, table: Table) -> None:
        super().__init__(parent)
        self._studio, self._doubt = studio, ""
        self._table = table._replace(blocks=[])  # The table's sample is enough, and the rest may be large.
        self.setWindowTitle("Open a game's log")
        guessed, units = guess_columns(table), studio.scene.units
        self.columns = {role: _choice(role.replace("_", " ").capitalize()) for role in ROLES}
        for role, box in self.columns.items():
            box.addItems([_NO_COLUMN, *map(one_line, table.columns)])
            box.setCurrentIndex(table.columns.index(guessed[role]) + 1 if role in guessed else 0)
        self.character, self.anchor = _choice("Character to read"), _choice("Position is the")
        self.anchor.addItems(list(anchors_of(studio.scene)))
        self.scale, self.y_down = QLineEdit(number_text(units.pixels_per_metre)), QCheckBox("y points down")
        self.scale.setAccessibleName("Pixels per metre")
        self.scale.setFixedWidth(_BOX_WIDTH)
        self.y_down.setChecked(units.y_down)
        self.preview, self.status = Preview(), label(wrap=True)
        self.status.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self._buttons = standard_buttons(self, Button.Open | Button.Cancel)
        body = row(self._form(), spacing=12)
        body.addWidget(self.preview, 1)
        self.setLayout(column(body, self.status, self._buttons, margins=(12, 12), spacing=8))
        self.resize(960, 480)
        self._list_characters()
        self._connect()

    def reading(self) -> LogFormat:
        units = Units(typed_number(self.scale.text()), self.y_down.isChecked())
        anchor, character = self.anchor.currentText(), self.character.currentData()
        return log_format(self._table, self._chosen_columns(), units, anchor, character)

    def _form(self) -> QFormLayout:
        shown = _COLUMN_ROWS | (_PLATFORM_ROWS if self.columns["platform"].currentIndex() else {})
        rows: dict[str, list[QWidget]] = {
            name: [self.columns[role] for role in roles] for name, roles in shown.items()
        }
        rows["Character"] = [self.columns["character"], self.character]
        rows |= {"Pixels per metre": [self.scale, self.y_down], "Position is the": [self.anchor]}
        form = QFormLayout()
        for name, widgets in rows.items():
            form.addRow(name, line := row(*widgets, spacing=6))
            line.addStretch()
        return form

    def _connect(self) -> None:
        for role, box in self.columns.items():
            box.currentIndexChanged.connect(self._list_characters if role == "character" else self._fit)
        self.character.currentIndexChanged.connect(self._fit)
        self.scale.textChanged.connect(self._fit)
        self.anchor.currentIndexChanged.connect(self._settle)
        self.y_down.toggled.connect(self._settle)

    def _chosen_columns(self) -> dict[str, str]:
        places = {role: box.currentIndex() for role, box in self.columns.items()}
        return {role: self._table.columns[place - 1] for role, place in places.items() if place}

    def _setup(self) -> Setup:
        return Setup(*self._studio.game.for_logs(), PROBES[DEFAULT_PROBE])

    def _list_characters(self) -> None:
        names = characters_in(self._table, self._chosen_columns())
        with QSignalBlocker(self.character):
            self.character.clear()
            for name in sorted(names, key=lambda name: "player" not in name.lower()):
                self.character.addItem(one_line(name), name)
        self.character.setVisible(bool(names))
        self._fit()

    def _fit(self) -> None:
        """Choose the y axis and the anchor that put the log on the ground, if any do."""
        with suppress(UserError), QSignalBlocker(self.y_down), QSignalBlocker(self.anchor):
            best, self._doubt = best_fit(self._table, self.reading(), self._setup())
            self.y_down.setChecked(best.units.y_down)
            self.anchor.setCurrentText(best.anchor)
        self._refresh()

    def _settle(self) -> None:
        self._doubt = ""
        self._refresh()

    def _refresh(self) -> None:
        studio, button = self._studio, self._buttons.button(Button.Open)
        scene, geometry = studio.document.scene, studio.document.world.geometry
        try:
            reading = self.reading()
            frames = sample_frames(self._table, reading, scene)
            hint = misfit(self._table, reading, self._setup())
        except UserError as error:
            self.status.setText(str(error))
            button.setEnabled(False)
            return
        button.setEnabled(True)
        if not len(frames):
            self.status.setText("No row can be read as a frame with these columns.")
            return
        count = self.character.count()
        notes = [
            f"it holds {count} characters, and only the chosen one is read" * (count > 1),
            hint or "the grounded frames lie on the ground" * bool(frames["grounded"].any()),
            self._doubt,
            clock_note(reading, self._setup()),
        ]
        self.status.setText(" ".join(f"{note[0].upper()}{note[1:]}." for note in notes if note))
        posed = replace(
            scene, capsule=scene.capsule.at(frames["position"][np.argmax(frames["grounded"])].tolist())
        )
        picture = Picture(
            posed, studio.document.world, None, studio.theme, paths=Paths(frames, frames[:0], [], None)
        )
        everything = np.vstack(
            [frames["position"], posed.capsule.corners, *([geometry.bounds.reshape(-1, 2)] if hint else [])]
        )
        self.preview.show_picture(picture, padded(everything, 2 * scene.capsule.radius))


def _choice(name: str) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setToolTip(name)
    box.setFixedWidth(_BOX_WIDTH)
    return box
