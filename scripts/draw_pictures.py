"""Draws the pictures of docs/ from the lessons, and the README's from the real window.

Run it after a change to the painting or the lessons: .venv/bin/python scripts/draw_pictures.py
"""

import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from probe_studio.cli.main import main
from probe_studio.common.bundled import SCENES
from probe_studio.ui.window import Window
from probe_studio.ui.wiring import build_ui

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
LESSONS = ("01", "03", "04", "05", "09", "10")


def draw_the_lessons() -> None:
    for number in LESSONS:
        [lesson] = (SCENES / "method").glob(f"{number}-*.json")
        output = IMAGES / f"{lesson.stem.removeprefix(number + '-')}.png"
        main(["render", str(lesson), "-o", str(output), "--size", "860x500", "--theme", "light"])


def draw_the_window() -> None:
    with tempfile.TemporaryDirectory() as home:
        build_ui(window := Window(Path(home))).choose_theme("dark")
        window.resize(1280, 720)
        window.show()
        QApplication.processEvents()
        window.grab().save(str(IMAGES / "window.png"))
        window.close()


if __name__ == "__main__":
    application = QApplication([])
    draw_the_lessons()
    draw_the_window()
