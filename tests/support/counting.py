"""Counts what a window puts before its user."""

from typing import NamedTuple

from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QScrollBar, QTabWidget

from probe_studio.ui.bars import ToolBar


class Counts(NamedTuple):
    menus: int
    entries: int  # All that any scene can have, in submenus too, but for the lessons and the recent files.
    entries_in_view: int  # Those of them that this scene shows.
    top_entries: int  # The lines that opening each menu of the bar shows.
    tabs: int  # With the drawer's, whether it is open or not.
    probes: int
    controls: int  # On screen: menus, buttons, fields, lists of choices, sliders and tabs.


def entries_of(menu, *, in_view=False):
    menu.aboutToShow.emit()
    for action in menu.actions():
        if action.isSeparator() or (in_view and not action.isVisible()) or "recent" in action.text():
            continue
        if action.menu():
            yield from entries_of(action.menu(), in_view=in_view)
        elif not action.text()[0].isdigit():
            yield action.text().replace("&", "")


def counts_of(window):
    menus = [each.menu() for each in window.menuBar().actions()]
    tabs = [
        each
        for each in window.findChildren(QTabWidget)
        for place in range(each.count())
        if each.isTabVisible(place)
    ]
    widgets = [
        each
        for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit)
        for each in window.findChildren(kind)
        if each.isVisible() and not isinstance(each, QScrollBar)
    ]
    picker = window.findChild(ToolBar).picker
    return Counts(
        len(menus),
        sum(len([*entries_of(each)]) for each in menus),
        sum(len([*entries_of(each, in_view=True)]) for each in menus),
        sum(each.isVisible() and not each.isSeparator() for menu in menus for each in menu.actions()),
        len(tabs),
        sum(bool(picker.itemData(row)) for row in range(picker.count())) * picker.isVisible(),
        len(menus) + len(widgets) + sum(each.isVisible() for each in tabs),
    )
