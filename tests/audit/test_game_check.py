"""A game's own ground check: its probe, its judge, its fixes, and importing it again."""

import json
import math
import random
from dataclasses import replace

import numpy as np
import pytest
import shapely
from pytest import approx

import probe_studio as ps
from probe_studio import Scene, World
from probe_studio.audit.assumptions import assumed_in, with_confirmed
from probe_studio.audit.certainty import standing_audit
from probe_studio.audit.checks import results_of
from probe_studio.audit.checks.pinning import pinned_findings, pinned_run
from probe_studio.audit.fixes.search import advice_for
from probe_studio.audit.reports import as_json, summary
from probe_studio.audit.standing.answers import answers_at
from probe_studio.audit.walking.walk import walk
from probe_studio.plugins.choice import parse_choice, with_typed_settings
from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.runs.events import events_in
from probe_studio.runs.recording import simulate
from probe_studio.runs.runner import run_scripts
from probe_studio.runs.scripts import Script
from probe_studio.scene.ground_check import GroundCheck, Source
from probe_studio.scene.motion import MovableBody
from probe_studio.scene.pending import pending_fixes, with_check_corrected, with_fix, without_pending
from probe_studio.scene.player import Held
from tests.support.building import solid
from tests.support.ground_checks import (
    BOX,
    FLOOR,
    RAMP,
    RAY,
    ROUND,
    SHELF,
    SLICK,
    SOUND,
    WALL,
    WIDE,
    block,
    imported,
    scene_with,
)
from tests.support.playing import run_check, setup_of


def stood(scene):
    return standing_audit(scene, World(scene), GAME_PROBE, 0.01, lambda _: None)


def causes(found):
    return sorted({(each.cause.code, each.collider) for each in found.findings if each.fails_audit})


def is_grounded(scene, at):
    return ps.find_ground(World(scene), scene.capsule.at(at)).grounded


@pytest.mark.parametrize("shape", ["ray", "circle", "box", "capsule", "body"])
@pytest.mark.parametrize("distance", [0.0, 0.4])
def test_the_probe_finds_what_its_swept_shape_meets_in_the_mask_alone_and_in_batches(shape, distance):
    crate = block("Crate", -3, 0, -2, 1, "Props")
    check = GroundCheck(shape, 0.3, 0.7, 0.2, 0.1, 0.15, distance, 20.0, layers=("Ground",))
    scene, chance = scene_with(check, RAMP, crate), random.Random(1)
    start = {
        "ray": shapely.Point(0.1, 0.15),
        "circle": shapely.Point(0.1, 0.15).buffer(0.3, 64),
        "box": shapely.box(-0.25, 0.05, 0.45, 0.25),
        "capsule": shapely.LineString([(-0.15, 0.15), (0.35, 0.15)]).buffer(0.1, 64),
        "body": shapely.box(-0.4, 0, 0.4, 1).buffer(0.0 if distance else 0.02, 16),
    }[shape]
    step = distance * np.array([math.sin(math.radians(20)), -math.cos(math.radians(20))])
    swept = shapely.union(start, shapely.transform(start, lambda each: each + step)).convex_hull
    ground = shapely.union(shapely.Polygon(FLOOR.points), shapely.Polygon(RAMP.points))
    poses = np.array([(chance.uniform(-4, 3), chance.uniform(-0.3, 1.4)) for _ in range(200)])
    expected = [ground.intersects(shapely.transform(swept, lambda each, at=at: each + at)) for at in poses]
    assert 10 < sum(expected) < 190
    assert [is_grounded(scene, each) for each in poses.tolist()] == expected
    plain = replace(scene, colliders=(FLOOR, RAMP), ground_check=replace(check, layers=None))
    assert answers_at(plain, World(plain), GAME_PROBE, poses, lambda _: None)[:, 0].tolist() == expected


def test_a_cast_that_starts_in_a_collider_hits_it_only_if_queries_start_in_colliders():
    sunk = GroundCheck("circle", 0.2, distance=0.1)
    assert [is_grounded(scene_with(sunk, casts=each), (0, 0)) for each in ("2d", "3d")] == [True, False]


