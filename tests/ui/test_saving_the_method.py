from dataclasses import replace

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from probe_studio import Capsule
from probe_studio.ui.actions.ports import PortDialog
from tests.support.user import reply_to


def save(user, *answers, tab=None):
    """Press Save… in the dialog, and answer those that follow. Returns it, and what they said."""
    dialog = PortDialog(user.bench)
    dialog.show()
    if tab is not None:
        dialog.tabs.setCurrentIndex(tab)
    with user.answering(*answers) as said:
        reply_to(dialog, "Save…")
    return dialog, said


def test_the_menu_shows_the_file_with_the_scenes_radius_and_copies_it(user):
    user.show(replace(user.scene, capsule=Capsule(radius=0.35)))
    with user.answering("Copy"):
        user.choose("Save the method for your game")
    assert "public float radius = 0.35f;" in QApplication.clipboard().text()
    assert "NOT RUN IN UNITY" in QApplication.clipboard().text()


@pytest.mark.parametrize(
    ("marker", "place", "start"),
    [("project.godot", "ground_probe.gd", "class_name"), ("Assets", "Assets/GroundProbe.cs", "// Ground")],
)
def test_the_file_is_offered_for_the_project_that_the_level_came_from(user, tmp_path, marker, place, start):
    (tmp_path / marker).mkdir()
    user.show(replace(user.scene, source={"path": str(tmp_path / "levels" / "a.tmx")}))
    dialog, _ = save(user, lambda chooser: chooser.accept())
    assert (tmp_path / place).read_text("utf-8").startswith(start)
    assert not dialog.isVisible()
    assert user.notice.startswith("Saved")


@pytest.mark.parametrize(("answer", "start"), [("No", "mine"), ("Yes", "class_name")])
def test_another_file_is_replaced_only_when_asked(user, tmp_path, answer, start):
    (mine := tmp_path / "mine.gd").write_text("mine")

    def choose(chooser):
        QTimer.singleShot(0, lambda: reply_to(QApplication.activeModalWidget(), answer))
        reply_to(chooser, mine)

    save(user, choose, tab=1)
    assert mine.read_text("utf-8").startswith(start)


def test_a_failure_names_its_cause_and_leaves_the_dialog_open(user, tmp_path):
    (link := tmp_path / "a.cs").symlink_to(tmp_path / "gone" / "a.cs")
    dialog, said = save(user, link, "OK")
    assert "cannot be saved: no such file or directory" in said[1]
    assert dialog.isVisible()
