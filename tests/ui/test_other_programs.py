"""Saving never overwrites another program's write unasked, and the only good copy is never dropped."""

import json
import os

import pytest

from probe_studio import Scene, load_scene, save_scene
from probe_studio.editing.recovery import Draft, new_draft
from probe_studio.importers.source import source_of
from probe_studio.scene import writing
from probe_studio.ui.actions.opening import offer_recovery
from probe_studio.ui.dialogs import asking
from probe_studio.ui.jobs.ci_command import save_for_ci
from tests.support.building import WALL, scene_text
from tests.support.user import reply_to

THEIRS, LATER = Scene([WALL], name="theirs"), Scene([WALL], name="later")
DAMAGE = {
    "spoiled": lambda path: path.write_text("<<<<<<< mine"),
    "emptied": lambda path: path.write_text(""),
    "deleted": lambda path: path.unlink(),
    "renamed": lambda path: path.rename(path.with_name("elsewhere.json")),
    "newer format": lambda path: path.write_text('{"version": 99, "colliders": []}'),
}


@pytest.fixture
def path(user, tmp_path):
    """The file of the open scene. The watcher looks at it only when a test says so."""
    user.bench.files.watcher.stop()
    with user.answering(tmp_path / "level"):
        user.keys("Ctrl+S")
    return tmp_path / "level.json"


def after(action, answer):
    """An answer that comes after another program has acted, while the dialog is open."""
    return lambda dialog: (action(), reply_to(dialog, answer))


def edit_in_place(path):
    """The file keeps its size, its time and its inode."""
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"floor", b"FLOOR"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def drafts(user):
    return [Draft(file).read() for file in (user.window.home / "drafts").glob("*.draft")]


@pytest.mark.parametrize(("answer", "name"), [("Cancel", "FLOOR"), ("Save over", "floor")])
def test_a_write_that_keeps_the_size_and_the_time_is_noticed(user, path, answer, name):
    user.keys("Right")
    edit_in_place(path)
    with user.answering(answer):
        user.keys("Ctrl+S")
    assert (load_scene(path).colliders[0].name, user.document.modified) == (name, answer == "Cancel")
    assert [each.name for each in path.parent.glob(".*")] == []


def test_a_file_that_was_only_touched_brings_no_question(user, path):
    user.keys("Right")
    os.utime(path, (1, 1))
    with user.answering():
        user.bench.files.follow_disk()
        user.keys("Ctrl+S")
    assert load_scene(path) == user.scene


@pytest.mark.parametrize("new_name", [False, True])
def test_a_write_while_our_text_is_made_is_kept(user, path, monkeypatch, new_name):
    target, text = path.with_name("new.json") if new_name else path, scene_text(THEIRS)
    real = writing.scene_bytes
    monkeypatch.setattr(writing, "scene_bytes", lambda *given: (target.write_text(text), real(*given))[1])
    monkeypatch.setattr(asking, "file_to_save", lambda *_: target)
    with user.answering("Cancel"):
        user.keys("Ctrl+Shift+S" if new_name else "Ctrl+S")
    assert load_scene(target) == THEIRS


def test_a_write_during_the_question_brings_another(user, path):
    save_scene(THEIRS, path)
    with user.answering(after(lambda: save_scene(LATER, path), "Save over"), "Cancel"):
        user.keys("Ctrl+S")
    assert load_scene(path) == LATER


def test_both_scenes_can_be_kept(user, path, monkeypatch):
    save_scene(THEIRS, path)
    mine = path.with_name("mine.json")
    monkeypatch.setattr(asking, "file_to_save", lambda *_: mine)
    with user.answering("Save as…"):
        user.keys("Ctrl+S")
    assert (load_scene(path), load_scene(mine), user.document.modified) == (THEIRS, user.scene, False)


def test_save_as_over_the_open_file_asks_about_its_changes(user, path, monkeypatch):
    (link := path.with_name("link.json")).symlink_to(path)
    monkeypatch.setattr(asking, "file_to_save", lambda *_: link)
    save_scene(THEIRS, path)
    with user.answering("Cancel"):
        user.keys("Ctrl+Shift+S")
    assert load_scene(path) == THEIRS


def test_keeping_my_edits_is_no_leave_to_overwrite(user, path):
    user.keys("Right")
    save_scene(THEIRS, path)
    with user.answering(after(lambda: save_scene(LATER, path), "Keep mine"), "Cancel"):
        user.bench.files.follow_disk()
        user.bench.files.save()
    assert load_scene(path) == LATER


def test_save_for_ci_asks_too(user, path):
    save_scene(THEIRS, path)
    with user.answering("Cancel"):
        save_for_ci(user.studio, user.bench.files)
    assert (load_scene(path), "Saved" in user.notice) == (THEIRS, False)


