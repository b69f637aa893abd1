"""A ground check from pasted C#. The body is 0.8 by 1, with its origin in the middle."""

import pytest

from probe_studio.common.errors import UserError
from probe_studio.importers.unity.pasted import pasted_check
from probe_studio.scene.vector import Vec2


def pasted(text, answers=None):
    return pasted_check(text, Vec2(0.8, 1), Vec2(0, 0.5), answers or {}, ["Default", "Ground"])


def test_it_asks_for_each_name_and_then_knows_which_gives_what():
    line = "grounded = Physics2D.OverlapCircle(groundCheck.position, checkRadius * 2, whatIsGround);"
    check, needs = pasted(line)
    assert needs == {"groundCheck.position": "point", "checkRadius": "number", "whatIsGround": "layers"}
    assert (check.shape, set(check.assumed)) == ("circle", {"x", "y", "radius", "layers"})
    answers = {"groundCheck.position": Vec2(0, 0.05), "checkRadius": 0.125, "whatIsGround": ("Ground",)}
    check = pasted(line, answers).check
    assert (check.y, check.radius, check.layers, check.assumed) == (0.05, 0.25, ("Ground",), ())
    assert (check.source_of("radius").name, check.source_of("radius").in_game(0.5)) == ("checkRadius", 0.25)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "if (Physics2D.BoxCast(c.bounds.center, c.bounds.size - new Vector3(.1f, 0),"
            " 0, Vector2.down, .1f)) {",
            {"shape": "box", "width": 0.7, "height": 1, "y": 0.5, "distance": 0.1, "direction": 0},
        ),
        (
            "bool On() => Physics2D.Raycast(transform.position, -Vector2.up, 0.6f,"
            ' LayerMask.GetMask("Ground"));',
            {"shape": "ray", "y": 0.5, "distance": 0.6, "layers": ("Ground",)},
        ),
        (
            "Vector2 at = transform.position, side = new Vector2(0.3f, 0);\n"
            "return Physics2D.Linecast(at - side, at - side + Vector2.down) ||\n"
            "  Physics2D.Linecast(at + side, at + side + Vector2.down)"
            " || Physics2D.Raycast(at, Vector2.left, 1);",
            {"shape": "ray", "x": 0, "count": 2, "spread": 0.6, "distance": 1},
        ),
        (
            "Physics2D.OverlapAreaAll(new Vector2(-0.3f, 0.1f), new Vector2(0.3f, -0.1f)).Length > 0",
            {"shape": "box", "width": 0.6, "height": 0.2, "y": 0, "distance": 0},
        ),
        (
            "Physics2D.CapsuleCastNonAlloc(transform.position, new Vector2(0.5f, 1),"
            " CapsuleDirection2D.Vertical,"
            ' 0, Vector2.down, hits, 0.2f, ~LayerMask.GetMask("Default"))',
            {"shape": "capsule", "width": 0.5, "distance": 0.2, "layers": ("Ground",)},
        ),
        (
            "Physics2D.CircleCast(transform.position, 0.4f, distance: 0.2f, direction: Vector2.down)",
            {"distance": 0.2},
        ),
        (
            "Physics2D.Raycast(transform.position, Vector2.down, ContactFilter2D.noFilter, 0.6f).Length > 0",
            {"shape": "ray", "distance": 0.6, "layers": None},
        ),
        (
            'body.IsTouchingLayers(1 << LayerMask.NameToLayer("Ground"))',
            {"shape": "body", "layers": ("Ground",)},
        ),
    ],
)
def test_what_needs_no_answer(text, expected):
    check, needs = pasted(text)
    assert (needs, check.assumed) == ({}, ())
    assert {name: check.settings[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("c.Cast(Vector2.down, castFilter, hits, reach) > 0", {"castFilter": "layers", "reach": "number"}),
        (
            "Physics2D.OverlapBox((Vector2)transform.position + offset, new Vector2(w, size.y), 0, 1 << 8)",
            {"offset": "vector", "w": "number", "size": "vector", "1 << 8": "layers"},
        ),
        ("float r;\nbool On() { return Physics2D.OverlapCircle(transform.position, r); }", {"r": "number"}),
    ],
)
def test_what_it_asks_for(text, needs):
    assert pasted(text).needs == needs


@pytest.mark.parametrize(
    "text",
    ["", "hello there, world", "Physics2D.OverlapCircle(", "Physics2D.BoxCast(a)", "Physics.Raycast(a, b)"],
)
def test_other_text_is_refused(text):
    with pytest.raises(UserError):
        pasted(text)


def test_a_position_is_not_taken_for_the_direction_of_a_colliders_cast():
    with pytest.raises(UserError, match="place of its own"):
        pasted("c.Cast(new Vector2(0, -1), 0f, Vector2.down, hits, 0.1f) > 0")


def test_a_collider_that_is_named_as_the_feet_is_not_surely_the_whole_body():
    check = pasted('feetCollider.IsTouchingLayers(LayerMask.GetMask("Ground"))').check
    assert (check.shape, check.layers, check.assumed) == ("body", ("Ground",), ("shape",))
