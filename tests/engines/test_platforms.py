"""Platforms in the real engine. The truth is in the scripts and the keys that move them."""

import json
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pytest import approx

from probe_studio.cli.main import main
from probe_studio.engines.godot.launch import Launch
from probe_studio.physics.world import World
from probe_studio.runs.causes import cause_of
from probe_studio.runs.events import events_in
from probe_studio.scene.motion import Motion
from probe_studio.scene.player import Held, Input
from tests.support.building import solid
from tests.support.games import GAMES, LEVEL, copied_game, game_setup, pixels_of, script_at, written_game
from tests.support.installed import needs_godot

pytestmark = needs_godot

KEYS = Launch((), "Level/Player", "Left", "Right", "Space")
# Each deck is 64 px wide, and 400 px to the right of the one before. Their tops start at y = -300.
ZOO = """extends Node2D
var age := 0.0
var decks := {}
var is_trodden := false
func deck(body: Node2D, title: String, parent: Node = self) -> Node2D:
	var outline := CollisionPolygon2D.new()
	outline.polygon = [Vector2(-32, 0), Vector2(32, 0), Vector2(32, 8), Vector2(-32, 8)]
	body.add_child(outline)
	if title != title.to_lower():
		body.name = title
	var top: Node2D = body if parent == self else parent
	top.position = Vector2(400 * decks.size(), -300)
	decks[title] = body
	parent.add_child(body)
	return body
func _ready():
	var animation := Animation.new()
	animation.length = 1.5
	animation.loop_mode = Animation.LOOP_PINGPONG
	animation.track_set_path(animation.add_track(Animation.TYPE_VALUE), "Animated:position:y")
	animation.track_insert_key(0, 0.0, -300.0)
	animation.track_insert_key(0, 1.5, -390.0)
	deck(AnimatableBody2D.new(), "Animated")
	var animator := AnimationPlayer.new()
	animator.add_animation_library("", AnimationLibrary.new())
	animator.get_animation_library("").add_animation("go", animation)
	add_child(animator)
	animator.play("go")
	var tween := create_tween().set_loops().set_trans(Tween.TRANS_SINE)
	tween.tween_property(deck(AnimatableBody2D.new(), "Eased"), "position:x", 500.0, 1.37)
	tween.tween_property(decks.Eased, "position:x", 400.0, 1.37)
	deck(StaticBody2D.new(), "Led", $Rig)
	for title in ["Seesaw", "Late", "Once", "first", "second", "Trodden", "Saw", "Enemy", "Sinking"]:
		deck(AnimatableBody2D.new(), title)
	deck(CharacterBody2D.new(), "Slab").set_script(load("res://slab.gd"))
func _physics_process(delta):
	age += delta
	var wave := 30.0 * sin(age * PI)
	var player: Node2D = get_node_or_null("Player")
	$Rig.position.x = 800.0 + wave
	decks.Seesaw.rotation = wave / 200.0
	decks.Late.position.x = 1600.0 + pingpong(maxf(age - 6.0, 0.0) * 40.0, 80.0)
	decks.Once.position.x = 2000.0 + minf(age, 2.0) * 30.0
	decks.first.position.x = 2400.0 + wave
	decks.second.position.x = 2800.0 - 2.0 * wave
	decks.Trodden.position.y += float(player != null and absf(player.position.x - 3200.0) < 40.0)
	decks.Saw.position.x = 3600.0 + wave
	decks.Enemy.position.x = 4000.0 + wave
	is_trodden = is_trodden or (player != null and absf(player.position.x - 4400.0) < 99.0 and age > 1.0)
	decks.Sinking.position = Vector2(4400.0 + wave, decks.Sinking.position.y + 3.0 * float(is_trodden))
	decks.Slab.position.x = 4800.0 + wave
	if player and absf(player.position.x - 3600.0) < 99.0:
		player.queue_free()
"""


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    level = LEVEL.replace("[sub", '[ext_resource type="Script" path="res://zoo.gd" id="zoo"]\n[sub', 1)
    level = level.replace('type="Node2D"]', 'type="Node2D"]\nscript = ExtResource("zoo")')
    level += '[node name="Rig" type="Node2D" parent="."]\n'
    files = {"level_tscn": level, "zoo_gd": ZOO, "slab_gd": "extends CharacterBody2D\n"}
    return game_setup(written_game(tmp_path_factory.mktemp("zoo"), **files), KEYS)


@cache
def ferry():
    return game_setup(GAMES / "ferry/level.tscn", KEYS._replace(jump="Z"))


def named(setup, name):
    return next(each for each in setup.scene.colliders if each.name == name)


