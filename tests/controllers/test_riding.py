"""`swept` and `scc` on platforms. Where the body should be follows from the platform's keys alone."""

import math
from contextlib import closing

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Input, Scene, Vec2
from probe_studio.controllers.step import advance
from probe_studio.plugins.user_controller import UserController, template
from probe_studio.runs.recording import simulate
from probe_studio.runs.scripts import Script
from probe_studio.scene.motion import Motion
from probe_studio.scene.player import packed
from probe_studio.tracing.stages import stages_of
from tests.support.building import line, solid
from tests.support.playing import continued, hold, setup_of

FLOOR = line("floor", (-20, 0), (20, 0))
BOX = Capsule(shape="box", size=(0.6, 1.2))
both = pytest.mark.parametrize("controller", ["swept", "scc"])


def slab(keys, top=0.0, one_way=False, **motion):
    corners = (-2, top - 0.3), (2, top - 0.3), (2, top), (-2, top)
    return solid("slab", *corners, one_way=one_way, motion=Motion(keys, **motion))


def there_and_back(dx, dy, degrees=0, seconds=1):
    return [(0, 0, 0, 0), (seconds, dx, dy, degrees), (2 * seconds, 0, 0, 0)]


def played(controller, colliders, start, inputs, time=0.0, body=None):
    probe = "box-cast" if body else "near-far"
    setup = setup_of(Scene(colliders, body or Capsule(), controller=controller, probe=probe))
    return simulate(setup, Script(Vec2(*start), packed(inputs), time=time))


def share_of_the_way(run):
    return 1 - np.abs(run.frames["level_time"] % 2 - 1)


@both
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("way", [(4, 0), (0, 3), (0, -40), (-3, 2)])
def test_a_standing_body_stays_on_its_spot(controller, way, one_way):
    start = Vec2(0.5, 0) + Vec2(*way) * 0.25
    run = played(controller, [slab(there_and_back(*way), one_way=one_way)], start, hold(0, 200), time=0.25)
    assert run.frames["position"] == approx(np.outer(share_of_the_way(run), way) + (0.5, 0), abs=1e-3)
    assert run.frames["grounded"].all()


@both
def test_round_feet_stay_over_their_point_of_a_turning_platform(controller):
    run = played(controller, [slab(there_and_back(0, 0, 25), pivot=(0, 0))], (1.5, 0), hold(0, 240))
    centres = (1.5 + 0.5j) * np.exp(1j * np.radians(25 * share_of_the_way(run)))
    assert run.frames["position"] == approx(np.column_stack([centres.real, centres.imag - 0.5]), abs=2e-3)


def test_a_box_keeps_its_corner_on_its_point_of_a_turning_platform():
    run = played("swept", [slab(there_and_back(0, 0, 25), pivot=(0, 0))], (1, 0), hold(0, 240), body=BOX)
    corners = 1.3 * np.exp(1j * np.radians(25 * share_of_the_way(run)))
    assert run.frames["position"] == approx(np.column_stack([corners.real - 0.3, corners.imag]), abs=5e-3)


@both
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("rise", [5, -5])
def test_a_body_lands_on_a_lift_on_its_way(controller, rise, one_way):
    run = played(
        controller, [slab([(0, 0, 0, 0), (2, 0, 2 * rise, 0)], one_way=one_way)], (0, 1), hold(0, 90)
    )
    assert (run.end, run.end_activity) == (approx((0, rise * 89 / 60), abs=1e-3), "idle")


@both
def test_a_platform_that_does_not_carry_leaves_the_body_but_still_lifts_it(controller):
    run = played(controller, [slab(there_and_back(1, 2), carries=False)], (0, 0), hold(0, 61))
    assert run.end == approx((0, 2), abs=1e-3)


@both
def test_a_side_pushes_the_body_along_the_floor(controller):
    run = played(controller, [FLOOR, slab(there_and_back(5, 0), top=1.15)], (4, 0), hold(0, 120))
    assert run.end == approx((7.5, 0), abs=1e-3)


def test_a_thin_quick_wall_cannot_pass_through_a_swept_body():
    wall = line("wall", (0, 0), (0, 3), motion=Motion([(0, 0, 0, 0), (0.1, 12, 0, 0)], repeat=False))
    assert played("swept", [FLOOR, wall], (3, 0), hold(0, 20)).end == approx((12.5, 0), abs=1e-3)


def test_a_wall_that_jumps_back_to_its_start_takes_nobody_with_it():
    wall = line("wall", (0, 0), (0, 3), motion=Motion([(0, 0, 0, 0), (1, 8, 0, 0)]))
    assert played("swept", [FLOOR, wall], (3, 0), hold(0, 30), time=0.7).end == approx((3, 0))


def test_a_still_wall_or_floor_stops_the_carry():
    ferry, wall = slab(there_and_back(2, 0)), line("wall", (1, 0.2), (1, 3))
    assert played("swept", [ferry, wall], (0, 0), hold(0, 61)).end == approx((0.5, 0), abs=1e-3)
    shelf = line("shelf", (-5, -1), (5, -1), one_way=True)
    assert played("swept", [slab(there_and_back(0, -3)), shelf], (0, 0), hold(0, 61)).end == approx((0, -1))


def test_a_crushed_body_does_not_jump_through_the_press():
    run = played("swept", [FLOOR, slab(there_and_back(0, -1.5), top=3)], (0, 0), hold(0, 120))
    assert np.abs(run.frames["position"]).max() < 0.01


def test_the_original_probe_rides_at_its_own_skin():
    setup = setup_of(Scene([slab(there_and_back(3, -2))], probe="scc"))
    run = simulate(setup, Script(Vec2(0, 0), packed(hold(0, 61))))
    assert (setup.controller.name, run.end) == ("scc", approx((3, -1.99)))


def test_a_users_controller_can_ask_for_the_grounds_velocity(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "def controller(world, capsule, state, input, dt):\n"
        "    by_ray = world.velocity_at(world.raycast(capsule.feet, (0, -1)))\n"
        "    assert by_ray == world.velocity_at(world.find_ground(capsule))\n"
        "    assert world.velocity_at(None) == (0, 0)\n"
        "    return state._replace(position=state.position + by_ray * dt)\n"
    )
    with closing(UserController(path)) as own:
        own.load()
        setup = setup_of(Scene([slab(there_and_back(6, 0))]), own.controller)
        assert simulate(setup, Script(Vec2(0, 0), packed(hold(0, 51)))).end == approx((5, 0))
        path.write_text(template("simple"))
        own.load()
        setup = setup_of(Scene([slab(there_and_back(6, 3))]), own.controller)
        run = simulate(setup, Script(Vec2(0, 0.001), packed(hold(0, 91))))
        assert (run.end, run.frames["grounded"].all()) == (approx((3, 1.5), abs=0.01), True)


@both
def test_a_ride_rewinds_exactly_and_shows_its_carry(controller):
    inputs = hold(1, 15) + hold(-1, 50, jump=True) + hold(0, 30)
    run = played(controller, [slab(there_and_back(1, 2, 10))], (-1, 0), inputs, time=2)
    assert continued(run, 10, inputs[10:]).frames.tobytes() == run.frames.tobytes()
    trace = advance(run.setup_at(5), run.state_before(5), Input(1))
    assert (stages_of(trace.steps)[0].idea, trace.state) == ("carry", run.state_before(6))
    assert math.dist(trace.steps[0].start, trace.steps[0].end) > 1 / 60
