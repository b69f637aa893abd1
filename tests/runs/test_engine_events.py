"""The faults that were measured in Godot 4 and in Box2D raise events, and what is no fault raises none."""

import pytest

from probe_studio.runs.events import events_in
from tests.support import godot_runs
from tests.support.building import line, slope
from tests.support.engines import BALL, BOX, TILES, block, kinds, played
from tests.support.playing import hold, measured_run

# The kind, and the frames in which the engine showed the fault.
FAULTS = {
    "fault-downhill": ("lost-ground", 18, 142),
    "fault-downhill-slow": ("lost-ground", 26, 154),
    "fault-crest": ("lost-ground", 53, 104),
    "fault-ramp-top": ("lost-ground", 33, 37),
    "fault-flicker": ("flicker", 23, 97),
    "fault-seam-lip": ("blocked", 30, 67),
    "fault-seam-slope": ("blocked", 10, 80),
    "fault-seam-one-way": ("stuck", 16, 74),
    "pit-60-circle": ("stuck", 28, 170),
}
HEALTHY = ("tiles", "flat", "hill", "ledge", "wall-o", "wall-l", "ceiling", "one-way", "slope-50", "slope-60")
CHARACTERS = [(name, body) for name in ("swept", "godot4", "rigidbody") for body in (BOX, BALL)]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_of_godot_is_an_event_where_it_happens_and_its_twins_have_none(name):
    kind, first, last = FAULTS[name]
    _, run = godot_runs.played(godot_runs.RUNS[name])
    found = [event for event in events_in(run) if event.kind == kind]
    assert found
    assert all(first <= event.first <= event.last <= last for event in found)
    for twin in (each for each in godot_runs.RUNS.values() if each.get("twin_of") == name):
        # Out of its pit, that body hops down the sides, as it does in Godot.
        assert kinds(*godot_runs.played(twin)) <= ({"lost-ground"} if "pit" in name else set())


@pytest.mark.parametrize("name", [name for name in godot_runs.RUNS if name.startswith(HEALTHY)])
def test_a_healthy_run_of_godot_has_no_event(name):
    assert kinds(*godot_runs.played(godot_runs.RUNS[name])) == set()


def test_the_four_faults_of_a_rigid_body():
    run_across = hold(0, 30) + hold(1, 200)
    for body, fault in ((BOX, "blocked"), (BALL, "snap")):
        assert fault in kinds(*played("rigidbody", body, TILES, (1.5, 2), run_across, speed=3))
        assert not kinds(*played("rigidbody", body, [block(-3, 30, 0)], (1.5, 2), run_across, speed=3))
    for friction, expected in ((0.4, {"stuck"}), (0, set())):
        level = [block(-9, 1, 0), block(1, 2, 9)]
        assert kinds(*played("rigidbody", BOX, level, (0.3, 3), hold(1, 70), friction=friction)) == expected
    for degrees, expected in ((30, {"slides"}), (10, set())):
        assert kinds(*played("rigidbody", BOX, [slope(degrees)], (0, 0.3), hold(0, 80))) == expected


@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize("controller", ["swept", "godot4", "rigidbody"])
@pytest.mark.parametrize(("height", "expected"), [(0.05, {"blocked"}), (0.11, set()), (3, set())])
def test_a_lip_blocks_a_box_in_a_run_and_in_its_log_and_a_step_does_not(controller, way, height, expected):
    level = [line("ground", (-9 * way, 0), (way, 0), (way, height), (9 * way, height))]
    setup, run = played(controller, BOX, level, (0, 0.02), hold(0, 10) + hold(way, 50))
    assert kinds(setup, run) == expected
    log = run.frames.copy()
    log["move"], log["channels"] = 0, 0
    assert {event.kind for event in events_in(measured_run(setup, log))} == expected


@pytest.mark.parametrize(("controller", "body"), CHARACTERS)
def test_turning_stopping_jumping_and_a_wall_on_tiles_are_no_events(controller, body):
    floor = [block(-30, 3, 0)] if controller == "rigidbody" else TILES
    inputs = hold(0, 10) + hold(1, 9) + hold(-1, 9) + hold(0, 40) + hold(0, 80, jump=True) + hold(1, 90)
    assert not kinds(*played(controller, body, [*floor, block(3, 4, 9, "wall")], (0, 0.02), inputs))


@pytest.mark.parametrize("body", [BOX, BALL])
def test_leaving_a_crest_is_lost_ground_even_over_a_pit_and_leaving_a_step_is_not(body):
    inputs = hold(0, 10) + hold(1, 60)
    level = [line("hill", (-9, 0), (0, 0), (1.5, -1)), line("beyond", (2.5, -3), (30, -3))]
    assert "lost-ground" in kinds(*played("godot4", body, level, (-1, 0.02), inputs))
    step = [line("step", (-9, 0), (0, 0), (0, -0.2), (30, -0.2))]
    assert not kinds(*played("godot4", body, step, (-1, 0.02), inputs))
