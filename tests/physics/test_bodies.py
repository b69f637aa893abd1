"""True capsules and boxes: resting, judging, auditing and playing, held against shapely."""

from random import Random

import numpy as np
import pytest
import shapely
from pytest import approx

import probe_studio as ps
from probe_studio import Scene, Vec2, World
from probe_studio.audit.inspection import inspect
from probe_studio.audit.standing import audit
from probe_studio.controllers.step import Setup
from probe_studio.physics.rest_poses import find_rest_poses
from probe_studio.physics.resting import rest_near
from probe_studio.physics.sweep import overlapped_by
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import probe_from
from tests.support import bodies
from tests.support.bodies import NEAR, box, capsule, random_body
from tests.support.building import FLOOR, line, slope, solid
from tests.support.oracle import degrees_apart, shape_of
from tests.support.playing import hold, recorded
from tests.support.terrain import random_terrain

SEEDS = range(12)
each_shape = pytest.mark.parametrize("shape", ["box", "capsule"])
LEDGE = solid("ledge", (-4, 0), (0, 0), (0, -3), (-4, -3))
HILLS = line("hills", (-6, 0), (-4, 0), (-2, 2), (-1, 1.5), (0, 1.5), (0, 0), (2, 0), (3, 3), (5, 3), (5, 6))


def made(seed, shape):
    random = Random(f"{shape} {seed}")
    body = random_body(random, shape)
    colliders = random_terrain(random, 0.5, random.choice(((0, 0), (900, -40))))
    shapes = shapely.GeometryCollection([shape_of(each) for each in colliders])
    columns = [random.uniform(shapes.bounds[0], shapes.bounds[2]) for _ in range(12)]
    rests = [(x, y) for x in columns if (y := bodies.rest_height(body, shapes, x)) is not None]
    return Scene(colliders, body), shapes, rests


def findings(scene, probe):
    return audit(scene, World(scene), PROBES[probe] if isinstance(probe, str) else probe, 0.02).findings


def tiles(*cells):
    return [solid(f"{x},{y}", (x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)) for x, y in cells]


def walk(scene, probe, inputs):
    return recorded(Setup(scene, World(scene), PROBES[probe]), scene.capsule.position, inputs).frames


@each_shape
@pytest.mark.parametrize("seed", SEEDS)
def test_a_body_rests_where_shapely_stops_it_and_exact_measures_the_drop(seed, shape):
    scene, shapes, rests = made(seed, shape)
    world = World(scene)
    for x, y in rests:
        assert rest_near(world.geometry, scene.capsule, Vec2(x, shapes.bounds[3] + 9)) == approx(
            (x, y), abs=NEAR
        )
        ground = ps.find_ground(world, scene.capsule.at((x, y + 0.01)), "exact", reach=0.011)
        assert ground.distance == approx(0.01, abs=NEAR) or ground.reason.count("a wall")


@each_shape
@pytest.mark.parametrize("seed", SEEDS)
def test_a_body_overlaps_what_shapely_says_at_any_height(seed, shape):
    (scene, shapes, rests), random = made(seed, shape), Random(seed)
    geometry = World(scene).geometry
    for x, y in [(x + random.uniform(-1, 1), y + random.uniform(-2, 0.2)) for x, y in rests * 4]:
        inside = bodies.is_inside(scene.capsule, shapes, x, y, 2 * NEAR)
        if inside or bodies.gap(scene.capsule, shapes, x, y) > 0:
            assert bool(overlapped_by(geometry, scene.capsule.at((x, y)))) == inside


