"""A file read in bulk gives the scene, or the error, that it gives when read one collider at a time."""

import json
import random

import pytest

from probe_studio import SceneError
from probe_studio.scene import reading
from probe_studio.scene.bulk_reading import Gatherer

SQUARE = [[0, 0], [1.5, 0], [1, 1], [-0.0, 1]]
ODD_POINTS = [[], [[0, 0]], [[0, 0], [1, 1]], [[1, 1]] * 3, [[0, 0], [0, 0], [1, 1]], "x", None]
ODD_POINTS += [[[0, 0], [1, odd], [2, 2]] for odd in (True, "1", None, 2e7, 10**400, float("nan"), [1])]
ODD = {
    "points": ODD_POINTS,
    "name": ["", "é", "\ud800", 7, None, []],
    "closed": [True, 1, "yes", None, 2, []],
    "one_way": [True, 0, "no"],
    "stand_angle": [45, 180.0, 181, -1, True, "60", None, 10**400, float("nan")],
    "slope_limit": [0, 200],
    "hidden": [True],
    "Locked": [True],
    "mine": [1, {"points": SQUARE}],
}


def outcome(text):
    try:
        scene = reading.parse_scene(text, warnings := [])
    except SceneError as error:
        return str(error)
    assert not any(each.points.flags.writeable for each in scene.colliders)
    return scene, repr([sorted(each.settings().items()) for each in scene.colliders]), warnings


@pytest.mark.parametrize("key", ODD)
def test_tidy_or_odd_it_reads_as_it_does_one_collider_at_a_time(key, monkeypatch):
    rng = random.Random(key)
    for value in ODD[key]:
        odd = {"points": SQUARE, "closed": rng.random() < 0.5} | {key: value}
        text = json.dumps({"colliders": [{"name": "first", "points": SQUARE}, odd, {"points": SQUARE[:2]}]})
        in_bulk = outcome(text)
        with monkeypatch.context() as patched:
            patched.setattr(Gatherer, "colliders", lambda *_: None)
            assert in_bulk == outcome(text)


def test_a_tidy_file_is_read_in_bulk(monkeypatch):
    monkeypatch.delattr(reading, "_collider")
    scene = outcome(json.dumps({"colliders": [{"points": SQUARE, "closed": True, "stand_angle": 45}]}))[0]
    [only] = scene.colliders
    assert (only.name, only.points.tolist(), only.closed, only.stand_angle) == (
        "collider 1",
        SQUARE,
        True,
        45,
    )


def test_points_that_are_not_a_colliders_are_kept_as_they_were():
    document = {"colliders": [{"points": SQUARE}], "route": {"points": SQUARE}}
    assert json.dumps(outcome(json.dumps(document))[0].extra) == json.dumps({"route": {"points": SQUARE}})
