"""The fixes for a log's events, which take the place of the timeline's chart."""

from PySide6.QtWidgets import QScrollArea

from probe_studio.ui.controls.widgets import Panel, column, holding, label, row
from probe_studio.ui.jobs.log_fixer import LogFixer
from probe_studio.ui.state.studio import Studio


class LogFixesPanel(Panel):
    def __init__(self, studio: Studio, fixer: LogFixer) -> None:
        super().__init__(studio)
        self._fixer, self._listed = fixer, None
        self.note, self.list = label(style="dim", wrap=True), QScrollArea(widgetResizable=True)
        self.setLayout(column(row(self.note, margins=(10, 2)), self.list))

    def refresh(self) -> None:
        self.note.setText(self._fixer.text)
        if self._listed is not self._fixer.fixes:
            self._listed = self._fixer.fixes
            self.list.setWidget(
                holding(column(*[row(label(each.sentence), None) for each in self._listed], None))
            )
