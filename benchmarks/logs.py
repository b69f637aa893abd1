"""A long log: opening it on the command line and in the window, and following it as it grows."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from benchmarks.actions import measure_with_a_run
from benchmarks.timing import PEAK_MEMORY, Figure, seconds
from benchmarks.window import open_window
from probe_studio import World, save_scene
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from probe_studio.ui.actions.opening import open_log
from probe_studio.ui.dialogs.log_dialog import LogDialog
from tests.support.following import append, game_scene, lines_of, opened

_ROWS = 100_000
_LOOKS, _ROWS_A_LOOK = 100, 3
_COMMAND = f"""{PEAK_MEMORY}
import time
from probe_studio.cli.main import main
status = main(sys.argv[1:])
print(time.process_time(), peak())
sys.exit(status)
"""


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        save_scene(game_scene(), scene := Path(folder, "level.json"))
        append(log := Path(folder, "long.csv"), islice(_faulty(), _ROWS + 1))
        taken, kilobytes = _run(["log", str(scene), str(log)], expected_status=1)
        yield Figure(f"`probe-studio log` of {_ROWS:,} rows, with causes and fixes", "s", taken)
        yield Figure("Its peak memory", "MB", kilobytes * 1024)
        with open_window(game_scene()) as bench:
            answering = QTimer(interval=20)
            answering.timeout.connect(_accept_dialog)
            answering.start()
            yield Figure("Opening that log in the window", "s", seconds(lambda: open_log(bench, log)))
            assert len(bench.playback.frames) == _ROWS
            yield from measure_with_a_run(bench)
            answering.stop()
        taken = _following(Path(folder, "growing.csv"), _ROWS)
        yield Figure(f"Taking in {_ROWS_A_LOOK} more rows", "ms", taken)


def _accept_dialog() -> None:
    if isinstance(dialog := QApplication.activeModalWidget(), LogDialog):
        dialog.accept()
    elif isinstance(dialog, QMessageBox):
        dialog.defaultButton().click()


def _faulty() -> Iterator[str]:
    """The game's own faulty run, again and again."""
    header, *rows = lines_of("as-saved.csv")
    yield header
    for number, row in enumerate(cycle(rows), 1):
        yield f"{number},{row.partition(',')[2]}"


def _run(arguments: list[str], expected_status: int) -> tuple[float, int]:
    """The seconds that a command takes, and its peak memory in kB, as Linux counts it."""
    done = subprocess.run([sys.executable, "-c", _COMMAND, *arguments], capture_output=True, text=True)
    assert done.returncode == expected_status, done.stderr
    taken, kilobytes = done.stdout.split()[-2:]
    return float(taken), int(kilobytes)


def _following(path: Path, rows: int) -> float:
    scene, lines, times = game_scene(), _faulty(), []
    append(path, islice(lines, rows + 1))
    followed = opened(path, setup := Setup(scene, World(scene), PROBES["godot4"]))
    for _ in range(_LOOKS):
        append(path, islice(lines, _ROWS_A_LOOK))
        times.append(seconds(lambda: followed.read_on(setup)))
    assert len(followed.timeline_run.frames) == rows + _LOOKS * _ROWS_A_LOOK
    return statistics.median(times)
