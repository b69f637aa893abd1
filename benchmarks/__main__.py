"""Prints every figure of docs/speed.md as Markdown. Arguments choose levels by their place, from 0."""

import platform
import sys
import tempfile
from pathlib import Path

import pymunk
from PySide6.QtWidgets import QApplication

from benchmarks import casting, history, window
from benchmarks.levels import LEVELS
from benchmarks.playing import CHARACTERS, WEIGHED
from probe_studio import save_scene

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
    "pan": ("A frame of panning the whole level", "ms"),
    "zoom": ("A frame of zooming it", "ms"),
    "select": ("Selecting a vertex", "ms"),
    "release": ("Releasing its drag", "ms"),
    "undo": ("Undoing it", "ms"),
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


def main() -> None:
    application, results = QApplication([]), {}
    print(
        f"Python {platform.python_version()}, pymunk {pymunk.version}, Qt on {application.platformName()}\n"
    )
    for name in [list(LEVELS)[int(place)] for place in sys.argv[1:]] or LEVELS:
        print(f"Measuring {name}…", file=sys.stderr)
        scene = LEVELS[name]()
        with tempfile.TemporaryDirectory() as folder:
            save_scene(scene, path := Path(folder, "level.json"))
            results[name] = window.measure(scene) | casting.measure(scene, path) | history.measure(scene)
        if results[name]["findings"]:
            print("  near-far had findings", file=sys.stderr)
    print(f"| Segments | {' | '.join(results)} |\n|---|{'--:|' * len(results)}")
    for key, (title, unit) in _ROWS.items():
        cells = " | ".join(cell(figures, key, unit) for figures in results.values())
        print(f"| {title}{f', {unit}' if unit else ''} | {cells} |")
    start = window.measure_the_start()
    print("\n| From the start to | Seconds | Times an empty window |\n|---|--:|--:|")
    for name, taken in start.items():
        print(f"| The {name} | {taken:.2f} | {taken / start['empty PySide6 window']:.1f} |")


if __name__ == "__main__":
    main()
