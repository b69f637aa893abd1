"""The commands and their flags."""

import argparse
import os
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NoReturn

from probe_studio import __version__
from probe_studio.cli.values import (
    parse_box,
    parse_keys,
    parse_length,
    parse_point,
    parse_prelude_step,
    parse_reach,
    parse_scale,
    parse_size,
    parse_time,
)
from probe_studio.common.errors import UserError

_PROBES = (
    "ray, sphere, sphere-all, sphere-shrunk, near-far, scc, exact, ground-check, foot-circle, ray-fan, "
    "box-cast, overlap-box, godot4, or a .py file; settings may follow, as in scc:reach=6px,skin=0.02 or "
    "ground-check:shape=circle,radius=0.2,layers=Ground+Props"
)
_CONTROLLERS = (
    "swept, scc, godot4, rigidbody, game or a .py file; settings may follow, "
    "as in godot4:floor_snap_length=6px (default: the scene's, or with --godot the game)"
)
_LAUNCH_FLAGS = "player_node", "keys", "prelude", "ground_flag"
_INPUT_FILES = ".tscn", ".scn", ".godot", ".json"
_NEGATIVE = re.compile(r"-[\d.]")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="probe-studio",
        usage="%(prog)s [SCENE] [--probe NAME] [--controller NAME]\n       %(prog)s COMMAND ...",
        description="A visual debugger for ground detection. With no command it opens the window.",
        epilog="Exit codes: 0 fine, 1 faults found or checks failed, 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"Probe Studio {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="", prog="probe-studio")

    def command(name: str, summary: str, *, json: bool = True) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == "check":
            made.add_argument(
                "paths", type=Path, nargs="+", metavar="PATH", help="scenes, or folders of them"
            )
        else:
            made.add_argument("scene", type=Path, metavar="SCENE", help="a scene, or a level to import")
        made.add_argument("--probe", metavar="NAME", help=f"{_PROBES} (default: the scene's)")
        if name in ("play", "check", "audit", "log"):
            made.add_argument("--controller", default="", metavar="NAME", help=_CONTROLLERS)
        if name in ("play", "check", "audit"):
            _add_game_flags(made)
        if json:
            made.add_argument("--json", action="store_true", help="print JSON, and nothing else")
        return made

    at = {
        "type": parse_point,
        "metavar": "X,Y",
        "help": "the soles, in metres or as X,Ypx (default: the scene's capsule)",
    }
    probe = command("probe", "run a probe and say why it is grounded or not")
    where = probe.add_mutually_exclusive_group()
    where.add_argument("--at", **at)  # type: ignore[arg-type]
    where.add_argument("--positions", type=Path, metavar="FILE", help="a file with one x,y a line")
    probe.add_argument(
        "--reach",
        type=parse_reach,
        metavar="D",
        help="how far below the soles ground still counts (default: the probe's)",
    )

    render = command("render", "draw the scene and the probe as PNG or SVG, with no display", json=False)
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png|svg")
    render.add_argument("--at", **at)  # type: ignore[arg-type]
    render.add_argument(
        "--size", type=parse_size, default=(1200, 750), metavar="WxH", help="default: 1200x750"
    )
    render.add_argument("--theme", choices=("dark", "light"), default="dark")

    audit = command("audit", "try a probe everywhere in a scene, or walk all of it, and list the faults")
    how = audit.add_mutually_exclusive_group()
    how.add_argument(
        "--walk", action="store_true", help="run the character over all the ground (default: as the window)"
    )
    how.add_argument("--stand", action="store_true", help="rest the body everywhere, and judge the probe")
    audit.add_argument(
        "--within",
        type=parse_box,
        metavar="X1,Y1,X2,Y2",
        help="walk only this part, in metres or ending in px",
    )
    audit.add_argument(
        "--step",
        type=parse_length,
        metavar="M",
        help="metres between the poses of a standing audit (default: 0.01)",
    )
    audit.add_argument(
        "--against",
        metavar="NAME",
        help="audit this probe too or, with --walk, this controller, and list what was fixed and broke",
    )
    audit.add_argument(
        "--strict-ledges",
        action="store_true",
        help="round feet that a ledge holds up must be called grounded",
    )
    audit.add_argument(
        "--fixes",
        action=argparse.BooleanOptionalAction,
        help="search for changes that clear the findings (default: after a walk, or a small standing audit)",
    )
    audit.add_argument(
        "--expand", action="store_true", help="list every finding of a group, not just its worst"
    )
    for flag, does in (
        ("--accept", "accept"),
        ("--unaccept", "stop accepting"),
        ("--pin", "make a check of each place of"),
    ):
        audit.add_argument(
            flag,
            type=int,
            action="append",
            default=[],
            metavar="N",
            help=f"{does} group N, and save the scene",
        )
    audit.add_argument("--csv", type=Path, metavar="FILE", help="also write the findings for a spreadsheet")
    audit.add_argument("--html", type=Path, metavar="FILE", help="also write a report with pictures")

    check = command("check", "run the checks that are saved in scenes")
    check.add_argument("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")

    play = command("play", "walk and jump through a scene by a list of inputs")
    play.add_argument(
        "--inputs", type=Path, required=True, metavar="FILE", help="a JSON list of {move, jump}"
    )
    play.add_argument("--at", **at)  # type: ignore[arg-type]
    for each in (probe, render, play):
        each.add_argument(
            "--time", type=parse_time, default=0.0, metavar="T", help="seconds into the platforms' motion"
        )

    log = command("log", "find where a game's own log lost the ground, flickered, snapped or stuck")
    log.add_argument("log", type=Path, metavar="LOG", help="CSV or JSON Lines")
    log.add_argument("--pixels-per-metre", type=parse_scale, metavar="N", help="default: the scene's units")
    axis = log.add_mutually_exclusive_group()
    axis.add_argument("--y-down", action="store_true", default=None, help="default: whichever fits the level")
    axis.add_argument("--y-up", action="store_false", default=None, dest="y_down", help="its opposite")
    log.add_argument(
        "--anchor",
        type=lambda text: text.replace("center", "centre"),
        choices=("soles", "centre", "origin"),
        help="what the position is; default: whichever fits the level",
    )
    log.add_argument("--explain", type=int, metavar="N", help="explain the first N events (default: 100)")
    log.add_argument("--character", metavar="NAME", help="whose rows to read, if the log has several")
    log.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="say which column is which, as in grounded=landed",
    )

    summary = "turn a level of Tiled, Godot, Unity, LDtk, SVG, OBJ or glTF into a scene"
    level = commands.add_parser("import", help=summary, description=summary, allow_abbrev=False)
    level.set_defaults(command="import_level")
    level.add_argument("level", type=Path, metavar="LEVEL")
    level.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="SCENE",
        help="updated, if it came from this level",
    )
    level.add_argument(
        "--pixels-per-metre", type=parse_scale, metavar="N", help="default: guessed from the level"
    )
    level.add_argument(
        "--layer",
        action="append",
        default=[],
        metavar="NAME",
        help="a layer or value to take; repeat it for more",
    )
    level.add_argument(
        "--plane", metavar="z=N", help="where to cut a 3D level: x or z, with or without a place"
    )
    level.add_argument("--static-only", action="store_true", help="leave out moving bodies")
    level.add_argument(
        "--merge-tiles",
        action=argparse.BooleanOptionalAction,
        help="merge touching tiles, or keep their seams; by default they stay if the character feels them",
    )
    who = level.add_mutually_exclusive_group()
    who.add_argument("--no-character", action="store_false", dest="character", help="leave the player out")
    who.add_argument("--player", type=Path, metavar="FILE", help="the player's own scene or prefab")
    level.add_argument("--afresh", action="store_true", help="replace SCENE, keeping nothing of it")
    _add_game_flags(level)
    level.add_argument("--json", action="store_true", help="print JSON, and nothing else")

    first = arguments[0] if arguments else ""
    if first in commands.choices or {"-h", "--help", "--version"}.intersection(arguments):
        options = parser.parse_args(_with_negative_values_attached(_with_godot_apart(arguments)))
        for flag in _LAUNCH_FLAGS if vars(options).get("godot", "") is None else ():
            if vars(options)[flag] is not None:
                parser.error(f"--{flag.replace('_', '-')} is for a running game, so it needs --godot")
        return options
    if len(arguments) > 1 and not any(each.startswith(("--probe", "--controller")) for each in arguments[:2]):
        parser.error(f"{first!r} is not a command; there are {', '.join(commands.choices)}")
    window = _Parser(prog="probe-studio", add_help=False, allow_abbrev=False)
    window.add_argument("scene", type=Path, nargs="?")
    window.add_argument("--probe")
    window.add_argument("--controller", default="")
    return window.parse_args(arguments, argparse.Namespace(command="window"))


