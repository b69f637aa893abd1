"""A healthy ride has no event, and each fault of a platform has its event and its numbers."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.runs.causes import cause_of
from probe_studio.runs.events import events_in
from probe_studio.runs.frames import Channel
from probe_studio.runs.recording import Recording
from probe_studio.runs.terrain.pinches import pinch_at
from probe_studio.scene.motion import Motion
from tests.support.building import solid
from tests.support.engines import BALL, BOX
from tests.support.playing import continued, hold, kinds, measured_run
from tests.support.rides import SORTS, as_logged, healthy_ride, ridden, ride_setup, slab, there_and_back

RIDERS = {
    "swept": {},
    "scc": {},
    "godot4": {"speed": 4.0, "jump_speed": 7.0},
    "rigidbody": {"rides_platforms": True, "friction": 0.0},
}
EACH_RIDER = pytest.mark.parametrize("controller", RIDERS)
WAYS = pytest.mark.parametrize("way", [-1, 1])


def rider(controller, colliders, body=BOX, **settings):
    return ride_setup(controller, colliders, body, **RIDERS[controller] | settings)


def only_event(run, kind):
    [event] = [each for each in events_in(run) if each.kind == kind]
    return event, cause_of(run, event)


def is_in_harms_way(sort, run, index):
    """Random keys may take the body under a platform, or between it and a wall. What follows is no ride."""
    y, time = run.frames["position"][index, 1], run.frames["level_time"][index]
    decks = (each.points_at(time) for each in run.setup.scene.colliders if each.motion)
    return sort != "pusher" and y < min(each[:, 1].max() for each in decks) - 0.3


@EACH_RIDER
def test_a_healthy_ride_has_no_event_whether_played_or_logged(controller):
    # The edge of any step throws up round feet that are rigid, whether it moves or not.
    bodies = (BOX, BOX if controller == "rigidbody" else BALL)
    rides = [
        healthy_ride(seed, controller, bodies=bodies, **RIDERS[controller]) for seed in range(2 * len(SORTS))
    ]
    found = [
        (seed, sort, event)
        for seed, (sort, run) in enumerate(rides)
        for each in (run, as_logged(run))
        for event in events_in(each)
        if not is_in_harms_way(sort, run, event.first)
    ]
    assert found == []
    assert sum(run.frames["carry"].any() or run.frames["pushed"].any() for _, run in rides) > 1.5 * len(SORTS)


def test_the_carry_is_the_platforms_own_step_and_the_platform_is_kept_through_a_jump():
    ferry = slab("ferry", -9, 9, 0, *there_and_back(6, 3, 3))
    setup = ride_setup("swept", [ferry])
    run = ridden(setup, (0, 0), hold(0, 10) + hold(0, 15, jump=True))
    assert run.frames["carry"][1:10] == approx(np.tile([2 / 60, 1 / 60], (9, 1)))
    assert (run.frames["platform"] == 1).all()
    assert not run.frames["carry"][13:].any()


def test_a_run_that_is_measured_a_frame_at_a_time_is_measured_alike():
    _, whole = healthy_ride(4, "swept")
    recording = Recording(whole.setup, whole.script)
    for _ in recording.play_script():
        frames = recording.run.frames
    for name in ("platform", "carry", "pushed", "gap"):
        np.testing.assert_allclose(frames[name], whole.frames[name], atol=1e-6)


@EACH_RIDER
@WAYS
def test_a_platform_that_does_not_carry_leaves_the_body_behind(controller, way):
    setup = rider(controller, [slab("ferry", -4, 4, 0, *there_and_back(3 * way, 0, 2), carries=False)])
    run = ridden(setup, (0, 0), hold(0, 60))
    for each in (run, as_logged(run)):
        assert kinds(each) == {"slides"}
        _, cause = only_event(each, "slides")
        assert [fact.code for fact in cause.facts] == ["left-behind", "has-no-velocity"]
        assert (cause.values["moved"], cause.values["body"]) == (approx(1.5 * setup.dt), None)


def idler(share):
    """A user's controller that only takes on that share of the ground's velocity."""

    def controller(world, capsule, state, pressed, dt, **_):
        velocity = world.velocity_at(world.raycast(capsule.feet, (0, -1)))
        return state._replace(position=state.position + velocity * (share * dt))

    return CONTROLLER._replace(name="own", function=controller, is_users=True, uses_move_and_slide=False)


@pytest.mark.parametrize(
    ("share", "codes"),
    [(1, []), (0, ["left-behind", "code-must-carry"]), (0.5, ["left-behind"]), (2, ["runs-ahead"])],
)
def test_a_users_controller_must_add_the_grounds_velocity_once(share, codes):
    ferry = slab("ferry", -4, 4, 0, *there_and_back(3, 0, 2))
    run = ridden(ride_setup(idler(share), [ferry]), (0, 0), hold(0, 60))
    causes = [cause_of(run, each) for each in events_in(run)]
    assert [fact.code for cause in causes for fact in cause.facts] == codes
    assert all((each.values["body"] or 0) == approx(share * 1.5 / 60) for each in causes)


@pytest.mark.parametrize("pixels", [0.8, 2.5])
@pytest.mark.parametrize("half", [0.5, 4])
def test_a_lift_that_does_not_carry_is_lost_if_it_drops_further_than_the_snap(pixels, half):
    keys = there_and_back(0, -pixels * 60 / 32, 1, pause=0.25)
    setup = rider("godot4", [slab("Lift", -half, half, 0, *keys, carries=False)])
    run = ridden(setup, (0, 0), hold(0, 80))
    for each in (run, as_logged(run)):
        events = [event for event in events_in(each) if event.kind == "lost-ground"]
        assert [event.first for event in events[:1]] == [16] * (pixels > 1)
        for event in events[:1]:
            text = cause_of(each, event).text
            assert "'Lift' drops 2.5 px in this frame" in text
            assert "floor_snap_length is 1 px" in text


def test_a_jump_on_the_way_down_is_refused_only_if_the_lift_has_been_lost():
    keys, inputs = there_and_back(0, -4, 1, pause=0.25), hold(0, 22) + hold(0, 30, jump=True)
    assert kinds(ridden(rider("godot4", [slab("lift", -2, 2, 0, *keys)]), (0, 0), inputs)) == set()
    lift = slab("lift", -2, 2, 0, *keys, collision_layer=2)
    run = ridden(rider("godot4", [lift], platform_floor_layers=1), (0, 0), inputs)
    event, cause = only_event(run, "jump-refused")
    assert (event.first, cause.code, cause.values["speed"]) == (22, "falls-over-lift", approx(-4))
    assert cause.settings == ("platform_floor_layers",)


def test_a_floor_that_falls_away_for_good_has_ended():
    trap = slab("trap", -2, 2, 0, (0.25, 0, 0, 0), (1, 0, -30, 0), repeat=False, carries=False)
    run = ridden(rider("godot4", [trap, slab("pit", -9, 9, -3)]), (0, 0), hold(0, 70))
    assert run.end.y == approx(-3, abs=0.01)
    assert kinds(run) == set()


def test_a_rigid_body_may_hop_as_its_lift_stops_but_not_be_left_far_above_one_that_starts_down():
    def ride(dy):
        lift = slab("lift", -2, 2, 0, *there_and_back(0, dy, 0.5, pause=0.6))
        return ridden(ride_setup("rigidbody", [lift]), (0, 0), hold(0, 80))

    # At 5 m/s, each parts the two by 5² / 2g, which is 0.42 m.
    assert [ride(dy).frames["gap"].max() for dy in (2.5, -2.5)] == approx([0.42, 0.42], abs=0.06)
    assert (kinds(ride(2.5)), kinds(ride(-2.5)), kinds(ride(-0.75))) == (set(), {"lost-ground"}, set())


def test_a_rigid_body_sinks_into_a_lift_that_is_moved_with_no_velocity():
    setup = ride_setup("rigidbody", [slab("lift", -2, 2, 0, *there_and_back(0, 5, 1), carries=False)])
    run = ridden(setup, (0, 0), hold(0, 40))
    assert kinds(run) == {"overlap"}
    _, cause = only_event(run, "overlap")
    assert (cause.code, cause.values["direction"]) == ("platform-enters", "up")
    assert cause.values["moved"] == approx(5 / 50)


@EACH_RIDER
@pytest.mark.parametrize("body", [BOX, BALL], ids=["box", "ball"])
@pytest.mark.parametrize("press", ["up", "down", "sideways"])
def test_a_platform_that_leaves_no_room_crushes_and_one_that_leaves_some_does_not(controller, body, press):
    def level(travel):
        """The room is 2 m at first, and closes at 1 m/s."""
        dx, dy = {"up": (0, travel), "down": (0, -travel), "sideways": (travel, 0)}[press]
        keys, floor = there_and_back(dx, dy, travel, pause=0.1), slab("floor", -9, 9, 0, thickness=3)
        return {
            "up": [slab("press", -4, 4, 0, *keys, thickness=3), slab("roof", -4, 4, 5, thickness=3)],
            "down": [floor, slab("press", -4, 4, 5, *keys, thickness=3)],
            "sideways": [
                floor,
                slab("press", -4, -1, 4, *keys, thickness=3.98),
                slab("wall", 1, 4, 4, thickness=4),
            ],
        }[press]

    needs = body.width if press == "sideways" else body.height
    assert kinds(ridden(rider(controller, level(1.9 - needs), body), (0, 0), hold(0, 100))) == set()
    run = ridden(rider(controller, level(2.2 - needs), body), (0, 0), hold(0, 130))
    assert kinds(run) == {"crushed"}
    event, cause = only_event(run, "crushed")
    assert run.frames["level_time"][event.first] == approx(2.1 - needs, abs=0.06)
    assert (cause.collider.name, cause.values["speed"], cause.values["needs"]) == (
        "press",
        approx(1),
        approx(needs),
    )


@pytest.mark.parametrize("controller", ["swept", "godot4"])
@pytest.mark.parametrize("pauses", [False, True])
def test_a_lifts_edge_is_a_lip_only_while_it_pauses(controller, pauses):
    keys = [(0, 0, 0, 0), (0.1, 0, 0.06, 0), (1.5, 0, 0.06 if pauses else 0.09, 0), (2, 0, 2, 0)]
    level = [slab("shore", -9, 0, 0), slab("lift", 0, 4, 0, *keys, thickness=4)]
    run = ridden(rider(controller, level), (-1.5, 0), hold(1, 110))
    assert run.end.x == approx(-BOX.width / 2, abs=0.01)
    assert kinds(run) == ({"blocked"} if pauses else set())
    if pauses:
        assert only_event(run, "blocked")[1].lip.height == approx(0.06)


@pytest.mark.parametrize("controller", ["swept", "godot4"])
def test_a_platform_that_tips_the_body_off_is_no_fault(controller):
    seesaw = slab("seesaw", -2, 2, 0, (0, 0, 0, 0), (2, 0, 0, -90), repeat=False)
    run = ridden(rider(controller, [seesaw, slab("floor", -20, 20, -5)]), (0.5, 0), hold(0, 200))
    assert run.end.y == approx(-5, abs=0.01)
    assert kinds(run) == set()


@pytest.mark.parametrize("lift_moves", [True, False])
def test_a_wall_that_goes_by_is_a_wall_to_its_last_corner(lift_moves):
    def events(rise):
        keys = there_and_back(0, rise if lift_moves else -rise, 2)
        floor, wall = ((), keys) if lift_moves else (keys, ())
        level = [slab("floor", -9, 9, 0, *floor), slab("wall", 0.5, 3, 1.5, *wall, thickness=1.4)]
        run = ridden(rider("godot4", level), (0, 0), hold(1, 80))
        assert (run.frames["wall_flag"].any(), run.end.x > 1) == (True, True)
        return kinds(run)

    # At some of these speeds, the last frame against the wall has only a hair of it.
    assert [events(rise) for rise in (2.39, 2.4, 2.41, 2.7, 3.0)] == [set()] * 5


def test_a_wheel_that_turns_round_feet_past_their_limit_is_no_fault():
    angles = np.linspace(0, 2 * math.pi, 24, endpoint=False)
    wheel = solid("wheel", *(4 * np.column_stack([np.cos(angles), np.sin(angles)])))
    wheel = replace(wheel, motion=Motion(((0, 0, 0, 0), (12, 0, 0, 360))))
    run = ridden(rider("godot4", [wheel], BALL), (0, 4), hold(0, 110))
    assert run.frames["wall_flag"].any()
    assert kinds(run) == set()


@pytest.mark.parametrize("one_way", [False, True])
def test_a_lift_that_rises_through_a_body_which_ignores_it_is_passed_through(one_way):
    lift = slab("lift", -2, 2, 0, *there_and_back(0, 3, 1), thickness=0.2, one_way=one_way)
    assert "passes-through" in kinds(ridden(ride_setup(idler(0), [lift]), (0, 0), hold(0, 50)))


def test_without_the_levels_time_only_a_recorded_carry_is_judged():
    setup = rider("godot4", [slab("ferry", -4, 4, 0, *there_and_back(3, 0, 2), carries=False)])
    played = ridden(setup, (0, 0), hold(0, 60))

    def logged(channels):
        frames = as_logged(played).frames.copy()
        frames["channels"] = frames["channels"] & ~np.uint16(Channel.LEVEL_TIME) | int(channels)
        frames["level_time"] = math.pi
        return measured_run(setup, frames)

    assert (kinds(logged(0)), logged(0).frames["on_other"].all()) == (set(), True)
    assert (kinds(logged(Channel.CARRY)), logged(Channel.CARRY).frames["on_other"].any()) == (
        {"slides"},
        False,
    )


@pytest.mark.parametrize("has_another", [False, True])
def test_a_run_goes_on_after_the_platform_that_it_rode_is_deleted(has_another):
    keys = there_and_back(2, 0, 1)
    rest = [slab("floor", -30, 30, -3), *[slab("other", 3, 5, 0, *keys)] * has_another]
    setup = ride_setup("swept", [*rest, slab("ferry", -2, 2, 0, *keys)])
    later = continued(ridden(setup, (0, 0), hold(0, 20)), 20, hold(0, 60), ride_setup("swept", rest))
    assert later.end.y == approx(-3)
    assert not later.frames["platform"].any()
    assert all(cause_of(later, each).text for each in events_in(later))


@pytest.mark.parametrize("controller", ["swept", "godot4"])
def test_a_wall_that_scrapes_flat_soles_off_the_end_of_a_ferry_does_not_pinch_them(controller):
    level = [slab("ferry", -1, 1, 0, *there_and_back(8, 0, 4)), slab("wall", 2, 12, 5, thickness=8)]
    run = ridden(rider(controller, level), (0.7, 0), hold(0, 70))
    assert run.end.x == approx(2 - BOX.width / 2, abs=0.01)
    assert not any(pinch_at(run, index) for index in range(1, 70))


def test_a_lift_that_takes_round_feet_up_from_a_floor_may_be_in_them_by_a_fraction_of_its_step():
    level = [slab("floor", -9, 9, 0, thickness=5), slab("lift", -1, 1, -2, *there_and_back(0, 4, 4 / 9))]
    run = ridden(rider("godot4", level, BALL), (0, 0), hold(0, 25))
    assert 0.005 < run.frames["depth"].max() < 9 / 60 / 4
    assert kinds(run) == set()


def test_a_lift_that_jumps_back_to_its_start_has_gone():
    level = [slab("lift", -1, 1, 0, (0, 0, 0, 0), (1, 0, 4, 0)), slab("floor", -9, 9, -4)]
    run = ridden(rider("rigidbody", level), (0, 0), hold(0, 90))
    assert (run.frames["gap"].max() > 3, kinds(run)) == (True, set())


def test_a_lift_that_jumps_back_just_on_a_frame_does_so_once():
    lift = slab("lift", -1, 1, 0, (0, 0, 0, 0), (1 / 3, 0, -3, 0))
    run = ridden(rider("swept", [lift]), (0, 0), hold(0, 130))
    assert (run.frames["grounded"].all(), kinds(run)) == (True, set())
