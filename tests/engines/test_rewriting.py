import numpy as np
import pytest

from probe_studio.engines.godot.gdscript import inputs_of
from probe_studio.engines.godot.launch import Launch
from probe_studio.engines.godot.rewriting import constant_in, instrumented
from probe_studio.scene.player import Held
from tests.support.games import LEVEL, game_setup, pixels_of, script_at, written_game
from tests.support.installed import needs_godot


def wrapped(body, line=1):
    return f'bool(Engine.get_meta(&"probe_studio_detail").slide({body}, "res://a.gd", {line}))'


@pytest.mark.parametrize(
    "body",
    [
        "runner",
        "self.body",
        "$Body",
        "$A/B",
        "%Hero",
        "get_parent()",
        '$"My body"',
        "(owner as Hero)",
        "all[i + 1].body",
    ],
)
def test_the_body_that_slides_is_handed_to_the_driver(body):
    source = "func f():\n\tif not ({}): pass # é\n"
    rewritten = instrumented("# 跳\n" + source.format(f"{body}.move_and_slide()"), "res://a.gd")
    assert rewritten == "# 跳\n" + source.format(wrapped(body, 3))


def test_lines_keep_their_numbers_and_strings_and_comments_their_text():
    words = '# move_and_slide()\nvar s = """\nmove_and_slide()"""\nvar t = "# \\" randomize()"\n'
    source = words + "var hit := move_and_slide() # Why."
    assert instrumented(source, "res://a.gd") == f"{words}var hit := {wrapped('self', 5)} # Why."


def test_an_override_and_a_generator_of_the_games_own_are_left_alone():
    source = "func move_and_slide():\n\tsuper.move_and_slide()\nfunc randomize():\n\trng.randomize()"
    assert instrumented(source, "res://a.gd") == source


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("const G = 9.8", "9.8"),
        ("const G := -2 * (3 + 4)  # px", "-2 * (3 + 4)"),
        ("const G: float = 1.0", "1.0"),
    ],
)
def test_a_constants_value_is_found(line, value):
    source = f"const GG = 5\n{line}\n"
    assert source[slice(*constant_in(source, "G"))] == value


def test_a_tools_script_asks_for_the_driver_only_outside_the_editor():
    source = (
        "@tool\nfunc f():\n\tposition.x = Time.get_ticks_msec()\n\t$R.is_colliding()\n\tmove_and_slide()\n"
    )
    rewritten = instrumented(source, "res://a.gd")
    guards = (
        "Engine.is_editor_hint() or ",
        "if Engine.is_editor_hint() else int(",
        "is_editor_hint() else bool(",
    )
    assert (
        rewritten.count("get_meta") == sum(rewritten.count(f"{each}Engine.get_meta") for each in guards) == 5
    )
    assert instrumented("@tool\nfunc f():\n\tposition.x = 1\n", "res://a.gd").count("Engine") == 0


def test_a_lines_inputs_are_its_guards_its_callers_and_whatever_gives_their_values():
    source = """func step():
	shadow = $Shadow.is_colliding()
	grounded = touches()
	if stunned:
		return
	if flying:
		pass
	elif grounded:
		leap(HIGH)
func leap(by):
	velocity.y = -by
func touches():
	return $Feet.is_colliding()
"""
    found = inputs_of(source, 11)
    assert found.lines == {3, 4, 6, 8, 9, 11, 13}
    assert {"HIGH", "stunned", "flying", "Feet"} <= set(found.names)


AWKWARD = """extends CharacterBody2D
enum Kind { size = 1, height = 2 }
class Own:
	var size := 0:
		set(value): size = value
	func is_colliding() -> int:
		return 7
	func get_collider() -> Vector2:
		return Vector2.ONE
	func move_and_slide() -> void:
		size += 1
	static func scaled(position: Vector2) -> Vector2:
		position *= 2
		return position
static var radius := 1.0:
	set(value):
		radius = value
var own := Own.new()
var asked := 0
var counted: int:
	get:
		asked += 1
		return asked
@onready var rays: Array[RayCast2D] = [$Feet]
func body() -> CharacterBody2D:
	asked += 1
	return self
static func sees(space: PhysicsDirectSpaceState2D, at: Vector2) -> bool:
	return space.intersect_ray(PhysicsRayQueryParameters2D.create(at, at + Vector2(0, 9))).size() > 0
func _physics_process(delta: float) -> void:
	var words := SINGLESit's
	position = move_and_slide()SINGLES + "\\" # is_colliding()"
	var table := {
		position = 1,
		size = 2,
	}
	var seven := own.is_colliding()
	var one := own.get_collider().x
	own.move_and_slide()
	rays[0].force_raycast_update(); var stands := rays[0].is_colliding()
	if not(self).is_on_floor(): velocity.y += 980.0 * delta # Why.
	elif Input.is_action_just_pressed("ui_accept") and stands: velocity.y = -300.0; asked += 1
	velocity.x = Input.get_axis("ui_left", "ui_right") * \\
		(words.length() + table.size + seven + one + own.size % 3 + asked % 5) # Why.
	position += Vector2(
		0.01, # Why.
		0,
	)
	var later := func(): position.x += Own.scaled(Vector2(0.01, 0)).x
	later.call()
	var hit := move_and_collide(Vector2(maxf(0.1, 0.2), 0), false, 0.08,)
	var normal := hit.get_normal() if hit else Vector2.ZERO
	var free := not test_move(global_transform, Vector2i(3, 0))
	var query := PhysicsShapeQueryParameters2D.new()
	query.shape = $Shape.shape
	query.transform = global_transform
	var found := get_world_2d().direct_space_state.intersect_shape(query, 4)
	position.x += 0.01 * (found.size() + int(free) + int(sees(get_world_2d().direct_space_state, position)))
	body().move_and_collide(normal * 0.01)
	if(body()).move_and_slide():
		match Kind.size:
			1: velocity.x = 0
""".replace("SINGLES", "'''")


@needs_godot
def test_an_awkward_script_runs_alike_with_and_without_rewriting(tmp_path, monkeypatch):
    level, paths = (
        LEVEL + '[node name="Feet" type="RayCast2D" parent="Player"]\nposition = Vector2(0, -4)\n',
        [],
    )
    for name in ("rewritten", "plain"):
        path = written_game(tmp_path / name, player_gd=AWKWARD, level_tscn=level)
        setup = game_setup(path, Launch((), "Level/Player", "Left", "Right", "Space"))
        script = script_at(setup, (0, -0.05), Held(1, frames=10), Held(1, True, 50))
        runs = [
            *setup.controller.runner.run(setup, [script]),
            *setup.controller.runner.replay(setup, [script]),
        ]
        paths += map(pixels_of, runs)
        casts = {each.name for each in runs[1].details[5].casts}
        calls = {"move_and_collide", "test_move", "intersect_shape", "intersect_ray"}
        assert casts == {"Feet"} | (calls if name == "rewritten" else set())
        monkeypatch.setattr("probe_studio.engines.godot.project_copy.instrumented", lambda text, _: text)
    assert len(paths[0]) == 60
    assert paths[0][:, 1].min() < -40
    assert all(np.array_equal(paths[0], each) for each in paths)
