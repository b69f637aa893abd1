"""The list of shortcuts, and About."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QMessageBox, QWidget

from probe_studio import __version__
from probe_studio.ui.controls.commands import Commands
from probe_studio.ui.controls.tables import fill, table
from probe_studio.ui.controls.widgets import column, row
from probe_studio.ui.dialogs.asking import Button, message_box, run_once, standard_buttons

_GESTURES = (
    ("Zoom to the pointer, or magnify the loupe", "Wheel"),
    ("Pan", "Right-, middle- or Space-drag; Ctrl+arrows"),
    ("Nudge the selection, or else the body", "Arrows; with Shift, a grid step"),
    ("Keep the body from settling", "Ctrl while dragging it"),
    ("Set the stand angle", "Drag an edge of the angle filter's fan"),
    ("Suspend snapping", "Hold Ctrl"),
    ("Keep to 5° steps", "Hold Shift"),
    ("Add to the selection", "Shift-click, Shift-drag"),
    ("Select the vertices of any collider", "Alt-drag a box"),
    ("Split a segment", "Double-click it"),
    ("Drawing: end the line", "Enter, right-click or double-click"),
    ("Drawing: take a point back", "Backspace"),
    ("Drawing: an exact segment", "Type its length, Tab, its angle, Enter"),
    ("Step a number in a field", "Up, Down"),
)


def show_shortcuts(parent: QWidget, commands: Commands) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    keyed = [
        (name, "  or  ".join(keys.toString(native) for keys in action.shortcuts()))
        for name, action in commands.actions.items()
        if action.shortcuts()
    ]
    dialog, listed = QDialog(parent), table("Shortcuts", {"To": 44, "Use": 30})
    query = QLineEdit(placeholderText="Search for a command or a key", clearButtonEnabled=True)
    query.setAccessibleName("Search")

    def list_matches() -> None:
        words, rows = query.text().casefold().split(), [*_GESTURES, *keyed]
        fill(listed, [each for each in rows if all(word in " ".join(each).casefold() for word in words)])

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
