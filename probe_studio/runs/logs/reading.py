"""What a log itself says, as frames."""

import math
from collections.abc import Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError, UserError, located
from probe_studio.common.json_values import shown
from probe_studio.common.table import cell_number, data_lines
from probe_studio.common.words import counted
from probe_studio.controllers.step import Setup
from probe_studio.runs.frames import Channel, Frames, blank_frames
from probe_studio.runs.logs.cells import Column, flags, last_digit, numbers, text_of, times
from probe_studio.runs.logs.columns import (
    REQUIRED,
    Clock,
    characters_in,
    check_columns,
    guess_clock,
    named_tick,
    unreadable_columns,
)
from probe_studio.runs.logs.platforms import floor_ids
from probe_studio.runs.logs.table import Header, Rows, Table, rows_in
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Floats, Scene
from probe_studio.scene.player import MOST_FRAMES, PLAYER_STATES
from probe_studio.scene.units import Units
from probe_studio.scene.vector import ORIGIN, Vec2

_LARGEST_NUMBER = 2**53
_DEAD_ZONE = 0.1  # Of a stick's travel.
_COARSEST = 0.2  # Radii. Positions that look rounder than this were typed, and are exact.
_MOST_UNNAMED = 8  # Characters.
_READERS = {"grounded": flags, "wall": flags, "jump": flags, "time": times}


class LogFormat(NamedTuple):
    """How to read a log. `log_format` finds the last two."""

    columns: Mapping[str, str]  # By role.
    units: Units
    anchor: str = "soles"
    character: str | None = None
    clock: Clock = Clock()
    last_digit: float = 0.0  # Of a position, in the log's units.


class ParsedRows(NamedTuple):
    frames: Frames
    problems: dict[int, str]  # By line: the frames that could not be read.
    malformed: frozenset[int]  # The lines of those that could not even be split into cells, as if cut short.
    skipped: list[int]  # The lines of other records.
    lines: list[int]  # The line of each frame.


def anchors_of(scene: Scene) -> dict[str, Vec2]:
    """What a logged position may be, the likeliest first, with its offset from the soles."""
    anchors = {"soles": ORIGIN, "centre": Vec2(0.0, scene.capsule.height / 2)}
    match scene.source.get("character"):
        case {"origin": [int() | float() as x, int() | float() as y]} if abs(x) + abs(y) < MAX_COORDINATE:
            return {"origin": Vec2(x, y)} | anchors
    return anchors


def log_format(
    table: Table,
    columns: Mapping[str, str],
    units: Units,
    anchor: str = "soles",
    character: str | None = None,
) -> LogFormat:
    with located(table.path):
        check_columns(table, columns)
        names = characters_in(table, columns)
        if character is None and len(names) > 1:
            raise SceneError(f"it holds several characters: {', '.join(map(shown, names[:30]))}")
    reading = LogFormat(columns, units, anchor, character)
    cells = _own_cells(table.sample, reading)[1]
    reading = reading._replace(last_digit=last_digit([*cells["x"], *cells["y"]]))
    if "time" not in columns:
        return reading
    moved = np.hypot(np.diff(numbers(cells["x"])), np.diff(numbers(cells["y"])))
    return reading._replace(clock=guess_clock(columns["time"], cells["time"], moved))


def clock_note(reading: LogFormat, setup: Setup) -> str:
    """What was made of a clock whose unit is neither seconds nor in its name."""
    if "time" not in reading.columns or reading.clock.tick in (1, named_tick(reading.columns["time"])):
        return ""
    name, tick = shown(reading.columns["time"]), reading.clock.tick
    if tick:
        return f"{name} was taken to count {1 / tick:,.0f} to the second"
    return f"{name} does not time single frames, so each was taken as 1/{1 / setup.dt:g} s"


