"""Frames of the real window, each from its event to the end of the painting."""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from benchmarks.timing import Figure, each_timed, median_and_p95, seconds
from probe_studio import Scene, Vec2
from probe_studio.editing.selection import NOTHING
from probe_studio.editing.tools.selecting import rotate_handle
from probe_studio.ui.painting.camera import whole_scene
from probe_studio.ui.window import Window
from probe_studio.ui.wiring import build_ui
from probe_studio.ui.workbench import Workbench

_FRAMES, _CLICKS = 60, 6
_AUDITED_POSITIONS = 1e7  # Or so. Enough to outlast a drag.
_LEFT, _RIGHT, _NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton
_NO_KEY = Qt.KeyboardModifier.NoModifier
_EMPTY = """
from PySide6.QtWidgets import QApplication, QMainWindow
application, window = QApplication([]), QMainWindow()
window.resize(1280, 720)
window.paintEvent = lambda _: print("window", flush=True)
window.show()
application.exec()
"""
_OURS = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar
from probe_studio.cli.main import main
from probe_studio.ui.window import Window
def tell(window, _):
    print("window", flush=True)
    if window.findChild(QStatusBar) and not hasattr(window, "timer"):
        from probe_studio.physics import kernel_loader
        from probe_studio.ui.workbench import open_benches
        window.timer, canvas = QTimer(window, interval=2), open_benches[0].canvas_area.canvas
        window.timer.timeout.connect(lambda: canvas._backdrop._kept and print("probe", flush=True))
        window.timer.timeout.connect(lambda: kernel_loader.is_loading() or print("kernel", flush=True))
        window.timer.start()
