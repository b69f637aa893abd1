"""A ledge, a step, a wall and a jump are no faults, and a cause names what really holds the body."""

import math

import pytest
from pytest import approx

from probe_studio import Capsule
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.causes import cause_of
from probe_studio.runs.events import events_in
from tests.support import godot_runs
from tests.support.building import line, solid
from tests.support.engines import BALL, BOX, block, kinds, played
from tests.support.logs import COLUMNS, log_of, read
from tests.support.playing import hold, run_and_events

FLOOR = block(-9, 30, 0)


def step(height):
    return line("step", (-9, 0), (0, 0), (0, -height), (90, -height))


@pytest.mark.parametrize("speed", [1, 4, 12, 20])
@pytest.mark.parametrize("height", [0.15, 0.3, 0.45, 0.6, 0.71, 0.8, 1.05])
@pytest.mark.parametrize("size", [("spheres", 1, 2), ("capsule", 0.5, 1)])
def test_round_feet_roll_off_a_step_of_any_height(size, height, speed):
    body, inputs = Capsule((-0.6, 0)).reshaped(*size), hold(1, 35 + 70 // speed)
    run, events = run_and_events([step(height)], body, inputs, walk_speed=speed)
    assert (run.frames["position"][-1, 1], events) == (approx(-height), [])


@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize("radius", [0.45, 0.5, 0.7, 1.2])
def test_rolling_off_a_round_boulder_loses_no_ground(radius, way):
    turns = [math.radians(angle) for angle in range(0, 360, 6)]
    boulder = solid("boulder", *((radius * math.cos(a), 2 + radius * (math.sin(a) - 1)) for a in turns))
    for start in (0, 0.02, 0.04):
        run, events = run_and_events([FLOOR, boulder], Capsule((start, 2)), hold(way, 70))
        assert (run.frames["position"][-1, 1], events) == (approx(0, abs=1e-6), [])


def test_a_box_that_sinks_over_a_ledge_loses_no_ground():
    box = Capsule((-0.6, 0)).reshaped("box", 1, 2)
    _, events = run_and_events([step(2)], box, hold(1, 60), PROBES["near-far"])
    assert {event.kind for event in events} == {"overlap"}


def test_godot_is_rightly_on_the_floor_in_the_frame_that_leaves_a_ramp():
    assert kinds(*godot_runs.played(godot_runs.RUNS["fault-ramp-top"])) == {"lost-ground"}


@pytest.mark.parametrize("start", [0, 0.03, 0.06, 0.09, 0.12])
def test_a_godot_box_runs_off_the_top_of_a_ramp_that_ends_in_a_ledge(start):
    ramp = solid("ramp", (1, 0), (4, 0), (4, 2))
    setup, run = played("godot4", BOX, [FLOOR, ramp], (start, 0.01), hold(0, 5) + hold(1, 70))
    assert run.frames["position"][-1, 0] > 5
    assert kinds(setup, run) == set()


@pytest.mark.parametrize("controller", ["swept", "godot4", "rigidbody"])
def test_a_jump_that_a_ceiling_ends_at_once_is_still_a_jump(controller):
    ceiling = solid("ceiling", (-9, 1.14), (9, 1.14), (9, 2), (-9, 2))
    inputs = hold(0, 10) + hold(0, 1, jump=True) + hold(0, 30)
    setup, run = played(controller, BOX, [FLOOR, ceiling], (0, 0.02), inputs)
    assert run.frames["position"][:, 1].max() > 0.1
    assert kinds(setup, run) == set()


@pytest.mark.parametrize("controller", ["swept", "godot4", "rigidbody"])
def test_a_seam_is_not_blamed_for_the_end_of_a_line_at_head_height(controller):
    level = [block(-9, 1, 0), block(1, 9, 0), line("shelf", (1, 0.8), (3, 0.8))]
    setup, run = played(controller, BOX, level, (0, 0.02), hold(0, 10) + hold(1, 50))
    assert run.frames["position"][-1, 0] == approx(1 - 0.4, abs=0.03)
    assert kinds(setup, run) == set()


@pytest.mark.parametrize("degrees", [81, 90])
@pytest.mark.parametrize("jump_speed", [8, 9, 10, 11, 12])
def test_a_rigid_body_that_jumps_at_a_wall_hangs_by_friction(jump_speed, degrees):
    level = [FLOOR, solid("wall", (1, 0), (3, 0), (3, 9), (1 + 9 / math.tan(math.radians(degrees)), 9))]
    inputs = hold(0, 10) + hold(1, 1, jump=True) + hold(1, 50)
    _, run = played("rigidbody", BOX, level, (0.3, 0.02), inputs, jump_speed=jump_speed)
    [event] = [each for each in events_in(run) if each.kind == "stuck"]
    cause = cause_of(run, event)
    assert cause.text.startswith("Friction against 'wall' holds it")
    assert cause.settings == ("friction",)


def test_a_start_that_is_pushed_off_the_edge_of_a_shelf_loses_no_ground():
    shelves = [solid("shelf", (0, top - 0.3), (1, top - 0.3), (1, top), (0, top)) for top in (2, 3, 4)]
    run, events = run_and_events([FLOOR, *shelves], Capsule((-0.49, 2.75)), hold(0, 50))
    assert (run.frames["position"][-1, 1], events) == (approx(0, abs=1e-6), [("overlap", 0, 0)])


@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize("start", [0.4, 0.5, 0.6, 0.67])
def test_a_jump_that_brushes_a_step_is_still_a_jump(way, start):
    level = [
        solid("step", *((x * way, y) for x, y in [(-2, 0), (1, 0), (1, 0.5), (9, 0.5), (9, -1), (-2, -1)]))
    ]
    body, inputs = (
        Capsule(shape="capsule", size=(0.6, 1.2)),
        hold(0, 4) + hold(way, 1) + hold(way, 50, jump=True),
    )
    assert kinds(*played("rigidbody", body, level, (start * way, 0), inputs, friction=0)) == set()


@pytest.mark.parametrize("rate", [20, 30, 60])
@pytest.mark.parametrize("jump_speed", [9, 10.3, 12.5, 14])
def test_a_small_body_under_strong_gravity_lands_with_no_jolt(rate, jump_speed):
    body, inputs = Capsule(shape="capsule", size=(0.25, 0.44)), hold(0, 5) + hold(0, rate, jump=True)
    settings = {"gravity": 47, "jump_speed": jump_speed, "frame_rate": rate}
    assert kinds(*played("godot4", body, [FLOOR], (0, 0), inputs, **settings)) == set()


def test_a_box_that_runs_off_an_outline_does_not_hop():
    level = [
        line("shelf", (133, 4), (133, 5), (131, 5), (131, 4), (133, 4)),
        line("floor", (125, 0), (140, 0)),
    ]
    body, inputs = Capsule(shape="box", size=(0.85, 1.2)), hold(0, 8) + hold(1, 40)
    for start in (131.45, 131.5, 131.58):
        assert not kinds(
            *played("rigidbody", body, level, (start, 5.015), inputs, friction=0.2, gravity=9.81)
        )


@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize("body", [BOX, BALL])
@pytest.mark.parametrize(
    ("radius", "expected"), [(0.5, set()), (1.2, set()), (2, set()), (30, {"lost-ground"})]
)
def test_godot_walks_off_a_round_prop_with_no_fault_but_hops_down_a_round_hill(way, body, radius, expected):
    turns = [math.radians(angle) for angle in range(0, 360, 5)]
    prop = solid("prop", *((radius * math.cos(a), radius * (math.sin(a) + 1)) for a in turns))
    inputs = hold(0, 5) + hold(way, 160)
    setup, run = played("godot4", body, [block(-99, 99, 0), prop], (0, 2 * radius), inputs, speed=6)
    assert kinds(setup, run) - ({"flicker"} if expected else set()) == expected


@pytest.mark.parametrize("body", [BOX, BALL])
@pytest.mark.parametrize("headroom", [0.004, 0.02, 0.06, 0.3])
def test_a_jump_under_a_low_roof_is_no_fault_in_a_log_without_keys(body, headroom):
    level = [FLOOR, solid("roof", (-9, 1 + headroom), (30, 1 + headroom), (30, 2), (-9, 2))]
    setup, run = played("godot4", body, level, (0, 0.002), hold(1, 20) + hold(1, 20, jump=True) * 3)
    assert kinds(setup, run) == kinds(setup, read(log_of(run, COLUMNS[:-2]), setup)) == set()
