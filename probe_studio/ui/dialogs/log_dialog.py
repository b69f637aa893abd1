"""Opening a game's log: its columns, units and anchor, with its path on the level as they are changed."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.controllers.step import Setup
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs import logs
from probe_studio.runs.log_table import Table
from probe_studio.runs.recording import Frames
from probe_studio.scene.model import DEFAULT_PROBE
from probe_studio.scene.units import Units
from probe_studio.ui.controls.widgets import column, label, row
from probe_studio.ui.dialogs.preview import Preview
from probe_studio.ui.painting.camera import padded
from probe_studio.ui.painting.picture import Paths, Picture
from probe_studio.ui.state.studio import Studio

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".log", ".txt")
_NO_COLUMN = "(none)"
_PREVIEWED, _MEASURED = 4000, 60  # Rows. Samples of these many keep the preview live.


class LogDialog(QDialog):
    def __init__(self, parent: QWidget, studio: Studio, table: Table) -> None:
        super().__init__(parent)
        self._studio, self._table = studio, table
        self.setWindowTitle("Open a game's log")
        form, guessed, units = QFormLayout(), logs.guess_columns(table), studio.scene.units
        self.columns = {role: QComboBox() for role in logs.ROLES}
        for role, box in self.columns.items():
            box.addItems([_NO_COLUMN, *map(one_line, table.columns)])
            box.setCurrentIndex(table.columns.index(guessed[role]) + 1 if role in guessed else 0)
            box.setMaximumWidth(180)
        self.scale, self.y_down, self.anchor = (
            QLineEdit(number_text(units.pixels_per_metre)),
            QCheckBox("y points down"),
            QComboBox(),
        )
        self.y_down.setChecked(units.y_down)
        self.anchor.addItems(logs.ANCHORS)
        named: dict[str, QWidget] = {
            role.replace("_", " ").capitalize(): box for role, box in self.columns.items()
        }
        for name, widget in (
            named | {"Pixels per metre": self.scale, "": self.y_down, "Position is the": self.anchor}
        ).items():
            widget.setAccessibleName(name or self.y_down.text())
            form.addRow(name, widget)
        for box in (*self.columns.values(), self.anchor):
            box.currentIndexChanged.connect(self._refresh)
        self.scale.textChanged.connect(self._fit)
        self.y_down.toggled.connect(self._refresh)
        self.preview, self.status = Preview(), label(wrap=True)
        self.status.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self._buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel
        )
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        body = row(form, spacing=12)
        body.addWidget(self.preview, 1)
        self.setLayout(column(body, self.status, self._buttons, margins=(12, 12), spacing=8))
        self.resize(900, 480)
        self._fit()

    def reading(self) -> logs.LogFormat:
        chosen = {
            role: self._table.columns[box.currentIndex() - 1]
            for role, box in self.columns.items()
            if box.currentIndex()
        }
        return logs.LogFormat(
            chosen, Units(typed_number(self.scale.text()), self.y_down.isChecked()), self.anchor.currentText()
        )

    def _fit(self) -> None:
        """Choose the y axis and the anchor that put the log on the ground, if any do."""
        with suppress(UserError):
            now = self.reading()
            for y_down, anchor in ((now.units.y_down, now.anchor), *product((True, False), logs.ANCHORS)):
                if not self._misfit(logs.LogFormat(now.columns, replace(now.units, y_down=y_down), anchor)):
                    self.y_down.setChecked(y_down)
                    self.anchor.setCurrentText(anchor)
                    break
        self._refresh()

    def _sample(self, reading: logs.LogFormat, most: int) -> Frames:
        rows = self._table.rows[:: len(self._table.rows) // most + 1]
        return logs.logged_frames(self._table._replace(rows=rows), reading, self._studio.scene, [])

    def _misfit(self, reading: logs.LogFormat) -> str:
        document = self._studio.document
        setup = Setup(document.scene, document.world, PROBES[DEFAULT_PROBE])
        return logs.misfit(logs.measured(self._sample(reading, _MEASURED), setup), document.scene)

    def _refresh(self) -> None:
        studio, rows = self._studio, self._table.rows
        scene, geometry = studio.document.scene, studio.document.world.geometry
        try:
            frames, misfit = self._sample(self.reading(), _PREVIEWED), self._misfit(self.reading())
        except UserError as error:
            self.status.setText(str(error))
            self._buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(False)
            return
        self.status.setText(f"{len(rows):,} frames. {misfit or 'The grounded frames lie on the ground'}.")
        self._buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(True)
        posed = replace(
            scene, capsule=scene.capsule.at(frames["position"][np.argmax(frames["grounded"])].tolist())
        )
        picture = Picture(
            posed, studio.document.world, None, studio.theme, paths=Paths(frames, frames[:0], [], None)
        )
        everything = np.vstack(
            [frames["position"], posed.capsule.corners, *([geometry.bounds.reshape(-1, 2)] if misfit else [])]
        )
        self.preview.show_picture(picture, padded(everything, 2 * scene.capsule.radius))
