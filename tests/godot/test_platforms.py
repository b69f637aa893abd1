"""`move_and_slide` on moving platforms."""

import math
import random
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.common.errors import SceneError
from probe_studio.controllers.step import Setup, advance
from probe_studio.physics.godot import engine, loader, patches
from probe_studio.plugins.user_controller import UserController
from probe_studio.probes.catalogue import PROBES, run_in_scene
from probe_studio.runs.recording import simulate
from probe_studio.runs.scripts import Script
from probe_studio.scene.motion import Motion
from probe_studio.scene.player import Input, packed
from probe_studio.scene.units import Units
from probe_studio.tracing import facts as f
from probe_studio.tracing.steps import key_of
from tests.support.building import solid
from tests.support.godot_runs import PLATFORM_RUNS, replay
from tests.support.installed import needs_godot
from tests.support.playing import hold
from tests.support.random_levels import rides_in_godot, single_frames, until_squeezed, whole_runs

SCALE = 30  # A platform that goes 2 m in a second goes 1 px in a frame.
BODY = Capsule(shape="box", size=(0.6, 1.0))


def block(name, left, bottom, right, top, **settings):
    return solid(name, (left, bottom), (right, bottom), (right, top), (left, top), **settings)


def there_and_back(dx=0.0, dy=0.0, degrees=0.0, **settings):
    return Motion([(0, 0, 0, 0), (1, dx, dy, degrees), (2, 0, 0, 0)], **settings)


def deck(*way, **settings):
    return block("deck", -3, -0.4, 3, 0, motion=there_and_back(*way, **settings))


def setup_of(colliders, **settings):
    scene = Scene(
        colliders, BODY, units=Units(SCALE), controller="godot4", controller_settings={"godot4": settings}
    )
    return Setup(scene, World(scene), PROBES["godot4"])


def ride(colliders, inputs, start=(0, 0), **settings):
    return simulate(setup_of(colliders, **settings), Script(Vec2(*start), packed(inputs)))


def traced(run, index, pressed=Input()):  # noqa: B008
    return advance(run.setup_at(index), run.state_before(index), pressed)


def carry_of(run, index):
    [stage] = (each for each in traced(run, index).steps if key_of(each) == "carry")
    return stage


@pytest.mark.parametrize("name", PLATFORM_RUNS)
@pytest.mark.parametrize("plain", [False, True])
def test_it_follows_the_engines_recorded_rides_compiled_or_not(name, plain, monkeypatch):
    if plain:
        monkeypatch.setattr(engine, "load_move_and_slide", loader.interpreted)
    for _, state, row in replay(PLATFORM_RUNS[name]):
        assert math.dist(state.memory.centre, row[2:4]) < 1e-3
        assert state.memory[:3] == tuple(row[6:9])
        assert state.velocity * 32 == approx((row[4], -row[5]), abs=1e-3)


@needs_godot
def test_it_follows_the_installed_engine_on_random_platforms(tmp_path):
    runs = rides_in_godot(range(36), tmp_path)
    assert np.mean([state.memory.platform is not None for run in runs for _, state, _ in replay(run)]) > 0.25
    assert min(single_frames(runs)) >= 0.99
    assert min(whole_runs(list(map(until_squeezed, runs)))) >= 0.98


def test_the_carry_is_the_first_stage_and_says_how_far():
    run = ride([deck(2, 4)], hold(0, 40))
    assert run.frames["position"][39] == approx((39 / 30, 78 / 30), abs=0.003)
    stage = traced(run, 30).steps[0]
    assert (stage.title, stage.text) == ("Carry", "'deck' carries the body 1 px right and 2 px up")
    [shift] = stage.steps
    assert (shift.role, (shift.end - shift.start) * SCALE) == ("carry", approx((1, 2), abs=1e-3))


def test_a_wall_stops_the_carry_and_is_named():
    run = ride([deck(2), block("wall", 1, 0.1, 2, 3)], hold(0, 40))
    assert run.frames["position"][-1, 0] == approx(0.7, abs=0.003)
    [fact] = carry_of(run, 39).facts
    assert (fact.blocked_by.name, fact.body_moved.length) == ("wall", approx(0, abs=1e-3))


