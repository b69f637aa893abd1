"""Loading a user's probe in the window, and again whenever its file is saved."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line, save_file
from probe_studio.editing.document import Stamp, stamp_of
from probe_studio.plugins.user_probe import UserProbe, template
from probe_studio.ui.controls.widgets import busy_cursor
from probe_studio.ui.dialogs import asking
from probe_studio.ui.state.studio import Studio

_POLL = 200  # Milliseconds.


class UserProbes(QObject):
    def __init__(self, window: QWidget, studio: Studio) -> None:
        super().__init__(window)
        self._window, self._studio = window, studio
        self._stamp: Stamp | None = None
        self._watcher = QTimer(self, interval=_POLL)
        self._watcher.timeout.connect(self._follow_the_file)

    def create(self, folder: Path) -> None:
        if path := asking.file_to_save(self._window, "New probe", folder / "my_probe.py", {"py": "Python"}):
            try:
                save_file(path, template().encode())
            except UserError as error:
                asking.show_error(self._window, str(error))
                return
            self.load(path)
            self._studio.tell(f"{path} is a copy of near-far. Edit it anywhere: each save reloads it here.")

    def choose_and_load(self, folder: Path, wanted: str = "") -> None:
        """A scene may say which file is `wanted`, but only the user's own choice runs one."""
        title = f"Load and run {one_line(wanted) or 'a probe'}"
        if path := asking.file_to_open(self._window, title, folder, "Python (*.py)"):
            self.load(path)

    def load(self, path: Path) -> None:
        self.close()
        self._studio.offer_user_probe(own := UserProbe(path))
        self.reload()
        self._studio.choose_probe(own.probe.name)
        self._watcher.start()

    def reload(self) -> None:
        if own := self._studio.user_probe:
            self._stamp = stamp_of(own.path)
            self._studio.tell("")
            with busy_cursor():
                own.load()
            self._studio.refresh()

    def close(self) -> None:
        self._watcher.stop()
        if own := self._studio.user_probe:
            self._studio.offer_user_probe(None)
            own.close()

    def _follow_the_file(self) -> None:
        # An editor may remove the file for a moment as it saves.
        if self._studio.user_probe and stamp_of(self._studio.user_probe.path) not in (None, self._stamp):
            self.reload()
