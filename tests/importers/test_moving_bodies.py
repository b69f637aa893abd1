"""Which bodies of a level may move, as its files tell."""

from dataclasses import replace

import pytest
from pytest import approx

from probe_studio.audit.basis import run_basis
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.scene.motion import Motion
from tests.support.games import LEVEL, written_game
from tests.support.playing import setup_of
from tests.support.unity_text import box, part, prefab, scene, thing

DECK = """[node name="Rig" type="{rig}" parent="."]
position = Vector2(100, -64)
{on_rig}
[node name="Deck" type="{deck}" parent="Rig"]
unique_name_in_owner = true
rotation = 0.5
{on_deck}
[node name="Outline" type="CollisionPolygon2D" parent="Rig/Deck"]
polygon = PackedVector2Array(-32, 0, 32, 0, 32, 8, -32, 8)
"""
SCRIPTED = 'script = ExtResource("m")'
ANIMATION = """[sub_resource type="Animation" id="a"]
tracks/0/type = "value"
tracks/0/path = NodePath("{}")
[sub_resource type="AnimationLibrary" id="l"]
_data = {{&"go": SubResource("a")}}
"""
ANIMATOR = '[node name="Animator" type="AnimationPlayer" parent="Rig"]\n'


def imported(folder, code="", resources="", more="", **deck):
    deck = {"rig": "Node2D", "deck": "StaticBody2D", "on_rig": "", "on_deck": ""} | deck
    level = LEVEL.replace(
        "[sub", f'[ext_resource type="Script" path="res://m.gd" id="m"]\n{resources}[sub', 1
    )
    path = written_game(
        folder, level_tscn=level + DECK.format(**deck) + more, m_gd=f"extends Node2D\n{code}\n"
    )
    return import_level(path, Options()).scene


def movable(level):
    return [each.may_move.path for each in level.colliders if each.may_move]


def test_a_body_that_is_made_to_move_keeps_its_pose_and_is_named_as_taken_for_still(tmp_path):
    level = imported(tmp_path, deck="AnimatableBody2D")
    [body] = [each.may_move for each in level.colliders if each.may_move]
    assert (body.path, body.origin, body.carries) == ("Rig/Deck", approx((100 / 16, 4)), True)
    assert body.degrees == approx(-28.648, abs=1e-3)
    assert (
        "Taken as still, though the game may move such a body: Rig/Deck." in run_basis(setup_of(level)).text
    )


@pytest.mark.parametrize(
    ("on", "code", "moves"),
    [
        ("on_deck", "func _process(d):\n\tposition.x += d", True),
        ("on_deck", "func _process(d):\n\trotate(d)", True),
        ("on_deck", 'func _ready():\n\tcreate_tween().tween_property(self, "position:y", 9, 1)', True),
        ("on_deck", "func _process(d):\n\tget_parent().global_position.y -= d", True),
        ("on_rig", "@onready var deck := $Deck as Node2D\nfunc _process(d):\n\tdeck.position.x += d", True),
        (
            "on_rig",
            "var deck\nfunc _ready():\n\tdeck = %Deck\nfunc go():\n\tdeck.set_position(Vector2())",
            True,
        ),
        ("on_rig", "@export var target: Node2D\nfunc go():\n\ttarget.rotation = 1", True),
        ("on_deck", "func _ready():\n\tposition.x = 5", False),
        ("on_deck", "func _process(d):\n\t$Sprite.position.x += d  # position.x += d", False),
        ("on_deck", 'func _ready():\n\tcreate_tween().tween_property(self, "modulate:a", 0, 1)', False),
        ("on_deck", "func go():\n\tvar position = Vector2()\n\tposition.x = 3", False),
        ("on_rig", "func caught(body):\n\tbody.position = position", False),
    ],
)
def test_a_script_that_moves_a_static_body(tmp_path, on, code, moves):
    level = imported(tmp_path, code, **{on: f'{SCRIPTED}\ntarget = NodePath("Deck")'})
    assert movable(level) == ["Rig/Deck"] * moves
    assert not any(each.may_move.carries for each in level.colliders if each.may_move)


