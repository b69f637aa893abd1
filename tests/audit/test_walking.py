"""The walking audit, on levels whose faults were measured in Godot or follow from their geometry."""

import csv
import json
import math
from dataclasses import replace

import pytest
from pytest import approx

from probe_studio import BodyState, Collider, Scene, Vec2, load_scene, save_scene
from probe_studio.audit.findings import diff_findings
from probe_studio.audit.walking.walk import walk, walk_again
from probe_studio.cli.main import main
from probe_studio.common.errors import Cancelled, UserError
from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.runs.events import events_in
from probe_studio.scene.player import unpacked
from tests.support.godot_levels import BOX, HILL, LIP, PX, block, godot, measured
from tests.support.godot_runs import RUNS
from tests.support.playing import recorded, setup_of


def places(found, kind):
    return sorted((each.start.x, each.end.x) for each in found.findings if each.kind == kind)


@pytest.mark.parametrize(
    ("fault", "cure", "kind", "frame"),
    [
        ("fault-downhill", "cure-downhill", "lost-ground", 18),
        ("fault-downhill-slow", "cure-downhill-slow", "lost-ground", 26),
        ("fault-crest", "cure-crest", "lost-ground", 53),
        ("fault-ramp-top", "cure-ramp-top", "lost-ground", 33),
        ("fault-flicker", "cure-flicker", "flicker", 30),
        ("fault-flicker", "cure-flicker-by-angle", "flicker", 30),
        ("fault-seam-lip", "cure-seam-lip", "blocked", 40),
        ("fault-seam-slope", "cure-seam-slope", "blocked", 42),
        ("fault-seam-one-way", "cure-seam-one-way", "stuck", 50),
        ("pit-60-circle", "cure-pit", "stuck", 45),
    ],
)
def test_each_fault_of_godot_is_found_where_the_engine_had_it_and_replays(fault, cure, kind, frame):
    setup, x = setup_of(measured(fault)), RUNS[fault]["frames"][frame][2] * PX
    found = walk(setup)
    assert any(left - 10 * PX <= x <= right + 10 * PX for left, right in places(found, kind))
    for finding in found.findings:
        run = recorded(setup_of(measured(fault)), finding.replay.start, unpacked(finding.replay.inputs))
        assert finding.kind in [each.kind for each in events_in(run)]
        assert len(run.frames) < 200
    assert places(walk(setup_of(measured(cure))), kind) == []


@pytest.mark.parametrize("controller", ["godot4", "swept"])
@pytest.mark.parametrize("body", [BOX, BOX.reshaped("capsule", 20 * PX, 40 * PX)])
def test_walls_ledges_gaps_and_platforms_are_no_findings(controller, body):
    shelf = Collider("shelf", [(3, 1.5), (6, 1.5)], one_way=True)
    level = block("floor", 0, 9, 0), block("wall", -1, 0, 6, 7), block("island", 12.3, 15, -2), shelf
    probe = "godot4" if controller == "godot4" else "exact" if body.is_box else "near-far"
    found = walk(setup_of(replace(godot(*level), capsule=body, controller=controller, probe=probe)))
    assert found.findings == []
    # That is three times each way over 14.7 m of ground, less a little at each start.
    assert 6 * 13 < found.coverage.travelled < 6 * 17


def test_rolling_off_a_boulder_or_down_a_high_step_is_no_finding():
    rim = [(20 + math.cos(turn / 10) / 2, 2.6 + math.sin(turn / 10) / 2) for turn in range(63)]
    level = block("floor", 0, 30, 0), block("step", 3, 8, 0.71, 0.71), Collider("boulder", rim, closed=True)
    assert walk(setup_of(Scene(level))).findings == []


def test_stepping_off_the_tip_of_a_post_is_no_finding():
    assert walk(setup_of(godot(Collider("post", [(5, 0), (5, 9)])))).findings == []


def test_it_goes_on_past_each_lip_on_every_storey():
    steps = [block(f"{top} {n}", 3 * n, 3 * n + 3, top + n * 0.25 * PX) for top in (0, 8) for n in range(4)]
    found = walk(setup_of(godot(*steps)))
    assert {each.kind for each in found.findings} == {"blocked"}
    stops = sorted((round(each.worst.y), each.worst.x) for each in found.findings)
    assert stops == [(top, approx(x - 10 * PX, abs=0.01)) for top in (0, 8) for x in (3, 6, 9)]


