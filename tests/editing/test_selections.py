"""Selections of many things hold what plain sets and shapely say that they should."""

import random
from dataclasses import replace

import pytest
import shapely

from probe_studio import Scene, Vec2, World
from probe_studio.editing import picking
from probe_studio.editing.selection import listed_vertices, of_vertices
from tests.support.building import line, solid


def scattered(rng):
    def points():
        x, y = rng.uniform(0, 20), rng.uniform(0, 20)
        return [(x + rng.uniform(-4, 4), y + rng.uniform(-4, 4)) for _ in range(rng.randint(3, 6))]

    return [rng.choice((line, solid))("piece", *points()) for _ in range(30)]


def some_box(rng):
    return picking.box_of(*(Vec2(rng.uniform(-5, 25), rng.uniform(-5, 25)) for _ in range(2)))


def every_vertex(colliders):
    return [(index, point) for index, each in enumerate(colliders) for point in range(len(each.points))]


@pytest.mark.parametrize("seed", range(4))
def test_vertices_behave_as_a_set_in_the_order_of_the_scene(seed):
    rng = random.Random(seed)
    every = every_vertex(colliders := scattered(rng))
    for count in (0, 1, 20, len(every)):
        plain, others = set(rng.sample(every, count)), set(rng.sample(every, 30))
        vertices = listed_vertices([*plain, *plain])
        assert list(vertices) == sorted(plain)
        assert [each in vertices for each in every] == [each in plain for each in every]
        assert list(vertices.joined(listed_vertices(others))) == sorted(plain | others)
        assert list(vertices - others) == sorted(plain - others)
        assert all(list(vertices.toggled(each)) == sorted(plain ^ {each}) for each in others)
        grouped = [(index, point) for index, points in vertices.by_collider().items() for point in points]
        assert grouped == sorted(plain)
        places = [colliders[index].points[point].tolist() for index, point in sorted(plain)]
        assert vertices.points_of(colliders).tolist() == places
        assert of_vertices(vertices) == of_vertices(plain) != of_vertices(others)
        assert of_vertices(vertices).colliders == {index for index, _ in plain}


@pytest.mark.parametrize("seed", range(4))
def test_a_band_takes_the_outlines_and_the_vertices_that_are_in_it(seed):
    rng = random.Random(seed)
    colliders = [replace(each, locked=rng.random() < 0.1) for each in scattered(rng)]
    geometry = World(Scene(colliders)).geometry
    outlines = [
        (shapely.LinearRing if each.closed else shapely.LineString)(each.points) for each in colliders
    ]
    for _ in range(40):
        (low, high), among = some_box(rng), rng.sample(range(30), rng.choice((0, 5, 30)))
        box = shapely.box(*low, *high)
        touched = {index for index, each in enumerate(outlines) if each.intersects(box)}
        assert set(picking.colliders_in_box(geometry, low, high)) == {
            index for index in touched if not colliders[index].locked
        }
        assert list(picking.vertices_in_box(geometry, among, low, high)) == [
            (index, point)
            for index, point in every_vertex(colliders)
            if index in among and box.covers(shapely.Point(colliders[index].points[point]))
        ]


def test_of_many_vertices_under_the_pointer_the_nearest_that_is_not_moving_is_taken():
    geometry, at = World(Scene([line("floor", *[(x, 0) for x in range(100)])])).geometry, Vec2(40.3, 1)
    moving = listed_vertices((0, x) for x in range(36, 43))
    assert picking.nearest_vertex(geometry, [0], at, 20).vertex == (0, 40)
    assert picking.nearest_vertex(geometry, [0], at, 20, moving.holds).vertex == (0, 43)
    assert picking.nearest_segment(geometry, [0], at, 20, moving.holds).point == (43, 0)
