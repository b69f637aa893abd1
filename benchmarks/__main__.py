"""Prints every figure of docs/speed.md as Markdown."""

import argparse
import platform
import sys
from collections.abc import Callable

import pymunk
from PySide6.QtWidgets import QApplication

from benchmarks import actions, auditing, casting, history, logs, waiting, walking, window
from benchmarks.levels import LEVELS
from benchmarks.playing import CHARACTERS, WEIGHED
from probe_studio import Scene

_UNITS = {"µs": 1e6, "ms": 1e3, "s": 1.0, "kB": 2.0**-10, "MB": 2.0**-20, "": 1.0}
_ROWS = {
    "cast": ("One sphere cast", "µs"),
    "pymunk cast": ("pymunk's `segment_query_first`", "µs"),
    **{f"{name} frame": (f"A recorded frame, with its events: {name}", "µs") for name in CHARACTERS},
    **{f"{name} casts": (f"That frame in pymunk's casts: {name}", "") for name in CHARACTERS},
    **{f"{name} memory": (f"Ten minutes of play: {name}", "MB") for name in WEIGHED},
    "load": ("Load the scene and build the world", "ms"),
    "pymunk build": ("pymunk builds its space", "ms"),
    "memory": ("Peak memory of that load", "MB"),
    "added memory": ("Of which the level's", "MB"),
    "positions": ("Positions in an audit of the first 1 km", ""),
    "audit": ("That audit", "s"),
    "audited position": ("One position of it", "µs"),
    "scc audit": ("That audit with `scc`", "s"),
    "ray audit": ("That audit with `ray`, which is wrong on every slope", "s"),
    "capsule": ("A frame of dragging the capsule", "ms"),
    "capsule in an audit": ("The same during an audit", "ms"),
    "vertex": ("A frame of dragging a vertex", "ms"),
    "vertex in an audit": ("The same during an audit", "ms"),
    "free vertex": ("The same with no audit and no snapping, so that every frame moves it", "ms"),
    "draw": ("A frame of drawing", "ms"),
    "turn": ("A frame of turning the whole level by its handle", "ms"),
    "pan": ("A frame of panning it", "ms"),
    "zoom": ("A frame of zooming it", "ms"),
    "select": ("Selecting a vertex", "ms"),
    "slowest frame": ("The slowest frame of its drag, the first included", "ms"),
    "release": ("Releasing it", "ms"),
    "undo": ("Undoing it", "ms"),
    "drawn vertex": ("The slowest step of a drawing", "ms"),
    "action": ("An action, with checks and findings open", "ms"),
    "slowest action": ("The slowest of those", "ms"),
    "open": ("The longest pause while opening the scene", "ms"),
    "load a probe": ("The same while loading a user's probe", "ms"),
    "undo step": ("What the history keeps of it", "kB"),
}


def cell(figures: dict[str, float], key: str, unit: str) -> str:
    def number(name: str) -> str:
        value = figures[name] * _UNITS[unit]
        return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"

    return (
        "–"
        if key not in figures
        else number(key) + (f" ({number(f'{key} p95')})" if f"{key} p95" in figures else "")
    )


def print_the_levels(levels: list[str], measures: list[Callable[[Scene], dict[str, float]]]) -> None:
    results: dict[str, dict[str, float]] = {}
    for name in levels:
        print(f"Measuring {name}…", file=sys.stderr)
        scene = LEVELS[name]()
        results[name] = {key: value for measure in measures for key, value in measure(scene).items()}
        if results[name].get("findings"):
            print("  near-far had findings", file=sys.stderr)
    print(f"\n| Segments | {' | '.join(results)} |\n|---|{'--:|' * len(results)}")
    for key, (title, unit) in _ROWS.items():
        if any(key in figures for figures in results.values()):
            cells = " | ".join(cell(figures, key, unit) for figures in results.values())
            print(f"| {title}{f', {unit}' if unit else ''} | {cells} |")


def print_the_crowds() -> None:
    print("\n| An audit of | Seconds | With ten times as many | Times |\n|---|--:|--:|--:|")
    for title, few, many in auditing.crowds():
        print(f"| {title} | {few:.2f} | {many:.2f} | {many / few:.1f} |")


def print_a_kilometre() -> None:
    print("\n| An audit of 1 km of hills | Seconds |\n|---|--:|")
    for title, taken in auditing.a_kilometre():
        print(f"| {title} | {taken:.1f} |")


def print_the_start() -> None:
    start = window.measure_the_start()
    print("\n| From the start to | Seconds | Times an empty window |\n|---|--:|--:|")
    for name, taken in start.items():
        print(f"| The {name} | {taken:.2f} | {taken / start['empty PySide6 window']:.1f} |")


# These sections are rows of the table of levels, and the others have a table each.
_MEASURES = {
    "window": window.measure,
    "actions": actions.measure,
    "waiting": waiting.measure,
    "casts": casting.measure,
    "loading": casting.measure_loading,
    "audits": auditing.measure,
    "history": history.measure,
}
_TABLES = {
    "crowds": print_the_crowds,
    "kilometre": print_a_kilometre,
    "walking": walking.print_the_walks,
    "log": logs.print_a_long_log,
    "start": print_the_start,
}


def main() -> None:
    known = [*_MEASURES, *_TABLES]
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(known)}; by default, all")
    parser.add_argument(
        "--levels",
        nargs="+",
        type=int,
        choices=range(len(LEVELS)),
        default=range(len(LEVELS)),
        help="; ".join(f"{place}: {name}" for place, name in enumerate(LEVELS)),
    )
    arguments = parser.parse_args()
    sections = arguments.sections or known
    if unknown := [each for each in sections if each not in known]:
        parser.error(f"there is no section {unknown[0]!r}; choose from {', '.join(known)}")
    application = QApplication([])
    print(f"Python {platform.python_version()}, pymunk {pymunk.version}, Qt on {application.platformName()}")
    if measures := [measure for name, measure in _MEASURES.items() if name in sections]:
        print_the_levels([list(LEVELS)[place] for place in arguments.levels], measures)
    for name, print_the_table in _TABLES.items():
        if name in sections:
            print_the_table()


if __name__ == "__main__":
    main()
