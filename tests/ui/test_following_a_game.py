import shutil
from dataclasses import replace

from probe_studio.runs.logs.loggers import GODOT_4
from probe_studio.ui.actions.opening import open_log
from tests.support.following import GAME, append, game_scene, lines_of

SAVED, SNAP_6 = lines_of("as-saved.csv"), lines_of("snap-6.csv")
ADD, LONG = "Add a logger to your game", 30_000


def accept(dialog):
    dialog.accept()


def write(user, path, lines, count):
    append(path, lines)
    user.qtbot.waitUntil(lambda: len(user.bench.playback.frames) == count, timeout=LONG)


def show_the_game(user, folder):
    shutil.copy(GAME / "project.godot", folder)
    scene = game_scene()
    user.show(replace(scene, source=scene.source | {"path": str(folder / "levels" / "level.tscn")}))


def test_a_logger_is_saved_and_its_log_is_awaited_followed_and_compared(user, tmp_path):
    show_the_game(user, tmp_path)
    playback, path = user.bench.playback, tmp_path / "ground.log"
    with user.answering(accept):
        user.choose(ADD)
    assert (tmp_path / "ground_log.gd").read_bytes() == GODOT_4.file.read_bytes()
    assert "child of the player" in user.notice
    append(path, SAVED[:30])
    user.qtbot.waitUntil(lambda: "has written" in user.notice, timeout=LONG)
    with user.answering(accept):
        user.push(user.bench.canvas_area.notice.button)
    write(user, path, SAVED[30:100], 99)
    assert playback.cursor == 98
    user.keys(",")
    write(user, path, SAVED[100:200], 199)
    assert playback.cursor == 97
    user.keys("End")
    playback.rerun()
    write(user, path, SAVED[200:], len(SAVED) - 1)
    assert playback.cursor == len(SAVED) - 2
    path.write_text("")
    write(user, path, SNAP_6[:200], 199)
    summary = user.panes.timeline.content.summary
    user.qtbot.waitUntil(lambda: "2 fixed, 2 not reached" in summary.text(), timeout=LONG)
    playback.clear()
    append(path, SNAP_6[200:])
    user.bench.log_follower.poll()
    assert not len(playback.frames)


def test_another_file_of_the_loggers_name_is_replaced_only_when_asked(user, tmp_path):
    show_the_game(user, tmp_path)
    (mine := tmp_path / "ground_log.gd").write_text("mine")
    for answer, text in (("Cancel", "mine"), ("Keep mine", "mine"), ("Replace", GODOT_4.file.read_text())):
        with user.answering(accept, answer):
            user.choose(ADD)
        assert mine.read_text() == text


def test_a_frames_casts_are_its_steps(user, tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y,grounded,casts\n0,0,true,ray 0 0.5 0 0 0 -1 1 0 0 0 1 0.5\n")
    with user.answering(accept):
        open_log(user.bench, path)
    assert [step.text for step in user.inspection.steps] == ["0.500 m to 'floor'"]
    write(user, path, ["0.1,0,true,box 0 1 1 1 0 -1 0.1 / ray 0 1 0 0 0 -1 1 0 1 0 1 0\n"], 2)
    assert [step.title for step in user.inspection.steps] == ["The game's box cast", "The game's ray"]
    for _ in range(5):
        user.keys("]")
        user.window.grab()
