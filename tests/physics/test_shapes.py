"""Capsules, boxes and rounded boxes, against shapely."""

import math
import random

import pytest
import shapely
from pytest import approx

from probe_studio import DOWN, Vec2
from probe_studio.physics.vertical_queries import highest_touch
from probe_studio.scene.shape import Shape
from tests.support.building import FLOOR, line, solid, world_of
from tests.support.oracle import shape_of
from tests.support.terrain import random_terrain

SHAPES = {
    "circle": Shape(Vec2(0, 0), 0.4),
    "capsule": Shape(Vec2(0, 0.6), 0.3),
    "box": Shape(Vec2(0.4, 0.6), 0.0),
    "barely rounded box": Shape(Vec2(0.4 - 1e-6, 0.6 - 1e-6), 1e-6),
    "rounded box": Shape(Vec2(0.5, 0.2), 0.15),
}
each_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


def core(shape, *centres):
    """The convex hull of the shape's core at these places."""
    corners = [
        (x + across * shape.half.x, y + up * shape.half.y)
        for x, y in centres
        for across in (-1, 1)
        for up in (-1, 1)
    ]
    return shapely.MultiPoint(corners).convex_hull


@each_shape
@pytest.mark.parametrize("origin", [(0, 0), (1e4, -1e4)])
def test_a_cast_stops_where_the_swept_shape_first_touches(shape, origin):
    rng, hits = random.Random(7), 0
    for _ in range(150):
        colliders = random_terrain(rng, 0.5, origin)
        start = Vec2(rng.uniform(0, 6), rng.uniform(-2, 4)) + origin
        turn = rng.uniform(0, 2 * math.pi)
        way = rng.choice((DOWN, Vec2(1, 0), Vec2(math.cos(turn), math.sin(turn))))
        geometry = world_of(*colliders).geometry
        hit = geometry.cast(shape, start, way)
        clear = [each for each in colliders if shape_of(each).distance(core(shape, start)) > shape.radius]
        assert [each for each in colliders if each not in clear] == geometry.overlap(shape, start)
        before = core(shape, start, start + way * (hit.distance - 1e-6 if hit else 100))
        assert all(shape_of(each).distance(before) > shape.radius for each in clear)
        if hit:
            hits, there = hits + 1, core(shape, start + way * hit.distance)
            assert there.distance(shapely.Point(hit.point)) == approx(shape.radius, abs=1e-8)
            assert shape_of(hit.collider).distance(shapely.Point(hit.point)) < 1e-8
            # Backing off along the normal opens the gap by just as much.
            backed_off = core(shape, start + way * hit.distance + hit.normal * 0.01)
            assert backed_off.distance(shapely.Point(hit.point)) == approx(shape.radius + 0.01, abs=1e-6)
    assert hits > 30


@each_shape
def test_contacts_have_the_gap_and_the_point_that_shapely_finds(shape):
    rng, count = random.Random(8), 0
    for _ in range(60):
        geometry, centre = (
            world_of(*random_terrain(rng, 0.5)).geometry,
            Vec2(rng.uniform(0, 6), rng.uniform(-2, 4)),
        )
        gaps = {
            face: shapely.LineString([face.a, face.b]).distance(core(shape, centre)) - shape.radius
            for face in geometry.faces.listed()
        }
        contacts = geometry.contacts(shape, centre, 1.0)
        assert {each.face for each in contacts} == {face for face, gap in gaps.items() if gap <= 1}
        for gap, point, normal, face in contacts:
            count += 1
            if gaps[face] > -shape.radius:
                assert gap == approx(gaps[face], abs=1e-9)
                assert core(shape, centre).distance(shapely.Point(point)) == approx(
                    gap + shape.radius, abs=1e-9
                )
            pushed = core(shape, centre + normal * (0.01 - gap))
            assert shapely.LineString([face.a, face.b]).distance(pushed) == approx(shape.radius + 0.01)
    assert count > 60


@each_shape
def test_the_highest_touch_in_a_column_is_a_touch_with_nothing_above_it(shape):
    rng = random.Random(9)
    for _ in range(40):
        faces, x = world_of(*random_terrain(rng, 0.5)).geometry.faces, rng.uniform(0, 6)
        for face, height in zip(faces.listed(), highest_touch(faces, x, shape).tolist(), strict=True):
            segment = shapely.LineString([face.a, face.b])
            assert segment.distance(core(shape, (x, 99), (x, max(height + 1e-6, -99)))) > shape.radius
            if math.isfinite(height):
                assert segment.distance(core(shape, (x, height))) == approx(shape.radius, abs=1e-9)


@each_shape
def test_a_shape_falls_down_a_shaft_of_exactly_its_width_and_slides_over_seams(shape):
    width, height = shape.extent
    shaft = [line("side", (side * width, 0), (side * width, 5)) for side in (-1, 1)]
    assert world_of(*shaft, FLOOR).geometry.cast(shape, (0, 9), DOWN).distance == approx(9 - height)
    tiles = [solid("tile", (x, -1), (x + 1, -1), (x + 1, 0), (x, 0)) for x in range(9)]
    assert world_of(*tiles).geometry.cast(shape, (0.5, height), (1, 0)) is None
