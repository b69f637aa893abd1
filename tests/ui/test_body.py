import pytest
from pytest import approx

from probe_studio import Scene, load_scene
from tests.support.bodies import box
from tests.support.building import FLOOR, slope, solid


def pick(user, name, title):
    choice = user.control(name)
    choice.activated.emit(choice.findText(title))


def test_a_box_is_chosen_sized_given_its_probe_and_saved(user, tmp_path):
    user.tab("Body")
    pick(user, "Body shape", "Box")
    user.fill("Width", "0.8")
    user.fill("Height", "0,5")
    assert "meant for round feet" in user.verdict
    user.control("Use a box cast").click()
    assert (user.scene.probe, user.says[0]) == ("box-cast", "Grounded")
    with user.answering(tmp_path / "box.json"):
        user.keys("Ctrl+S")
    assert load_scene(tmp_path / "box.json").capsule == box(0.8, 0.5, (-2, 0))


def test_a_size_that_a_capsule_cannot_have_is_refused_with_the_reason(user):
    user.tab("Body")
    pick(user, "Body shape", "Capsule")
    user.fill("Width", "3")
    assert "wider than it is tall" in user.notice
    assert user.scene.capsule.size == (1, 2)


@pytest.mark.parametrize(
    ("grabbed", "dropped", "size"), [((0.4, 0.8), (0.7, 0.9), (1.4, 1.2)), ((0, 1.2), (0.1, 2), (0.8, 2))]
)
def test_a_handle_resizes_the_body_in_one_undo_step(user, grabbed, dropped, size):
    user.show(Scene([FLOOR], box(0.8, 1.2), probe="box-cast"))
    user.drag(grabbed, (grabbed[0] + 0.1, grabbed[1] + 0.1), dropped)
    assert (user.scene.capsule.size, user.scene.capsule.position) == (approx(size), (0, 0))
    user.keys("Ctrl+Z")
    assert user.scene.capsule.size == (0.8, 1.2)


def test_a_resting_box_that_grows_wider_rides_up_the_slope_on_its_corner(user):
    user.show(Scene([slope(45)], box(0.8, 1.2, (0, 0.4)), probe="box-cast"))
    user.tab("Body")
    user.fill("Width", "2")
    assert user.scene.capsule.position == approx((0, 1), abs=1e-5)


def test_a_dragged_box_stays_on_a_ledge_by_the_end_of_its_sole_and_stops_flush_with_a_wall(user):
    level = [
        solid("ledge", (-3, 1), (-1, 1), (-1, 0), (-3, 0)),
        FLOOR,
        solid("wall", (2, 0), (4, 0), (4, 9), (2, 9)),
    ]
    user.show(Scene(level, box(1.6, 0.6, (-2, 1)), probe="box-cast"))
    user.drag((-1.5, 1.3), (-1, 1.3), (0.25, 1.25))
    assert (user.scene.capsule.position, user.says[0]) == (approx((-0.25, 1)), "Grounded")
    user.drag((-0.25, 1.3), (0.8, 1.3), (0.8, 0.3), (1.6, 0.3))
    assert user.scene.capsule.position == approx((1.2, 0), abs=0.011)


def test_the_rule_for_casts_is_set_in_the_scene_tab(user):
    user.show(Scene([solid("block", (-3, 0), (3, 0), (3, 1), (-3, 1))], box(0.8, 1.2), probe="ray"))
    assert user.says[0] == "In the air"
    user.tab("Scene")
    pick(user, "Casts", "2D: hit what they start in")
    assert (user.scene.casts, user.says[0]) == ("2d", "Grounded")
