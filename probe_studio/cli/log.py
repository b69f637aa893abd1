"""`probe-studio log`."""

import json
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from probe_studio.audit.basis import log_basis
from probe_studio.audit.log_review import MOST_EXPLAINED, Review, review_log
from probe_studio.audit.reports import provenance
from probe_studio.cli.audit_text import fix_lines
from probe_studio.cli.common import (
    chosen_probe,
    event_lines,
    say,
    scene_or_level,
    users_controller,
    warn,
    with_controller_flag,
)
from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.common.json_values import shown
from probe_studio.controllers.step import Setup
from probe_studio.importers.formats import is_level_file
from probe_studio.physics.world import World
from probe_studio.runs.causes.resimulation import Resimulation
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import Frames
from probe_studio.runs.logs.casts import logged_casts
from probe_studio.runs.logs.columns import REQUIRED, ROLES, characters_in, column_naming, guess_columns
from probe_studio.runs.logs.fitting import axis_and_anchor_text, best_fit, misfit
from probe_studio.runs.logs.platforms import logged_run
from probe_studio.runs.logs.reading import LogFormat, anchors_of, clock_note, log_format, logged_frames
from probe_studio.runs.logs.table import Table, read_table
from probe_studio.runs.runner import A_LOG
from probe_studio.runs.timeline import LogSource
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_imported, without_pending
from probe_studio.scene.units import Units

_NOT_EXPLAINED = "Only the first events are explained. Ask for more with --explain N."


def run(options: Namespace) -> int:
    most = MOST_EXPLAINED if options.explain is None else options.explain
    if most < 0:
        raise UserError("--explain takes a number of events, from 0 up")
    with users_controller(options.controller) as own, chosen_probe(options.probe) as chosen:
        scene = with_controller_flag(
            _as_in_game(options.scene), options.scene, options.controller or None, own
        )
        scene, probe = chosen.applied_to(scene, options.scene)
        setup = Setup(scene, World(scene), probe, own)
        frames, columns, source = _frames(options, setup)
        logged = logged_run(setup, frames)
        events = events_in(logged)
        review = review_log(logged, events[:most], casts=source.casts_in(logged))
    if options.json:
        read = {"frames": len(frames), "unjudged": int(frames["on_other"].sum()), "columns": columns}
        read |= provenance(scene.units, A_LOG)
        print(json.dumps(read | _described(frames, events, review)))
    else:
        print(*_lines(setup, frames, events, review), sep="\n")
    return 1 if events else 0


def _as_in_game(path: Path) -> Scene:
    """The game that wrote the log has none of the scene's pending fixes."""
    scene = scene_or_level(path)
    if is_level_file(path) or not is_imported(scene):
        return scene
    from probe_studio.importers.game import as_in_game, differences, read_game  # Few scenes need these.

    try:
        game = read_game(scene, path)
    except UserError as error:
        warn(f"{path}: {error}; the log is held against the game as it was imported")
        return without_pending(scene)
    for note in differences(scene, game):
        say(f"{path}: {note}")
    return as_in_game(scene, game)


def _described(frames: Frames, events: list[Event], review: Review) -> dict[str, object]:
    described = []
    for (kind, first, last), why in zip_longest(events, review.explanations):
        model = why.model if why else Resimulation(problem=_NOT_EXPLAINED)
        off_by = None if model.agrees is None else model.off_by
        described.append(
            {
                "kind": kind,
                "first": int(frames["number"][first]),
                "last": int(frames["number"][last]),
                "certain": True,  # The game itself showed it.
                "cause": why.cause.text if why and why.cause else None,
                "model": {"agrees": model.agrees, "off_by": off_by, "text": model.text},
            }
        )
    return {"events": described, "model": review.fidelity._asdict(), **review.advice.described()}


def _lines(setup: Setup, frames: Frames, events: list[Event], review: Review) -> list[str]:
    causes = []
    for model, cause in review.explanations:
        doubt = model.text if setup.controller.models_game and not model.agrees else ""
        doubt = "" if cause and model.agrees is None else doubt  # The cause needed no model.
        causes.append(f"{cause.text if cause else ''} {doubt}".strip())
    basis = log_basis(setup, frames)
    *listed, count = event_lines(frames, events, setup.scene.units, causes, basis)
    unexplained = [_NOT_EXPLAINED] * (len(events) > len(causes))
    fixes = fix_lines(review.advice)
    return [
        *listed,
        *map(one_line, filter(None, [*unexplained, review.fidelity.text, *fixes, review.no_fix])),
        count,
    ]


def _frames(options: Namespace, setup: Setup) -> tuple[Frames, Mapping[str, str], LogSource]:
    """The log's frames, the columns that they came from, and its casts."""
    scene, table = setup.scene, read_table(options.log)
    reading = _reading(options, table, setup)
    warnings = [f"{table.path}: {each}" for each in table.warnings]
    frames = logged_frames(table, reading, scene, warnings)
    for warning in filter(None, [*warnings, misfit(table, reading, setup)]):
        warn(warning)
    return (
        frames,
        reading.columns,
        LogSource(table.path.name, reading.units, logged_casts(table, reading, scene)),
    )


def _reading(options: Namespace, table: Table, setup: Setup) -> LogFormat:
    """What the flags leave open is guessed, and said."""
    columns = guess_columns(table) | dict(map(_role_and_name, options.column))
    if table.columns and (missing := [role for role in REQUIRED if role not in columns]):
        there = f"name one of {', '.join(table.columns[:30])} with --column {missing[0]}=NAME"
        raise UserError(f"{table.path}: no column was recognised as {missing[0]}; {there}")
    if options.character is not None and "character" not in columns:
        columns |= column_naming(table, options.character)
    names = characters_in(table, columns)
    if options.character is None and len(names) > 1:
        there = f"{', '.join(map(shown, names[:30]))}, in the column {shown(columns['character'])}"
        raise UserError(
            f"{table.path}: it holds several characters: {there}; choose one with --character NAME"
        )
    units, anchors = setup.scene.units, anchors_of(setup.scene)
    if options.anchor and options.anchor not in anchors:
        raise UserError(f"--anchor origin needs an imported character, and {options.scene} has none")
    units = units if options.pixels_per_metre is None else Units(options.pixels_per_metre)
    units = units if options.y_down is None else replace(units, y_down=options.y_down)
    given = log_format(table, columns, units, options.anchor or next(iter(anchors)), options.character)
    left_open = {"axis": options.y_down is None, "anchor": options.anchor is None}
    reading, doubt = best_fit(table, given, setup, **left_open)
    if guessed := axis_and_anchor_text(reading, **left_open):
        say(f"{table.path}: guessed that {guessed}")
    if doubt:
        warn(f"{table.path}: {doubt}; settle it with --y-up or --y-down, and --anchor")
    if note := clock_note(reading, setup):
        say(f"{table.path}: {note}")
    return reading


def _role_and_name(text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if role not in ROLES or not name:
        raise UserError(f"--column takes ROLE=NAME, where the roles are {', '.join(ROLES)}")
    return role, name
