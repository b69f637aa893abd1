"""The toolbar and the status bar."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStatusBar, QToolBar, QToolButton, QWidget

from probe_studio.common.files import one_line
from probe_studio.editing.snapping import grid_steps
from probe_studio.scene.pending import is_imported
from probe_studio.scene.tiles import cell_at
from probe_studio.scene.units import trimmed
from probe_studio.ui.controls.commands import Commands
from probe_studio.ui.controls.widgets import ControllerPicker, OneLineLabel, Picker, label
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.state.studio import Studio

_WHILE_PLAYING = "← → or A D walk · Space, ↑ or W jumps · Esc pauses"
_WHILE_RERUNNING = "Playing the run in your game…"
_LONGEST_CELL = 40  # Characters. A longer name would widen the window.
_ROOM_FOR_LABELS = 1000  # Pixels.


class ToolBar(QToolBar):
    def __init__(self, studio: Studio, commands: Commands) -> None:
        super().__init__("Tools", movable=False, iconSize=QSize(18, 18))
        self._studio, self._commands = studio, commands
        self.buttons: dict[str, QToolButton] = {}
        self.toggleViewAction().setVisible(False)
        self._add("Select")
        self._drawing = self._add("Terrain", "Wall", "Box")
        self._add("Measure")
        self.addSeparator()
        self.picker = Picker("Probe", studio.choose_probe, new_action=commands.actions["New probe"])
        self.character_picker = ControllerPicker(studio, "Moves as", "Original Unity loop")
        self._titles = {
            self.addWidget(label(f"  {each.accessibleName()} ", "dim")): self.addWidget(each)
            for each in (self.character_picker, self.picker)
        }
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self._code, self._compare, *_ = self._add("Code", "Compare", "Audit", "Play")
        self._fitted = QSize()
        studio.changed_throttled.connect(self._refresh)

    def _add(self, *names: str) -> list[QAction]:
        """Returns the bar's own actions, which can be hidden without taking the commands' keys away."""
        added = []
        for name in names:
            made = QToolButton()
            made.setIconSize(self.iconSize())
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            made.setDefaultAction(self._commands.actions[name])
            made.setAccessibleName(name)
            self.buttons[name] = made
            added.append(self.addWidget(made))
        return added

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Short of room, the pickers lose their titles, and then the buttons keep only their icons."""
        for title, picker in self._titles.items():
            title.setVisible(picker.isVisible() and self.width() >= _ROOM_FOR_LABELS)
        for style in (Qt.ToolButtonStyle.ToolButtonTextBesideIcon, Qt.ToolButtonStyle.ToolButtonIconOnly):
            for each in self.buttons.values():
                each.setToolButtonStyle(style)
            if self.sizeHint().width() <= self.width():
                break
        self._fitted = self.sizeHint()

    def _refresh(self) -> None:
        studio = self._studio
        self.picker.show_choices(studio.listed_probes, studio.probe.name)
        character, probe = self._titles.values()
        character.setVisible(studio.offers_characters)
        for each in (probe, self._code, self._compare):
            each.setVisible(studio.offers_probes)
        for each in self._drawing:  # An imported level is edited in its own editor.
            each.setVisible(not is_imported(studio.scene))
        self.character_picker.refresh()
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
        self.hint.setText(_WHILE_RERUNNING if is_in_game else hint * (not studio.game.awaits_level))
        text = f"{units.point(studio.view.pointer, decimals)}  ·  {zoom}  ·  grid {grid} {units.symbol}"
        if cell := cell_at(studio.view.grids, studio.view.pointer):
            text = f"{one_line(cell.short_text)[-_LONGEST_CELL:]}  ·  {text}"
        if len(text) > len(self.place.text()):
            needed = self.fontMetrics().horizontalAdvance(text) + 2 * self.place.indent()
            self.place.setFixedWidth(max(self.place.width(), needed))
        self.place.setText(text)
