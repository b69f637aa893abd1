"""Seeded random casts, checked by shapely."""

import itertools
import math
import random
from dataclasses import replace

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Collider, Scene
from probe_studio.physics.world import updated_world
from tests.support.building import line, world_of
from tests.support.oracle import shape_of

ORIGINS = [(0, 0), (1e5, -1e5)]
FAR = 60
SLOP = 1e-7


def random_colliders(rng, origin):
    """Scribbles and star-shaped solids, some with repeated points."""
    colliders = []
    for index in range(rng.randint(1, 8)):
        x, y, closed = origin[0] + rng.uniform(-8, 8), origin[1] + rng.uniform(-8, 8), rng.random() < 0.5
        count = rng.randint(4, 9)
        angles = [
            (step + rng.random() * 0.9) * math.tau / count if closed else rng.uniform(0, 7)
            for step in range(count)
        ]
        points = [(x + (size := rng.uniform(0.5, 3)) * math.cos(a), y + size * math.sin(a)) for a in angles]
        points = [point for point in points[:: rng.choice((1, -1))] for _ in range(rng.choice((1, 1, 1, 2)))]
        colliders.append(Collider(str(index), points, closed))
    return colliders


def random_cast(rng, origin):
    angle = rng.choice((rng.uniform(0, math.tau), rng.randrange(4) * math.pi / 2))
    start = np.add(origin, (rng.uniform(-10, 10), rng.uniform(-10, 10)))
    return start, np.array([math.cos(angle), math.sin(angle)]).round(15)


def path(start, direction, distance):
    return shapely.LineString([start, start + direction * distance])


def assert_first_touch(hit, shapes, start, direction, radius):
    clearance = shapely.distance(path(start, direction, hit.distance if hit else FAR), shapes)
    assert (clearance >= radius - SLOP).all()
    if hit:
        centre = start + direction * hit.distance
        assert shapely.distance(shapely.Point(hit.point), shape_of(hit.collider)) < SLOP
        assert centre - hit.point == approx(np.multiply(hit.normal, radius), abs=SLOP)


@pytest.mark.parametrize("origin", ORIGINS)
def test_sphere_casts_stop_at_the_first_touch_of_what_they_start_outside(origin):
    rng = random.Random(1)
    for _ in range(40):
        colliders = random_colliders(rng, origin)
        world = world_of(*colliders)
        for _ in range(15):
            (start, direction), radius = random_cast(rng, origin), rng.choice((0.01, 0.5, 2))
            outside = [each for each in colliders if shape_of(each).distance(shapely.Point(start)) >= radius]
            assert world.overlap(start, radius) == [each for each in colliders if each not in outside]
            hit = world.sphere_cast(start, radius, direction)
            assert_first_touch(hit, [shape_of(each) for each in outside], start, direction, radius)

            hits = world.sphere_cast_all(start, radius, direction)
            assert hits[:1] == ([hit] if hit else [])
            assert [each.distance for each in hits] == sorted(each.distance for each in hits)
            for collider in outside:
                [own] = [each for each in hits if each.collider is collider] or [None]
                assert_first_touch(own, [shape_of(collider)], start, direction, radius)


@pytest.mark.parametrize("origin", ORIGINS)
def test_rays_and_closest_points_match(origin):
    rng = random.Random(2)
    for _ in range(40):
        colliders = random_colliders(rng, origin)
        world = world_of(*colliders)
        shapes = [shape_of(each) for each in colliders]
        outlines = [
            shape.boundary if each.closed else shape for each, shape in zip(colliders, shapes, strict=True)
        ]
        for _ in range(15):
            start, direction = random_cast(rng, origin)
            here = shapely.Point(start)
            assert world.closest_point(start).distance == approx(
                shapely.distance(here, outlines).min(), abs=SLOP
            )
            if shapely.intersects(here, shapes).any():
                continue
            crossed = shapely.distance(here, shapely.intersection(path(start, direction, FAR), shapes))
            hit = world.raycast(start, direction)
            expected = None if np.isnan(crossed).all() else approx(np.nanmin(crossed), abs=SLOP)
            assert (hit and hit.distance) == expected


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize("pieces", ["one collider", "a collider a segment"])
def test_a_ray_aimed_at_a_shared_vertex_never_leaks(origin, pieces):
    rng = random.Random(3)
    points = [(origin[0] + step + rng.random() / 2, origin[1] + rng.random() / 10) for step in range(200)]
    segments = [line("piece", *pair) for pair in itertools.pairwise(points)]
    world = world_of(line("hills", *points)) if pieces == "one collider" else world_of(*segments)
    for x, y in points[1:-1] * 10:
        start = (x + rng.uniform(-3, 3), y + rng.uniform(2, 5))
        assert world.raycast(start, (x - start[0], y - start[1])).point == approx((x, y), abs=SLOP, rel=0)


@pytest.mark.parametrize("origin", ORIGINS)
def test_a_grazing_sphere_hits_by_a_micrometre_and_misses_by_one(origin):
    rng = random.Random(4)
    for _ in range(300):
        (tip, direction), radius = random_cast(rng, origin), rng.uniform(0.05, 5)
        aside = np.array([-direction[1], direction[0]])
        world = world_of(line("post", tip, tip - aside + direction * rng.uniform(0, 1)))
        assert world.sphere_cast(tip - direction * 9 + aside * (radius + 1e-6), radius, direction) is None
        hit = world.sphere_cast(tip - direction * 9 + aside * (radius - 1e-6), radius, direction)
        assert hit.distance == approx(9 - math.sqrt(radius**2 - (radius - 1e-6) ** 2), abs=1e-6)


def test_a_world_updated_after_a_drag_finds_the_moved_faces():
    rng = random.Random(5)
    colliders = tuple(line(str(x), (x, 0), (x + 1, 0)) for x in range(100))
    world = world_of(*colliders)
    for index in rng.sample(range(100), 20):
        moved = replace(colliders[index], points=colliders[index].points + (500, index))
        colliders = (*colliders[:index], moved, *colliders[index + 1 :])
        world = updated_world(world, Scene(colliders))
        assert world.raycast((index + 0.5, 1), (0, -1)) is None
        assert world.raycast((index + 500.5, 200), (0, -1)).point == (index + 500.5, index)
