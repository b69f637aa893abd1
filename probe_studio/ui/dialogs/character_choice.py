"""The part of the import dialog that says whether the player's character comes too, and from which file."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from probe_studio.common.files import one_line
from probe_studio.importers.formats import accepts_player_file
from probe_studio.importers.level import Level, Options
from probe_studio.ui.controls.widgets import column, tooltip
from probe_studio.ui.dialogs import asking


class CharacterChoice(QWidget):
    changed = Signal(bool, object)  # Is it taken, and from which file?

    def __init__(self, level: Path, options: Options) -> None:
        super().__init__()
        self._level, self._player, self._has_chosen = level, options.player, False
        self._files: list[Path | None] = [None]
        self.taken, self.file = QCheckBox("Take the player's body"), QComboBox()
        self.taken.setToolTip("Its body, and the controller and settings that the game gives it")
        self.taken.setChecked(options.character)
        self.file.setAccessibleName("The player's file")
        self.setLayout(column(self.taken, self.file, spacing=4))
        self.file.setVisible(accepts_player_file(level))
        self.taken.toggled.connect(lambda: self._choose(self._player))
        self.file.activated.connect(self._pick)
        self._list([])

    def show_level(self, level: Level, *, may_choose: bool) -> None:
        """With `may_choose`, a level with no player gets the project's, if there is just one."""
        self._list(level.players)
        if may_choose and not (self._has_chosen or level.character) and len(level.players) == 1:
            self._choose(level.players[0])

    def _list(self, more: list[Path]) -> None:
        self._files = list(dict.fromkeys([*self._files, *more, self._player]))
        self.file.clear()
        for index, file in enumerate(self._files):
            self.file.addItem(f"From {one_line(file.name) if file else 'the level'}")
            self.file.setItemData(index, tooltip(str(file or self._level)), Qt.ItemDataRole.ToolTipRole)
        self.file.addItem("From another file…")
        self.file.setCurrentIndex(self._files.index(self._player))
        self.file.setEnabled(self.taken.isChecked())

    def _pick(self, index: int) -> None:
        if index < len(self._files):
            self._choose(self._files[index])
        else:
            kinds = "Scenes and prefabs (*.tscn *.prefab *.unity)"
            file = asking.file_to_open(self, "The player's own file", self._level.parent, kinds)
            self._choose(file or self._player)

    def _choose(self, player: Path | None) -> None:
        self._player, self._has_chosen = player, True
        self._list([])
        self.changed.emit(self.taken.isChecked(), player)
