"""Questions, errors and file choosers."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from probe_studio.ui.dialogs.fitting import fit_to_screen

Button = QDialogButtonBox.StandardButton
Role = QMessageBox.ButtonRole

RUNS_THEIR_CODE = "“Run my game” runs its code, on a copy of the project."
_LONGEST, _MOST_LINES = 1000, 12  # Characters and lines. A box cannot scroll, so more goes under Details.


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    shown = "\n".join(text[:_LONGEST].split("\n")[:_MOST_LINES])
    box = QMessageBox(icon, "Probe Studio", shown + "…" * (shown != text), parent=parent)
    if shown != text:
        box.setDetailedText(text[: 20 * _LONGEST])
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def run_once(dialog: QDialog) -> bool:
    """Was it accepted? The dialog can be read until the caller returns to the event loop."""
    fit_to_screen(dialog)
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted


def standard_buttons(dialog: QDialog, buttons: QDialogButtonBox.StandardButton) -> QDialogButtonBox:
    box = QDialogButtonBox(buttons)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box


def ask(parent: QWidget, question: str, yes: str, no: str = "", cancel: str = "Cancel") -> str:
    """The text of the chosen button. `no` loses something, and so is never what Enter or Escape gives."""
    box = message_box(parent, QMessageBox.Icon.Question, question)
    roles = (yes, Role.AcceptRole), (no, Role.DestructiveRole), (cancel, Role.RejectRole)
    buttons = {text: box.addButton(text, role) for text, role in roles if text}
    box.setDefaultButton(buttons[yes or cancel])
    box.setEscapeButton(buttons[cancel])
    run_once(box)
    return box.clickedButton().text() if box.clickedButton() else cancel


def show_error(parent: QWidget, text: str) -> None:
    run_once(message_box(parent, QMessageBox.Icon.Warning, text))


def show_text(parent: QWidget, title: str, text: str) -> None:
    """For a report of any length, which can be scrolled and copied."""
    dialog, page = QDialog(parent), QPlainTextEdit(text, readOnly=True, tabChangesFocus=True)
    page.setAccessibleName(title)
    layout = QVBoxLayout(dialog)
    layout.addWidget(page)
    layout.addWidget(standard_buttons(dialog, Button.Close))
    dialog.setWindowTitle(title)
    dialog.resize(620, 300)
    run_once(dialog)


def file_to_open(parent: QWidget, title: str, folder: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(
        parent,
        title,
        str(folder),
        f"{kinds};;All files (*)",
        options=QFileDialog.Option.HideNameFilterDetails,
    )
    return Path(name) if name else None


def file_to_save(parent: QWidget, title: str, suggested: Path, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps each suffix to its name. A name typed without a suffix gets the chosen kind's."""
    suffixes = {f"{name} (*.{suffix})": suffix for suffix, name in kinds.items()}
    dialog = QFileDialog(parent, title, str(suggested.parent), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.selectFile(suggested.name)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    return Path(dialog.selectedFiles()[0]) if run_once(dialog) else None
