"""How the user's game is started and steered: what was found by trying, for them to correct."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.common.words import as_sentence
from probe_studio.engines.godot.launch import Launch, launch_from, prelude_from, prelude_text
from probe_studio.ui.controls.widgets import OneLineLabel, button, column, label, paragraph, row
from probe_studio.ui.dialogs.asking import RUNS_THEIR_CODE, Button, standard_buttons

_BY_TRYING = "found by trying"
_KEY_HELP = "As Godot names it, such as A, Left or Space. For an action with no key, write action:NAME"
_LEAD = "What you leave empty is found by trying. All of it is saved with the scene."
_PRELUDE_HELP = "The way from the scene's start to a player that answers its keys, a step on each line"


class LaunchDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        launch: Launch,
        report: Sequence[str],
        godot: str | None,
        choose_godot: Callable[[QWidget], Path | None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Your game's player and keys")
        self.launch = launch
        self.player = _field("Player", launch.player, _BY_TRYING, "The body's path, such as Level/Player")
        self.keys = [
            _field(f"{name} key", key, _BY_TRYING, _KEY_HELP)
            for name, key in (("Left", launch.left), ("Right", launch.right), ("Jump", launch.jump))
        ]
        self.flag = _field(
            "Ground flag",
            launch.flag,
            "is_on_floor()",
            "The player's own variable or method for being grounded",
        )
        self.prelude = QPlainTextEdit(prelude_text(launch.prelude), tabChangesFocus=True)
        self.prelude.setPlaceholderText("wait 2\nkey Enter\nbutton Play")
        self.prelude.setAccessibleName("Prelude")
        self.prelude.setToolTip(_PRELUDE_HELP)
        self.prelude.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self._godot, self.problem = OneLineLabel(), paragraph(style="fault")
        self._godot.setText(one_line(godot or "None was found"))

        def choose() -> None:
            if path := choose_godot(self):
                self._godot.setText(one_line(str(path)))

        left, right, jump = self.keys
        engine = row(self._godot, button("Choose…", choose, "Point at the Godot 4 that you edit the game in"))
        engine.setStretch(0, 1)
        form = QFormLayout()
        form.addRow("Player", self.player)
        form.addRow("Left", row(left, label("Right"), right, label("Jump"), jump))
        form.addRow("Prelude", self.prelude)
        form.addRow("Ground flag", self.flag)
        form.addRow("Godot", engine)
        told = QPlainTextEdit("\n".join(report), readOnly=True, tabChangesFocus=True)
        told.setAccessibleName("Report")
        told.setFixedHeight(8 * self.fontMetrics().lineSpacing())
        buttons = standard_buttons(self, Button.Cancel)
        buttons.addButton("Run my game", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        bottom = row(label(RUNS_THEIR_CODE, "dim"), None, buttons)
        self.setLayout(
            column(
                paragraph(_LEAD, "dim"), form, told, self.problem, None, bottom, margins=(12, 12), spacing=8
            )
        )
        told.setVisible(bool(report))
        self.problem.hide()
        self.resize(640, self.sizeHint().height())

    def accept(self) -> None:
        texts = (each.text().strip() for each in (self.player, *self.keys, self.flag))
        try:
            self.launch = launch_from(Launch(prelude_from(self.prelude.toPlainText()), *texts).described())
        except UserError as error:
            self.problem.setText(as_sentence(error))
            self.problem.show()
            return
        super().accept()


def _field(name: str, text: str, when_empty: str, tip: str) -> QLineEdit:
    field = QLineEdit(text, placeholderText=when_empty)
    field.setToolTip(tip)
    field.setAccessibleName(name)
    return field
