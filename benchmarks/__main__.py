"""Prints the table of docs/speed.md as Markdown."""

import argparse
import platform
import sys
from collections.abc import Callable, Iterable

import pymunk
from PySide6.QtWidgets import QApplication

from benchmarks import actions, auditing, casting, files, games, history, logs, playing, walking, window
from benchmarks.levels import levels
from benchmarks.timing import Figure
from probe_studio import Scene
from probe_studio.physics.godot import loader

_ON_EACH_LEVEL: dict[str, Callable[[Scene], Iterable[Figure]]] = {
    "drags": window.measure,
    "actions": actions.measure,
    "files": files.measure,
    "history": history.measure,
    "casts": casting.measure,
    "audits": auditing.measure,
}
_ON_OTHER_LEVELS: dict[str, Callable[[], Iterable[Figure]]] = {
    "crowds": auditing.measure_crowds,
    "ratios": playing.measure_ratios,
    "walks": walking.measure,
    "rides": walking.measure_rides,
    "games": games.measure,
    "log": logs.measure,
    "start": window.measure_start,
}


def main() -> None:
    known = [*_ON_EACH_LEVEL, *_ON_OTHER_LEVELS]
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(known)}; by default, all")
    parser.add_argument("--columns", nargs="+", type=int, choices=(1, 2, 3, 4), help="only these levels")
    parser.add_argument("--times", type=int, default=1, help="make each level so many times as large")
    arguments = parser.parse_args()
    sections = arguments.sections or known
    if unknown := [each for each in sections if each not in known]:
        parser.error(f"there is no section {unknown[0]!r}; choose from {', '.join(known)}")
    application = QApplication([])
    loader.compiled()  # A real start loads the kernels in the background.
    print(f"Python {platform.python_version()}, pymunk {pymunk.version}, Qt on {application.platformName()}")
    scenes = {
        name: make()
        for column, (name, make) in enumerate(levels(arguments.times).items(), 1)
        if column in (arguments.columns or [column])
    }
    print(f"\n| | {' | '.join(scenes)} |\n|---|{'--:|' * len(scenes)}")
    for section in (each for each in _ON_EACH_LEVEL if each in sections):
        print(f"Measuring {section}…", file=sys.stderr)
        _print_rows([list(_ON_EACH_LEVEL[section](scene)) for scene in scenes.values()], len(scenes))
    if others := [each for each in _ON_OTHER_LEVELS if each in sections]:
        print(f"| **On levels of their own** |{' |' * len(scenes)}")
    for section in others:
        _print_rows([list(_ON_OTHER_LEVELS[section]())], len(scenes))


def _print_rows(columns: list[list[Figure]], width: int) -> None:
    for figures in zip(*columns, strict=True):
        title = ", ".join(filter(None, (figures[0].title, figures[0].unit)))
        cells = "".join(f" {each.text} |" for each in figures)
        print(f"| {title} |{cells}{' |' * (width - len(figures))}", flush=True)


if __name__ == "__main__":
    main()
