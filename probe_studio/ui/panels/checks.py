"""The scene's checks, passing or failing live, and the fields of the chosen one."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QScrollArea,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
)

from probe_studio.audit.checks import bases_of, needed_file, needs_game, title_of
from probe_studio.audit.checks.pinning import pinned, with_checks_added
from probe_studio.common.files import one_line
from probe_studio.editing.check_edits import with_check
from probe_studio.scene.model import Check
from probe_studio.scene.user_files import is_same_file
from probe_studio.ui.controls.page import Page
from probe_studio.ui.controls.tables import fill, table
from probe_studio.ui.controls.widgets import (
    OneLineLabel,
    Panel,
    button,
    column,
    holding,
    menu_text,
    paragraph,
    row,
    tooltip,
)
from probe_studio.ui.jobs.checker import Checker, Status
from probe_studio.ui.panels.check_form import CheckForm, failure_text
from probe_studio.ui.state.studio import Studio

_COLUMNS = {"Result": 11, "Probe": 11, "Check": 10}
_CELL_PADDING = QSize(16, 4)
_LIST_SHARE, _FORM_SHARE = 6, 9
# The text and the colour of each outcome.
_MARKS = {
    "passed": ("✓ pass", "good"),
    "failed": ("✗ FAIL", "fault"),
    "running": ("… running", "dim"),
    "waiting": ("○ waiting", "text"),
}
_WHO = {
    frozenset({True}): " in your game",
    frozenset({False}): " in our model, not the game",
    frozenset({True, False}): ", some in your game and some in our model",
}
_LONGEST_NAME = 30  # Characters of a file's name on a button.
_KEPT_SIZES = 4096  # Any change to the list has every cell measured again.
_MOST_NOTES = 2  # The tooltip has them all.
_OVERRIDE = "Run all with the chosen probe"


class _WrappedCells(QStyledItemDelegate):
    """A tree wraps its cells' text, but by itself never makes a row taller for it."""

    def __init__(self, view: QTreeWidget) -> None:
        super().__init__(view)
        self._header = view.header()
        self._size_of = lru_cache(_KEPT_SIZES)(partial(_cell_size, view))
        view.setWordWrap(True)
        view.setUniformRowHeights(False)
        self._header.sectionResized.connect(view.doItemsLayout)

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return self._size_of(index.data() or "", self._header.sectionSize(index.column()))


def _cell_size(view: QTreeWidget, text: str, width: int) -> QSize:
    room = QRect(0, 0, width - _CELL_PADDING.width(), 0)
    return view.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text).size() + _CELL_PADDING


class CheckActions(NamedTuple):
    """What the rest of the window does for the checks."""

    watch: Callable[[Check], None]
    load_probe: Callable[[str], None]
    load_controller: Callable[[str], None]
    save_for_ci: Callable[[], None]


