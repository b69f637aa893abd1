"""Queries in a level that has many colliders above one another."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Capsule, Collider, Scene, World
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.support import find_support
from probe_studio.physics.world import updated_world
from tests.support.building import line, solid


def tower(floors):
    return Scene([line(f"floor {each}", (-1, 3 * each), (1, 3 * each)) for each in range(floors)])


@pytest.mark.parametrize("drop", [0, 0.25, 0.26, 1, 4, 900])
def test_support_is_the_highest_floor_beneath_at_any_depth(drop):
    support = find_support(World(tower(3)).geometry, Capsule((0, 6 + drop)))
    assert (support.contact.collider.name, support.drop) == ("floor 2", approx(drop))


def test_finding_support_does_not_look_at_the_floors_far_beneath(monkeypatch):
    seen, faces_near = [], Geometry.faces_near

    def watched(*arguments):
        seen.extend((faces := faces_near(*arguments)).owners.tolist())
        return faces

    monkeypatch.setattr(Geometry, "faces_near", watched)
    assert find_support(World(tower(100)).geometry, Capsule((0, 297))).drop == 0
    assert set(seen) == {99}


def test_a_tile_that_comes_to_cross_itself_leaves_its_neighbours_their_own_faces():
    tiles = [Collider(f"{x}", [(x, 0), (x + 1, 0), (x + 1, 1), (x, 1)], closed=True) for x in range(3)]
    bow_tie = replace(tiles[1], points=[(1, 0), (2, 1), (2, 0), (1, 1)])
    world = updated_world(World(Scene(tiles)), Scene([tiles[0], bow_tie, tiles[2]]))
    hits = [world.raycast((x, 2), (0, -1)) for x in (0.5, 1.25, 2.5)]
    assert [(hit.collider.name, hit.point.y) for hit in hits] == [("0", 1), ("1", approx(0.75)), ("2", 1)]
    assert world.geometry.crossings[1].tolist() == [[1.5, 0.5]]


def test_a_new_angle_keeps_the_faces_and_a_new_flag_does_not():
    bow_tie = Collider("bow tie", [(1, 0), (2, 1), (2, 0), (1, 1)], closed=True)
    shelf = line("shelf", (4, 0), (5, 0))
    changed = Scene([replace(bow_tie, stand_angle=30), replace(shelf, one_way=True)])
    world = updated_world(World(Scene([bow_tie, shelf])), changed)
    assert world.geometry.stand_angles.tolist() == [30, 80]
    assert world.geometry.crossings[0].tolist() == [[1.5, 0.5]]
    assert world.raycast((1.25, 2), (0, -1)).collider.stand_angle == 30
    assert world.raycast((4.5, -1), (0, 1)) is None


@pytest.mark.parametrize(
    "kept", [(), (0,), (0, 1, 2, 3), (1, 2), (0, 2), (3, 0, 1, 2), (0, 3, 4, 2), (0, 1, 4, 4, 2)]
)
def test_adding_and_removing_colliders_leaves_the_rest_their_own_faces(kept):
    ties = [
        Collider(f"{x}", [(x, 0), (x + 1, 1), (x + 1, 0), (x, 1)], closed=True, stand_angle=50 + x)
        for x in range(5)
    ]
    world = updated_world(World(Scene(ties[:3])), Scene([ties[x] for x in kept]))
    for x in range(5):
        hit = world.raycast((x + 0.25, 2), (0, -1))
        assert (hit and (hit.collider.name, hit.point.y)) == ((f"{x}", approx(0.75)) if x in kept else None)
    geometry = world.geometry
    assert {place: at.tolist() for place, at in geometry.crossings.items()} == {
        place: [[x + 0.5, 0.5]] for place, x in enumerate(kept)
    }
    assert geometry.bounds.tolist() == [[x, 0, x + 1, 1] for x in kept]
    assert geometry.stand_angles.tolist() == [50 + x for x in kept]


def test_small_polygons_are_told_from_those_that_cross_or_touch_themselves_as_shapely_tells_them():
    random = np.random.default_rng(4)
    outlines = [random.integers(0, 5, (random.integers(3, 8), 2)) for _ in range(1500)]
    outlines = [each for each in outlines if (each != each[0]).any()]
    geometry = Geometry(tuple(Collider("", each, closed=True) for each in outlines))
    tangled = {at for at, each in enumerate(outlines) if not shapely.Polygon(each).is_valid}
    assert 100 < len(tangled) < len(outlines) - 100
    assert geometry.crossings.keys() == tangled


@pytest.mark.parametrize("count", [31, 32, 33, 1100])
def test_an_overlap_finds_every_collider_of_a_pile(count):
    plates = [line(f"plate {each}", (-1, each / 1e4), (1, each / 1e4)) for each in range(count // 2)]
    rocks = [solid(f"rock {each}", (-9, -9), (9, -9), (0, 9 + each)) for each in range(count - len(plates))]
    world = World(Scene([*plates, *rocks, line("far", (20, 0), (21, 0))]))
    assert world.overlap((0, 0), 0.5) == [*plates, *rocks]
    assert world.sphere_cast((0, 0), 0.5, (0, -1)) is None