def test_a_cast_from_the_soles_does_not_start_in_the_floor_by_rounding():
    checks = replace(SOUND, height=1.0, y=0.499999, distance=0.1), replace(RAY, y=-1e-6)
    assert all(is_grounded(scene_with(each, casts="3d"), (0, 0)) for each in checks)


def test_any_one_of_several_rays_will_do_and_a_normal_is_held_to_the_scripts_limit():
    fan = scene_with(replace(RAY, count=2, spread=0.6))
    assert [is_grounded(fan, (x, 0)) for x in (6.29, 6.31)] == [True, False]
    limits = [scene_with(replace(RAY, max_angle=each), RAMP) for each in (45, 44)]
    assert [is_grounded(each, (3, 2)) for each in limits] == [True, False]


def test_a_circle_that_is_wider_than_the_body_is_grounded_on_the_wall_and_its_own_field_cures_it():
    found = walk(setup_of(scene_with(WIDE, WALL)))
    assert causes(found) == [("check-wall", "Wall")]
    [fix] = as_json(found.with_advice(advice_for(found)), None)["fixes"]
    assert fix["text"] == "checkRadius: 0.5 → 0.35, on Hero"
    assert (fix["setting"], fix["value"], fix["clears"]) == ("checkRadius", 0.35, len(found.findings))
    assert not walk(setup_of(scene_with(replace(WIDE, radius=0.35), WALL))).findings


def test_a_fix_is_in_the_games_own_numbers_and_rewrites_a_literal():
    text = "return Physics2D.OverlapCircle(feet.position, 0.25f, mask);"
    doubled = replace(WIDE, text=text, sources=(Source("radius", file="Assets/Hero.cs", line=9, factor=2.0),))
    change = advice_for(stood(scene_with(doubled, WALL))).fixes[0].change
    assert change.text == "The number in the ground check's radius: 0.25 → 0.18, at Assets/Hero.cs:9"
    assert change.line == text.replace("0.25f", "0.18f")
    assert dict(change.check) == {"radius": approx(0.36)}


def test_one_ray_cannot_jump_from_a_ledge_or_a_slope_and_a_longer_one_is_no_fix():
    setup = setup_of(scene_with(RAY, block("Shelf", -4, 1.5, -2, 2), RAMP))
    found = walk(setup)
    assert {("check-ledge", "Shelf"), ("check-slope", "Ramp")} <= set(causes(found))
    ledges = [each for each in found.findings if each.collider == "Shelf"]
    assert sorted(each.contact for each in ledges) == [(-4, 2), (-2, 2)]
    for run in run_scripts(setup, [each.replay for each in ledges]):
        assert "jump-refused" in {each.kind for each in events_in(run)}
    [fix] = advice_for(found, wanted=[found.findings.index(ledges[0])]).fixes
    assert fix.change.line.startswith("Physics2D.OverlapBox(")
    assert fix.change.line.endswith("groundLayer)")
    assert not stood(fix.change.applied_to(setup)).findings


@pytest.mark.parametrize(
    ("layer", "texts"),
    [
        ("Props", ["Put 'Crate' on layer Ground", "Add layer Props to groundLayer, on Hero"]),
        ("Default", ["Put 'Crate' on layer Ground"]),  # With that in its mask, it would find the player.
    ],
)
def test_a_collider_outside_the_mask_is_one_finding_that_names_its_layer(layer, texts):
    found = walk(setup_of(scene_with(SOUND, block("Crate", 6, -1, 9, 0, layer))))
    [finding] = found.findings
    assert (finding.kind, finding.collider) == ("false-air", "Crate")
    assert f"layer {layer}" in finding.explanation
    assert "groundLayer" in finding.explanation
    assert [each.change.text for each in advice_for(found).fixes] == texts
    said = ps.find_ground(World(found.scene), BOX.at(finding.worst)).reason
    assert said == f"It reaches 'Crate', but its layer {layer} is not in the mask."


def test_a_layer_is_fixed_even_if_the_check_has_another_fault_there():
    fixes = advice_for(stood(scene_with(RAY, replace(SHELF, layer="Default")))).fixes
    assert "Put 'Shelf' on layer Ground" in [each.change.text for each in fixes]


