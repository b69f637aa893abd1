"""Questions, errors and file choosers."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Role = QMessageBox.ButtonRole

_LONGEST = 2000  # Characters.


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Probe Studio", text[:_LONGEST], parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def ask(parent: QWidget, question: str, yes: str, no: str = "", cancel: str = "Cancel") -> str:
    """The text of the chosen button. `no` loses something, and so is never what Enter or Escape gives."""
    box = message_box(parent, QMessageBox.Icon.Question, question)
    roles = (yes, Role.AcceptRole), (no, Role.DestructiveRole), (cancel, Role.RejectRole)
    buttons = {text: box.addButton(text, role) for text, role in roles if text}
    box.setDefaultButton(buttons[yes or cancel])
    box.setEscapeButton(buttons[cancel])
    box.exec()
    answer = box.clickedButton().text() if box.clickedButton() else cancel
    box.deleteLater()
    return answer


def show_error(parent: QWidget, text: str) -> None:
    box = message_box(parent, QMessageBox.Icon.Warning, text)
    box.exec()
    box.deleteLater()


def file_to_open(parent: QWidget, title: str, folder: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), f"{kinds};;All files (*)")
    return Path(name) if name else None


def file_to_save(parent: QWidget, title: str, suggested: Path, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps each suffix to its name. A name typed without a suffix gets the chosen kind's."""
    suffixes = {f"{name} (*.{suffix})": suffix for suffix, name in kinds.items()}
    dialog = QFileDialog(parent, title, str(suggested.parent), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.selectFile(suggested.name)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path
