"""Fixes, judged by playing the runs that were measured in Godot and by the geometry of each fault."""

import json
import math
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx

from probe_studio import Capsule, Collider, Scene, Vec2, load_scene, save_scene
from probe_studio.audit import in_worker
from probe_studio.audit.fixes.logged import advice_for_events
from probe_studio.audit.fixes.trials import WalkingTrials
from probe_studio.audit.walking.walk import walk
from probe_studio.cli.main import main
from probe_studio.common.errors import Cancelled
from probe_studio.common.worker import Worker
from probe_studio.runs.events import Event, events_in
from probe_studio.scene.player import Input
from tests.support.fixes import fixes_of
from tests.support.following import game_scene
from tests.support.godot_levels import HILL, LIP, PX, block, godot, measured
from tests.support.godot_runs import RUNS
from tests.support.playing import recorded, setup_of

ROOT = Path(__file__).parents[2]


def fixes_in(scene):
    return fixes_of(walk(setup_of(scene)))


def audited(capsys, *arguments):
    capsys.readouterr()
    main(["audit", *map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


def test_findings_that_go_to_a_worker_get_the_same_fixes():
    found = walk(setup_of(game_scene()))
    with closing(Worker()) as worker:
        sent = in_worker.fixes_in(worker, found, lambda _: None).fixes
    assert len(found.findings) > 2
    here = fixes_of(found)
    assert (
        [(each.cleared, each.among) for each in sent] == [(each.cleared, each.among) for each in here] != []
    )


def test_the_game_gets_the_snap_that_cured_it_in_godot_and_its_lip_gets_a_fix_too(tmp_path, capsys):
    scene, page = tmp_path / "level.json", tmp_path / "report.html"
    main(["import", str(ROOT / "tests/vectors/godot4-game/level.tscn"), "-o", str(scene)])
    best, *others = audited(capsys, scene, "--walk", "--html", page)["fixes"]
    assert [best[key] for key in ("setting", "value", "clears", "breaks")] == [
        "floor_snap_length",
        6 * PX,
        3,
        0,
    ]
    assert "<code>floor_snap_length = 6.0</code>" in page.read_text("utf-8")
    assert any(each["setting"] is None and "by 0.25 px" in each["text"] for each in others)
    assert audited(capsys, scene, "--walk", "--no-fixes")["fixes"] == []


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("fault-downhill", "lost-ground"),
        ("fault-downhill-slow", "lost-ground"),
        ("fault-crest", "lost-ground"),
        ("fault-ramp-top", "lost-ground"),
        ("fault-flicker", "flicker"),
        ("fault-seam-lip", "blocked"),
        ("fault-seam-slope", "blocked"),
        ("fault-seam-one-way", "stuck"),
        ("pit-60-circle", "stuck"),
    ],
)
def test_every_fix_cures_the_run_that_was_measured(fault, kind):
    setup = setup_of(measured(fault))
    inputs = [Input(int(move), bool(jump)) for move, jump, *_ in RUNS[fault]["frames"]]

    def kinds(played):
        return [each.kind for each in events_in(recorded(played, setup.scene.capsule.position, inputs))]

    fixes = [fix for fix in fixes_in(setup.scene) if set(fix.cleared_kinds) != {"false-wall"}]
    assert fixes
    assert kind in kinds(setup)
    for fix in fixes:
        assert kind not in kinds(fix.change.made_in(setup)), fix.sentence


def test_a_pit_of_60_degrees_needs_a_steeper_floor_and_godot_takes_radians():
    assert [each.change.line for each in fixes_in(measured("pit-60-circle"))] == [
        "floor_max_angle = deg_to_rad(65)"
    ]


def test_a_rigid_body_needs_one_floor_and_no_friction_on_a_wall():
    seam, wall = (load_scene(ROOT / "scenes/engines" / each) for each in ("04-seam.json", "05-clinging.json"))
    merged = fixes_in(seam)[0].change.applied_to(setup_of(seam))
    assert [sorted(each.points.tolist()) for each in merged.colliders] == [
        [[0, -1], [0, 0], [12, -1], [12, 0]]
    ]
    assert [(each.change.setting, each.change.value) for each in fixes_in(wall)] == [("friction", 0)]


def test_a_rigid_body_stays_on_a_slope_once_friction_is_over_its_tangent():
    slope = Collider("slope", [(0, 0), (10, -10 * math.tan(math.radians(30))), (0, -9)], closed=True)
    scene = replace(load_scene(ROOT / "scenes/engines/04-seam.json"), colliders=[slope])
    frictions = [each.change.value for each in fixes_in(scene) if each.change.setting == "friction"]
    assert len(frictions) == 1
    assert math.tan(math.radians(30)) < frictions[0] <= 1


