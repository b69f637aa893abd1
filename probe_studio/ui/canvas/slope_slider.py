"""The slider that turns a scene's slope, marked where the chosen probe goes wrong."""

from dataclasses import replace

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QStyle

from probe_studio.audit.inspection import inspect
from probe_studio.audit.result import standing_subject
from probe_studio.editing.live_edit import LiveEdit
from probe_studio.editing.slider import with_slider_at
from probe_studio.physics.world import World
from probe_studio.scene.model import count_segments
from probe_studio.ui.state.studio import Studio

_TICKS_PER_DEGREE, _STEEPEST = 10, 89
_MOST_SEGMENTS = 50  # Marking takes a new world for every degree.


class SlopeSlider(QSlider):
    def __init__(self, studio: Studio) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._studio, self._edit = studio, LiveEdit(studio.editor, "Turn slope")
        self._marked: object = None
        self.wrong_at: list[int] = []  # Degrees.
        self.setMaximum(_STEEPEST * _TICKS_PER_DEGREE)
        self.setAccessibleName("Slope")
        self.setToolTip("Red marks the slopes at which this probe is wrong")
        self.setSingleStep(_TICKS_PER_DEGREE // 2)
        self.setPageStep(5 * _TICKS_PER_DEGREE)
        self.setFixedSize(170, 26)
        self.valueChanged.connect(self._turn)
        self.sliderPressed.connect(self._edit.finish)

    def show_angle(self, degrees: float) -> None:
        with QSignalBlocker(self):
            self.setValue(round(degrees * _TICKS_PER_DEGREE))
        scene, probe = self._studio.document.committed, self._studio.probe
        subject = (
            standing_subject(replace(scene, colliders=()), probe),
            [each.settings() for each in scene.colliders[:_MOST_SEGMENTS]],
        )
        if subject != self._marked:
            self._marked, small = (
                subject,
                count_segments(scene.colliders) <= _MOST_SEGMENTS,
            )
            turned = (
                with_slider_at(scene, angle, probe.skin(scene)) for angle in range(_STEEPEST + 1) if small
            )
            self.wrong_at = [
                angle for angle, each in enumerate(turned) if inspect(each, World(each), probe).faults
            ]
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self)
        degree = (self.width() - handle) / _STEEPEST
        with QPainter(self) as painter:
            for angle in self.wrong_at:
                mark = QRectF(handle / 2 + (angle - 0.5) * degree, self.height() - 4, degree + 0.5, 4)
                painter.fillRect(mark, self._studio.theme.colour("fault"))

    def _turn(self, ticks: int) -> None:
        with self._studio.editor.workspace.reporting_errors():
            self._edit.apply(
                lambda scene: with_slider_at(scene, ticks / _TICKS_PER_DEGREE, self._studio.probe.skin(scene))
            )