Window.paintEvent = tell
main([])
"""


class Hand:
    def __init__(self, bench: Workbench) -> None:
        self.canvas, self.studio = bench.canvas_area.canvas, bench.studio
        self.held = _NO_KEY

    def send(self, kind: QEvent.Type, at: Vec2, button: Qt.MouseButton = _LEFT) -> None:
        changed = _NO_BUTTON if kind == QEvent.Type.MouseMove else button
        self.deliver(QMouseEvent(kind, QPointF(*at), QPointF(*at), changed, button, self.held))

    def deliver(self, event: QEvent) -> None:
        QApplication.sendEvent(self.canvas, event)
        QApplication.processEvents()

    def drag(
        self, start: Vec2, button: Qt.MouseButton = _LEFT, held: Qt.KeyboardModifier = _NO_KEY
    ) -> tuple[float, list[float], float]:
        """The times of the press, of each move, and of the release. `start` is in pixels."""
        path = [
            start + (120 * math.sin(step / 20) + 6, -8 - 4 * math.sin(step / 7)) for step in range(_FRAMES)
        ]
        press = seconds(lambda: self.send(QEvent.Type.MouseButtonPress, start, button))
        self.held = held
        moves = each_timed(path, lambda at: self.send(QEvent.Type.MouseMove, at, button))
        self.held = _NO_KEY
        return press, moves, seconds(lambda: self.send(QEvent.Type.MouseButtonRelease, path[-1], button))

    def stroke(self, start: Vec2, end: Vec2) -> None:
        QApplication.processEvents()
        self.send(QEvent.Type.MouseButtonPress, start)
        for step in range(1, _CLICKS + 1):
            self.send(QEvent.Type.MouseMove, start + (end - start) * (step / _CLICKS))
        self.send(QEvent.Type.MouseButtonRelease, end)

    def double_click(self, at: Vec2) -> None:
        for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            self.send(kind, at)
            self.send(QEvent.Type.MouseButtonRelease, at)

    def draw(self, tool: str, start: Vec2) -> tuple[list[float], list[float]]:
        """The times of each move, and of each step that changes the number of faces."""
        self.studio.choose_tool(tool)
        moves, steps, move = [], [], partial(self.send, QEvent.Type.MouseMove, button=_NO_BUTTON)
        for click in range(_CLICKS):
            at = start + (60 * click, 25 * (click % 2))
            steps.append(seconds(partial(self.send, QEvent.Type.MouseButtonPress, at)))
            self.send(QEvent.Type.MouseButtonRelease, at)
            first, *rest = each_timed(
                [at + (24 + 2 * step, -10 - step) for step in range(_FRAMES // 10)], move
            )
            moves, steps = [*moves, *rest], [*steps, first]
        steps.append(seconds(lambda: (self.studio.choose_tool("select"), QApplication.processEvents())))
        return moves, steps

    def undo(self) -> float:
        assert self.studio.document.undo_label, "the drag changed nothing"
        return seconds(lambda: (self.studio.editor.undo(), QApplication.processEvents()))


@contextmanager
def open_window(scene: Scene) -> Iterator[Workbench]:
    with tempfile.TemporaryDirectory() as home:
        bench = build_ui(window := Window(Path(home)))
        window.resize(1280, 720)
        window.show()
        bench.files.show(scene)
        for timer in bench.autosave.findChildren(QTimer):  # Drafts have their own figures.
            timer.blockSignals(True)
        try:
            yield bench
        finally:
            bench.files.show(Scene())
            window.close()


def measure(scene: Scene) -> list[Figure]:
    with open_window(scene) as bench:
        return list(_drags(bench, scene))


def _drags(bench: Workbench, scene: Scene) -> Iterator[Figure]:
    hand, studio = Hand(bench), bench.studio
    QApplication.processEvents()
    studio.set_camera(studio.camera._replace(centre=scene.capsule.feet, scale=80))
    QApplication.processEvents()
    capsule = studio.camera.screen_from_world(scene.capsule.centres[1])
    # The hardest case: the vertex passes under the capsule, and so changes the trace and the loupe.
    near = studio.document.world.closest_point(scene.capsule.position + (-0.9, 0))
    assert near
    points = near.collider.points
    vertex = studio.camera.screen_from_world(points[abs(points - near.point).sum(axis=1).argmin()].tolist())

    def dragged(start: Vec2) -> tuple[list[float], list[float]]:
        """The times of each move, and of the steps around them. With no snapping, each move is an edit."""
        press, moves, release = hand.drag(
            start, held=Qt.KeyboardModifier.ControlModifier if start is vertex else _NO_KEY
        )
        steps = [press, release, hand.undo()]
        studio.editor.select(NOTHING)
        return moves, steps

    yield median_and_p95("A frame of dragging the body", dragged(capsule)[0])
    moves, steps = dragged(vertex)
    yield median_and_p95("A frame of dragging a vertex", moves)
    _start_a_long_audit(bench)
    yield median_and_p95("The same during an audit", dragged(vertex)[0])
    assert bench.auditor.running, "the drag outlasted the audit"
    bench.auditor.cancel()
    frames: list[float] = []
    for tool in ("terrain", "shape", "box"):
        moves, clicks = hand.draw(tool, capsule + (-150, -120))
        frames, steps = frames + moves, steps + clicks
        assert studio.document.undo_label, "nothing was drawn"
        while studio.document.undo_label:
            steps.append(hand.undo())
    yield median_and_p95("A frame of drawing", frames)

    studio.frame(whole_scene(scene, studio.document.world.geometry))
    QApplication.processEvents()
    studio.editor.select_all()
    handle = rotate_handle(scene, studio.document.selection, studio.camera.pixel)
    assert handle
    yield median_and_p95(
        "A frame of turning the whole level", hand.drag(studio.camera.screen_from_world(handle))[1]
    )
    assert studio.document.undo_label == "Rotate", "the drag missed the handle"
    hand.undo()
    studio.editor.select(NOTHING)
    middle = Vec2(studio.camera.width / 2, studio.camera.height / 2)

    def turn(notch: int) -> None:
        at, phase = QPointF(*middle), Qt.ScrollPhase.NoScrollPhase
        hand.deliver(QWheelEvent(at, at, QPoint(), QPoint(0, notch), _NO_BUTTON, _NO_KEY, phase, False))

    studio.frame(whole_scene(scene, studio.document.world.geometry))
    yield median_and_p95("A frame of panning it", hand.drag(middle, _RIGHT)[1])
    yield median_and_p95("A frame of zooming it", each_timed(([60] * 5 + [-60] * 5) * 6, turn))
    yield Figure("The slowest click, release or undo of a vertex or a drawing", "ms", max(steps))


def _start_a_long_audit(bench: Workbench) -> None:
    auditor, faces = bench.auditor, bench.studio.document.world.geometry.faces
    auditor.step = float(np.abs(faces.a[:, 0] - faces.b[:, 0]).sum()) / _AUDITED_POSITIONS
    auditor.start()
    while auditor.running and not auditor.fraction:
        QApplication.processEvents()
        time.sleep(0.01)


def measure_start() -> Iterator[Figure]:
    """The best of several starts, from the process's launch to a painted window, by the clock on the wall."""

    def start(code: str, last: str) -> dict[str, float]:
        times: dict[str, float] = {}
        with tempfile.TemporaryDirectory() as home:
            environment, began = os.environ | {"PROBE_STUDIO_HOME": home}, time.perf_counter()
            with subprocess.Popen(
                [sys.executable, "-c", code],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                env=environment,
            ) as process:
                for line in process.stdout or ():
                    times.setdefault(line.strip(), time.perf_counter() - began)
                    if last in times:
                        process.kill()
                        break
        return times

    # In turns, so that a machine whose speed drifts treats both alike.
    empty, ours = zip(*((start(_EMPTY, "window"), start(_OURS, "kernel")) for _ in range(3)), strict=True)
    yield Figure("From the start to an empty PySide6 window", "ms", min(each["window"] for each in empty))
    for key, title in (
        ("window", "our window"),
        ("probe", "its first probe"),
        ("kernel", "the compiled kernel"),
    ):
        yield Figure(f"From the start to {title}", "ms", min(each[key] for each in ours))
