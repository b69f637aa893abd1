"""The source of the chosen probe, with this pose's values, in step with the stages."""

import time
from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent

from probe_studio.audit.inspection import Inspection
from probe_studio.common.files import one_line
from probe_studio.plugins.code.listing import Listing, Place, Row
from probe_studio.plugins.code.watching import Watched, watch_builtin
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.model import DEFAULT_PROBE
from probe_studio.tracing.deciding import deciding_ideas
from probe_studio.tracing.stages import Stage, stages_of
from probe_studio.tracing.steps import StepGroup, flatten
from probe_studio.ui.controls.widgets import (
    IconButton,
    OneLineLabel,
    Panel,
    button,
    column,
    label,
    paragraph,
    row,
)
from probe_studio.ui.painting.trace import colours_of
from probe_studio.ui.panels.code.lines import Line, LineList
from probe_studio.ui.state.studio import Studio

_ROOM_TO_SAVE = 480  # Pixels. In a narrower panel, the File menu alone offers it.
_BETWEEN_REFRESHES = 50  # Milliseconds.
_MOST_OF_A_DRAG = 0.1  # The share of its time that watching may take.
_ELSEWHERE = "The probe is not defined by a `def` in this file, so its lines cannot be followed."
_NO_PROBE = "No probe ran in this frame, so there is no code to show. The stages say what moved the body."
_CUT_SHORT = "The probe ran too many lines to follow. The values are those of its first part."
_DIFFERS = "Run again to follow its lines, the probe gave another answer. These values are of that run."