def test_spikes_and_the_top_of_a_boundary_are_rightly_outside_the_mask():
    others = block("Spikes", 1, 0, 3, 0.5, "Default"), block("Limit", 5, 0, 6, 40, "Default")
    found = stood(scene_with(SOUND, *others))
    assert len(found.findings) == 2
    assert not causes(found)


def test_any_collision_is_grounded_on_a_wall_with_the_tag_until_the_normal_is_tested():
    touching = GroundCheck("body", tag="Ground")
    assert causes(stood(scene_with(touching, replace(WALL, tag="Untagged")))) == []
    found = stood(scene_with(touching, replace(WALL, tag="Ground")))
    assert causes(found) == [("check-contact", "Wall")]
    assert dict(advice_for(found).fixes[0].change.check) == {"max_angle": 60}


def test_a_long_ray_and_a_mask_with_the_players_layer_let_it_jump_in_the_air():
    long = replace(SOUND, y=0.5, distance=2.0, sources=(Source("distance", "reach", "Hero"),))
    found = stood(scene_with(long))
    assert causes(found) == [("check-air", "Floor")]
    assert 0.45 < advice_for(found).fixes[0].change.value <= 0.65  # It then reaches 0.2 at most.
    assert causes(stood(scene_with(replace(SOUND, layers=None)))) == [("check-self", "Floor")]


@pytest.mark.parametrize(("body", "check"), [(BOX, SOUND), (ROUND, replace(WIDE, radius=0.35, y=0.25))])
def test_a_sound_check_has_no_finding_on_ledges_slopes_and_walls(body, check):
    hill = solid("Hill", (-6, 0), (-2, 0), (-5, 2), (-6, 2), layer="Ground")
    assert not stood(scene_with(check, WALL, SHELF, hill, body=body)).findings


def test_round_feet_cannot_jump_from_a_ledge_only_if_friction_holds_them_there():
    ray = replace(RAY, y=0.8, distance=0.9)
    grips, slips = (scene_with(ray, SHELF, body=ROUND, controller_settings=each) for each in ({}, SLICK))
    assert (causes(stood(grips)), causes(stood(slips))) == ([("check-ledge", "Shelf")], [])


def test_a_fault_at_every_ledge_is_listed_a_few_times_and_marked_at_all():
    posts = [block(f"Post {n}", 8 + 4 * n, -1, 10 + 4 * n, 0) for n in range(30)]
    found = stood(scene_with(RAY, *posts))
    assert len(found.findings) == 5
    assert len(np.unique(np.vstack([each.marks for each in found.findings])[:, 0])) == 62


@pytest.mark.parametrize(
    ("faulty", "colliders", "mended", "mended_colliders"),
    [
        (WIDE, [WALL], replace(WIDE, radius=0.35), [WALL]),
        (RAY, [SHELF], replace(SOUND, width=0.76, height=0.12), [SHELF]),
        (SOUND, [replace(SHELF, layer="Default")], SOUND, [SHELF]),
    ],
)
def test_a_fix_is_pending_and_its_check_fails_until_the_game_has_it(
    faulty, colliders, mended, mended_colliders, tmp_path
):
    setup = setup_of(scene := imported(faulty, colliders=(FLOOR, *colliders)))
    found = walk(setup)
    change = advice_for(found).fixes[0].change
    scene = with_fix(scene, change.applied_to(setup), change.text, change.line)
    ps.save_scene(
        replace(scene, checks=pinned_findings(found, found.findings, setup)), tmp_path / "scene.json"
    )
    scene = ps.load_scene(tmp_path / "scene.json")

    def passes(scene):
        return {each.passed for each in results_of(scene, World(scene), GAME_PROBE)}

    again = imported(faulty, scene, (FLOOR, *colliders))
    assert len(pending_fixes(again)) == 1
    assert (passes(again), passes(without_pending(again))) == ({True}, {False})
    done = imported(mended, again, (FLOOR, *mended_colliders))
    assert not done.pending
    assert passes(done) == {True}
    assert passes(imported(faulty, done, (FLOOR, *colliders))) == {False}


def test_a_typed_value_outlasts_an_import_and_the_rest_follows_the_game():
    typed = with_check_corrected(imported(WIDE), {"radius": 0.3})
    check = imported(replace(WIDE, y=0.1, line=12), typed).ground_check
    assert (check.radius, check.y, check.line) == (0.3, 0.1, 12)
    given = replace(with_check_corrected(imported(None), {"shape": "box"}), probe="ground-check")
    for read in (None, WIDE):
        again = imported(read, given)
        assert (again.probe, again.ground_check) == ("ground-check", given.ground_check)


def test_a_check_that_can_no_longer_be_read_stays_as_a_guess_until_it_can():
    lost = imported(None, imported(WIDE))
    assert (lost.probe, lost.ground_check.radius) == ("ground-check", 0.5)
    assert assumed_in(lost, GAME_PROBE, None) == ("ground_check",)
    assert imported(RAY, imported(None, lost)).ground_check == RAY


def test_a_finding_that_goes_with_a_usual_value_of_a_doubtful_setting_is_uncertain_until_confirmed():
    scene = imported(replace(WIDE, assumed=("radius",)))
    assert {each.depends_on for each in stood(scene).findings} == {"ground_check"}
    assert causes(stood(with_confirmed(scene, GAME_PROBE, ["ground_check"]))) == [("check-wall", "Wall")]
    assert causes(stood(imported(replace(WIDE, assumed=("x",))))) == [("check-wall", "Wall")]
    assert assumed_in(with_check_corrected(scene, {"radius": 0.45}), GAME_PROBE, None) == ()


def test_the_command_line_sets_every_part_of_the_check():
    probe, texts = parse_choice("ground-check:shape=box,width=0.7,layers=Ground+One Way,tag=Floor")
    check = with_typed_settings(Scene(), probe, texts).ground_check
    assert (check.shape, check.width, check.layers, check.tag) == ("box", 0.7, ("Ground", "One Way"), "Floor")
    with pytest.raises(ps.SceneError, match="ray, circle, box"):
        with_typed_settings(Scene(), probe, {"shape": "cone"})
    assert json.loads(json.dumps(as_json(stood(scene_with(check)), None)))["settings"]["shape"] == "box"


def test_a_standing_audit_of_the_check_is_stale_once_the_friction_that_holds_round_feet_changes():
    scene = scene_with(RAY, SHELF, body=ROUND)
    grippy = replace(scene, controller_settings={"rigidbody": {"friction": 1.0}})
    found = stood(scene)
    assert causes(found) != causes(stood(grippy))
    assert (found.is_of(setup_of(scene)), found.is_of(setup_of(grippy))) == (True, False)


def test_a_mask_with_only_the_players_layer_is_set_to_the_grounds():
    pit = block("KillZone", 6, -4, 12, -3, "Default")
    found = stood(scene_with(replace(SOUND, layers=("Default",)), pit))
    assert causes(found) == [("check-self", "Floor")]
    assert advice_for(found).fixes[0].change.text == "Set groundLayer to Ground, on Hero"


def test_a_player_that_shares_its_layer_with_ground_is_told_to_take_another():
    crate = block("Crate", 2, 0, 3, 1, "Default")
    found = stood(scene_with(replace(SOUND, layers=("Default", "Ground")), crate))
    [fix] = advice_for(found).fixes
    assert fix.change.text == "Put the player on a layer named Player, and keep that out of groundLayer"
    assert stood(fix.change.applied_to(setup_of(found.scene))).findings == []


def test_a_collider_on_the_camera_is_a_bound_and_no_floor():
    found = stood(imported(SOUND, colliders=(FLOOR, block("Main Camera", -6, -4, 8, -3, "Default"))))
    assert [each.depends_on for each in found.findings] == ["hazard"]