class ChecksPanel(Panel):
    def __init__(self, studio: Studio, checker: Checker, actions: CheckActions) -> None:
        super().__init__(studio)
        self.checker, self._actions = checker, actions
        self.checker.progressed.connect(self._show_results)
        # The form may lag behind a drag, but a pass must go with the very change that outdates it.
        studio.changed.connect(self._follow_if_seen)
        self._listed: object = None
        self._marked: list[str] = []  # The outcome that each row shows.
        self._marked_in = studio.theme
        self._index = 0  # Of the chosen check.
        self.table = table("Checks", _COLUMNS)
        self.table.setItemDelegate(_WrappedCells(self.table))
        self.table.itemSelectionChanged.connect(self._choose)
        self.table.itemClicked.connect(self._choose)
        self.summary = OneLineLabel()
        self._overriding = QCheckBox(_OVERRIDE)
        self._overriding.setToolTip("Even those that name a probe of their own")
        self._overriding.toggled.connect(self.refresh)
        self._watch = button("Watch", lambda: actions.watch(studio.scene.checks[self._index]))
        self._load = button("", self._ask_for_file, "Choose the file, and run it")
        self._remove = button("Remove", self._remove_chosen)
        self._details = button("Details", self.refresh, "See and change what the chosen check expects")
        self._details.setAccessibleName("Details of the check")
        self._details.setFlat(True)
        self._details.setCheckable(True)
        self._save = button(
            "Save for CI",
            actions.save_for_ci,
            "Save the scene, and copy the command that runs its checks",
        )
        self._save.setObjectName("primary")
        pin = button("Pin this pose", self.pin, "Expect what the geometry says where the body is now")
        self.failures = paragraph(style="fault")
        self.failures.setContentsMargins(10, 1, 10, 2)
        self.differences = paragraph()
        self.differences.setContentsMargins(10, 1, 10, 2)
        self._pose_form = Page(lambda: CheckForm(studio, lambda: self._index, for_runs=False))
        self._run_form = Page(lambda: CheckForm(studio, lambda: self._index, for_runs=True))
        for page in (self._pose_form, self._run_form):
            page.hide()
        self._form = QScrollArea(widgetResizable=True)
        self._form.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._form.setWidget(holding(column(self._pose_form, self._run_form)))
        controls, body = (
            row(pin, self._remove, self._watch, self._load, self._details, margins=(10, 3)),
            row(),
        )
        controls.addWidget(self.summary, 1)
        controls.addWidget(self._overriding)
        controls.addWidget(self._save)
        body.addWidget(self.table, _LIST_SHARE)
        body.addWidget(self._form, _FORM_SHARE)
        self.setLayout(column(controls, body, self.failures, self.differences))

    def pin(self) -> None:
        studio = self.studio
        studio.editor.finish_gesture()
        run = studio.inspection(studio.probe).probe_inspection.run
        self.add([pinned(studio.document.world, run, strict_ledges=studio.scene.strict_ledges)])

    def add(self, checks: list[Check]) -> None:
        """They are one undo step."""
        studio = self.studio
        studio.editor.finish_gesture()
        self._index = count = len(studio.scene.checks)
        title = f"Pin check{'s' * (len(checks) > 1)}"
        studio.editor.try_edit(title, lambda scene, _: with_checks_added(scene, checks))
        if len(studio.scene.checks) == count:
            studio.show_message("That is pinned already.")

    def refresh(self) -> None:
        scene, self.checker.overriding = self.studio.scene, self._overriding.isChecked()
        self.checker.follow()
        self._show_results()
        if item := self.table.topLevelItem(self._index):
            with QSignalBlocker(self.table):
                self.table.setCurrentItem(item)
            is_run = bool(scene.checks[self._index].inputs)
            self._watch.setVisible(is_run)
            self._run_form.setVisible(is_run)
            self._pose_form.setVisible(not is_run)
            (self._run_form if is_run else self._pose_form).content.refresh()
        else:
            self._watch.hide()
        for widget in (self._remove, self._save, self._details):
            widget.setVisible(bool(scene.checks))
        self._details.setText("Hide details" if self._details.isChecked() else "Details")
        self._form.setVisible(bool(scene.checks) and self._details.isChecked())

    def hideEvent(self, event: QHideEvent) -> None:
        self.checker.pause()

    def _follow_if_seen(self) -> None:
        if self.isVisible():
            self.checker.follow()

    def _show_results(self) -> None:
        statuses, chosen = self.checker.statuses, self.studio.probe
        self._index = max(min(self._index, len(statuses) - 1), 0)
        self._list(statuses)
        self._mark(outcomes := list(map(_outcome, statuses)))
        counts = Counter(outcomes)
        told = [f"{counts[each]} {each}" for each in _MARKS if counts[each] or each in ("passed", "failed")]
        none_yet = "A check keeps a pose or a run as a test, saved in the scene."
        who = _WHO[frozenset(needs_game(each.check) for each in statuses)] if statuses else ""
        self.summary.setText(", ".join(told) + who * bool(self.studio.scene.source) if statuses else none_yet)
        bases = bases_of(each.result for each in statuses if each.result)
        self.summary.setToolTip(tooltip("\n".join([self.summary.text(), *bases])))
        self._overriding.setVisible(
            self.checker.overriding
            or any(check.probe and not (chosen.is_users and probe is chosen) for check, probe, *_ in statuses)
        )
        if waiting := self._waiting():
            self._load.setText(menu_text(f"Load {one_line(_awaited(waiting))[-_LONGEST_NAME:]}…"))
        self._load.setVisible(waiting is not None)
        self.failures.setText(self._remark(statuses[self._index]) if statuses else "")
        self.failures.setVisible(bool(self.failures.text()))
        notes = self.checker.differences if statuses else ()
        more = f" And {len(notes) - _MOST_NOTES} more." * (len(notes) > _MOST_NOTES)
        self.differences.setText("\n".join(notes[:_MOST_NOTES]) + more)
        self.differences.setToolTip(tooltip("\n".join(notes)))
        self.differences.setVisible(bool(notes))

    def _waiting(self) -> Status | None:
        """The chosen check if it waits for a file or, failing that, any that does."""
        statuses = self.checker.statuses
        in_order = (*statuses[self._index : self._index + 1], *statuses)
        waiting = (each for each in in_order if _outcome(each) == "waiting")
        return next((each for each in waiting if not needs_game(each.check)), None)

    def _ask_for_file(self) -> None:
        if status := self._waiting():
            load = self._actions.load_controller if status.awaits_controller else self._actions.load_probe
            load(_awaited(status))

    def _remark(self, status: Status) -> str:
        check, probe, result, *_ = status
        if status.awaits_controller and needs_game(check) and not result:
            return "This check is played in your game, which waits for “Run my game”."
        if status.awaits_controller and not result:
            return f"Pinned with your controller {one_line(check.controller)}, which is not loaded."
        file, chosen = one_line(needed_file(check)), self.studio.probe
        instead = f"To try {chosen.label} on it instead, tick “{_OVERRIDE}”."
        if not result:
            return "" if probe else f"Pinned with your probe {file}, which is not loaded. {instead}"
        wrong = [each for each in result.comparisons if each.passed is False]
        units = self.studio.scene.units
        told = result.problem or ";  ".join(failure_text(result, each, units) for each in wrong)
        return (
            f"With {file}: {told.rstrip('.')}. {instead}" if told and file and probe is not chosen else told
        )

    def _list(self, statuses: list[Status]) -> None:
        """Rewriting hundreds of rows is slow, so it is done only when more than their results has changed."""
        units = self.studio.scene.units
        listed = (
            [(each.check, each.probe, each.controller, each.awaits_controller) for each in statuses],
            units,
        )
        if listed != self._listed:
            self._listed, self._marked = listed, [""] * len(statuses)
            with QSignalBlocker(self.table):
                fill(self.table, [["", _probe_text(each), title_of(each.check, units)] for each in statuses])

    def _mark(self, outcomes: list[str]) -> None:
        if self._marked_in != self.studio.theme:
            self._marked_in, self._marked = self.studio.theme, [""] * len(outcomes)
        marks = {name: (text, self.studio.theme.colour(role)) for name, (text, role) in _MARKS.items()}
        # A mark never changes a row's height, and the view would measure each row that it heard of.
        with QSignalBlocker(self.table), QSignalBlocker(self.table.model()):
            for place, (old, new) in enumerate(zip(self._marked, outcomes, strict=True)):
                if old != new and (item := self.table.topLevelItem(place)):
                    item.setText(0, marks[new][0])
                    item.setForeground(0, marks[new][1])
        if outcomes != self._marked:
            self._marked = outcomes
            self.table.viewport().update()

    def _choose(self) -> None:
        for item in self.table.selectedItems():
            index = self.table.indexOfTopLevelItem(item)
            self._go_to(index, self.studio.scene.checks[index])

    def _go_to(self, index: int, check: Check) -> None:
        self._index = index
        self.studio.pose(check.at, merge=True, time=check.time)
        self.studio.keep_capsule_in_view()

    def _remove_chosen(self) -> None:
        self.studio.editor.try_edit("Remove check", lambda scene, _: with_check(scene, self._index, None))


def _outcome(status: Status) -> str:
    if status.result:
        return "passed" if status.result.passed else "failed"
    return "running" if status.probe else "waiting"


def _awaited(status: Status) -> str:
    return status.check.controller if status.awaits_controller else status.check.probe


def _probe_text(status: Status) -> str:
    check, probe, *_ = status
    if needs_game(check):
        return "Your game"
    if status.awaits_controller:
        return check.controller
    if status.controller and probe:
        return f"{status.controller.title}, {probe.label}"
    if probe and needed_file(check) and not is_same_file(probe.name, check.probe):
        return f"{probe.label}, not {check.probe}"
    return probe.label if probe else check.probe
