"""What a walk of a real game finds, and what it must not. The truth is in each game's own geometry."""

import pytest
from pytest import approx

from probe_studio.audit.basis import basis_of
from probe_studio.audit.walking.walk import walk, walk_again
from probe_studio.common.errors import UserError
from probe_studio.engines.godot.launch import Launch
from probe_studio.runs.events import events_in
from probe_studio.scene.player import Held
from tests.support.games import GAMES, LEVEL, PLAYER_SCRIPT, game_setup, pixels_of, script_at, written_game
from tests.support.installed import needs_godot

pytestmark = needs_godot

KEYS = Launch((), "Level/Player", "Left", "Right", "Space")
SHORT = LEVEL.replace("400", "150")


def with_block(level, kind, left, right, top, bottom=0, *, name="Block", scripted=False):
    """With `scripted`, the block has block.gd."""
    node = f'[node name="{name}" type="{kind}" parent="."]\n' + 'script = ExtResource("b")\n' * scripted
    node += f'[node name="Outline" type="CollisionPolygon2D" parent="{name}"]\n'
    node += (
        f"polygon = PackedVector2Array({left}, {top}, {right}, {top}, {right}, {bottom}, {left}, {bottom})\n"
    )
    script = '[ext_resource type="Script" path="res://block.gd" id="b"]\n' * scripted
    return level.replace("[sub", f"{script}[sub", 1) + node


LIPPED = with_block(SHORT, "StaticBody2D", 80, 150, -1, name="Lip")


def extents(found):
    scale = found.scene.units.pixels_per_metre
    return [(each.kind, each.start.x * scale, each.end.x * scale) for each in found.findings]


def test_a_shape_that_grows_is_one_fault_of_each_kind_and_is_told_early():
    early = []
    found = walk(game_setup(GAMES / "tuck/main.tscn"), so_far=early.append)
    assert extents(found) == [
        ("passes-through", approx(192, abs=8), approx(320, abs=8)),
        ("overlap", approx(8, abs=1), approx(504, abs=1)),
    ]
    assert len(early[0][0].positions) < len(early[-1][0].positions)


def test_the_tops_of_the_outer_walls_are_not_walked():
    found = walk(game_setup(GAMES / "ray-feet/level.tscn"))
    assert extents(found) == [
        ("jump-refused", approx(188, abs=8), approx(315, abs=8)),
        ("jump-refused", approx(480, abs=3), approx(487, abs=3)),
    ]


def test_a_fault_that_needs_a_long_run_up_is_found(tmp_path):
    script = PLAYER_SCRIPT.replace("const", "var run := 0.0\nconst").replace(
        "* SPEED", "* (SPEED if run < 5.5 else 600.0)\n\trun = run + delta if velocity.x > 0 else 0.0"
    )
    level = LEVEL.replace("-400, 0, 400, 0, 400, 32", "-400, 0, 400, 0, 500, 20, 900, 20, 900, 32")
    found = walk(game_setup(written_game(tmp_path, player_gd=script, level_tscn=level), KEYS))
    assert [each[:2] for each in extents(found)] == [("lost-ground", approx(408, abs=12))]


def test_a_lip_that_a_hazard_covers_is_dropped_and_breaks_no_fix(tmp_path):
    hazard = "extends Area2D\nfunc _ready():\n"
    hazard += "\tbody_entered.connect(func(b): if b.name == 'Player': b.queue_free())\n"
    level = with_block(LIPPED, "Area2D", 60, 100, -30, -5, scripted=True)
    setup = game_setup(written_game(tmp_path, level_tscn=level, block_gd=hazard), KEYS)
    found = walk(setup)
    assert (found.findings, "blocked" in [each.kind for each in found.dropped]) == ([], True)
    assert "that no replay showed" in basis_of(found)
    assert walk_again(found, setup).new == []


def test_a_lip_is_reported_although_an_enemy_is_in_the_way_at_first(tmp_path):
    enemy = "extends CharacterBody2D\nvar age := 0.0\nfunc _physics_process(delta):\n\tage += delta\n"
    enemy += "\tposition.y = 0 if fmod(age, 5.0) < 1.9 else -200\n"
    level = with_block(LIPPED, "CharacterBody2D", 70, 90, -30, -2, scripted=True)
    found = walk(game_setup(written_game(tmp_path, level_tscn=level, block_gd=enemy), KEYS))
    assert ("blocked", approx(72, abs=0.2), approx(72, abs=0.2)) in extents(found)


@pytest.mark.parametrize("deed", ["position.y += 5", "queue_free()", "$Outline.disabled = true"])
def test_ground_that_gives_way_under_the_player_raises_no_event(tmp_path, deed):
    block = "extends StaticBody2D\nfunc _physics_process(_delta):\n"
    block += f"\tif $'../Player'.position.x > 200:\n\t\t{deed}\n"
    level = with_block(SHORT, "StaticBody2D", 150, 400, 0, 32, scripted=True)
    setup = game_setup(written_game(tmp_path, level_tscn=level, block_gd=block), KEYS)
    script, runner = (
        script_at(setup, (100, -0.05), Held(frames=4), Held(1, frames=80)),
        setup.controller.runner,
    )
    for run in (*runner.run(setup, [script]), *runner.replay(setup, [script])):
        assert pixels_of(run)[-1, 1] > 32
        assert events_in(run) == []


def test_a_crate_that_stops_the_player_is_no_false_wall(tmp_path):
    level = with_block(SHORT, "CharacterBody2D", 60, 90, -30, scripted=True)
    setup = game_setup(written_game(tmp_path, level_tscn=level, block_gd="extends CharacterBody2D\n"), KEYS)
    [run] = setup.controller.runner.replay(setup, [script_at(setup, (0, -0.05), Held(1, frames=80))])
    assert (pixels_of(run)[-1, 0], events_in(run)) == (approx(52, abs=0.2), [])


