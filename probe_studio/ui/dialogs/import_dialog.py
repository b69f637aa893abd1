"""Importing a level: its options, with the result drawn and reported as they are changed."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSlider,
    QWidget,
)

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.common.words import shortened
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.importers.formats import is_godot_file
from probe_studio.importers.importing import Imported, import_level
from probe_studio.importers.level import Level, Options, Plane
from probe_studio.importers.report import report_lines, warning_lines
from probe_studio.physics.world import World
from probe_studio.scene.model import Scene
from probe_studio.ui.controls.widgets import button, column, holding, label, paragraph, row, tooltip
from probe_studio.ui.dialogs.asking import RUNS_THEIR_CODE, Button, standard_buttons
from probe_studio.ui.dialogs.character_choice import CharacterChoice
from probe_studio.ui.dialogs.preview import Preview
from probe_studio.ui.painting.camera import around, whole_scene
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.tasks import Task
from probe_studio.ui.theme import Theme

_SETTLE = 150  # Milliseconds.
_SLIDER_STEPS = 499  # A prime, so that few steps fall exactly on a level's walls.
_WHY_RUN = "Your own scripts move the body, in your Godot, so what is found is true of your game"
_FILES_LACK = "The files alone lack the ground or the player. Running the game finds what scripts make."
_MOST_WARNINGS, _LONGEST_WARNING = 4, 240  # Any more lead the report. The tooltip has each in full.
_MOST_ROOM = 100  # A stretch that leaves next to nothing to the others.
_NAME = Qt.ItemDataRole.UserRole


class ImportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        theme: Theme,
        path: Path,
        options: Options,
        before: Scene | None,
        *,
        has_godot: bool = False,
    ) -> None:
        super().__init__(parent)
        self._theme, self._path, self._options, self._before = theme, path, options, before
        self.imported: Imported | None = None
        self.world: World | None = None  # The world is that of the imported scene.
        self._level: Level | None = None
        self.runs_game = False  # The user chose to run the game, and not to import its files.
        self._task = Task(self, "Reading")
        self._task.progressed.connect(self._show_progress)
        self._settle = QTimer(self, interval=_SETTLE, singleShot=True)
        self._settle.timeout.connect(self._start)
        self.setWindowTitle(f"Import {one_line(path.name)}")
        self._lay_out(has_godot)
        self.resize(1040, 620)
        self._start()

    @property
    def options(self) -> Options:
        return self._options

    @property
    def busy(self) -> bool:
        return self._task.running or self._settle.isActive()

    def done(self, result: int) -> None:
        self.stop()
        super().done(result)

    def stop(self) -> None:
        """Ends the import that is running, and its process."""
        self._abandon()
        self._task.close()

    def _lay_out(self, has_godot: bool) -> None:
        options = self._options
        self.layers, self.scale, self.axis, self.at = QListWidget(), QLineEdit(), QComboBox(), QLineEdit()
        self.slider, self.report = QSlider(Qt.Orientation.Horizontal), QPlainTextEdit(readOnly=True)
        self.merge, self.static = QCheckBox("Merge touching tiles"), QCheckBox("Leave out moving bodies")
        self.merge.setToolTip("Switch it off to keep the seams between tiles, as a game that has them does")
        self.merge.setChecked(options.merge_tiles is not False)
        self.static.setChecked(options.static_only)
        self.character = CharacterChoice(self._path, options)
        self.character.changed.connect(lambda taken, file: self._change(character=taken, player=file))
        self.layers.setSpacing(2)
        self.axis.addItems(["z", "x"])
        self.slider.setMaximum(_SLIDER_STEPS)
        self.report.setMaximumHeight(10 * self.fontMetrics().lineSpacing())
        self.report.setTabChangesFocus(True)
        names = (
            "Layers",
            "Pixels per metre",
            "Axis of the plane",
            "Place of the plane",
            "Move the plane",
            "Report",
        )
        for widget, name in zip(
            (self.layers, self.scale, self.axis, self.at, self.slider, self.report), names, strict=True
        ):
            widget.setAccessibleName(name)
        self.layers.itemChanged.connect(lambda: self._change(layers=self._ticked()))
        self.scale.textEdited.connect(lambda text: self._typed(text, "pixels_per_metre"))
        self.at.textEdited.connect(lambda text: self._typed(text, "plane"))
        self.axis.textActivated.connect(lambda axis: self._change(plane=Plane(axis)))
        self.slider.valueChanged.connect(self._slide)
        self.merge.toggled.connect(lambda on: self._change(merge_tiles=on))
        self.static.toggled.connect(lambda on: self._change(static_only=on))
        form = QFormLayout()
        form.addRow("Pixels per metre", self.scale)
        self._plane = holding(
            column(row(label("Cut where"), self.axis, label("="), self.at), self.slider, spacing=4)
        )
        self._plane.hide()
        side = holding(
            column(
                label("Layers and values", "dim"),
                self.layers,
                form,
                self._plane,
                self.merge,
                self.static,
                self.character,
                spacing=6,
            )
        )
        side.setFixedWidth(270)
        self.preview, self._status, self._progress = Preview(), label(style="dim"), QProgressBar()
        self.warnings = paragraph(style="warning")
        self.warnings.hide()
        self.close_up = Preview()
        self.close_up.setAccessibleName("The body")
        self.close_up.setFixedSize(200, self.report.maximumHeight())
        self._progress.setRange(0, 0)
        self._progress.setFixedSize(120, 14)
        buttons = standard_buttons(self, Button.Cancel)
        self._accept = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self._accept.setDefault(True)
        body = row(
            side,
            column(self.warnings, self.preview, row(self.report, self.close_up, spacing=6), spacing=6),
            spacing=12,
        )
        bottom = row(self._progress, self._status, None, buttons)
        if is_godot_file(self._path):
            self._offer_game(bottom, buttons, has_godot)
        self.setLayout(column(body, bottom, margins=(12, 12), spacing=8))

    def _offer_game(self, bottom: QBoxLayout, buttons: QDialogButtonBox, has_godot: bool) -> None:
        """Enter, which ends the typing of a number, never runs the user's code."""

        def run() -> None:
            self.runs_game = True
            self.accept()

        self.run = button("Run my game" if has_godot else "Run my game…", run)
        self.run.setToolTip(_WHY_RUN if has_godot else f"{_WHY_RUN}. No Godot 4 was found, so point at yours")
        self._accept.setToolTip("Read only the files, and let our model stand in for your player's script")
        warning = paragraph(RUNS_THEIR_CODE, "dim")
        warning.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        bottom.insertWidget(bottom.count() - 1, warning, _MOST_ROOM)
        bottom.insertWidget(bottom.count() - 1, self.run)
        if has_godot:
            self.run.setObjectName("primary")
            # A box makes the first of its accepting buttons the default one.
            buttons.addButton(self._accept, QDialogButtonBox.ButtonRole.ActionRole)
            self._accept.clicked.connect(self.accept)
            self._accept.setText("Import without running")
            self._accept.setDefault(False)
            for each in buttons.findChildren(QPushButton):
                each.setAutoDefault(False)

    def _ticked(self) -> frozenset[str]:
        items = map(self.layers.item, range(self.layers.count()))
        return frozenset(item.data(_NAME) for item in items if item.checkState() == Qt.CheckState.Checked)

    def _typed(self, text: str, what: str) -> None:
        try:
            value = typed_number(text)
        except UserError as error:
            self._abandon()
            self._fail(error)
            return
        self._change(**{what: Plane(self.axis.currentText(), value) if what == "plane" else value})

    def _slide(self, step: int) -> None:
        if self._level and self._level.plane_range:
            low, high = self._level.plane_range
            at = round(low + (high - low) * (step + 0.5) / (_SLIDER_STEPS + 1), 4)
            self._change(plane=Plane(self.axis.currentText(), at))

    def _change(self, **options: object) -> None:
        self._options = self._options._replace(**options)  # type: ignore[arg-type]
        self._abandon()
        self._settle.start()

    def _abandon(self) -> None:
        self._task.cancel()
        self._settle.stop()
        self._accept.setEnabled(False)

    def _start(self) -> None:
        self._abandon()
        path, options, before, worker = self._path, self._options, self._before, self._task.worker

        def work(progress: Callable[[str], None]) -> tuple[Imported, World]:
            imported = import_level(path, options, before, progress, worker)
            progress("Drawing")
            return imported, World(imported.scene)

        self._task.start(work, self._take_result)
        self._show_progress()

    def _show_progress(self) -> None:
        self._progress.show()
        self._status.setText(f"{one_line(self._task.progress)}…")

    def _take_result(self, job: Future[tuple[Imported, World]]) -> None:
        self._progress.hide()
        self._status.clear()
        try:
            self._show(*job.result())
        except UserError as error:
            self._fail(error)

    def _warn(self, warnings: list[str]) -> None:
        shown = [f"• {shortened(each, _LONGEST_WARNING)}" for each in warnings[:_MOST_WARNINGS]]
        more = len(warnings) - len(shown)
        self.warnings.setText("\n".join(shown) + f" And {more:,} more, below." * (more > 0))
        self.warnings.setToolTip(tooltip("\n".join(warnings)))
        self.warnings.setVisible(bool(warnings))

    def _fail(self, error: UserError) -> None:
        self.imported = None
        self._warn([])
        self._progress.hide()
        self._status.setText("It cannot be imported like this.")
        self.report.setPlainText(str(error))

    def _show(self, imported: Imported, world: World) -> None:
        self.imported, (scene, level) = imported, imported
        self._level, self.world = level, world
        self._accept.setEnabled(any(collider.imported for collider in scene.colliders))
        warnings = warning_lines(imported)
        if is_godot_file(self._path) and not (self._accept.isEnabled() and level.character):
            warnings.insert(0, _FILES_LACK)
        self._warn(warnings)
        others = [each for each in report_lines(imported) if each not in warnings]
        self.report.setPlainText("\n".join([*warnings[_MOST_WARNINGS:], *others]))
        picture = Picture(scene, world, None, self._theme)
        self.preview.show_picture(picture, whole_scene(scene, world.geometry))
        self.close_up.show_picture(
            picture._replace(hidden_layers=frozenset({"grid"})),
            around(scene.capsule.corners, scene.capsule.height / 2),
        )
        with QSignalBlocker(self.layers), QSignalBlocker(self.slider), QSignalBlocker(self.merge):
            while self.layers.count() > len(level.offers):
                self.layers.takeItem(len(level.offers))
            for place, offer in enumerate(level.offers.values()):
                item = self.layers.item(place) or QListWidgetItem(self.layers)
                item.setText(one_line(offer.name))
                item.setData(_NAME, offer.name)
                item.setToolTip(tooltip(offer.remark or offer.name))
                item.setCheckState(Qt.CheckState.Checked if offer.taken else Qt.CheckState.Unchecked)
            self._plane.setVisible(level.plane is not None)
            self.merge.setVisible(level.has_tiles)
            self.merge.setChecked(level.merges_tiles)
            _show_number(self.scale, level.units.pixels_per_metre)
            if level.plane and level.plane.at is not None and level.plane_range:
                (low, high), at = level.plane_range, level.plane.at
                self.axis.setCurrentText(level.plane.axis)
                _show_number(self.at, at)
                if high > low and not self.slider.isSliderDown():
                    self.slider.setValue(int(min(max((at - low) / (high - low), 0), 1) * (_SLIDER_STEPS + 1)))
        self.character.show_level(level, may_choose=self._before is None)


def _show_number(field: QLineEdit, value: float) -> None:
    """What has been typed stays as it is, if it means the same."""
    with suppress(UserError):
        if typed_number(field.text()) == value:
            return
    field.setText(number_text(value))
