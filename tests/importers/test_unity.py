"""Unity's colliders, and which of them are ground."""

import math

import pytest
import shapely
from pytest import approx

from probe_studio.importers.importing import import_level
from probe_studio.importers.level import FLATNESS, Options, Plane
from tests.support.levels import OTHER_PEOPLES_LEVELS, Imported, needs_other_peoples_levels
from tests.support.unity_text import (
    box,
    composite,
    instance,
    part,
    polygon,
    prefab,
    ref,
    scene,
    thing,
    turned,
)

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]
HOLE = [(1, 1), (1, 3), (3, 3), (3, 1)]


def one(folder, *components, plane=None, **pose):
    return Imported(scene(folder, thing(10, "It", *components, **pose)), plane=plane)


def assert_round(shape, core, radius):
    """Its corners are at the radius from the core, and no side strays inside by over the flatness."""
    for corner in shape.exterior.coords:
        assert core.distance(shapely.Point(corner)) == approx(radius)
    assert core.distance(shape.exterior) >= radius - FLATNESS


def cube(*size):
    return part("BoxCollider", m_Size=size, m_Center=(0, 0, 0))


def test_a_box_takes_its_offset_and_every_transform_above_it(tmp_path):
    parent = thing(10, "Hill", at=(10, 0, 0), turn=turned(90), scale=(2, 1, 1))
    child = thing(20, "Step", box(2, 4, m_Offset=("1e-00", 0)), at=(3, 0, 5), under=11)
    imported = Imported(scene(tmp_path, child, parent))
    assert imported.shape("Hill/Step").bounds == approx((8, 6, 12, 10))
    assert (imported.level.units.pixels_per_metre, imported.level.plane) == (1, None)


def test_an_edge_is_open_and_a_half_turn_about_y_mirrors_it(tmp_path):
    edge = part("EdgeCollider2D", m_Points=[(0, 0), (2, 1), (3, 0)])
    line = one(tmp_path, edge, turn=turned(180, "y")).shape("It")
    assert line.equals(shapely.LineString([(0, 0), (-2, 1), (-3, 0)]))


def test_a_polygon_keeps_its_hole(tmp_path):
    imported = one(tmp_path, polygon(SQUARE, HOLE))
    assert sum(imported.shape(name).area for name in imported.by_name) == approx(12)
    assert imported.ground_below((2, 2)) == approx((2, 1))


def test_a_circle_stays_round_at_its_larger_scale(tmp_path):
    circle = part("CircleCollider2D", m_Radius=2, m_Offset=(1, 1))
    assert_round(one(tmp_path, circle, scale=(-3, 2, 9)).shape("It"), shapely.Point(-3, 2), 6)


@pytest.mark.parametrize(
    ("direction", "size", "core", "radius"),
    [
        (0, (1, 6), [(0, -2), (0, 2)], 1),
        (1, (3, 1), [(-2.5, 0), (2.5, 0)], 0.5),
        (0, (2, 1), [(0, 0)] * 2, 2),
    ],
)
def test_a_capsule_has_round_caps_within_its_scaled_size(tmp_path, direction, size, core, radius):
    capsule = part("CapsuleCollider2D", m_Size=size, m_Direction=direction)
    assert_round(one(tmp_path, capsule, scale=(2, 1, 1)).shape("It"), shapely.LineString(core), radius)


def test_an_edge_radius_grows_outwards_and_is_not_scaled(tmp_path):
    rounded = one(tmp_path, box(m_EdgeRadius=0.5), scale=(3, 1, 1)).shape("It")
    assert_round(rounded, shapely.box(-3, -1, 3, 1), 0.5)
    edge = part("EdgeCollider2D", m_Points=[(0, 0), (4, 3)], m_EdgeRadius=0.25)
    assert_round(one(tmp_path, edge).shape("It"), shapely.LineString([(0, 0), (4, 3)]), 0.25)


def test_a_composite_stands_for_its_members_and_is_not_scaled_again(tmp_path):
    body = part("Rigidbody2D", m_BodyType=1)
    tiles = part("TilemapCollider2D", m_UsedByComposite=1)
    whole = thing(10, "All", body, tiles, composite(SQUARE), at=(1, 0, 0), turn=turned(90), scale=(2, 2, 1))
    member = thing(20, "Member", box(m_CompositeOperation=1), under=11)
    imported = Imported(scene(tmp_path, whole, member), static_only=True)
    assert list(imported.by_name) == ["All"]
    assert imported.shape("All").bounds == approx((-3, 0, 1, 4))
    assert not imported.level.unread


