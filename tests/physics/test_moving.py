"""A level with moving colliders, against still levels whose points shapely has moved."""

import json
import math
import random

import numpy as np
import pytest
import shapely
from shapely import affinity

import probe_studio as ps
from probe_studio.scene.motion import Motion

SLAB = [(0, 0), (2, 0), (2, 0.3), (0, 0.3)]


def moved_by_shapely(collider, time):
    if not (motion := collider.motion):
        return collider
    seconds, *columns = np.array(motion.keys).T
    dx, dy, degrees = (np.interp(time % seconds[-1] if motion.repeat else time, seconds, c) for c in columns)
    turned = affinity.rotate(shapely.LineString(collider.points), degrees, motion.pivot or "center")
    return ps.Collider(collider.name, affinity.translate(turned, dx, dy).coords, collider.closed)


def random_collider(rng, name):
    def spot():
        return rng.uniform(-6, 6), rng.uniform(-6, 6)

    turns = rng.random() < 0.5
    times = np.cumsum([rng.choice([0, 0.4]), *(rng.uniform(0.1, 1) for _ in range(rng.randint(1, 4)))])
    keys = [(time, *spot(), turns * rng.uniform(-400, 400)) for time in times]
    motion = Motion(keys, rng.choice([None, spot()]), rng.random() < 0.7) if rng.random() < 0.7 else None
    return ps.Collider(name, np.add(SLAB, spot()), rng.random() < 0.7, motion=motion)


@pytest.mark.parametrize("seed", range(8))
def test_a_posed_world_answers_as_a_still_one_with_the_same_points(seed):
    rng = random.Random(seed)
    colliders = [random_collider(rng, str(number)) for number in range(12)]
    world, times = ps.World(ps.Scene(colliders)), [0.0, *(rng.uniform(0, 9) for _ in range(4))]
    world.at(1.0)  # Its arrays are free for the next pose to take, while the others stay alive together.
    for time, posed in [(time, world.at(time)) for time in times]:
        moved = [moved_by_shapely(each, time) for each in colliders]
        still = ps.World(ps.Scene(moved))
        assert posed.geometry.bounds == pytest.approx(still.geometry.bounds)
        for each, expected in zip(colliders, moved, strict=True):
            assert each.points_at(time) == pytest.approx(expected.points)
        for _ in range(40):
            start, direction = [(rng.uniform(-9, 9), rng.uniform(-9, 9)) for _ in range(2)]
            hit, expected = (each.sphere_cast(start, 0.3, direction) for each in (posed, still))
            assert (hit and hit.collider.name) == (expected and expected.collider.name)
            assert (hit and hit.distance) == pytest.approx(expected and expected.distance)
            names = [[each.name for each in one.overlap(start, 0.05)] for one in (posed, still)]
            assert names[0] == names[1]


@pytest.mark.parametrize("seed", range(4))
def test_a_platforms_box_holds_it_at_each_time_and_is_tight_unless_it_turns(seed):
    rng, times = random.Random(seed), np.linspace(0, 9, 23)
    colliders = [each for number in range(8) if (each := random_collider(rng, str(number))).motion]
    platforms = ps.World(ps.Scene(colliders)).geometry.platforms
    for number, collider in enumerate(colliders):
        outlines = [shapely.LineString(moved_by_shapely(collider, time).points) for time in times]
        room = (shapely.bounds(outlines) - platforms.boxes_at(number, times)) * (1, 1, -1, -1)
        assert room.min() >= 0
        assert collider.motion.turns or room.max() < 1e-5


def test_the_velocity_is_the_change_since_the_frame_before():
    keys, dt = [(0, 0, 0, 0), (2, 4, 0, 0), (4, 0, 0, 0)], 0.1
    ferry = ps.Collider("ferry", SLAB, True, motion=Motion(keys))
    speeds = [ferry.velocity_at((1, 0.3), time, dt).x for time in (0, 0.1, 2, 2.1, 4, 4.1)]
    assert speeds == pytest.approx([0, 2, 2, -2, -2, 2])
    assert ferry.with_settings(motion=Motion(keys, carries=False)).velocity_at((1, 0.3), 1, dt) == (0, 0)
    wheel = ferry.with_settings(motion=Motion([(0, 0, 0, 0), (4, 0, 0, 360)], (0, 0)))
    assert wheel.velocity_at((3, 0), 4, 1e-7) == pytest.approx((0, 3 * math.tau / 4), abs=1e-5)


@pytest.mark.parametrize(
    ("motion", "cause"),
    [
        ({"keys": [[0, 0, 0, 0], [2, 1, 0, 0], [1, 0, 0, 0]]}, r"keys\[2\] is at 1 s.*in order"),
        ({"keys": [[0, 0, 0, 0], [0, 1, 0, 0]]}, r"keys\[1\] is at 0 s"),
        ({"keys": [[-1, 0, 0, 0]]}, r"the time of keys\[0\] is -1"),
        ({"keys": [[0, 0, 0]]}, r"keys\[0\] must be \[seconds, dx, dy, degrees\]"),
        ({"keys": [[0, 0, "up", 0]]}, r"keys\[0\]\[2\]: expected a number"),
        ({"keys": [[0, 1e9, 0, 0]]}, r"dx of keys\[0\]"),
        ({"keys": []}, "keys is empty"),
        ({}, 'the key "motion.keys" is missing'),
        ({"keys": [[0, 0, 0, 0]], "carrys": False}, 'did you mean "carries"'),
    ],
)
def test_a_bad_motion_is_refused_by_name(tmp_path, motion, cause):
    path = tmp_path / "scene.json"
    path.write_text(json.dumps({"colliders": [{"name": "lift", "points": SLAB, "motion": motion}]}))
    with pytest.raises(ps.SceneError, match=f"lift.*{cause}"):
        ps.load_scene(path)


def test_a_platforms_box_jumps_back_in_the_same_frame_as_its_faces():
    ferry = ps.Collider("ferry", [(0, 0), (1, 0)], motion=Motion([(0, 0, 0, 0), (1, 8, 0, 0)]))
    geometry, time = ps.World(ps.Scene([ferry])).geometry, 1 - 1e-15
    assert geometry.at(time).bounds[0] == pytest.approx((0, 0, 1, 0))
    assert geometry.platforms.boxes_at(0, np.array([time]))[0] == pytest.approx((0, 0, 1, 0), abs=1e-5)


@pytest.mark.parametrize(
    ("last", "jumps_back"),
    [((0, 0, math.degrees(6.283)), False), ((1e-9, 0, -720), False), ((0, 0, 90), True), ((0.5, 0, 0), True)],
)
def test_a_cycle_jumps_back_unless_it_ends_where_it_began_but_for_rounding(last, jumps_back):
    platform = ps.Collider("platform", SLAB, motion=Motion([(0, 0, 0, 0), (1, *last)]))
    assert platform.has_restarted(1.01, 0.02) == jumps_back
