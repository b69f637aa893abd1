"""Logs of a level whose ground moves, from our loggers in the real engine and from formulas."""

import json
import math
import shutil
from dataclasses import replace

import pytest
from pytest import approx

from probe_studio import Capsule, Scene
from probe_studio.cli.main import main
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.runs.logs.loggers import GODOT_4, LOG_NAME
from probe_studio.scene.motion import MovableBody
from tests.support.building import solid
from tests.support.following import opened
from tests.support.games import copied_game
from tests.support.installed import needs_godot, run_godot
from tests.support.playing import setup_of

FLOOR = solid("Floor", (-90, -4), (90, -4), (90, -3), (-90, -3))
DECK = solid("Deck/Shape", (-2, -0.5), (2, -0.5), (2, 0), (-2, 0))
STILL = Scene([FLOOR, DECK], Capsule(shape="box", size=(0.5, 1.0)))
LEVEL = replace(STILL, colliders=(FLOOR, replace(DECK, may_move=MovableBody("Deck", (0, 0)))))
HEADER = "frame,time,vx,vy,x,y,grounded,platform,platform_x,platform_y,platform_angle"


def lines_of(rows, *, with_platform=True):
    """A row is the soles, the flag, and the platform's name and pose. The body has no velocity of its own."""
    lines = [HEADER, *(",".join(map(str, (at, at / 60, 0, 0, *row))) for at, row in enumerate(rows))]
    return [",".join(each.split(",")[: None if with_platform else 7]) + "\n" for each in lines]


def judged(folder, scene, rows, **options):
    (folder / LOG_NAME).write_text("".join(lines_of(rows, **options)))
    shown = opened(folder / LOG_NAME, setup_of(scene), "soles").timeline_run
    return [each.kind for each in shown.events], int(shown.frames["on_other"].sum())


def swing(frame):
    return 9 * math.sin(frame / 40), 2 - 2 * math.cos(frame / 30)


RIDE = [(*swing(at), True, "Main/Level/Deck", *swing(at), 0) for at in range(300)]


def test_a_healthy_ride_is_judged_whole_and_without_the_pose_not_at_all(tmp_path):
    assert judged(tmp_path, LEVEL, RIDE) == ([], 0)
    assert judged(tmp_path, LEVEL, RIDE, with_platform=False) == ([], 300)


def test_a_slow_eased_ride_does_not_creep_between_the_keys(tmp_path):
    xs = [math.sin(at / 90) for at in range(600)]
    assert judged(tmp_path, LEVEL, [(x, 0, True, "Deck", x, 0, 0) for x in xs]) == ([], 0)


def test_a_ride_on_a_platform_that_turns(tmp_path):
    rows = []
    for degrees in (at / 10 for at in range(200)):
        turn = math.radians(degrees)  # The box rests on its right corner, 1.25 m along the deck.
        rows.append((1.25 * math.cos(turn) - 0.25, 1.25 * math.sin(turn), True, "Deck", 0, 0, degrees))
    assert judged(tmp_path, LEVEL, rows) == ([], 0)


@pytest.mark.parametrize("scene", [LEVEL, STILL], ids=["expected to move", "not expected to"])
def test_a_body_that_its_platform_leaves_behind_slides(tmp_path, scene):
    assert judged(tmp_path, scene, [(0, 0, True, "Deck", max(at - 9, 0) / 60, 0, 0) for at in range(90)])[
        0
    ] == ["slides"]
    assert judged(tmp_path, scene, RIDE)[0] == []


def test_without_the_pose_a_fault_away_from_the_platform_is_still_found(tmp_path):
    walk = [(60 + at / 20, -3, not 30 <= at < 34) for at in range(60)]
    jump = [(63, -3 + 6 * time - 9 * time**2, True) for time in (at / 60 for at in range(41))]
    kinds, unjudged = judged(tmp_path, LEVEL, walk + jump + [(63, -3, True)] * 5, with_platform=False)
    assert ({"false-air", "false-ground"} <= set(kinds), unjudged) == (True, 0)


@pytest.mark.parametrize("with_platform", [True, False])
def test_a_ride_that_is_followed_live_is_judged_as_the_whole_log_is(tmp_path, with_platform):
    lines = lines_of(RIDE, with_platform=with_platform)
    (tmp_path / LOG_NAME).write_text("".join(lines[:10]))
    followed = opened(tmp_path / LOG_NAME, setup := setup_of(LEVEL), "soles")
    for first in range(10, len(lines), 17):
        with (tmp_path / LOG_NAME).open("a") as file:
            file.write("".join(lines[first : first + 17]))
        followed.read_on(setup)
        assert followed.timeline_run.events == []
    frames = followed.timeline_run.frames
    assert (len(frames), frames["on_other"].sum()) == (300, 0 if with_platform else 300)
    assert not followed.timeline_run.is_stale(setup)


@needs_godot
@pytest.mark.parametrize(
    ("level", "x", "kind", "cause"),
    [
        ("level", 224, "slides", "'Ferry/Shape' moves 0.8 px right in this frame, and the body stays"),
        ("level", 672, "lost-ground", "'Lift/Shape' drops 2 px in this frame"),
        ("level_fixed", 224, None, ""),
        ("level_fixed", 672, None, ""),
    ],
)
def test_godots_logger_shows_both_faults_of_the_ferry_and_none_in_its_twin(
    tmp_path, capsys, level, x, kind, cause
):
    game = copied_game("ferry", tmp_path)
    shutil.copy(GODOT_4.file, game)
    path, logger = (
        game / f"{level}.tscn",
        '[ext_resource type="Script" path="res://ground_log.gd" id="log"]\n',
    )
    text = (
        path.read_text().replace("Vector2(64, -1)", f"Vector2({x}, -1)").replace("[ext", f"{logger}[ext", 1)
    )
    path.write_text(f'{text}\n[node name="Log" type="Node" parent="Player"]\nscript = ExtResource("log")\n')
    run_godot(game, path, "--fixed-fps", "120", "--quit-after", "400")
    main(["log", str(path), str(game / LOG_NAME), "--json"])
    out, errors = capsys.readouterr()
    report = json.loads(out)
    assert "warning" not in errors
    assert report["unjudged"] < 10  # It falls the first pixel.
    assert [(each["kind"], each["cause"][: len(cause)]) for each in report["events"][:1]] == [
        (kind, cause)
    ] * bool(kind)
    if kind is None:
        run = opened(
            game / LOG_NAME, setup_of(import_level(path, Options()).scene), "origin"
        ).timeline_run.run
        assert run.frames["gap"][20:] * 16 == approx(0, abs=0.1)
