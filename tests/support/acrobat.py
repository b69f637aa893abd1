"""A small game that is played in the real Godot, with our logger. Its places are in pixels, with y down."""

import json
import random
import shutil
from pathlib import Path

import numpy as np

from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.runs.frames import Channel
from probe_studio.runs.logs.columns import guess_columns
from probe_studio.runs.logs.loggers import GODOT_4, LOG_NAME
from probe_studio.runs.logs.reading import log_format, logged_frames
from probe_studio.runs.logs.table import read_table
from tests.support.installed import run_godot
from tests.support.playing import measured_run, setup_of

TRICKS = ("spring", "weak spring", "knock", "dash", "pound")
_SHAPES = {
    "box": 'type="RectangleShape2D" id="body"]\nsize = Vector2(16, 32)',
    "capsule": 'type="CapsuleShape2D" id="body"]\nradius = 8.0\nheight = 32.0',
}
_PLAYER = """[node name="Player" type="CharacterBody2D" parent="."]
script = ExtResource("player")
[node name="Shape" type="CollisionShape2D" parent="Player"]
position = Vector2(0, -16)
shape = SubResource("body")
[node name="Log" type="Node" parent="Player"]
script = ExtResource("log")
"""


def rectangle(left, right, top, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def life(start, *stretches):
    """Each stretch is a number of frames, the move, whether jump is held, and a trick for its first frame."""
    keys = [(move, held, trick * (n == 0)) for count, move, held, trick in stretches for n in range(count)]
    return {"start": start, "keys": keys}


def mashed(seed, start, seconds, rate):
    """A life of random keys and tricks."""
    generator, stretches = random.Random(seed), [(rate // 6, 0, False, "")]
    while sum(each[0] for each in stretches) < seconds * rate:
        count, move = max(round(generator.uniform(0.03, 0.6) * rate), 1), generator.choice([-1, -1, 0, 1, 1])
        trick = generator.choice(TRICKS) if generator.random() < 0.2 else ""
        stretches.append((count, move, generator.random() < 0.3 and not trick, trick))
    return life(start, *stretches)


def logged(folder, solids, one_ways, lives, *, shape="box", rate=60, snap=32):
    """Plays the lives, and gives the log as one run."""
    level = f"""[gd_scene format=3]
[ext_resource type="Script" path="res://acrobat.gd" id="player"]
[ext_resource type="Script" path="res://ground_log.gd" id="log"]
[sub_resource {_SHAPES[shape]}
[node name="Level" type="Node2D"]
"""
    for index, points in enumerate([*solids, *one_ways]):
        level += f"""[node name="Part{index}" type="StaticBody2D" parent="."]
[node name="Shape" type="CollisionPolygon2D" parent="Part{index}"]
polygon = PackedVector2Array({", ".join(str(each) for point in points for each in point)})
one_way_collision = {str(index >= len(solids)).lower()}
"""
    (folder / "level.tscn").write_text(level + _PLAYER)
    (folder / "project.godot").write_text(
        'config_version=5\n[application]\nrun/main_scene="res://level.tscn"\n'
        f"[physics]\ncommon/physics_ticks_per_second={rate}\n"
    )
    (folder / "plan.json").write_text(json.dumps({"snap": snap, "lives": lives}))
    for script in (GODOT_4.file, Path(__file__).with_suffix(".gd")):
        shutil.copy(script, folder)
    most = sum(len(each["keys"]) + 2 for each in lives)  # A script with an error would never quit.
    errors = run_godot(folder, "--fixed-fps", str(rate), "--quit-after", str(most)).stderr
    assert "ERROR" not in errors, errors
    setup, table = (
        setup_of(import_level(folder / "level.tscn", Options()).scene),
        read_table(folder / LOG_NAME),
    )
    reading = log_format(table, guess_columns(table), setup.scene.units, "origin")
    return measured_run(setup, logged_frames(table, reading, setup.scene, []))


def driven(log, lives):
    """Each life as a runner that drives the game would give it: with its keys, and in exact steps."""
    ends = np.cumsum([len(each["keys"]) for each in lives])
    assert ends[-1] == len(log.frames)
    for each, frames in zip(lives, np.split(log.frames.copy(), ends[:-1]), strict=True):
        frames["move"], frames["jump"], _ = zip(*each["keys"], strict=True)
        frames["channels"] |= int(Channel.MOVE | Channel.JUMP | Channel.STEP)
        yield measured_run(log.setup, frames)
