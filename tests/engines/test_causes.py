"""Causes in a real game. Expected values come from the scripts' own lines and the levels' geometry."""

import math

from pytest import approx

from probe_studio.audit.inspection import inspect_played
from probe_studio.engines.godot.launch import Launch
from probe_studio.runs.causes import cause_of
from probe_studio.runs.causes.resimulation import resimulate
from probe_studio.runs.events import Event, events_in
from probe_studio.scene.player import Held
from tests.support.games import GAMES, LEVEL, PLAYER_SCRIPT, game_setup, script_at, written_game
from tests.support.installed import needs_godot

pytestmark = needs_godot

JUMP = Held(frames=30), Held(0, True, 60)
RIGHT = Held(frames=4), Held(1, frames=80)
STAND = (Held(frames=60),)
# A ramp of 1 in 2 rises from x = 100 to a plateau, which ends in a ledge at x = 300.
HILL = LEVEL.replace("-400, 0, 400, 0,", "-400, 0, 100, 0, 200, -50, 300, -50, 300, 0, 400, 0,")
ON_RAMP = 150, -29.1
SLIDE = "\tmove_and_slide()\n"
JUMPS = '\telif Input.is_action_just_pressed("ui_accept")'


def ray(name, start, target, more=""):
    return (
        f'[node name="{name}" type="RayCast2D" parent="Player"]\n'
        f"position = Vector2{start}\ntarget_position = Vector2{target}\n{more}\n"
    )


def small_game(folder, script, level=HILL, flag=""):
    launch = Launch((), "Level/Player", "Left", "Right", "Space", flag)
    return game_setup(written_game(folder, player_gd=script, level_tscn=level), launch)


def replayed(setup, soles, inputs):
    [run] = setup.controller.runner.replay(setup, [script_at(setup, soles, *inputs)])
    assert not run.failed, run.ending
    return run


def cause(run, kind):
    return cause_of(run, next(each for each in events_in(run) if each.kind == kind))


def pixels(found, name, code=None):
    return fact(found, code or found.code)[name] * found.units.pixels_per_metre


def fact(found, code):
    return next(each.values for each in found.facts if each.code == code)


def line_of(script, words):
    return next(number for number, line in enumerate(script.splitlines(), 1) if words in line)


def stages(run, index):
    return {each.steps[0].title: each.steps[0].text for each in inspect_played(run, index).stages}


def test_a_ray_that_is_too_short_on_a_ramp_passes_beside_a_ledge():
    setup = game_setup(GAMES / "ray-feet/level.tscn")
    run = replayed(setup, (250, -33.1), JUMP)
    short = cause(run, "jump-refused")
    # Half of the box's 16 px, on a slope of 1 in 2, leaves 4 px under its middle.
    lengths = [pixels(short, each) for each in ("reach", "gap", "length", "distance")]
    assert lengths == approx([2, 4, 6, 8], abs=0.1)
    assert short.settings == ("Feet.target_position", "trust_the_body")
    assert short.blames_a_cast
    assert "player.gd line 18" in short.text
    assert "`grounded` is false" in short.text
    assert list(stages(run, short.frame))[:: len(stages(run, short.frame)) - 1] == ["Your script", "Ray Feet"]
    beside = cause(replayed(setup, (484, -64.05), JUMP), "jump-refused")
    assert (beside.code, beside.settings) == ("cast-beside", ("trust_the_body",))
    assert pixels(beside, "by") == approx(4, abs=0.1)


def test_a_velocity_that_follows_the_slope_has_no_snap():
    run = replayed(game_setup(GAMES / "crest/level.tscn"), (64, -0.05), (Held(frames=4), Held(1, frames=130)))
    found = cause(run, "lost-ground")
    assert (found.code, found.settings) == ("handed-upward", ("follow_slope",))
    assert abs(pixels(found, "speed")) == approx(240 / math.sqrt(5), abs=1)
    assert found.values["place"].where == "states/ground.gd line 12"
    assert fact(found, "set-at")["place"].code == "runner.velocity = along * runner.pace"


