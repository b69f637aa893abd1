"""The player that comes with a Unity level, and what it collides with."""

import struct

import pytest
from pytest import approx

from probe_studio.common.errors import SceneError
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from tests.support.levels import Imported
from tests.support.unity_text import asset, box, part, polygon, prefab, scene, settings, thing

FLOOR = thing(10, "Floor", box(20, 1))
DYNAMIC = part("Rigidbody2D", m_BodyType=0, m_GravityScale=3, m_Constraints=4)


def level_with(folder, *components, floor=FLOOR, **pose):
    return Imported(scene(folder, floor, thing(90, "Player", *components, at=(3, 4, 0), **pose))).level


def values(level):
    return {name: fact.value for name, fact in level.character.settings.items()}


def circle(radius, y=0):
    return part("CircleCollider2D", m_Radius=radius, m_Offset=(0, y))


@pytest.mark.parametrize(
    ("colliders", "shape", "size", "offset", "is_exact"),
    [
        ([box(0.5, 1, m_Offset=(0.1, 0.5)), box(m_IsTrigger=1)], "box", (1, 2), (-0.2, 1), True),
        ([box(0.5, 1, m_EdgeRadius=0.1)], "box", (1.2, 2.2), (0, 0), False),
        ([circle(0.3, 1)], "capsule", (1.2, 1.2), (0, 2), True),
        ([part("CapsuleCollider2D", m_Size=(0.5, 1))], "capsule", (1, 2), (0, 0), True),
        ([part("CapsuleCollider2D", m_Size=(1, 0.5), m_Direction=1)], "box", (2, 1), (0, 0), False),
        ([box(0.5, 1, m_Offset=(0, 0.5)), circle(0.25)], "capsule", (1, 2.5), (0, 0.75), False),
        ([polygon([(-0.25, 0), (0.25, 0), (0, 1)])], "box", (1, 2), (0, 1), False),
        (
            [part("CharacterController", m_Radius=0.25, m_Height=1, m_Center=(0, 0.5, 0))],
            "capsule",
            (1, 2),
            (0, 1),
            True,
        ),
    ],
)
def test_the_body_is_the_player_s_collider_or_the_nearest_shape(
    tmp_path, colliders, shape, size, offset, is_exact
):
    level = level_with(tmp_path, *colliders, scale=(-2, 2, 1))
    assert (level.character.shape.value, level.start) == (shape, (3, 4))
    assert (*level.character.size.value, *level.character.offset.value) == approx((*size, *offset))
    assert any("nearest" in sentence for sentence in level.assumed) is not is_exact


TICKS = {"m_Count": 1411200, "m_Rate": {"m_Denominator": 1, "m_Numerator": 141120000}}


@pytest.mark.parametrize("step", [0.01, TICKS])
def test_a_dynamic_body_brings_its_controller_and_the_project_s_settings(tmp_path, step):
    settings(tmp_path, "Physics2DSettings", m_Gravity=(0, -20), m_QueriesStartInColliders=0)
    settings(tmp_path, "TimeManager", **{"Fixed Timestep": step})
    level = level_with(
        tmp_path, box(), DYNAMIC, part("MonoBehaviour", _moveSpeed=7, jumpForce=14, dashSpeed=20)
    )
    assert values(level) == {"gravity": 60, "frame_rate": 100, "friction": 0.4, "speed": 7, "jump_speed": 14}
    assert (level.character.controller.value, level.character.casts.value) == ("rigidbody", "3d")
    assert "TimeManager.asset" in level.character.settings["frame_rate"].source


def test_unity_s_defaults_have_no_source_and_a_kinematic_body_has_no_controller(tmp_path):
    character = level_with(tmp_path, box(), DYNAMIC).character
    assert (character.casts, character.settings["frame_rate"]) == (("2d", ""), (50, ""))
    assert character.settings["gravity"].value == approx(29.43)
    assert level_with(tmp_path, box(), part("Rigidbody2D", m_BodyType=1)).character.controller is None


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ({}, {"runSpeed": 40, "m_JumpForce": 400}),
        ({"m_Mass": 2}, {"walkSpeed": 3, "runSpeed": 6, "jumpForce": 9}),
    ],
)
def test_what_is_doubtful_keeps_its_default_and_is_named(tmp_path, body, fields):
    level = level_with(
        tmp_path, box(), part("Rigidbody2D", m_GravityScale=0, **body), part("MonoBehaviour", **fields)
    )
    assert values(level).keys() == {"frame_rate", "friction"}
    assert all(name in " ".join(level.assumed) for name in fields)


@pytest.mark.parametrize(
    ("combine", "friction"), [({}, 0.3), ({"m_FrictionCombine": 3}, 0.1), ({"m_FrictionCombine": 4}, 0.9)]
)
def test_friction_is_combined_with_the_ground_s(tmp_path, combine, friction):
    own = asset(tmp_path, 1, "physicsMaterial2D", friction=0.1, **combine)
    floor = thing(10, "Floor", box(m_Material=asset(tmp_path, 2, "physicsMaterial2D", friction=0.9)))
    level = level_with(tmp_path, box(), part("Rigidbody2D", m_Material=own), floor=floor)
    assert values(level)["friction"] == approx(friction)


def bits(layer):
    return {"m_Bits": 1 << layer}