def test_a_game_that_ends_most_runs_gives_no_clean_report(tmp_path):
    script = f"{PLAYER_SCRIPT}\tif absf(position.x) > 20 and position.x < 1000 and has_node('../Floor'):\n"
    script += "\t\tif test_move(Transform2D(0, Vector2(0, 40)), Vector2.UP) and not test_move("
    script += "Transform2D(0, Vector2(0, 90)), Vector2.UP):\n\t\t\tqueue_free()\n"
    setup = game_setup(written_game(tmp_path, player_gd=script, level_tscn=SHORT), KEYS)
    with pytest.raises(UserError, match=r"ended \d+ of \d+ runs early"):
        walk(setup)


def test_static_variables_and_an_autoloads_children_start_each_run_afresh(tmp_path):
    script = PLAYER_SCRIPT.replace(
        "const", "static var tired := 0\n@onready var count = Keep.get_node('Count')\nconst"
    ).replace(
        "* SPEED",
        "* (SPEED - 0.01 * (tired + count.steps))\n\ttired += 1\n\tcount.steps += 1",
    )
    keep = '[gd_scene format=3]\n[ext_resource type="Script" path="res://count.gd" id="c"]\n'
    keep += '[node name="Keep" type="Node"]\n'
    keep += '[node name="Count" type="Node" parent="."]\nscript = ExtResource("c")\n'
    project = 'config_version=5\n[autoload]\nKeep="*res://keep.tscn"\n'
    files = {"keep_tscn": keep, "count_gd": "extends Node\nvar steps := 0\n", "project_godot": project}
    setup = game_setup(written_game(tmp_path, player_gd=script, **files), KEYS)
    scripts, runner = [script_at(setup, (0, -0.05), Held(1, frames=20))], setup.controller.runner
    ends = [
        pixels_of(each)[-1, 0] for each in (*runner.replay(setup, scripts), *runner.run(setup, scripts * 9))
    ]
    assert ends == approx([ends[0]] * 10)


def test_a_pointed_body_is_not_judged_by_the_corners_of_its_box(tmp_path):
    level = SHORT.partition('[node name="Shape"')[0].replace("-150, 0, 150, 0,", "-150, 0, 0, 0, 150, -60,")
    level += '[node name="Shape" type="CollisionPolygon2D" parent="Player"]\n'
    level += "polygon = PackedVector2Array(0, 0, -16, -32, 16, -32)\n"
    setup = game_setup(written_game(tmp_path, level_tscn=level), KEYS)
    [run] = setup.controller.runner.run(setup, [script_at(setup, (-30, -0.05), Held(1, frames=60))])
    assert run.frames["depth"].max() * setup.scene.units.pixels_per_metre == approx(16 * 0.37, abs=0.7)
    assert events_in(run) == []


@pytest.mark.parametrize(("rest", "kinds"), [("", []), ("\tvisible = not is_on_wall()\n", ["false-wall"])])
def test_a_wall_flag_that_costs_no_speed_counts_only_if_a_script_reads_it(tmp_path, rest, kinds):
    setup = game_setup(written_game(tmp_path, player_gd=PLAYER_SCRIPT + rest), KEYS)
    [run] = setup.controller.runner.run(setup, [script_at(setup, (0, -0.05), Held(1, frames=30))])
    run.frames["wall_flag"][15] = True
    assert [each.kind for each in events_in(run)] == kinds


def test_a_door_inside_its_trigger_still_stops_the_player(tmp_path):
    level = with_block(SHORT + '[node name="Near" type="Area2D" parent="."]\n', "StaticBody2D", 60, 90, -99)
    level = level.replace(
        '"Block" type="StaticBody2D" parent="."', '"Block" type="StaticBody2D" parent="Near"'
    )
    setup = game_setup(written_game(tmp_path, level_tscn=level.replace('t="Block"', 't="Near/Block"')), KEYS)
    [run] = setup.controller.runner.run(setup, [script_at(setup, (0, -0.05), Held(1, frames=60))])
    assert pixels_of(run)[-1, 0] == approx(52, abs=0.2)


def test_a_gap_that_wedges_round_feet_is_one_fault(tmp_path):
    level = SHORT.replace("RectangleShape2D", "CapsuleShape2D")
    level = level.replace("size = Vector2(16, 32)", "radius = 9.0\nheight = 32.0")
    level = with_block(level, "StaticBody2D", -200, -166, -99, 32)
    found = walk(game_setup(written_game(tmp_path, level_tscn=level), KEYS))
    assert [each[:2] for each in extents(found)] == [("stuck", approx(-157, abs=0.5))]


def test_an_endless_wall_has_no_top_to_walk_on(tmp_path):
    line = '[sub_resource type="WorldBoundaryShape2D" id="line"]\nnormal = Vector2(-1, 0)\n'
    level = SHORT.replace("[sub", f"{line}[sub", 1)
    level += '[node name="Border" type="StaticBody2D" parent="."]\nposition = Vector2(100, 0)\n'
    level += '[node name="Line" type="CollisionShape2D" parent="Border"]\nshape = SubResource("line")\n'
    found = walk(game_setup(written_game(tmp_path, level_tscn=level), KEYS))
    # The floor is 250 px long up to the wall. The body overhangs one end, and keeps off the other.
    assert (found.findings, found.coverage.ground * found.scene.units.pixels_per_metre) == (
        [],
        approx(250, abs=2),
    )