def standing_on(setup, name, time, frames=90):
    top = named(setup, name).points_at(time)
    top = top[np.argsort(-top[:, 1])[:2]].mean(axis=0) * 16
    return script_at(setup, (top[0], -top[1] - 0.1), Held(frames=frames))._replace(time=time)


def test_each_way_of_moving_gives_its_cycle(zoo):
    motions = {each.name: each.motion for each in zoo.scene.colliders if each.motion}
    cycles = {name: each.duration for name, each in motions.items() if each.repeat}
    waves = "Rig/Led", "Seesaw", "Sinking", "Slab", "@AnimatableBody2D", "@AnimatableBody2D (2)"
    assert cycles == approx({"Animated": 3, "Eased": 2.74} | dict.fromkeys(waves, 2), abs=1e-3)
    assert [name for name, each in motions.items() if not each.carries] == ["Rig/Led"]
    assert len(motions["Animated"].keys) <= 5
    assert max(each.degrees for each in motions["Seesaw"].keys) - min(
        each.degrees for each in motions["Seesaw"].keys
    ) == approx(math.degrees(0.3), abs=0.2)
    assert motions["Once"].duration == approx(2, abs=0.05)
    assert motions["Late"].key_at(7).dx * 16 == approx(40, abs=1.5)


def test_what_is_no_platform_or_is_not_known_for_good_is_named(zoo):
    record = zoo.scene.source["game"]
    assert record["left_out"] == {
        "it is named as an enemy": ["Enemy"],
        "standing on it ends the run, so it is a hazard": ["Saw"],
    }
    assert [each.partition(" ")[0] for each in record["warnings"]] == ["Late"]
    assert named(zoo, "Trodden").may_move
    assert not named(zoo, "Trodden").motion


@pytest.mark.parametrize("name", ["Animated", "Eased", "Late", "Slab", "@AnimatableBody2D (2)"])
def test_a_ride_that_starts_late_is_where_the_scene_has_the_platform(zoo, name):
    [run] = zoo.controller.runner.run(zoo, [script := standing_on(zoo, name, 8.5)])
    moved = named(zoo, name).displacement(script.start, 8.5, 8.5 + 89 / 60)
    assert run.frames["level_time"][[0, -1]].tolist() == approx([8.5, 8.5 + 89 / 60])
    assert moved.length * 16 > 2
    assert (run.end - script.start - moved).length * 16 < 1.7  # It is not carried in its first frame.
    assert (events_in(run), run.frames["on_other"].sum()) == ([], 0)


def test_godots_carry_by_the_bodys_origin_is_no_slide_on_a_seesaw(zoo):
    [run] = zoo.controller.runner.run(zoo, [standing_on(zoo, "Seesaw", 1.0, 150)])
    assert (events_in(run), run.frames["grounded"][5:].all()) == ([], True)


@pytest.mark.parametrize("name", ["Trodden", "Sinking"])
def test_a_platform_that_gives_way_when_stood_on_is_not_judged(zoo, name):
    [run] = zoo.controller.runner.run(zoo, [standing_on(zoo, name, 1.5)])
    assert pixels_of(run)[-1, 1] > -250
    assert (events_in(run), run.frames["on_other"][5:].all()) == ([], True)


def test_live_play_starts_at_its_time_and_goes_on_across_replies(zoo):
    recording = zoo.controller.runner.record(zoo, standing_on(zoo, "Eased", 0.5)._replace(inputs=()))
    while recording.count < 20:
        recording.play(Input())
    frames = recording.run.frames
    recording.close()
    assert frames["level_time"] == approx(0.5 + np.arange(20) / 60)
    assert (frames["gap"][3:].max() * 16 < 0.2, frames["on_other"].any()) == (True, False)


@pytest.mark.parametrize(("carries", "end"), [(True, -260), (False, -300)])
def test_a_drawn_platform_moves_in_the_game(zoo, carries, end):
    motion = Motion([(0, 0, 0, 0), (1, 0, 0, 0), (2, 2.5, 0, 0)], repeat=False, carries=carries)
    drawn = solid("Drawn", (-24, 4), (-14, 4), (-14, 5), (-24, 5)).with_settings(motion=motion)
    scene = replace(zoo.scene, colliders=(*zoo.scene.colliders, drawn))
    setup = replace(zoo, scene=scene, world=World(scene))
    [run] = zoo.controller.runner.run(
        setup, [script_at(zoo, (-300, -80.05), Held(frames=100))._replace(time=0.5)]
    )
    assert pixels_of(run)[-1] == approx((end, -80), abs=0.1)
    assert [each.kind for each in events_in(run)] == ["slides"] * (not carries)