def test_merging_a_room_leaves_it_hollow():
    scene = load_scene(ROOT / "scenes/engines/04-seam.json")
    room = block("left", -1, 0, 6, 7), block("right", 12, 13, 6, 7), block("roof", 0, 12, 6)
    scene = replace(scene, colliders=(*scene.colliders, *room))
    merger = next(each for each in fixes_in(scene) if each.change.part == "level")
    frames = recorded(merger.change.made_in(setup_of(scene)), Vec2(1, 0.5), [Input(1)] * 200).frames
    assert frames["position"][-1].tolist() == approx([12 - 0.4, 0], abs=0.05)


def test_lips_in_a_row_are_all_levelled():
    scene = godot(*(block(f"step {n}", 3 * n, 3 * n + 3, n * 0.25 * PX) for n in range(4)))
    fix = next(each for each in fixes_in(scene) if each.change.text.startswith("Level"))
    frames = recorded(fix.change.made_in(setup_of(scene)), Vec2(1, 0), [Input(1)] * 64).frames
    assert frames["position"][-1, 0] > 10


def test_a_logs_events_get_the_fixes_of_their_own_places_alone():
    run = recorded(setup_of(godot(HILL, LIP)), Vec2(3, 0), [Input(1)] * 55)
    made_up = Event("lost-ground", 52, 53)  # It is on level ground by then.
    fixes, [no_fix] = advice_for_events(run, [made_up, events_in(run)[0]], [0, 1], lambda _: None)
    # At 300 px/s a slope of 45° drops 5 px a frame.
    assert [(each.change.line, each.cleared) for each in fixes] == [("floor_snap_length = 6.0", (1,))]
    assert (no_fix.left, no_fix.is_repeated) == ((0,), False)


def test_a_change_that_clears_a_slope_by_making_it_a_wall_is_no_fix():
    setup = setup_of(godot(HILL))
    trials = WalkingTrials(setup, walk(setup), lambda: None)
    # The slope is 45°, and 3 m of the 14 m of ground.
    assert trials.in_full(setup_of(godot(HILL, floor_max_angle=30))) is None
    assert [each.kind for each in trials.in_full(setup_of(godot(HILL, floor_snap_length=6 * PX))).fixed] == [
        "lost-ground"
    ]


def test_a_search_can_be_cancelled():
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        fixes_of(walk(setup_of(godot(HILL))), cancel)


def test_a_thinner_sphere_that_sinks_into_a_slope_is_told_to_shrink_less(tmp_path, capsys):
    rise = 4 * math.tan(math.radians(40))
    room = Collider("room", [(0, 0), (4, rise), (4, 9), (0, 9), (0, 0)])
    scene = Scene([room], Capsule(Vec2(2, 4)), probe="sphere-shrunk")
    save_scene(scene, path := tmp_path / "slope.json")
    found = audited(capsys, path, "--fixes")
    best = found["fixes"][0]
    after = audited(capsys, path, "--probe", f"sphere-shrunk:{best['setting']}={best['value']}")
    assert best["setting"] == "shrink"
    assert best["value"] < found["settings"]["shrink"]
    assert "sinks" in [each["kind"] for each in found["findings"]]
    assert "sinks" not in [each["kind"] for each in after["findings"]]


def test_a_users_own_setting_is_searched_but_not_its_speed(tmp_path, capsys):
    save_scene(godot(HILL), path := tmp_path / "hill.json")
    own = ROOT / "resources/controllers/box_and_rays.py"
    found = audited(capsys, path, "--walk", "--controller", own)
    best = found["fixes"][0]
    after = audited(capsys, path, "--walk", "--no-fixes", "--controller", f"{own}:{best['line']}")
    assert after["settings"][best["setting"]] == approx(best["value"])
    assert len(after["findings"]) < len(found["findings"])
    assert not {"speed", "gravity", "jump_speed"} & {each["setting"] for each in found["fixes"]}


def test_a_ported_script_gets_the_nodes_setting_as_gdscript_and_not_as_an_argument(tmp_path, capsys):
    save_scene(godot(HILL), path := tmp_path / "hill.json")
    found = audited(capsys, path, "--walk", "--controller", ROOT / "resources/controllers/godot_script.py")
    # At 300 px/s a slope of 45° drops 5 px a frame.
    assert found["fixes"][0]["line"] == "floor_snap_length = 6.0  # In your game's GDScript."
