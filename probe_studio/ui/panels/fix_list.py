"""Fixes that were tried, each with what it cures, to apply or to copy; and why other findings have none."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from probe_studio.audit.fixes.advice import Advice, NoFix
from probe_studio.audit.fixes.changes import Change, Fix
from probe_studio.common.files import one_line
from probe_studio.editing.selection import Selection
from probe_studio.scene.pending import is_imported, with_fix
from probe_studio.ui.controls.widgets import (
    button,
    column,
    copy_line,
    holding,
    label,
    paragraph,
    row,
    tooltip,
)
from probe_studio.ui.state.studio import Studio


def apply_fix(studio: Studio, fix: Fix) -> None:
    """Applies a fix as one undo step. The scene must be the one that the fix was found for."""
    change = fix.change
    studio.editor.finish_gesture()
    if change.colliders:  # Merging renumbers them.
        studio.editor.select(Selection())
    title = f"Set {change.setting}" if change.setting and not change.colliders else change.title
    setup = studio.setup()
    studio.editor.try_edit(
        title, lambda *_: with_fix(setup.scene, change.applied_to(setup), change.text, change.line)
    )


def _no_fix_row(no_fix: NoFix) -> QWidget:
    details = (paragraph(one_line(each), "dim") for each in no_fix.details)
    return holding(column(paragraph(no_fix.title, "heading"), *details))


class FixList(QWidget):
    """The list takes the height that its fixes need, so it belongs in a scroll area."""

    def __init__(self, studio: Studio, apply: Callable[[Fix], None]) -> None:
        super().__init__()
        self._studio, self._apply = studio, apply
        self._cancel: Callable[[], None] = lambda: None
        self._listed: list[Fix | NoFix] = []
        self._rows: list[QWidget] = []
        self._progress, self._none = QProgressBar(), label(style="dim", wrap=True)
        self._progress.setFixedHeight(16)
        cancel = button("Stop", lambda: self._cancel(), "Stop trying fixes, and keep the findings")
        self._searching = holding(row(label("Trying fixes…"), self._progress, cancel))
        self._searching.hide()
        self._column = column(self._searching, self._none, spacing=6)
        self.setLayout(self._column)

    def show_progress(self, fraction: float | None, cancel: Callable[[], None]) -> None:
        """Without a fraction, no search is running."""
        self._cancel = cancel
        self._searching.setVisible(fraction is not None)
        self._progress.setValue(round(100 * (fraction or 0.0)))

    def show_fixes(self, advice: Advice, if_none: str = "", *, can_apply: bool = True) -> None:
        fixes, no_fixes = advice
        listed: list[Fix | NoFix] = [*fixes, *no_fixes]
        self._none.setText(if_none)
        self._none.setVisible(bool(if_none) and not listed)
        if list(map(id, listed)) != list(map(id, self._listed)):
            for each in self._rows:
                each.hide()
                each.deleteLater()
            self._listed, self._rows = listed, [self._row(fix, is_best=fix is fixes[0]) for fix in fixes]
            self._rows += map(_no_fix_row, no_fixes)
            for each in self._rows:
                self._column.addWidget(each)
        for each in self._rows:
            each.setEnabled(can_apply)

    def _row(self, fix: Fix, *, is_best: bool) -> QWidget:
        change = fix.change
        title, how = one_line(change.title), one_line(change.how)
        effect = f"{how[0].upper()}{how[1:]}. {fix.effect}" if how else fix.effect
        words = paragraph(title, "heading"), paragraph(effect, "dim")
        line = change.line or one_line(change.text)
        copy = button("Copy", lambda: copy_line(self._studio, line), tooltip(line))
        apply = button("Apply", lambda: self._apply(fix), "Make this change here, as one undo step")
        apply.setObjectName("primary" * is_best)
        for made in (copy, apply):
            made.setAccessibleName(f"{made.text()}: {one_line(change.text)}")
        layout = row(column(*words), copy, apply)
        layout.setStretch(0, 1)
        return holding(layout)


class AppliedFix(QWidget):
    """The line of the fix that was applied last, while it holds. An imported scene lists them all instead."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.change: Change | None = None
        self.line = paragraph(style="heading")
        copy = button("Copy", lambda: copy_line(studio, self.line.text()))
        copy.setAccessibleName("Copy the applied line")
        layout = row(column(label("Applied here. Your game needs it too:", "dim"), self.line), copy)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        studio, change = self._studio, self.change
        holds = False
        if change and change.line and change.setting and not is_imported(studio.scene):
            owner = studio.controller if change.part == "controller" else studio.probe
            holds = owner.settings_in(studio.scene).get(change.setting) == change.value
            self.line.setText(change.line)
        self.setVisible(holds)
