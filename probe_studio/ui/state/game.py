"""The game behind an imported scene, as its files were last read, and the scenes that follow from it.

The importers are loaded only once a game has been read, since the window starts sooner without them.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import Controller
from probe_studio.editing.document import Document
from probe_studio.physics.world import World, updated_world
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_imported, was_run, without_pending
from probe_studio.scene.vector import ORIGIN

if TYPE_CHECKING:
    from probe_studio.importers.game import Game

_AS_LAST_READ = "The level is as your game last built it. “Run my game” reads it again."


class CheckedScenes(NamedTuple):
    """What the checks are run in. There is no scene while the game is being read, or if it cannot be."""

    scenes: tuple[Scene, ...] = ()
    world: World | None = None  # Of the first scene.
    differences: tuple[str, ...] = ()
    problem: str = ""


class GameState:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._read: tuple[object, Game | None, str] = None, None, ""
        self._checked: tuple[object, CheckedScenes] = None, CheckedScenes()
        self._logged = memoize_by_identity(self._logged_scene)
        self.controller: Controller | None = None  # The running game, as it was when it could last be read.
        self.is_reading, self.problem = False, ""

    def begin_reading(self) -> None:
        self.is_reading, self.problem = True, ""

    def take_running(self, game: "Game") -> None:
        self.controller, self.is_reading, self.problem = game.controller, False, ""
        self.take(self.source, game)

    def fail_running(self, problem: str) -> None:
        self.is_reading, self.problem = False, problem

    def end_running(self) -> None:
        self.controller, self.is_reading, self.problem = None, False, ""
        self.take(None, None)

    @property
    def is_read_by_running(self) -> bool:
        """The scene's level came from the running game, which its files alone may not give."""
        return was_run(self._document.committed) or self.is_reading or bool(self.problem)

    @property
    def awaits_level(self) -> bool:
        """The game has yet to build its level, so the body on show is not the game's either."""
        return not self._document.scene.colliders and self.is_read_by_running

    @property
    def source(self) -> object:
        """All that decides which files are read, and how."""
        scene = self._document.committed
        return self._document.origin, scene.source | {"character": None}, scene.units

    @property
    def game(self) -> "Game | None":
        source, game, _ = self._read
        return game if game and source == self.source else None

    def take(self, source: object, game: "Game | None", problem: str = "") -> None:
        self._read = source, game, problem

    def for_checks(self) -> CheckedScenes:
        document = self._document
        if not is_imported(scene := document.committed):
            return CheckedScenes((document.scene,), document.starting_world_of(document.scene))
        source, game, problem = self._read
        if self.is_reading or self.problem:  # A pass must not outlast the files that it was true of.
            return CheckedScenes(problem=self.problem)
        if was_run(scene):
            game = self.game
        elif source != self.source or game is None:
            return CheckedScenes(problem=problem if source == self.source else "")
        # Merging a large level is slow, so a change of the pose or of the checks must not repeat it.
        subject = game, replace(scene, capsule=scene.capsule.at(ORIGIN), checks=(), accepted=())
        if subject != self._checked[0]:
            self._checked = subject, self._checked_scenes(scene, game)
        return self._checked[1]

    def for_logs(self) -> tuple[Scene, World]:
        return self._logged(self._document.committed, self.game)

    def _checked_scenes(self, scene: Scene, game: "Game | None") -> CheckedScenes:
        from probe_studio.importers.game import differences, scenes_to_check

        if game is None:
            return CheckedScenes((scene := without_pending(scene),), World(scene), (_AS_LAST_READ,))
        try:
            scenes = scenes_to_check(scene, game)
        except UserError as error:
            return CheckedScenes(problem=str(error))
        return CheckedScenes(tuple(scenes), World(scenes[0]), tuple(differences(scene, game)))

    def _logged_scene(self, scene: Scene, game: "Game | None") -> tuple[Scene, World]:
        """A log is drawn on the canvas, so it is held against the level that is there."""
        if game:
            from probe_studio.importers.game import with_games_character

            scene = with_games_character(scene, game)
        scene = without_pending(scene)
        return scene, updated_world(self._document.starting_world, scene)