@pytest.mark.parametrize(
    ("name", "kind", "where", "setting", "value", "line"),
    [
        ("Ferry", "slides", "level.tscn line 48", "Ferry.carries", True, 48),
        ("Lift", "lost-ground", "player.gd line 14", "rides_on", 3, 8),
    ],
)
def test_each_fault_of_the_ferry_is_traced_to_its_line_and_cured_there(
    name, kind, where, setting, value, line
):
    setup, script = ferry(), standing_on(ferry(), name, 0.25, 120)
    [run] = setup.controller.runner.replay(setup, [script])
    event, *_ = events_in(run)
    cause = cause_of(run, event)
    assert (event.kind, where in cause.text, setting in cause.settings) == (kind, True, True)
    assert setup.controller.runner.edit_for(setup, setting, value).number == line
    mended = replace(setup, scene=setup.controller.with_settings(setup.scene, {setting: value}))
    [run] = setup.controller.runner.run(mended, [script])
    assert (events_in(run), run.frames["on_other"].any()) == ([], False)
    assert (run.end - script.start).length * 16 > 70


def test_a_lift_that_does_not_carry_is_no_fault_on_its_way_up():
    setup = ferry()
    jump = Held(frames=4), Held(jump=True, frames=46), Held(frames=27)
    scripts = standing_on(setup, "Lift", 1.7, 105), standing_on(setup, "Lift", 2.425)._replace(inputs=jump)
    runs = list(setup.controller.runner.run(setup, scripts))
    assert [each for run in runs for each in events_in(run) if each.last > 4] == []
    assert runs[0].frames["depth"][5:].max() * 16 > 0.1


def test_a_check_of_a_ride_fails_until_the_games_file_is_mended(tmp_path, capsys):
    level, saved = copied_game("ferry", tmp_path) / "level.tscn", tmp_path / "level.json"
    assert main(["import", str(level), "--godot", "-o", str(saved)]) == 0
    scene = json.loads(saved.read_text())
    # At 1.5 s the ferry is half way over, and its top is at y = 0.
    check = {"at": [20, 0.003], "time": 1.5, "controller": "game", "inputs": [{"frames": 30}]}
    saved.write_text(json.dumps(scene | {"checks": [check | {"expect": {"never": ["slides"]}}]}))
    assert main(["check", str(saved), "--godot"]) == 1
    level.write_text(
        level.read_text().replace('"Ferry" type="StaticBody2D"', '"Ferry" type="AnimatableBody2D"')
    )
    assert main(["check", str(saved), "--godot"]) == 0, capsys.readouterr()


def test_a_static_body_on_a_path_is_cured_in_its_own_scene_and_must_still_follow_the_path(tmp_path):
    deck = '[gd_scene format=3]\n[node name="Deck" type="StaticBody2D"]\n'
    deck += '[node name="Outline" type="CollisionPolygon2D" parent="."]\n'
    deck += "polygon = PackedVector2Array(-32, 0, 32, 0, 32, 8, -32, 8)\n"
    files = '[ext_resource type="PackedScene" path="res://deck.tscn" id="d"]\n'
    files += '[ext_resource type="Script" path="res://follow.gd" id="f"]\n'
    curve = '[sub_resource type="Curve2D" id="c"]\n'
    curve += (
        '_data = {"points": PackedVector2Array(0, 0, 0, 0, 0, -99, 0, 0, 0, 0, 120, -99)}\npoint_count = 2\n'
    )
    level = LEVEL.replace("[sub", f"{files}{curve}[sub", 1)
    level += '[node name="Way" type="Path2D" parent="."]\ncurve = SubResource("c")\n'
    level += '[node name="Car" type="PathFollow2D" parent="Way"]\nloop = false\nscript = ExtResource("f")\n'
    level += '[node name="Deck" parent="Way/Car" instance=ExtResource("d")]\n'
    follow = "extends PathFollow2D\nvar age := 0.0\nfunc _process(delta):\n"
    follow += "\tage += delta\n\tprogress = pingpong(age * 60.0, 120.0)\n"
    setup = game_setup(written_game(tmp_path, level_tscn=level, deck_tscn=deck, follow_gd=follow), KEYS)
    runner, script = setup.controller.runner, standing_on(setup, "Way/Car/Deck", 0.5, 30)
    edit = runner.edit_for(setup, "Way/Car/Deck.carries", True)
    assert edit[:3] == ("deck.tscn", 2, '[node name="Deck" type="AnimatableBody2D"]\nsync_to_physics = false')
    mended = replace(setup, scene=setup.controller.with_settings(setup.scene, {"Way/Car/Deck.carries": True}))
    runs = list(runner.run_each([(each, script) for each in (setup, mended, setup)]))
    assert [(each.end - script.start).x * 16 for each in runs] == approx([0, 29, 0], abs=1.1)
    assert (runner.ground_shift(mended), events_in(runs[1]), runs[1].frames["on_other"].any()) == (
        0,
        [],
        False,
    )