def test_a_flush_seam_is_not_called_a_lip():
    assert "seam" in walk(setup_of(measured("fault-seam-slope"))).in_plain_words


def test_a_lip_under_a_flight_is_found():
    ramp = Collider("ramp", [(0, 0), (4, 0), (4.5, -0.5), (5.6, -0.5), (5.6, -2), (0, -2)], closed=True)
    found = walk(setup_of(godot(ramp, block("bridge", 5.6, 12, -0.5 + 0.25 * PX))))
    assert places(found, "blocked") == [approx((5.6 - 10 * PX,) * 2, abs=0.01)]


def test_a_rigid_body_hangs_on_a_wall_and_slides_down_a_slope():
    ground = Collider("ground", [(0, 0), (5, 0), (10, -2.9), (10, -5), (0, -5)], closed=True)
    scene = Scene([ground, block("wall", -1, 0, 9, 10)], BOX, probe="box-cast", controller="rigidbody")
    found = walk(setup_of(scene))
    assert any(left == approx(10 * PX, abs=0.03) for left, _ in places(found, "stuck"))
    assert any(5 < left < 10 for left, _ in places(found, "slides"))


@pytest.mark.parametrize("rate", [30, 120, 240])
def test_a_hang_is_waited_for_at_any_frame_rate(rate):
    room = block("floor", 0, 3, 0), block("wall", -1, 0, 9, 10)
    settings = {"rigidbody": {"frame_rate": rate}}
    scene = Scene(room, BOX, probe="box-cast", controller="rigidbody", controller_settings=settings)
    assert places(walk(setup_of(scene)), "stuck") == [approx((10 * PX,) * 2, abs=0.03)]


def test_a_controller_that_is_not_the_scenes_is_walked():
    scene = replace(godot(HILL), controller="swept")
    assert places(walk(setup_of(scene, CONTROLLER._replace(name="mine.py"))), "lost-ground")


@pytest.mark.parametrize("tenths", range(10))
def test_a_fault_under_half_a_stride_wide_is_found_wherever_it_lies(tenths):
    stride = 0.25
    left = 5 + tenths * stride / 10

    def glide(world, capsule, state, pressed, dt, **settings):
        x = state.position.x + pressed.move * stride
        return BodyState(
            Vec2(x, 0), Vec2(pressed.move * stride / dt, 0), not left <= x <= left + 0.4 * stride
        )

    room = block("floor", 0, 10, 0), block("west", -1, 0, 6, 7), block("east", 10, 11, 6, 7)
    gliding = CONTROLLER._replace(name="glide", function=glide)
    found = walk(setup_of(godot(*room), gliding), (Vec2(0, -1), Vec2(10, 1)))
    [(start, end)] = places(found, "lost-ground")
    assert start - stride <= left <= end + stride


def test_walking_again_tells_what_was_cleared_what_is_new_and_how_far_it_got():
    before = walk(setup_of(godot(HILL, LIP)))
    assert before.in_plain_words == "1 place where you lose the ground, 1 lip that stops you"
    snapped = walk_again(before, setup_of(godot(HILL, LIP, floor_snap_length=6 * PX)))
    assert ([each.kind for each in snapped.cleared], snapped.new) == (["lost-ground"], [])
    moved = walk_again(before, setup_of(godot(HILL, block("bridge", 11, 18, -3 + 0.25 * PX))))
    assert [each.kind for each in moved.cleared + moved.new] == ["blocked", "blocked"]
    # With the slope too steep for a floor its fault is gone, but so is a part of the walk.
    walled = walk_again(before, setup_of(godot(HILL, LIP, floor_max_angle=30)))
    assert walled.walk.coverage.travelled < before.coverage.travelled - 6 * 2
    with pytest.raises(UserError, match="does not move"):
        walk_again(before, setup_of(godot(HILL, LIP, speed=0)))


def test_a_finding_that_spreads_is_new_and_one_that_shrinks_is_not():
    longer = Collider("hill", [(0, 0), (4, 0), (11, -7), (14, -7), (14, -9), (0, -9)], closed=True)
    short, long = (walk(setup_of(godot(each))) for each in (HILL, longer))
    spread, shrunk = walk_again(short, setup_of(godot(longer))), walk_again(long, setup_of(godot(HILL)))
    assert (spread.cleared, [each.kind for each in spread.new]) == ([], ["lost-ground"])
    assert diff_findings(long.findings, long.findings, long.step) == ([], [])
    assert shrunk.cleared == []


