"""The one way in for input: pointer events go to the active tool, and commands wait for it to let go."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.editing import pasting, stops, structure, transforms
from probe_studio.editing.document import Document
from probe_studio.editing.posed import shown_vertex
from probe_studio.editing.selection import NOTHING, Selection, of_colliders, of_vertices
from probe_studio.editing.sizes import are_many
from probe_studio.editing.structure import Edited
from probe_studio.editing.tools.drawing import DrawingTool
from probe_studio.editing.tools.selecting import SelectTool
from probe_studio.editing.tools.tool import DragResult, Tool
from probe_studio.editing.tools.two_points import BoxTool, MeasureTool, WallTool
from probe_studio.editing.workspace import Workspace
from probe_studio.scene.model import Collider, Scene, common_angles
from probe_studio.scene.vector import ORIGIN, Vec2

_LONG_TEXT = 100_000  # Characters.

Edit = Callable[[Scene, Selection], Scene | Edited]


class Editor:
    def __init__(
        self,
        document: Document,
        show_message: Callable[[str], None],
        skin: Callable[[], float] = float,
        busy_cursor: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self.document, self._busy_cursor = document, busy_cursor
        self.workspace = workspace = Workspace(document, show_message, skin=skin)
        self.select_tool = SelectTool(workspace, self._commit_ghost)
        self.tools: dict[str, Tool] = {
            "select": self.select_tool,
            "terrain": DrawingTool(workspace, always_closed=False),
            "shape": DrawingTool(workspace, always_closed=True),
            "wall": WallTool(workspace),
            "box": BoxTool(workspace),
            "measure": MeasureTool(workspace),
        }
        self.tool_name = "select"

    @property
    def tool(self) -> Tool:
        return self.tools[self.tool_name]

    def choose_tool(self, name: str) -> None:
        self.finish_gesture()
        self.tool_name = name

    def finish_gesture(self) -> None:
        """End any gesture, so that the committed scene is the one on show."""
        with self.workspace.reporting_errors():
            self.tool.finish()
        self.tool.cancel()

    def busy_with(self, colliders: Sequence[Collider] = ()) -> AbstractContextManager[None]:
        """Shows the busy cursor during a block, if these colliders or the selected ones are many."""
        selected = self.document.selection.colliders
        is_slow = are_many(colliders) or are_many(self.document.committed.colliders, selected)
        return self._busy_cursor() if is_slow else nullcontext()

    def escape(self) -> None:
        """Back out one level: the gesture, the tool, the vertices or the stop, the colliders."""
        if self.tool.busy or self.tool.overlay.ruler:
            self.tool.cancel()
        elif self.tool_name != "select":
            self.choose_tool("select")
        else:
            chosen = self.document.selection
            self.select(
                of_colliders(chosen.colliders) if chosen.vertices or chosen.stop is not None else NOTHING
            )

    def undo(self) -> None:
        if self.tool.busy:
            self.tool.undo_step()
        else:
            self._step(back=True)

    def redo(self) -> None:
        if not self.tool.busy:
            self._step(back=False)

    def _step(self, *, back: bool) -> None:
        self.finish_gesture()
        with self.busy_with(self.document.colliders_restored(back=back)):
            self.document.step(back=back)

    def edit(self, label: str, edit: Edit, *, merge: bool = False, leap: float | None = None) -> None:
        """Make one undo step. Raises UserError, and changes nothing, if the edit cannot be made."""
        self.finish_gesture()
        document = self.document
        with self.busy_with():
            result = edit(document.committed, document.selection)
            scene, selection = (result, None) if isinstance(result, Scene) else result
            document.commit(label, self.workspace.with_capsule_carried(scene, leap), selection, merge=merge)

    def try_edit(self, label: str, edit: Edit, *, merge: bool = False) -> None:
        with self.workspace.reporting_errors():
            self.edit(label, edit, merge=merge)

    def _commit_ghost(self, outcome: DragResult) -> None:
        ghost = outcome.overlay.ghost
        assert ghost
        assert outcome.postponed
        geometry, leap = self.document.committed_world.geometry, None
        ground = geometry.closest_point(self.document.committed.capsule.position)
        if ground and geometry.owner_of(ground) in self.document.selection.colliders:
            leap = float(ghost.placed(np.array(ground.point))[1]) - ground.point.y
        self.edit(outcome.label, outcome.postponed, leap=leap)

    def edit_selection(self, label: str, edit: Edit, *, merge: bool = False) -> None:
        """An edit of the selected geometry, which must be neither locked nor hidden."""

        def guarded(scene: Scene, selection: Selection) -> Scene | Edited:
            check_editable(scene, selection)
            return edit(scene, selection)

        self.try_edit(label, guarded, merge=merge)

    def select(self, selection: Selection) -> None:
        self.finish_gesture()
        self.document.select(selection)

    def select_all(self) -> None:
        self.finish_gesture()
        self.select(of_colliders(np.flatnonzero(self.document.world.geometry.selectable).tolist()))

    def select_next_vertex(self, step: int) -> None:
        self.finish_gesture()
        colliders, chosen = self.document.scene.colliders, self.document.selection
        if colliders:
            index, vertex = next(iter(chosen.vertices), (min(chosen.colliders, default=0), -max(step, 0)))
            self.select(of_vertices([(index, (vertex + step) % len(colliders[index].points))]))

    def nudge(self, offset: Vec2, *, repeated: bool = False) -> None:
        """Move the selection or, with none, the capsule. A held key makes one undo step."""
        if self.tool.busy:
            return
        if self.document.selection.colliders:
            self.edit_selection("Nudge", partial(self._nudged, offset), merge=repeated)
            return
        target = transforms.step_from(self.document.scene.capsule.position, offset)
        resting = self.workspace.resting and not offset.y and self.workspace.capsule_rests()
        self.try_edit(
            "Nudge body",
            lambda *_: self.workspace.with_capsule_at(target, resting=resting),
            merge=repeated,
        )

    def _nudged(self, offset: Vec2, scene: Scene, chosen: Selection) -> Scene:
        index = min(chosen.colliders)
        if chosen.stop is not None and chosen.stop < len(
            listed := stops.editable_stops(scene.colliders[index])
        ):
            moved = transforms.step_from(listed[chosen.stop].offset, offset)
            return stops.with_stop_placed(scene, index, chosen.stop, offset=moved)
        return transforms.moved(scene, chosen, ORIGIN, offset, self.document.time)

    def place_capsule(self, position: Vec2, *, resting: bool, merge: bool = False) -> None:
        self.try_edit(
            "Move body", lambda *_: self.workspace.with_capsule_at(position, resting=resting), merge=merge
        )

    def rotate(self, degrees: float) -> None:
        time = self.document.time
        self.edit_selection(
            "Rotate",
            lambda scene, chosen: transforms.rotated(
                scene, chosen, degrees, transforms.selection_centre(scene, chosen, time), time
            ),
        )

    def mirror(self, axis: int) -> None:
        self.edit_selection(
            "Mirror", lambda scene, chosen: transforms.mirrored(scene, chosen, axis, self.document.time)
        )

    def join(self) -> None:
        self.edit_selection("Join", partial(structure.joined, time=self.document.time))

    def add_vertex(self) -> None:
        """Halve the segment after the selected vertex, or before it at the end of a line."""

        def halved(scene: Scene, selection: Selection) -> Edited:
            index, vertex = next(iter(selection.vertices), (min(selection.colliders), 0))
            collider = scene.colliders[index]
            vertex = min(vertex, collider.segment_count - 1)
            middle = (shown_vertex(collider, vertex, 0.0) + shown_vertex(collider, vertex + 1, 0.0)) * 0.5
            return structure.with_vertex_after(scene, (index, vertex), middle)

        self.edit_selection("Add vertex", halved)

    def copy(self) -> tuple[Collider, ...]:
        """The selected colliders."""
        self.finish_gesture()
        return tuple(
            self.document.scene.colliders[index] for index in sorted(self.document.selection.colliders)
        )

    def paste(self, text: str) -> None:
        """Adds colliders at their own coordinates. Raises UserError if the text holds none."""

        def pasted(scene: Scene, _: Selection) -> Edited:
            colliders = pasting.colliders_from(text, scene.units, **common_angles(scene.colliders))
            return structure.added(
                scene, [each.with_settings(hidden=False, locked=False) for each in colliders]
            )

        with self._busy_cursor() if len(text) > _LONG_TEXT else nullcontext():
            self.edit("Paste", pasted)


def check_editable(scene: Scene, selection: Selection) -> None:
    if not selection.colliders:
        raise UserError("select a collider first")
    check_unlocked(scene, selection)


def check_unlocked(scene: Scene, selection: Selection) -> None:
    for collider in (scene.colliders[index] for index in selection.colliders):
        if collider.locked or collider.hidden:
            raise UserError(f"{collider.quoted} is {'locked' if collider.locked else 'hidden'}")