class CodePanel(Panel):
    def __init__(self, studio: Studio, close: Callable[[], None], save_method: Callable[[], None]) -> None:
        super().__init__(studio)
        self._watched: tuple[ProbeRun, Watched] | None = None
        self._rows: list[Row] = []
        self._opened: dict[Place, bool] = {}
        self._shows_file = False
        self._own_stages: list[Stage] = []  # Those of the probe's run alone.
        self._first_step = 0  # Where the run's steps start among those of a frame.
        self._lit: object = None
        self._marked: list[Place] | None = None
        self._is_placed = self._is_being_used = False
        self._later, self._watch_seconds = QTimer(self, singleShot=True), 0.0
        self._later.timeout.connect(super().refresh_if_seen)
        self.file_name, self.remark = OneLineLabel(), paragraph(style="dim")
        self.file_name.setObjectName("dim")
        self.remark.setContentsMargins(12, 0, 12, 6)
        self.whole_file = button("Whole file", self._switch_file)
        self.save = button(
            "Save as C# or GDScript…", save_method, "The same method, as one file for your game"
        )
        for each in (self.whole_file, self.save):
            each.setFlat(True)
        self.list = lines = LineList(studio.theme)
        lines.installEventFilter(self)
        lines.viewport().installEventFilter(self)
        lines.currentRowChanged.connect(lambda at: lines.scrollToItem(lines.item(at)) if at >= 0 else None)
        shut = IconButton(studio, "close", "Close the code", close)
        head = row(
            label("Code", "heading"), self.file_name, self.save, self.whole_file, shut, margins=(12, 2)
        )
        head.setStretchFactor(self.file_name, 1)
        self.setLayout(column(head, self.remark, lines))
        studio.view_changed.connect(self._follow_pointing)

    def refresh_if_seen(self) -> None:
        """In a drag it waits for a frame that the other panels leave free, and longer for a slow probe."""
        if not self.studio.interactive:
            self._later.stop()
            super().refresh_if_seen()
        elif self.isVisible() and not self._later.isActive():
            self._later.start(max(_BETWEEN_REFRESHES, round(self._watch_seconds * 1000 / _MOST_OF_A_DRAG)))

    def refresh(self) -> None:
        inspection = self.studio.inspection(self.studio.probe)
        run, first = inspection.run, _first_step_of_run(inspection)
        self.save.setVisible(
            run.probe.name == DEFAULT_PROBE and self.width() >= _ROOM_TO_SAVE and not inspection.in_play
        )
        if first is None:
            self._watched, self._rows = None, []
            self._show_head("", _NO_PROBE)
        elif self._watched is None or self._watched[0] is not run:
            began, before = time.monotonic(), self._watched and self._watched[1]
            watched = self._watch(run)
            self._watch_seconds = time.monotonic() - began
            if before and before.text != watched.text:
                self._opened = {}
                self._place_anew()
            self._watched, self._first_step, self._own_stages = (run, watched), first, stages_of(run.steps)
            which = "  ·  the frame's last probe" * inspection.in_play
            self._show_head(watched.path.name + which, _remark(run, watched))
            self._list_rows()
        self._mark()

    def _watch(self, run: ProbeRun) -> Watched:
        world, units, own = self.studio.document.world, self.studio.scene.units, self.studio.user_probe
        return (
            own.watch(run, world, units) if own and run.probe.is_users else watch_builtin(run, world, units)
        )

    def _show_head(self, name: str, remark: str) -> None:
        self.file_name.setText(one_line(name))
        self.remark.setText(one_line(remark))
        self.remark.setVisible(bool(remark))
        self.whole_file.setText("Only the probe" if self._shows_file else "Whole file")
        self.whole_file.setVisible(bool(self._watched and self._watched[1].root))

    def _list_rows(self) -> None:
        assert self._watched
        run, watched = self._watched
        listing = Listing(watched, run.steps, self._opened)
        self._rows = listing.of_the_file() if self._shows_file else listing.of_the_probe()

    def _follow_pointing(self) -> None:
        if self.isVisible() and self._lit != self.studio.view.lit_stage:
            self._mark()

    def _mark(self) -> None:
        self._lit, lit = self.studio.view.lit_stage, self._lit_steps()
        colours = {at: _colour(stage, at) for stage in self._own_stages for at in stage.indices}
        lines = []
        for each in self._rows:
            among = [at for at in (each.steps if self.studio.step is not None else each.serves) if at in lit]
            step = (among or each.serves or [-1])[-1]
            lines.append(Line(each, colours.get(step, ""), bool(among)))
        self.list.show_lines(lines, self.studio.theme)
        wanted = [at for at, line in enumerate(lines) if line.row.error]
        wanted = wanted or [at for at, line in enumerate(lines) if line.marked]
        before, self._marked = self._marked, [lines[at].row.place for at in wanted]
        # The lines hold still under the mouse, and stay where the user has scrolled until others are lit.
        if before != self._marked and not self._is_being_used:
            self._scroll(wanted)

    def _scroll(self, wanted: list[int]) -> None:
        """Short of room, the lines before the probe's first step are the first to go."""
        own = [at for at, each in enumerate(self._rows) if each.serves]
        if own and not self._is_placed:
            self.list.reveal(own[0], own[-1] if self._shows_file else len(self._rows) - 1)
        self._is_placed = True
        if wanted:
            self.list.reveal(wanted[0], wanted[-1])

    def _place_anew(self) -> None:
        self._marked, self._is_placed = None, False

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._follow_size)

    def _follow_size(self) -> None:
        self._place_anew()
        self.refresh_if_seen()

    def _lit_steps(self) -> set[int]:
        """The chosen step, or those of the lit stage, or else those of the stages that decide the pose."""
        picture = self.studio.picture()
        stage, inspection = picture.lit_stage, picture.inspection
        assert inspection
        if picture.step is not None:
            return {picture.step - self._first_step}
        if stage and not inspection.in_play:
            return set(stage.indices)
        if stage and self._first_step not in stage.indices:
            return set()
        ground = inspection.run.ground
        deciding = inspection.deciding or deciding_ideas(
            self._own_stages, ground.distance if ground.grounded else None
        )
        return {at for each in self._own_stages if each.idea in deciding for at in each.indices}

    def _stage_at(self, at: int) -> str | None:
        """In play, the probe's whole run is one stage of the frame."""
        if not 0 <= at < len(self._rows) or not (serves := self._rows[at].serves):
            return None
        stages = self.studio.inspection(self.studio.probe).stages
        return next((each.key for each in stages if self._first_step + serves[-1] in each.indices), None)

    def _choose(self, at: int) -> None:
        """A line lights its stage. If that says too little, as in play or in a call, it lights its step."""
        studio, chosen = self.studio, self._rows[at]
        if chosen.steps and (chosen.depth or studio.inspection(studio.probe).in_play):
            step = self._first_step + chosen.steps[-1]
            studio.point_at_stage(None)
            studio.choose_step(None if step == studio.step else step)
        elif stage := self._stage_at(at):
            studio.choose_stage(None if stage == studio.view.stage else stage)

    def _open(self, at: int, opening: bool) -> None:
        if self._rows[at].is_open is not None:
            self._opened[self._rows[at].place] = opening
            self._list_rows()
            self._mark()
            depth = self._rows[at].depth
            after = (below for below in range(at + 1, len(self._rows)) if self._rows[below].depth <= depth)
            self.list.reveal(at, next(after, len(self._rows)) - 1)

    def _switch_file(self) -> None:
        self._shows_file, self._watched = not self._shows_file, None
        self._place_anew()
        self.refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent | QKeyEvent) and event.type() != QEvent.Type.Leave:
            return False
        self._is_being_used = True
        try:
            return self._handle(watched, event)
        finally:
            self._is_being_used = False

    def _handle(self, watched: QObject, event: QEvent) -> bool:
        kind, lines = event.type(), self.list
        if kind == QEvent.Type.Leave:
            self.studio.point_at_stage(None)
        elif isinstance(event, QMouseEvent) and watched is not lines:
            at = lines.indexAt(event.position().toPoint()).row()
            on_arrow = at >= 0 and lines.is_on_arrow(at, event.position().x())
            if kind == QEvent.Type.MouseMove:
                self.studio.point_at_stage(self._stage_at(at))
                lines.viewport().setCursor(
                    Qt.CursorShape.PointingHandCursor if on_arrow else Qt.CursorShape.ArrowCursor
                )
            elif (
                at >= 0
                and kind != QEvent.Type.MouseButtonRelease
                and event.button() == Qt.MouseButton.LeftButton
            ):
                if on_arrow or kind == QEvent.Type.MouseButtonDblClick:
                    self._open(at, not self._rows[at].is_open)
                if not on_arrow:
                    self._choose(at)
        elif isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyPress and lines.currentRow() >= 0:
            if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
                self._choose(lines.currentRow())
                return True
            if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
                self._open(lines.currentRow(), event.key() == Qt.Key.Key_Right)
                return True
        return False


def _first_step_of_run(inspection: Inspection) -> int | None:
    """None in a frame whose controller ran no probe."""
    if not inspection.in_play:
        return 0
    starts = [
        at + 1
        for at, (step, _) in enumerate(flatten(inspection.steps))
        if isinstance(step, StepGroup) and step.role == "probe"
    ]
    return starts[-1] if starts else None


def _remark(run: ProbeRun, watched: Watched) -> str:
    if watched.root is None:
        return "" if watched.error_line else watched.error or _ELSEWHERE
    return _DIFFERS if not watched.matches(run) else "" if watched.is_whole else _CUT_SHORT


def _colour(stage: Stage, at: int) -> str:
    """nearHit and farHit share a stage, but each has its own colour."""
    colours: Sequence[str] = colours_of(stage.idea)
    role = stage.steps[stage.indices.index(at)].role
    return role if role in colours else colours[0]
