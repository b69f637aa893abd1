"""Models that mark their own collision."""

import itertools
import math

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio.importers.level import FLATNESS, Level, Plane
from probe_studio.importers.mesh.convex import cut_hull
from tests.importers.test_mesh import box, gltf
from tests.support.levels import Imported

BUSH = {"name": "Bush", "mesh": 0}
SLAB = {"type": "box", "box": {"size": [10, 1, 10]}}
OMI = {"OMI_physics_body": {"collider": {"shape": 0}}}


def imported(folder, nodes, extensions=None, at=0.0, **options):
    return Imported(gltf(folder, nodes, extensions=extensions or {}), plane=Plane("z", at), **options)


@pytest.mark.parametrize(
    ("own", "lists"),
    [
        (OMI, {"OMI_physics_shape": {"shapes": [SLAB]}}),
        ({"OMI_physics_shape": {"shape": 0}}, {"OMI_physics_shape": {"shapes": [SLAB]}}),
        (
            {"OMI_collider": {"collider": 0}},
            {"OMI_collider": {"colliders": [{"type": "box", "size": [10, 1, 10]}]}},
        ),
        (
            {"KHR_physics_rigid_bodies": {"collider": {"geometry": {"shape": 0}}}},
            {"KHR_implicit_shapes": {"shapes": [SLAB]}},
        ),
    ],
)
def test_a_collision_shape_is_the_only_ground(tmp_path, own, lists):
    nodes = [{"name": "Floor", "mesh": 0, "translation": [1, 2, 0], "extensions": own}, BUSH]
    found = imported(tmp_path, nodes, lists)
    assert list(found.by_name) == ["Floor"]
    assert found.shape("Floor").equals(shapely.box(-4, 1.5, 6, 2.5))
    assert found.level.left_out == {"it is not marked as collision": ["Bush"]}
    assert list(imported(tmp_path, nodes, lists, layers=["Bush"]).by_name) == ["Bush"]


@pytest.mark.parametrize(
    ("kind", "sizes", "area"),
    [
        ("sphere", {"radius": 1}, math.pi * 0.8**2),
        ("capsule", {"radius": 1, "height": 5}, math.pi * 0.8**2 + 1.6 * 3),
        ("capsule", {"radiusTop": 1, "radiusBottom": 1, "height": 5}, math.pi * 0.8**2 + 1.6 * 5),
        ("cylinder", {"radius": 1, "height": 5}, 1.6 * 5),
    ],
)
def test_round_shapes_are_narrower_off_their_middles(tmp_path, kind, sizes, area):
    lists = {"OMI_physics_shape": {"shapes": [{"type": kind, kind: sizes}]}}
    cut = imported(tmp_path, [{"name": "It", "extensions": OMI}], lists, 0.6).shape("It")
    assert cut.area == approx(area, abs=cut.length * FLATNESS)


def test_triggers_moving_bodies_and_unknown_shapes_are_named(tmp_path):
    nodes = [
        {"name": "Goal", "mesh": 0, "extensions": {"OMI_physics_body": {"trigger": {"shape": 0}}}},
        {
            "name": "Lift",
            "children": [2],
            "extensions": {"OMI_physics_body": {"motion": {"type": "kinematic"}}},
        },
        {"name": "Deck", "extensions": OMI},
        {"name": "Odd", "extensions": {"OMI_physics_body": {"collider": {"shape": 1}}}},
    ]
    lists = {"OMI_physics_shape": {"shapes": [SLAB, {"type": "torus"}]}}
    level = imported(tmp_path, nodes, lists, static_only=True).level
    assert level.left_out == {"a trigger": ["Goal"], "it moves": ["Deck"]}
    assert list(level.unread.values()) == [["Odd"]]


@pytest.mark.parametrize(
    "own", [OMI, {"KHR_physics_rigid_bodies": {"collider": {"geometry": {"node": 1, "convexHull": True}}}}]
)
def test_a_mesh_can_be_another_node_s_shape(tmp_path, own):
    lists = {"OMI_physics_shape": {"shapes": [{"type": "trimesh", "trimesh": {"mesh": 0}}]}}
    found = imported(tmp_path, [{"name": "It", "scale": [3, 2, 1], "extensions": own}, BUSH], lists, 0.25)
    assert (list(found.by_name), found.shape("It").area) == (["It"], approx(6))


@pytest.mark.parametrize(
    ("name", "area"),
    [("a-col", 2), ("a_ColOnly.001", 2), ("UCX_a_01", 2), ("a-convcolonly", 3), ("a-colour", 3)],
)
def test_names_mark_collision_in_obj(tmp_path, name, area):
    lines = []
    for owner, faces in ((name, box() + box((2, 0, 0), (3, 1, 1))), ("Bush", box((5, 0, 0), (6, 1, 1)))):
        lines.append(f"o {owner}")
        for face in faces:
            lines += [*(f"v {x} {y} {z}" for x, y, z in face), "f -4 -3 -2 -1"]
    (tmp_path / "a.obj").write_text("\n".join(lines))
    found = Imported(tmp_path / "a.obj", plane=Plane("z", 0.5))
    assert sum(found.shape(each).area for each in found.by_name) == approx(area)
    assert ("Bush" in found.by_name) is (name == "a-colour")


def test_names_mark_collision_in_gltf(tmp_path):
    assert list(imported(tmp_path, [{"name": "Floor-col", "mesh": 0}, BUSH], at=0.25).by_name) == [
        "Floor-col"
    ]


@pytest.mark.parametrize("seed", range(20))
def test_the_cut_of_a_hull_is_the_hull_of_every_pair_s_crossing(seed):
    points = np.random.default_rng(seed).normal(size=(30, 3))
    points = np.round(points) + 0.5 if seed % 2 else points  # A lattice has many ties.
    pairs = [(a, b) for a, b in itertools.combinations(points, 2) if a[2] * b[2] < 0]
    expected = shapely.MultiPoint([(a + (b - a) * a[2] / (a[2] - b[2]))[:2] for a, b in pairs]).convex_hull
    (found,) = cut_hull(points.reshape(-1, 3, 3), "z", 0, Level()).solids
    assert (found ^ expected).area < 1e-5
