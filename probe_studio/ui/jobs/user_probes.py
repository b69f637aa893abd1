"""Loading a user's probe or controller in the window, and again whenever its file is saved."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QInputDialog, QWidget

from probe_studio.common.bundled import RESOURCES
from probe_studio.common.errors import Cancelled, UserError
from probe_studio.common.files import Stamp, one_line, save_file, stamp_of
from probe_studio.controllers.catalogue import setting_problems
from probe_studio.plugins import user_controller
from probe_studio.plugins.choice import controller_file, with_controller
from probe_studio.plugins.user_file import UserFile
from probe_studio.plugins.user_probe import UserProbe, template
from probe_studio.ui.cursor import busy_cursor
from probe_studio.ui.dialogs import asking
from probe_studio.ui.dialogs.waiting import waited_for
from probe_studio.ui.state.studio import Studio

F = TypeVar("F", bound=UserFile)

_POLL = 200  # Milliseconds.


class _UserFiles(QObject, Generic[F]):
    noun: str
    kind: Callable[[Path], F]

    def __init__(self, window: QWidget, studio: Studio) -> None:
        super().__init__(window)
        self._window, self._studio = window, studio
        self._file: F | None = None
        self._stamp: Stamp | None = None
        self._watcher = QTimer(self, interval=_POLL)
        self._watcher.timeout.connect(self._follow_file)

    def choose_and_load(self, folder: Path, wanted: str = "") -> None:
        """A scene may say which file is `wanted`, but only the user's own choice runs one."""
        title = f"Load and run {one_line(wanted) or f'a {self.noun}'}"
        if path := asking.file_to_open(self._window, title, folder, "Python (*.py)"):
            self.load(path)

    def load(self, path: Path) -> bool:
        """False if the user would not wait for it. The file that was loaded before then stays."""
        self._studio.editor.finish_gesture()
        made, stamp, world = self.kind(path), stamp_of(path), self._studio.document.world

        def start(_: object) -> None:
            made.load()
            made.prepare_for(world)

        try:
            waited_for(self._window, f"Loading {path.name}", start, if_cancelled=made.close)
        except Cancelled:
            return False
        self.close()
        self._file, self._stamp = made, stamp
        self._offer(made)
        self._show_load_result()
        self._choose(path.name)
        self._watcher.start()
        return True

    def reload(self) -> None:
        if self._file:
            self._stamp = stamp_of(self._file.path)
            with busy_cursor():
                self._file.load()
            self._show_load_result()

    def close(self) -> None:
        self._watcher.stop()
        if self._file:
            self._offer(None)
            self._file.close()
            self._file = None

    def _show_load_result(self) -> None:
        self._studio.show_message("")
        self._studio.refresh()

    def _offer(self, file: F | None) -> None:
        """Lists that file in the window, in place of the one before."""
        raise NotImplementedError

    def _choose(self, name: str) -> None:
        raise NotImplementedError

    def _create(self, folder: Path, text: str, what: str) -> None:
        suggested = folder / f"my_{self.noun}.py"
        if path := asking.file_to_save(self._window, f"New {self.noun}", suggested, {"py": "Python"}):
            try:
                save_file(path, text.encode())
            except UserError as error:
                asking.show_error(self._window, str(error))
                return
            if self.load(path):
                self._studio.show_message(f"{path} is {what}. Edit it anywhere: each save reloads it here.")

    def _follow_file(self) -> None:
        # An editor may remove the file for a moment as it saves.
        if self._file and stamp_of(self._file.path) not in (None, self._stamp):
            self.reload()


class UserProbes(_UserFiles[UserProbe]):
    noun, kind = "probe", UserProbe

    def create(self, folder: Path) -> None:
        if self._studio.scene.capsule.is_box:
            self._create(folder, (RESOURCES / "probes/box_cast.py").read_text("utf-8"), "a plain box cast")
        else:
            self._create(folder, template(), "a copy of near-far")

    def _offer(self, file: UserProbe | None) -> None:
        self._studio.offer_user_probe(file)

    def _choose(self, name: str) -> None:
        self._studio.choose_probe(name)


class UserControllers(_UserFiles[user_controller.UserController]):
    noun, kind = "controller", user_controller.UserController

    def create(self, folder: Path) -> None:
        titles = list(user_controller.TEMPLATES)
        title, accepted = QInputDialog.getItem(self._window, "New controller", "Start from", titles, 0, False)
        if accepted:
            scene = self._studio.scene
            numbers = scene.controller_settings.get(scene.controller)
            text = user_controller.template(user_controller.TEMPLATES[title], scene.units, numbers)
            self._create(folder, text, "now what moves the body, which F9 plays")

    def load_as_named(self, text: str) -> None:
        """The file or the built-in controller that the command line named, with its settings."""
        if (path := controller_file(text)) and not self.load(path):
            return
        if not (self._file and self._file.problem):
            own = self._studio.controller if path else None
            self._studio.editor.try_edit(
                "Choose controller", lambda scene, _: with_controller(scene, text, own)
            )

    def _show_load_result(self) -> None:
        """A probe's mistake shows in its verdict, but a controller's would stay unseen until it is played."""
        super()._show_load_result()
        if own := self._studio.user_controller:
            self._studio.show_message(
                own.problem or "\n".join(setting_problems(self._studio.scene, own.controller))
            )

    def _offer(self, file: user_controller.UserController | None) -> None:
        self._studio.offer_user_controller(file)

    def _choose(self, name: str) -> None:
        self._studio.choose_controller(name)