def _add_game_flags(command: argparse.ArgumentParser) -> None:
    flags = command.add_argument_group("running a Godot 4 game", "What is not given is found by trying.")
    flags.add_argument(
        "--godot",
        nargs="?",
        const="",
        metavar="PATH",
        help="run the game's own scripts in this Godot (default: the one in GODOT, or on the PATH)",
    )
    flags.add_argument("--player-node", metavar="NODE", help="the player's path, as in Level/Player")
    flags.add_argument(
        "--keys",
        type=parse_keys,
        metavar="LEFT,RIGHT[,JUMP]",
        help="as in A,D,Space; or action:NAME for each",
    )
    flags.add_argument(
        "--prelude",
        type=parse_prelude_step,
        action="append",
        metavar="STEP",
        help="wait=SECONDS, key=NAME or button=TEXT, to get past a menu; repeat it for more",
    )
    flags.add_argument(
        "--ground-flag", metavar="NAME", help="the player's variable that says whether it is grounded"
    )


def _with_godot_apart(arguments: Sequence[str]) -> list[str]:
    """argparse would take the file of `--godot level.tscn` for Godot, and so too a folder of scenes."""

    def is_input(path: Path) -> bool:
        return path.suffix.lower() in _INPUT_FILES or (os.path.isdir(path) and path.suffix != ".app")

    return [
        "--godot=" if each == "--godot" and following and is_input(Path(following)) else each
        for each, following in zip_longest(arguments, arguments[1:])
    ]


def _with_negative_values_attached(arguments: Sequence[str]) -> list[str]:
    """argparse would take the "-1.5,0" of `--at -1.5,0` for a flag."""
    joined: list[str] = []
    for argument in arguments:
        if joined and joined[-1].startswith("--") and _NEGATIVE.match(argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined
