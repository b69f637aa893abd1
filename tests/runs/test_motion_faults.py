"""Passing through, refused jumps, false walls, lurches, hangs and hops, and the healthy twin of each."""

import math
from dataclasses import replace

import pytest

from probe_studio import BodyState, Scene, Vec2
from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.runs.events import events_in
from probe_studio.scene.player import Input, Player
from tests.support import godot_runs
from tests.support.building import line, slope, solid
from tests.support.engines import BALL, BOX, block, played
from tests.support.logs import COLUMNS, log_of, read, text_of
from tests.support.playing import hold, kinds, recorded, setup_of

FLOOR = block(-30, 30, 0)
WAYS = pytest.mark.parametrize("way", [-1, 1])
BODIES = pytest.mark.parametrize("body", [BOX, BALL], ids=["box", "ball"])


def mirrored(way, name, *points, **settings):
    return solid(name, *((x * way, y) for x, y in points), **settings)


def own(function, colliders, body=BOX, start=(0, 0), inputs=(), rate=60):
    """The run of a user's controller."""

    def controller(world, capsule, state, pressed, dt, **_):
        position, velocity, grounded = function(state, pressed, dt)
        return BodyState(Vec2(*position), Vec2(*velocity), grounded)

    scene = Scene(colliders, body, controller_settings={"own": {"frame_rate": rate}})
    users = CONTROLLER._replace(name="own", function=controller, is_users=True, uses_move_and_slide=False)
    return recorded(setup_of(scene, users), start, inputs)


def as_log(run, columns=COLUMNS):
    return read(log_of(run, columns), run.setup)


