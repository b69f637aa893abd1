"""The figures of causes, on scenes that are no lessons."""

from dataclasses import replace

import pytest

from probe_studio import Capsule, Collider, Scene
from probe_studio.cli.main import main
from probe_studio.common.bundled import SCENES
from probe_studio.ui.painting import export
from tests.support.seeing import seen

FLOOR, WALL = [(3, 0), (-1, 0)], [(-1, 0), (-1.3, 3)]


def lit(user, scene, stage):
    user.show(scene)
    user.studio.choose_stage(stage)
    return seen(user)


@pytest.mark.parametrize("closed", [False, True])
def test_a_cast_all_shows_which_faces_are_one_collider(user, closed):
    points = [*FLOOR, WALL[1], *([(-2, 3), (-2, -1), (3, -1)] if closed else [])]
    one = Scene([Collider("room", points, closed=closed)], Capsule((-0.57, 0.4)), probe="sphere-all")
    picture = lit(user, one, "cast")
    assert (len(picture.label("all one collider")), len(picture.label("no second hit"))) == (1, 1)
    picture = lit(user, replace(one, colliders=[Collider("a", FLOOR), Collider("b", WALL)]), "cast")
    assert (len(picture.label("one hit")), picture.label("no second hit")) == (2, [])
    assert not lit(user, replace(one, probe="sphere"), "cast").label("collider")


@pytest.mark.parametrize(
    ("probe", "lift", "drawn"), [("sphere", 0, True), ("sphere", 0.2, False), ("near-far", 0, False)]
)
def test_a_wedge_is_drawn_where_it_holds_a_body_that_is_not_grounded(user, probe, lift, drawn):
    # Each side is of a 3-4-5 triangle, so the centre rests r / (3/5) above the point.
    pit = Collider("pit", [(-3, 4), (0, 0), (3, 4)], stand_angle=40)
    picture = lit(user, Scene([pit], Capsule((0, 0.5 / 0.6 - 0.5 + lift)), probe=probe), None)
    assert bool(picture.label("hold it up")) == drawn


@pytest.mark.parametrize(
    ("lesson", "flags", "stage", "layers"),
    [
        ("method/09-ray-down-the-wall", [], "wall", {"cast", "wall"}),
        ("method/09-ray-down-the-wall", ["--probe", "ray"], None, None),
        ("engines/01-downhill", [], "Snap", {"cast"}),
    ],
)
def test_render_draws_a_lesson_as_it_opens(qapp, tmp_path, monkeypatch, lesson, flags, stage, layers):
    drawn, copy = [], tmp_path / "copy.json"
    copy.write_bytes((SCENES / f"{lesson}.json").read_bytes())
    monkeypatch.setattr(export, "save_picture", lambda pictures, *_: drawn.extend(pictures))
    assert main(["render", str(copy), "-o", str(tmp_path / "x.png"), *flags]) == 0
    shown = drawn[0].lit_stage
    assert (shown and stage in (shown.key, shown.steps[0].title) and stage, drawn[0].lesson_layers) == (
        stage,
        layers,
    )
