"""A whole view, in two parts: a backdrop that can be kept between frames, and what moves in front of it."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from probe_studio.common.files import one_line
from probe_studio.probes.narration import headline, measurements
from probe_studio.probes.probe import ProbeRun
from probe_studio.ui.painting.body import paint_capsule, paint_outcome
from probe_studio.ui.painting.findings import paint_findings
from probe_studio.ui.painting.grid import paint_coordinates, paint_grid, paint_scale_bar
from probe_studio.ui.painting.handles import paint_halo, paint_handles
from probe_studio.ui.painting.labels import Label, paint_labels, place_labels
from probe_studio.ui.painting.loupe import loupe_box, loupe_camera, loupe_spots, paint_loupe
from probe_studio.ui.painting.paths import paint_paths
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.terrain import paint_terrain
from probe_studio.ui.painting.trace import paint_sweeps, paint_trace
from probe_studio.ui.theme import picture_font

CAPTION_HEIGHT = 26
_SAMPLED_FACES = 500


class Backdrop(NamedTuple):
    """What the foreground needs to know of what is behind it."""

    labels: list[Label]  # The terrain's, which give way to those of each frame.
    loupe_spots: list[QRectF]


def verdict_colour(run: ProbeRun) -> str:
    if run.error:
        return "fault"
    return "good" if run.ground.grounded else "wall" if run.ground.state == "steep" else "dim"


def backdrop_key(picture: Picture) -> object:
    """Pictures with equal keys have the same backdrop."""
    findings = id(picture.findings), picture.findings_are_stale
    return (
        picture.world,
        picture.scene.units,
        picture.theme,
        picture.hidden_layers,
        picture.selection,
        findings,
    )


def paint_backdrop(sketch: Sketch, picture: Picture) -> Backdrop:
    sketch.painter.fillRect(
        QRectF(0, 0, sketch.camera.width + 2, sketch.camera.height + 2), picture.theme.colour("canvas")
    )
    if picture.shows("grid"):
        paint_grid(sketch, picture.scene.units)
    paint_findings(sketch, picture)
    paint_halo(sketch, picture)
    lines = paint_terrain(sketch, picture)
    paint_handles(sketch, picture)
    if picture.shows("grid"):
        paint_coordinates(sketch, picture.scene.units)
    labels, sketch.labels = sketch.labels, []
    return Backdrop(labels, loupe_spots(sketch.camera, lines[:: len(lines) // _SAMPLED_FACES + 1]))


def paint_foreground(sketch: Sketch, picture: Picture, backdrop: Backdrop) -> QRectF | None:
    """Returns the place of the loupe."""
    camera, capsule = sketch.camera, picture.scene.capsule
    if picture.paths:
        paint_paths(sketch, picture.paths)
    paint_capsule(sketch, capsule)
    earlier = len(sketch.labels)
    paint_sweeps(sketch, picture)
    paint_trace(sketch, picture)
    traced = sketch.labels[earlier:]
    del sketch.labels[earlier:]
    if picture.inspection and picture.step is None:
        paint_outcome(sketch, picture, picture.inspection)

    pad = capsule.radius, capsule.radius
    body = sketch.screen_box(capsule.centres[0] - pad, capsule.centres[-1] + pad)
    loupe = loupe_camera(picture, camera)
    box = loupe_box(backdrop.loupe_spots, body.adjusted(-24, -8, 24, 36)) if loupe else None
    obstacles = [
        paint_scale_bar(sketch, picture.scene.units, 34, camera.height - 24),
        *([box] if box else []),
    ]
    area = QRectF(2, 2, camera.width - 4, camera.height - 18)
    labels = sketch.labels + traced + backdrop.labels
    placed = place_labels(labels, area, obstacles + sketch.marked, [body, QRectF(0, 0, 28, camera.height)])
    paint_labels(sketch.painter, picture.theme, placed)
    if loupe and box:
        paint_loupe(sketch.painter, picture, loupe, camera, box)
    return box


def paint_caption(painter: QPainter, picture: Picture, width: float) -> None:
    """One line with the probe and its verdict, for pictures that stand without the panel."""
    theme, box = picture.theme, QRectF(0, 0, width, CAPTION_HEIGHT)
    painter.fillRect(box, theme.colour("panel"))
    if not picture.inspection:
        return
    run = picture.inspection.run
    box.adjust(10, 0, -6, 0)
    for text, colour, bold in (
        (run.probe.name, "text", True),
        (headline(run), verdict_colour(run), True),
        (measurements(run, picture.scene.units), "dim", False),
    ):
        painter.setFont(picture_font(12, bold=bold))
        painter.setPen(theme.colour(colour))
        metrics = QFontMetricsF(painter.font())
        text = metrics.elidedText(one_line(text), Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
        box.setLeft(min(box.left() + metrics.horizontalAdvance(text) + 14, box.right()))