@WAYS
@BODIES
@pytest.mark.parametrize("speed", [3, 100])
@pytest.mark.parametrize("wall", ["solid", "line", "one-way"])
def test_a_wall_between_two_frames_is_passed_through_at_any_speed(way, body, speed, wall):
    corners = (2.4, -1), (2.6, -1), (2.6, 9), (2.4, 9)
    walls = {
        "solid": mirrored(way, "wall", *corners),
        "line": line("wall", (2.5 * way, -1), (2.5 * way, 9)),
        "one-way": mirrored(way, "wall", *corners, one_way=True),
    }

    def ghost(state, pressed, dt):
        return state.position + (pressed.move * speed * dt, 0), (pressed.move * speed, 0), True

    run = own(ghost, [FLOOR, walls[wall]], body, inputs=hold(way, 400 // speed))
    for each in (run, as_log(run)):
        found = [first for kind, first, _ in events_in(each) if kind == "passes-through"]
        assert len(found) == (wall != "one-way")
        assert all(
            abs(run.frames["position"][index, 0] * way - 2.5) <= 0.1 + speed / 60 + 1e-9 for index in found
        )


@pytest.mark.parametrize("controller", ["swept", "godot4"])
def test_a_fast_body_that_follows_a_hill_passes_through_nothing(controller):
    hill = solid("hill", (2, 0), (4, 1.4), (6, 0))
    settings = {"speed": 200, "floor_snap_length": 3} if controller == "godot4" else {}
    scene = played(controller, BALL, [FLOOR, hill], (0, 0), [], **settings)[0].scene
    setup = setup_of(replace(scene, player=Player(walk_speed=200, walk_acceleration=1e5)))
    for start in (-1, -0.6, -0.2, 0.3, 0.9):
        run = recorded(setup, (start, 0.01), hold(0, 5) + hold(1, 6))
        assert run.end.x > 6
        assert "passes-through" not in kinds(run)


@BODIES
@pytest.mark.parametrize("rate", [30, 120])
@pytest.mark.parametrize(("x", "expected"), [(0, True), (0.9, True), (1.41, False)])
def test_a_fall_through_a_one_way_top_is_a_fault_and_one_beside_it_is_none(body, rate, x, expected):
    def sinker(state, pressed, dt):
        fall = state.velocity.y - 20 * dt
        y = max(state.position.y + fall * dt, 0)
        return (x, y), (0, fall * (y > 0)), y == 0

    shelf = solid("shelf", (-1, 1.8), (1, 1.8), (1, 2), (-1, 2), one_way=True)
    run = own(sinker, [FLOOR, shelf], body, (x, 3), hold(0, rate), rate)
    assert kinds(run) == kinds(as_log(run)) == ({"passes-through"} if expected else set())


def test_a_drop_from_standing_on_a_one_way_top_is_a_fault_only_if_all_the_keys_are_known():
    def drop_on_jump(state, pressed, dt):
        fall = state.velocity.y - 20 * dt if pressed.jump or not state.grounded else 0
        y = max(state.position.y + fall * dt, 0)
        return (0, y), (0, fall * (y > 0)), y in (0, 2)

    level = [FLOOR, line("shelf", (-1, 2), (1, 2), one_way=True)]
    run = own(drop_on_jump, level, start=(0, 2), inputs=hold(0, 30) + hold(0, 50, jump=True))
    assert "passes-through" in kinds(run)
    assert kinds(as_log(run)) == set()


def jumper(allowed):
    def controller(state, pressed, dt):
        x, y = state.position
        up = 8 if pressed.jump and y == 0 and allowed(x) else (state.velocity.y - 25 * dt) * (y > 0)
        y = max(y + up * dt, 0)
        return (x, y), (0, up * (y > 0)), y == 0

    return controller


@pytest.mark.parametrize("rate", [30, 120])
@pytest.mark.parametrize("held", [1, 40])
def test_a_press_is_refused_once_however_long_it_is_held(rate, held):
    inputs = hold(0, 20) + [Input(0, True)] * held + hold(0, rate)
    run = own(jumper(lambda x: x < 5), [FLOOR], start=(6, 0), inputs=inputs, rate=rate)
    assert events_in(run) == events_in(as_log(run)) == [("jump-refused", 20, 20)]
    assert not events_in(own(jumper(lambda x: x < 5), [FLOOR], start=(4, 0), inputs=inputs, rate=rate))


def test_no_jump_is_refused_under_a_roof_in_the_air_or_to_a_character_without_one():
    inputs, roof = hold(0, 20) + hold(0, 40, jump=True), line("roof", (5, 1.05), (9, 1.05))
    assert not kinds(own(jumper(lambda x: x < 5), [FLOOR, roof], start=(6, 0), inputs=inputs))
    assert not kinds(own(jumper(lambda x: x < 5), [FLOOR], start=(6, 2), inputs=inputs))
    assert not kinds(own(jumper(lambda x: False), [FLOOR], inputs=inputs))
    assert not kinds(played("godot4", BOX, [FLOOR], (0, 0.01), inputs, jump_speed=0)[1])


@WAYS
def test_a_ray_that_falls_short_on_a_slope_refuses_the_jump(way):
    """On 30°, the middle of a box 0.8 m wide is 0.23 m above the ground."""
    for reach, refused in ((0.1, True), (0.3, False)):
        scene = Scene([slope(30 * way)], BOX, probe="ray", probe_settings={"ray": {"reach": reach}})
        scene = replace(scene, controller="rigidbody", controller_settings={"rigidbody": {"friction": 1}})
        run = recorded(setup_of(scene), (0, 0.25), hold(0, 15) + hold(0, 20, jump=True))
        assert ("jump-refused" in kinds(run)) == refused


@WAYS
@BODIES
def test_the_wall_flag_needs_a_wall_or_something_that_a_log_cannot_show(way, body):
    def logged(level, place):
        rows = [(n / 60, place(n) * way, 0, True, 20 <= n < 30) for n in range(30)]
        text = text_of(("time", "x", "y", "is_on_floor", "is_on_wall"), rows)
        return kinds(read(text, setup_of(Scene(level, body))))

    def stopping(n):
        return min(n, 20) / 10

    wall, tiles = (
        mirrored(way, "wall", (2.4, 0), (3, 0), (3, 3), (2.4, 3)),
        [block(-9, 2 * way, 0), block(2 * way, 9, 0)],
    )
    assert logged([FLOOR], lambda n: n / 10) == {"false-wall"}
    assert logged([FLOOR, wall], stopping) == set()
    assert logged([FLOOR], stopping) == set()  # An enemy may stand there.
    if body is BALL:
        assert logged(tiles, stopping) == {"false-wall"}


@WAYS
@BODIES
def test_a_dead_stop_with_the_key_held_needs_a_wall(way, body):
    def stops(state, pressed, dt):
        return (way * min(state.position.x * way + 4 * dt, 2), 0), (0, 0), True

    wall = mirrored(way, "wall", (2.4, 0), (3, 0), (3, 3), (2.4, 3))
    assert kinds(own(stops, [FLOOR], body, inputs=hold(way, 60))) == {"false-wall"}
    assert kinds(own(stops, [FLOOR, wall], body, inputs=hold(way, 60))) == set()


@WAYS
@BODIES
@pytest.mark.parametrize("rate", [30, 60, 120])
def test_godot_lurches_off_the_end_of_a_steep_slope_and_not_off_a_wall(way, body, rate):
    """On 55° it falls at two thirds of its velocity, which is some 20 m/s at the end."""
    for foot, expected in ((5, {"lurch"}), (0, set())):
        cliff = mirrored(way, "cliff", (-1, 20), (0, 20), (foot, 12.86), (-1, 12.86))
        run = played("godot4", body, [FLOOR, cliff], (0.41 * way, 20), hold(0, 2 * rate), frame_rate=rate)[1]
        assert run.end.y < 0.1
        assert kinds(run) == kinds(as_log(run)) == expected


@pytest.mark.parametrize(("resets", "expected"), [(False, {"lurch"}), (True, set())])
def test_gravity_that_gathers_on_the_ground_makes_a_lurch_at_a_ledge(resets, expected):
    def walker(state, pressed, dt):
        x, fall = state.position.x + 2 * dt, state.velocity.y - 20 * dt
        y = max(state.position.y + fall * dt, 3 * (x < 1.4))
        grounded = y == 3 * (x < 1.4)
        return (x, y), (2, 0 if grounded and resets else fall), grounded

    assert kinds(own(walker, [FLOOR, block(-9, 1, 3)], start=(0, 3), inputs=hold(1, 90))) == expected


@WAYS
def test_a_shove_sideways_is_a_lurch_and_a_dash_is_none(way):
    for declared, expected in ((4, {"lurch"}), (20, set())):

        def walker(state, pressed, dt, declared=declared):
            burst = 1.01 < state.position.x * way < 1.1
            return (
                state.position + (way * (20 if burst else 4) * dt, 0),
                (way * (declared if burst else 4), 0),
                True,
            )

        assert kinds(own(walker, [FLOOR], inputs=hold(way, 40))) == expected


@WAYS
@BODIES
@pytest.mark.parametrize(("friction", "expected"), [(0.4, {"stuck"}), (0, set())])
def test_a_long_reach_hides_no_hang_on_a_wall(way, body, friction, expected):
    level = [FLOOR, mirrored(way, "wall", (1, 0), (2, 0), (2, 9), (1, 9))]
    inputs = hold(way, 15) + hold(way, 60, jump=True)
    run = played("rigidbody", body, level, (0.5 * way, 0.015), inputs, friction=friction, speed=6)[1]
    assert run.frames["grounded"].all() == (friction > 0 and body is BALL)  # The ball's probe reaches 0.5 m.
    assert kinds(run) == expected


def test_a_body_that_always_hovers_is_not_stuck_at_a_wall():
    def hover(state, pressed, dt):
        return (min(state.position.x + 4 * dt, 2), 0.2), (0, 0), True

    assert "stuck" not in kinds(own(hover, [FLOOR, block(2.4, 3, 9)], start=(0, 0.2), inputs=hold(1, 90)))


@pytest.mark.parametrize("rate", [30, 240])
def test_a_hang_that_trembles_is_stuck_and_the_top_of_a_slow_jump_is_not(rate):
    setup = setup_of(Scene([FLOOR, block(0.4, 3, 9)], BOX))
    for height, expected in (
        (lambda t: 2 + math.sin(99 * t) / 200, {"stuck"}),
        (lambda t: 2 + 2 * t - 2 * t * t, set()),
    ):
        rows = [(n / rate, 0, height(n / rate), False) for n in range(rate)]
        assert kinds(read(text_of(("time", "x", "y", "grounded"), rows), setup)) == expected


@WAYS
@pytest.mark.parametrize(
    ("height", "speed", "expected"), [(0.03, 0, {"snap"}), (0.005, 0, set()), (0.03, 4, set())]
)
def test_hops_on_one_spot_with_a_key_held_are_a_jolt(way, height, speed, expected):
    """The body stays near enough to the floor to count as on it."""
    setup = setup_of(Scene([FLOOR, mirrored(way, "wall", (9.4, 0), (10, 0), (10, 9), (9.4, 9))], BOX))
    rows = [(way * (9 - speed * (60 - n) / 60), height * abs(math.sin(n / 3)), True, way) for n in range(60)]
    assert kinds(read(text_of(("x", "y", "grounded", "move"), rows), setup)) == expected


@WAYS
@pytest.mark.parametrize("crack", [0, 0.03, 0.3])
@pytest.mark.parametrize(("height", "expected"), [(0.05, {"blocked"}), (0.3, set())])
def test_a_lip_at_the_foot_of_a_ramp_blocks_across_a_crack_too(way, crack, height, expected):
    floor, foot = mirrored(way, "floor", (-9, 0), (0, 0), (0, -1), (-9, -1)), crack
    ramp = mirrored(way, "ramp", (foot, height), (foot + 4, 1.8), (foot + 4.4, 0.9), (foot + 0.4, -0.9))
    run = played("godot4", BOX, [floor, ramp], (-2 * way, 0.01), hold(0, 5) + hold(way, 50))[1]
    assert kinds(run) == kinds(as_log(run, COLUMNS[:-2])) == expected


@WAYS
@BODIES
@pytest.mark.parametrize("controller", ["swept", "godot4", "rigidbody"])
def test_a_body_that_a_roof_stops_on_a_ramp_meets_no_false_wall(way, body, controller):
    level = [FLOOR, mirrored(way, "ramp", (1, 0), (9, 2), (9, 0)), line("roof", (-20, 1.3), (20, 1.3))]
    run = played(controller, body, level, (0, 0.015), hold(0, 5) + hold(way, 70))[1]
    assert 1.5 < run.end.x * way < 3
    assert "false-wall" not in kinds(run)


@WAYS
def test_a_round_body_that_stops_at_a_low_step_meets_no_false_wall(way):
    """The feet touch the corner where their own outline is 43° steep."""
    stop = 2 - math.sqrt(0.4**2 - 0.29**2)

    def stops(state, pressed, dt):
        return (way * min(state.position.x * way + 4 * dt, stop), 0), (0, 0), True

    level = [FLOOR, mirrored(way, "step", (2, 0), (2, 0.11), (5, 0.11), (5, 0))]
    assert not kinds(own(stops, level, BALL, inputs=hold(way, 60)))


@WAYS
def test_a_knock_back_along_the_ground_is_no_slide_but_a_drift_is(way):
    for speed, count, expected in ((8, 15, set()), (0.5, 15, {"slides"}), (8, 60, {"slides"})):
        xs = [way * speed * min(max(n - 10, 0), count) / 60 for n in range(90)]
        rows = [
            (n, n / 60, x, 0, way * speed * (10 < n <= 10 + count), 0, True, 0, False)
            for n, x in enumerate(xs)
        ]
        assert kinds(read(text_of(COLUMNS, rows), setup_of(Scene([FLOOR], BOX)))) == expected


@BODIES
def test_a_body_that_starts_deep_in_tiles_is_sunk_and_misses_no_ground(body):
    tiles = [
        solid(
            f"{x}, {y}",
            (x / 2, y / 2),
            (x / 2 + 0.5, y / 2),
            (x / 2 + 0.5, y / 2 - 0.5),
            (x / 2, y / 2 - 0.5),
        )
        for x in range(-8, 8)
        for y in range(-5, 1)
    ]
    run = played("godot4", body, tiles, (0.1, -1.6), hold(1, 40))[1]
    for each in (run, as_log(run)):
        assert events_in(each)[0][:2] == ("overlap", 0)
        assert "false-air" not in kinds(each)


def test_a_hang_at_the_seam_of_one_way_tiles_is_stuck_on_a_false_wall():
    run = godot_runs.played(godot_runs.RUNS["fault-seam-one-way"])[1]
    assert kinds(run) >= {"stuck", "false-wall"}


@pytest.mark.parametrize("speed", [0, 4])
def test_a_twitch_up_and_straight_back_is_one_jolt(speed):
    rows = [(speed * n / 60, 0.2 * (n == 20), True) for n in range(40)]
    assert events_in(read(text_of(("x", "y", "grounded"), rows), setup_of(Scene([FLOOR], BOX)))) == [
        ("snap", 20, 20)
    ]
