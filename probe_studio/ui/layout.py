"""How the window is divided: the collider list, the stage over its drawer, and the side panel."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QScrollArea, QSplitter, QWidget

from probe_studio.audit.checks.pinning import pinned_run, pinned_with
from probe_studio.audit.findings import Finding
from probe_studio.controllers.step import Setup
from probe_studio.editing.lessons import Lesson, scripted_run
from probe_studio.editing.picking import points_in
from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.runs.recording import simulate
from probe_studio.runs.scripts import script_of_check
from probe_studio.runs.timeline import TimelineRun
from probe_studio.scene.model import Check
from probe_studio.ui import panels
from probe_studio.ui.canvas.area import CanvasArea
from probe_studio.ui.controls.page import Page
from probe_studio.ui.controls.tabs import Tabs
from probe_studio.ui.controls.widgets import IconButton, column, holding, scrolling
from probe_studio.ui.dialogs import asking
from probe_studio.ui.jobs.auditor import Auditor
from probe_studio.ui.jobs.checker import Checker
from probe_studio.ui.jobs.log_fixer import LogFixer
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.painting.camera import around, opening_view
from probe_studio.ui.panels.code.pane import CodePane
from probe_studio.ui.panels.stages import StagesPanel
from probe_studio.ui.panels.verdict import VerdictPanel
from probe_studio.ui.preferences import Preferences
from probe_studio.ui.state.studio import Studio

_LIST_WIDTH, _SIDE_WIDTH, _TABS_HEIGHT = 220, 340, 196
_DRAWER_SHARE, _DRAWER_HEIGHTS = (
    0.36,
    (170, 270),
)  # Of the height, and in pixels. The most holds all of Compare.
_ROOM_FOR_LEGEND = 650  # Pixels. In less height, an open drawer takes the legend's place.
_NARROWEST_SIDE, _ROOM_FOR_BOTH = 270, 1100  # The canvas and the code want that much between them.
_HEIGHTS_AROUND = 2.0  # Of the body.
_FORM_MAX_SHARE = 0.6  # Of the side panel's height.
_SMALLEST_DRAWER = 320, 120
_NO_LIMIT = 2**24 - 1  # Qt's largest size.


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
        self._studio, self._canvas_area, self._selection = studio, canvas_area, studio.document.selection
        self._auditor, self._playback = jobs.auditor, jobs.playback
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
        forms: dict[str, Callable[[], QWidget]] = {
            "Body": lambda: panels.parameter_form.BodyForm(studio, self.edit_ground_check),
            "Probe": lambda: panels.parameter_form.ProbeForm(studio),
            "Scene": lambda: panels.scene_settings.ScenePanel(studio),
            "Selection": lambda: panels.properties.PropertiesPanel(studio),
        }
        self.forms = {name: _form_page(form, name) for name, form in forms.items()}
        self.tabs = Tabs(
            "Properties",
            self.forms,
            {"Probe": lambda: studio.offers_probes, "Selection": lambda: studio.document.selection.colliders},
        )
        self.forms_are_open: bool = True
        self._opened_by_selection, self._lent = False, 0
        self.tabs.tabBarClicked.connect(
            lambda place: self.open_forms(place != self.tabs.currentIndex() or not self.forms_are_open)
        )
        self.tabs.currentChanged.connect(lambda: QTimer.singleShot(0, self, self._fit_form))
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
        self._lesson_opened_timeline, self._character = False, (studio.controller, studio.probe)
        self.reset()
        for splitter in (self, self._middle):
            splitter.splitterMoved.connect(lambda: studio.hold_zoom())
        self._middle.splitterMoved.connect(lambda: setattr(self, "_drawer_is_sized", True))
        studio.changed.connect(self._follow_selection)
        studio.changed.connect(self._follow_character)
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

    def open_forms(self, opening: bool = True) -> None:
        """Closed, they are only their tabs, which leaves the room to the stages."""
        self._opened_by_selection = False
        if opening != self.forms_are_open:
            self.forms_are_open, bar = opening, self.tabs.tabBar()
            self.tabs.setMaximumHeight(_NO_LIMIT if opening else bar.sizeHint().height())
            height = _TABS_HEIGHT if opening else bar.sizeHint().height()
            self.tabs.setMinimumHeight(bar.sizeHint().height())
            self._side.setSizes([max(self._side.height() - height, 1), height])
            if stack := self._form_on_show().parentWidget():
                stack.setVisible(opening)
            bar.setProperty("closed", not opening)
            bar.style().polish(bar)
            bar.update()
            QTimer.singleShot(0, self, self._fit_form)

    def show_form(self, name: str) -> None:
        self.tabs.choose(name)
        self.open_forms()

    def edit_ground_check(self) -> None:
        """The view comes near enough for the check and its handles to be seen."""
        studio = self._studio
        if studio.probe is not GAME_PROBE:
            studio.choose_probe(GAME_PROBE.name)
            studio.show_message("")  # An import may still be saying that another probe stands in.
        self.show_form("Probe")
        soles, around = studio.scene.capsule.position, (_HEIGHTS_AROUND * studio.scene.capsule.height,) * 2
        studio.frame((soles - around, soles + around))

    def _fit_form(self) -> None:
        """A long form takes room from the stages. It is measured later, once it has laid out its rows."""
        if self.forms_are_open and (form := self._form_on_show().content.widget()):
            needed = max(form.heightForWidth(form.width()), form.sizeHint().height())
            if self.tabs.chosen == "Probe" and self._studio.probe is GAME_PROBE:
                needed = self._side.height()  # A pasted line adds rows, and this probe has one stage.
            most = round(self._side.height() * _FORM_MAX_SHARE)
            height = max(min(needed + self.tabs.tabBar().height(), most), _TABS_HEIGHT)
            self._side.setSizes([max(self._side.height() - height, 1), height])

    def _form_on_show(self) -> Page[QScrollArea]:
        return self.forms[self.tabs.chosen]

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

    def begin_run(self, lesson: Lesson | None) -> None:
        """A scene has been opened. A lesson leaves the room to the canvas until it is watched."""
        self._playback.clear()
        self._close_lessons_timeline()
        if lesson and lesson.opens_on_run and (script := scripted_run(self._studio.scene)):
            self._playback.run(script)
            self._playback.cursor = lesson.frame

    def _close_lessons_timeline(self) -> None:
        if self._lesson_opened_timeline and self.open_drawer == "Timeline":
            self.show_drawer("")
        self._lesson_opened_timeline = False

    def turn_lesson(self, lesson: Lesson | None, frame: int | None) -> None:
        """The note of a lesson on a pose speaks of that pose, so any run makes way for it."""
        if lesson and not lesson.opens_on_run:
            self.begin_run(lesson)
        else:
            self._playback.pause()
            self._playback.loop = None
            self._close_lessons_timeline()
            self._playback.cursor = frame  # With none, the rerun ends on its first event.

    def watch_lesson(self) -> None:
        """Loops the part of the lesson's run that is near what the lesson shows."""
        studio, playback = self._studio, self._playback
        if not (script := scripted_run(studio.scene)):
            return
        played = TimelineRun(previous=playback.timeline_run.previous)
        played.set_run(simulate(studio.setup(), script))
        view = around(
            opening_view(studio.scene, studio.document.world.geometry), studio.scene.capsule.height / 2
        )
        near = points_in(played.frames["position"], *view)
        playback.open(played)
        playback.loop = (int(near[0]), int(near[-1])) if len(near) else None
        self._lesson_opened_timeline |= self.open_drawer != "Timeline"
        self.show_drawer("Timeline")
        studio.frame(view)
        playback.replay()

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

    def focus_properties(self) -> None:
        self.show_form("Selection" if self.tabs.has_content("Selection") else "Body")
        field = next(each for each in self.tabs.findChildren(QLineEdit) if each.isVisible())
        field.setFocus(Qt.FocusReason.TabFocusReason)

    def reset(self) -> None:
        self.colliders.hide()
        self.drawer.hide()
        self.setSizes([_LIST_WIDTH, max(self.width() - _LIST_WIDTH - _SIDE_WIDTH, 1), _SIDE_WIDTH])
        self._drawer_is_sized = False
        self._fit_drawer()
        self._lent = 0
        self.code_pane.reset()
        self.open_forms(False)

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
        if not self.tabs.has_content(self.tabs.chosen):
            self.tabs.choose("Body")
        for each in (self.tabs, self.drawer):
            each.hide_empty()

    def _follow_character(self) -> None:
        if (chosen := (self._studio.controller, self._studio.probe)) != self._character:
            self._character = chosen
            QTimer.singleShot(0, self, self._fit_form)

    def _follow_selection(self) -> None:
        selection = self._studio.document.selection
        if selection != self._selection:
            self._selection = selection
            if selection.stop is not None:  # A path's fields have come, or grown.
                QTimer.singleShot(0, self, self._fit_form)
            if selection.colliders:
                unasked = self._opened_by_selection or not self.forms_are_open
                self.show_form("Selection")
                self._opened_by_selection = unasked
            elif self._opened_by_selection:
                self.open_forms(False)


def _form_page(form: Callable[[], QWidget], name: str) -> Page[QScrollArea]:
    return Page(lambda: scrolling(form(), name))


def _stacked(upper: QWidget, lower: QWidget) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
    splitter.addWidget(upper)
    splitter.addWidget(lower)
    splitter.setStretchFactor(0, 1)
    return splitter
