"""The rigid body on kinematic bodies."""

import math
import random
from dataclasses import replace

import Box2D
import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Scene, World
from probe_studio.controllers.step import Setup, advance
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.events import events_in
from probe_studio.runs.recording import simulate
from probe_studio.runs.scripts import Script
from probe_studio.scene.motion import Motion
from probe_studio.scene.player import packed
from probe_studio.tracing import facts as f
from probe_studio.tracing.steps import ContactStep, Shift, flatten, key_of
from tests.support.building import line, solid
from tests.support.playing import hold, states

BOX, CAPSULE = Capsule(shape="box", size=(0.8, 1.0)), Capsule(shape="capsule", size=(0.8, 1.6))
DT, GRAVITY, REST = 1 / 50, 29.43, 0.015
CORNERS = [(-3, -0.4), (3, -0.4), (3, 0), (-3, 0)]


def there_and_back(dx=0.0, dy=0.0, degrees=0.0, **settings):
    return Motion([(0, 0, 0, 0), (2, dx, dy, degrees), (4, 0, 0, 0)], **settings)


def deck(motion, **settings):
    return solid("deck", *CORNERS, motion=motion, **settings)


def ride(colliders, inputs, body=BOX, x=0.0, time=0.0, probe="overlap-box", **settings):
    scene = Scene(colliders, body, controller="rigidbody", controller_settings={"rigidbody": settings})
    start = colliders[0].pose_at(time).apply((x, REST))
    return simulate(Setup(scene, World(scene), PROBES[probe]), Script(start, packed(inputs), time=time))


def traced(run, index):
    return advance(run.setup_at(index), run.state_before(index), hold(0, 1)[0]).steps


def carry_of(run, index):
    [stage] = (each for each in traced(run, index) if key_of(each) == "carry")
    return stage


def lasting_path(velocity, spin, x, count):
    """A box that stands on a kinematic body, in one plain Box2D world. The platform waits for one step."""
    world, path = Box2D.b2World((0, -GRAVITY)), []
    platform = world.CreateKinematicBody(position=(0, -0.2))
    platform.CreateFixture(shape=Box2D.b2PolygonShape(box=(3, 0.2)), friction=0.4)
    body = world.CreateDynamicBody(position=(x, REST), fixedRotation=True, allowSleep=False)
    body.CreateFixture(shape=Box2D.b2PolygonShape(box=(0.4, 0.5, (0, 0.5), 0)), friction=0.4, density=1)
    for _ in range(count):
        body.linearVelocity = 0, body.linearVelocity.y
        world.Step(DT, 8, 3)
        platform.linearVelocity, platform.angularVelocity = velocity, math.radians(spin)
        path.append(tuple(body.position))
    return np.array(path)


@pytest.mark.parametrize(
    ("dx", "dy", "degrees"), [(2, 0, 0), (0, 4, 0), (0, -8, 0), (-2, 3, 0), (0, 0, 30), (1, -1, -20)]
)
def test_it_moves_as_on_a_kinematic_body_in_a_lasting_world(dx, dy, degrees):
    run = ride([deck(there_and_back(dx, dy, degrees))], hold(0, 100), x=1)
    assert run.frames["position"] == approx(lasting_path((dx / 2, dy / 2), degrees / 2, 1, 100), abs=2e-3)


def test_a_set_velocity_keeps_only_one_step_of_friction_and_the_frame_says_so():
    run = ride([deck(there_and_back(dx=2))], hold(0, 51))
    assert run.frames["position"][-1, 0] == approx(0.4 * GRAVITY * DT, abs=0.005)  # That speed, for a second.
    [fact] = carry_of(run, 30).facts
    assert (type(fact), fact.collider.name) == (f.FrictionFallsShort, "deck")
    assert (fact.platform_moved.x, fact.body_moved.x) == approx((DT, 0.4 * GRAVITY * DT**2), abs=1e-5)


