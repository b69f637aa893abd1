"""`probe-studio log`."""

import json
import sys
from argparse import Namespace
from dataclasses import replace

from probe_studio.cli.common import chosen_probe, event_lines, open_scene, warn
from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.common.json_values import shown
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.runs import logs
from probe_studio.runs.events import events_in
from probe_studio.runs.log_table import Table, read_table
from probe_studio.scene.units import Units


def run(options: Namespace) -> int:
    scene, table = open_scene(options.scene), read_table(options.log)
    with chosen_probe(options.probe) as chosen:
        scene, probe = chosen.applied_to(scene, options.scene)
    setup = Setup(scene, World(scene), probe)
    reading = _reading(options, table, setup)
    warnings = [f"{table.path}: {each}" for each in table.warnings]
    frames = logs.logged_frames(table, reading, scene, warnings)
    for warning in filter(None, [*warnings, logs.misfit(table, reading, setup)]):
        warn(warning)
    del table  # Its text is as large as the frames.
    events = events_in(setup, logs.with_clearance(frames, setup), logged=True)
    numbers, columns = frames["number"], reading.columns
    if options.json:
        described = [
            {"kind": kind, "first": int(numbers[first]), "last": int(numbers[last])}
            for kind, first, last in events
        ]
        print(json.dumps({"frames": len(frames), "columns": columns, "events": described}))
    else:
        print(*event_lines(frames, events, scene.units), sep="\n")
    return 1 if events else 0


def _reading(options: Namespace, table: Table, setup: Setup) -> logs.LogFormat:
    """What the flags leave open is guessed, and said."""
    columns = logs.guess_columns(table) | dict(map(_role_and_name, options.column))
    if table.columns and (missing := [role for role in logs.REQUIRED if role not in columns]):
        there = f"name one of {', '.join(table.columns[:30])} with --column {missing[0]}=NAME"
        raise UserError(f"{table.path}: no column was recognised as {missing[0]}; {there}")
    if options.character is not None and "character" not in columns:
        columns |= logs.column_naming(table, options.character)
    names = logs.characters_in(table, columns)
    if options.character is None and len(names) > 1:
        there = f"{', '.join(map(shown, names[:30]))}, in the column {shown(columns['character'])}"
        raise UserError(
            f"{table.path}: it holds several characters: {there}; choose one with --character NAME"
        )
    units, anchors = setup.scene.units, logs.anchors_of(setup.scene)
    if options.anchor and options.anchor not in anchors:
        raise UserError(f"--anchor origin needs an imported character, and {options.scene} has none")
    units = units if options.pixels_per_metre is None else Units(options.pixels_per_metre)
    units = units if options.y_down is None else replace(units, y_down=options.y_down)
    given = logs.log_format(table, columns, units, options.anchor or next(iter(anchors)), options.character)
    left_open = {"axis": options.y_down is None, "anchor": options.anchor is None}
    reading, doubt = logs.best_fit(table, given, setup, **left_open)
    if guessed := logs.described(reading, **left_open):
        _say(f"{table.path}: guessed that {guessed}")
    if doubt:
        warn(f"{table.path}: {doubt}; settle it with --y-up or --y-down, and --anchor")
    if note := logs.clock_note(reading, setup.scene):
        _say(f"{table.path}: {note}")
    return reading


def _say(note: str) -> None:
    print("probe-studio:", one_line(note), file=sys.stderr)


def _role_and_name(text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if role not in logs.ROLES or not name:
        raise UserError(f"--column takes ROLE=NAME, where the roles are {', '.join(logs.ROLES)}")
    return role, name