def logged_frames(table: Table, reading: LogFormat, scene: Scene, warnings: list[str]) -> Frames:
    """Raises SceneError, naming the line, for a bad frame that is not the last."""
    skipped, count = list[int](), 0
    ending, last = table.unfinished.number - 1, table.last_line
    frames = blank_frames(min(ending + 1, MOST_FRAMES))
    with located(table.path):
        for first_line, block in table.blocks:
            batch = frames_in(table.header, block, first_line, reading, scene, count)
            if count + len(batch.frames) > MOST_FRAMES:
                raise SceneError(f"it has over {MOST_FRAMES:,} frames, which is the limit")
            frames[count : count + len(batch.frames)] = batch.frames
            count += len(batch.frames)
            for line, problem in sorted(batch.problems.items()):
                if not (count and line == last and (line > ending or line in batch.malformed)):
                    raise SceneError(f"line {line}: {problem}")
            skipped += [*batch.problems, *batch.skipped]
        if not count:
            whose = "" if reading.character is None else f" of {shown(reading.character)}"
            raise SceneError(f"there are no frames{whose} in it")
        _check_is_one_character(frames["position"][:count], scene)
    if last in skipped and (last > ending or batch.problems):
        skipped.remove(last)
        warnings.append(f"{table.path}: line {last} is cut short or damaged, and was skipped")
    if skipped:
        lines = counted(len(skipped), "line")
        warnings.append(f"{table.path}: skipped {lines} with no frame, from line {min(skipped)} on")
    for role, name in unreadable_columns(table, reading.columns).items():
        warnings.append(
            f"{table.path}: the column {shown(name)} was left out, as it cannot be read as {role}"
        )
    return frames[:count]


def frames_in(
    header: Header, text: str, first_line: int, reading: LogFormat, scene: Scene, before: int = 0
) -> ParsedRows:
    """The frames of any whole lines of a log, which come after `before` others."""
    return _batch(rows_in(header, text, first_line, list(reading.columns.values())), reading, scene, before)


def sample_frames(table: Table, reading: LogFormat, scene: Scene) -> Frames:
    """Stretches from all over the log, at a cost that does not grow with its length."""
    return _batch(table.sample, reading, scene, 0).frames


def _own_cells(rows: Rows, reading: LogFormat) -> tuple[list[int], dict[str, Column]]:
    """The lines of the chosen character, and their cells by role."""
    absent = [None] * len(rows.lines)
    cells = {role: rows.cells.get(name, absent) for role, name in reading.columns.items()}
    if reading.character is None or "character" not in cells:
        return rows.lines, cells
    own = [text_of(cell) == reading.character for cell in cells["character"]]
    return list(compress(rows.lines, own)), {role: list(compress(each, own)) for role, each in cells.items()}


def _batch(rows: Rows, reading: LogFormat, scene: Scene, before: int) -> ParsedRows:
    lines, cells = _own_cells(rows, reading)
    unused = ("character", "platform", "" if reading.clock.tick else "time")
    values = {role: _READERS.get(role, numbers)(each) for role, each in cells.items() if role not in unused}
    for axis in "xy":
        values[axis][np.abs(values[axis]) > MAX_COORDINATE * reading.units.pixels_per_metre] = math.nan
    if (counts := values.get("frame")) is not None:
        counts[(counts != np.round(counts)) | (np.abs(counts) > _LARGEST_NUMBER)] = math.nan
    needed = [role for role in (*REQUIRED, "frame", "time") if role in values]
    good = np.isfinite(sum(values[role] for role in needed))
    problems = dict(rows.problems)
    skipped = [line.number for line in rows.others if data_lines(line.text)]
    for place in np.flatnonzero(~good).tolist():
        row = {role: cells[role][place] for role in needed}
        unread = [role for role in needed if math.isnan(values[role][place])]
        if any(row[role] is None for role in REQUIRED) or set(REQUIRED) <= set(unread):
            said = [text_of(row[role]).lstrip("# ") for role in REQUIRED]
            names = [reading.columns[role] for role in REQUIRED]
            if said != names and set(said) & set(names):
                problems[lines[place]] = "this header has other columns than the first; split the file here"
            elif said != names and any(said):  # A logger that starts again repeats its header.
                skipped.append(lines[place])
        else:
            problems[lines[place]] = _problem(unread[0], reading.columns[unread[0]], text_of(row[unread[0]]))
    frames = _frames({role: each[good] for role, each in values.items()}, reading, scene, before)
    if {"platform", "platform_x", "platform_y"} <= cells.keys():
        frames["floor"] = floor_ids([text_of(each) for each in compress(cells["platform"], good)], scene)
    return ParsedRows(
        frames, problems, frozenset(rows.problems), skipped, list(compress(lines, good.tolist()))
    )