@pytest.mark.parametrize(
    ("width", "marks", "doubt"),
    [
        (0.4, {"may_move": MovableBody("Thing", ps.Vec2(2, 0), 0.0)}, "hazard"),
        (2, {"may_move": MovableBody("Thing", ps.Vec2(2, 0), 0.0)}, ""),
        (0.4, {}, ""),
        (2, {"reacts": True}, "hazard"),
    ],
)
def test_a_spring_or_a_small_loose_item_may_be_out_of_the_mask_on_purpose(width, marks, doubt):
    thing = block("Thing", 2, 0, 2 + width, 0.4, "Default", **marks)
    assert [each.depends_on for each in stood(imported(SOUND, colliders=(FLOOR, thing))).findings] == [doubt]


def test_a_check_as_wide_as_the_body_meets_no_wall_in_a_slot_that_the_body_only_just_fits():
    walls = block("Left", 1, 0, 2, 6), block("Right", 2 + BOX.width + 0.005, 0, 4, 6)
    assert stood(scene_with(replace(SOUND, width=BOX.width), *walls)).findings == []


def test_a_check_inside_a_one_way_platform_is_not_said_to_find_the_wall_beside_it():
    level = block("Wall", 2, 0, 3, 6), block("Cloud", 0, 2, 2.5, 4, one_way=True)
    assert stood(scene_with(replace(SOUND, width=BOX.width), *level)).findings == []


@pytest.mark.parametrize("fall", [0, 0.01, -0.01])
def test_a_ledge_that_is_not_quite_level_is_judged_as_a_level_one(fall):
    """The circle misses from 0.1 past the edge, and the body stands firm up to 0.2."""
    shelf = solid("Shelf", (0, 2), (2, 2), (2, 3 - fall), (0, 3))
    found = stood(scene_with(GroundCheck("circle", 0.1), shelf)).findings
    assert [each.cause.code for each in found] == ["check-ledge"] * 2
    assert [each.cause.values["past"] for each in found] == [approx(0.15, abs=0.04)] * 2


def test_no_fix_puts_spikes_or_a_roof_in_the_mask_whatever_else_is_in_doubt():
    others = block("Room/Spikes", 1, 0, 3, 0.5, "Default"), block("Room/Roof", -6, 3, 0, 4, "Default")
    found = stood(imported(replace(SOUND, assumed=("shape",)), colliders=(FLOOR, *others)))
    assert [each.depends_on for each in found.findings] == ["hazard"] * 2
    assert not advice_for(found).fixes


def test_colliders_outside_the_mask_are_in_reach_by_way_of_each_other_but_not_from_above():
    steps = [block(f"Step {n}", 3 * n - 6, 3 * n, 3 * n - 4, 3 * n + 0.5, "Default") for n in (1, 2, 3)]
    clouds = [block(f"Cloud {n}", 3 * n, 40, 3 * n + 2, 41, "Default") for n in (1, 2)]
    assert causes(stood(scene_with(SOUND, *steps, *clouds))) == [("check-layer", each.name) for each in steps]


@pytest.mark.parametrize(("check", "doubt"), [(WIDE, ""), (RAY, "body")])
def test_a_fault_is_certain_for_an_assumed_body_if_round_feet_have_it_too(check, doubt):
    scene = imported(check, colliders=(FLOOR, WALL))
    record = scene.source["character"] | {"assumed": ["body"]}
    found = stood(replace(scene, source=scene.source | {"character": record}))
    assert {each.depends_on for each in found.findings} == {doubt}  # With no friction they slip off a ledge.


@pytest.mark.parametrize(
    ("name", "moves", "doubt"),
    [("Lava World/Pillar", False, ""), ("Spike Post", False, "hazard"), ("Pillar", True, "saved_pose")],
)
def test_a_hang_on_a_hazard_or_on_a_body_that_may_move_is_uncertain(name, moves, doubt):
    post = block(name, 5, 0, 6, 6, may_move=MovableBody(name, ps.Vec2(5, 0), 0.0) if moves else None)
    scene = imported(SOUND, colliders=(FLOOR, post))
    found = walk(setup_of(replace(scene, controller_settings={"rigidbody": {"friction": 0.4}})))
    assert {(each.kind, each.depends_on) for each in found.findings} == {("stuck", doubt)}