def test_a_composite_of_outlines_is_hollow_and_may_have_an_edge_radius(tmp_path):
    assert one(tmp_path, composite(SQUARE, m_GeometryType=0)).shape("It").length == 16
    thick = one(tmp_path, composite(SQUARE, m_GeometryType=0, m_EdgeRadius=0.5))
    assert thick.ground_below((2, 2)) == approx((2, 0.5))
    assert thick.ground_below((2, 9)) == approx((2, 4.5))


@pytest.mark.parametrize("others", [[], [composite()]])
def test_a_member_counts_when_no_composite_has_an_outline_for_it(tmp_path, others):
    assert one(tmp_path, box(m_UsedByComposite=1), *others).shape("It").area == 4


@pytest.mark.parametrize(
    ("used", "settings", "one_way"),
    [(1, {}, True), (0, {}, False), (1, {"m_UseOneWay": 0}, False), (1, {"m_Enabled": 0}, False)],
)
def test_one_way_needs_both_the_collider_and_the_effector(tmp_path, used, settings, one_way):
    effector = part("PlatformEffector2D", **{"m_UseOneWay": 1} | settings)
    assert one(tmp_path, box(m_UsedByEffector=used), effector).by_name["It"].one_way is one_way


def test_a_one_way_collider_is_read_only_if_it_faces_up(tmp_path):
    def on_its_side(offset):
        effector = part("PlatformEffector2D", m_UseOneWay=1, m_RotationalOffset=offset)
        return one(tmp_path, box(m_UsedByEffector=1), effector, turn=turned(90))

    assert on_its_side(0).level.unread == {"a one-way collider that faces sideways or down": ["It"]}
    assert on_its_side(-90).by_name["It"].one_way


def test_what_is_not_ground_or_cannot_be_read_is_named(tmp_path):
    confiner = part("MonoBehaviour", m_BoundingShape2D=ref(82))
    path = scene(
        tmp_path,
        thing(10, "Coin", box(m_IsTrigger=1)),
        thing(20, "Off", box(m_Enabled=0)),
        thing(30, "Hidden", m_IsActive=0),
        thing(40, "Child", box(), under=31),
        thing(50, "Ghost", box(), part("Rigidbody2D", m_Simulated=0)),
        thing(60, "Tiles", part("TilemapCollider2D")),
        thing(70, "Rock", part("MeshCollider")),
        thing(80, "Room", polygon(SQUARE), confiner),
    )
    imported = Imported(path)
    assert not imported.colliders
    assert imported.level.left_out == {
        "a trigger": ["Coin"],
        "disabled": ["Off"],
        "inactive": ["Hidden/Child"],
        "its body is not simulated": ["Ghost"],
        "it bounds the camera": ["Room"],
    }
    assert {why.split(";")[0]: names for why, names in imported.level.unread.items()} == {
        "a tilemap collider with no Tilemap, or no Grid above it": ["Tiles"],
        "a mesh collider": ["Rock"],
    }


@pytest.mark.parametrize(("name", "tag"), [("Bob", "Player"), ("PlayerController (1)", "Untagged")])
def test_the_player_is_the_start_and_is_ground_only_on_request(tmp_path, name, tag):
    player = thing(10, name, box(m_Offset=(0, 1)), at=(3, 4, 0), m_TagString=tag)
    path = scene(tmp_path, player, thing(20, "Feet", box(), under=11), thing(30, "Player Platform", box()))
    assert list(Imported(path).by_name) == ["Player Platform"]
    assert Imported(path).level.start == (3, 4)
    assert list(Imported(path, layers=["Player"]).by_name) == [name, f"{name}/Feet"]


def test_a_spawn_point_is_the_start_when_there_is_no_player(tmp_path):
    assert Imported(scene(tmp_path, thing(10, "SpawnPoint", at=(2, 3, 0)))).level.start == (2, 3)


def test_layers_are_chosen_by_the_project_s_names_or_by_number(tmp_path):
    path = scene(tmp_path, thing(10, "A", box(), m_Layer=3), thing(20, "B", box(), m_Layer=9))
    (tmp_path / "ProjectSettings").mkdir()
    names = "TagManager:\n  layers:\n  - Default\n  - \n  -\n  - Ground\n  m_SortingLayers:\n  - name: X\n"
    (tmp_path / "ProjectSettings" / "TagManager.asset").write_text(names)
    assert list(Imported(path).level.offers) == ["Ground", "Layer 9"]
    assert list(Imported(path, layers=["Ground"]).by_name) == ["A"]
    assert list(Imported(path, layers=["9"]).by_name) == ["B"]


