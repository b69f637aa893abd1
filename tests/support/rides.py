"""Runs on moving platforms, and seeded rides in which nothing is wrong."""

import math
import random
from dataclasses import replace

from probe_studio import Scene, Vec2
from probe_studio.physics.resting import rest_near
from probe_studio.runs.frames import Channel, blank_frames
from probe_studio.runs.recording import simulate
from probe_studio.runs.scripts import Script
from probe_studio.scene.motion import Motion
from probe_studio.scene.player import packed
from probe_studio.scene.units import Units
from tests.support.building import solid
from tests.support.engines import BALL, BOX
from tests.support.playing import hold, measured_run, setup_of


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
    probe = (
        "godot4"
        if "godot" in getattr(controller, "name", controller)
        else "box-cast"
        if body.is_box
        else "near-far"
    )
    name, own = (controller, None) if isinstance(controller, str) else ("", controller)
    setup = setup_of(Scene(colliders, body, units=Units(32), controller=name, probe=probe), own)
    scene = setup.controller.with_settings(setup.scene, settings)
    # A rigid body's check is usually short, since nothing pulls the body down to what it finds.
    return setup_of(setup.probe.with_settings(scene, {"reach": 0.06}) if name == "rigidbody" else scene, own)


def ridden(setup, start, inputs, time=0.0):
    """The start is on the first collider as it is drawn."""
    start = setup.scene.colliders[0].pose_at(time).apply(start)
    rest = rest_near(setup.world.geometry.at(time), setup.scene.capsule, start) or Vec2(*start)
    return simulate(setup, Script(rest + (0, setup.probe.skin(setup.scene)), packed(inputs), time=time))


def as_logged(run):
    """The run with only what a logger records, the level's time included."""
    frames = blank_frames(len(run.frames))
    for name in ("number", "time", "level_time", "position", "velocity", "grounded", "move", "jump"):
        frames[name] = run.frames[name]
    frames["channels"] = Channel.VELOCITY | Channel.MOVE | Channel.JUMP | Channel.CLOCK | Channel.LEVEL_TIME
    frames["tilt"] = frames["skin"] = frames["reach"] = math.nan
    return measured_run(run.setup, frames)


SORTS = (
    "ferry",
    "lift",
    "diagonal",
    "turning",
    "shore-lift",
    "shore-ferry",
    "pusher",
    "relay",
    "scrape",
    "pick-up",
    "loop",
)


def healthy_ride(seed, controller, fastest=3.0, bodies=(BOX, BALL), **settings):
    """A platform that carries, alone or among other ground, and random keys."""
    rng = random.Random(seed)
    sort, seconds, pause = SORTS[seed % len(SORTS)], rng.uniform(0.8, 2), rng.choice([0, 0.4])
    across, up = (rng.choice([-1, 1]) * rng.uniform(0.1, 1) * fastest * seconds for _ in range(2))
    travel = {
        "lift": (0, up),
        "shore-lift": (0, up),
        "relay": (0, up),
        "pick-up": (0, abs(up)),
        "diagonal": (across, up),
        "turning": (across * rng.randint(0, 1), 0),
        "shore-ferry": (-abs(across), 0),
    }.get(sort, (across, 0))
    keys = there_and_back(*travel, seconds, pause, rng.uniform(-15, 15) * (sort == "turning"))
    half, one_way = rng.choice([1.5, 4]), rng.random() < 0.3
    platform = slab("platform", -half, half, 0, *keys[: 2 if sort == "loop" else None], one_way=one_way)
    colliders = [platform]
    if sort.startswith("shore"):
        colliders.append(slab("shore", half, 60, 0, thickness=30))
    elif sort == "pusher":
        colliders = [slab("floor", -60, 60, 0), slab("pusher", 2, 3, 9, *keys, thickness=8.98)]
    elif sort == "relay":
        colliders.append(slab("next", half, 9, 0, *there_and_back(0, -up, seconds, pause), thickness=30))
    elif sort == "scrape":
        colliders += [slab("wall", x, x + 30, 30, thickness=29.95) for x in (-32, 2)]
    elif sort == "pick-up":
        below = slab("platform", -half, half, -0.3, *keys, one_way=one_way)
        colliders = [slab("floor", -60, 60, 0), below]
    inputs = hold(0, 20)
    for _ in range(5):
        inputs += hold(rng.choice([0, 0, 1, 1, -1]), rng.randint(8, 45), jump=rng.random() < 0.3)
    setup = ride_setup(controller, colliders, rng.choice(bodies), **settings)
    is_in_the_way = sort in ("pusher", "scrape", "pick-up")
    return sort, ridden(
        setup, (rng.uniform(-1, 1), 0), inputs, rng.choice([0, rng.uniform(0, 4)]) * (not is_in_the_way)
    )
