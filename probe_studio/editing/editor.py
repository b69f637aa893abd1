"""The one way in for input: pointer events go to the active tool, and commands wait for it to let go."""

from collections.abc import Callable
from dataclasses import replace

from probe_studio.common.errors import UserError
from probe_studio.common.garbage import making_things_to_stay
from probe_studio.editing import pasting, structure, transforms
from probe_studio.editing.document import Document
from probe_studio.editing.selection import NOTHING, Selection, of_colliders, of_vertices
from probe_studio.editing.structure import Edited
from probe_studio.editing.tools.drawing import DrawingTool
from probe_studio.editing.tools.selecting import SelectTool
from probe_studio.editing.tools.tool import Tool
from probe_studio.editing.tools.two_points import BoxTool, MeasureTool, WallTool
from probe_studio.editing.workspace import Workspace
from probe_studio.scene.model import Scene, common_angles
from probe_studio.scene.vector import ORIGIN, Vec2

Edit = Callable[[Scene, Selection], Scene | Edited]


class Editor:
    def __init__(
        self, document: Document, tell: Callable[[str], None], skin: Callable[[], float] = float
    ) -> None:
        self.document = document
        self.workspace = workspace = Workspace(document, tell, skin=skin)
        self.select_tool = SelectTool(workspace)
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

    def escape(self) -> None:
        """Back out one level: the gesture, the tool, the vertices, the colliders."""
        selection = self.document.selection
        if self.tool.busy or self.tool.overlay.ruler:
            self.tool.cancel()
        elif self.tool_name != "select":
            self.choose_tool("select")
        else:
            self.document.select(of_colliders(selection.colliders) if selection.vertices else NOTHING)

    def undo(self) -> None:
        if self.tool.busy:
            self.tool.undo_step()
        else:
            self.finish_gesture()
            self.document.undo()

    def redo(self) -> None:
        if not self.tool.busy:
            self.finish_gesture()
            self.document.redo()

    def edit(self, label: str, edit: Edit, *, merge: bool = False) -> None:
        """Make one undo step. Raises UserError, and changes nothing, if the edit cannot be made."""
        self.finish_gesture()
        with making_things_to_stay():
            result = edit(self.document.committed, self.document.selection)
        scene, selection = (result, None) if isinstance(result, Scene) else result
        self.document.commit(label, self.workspace.carrying_the_capsule(scene), selection, merge=merge)

    def try_edit(self, label: str, edit: Edit, *, merge: bool = False) -> None:
        with self.workspace.reporting_errors():
            self.edit(label, edit, merge=merge)

    def edit_selection(self, label: str, edit: Edit, *, merge: bool = False) -> None:
        """An edit of the selected geometry, which must be neither locked nor hidden."""

        def guarded(scene: Scene, selection: Selection) -> Scene | Edited:
            if not selection.colliders:
                raise UserError("select a collider first")
            check_unlocked(scene, selection)
            return edit(scene, selection)

        self.try_edit(label, guarded, merge=merge)

    def select(self, selection: Selection) -> None:
        self.finish_gesture()
        self.document.select(selection)

    def select_all(self) -> None:
        self.finish_gesture()
        colliders = enumerate(self.document.scene.colliders)
        self.select(of_colliders(index for index, each in colliders if not each.hidden and not each.locked))

    def select_next_vertex(self, step: int) -> None:
        self.finish_gesture()
        selection, colliders = self.document.selection, self.document.scene.colliders
        if colliders:
            index, vertex = min(
                selection.vertices, default=(min(selection.colliders, default=0), -max(step, 0))
            )
            self.select(of_vertices([(index, (vertex + step) % len(colliders[index].points))]))

    def nudge(self, offset: Vec2, *, repeated: bool = False) -> None:
        """Move the selection or, with none, the capsule. A held key makes one undo step."""
        self.finish_gesture()
        if self.document.selection.colliders:
            self.edit_selection(
                "Nudge", lambda scene, chosen: transforms.moved(scene, chosen, ORIGIN, offset), merge=repeated
            )
            return
        target = transforms.step_from(self.document.scene.capsule.position, offset)
        resting = self.workspace.resting and not offset.y and self.workspace.capsule_rests()
        self.try_edit(
            "Nudge body",
            lambda *_: self.workspace.with_capsule_at(target, resting=resting),
            merge=repeated,
        )

    def place_capsule(self, position: Vec2, *, resting: bool, merge: bool = False) -> None:
        self.try_edit(
            "Move body", lambda *_: self.workspace.with_capsule_at(position, resting=resting), merge=merge
        )

    def rotate(self, degrees: float) -> None:
        self.edit_selection(
            "Rotate",
            lambda scene, chosen: transforms.rotated(
                scene, chosen, degrees, transforms.selection_centre(scene, chosen)
            ),
        )

    def mirror(self, axis: int) -> None:
        self.edit_selection("Mirror", lambda scene, chosen: transforms.mirrored(scene, chosen, axis))

    def add_vertex(self) -> None:
        """Halve the segment after the selected vertex, or before it at the end of a line."""

        def halved(scene: Scene, selection: Selection) -> Edited:
            index, vertex = min(selection.vertices, default=(min(selection.colliders), 0))
            collider = scene.colliders[index]
            vertex = min(vertex, collider.segment_count - 1)
            middle = (collider.vertex(vertex) + collider.vertex(vertex + 1)) * 0.5
            return structure.with_vertex_after(scene, (index, vertex), middle)

        self.edit_selection("Add vertex", halved)

    def copied_text(self) -> str | None:
        self.finish_gesture()
        colliders = [
            self.document.scene.colliders[index] for index in sorted(self.document.selection.colliders)
        ]
        return pasting.text_of(colliders) if colliders else None

    def paste(self, text: str) -> None:
        """Add colliders at their own coordinates. Raises UserError if the text holds none."""

        def pasted(scene: Scene, _: Selection) -> Edited:
            colliders = pasting.colliders_from(text, scene.units, **common_angles(scene.colliders))
            return structure.added(scene, [replace(each, hidden=False, locked=False) for each in colliders])

        self.edit("Paste", pasted)


def check_unlocked(scene: Scene, selection: Selection) -> None:
    for collider in (scene.colliders[index] for index in selection.colliders):
        if collider.locked or collider.hidden:
            raise UserError(f"{collider.quoted} is {'locked' if collider.locked else 'hidden'}")
