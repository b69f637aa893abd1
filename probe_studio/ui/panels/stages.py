"""The trace as a few stages, each with one result. Expanding a stage shows its steps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from probe_studio.audit.inspection import Inspection
from probe_studio.audit.waking import waking_pose
from probe_studio.common.files import one_line
from probe_studio.tracing.narration import describe_step
from probe_studio.tracing.stages import IDEAS, NEAR_AND_FAR, WALL_IDEAS, Stage
from probe_studio.tracing.summaries import Narrator
from probe_studio.ui.controls.widgets import (
    IconButton,
    Panel,
    button,
    column,
    label,
    row,
    tooltip,
    units_attached,
)
from probe_studio.ui.painting.trace import colours_of
from probe_studio.ui.state.studio import Offer, Studio

Index = QModelIndex | QPersistentModelIndex

_ROW = Qt.ItemDataRole.UserRole
_SWATCH, _MARK, _PADDING, _INDENT = 12, 12, 4, 14  # Pixels.
_WRAPPED = Qt.TextFlag.TextWordWrap
_LONGEST = 1000  # Characters.
_DRAW_A_WALL = "Press W to draw a wall on a floor, leaning at about 85°."
_PURPOSES = {
    "cast": "One ray lands under the centre, and not where the body touches a slope. "
    "So the whole sphere of the feet is cast down.",
    "near-far": "At an edge, the cast's normal belongs to no face. "
    "A ray on each side of the contact finds the two real faces.",
    "filter": "A face that is tilted more than its stand angle is a wall, and does not count as ground.",
    "wall": "A steep wall catches the sphere before the floor does. "
    "A ray then follows the wall down to the ground at its foot.",
    "simulated": "A ray through the spot where the sphere would touch that ground measures the drop, "
    "as if no wall were in the way.",
    "steady": "The original code trusts a contact only if it is near the body's axis.",
}


@dataclass(frozen=True)
class Row:
    title: str
    text: str
    stage: str | None = None  # The key of the stage that pointing at it lights.
    step: int | None = None
    colours: tuple[str, ...] = ("text",)
    passed: bool | None = None
    lit: bool = False
    at_fault: bool = False
    decides: bool = False
    idle: str | None = None  # The key of an idle stage, which a click wakes.


class StagesPanel(Panel):
    def __init__(self, studio: Studio, animate: Callable[[], None], teach: Callable[[str], None]) -> None:
        """`teach` opens the lesson on an idea."""
        super().__init__(studio)
        self._teach = teach
        self._expanded: set[str | None] = set()
        self._title = label(style="heading")
        self._all = button("Show all", studio.focus_on, "Draw what decides again, and the rest faintly")
        self._all.setFlat(True)
        self.tree = tree = QTreeWidget()
        tree.setAccessibleName("Stages")
        tree.setHeaderHidden(True)
        tree.setIndentation(_INDENT)
        tree.setMouseTracking(True)
        tree.setExpandsOnDoubleClick(False)
        tree.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        tree.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tree.setItemDelegate(_RowDelegate(studio, tree))
        tree.itemEntered.connect(lambda item: studio.point_at_stage(row_of(item).stage))
        tree.viewportEntered.connect(lambda: studio.point_at_stage(None))
        tree.itemClicked.connect(self._choose)
        tree.itemExpanded.connect(self._follow_expansion)
        tree.itemCollapsed.connect(self._follow_expansion)
        tree.installEventFilter(self)
        animating = button("Watch", animate, "See the stages drawn in order (Q)")
        animating.setFlat(True)
        back = IconButton(studio, "previous", "Previous step ( [ )", lambda: studio.step_by(-1))
        on = IconButton(studio, "next", "Next step ( ] )", lambda: studio.step_by(1))
        self._steppers = back, on
        self.setLayout(
            column(row(self._title, None, self._all, animating, back, on, margins=(12, 2), spacing=2), tree)
        )

    def refresh(self) -> None:
        studio, chosen = self.studio, self.studio.step
        inspection, view = studio.inspection(studio.probe), studio.view
        self._title.setText("Stages" if chosen is None else f"Step {chosen + 1}")
        for each in self._steppers:
            each.setVisible(chosen is not None)
        self._all.setVisible(chosen is not None or view.stage is not None or view.lesson_layers is not None)
        geometry, units, run = studio.document.world.geometry, studio.scene.units, inspection.run
        narrator, stages = Narrator(units, geometry, run.capsule, run.ground.normal), _listed(inspection)
        lit = view.animated[0] if view.animated else view.stage if chosen is None else None
        deciding = inspection.deciding
        # A lesson may show a stage that the probe has only marked.
        taught = {lit, *(view.lesson_layers or ())}
        stages = [
            stage._replace(steps=(), indices=())
            if stage.is_idle and stage.key not in taught and chosen not in stage.indices
            else stage
            for stage in stages
        ]
        rows = [
            Row(
                title,
                result,
                stage.key if stage.steps else None,
                None,
                colours_of(stage.idea) if stage.steps else ("dim",),
                passed,
                stage.key == lit,
                stage.key in (inspection.agreement.guilty, inspection.decided_by),
                stage.key in deciding,
                None if stage.steps else stage.key,
            )
            for stage in stages
            for title, result, passed in [narrator.summary(stage)]
        ]
        # The verdict above gives the probe's reason, unless there is a fault to explain.
        if inspection.logged:
            model = inspection.logged.model
            rows.insert(0, Row("The model", model.text, passed=model.agrees))
            stages = [Stage("", "", (), ()), *stages]
        elif inspection.agreement.explanation:
            rows.append(Row("The probe's reason", run.ground.reason))
            stages = [*stages, Stage("", "", (), ())]
        with QSignalBlocker(self.tree):
            for item, stage in zip(_fill(self.tree.invisibleRootItem(), rows), stages, strict=True):
                item.setToolTip(0, tooltip(_PURPOSES.get(stage.key, "")) if run.probe.ideas else "")
                expanded = bool(stage.steps) and (stage.key in self._expanded or chosen in stage.indices)
                steps = zip(stage.indices, stage.steps, strict=True) if expanded else ()
                texts = ((index, describe_step(step, units, geometry)) for index, step in steps)
                children = _fill(
                    item,
                    [Row(text.title, text.text, None, index, lit=index == chosen) for index, text in texts],
                )
                policy = QTreeWidgetItem.ChildIndicatorPolicy
                item.setChildIndicatorPolicy(
                    policy.ShowIndicator if stage.steps else policy.DontShowIndicator
                )
                item.setExpanded(expanded)
                for child in (each for each in children if row_of(each).lit):
                    self.tree.scrollToItem(child)
                if row_of(item).lit and row_of(item).at_fault and not studio.interactive:
                    self.tree.scrollToItem(item)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.studio.point_at_stage(None)
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and (item := self.tree.currentItem()):
                self._choose(item)
                return True
        elif event.type() == QEvent.Type.Resize:
            self.tree.scheduleDelayedItemsLayout()
        return False

    def _choose(self, item: QTreeWidgetItem) -> None:
        chosen = row_of(item)
        if chosen.step is not None:
            self.studio.choose_step(chosen.step)
        elif chosen.idle:
            self._wake(chosen.idle)
        else:
            self.studio.choose_stage(None if chosen.lit else chosen.stage)

    def _wake(self, idea: str) -> None:
        studio = self.studio
        studio.editor.finish_gesture()
        pose = waking_pose(studio.scene, studio.document.world, studio.probe, idea)
        if pose is None:
            advice = _DRAW_A_WALL if idea in WALL_IDEAS else "Press T to draw some ground."
            offer = Offer("Open its lesson", lambda: self._teach(idea))
            studio.show_message(f"No place was found here that needs this stage. {advice}", offer)
            return
        studio.pose(pose)
        studio.keep_capsule_in_view()
        studio.choose_stage(None if idea in studio.inspection(studio.probe).deciding else idea)

    def _follow_expansion(self, item: QTreeWidgetItem) -> None:
        (self._expanded.add if item.isExpanded() else self._expanded.discard)(row_of(item).stage)
        self.studio.choose_step(self.studio.step if item.isExpanded() else None)


def row_of(item: QTreeWidgetItem) -> Row:
    found: Row = item.data(0, _ROW)
    return found


def _listed(inspection: Inspection) -> list[Stage]:
    """The stages that the probe has no need of here keep their rows, so that the others hold still."""
    if inspection.in_play or any(each.idea not in IDEAS for each in inspection.stages):
        return inspection.stages
    stages = {idea: Stage(idea, idea, (), ()) for idea in inspection.run.probe.ideas} | {
        each.key: each for each in inspection.stages
    }
    return sorted(stages.values(), key=lambda stage: IDEAS.index(stage.idea))


def _fill(parent: QTreeWidgetItem, rows: list[Row]) -> list[QTreeWidgetItem]:
    while parent.childCount() > len(rows):
        parent.takeChild(len(rows))
    items = [parent.child(place) or QTreeWidgetItem(parent) for place in range(len(rows))]
    for item, each in zip(items, rows, strict=True):
        if row_of(item) != each:  # Only the rows that have changed are painted again.
            item.setData(0, _ROW, each)
            item.setText(0, f"{one_line(each.title)}\n{units_attached(one_line(each.text[:_LONGEST]))}")
    return items


@lru_cache(256)
def _height(text: str, font: QFont, width: int) -> int:
    return QFontMetrics(font).boundingRect(QRect(0, 0, width, 0), _WRAPPED, text).height() + 2 * _PADDING


class _RowDelegate(QStyledItemDelegate):
    """A swatch and a title in the idea's colour, the result beneath them, and a mark on the right."""

    def __init__(self, studio: Studio, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._studio, self._tree = studio, tree

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._width(index)
        return QSize(width, _height(index.data() or "", self._tree.font(), width - _SWATCH - _MARK))

    def _width(self, index: Index) -> int:
        # Room is left for the scroll bar, or its coming would change the heights that call for it.
        width = self._tree.width() - self._tree.verticalScrollBar().sizeHint().width()
        return width - _INDENT * (1 + index.parent().isValid())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, box, shown = self._studio.theme, option.rect, index.data(_ROW)
        title, _, text = index.data().partition("\n")
        metrics, font = self._tree.fontMetrics(), QFont(self._tree.font())
        painter.save()
        pointed = option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus)
        if shown.lit or (pointed and (shown.stage or shown.idle or shown.step is not None)):
            painter.fillRect(box, theme.colour("accent_wash" if shown.lit else "hover"))
        elif shown.decides:
            painter.fillRect(box, theme.colour(shown.colours[0], 0.1))
        tall = (box.height() - 2 * _PADDING) // len(shown.colours)
        for place, colour in enumerate(shown.colours if shown.stage else ()):
            painter.fillRect(
                box.left() + 2, box.top() + _PADDING + place * tall, 4, tall, theme.colour(colour)
            )
        inside = box.adjusted(_SWATCH, _PADDING, 0, 0)
        inside.setWidth(self._width(index) - _SWATCH - _MARK)
        painter.setPen(theme.colour("text" if shown.stage else "dim"))
        painter.drawText(inside.adjusted(0, metrics.lineSpacing(), 0, 0), _WRAPPED, text)
        font.setBold(shown.step is None and not shown.idle)
        painter.setFont(font)
        first, joint, last = NEAR_AND_FAR if len(shown.colours) > 1 else (title, "", "")
        for words, colour in ((first, shown.colours[0]), (joint, "text"), (last, shown.colours[-1])):
            painter.setPen(theme.colour(colour))
            painter.drawText(inside, 0, words)
            inside.setLeft(inside.left() + painter.fontMetrics().horizontalAdvance(words))
        if shown.at_fault:
            painter.setPen(theme.colour("fault"))
            painter.drawText(box.adjusted(0, _PADDING, -6, 0), Qt.AlignmentFlag.AlignRight, "wrong here")
        else:
            mark = "decides  " * shown.decides + {True: "✓", False: "✗", None: ""}[shown.passed]
            painter.setPen(theme.colour("wall" if shown.passed is False else "text"))
            painter.drawText(box.adjusted(0, _PADDING, -6, 0), Qt.AlignmentFlag.AlignRight, mark.strip())
        painter.restore()
