import math
import random

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Scene, Vec2
from probe_studio.common.errors import UserError
from probe_studio.editing import shapes, structure, transforms
from probe_studio.editing.patches import difference
from probe_studio.editing.selection import of_colliders, of_vertices
from probe_studio.editing.snapping import Pointer, Snapping, snap
from probe_studio.physics.geometry import Geometry
from probe_studio.scene.units import METRES, Units
from tests.support.building import line, solid

BEND = line("bend", (0, 0), (2, 0), (2, 1))
FIRST, BOTH = of_colliders([0]), of_colliders([0, 1])


def square(x, size=1):
    return solid("square", (x, 0), (x + size, 0), (x + size, size), (x, size))


def points(scene):
    return [collider.points.tolist() for collider in scene.colliders]


def test_rotating_mirroring_and_moving_leave_round_numbers_round():
    scene = Scene([BEND])
    assert points(transforms.rotated(scene, FIRST, 90, Vec2(0, 0))) == [[[0, 0], [0, 2], [-1, 2]]]
    assert points(transforms.mirrored(scene, FIRST, 0)) == [[[2, 0], [0, 0], [0, 1]]]
    moved = transforms.moved(Scene([line("a", (0.1, 0), (1, 1 / 3))]), FIRST, Vec2(0, 0), Vec2(0.2, 0))
    assert points(moved) == [[[0.3, 0], [1.2, 1 / 3]]]


def test_a_segments_angle_keeps_its_length():
    scene = transforms.with_segment(Scene([BEND]), (0, 1), 2, None, 85)
    assert scene.colliders[0].vertex(2) == approx(
        (2 + math.cos(math.radians(85)), math.sin(math.radians(85)))
    )


def test_splitting_and_joining_again_gives_the_line_back():
    parts, selection = structure.split(Scene([BEND]), of_vertices([(0, 1)]))
    assert points(parts) == [[[0, 0], [2, 0]], [[2, 0], [2, 1]]]
    assert [each.name for each in parts.colliders] == ["bend", "bend 2"]
    assert structure.joined(parts, selection)[0] == Scene([BEND])


def test_lines_are_joined_at_their_nearest_ends_whichever_way_they_run():
    scene = Scene([line("a", (1, 0), (2, 0)), line("b", (1, 0), (0, 1))])
    assert points(structure.joined(scene, BOTH)[0]) == [[[0, 1], [1, 0], [2, 0]]]


def test_tiles_merge_into_one_solid_and_a_solid_parts_along_a_diagonal():
    [merged] = structure.joined(Scene([square(0), square(1)]), BOTH)[0].colliders
    assert shapely.Polygon(merged.points).equals(shapely.box(0, 0, 2, 1))
    halves = structure.split(Scene([square(0)]), of_vertices([(0, 0), (0, 2)]))[0].colliders
    assert [shapely.Polygon(half.points).area for half in halves] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("edit", "colliders", "selection", "why"),
    [
        (structure.joined, [square(0), square(3)], BOTH, "overlap or share an edge"),
        (structure.joined, [square(0), BEND], BOTH, "line cannot be joined to a solid"),
        (structure.joined, [BEND], FIRST, "two or more"),
        (structure.split, [BEND], of_vertices([(0, 0)]), "already ends"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(edit, colliders, selection, why):
    with pytest.raises(UserError, match=why):
        edit(Scene(colliders), selection)


def test_deleting_vertices_removes_a_collider_that_has_no_face_left():
    assert points(structure.deleted(Scene([BEND]), of_vertices([(0, 1)]))[0]) == [[[0, 0], [2, 1]]]
    assert structure.deleted(Scene([BEND]), of_vertices([(0, 0), (0, 1)]))[0].colliders == ()


def test_stairs_and_arcs():
    stairs = shapes.stairs(Vec2(1, 0), 2, 0.2, 0.3, solid=False)
    assert stairs.points.tolist() == [[1, 0], [1, 0.2], [1.3, 0.2], [1.3, 0.4], [1.6, 0.4]]
    hexagon = shapes.arc(Vec2(5, 5), 2, 0, 360, 6, solid=True)
    assert shapely.Polygon(hexagon.points).area == approx(6 * math.sqrt(3))


@pytest.mark.parametrize(
    ("pointer", "anchor", "expected"),
    [
        (Pointer(Vec2(0.15, 0.02), 0.01), None, ((0.123, 0.0), "vertex")),
        (Pointer(Vec2(1.03, 0.05), 0.01), None, ((1.0, 0.0), "edge")),
        (Pointer(Vec2(1.03, 0.48), 0.01), None, ((1.0, 0.5), "grid")),
        (Pointer(Vec2(0.15, 0.02), 0.01, ctrl=True), None, ((0.15, 0.02), "nothing")),
        (Pointer(Vec2(3.02, 3.0), 0.01, shift=True), Vec2(3, 1), ((3.0, 3.0), "angle")),
    ],
)
def test_snapping(pointer, anchor, expected):
    faces = Geometry((line("floor", (0.123, 0), (2, 0)),))
    assert snap(pointer, faces, Snapping(), METRES, anchor) == expected


def test_in_pixel_units_the_grid_is_whole_pixels():
    point, _ = snap(Pointer(Vec2(1.02, 0.27), 0.02), Geometry(()), Snapping(), Units(16))
    assert point == (16 / 16, 4 / 16)


def test_an_undo_step_holds_what_changed_and_not_the_level():
    before = Scene([line("long", *np.column_stack([np.arange(10_000), np.zeros(10_000)]))])
    [reshaping] = difference(transforms.with_vertex(before, (0, 5000), Vec2(0, 1)), before).reshapings
    assert reshaping.middle.tolist() == [[5000, 0]]


def test_thousands_of_shuffled_pieces_join_into_one_line_and_gaps_are_bridged():
    pieces = [
        line("piece", *[(x, x % 2), (x + 1, (x + 1) % 2)][:: 1 if x % 3 else -1])
        for x in range(2000)
        if x != 700
    ]
    random.Random(1).shuffle(pieces)
    [joined] = points(structure.joined(Scene(pieces), of_colliders(range(len(pieces))))[0])
    assert joined in ([[x, x % 2] for x in range(2001)], [[x, x % 2] for x in range(2000, -1, -1)])
