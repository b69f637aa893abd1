from itertools import permutations

import pytest
from pytest import approx

from probe_studio import Capsule, Scene
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.scene.player import Input
from probe_studio.ui.painting.layers import listed_layers
from tests.support.building import line
from tests.support.playing import script_of

BOX = Capsule((0, 0)).reshaped("box", 0.8, 1)


def test_any_controller_takes_over_from_any_other_in_mid_run(user):
    playback = user.bench.playback
    for pair in permutations(CONTROLLERS, 2):
        user.show(Scene([line("floor", (-3, 0), (3, 0))], BOX))
        for name in pair:
            user.studio.choose_controller(name)
            if playback.mode != "playing":
                playback.play()
            playback.advance(3)
        playback.pause()
        assert len(playback.frames) >= 6, pair
        for index in range(len(playback.frames)):
            playback.seek(index)
            assert user.studio.picture().scene.capsule.position == approx((0, 0), abs=0.05), pair


def test_a_lessons_suggestion_brings_its_own_character_back(user):
    user.open_lesson("engines/pit")
    user.studio.choose_controller("swept")
    user.push(user.bench.canvas_area.banner.suggestion)
    assert user.studio.controller.name == "godot4"
    assert user.studio.controller.settings_in(user.scene)["floor_max_angle"] == 65


@pytest.mark.parametrize(("character", "listed"), [("swept", False), ("godot4", True)])
def test_the_table_names_godot_only_when_it_is_called_for(user, character, listed):
    user.studio.choose_controller(character)
    user.keys("F4")
    table, title = user.panes.compare.content.table, user.studio.probes["godot4"].label
    assert (title in [table.topLevelItem(row).text(0) for row in range(table.topLevelItemCount())]) == listed
    assert "godot4" in user.studio.probes


def test_the_legend_has_the_methods_layers_only_while_a_pane_can_draw_them(user):
    user.studio.choose_probe("box-cast")
    assert "near" not in [each.key for each in listed_layers(*user.studio.pictures())]
    user.studio.choose_second_probe("near-far")
    assert "near" in [each.key for each in listed_layers(*user.studio.pictures())]


@pytest.mark.parametrize(("wider", "says"), [("0.05", "Grounded"), ("-0.05", "In the air")])
def test_a_boxs_new_probe_is_grounded_on_a_wall_if_it_is_wider_than_the_body(user, tmp_path, wider, says):
    user.show(Scene([line("wall", (0.4, -5), (0.4, 5))], BOX, casts="2d"))
    with user.answering(tmp_path / "mine.py"):
        user.choose("New probe")
    user.tab("Probe")
    user.fill("Wider", wider)
    assert user.says[0] == says


def test_the_rerun_leaves_the_word_that_the_scene_is_now_in_pixels(user, qtbot):
    playback = user.bench.playback
    playback.run(script_of(user.scene.capsule.position, [Input(1, False)] * 5))
    user.wait_for_the_run()
    user.studio.choose_controller("godot4")
    qtbot.waitUntil(lambda: not playback.stale and playback.mode == "paused", timeout=60_000)
    assert "moves in pixels" in user.notice


def test_a_probe_beside_a_character_that_runs_none_gets_a_character_that_runs_it(user):
    user.studio.choose_controller("godot4")
    user.keys("F3")
    assert user.studio.setup(second=True).controller.name == "swept"


def test_the_character_tab_shows_all_of_godots_settings(user, qtbot):
    user.tab("Body")
    user.studio.choose_controller("godot4")
    qtbot.waitUntil(lambda: not user.control("Frame rate").visibleRegion().isEmpty())
