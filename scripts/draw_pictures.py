"""Draws the pictures of docs/ from the lessons, and the README's pictures from the real window.

Run it after a change to the painting or the lessons: .venv/bin/python scripts/draw_pictures.py
It needs Godot 4, named by GODOT or on the PATH.
"""

import tempfile
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from probe_studio import Scene, Vec2, World, load_scene
from probe_studio.audit.inspection import inspect
from probe_studio.cli.render import as_lesson
from probe_studio.editing.lessons import find_lessons
from probe_studio.importers.level import Options
from probe_studio.probes.catalogue import PROBES
from probe_studio.ui.actions.running_game import run_new_game
from probe_studio.ui.painting import export
from probe_studio.ui.painting.camera import opening_view
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.theme import Theme
from probe_studio.ui.window import Window
from probe_studio.ui.wiring import build_ui

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
GAME = IMAGES.parent.parent / "tests" / "games" / "ray-feet" / "level.tscn"
LESSONS = ("01", "03", "04", "05", "06", "09", "10")
# The soles' way through the Welcome scene: up the step, over the crest, into the cliff and up it.
DRAG = [(-2.6, 0.3), (-2.25, 0.15), (-0.75, 0.6), (0.1, 1.1), (1.75, 0.55), (2.25, 0.65), (2.1, 1.6)]
FRAMES_A_METRE, FRAME_TIME, PAUSE = 9, 70, 1800  # The last two are milliseconds.


def draw_the_lessons() -> None:
    for lesson in find_lessons():
        number, name = lesson.path.stem.split("-", 1)
        if lesson.path.parent.name == "method" and number in LESSONS:
            world = World(scene := load_scene(lesson.path))
            picture = Picture(scene, world, inspect(scene, world, PROBES[scene.probe]), Theme("light"))
            picture = as_lesson(picture, lesson)
            camera = export.camera_for(opening_view(scene, world.geometry), 860, 500)
            export.save_picture([picture], camera, IMAGES / f"{name}.png")


def film_a_drag() -> None:
    frames, times = [], []
    with tempfile.TemporaryDirectory() as home:
        bench = build_ui(window := Window(Path(home)))
        bench.choose_theme("dark")
        window.resize(1280, 720)
        window.show()
        QTest.qWait(300)
        canvas = bench.canvas_area.canvas

        def hand_at(soles: Vec2) -> QPointF:
            return QPointF(*bench.studio.camera.screen_from_world(soles + (0.0, 1.75)))

        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=hand_at(Vec2(*DRAG[0])).toPoint())
        for start, end in pairwise(Vec2(*each) for each in [DRAG[0], *DRAG]):
            count = max(round((end - start).length * FRAMES_A_METRE), 1)
            for step in range(1, count + 1):
                hand = hand_at(start + (end - start) * (step / count))
                QTest.mouseMove(canvas, hand.toPoint())
                QTest.qWait(FRAME_TIME)
                shot = window.grab()
                with QPainter(shot) as painter:  # A grab has no mouse in it.
                    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                    painter.setBrush(QColor("white"))
                    painter.drawEllipse(canvas.mapTo(window, hand), 6, 6)
                frames.append(ImageQt.fromqpixmap(shot).convert("RGB"))
                times.append(PAUSE if step == count else FRAME_TIME)
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton)
        window.close()
    # With one palette for all, a frame need store only the pixels that changed.
    paused = [frame for frame, time in zip(frames, times, strict=True) if time == PAUSE]
    sample = Image.new("RGB", (1280, 720 * len(paused)))
    for place, frame in enumerate(paused):
        sample.paste(frame, (0, 720 * place))
    palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=4)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(IMAGES / "drag.gif", save_all=True, append_images=rest, duration=times, loop=0)


def wait(milliseconds: int) -> None:
    """Unlike qWait, an event loop lets the window's threads run."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def draw_a_walk() -> None:
    """A game, walked in the real Godot, with its first finding open beside its fix."""
    with tempfile.TemporaryDirectory() as home:
        bench = build_ui(window := Window(Path(home)))
        bench.choose_theme("dark")
        window.resize(1280, 800)
        window.show()
        run_new_game(bench, GAME, Options(), None)
        while bench.studio.game.is_reading or bench.auditor.running or bench.auditor.searching:
            wait(100)
        table = bench.panes.findings.content.table
        table.expandAll()
        table.setCurrentIndex(table.model().index(0, 0))
        while bench.playback.mode == "rerunning":
            wait(100)
        QTest.qWait(1000)
        window.grab().save(str(IMAGES / "walk.png"))
        bench.studio.document.reset(Scene())  # Or closing would ask about saving.
        window.close()


if __name__ == "__main__":
    application = QApplication([])
    draw_the_lessons()
    film_a_drag()
    draw_a_walk()
