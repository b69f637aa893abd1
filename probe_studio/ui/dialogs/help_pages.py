"""The list of shortcuts, and About."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QMessageBox, QTreeWidgetItem, QWidget

from probe_studio import __version__
from probe_studio.ui.controls.commands import Commands
from probe_studio.ui.controls.tables import table
from probe_studio.ui.controls.widgets import column, row
from probe_studio.ui.dialogs.asking import Button, message_box, run_once, standard_buttons

_NATIVE = QKeySequence.SequenceFormat.NativeText
_GESTURES = {
    "The body": (
        ("Move it", "Drag it, or arrows; with Shift, a grid step"),
        ("Keep it from settling", "Ctrl while dragging it"),
        ("Set the stand angle", "Drag an edge of the angle filter's fan"),
        ("In play, walk and jump", "← → or A D; Space, ↑ or W"),
    ),
    "View": (
        ("Zoom to the pointer, or magnify the loupe", "Wheel"),
        ("Pan", "Right-, middle- or Space-drag; Ctrl+arrows"),
    ),
    "Drawing": (
        ("End the line", "Enter, right-click or double-click"),
        ("Take a point back", "Backspace"),
        ("Draw an exact segment", "Type its length, Tab, its angle, Enter"),
        ("Suspend snapping", "Hold Ctrl"),
        ("Keep to 5° steps", "Hold Shift"),
    ),
    "Edit": (
        ("Nudge the selection", "Arrows; with Shift, a grid step"),
        ("Add to the selection", "Shift-click, Shift-drag"),
        ("Select the vertices of any collider", "Alt-drag a box"),
        ("Split a segment", "Double-click it"),
        ("Step a number in a field", "Up, Down; or drag it up or down"),
    ),
    "Test": (("After an audit, choose a finding", "Down, Up"),),
}


def shortcuts_of(commands: Commands) -> dict[str, list[tuple[str, str]]]:
    """Under each heading, what can be done and with which keys or gesture."""
    groups = {heading: list(rows) for heading, rows in _GESTURES.items()}
    for heading, names in commands.groups.items():
        for name in names:
            keys = [each.toString(_NATIVE) for each in commands.actions[name].shortcuts()]
            groups.setdefault(heading, []).extend([(name, "  or  ".join(keys))] * bool(keys))
    return groups


def show_shortcuts(parent: QWidget, commands: Commands) -> None:
    dialog, listed, groups = (
        QDialog(parent),
        table("Shortcuts", {"To": 44, "Use": 30}),
        shortcuts_of(commands),
    )
    query = QLineEdit(placeholderText="Search for a command or a key", clearButtonEnabled=True)
    query.setAccessibleName("Search")
    bold = listed.font()
    bold.setBold(True)

    def list_matches() -> None:
        words = query.text().casefold().split()
        listed.clear()
        for heading, rows in groups.items():
            texts = {each: " ".join((heading, *each)).casefold() for each in rows}
            if matches := [each for each, text in texts.items() if all(word in text for word in words)]:
                group = QTreeWidgetItem(listed, [heading])
                group.setFont(0, bold)
                group.addChildren([QTreeWidgetItem(each) for each in matches])
        listed.expandAll()

    query.textChanged.connect(list_matches)
    list_matches()
    buttons = standard_buttons(dialog, Button.Close)
    dialog.setWindowTitle("Shortcuts")
    dialog.setLayout(column(row(query, margins=(10, 8)), listed, row(buttons, margins=(10, 8))))
    dialog.resize(660, 560)
    query.setFocus()
    run_once(dialog)


def show_about(parent: QWidget) -> None:
    text = (
        f"Probe Studio {__version__}\n\n"
        "A visual debugger for the ground detection of game characters. MIT licence.\n\n"
        "The method comes from Roystan Ross's article “Custom Character Controller in Unity: Part 6 – "
        "Ground Detection” and his Super Character Controller."
    )
    run_once(message_box(parent, QMessageBox.Icon.NoIcon, text))
