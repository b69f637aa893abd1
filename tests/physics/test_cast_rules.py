"""Unity's 2D rule for a cast that starts inside, the capsule cast and the overlap box."""

from dataclasses import replace
from random import Random

import pytest
import shapely
from pytest import approx

from probe_studio import DOWN, UP, Scene, Tracer, World
from probe_studio.physics.world import updated_world
from probe_studio.scene.units import METRES
from probe_studio.tracing.narration import describe_step
from tests.support import bodies
from tests.support.building import FLOOR, slope, solid
from tests.support.oracle import shape_of
from tests.support.terrain import random_terrain

CRATE = solid("crate", (0, 1), (2, 1), (2, 3), (0, 3))
IN_3D, IN_2D = (World(Scene([FLOOR, CRATE], casts=rule)) for rule in ("3d", "2d"))
CASTS = {
    "ray": lambda world, at, way: world.raycast(at, way),
    "sphere": lambda world, at, way: world.sphere_cast(at, 0.25, way),
    "box": lambda world, at, way: world.box_cast(at, (0.5, 0.5), way),
    "capsule": lambda world, at, way: world.capsule_cast(at, (0.5, 0.8), way),
}


@pytest.mark.parametrize("cast", CASTS.values(), ids=CASTS)
def test_a_cast_from_inside_a_solid_skips_it_in_3d_and_hits_it_in_2d(cast):
    assert cast(IN_3D, (1, 2), (0, -3)).collider is FLOOR
    assert cast(IN_2D, (1, 2), (3, -4)) == ((1, 2), approx((-0.6, 0.8)), 0, CRATE)
    assert cast(IN_2D, (-1, 2), DOWN) == cast(IN_3D, (-1, 2), DOWN)


def test_touching_is_not_inside_under_either_rule():
    assert IN_2D.box_cast((-0.25, 2), (0.5, 0.5), DOWN).collider is FLOOR
    assert IN_2D.sphere_cast((1, 3.25), 0.25, UP) is None
    assert World(Scene([solid("ramp", (0, 0), (4, 0), (4, 4))], casts="2d")).raycast((2, 2), UP) is None


def test_in_2d_a_box_that_is_a_little_too_wide_finds_level_ground_in_a_wall():
    hit = IN_2D.box_cast((-0.24, 2), (0.5, 0.5), DOWN, 0.05)
    assert (hit.collider, hit.normal, hit.distance) == (CRATE, UP, 0)


def test_in_2d_a_cast_for_all_gives_what_it_starts_inside_first_and_once():
    assert [(hit.collider, hit.distance) for hit in IN_2D.sphere_cast_all((1, 2), 0.25, DOWN)] == [
        (CRATE, 0),
        (FLOOR, 1.75),
    ]


@pytest.mark.parametrize(("world", "words"), [(IN_3D, "skips it, by the 3D rule"), (IN_2D, "by the 2D rule")])
def test_the_step_says_which_rule_decided(world, words):
    tracer = Tracer(world)
    tracer.capsule_cast((1, 2), (0.5, 0.8), DOWN)
    step = describe_step(tracer.steps[0], METRES, world.geometry)
    assert (step.title, words in step.text, tracer.skipped) == ("Capsule cast", True, (CRATE,))


def test_changing_only_the_rule_changes_the_world():
    scene = Scene([FLOOR, CRATE])
    assert updated_world(World(scene), replace(scene, casts="2d")).raycast((1, 2), DOWN).collider is CRATE


def test_a_capsule_that_is_wider_than_tall_lies_on_its_side():
    hit = World(Scene([slope(45)])).capsule_cast((0, 5), (3, 1), DOWN)
    assert hit.distance == approx(5 - 1 - 0.5 * 2**0.5)


@pytest.mark.parametrize("seed", range(8))
def test_the_capsule_cast_and_the_overlap_box_agree_with_shapely(seed):
    random = Random(seed)
    colliders = random_terrain(random, 0.5)
    world, shapes = (
        World(Scene(colliders)),
        shapely.GeometryCollection([shape_of(each) for each in colliders]),
    )
    left, bottom, right, top = shapes.bounds
    for _ in range(20):
        x, y, body = (
            random.uniform(left, right),
            random.uniform(bottom, top),
            bodies.random_body(random, "capsule"),
        )
        rest, hit = bodies.rest_height(body, shapes, x), world.capsule_cast((x, top + 5), body.size, DOWN)
        assert (hit and top + 5 - hit.distance - body.height / 2) == approx(rest, abs=1e-6)
        outline = shapely.box(x - 0.4, y - 0.1, x + 0.4, y + 0.1)
        assert world.overlap_box((x, y), (0.8, 0.2)) == [
            each for each in colliders if outline.intersects(shape_of(each))
        ]


@pytest.mark.parametrize(
    "query", [lambda: IN_3D.overlap_box((0, 0), (0, 1)), lambda: IN_3D.capsule_cast((0, 0), (1, -1), UP)]
)
def test_a_size_that_is_not_positive_is_refused(query):
    with pytest.raises(ValueError, match="size must be finite and over 0"):
        query()