@pytest.mark.parametrize(
    ("name", "tag", "doubt"), [("Steps", "Stair", "climbing"), ("Ladder", "", "climbing"), ("Stair", "", "")]
)
def test_a_hang_on_what_a_script_may_climb_is_uncertain(name, tag, doubt):
    scene = imported(SOUND, colliders=(FLOOR, block(name, 5, 0, 6, 6, tag=tag)))
    found = walk(setup_of(replace(scene, controller_settings={"rigidbody": {"friction": 0.4}})))
    assert {(each.kind, each.depends_on) for each in found.findings} == {("stuck", doubt)}


def walked_hill(angle, **changes):
    rise = 3 * math.tan(math.radians(angle))
    hill = solid("Hill", (-6, 0), (0, 0), (-3, rise), (-6, rise), layer="Ground")
    scene = imported(SOUND, colliders=(FLOOR, hill))
    record = scene.source["character"] | {"assumed": changes.pop("assumed", [])}
    if probe := changes.get("probe"):
        record["probe"] = probe
    found = walk(setup_of(replace(scene, source=scene.source | {"character": record}, **changes)))
    return {each.kind: each.depends_on for each in found.findings if each.kind in ("slides", "lost-ground")}


@pytest.mark.parametrize(("angle", "doubt"), [(42, ""), (50, "steep")])
def test_a_rigid_body_may_be_meant_to_slide_down_a_face_of_over_46_degrees_and_to_fall_off_it(angle, doubt):
    grippy = {"rigidbody": {"friction": 0.4}}
    doubts = walked_hill(angle, controller_settings=grippy, capsule=ROUND, probe="foot-circle")
    assert doubts == {"slides": doubt, "lost-ground": doubt}


def test_a_flag_that_nothing_clears_may_never_lose_the_ground():
    assert walked_hill(40, assumed=["kept_flag"]) == {"slides": "", "lost-ground": "kept_flag"}


def test_a_stand_in_says_how_a_rigid_body_moves_but_not_what_the_game_takes_for_ground():
    doubts = walked_hill(40, assumed=["ground_check"], probe="box-cast")
    assert doubts == {"slides": "", "lost-ground": "ground_check"}


@pytest.mark.parametrize("clearance", [0.0005, 0.001])
def test_an_overhang_that_the_head_clears_by_less_than_the_skins_is_a_true_wall(clearance):
    """The soles rest 0.015 m up, and the head needs 0.02 m more."""
    beam = block("Beam", 2, BOX.height + 0.015 + clearance, 4, 3)
    setup = setup_of(scene_with(SOUND, beam))
    [run] = run_scripts(setup, [Script(ps.Vec2(0, 0.015), (Held(1, frames=80),))])
    assert run.frames["position"][-1, 0] == approx(2 - BOX.width / 2, abs=0.03)
    assert events_in(run) == []


def test_the_best_fix_of_a_summary_is_for_a_finding_that_fails_the_audit():
    found = walk(setup_of(scene_with(WIDE, WALL, controller_settings={"rigidbody": {"friction": 0.4}})))
    doubted = [each._replace(depends_on="speed" * (each.kind == "stuck")) for each in found.findings]
    found = found._replace(findings=doubted)
    for_hangs = [each for each in advice_for(found).fixes if "stuck" in each.cleared_kinds]
    assert for_hangs
    assert "Best fix" not in summary(found._replace(fixes=tuple(for_hangs)), None, [])


@pytest.mark.parametrize(("speed", "gravity", "is_seen"), [(3.0, 50.0, False), (8.0, 9.81, True)])
def test_a_hop_at_a_seam_is_a_finding_only_if_it_can_be_seen(speed, gravity, is_seen):
    """A corner tilted by 6° throws it up at a tenth of its speed: by 1 mm in one case, 3 cm in the other."""
    tiles = [block(f"Tile {n}", 6 + n, -1, 7 + n, 0) for n in range(20)]
    settings = {"rigidbody": {"speed": speed, "gravity": gravity}}
    check, body = GroundCheck("body", distance=0.3), ROUND.reshaped("capsule", 0.9, 1.8)
    setup = setup_of(scene_with(check, *tiles, body=body, controller_settings=settings))
    starts = [Script(ps.Vec2(6.3 + n / 70, 0.015), (Held(1, frames=100),)) for n in range(8)]
    assert "snap" in {each.kind for run in run_scripts(setup, starts) for each in events_in(run)}
    assert ("snap" in {each.kind for each in walk(setup).findings}) == is_seen


