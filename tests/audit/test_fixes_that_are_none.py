"""Changes that make an event go, and cure nothing or do harm; and what is said in their place."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Collider, Ground, Length, Scene, Vec2, World, save_scene
from probe_studio.audit.fixes import measures, trials
from probe_studio.audit.fixes.logged import advice_for_events
from probe_studio.audit.fixes.motion import MEASURE_OF, Baseline
from probe_studio.audit.fixes.search import advice_for
from probe_studio.audit.standing import audit
from probe_studio.audit.walking.walk import walk
from probe_studio.cli.main import main
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.godot4 import CONTROLLER as GODOT
from probe_studio.controllers.rigidbody import CONTROLLER as RIGID_BODY
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import probe_from
from probe_studio.runs.events import events_in
from probe_studio.runs.runner import SimRunner
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.player import Input
from probe_studio.tracing.parameters import Parameter
from tests.support.godot_levels import HILL, PX, block, godot
from tests.support.playing import recorded, setup_of

FLOOR, WALL = block("floor", -2, 2, 0), block("wall", 2, 3, 4, 5)
BOX = Capsule(Vec2(0, 0), shape="box", size=Vec2(1, 1))


def rigid(*colliders, probe="foot-circle", **settings):
    body = Capsule(Vec2(0, 0), shape="capsule", size=Vec2(0.8, 1))
    return RIGID_BODY.with_settings(Scene(colliders, body, probe=probe, controller="rigidbody"), settings)


def slope_and_wall(**settings):
    top = 2 * math.tan(math.radians(30))
    slope = Collider("slope", [(-1, 0), (1, 0), (3, top), (5, top), (5, -1), (-1, -1)], closed=True)
    return rigid(slope, block("wall", 5, 6, 7, 8), **settings)


def standing(scene, probe, **settings):
    scene = probe.with_settings(scene, settings)
    return advice_for(audit(scene, World(scene), probe, 0.05))


def reading_of(kind, before, after, start, inputs):
    run, changed = (recorded(each, start, inputs) for each in (before, after))
    return Baseline(run, run.frames["position"], 1).reading(MEASURE_OF[kind], changed.frames)


def test_every_kind_of_event_has_a_measure():
    assert MEASURE_OF.keys() == EVENT_KINDS.keys()


@pytest.mark.parametrize("degrees", [60, 70])
def test_a_flicker_at_a_steep_hill_is_cured_only_by_what_stops_the_flag_changing(degrees):
    top = 2 * math.tan(math.radians(degrees))
    hill = Collider("hill", [(-2, -1), (-2, 0), (0, 0), (2, top), (3, top), (3, -1)], closed=True)
    body = Capsule(Vec2(-1, 0), shape="capsule", size=Vec2(16 * PX, 32 * PX))
    scene = replace(godot(hill, floor_block_on_wall=False, speed=100 * PX), capsule=body)
    [fix] = advice_for(walk(setup_of(scene))).fixes
    flags = recorded(fix.change.made_in(setup_of(scene)), Vec2(-1, 0), [Input(1)] * 90).frames["grounded"]
    assert (fix.change.line, flags[2:].all()) == ("floor_block_on_wall = true", True)
    assert "changes its grounded flag 0 times, from" in fix.sentence


def test_friction_for_a_slope_and_none_for_a_wall_is_a_conflict_in_every_report(tmp_path, capsys):
    save_scene(slope_and_wall(), path := tmp_path / "level.json")
    main(["audit", str(path), "--json", "--html", str(tmp_path / "report.html")])
    found = json.loads(capsys.readouterr().out)
    [conflict] = found["no_fixes"]
    none, more = sorted(conflict["refused"], key=lambda each: each["value"])
    assert (found["fixes"], none["setting"], none["value"]) == ([], "friction", 0)
    assert more["value"] > math.tan(math.radians(30))
    [slide] = none["worse"]
    # It speeds up by g (sin 30° - 0.4 cos 30°) with friction, and by g sin 30° with none.
    assert (slide["measure"], slide["after"] > 2 * slide["before"]) == ("idle-slide", True)
    assert "The usual way out" in conflict["text"]
    assert "Two needs conflict at 2 findings" in (tmp_path / "report.html").read_text("utf-8")


def test_a_long_walk_is_given_up_once_a_change_has_brought_many_findings(monkeypatch):
    level = block("yard", -3, 10, 0), *(block(f"post {x}", x, x + 1, 9, 9) for x in (2, 6))
    slick, rough = (setup_of(rigid(*level, friction=each)) for each in (0, 0.4))
    tries = trials.WalkingTrials(slick, walk(slick), lambda: None)
    monkeypatch.setattr(trials, "_TOO_MANY_NEW", 1)
    whole = tries.in_full(rough)
    monkeypatch.setattr(trials, "_SHORT_WALK", 0)
    part = tries.in_full(rough)
    # With friction, both sides of each post hold the body.
    assert (whole.is_partial, part.is_partial) == (False, True)
    assert 1 < len(part.broke) < 4 <= len(whole.broke)


def test_more_friction_is_no_cure_for_a_hang_and_none_would_bring_a_slide():
    fixes, [conflict] = advice_for(walk(setup_of(slope_and_wall(friction=0.6))))
    [refused] = conflict.refused
    assert (fixes, refused.change.value, refused.broken_kinds) == ((), 0, ("slides",))
    assert [each.measure for each in refused.harms] == [measures.IDLE_SLIDE]


def test_a_body_that_hangs_within_its_probes_reach_of_the_floor_still_hangs():
    inputs = [Input()] * 4 + [Input(1), *[Input(1, True)] * 50]
    before, after = (setup_of(rigid(FLOOR, WALL, friction=each)) for each in (0.6, 1.0))
    assert recorded(after, Vec2(1.58, 0), inputs).frames["grounded"][-1]
    assert not reading_of("stuck", before, after, Vec2(1.58, 0), inputs).is_better


@pytest.mark.parametrize("friction", [0.4, 1.5])
def test_with_no_slope_a_hang_on_a_wall_needs_no_friction_at_all(friction):
    scene = rigid(FLOOR, WALL, probe="overlap-box", friction=friction, speed=6, jump_speed=11)
    best = advice_for(walk(setup_of(replace(scene, capsule=BOX)))).fixes[0]
    assert (best.change.setting, best.change.value) == ("friction", 0)


def test_a_hang_on_a_wall_of_tiles_is_cured_by_no_friction_together_with_merged_seams():
    floor = [block(f"floor {n}", n, n + 1, 0) for n in range(-12, 2)]
    wall = [block(f"wall {n}", 2, 3, n + 1, 1) for n in range(-1, 4)]
    scene = replace(rigid(*floor, *wall, probe="overlap-box", speed=6, jump_speed=8), capsule=BOX)
    found = walk(setup_of(scene))
    assert {"stuck", "blocked"} <= {each.kind for each in found.findings}
    best, *others = (each.change for each in advice_for(found).fixes)
    assert [each.title for each in others] == ["Merge the seams"]  # No friction mends a seam.
    assert best.title == "Set friction to 0, and merge the seams"
    assert walk(best.made_in(setup_of(scene))).findings == []


def test_friction_that_keeps_a_jump_from_getting_up_a_wall_does_not_cure_the_hang():
    before, after = (setup_of(rigid(FLOOR, WALL, friction=each, speed=5, jump_speed=6)) for each in (0.4, 4))
    found = walk(before)
    hangs = [(after, each) for each in found.findings if each.kind == "stuck"]
    checks = trials.WalkingTrials(before, found, lambda: None).spot_checks(hangs)
    assert [(each.reading.is_better, each.is_cure) for each in checks] == [(True, False)]


def test_the_top_of_a_slow_jump_is_no_hang():
    inputs = [Input()] * 4 + [Input(1), *[Input(1, True)] * 60]
    before, after = (
        setup_of(rigid(FLOOR, WALL, friction=each, gravity=3, jump_speed=2)) for each in (0.05, 0)
    )
    assert reading_of("stuck", before, after, Vec2(1.58, 0), inputs).after == 0


def test_a_longer_reach_leaves_a_rigid_body_in_the_air_for_as_long():
    before = setup_of(replace(rigid(HILL), probe_settings={"foot-circle": {"reach": 0.05}}))
    after = setup_of(replace(before.scene, probe_settings={"foot-circle": {"reach": 2.0}}))
    inputs = [Input(1)] * 40
    assert recorded(after, Vec2(3, 0), inputs).frames["grounded"].all()
    reading = reading_of("lost-ground", before, after, Vec2(3, 0), inputs)
    assert reading.before == reading.after > 5
    assert not reading.is_better


def test_a_snap_that_holds_a_body_one_frame_longer_on_a_boulder_cures_no_fall():
    angles = np.linspace(0, 2 * math.pi, 32, endpoint=False)
    boulder = Collider(
        "boulder", np.column_stack([np.cos(angles), np.sin(angles)]) * 1.25 + (0, 1), closed=True
    )
    body = Capsule(Vec2(0, 2.25), shape="capsule", size=Vec2(16 * PX, 32 * PX))
    before, after = (
        setup_of(
            replace(
                godot(boulder, block("floor", -6, 6, 0), speed=170 * PX, floor_snap_length=each), capsule=body
            )
        )
        for each in (PX, 2 * PX)
    )
    reading = reading_of("lost-ground", before, after, body.position, [Input(1)] * 60)
    assert (reading.after > 15, reading.is_better) == (True, False)


@pytest.mark.parametrize(("width", "right"), [(1.02, 0.99), (1.3, 0.98)])
def test_a_sensor_that_is_too_wide_is_made_only_just_narrower_than_the_body(width, right):
    def sensor(world, capsule, reach=0.05, width: Length = width):
        return Ground(
            "ground" if world.overlap_box(capsule.position, (width + 1e-6, 2 * reach + 1e-6)) else "air", ""
        )

    [fix] = standing(Scene([FLOOR, WALL], BOX), probe_from(sensor, "sensor", "")).fixes
    assert (fix.change.setting, fix.breaks) == ("width", 0)
    assert right - 0.02 <= fix.change.value < 1


@pytest.mark.parametrize("width", [1.0, 0.5])
def test_a_reach_that_is_grounded_far_up_in_the_air_is_no_fix_for_a_ledge(width):
    scene = Scene([FLOOR], Capsule(Vec2(0, 0), shape="capsule", size=Vec2(width, 2)), strict_ledges=True)
    fixes, [conflict] = standing(scene, PROBES["foot-circle"], reach=width / 10)
    [refused] = conflict.refused
    [floating] = [each for each in refused.harms if each.measure == measures.FLOATING]
    # A circle at the soles meets a level floor from as high as its radius.
    assert (fixes, floating.after) == ((), approx(refused.change.value, abs=0.005))


def test_a_circle_that_is_wider_than_the_body_is_made_smaller():
    [fix] = standing(Scene([FLOOR, WALL], BOX), PROBES["foot-circle"], reach=0.6).fixes
    assert fix.change.value < 0.5


def test_a_round_foot_that_the_ray_still_misses_is_no_fix_and_what_was_tried_is_told(tmp_path, capsys):
    save_scene(Scene([FLOOR], BOX), path := tmp_path / "ledge.json")
    main(["audit", str(path), "--probe", "ray:reach=0.1", "--fixes"])
    out = capsys.readouterr().out
    assert "No fix for 2 findings (misses the ground):\n   Nothing that was tried cures them: a round" in out
    assert "Clears" not in out


def test_a_hang_that_only_the_log_has_is_played_from_the_log_and_gets_a_round_foot():
    level = godot(block("block", -2, 0, 0, 2), block("floor", -2, 4, -2))
    square = Capsule(Vec2(8 * PX, 20 * PX), shape="box", size=Vec2(16 * PX, 16 * PX))
    setup = setup_of(replace(level, capsule=square))
    run = recorded(setup, square.position, [Input()] * 60)
    [fix] = advice_for_events(run, events_in(run), [0], lambda _: None).fixes
    assert (walk(setup).findings, fix.change.part) == ([], "body")
    assert recorded(fix.change.made_in(setup), square.position, [Input()] * 60).end.y == approx(-2, abs=0.01)


def test_a_body_that_passes_through_a_wall_is_cured_by_what_stops_it_there():
    def glide(world, capsule, state, pressed, dt, collides, **settings):
        x = state.position.x + 0.9 * pressed.move
        if collides and abs(state.position.x) >= 0.4 and x * state.position.x < 0.4 * abs(state.position.x):
            x = math.copysign(0.4, state.position.x)
        return BodyState(Vec2(x, state.position.y), Vec2(x - state.position.x, 0) * (1 / dt), True)

    flag = Parameter("collides", False, kind="flag")
    controller = GODOT._replace(name="glide", function=glide, parameters=(flag, GODOT.parameters[-1]))
    scene = godot(block("floor", -9, 9, 0), block("sheet", -0.05, 0.05, 3, 3))
    before, after = (
        setup_of(controller.with_settings(scene, {"collides": each}), controller) for each in (False, True)
    )
    run = recorded(before, Vec2(-4.05, 0), [Input(1)] * 9)
    [event] = events_in(run)
    baseline = Baseline(run, run.frames["position"], event.first)
    reading = baseline.reading(MEASURE_OF[event.kind], recorded(after, Vec2(-4.05, 0), [Input(1)] * 9).frames)
    assert (event.kind, reading.before, reading.after) == ("passes-through", approx(4.5), approx(0.05))


def test_a_check_that_never_reaches_the_floor_gets_a_reach_with_which_the_jump_takes_off():
    # Box2D rests a body 0.015 m above the floor.
    scene = replace(
        rigid(FLOOR, probe="overlap-box"), capsule=BOX, probe_settings={"overlap-box": {"reach": 0.005}}
    )
    best = advice_for(walk(setup_of(scene))).fixes[0]
    frames = recorded(
        best.change.made_in(setup_of(scene)), Vec2(0, 0), [Input()] * 9 + [Input(0, True)] * 9
    ).frames
    assert (best.change.setting, 0.015 < best.change.value <= 0.03) == ("reach", True)
    assert frames["position"][-1, 1] > 1


def test_the_cause_steers_the_search_to_its_setting_and_its_number():
    class Watched(SimRunner):
        def run(self, setup, scripts):
            played.append(setup.arguments)
            return super().run(setup, scripts)

    played, found = [], walk(setup_of(godot(HILL)))
    advice_for(found._replace(controller=found.controller._replace(runner=Watched())))
    snaps = sorted({round(each["floor_snap_length"] / PX, 3) for each in played})
    assert {each["max_slides"] for each in played} == {4}
    # At 300 px/s a slope of 45° drops 5 px a frame. Half of the change is tried too, in case that will do.
    assert [each for each in snaps if each < 4.7] == [1, 3.5]


@pytest.mark.parametrize("is_long", [False, True])
def test_friction_that_a_weak_push_cannot_overcome_is_no_cure_and_ends_no_search(monkeypatch, is_long):
    """The slope needs a friction of tan 30° = 0.58, and above 5 / 9.81 = 0.51 the push moves nothing."""
    monkeypatch.setattr(trials, "_SHORT_WALK", 0 if is_long else math.inf)
    found = walk(setup_of(slope_and_wall(acceleration=5, gravity=9.81, friction=0.4)))
    assert "slides" in {each.kind for each in found.findings}
    assert not [each for each in advice_for(found).fixes if "slides" in each.cleared_kinds]
