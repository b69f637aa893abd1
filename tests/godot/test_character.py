import math
from dataclasses import replace

import pytest
from pytest import approx

from probe_studio import Capsule, Collider, Scene, Vec2, World
from probe_studio.audit.inspection import inspect, inspect_frame
from probe_studio.audit.standing import audit
from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.godot4 import move_and_slide
from probe_studio.controllers.step import Setup, advance
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.player import Input
from probe_studio.scene.units import Units
from probe_studio.tracing.steps import Cast, ContactStep, Outline, flatten
from tests.support.godot_runs import RUNS, replay
from tests.support.playing import recorded

PROBE, PIXEL = PROBES["godot4"], 1 / 32
BOX = Capsule(shape="box", size=Vec2(0.5, 1))
BODIES = [
    BOX,
    Capsule(shape="capsule", size=Vec2(0.5, 1)),
    Capsule(shape="capsule", size=Vec2(1, 1)),
    Capsule(),
]


def block(name, left, right, top):
    return Collider(name, [(left, top), (right, top), (right, -3), (left, -3)], True)


FLOOR = block("Floor", -9, 1, 0)


def scene_with(*colliders, body=BOX):
    return Scene(colliders, body, units=Units(32))


def frames_of(scene, inputs):
    setup, state = Setup(scene, World(scene), PROBE), BodyState(scene.capsule.position)
    for pressed in inputs:
        frame = advance(setup, state, pressed)
        state = frame.state
        yield frame, inspect_frame(setup, frame)


def test_a_run_starts_off_the_floor_so_its_first_frame_falls_and_does_not_snap():
    [(frame, seen)] = frames_of(scene_with(FLOOR, body=BOX.at((0, 0.9 * PIXEL))), [Input(0, True)])
    assert frame.state.position.y == approx((0.9 - 980 / 3600) * PIXEL, abs=1e-6)
    assert (
        seen.run.ground.reason
        == "The floor is 0.63 px below. The frame began off the floor, so there is no snap."
    )
    assert seen.agreement.outcome == "agree"


def test_a_step_down_is_past_the_snap():
    scene = scene_with(FLOOR, block("Lower", 1, 9, -2.9 * PIXEL))
    frame, seen = next(each for each in frames_of(scene, [Input(1)] * 20) if not each[0].state.grounded)
    assert seen.run.ground.reason.startswith("The floor is 2.9")
    assert seen.run.ground.reason.endswith(" px below, and floor_snap_length is 1 px.")
    assert [(each.title, each.passed) for each in frame.steps] == [
        ("Recovery", True),
        ("Slide 1", True),
        ("Snap", False),
    ]
    drawn = {type(step): step for step, _ in flatten(frame.steps)}
    assert drawn[Cast].limit == approx(PIXEL)
    assert drawn[Outline].shape.extent == approx((0.25 + 0.08 * PIXEL, 0.5 + 0.08 * PIXEL))


def test_a_lip_is_measured_but_a_wall_of_blocks_is_no_lip():
    lip = block("Bridge", 1, 9, 0.25 * PIXEL)
    *_, (frame, seen) = frames_of(scene_with(FLOOR, lip), [Input(1)] * 10)
    assert seen.run.ground.reason.startswith(
        "A lip of 0.25 px on 'Bridge' reads as a wall: its normal is 90°."
    )
    [wall] = [
        step.hit for step in frame.steps[1].steps if isinstance(step, ContactStep) and step.role == "side"
    ]
    assert (wall.collider, wall.point.x, wall.normal) == (lip, approx(1), approx((-1, 0), abs=1e-3))
    above = Collider("Above", [(1, 0.25 * PIXEL), (2, 0.25 * PIXEL), (2, 2), (1, 2)], True)
    *_, (frame, seen) = frames_of(scene_with(FLOOR, lip, above), [Input(1)] * 10)
    assert frame.state.memory.on_wall
    assert "lip" not in seen.run.ground.reason


@pytest.mark.parametrize(
    "name", ["ceiling-no-slide-circle", "hill-constant-speed-capsule", "fault-seam-one-way"]
)
def test_a_trace_changes_nothing_and_its_contacts_are_the_engines_flags(name):
    for (traced, state, row), (silent, same, _) in zip(
        replay(RUNS[name], silent=False), replay(RUNS[name]), strict=True
    ):
        assert (state, silent.steps, silent.runs[0].settings) == (same, [], traced.runs[0].settings)
        counted = [group for group in traced.steps[1:] if group.title != "Snap" or group.passed]
        roles = {step.role for step, _ in flatten(counted) if isinstance(step, ContactStep)}
        assert [each in roles for each in ("floor", "side", "ceiling")] == row[6:9]
        assert traced.runs[-1].ground.grounded == row[6]


def test_as_a_step_it_keeps_the_callers_memory_and_refuses_bad_settings():
    scene = scene_with(FLOOR)
    world = FrameTracer(scene, World(scene), PROBE)
    state = BodyState(Vec2(0, 0.5 * PIXEL), Vec2(6, 0), True, "mine")
    after = move_and_slide(world, BOX, state, 1 / 60)
    assert after.position == approx((0.1, 0), abs=0.08 * PIXEL)
    assert (after.memory.on_floor, after.memory.floor_normal, after.memory.own) == (
        True,
        approx((0, 1)),
        "mine",
    )
    assert move_and_slide(world, BOX, after._replace(position=Vec2(-4, 2)), 1 / 60).position == approx(
        (-3.9, 2)
    )
    with pytest.raises(UserError, match="max_slides is 0"):
        move_and_slide(world, BOX, state, 1 / 60, max_slides=0)
    with pytest.raises(UserError, match="safe_margin"):
        move_and_slide(world, BOX, state, 1 / 60, safe_margn=1)
    with pytest.raises(UserError, match="velocity"):
        move_and_slide(world, BOX, state._replace(velocity=Vec2(math.nan, 0)), 1 / 60)


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize(("gap", "grounded"), [(0, True), (0.05, True), (0.9, True), (1.1, False)])
def test_the_probe_reaches_as_far_as_its_snap(body, gap, grounded):
    scene = scene_with(FLOOR, body=body.at((0, gap * PIXEL)))
    seen = inspect(scene, World(scene), PROBE)
    assert (seen.run.ground.grounded, seen.agreement.outcome) == (grounded, "agree")
    assert (seen.run.ground.collider, seen.run.settings["reach"]) == (FLOOR if grounded else None, PIXEL)


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("closed", [False, True])
def test_the_audit_is_clean_on_gentle_hills_and_finds_a_slope_over_the_max_angle(body, closed):
    hills = [(x, math.sin(x / 1.5)) for x in range(20)] + [(19, -5), (0, -5)] * closed
    scene = scene_with(Collider("Hills", hills, closed), body=body)
    assert audit(scene, World(scene), PROBE, 0.02).findings == []
    scene = replace(scene, controller_settings={"godot4": {"floor_max_angle": 20}})
    assert "false-air" in {each.kind for each in audit(scene, World(scene), PROBE, 0.02).findings}


@pytest.mark.parametrize("probe", PROBES)
def test_it_walks_at_its_own_speed_whatever_the_probe(probe):
    scene = replace(scene_with(FLOOR), controller="godot4")
    run = recorded(Setup(scene, World(scene), PROBES[probe]), Vec2(0, 0), [Input(-1)] * 30)
    assert run.frames["position"][-1] == approx((-150 * PIXEL, 0), abs=0.08 * PIXEL)
    assert run.frames["grounded"].all()