@pytest.mark.parametrize(("run", "slides"), [(0.15, False), (3.0, True)])
def test_round_feet_that_slip_off_a_bevelled_ledge_do_not_slide_as_on_a_slope(run, slides):
    points = (-4, 1), (run, 1), (run, 4 - run * 0.4), (0, 4), (-4, 4)
    check = replace(WIDE, radius=0.35, y=0.25)
    found = walk(setup_of(scene_with(check, solid("Ledge", *points, layer="Ground"), body=ROUND)))
    assert ("slides" in {each.kind for each in found.findings}) == slides


def test_a_hop_at_a_seam_that_barely_breaks_the_contact_is_no_lost_ground():
    tiles = [block(f"Tile {n}", 6 + n, -1, 7 + n, 0) for n in range(20)]
    settings = {"rigidbody": {"friction": 0.0, "speed": 3.0}}
    scene = scene_with(GroundCheck("body", max_angle=60), *tiles, body=ROUND, controller_settings=settings)
    assert "lost-ground" not in {each.kind for each in walk(setup_of(scene)).findings}


def test_a_check_that_is_both_too_short_and_on_no_layer_gets_no_all_clear():
    """The ray ends 0.1 m above the soles, so no mask would make it find the floor."""
    found = stood(scene_with(replace(RAY, distance=0.4, layers=())))
    assert causes(found) == [("check-floor", "Floor")]


def test_a_long_cast_that_still_starts_in_the_floor_is_not_said_to_find_it_from_the_air():
    """The box starts 0.6 m under the soles, and by the 3D rule skips a floor that it starts in."""
    check = GroundCheck("box", width=0.7, height=1.0, y=-0.1, distance=0.7)
    scene = scene_with(check, casts="3d")
    found = stood(scene)
    pins = pinned_findings(found, found.findings, setup_of(scene))
    assert pins
    assert not any(each.passed for each in results_of(replace(scene, checks=pins), World(scene), GAME_PROBE))


def test_a_pinned_run_fails_for_a_wrong_flag_that_the_user_saw():
    """The box stands with its middle 0.1 m past the floor's end, where its one ray finds nothing."""
    setup = setup_of(scene_with(RAY, controller="swept"))
    run = simulate(setup, Script(ps.Vec2(6.1, 0), (Held(frames=12),)))
    assert [each.kind for each in events_in(run)] == ["false-air"]
    check = pinned_run(run, events_in(run))
    assert not run_check(setup.scene, setup.world, check, GAME_PROBE).passed
    mended = scene_with(SOUND, controller="swept")
    assert run_check(mended, World(mended), check, GAME_PROBE).passed


def test_round_feet_that_settle_beside_a_small_bump_do_not_slide():
    bumps = [
        solid(f"Bump {x}", (x - 0.08, 0), (x + 0.08, 0), (x, 0.03), layer="Ground") for x in (-5.55, 5.55)
    ]
    fast = {"rigidbody": {"friction": 0.0, "gravity": 50.0}}
    scene = scene_with(replace(WIDE, radius=0.35, y=0.25), *bumps, body=ROUND, controller_settings=fast)
    [run] = run_scripts(setup_of(scene), [Script(ps.Vec2(5.5, 0.35), (Held(frames=40),))])
    assert run.frames["position"][-1, 0] < 5.45
    assert "slides" not in {each.kind for each in events_in(run)}


@pytest.mark.parametrize(("reacts", "doubt"), [(False, ""), (True, "hazard")])
def test_a_lip_that_is_met_only_from_a_hazard_is_in_doubt(reacts, doubt):
    scene = imported(SOUND, colliders=(replace(FLOOR, reacts=reacts), block("Plate", 2, -0.5, 4, 0.04)))
    assert {each.depends_on for each in walk(setup_of(scene)).findings if each.kind == "blocked"} == {doubt}
