"""The one way in for input: pointer events go to the active tool, and commands wait for it to let go."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.editing import pasting, structure, transforms
from probe_studio.editing.backlog import Backlog, Job, aside, at_once, is_large
from probe_studio.editing.document import Document
from probe_studio.editing.selection import NOTHING, Selection, of_colliders, of_vertices
from probe_studio.editing.structure import Edited
from probe_studio.editing.tools.drags import Outcome
from probe_studio.editing.tools.drawing import DrawingTool
from probe_studio.editing.tools.selecting import SelectTool
from probe_studio.editing.tools.tool import Ghost, Tool
from probe_studio.editing.tools.two_points import BoxTool, MeasureTool, WallTool
from probe_studio.editing.workspace import Workspace
from probe_studio.scene.model import Collider, Scene, common_angles
from probe_studio.scene.vector import ORIGIN, Vec2

_LONG_TEXT = 100_000  # Characters.
_HISTORY = object()  # The source of an undo or a redo in the backlog.

T = TypeVar("T")
Edit = Callable[[Scene, Selection], Scene | Edited]


class Editor:
    def __init__(
        self,
        document: Document,
        tell: Callable[[str], None],
        skin: Callable[[], float] = float,
        on_wait: Callable[[], None] | None = None,
    ) -> None:
        self.document, self.backlog = document, Backlog(on_wait)
        self.workspace = workspace = Workspace(document, tell, skin=skin)
        self.select_tool = SelectTool(workspace, self._land)
        self._landing: Ghost | None = None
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

    @property
    def ghost(self) -> Ghost | None:
        """That of a drag, which stays on show until its edit has landed."""
        return self.tool.overlay.ghost or self._landing

    def choose_tool(self, name: str) -> None:
        self._let_go()
        self.tool_name = name

    def finish_gesture(self) -> None:
        """End any gesture and wait for the edits, so that the committed scene is the one on show."""
        self.backlog.finish_the_edits()
        self._let_go()

    def finish_everything(self) -> None:
        """The same, but it waits for a save or a copy too."""
        self.backlog.finish()
        self._let_go()

    def _let_go(self) -> None:
        with self.workspace.reporting_errors():
            self.tool.finish()
        self.tool.cancel()

    def escape(self) -> None:
        """Back out one level: the gesture, the tool, the vertices, the colliders."""
        if self.tool.busy or self.tool.overlay.ruler:
            self.tool.cancel()
        elif self.tool_name != "select":
            self.choose_tool("select")
        else:
            self._select_in_turn(
                lambda _, chosen: of_colliders(chosen.colliders) if chosen.vertices else NOTHING
            )

    def undo(self) -> None:
        self.backlog.in_order(partial(self._travel, back=True), _HISTORY)

    def redo(self) -> None:
        self.backlog.in_order(partial(self._travel, back=False), _HISTORY)

    def _travel(self, *, back: bool) -> None:
        if not self.tool.busy:
            self.backlog.add("Undo" if back else "Redo", self._travelling(back=back), _HISTORY)
        elif back:
            self.tool.undo_step()

    @property
    def is_about_to_travel(self) -> bool:
        """Has an undo or a redo yet to land? It may change anything in the scene."""
        return bool(self.backlog.label) and self.backlog.holds(_HISTORY)

    def _travelling(self, *, back: bool) -> Job[None]:
        self._let_go()
        scene = yield from self.working_out(partial(self.document.scene_one_step, back=back))
        yield from self.preparing(scene)
        self.document.step_to(scene, back=back)

    def edit(self, label: str, edit: Edit, *, merge: bool = False) -> None:
        """Make one undo step now. Raises UserError, and changes nothing, if the edit cannot be made."""
        self.backlog.finish_the_edits()
        at_once(self._editing(label, edit, merge=merge))

    def try_edit(self, label: str, edit: Edit, *, merge: bool = False) -> None:
        with self.workspace.reporting_errors():
            self.edit(label, edit, merge=merge)

    def edit_in_turn(
        self, label: str, edit: Edit, *, merge: bool = False, slow: bool = False, leap: float | None = None
    ) -> None:
        """Like `try_edit`, but if it is `slow` or the level is large, it may land later.

        `edit` must change nothing itself.
        """

        def job() -> Job[None]:
            with self.workspace.reporting_errors():
                yield from self._editing(label, edit, merge=merge, slow=slow, leap=leap)

        self.backlog.add(label, job())

    def _land(self, outcome: Outcome) -> None:
        ghost = self._landing = outcome.overlay.ghost
        assert ghost
        assert outcome.postponed
        geometry, leap = self.document.committed_world.geometry, None
        ground = geometry.closest_point(self.document.committed.capsule.position)
        if ground and geometry.owner_of(ground) in self.document.selection.colliders:
            leap = float(ghost.placed(np.array(ground.point))[1]) - ground.point.y
        self.edit_in_turn(outcome.label, outcome.postponed, leap=leap)
        self.backlog.then(self._forget_the_ghost)

    def _forget_the_ghost(self) -> None:
        self._landing = None

    def _editing(
        self, label: str, edit: Edit, *, merge: bool = False, slow: bool = False, leap: float | None = None
    ) -> Job[None]:
        self._let_go()
        document = self.document
        result = yield from self.working_out(partial(edit, document.committed, document.selection), slow=slow)
        scene, selection = (result, None) if isinstance(result, Scene) else result
        yield from self.preparing(scene)
        document.commit(label, self.workspace.carrying_the_capsule(scene, leap), selection, merge=merge)

    def working_out(self, work: Callable[[], T], *, slow: bool = False) -> Job[T]:
        revision = self.document.revision
        result = yield from aside(work, slow=slow or is_large(self.document.committed))
        assert self.document.revision == revision, "an edit did not wait for the backlog"
        return result

    def preparing(self, scene: Scene) -> Job[None]:
        """Makes the world of a scene that is about to be shown, where that would be slow."""
        document = self.document
        if not document.has_the_world_of(scene) and is_large(scene):
            making = document.making_the_world_of(scene)
            document.expect((yield from self.working_out(making, slow=True)))

    def edit_selection(self, label: str, edit: Edit, *, merge: bool = False) -> None:
        """An edit of the selected geometry, which must be neither locked nor hidden."""

        def guarded(scene: Scene, selection: Selection) -> Scene | Edited:
            check_editable(scene, selection)
            return edit(scene, selection)

        self.edit_in_turn(label, guarded, merge=merge)

    def select(self, selection: Selection) -> None:
        self.finish_gesture()
        self.document.select(selection)

    def _select_in_turn(self, choose: Callable[[Scene, Selection], Selection]) -> None:
        def select() -> None:
            self._let_go()
            self.document.select(choose(self.document.scene, self.document.selection))

        self.backlog.after_the_edits(select)

    def select_all(self) -> None:
        def everything(*_: object) -> Selection:
            return of_colliders(np.flatnonzero(self.document.world.geometry.selectable).tolist())

        self._select_in_turn(everything)

    def select_next_vertex(self, step: int) -> None:
        def following(scene: Scene, chosen: Selection) -> Selection:
            if not scene.colliders:
                return chosen
            index, vertex = next(iter(chosen.vertices), (min(chosen.colliders, default=0), -max(step, 0)))
            return of_vertices([(index, (vertex + step) % len(scene.colliders[index].points))])

        self._select_in_turn(following)

    def nudge(self, offset: Vec2, *, repeated: bool = False) -> None:
        """Move the selection or, with none, the capsule. A held key makes one undo step."""
        if repeated and self.backlog.label:  # Or the selection would go on moving once the key is let go.
            return
        self.backlog.after_the_edits(partial(self._nudge, offset, repeated=repeated))

    def _nudge(self, offset: Vec2, *, repeated: bool) -> None:
        if self.tool.busy:
            return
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
            index, vertex = next(iter(selection.vertices), (min(selection.colliders), 0))
            collider = scene.colliders[index]
            vertex = min(vertex, collider.segment_count - 1)
            middle = (collider.vertex(vertex) + collider.vertex(vertex + 1)) * 0.5
            return structure.with_vertex_after(scene, (index, vertex), middle)

        self.edit_selection("Add vertex", halved)

    def copy(self) -> tuple[Collider, ...]:
        """The selected colliders."""
        self._let_go()
        return tuple(
            self.document.scene.colliders[index] for index in sorted(self.document.selection.colliders)
        )

    def pasting(self, copied: str | tuple[Collider, ...]) -> Job[None]:
        """Adds colliders at their own coordinates. Raises UserError if a text holds none."""

        def pasted(scene: Scene, _: Selection) -> Edited:
            colliders = (
                pasting.colliders_from(copied, scene.units, **common_angles(scene.colliders))
                if isinstance(copied, str)
                else copied
            )
            return structure.added(
                scene, [each.with_settings(hidden=False, locked=False) for each in colliders]
            )

        is_much = len(copied) > _LONG_TEXT if isinstance(copied, str) else is_large(Scene(copied))
        return self._editing("Paste", pasted, slow=is_much)


def check_editable(scene: Scene, selection: Selection) -> None:
    if not selection.colliders:
        raise UserError("select a collider first")
    check_unlocked(scene, selection)


def check_unlocked(scene: Scene, selection: Selection) -> None:
    for collider in (scene.colliders[index] for index in selection.colliders):
        if collider.locked or collider.hidden:
            raise UserError(f"{collider.quoted} is {'locked' if collider.locked else 'hidden'}")