def test_only_the_runs_near_a_finding_can_be_played():
    level = HILL, LIP, block("far", 40, 90, 0)
    before = walk(setup_of(godot(*level)))
    near = walk_again(before, setup_of(godot(*level)), near=before.findings[1:])
    assert (near.cleared, near.new) == ([], [])
    assert 0 < near.walk.coverage.frames < before.coverage.frames / 2


def test_the_frames_grow_in_line_with_the_ground():
    short, long = (
        walk(setup_of(godot(block("floor", 0, length, 0)))).coverage.frames for length in (60, 180)
    )
    assert long / short == approx(3, rel=0.1)


def test_a_level_that_is_too_large_is_refused_and_a_part_of_it_is_walked():
    setup = setup_of(godot(HILL, Collider("road", [(20, 0), (90_020, 0)])))
    with pytest.raises(UserError, match=r"2,880,448 px of ground.*--within"):
        walk(setup)
    part = walk(setup, (Vec2(0, -9), Vec2(30, 9)))
    assert len(places(part, "lost-ground")) == 1
    assert part.coverage.travelled < 6 * 30


def test_progress_rises_and_can_cancel():
    seen = []

    def progress(done):
        seen.append(done)
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        walk(setup_of(godot(HILL)), progress=progress)
    assert seen == sorted(seen)


@pytest.fixture
def level(tmp_path):
    save_scene(godot(HILL, replace(LIP, name="=<b>")), tmp_path / "level.json")
    return str(tmp_path / "level.json")


def test_the_json_is_the_same_each_time_and_play_replays_it(level, tmp_path, capsys):
    assert main(["audit", level, "--walk", "--json"]) == 1
    report = json.loads(text := capsys.readouterr().out)
    main(["audit", level, "--walk", "--json"])
    assert capsys.readouterr().out == text
    assert [each["kind"] for each in report["findings"]] == ["lost-ground", "blocked"]
    snap = report["fixes"][0]
    assert (snap["setting"], snap["clears"], snap["breaks"]) == ("floor_snap_length", 1, 0)
    assert report["frames"] > report["runs"] > 0
    for finding in report["findings"]:
        (tmp_path / "inputs.json").write_text(json.dumps(finding["inputs"]))
        at = ",".join(map(repr, finding["start"]))
        main(["play", level, "--inputs", str(tmp_path / "inputs.json"), "--at", at, "--json"])
        assert any(finding["kind"] in frame["events"] for frame in json.loads(capsys.readouterr().out))


def test_reports_against_another_controller(level, tmp_path, capsys):
    files = ["--csv", str(tmp_path / "a.csv"), "--html", str(tmp_path / "a.html")]
    cured = ["--controller", "godot4:floor_snap_length=6px", "--against", "godot4"]
    assert main(["audit", level, "--walk", *cured, *files]) == 1
    text = capsys.readouterr().out
    assert "1 lip that stops you." in text
    assert "godot4:floor_snap_length=6px: 1 finding" in text
    assert "1 fixed, 0 broke" in text
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["kind"], row["change"]) for row in rows] == [
        ("blocked", "remains"),
        ("lost-ground", "fixed"),
    ]
    assert rows[0]["collider"] == "'=<b>"
    assert "0.25 px" in rows[0]["cause"]
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.count("<img") == 2
    assert "<b>" not in page


def test_accepting_saves_no_flag_and_passes(level):
    cured = ["audit", level, "--walk", "--controller", "godot4:floor_snap_length=6px"]
    assert main([*cured, "--accept", "1"]) == 0
    assert (main(cured), main(cured[:3])) == (0, 1)
    assert load_scene(level).controller_settings == {}


def test_a_part_is_chosen_in_the_scenes_pixels(level, capsys):
    main(["audit", level, "--walk", "--within", "350,200,600,0px", "--json"])
    assert [each["kind"] for each in json.loads(capsys.readouterr().out)["findings"]] == ["blocked"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--stand", "--controller", "godot4"], "for a walk"),
        (["--walk", "--step", "1"], "standing audit"),
        (["--walk", "--within", "1,2,3"], "two corners"),
        (["--walk", "--against", "ray"], "runs no probe"),
    ],
)
def test_flags_that_do_not_go_together(level, capsys, flags, said):
    assert main(["audit", level, *flags]) == 2
    assert said in capsys.readouterr().err