@pytest.mark.parametrize("probe", ["exact", "box-cast"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_box_is_grounded_on_a_face_or_a_corner_with_a_normal_that_it_touches(seed, probe):
    scene, _, rests = made(seed, "box")
    world = World(scene)
    for x, y in rests:
        normals = bodies.box_normals(scene.capsule, scene.colliders, x, y)
        ground = ps.find_ground(world, scene.capsule.at((x, y)), probe, reach=0.001)
        assert ground.grounded == bool(normals)
        if normals:
            assert ground.distance == approx(0, abs=1e-3)
            assert min(degrees_apart(ground.normal, each) for each in normals) < 0.01


@each_shape
@pytest.mark.parametrize("seed", SEEDS)
def test_an_audit_visits_every_resting_place_and_only_those(seed, shape):
    scene, shapes, rests = made(seed, shape)
    poses = np.vstack([each.soles for each, _ in find_rest_poses(World(scene).geometry, scene.capsule, 0.02)])
    for rest in rests:
        assert np.hypot(*(poses - rest).T).min() <= 0.011
    for x, y in poses[:: len(poses) // 40 + 1].tolist():
        assert bodies.gap(scene.capsule, shapes, x, y) < 1e-6
        assert not bodies.is_inside(scene.capsule, shapes, x, y, 2e-6)


@pytest.mark.parametrize("casts", ["3d", "2d"])
@pytest.mark.parametrize(("shape", "probe"), [("box", "box-cast"), ("box", "exact"), ("capsule", "near-far")])
@pytest.mark.parametrize("seed", SEEDS[:6])
def test_the_right_probe_for_a_shape_has_no_finding(seed, shape, probe, casts):
    scene = made(seed, shape)[0]
    assert findings(Scene(scene.colliders, scene.capsule, casts=casts), probe) == []


def box_cast_of(fraction):
    def probe(world, capsule, reach=0.1):
        centre = capsule.position + (0, capsule.height / 2)
        hit = world.box_cast(centre, (capsule.width * fraction, capsule.height), ps.DOWN, reach)
        if hit is None:
            return ps.verdicts.nothing_below(world)
        return ps.verdicts.by_its_own_normal(world, hit, hit.distance, reach)

    return probe_from(probe, "mine", "")


@pytest.mark.parametrize("casts", ["3d", "2d"])
@pytest.mark.parametrize("probe", [box_cast_of(1), box_cast_of(0.999), PROBES["overlap-box"]])
def test_a_cast_of_the_boxs_own_size_is_clean_on_slopes_ledges_and_flush_walls(probe, casts):
    assert findings(Scene([HILLS, *tiles((7, 0), (8, 0), (8, 1))], box(0.8, 1.2), casts=casts), probe) == []


def test_a_cast_of_half_the_width_misses_the_ledge_that_holds_the_box():
    found = findings(Scene([LEDGE], box(0.8, 1.2)), box_cast_of(0.5))
    [right] = [each for each in found if each.worst.x > -1]
    assert right.kind == "false-air"
    assert (right.start.x, right.end.x) == approx((0.2, 0.4), abs=0.021)


def test_a_box_on_a_ledge_is_plainly_grounded_and_a_probe_for_round_feet_says_what_it_is_for():
    scene = Scene([LEDGE], box(0.8, 0.4, (0.3, 0)))
    assert inspect(scene, World(scene), PROBES["box-cast"]).agreement.outcome == "agree"
    wrong = inspect(scene, World(scene), PROBES["near-far"])
    assert [fault.kind for fault in wrong.faults] == ["false-air"]
    assert "meant for round feet" in wrong.run.ground.reason


def test_a_box_rests_on_a_bottom_corner_on_a_slope():
    ground = ps.find_ground(World(Scene([slope(45)])), box(0.8, 1.2, (0, 0.5)), "exact")
    assert (ground.distance, *ground.point) == approx((0.1, 0.4, 0.4), abs=2e-6)


def test_a_true_capsule_has_no_waist():
    spike = line("spike", (0.47, 0.75), (2, 0.75))
    geometry = World(Scene([FLOOR, spike])).geometry
    assert overlapped_by(geometry, capsule(1, 2)) == (spike,)
    assert overlapped_by(geometry, ps.Capsule()) == ()  # Between two spheres it is 0.433 m from its axis.


@pytest.mark.parametrize(("body", "probe"), [(box, "box-cast"), (box, "exact"), (capsule, "near-far")])
def test_a_body_walks_over_seams_stops_flush_with_a_wall_and_jumps_along_it(body, probe):
    level = tiles(*((x, -1) for x in range(6)), *((6, y) for y in range(-1, 6)))
    frames = walk(Scene(level, body(0.8, 1.2, (0.5, 0))), probe, hold(1, 100) + hold(1, 90, jump=True))
    xs, ys = frames["position"].T
    assert np.diff(xs[10:70]) == approx(4 / 60)
    assert xs[99:] == approx(5.6, abs=1e-6)
    assert ys[:100] == approx(0, abs=1e-6)
    assert ys.max() == approx(3, abs=0.11)
    assert (ys[-1], frames["grounded"][-1]) == (approx(0, abs=1e-6), True)


@pytest.mark.parametrize(("body", "probe"), [(box, "box-cast"), (box, "exact"), (capsule, "near-far")])
def test_a_body_falls_down_a_shaft_that_is_exactly_as_wide(body, probe):
    level = tiles(*((x, y) for x in (-1, 1) for y in range(-4, 0)), (0, -5))
    scene = Scene(level, body(1, 1.5, (0.5, 0.5)))
    assert rest_near(World(scene).geometry, scene.capsule, Vec2(0.5, 0)) == approx((0.5, -4))
    assert walk(scene, probe, hold(0, 60))["position"][-1] == approx((0.5, -4), abs=1e-6)
    assert findings(scene, probe) == []


@pytest.mark.parametrize(("shape", "probe"), [("box", "box-cast"), ("capsule", "near-far")])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_swept_body_never_enters_the_level(seed, shape, probe):
    (scene, shapes, rests), random = made(seed, shape), Random(seed)
    inputs = [each for _ in range(5) for each in hold(random.choice((-1, 1)), 25, random.random() < 0.4)]
    frames = walk(Scene(scene.colliders, scene.capsule.at(rests[0])), probe, inputs)
    assert not any(
        bodies.is_inside(scene.capsule, shapes, x, y, 2.5e-3) for x, y in frames["position"].tolist()
    )


def test_the_original_loop_pushes_a_box_out_by_its_side():
    scene = Scene([FLOOR, line("wall", (1, 0), (1, 3))], box(1.6, 0.6, (-1, 0)), controller="scc")
    assert walk(scene, "box-cast", hold(1, 60))["position"][-1] == approx((0.2, 0), abs=1e-5)


def test_a_box_jumps_up_through_a_one_way_platform_and_lands_on_it():
    scene = Scene([FLOOR, line("shelf", (-2, 1), (2, 1), one_way=True)], box(0.8, 1.6))
    frames = walk(scene, "box-cast", hold(0, 90, jump=True))
    assert (frames["position"][-1], frames["grounded"][-1]) == (approx((0, 1), abs=1e-6), True)