def _problem(role: str, column: str, cell: str) -> str:
    if role == "grounded":
        return f"{column}: expected true or false, found {shown(cell)}"
    try:
        number = cell_number(cell, column)
    except UserError as error:
        return str(error)
    if role == "frame":
        return f"{column}: {number:g} is not a whole number of frames"
    return f"{column}: the position {number:g} is beyond the limit of {MAX_COORDINATE:,.0f} m"


def _frames(values: Mapping[str, Floats], reading: LogFormat, scene: Scene, before: int) -> Frames:
    frames, units = blank_frames(len(values["x"])), reading.units
    absent = np.full(len(frames), math.nan)

    def vectors(prefix: str) -> Floats:
        game = np.column_stack([values.get(prefix + axis, absent) for axis in "xy"])
        return game / (units.pixels_per_metre, units.y_scale) + 0.0

    frames["number"] = values.get("frame", before + np.arange(len(frames)))
    if "time" in values:
        frames["time"] = (values["time"] - reading.clock.start) * reading.clock.tick
    frames["position"] = vectors("") - anchors_of(scene)[reading.anchor]
    rounding = reading.last_digit / 2 / units.pixels_per_metre
    frames["rounding"] = rounding if rounding <= _COARSEST * scene.capsule.radius else 0.0
    frames["grounded"] = values["grounded"]
    frames["state"] = np.where(frames["grounded"], PLAYER_STATES.index("walk"), PLAYER_STATES.index("fall"))
    across, up = vectors("normal_").T
    frames["tilt"] = np.where(np.hypot(across, up) > 0, np.degrees(np.arctan2(np.abs(across), up)), math.nan)
    angles = values.get("platform_angle", np.zeros(len(frames))) * (-1 if units.y_down else 1)
    poses = np.column_stack([vectors("platform_"), angles])
    frames["floor_pose"] = np.where(np.abs(poses) < MAX_COORDINATE / 2, poses, math.nan)
    velocity, move, jump = vectors("velocity_"), values.get("move", absent), values.get("jump", absent)
    for channel, recorded in (
        (Channel.CLOCK, "time" in values),
        (Channel.VELOCITY, np.isfinite(velocity).all(axis=1)),
        # A stick inside its dead zone may or may not move the game's character.
        (Channel.MOVE, (move == 0) | (np.abs(move) > _DEAD_ZONE)),
        (Channel.JUMP, np.isfinite(jump)),
        (Channel.WALL, np.isfinite(wall := values.get("wall", absent))),
    ):
        frames["channels"][recorded] |= int(channel)
    frames["velocity"] = np.nan_to_num(velocity)
    frames["move"] = np.where(np.abs(move) > _DEAD_ZONE, np.sign(move), 0)
    frames["jump"], frames["wall_flag"], frames["gap"] = jump > 0, wall > 0, math.nan
    return frames


def _check_is_one_character(positions: Floats, scene: Scene) -> None:
    """Rows that take turns between places are those of several."""
    places = positions[:, 0] + 1j * positions[:, 1]
    steps = np.abs(np.diff(places))
    leaps = np.flatnonzero(steps[:-_MOST_UNNAMED] > 2 * scene.capsule.radius)
    for count in range(2, _MOST_UNNAMED + 1):
        returns = np.count_nonzero(4 * np.abs(places[leaps + count] - places[leaps]) < steps[leaps])
        if returns > max(_MOST_UNNAMED, len(leaps) / 2):
            raise SceneError(
                f"its rows take turns between {count} places, so it holds several characters; "
                "log a name in each row, and choose that column as the character"
            )
