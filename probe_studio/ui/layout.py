"""How the window is divided: the collider list, the stage over its drawer, and the side panel."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from probe_studio.audit.checks.pinning import pinned_run, pinned_with
from probe_studio.audit.findings import Finding
from probe_studio.controllers.step import Setup
from probe_studio.runs.scripts import script_of_check
from probe_studio.scene.model import Check
from probe_studio.ui import panels
from probe_studio.ui.canvas.area import CanvasArea
from probe_studio.ui.controls.page import Page
from probe_studio.ui.controls.tabs import Tabs
from probe_studio.ui.controls.widgets import IconButton, column, holding
from probe_studio.ui.dialogs import asking
from probe_studio.ui.jobs.auditor import Auditor
from probe_studio.ui.jobs.checker import Checker
from probe_studio.ui.jobs.log_fixer import LogFixer
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.panels.code.pane import CodePane
from probe_studio.ui.panels.form_tabs import FormTabs
from probe_studio.ui.panels.stages import StagesPanel
from probe_studio.ui.panels.verdict import VerdictPanel
from probe_studio.ui.preferences import Preferences
from probe_studio.ui.state.studio import Studio

_LIST_WIDTH, _SIDE_WIDTH = 220, 340
_DRAWER_SHARE = 0.36  # Of the height.
_DRAWER_HEIGHTS = 170, 270  # Pixels. The most holds all of Compare.
_ROOM_FOR_LEGEND = 650  # Pixels. In less height, an open drawer takes the legend's place.
_NARROWEST_SIDE = 288  # Pixels. In less, the Body form is cut off.
_ROOM_FOR_BOTH = 1100  # The canvas and the code want that much between them.
_SMALLEST_DRAWER = 320, 120


class Jobs(NamedTuple):
    """The work that the drawer's panels start and show."""

    auditor: Auditor
    playback: Playback
    checker: Checker
    log_fixer: LogFixer


class Requests(NamedTuple):
    """What the panels ask of the rest of the window."""

    animate: Callable[[], None]
    export_findings: Callable[[], None]
    load_probe: Callable[[str], None]  # The user is to choose the file of this name.
    load_controller: Callable[[str], None]
    save_for_ci: Callable[[], None]
    save_method: Callable[[], None]
    teach: Callable[[str], None]  # The lesson on this stage is to be opened.