def test_static_only_leaves_out_what_a_moving_body_carries(tmp_path):
    path = scene(
        tmp_path,
        thing(10, "Lift", part("Rigidbody2D", m_BodyType=1)),
        thing(20, "Deck", box(), under=11),
        thing(30, "Wall", box(), part("Rigidbody2D", m_BodyType=2)),
        thing(40, "Crate", cube(1, 1, 1), part("Rigidbody")),
    )
    assert len(Imported(path).colliders) == 3
    assert Imported(path, static_only=True).level.left_out == {"a moving body": ["Lift/Deck", "Crate"]}


@pytest.mark.parametrize(
    ("body", "kept"),
    [({"m_BodyType": 0, "m_Constraints": 7}, True), ({"m_BodyType": 0, "m_Constraints": 3}, False)],
)
def test_a_body_that_is_wholly_frozen_is_static(tmp_path, body, kept):
    path = scene(tmp_path, thing(10, "It", box(), part("Rigidbody2D", **body)))
    assert bool(Imported(path, static_only=True).colliders) is kept


@pytest.mark.parametrize(
    ("size", "tiling", "others", "bounds"),
    [
        (1, {}, [], (-5, -0.5, 5, 0.5)),
        (10, {}, [], (-5, -0.5, 5, 0.5)),
        (1, {"drawMode": 0}, [], (-0.5, -0.5, 0.5, 0.5)),
        (0.8, {"border": (0.25, 0, 0.25, 0)}, [], (-4.9, -0.5, 4.9, 0.5)),
        (1, {}, [part("SpriteRenderer", m_DrawMode=2, m_Size=(6, 2))], (-3, -1, 3, 1)),
    ],
)
def test_an_auto_tiling_box_follows_its_renderer(tmp_path, size, tiling, others, bounds):
    usual = {
        "border": (0, 0, 0, 0),
        "pivot": (0.5, 0.5),
        "oldSize": (1, 1),
        "newSize": (10, 1),
        "drawMode": 2,
    }
    tiled = box(size, 1, m_AutoTiling=1, m_SpriteTilingProperty=usual | tiling)
    assert one(tmp_path, tiled, *others).shape("It").bounds == approx(bounds)


def test_colliders_under_a_script_that_runs_in_the_editor_are_named(tmp_path):
    script = prefab(tmp_path, 7, suffix="cs")
    holder = thing(10, "Row", part("MonoBehaviour", m_Script={"fileID": 1, "guid": f"{7:032}"}))
    path = scene(tmp_path, holder, thing(20, "Ledge", box(), under=11), thing(30, "Floor", box()))
    script.write_text("// [ExecuteAlways]\nclass Row {}")
    assert not Imported(path).level.assumed
    script.write_text("[SelectionBase, ExecuteAlways]\nclass Row {}")
    assert Imported(path).level.assumed[0].endswith("saved: Row/Ledge.")


def test_a_cut_at_z_shows_x_and_a_cut_at_x_shows_z(tmp_path):
    at_z = one(tmp_path, cube(2, 4, 6), at=(10, 20, 30), plane=Plane("z", 33))
    assert (at_z.shape("It").bounds, at_z.level.plane_range) == ((9, 18, 11, 22), (27, 33))
    at_x = one(tmp_path, cube(2, 4, 6), at=(10, 20, 30), plane=Plane("x"))
    assert (at_x.shape("It").bounds, at_x.level.plane) == ((27, 18, 33, 22), Plane("x", 10))
    missed = one(tmp_path, cube(2, 4, 6), plane=Plane("z", 4))
    assert missed.level.left_out == {"the plane does not cut it": ["It"]}


def test_a_turned_box_is_cut_across_its_corner_and_a_flat_one_gives_a_line(tmp_path):
    cut = one(tmp_path, cube(2, 2, 2), turn=turned(45, "y"), plane=Plane("z", 1)).shape("It")
    assert cut.bounds == approx((1 - math.sqrt(2), -1, math.sqrt(2) - 1, 1))
    assert one(tmp_path, cube(4, 0, 4)).shape("It").equals(shapely.LineString([(-2, 0), (2, 0)]))


