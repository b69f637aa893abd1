"""The driver's rows as the frames of a run."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.engines.godot.detail import Detail, Pose, detail_from
from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.playing import ENDINGS, Rows
from probe_studio.engines.godot.project_copy import ProjectCopy
from probe_studio.runs.frames import Channel, Frames, blank_frames, position_at
from probe_studio.runs.measure import measure
from probe_studio.scene.player import PLAYER_STATES, Held, unpacked
from probe_studio.scene.vector import Vec2

_CHANNELS = Channel.VELOCITY | Channel.MOVE | Channel.JUMP | Channel.CLOCK | Channel.STEP | Channel.WALL
_SAME_SIZE = 0.01  # Pixels.


def measured_frames(setup: Setup, rows: Rows, inputs: Sequence[Held], start: Vec2, first: int = 0) -> Frames:
    """`first` is the number of the first frame, and `start` is where the soles were before it."""
    units, frames = setup.scene.units, blank_frames(len(rows))
    if not len(rows):
        return frames
    scale = units.pixels_per_metre, units.y_scale
    frames["channels"], frames["number"] = _CHANNELS, first + np.arange(len(rows))
    frames["time"] = (frames["number"] + 1) * setup.dt
    frames["position"], frames["velocity"] = rows["soles"] / scale, rows["velocity"] / scale
    frames["move"], frames["jump"] = np.array(list(islice(unpacked(inputs), len(rows)))).T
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
    changes = np.flatnonzero((np.abs(np.diff(rows["size"], axis=0)) > _SAME_SIZE).any(axis=1)) + 1
    frames["reshaped"][changes] = True
    for begins, ends in pairwise([0, *changes.tolist(), len(rows)]):
        before = position_at(frames, begins - 1) if begins else start
        measure(_with_size(setup, Vec2(*rows["size"][begins].tolist())), frames[begins:ends], before)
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


def _with_size(setup: Setup, pixels: Vec2) -> Setup:
    body, scale = setup.scene.capsule, setup.scene.units.pixels_per_metre
    if (pixels - (body.width * scale, body.height * scale)).length <= 2 * _SAME_SIZE:
        return setup
    shape = body.shape if pixels.x <= pixels.y else "box"
    return replace(setup, scene=replace(setup.scene, capsule=body.reshaped(shape, *(pixels * (1 / scale)))))