class Panes(QSplitter):
    def __init__(self, studio: Studio, canvas_area: CanvasArea, jobs: Jobs, requests: Requests) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._studio, self._canvas_area, self._playback = studio, canvas_area, jobs.playback
        self.verdict = VerdictPanel(studio)
        self.stages = StagesPanel(studio, requests.animate, requests.teach)

        def findings() -> "panels.findings.FindingsPanel":
            actions = panels.findings.FindingActions(
                self._add_checks,
                self._show_replay,
                self._watch,
                lambda: jobs.playback.is_slow,
                requests.export_findings,
            )
            return panels.findings.FindingsPanel(studio, jobs.auditor, actions)

        def checks() -> "panels.checks.ChecksPanel":
            actions = panels.checks.CheckActions(
                self._watch_check, requests.load_probe, requests.load_controller, requests.save_for_ci
            )
            return panels.checks.ChecksPanel(studio, jobs.checker, actions)

        self.colliders = Page(lambda: panels.colliders.CollidersPanel(studio))
        self.compare = Page(lambda: panels.compare.ComparePanel(studio))
        self.findings, self.checks = Page(findings), Page(checks)
        self.timeline = Page(
            lambda: panels.timeline.TimelinePanel(
                studio, jobs.playback, jobs.log_fixer, self.switch_play, self.pin_run
            )
        )
        pages: dict[str, QWidget] = {
            "Compare": self.compare,
            "Findings": self.findings,
            "Checks": self.checks,
            "Timeline": self.timeline,
        }
        content = {
            "Compare": lambda: studio.offers_probes,
            "Findings": lambda: jobs.auditor.outcome or jobs.auditor.running,
            "Checks": lambda: studio.scene.checks,
            "Timeline": lambda: len(jobs.playback.frames),
        }
        self.drawer = Tabs("Drawer", pages, content)
        # Or opening it would push a small window off the screen.
        self.drawer.setMinimumSize(*_SMALLEST_DRAWER)
        self.drawer.setCornerWidget(
            IconButton(studio, "close", "Close the drawer", lambda: self.show_drawer(""))
        )
        self.drawer.currentChanged.connect(lambda: studio.refresh())
        self.tabs = FormTabs(studio)
        self.code_pane = CodePane(studio, canvas_area, self._make_room_for_code, requests.save_method)
        stage = column(canvas_area.banner)  # A lesson's buttons need the width of the code too.
        stage.addWidget(self.code_pane, 1)
        self.add_above_canvas: Callable[[QWidget], None] = partial(stage.insertWidget, 1)
        self._middle = _stacked(holding(stage), self.drawer)
        self._side = _stacked(holding(column(self.verdict, self.stages)), self.tabs)
        self._side.setMinimumWidth(_NARROWEST_SIDE)
        for place, pane in enumerate((self.colliders, self._middle, self._side)):
            self.addWidget(pane)
            self.setStretchFactor(place, int(pane is self._middle))
        self._lent = 0  # Pixels of the side panel that the code has.
        self.reset()
        for splitter in (self, self._middle):
            splitter.splitterMoved.connect(lambda: studio.hold_zoom())
        self._middle.splitterMoved.connect(lambda: setattr(self, "_drawer_is_sized", True))
        studio.changed_throttled.connect(self._hide_what_is_empty)

    @property
    def open_drawer(self) -> str:
        return "" if self.drawer.isHidden() else self.drawer.chosen

    def show_drawer(self, name: str) -> None:
        names = self.drawer.titles
        if name in names:
            with QSignalBlocker(self.drawer):  # One refresh, at the end, will do.
                self.drawer.choose(name)
        self._studio.hold_zoom()
        if name not in names and self.drawer.isAncestorOf(self.window().focusWidget()):
            self._canvas_area.canvas.setFocus()
        self.drawer.setVisible(name in names)
        self._fit_drawer()
        self._studio.refresh()

    def _fit_drawer(self) -> None:
        """The drawer follows the window's height, until the user gives it one."""
        self._canvas_area.legend.setVisible(self.drawer.isHidden() or self.height() >= _ROOM_FOR_LEGEND)
        if not (self._drawer_is_sized or self.drawer.isHidden()):
            least, most = _DRAWER_HEIGHTS
            height = min(max(round(self.height() * _DRAWER_SHARE), least), most)
            self._middle.setSizes([max(self.height() - height, 1), height])

    def switch_drawer(self, name: str) -> None:
        self.show_drawer("" if name == self.open_drawer else name)

    def audit(self) -> None:
        self._studio.show_message("")  # An import's offer of an audit has been taken up.
        self.show_drawer("Findings")
        self.findings.content.start()
        self.findings.content.setFocus()

    def pin(self) -> None:
        self.checks.content.pin()
        self.show_drawer("Checks")

    def switch_play(self) -> None:
        if self._playback.mode == "playing":
            self._playback.pause()
            return
        question = "Play from this frame of the log? The log leaves the timeline, and its path stays in grey."
        if self._playback.timeline_run.log and asking.ask(self, question, "Play") != "Play":
            return
        self.show_drawer("Timeline")
        self._canvas_area.canvas.setFocus()
        self._playback.play()

    def pin_run(self) -> None:
        playback = self._playback
        playback.pause()
        if playback.scripted_run and playback.stale:
            self._studio.show_message("The scene has changed since this run. Rerun it, and then pin it.")
        elif playback.scripted_run:
            check = pinned_run(
                playback.scripted_run,
                playback.timeline_run.events,
                f"run of {len(playback.frames)} frames",
            )
            self._add_checks([pinned_with(check, self._studio.probe, self._studio.controller)])

    def _add_checks(self, checks: list[Check]) -> None:
        self._playback.pause()
        self.checks.content.add(checks)
        self.show_drawer("Checks")

    def _show_replay(self, finding: Finding, before: Setup | None = None) -> None:
        """The run stops at the frame that decided its event. With `before`, that setup's path is in grey."""
        assert finding.replay
        self._playback.run(finding.replay, before)
        self._playback.cursor, self._playback.loop = finding.deciding_frame, None

    def _watch(self, finding: Finding) -> None:
        """A pause goes back to the frame that decided the event, which is what the verdict explains."""
        assert finding.replay
        if self._playback.is_slow:
            self._show_replay(finding)
        else:
            self._playback.watch_slowly(finding.replay, finding.deciding_frame)

    def _watch_check(self, check: Check) -> None:
        self.show_drawer("Timeline")
        script, studio = script_of_check(check), self._studio
        # The check goes by the game, so with a fix pending, the game's path is drawn in grey.
        self._playback.watch(script, studio.setup_without_fixes() if studio.scene.pending else None)

    def switch_colliders(self) -> None:
        opening = self.colliders.isHidden()
        self._studio.hold_zoom()
        self.colliders.setVisible(opening)
        (self.colliders.content.search if opening else self._canvas_area.canvas).setFocus()

    def _make_room_for_code(self, opening: bool) -> None:
        """In a small window the side panel lends some of its width, until the code is closed."""
        listed, middle, side = self.sizes()
        middle, side = middle - self._lent, side + self._lent
        self._lent = max(min(_ROOM_FOR_BOTH - middle, side - _NARROWEST_SIDE), 0) if opening else 0
        self.setSizes([listed, middle + self._lent, side - self._lent])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.code_pane.follow_window(self.width())
        self._fit_drawer()

    def reset(self) -> None:
        self.colliders.hide()
        self.drawer.hide()
        self.setSizes([_LIST_WIDTH, max(self.width() - _LIST_WIDTH - _SIDE_WIDTH, 1), _SIDE_WIDTH])
        self._drawer_is_sized = False
        self._fit_drawer()
        self._lent = 0
        self.code_pane.reset()
        self.tabs.set_open(False)

    def remember(self, preferences: Preferences) -> None:
        preferences.set(drawer_is_sized=self._drawer_is_sized, code=self.code_pane.choice)
        if self._lent:  # The widths that are kept are the user's own.
            self._make_room_for_code(False)
        splitters = [each.saveState().toHex().toStdString() for each in (self, self._middle)]
        preferences.set(splitters=splitters, drawer=self.open_drawer, colliders=not self.colliders.isHidden())

    def restore(self, preferences: Preferences) -> None:
        for splitter, state in zip((self, self._middle), preferences.texts("splitters"), strict=False):
            splitter.restoreState(QByteArray.fromHex(state.encode()))
        self.colliders.setVisible(preferences.get("colliders", False))
        self._drawer_is_sized = preferences.get("drawer_is_sized", False)
        self.show_drawer(preferences.get("drawer", ""))
        self.code_pane.choose(preferences.get("code", ""))

    def _hide_what_is_empty(self) -> None:
        self._side.setHidden(self._studio.game.awaits_level)
        self.drawer.hide_empty()


def _stacked(upper: QWidget, lower: QWidget) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
    splitter.addWidget(upper)
    splitter.addWidget(lower)
    splitter.setStretchFactor(0, 1)
    return splitter
