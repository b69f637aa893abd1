"""godot4's acceleration, gravity on the floor and faster fall, against the same script in the real engine."""

import json
from dataclasses import replace

import numpy as np
import pytest

from probe_studio import Collider
from probe_studio.runs.events import events_in
from probe_studio.runs.recording import simulate
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Held, unpacked
from probe_studio.scene.vector import Vec2
from tests.support.godot_levels import PX, godot
from tests.support.installed import needs_godot, run_godot
from tests.support.playing import setup_of

GROUND = [(-200, 0), (100, 0), (300, 70), (900, 70), (900, 200), (-200, 200)]  # Pixels, with y down.
KEYS = (Held(frames=4), Held(1, frames=70), Held(1, True), Held(-1, frames=60), Held(frames=30))
SETTINGS = [(600, False, 1), (0, True, 1), (0, False, 2.5), (1500, True, 1.8)]
GAME = """extends SceneTree

class Body extends CharacterBody2D:
	var settings
	var keys
	var rows = []

	func _physics_process(delta):
		if rows.size() == keys.size():
			print("ROWS ", JSON.stringify([settings, rows]))
			queue_free()
			return
		var key = keys[rows.size()]
		if settings[1] or not is_on_floor():
			velocity.y += 980.0 * (settings[2] if velocity.y > 0 else 1.0) * delta
		if key[1] and is_on_floor():
			velocity.y = -400.0
		var wanted = key[0] * 300.0
		velocity.x = move_toward(velocity.x, wanted, settings[0] * delta) if settings[0] else wanted
		move_and_slide()
		rows.append([position.x, position.y + 15, is_on_floor()])

func _initialize():
	var given = JSON.parse_string(FileAccess.get_file_as_string("res://given.json"))
	var ground = StaticBody2D.new()
	var outline = CollisionPolygon2D.new()
	outline.polygon = PackedVector2Array(given.ground.map(func(at): return Vector2(at[0], at[1])))
	ground.add_child(outline)
	root.add_child(ground)
	for settings in given.settings:
		var body = Body.new()
		var shape = CollisionShape2D.new()
		shape.shape = RectangleShape2D.new()
		shape.shape.size = Vector2(20, 30)
		body.add_child(shape)
		body.collision_layer = 0
		body.position = Vector2(0, -15)
		body.settings = settings
		body.keys = given["keys"]
		root.add_child(body)
"""


@pytest.fixture(scope="module")
def in_the_engine(tmp_path_factory):
    project = tmp_path_factory.mktemp("game")
    (project / "project.godot").write_text("config_version=5\n")
    (project / "game.gd").write_text(GAME)
    given = {"ground": GROUND, "settings": SETTINGS, "keys": list(unpacked(KEYS))}
    (project / "given.json").write_text(json.dumps(given))
    ran = run_godot(project, "--fixed-fps", "60", "--quit-after", "180", "--script", "game.gd")
    printed = [json.loads(line[5:]) for line in ran.stdout.splitlines() if line.startswith("ROWS ")]
    return {tuple(settings): np.array(rows) for settings, rows in printed}


@needs_godot
@pytest.mark.parametrize("settings", SETTINGS)
def test_the_body_goes_where_the_engines_does(in_the_engine, settings):
    acceleration, on_floor, multiplier = settings
    hill = Collider("hill", np.array(GROUND) * (PX, -PX), closed=True)
    scene = godot(hill, acceleration=acceleration * PX, gravity_on_floor=on_floor, fall_multiplier=multiplier)
    frames, rows = simulate(setup_of(scene), Script(Vec2(0, 0), KEYS)).frames, in_the_engine[settings]
    assert frames["position"] / (PX, -PX) == pytest.approx(rows[:, :2], abs=0.1)
    assert frames["grounded"].tolist() == rows[:, 2].astype(bool).tolist()


def test_brushing_the_side_of_a_ledge_on_the_way_off_it_is_no_false_wall():
    outline = [(-32, 64), (0, 64), (0, 0), (200, -74.8), (300, -74.8), (300, -120), (-32, -120)]
    hill = Collider("hill", np.array(outline) * PX, closed=True)
    scene = godot(hill, speed=170 * PX, gravity=1500 * PX, gravity_on_floor=True)
    setup = setup_of(replace(scene, capsule=scene.capsule.reshaped("box", 16 * PX, 16 * PX)))
    run = simulate(setup, Script(Vec2(-2.648 * PX, 64 * PX), (Held(frames=4), Held(-1, frames=23))))
    assert run.frames["wall_flag"].any()
    assert events_in(run) == []
