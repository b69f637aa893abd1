"""The chosen probes along the visible ground. It is sampled a slice at a time, so that a drag never waits."""

import time
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QIcon, QKeyEvent, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QComboBox, QSizePolicy, QWidget

from probe_studio.audit.ground_plot import FaultBand, Sample, find_fault_bands, sample_ground
from probe_studio.audit.result import standing_subject
from probe_studio.probes.probe import Probe
from probe_studio.scene.vector import Vec2
from probe_studio.ui.controls.lane_chart import LaneChart
from probe_studio.ui.controls.widgets import Panel, column, label, menu_text, row, tooltip
from probe_studio.ui.painting.chart import Chart, Series, paint_chart, paint_swatch, readout
from probe_studio.ui.painting.lanes import GUTTER, Axis, ReadoutLine, paint_readout
from probe_studio.ui.state.studio import Studio

_SAMPLES = 400
_SLICE = 0.006  # Seconds.
_COLOURS = ("cast", "far", "wall", "under", "near", "accent", "dim", "filter", "steady", "warning", "text")
_OWN_SCALE = "The left pane's ground, stretched to this width"


class PlotPanel(Panel):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.samples: list[Sample] = []
        self.bands: list[FaultBand] = []
        self.step = 1.0  # Between two samples, in metres.
        self.series: list[Series] = []
        self.boxes: dict[str, QCheckBox] = {}
        self._also: set[str] = {"exact"}  # Beside the probes that the canvases show.
        self._sampled: object = None
        self._sampled_from: Vec2 | None = None
        self._sampling: Iterator[None] = iter(())
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._sample_slice)
        self.chart = _Chart(studio, self)
        self._choices = row(margins=(0, 3), spacing=8)
        self._more = QComboBox(placeholderText="Add a probe")
        self._more.setAccessibleName("Add a probe to the plot")
        self._more.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._more.activated.connect(lambda place: self._switch(self._more.itemData(place)))
        self.scale_note = label(_OWN_SCALE, "dim")
        choices = QWidget()
        choices.setLayout(row(self._choices, self._more, None, self.scale_note, margins=(10, 0)))
        choices.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._sampled_world = studio.document.world
        self.setLayout(column(choices, self.chart))
        studio.view_changed.connect(self.refresh_if_seen)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def refresh(self) -> None:
        studio, scene = self.studio, self.studio.scene
        shown = self._shown()
        self._list_probes(shown)
        self.scale_note.setVisible(studio.second_probe is not None)
        self.chart.update()
        probes = [studio.probes[each.name] for each in self.series]
        left, right = self.chart.x_axis[:2]
        level = studio.document.starting_world_of(studio.document.scene)
        key = level, [standing_subject(scene, probe) for probe in probes], left, right
        # While the platforms move, a sampling is let finish, or the plot would never change.
        is_behind = studio.document.world is not self._sampled_world or self._is_on_another_storey()
        if key != self._sampled or (is_behind and not self.busy):
            self._sampled, self._sampled_world = key, studio.document.world
            self._sampled_from = scene.capsule.position
            self._sampling = self._sample(probes, left, right)
            self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.busy:
            self._timer.stop()
            self._sampled = None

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

    def _list_probes(self, shown: set[str]) -> None:
        studio, self.series = self.studio, []
        for name in self.boxes.keys() - studio.probes.keys():
            self.boxes.pop(name).deleteLater()
        for place, (name, probe) in enumerate(studio.probes.items()):
            if name not in self.boxes:
                self.boxes[name] = box = QCheckBox(menu_text(probe.label))
                box.setAccessibleName(f"Plot {name}")
                box.setToolTip(tooltip(probe.label))
                box.toggled.connect(lambda _, name=name: self._switch(name))
                self._choices.addWidget(box)
            box, series = self.boxes[name], Series(name, probe.label, _COLOURS[place % len(_COLOURS)], place)
            with QSignalBlocker(box):
                box.setChecked(name in shown or name in self._also)
            if box.property("theme") != studio.theme.name:
                box.setProperty("theme", studio.theme.name)
                box.setIcon(self._swatch(series))
            box.setVisible(box.isChecked())
            if box.isChecked():
                self.series.append(series)
        others = [name for name in studio.probes if not self.boxes[name].isChecked()]
        if others != [self._more.itemData(place) for place in range(self._more.count())]:
            self._more.clear()
            for name in others:
                self._more.addItem(studio.probes[name].label, name)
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

    def _sample(self, probes: Sequence[Probe], left: float, right: float) -> Iterator[None]:
        """The generator pauses after each sample and each band. The plot changes only once all are in."""
        scene, world, step = self.studio.scene, self.studio.document.world, (right - left) / _SAMPLES
        samples, bands = [], []
        for sample in sample_ground(scene, world, probes, left, right, _SAMPLES):
            samples.append(sample)
            yield
        samples.sort(key=lambda sample: sample.position.x)
        for probe in probes:
            for band in find_fault_bands(scene, world, probe, samples, step):
                bands.append(band)
                yield
        self.samples, self.bands, self.step = samples, bands, step

    def _sample_slice(self) -> None:
        until = time.perf_counter() + _SLICE
        for _ in self._sampling:
            if time.perf_counter() > until:
                return
        self._timer.stop()
        self.chart.update()
        if self.studio.document.world is not self._sampled_world:
            self.refresh_if_seen()