@pytest.mark.parametrize(
    ("motion", "layers", "kind"),
    [
        ({"carries": False}, 1, f.MovedWithNoVelocity),
        ({"collision_layer": 2}, 1, f.LayerNotRidden),
        ({"collision_layer": 2}, 3, f.Carried),
        ({"collision_layer": 6}, 3, f.Carried),
    ],
)
def test_only_a_platform_with_a_velocity_on_a_floor_layer_carries(motion, layers, kind):
    run = ride([deck(2, **motion)], hold(0, 31), platform_floor_layers=layers)
    assert run.frames["position"][-1, 0] == approx(float(kind is f.Carried), abs=1e-3)
    [fact] = carry_of(run, 20).facts
    assert (type(fact), fact.platform_moved * SCALE) == (kind, approx((1, 0), abs=1e-3))


@pytest.mark.parametrize("mask", [-1, 1.5, 2**32])
def test_a_layer_that_is_no_mask_is_refused(mask):
    with pytest.raises(SceneError, match="collision_layer"):
        there_and_back(collision_layer=mask)


@pytest.mark.parametrize(
    ("on_leave", "dy", "kept"), [(0, -2, (4, -2)), (1, -2, (4, 0)), (1, 2, (4, 2)), (2, 2, (0, 0))]
)
def test_a_jump_keeps_what_platform_on_leave_allows(on_leave, dy, kept):
    run = ride([deck(4, dy)], hold(0, 30), platform_on_leave=on_leave)
    jump = traced(run, 29, Input(0, True))
    assert jump.state.velocity == approx(Vec2(0, 400 / SCALE) + kept, abs=1e-3)
    told = [each.kept for each in jump.runs[0].facts if isinstance(each, f.LeftPlatform)]
    assert told == [approx(kept, abs=1e-3)] * any(kept)


def test_a_ceiling_that_comes_down_gives_a_jump_its_own_speed():
    roof = block("roof", -3, 3, 3, 4, motion=there_and_back(dy=-1))
    run = ride([block("floor", -3, -1, 3, 0), roof], hold(0, 5) + hold(0, 25, jump=True))
    index = next(at for at, each in enumerate(run.memories) if each.on_ceiling)
    [fact] = (each for each in traced(run, index).runs[0].facts if isinstance(each, f.PressedByCeiling))
    assert (fact.collider.name, fact.speed) == ("roof", approx(1, abs=1e-3))


@pytest.mark.parametrize(("margin", "lands"), [(0, False), (4, True)])
def test_a_one_way_margin_is_how_deep_a_body_may_start_and_yet_land(margin, lands):
    shelf = block("shelf", -3, -0.4, 3, 0, one_way=True, one_way_margin=margin / SCALE)
    assert ride([shelf], hold(0, 20), start=(0, -3 / SCALE)).frames["grounded"][-1] == lands


def test_the_probe_sees_the_posed_level():
    setup = setup_of([deck(0, 2)])
    for time, height, grounded in ((0, 0, True), (0.5, 1, True), (0, 1, False), (1, 0, False)):
        run = run_in_scene(setup.scene, setup.world.at(time), setup.probe, BODY.at((0, height)))
        assert run.ground.grounded == grounded


def test_a_platform_of_many_points_carries_too():
    teeth = [(x, -1 - n % 2 / 10) for n, x in enumerate(np.linspace(-3, 3, 100))]
    run = ride([solid("raft", *teeth, (3, 0), (-3, 0), motion=there_and_back(20))], hold(0, 61))
    assert run.frames["position"][-1] == approx((20, 0), abs=0.003)


def test_any_frame_can_be_gone_back_to_and_no_pose_prepares_the_level_again(monkeypatch):
    level = [deck(2, 1, 25), block("floor", -40, -4, 40, -3)]
    inputs = hold(0, 40) + hold(1, 1, jump=True) + hold(0, 80) + hold(-1, 40)
    run = ride(level, inputs, start=(1, 0))
    assert {each.platform for each in run.memories} == {0, None}
    monkeypatch.setattr(patches, "_patch_of", None)
    for index in random.Random(0).sample(range(len(inputs)), len(inputs)):
        assert traced(run, index, inputs[index]).state == run.state_before(index + 1)


def test_a_users_move_and_slide_rides_too(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "def controller(world, capsule, state, input, dt):\n    return world.move_and_slide(state, (0, -1))\n"
    )
    with closing(UserController(path)) as own:
        own.load()
        setup = replace(setup_of([deck(2, -1)]), override=own.controller)
        assert simulate(setup, Script(Vec2(0, 0), packed(hold(0, 31)))).end == approx((1, -0.5), abs=0.003)