def test_a_shape_that_grows_at_the_landing_sinks_into_a_floor_and_through_a_shelf():
    setup = game_setup(GAMES / "tuck/main.tscn")
    for x, kind, code in (96, "overlap", "ends-inside"), (256, "passes-through", "ends-under-one-way"):
        run = replayed(setup, (x, -0.05), JUMP)
        found = cause(run, kind)
        assert inspect_played(run, 40).body.height * found.units.pixels_per_metre == approx(32 - 6)
        assert [each.line for each in found.values["places"]] == [41, 42]
        assert (pixels(found, "by"), pixels(found, "depth", code)) == approx((6, 6), abs=0.1)
        assert found.settings == ("keep_the_soles", "tuck")


def test_a_sprint_outruns_the_snap():
    setup = game_setup(GAMES / "sprint/level.tscn")
    found = cause(replayed(setup, (64, -96.05), (Held(frames=4), Held(1, frames=220))), "lost-ground")
    assert (found.code, found.settings) == ("beyond-snap", ("floor_snap_length",))
    assert found.values["descent"].drop * found.units.pixels_per_metre == approx(350 / 60 / 2, abs=0.01)


def test_a_lip_that_a_script_built_stops_the_body():
    found = cause(replayed(game_setup(GAMES / "plank-bridge/level.tscn"), (200, -0.05), RIGHT), "blocked")
    assert (found.code, found.collider.name) == ("stopped-by-lip", "Plank8")
    assert found.lip.height * found.units.pixels_per_metre == approx(2, abs=0.01)
    assert fact(found, "built-at")["place"].where == "level.gd line 18"
    assert "Level.plank_thickness" in found.settings


def test_gravity_on_the_floor_slides_a_body_that_does_not_stop_on_slopes(tmp_path):
    script = PLAYER_SCRIPT.replace(SLIDE, "\tvelocity.y += 980.0 * delta # Always.\n" + SLIDE)
    level = HILL.replace("script = Ext", "floor_stop_on_slope = false\nscript = Ext")
    found = cause(replayed(small_game(tmp_path, script, level), ON_RAMP, STAND), "slides")
    assert (found.code, found.settings) == ("no-stop-on-slope", ("floor_stop_on_slope",))
    assert fact(found, "gravity-on-floor")["place"].line == line_of(script, "Always")


def test_a_script_that_pushes_downhill_is_blamed_and_not_the_bodys_setting(tmp_path):
    script = PLAYER_SCRIPT.replace(SLIDE, "\tvelocity.x += get_floor_normal().x * 60\n" + SLIDE)
    found = cause(replayed(small_game(tmp_path, script), ON_RAMP, STAND), "slides")
    assert (found.code, found.settings) == ("handed-across", ())
    assert pixels(found, "speed") == approx(-60 / math.sqrt(5), abs=0.1)


def test_a_snap_that_a_state_sets_to_nothing_is_traced_to_its_line(tmp_path):
    script = PLAYER_SCRIPT.replace(SLIDE, "\tif velocity.x < 0: floor_snap_length = 0.0\n" + SLIDE)
    level = HILL.replace("script = Ext", "floor_snap_length = 8.0\nscript = Ext")
    run = replayed(small_game(tmp_path, script, level), (230, -50.05), (Held(frames=4), Held(-1, frames=60)))
    found = cause(run, "lost-ground")
    assert (found.code, found.values["snap"]) == ("beyond-snap", 0)
    assert fact(found, "set-at")["place"].line == line_of(script, "floor_snap_length")


def test_a_second_call_has_its_own_stages_and_is_named(tmp_path):
    script = PLAYER_SCRIPT.replace("120.0", "200.0") + SLIDE
    run = replayed(small_game(tmp_path, script), (260, -50.05), (Held(frames=4), Held(-1, frames=40)))
    found = cause(run, "lost-ground")
    assert (found.code, fact(found, "several-slides")["count"]) == ("beyond-snap", 2)
    assert "line 10" in stages(run, found.frame)["Your script, call 2 of 2"]


