"""Which column of a log is which, by its name and its values, and what its clock counts."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import shown
from probe_studio.runs.logs.cells import Column, flags, last_digit, numbers, text_of, times
from probe_studio.runs.logs.table import Table
from probe_studio.runs.spans import Flags
from probe_studio.scene.model import Floats

_PLACE = "(player|global|world|transform|body|character)*"
_PLACE += "(pos|position|origin|location|p|soles|feet|centre|center)?"
_NORMAL = "(ground|floor|hit|surface)?(normal|norm|n)"
_VELOCITY = "(player|body|rb)?(linear)?(velocity|vel|v|speed)"
ROLES = {
    "frame": "(physics|fixed)?(frame|tick|step)s?(count|number|index|no|id)?|f",
    "time": "(fixed|game|elapsed|unix|epoch|real|unscaled)?(time|timestamp|t|ts|seconds|secs?|elapsed|clock)"
    "(s|ms|msec|us|usec|ns)?|(ticks?)?(ms|msec|millis|usec)|ticks?",
    "x": f"{_PLACE}x|x{_PLACE}",
    "y": f"{_PLACE}y|y{_PLACE}",
    "grounded": "(player|m|b)?(is)?(on|touching)?(the)?(ground|grounded|floor)",
    "wall": "(player|m|b)?(is)?(on|touching|against)(the)?wall|(is)?wall(ed|contact)",
    "normal_x": f"{_NORMAL}x",
    "normal_y": f"{_NORMAL}y",
    "velocity_x": f"{_VELOCITY}x|x{_VELOCITY}",
    "velocity_y": f"{_VELOCITY}y|y{_VELOCITY}",
    "move": "(input|move|moveinput|inputmove|inputdir|inputdirection|(input)?(axis|horizontal)(input)?)x?",
    "jump": "(input)?jump(input|pressed|held|key|button)?",
    "platform": "platform(name|path)?",
    "platform_x": "platform(pos|position)?x",
    "platform_y": "platform(pos|position)?y",
    "platform_angle": "platform(angle|degrees)",
    "character": "(character|entity|actor|object|body|node|player|instance|who|unit|agent|tag)?(name|id)?",
}
REQUIRED = ("x", "y", "grounded")

_VAGUE = ("floor", "ground", "f", "t", "id", "input")  # A storey or a surface may have such a name too.
_MOST_CHARACTERS = 200
_SHORTER = 3  # A column tells characters apart if their own paths are this many times shorter than the log's.
_SECONDS_IN = {"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "us": 1e-6, "usec": 1e-6, "ns": 1e-9}
_TICKS = (1.0, 1e-3, 1e-6, 1e-7, 1e-9)  # Seconds. The fourth is .NET's.
_SHORTEST_FRAME, _USUAL_FRAME, _LONGEST_FRAME = 1.1e-3, 1 / 60, 0.3
_EPOCH = 1e6  # Seconds. A clock that starts later than this is a calendar's.


class Clock(NamedTuple):
    tick: float = 0.0  # The seconds in one of its units. With 0, time is counted in frames instead.
    start: float = 0.0  # In its own units.


def guess_columns(table: Table) -> dict[str, str]:
    cells, found = table.sample.cells, dict[str, str]()
    for role in ROLES:
        named = _named_for(role, table, found)
        if role == "character":
            named = _telling_apart(cells, found, named)
        ranks = {name: _rank(role, name, cells[name]) for name in named}
        if named and (ranks[best := max(named, key=ranks.__getitem__)][0] or role in REQUIRED):
            found[role] = best
    return found


def unreadable_columns(table: Table, columns: Mapping[str, str]) -> dict[str, str]:
    """By role, those that are named for it and were passed over because of what they hold."""
    cells = table.sample.cells
    return {
        role: name
        for role in ROLES
        if role not in columns and role != "character"
        for name in _named_for(role, table, columns)
        if name.lower() not in _VAGUE
        and any(map(text_of, cells[name]))
        and not _rank(role, name, cells[name])[0]
    }


def check_columns(table: Table, columns: Mapping[str, str]) -> None:
    there = f"its columns are {', '.join(map(shown, table.columns[:30]))}"
    if not table.columns:
        problems = (f"line {line}: {problem}" for line, problem in table.sample.problems.items())
        raise SceneError(next(problems, "there are no frames in it"))
    for role in REQUIRED:
        if role not in columns:
            raise SceneError(f"no column was recognised as {role}; {there}")
    for name in columns.values():
        if name not in table.columns:
            raise SceneError(f"there is no column {shown(name)}; {there}")


def characters_in(table: Table, columns: Mapping[str, str]) -> list[str]:
    """Their names, in the order in which they come."""
    cells = table.sample.cells
    if not {columns.get(role) for role in ("character", *REQUIRED)} <= cells.keys():
        return []
    pairs = zip(cells[columns["character"]], _are_frames(cells, columns), strict=True)
    return list(dict.fromkeys(text_of(name) for name, placed in pairs if placed))


def column_naming(table: Table, character: str) -> dict[str, str]:
    """The role of the column that has this name in it, for a log whose characters do not take turns."""
    for name, cells in table.sample.cells.items():
        if character in map(text_of, cells):
            return {"character": name}
    raise SceneError(f"{table.path}: no column has the character {shown(character)} in it")


def guess_clock(name: str, cells: Column, moved: Floats) -> Clock:
    """`moved` is how far the body went from each cell to the next."""
    values = times(cells)
    steps = np.diff(values)
    onward, moving = steps[steps > 0], steps[moved > 0]
    if not len(onward) or 10 * np.count_nonzero(moving == 0) > len(moving):
        return Clock()
    usual = float(np.median(onward))
    ticks = [named] if (named := named_tick(name)) else _TICKS
    tick = min(ticks, key=lambda tick: abs(math.log(usual * tick / _USUAL_FRAME)))
    # A clock that reads 0.02, 0.03, 0.05 would make a steady speed look uneven.
    coarse = 3 * last_digit(cells) > usual and np.mean(np.isclose(onward, usual, rtol=0.01)) < 0.9
    if coarse or not _SHORTEST_FRAME <= usual * tick <= _LONGEST_FRAME:
        return Clock()
    start = float(np.nanmin(values))
    return Clock(tick, start if start * tick > _EPOCH else 0.0)


def named_tick(name: str) -> float | None:
    unit = re.search(rf"({'|'.join(_SECONDS_IN)})\W*$", name.lower())
    return _SECONDS_IN[unit[1]] if unit else None


def _are_frames(cells: Mapping[str, Column], columns: Mapping[str, str]) -> Flags:
    x, y, grounded = (cells[columns[role]] for role in REQUIRED)
    return np.isfinite(numbers(x) + numbers(y) + flags(grounded))


def _named_for(role: str, table: Table, taken: Mapping[str, str]) -> list[str]:
    free = (name for name in table.columns if name not in taken.values())
    return [name for name in free if any(re.fullmatch(ROLES[role], each) for each in _spellings(name, role))]


def _spellings(name: str, role: str) -> list[str]:
    """A key may be nested, as in "state.grounded". Any vector has an x, so that keeps its own name."""
    parts = name.split(".")
    nested = ".".join(parts[-2:] if parts[-1].lower() in ("x", "y") else parts[-1:])
    units = r"\(.*\)|\[.*\]|(?<=[xy])[ _](px|m)$|[\W_]"
    return [re.sub(units, "", each.lower()) for each in (name, nested)[: 1 + (role != "character")]]


def _rank(role: str, name: str, cells: Column) -> tuple[bool, bool, bool, bool]:
    """Whether its values suit the role, its name is plain, it is not nested, and it ever changes."""
    filled = [cell for cell in cells if text_of(cell)]
    values = (flags if role in ("grounded", "wall", "jump") else times if role == "time" else numbers)(filled)
    suits = np.isfinite(values) | (role in ("character", "platform"))
    if role == "frame":  # Ticks of a clock go up by far more than one.
        suits &= (values == np.round(values)) & (
            len(values) < 2 or np.median(np.diff(values)) < 10 or "tick" not in name.lower()
        )
    suits &= (np.abs(values) <= 1) | (role != "move")
    # The pose of a platform is empty until the body has stood on something.
    is_awaited = role.startswith("platform") and not filled
    fits = is_awaited or (bool(filled) and suits.mean() > (0.5 if role in REQUIRED else 0.9))
    own = re.fullmatch(ROLES[role], _spellings(name, role)[0]) is not None
    return bool(fits), name.lower() not in _VAGUE, own, len(set(filled)) > 1


def _telling_apart(cells: Mapping[str, Column], found: Mapping[str, str], named: list[str]) -> list[str]:
    """The columns by which the rows are those of several characters, whatever they are called."""
    if not set(REQUIRED) <= found.keys():
        return []
    places = numbers(cells[found["x"]]) + 1j * numbers(cells[found["y"]])
    placed = _are_frames(cells, found)
    places, telling = places[placed], []
    for name in (name for name in cells if name not in found.values()):
        who = np.array([text_of(cell)[:80] for cell in cells[name]])[placed]
        count, changes = len(set(who.tolist())), np.count_nonzero(who[1:] != who[:-1])
        if not 1 < count <= min(_MOST_CHARACTERS, len(who) / 2) or changes < count:
            continue
        order = np.argsort(who, kind="stable")
        own = np.abs(np.diff(places[order]))[who[order][1:] == who[order][:-1]].sum()
        if name in named or (4 * changes > len(who) and _SHORTER * own < np.abs(np.diff(places)).sum()):
            telling.append(name)
    return [name for name in telling if name in named] or telling
