"""Actions that keep themselves in step with the studio."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from probe_studio.ui.state.studio import Studio
from probe_studio.ui.theme import Theme


class Command(NamedTuple):
    text: str
    run: Callable[[], object]
    keys: str = ""  # Shortcuts, with spaces between them.
    tip: str = ""
    icon: str = ""
    checked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] | None = None  # Only for an entry that users expect to see in grey.
    title: Callable[[], str] | None = None  # For a text that changes.
    usable: Callable[[], bool] | None = None  # While it is not, it is hidden, and its keys do nothing.
    listed: Callable[[], bool] | None = None  # While it is not, it is hidden, but its keys work.


class Commands(QObject):
    def __init__(self, window: QWidget, studio: Studio) -> None:
        super().__init__(window)
        self._window, self._studio = window, studio
        self._live: list[tuple[QAction, Command]] = []
        self._spare_keys: dict[QAction, QShortcut] = {}  # Qt ignores the keys of a hidden action.
        self._theme: Theme | None = None
        self.actions: dict[str, QAction] = {}  # By their text, without its & and its ellipsis.
        self.groups: dict[str, list[str]] = {}  # The names, by their menu or other heading.
        studio.changed_throttled.connect(self.refresh)

    def add(self, menu: QMenu, *commands: Command | None) -> None:
        """None is a separator."""
        for command in commands:
            if command is None:
                menu.addSeparator()
            else:
                menu.addAction(self._action(_title_in_the_bar(menu), command))

    def add_keys(self, group: str, *commands: Command) -> None:
        """These get no menu entry. The list of shortcuts has them under that heading."""
        self._window.addActions([self._action(group, each) for each in commands])

    def refresh(self) -> None:
        theme, themed = self._studio.theme, self._theme
        self._theme = theme
        for action, command in self._live:
            if command.checked:
                action.setChecked(command.checked())
            if command.enabled:
                action.setEnabled(command.enabled())
            if shown := command.usable or command.listed:
                action.setVisible(shown())
            if command.listed:
                self._spare_keys[action].setEnabled(not action.isVisible())
            if command.title:
                action.setText(command.title())
            if command.icon and theme != themed:
                action.setIcon(theme.icon(command.icon))

    def _action(self, group: str, command: Command) -> QAction:
        name = command.text.replace("&", "").removesuffix("…")
        self.actions[name] = action = QAction(command.text, self, checkable=command.checked is not None)
        action.setShortcuts([QKeySequence(keys) for keys in command.keys.split()])
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((command.tip or name) + (f" ({keys})" if keys else ""))
        action.setStatusTip(command.tip)
        action.setIconVisibleInMenu(False)
        action.triggered.connect(lambda: self._run(command))
        if command.listed:
            self._spare_keys[action] = QShortcut(action.shortcut(), self._window, action.trigger)
        self.groups.setdefault(group, []).append(name)
        self._live.append((action, command))
        return action

    def _run(self, command: Command) -> None:
        command.run()
        self._studio.refresh()


def _title_in_the_bar(menu: QMenu) -> str:
    while isinstance(above := menu.parent(), QMenu):
        menu = above
    return menu.title().replace("&", "")