def test_a_call_in_process_and_a_frame_with_no_call_are_said_to_be_so(tmp_path):
    script = PLAYER_SCRIPT.replace("_physics_process", "_process")
    script = script.replace(SLIDE, "\tif position.x < 50 or velocity.x < 0:\n\t" + SLIDE)
    run = replayed(small_game(tmp_path, script), (0, -0.05), RIGHT)
    assert "outside the physics frame" in stages(run, 10)["Your script"]
    assert "No call" in stages(run, 70)["Your script"]
    assert "Slide 1" not in stages(run, 70)


def test_a_ray_whose_mask_lacks_the_grounds_layer(tmp_path):
    script = PLAYER_SCRIPT.replace(JUMPS, JUMPS + " and $Feet.is_colliding()")
    level = HILL.replace("script = Ext", "collision_mask = 5\nscript = Ext") + ray("Feet", (0, -4), (0, 12))
    level = level.replace(
        'type="StaticBody2D" parent="."]', 'type="StaticBody2D" parent="."]\ncollision_layer = 4'
    )
    found = cause(replayed(small_game(tmp_path, script, level), (0, -0.05), JUMP), "jump-refused")
    assert (found.code, found.values["layers"], found.values["mask"]) == ("cast-masked", ["3"], 1)


def test_a_ray_that_has_no_say_in_the_jump_is_not_blamed_and_a_variable_that_has_is(tmp_path):
    script = PLAYER_SCRIPT.replace(JUMPS, JUMPS + " and not tired").replace(
        "func ", "var tired := false\nvar has_shadow := false\nfunc "
    )
    script += "\thas_shadow = $Shadow.is_colliding()\n\ttired = get_floor_angle() > 0.3\n"
    level = HILL + ray("Shadow", (0, -4), (0, 6)) + ray("Wall", (0, -16), (10, 0))
    found = cause(replayed(small_game(tmp_path, script, level), ON_RAMP, JUMP), "jump-refused")
    assert not found.blames_a_cast
    assert [each.values["name"] for each in found.facts if each.code == "variable-differs"] == ["tired"]


def test_a_refusal_that_nothing_shows_is_not_explained(tmp_path):
    script = PLAYER_SCRIPT.replace(JUMPS, JUMPS + " and get_floor_angle() < 0.3")
    level = HILL + ray("Unread", (0, -4), (0, 6))
    found = cause(replayed(small_game(tmp_path, script, level), ON_RAMP, JUMP), "jump-refused")
    assert not found.is_known
    assert not found.blames_a_cast


def test_a_jump_that_a_later_line_takes_back(tmp_path):
    script = PLAYER_SCRIPT.replace(SLIDE, "\tif get_floor_normal().x < -0.1:\n\t\tvelocity.y = 5\n" + SLIDE)
    found = cause(replayed(small_game(tmp_path, script), ON_RAMP, JUMP), "jump-refused")
    assert (found.code, pixels(found, "speed")) == ("jump-undone", approx(300))
    assert found.values["undone"].line == line_of(script, "= 5")


def test_a_press_that_is_read_in_process_is_followed_to_the_frame_that_acts_on_it(tmp_path):
    script = PLAYER_SCRIPT.replace(JUMPS, "\telif wants and $Feet.is_colliding()") + (
        'var wants := false\nfunc _process(_delta):\n\twants = Input.is_action_just_pressed("ui_accept")\n'
    )
    found = cause(
        replayed(small_game(tmp_path, script, HILL + ray("Feet", (0, -4), (0, 6))), ON_RAMP, JUMP),
        "jump-refused",
    )
    assert (found.frame, found.settings[0]) == (JUMP[0].frames + 1, "Feet.target_position")


