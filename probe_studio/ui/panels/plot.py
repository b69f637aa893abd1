"""The chosen probes along the visible ground. It is sampled a slice at a time, so that a drag never waits."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QCheckBox, QComboBox, QSizePolicy, QWidget

from probe_studio.audit.ground_plot import Sample, sample_ground
from probe_studio.audit.standing import audit_subject
from probe_studio.scene.vector import Vec2
from probe_studio.ui.controls.widgets import Panel, column, menu_text, row
from probe_studio.ui.painting.chart import Series, paint_chart, paint_swatch
from probe_studio.ui.state.studio import Studio

_SAMPLES = 400
_SLICE = 0.006  # Seconds.
_COLOURS = (
    "cast",
    "far",
    "wall",
    "under",
    "near",
    "stop",
    "text",
    "standable",
    "simulated",
    "warning",
    "ghost",
)


class PlotPanel(Panel):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.samples: list[Sample] = []
        self.series: list[Series] = []
        self.boxes: dict[str, QCheckBox] = {}
        self._also: set[str] = {"exact"}  # Beside the probes that the canvases show.
        self._sampled: object = None
        self._sampled_world: object = None
        self._sampled_from: Vec2 | None = None
        self._sampling: Iterator[Sample] = iter(())
        self._fresh: list[Sample] = []
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._sample_a_slice)
        self.chart = _Chart(studio, self)
        self._choices = row(margins=(10, 3), spacing=8)
        self._more = QComboBox(placeholderText="Add a probe")
        self._more.setAccessibleName("Add a probe to the plot")
        self._more.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._more.textActivated.connect(self._switch)
        choices = QWidget()
        choices.setLayout(row(self._choices, self._more, None))
        choices.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(choices, self.chart))
        studio.view_changed.connect(self.refresh_if_seen)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def refresh(self) -> None:
        studio, scene = self.studio, self.studio.scene
        shown = self._shown()
        self._list_the_probes(shown)
        self.chart.update()
        probes = [studio.probes[each.name] for each in self.series]
        (left, _), (right, _) = studio.camera.visible()
        key = studio.document.world, [audit_subject(scene, probe) for probe in probes], left, right
        if key != self._sampled or (not self.busy and self._is_on_another_storey()):
            self._sampled, self._fresh = key, []
            self._sampled_from, self._sampled_world = scene.capsule.position, studio.document.world
            self._sampling = sample_ground(scene, studio.document.world, probes, left, right, _SAMPLES)
            self._timer.start()

    def nearest(self, x: float) -> Sample | None:
        return min(self.samples, key=lambda sample: abs(sample.position.x - x), default=None)

    def _shown(self) -> set[str]:
        """The probes that the canvases show are always plotted."""
        return {probe.name for probe in (self.studio.probe, self.studio.second_probe) if probe}

    def _is_on_another_storey(self) -> bool:
        capsule = self.studio.scene.capsule
        sample = self.nearest(capsule.position.x)
        if sample is None or capsule.position == self._sampled_from:
            return False
        return abs(sample.position.y - capsule.position.y) > 2 * capsule.radius

    def _list_the_probes(self, shown: set[str]) -> None:
        studio, self.series = self.studio, []
        for name in self.boxes.keys() - studio.probes.keys():
            self.boxes.pop(name).deleteLater()
        for place, name in enumerate(studio.probes):
            if name not in self.boxes:
                self.boxes[name] = box = QCheckBox(menu_text(name))
                box.setAccessibleName(f"Plot {name}")
                box.toggled.connect(lambda _, name=name: self._switch(name))
                self._choices.addWidget(box)
            box, series = self.boxes[name], Series(name, _COLOURS[place % len(_COLOURS)], place)
            with QSignalBlocker(box):
                box.setChecked(name in shown or name in self._also)
            if box.property("theme") != studio.theme.name:
                box.setProperty("theme", studio.theme.name)
                box.setIcon(self._swatch(series))
            box.setVisible(box.isChecked())
            if box.isChecked():
                self.series.append(series)
        others = [name for name in studio.probes if not self.boxes[name].isChecked()]
        if others != [self._more.itemText(place) for place in range(self._more.count())]:
            self._more.clear()
            self._more.addItems(others)
            self._more.setCurrentIndex(-1)

    def _swatch(self, series: Series) -> QIcon:
        pixmap, icon = QPixmap(32, 32), QIcon()
        pixmap.fill(QColor(Qt.GlobalColor.transparent))
        with QPainter(pixmap) as painter:
            painter.scale(2, 2)
            paint_swatch(painter, self.studio.theme, series)
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Disabled):
            icon.addPixmap(pixmap, mode)
        return icon

    def _switch(self, name: str) -> None:
        self._also ^= {name} - self._shown()
        self.refresh()

    def _sample_a_slice(self) -> None:
        until = time.perf_counter() + _SLICE
        if self._sampled_world is not self.studio.document.world:  # A drag has spent it.
            self.refresh()
        for sample in self._sampling:
            self._fresh.append(sample)
            if time.perf_counter() > until:
                return
        self._timer.stop()
        self.samples = sorted(self._fresh, key=lambda sample: sample.position.x)
        self.chart.update()


class _Chart(QWidget):
    def __init__(self, studio: Studio, plot: PlotPanel) -> None:
        super().__init__()
        self._studio, self._plot = studio, plot
        self._pressed_at_revision = 0
        self.setAccessibleName("Plot of distance error and normal tilt")
        self.setToolTip("Click or drag to move the capsule. The arrow keys go to the next fault")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(110)

    def paintEvent(self, event: QPaintEvent) -> None:
        studio, (low, high) = self._studio, self._studio.camera.visible()
        with QPainter(self) as painter:
            paint_chart(
                painter,
                self.size(),
                studio.theme,
                studio.scene,
                (low.x, high.x),
                self._plot.samples,
                self._plot.series,
                self._plot.busy,
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at_revision = self._studio.document.revision
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        low, high = self._studio.camera.visible()
        x = low.x + (high.x - low.x) * event.position().x() / self.width()
        if sample := self._plot.nearest(x):
            self._place(sample.position, merge=self._studio.document.revision != self._pressed_at_revision)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        side = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()), 0)
        here = self._studio.scene.capsule.position.x
        ahead = [each for each in self._plot.samples[:: side or 1] if (each.position.x - here) * side > 0]
        faulty = [each for each in ahead if any(reading.faulty for reading in each.readings.values())]
        if ahead:
            self._place((faulty or ahead)[0].position, merge=event.isAutoRepeat())
        else:
            super().keyPressEvent(event)

    def _place(self, position: Vec2, *, merge: bool) -> None:
        self._studio.pose(position, resting=True, merge=merge)
