"""The scene's checks, passing or failing live, and the fields of the chosen one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QSizePolicy

from probe_studio.audit.checks import Result, pinned, run_check, title_of
from probe_studio.common.errors import UserError
from probe_studio.editing.check_edits import expectation_text, with_check, with_expectation
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.probes.catalogue import probe_named
from probe_studio.scene.model import Check, Scene
from probe_studio.scene.player import RUN_EVENTS
from probe_studio.scene.schema import RUN_EXPECTATIONS
from probe_studio.ui.controls.fields import TextField
from probe_studio.ui.controls.tables import fill, table
from probe_studio.ui.controls.widgets import Panel, button, column, holding, label, row
from probe_studio.ui.state.studio import Studio

_COLUMNS = {"Result": 8, "Probe": 13, "Check": 20}
_EXPECTED = {
    "never": f"Any of {', '.join(RUN_EVENTS)}",
    "end": "x, y of the soles after the last frame",
    "end_state": "idle, walk, jump or fall",
    "grounded": "yes or no",
    "state": "ground, ledge, wedged, steep or air",
    "distance": "Within the tolerance",
    "collider": "Its name",
    "point": "x, y within the tolerance",
    "normal": "x, y within 1°. Put “or” between several",
    "tilt": "Degrees, within 1°",
}
# Where each field goes: its line, its first column and how many it takes, of three.
_PLACES = {
    "name": (0, 0, 2),
    "probe": (0, 2, 1),
    "never": (1, 0, 3),
    "end": (2, 0, 2),
    "end state": (2, 2, 1),
    "grounded": (3, 0, 1),
    "state": (3, 1, 1),
    "distance": (3, 2, 1),
    "collider": (4, 0, 2),
    "point": (4, 2, 1),
    "normal": (5, 0, 2),
    "tilt": (5, 2, 1),
    "reach": (6, 0, 2),
    "tolerance": (6, 2, 1),
}


class ChecksPanel(Panel):
    def __init__(self, studio: Studio, show_run: Callable[[Check], None]) -> None:
        super().__init__(studio)
        self.results: list[Result] = []
        self._run_on: object = None
        self._index = 0  # Of the chosen check.
        self._fields: list[tuple[QLabel, TextField, bool | None]] = []  # For runs, for poses, or for both.
        self.table = table("Checks", _COLUMNS)
        self.table.itemSelectionChanged.connect(self._choose)
        self.table.itemClicked.connect(self._choose)
        self.summary = label()
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._overriding = QCheckBox("Run all with the chosen probe")
        self._overriding.setToolTip("Even those that name a probe of their own")
        self._overriding.toggled.connect(self.refresh)
        self._watch = button("Watch the run", lambda: show_run(studio.scene.checks[self._index]))
        self._remove = button("Remove", self._remove_the_chosen)
        pin = button("Pin this pose", self.pin, "Expect what the geometry says where the capsule is now")
        self.failures = label(style="fault", wrap=True)
        self.failures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._form = holding(column(self._field_grid(), self.failures, None, margins=(8, 2), spacing=4))
        controls, body = row(pin, self._remove, self._watch, margins=(10, 3)), row()
        controls.addWidget(self.summary, 1)
        controls.addWidget(self._overriding)
        body.addWidget(self.table, 4)
        body.addWidget(self._form, 7)
        self.setLayout(column(controls, body))

    def pin(self, name: str = "") -> None:
        studio = self.studio
        studio.editor.finish_gesture()
        self.add(pinned(studio.document.world, studio.inspection(studio.probe).run, name))

    def add(self, check: Check) -> None:
        self._index = len(self.studio.scene.checks)
        self.studio.editor.try_edit("Pin check", lambda scene, _: with_check(scene, self._index, check))

    def refresh(self) -> None:
        studio, scene = self.studio, self.studio.scene
        own = studio.user_probe is not None and studio.probe is studio.user_probe.probe
        self._overriding.setVisible(not own and any(check.probe for check in scene.checks))
        overriding, world = own or self._overriding.isChecked(), studio.document.world
        subjects = [probe.subject_in(scene) for probe in studio.probes.values()]
        key = studio.probe, subjects, scene.checks, overriding, studio.theme
        # Runs take a while, so they wait for the end of a drag.
        if key != self._run_on and not (
            studio.editor.tool.busy and any(each.inputs for each in scene.checks)
        ):
            self._run_on = key
            self.results = [
                run_check(scene, world, each, studio.probe, overriding=overriding) for each in scene.checks
            ]
            self._list()
        self._index = max(min(self._index, len(scene.checks) - 1), 0)
        self._remove.setEnabled(bool(scene.checks))
        self._form.setVisible(bool(scene.checks))
        if item := self.table.topLevelItem(self._index):
            with QSignalBlocker(self.table):
                self.table.setCurrentItem(item)
            self.failures.setText(";  ".join(self.results[self._index].failures(scene.units)))
            is_a_run = bool(scene.checks[self._index].inputs)
            self._watch.setVisible(is_a_run)
            for caption, field, for_runs in self._fields:
                field.refresh()
                for widget in (caption, field):
                    widget.setVisible(for_runs in (None, is_a_run))
        else:
            self._watch.hide()

    def _list(self) -> None:
        units, failed = self.studio.scene.units, sum(not result.passed for result in self.results)
        cells = [
            [
                "✓ pass" if result.passed else "✗ FAIL",
                result.run.probe.name if result.run else result.check.probe,
                title_of(result.check, units),
            ]
            for result in self.results
        ]
        with QSignalBlocker(self.table):
            for item, result in zip(fill(self.table, cells), self.results, strict=True):
                item.setForeground(0, self.studio.theme.colour("good" if result.passed else "fault"))
        none_yet = "A check keeps a pose as a test, saved in the scene."
        self.summary.setText(f"{len(cells) - failed} passed, {failed} failed" if cells else none_yet)

    def _choose(self) -> None:
        studio = self.studio
        for item in self.table.selectedItems():
            self._index = self.table.indexOfTopLevelItem(item)
            studio.pose(studio.scene.checks[self._index].at, merge=True)
            studio.keep_the_capsule_in_view()

    def _remove_the_chosen(self) -> None:
        self.studio.editor.try_edit("Remove check", lambda scene, _: with_check(scene, self._index, None))

    def _field_grid(self) -> QGridLayout:
        studio, grid = self.studio, QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(6)

        def add(
            title: str,
            tip: str,
            read: Callable[[Check], str],
            write: Callable[[Check, str], Check],
            for_runs: bool | None = None,
        ) -> None:
            def written(scene: Scene, text: str) -> Scene:
                return with_check(scene, self._index, write(scene.checks[self._index], text))

            field = TextField(
                studio, f"Check {title.lower()}", lambda: read(studio.scene.checks[self._index]), written
            )
            field.setToolTip(tip)
            line, place, width = _PLACES[title.lower()]
            caption = label(title, "dim")
            caption.setAlignment(Qt.AlignmentFlag.AlignBottom)
            grid.addWidget(
                caption, line, 2 * place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            )
            grid.addWidget(field, line, 2 * place + 1, 1, 2 * width - 1)
            self._fields.append((caption, field, for_runs))
            for widget in (caption, field) if for_runs else ():
                widget.hide()  # Or the drawer would make room for the fields of both kinds.

        def expectation(name: str) -> None:
            add(
                name.replace("_", " ").capitalize(),
                f"{_EXPECTED[name]}. Leave it empty to expect anything",
                lambda check: expectation_text(check, name, studio.scene.units),
                lambda check, text: with_expectation(check, name, text, studio.scene.units),
                name in RUN_EXPECTATIONS,
            )

        def length(name: str, tip: str) -> None:
            def read(check: Check) -> str:
                value = getattr(check, name)
                return (
                    ""
                    if value is None
                    else number_text(value * studio.scene.units.pixels_per_metre, exact=False)
                )

            def write(check: Check, text: str) -> Check:
                scale = studio.scene.units.pixels_per_metre
                value: Any = typed_number(text) / scale if text.strip() else getattr(Check, name)
                return replace(check, **{name: value})

            add(name.title(), tip, read, write)

        add("Name", "", lambda check: check.name, lambda check, text: replace(check, name=text))
        add("Probe", "Leave it empty to follow the chosen probe", lambda check: check.probe, _with_probe)
        for name in _EXPECTED:
            expectation(name)
        length("reach", "Leave it empty for the probe's own")
        length("tolerance", "Of the distance, the point and the end")
        return grid


def _with_probe(check: Check, text: str) -> Check:
    try:
        return replace(check, probe=probe_named(text.strip()).name if text.strip() else "")
    except ValueError as error:
        raise UserError(str(error)) from None
