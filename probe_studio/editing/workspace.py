"""What tools and commands work with: the document, and the user's editing preferences."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from probe_studio.common.errors import UserError
from probe_studio.common.words import as_sentence
from probe_studio.editing import picking
from probe_studio.editing.document import Document
from probe_studio.editing.snapping import Pointer, Snap, Snapping, snap
from probe_studio.physics.dragging import dragged_to
from probe_studio.physics.resting import rest_near
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.physics.world import World
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2

_SETTLE_PIXELS = 10  # A dragged capsule settles on ground that is this near on the screen.
_FOLLOWED_WITHIN = 4  # Radii. Ground that is further off is another storey.


def rested_at_skin(scene: Scene, world: World, old: float, new: float) -> Scene:
    """With the capsule resting at the new gap, if it rested at the old one."""
    rest = _present_rest(world, scene.capsule, old) if old != new else None
    return replace(scene, capsule=scene.capsule.at(rest + (0.0, new))) if rest else scene


def _present_rest(world: World, capsule: Capsule, skin: float) -> Vec2 | None:
    """Where the capsule would rest with no gap, if it now rests at a gap of `skin`."""
    rest = rest_near(world.geometry, capsule, capsule.position)
    return rest if rest and abs(rest.y + skin - capsule.position.y) <= ROUNDING else None


@dataclass
class Workspace:
    document: Document
    show_message: Callable[[str], None]  # The window shows the user why an edit was refused.
    snapping: Snapping = Snapping()  # noqa: RUF009 - a named tuple cannot change
    resting: bool = True  # Does the capsule settle on ground that is near?
    skin: Callable[[], float] = float  # The gap that it rests at, which is the chosen probe's.

    def snap(
        self, pointer: Pointer, anchor: Vec2 | None = None, moving: picking.Excluded | None = None
    ) -> Snap:
        document = self.document
        return snap(
            pointer, document.committed_world.geometry, self.snapping, document.scene.units, anchor, moving
        )

    def colliders_under(self, pointer: Pointer) -> list[int]:
        """Selected colliders come first, so that they win where two share a vertex."""
        near = picking.colliders_around(self.document.committed_world.geometry, pointer.at, pointer.grab)
        return sorted(near, key=lambda index: index not in self.document.selection.colliders)

    def with_capsule_at(self, position: Vec2, *, resting: bool) -> Scene:
        """A resting capsule goes to the nearest ground, at the gap that its probe keeps."""
        capsule = self.document.scene.capsule
        rest = rest_near(self.document.world.geometry, capsule, position) if resting else None
        return self._placed(rest, position)

    def with_capsule_dragged_to(self, target: Vec2, pixel: float, step: float) -> Scene:
        geometry, capsule = self.document.world.geometry, self.document.scene.capsule
        return self._placed(dragged_to(geometry, capsule, target, _SETTLE_PIXELS * pixel, step), target)

    def capsule_rests(self) -> bool:
        document = self.document
        return bool(_present_rest(document.committed_world, document.committed.capsule, self.skin()))

    def with_capsule_carried(self, scene: Scene, leap: float | None = None) -> Scene:
        """The edited scene, in which a resting capsule has followed the terrain or its own new size."""
        return self.rested(self.document.committed, scene, leap) if self.capsule_rests() else scene

    def rested(self, before: Scene, scene: Scene, leap: float | None = None) -> Scene:
        """With the capsule put back on the ground, if the edit since `before` reshaped that or the body.

        With a `leap`, its own ground is known to have risen by about that much, and is followed however far.
        """
        capsule = scene.capsule
        moved = capsule.position != before.capsule.position or len(scene.colliders) != len(before.colliders)
        if not self.resting or moved or (capsule == before.capsule and scene.colliders is before.colliders):
            return scene
        shown = self.document.scene.capsule.position + (0.0, leap or 0.0)
        rest = rest_near(self.document.world_of(scene).geometry, capsule, Vec2(capsule.position.x, shown.y))
        if rest is None or (leap is None and abs(rest.y - shown.y) > _FOLLOWED_WITHIN * capsule.radius):
            return scene
        position = rest + (0.0, self.skin())
        if (position - capsule.position).length <= ROUNDING:
            return scene
        return replace(scene, capsule=capsule.at(position))

    def _placed(self, rest: Vec2 | None, otherwise: Vec2) -> Scene:
        scene = self.document.committed
        return replace(scene, capsule=scene.capsule.at(rest + (0.0, self.skin()) if rest else otherwise))

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.show_message(as_sentence(error))
