"""The fixes for a log's events, which take the place of the timeline's chart."""

from probe_studio.audit.fixes.changes import Fix
from probe_studio.ui.controls.widgets import Panel, column, holding, label, scrolling
from probe_studio.ui.jobs.log_fixer import LogFixer
from probe_studio.ui.panels.fix_list import FixList, apply_fix
from probe_studio.ui.panels.pending_fixes import PendingFixList
from probe_studio.ui.state.studio import Studio


class LogFixesPanel(Panel):
    def __init__(self, studio: Studio, fixer: LogFixer) -> None:
        super().__init__(studio)
        self._fixer = fixer
        self.note, self.list = label(style="dim", wrap=True), FixList(studio, self._apply)
        self.pending = PendingFixList(studio)
        content = holding(column(self.note, self.pending, self.list, None, margins=(10, 2), spacing=4))
        self.setLayout(column(scrolling(content, "The log's fixes")))
        fixer.progressed.connect(self.refresh_if_seen)

    def refresh(self) -> None:
        fixer = self._fixer
        stale = fixer.setup is not None and not fixer.setup.is_like(self.studio.log_setup())
        self.note.setText("The scene has changed since this search." if stale else fixer.text)
        self.pending.refresh()
        self.list.show_progress(fixer.fraction if fixer.running else None, fixer.cancel)
        self.list.show_fixes(fixer.advice)

    def _apply(self, fix: Fix) -> None:
        then, now = self._fixer.setup, self.studio.setup()
        if fix.change.colliders and any(each.of == "level" for each in now.scene.pending):
            self.studio.show_message("The level has a pending fix. Make that in your game, or take it back.")
            return
        alike = then and (then.controller, then.probe) == (now.controller, now.probe)
        if not (then and alike) or (fix.change.colliders and then.scene.colliders != now.scene.colliders):
            self.studio.show_message(
                "The scene has changed since this fix was found. Hide the fixes, and ask again."
            )
            return
        apply_fix(self.studio, fix)
        self.studio.show_message(
            "The scene has the change. Make it in your game too, and run the game again."
        )
