import pytest

from probe_studio import Scene
from probe_studio.common.errors import UserError
from probe_studio.editing.pasting import colliders_from
from probe_studio.editing.typed_numbers import number_text, typed_number, typed_numbers
from probe_studio.scene.units import METRES, Units
from tests.support.building import WALL, scene_text, solid

POINTS = [[1, 2.5], [-3, 4], [5, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "(1, 2.5), (-3, 4), (5, 0)",
        "[[1, 2.5], [-3, 4], [5, 0]]",
        '[{"x": 1, "y": 2.5}, {"y": 4, "x": -3}, {"x": "5", "y": 0}]',
        "- {x: 1, y: 2.5}\n- {x: -3, y: 4}\n- {x: 5, y: 0}",
        "new Vector2[] { new Vector2(1f, 2.5f), // 1st\n new Vector2(-3f, 4f), new Vector2(5f, 0f) };",
        "p[0] = new(1f, 2.5f, 0f);\np[1] = new Vector3(-3f, 4f, 0f);\np[2] = new Vector3(5f, 0f, 0f);",
        "points = PackedVector2Array(1, 2.5, -3, 4, 5, 0)",
        "PackedVector2Array([Vector2(1, 2.5), Vector2(-3, 4), Vector2(5, 0)])",
        "LINESTRING (1 2.5, -3 4, 5 0)",
        "1\t2.5\r\n-3\t4\r\n5\t0\r\n",
        "\ufeffx,y\n1,2.5\n-3,4\n5,0",
        "X;Y\n1;2,5\n-3;4\n5;0",
        "1\t2,5\n−3\t4\n5\t0",
        "id,y (m),x (m)\n7,2.5,1\n8,4,-3\n9,0,5",
        "1,2.5 -3,4 5,0",
        '[{"id": 7, "x": 1, "y": 2.5}, {"id": 8, "x": -3, "y": 4}, {"id": 9, "x": 5, "y": 0}]',
        "m_Offset: {x: 1, y: 0}\nm_Points:\n- {x: 0, y: 2.5}\n- {x: -4, y: 4}\n- {x: 4, y: 0}",
        "Level export\n# by hand\nx,y\nm,m\n1,2.5\n-3,4\n5,0",
    ],
)
def test_points_as_programmers_have_them_give_a_collider(text):
    [collider] = colliders_from(text, METRES)
    assert (collider.points.tolist(), collider.closed) == (POINTS, False)


@pytest.mark.parametrize(
    "text",
    [
        "POLYGON ((1 2.5, -3 4, 5 0, 1 2.5))",
        "polygon = PackedVector2Array(1, 2.5, -3, 4, 5, 0)",
        "(1, 2.5) (-3, 4) (5, 0) (1, 2.5)",
    ],
)
def test_a_polygon_is_closed(text):
    [collider] = colliders_from(text, METRES)
    assert (collider.points.tolist(), collider.closed) == (POINTS, True)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("hello", "no points"),
        ("x,y\n#N/A,1\n2,3\n4,5", "#N/A"),
        ("0,1\n#DIV/0!,1\n2,3", "#DIV/0!"),
        ("NaN,NaN\n2,3\n4,5", "NaN"),
        ("(1, 2)", "at least 2"),
        ("(1, 2, 3), (4, 5, 6)", "which two axes"),
        ("1,5,2,5\n3,5,4,5", "decimal commas"),
        ("1,500\t2\n3\t4", "decimals or thousands"),
        ("PackedVector2Array(1, 2, 3)", "3 numbers"),
        ("(1, 2), (3, 4), (5,", "cut short"),
        ("new Vector2(w / 2, 1), new Vector2(0, 0)", "not a plain number"),
        ("Vector2.up, new Vector2(1, 2)", "differs between engines"),
        ("POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 6 1, 6 2, 5 1))", "hole"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_reason(text, why):
    with pytest.raises(UserError, match=why):
        colliders_from(text, METRES)


def test_bare_points_are_in_the_games_units_and_copied_colliders_are_not_scaled():
    pixels = Units(16, y_down=True)
    assert colliders_from("(16, 32), (48, -8)", pixels)[0].points.tolist() == [[1, -2], [3, 0.5]]
    copied = [WALL, solid("rock", (0, 0), (1, 0), (0, 1), stand_angle=30)]
    assert colliders_from(scene_text(Scene(copied)), pixels) == copied


def test_a_list_of_outlines_gives_a_collider_for_each():
    outlines = [[[0, 0], [1, 0], [1, 1]], [[5, 5], [6, 5]]]
    assert [each.points.tolist() for each in colliders_from(str(outlines), METRES)] == outlines


def test_typed_numbers():
    assert [typed_number(text) for text in ("0,004", " -3 ", "85°", "0.5f", "1e-6")] == [
        0.004,
        -3,
        85,
        0.5,
        1e-6,
    ]
    assert (
        typed_numbers("0.5, 1 1.5")
        == typed_numbers("0,5; 1; 1,5")
        == typed_numbers("0,5, 1, 1,5")
        == (0.5, 1, 1.5)
    )
    assert [number_text(value) for value in (0.1 + 0.2, -3.0, -0.0)] == ["0.30000000000000004", "-3", "0"]
    for text in ("", "nan", "inf", "1e999", "1,2,3"):
        with pytest.raises(UserError):
            typed_number(text)


@pytest.mark.parametrize(
    ("more", "end"), [('"units": "px"', [2, -1]), ('"name": "a", "stand_angle": 80', [64, 32])]
)
def test_an_object_with_points_is_in_the_scenes_units_unless_it_is_from_a_scene_file(more, end):
    [pasted] = colliders_from(f'{{{more}, "points": [[0, 0], [64, 32]]}}', Units(32, y_down=True))
    assert pasted.points[1].tolist() == end


def test_a_comment_ends_with_its_line_whatever_ends_that():
    [pasted] = colliders_from("(0, 0),\r(1, 0), # the lip\r(2, 1)", METRES)
    assert pasted.points.tolist() == [[0, 0], [1, 0], [2, 1]]
