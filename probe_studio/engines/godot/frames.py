"""The driver's rows as the frames of a run."""

import math
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from probe_studio.engines.godot.detail import SAME_SIZE, Detail, Pose, detail_from, resized
from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.level import name_of
from probe_studio.engines.godot.platforms import are_near_off_track, reported_poses
from probe_studio.engines.godot.playing import ENDINGS, Played, Rows, first_frame, rows_of
from probe_studio.engines.godot.project_copy import ProjectCopy
from probe_studio.runs.frames import Channel, Frames, blank_frames, position_at
from probe_studio.runs.measure import measure
from probe_studio.runs.riding import are_on_body, correct_carry
from probe_studio.runs.scripts import Script
from probe_studio.scene.model import Floats
from probe_studio.scene.player import PLAYER_STATES, unpacked
from probe_studio.scene.vector import Vec2

_CHANNELS = Channel.VELOCITY | Channel.MOVE | Channel.JUMP | Channel.CLOCK | Channel.STEP | Channel.WALL
_BESIDE = 0.25  # Of the body's size, as in others.gd.


def measured_frames(played: Played, script: Script, reply: Json, earlier: Frames) -> Frames:
    """The script has just the reply's inputs, and the run's `earlier` frames came before those."""
    setup, rows, first = played.setup, rows_of(reply), len(earlier)
    units, frames = setup.scene.units, blank_frames(len(rows))
    if not len(rows):
        return frames
    scale, waited = (units.pixels_per_metre, units.y_scale), first_frame(script, 1 / setup.dt)
    frames["channels"], frames["number"] = _CHANNELS | Channel.LEVEL_TIME, first + np.arange(len(rows))
    frames["time"] = (frames["number"] + 1) * setup.dt
    frames["level_time"] = (frames["number"] + waited) * setup.dt
    poses = reported_poses(reply["poses"], len(played.platforms)) if played.platforms else np.empty(0)
    frames["unposed"] = are_near_off_track(played.platforms, poses, waited + first, _surroundings(rows))
    frames["position"], frames["velocity"] = rows["soles"] / scale, rows["velocity"] / scale
    frames["move"], frames["jump"] = np.array(list(islice(unpacked(script.inputs), len(rows)))).T
    frames["grounded"] = frames["verdict"] = rows["grounded"]
    frames["wall_flag"] = rows["on_wall"]
    for name in ("on_other", "is_rough", "flag_is_ours", "ignores_walls"):
        frames[name] = rows[name]
    for name in ("tilt", "probe_position", "reach", "skin"):
        frames[name] = math.nan
    across, upwards = frames["velocity"].T
    activities = [frames["grounded"] & (across == 0), frames["grounded"], upwards > 0]
    frames["state"] = np.select(activities, range(len(activities)), PLAYER_STATES.index("fall"))
    # A script may change the player's shape, so each stretch is measured with the shape that it had.
    changes = np.flatnonzero((np.abs(np.diff(rows["size"], axis=0)) > SAME_SIZE).any(axis=1)) + 1
    frames["reshaped"][changes] = True
    for begins, ends in pairwise([0, *changes.tolist(), len(rows)]):
        body = resized(setup.scene.capsule, Vec2(*rows["size"][begins].tolist()), units)
        shaped = (
            setup if body is setup.scene.capsule else replace(setup, scene=replace(setup.scene, capsule=body))
        )
        before = frames[:begins] if begins else earlier
        start, platform = (
            (position_at(before, -1), before["platform"][-1]) if len(before) else (script.start, 0)
        )
        measure(shaped, frames[begins:ends], start, int(platform))
    for each, reported in zip(played.platforms, poses, strict=True):
        in_world = reported[: len(rows) + 1] / (*scale, -math.radians(1))
        correct_carry(
            frames,
            are_on_body(setup.scene, frames, name_of(each.key)),
            in_world[1:],
            in_world[:-1],
            setup.scene.capsule,
        )
    return frames


def details_of(reply: Json, rows: Rows, copy: ProjectCopy) -> list[Detail]:
    def detail(reported: Json, row: Rows) -> Detail:
        soles, size, velocity = (Vec2(*row[name].tolist()) for name in ("soles", "size", "velocity"))
        return detail_from(reported, copy, Pose(soles, size), velocity, bool(row["grounded"]))

    return list(map(detail, reply["details"], rows))


def ending_text(ending: str, count: int) -> str:
    if ending == "fell-out":
        return f"The body fell out of the level at frame {count - 1}."
    return f"{ENDINGS[ending]} at frame {count}, which ends the run." if ending in ENDINGS else ""


def _surroundings(rows: Rows) -> Floats:
    """The box that the body and its casts may reach in each frame."""
    sizes = rows["size"]
    middles = rows["soles"] - sizes * (0.0, 0.5)
    reach = sizes / 2 + _BESIDE * sizes.max(axis=1, keepdims=True)
    return np.hstack([middles - reach, middles + reach])
