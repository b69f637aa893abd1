"""The properties of the selection."""

from collections.abc import Mapping
from typing import Any

from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.errors import UserError
from probe_studio.editing import transforms
from probe_studio.editing.editor import check_unlocked
from probe_studio.editing.posed import shown_vertex
from probe_studio.editing.selection import Selection, VertexId
from probe_studio.editing.tools.drags import STEEPEST_STAND_ANGLE
from probe_studio.scene.model import Collider, Scene, common_settings
from probe_studio.scene.vector import Vec2
from probe_studio.ui.controls.fields import FlagField, Form, NumberField, TextField, point_fields
from probe_studio.ui.panels.motion_fields import add_motion
from probe_studio.ui.state.studio import Studio

# The title, the key and the tip of each of a collider's angles.
ANGLES = (
    ("Stand angle", "stand_angle", "A face that is tilted more than this is a wall"),
    ("Slope limit", "slope_limit", "The steepest face that a controller may walk up"),
)


def check_angle(degrees: float) -> None:
    if not 0 <= degrees <= STEEPEST_STAND_ANGLE:
        raise UserError(f"it must be from 0 to {STEEPEST_STAND_ANGLE:g} degrees")


class PropertiesPanel(Form):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._document = studio.document
        self._add_geometry()
        self._add_colliders()
        add_motion(self)

    def _add_geometry(self) -> None:
        studio, document = self.studio, self._document

        def vertex(scene: Scene) -> Vec2:
            index, place = document.selection.vertices.first
            return shown_vertex(scene.colliders[index], place, document.time)

        def with_vertex(scene: Scene, point: Vec2) -> Scene:
            return transforms.with_vertex(
                self._unlocked(scene), document.selection.vertices.first, point, document.time
            )

        def offset() -> Vec2:
            (index, start), end = self._segment() or ((0, 0), 1)
            collider = studio.scene.colliders[index]
            return shown_vertex(collider, end, document.time) - shown_vertex(collider, start, document.time)

        def with_segment(scene: Scene, length: float | None, angle: float | None) -> Scene:
            segment = self._segment()
            return (
                transforms.with_segment(self._unlocked(scene), *segment, length, angle, document.time)
                if segment
                else scene
            )

        length = NumberField(
            studio,
            "Segment length",
            lambda: offset().length,
            lambda scene, value: with_segment(scene, value, None),
            scale=lambda: studio.scene.units.pixels_per_metre,
            decimals=6,
        )
        angle = NumberField(
            studio,
            "Segment angle",
            lambda: offset().angle,
            lambda scene, value: with_segment(scene, None, value),
            step=1,
            decimals=6,
        )
        self.add(
            "Vertex x, y ({unit})",
            *point_fields(studio, "Vertex", vertex, with_vertex),
            when=lambda: len(document.selection.vertices) == 1,
        )
        tip = "Of the segment that ends at this vertex. Degrees anticlockwise from pointing right"
        self.add("Length, angle", length, angle, when=lambda: self._segment() is not None, tip=tip)

    def _add_colliders(self) -> None:
        studio, document = self.studio, self._document

        def setting(name: str) -> tuple[Any, Any]:
            def read() -> Any:
                return _shared_by(studio.scene.colliders, document.selection).get(name)

            def write(scene: Scene, value: Any) -> Scene:
                if name in ("stand_angle", "slope_limit"):
                    check_angle(value)
                return transforms.with_settings(
                    self._unlocked(scene), document.selection.colliders, **{name: value}
                )

            return read, write

        def count() -> int:
            return len(document.selection.colliders)

        def chosen() -> bool:
            return count() > 0

        self.add(lambda: f"{count():,} colliders", when=lambda: count() > 1)
        self.add("Name", TextField(studio, "Name", *setting("name")), when=lambda: count() == 1)
        for name, key, tip in ANGLES:
            field = NumberField(studio, name, *setting(key), step=1)
            self.add(f"{name} (°)", field, when=chosen, tip=tip)
        closed, one_way = (
            FlagField(studio, "Closed", *setting("closed")),
            FlagField(studio, "One-way", *setting("one_way")),
        )
        closed.setToolTip("A solid polygon, and not an open line")
        one_way.setToolTip("Stops only what comes down onto its upward faces")
        self.add("", closed, one_way, when=chosen)

    def _unlocked(self, scene: Scene) -> Scene:
        check_unlocked(scene, self._document.selection)
        return scene

    def _segment(self) -> tuple[VertexId, int] | None:
        """The vertex that stays, and the one that a new length or angle moves."""
        selection = self._document.selection
        owners = selection.vertices.owners or selection.colliders
        if len(owners) != 1 or len(selection.vertices) > 2:
            return None
        [index], vertices = owners, [vertex for _, vertex in selection.vertices]
        collider = self._document.scene.colliders[index]
        last = len(collider.points) - 1
        if len(vertices) == 1:
            return (index, vertices[0] - 1 if vertices[0] else last if collider.closed else 1), vertices[0]
        if len(vertices) == 2 and vertices[1] - vertices[0] == 1:
            return (index, vertices[0]), vertices[1]
        if vertices == [0, last] and collider.closed:
            return (index, last), 0
        return ((index, 0), 1) if last == 1 else None


@memoize_by_identity
def _shared_by(colliders: tuple[Collider, ...], selection: Selection) -> Mapping[str, Any]:
    chosen = [colliders[index] for index in selection.colliders]
    named = {"name": chosen[0].name} if len(chosen) == 1 else {}
    return named | common_settings(chosen, "stand_angle", "slope_limit", "closed", "one_way")
