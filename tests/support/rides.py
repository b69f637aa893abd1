"""Runs on moving platforms, and seeded rides in which nothing is wrong."""

import random
from dataclasses import replace

from probe_studio import Scene, Vec2
from probe_studio.physics.resting import rest_near
from probe_studio.runs.recording import simulate
from probe_studio.runs.scripts import Script
from probe_studio.scene.motion import Motion
from probe_studio.scene.player import packed
from probe_studio.scene.units import Units
from tests.support.building import solid
from tests.support.engines import BALL, BOX
from tests.support.playing import hold, setup_of


def slab(name, left, right, top, *keys, thickness=0.5, one_way=False, **motion):
    bottom = top - thickness
    still = solid(name, (left, bottom), (right, bottom), (right, top), (left, top), one_way=one_way)
    return replace(still, motion=Motion(keys, **motion)) if keys else still


def there_and_back(dx, dy, seconds, pause=0.0, degrees=0.0):
    """It waits at each end, and first at its start."""
    away = dx, dy, degrees
    keys = [(pause, 0, 0, 0), (pause + seconds, *away), (2 * pause + seconds, *away)]
    return [(0, 0, 0, 0), *(keys if pause else keys[1:2]), (2 * (pause + seconds), 0, 0, 0)]


def ride_setup(controller, colliders, body=BOX, **settings):
    probe = "godot4" if controller == "godot4" else "box-cast" if body.is_box else "near-far"
    scene = Scene(colliders, body, units=Units(32), controller=controller, probe=probe)
    setup = setup_of(scene)
    return setup_of(setup.controller.with_settings(scene, settings)) if settings else setup


def ridden(setup, start, inputs, time=0.0):
    """The start is on the first collider as it is drawn."""
    start = setup.scene.colliders[0].pose_at(time).apply(start)
    rest = rest_near(setup.world.geometry.at(time), setup.scene.capsule, start) or Vec2(*start)
    return simulate(setup, Script(rest + (0, setup.probe.skin(setup.scene)), packed(inputs), time=time))


def healthy_ride(seed, controller, **settings):
    """A platform that carries, alone or flush with a shore at its start, and random keys."""
    rng = random.Random(seed)
    sort = rng.choice(["ferry", "lift", "diagonal", "turning", "shore-lift", "shore-ferry", "pusher"])
    seconds, pause = rng.uniform(0.8, 2), rng.choice([0, 0.4])
    across, up = (rng.choice([-1, 1]) * rng.uniform(0.3, 3) * seconds for _ in range(2))
    travel = {
        "lift": (0, up),
        "shore-lift": (0, up),
        "diagonal": (across, up),
        "turning": (across * rng.randint(0, 1), 0),
        "shore-ferry": (-abs(across), 0),
    }.get(sort, (across, 0))
    keys = there_and_back(*travel, seconds, pause, rng.uniform(-15, 15) * (sort == "turning"))
    half, one_way = rng.choice([1.5, 4]), rng.random() < 0.3
    colliders = [slab("platform", -half, half, 0, *keys, one_way=one_way)]
    start = rng.uniform(-1, 1), 0
    if sort.startswith("shore"):
        colliders.append(slab("shore", half, 60, 0, thickness=9))
    elif sort == "pusher":
        colliders = [slab("floor", -60, 60, 0), slab("pusher", 2, 3, 3, *keys, thickness=2.98)]
    inputs = hold(0, 20)
    for _ in range(5):
        inputs += hold(rng.choice([0, 0, 1, 1, -1]), rng.randint(8, 45), jump=rng.random() < 0.3)
    setup = ride_setup(controller, colliders, rng.choice([BOX, BALL]), **settings)
    return sort, ridden(setup, start, inputs, rng.choice([0, rng.uniform(0, 4)]))
