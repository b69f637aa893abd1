"""A game's log as frames, beside what the geometry and a probe say of each."""

import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from probe_studio.common import json_values
from probe_studio.common.errors import SceneError, UserError, located
from probe_studio.common.json_values import shown
from probe_studio.common.table import cell_number
from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import measure_clearance
from probe_studio.probes.probe import run_probe
from probe_studio.runs.log_table import Row, Table
from probe_studio.runs.recording import Frames, blank_frames, frame_row
from probe_studio.scene.limits import checked_point
from probe_studio.scene.model import Scene
from probe_studio.scene.player import PLAYER_STATES
from probe_studio.scene.units import Units, oriented
from probe_studio.scene.vector import tilt

_PLACE = "(player|global|world|transform|body|character)*"
_PLACE += "(pos|position|origin|location|p|soles|feet|centre|center)?"
_NORMAL = "(ground|floor|hit|surface)?(normal|norm|n)"
ROLES = {
    "frame": "(physics|fixed)?(frame|tick|step)s?(count|number|index|no|id)?|f",
    "time": "(fixed|game|elapsed)?(time|timestamp|t|seconds|secs?|elapsed)(s|ms|msec|usec)?",
    "x": f"{_PLACE}x|x{_PLACE}",
    "y": f"{_PLACE}y|y{_PLACE}",
    "grounded": "(player)?(is)?(on)?(the)?(ground|grounded|floor)",
    "normal_x": f"{_NORMAL}x",
    "normal_y": f"{_NORMAL}y",
}
REQUIRED = ("x", "y", "grounded")
ANCHORS = ("soles", "centre")
_SECONDS_IN = {"ms": 1e-3, "msec": 1e-3, "usec": 1e-6}
_LARGEST_NUMBER = 2**53


class LogFormat(NamedTuple):
    """How to read a log."""

    columns: Mapping[str, str]  # By role.
    units: Units
    anchor: str = "soles"


def guess_columns(table: Table) -> dict[str, str]:
    found = {}
    for role, pattern in ROLES.items():
        plain = {
            name: re.sub(r"\(.*\)|\[.*\]|[\W_]|(?<=[xy])[ _](px|m)$", "", name.lower())
            for name in table.columns
        }
        if names := [name for name in table.columns if re.fullmatch(pattern, plain[name])]:
            found[role] = names[0]
    return found


def logged_frames(table: Table, reading: LogFormat, scene: Scene, warnings: list[str]) -> Frames:
    """What the log itself says. Raises SceneError, naming the line, for a bad row that is not the last."""
    with located(table.path):
        _check_columns(table, reading.columns)
        frames, count = blank_frames(len(table.rows)), 0
        for row in table.rows:
            try:
                frames[count] = _frame(row, count, reading, scene)
                count += 1
            except UserError as error:
                if not (count and row is table.rows[-1] and (row.problem or table.ends_in_mid_line)):
                    raise SceneError(f"line {row.line}: {error}") from None
                warnings.append(f"{table.path}: line {row.line} is cut short, and was skipped")
    return frames[:count]


def measured(frames: Frames, setup: Setup, progress: Callable[[int], None] = lambda _: None) -> Frames:
    """With the gap and the probe's verdict filled in."""
    scene, world, probe = setup.scene, setup.world, setup.probe
    frames, settings = frames.copy(), probe.settings_in(scene)
    pauses = np.diff(frames["time"])
    frames["speed"][1:] = np.abs(np.diff(frames["position"][:, 0])) / np.where(pauses > 0, pauses, np.nan)
    for index, position in enumerate(frames["position"].tolist()):
        progress(index)
        capsule = scene.capsule.at(position)
        run = run_probe(probe, world, capsule, settings, scene.units)
        if run.error:
            raise UserError(f"at frame {frames['number'][index]}: {run.error}")
        frame = frames[index]
        frame["verdict"] = run.ground.grounded
        frame["gap"], frame["depth"], frame["on_a_wall"] = measure_clearance(world.geometry, capsule)[:3]
        if math.isnan(frame["tilt"]) and frame["grounded"] and run.ground.normal:
            frame["tilt"] = tilt(run.ground.normal)
    return frames


def misfit(frames: Frames, scene: Scene) -> str:
    """A hint if the log does not lie on the level, as when its units or its anchor are wrong."""
    standing = frames[frames["grounded"]]
    off = ~(np.abs(standing["gap"]) <= scene.capsule.radius / 4) | (
        standing["depth"] > scene.capsule.radius / 4
    )
    if 2 * off.sum() <= len(standing):
        return ""
    share = f"{off.mean():.0%} of the grounded frames"
    return f"{share} are not on the ground; check the units, the y axis, the anchor and the capsule's size"


def _check_columns(table: Table, columns: Mapping[str, str]) -> None:
    there = f"its columns are {', '.join(map(shown, table.columns[:30]))}"
    if not table.columns:
        raise SceneError(f"line {table.rows[0].line}: {table.rows[0].problem or 'it has no values'}")
    for role in REQUIRED:
        if role not in columns:
            raise SceneError(f"no column was recognised as {role}; {there}")
    for name in columns.values():
        if name not in table.columns:
            raise SceneError(f"there is no column {shown(name)}; {there}")


def _frame(row: Row, index: int, reading: LogFormat, scene: Scene) -> tuple[object, ...]:
    if row.problem:
        raise SceneError(row.problem)
    columns, units, capsule = reading.columns, reading.units, scene.capsule

    def number(role: str) -> float:
        return cell_number(row.cells.get(columns[role], ""), columns[role])

    frame = number("frame") if "frame" in columns else index
    if frame != int(frame) or abs(frame) > _LARGEST_NUMBER:
        raise SceneError(f"{columns['frame']}: {frame:g} is not a whole number of frames")
    time = frame / scene.player.frame_rate
    if "time" in columns:
        unit = re.search(r"(ms|msec|usec)\W*$", columns["time"].lower())
        time = number("time") * (_SECONDS_IN[unit[1]] if unit else 1.0)
    below = capsule.height / 2 if reading.anchor == "centre" else 0.0
    position = checked_point(units.world_from_game((number("x"), number("y"))) - (0.0, below), "the position")
    flag = re.sub(r"(?<=^[01])[.,]0+$", "", row.cells.get(columns["grounded"], ""))
    grounded, slope = json_values.flag(flag, columns["grounded"]), math.nan
    if {"normal_x", "normal_y"} <= columns.keys() and all(
        row.cells.get(columns[f"normal_{axis}"]) for axis in "xy"
    ):
        normal = oriented((number("normal_x"), number("normal_y")), units)
        slope = tilt(normal) if normal.length else slope
    state = PLAYER_STATES.index("walk" if grounded else "fall")
    return frame_row(
        number=frame, time=time, position=position, state=state, grounded=grounded, tilt=slope, gap=math.nan
    )