def test_a_built_in_script_has_no_lines_and_its_ray_is_blamed_with_a_doubt(tmp_path):
    source = PLAYER_SCRIPT.replace(JUMPS, JUMPS + " and $Feet.is_colliding()").replace('"', '\\"')
    level = HILL.replace(
        "[node", f'[sub_resource type="GDScript" id="s"]\nscript/source = "{source}"\n[node', 1
    )
    level = level.replace('ExtResource("script")', 'SubResource("s")')
    level += ray("Aim", (0, -16), (20, 10)) + ray("Feet", (0, -4), (0, 6))
    found = cause(replayed(small_game(tmp_path, PLAYER_SCRIPT, level), ON_RAMP, JUMP), "jump-refused")
    assert found.values["cast"].label == "Feet"
    assert fact(found, "reads-unseen") == {}


def test_a_ray_through_the_space_state_is_blamed_at_its_line(tmp_path):
    script = PLAYER_SCRIPT.replace(JUMPS, JUMPS + " and stands()") + (
        "func stands() -> bool:\n"
        "\tvar query := PhysicsRayQueryParameters2D.create(\n"
        "\t\tposition + Vector2(0, -2), position + Vector2(0, 1), 1, [get_rid()])\n"
        "\tvar hit := get_world_2d().direct_space_state.intersect_ray(query)\n"
        "\treturn not hit.is_empty()\n"
    )
    found = cause(replayed(small_game(tmp_path, script), ON_RAMP, JUMP), "jump-refused")
    assert (pixels(found, "reach"), pixels(found, "gap")) == approx((1, 4), abs=0.1)
    assert fact(found, "cast-made")["place"].line == line_of(script, "intersect_ray")


def test_a_shape_cast_that_is_wider_than_the_body_hangs_it_on_a_wall(tmp_path):
    script = PLAYER_SCRIPT.replace(
        SLIDE, "\tif $Feet.is_colliding():\n\t\tvelocity.y = min(velocity.y, 0)\n" + SLIDE
    )
    level = HILL.replace(
        "[node", '[sub_resource type="RectangleShape2D" id="feet"]\nsize = Vector2(20, 2)\n[node', 1
    )
    level += (
        '[node name="Feet" type="ShapeCast2D" parent="Player"]\nshape = SubResource("feet")\n'
        "position = Vector2(0, -1)\ntarget_position = Vector2(0, 1)\n"
    )
    run = replayed(small_game(tmp_path, script, level), (325, -45), (Held(-1, frames=90),))
    found = cause(run, "stuck")
    assert pixels(found, "by", "cast-too-wide") == approx(2, abs=0.1)


def test_a_script_that_moves_a_scaled_body_itself(tmp_path):
    script = PLAYER_SCRIPT + "\tif absf(position.x + 50) < 1.1:\n\t\tposition.y += 9\n"
    level = HILL.replace("script = Ext", "scale = Vector2(2, 2)\nscript = Ext")
    found = cause(replayed(small_game(tmp_path, script, level), (-100, -0.05), RIGHT), "overlap")
    assert (found.code, found.values["places"][0].line) == ("moved-by-script", line_of(script, "position.y"))
    assert pixels(found, "depth", "ends-inside") == approx(9, abs=0.1)


def test_nothing_is_claimed_from_a_model_that_disagrees(tmp_path):
    """Our model knows no up_direction but the usual one, and this one makes a wall of the ramp."""
    script = PLAYER_SCRIPT.replace(
        SLIDE, "\tup_direction = Vector2.UP.rotated(0.5 * int(position.x > 30))\n" + SLIDE
    )
    run = replayed(small_game(tmp_path, script), (60, -0.05), RIGHT)
    astray = [index for index in range(len(run.frames)) if not resimulate(run, index).agrees]
    assert "Our model ends" in stages(run, astray[-1])["Godot's move_and_slide"]
    assert "Slide 1" not in stages(run, astray[-1])


