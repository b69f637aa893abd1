"""The parts of one window, and how they are connected."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication

from probe_studio.common.caching import clear_memos
from probe_studio.ui.canvas.area import CanvasArea
from probe_studio.ui.canvas.play_keys import PlayKeys
from probe_studio.ui.canvas.time_bar import TimeBar
from probe_studio.ui.controls.commands import Commands
from probe_studio.ui.jobs.animation import StageAnimation
from probe_studio.ui.jobs.art_reader import ArtReader
from probe_studio.ui.jobs.auditor import Auditor
from probe_studio.ui.jobs.autosave import Autosave
from probe_studio.ui.jobs.checker import Checker
from probe_studio.ui.jobs.ci_command import save_for_ci
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.jobs.game_session import GameSession
from probe_studio.ui.jobs.game_watcher import GameWatcher
from probe_studio.ui.jobs.log_fixer import LogFixer
from probe_studio.ui.jobs.log_follower import LogFollower
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.jobs.remembering import remember, restore
from probe_studio.ui.jobs.user_probes import UserControllers, UserProbes
from probe_studio.ui.layout import Jobs, Panes, Requests
from probe_studio.ui.lesson_runs import LessonRuns
from probe_studio.ui.painting.camera import opening_view
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.theme import apply_theme, theme_named
from probe_studio.ui.window import Window

open_benches: list["Workbench"] = []


class Workbench(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.window, self.theme_choice = window, window.preferences.get("theme", "system")
        self.studio = studio = Studio(window, theme_named(self.theme_choice))
        self.files = Files(window, studio, window.preferences)
        self.autosave = Autosave(window, studio, window.home / "drafts")
        self.auditor, self.user_probes, self.playback = (
            Auditor(studio),
            UserProbes(window, studio),
            Playback(window, studio),
        )
        self.user_controllers = UserControllers(window, studio)
        self.log_follower = LogFollower(studio, self.playback)
        self.game_watcher = GameWatcher(studio, lambda: self.playback.timeline_run.log is not None)
        self.art_reader = ArtReader(studio)
        self.game_session = GameSession(studio, self.files, window.preferences)
        self.animation = StageAnimation(studio)
        self.canvas_area = area = CanvasArea(studio, self.files)
        self.time_bar = TimeBar(studio, self.playback)
        area.add_beneath_canvas(self.time_bar)
        self.checker, self.log_fixer = Checker(studio), LogFixer(studio)
        requests = Requests(
            self.animation.switch,
            self.export_findings,
            lambda name: self.user_probes.choose_and_load(self.files.folder, name),
            lambda name: self.user_controllers.choose_and_load(self.files.folder, name),
            lambda: save_for_ci(studio, self.files),
            lambda: self.commands.actions["Save the method for your game"].trigger(),
            self.files.open_lesson_on,
        )
        jobs = Jobs(self.auditor, self.playback, self.checker, self.log_fixer)
        self.panes = Panes(studio, area, jobs, requests)
        lesson_runs = LessonRuns(studio, self.playback, self.panes)
        self.commands = Commands(window, studio)

        play_keys = PlayKeys(studio, self.playback)
        for canvas in (area.canvas, area.second_canvas):
            canvas.installEventFilter(play_keys)
        self.files.opened.connect(self.time_bar.stop)
        self.files.opened.connect(self.auditor.forget)
        self.files.opened.connect(self.game_watcher.forget)
        self.files.opened.connect(lambda: lesson_runs.begin(self.files.lesson))
        self.game_session.reading_began.connect(self._halt_game)
        self.game_session.stopped.connect(self._leave_game)
        self.game_session.ready.connect(self._walk_game)
        area.banner.turned.connect(lambda frame: lesson_runs.turn(self.files.lesson, frame))
        area.banner.watch_requested.connect(lesson_runs.watch)
        area.notice.button.clicked.connect(lambda: area.canvas.setFocus())
        studio.changed_throttled.connect(self._show_title)
        window.close_requested.connect(self._close)
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.destroyed.connect(clear_memos)  # Panels still ask about the level as they are hidden.
        QApplication.styleHints().colorSchemeChanged.connect(self.refresh_theme)
        open_benches.append(self)

    def restore(self) -> None:
        restore(self.studio, self.window.preferences)
        self.panes.restore(self.window.preferences)

    def export_findings(self) -> None:
        from probe_studio.ui.jobs.audit_export import export_findings  # A start needs no reports.

        export_findings(self.window, self.auditor.outcome, self.files, self.studio.picture().shown_art)

    def choose_theme(self, name: str) -> None:
        self.window.preferences.set(theme=name)
        for bench in open_benches:
            bench.theme_choice = name
            bench.refresh_theme()

    def refresh_theme(self) -> None:
        apply_theme(theme := theme_named(self.theme_choice))
        self.studio.set_theme(theme)

    def back_out(self) -> None:
        studio, area = self.studio, self.canvas_area
        if self.playback.mode in ("playing", "replaying"):
            self.playback.pause()
        elif (studio.step is not None or studio.view.animated) and not studio.editor.tool.busy:
            studio.choose_step(None)
        elif studio.view.stage and not self.files.lesson and not studio.editor.tool.busy:
            studio.choose_stage(None)
        elif area.canvas.hasFocus() or area.second_canvas.hasFocus() or studio.editor.tool.busy:
            studio.editor.escape()
        area.notice.hide()
        area.canvas.setFocus()

    def _halt_game(self) -> None:
        self.auditor.halt()
        self.checker.halt()
        self.playback.halt()

    def _leave_game(self) -> None:
        """What the game showed must not pass for the model's."""
        self._halt_game()
        self.auditor.forget()
        if not self.playback.timeline_run.log:
            self.playback.clear()

    def _walk_game(self, asked_for: bool) -> None:
        outcome = self.auditor.outcome
        if outcome and outcome.audit.ran_by.by != "game":
            self.auditor.forget()
        if asked_for or not self.panes.open_drawer:
            self.panes.show_drawer("Findings")
        if asked_for:  # The drawer has taken room from the level.
            self.studio.frame(opening_view(self.studio.scene, self.studio.document.world.geometry))
        self.auditor.start(walking=True, asked_for=asked_for)

    def _show_title(self) -> None:
        # Qt puts the modified mark where [*] stands, and reads a doubled one as plain text.
        self.window.setWindowTitle(f"{self.files.name.replace('[*]', '[*][*]')}[*] – Probe Studio")
        self.window.setWindowModified(self.studio.document.modified)

    def _close(self, event: QCloseEvent) -> None:
        if self not in open_benches:  # Qt may ask again before it has deleted the window.
            return
        if not self.files.confirm_discard():
            event.ignore()
            return
        remember(self.studio, self.window.preferences)
        self.panes.remember(self.window.preferences)
        self.files.remember_scene()
        self.files.watcher.stop()
        self.autosave.stop()
        self.time_bar.stop()
        for job in (self.auditor, self.playback, self.user_probes, self.checker, self.game_watcher):
            job.close()
        self.game_session.close()
        self.user_controllers.close()
        self.log_follower.close()
        self.log_fixer.close()
        self.art_reader.close()
        open_benches.remove(self)
