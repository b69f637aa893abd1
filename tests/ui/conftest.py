import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from probe_studio import Capsule, Scene
from probe_studio.ui.dialogs import waiting
from probe_studio.ui.workbench import open_benches
from tests.support.building import line
from tests.support.large import TILES
from tests.support.user import User, slow_down


@pytest.fixture
def new_user(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(waiting, "_PATIENCE", None)  # Or the machine's speed would decide what dialogs come.
    yield lambda: User(qtbot, tmp_path / "home")
    for bench in list(open_benches):
        bench.studio.editor.finish_everything()
        bench.studio.document.reset(Scene())
        bench.window.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(new_user):
    """At a level floor, with the capsule at x = -2, and 100 pixels to the metre."""
    made = new_user()
    made.show(Scene([line("floor", (-3, 0), (3, 0))], Capsule((-2, 0))))
    return made


@pytest.fixture
def land(user, qtbot, monkeypatch):
    """Opens a large level, where no edit lands until this is called, or the window waits for it."""
    held = [True]
    slow_down(monkeypatch, lambda: held[0])
    user.show(TILES)

    def let_land():
        held[0] = False
        qtbot.waitUntil(lambda: not user.studio.editor.backlog.label)
        held[0] = True

    return let_land
