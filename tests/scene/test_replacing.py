"""`dataclasses.replace`, as docs/python.md recommends it."""

import copy
import math
import pickle
from dataclasses import asdict, replace

import pytest

from probe_studio import Capsule, Collider, Scene, SceneError, World, find_ground
from tests.support.building import FLOOR

STACK = Capsule((3, 0))
BOX = Capsule((3, 0), shape="box", size=(1, 2))
ROUND = Capsule((3, 0), shape="capsule", size=(1, 2))
FLAT = Capsule((3, 0), shape="box", size=(4, 1))


@pytest.mark.parametrize(
    ("body", "changes", "expected"),
    [
        (STACK, {"radius": 0.25}, {"radius": 0.25, "spheres": (0.25, 0.5, 0.75)}),
        (Capsule((3, 0), 0.5, (0.5, 3)), {"radius": 1}, {"radius": 1, "spheres": (1, 6)}),
        (STACK, {"radius": 0.25, "spheres": [0.5, 1, 1.5]}, {"radius": 0.25, "spheres": (0.5, 1, 1.5)}),
        (STACK, {"radius": 0.25, "spheres": ()}, {"radius": 0.25}),
        (STACK, {"spheres": (0.5, 4)}, {"spheres": (0.5, 4)}),
        (STACK, {"shape": "box"}, {"shape": "box", "size": (1, 2)}),
        (STACK, {"shape": "capsule", "radius": 1}, {"shape": "capsule", "size": (2, 4)}),
        (STACK, {"shape": "box", "size": [3, 1]}, {"shape": "box", "size": (3, 1)}),
        (BOX, {"radius": 0.25}, {"shape": "box", "size": (0.5, 1)}),
        (FLAT, {"radius": 1}, {"shape": "box", "size": (8, 2)}),
        (ROUND, {"radius": 1}, {"shape": "capsule", "size": (2, 4)}),
        (BOX, {"size": (3, 5)}, {"shape": "box", "size": (3, 5)}),
        (BOX, {"size": (3, 5), "radius": 1.5}, {"shape": "box", "size": (3, 5)}),
        (BOX, {"shape": "capsule"}, {"shape": "capsule", "size": (1, 2)}),
        (BOX, {"shape": "spheres"}, {"spheres": (0.5, 1, 1.5)}),
        (BOX, {"shape": "spheres", "size": None, "radius": 1}, {"radius": 1, "spheres": (1, 2, 3)}),
        (FLAT, {"shape": "spheres", "spheres": (0.5, 2)}, {"spheres": (0.5, 2)}),
    ],
)
def test_the_other_fields_of_a_body_follow(body, changes, expected):
    for each in (body, body.at((3, 0)), pickle.loads(pickle.dumps(body)), copy.deepcopy(body)):
        changed, fresh = replace(each, **changes), Capsule((3, 0), **expected)
        assert (changed, changed.parts, changed.feet) == (fresh, fresh.parts, fresh.feet)


@pytest.mark.parametrize("body", [STACK, BOX, ROUND, FLAT])
def test_a_body_that_is_scaled_twice_still_stands_on_the_floor(body):
    smaller = replace(replace(body, radius=0.3), radius=0.125, position=(0, 0))
    assert (smaller.width, smaller.height) == pytest.approx((body.width / 4, body.height / 4))
    assert find_ground(World(Scene([FLOOR])), smaller, "exact").distance == pytest.approx(0, abs=1e-9)
    assert replace(body) == Capsule(**asdict(body)) == body


@pytest.mark.parametrize(
    ("body", "changes", "words"),
    [
        (STACK, {"size": (1, 3)}, "size needs the shape"),
        (STACK, {"shape": "cone"}, "must be one of"),
        (STACK, {"radius": -1}, "radius"),
        (BOX, {"radius": math.nan}, "radius"),
        (BOX, {"spheres": (1, 2)}, "a box has no spheres"),
        (BOX, {"size": None}, "size is missing"),
        (ROUND, {"size": (1, 3), "radius": 2}, "give a size or a radius"),
        (FLAT, {"shape": "capsule"}, "wider than it is tall"),
        (FLAT, {"shape": "spheres"}, "wider than it is tall"),
    ],
)
def test_a_change_with_no_meaning_is_refused(body, changes, words):
    with pytest.raises(SceneError, match=words):
        replace(body, **changes)


def test_a_collider_and_a_scene_keep_nothing_stale():
    line = Collider("a", [(0, 0), (2, 0), (2, 2)])
    scene = Scene([line])
    solid = replace(line, closed=True, points=[(0, 1), (2, 1), (2, 3)])
    assert World(scene).overlap((1.5, 1.5), 0.1) == []
    assert World(replace(scene, colliders=[solid])).overlap((1.5, 1.5), 0.1) == [solid]
    with pytest.raises(SceneError, match="at least 3"):
        replace(solid, points=[(0, 0), (1, 0)])