@pytest.mark.parametrize(
    ("player", "slime", "ground"),
    [
        ({}, {}, ["Floor"]),
        ({"m_IncludeLayers": bits(8)}, {}, ["Floor", "Slime"]),
        ({"m_ExcludeLayers": bits(0)}, {"m_IncludeLayers": bits(7)}, ["Slime"]),
        ({"m_IncludeLayers": bits(8)}, {"m_ExcludeLayers": bits(7)}, ["Floor"]),
        (
            {"m_IncludeLayers": bits(8), "m_LayerOverridePriority": 1},
            {"m_ExcludeLayers": bits(7)},
            ["Floor", "Slime"],
        ),
    ],
)
def test_only_what_the_player_collides_with_is_ground_unless_layers_are_chosen(
    tmp_path, player, slime, ground
):
    rows = [(2**32 - 1) ^ {7: 1 << 8, 8: 1 << 7}.get(layer, 0) for layer in range(32)]
    settings(tmp_path, "Physics2DSettings", m_LayerCollisionMatrix=struct.pack("<32I", *rows).hex())
    others = (
        thing(20, "Slime", box(**slime), m_Layer=8),
        thing(90, "Player", box(**player), DYNAMIC, m_Layer=7),
    )
    path = scene(tmp_path, FLOOR, *others)
    assert list(Imported(path).by_name) == ground
    assert list(Imported(path, layers=["8"]).by_name) == ["Slime"]


def test_a_level_with_no_player_is_offered_one_and_takes_the_one_that_is_chosen(tmp_path):
    path = scene(tmp_path, FLOOR, thing(20, "SpawnPoint", at=(2, 1, 0)))
    crate = prefab(tmp_path, 1, thing(10, "Crate", box(1, 1), DYNAMIC))
    knight = prefab(
        tmp_path, 2, thing(10, "Knight", box(0.5, 1.5), DYNAMIC, at=(9, 9, 0), m_TagString="Player")
    )
    level = import_level(path, Options()).level
    assert (level.players, level.character) == ([knight], None)
    made, level = import_level(path, Options(player=knight))
    assert (made.capsule.size, made.controller, level.start) == ((0.5, 1.5), "rigidbody", (2, 1))
    assert import_level(path, Options(player=crate)).scene.capsule.size == (1, 1)
    with pytest.raises(SceneError, match=r"P3\.prefab: it has no player"):
        import_level(path, Options(player=prefab(tmp_path, 3, thing(10, "Empty"))))


def test_a_comment_above_the_header_and_spaces_after_a_field_change_nothing(tmp_path):
    script = part("MonoBehaviour", moveSpeed="7.5  ")
    path = scene(tmp_path, FLOOR, thing(90, "Player", box(1, 1), DYNAMIC, script, at=(3, 4, 0)))
    path.write_text("# All rights reserved.\n" + path.read_text())
    assert values(Imported(path).level)["speed"] == 7.5


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ('body.velocity = new Vector2(Input.GetAxis("Horizontal"), 0);', "Otter"),
        ("body.AddForce(move.ReadValue<Vector2>());", "Otter"),
        ('motor.way = Input.GetAxis("Horizontal"); | body.linearVelocityX = way;', "Otter"),
        ("body.velocity = Vector2.left;", None),
        ("if (Input.GetKey(KeyCode.E)) Open();", None),
    ],
)
def test_an_unmarked_body_is_the_player_if_keys_steer_it(tmp_path, code, name):
    scripts = []
    for guid, line in enumerate(code.split("|"), 5):
        prefab(tmp_path, guid, suffix="cs").write_text(
            f"class P{guid} : MonoBehaviour {{ void Update() {{ {line} }} }}"
        )
        scripts.append(part("MonoBehaviour", m_Script={"fileID": 1, "guid": f"{guid:032}"}))
    things = thing(20, "Crate", box(), DYNAMIC), thing(30, "Otter", DYNAMIC, *scripts), thing(50, "Player")
    imported = Imported(scene(tmp_path, FLOOR, *things, thing(40, "Shape", box(), under=31)))
    assert (imported.level.character and imported.level.character.name) == name
    assert ("Otter/Shape" in imported.by_name) == (name is None)


@pytest.mark.parametrize(("bounciness", "reacts"), [(0.2, False), (0.9, True)])
def test_a_springy_floor_is_marked(tmp_path, bounciness, reacts):
    floor = thing(10, "Floor", box(m_Material=asset(tmp_path, 3, bounciness=bounciness)))
    assert [each.reacts for each in Imported(scene(tmp_path, floor)).colliders] == [reacts]


def test_what_the_rigid_body_does_not_follow_is_a_warning(tmp_path):
    def warnings(own, floor):
        level = level_with(tmp_path, box(**own), DYNAMIC, floor=thing(10, "Floor", box(**floor)))
        return " ".join(level.character.warnings)

    springy = {"m_Material": asset(tmp_path, 3, bounciness=0.9)}
    assert "bounc" not in warnings({}, {})
    assert "Contact Offset" not in warnings({}, {})
    assert "Player has a bounciness of 0.9" in warnings(springy, {})
    assert "nothing bounces: Floor (0.9)" in warnings({}, springy)
    settings(tmp_path, "Physics2DSettings", m_DefaultContactOffset=0.04)
    assert "Contact Offset is 0.04" in warnings({}, {})


@pytest.mark.parametrize(
    ("arc", "points", "warns"),
    [
        (40, [(0, 0), (3, 0), (3, 3)], True),
        (100, [(0, 0), (3, 0), (3, 3)], False),
        (40, [(0, 0), (3, 0), (3, -3)], False),
    ],
)
def test_a_slope_outside_its_surface_arc_is_a_warning(tmp_path, arc, points, warns):
    kind, fields = polygon(points)
    ramp = thing(
        10, "Ramp", (kind, fields | {"m_UsedByEffector": 1}), part("PlatformEffector2D", m_SurfaceArc=arc)
    )
    level = level_with(tmp_path, box(), DYNAMIC, floor=ramp)
    assert ("Surface Arc: Ramp." in " ".join(level.character.warnings)) == warns