def test_a_base_class_or_a_setter_that_moves_it(tmp_path):
    level = imported(tmp_path, "var lift = 0:\n\tset(to): position.y = to", on_deck=SCRIPTED)
    assert movable(level) == ["Rig/Deck"]
    (tmp_path / "m.gd").write_text("extends Mover\n")
    (tmp_path / "mover.gd").write_text("class_name Mover extends Node2D\nfunc _process(d): position.x += d\n")
    assert movable(import_level(tmp_path / "level.tscn", Options()).scene) == ["Rig/Deck"]


@pytest.mark.parametrize(
    "libraries", ['libraries = {&"": SubResource("l")}', 'libraries/ = SubResource("l")']
)
@pytest.mark.parametrize(
    ("track", "moves"), [("Deck:position:x", True), (".:rotation", True), ("Deck:modulate", False)]
)
def test_an_animation_that_moves_it(tmp_path, libraries, track, moves):
    level = imported(tmp_path, resources=ANIMATION.format(track), more=f"{ANIMATOR}{libraries}\n")
    assert movable(level) == ["Rig/Deck"] * moves


def test_a_path_or_a_remote_transform_that_moves_it(tmp_path):
    remote = '[node name="Lead" type="RemoteTransform2D" parent="."]\nremote_path = NodePath("../Rig/Deck")\n'
    assert movable(imported(tmp_path / "a", rig="PathFollow2D")) == ["Rig/Deck"]
    assert movable(imported(tmp_path / "b", more=remote)) == ["Rig/Deck"]


def test_unitys_kinematic_scripted_and_animated_bodies(tmp_path):
    def uses(number):
        return {"fileID": 11500000, "guid": f"{number:032}"}

    for number, suffix, text in (
        (1, "cs", "class A : MonoBehaviour { void Update() { transform.position += Vector3.up; } }"),
        (2, "cs", "class B : MonoBehaviour { void Hit(Collider2D o) { o.transform.position = home; } }"),
        (3, "controller", f"m_Motion: {{fileID: 7400000, guid: {4:032}, type: 2}}"),
        (4, "anim", "  m_RotationCurves: []\n  m_PositionCurves:\n  - curve:\n"),
        (5, "controller", f"m_Motion: {{fileID: 7400000, guid: {6:032}, type: 2}}"),
        (6, "anim", "  m_RotationCurves: []\n  m_PositionCurves: []\n  m_PPtrCurves:\n  - curve:\n"),
    ):
        prefab(tmp_path, number, suffix=suffix).write_text(text)
    parts = {
        "Kinematic": part("Rigidbody2D", m_BodyType=1),
        "Static": part("Rigidbody2D", m_BodyType=2),
        "Scripted": part("MonoBehaviour", m_Script=uses(1)),
        "Trap": part("MonoBehaviour", m_Script=uses(2)),
        "Animated": part("Animator", m_Controller=uses(3)),
        "Blinking": part("Animator", m_Controller=uses(5)),
    }
    things = [
        thing(10 * at, name, box(2, 1), each, at=(3 * at, 1, 0))
        for at, (name, each) in enumerate(parts.items(), 1)
    ]
    level = import_level(scene(tmp_path, *things), Options()).scene
    assert {each.name: each.may_move.origin for each in level.colliders if each.may_move} == {
        "Kinematic": (3, 1),
        "Scripted": (9, 1),
        "Animated": (15, 1),
    }


def test_a_motion_that_the_user_gave_outlasts_an_import_at_another_scale(tmp_path):
    first, motion = imported(tmp_path, deck="AnimatableBody2D"), Motion([(0, 0, 0, 0), (1, 4, 0, 90)], (2, 2))
    given = tuple(replace(each, motion=each.may_move and motion) for each in first.colliders)
    again = import_level(
        tmp_path / "level.tscn", Options(pixels_per_metre=32), replace(first, colliders=given)
    )
    [deck] = [each for each in again.scene.colliders if each.may_move]
    assert deck.motion == Motion([(0, 0, 0, 0), (1, 2, 0, 90)], (1, 1))
    assert deck.may_move.origin == (100 / 32, 2)
