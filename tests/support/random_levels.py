"""Our `godot4` model beside the real engine, on seeded random levels.

`python -m tests.support.random_levels` prints the figures of docs/godot.md.
"""

import json
import math
import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from probe_studio import Vec2, World
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.godot4 import CharacterBody, godot4
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.player import Input
from tests.support.godot_runs import rate_of, replay, scene_of, settings_of
from tests.support.installed import run_godot

LEVELS, RIDE_LEVELS, FRAMES = 1000, 600, 300
RIDES = "ferry", "lift", "diagonal", "turning", "one-way", "crushing"
_SCALE = 32
_NEAR = 0.1  # Pixels.
_BOTTOM, _TOP = 400, -600


class Agreement(NamedTuple):
    """Shares of the frames."""

    position: float
    flags: float


def _one_of(random, *values):
    return values[random.integers(len(values))]


def collider(shape, points, one_way=False):
    named = {"name": shape, "shape": shape, "points": [[float(x), float(y)] for x, y in points]}
    return named | {"closed": shape != "chain", "one_way": one_way}


def box(left, top, right, bottom, one_way=False):
    return collider("rectangle", [(left, top), (right, top), (right, bottom), (left, bottom)], one_way)


def random_run(seed):
    """A run as godot4-runs.json.gz has them, whose rows hold only the inputs so far."""
    random = np.random.default_rng(seed)

    one_of = partial(_one_of, random)
    xs = np.cumsum([0, *random.integers(24, 96, 12)])
    rises = np.diff(xs) * np.tan(np.radians(random.uniform(-55, 55, 12))) * (random.random(12) < 0.65)
    tops = list(zip(xs, np.clip(np.cumsum([0, *rises]), -250, 250).round(1), strict=True))
    match seed % 4:
        case 0:
            ground = [collider("polygon", [*tops, (xs[-1], _BOTTOM), (0, _BOTTOM)])]
        case 1:
            ground = [collider("chain", tops)]
        case 2:
            ground = [
                collider("polygon", [a, b, (b[0], _BOTTOM), (a[0], _BOTTOM)]) for a, b in pairwise(tops)
            ]
        case _:
            steps = np.cumsum([one_of(0, 0, 0, 0.25, 1, 2, 8, 16) * one_of(-1, 1) for _ in xs])
            tops = list(zip(xs, steps, strict=True))
            ground = [box(*a, b[0], _BOTTOM) for a, b in pairwise(tops)]
    ground += [box(-32, _TOP, 0, _BOTTOM), box(xs[-1], _TOP, xs[-1] + 32, _BOTTOM)]
    for x, y in (tops[each] for each in (2, 9)):  # Each is a roof, or a platform to jump through.
        top = round(y - random.uniform(60, 100))
        ground.append(box(x - 32, top, x + 32, top + 8, one_of(False, True)))
    shape, width = one_of("rectangle", "rectangle", "capsule", "capsule", "circle"), one_of(12, 16, 20, 32)
    height = width + (shape != "circle") * one_of(8, 12, 16)
    settings = {
        "speed": one_of(90, 150, 220, 300),
        "gravity": one_of(700, 980, 1500),
        "jump_speed": one_of(300, 400),
        "floor_snap_length": one_of(0, 1, 1, 4, 8),
        "floor_max_angle": one_of(45, 45, 30, 60),
        "safe_margin": one_of(0.08, 0.08, 0.01, 0.5),
        "floor_constant_speed": one_of(False, False, True),
        "floor_stop_on_slope": one_of(True, True, False),
        "floor_block_on_wall": one_of(True, True, False),
        "slide_on_ceiling": one_of(True, True, False),
    }
    moves = np.repeat(random.choice([-1, 0, 1], FRAMES // 50, p=[0.42, 0.16, 0.42]), 50)
    return {
        "body": {"shape": shape, "width": width, "height": height},
        "settings": settings,
        "colliders": ground,
        "start": [float(xs[5] + xs[6]) / 2, float(min(y for _, y in tops[4:8])) - height],
        "frames": [[int(move), bool(random.random() < 0.015)] for move in moves],
    }


def random_ride(seed, frame_rate=60):
    """The body and the settings of `random_run`, on the first of three platforms in a room."""
    run, random = random_run(seed), np.random.default_rng([seed, 1])
    one_of = partial(_one_of, random)

    def platform(kind, x, y):
        half, one_way = one_of(40, 64, 96), kind == "one-way" or random.random() < 0.15
        corners = [(x - half, y), (x + half, y), (x + half, y + 12), (x - half, y + 12)]
        dish = [(x - half, y - 12), (x - 24, y), (x + 24, y), (x + half, y - 12)]
        shape, points = one_of(
            ("rectangle", corners), ("polygon", corners), ("polygon", dish + corners[2:]), ("chain", dish)
        )
        across, up = (one_of(-1, 1) * random.uniform(30, 160) for _ in range(2))
        end = {
            "ferry": (across, 0, 0),
            "diagonal": (across, up, 0),
            "turning": (one_of(0, across), 0, one_of(-1, 1) * one_of(15, 40, 90)),
            "crushing": (0, 110 - y, 0) if y else (0, -170, 0),
        }.get(kind, (0, up, 0))
        there, back, pause = (round(frame_rate * random.uniform(0.4, 2)) for _ in range(3))
        pause = one_of(0, pause // 3)
        keys = [(0, 0, 0, 0), (there, *end), (there + pause, *end), (there + pause + back, 0, 0, 0)]
        return collider(shape, points, one_way) | {
            "keys": list(dict.fromkeys(keys)),
            "pivot": [x + one_of(0, 0, half), y + 6],
            "carries": bool(random.random() < 0.85),
            "layer": one_of(1, 1, 1, 2),
            "one_way_margin": one_of(1, 1, 4),
        }

    room = [
        box(-400, 120, 400, 160),
        box(-400, -220, 400, -180),
        box(-200, -180, -170, 120),
        box(330, -180, 360, 120),
    ]
    places = (0, 0), (170, 40), (one_of(-60, 60), -100)
    kinds = RIDES[seed % len(RIDES)], one_of(*RIDES), one_of(*RIDES)
    moves = np.repeat(random.choice([-1, 0, 1], FRAMES // 15, p=[0.15, 0.65, 0.2]), 15)
    settings = {"platform_on_leave": one_of(0, 0, 1, 2), "platform_floor_layers": one_of(2**32 - 1, 1)}
    return run | {
        "frame_rate": frame_rate,
        "settings": run["settings"] | settings,
        "colliders": room + [platform(kind, *at) for kind, at in zip(kinds, places, strict=True)],
        "start": [random.uniform(-8, 8), -run["body"]["height"] / 2 - 1],
        "frames": [[int(move), bool(random.random() < 0.01)] for move in moves],
    }


def played_in_godot(runs, folder):
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "runs.json").write_text(json.dumps(runs))
    done = run_godot(
        folder, "--fixed-fps", str(rate_of(runs[0])), "--script", Path(__file__).with_suffix(".gd")
    )
    # Godot complains of its own floor normal, which is zero if only the carry has met the floor.
    assert "ERROR" not in done.stderr.replace("ERROR: The normal Vector2 (0.0, 0.0)", ""), done.stderr
    frames = json.loads((folder / "frames.json").read_text())
    return [run | {"frames": rows} for run, rows in zip(runs, frames, strict=True)]


def whole_runs(runs):
    """The model is given only the start and the keys, so a difference stays for the rest of its run."""
    return _agreement((state, row) for run in runs for _, state, row in replay(run, _SCALE))


def single_frames(runs):
    """The model starts each frame from the engine's state, as it does to explain a frame of a game."""
    return _agreement(each for run in runs for each in _stepped(run))


def _stepped(run):
    scene, settings = scene_of(run, _SCALE), settings_of(run, _SCALE)
    tracer, rate, platform = FrameTracer(scene, World(scene), PROBES["godot4"]), rate_of(run), None
    tracer.silent = True
    earlier = run["start"]
    for index, (before, row) in enumerate(pairwise(run["frames"]), 1):
        _, _, x, y, across, down, *flags, normal_x, normal_y = before
        tracer.begin_frame(index / rate, 1 / rate)
        soles = Vec2(x, -y - run["body"]["height"] / 2) * (1 / _SCALE)
        body = CharacterBody(
            *flags, Vec2(normal_x, -normal_y), platform=platform, trail=(earlier[0] - x, earlier[1] - y)
        )
        earlier = x, y
        state = BodyState(soles, Vec2(across, -down) * (1 / _SCALE), flags[0], body)
        tracer.steps, tracer.runs = [], []
        pressed = Input(row[0], row[1])
        after = godot4(tracer, scene.capsule.at(soles), state, pressed, 1 / rate, frame_rate=rate, **settings)
        platform = after.memory.platform  # Godot does not tell which it has.
        yield after, row


def _agreement(frames):
    found = [
        (math.dist(state.memory.centre, row[2:4]) <= _NEAR, state.memory[:3] == tuple(row[6:9]))
        for state, row in frames
    ]
    return Agreement(*np.mean(found, axis=0).tolist())


def until_squeezed(run):
    """Godot meets its shapes in an order that it shuffles, and between two of them that order decides."""
    squeezes = (at for at, (before, row) in enumerate(pairwise(run["frames"]), 1) if before[6] and row[8])
    return run | {"frames": run["frames"][: next(squeezes, None)]}


def rides_in_godot(seeds, folder):
    """Each kind of ride is played at 60 Hz and at 120."""
    halves = (seeds[: len(seeds) // 2], 60), (seeds[len(seeds) // 2 :], 120)
    return [
        run
        for some, rate in halves
        for run in played_in_godot([random_ride(seed, rate) for seed in some], folder)
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        played = played_in_godot([random_run(seed) for seed in range(LEVELS)], Path(scratch))
        rides = rides_in_godot(range(RIDE_LEVELS), Path(scratch))
    sets = {"Still levels": played, "Rides": rides, "Rides until squeezed": list(map(until_squeezed, rides))}
    for name, runs in sets.items():
        for title, measure in (("whole runs", whole_runs), ("single frames", single_frames)):
            position, flags = measure(runs)
            print(f"{name}, {title}: within {_NEAR} px in {position:.2%}, the same flags in {flags:.2%}")
