"""A whole view, in two parts: a backdrop that can be kept between frames, and what moves in front of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from probe_studio.audit.agreement import Agreement
from probe_studio.audit.judge import DISTANCE_TOLERANCE
from probe_studio.common.files import one_line
from probe_studio.editing.tools.drags import Fan
from probe_studio.probes.narration import answer_text, distance_text, state_text
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2
from probe_studio.ui.painting.art import paint_art
from probe_studio.ui.painting.body import paint_capsule, paint_outcome
from probe_studio.ui.painting.figures.ride import paint_ride
from probe_studio.ui.painting.findings import paint_findings, paint_trail
from probe_studio.ui.painting.grid import paint_coordinates, paint_grid, paint_scale_bar
from probe_studio.ui.painting.handles import paint_halo, paint_handles
from probe_studio.ui.painting.labels import Label, paint_labels, place_labels
from probe_studio.ui.painting.loupe import (
    SHARES,
    free_spot,
    loupe_box,
    loupe_camera,
    paint_leader,
    paint_loupe,
)
from probe_studio.ui.painting.occupancy import Occupancy
from probe_studio.ui.painting.paths import paint_paths
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.terrain import paint_terrain
from probe_studio.ui.painting.trace import paint_trace
from probe_studio.ui.painting.tracks import paint_tracks
from probe_studio.ui.theme import Theme, picture_font

CAPTION_HEIGHT, _ROOM_FOR_DISTANCES = 42, 420  # Pixels.
_EMPTY = "Press T and click to draw terrain. Ctrl+V pastes points, and Ctrl+I imports a level."
_OUTCOMES = {"agree": ("✓", "good"), "differ": ("✗", "fault"), "unjudged": ("–", "dim")}


class Backdrop(NamedTuple):
    """What the foreground needs to know of what is behind it."""

    labels: list[Label]  # The terrain's, which give way to those of each frame.
    terrain: Occupancy
    scale_bar: QRectF
    taken: list[QRectF]  # By the coordinates, and by whatever lies over the view.


class Handles(NamedTuple):
    """What can be dragged in a picture, and where it was drawn."""

    loupe: QRectF | None = None
    loupe_spot: Vec2 | None = None
    fan: Fan | None = None


def mark_and_colour(agreement: Agreement) -> tuple[str, str]:
    return ("–", "dim") if agreement.out_of_reach else _OUTCOMES[agreement.outcome]


def backdrop_key(picture: Picture) -> object:
    """Pictures with equal keys have the same backdrop."""
    style = picture.scene.units, picture.theme, picture.hidden_layers
    faces = picture.floor_limit, picture.lesson_layers is None
    level = picture.geometry.platforms or picture.world  # Every pose of a level has the same platforms.
    known = picture.art, picture.grids, id(picture.trail)
    return style, faces, level, picture.selection, picture.marks, picture.findings_are_stale, known


def paint_view(sketch: Sketch, picture: Picture) -> None:
    paint_foreground(sketch, picture, paint_platforms(sketch, picture, paint_backdrop(sketch, picture)))


def paint_backdrop(sketch: Sketch, picture: Picture, covered: Sequence[QRectF] = ()) -> Backdrop:
    """All that is the same at any time. Labels and the loupe are to keep out of the `covered` boxes."""
    sketch.painter.fillRect(
        QRectF(0, 0, sketch.camera.width + 2, sketch.camera.height + 2), picture.theme.colour("canvas")
    )
    if picture.shows("grid"):
        paint_grid(sketch, picture.scene.units)
    if art := picture.shown_art:
        paint_art(sketch.painter, sketch.camera, art)
    paint_tracks(sketch, picture)
    lines = _paint_level(sketch, picture, moving=False)
    numbers = paint_coordinates(sketch, picture.scene.units) if picture.shows("grid") else []
    across = [
        (box.left(), y, box.right(), y) for box in covered for y in np.linspace(box.top(), box.bottom(), 9)
    ]
    terrain = Occupancy(np.vstack([lines, *across]), sketch.camera.width, sketch.camera.height)
    bar = paint_scale_bar(sketch, picture.scene.units, terrain, 34)
    if not picture.scene.colliders and picture.inspection:
        sketch.painter.setPen(picture.theme.colour("dim"))
        sketch.painter.setFont(picture_font(14))
        sketch.painter.drawText(QRectF(0, 0, sketch.camera.width, 70), Qt.AlignmentFlag.AlignCenter, _EMPTY)
    labels, sketch.labels = sketch.labels, []
    return Backdrop(labels, terrain, bar, [*numbers, *covered])


def paint_platforms(sketch: Sketch, picture: Picture, backdrop: Backdrop) -> Backdrop:
    """The moving colliders, over a backdrop. Returns that with their lines and labels added."""
    if not picture.geometry.platforms:
        return backdrop
    lines = _paint_level(sketch, picture, moving=True)
    terrain = Occupancy(lines, sketch.camera.width, sketch.camera.height, backdrop.terrain)
    labels, sketch.labels = sketch.labels, []
    return backdrop._replace(labels=backdrop.labels + labels, terrain=terrain)


def _paint_level(sketch: Sketch, picture: Picture, *, moving: bool) -> Floats:
    """The still colliders or the moving ones. Returns the lines drawn, in pixels."""
    wanted = picture.geometry.shown
    if platforms := picture.geometry.platforms:
        moves = np.zeros(len(wanted), bool)
        moves[platforms.owners] = True
        wanted = wanted & (moves == moving)
    paint_trail(sketch, picture, moving=moving)
    paint_findings(sketch, picture, picture.marks.part(picture.geometry, moving=moving))
    paint_halo(sketch, picture, wanted)
    lines = paint_terrain(sketch, picture, wanted)
    if moving == bool(platforms and moves[picture.selected].any()):
        paint_handles(sketch, picture)
    return lines


def paint_awaited_level(painter: QPainter, box: QRect, theme: Theme) -> None:
    painter.fillRect(box, theme.colour("canvas"))
    painter.setPen(theme.colour("dim"))
    painter.setFont(picture_font(14))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "The level will be here once your game has built it.")


def paint_foreground(
    sketch: Sketch, picture: Picture, backdrop: Backdrop, last_spot: Vec2 | None = None
) -> Handles:
    """`last_spot` is where the loupe was, which it keeps for as long as that is free."""
    camera, capsule = sketch.camera, picture.scene.capsule
    if picture.inspection and picture.inspection.body:
        capsule = picture.inspection.body.at(capsule.position)
    if picture.paths:
        paint_paths(
            sketch, picture.paths, events=picture.shows("events"), named=picture.lesson_layers is not None
        )
    paint_capsule(sketch, capsule)
    if not capsule.is_box:
        sketch.keep_clear(capsule.feet, capsule.radius)
    if picture.inspection and picture.step is None and picture.progress is None:
        paint_outcome(sketch, picture, picture.inspection)
    # Labels choose their places in order: those of faults, then the trace's, then the rest.
    others = [each for each in sketch.labels if each.colour != "fault"]
    sketch.labels = [each for each in sketch.labels if each.colour == "fault"]
    fan = paint_trace(sketch, picture)
    paint_ride(sketch, picture)

    spot, box = picture.loupe_at or last_spot, None
    for share in SHARES:
        if not (loupe := loupe_camera(picture, camera, share)):
            break
        body = sketch.screen_box(*capsule.corners)
        contact = QPointF(*camera.screen_from_world(loupe.centre))
        place = picture.loupe_at or free_spot(
            loupe, camera, backdrop.terrain, body.adjusted(-30, 0, 30, 40), last_spot
        )
        if place and not loupe_box(place, loupe, camera).contains(contact):
            spot, box = place, loupe_box(place, loupe, camera)
            paint_leader(sketch, loupe, box)
            break
    obstacles = [
        backdrop.scale_bar.adjusted(0, -12, 0, 0),
        *backdrop.taken,
        *([box] if box else []),
        *sketch.marked,
    ]
    area = QRectF(2, 2, camera.width - 4, camera.height - 18)
    labels = sketch.labels + others + backdrop.labels
    paint_labels(
        sketch.painter,
        picture.theme,
        place_labels(labels, area, obstacles, backdrop.terrain, sketch.figure(), sketch.discs),
    )
    if loupe and box:
        paint_loupe(sketch.painter, picture, loupe, camera, box)
    return Handles(box, spot, fan)


def paint_caption(painter: QPainter, picture: Picture, width: float, *, named: bool = True) -> None:
    """What the probe says beside what is true, for a picture that stands without the verdict's panel."""
    theme, units = picture.theme, picture.scene.units
    painter.fillRect(QRectF(0, 0, width, CAPTION_HEIGHT), theme.colour("panel"))
    if not picture.inspection:
        return
    run, agreement, ground = picture.inspection.run, picture.inspection.agreement, picture.inspection.said
    speaker = "The game" if picture.inspection.logged else run.probe.label
    mark, colour = mark_and_colour(agreement)
    first = [(speaker, "text", True)] * named + [(f"{mark} {agreement.heading}", colour, True)]
    said, true = answer_text(ground, units, run.skin), answer_text(agreement.true, units)
    if (agreement.true.distance or 0.0) > DISTANCE_TOLERANCE:
        true = f"{'ground' if agreement.true.grounded else 'a wall'} {distance_text(agreement.true, units)}"
    if width < _ROOM_FOR_DISTANCES:
        said, true = state_text(ground).lower(), agreement.true_state.lower()
    second = [("Says", "dim", False), (said, "text", False), ("Truth", "dim", False), (true, "text", False)]
    for line, parts in enumerate((first, second)):
        box = QRectF(10, 3 + line * (CAPTION_HEIGHT - 6) / 2, width - 16, (CAPTION_HEIGHT - 6) / 2)
        for text, colour, bold in parts:
            painter.setFont(picture_font(12, bold=bold))
            painter.setPen(theme.colour(colour))
            metrics = QFontMetricsF(painter.font())
            text = metrics.elidedText(one_line(text), Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
            box.setLeft(
                min(
                    box.left() + metrics.horizontalAdvance(text) + (6 if colour == "dim" else 16), box.right()
                )
            )
