import multiprocessing

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx

from probe_studio import load_scene
from probe_studio.importers.level import Level, Options
from probe_studio.ui.actions.opening import open_any
from probe_studio.ui.dialogs.character_choice import CharacterChoice
from tests.support.levels import ROOM, write_tile_map

WEDGE = "o ramp\nv 0 0 0\nv 4 0 0\nv 4 1 0\nv 0 0 4\nv 4 0 4\nv 4 3 4\nf 1 4 6\nf 1 6 3\n"


def settled(user, dialog):
    user.qtbot.waitUntil(lambda: not dialog.busy, timeout=60_000)
    return dialog.preview.picture.scene if dialog.imported else None


def test_layers_scale_and_merging_are_previewed_and_the_level_is_imported_again(user, tmp_path):
    level = write_tile_map(tmp_path, ROOM, ["......", "......", "..#...", "......", "......", "......"])

    def choose(dialog):
        assert len(settled(user, dialog).colliders) == 2
        dialog.merge.click()
        dialog.layers.findItems("Background", Qt.MatchExactly)[0].setCheckState(Qt.Checked)
        dialog.scale.selectAll()
        QTest.keyClicks(dialog.scale, "8")
        assert len(settled(user, dialog).colliders) == 21
        assert "Took 21 colliders" in dialog.report.toPlainText()
        dialog.accept()

    with user.answering(level, choose):
        user.keys("Ctrl+I")
    assert (user.scene.units.pixels_per_metre, user.document.modified, user.says[0]) == (
        8,
        True,
        "Grounded",
    )
    (tmp_path / "scenes").mkdir()
    with user.answering(tmp_path / "scenes" / "room.json"):
        user.keys("Ctrl+K", "Ctrl+S")
    assert load_scene(tmp_path / "scenes" / "room.json").source["path"] == "../map.tmj"

    user.bench.files.open(tmp_path / "scenes" / "room.json")
    write_tile_map(tmp_path, ROOM, ["......"] * 6)
    with user.answering(lambda dialog: settled(user, dialog) and dialog.accept()):
        user.keys("Ctrl+Shift+I")
    assert (len(user.scene.colliders), len(user.scene.checks)) == (20, 1)
    user.keys("Ctrl+Z")
    assert len(user.scene.colliders) == 21


def test_the_plane_of_a_3d_level_is_chosen_in_the_dialog(user, tmp_path):
    (tmp_path / "ramp.obj").write_text(WEDGE)

    def cut(dialog):
        settled(user, dialog)
        dialog.axis.textActivated.emit("z")
        settled(user, dialog)
        dialog.at.selectAll()
        QTest.keyClicks(dialog.at, "2")
        settled(user, dialog)
        dialog.accept()

    with user.answering(cut):
        open_any(user.bench, tmp_path / "ramp.obj")
    assert user.scene.colliders[0].points.max(axis=0).tolist() == approx([4, 2])


def test_a_bad_level_says_why_and_leaves_the_scene_alone(user, tmp_path):
    (tmp_path / "level.unity").write_bytes(b"\0\0\0\1binary" * 20)
    before = user.scene

    def read(dialog):
        settled(user, dialog)
        assert "text" in dialog.report.toPlainText().lower()

    with user.answering(read):
        open_any(user.bench, tmp_path / "level.unity")
    assert user.scene is before


def test_the_character_is_previewed_and_can_be_left_out(user, tmp_path):
    (tmp_path / "map.tmx").write_text(
        '<map tilewidth="16" tileheight="16"><objectgroup name="Ground">'
        '<object y="32" width="99" height="9"/>'
        '<object name="Player" x="8" width="8" height="24"/></objectgroup></map>'
    )

    def choose(dialog):
        settled(user, dialog)
        assert dialog.close_up.picture.scene.capsule.size == (0.5, 1.5)
        dialog.character.taken.click()
        settled(user, dialog)
        dialog.accept()

    with user.answering(choose):
        open_any(user.bench, tmp_path / "map.tmx")
    assert (user.scene.capsule.shape, user.scene.source["take_character"]) == ("spheres", False)


def test_cancel_ends_the_process_that_reads_the_level(user, tmp_path):
    others, readers = set(multiprocessing.active_children()), set()

    def cancel(dialog):
        user.qtbot.waitUntil(lambda: bool(set(multiprocessing.active_children()) - others), timeout=60_000)
        readers.update(set(multiprocessing.active_children()) - others)
        dialog.reject()

    with user.answering(cancel):
        open_any(user.bench, write_tile_map(tmp_path, ["#." * 300] * 600))
    user.qtbot.waitUntil(lambda: not readers & set(multiprocessing.active_children()))


def test_the_one_obvious_player_file_is_picked_until_the_user_says_otherwise(qtbot, tmp_path):
    choice, told = CharacterChoice(tmp_path / "level.tscn", Options()), []
    qtbot.addWidget(choice)
    choice.changed.connect(lambda taken, file: told.append(file))
    level = Level(players=[tmp_path / "hero.tscn"])
    choice.show_level(level, may_choose=True)
    assert choice.file.currentText() == "From hero.tscn"
    choice.file.activated.emit(0)
    choice.show_level(level, may_choose=True)
    assert told == [tmp_path / "hero.tscn", None]
