"""Slow work shows a dialog. Here the work is held until that dialog has been answered."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton
from pytest import approx

from probe_studio import Capsule, Scene, Vec2, load_scene, save_scene
from probe_studio.runs.logs import probing
from probe_studio.ui.actions.opening import open_log
from probe_studio.ui.dialogs import waiting
from probe_studio.ui.jobs import files
from probe_studio.ui.tasks import Task
from tests.support.building import line
from tests.support.following import append

OTHER = Scene([line("shelf", (-3, 1), (3, 1))], Capsule((0, 1)))
PROBE = "import probe_studio as ps\n\ndef probe(world, capsule):\n    return ps.Ground('air', {!r})\n"


@pytest.fixture
def slowly(user, monkeypatch):
    """From its call on, work waits. It gives the answers that let the work end, and that cancel it."""
    gate, jobs, begun = threading.Semaphore(0), [], []

    class HeldTask(Task):
        def start(self, work, then):
            def held(report):
                begun.append(True)
                gate.acquire(timeout=60)
                return work(report)

            begun.clear()
            super().start(held, then)
            jobs.append(self._job.future)

    def wait(dialog):
        gate.release()
        user.qtbot.waitUntil(lambda: not dialog.isVisible(), timeout=60_000)

    def cancel(dialog):
        user.qtbot.waitUntil(lambda: bool(begun))  # Work that is cancelled before it begins never does.
        dialog.reject()
        gate.release()
        jobs[-1].exception()

    def begin():
        monkeypatch.setattr(waiting, "_MINIMUM_DURATION", 0)
        monkeypatch.setattr(waiting, "Task", HeldTask)
        return wait, cancel

    return begin


def accept(dialog):
    dialog.accept()


def rows(count):
    return ["0,0,true\n"] * count


def test_a_scene_opens_behind_a_dialog_that_names_it_unless_that_is_cancelled(user, slowly, tmp_path):
    save_scene(OTHER, path := tmp_path / "<b>other.json")
    before, (wait, cancel), said = user.scene, slowly(), []
    with user.answering(lambda dialog: (said.append(dialog.labelText()), cancel(dialog))):
        user.bench.files.open(path)
    assert (said, user.scene, user.bench.files.recent) == (["Opening <b>other.json…"], before, [])
    with user.answering(wait):
        user.bench.files.open(path)
    assert user.scene == OTHER
    assert user.document.world.raycast((0, 5), (0, -1)).distance == 4


def test_an_error_of_the_work_is_shown_after_the_dialog(user, slowly, tmp_path):
    (path := tmp_path / "cut.json").write_text('{"colliders": [')
    with user.answering(slowly()[0], "OK") as said:
        user.bench.files.open(path)
    assert "cut short" in said[1]


def test_cancelling_the_second_read_keeps_what_was_just_saved(user, slowly, tmp_path):
    save_scene(user.scene, path := tmp_path / "level.json")
    user.bench.files.open(path)
    user.studio.editor.edit("Edit", lambda *_: OTHER)
    wait, cancel = slowly()
    with user.answering(wait, "Save", cancel):
        user.bench.files.open(path)
    assert user.scene == load_scene(path) == OTHER


def test_a_write_during_a_reload_is_noticed(user, tmp_path, monkeypatch):
    save_scene(user.scene, path := tmp_path / "level.json")
    user.bench.files.open(path)
    read = files.read_scene
    monkeypatch.setattr(files, "read_scene", lambda *given: (read(*given), save_scene(Scene(), path))[0])
    save_scene(OTHER, path)
    user.bench.files.follow_disk()
    user.document.check_disk()
    assert (user.scene, user.document.changed_on_disk) == (OTHER, True)


def test_a_cancelled_log_runs_the_probe_no_more(user, slowly, tmp_path, monkeypatch):
    append(path := tmp_path / "run.csv", ["x,y,grounded\n", "0,0,true\n", "0,0,false\n", "0,0,true\n"])
    (wait, cancel), probed, probe = slowly(), [], probing.run_on
    monkeypatch.setattr(probing, "run_on", lambda *given: probed.append(1) or probe(*given))
    for last, runs_it in ((cancel, False), (wait, True)):
        with user.answering(wait, accept, last):
            open_log(user.bench, path)
        assert bool(probed) == runs_it


def test_a_rerun_in_mid_drag_is_of_the_level_as_it_stands(user, tmp_path):
    append(path := tmp_path / "run.csv", ["x,y,grounded\n", *rows(5)])
    with user.answering(accept):
        open_log(user.bench, path)
    user.studio.set_camera(user.studio.camera._replace(centre=Vec2(1, 0), scale=50))
    user.press((3, 0))
    user.move((3, -1))
    assert user.points == [[[-3, 0], [3, -1]]]
    user.bench.playback.rerun()
    assert user.bench.playback.frames["gap"] == approx(0, abs=1e-4)


def test_a_log_can_be_cancelled_at_either_stage(user, slowly, tmp_path):
    append(path := tmp_path / "run.csv", ["x,y,grounded\n", *rows(5)])
    wait, cancel = slowly()
    for answers, frames in (((cancel,), 0), ((wait, accept, cancel), 0), ((wait, accept, wait), 5)):
        with user.answering(*answers):
            open_log(user.bench, path)
        assert len(user.bench.playback.frames) == frames


def test_a_long_log_is_measured_anew_or_not_at_all_and_then_goes_on_growing(user, slowly, tmp_path):
    append(path := tmp_path / "run.csv", ["x,y,grounded\n", *rows(2000)])
    with user.answering(accept):
        open_log(user.bench, path)
    playback, (wait, cancel) = user.bench.playback, slowly()

    def grow_to(count):
        append(path, rows(count - len(playback.frames)))
        user.qtbot.waitUntil(lambda: len(playback.frames) == count)

    def write_and_wait(dialog):
        append(path, rows(1))
        user.bench.log_follower.poll()
        wait(dialog)

    grow_to(2005)
    lowered = [line("floor", (-3, -0.25), (3, -0.25))]
    user.studio.editor.edit("Lower", lambda scene, _: replace(scene, colliders=lowered))
    with user.answering(cancel):
        playback.rerun()
    assert playback.stale
    assert playback.frames["gap"] == approx(0, abs=1e-4)
    with user.answering(write_and_wait):
        playback.rerun()
    user.qtbot.waitUntil(lambda: len(playback.frames) == 2006)
    grow_to(2010)
    assert not playback.stale
    assert playback.frames["gap"] == approx(0.25, abs=1e-4)


def test_a_cancelled_load_keeps_the_probe_before_it(user, slowly, tmp_path):
    for name in ("first", "second"):
        (tmp_path / f"{name}.py").write_text(PROBE.format(name))
    wait, cancel = slowly()
    with user.answering(wait, cancel):
        loaded = [user.bench.user_probes.load(tmp_path / name) for name in ("first.py", "second.py")]
    QApplication.processEvents()
    assert (loaded, user.inspection.run.ground.reason) == ([True, False], "first")


def test_the_cancel_button_drops_work_that_ends_just_afterwards(user, slowly, tmp_path):
    save_scene(OTHER, path := tmp_path / "other.json")
    before, (wait, _) = user.scene, slowly()

    def press_cancel(dialog):
        user.push(dialog.findChild(QPushButton))
        wait(dialog)
        dialog.findChild(Task).after_work((ended := threading.Event()).set)
        user.qtbot.waitUntil(ended.is_set)
        QApplication.processEvents()

    with user.answering(press_cancel):
        user.bench.files.open(path)
    assert (user.scene, QApplication.overrideCursor()) == (before, None)


def test_escape_cancels_the_work_but_a_stray_space_does_not(user, slowly, tmp_path):
    save_scene(OTHER, path := tmp_path / "other.json")
    before, (_, cancel), shown = user.scene, slowly(), []

    def press_both(dialog):
        for key in (Qt.Key_Space, Qt.Key_Escape):
            QTest.keyClick(dialog.focusWidget() or dialog, key)
            shown.append(dialog.isVisible())
        cancel(dialog)

    with user.answering(press_both):
        user.bench.files.open(path)
    assert (shown, user.scene) == ([True, False], before)


def test_reading_a_log_can_be_cancelled_and_a_bad_one_is_named(user, slowly, tmp_path):
    wait, cancel = slowly()
    (path := tmp_path / "run.csv").write_bytes(
        "x,y,grounded,note\r\n0,0,true,é\r\n1,0,true,\r\n".encode("cp1252")
    )
    for answers, xs in (((cancel,), []), ((wait, accept, wait), [0, 1])):
        with user.answering(*answers):
            open_log(user.bench, path)
        assert user.bench.playback.frames["position"][:, 0].tolist() == xs
    path.write_text("Loading the level\n")
    with user.answering(wait, "OK") as said:
        open_log(user.bench, path)
    assert "run.csv: there are no frames in it" in said[-1]
