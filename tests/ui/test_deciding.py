"""With no stage chosen, the picture shows what decides. A click wakes an idle stage."""

import math
import random
from itertools import combinations, groupby, pairwise

import pytest
import shapely
from pytest import approx

from probe_studio import Capsule, Scene, Vec2
from probe_studio.tracing.stages import IDEAS
from probe_studio.ui.painting.layers import listed_layers
from probe_studio.ui.panels.stages import row_of
from tests.support.building import FLOOR, FLOOR_AND_WALL, line, rest_on_slope, slope, solid
from tests.support.seeing import colours, seen

# The words that the picture must have for a reader to have met each idea.
WORDS = {
    "cast": ["sphere cast:", "contact"],
    "near-far": ["nearHit", "farHit", "normal"],
    "filter": ["angle filter", "85.0° is over 80°"],
    "wall": ["ray down the wall", "finds ground"],
    "simulated": ["θ = 30.0°", "simulated contact"],
}
# Where a hand would take the soles, from their start in Welcome.
PATHS = {
    "straight across": [(2.6, 0.3)],
    "low": [(-2, -0.2), (2.8, -0.2)],
    "along the ground and up": [(-2.4, 0), (-1.4, 0.3), (0.2, 1.4), (1.6, 0.6), (1.7, 1.8)],
    "loosely": [(-1.5, 0.7), (0.2, 1.6), (1.2, 0.9), (1.8, 0.7), (2.1, 2.0)],
}
STRIDE, NOTICED = 6, 18  # Pixels of the mouse's way.
LEAN = 1 / math.tan(math.radians(85))


def drag_along(user, path, shake=0):
    """Yields at each stride of a drag, whose hand trembles by `shake` pixels."""
    pixel, grip, rng = user.studio.camera.pixel, Vec2(0, 1.2), random.Random(1)
    corners = [Vec2(*each) + grip for each in (user.scene.capsule.position, *path)]
    user.press(corners[0])
    for start, end in pairwise(corners):
        count = round((end - start).length / pixel / STRIDE)
        for step in range(1, count + 1):
            user.move(start + (end - start) * (step / count) + (0, rng.uniform(-shake, shake) * pixel))
            yield
    user.release(corners[-1])


def rows(user):
    tree = user.panes.stages.tree
    return dict(zip(IDEAS[:5], map(tree.topLevelItem, range(5)), strict=True))


@pytest.mark.parametrize(
    ("path", "size"), [*((name, (1280, 720)) for name in PATHS), ("straight across", (1920, 1080))]
)
def test_a_plain_drag_over_welcome_meets_all_five_ideas_each_readable_and_none_flickers(new_user, path, size):
    user, shown, blended = new_user(), [], 0
    user.window.resize(*size)
    user.wait_for_the_run()
    for _ in drag_along(user, PATHS[path], shake=1):
        picture, camera, capsule = seen(user), user.studio.camera, user.scene.capsule
        shown.append({idea for idea, words in WORDS.items() if all(map(picture.label, words))})
        assert shown[-1] == set(user.inspection.deciding), (capsule.position, list(picture.labels))
        blended += bool(picture.label("blended normal"))
        feet = shapely.Point(camera.screen_from_world(capsule.feet))
        boxes = [shapely.box(*box.getCoords()) for box in picture.labels.values()]
        assert feet.distance(boxes).min() >= capsule.radius * camera.scale - 1, capsule.position
        assert not any(one.crosses(other) for one, other in combinations(picture.leaders, 2))
    assert blended * STRIDE >= NOTICED
    for idea in WORDS:
        stretches = [len([*run]) * STRIDE for met, run in groupby(idea in each for each in shown) if met]
        assert max(stretches, default=0) >= NOTICED, idea
    assert min([len([*run]) for _, run in groupby(shown)][1:-1]) > 1


def test_a_hand_that_trembles_between_two_ideas_keeps_the_first_until_it_moves_on(user):
    user.show(Scene([FLOOR], Capsule((2.9, 0.2))))  # The floor ends at x = 3.
    pixel, edge, shown = user.studio.camera.pixel, Vec2(3, 1.4), []
    user.press(edge - (0.1, 0))
    for pixels in (-2, 2, -2, 2, -2, 12, 2, -2, 2, -12):
        user.move(edge + (pixels * pixel, 0))
        shown += user.inspection.deciding
    assert shown == ["cast"] * 5 + ["near-far"] * 4 + ["cast"]


def test_at_a_step_the_blend_is_shown_between_the_top_and_the_side_and_the_used_normal_is_named(user):
    step = solid("step", (-3, -1), (0, -1), (0, 0.3), (-3, 0.3))
    user.show(Scene([FLOOR, step], Capsule((0.3, 0.2))))
    picture = seen(user)
    wanted = [
        ("side", "90.0°"),
        ("blended", "36.9°"),
        ("farHit", " 0.0°", "used"),
        ("nearHit", "0.300 m lower"),
    ]
    assert [words for words in wanted if not picture.label(*words)] == []


def test_ground_beneath_a_wall_says_whether_it_is_in_reach(user):
    user.show(Scene([FLOOR, line("wall", (1, 0), (1 + 3 * LEAN, 3))], Capsule((0.6, 0.9))))
    picture = seen(user)
    assert (bool(picture.label("0.900 m down", "out of reach")), bool(picture.label("too far"))) == (
        True,
        True,
    )
    user.show(Scene([FLOOR], Capsule((0, 0.3))))
    assert seen(user).label("within reach", "grounded")


