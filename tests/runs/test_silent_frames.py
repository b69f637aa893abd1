"""A recording makes no steps, and is just what a full trace of each frame would have given."""

import random

import numpy as np
import pytest

from probe_studio import Capsule, Collider, Ground, Scene, Vec2, World
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import Setup, advance
from probe_studio.physics.clearance import measure_clearance
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import Probe
from probe_studio.runs import recording
from probe_studio.runs.recording import Recording
from probe_studio.scene.player import Input
from probe_studio.scene.units import Units
from tests.support.building import FLOOR
from tests.support.playing import continued, hold, recorded, script_of, setup_of
from tests.support.terrain import random_terrain


@pytest.mark.parametrize("shape", ["spheres", "capsule", "box"])
@pytest.mark.parametrize("controller", ["swept", "scc", "godot4", "rigidbody"])
def test_silent_frames_are_the_traced_ones_in_every_field(controller, shape, monkeypatch):
    rng = random.Random(controller + shape)
    for probe in ("near-far", "box-cast", "scc", "sphere"):
        body, colliders = Capsule((0.1, 2)).reshaped(shape, 1, 2), random_terrain(rng, 0.5)
        scene = Scene(colliders, body, casts=rng.choice(("2d", "3d")), controller=controller, units=Units(32))
        setup = Setup(scene, World(scene), PROBES[probe])
        inputs = hold(0, 30) + hold(1, 30) + hold(1, 40, jump=True) + hold(-1, 20)
        silent = recorded(setup, body.position, inputs)
        with monkeypatch.context() as patch:
            patch.setattr(recording, "advance", lambda *arguments, silent: advance(*arguments))
            traced = recorded(setup, body.position, inputs)
        assert silent.frames.tobytes() == traced.frames.tobytes()
        assert advance(setup, silent.state_before(35), Input(1), silent=True).steps == ()


def test_a_users_probe_keeps_its_trace_and_is_asked_every_time():
    seen = []

    def probe(world, capsule, reach):
        world.raycast(capsule.feet, (0, -1))
        seen.append(len(world.steps))
        return Ground("ground", "", 0.0)

    scene = Scene([FLOOR])
    recorded(Setup(scene, World(scene), Probe("own", "", probe, is_users=True)), Vec2(0, 0), hold(0, 3))
    assert seen == [1] * 6


def test_a_users_controller_keeps_its_trace():
    scene = Scene([FLOOR])
    plain = Setup(scene, World(scene), PROBES["ray"])
    setup = Setup(scene, plain.world, plain.probe, plain.controller._replace(is_users=True))
    assert advance(setup, BodyState(Vec2(0, 0)), Input(), silent=True).steps


@pytest.mark.parametrize("kept", [0, 7])
def test_playing_on_from_an_earlier_frame_is_like_never_having_gone_further(kept):
    scene = Scene([FLOOR])
    setup, inputs = Setup(scene, World(scene), PROBES["near-far"]), hold(1, 20, jump=True)
    run = recorded(setup, Vec2(0, 0), inputs)
    original, run = run, continued(run, kept, hold(-1, 5))
    assert original.frames.tobytes() == recorded(setup, Vec2(0, 0), inputs).frames.tobytes()
    assert run.frames.tobytes() == recorded(setup, Vec2(0, 0), inputs[:kept] + hold(-1, 5)).frames.tobytes()


@pytest.mark.parametrize("shape", ["spheres", "capsule", "box"])
@pytest.mark.parametrize("probe", ["near-far", "ray", "sphere"])
def test_frames_that_are_judged_together_are_as_if_each_were_judged_alone(probe, shape):
    rng, body = random.Random(probe + shape), Capsule((0.1, 2)).reshaped(shape, 1, 2)
    scene = Scene(random_terrain(rng, 0.5), body)
    setup = Setup(scene, World(scene), PROBES[probe])
    inputs = (hold(0, 30) + hold(1, 30) + hold(1, 40, jump=True) + hold(-1, 60)) * 3
    recording = Recording(setup, script_of(body.position, inputs))
    gaps = [recording.run.frames["gap"][-1] for _ in recording.play_script()]
    alone = recording.run
    assert recorded(setup, body.position, inputs).frames.tobytes() == alone.frames.tobytes()
    poses = map(body.at, alone.frames["position"].tolist())
    np.testing.assert_allclose(
        gaps, [measure_clearance(setup.world.geometry, at).gap for at in poses], atol=1e-9
    )


def test_a_frame_is_measured_against_the_level_that_it_was_played_in():
    high, low = (setup_of(Scene([Collider("floor", [(-9, y), (9, y)])])) for y in (0, -3))
    run = continued(recorded(high, Vec2(0, 5), hold(0, 2)), 2, hold(0, 2), low)
    assert run.frames["position"][:, 1] - run.frames["gap"] == pytest.approx([0, 0, -3, -3])
