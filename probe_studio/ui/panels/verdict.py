"""What the probe or the game says beside what is true, coloured by whether they agree."""

from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent

from probe_studio.audit.agreement import is_within
from probe_studio.audit.inspection import Inspection
from probe_studio.audit.judge import DISTANCE_TOLERANCE
from probe_studio.common.files import one_line
from probe_studio.common.words import shortened
from probe_studio.probes.ground import Ground
from probe_studio.probes.narration import distance_text, state_text
from probe_studio.scene.tiles import Grids, cell_touched
from probe_studio.scene.units import Units
from probe_studio.scene.vector import UP, tilt
from probe_studio.ui.controls.widgets import Panel, tooltip, units_attached
from probe_studio.ui.painting.view import mark_and_colour
from probe_studio.ui.state.studio import Studio

_MARGIN, _USUAL_LINES = 12, 11.5
_LONGEST = 500  # Characters. Only a user's own reason or error is longer, and the tooltip has the rest.
_LARGE = 1.3  # Times the usual size of text.


class Text(NamedTuple):
    box: QRect
    text: str
    colour: str
    font: QFont
    wrap: Qt.TextFlag


class VerdictPanel(Panel):
    """The panel grows for a long verdict, but never shrinks in a drag, so the stages beneath hold still."""

    follows_every_frame = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.says, self.truth, self._differing = [""], [""], [False] * 4
        self.heading = self.explanation = self.colour = ""
        self.speaker = "Probe says"
        self.leads_with_fault = self.is_folded = False
        self.setAccessibleName("Verdict")
        self.setFixedHeight(round(self.fontMetrics().lineSpacing() * _USUAL_LINES))

    def refresh(self) -> None:
        inspection, units = self.studio.inspection(self.studio.probe), self.studio.scene.units
        run, agreement, grids = inspection.run, inspection.agreement, self.studio.view.grids
        mark, self.colour = mark_and_colour(agreement)
        self.says = ["Failed"] if run.error else _column(run.ground, units, run.skin, grids)
        self.truth = _column(agreement.true, units, 0.0, grids)
        self.truth[0], self.truth[2] = agreement.true_state, _true_normals(inspection)
        self.is_folded = agreement.outcome == "agree"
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
            self.says = _column(inspection.said, units, 0.0, grids)
            self._differing = [inspection.logged.is_wrong, False, False, False]
            model = inspection.logged.model
            self.explanation = one_line(agreement.explanation or model.text * (model.agrees is False))
        if not self.studio.interactive:
            self.setAccessibleDescription(
                f"{self.heading}. {self.speaker} {', '.join(self.says)}. Truth: {', '.join(self.truth)}."
            )
            self.setToolTip(tooltip(self.explanation))
        self.explanation = shortened(self.explanation, _LONGEST)
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self.studio.theme
        with QPainter(self) as painter:
            band, texts = self.laid_out()
            painter.fillRect(band, theme.colour(self.colour, 0.13))
            for box, text, colour, font, wrap in texts:
                painter.setFont(font)
                painter.setPen(theme.colour(colour))
                painter.drawText(box, wrap, text)

    def laid_out(self) -> tuple[QRect, list[Text]]:
        """The coloured band, which is empty while probe and truth agree, and each text in its place."""
        plain, bold, large = _fonts(self.font())
        width, texts = self.width() - 2 * _MARGIN, list[Text]()

        def put(x: int, y: int, room: int, text: str, colour: str, font: QFont = plain) -> int:
            for wrap in (Qt.TextFlag.TextWordWrap, Qt.TextFlag.TextWrapAnywhere):  # A path is one long word.
                needed = QFontMetrics(font).boundingRect(0, 0, room, 0, wrap, text)
                if needed.width() <= room:
                    break
            height = needed.height() if text else 0
            texts.append(Text(QRect(x, y, room, height), text, colour, font, wrap))
            return y + height

        def answer(x: int, y: int, room: int, title: str, lines: list[str], marks: list[bool]) -> int:
            y = put(x, y, room, title, "dim")
            for place, (text, mark) in enumerate(zip(lines, marks, strict=False)):
                # Only a collider's name can be of any length.
                text = self.fontMetrics().elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, room)
                y = put(x, y, room, text, self.colour if mark else "text", plain if place else large)
            return y

        def columns(y: int) -> int:
            # Only the probe's column is coloured and, if it is wrong, only where it differs.
            marks = self._differing if self.colour == "fault" else [True, False, False, False]
            said = answer(_MARGIN, y + 8, width // 2 - 6, self.speaker, self.says, marks)
            true = answer(_MARGIN + width // 2, y + 8, width // 2, "Truth", self.truth, [False] * 4)
            return max(said, true) + 6

        words = units_attached(self.explanation)
        if self.is_folded:
            details = "  ·  ".join(filter(None, self.says[1:]))
            lines = [self.says[0], details]
            if self.fontMetrics().horizontalAdvance(details) > width:  # The place is not to be cut.
                lines[1:] = "  ·  ".join(filter(None, self.says[1:-1])), self.says[-1]
            y = answer(_MARGIN, 8, width, self.speaker, lines, [False] * 3)
            y = put(_MARGIN, y + 6, width, self.heading, self.colour)
            put(_MARGIN, y + 2, width, words, "text")
            return QRect(), texts
        top = 0 if self.leads_with_fault else columns(0)
        y = put(_MARGIN, top + 7, width, self.heading, self.colour, bold)
        bottom = put(_MARGIN, y + 2, width, words, "text") + 7
        if self.leads_with_fault:
            columns(bottom)
        return QRect(0, top, self.width(), (bottom if self.leads_with_fault else self.height()) - top), texts

    def _fit(self) -> None:
        needed = max(each.box.bottom() for each in self.laid_out()[1]) + 8
        usual = round(self.fontMetrics().lineSpacing() * _USUAL_LINES)
        height = max(needed, self.height() if self.studio.interactive else usual)
        if height != self.height():
            self.setFixedHeight(height)


def _fonts(plain: QFont) -> tuple[QFont, QFont, QFont]:
    """Plain, bold and large."""
    bold, large = QFont(plain), QFont(plain)
    bold.setBold(True)
    large.setBold(True)
    large.setPointSizeF(plain.pointSizeF() * _LARGE)
    return plain, bold, large


def _column(ground: Ground, units: Units, skin: float, grids: Grids) -> list[str]:
    normal = f"normal {tilt(ground.normal):.1f}°" if ground.normal and ground.normal.length else ""
    collider, point = ground.collider, ground.point
    cell = collider and point and cell_touched(grids, collider.name, point, -(ground.normal or UP))
    return [
        state_text(ground),
        distance_text(ground, units, skin),
        normal,
        one_line(cell.short_text) if cell else collider.quoted if collider else "",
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
        said.grounded != is_within(true, run.settings["reach"] + run.skin) or bool(run.error),
        abs(error) > DISTANCE_TOLERANCE,
        any(fault.kind == "wrong-normal" for fault in inspection.faults),
        said.collider is not true.collider,
    ]