class _Chart(LaneChart):
    def __init__(self, studio: Studio, plot: PlotPanel) -> None:
        hint = "Click or drag to move the body. The arrow keys go to the next fault"
        super().__init__(studio, "Plot of distance error and normal tilt", hint)
        self._plot = plot
        self._pressed_at_revision = 0
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def x_axis(self) -> Axis:
        """Beneath one canvas, each x is straight below its ground. Two panes have no one x to be below."""
        camera, area = self.studio.camera, self.area
        low, high = camera.visible()
        if self.studio.second_probe:
            return Axis(low.x, high.x, area.left(), area.right())
        left = low.x + GUTTER * camera.pixel
        return Axis(left, left + area.width() * camera.pixel, area.left(), area.right())

    @property
    def readout(self) -> list[ReadoutLine]:
        sample = self._pointed_at()
        return readout(self._chart(), sample) if sample else []

    def paint(self, painter: QPainter) -> None:
        theme, chart, area, x_axis = self.studio.theme, self._chart(), self.area, self.x_axis
        if not chart.series:
            painter.setPen(theme.colour("dim"))
            words = "Sampling…" if self._plot.busy else "No ground in view"
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, words)
            return
        paint_chart(painter, area, theme, chart, x_axis)
        capsule = QRectF(x_axis.pixel(self.studio.scene.capsule.position.x), 0, 1, area.height())
        painter.fillRect(capsule.intersected(area), theme.colour("capsule"))
        if sample := self._pointed_at():
            paint_readout(painter, theme, area, x_axis.pixel(sample.position.x), self.readout)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at_revision = self.studio.document.revision
        self.drag(event)

    def drag(self, event: QMouseEvent) -> None:
        if sample := self._plot.nearest(self.x_axis.value(event.position().x())):
            self._place(sample.position, merge=self.studio.document.revision != self._pressed_at_revision)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        side = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()), 0)
        here = self.studio.scene.capsule.position.x
        ahead = [each for each in self._plot.samples[:: side or 1] if (each.position.x - here) * side > 0]
        faulty = [each for each in ahead if any(reading.fault for reading in each.readings.values())]
        if ahead:
            self._place((faulty or ahead)[0].position, merge=event.isAutoRepeat())
        else:
            super().keyPressEvent(event)

    def _chart(self) -> Chart:
        plot = self._plot
        sampled = [each for each in plot.series if plot.samples and each.name in plot.samples[0].readings]
        return Chart(self.studio.scene.units, plot.samples, plot.step, plot.bands, sampled)

    def _pointed_at(self) -> Sample | None:
        if self.pointer is None:
            return None
        x = self.x_axis.value(self.pointer)
        sample = self._plot.nearest(x)
        return sample if sample and abs(sample.position.x - x) <= self._plot.step else None

    def _place(self, position: Vec2, *, merge: bool) -> None:
        self.studio.pose(position, resting=True, merge=merge)
