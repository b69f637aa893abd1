"""The light and dark themes: their colours, the widgets' style and the icons."""

import json
from functools import cache
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from probe_studio.common.bundled import RESOURCES

_ROLES = {
    "window": ("Window", "Button", "ToolTipBase", "AlternateBase"),
    "field": ("Base",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "dim": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "Accent"),
    "on_accent": ("HighlightedText",),
    "border": ("Mid", "Dark", "Light", "Midlight"),
}


class Theme(NamedTuple):
    name: str

    def colour(self, role: str, opacity: float = 1.0) -> QColor:
        return _colour(self.name, role, opacity)

    def icon(self, name: str) -> QIcon:
        return _icon(self.name, name)


DARK, LIGHT = Theme("dark"), Theme("light")


def theme_named(choice: str) -> Theme:
    """Any choice but "dark" and "light" follows the system."""
    if choice in (DARK.name, LIGHT.name):
        return Theme(choice)
    return LIGHT if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else DARK


@cache
def picture_font(pixels: int = 11, *, bold: bool = False) -> QFont:
    """Sized in pixels, so that a picture is laid out alike on a screen, in a PNG and in an SVG."""
    font = QFont(QGuiApplication.font().family())
    font.setPixelSize(pixels)
    font.setBold(bold)
    return font


def apply_theme(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    sheet = Template((RESOURCES / "themes" / "widgets.qss").read_text("utf-8")).substitute(
        _colours(theme.name), icons=(RESOURCES / "icons").as_posix()
    )
    if application.styleSheet() == sheet:
        return
    application.setStyleSheet("")  # Qt takes three times as long to put one sheet in the place of another.
    apply_palette(theme)
    application.setStyleSheet(sheet)


def apply_palette(theme: Theme) -> None:
    palette = QPalette()
    for colour, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], theme.colour(colour))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], theme.colour("disabled"))
    if QApplication.style().name() != "fusion":  # Setting it goes through every widget.
        QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)


@cache
def _colours(name: str) -> dict[str, str]:
    colours: dict[str, str] = json.loads((RESOURCES / "themes" / f"{name}.json").read_text("utf-8"))
    return colours


@cache
def _colour(theme: str, role: str, opacity: float) -> QColor:
    colour = QColor(_colours(theme)[role])
    colour.setAlphaF(opacity)
    return colour


@cache
def _icon(theme: str, name: str) -> QIcon:
    drawing, icon = (RESOURCES / "icons" / f"{name}.svg").read_text("utf-8"), QIcon()
    renderer = QSvgRenderer(QByteArray(drawing.replace("currentColor", _colours(theme)["text"]).encode()))
    for size in (18, 36, 72):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        icon.addPixmap(pixmap)
    return icon
