"""Logs that are written while they are read."""

from functools import cache
from pathlib import Path

from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.runs.logs.columns import guess_columns
from probe_studio.runs.logs.following import FollowedLog
from probe_studio.runs.logs.reading import log_format, logged_frames
from probe_studio.runs.logs.table import read_table
from probe_studio.runs.logs.tail import LogTail
from probe_studio.runs.timeline import LogSource, judged_log

GAME = Path(__file__).parent.parent / "vectors" / "godot4-game"


@cache
def game_scene():
    return import_level(GAME / "level.tscn", Options()).scene


def lines_of(name):
    """The header, and then a line for each frame from 1 on."""
    return (GAME / name).read_text().splitlines(keepends=True)


def append(path, lines):
    with path.open("a", newline="") as file:
        file.writelines(lines)


def opened(path, setup, anchor="origin"):
    tail, table = LogTail(path).skip_to_end(), read_table(path)
    reading = log_format(table, guess_columns(table), setup.scene.units, anchor)
    run = judged_log(logged_frames(table, reading, setup.scene, []), LogSource(path.name), setup)
    return FollowedLog(tail, table, reading, run)
