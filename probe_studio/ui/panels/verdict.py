"""What the probe or the game says beside what is true, coloured by whether they agree."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from probe_studio.audit.inspection import Inspection
from probe_studio.audit.judge import DISTANCE_TOLERANCE
from probe_studio.common.files import one_line
from probe_studio.probes.ground import Ground
from probe_studio.probes.narration import distance_text, state_text
from probe_studio.scene.units import Units
from probe_studio.scene.vector import tilt
from probe_studio.ui.controls.widgets import Panel, tooltip, units_attached
from probe_studio.ui.painting.view import mark_and_colour
from probe_studio.ui.state.studio import Studio

_MARGIN, _EXPLANATION_LINES = 12, 3
_LARGE = 1.3  # Times the usual size of text.


class VerdictPanel(Panel):
    """The panel's height is fixed, so that the stages beneath it hold still during a drag."""

    follows_every_frame = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.says, self.truth, self._differing = [""], [""], [False] * 4
        self.heading = self.explanation = self.colour = ""
        self.speaker = "Probe says"
        self.leads_with_fault = False
        self.setAccessibleName("Verdict")
        self.setFixedHeight(round(self.fontMetrics().lineSpacing() * (5 + _LARGE + _EXPLANATION_LINES)) + 32)

    def refresh(self) -> None:
        inspection, units = self.studio.inspection(self.studio.probe), self.studio.scene.units
        run, agreement = inspection.run, inspection.agreement
        mark, self.colour = mark_and_colour(agreement)
        self.says = ["Failed"] if run.error else _column(run.ground, units, run.skin)
        self.truth = _column(agreement.true, units, 0.0)
        self.truth[2] = _true_normals(inspection)
        self._differing = _differing(inspection)
        self.heading = f"{mark} {agreement.heading}"
        self.leads_with_fault = inspection.in_an_event
        caution = run.probe.caution_for(run.capsule)
        words = (
            (agreement.explanation, caution) if inspection.in_an_event else (caution, agreement.explanation)
        )
        explanation = agreement.explanation and " ".join(words)
        self.explanation = one_line(run.error or explanation.strip() or run.ground.reason)
        self.speaker = "Game says" if inspection.logged else "Probe says"
        if inspection.logged:
            self.says = _column(inspection.said, units, 0.0)
            self._differing = [inspection.said.grounded != agreement.true.grounded, False, False, False]
            model = inspection.logged.model
            self.explanation = one_line(agreement.explanation or model.text * (model.agrees is False))
        if not self.studio.interactive:
            self.setAccessibleDescription(
                f"{self.heading}. {self.speaker} {', '.join(self.says)}. Truth: {', '.join(self.truth)}."
            )
            self.setToolTip(tooltip(self.explanation))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, width, height = self.studio.theme, self.width() - 2 * _MARGIN, self.height()
        plain, bold, large = _fonts(self.font())
        with QPainter(self) as painter:

            def write(x: int, y: int, room: int, text: str, colour: str, font: QFont) -> int:
                painter.setFont(font)
                metrics = painter.fontMetrics()
                if y + metrics.height() > height:  # A long cause leaves the columns less room.
                    return height
                painter.setPen(theme.colour(colour))
                shown = metrics.elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, room)
                painter.drawText(QPointF(x, y + QFontMetricsF(font).ascent()), shown)
                return y + metrics.lineSpacing()

            band, shown = self.band()
            start = band.bottom() if self.leads_with_fault else 0
            # Only the probe's column is coloured and, if it is wrong, only where it differs.
            marked = self._differing if self.colour == "fault" else [True, False, False, False]
            for x, title, texts, marks in (
                (_MARGIN, self.speaker, self.says, marked),
                (_MARGIN + width // 2, "Truth", self.truth, [False] * 4),
            ):
                y = write(x, start + 8, width // 2, title, "dim", plain)
                for place, (text, mark) in enumerate(zip(texts, marks, strict=False)):
                    font = plain if place else large
                    y = write(
                        x, y + 2 * (place == 1), width // 2 - 6, text, self.colour if mark else "text", font
                    )
            painter.fillRect(band, theme.colour(self.colour, 0.13))
            y = write(_MARGIN, band.top() + 7, width, self.heading, self.colour, bold)
            painter.setFont(plain)
            painter.setPen(theme.colour("text"))
            painter.drawText(QRect(_MARGIN, y + 2, width, band.bottom() - y), Qt.TextFlag.TextWordWrap, shown)

    def band(self) -> tuple[QRect, str]:
        """Where the heading and the explanation go, and as much of that as there is room for."""
        metrics, width = self.fontMetrics(), self.width() - 2 * _MARGIN
        line, words = metrics.lineSpacing(), units_attached(self.explanation)
        if self.leads_with_fault:
            text = metrics.boundingRect(QRect(0, 0, width, 0), Qt.TextFlag.TextWordWrap, words)
            return QRect(0, 0, self.width(), min(text.height() + line + 16, self.height())), words
        top = round(line * (4 + _LARGE)) + 16
        return QRect(0, top, self.width(), self.height() - top), cut_to_band(words, self)


def cut_to_band(text: str, panel: QWidget) -> str:
    """As much of it as a verdict that is as wide as this panel has room for."""
    room = round((panel.width() - 2 * _MARGIN) * (_EXPLANATION_LINES - 0.35))
    return panel.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)


def _fonts(plain: QFont) -> tuple[QFont, QFont, QFont]:
    """Plain, bold and large."""
    bold, large = QFont(plain), QFont(plain)
    bold.setBold(True)
    large.setBold(True)
    large.setPointSizeF(plain.pointSizeF() * _LARGE)
    return plain, bold, large


def _column(ground: Ground, units: Units, skin: float) -> list[str]:
    normal = f"normal {tilt(ground.normal):.1f}°" if ground.normal and ground.normal.length else ""
    return [
        state_text(ground),
        distance_text(ground, units, skin),
        normal,
        ground.collider.quoted if ground.collider else "",
    ]


def _true_normals(inspection: Inspection) -> str:
    """Either face of a crest will do, and a tip or a wedge has no normal that is the true one."""
    support, true = inspection.truth.support, inspection.agreement.true
    normals = [face.normal for face in support.faces] if support and support.spot != "wedge" else []
    normals = [true.normal] if true.normal and support and support.spot == "wall" else normals
    tilts = sorted({round(tilt(normal), 1) for normal in normals})[:2]
    return "normal " + " or ".join(f"{each:.1f}°" for each in tilts) if tilts else ""


def _differing(inspection: Inspection) -> list[bool]:
    """For each line of a column, does the probe's differ from the truth's?"""
    run, true = inspection.run, inspection.agreement.true
    said = run.ground
    error = 0.0 if said.distance is None else said.distance + run.skin - (true.distance or 0.0)
    return [
        said.grounded != true.grounded or bool(run.error),
        abs(error) > DISTANCE_TOLERANCE,
        any(fault.kind == "wrong-normal" for fault in inspection.faults),
        said.collider is not true.collider,
    ]
