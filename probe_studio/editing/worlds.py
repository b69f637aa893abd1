"""The worlds of a scene that is being edited. Each is made from another, at the cost of what changed."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from probe_studio.editing.backlog import is_large, on_a_thread
from probe_studio.physics.world import World, copied_world, updated_world
from probe_studio.scene.model import Scene


class Worlds:
    """The committed world is never overwritten, since threads share it. An edit overwrites a copy of it."""

    def __init__(self) -> None:
        self._committed = World(Scene())
        self._edited: World | None = None
        self._spare: Future[World] | None = None

    def of_the_committed(self, scene: Scene) -> World:
        old = self._committed.geometry
        if old.colliders is scene.colliders:
            self._committed = updated_world(self._committed, scene)
        else:
            self._committed, self._edited = self.of_an_edit(scene), None
        if self._committed.geometry is not old:
            # Copying a large world at the first frame of a gesture would hold that frame up.
            self._spare = on_a_thread(partial(copied_world, self._committed)) if is_large(scene) else None
        return self._committed

    def of_an_edit(self, scene: Scene) -> World:
        """The next edit spends this world."""
        self._edited = updated_world(self._edited or self._take_a_copy()(), scene, spend=True)
        return self._edited

    def has_that_of(self, scene: Scene) -> bool:
        return self._edited is not None and self._edited.geometry.colliders is scene.colliders

    def making_that_of(self, scene: Scene) -> Callable[[], World]:
        """The work of making an edited scene's world, which any thread may do."""
        copy = self._take_a_copy()
        return lambda: updated_world(copy(), scene, spend=True)

    def expect(self, world: World) -> None:
        """Takes the world of a scene that is about to be shown, which was made elsewhere."""
        self._edited = world

    def _take_a_copy(self) -> Callable[[], World]:
        spare, self._spare = self._spare, None
        return spare.result if spare else partial(copied_world, self._committed)
