"""The toolbar and the status bar."""

from itertools import chain
from typing import cast

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStatusBar, QToolBar, QToolButton, QWidget

from probe_studio.common.files import one_line
from probe_studio.editing.snapping import grid_steps
from probe_studio.scene.tiles import cell_at
from probe_studio.scene.units import trimmed
from probe_studio.ui.controls.commands import Commands
from probe_studio.ui.controls.widgets import OneLineLabel, Picker, label
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.state.studio import Studio

_WHILE_PLAYING = "← → or A D walk · Space, ↑ or W jumps · Esc pauses"
_WHILE_RERUNNING = "Playing the run in your game…"
_ROOM_FOR_LABELS = 1000  # Pixels.
_EVERYDAY = "Terrain", "Wall", "Code", "Compare", "Audit", "Play"  # These are the last to lose their words.


class ToolBar(QToolBar):
    def __init__(self, studio: Studio, commands: Commands) -> None:
        super().__init__("Tools", movable=False, iconSize=QSize(18, 18))
        self._studio, self._commands = studio, commands
        self.toggleViewAction().setVisible(False)
        self._add("Colliders")
        self.addSeparator()
        tools = self._add(*(name.title() for name in studio.editor.tools))
        self.addSeparator()
        self._add("Rest on the ground")
        self.addSeparator()
        self.picker = Picker("Probe", studio.choose_probe, new_action=commands.actions["New probe"])
        self.character_picker = Picker("Character", studio.choose_controller, "Original Unity loop")
        self._character_title = self.addWidget(label(" Character ", "dim"))
        self._character = self.addWidget(self.character_picker)
        self._probe_title = self.addWidget(label("  Probe ", "dim"))
        self.addWidget(self.picker)
        self._add("Side by side")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        drawers = self._add("Code", "Compare", "Audit", "Play")
        everyday = [each for each in tools + drawers if each.accessibleName() in _EVERYDAY]
        self._captioned = [each for each in tools if each not in everyday], everyday
        self._fitted = QSize()
        studio.changed_throttled.connect(self._refresh)

    def _add(self, *names: str) -> list[QToolButton]:
        buttons = []
        for name in names:
            self.addAction(self._commands.actions[name])
            buttons.append(cast(QToolButton, self.widgetForAction(self._commands.actions[name])))
            buttons[-1].setAccessibleName(name)
        return buttons

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Short of room, one group of buttons after another keeps only its icons."""
        has_room = self.width() >= _ROOM_FOR_LABELS
        self._probe_title.setVisible(has_room)
        self._character_title.setVisible(has_room and self._character.isVisible())
        for button in chain(*self._captioned):
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for group in self._captioned:
            if self.sizeHint().width() > self.width():
                for button in group:
                    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self._fitted = self.sizeHint()

    def _refresh(self) -> None:
        studio = self._studio
        self.picker.show_choices(studio.listed_probes, studio.probe.name)
        self._character.setVisible(studio.offers_characters)
        self.character_picker.show_choices(studio.controllers, studio.controller.name)
        if self.sizeHint() != self._fitted:
            self._fit()


class StatusBar(QStatusBar):
    def __init__(self, studio: Studio, playback: Playback) -> None:
        super().__init__(sizeGripEnabled=False)
        self._studio, self._playback = studio, playback
        self.hint, self.place = OneLineLabel(), label(style="dim")
        self.hint.setObjectName("dim")
        self.hint.setIndent(8)
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.place.setIndent(8)
        # A label that is free to change its size lays the whole window out again for each new text.
        self.place.setFixedSize(self.fontMetrics().horizontalAdvance("0" * 44), self.fontMetrics().height())
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.place)
        studio.changed_throttled.connect(self._refresh)
        for signal in (studio.view_changed, studio.pointed):
            signal.connect(lambda: None if studio.interactive else self._refresh())

    def _refresh(self) -> None:
        studio = self._studio
        camera, units = studio.camera, studio.scene.units
        decimals = min(max(len(f"{camera.scale:.0f}"), 1), 8)
        grid = trimmed(grid_steps(camera.pixel, units)[0] * units.pixels_per_metre, 8)
        zoom = trimmed(float(f"{camera.scale / units.pixels_per_metre:.3g}"), 8)
        zoom = f"{zoom} px/m" if units.symbol == "m" else f"×{zoom}"
        hint = _WHILE_PLAYING if self._playback.mode == "playing" else studio.editor.tool.hint
        is_in_game = self._playback.mode == "rerunning" and studio.game.controller
        self.hint.setText(_WHILE_RERUNNING if is_in_game else hint)
        text = f"{units.point(studio.view.pointer, decimals)}  ·  {zoom}  ·  grid {grid} {units.symbol}"
        if cell := cell_at(studio.view.grids, studio.view.pointer):
            text = f"{one_line(cell.short_text)}  ·  {text}"
        if len(text) > len(self.place.text()):
            needed = self.fontMetrics().horizontalAdvance(text) + 2 * self.place.indent()
            self.place.setFixedWidth(max(self.place.width(), needed))
        self.place.setText(text)