@pytest.mark.parametrize("noticed", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_closing_offers_to_save_the_only_good_copy(user, path, damage, noticed):
    scene = user.scene
    DAMAGE[damage](path)
    if noticed:
        user.bench.files.follow_disk()
        assert user.window.isWindowModified()
    with user.answering("Cancel", "Save", *["Save over"] * path.exists()) as said:
        assert not user.window.close()
        assert user.window.close()
    assert "only good copy" in said[0]
    assert load_scene(path) == scene


@pytest.mark.parametrize("how", ["new", "open", "lesson", "drop"])
def test_replacing_the_scene_asks_too(user, path, how):
    scene, files = user.scene, user.bench.files
    save_scene(THEIRS, other := path.with_name("other.json"))
    replace_it = {
        "new": files.new,
        "open": lambda: files.open(other),
        "lesson": lambda: files.open_lesson(0),
        "drop": lambda: user.window.dropped.emit(other),
    }[how]
    path.write_text("{")
    with user.answering("Cancel"):
        replace_it()
    assert user.scene == scene
    with user.answering("Discard"):
        replace_it()
    assert (user.scene != scene, path.read_text()) == (True, "{")


def test_discarding_edits_asks_again_if_the_file_was_spoiled_during_the_question(user, path):
    user.keys("Right")
    with user.answering(after(path.unlink, "Discard"), "Cancel") as said:
        assert not user.window.close()
    assert "only good copy" in said[1]


def test_a_good_newer_file_lets_a_clean_window_close(user, path):
    save_scene(THEIRS, path)
    with user.answering():
        assert user.window.close()
    assert load_scene(path) == THEIRS


@pytest.mark.parametrize("comes_back_changed", [False, True])
def test_a_file_that_is_mended_leaves_the_scene_clean(user, path, qtbot, comes_back_changed):
    expected = THEIRS if comes_back_changed else user.scene
    path.write_text("")
    user.bench.files.follow_disk()
    qtbot.waitUntil(lambda: bool(drafts(user)), timeout=60_000)
    save_scene(expected, path)
    with user.answering():
        user.bench.files.follow_disk()
    assert (user.scene, user.window.isWindowModified()) == (expected, False)
    qtbot.waitUntil(lambda: not drafts(user), timeout=60_000)


def test_a_file_that_is_lost_behind_a_dialog_gets_a_draft(user, path, qtbot):
    def lose_the_file(_):
        path.unlink()
        user.bench.files.follow_disk()
        qtbot.waitUntil(lambda: bool(drafts(user)), timeout=60_000)

    with user.answering(lose_the_file):
        user.keys("Ctrl+O")
    assert [(each.scene, each.path) for each in drafts(user)] == [(user.scene, path)]


@pytest.mark.parametrize("header", [{"digest": "0" * 64}, {"stamp": [1, 2, 3]}], ids=["now", "0.1"])
def test_a_draft_says_that_its_file_has_changed_and_does_not_replace_it(user, path, header):
    save_scene(THEIRS, other := path.with_name("other.json"))
    (folder := user.window.home / "drafts").mkdir(parents=True, exist_ok=True)
    (folder / "a.draft").write_text(f"{json.dumps({'path': str(other)} | header)}\n{scene_text(LATER)}")
    with user.answering("Recover", "Keep mine", "Save", "Cancel") as said:
        offer_recovery(user.bench)
        user.bench.files.follow_disk()
        assert not user.window.close()
    assert "Its file has changed" in said[0]
    assert (user.scene, load_scene(other)) == (LATER, THEIRS)


def test_recovering_a_draft_does_not_drop_the_only_good_copy_of_another_scene(user, path):
    scene, draft = user.scene, new_draft(user.window.home / "drafts")
    draft.write(THEIRS, None, None)
    draft.release()
    with user.answering(after(path.unlink, "Recover"), "Cancel"):
        offer_recovery(user.bench)
    assert (user.scene, Draft(draft.file).claim()) == (scene, True)


def test_a_draft_still_finds_its_level_after_save_as_in_another_folder(user, path, qtbot):
    save_scene(Scene([WALL], source={"path": "map.tmx", "character": None}), path)
    user.bench.files.open(path)
    (path.parent / "sub").mkdir()
    user.document.save(path.parent / "sub" / "copy.json")
    user.keys("Right")
    qtbot.waitUntil(lambda: bool(drafts(user)), timeout=60_000)
    [draft] = drafts(user)
    assert source_of(draft.scene, draft.path)[0].resolve() == path.with_name("map.tmx").resolve()
