"""The fixes that an imported scene has and its game lacks, each to copy or to take back."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from probe_studio.common.files import one_line
from probe_studio.editing.selection import NOTHING
from probe_studio.scene.model import GAME_CONTROLLER, PendingFix
from probe_studio.scene.pending import dismissed, pending_fixes, taken_back
from probe_studio.ui.controls.widgets import button, column, copy_line, holding, paragraph, row, tooltip
from probe_studio.ui.state.studio import Studio

_HEADING = "Applied here, but not in your game yet:"
_DOUBT = "An older release saved this. Is it a fix that your game lacks, or did you correct the import?"
_KEEP = "The import cannot see this in your game. Once the game has it, checks and logs should use it"


class PendingFixList(QWidget):
    """The list takes the height that it needs, and its owner refreshes it."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._listed: list[PendingFix] = []
        self._rows: list[QWidget] = []
        self._column = column(paragraph(_HEADING, "dim"), spacing=3)
        self.setLayout(self._column)

    def refresh(self) -> None:
        fixes = pending_fixes(self._studio.document.committed)
        if fixes != self._listed:
            for each in self._rows:
                each.hide()
                each.deleteLater()
            self._listed, self._rows = fixes, [self._row(each) for each in fixes]
            for each in self._rows:
                self._column.addWidget(each)
        self.setVisible(bool(fixes))

    def _row(self, fix: PendingFix) -> QWidget:
        from probe_studio.importers.settling import can_clear_itself, fix_text  # A start needs no importers.

        studio, scene = self._studio, self._studio.document.committed
        line = one_line(fix.line or fix_text(fix, scene.units))
        buttons = [
            button("Copy", partial(copy_line, studio, line), tooltip(line)),
            button("Take back", partial(self._take_back, fix), "Give the scene what it had before this fix"),
        ]
        if fix.may_be_correction:
            buttons.append(button("Correction", partial(self._keep, fix), "Checks and logs should use it"))
        elif not (can_clear_itself(scene, fix) or fix.owner == GAME_CONTROLLER):
            buttons.append(button("Done", partial(self._keep, fix), _KEEP))
        for each in buttons:
            each.setAccessibleName(f"{each.text()} the pending fix: {line}")
        doubt = [paragraph(_DOUBT, "dim")] if fix.may_be_correction else []
        doubt += [paragraph(one_line(fix.text), "dim")] if fix.line and fix.owner == GAME_CONTROLLER else []
        return holding(column(paragraph(line, "heading"), *doubt, row(*buttons, None), spacing=2))

    def _take_back(self, fix: PendingFix) -> None:
        self._studio.editor.try_edit(
            "Take back fix", lambda scene, chosen: (taken_back(scene, fix), NOTHING if fix.after else chosen)
        )

    def _keep(self, fix: PendingFix) -> None:
        self._studio.editor.try_edit("Keep fix", lambda scene, _: dismissed(scene, fix))


class PendingCount(QPushButton):
    """A reminder for the status bar, which stays whichever panel is open."""

    def __init__(self, studio: Studio, show_list: Callable[[], None]) -> None:
        super().__init__(flat=True, autoDefault=False)
        self._studio = studio
        self.setAccessibleName("Show the pending fixes")
        self.setToolTip("Checks and logs go by your game, which lacks these")
        self.clicked.connect(lambda: show_list())
        studio.changed_throttled.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        count = len(pending_fixes(self._studio.document.committed))
        self.setText(f"● {count:,} {'fix' if count == 1 else 'fixes'} not in your game")
        self.setVisible(count > 0)