@pytest.mark.parametrize("body", [BOX, CAPSULE])
@pytest.mark.parametrize("time", [0, 1, 2.5])
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("way", [(6, 0), (0, 6), (4, -5)])
def test_a_script_that_adds_the_platforms_velocity_rides_with_no_event(body, time, one_way, way):
    platform = deck(there_and_back(*way), one_way=one_way)
    run = ride([platform], hold(0, 220), body, time=time, rides_platforms=True)
    expected = [platform.pose_at(each).apply((0, REST)) for each in run.frames["level_time"]]
    assert run.frames["position"] == approx(np.array(expected), abs=0.005)
    assert run.frames["grounded"].all()
    assert set(states(run)) == {"idle"}
    assert events_in(run) == []


def test_the_carry_is_a_stage_with_its_own_move_and_the_contact_lies_on_the_posed_platform():
    run = ride([deck(there_and_back(4, 2))], hold(0, 60), rides_platforms=True)
    stage = carry_of(run, 50)
    [shift] = stage.steps
    assert (type(shift), shift.role, shift.end - shift.start) == (
        Shift,
        "carry",
        approx((0.04, 0.02), abs=1e-4),
    )
    assert stage.text == "'deck' carries the body 0.04 m right and 0.02 m up"
    [contact] = (step for step, _ in flatten(traced(run, 50)) if isinstance(step, ContactStep))
    assert (contact.hit.point.y, contact.hit.distance) == approx((1 + REST / 2, 0.005), abs=1e-3)


def test_a_body_that_is_moved_by_its_transform_leaves_even_a_riding_script_behind():
    run = ride([deck(there_and_back(dx=2, carries=False))], hold(0, 60), rides_platforms=True)
    assert run.frames["position"][-1] == approx((0, REST), abs=1e-3)
    assert [type(each) for each in carry_of(run, 30).facts] == [f.MovedWithNoVelocity]


def test_a_moving_wall_pushes_it_along_the_floor():
    floor = line("floor", (-9, 0), (9, 0))
    wall = solid("wall", (-2, 0.1), (-1, 0.1), (-1, 3), (-2, 3), motion=there_and_back(dx=4))
    assert ride([floor, wall], hold(0, 150)).frames["position"][-1, 0] == approx(3.4 + REST, abs=0.03)


def test_a_motion_that_starts_again_elsewhere_flings_nothing():
    floor = line("floor", (-9, -3), (9, -3))
    run = ride([deck(Motion([(0, 0, 0, 0), (1, 7, 0, 0)])), floor], hold(0, 90), rides_platforms=True)
    assert run.frames["position"][:, 0].max() < 7.01
    assert run.frames["position"][-1, 1] == approx(REST - 3, abs=1e-3)


def test_a_turn_that_starts_again_at_another_angle_flings_nothing():
    """The deck's right end only ever sinks, and is then level again at once."""
    run = ride([deck(Motion([(0, 0, 0, 0), (1, 0, 0, -4)]))], hold(0, 60), x=2.5, time=0.5)
    assert run.frames["velocity"][:, 1].max() < 0.1


def test_a_run_that_begins_as_its_platform_jumps_back_is_not_flung():
    run = ride([deck(Motion([(0, 0, 0, 0), (1, 2, 0, 0)]))], hold(0, 5), time=1.0, rides_platforms=True)
    assert np.abs(run.frames["velocity"][:, 0]).max() < 2.01


def test_any_frame_among_platforms_can_be_gone_back_to():
    dish = solid("dish", (4, 1), (6, 0), (8, 1), (6, -1), motion=there_and_back(-1, 1, 50))
    level = [deck(there_and_back(2, 1), one_way=True), dish, line("floor", (-30, -2), (30, -2))]
    inputs = hold(0, 30) + hold(1, 60) + hold(0, 100) + hold(-1, 60)
    run, chance = ride(level, inputs, CAPSULE, time=0.7), random.Random(0)
    assert {each.platform for each in run.memories} == {0, 1, None}
    fresh = replace(run.setup, world=World(run.setup.scene))
    for index in chance.sample(range(len(inputs)), 60):
        setup, time = chance.choice([run.setup, fresh]), run.frames["level_time"][index]
        again = advance(setup, run.state_before(index), inputs[index], float(time))
        assert again.state == run.state_before(index + 1)