def test_a_wall_ray_at_the_ankles_takes_a_ramp_for_a_wall(tmp_path):
    script = PLAYER_SCRIPT.replace(
        SLIDE, "\tif $Wall.is_colliding() and velocity.x > 0:\n\t\tvelocity.x = 0\n" + SLIDE
    )
    run = replayed(small_game(tmp_path, script, HILL + ray("Wall", (0, -1), (12, 0))), (40, -0.05), RIGHT)
    found = cause(run, "false-wall")
    assert fact(found, "cast-hits-floor")["tilt"] == approx(math.degrees(math.atan(0.5)), abs=0.1)


def test_a_script_that_lifts_the_body_beyond_the_snap_loses_the_floor(tmp_path):
    script = PLAYER_SCRIPT + "\tif absf(position.x + 50) < 1.1:\n\t\tposition.y -= 3\n"
    run = replayed(small_game(tmp_path, script), (-100, -0.05), RIGHT)
    first = 4 + int(run.frames["grounded"][4:].argmin())
    found = cause_of(run, Event("lost-ground", first, first))
    assert (found.code, pixels(found, "gap", "ends-above")) == ("moved-by-script", approx(3, abs=0.1))


def test_a_script_of_move_and_collide_alone_falls_short_of_a_slope(tmp_path):
    script = """extends CharacterBody2D
var grounded := false
func _physics_process(delta: float) -> void:
	velocity.y += 980 * delta
	if grounded and Input.is_action_just_pressed("ui_accept"):
		velocity.y = -300
	move_and_collide(Vector2(Input.get_axis("ui_left", "ui_right") * 120 * delta, 0))
	var hit := move_and_collide(Vector2(0, velocity.y * delta))
	grounded = hit != null and velocity.y > 0
	if hit:
		velocity.y = 0
"""
    setup = small_game(tmp_path, script, flag="grounded")
    found = cause(replayed(setup, (230, -50.05), (Held(frames=9), Held(-1, frames=40))), "lost-ground")
    assert pixels(found, "length") == approx(980 / 60**2, abs=0.01)
    assert fact(found, "cast-made")["place"].line == line_of(script, "var hit")


RIGID = """extends RigidBody2D
var grounded := false
func _physics_process(_delta: float) -> void:
	grounded = $Feet.is_colliding()
	linear_velocity.x = Input.get_axis("ui_left", "ui_right") * 120
	if grounded and Input.is_action_just_pressed("ui_accept"):
		linear_velocity.y = -300
"""


def test_a_rigid_body_has_its_casts_and_contacts_and_no_model(tmp_path):
    level = HILL.replace('"CharacterBody2D" parent="."]', '"RigidBody2D" parent="."]\nlock_rotation = true')
    run = replayed(small_game(tmp_path, RIGID, level + ray("Feet", (0, -4), (0, 6))), (304, -50.05), STAND)
    found = cause_of(run, next(each for each in events_in(run) if each.kind in ("false-air", "stuck")))
    assert (found.code, pixels(found, "by")) == ("cast-beside", approx(4, abs=0.1))
    assert "Floor" in stages(run, 30)["Contacts"]
    assert "Slide 1" not in stages(run, 30)


def test_a_rigid_body_that_runs_off_a_crest_is_told_that_only_gravity_brings_it_down(tmp_path):
    level = HILL.replace('"CharacterBody2D" parent="."]', '"RigidBody2D" parent="."]\nlock_rotation = true')
    game = small_game(
        tmp_path,
        RIGID.replace("120", "300").replace("grounded", "may_jump"),
        level + ray("Feet", (0, -4), (0, 12)),
    )
    run = replayed(game, (240, -50.05), (Held(frames=5), Held(-1, frames=40)))
    found = cause(run, "lost-ground")
    assert (found.code, found.values["descent"].tilt) == ("falls-freely", approx(26.57, abs=0.01))
