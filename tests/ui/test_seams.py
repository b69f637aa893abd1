import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Collider, Scene, World
from probe_studio.ui.painting.seams import buried_among_specks, buried_in_others, without_seams


def split(polygons, one_way=False):
    colliders = [Collider("", each.exterior.coords[:-1], True, one_way=one_way) for each in polygons]
    faces = World(Scene(colliders)).geometry.faces
    _, *lines = without_seams(faces, np.hstack([faces.a, faces.b]))
    return [shapely.MultiLineString(each.reshape(-1, 2, 2).tolist()) for each in lines]


@pytest.mark.parametrize("turn", [0, 30, 90])
def test_what_stays_bold_is_the_outline_of_the_touching_solids(turn):
    cells = np.argwhere(np.random.default_rng(1).random((9, 9)) < 0.6)
    boxes = [shapely.box(-2, -1, 12, 0), *(shapely.box(x, y, x + 1, y + 1) for x, y in cells)]
    outline = shapely.union_all(boxes).boundary
    bold, seams = split([shapely.affinity.rotate(each, turn, (0, 0)) for each in boxes])
    assert bold.length == approx(outline.length)
    assert shapely.affinity.rotate(outline, turn, (0, 0)).buffer(1e-6).covers(bold)
    assert bold.length + 2 * seams.length == approx(sum(each.length for each in boxes))


def test_a_one_way_top_under_another_tile_is_no_seam():
    _, seams = split([shapely.box(x, y, x + 1, y + 1) for x in (0, 1) for y in (0, 1)], one_way=True)
    assert seams.equals(shapely.LineString([(1, 0), (1, 2)]))


def test_the_cut_between_two_convex_pieces_of_a_one_way_solid_is_a_seam():
    halves = [shapely.Polygon(each) for each in ([(0, 0), (3, 0), (3, 1)], [(0, 0), (3, 1), (0, 1)])]
    assert split(halves, one_way=True)[1].equals(shapely.LineString([(0, 0), (3, 1)]))


def test_only_the_faces_that_lie_wholly_inside_another_solid_are_buried():
    boxes = shapely.box(0, 0, 9, 3), shapely.box(2, 1, 4, 5)
    geometry = World(Scene([Collider("", each.exterior.coords[:-1], True) for each in boxes])).geometry
    ends = np.hstack([geometry.faces.a, geometry.faces.b])
    assert ends[buried_in_others(geometry, geometry.faces, ends)].tolist() == [[2, 1, 4, 1]]


def test_from_afar_no_speck_is_left_inside_a_block_of_tiles():
    boxes = [shapely.box(x, y, x + 1, y + 1) for x in range(30) for y in range(40)]
    geometry = World(Scene([Collider("", each.exterior.coords[:-1], True) for each in boxes])).geometry
    pixel = 0.16
    faces, ends, _ = without_seams(*geometry.faces_in_view((-1, -1), (31, 41), 2 * pixel, geometry.shown))
    bold = shapely.linestrings(ends[~buried_among_specks(geometry, faces, ends, pixel)].reshape(-1, 2, 2))
    assert shapely.union_all(bold).equals(shapely.box(0, 0, 30, 40).boundary)
