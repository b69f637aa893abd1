"""One odd value in a collider, between two tidy ones."""

import json
import re

import pytest

from probe_studio import Collider, SceneError
from probe_studio.scene.reading import parse_scene

SQUARE = [[0, 0], [1.5, 0], [1, 1], [-0.0, 1]]
NAN = float("nan")


def read(odd):
    colliders = [{"name": "first", "points": SQUARE}, {"points": SQUARE} | odd, {"points": SQUARE[:2]}]
    return parse_scene(json.dumps({"colliders": colliders}), []).colliders


def with_a_y_of(y):
    return {"points": [[0, 0], [1, y], [2, 2]]}


@pytest.mark.parametrize(
    ("odd", "meant"),
    [
        ({"points": [[0, 0], [1, 1]]},) * 2,
        ({"points": [[0, 0], [0, 0], [1, 1]], "closed": True},) * 2,
        (with_a_y_of("1"), with_a_y_of(1)),
        ({"name": ""},) * 2,
        ({"name": "é"},) * 2,
        ({"name": "\ud800"}, {"name": "\ufffd"}),
        ({"name": 7}, {"name": "7"}),
        ({"name": None, "closed": None, "stand_angle": None}, {}),
        *(({"closed": yes}, {"closed": True}) for yes in (True, 1, "yes")),
        *(({"one_way": no}, {}) for no in (0, "no")),
        ({"one_way": True, "hidden": True},) * 2,
        ({"stand_angle": 180, "slope_limit": 0}, {"stand_angle": 180.0, "slope_limit": 0.0}),
        ({"stand_angle": "60"}, {"stand_angle": 60.0}),
        ({"Locked": True}, {"locked": True}),
        ({"mine": 1}, {"extra": {"mine": 1}}),
        ({"mine": {"points": SQUARE}}, {"extra": {"mine": {"points": SQUARE}}}),
    ],
)
def test_what_is_plainly_meant_is_read(odd, meant):
    expected = Collider(**{"name": "collider 2", "points": SQUARE} | meant)
    first, found, last = read(odd)
    assert (first, found, last) == (Collider("first", SQUARE), expected, Collider("collider 3", SQUARE[:2]))
    assert repr(found.settings()) == repr(
        expected.settings()
    )  # 1 is equal to True, but is saved differently.
    assert not found.points.flags.writeable


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        ({"points": []}, "0 points, but a line needs at least 2"),
        ({"points": [[0, 0]]}, "1 point, but a line needs at least 2"),
        ({"points": [[0, 0], [1, 1]], "closed": True}, "a closed shape needs at least 3"),
        ({"points": [[1, 1]] * 3}, "all the same point"),
        ({"points": "x"}, 'points: expected a list […], found "x"'),
        ({"points": None}, 'points" is missing'),
        *((with_a_y_of(y), "points[1][1]: expected a number") for y in (True, None, [1], "\ud800")),
        (with_a_y_of(2e7), "points[1] is (1, 2e+07), past the limit"),
        *((with_a_y_of(y), "finite") for y in (10**400, NAN)),
        ({"name": []}, "name: expected text"),
        *(({"closed": odd}, "closed: expected true or false") for odd in (2, [])),
        *(
            ({"stand_angle": angle}, f"stand_angle is {angle}, but must be from 0 to 180")
            for angle in (181, -1)
        ),
        ({"stand_angle": True}, "stand_angle: expected a number, found true"),
        *(({"stand_angle": angle}, "not a finite number") for angle in (10**400, NAN)),
        ({"slope_limit": 200}, "slope_limit is 200"),
        ({"locked": True, "Locked": True}, "locked: given twice"),
        ({"mine": NAN}, "mine: holds a number that is not finite"),
    ],
    ids=lambda each: ascii(each)[:40],
)
def test_anything_else_is_refused_with_the_collider_and_the_cause(odd, cause):
    with pytest.raises(SceneError, match=rf"colliders\[1\].*{re.escape(cause)}"):
        read(odd)


def test_points_that_are_not_a_colliders_are_kept_as_they_were():
    scene = parse_scene(json.dumps({"colliders": [{"points": SQUARE}], "route": {"points": SQUARE}}), [])
    assert json.dumps(scene.extra) == json.dumps({"route": {"points": SQUARE}})
