import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from probe_studio import Capsule, Scene
from probe_studio.ui.dialogs import waiting
from probe_studio.ui.workbench import open_benches
from tests.support.building import line
from tests.support.user import User


@pytest.fixture
def new_user(qtbot, tmp_path, monkeypatch):
    # Otherwise the machine's speed would decide which dialogs come.
    monkeypatch.setattr(waiting, "_MINIMUM_DURATION", 600_000)
    yield lambda: User(qtbot, tmp_path / "home")
    for bench in list(open_benches):
        bench.studio.editor.finish_gesture()
        bench.studio.document.reset(Scene())
        bench.window.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(new_user):
    """At a level floor, with the capsule at x = -2, and 100 pixels to the metre."""
    made = new_user()
    made.show(Scene([line("floor", (-3, 0), (3, 0))], Capsule((-2, 0))))
    return made
