"""The loggers are run where their engine, or a compiler, is installed."""

import math
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from probe_studio import Scene, World
from probe_studio.runs.logs.casts import logged_steps
from probe_studio.runs.logs.loggers import GODOT_3, GODOT_4, LOG_NAME, UNITY, logger_for
from probe_studio.runs.logs.platforms import floor_ids
from probe_studio.scene.units import METRES, Units
from tests.support.acrobat import life, logged, rectangle
from tests.support.building import line
from tests.support.following import opened
from tests.support.installed import needs_godot, needs_mono
from tests.support.playing import setup_of

FLOOR = Scene([line("floor", (-3, 0), (3, 0))])
PLAYER = """extends KinematicBody2D
var velocity = Vector2(120, 0)
func _physics_process(_delta):
	if position.x > 19:
		if Engine.has_meta("reloaded"):
			OS.kill(OS.get_process_id())
		Engine.set_meta("reloaded", true)
		get_tree().reload_current_scene()
	velocity = move_and_slide(velocity, Vector2.UP)
"""
LEVEL = """[gd_scene load_steps=3 format=2]
[ext_resource path="res://player.gd" type="Script" id=1]
[ext_resource path="res://ground_log.gd" type="Script" id=2]
[node name="Player" type="KinematicBody2D"]
script = ExtResource( 1 )
[node name="Log" type="Node" parent="."]
script = ExtResource( 2 )
"""


@needs_mono
@pytest.mark.parametrize("version", ["UNITY_2022", "UNITY_6000_0_OR_NEWER"])
def test_unitys_logger_compiles_and_a_killed_game_keeps_its_rows_and_casts(tmp_path, version):
    (tmp_path / "Assets").mkdir()
    game, stub = tmp_path / "game.exe", Path(__file__).parent / "unity_stub" / "Game.cs"
    subprocess.run(["mcs", f"-define:{version}", f"-out:{game}", UNITY.file, stub], check=True, timeout=120)
    subprocess.run(["mono", game, tmp_path / "Assets"], check=False, timeout=120)
    run = opened(tmp_path / LOG_NAME, setup := setup_of(FLOOR), "soles").timeline_run
    assert run.frames["position"].tolist() == [[0.25, 0], [0.5, 0], [0.75, 0]]
    assert run.frames["velocity"].tolist() == [[12.5, 0]] * 3
    assert run.frames["grounded"].tolist() == [True, True, False]
    assert run.frames["floor"].tolist() == floor_ids(['Level/Lift, "east"'] * 3, FLOOR)
    assert [len(run.log.steps_at(index, setup)) for index in range(3)] == [0, 2, 2]
    circle, empty = (stage.steps[0] for stage in run.log.steps_at(2, setup))
    assert (circle.centre, circle.shape.radius, circle.colliders) == ((0.75, 0), 0.25, FLOOR.colliders)
    assert (empty.shape.extent, empty.colliders) == ((0.25, 0.125), ())
    box, ray = (stage.steps[0] for stage in run.log.steps_at(1, setup))
    assert (box.origin, box.shape.extent, box.limit) == ((0.25, 0.5), (0.375, 0.125), 0.5)
    assert box.hits == (((0.25, 0), (0, 1), 0.375, FLOOR.colliders[0]),)
    assert (ray.is_ray, ray.direction, ray.limit, ray.hits) == (True, approx((0.6, 0.8)), math.inf, ())


@pytest.mark.skipif(not shutil.which("godot3-server"), reason="needs godot3-server")
def test_godot_3s_logger_writes_after_the_move_and_a_reloaded_or_killed_game_keeps_its_rows(tmp_path):
    (tmp_path / "project.godot").write_text(
        'config_version=4\n[application]\nrun/main_scene="res://a.tscn"\n'
    )
    (tmp_path / "player.gd").write_text(PLAYER)
    (tmp_path / "a.tscn").write_text(LEVEL)
    shutil.copy(GODOT_3.file, tmp_path)
    at_home = os.environ | {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    subprocess.run(["godot3-server", "--path", tmp_path], env=at_home, check=False, timeout=120)
    frames = opened(tmp_path / LOG_NAME, setup_of(FLOOR), "soles").timeline_run.frames
    ticks = [*range(1, 12), *range(1, 11)]
    assert frames["position"][:, 0].tolist() == approx([2 * each for each in ticks], abs=1e-4)
    assert frames["time"].tolist() == approx([each / 60 for each in ticks], abs=1e-5)
    assert frames["velocity"].tolist() == [[120, 0]] * len(ticks)


@needs_mono
def test_unitys_logger_goes_on_after_a_reload_and_starts_afresh_with_the_game(tmp_path):
    (tmp_path / "Assets").mkdir()
    (tmp_path / LOG_NAME).write_text("The log of an earlier game\n")
    game, stub = tmp_path / "game.exe", Path(__file__).parent / "unity_stub" / "Game.cs"
    subprocess.run(["mcs", f"-out:{game}", UNITY.file, stub], check=True, timeout=120)
    subprocess.run(["mono", game, tmp_path / "Assets", "reload"], check=False, timeout=120)
    lines = (tmp_path / LOG_NAME).read_text().splitlines()
    assert [each.partition(",")[0] for each in lines] == ["frame", "0", "1", "2", "0"]


@needs_godot
@pytest.mark.parametrize("rate", [60, 120])
def test_godot_4s_logger_goes_on_after_a_reload_and_its_clock_marks_the_restart(tmp_path, rate):
    (tmp_path / LOG_NAME).write_text("The log of an earlier game\n")
    lives = [life((0, -0.1), (count, 1, False, "")) for count in (40, 1, 25)]
    run = logged(tmp_path, [rectangle(-99, 400, 0, 32)], [], lives, rate=rate)
    ticks = [*range(1, 41), 1, *range(1, 26)]
    assert run.frames["time"].tolist() == approx([each / rate for each in ticks], abs=1e-6)
    assert run.frames["speed"][-1] * run.setup.scene.units.pixels_per_metre == approx(200, rel=1e-3)


def test_the_engine_is_that_of_the_project_that_holds_the_level(tmp_path):
    for name, version in (("old", 4), ("new", 5)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "project.godot").write_text(f"config_version={version}\n")
    (tmp_path / "unity" / "Assets").mkdir(parents=True)
    levels = "old/maps/a.tscn", "new/a.tmx", "unity/Assets/Maps/a.tmx", "a.unity"
    assert [logger_for(tmp_path / each) for each in levels] == [GODOT_3, GODOT_4, UNITY, UNITY]


def test_a_cast_is_in_the_logs_units_and_a_hit_on_nothing_here_says_so():
    cell = "circle 32 -32 16 16 0 1 64 32 -24 0 -1 0"
    [stage] = logged_steps(cell, Units(32, True), World(FLOOR).geometry)
    [cast] = stage.steps
    assert (cast.origin, cast.shape.radius, cast.direction, cast.limit) == ((1, 1), 0.25, (0, -1), 2)
    assert "not in this level" in stage.text


@pytest.mark.parametrize(
    "bad",
    ["overlap-box 0 0 1 1 7", "cone 0 0 0 0 0 1 1", "ray 1 2", "ray 0 0 0 0 0 0 1", "ray nan 0 0 0 0 1 1"],
)
def test_a_bad_cast_is_listed_as_such_and_spoils_no_other(bad):
    stages = logged_steps(f"{bad} / ray 0 1 0 0 0 -1 0.5", METRES, World(FLOOR).geometry)
    assert [stage.title for stage in stages] == ["A cast that cannot be read", "The game's ray"]
