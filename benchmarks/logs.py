"""A long log: opening it on the command line, and following it as it grows."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.actions import measure_with_a_run
from benchmarks.timing import PEAK_MEMORY, seconds
from benchmarks.waiting import longest_pause
from benchmarks.window import open_window
from probe_studio import World, save_scene
from probe_studio.controllers.step import Setup
from probe_studio.physics.godot import loader
from probe_studio.probes.catalogue import PROBES
from probe_studio.ui.actions.opening import open_log
from tests.support.following import append, game_scene, lines_of, opened

_ROWS = 1_000_000
_FOLLOWED_FROM = 1000, 900_000  # Rows.
_LOOKS, _ROWS_A_LOOK = 300, 3
_COMMAND = f"""{PEAK_MEMORY}
from probe_studio.cli.main import main
status = main(sys.argv[1:])
print(peak())
sys.exit(status)
"""


def print_a_long_log() -> None:
    print("\n| A log of a million rows | Seconds | Peak memory, MB |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        save_scene(game_scene(), scene := Path(folder, "level.json"))
        for title, lines, flags, status in (
            ("A healthy run", _pacing(), [], 0),
            ("An event in about every 80 rows", _faulty(), ["--explain", "0"], 1),
            ("The same, with causes and fixes", _faulty(), [], 1),
        ):
            (log := Path(folder, "long.csv")).write_text("")
            append(log, islice(lines, _ROWS + 1))
            taken, kilobytes = _run(["log", str(scene), str(log), *flags], status)
            print(f"| {title} | {taken:.1f} | {kilobytes / 1024:.0f} |", flush=True)
        loader.compiled()  # A real start loads the kernels in the background.
        with open_window(game_scene()) as bench:
            pause = longest_pause(lambda: open_log(bench, log))
            assert len(bench.playback.frames) == _ROWS
            actions = measure_with_a_run(bench)
        print("\n| The last of them, in the window | ms |\n|---|--:|")
        print(f"| The longest pause while opening it | {pause * 1e3:.1f} |")
        print(f"| An action | {actions['action'] * 1e3:.1f} ({actions['action p95'] * 1e3:.1f}) |")
        print(f"| The slowest of those | {actions['slowest action'] * 1e3:.1f} |")
        print(f"\n| Taking in {_ROWS_A_LOOK} more rows of a log with | ms |\n|---|--:|")
        for rows in _FOLLOWED_FROM:
            print(
                f"| {rows:,} rows | {_following(Path(folder, f'{rows}.csv'), rows) * 1e3:.1f} |", flush=True
            )


def _pacing() -> Iterator[str]:
    """To and fro on the game's first floor, at 5 px a frame."""
    yield lines_of("as-saved.csv")[0]
    x = 48
    for number, way in enumerate(cycle([1] * 20 + [-1] * 20), 1):
        x += 5 * way
        yield f"{number},{x:.6f},112.925000,{300 * way:.6f},0.000000,true,false,0.000000,-1.000000\n"


def _faulty() -> Iterator[str]:
    """The game's own faulty run, again and again."""
    header, *rows = lines_of("as-saved.csv")
    yield header
    for number, row in enumerate(cycle(rows), 1):
        yield f"{number},{row.partition(',')[2]}"


def _run(arguments: list[str], expected_status: int) -> tuple[float, int]:
    """The seconds that a command takes, and its peak memory in kB, as Linux counts it."""
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", _COMMAND, *arguments], capture_output=True, text=True)
    assert done.returncode == expected_status, done.stderr
    return time.perf_counter() - began, int(done.stdout.split()[-1])


def _following(path: Path, rows: int) -> float:
    scene, lines, times = game_scene(), _faulty(), []
    append(path, islice(lines, rows + 1))
    followed = opened(path, setup := Setup(scene, World(scene), PROBES["godot4"]))
    for _ in range(_LOOKS):
        append(path, islice(lines, _ROWS_A_LOOK))
        times.append(seconds(lambda: followed.read_on(setup)))
    assert len(followed.run.frames) == rows + _LOOKS * _ROWS_A_LOOK
    return statistics.median(times)
