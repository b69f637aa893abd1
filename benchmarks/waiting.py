"""Work that a dialog waits for: how long the window takes no input meanwhile."""

import time
from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from benchmarks.window import open_window
from probe_studio import Scene, save_scene
from probe_studio.plugins.user_probe import template
from probe_studio.ui.dialogs.log_dialog import LogDialog


def measure(scene: Scene) -> dict[str, float]:
    with open_window(Scene()) as bench:
        save_scene(scene, level := bench.window.home / "level.json")
        (probe := bench.window.home / "my_probe.py").write_text(template())
        return {
            "open": longest_pause(lambda: bench.files.open(level)),
            "load a probe": longest_pause(lambda: bench.user_probes.load(probe)),
        }


def longest_pause(act: Callable[[], object]) -> float:
    """The longest time between two turns of the event loop. Questions are answered with yes."""
    QApplication.processEvents()
    beats, heart = [time.perf_counter()], QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)

    def beat() -> None:
        beats.append(time.perf_counter())
        if isinstance(dialog := QApplication.activeModalWidget(), LogDialog):
            dialog.accept()
        elif isinstance(dialog, QMessageBox):
            dialog.defaultButton().click()

    heart.timeout.connect(beat)
    heart.start()
    act()
    heart.stop()
    QApplication.processEvents()  # The last pause lasts until what was done has been painted.
    return max(after - before for before, after in pairwise([*beats, time.perf_counter()]))
