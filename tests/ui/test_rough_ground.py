"""Whatever a probe does, each of its stages can be told and drawn."""

import random

import pytest

from probe_studio import Capsule, Scene, Vec2
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.player import Input
from tests.support.oracle import spots_of
from tests.support.playing import script_of
from tests.support.terrain import random_terrain


def light_each_stage(user):
    """An exception in a panel or in the painting fails the test."""
    user.studio.choose_stage(None)
    keys = [stage.key for stage in user.inspection.stages]
    assert list(user.stage_items) == [stage.key for stage in user.inspection.stages if not stage.is_idle]
    for key in keys:
        user.studio.choose_stage(key)
        user.canvas.grab()
        user.studio.animate_stage(key, 0.0)
        user.canvas.grab()


@pytest.mark.parametrize("probe", PROBES)
def test_on_rough_ground_each_stage_is_listed_and_drawn(user, probe):
    rng = random.Random(probe)
    user.show(Scene(colliders := random_terrain(rng, 0.5), probe=probe))
    user.studio.hide_layers(())
    for spot in spots_of(colliders, 0.5, rng, 8):
        user.studio.pose(Vec2(*spot.soles) + (0, rng.choice((0, 0, 0.2, -0.1))))
        user.studio.centre_on(Vec2(*spot.soles))
        light_each_stage(user)


@pytest.mark.parametrize("probe", ["near-far", "scc", "ground-check"])
def test_in_a_run_over_rough_ground_each_stage_of_a_frame_is_listed_and_drawn(user, probe):
    rng, playback = random.Random(probe), user.bench.playback
    colliders = random_terrain(rng, 0.5)
    start = Vec2(*spots_of(colliders, 0.5, rng, 8)[3].soles)
    user.show(Scene(colliders, Capsule(start), probe=probe))
    playback.run(script_of(start, [Input(1, frame == 20) for frame in range(60)]))
    user.wait_for_the_run()
    for frame in range(0, 60, 10):
        playback.seek(frame)
        light_each_stage(user)
