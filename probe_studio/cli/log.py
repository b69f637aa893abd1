"""`probe-studio log`."""

import json
from argparse import Namespace

from probe_studio.cli.common import chosen_probe, event_lines, open_scene, warn
from probe_studio.common.errors import UserError
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.runs import logs
from probe_studio.runs.events import events_in
from probe_studio.runs.log_table import read_table
from probe_studio.scene.units import Units


def run(options: Namespace) -> int:
    scene, table = open_scene(options.scene), read_table(options.log)
    columns = logs.guess_columns(table) | dict(map(_role_and_name, options.column))
    if table.columns and (missing := [role for role in logs.REQUIRED if role not in columns]):
        there = f"name one of {', '.join(table.columns[:30])} with --column {missing[0]}=NAME"
        raise UserError(f"{table.path}: no column was recognised as {missing[0]}; {there}")
    units = Units(scene.units.pixels_per_metre, scene.units.y_down or options.y_down)
    if options.pixels_per_metre is not None:
        units = Units(options.pixels_per_metre, options.y_down)
    warnings = [f"{table.path}: {each}" for each in table.warnings]
    frames = logs.logged_frames(table, logs.LogFormat(columns, units, options.anchor), scene, warnings)
    with chosen_probe(options.probe) as chosen:
        scene, probe = chosen.applied_to(scene, options.scene)
        setup = Setup(scene, World(scene), probe)
        frames = logs.measured(frames, setup)
    for warning in filter(None, [*warnings, logs.misfit(frames, scene)]):
        warn(warning)
    events, numbers = events_in(setup, frames, logged=True), frames["number"].tolist()
    if options.json:
        described = [
            {"kind": kind, "first": numbers[first], "last": numbers[last]} for kind, first, last in events
        ]
        print(json.dumps({"frames": len(frames), "columns": columns, "events": described}))
    else:
        print(*event_lines(frames, events, scene.units), sep="\n")
    return 1 if events else 0


def _role_and_name(text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if role not in logs.ROLES or not name:
        raise UserError(f"--column takes ROLE=NAME, where the roles are {', '.join(logs.ROLES)}")
    return role, name
