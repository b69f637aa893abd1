"""Runs of a real game. Expected values come from the scripts' own numbers."""

import numpy as np
import pytest
from pytest import approx

from probe_studio.runs.causes.resimulation import resimulate
from probe_studio.runs.scripts import STOP_INTERVAL, Region, Stall, StopRule
from probe_studio.runs.timeline import TimelineRun
from probe_studio.scene.player import Held, Input
from probe_studio.ui.jobs.shown_runs import shown_run
from tests.support.games import GAMES, LEVEL, PLAYER_SCRIPT, game_setup, pixels_of, script_at, written_game
from tests.support.installed import needs_godot

pytestmark = needs_godot


def run_of(setup, script):
    [run] = setup.controller.runner.run(setup, [script])
    return run


def test_the_keys_move_the_player_from_their_first_frame(tmp_path):
    setup = game_setup(written_game(tmp_path))
    run = run_of(setup, script_at(setup, (50, -0.05), Held(frames=4), Held(1, frames=10), Held(-1, True, 1)))
    assert pixels_of(run)[:, 0] == approx([50] * 4 + [50 + 2 * n for n in range(1, 11)] + [68], abs=0.08)
    assert run.frames["grounded"].tolist() == [True] * 14 + [False]
    assert pixels_of(run)[-1, 1] == approx(-5, abs=0.1)


@pytest.mark.parametrize(
    "rule",
    [
        StopRule(4, (Region(left=1.0),)),
        StopRule(4, (Region(grounded=False, frames=3),)),
        StopRule(0, (Stall(2, 0.01),)),
    ],
)
def test_the_driver_stops_a_run_where_the_rule_does(tmp_path, rule):
    setup = game_setup(written_game(tmp_path))
    script = script_at(setup, (0, -0.05), Held(frames=4), Held(1, frames=230))
    whole = run_of(setup, script).frames
    expected = next(count for count in range(0, 234, STOP_INTERVAL) if rule.holds(whole[:count]))
    assert len(run_of(setup, script._replace(stop=rule)).frames) == expected


