"""What tools and commands work with: the document, and the user's editing preferences."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from probe_studio.common.errors import UserError
from probe_studio.common.words import as_a_sentence
from probe_studio.editing import picking
from probe_studio.editing.document import Document
from probe_studio.editing.snapping import Pointer, Snap, Snapping, snap
from probe_studio.physics.resting import rest_near, rest_towards
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.physics.world import World
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2


def rested_at_skin(scene: Scene, world: World, old: float, new: float) -> Scene:
    """With the capsule resting at the new gap, if it rested at the old one."""
    capsule = scene.capsule
    rest = rest_near(world.geometry, capsule, capsule.position) if old != new else None
    if rest and abs(rest.y + old - capsule.position.y) <= ROUNDING:
        return replace(scene, capsule=capsule.at(rest + (0.0, new)))
    return scene


@dataclass
class Workspace:
    document: Document
    tell: Callable[[str], None]  # Shows the user why an edit was refused.
    snapping: Snapping = Snapping()  # noqa: RUF009 - a named tuple cannot change
    resting: bool = True  # Does a dragged capsule keep to the ground?
    skin: Callable[[], float] = float  # The gap that it rests at, which is the chosen probe's.

    def snap(
        self, pointer: Pointer, anchor: Vec2 | None = None, moving: picking.Excluded | None = None
    ) -> Snap:
        document = self.document
        return snap(
            pointer, document.committed_world.geometry, self.snapping, document.scene.units, anchor, moving
        )

    def with_capsule_at(self, position: Vec2, *, resting: bool, step: float = 0.0) -> Scene:
        """A resting capsule keeps the gap that its probe likes. With the `step` of a drag, walls stop it."""
        scene = self.document.committed
        if resting:
            world, capsule = self.document.world, self.document.scene.capsule
            rest = (
                rest_towards(world.geometry, capsule, position, step)
                if step
                else rest_near(world.geometry, capsule, position)
            )
            position = rest + (0.0, self.skin()) if rest else position
        return replace(scene, capsule=scene.capsule.at(position))

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.tell(as_a_sentence(error))
