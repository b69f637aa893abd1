"""The light and dark themes: their colours, the widgets' style and the icons.

The style sheet takes its colours from the palette, some from roles that Qt does not use here, so that a
change of theme lays nothing out again.
"""

import json
import re
from functools import cache
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from probe_studio.common.bundled import RESOURCES

# The style sheet names the first role of each. In Qt 6.8 it cannot name those of tooltips, nor the accent.
_ROLES = {
    "window": ("Window", "Button", "ToolTipBase"),
    "field": ("Base",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "dim": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "Accent"),
    "on_accent": ("HighlightedText",),
    "border": ("Mid",),
    # Nothing in the window is drawn by these roles, so they carry the style sheet's other colours.
    "panel": ("AlternateBase",),
    "hover": ("Midlight",),
    "accent_wash": ("Dark",),
    "behind_black_icons": ("Light",),
    "disabled": ("Shadow",),
    "fault": ("BrightText",),
    "warning": ("LinkVisited",),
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
    if not application.styleSheet():
        apply_palette(theme)
        application.setStyleSheet(_style_sheet())
    elif application.palette().window().color() != theme.colour("window"):
        application.setPalette(_palette(theme))
        _restyle(application.allWidgets())


def _restyle(widgets: list[QWidget]) -> None:
    """A widget keeps the colours that the sheet gave it when it was polished."""
    style = QApplication.style()
    polished = [each for each in widgets if each.testAttribute(Qt.WidgetAttribute.WA_WState_Polished)]
    for widget in polished:
        style.unpolish(widget)
    for widget in polished:
        style.polish(widget)
        QWidget.update(widget)


def _style_sheet() -> str:
    """The sheet takes its colours from the palette, since Qt is slow to replace a sheet."""
    colours = {colour: f"palette({_sheet_name(roles[0])})" for colour, roles in _ROLES.items()}
    sheet = Template((RESOURCES / "themes" / "widgets.qss").read_text("utf-8"))
    return sheet.substitute(colours, icons=(RESOURCES / "icons").as_posix())


def _sheet_name(role: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "-", role).lower()


def apply_palette(theme: Theme) -> None:
    """The palette is enough for a window with no styled widgets yet."""
    if QApplication.style().name() != "fusion":  # Setting it goes through every widget.
        QApplication.setStyle("Fusion")
    QApplication.setPalette(_palette(theme))


def _palette(theme: Theme) -> QPalette:
    palette = QPalette()
    for colour, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], theme.colour(colour))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], theme.colour("dim"))
    return palette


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