def test_a_sphere_and_an_upright_capsule_are_narrower_off_their_middles(tmp_path):
    sphere = part("SphereCollider", m_Radius=1, m_Center=(0, 0, 0))
    cut = one(tmp_path, sphere, scale=(1, 1, 5), plane=Plane("z", 3)).shape("It")
    assert_round(cut, shapely.Point(0, 0), 4)
    capsule = part("CapsuleCollider", m_Radius=5, m_Height=14, m_Direction=1, m_Center=(0, 0, 0))
    cut = one(tmp_path, capsule, plane=Plane("x", 3)).shape("It")
    assert_round(cut, shapely.LineString([(0, -2), (0, 2)]), 4)


def test_a_leaning_capsule_is_cut_in_an_ellipse(tmp_path):
    capsule = part("CapsuleCollider", m_Radius=1, m_Height=20, m_Direction=2, m_Center=(0, 0, 0))
    cut = one(tmp_path, capsule, turn=turned(60, "y"), plane=Plane("z", 0)).shape("It")
    assert all((x / 2) ** 2 + y**2 == approx(1) for x, y in cut.exterior.coords)
    assert cut.area == approx(2 * math.pi, abs=cut.length * FLATNESS)


def test_the_default_plane_meets_the_most_colliders_or_passes_through_the_player(tmp_path):
    row = [thing(10 * n, f"Step {n}", cube(2, 1, 2), at=(7, n, 3 * n)) for n in (1, 2, 3)]
    assert Imported(scene(tmp_path, *row)).level.plane == Plane("x", 7)
    level = Imported(scene(tmp_path, *row, thing(90, "Player", at=(7.5, 5, 3)))).level
    assert (level.plane, level.start) == (Plane("x", 7.5), (3, 5))
    far = Imported(scene(tmp_path, *row, thing(90, "Player", at=(20, 5, 30)))).level
    assert far.assumed[-1] == "That is 13 off the plane. For the ground under it, cut at x = 20."


@needs_other_peoples_levels
@pytest.mark.parametrize(
    ("name", "unread"),
    [("SampleScene", 0), ("Slopes", 0), ("One Way Platforms", 3), ("TestingRoom", 0), ("Demo", 16)],
)
def test_other_peoples_scenes_give_ground_without_their_players(name, unread):
    imported = Imported(next((OTHER_PEOPLES_LEVELS / "unity").rglob(f"{name}.unity")))
    assert imported.colliders
    assert sum(map(len, imported.level.unread.values())) == unread
    assert len(imported.level.left_out["the player's own collider"]) == 1


def test_a_collider_has_its_effectors_arcs(tmp_path):
    def arcs(turn=0, **settings):
        effector = part("PlatformEffector2D", **settings)
        it = one(tmp_path, box(m_UsedByEffector=1), effector, turn=turned(turn)).by_name["It"]
        return it.effector_angle, it.surface_arc, it.side_arc

    assert arcs(m_UseOneWay=0, m_SurfaceArc=40, m_UseSideFriction=0, m_SideArc=5) == (0, 180, 5)
    assert arcs(30, m_RotationalOffset=-10, m_SurfaceArc=40, m_UseSideFriction=1) == (20, 40, 0)


def test_colliders_keep_their_layers_through_another_import(tmp_path):
    def imported(before, *layers):
        things = (thing(10 * n + 10, f"It{n}", box(), m_Layer=each) for n, each in enumerate(layers))
        return import_level(scene(tmp_path, *things), Options(), before).scene

    (tmp_path / "ProjectSettings").mkdir()
    (tmp_path / "ProjectSettings" / "TagManager.asset").write_text(
        "  layers:\n  - \n  - \n  - \n  - Ground\n"
    )
    first = imported(None, 0, 3, 4, 9)
    assert [each.layer for each in first.colliders] == ["Default", "Ground", "Water", "Layer 9"]
    assert [each.layer for each in imported(first, 3, 0).colliders] == ["Ground", "Default"]


@pytest.mark.parametrize("suffix", ["tmx", "ldtk"])
def test_a_level_that_an_add_on_imports_is_named(tmp_path, suffix):
    prefab(tmp_path, 7, suffix=suffix)
    (why,) = Imported(scene(tmp_path, instance(10, 7))).level.unread
    assert f"from P7.{suffix}; import that file" in why