def test_a_drawn_floor_and_wall_show_the_ray_down_the_wall_to_a_drag_along_the_floor(user):
    user.keys("W")
    user.drag((1, 0), (1 + 3 * LEAN, 3))
    user.drag((-2, 1), (0, 1), (0.8, 1))
    assert (user.says[0], user.inspection.deciding) == ("Grounded", ("filter", "wall"))
    assert seen(user).label("finds ground, 0.0°")
    assert seen(user).label("sin") == []  # On level ground the triangle is only a line.


def test_a_curve_of_short_faces_is_one_plain_face(user):
    arc = [(4 * math.sin(math.radians(at)), 4 * math.cos(math.radians(at)) - 4) for at in range(-40, 41, 8)]
    user.show(Scene([line("dome", *arc)], Capsule((-1.5, 0))))
    assert {user.inspection.deciding for _ in drag_along(user, [(1.5, 0)])} == {("cast",)}


@pytest.mark.parametrize(
    ("probe", "colliders", "at", "ideas"),
    [
        ("near-far", [slope(30)], rest_on_slope(30), ["cast"]),
        ("near-far", [FLOOR], (3.3, -0.1), ["near-far"]),
        ("near-far", [], (0, 0), ["cast"]),
        ("sphere", [FLOOR], (3.3, -0.1), ["cast"]),
        ("sphere", [slope(85)], rest_on_slope(85), ["filter"]),
        ("scc", [FLOOR], (0, 0.01), ["cast"]),
        ("scc", [slope(58)], Vec2(0, 0.01) + rest_on_slope(58), ["steady"]),
    ],
)
def test_the_list_says_which_stages_decide_for_any_probe(user, probe, colliders, at, ideas):
    user.show(Scene(colliders, Capsule(at), probe=probe))
    assert [key for key, item in user.stage_items.items() if row_of(item).decides] == ideas


def test_on_a_plain_face_only_the_cast_is_labelled_and_the_simulated_contact_is_idle(user):
    user.show(Scene([slope(30)], Capsule(rest_on_slope(30))))
    picture, row = seen(user), row_of(rows(user)["simulated"])
    assert picture.label("sphere cast", "already")
    assert [words for words in ("Hit", "filter", "simulated", "rest") if picture.label(words)] == []
    assert (row.idle, row.passed) == ("simulated", None)


@pytest.mark.parametrize("idea", ["wall", "simulated"])
def test_a_click_on_an_idle_stage_goes_to_the_nearest_wall_that_needs_it_in_one_step(user, idea):
    buried = solid("buried", (-4, -3), (-4 + 2 * LEAN, -1), (-3, -3))
    rock = solid("rock", (-9, -5), (9, -5), (9, 0), (-9, 0))
    walls = [line(f"wall {x}", (x, 0), (x + math.copysign(3 * LEAN, x), 3)) for x in (-8, 2)]
    user.show(scene := Scene([buried, rock, *walls], Capsule((-2, 0))))
    user.point_at_row(rows(user)[idea], click=True)
    assert user.scene.capsule.position == approx((2 - 0.5 * math.tan(math.radians(42.5)) + 0.3 * LEAN, 0.3))
    assert (user.says[0], row_of(rows(user)[idea]).passed) == ("Grounded", True)
    assert seen(user).label(WORDS[idea][-1])
    user.canvas.setFocus()
    user.keys("Ctrl+Z")
    assert user.scene == scene


def test_over_nothing_a_click_on_the_angle_filter_goes_back_to_the_ground(user):
    user.show(Scene([FLOOR], Capsule((40, 3))))
    user.point_at_row(rows(user)["filter"], click=True)
    assert (user.says[0], user.studio.camera.sees(user.scene.capsule.feet)) == ("Grounded", True)


def test_with_no_wall_to_go_to_it_says_what_to_draw_and_offers_the_lesson(user):
    user.point_at_row(rows(user)["wall"], click=True)
    assert ("draw a wall" in user.notice, user.document.undo_label) == (True, None)
    user.push(user.bench.canvas_area.notice.button)
    assert user.bench.files.lesson.stage == "wall"


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_an_idle_stage_can_be_read(user, theme):
    user.bench.choose_theme(theme)
    user.show(Scene([FLOOR_AND_WALL], Capsule((-1, 0))))
    tree = user.panes.stages.tree
    box = tree.visualItemRect(rows(user)["wall"])
    pixels = colours(tree.viewport())[box.top() : box.bottom(), box.left() : box.right()] / 255
    luminance = (((pixels + 0.055) / 1.055) ** 2.4) @ (0.2126, 0.7152, 0.0722) + 0.05
    assert luminance.max() / luminance.min() >= 4.5  # WCAG's contrast for text.


def test_the_legend_lists_one_way_faces_where_there_are_some_and_no_fan_for_an_engines_check(user):
    def listed():
        return {layer.key for layer in listed_layers(user.studio.picture())} & {"one-way", "filter"}

    assert listed() == {"filter"}
    user.show(Scene([line("plank", (-2, 0), (2, 0), one_way=True)], Capsule((0, 0)), probe="godot4"))
    assert listed() == {"one-way"}