def test_runs_repeat_in_any_order_and_in_a_fresh_process():
    setup = game_setup(GAMES / "tuck/main.tscn")
    scripts = [script_at(setup, (x, 0), Held(frames=4), Held(1, True, 20 + x // 10)) for x in (96, 256, 400)]
    runner = setup.controller.runner
    paths = [
        list(map(pixels_of, runs)) for runs in (runner.run(setup, scripts), runner.replay(setup, scripts))
    ]
    backwards = list(map(pixels_of, runner.run(setup, scripts[::-1])))[::-1]
    assert all(map(np.array_equal, paths[0] * 2, paths[1] + backwards))


def test_a_constant_is_changed_for_one_run_and_not_the_next(tmp_path):
    level = written_game(tmp_path)
    for speed in (300.0, 120.0, 60.0):
        setup = game_setup(level, SPEED=speed)
        run = run_of(setup, script_at(setup, (0, -0.05), Held(1, frames=30)))
        assert pixels_of(run)[-1, 0] == approx(speed / 2, abs=1e-3)


def test_a_changed_value_that_builds_the_ground_is_measured_against_that_ground():
    setup = game_setup(GAMES / "plank-bridge/level.tscn", **{"Level.plank_thickness": 8.0})
    run = run_of(setup, script_at(setup, (200, -0.05), Held(1, frames=60)))
    assert pixels_of(run)[-1, 0] > 350
    assert run.frames["depth"].max() * setup.scene.units.pixels_per_metre < 0.1


def test_the_window_is_given_the_ground_that_a_changed_value_has_built():
    setup = game_setup(GAMES / "plank-bridge/level.tscn", **{"Level.plank_thickness": 8.0})
    recording = setup.controller.runner.record(setup, script_at(setup, (200, -0.05), Held(frames=5)))
    list(recording.play_script())
    timeline = TimelineRun()
    timeline.set_run(recording.run)
    frame = shown_run(timeline, 4, lambda: setup, growing=False).frame
    planks = [each for each in frame.world.geometry.colliders if each.name.startswith("Plank")]
    assert [each.points[:, 1].max() for each in planks] == [0.0] * 5
    assert frame.trace() is not None


def test_the_scene_records_where_a_script_has_put_a_level_of_tiles(tmp_path):
    loader = """extends Node2D
func _ready() -> void:
	var part: Node2D = load("res://part.tscn").instantiate()
	part.position = Vector2(64, -32)
	add_child(part)
"""
    part = '[gd_scene format=3]\n[node name="Part" type="Node2D"]\n'
    part += '[node name="Tiles" type="TileMapLayer" parent="."]\n'
    level = LEVEL.replace("[sub_", '[ext_resource type="Script" path="res://loader.gd" id="l"]\n[sub_')
    level = level.replace('type="Node2D"]', 'type="Node2D"]\nscript = ExtResource("l")')
    scene = game_setup(written_game(tmp_path, level_tscn=level, loader_gd=loader, part_tscn=part)).scene
    assert scene.source["game"]["scenes"][1:] == [
        {"file": "res://part.tscn", "node": "Level/Part", "at": [1, 0, 0, 1, 64, -32]}
    ]


def test_a_death_ends_a_replay_but_no_walk_and_spoils_no_later_run():
    setup = game_setup(GAMES / "plank-bridge/level.tscn")
    into_the_pit = script_at(setup, (656, -0.05), Held(frames=200))
    [died] = setup.controller.runner.replay(setup, [into_the_pit])
    assert "speed of time" in died.ending
    assert (died.failed, died.fell_out) == (False, False)
    assert run_of(setup, into_the_pit).fell_out


@pytest.mark.parametrize(
    ("deed", "ending"),
    [
        ("queue_free()", "removed the player"),
        ("get_tree().reload_current_scene.call_deferred()", "reloaded its scene"),
        ("get_tree().paused = true", "paused"),
        ("position.x = -300", "moved the player elsewhere"),
        ("get_tree().quit()", "quit"),
    ],
)
def test_what_a_game_does_to_its_player_ends_the_run_and_is_no_failure(tmp_path, deed, ending):
    script = f"{PLAYER_SCRIPT}\tif position.x > 300:\n\t\t{deed}\n"
    setup = game_setup(written_game(tmp_path, player_gd=script))
    ended = run_of(setup, script_at(setup, (290, -0.05), Held(1, frames=30)))
    assert (ending in ended.ending, ended.failed) == (True, False)
    assert pixels_of(run_of(setup, script_at(setup, (0, -0.05), Held(1, frames=30))))[-1, 0] == approx(60)


def play_live(recording, inputs):
    for count, pressed in enumerate(inputs, recording.count + 1):
        while recording.count < count and not recording.ending:
            recording.play(pressed)
    recording.close()


def test_play_goes_on_from_an_earlier_frame_as_if_it_had_never_left_it():
    setup = game_setup(GAMES / "sprint/level.tscn")
    runner, script = setup.controller.runner, script_at(setup, (64, -96.05))
    first = runner.record(setup, script)
    play_live(first, [Input(1)] * 20 + [Input(-1)] * 20)
    second = runner.record(setup, script, first.run, 20)
    play_live(second, [Input(1, True)] * 10)
    straight = run_of(setup, script._replace(inputs=(Held(1, frames=20), Held(1, True, 10))))
    assert np.array_equal(pixels_of(second.run), pixels_of(straight))
    assert pixels_of(straight)[-1, 1] < -96 - 30


@pytest.mark.parametrize("is_built_in", [False, True])
def test_our_model_retraces_each_frame_from_what_the_script_handed_over(tmp_path, is_built_in):
    level = LEVEL.replace("-400, 0, 400, 0,", "-400, 0, 50, 0, 100, -20, 150, 0, 400, 0,")
    if is_built_in:
        source = PLAYER_SCRIPT.replace('"', '\\"')
        level = level.replace('[ext_resource type="Script" path="res://player.gd" id="script"]', "")
        level = level.replace(
            "[node", f'[sub_resource type="GDScript" id="s"]\nscript/source = "{source}"\n[node', 1
        )
        level = level.replace('ExtResource("script")', 'SubResource("s")')
    setup = game_setup(written_game(tmp_path, level_tscn=level))
    script = script_at(setup, (0, -0.05), Held(frames=4), Held(1, frames=90), Held(1, True, 50))
    [run] = setup.controller.runner.replay(setup, [script])
    assert not run.frames["grounded"].all()
    assert [index for index in range(1, len(run.frames)) if not resimulate(run, index).agrees] == []
