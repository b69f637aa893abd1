"""Asking the driver to play, and reading its frames."""

import base64
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.files import digest_of
from probe_studio.controllers.step import FALL_OUT_DEPTH, Setup
from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.executable import GameError
from probe_studio.engines.godot.game import ENDLESS, Game, ask, restart
from probe_studio.engines.godot.knobs import Knob, changed_knobs, changes_for_driver
from probe_studio.engines.godot.launch import Launch
from probe_studio.engines.godot.level import add_ground
from probe_studio.engines.godot.platforms import Movers, Platform
from probe_studio.engines.godot.tracking import FIRST_WATCH, movers_in
from probe_studio.importers.assembly import colliders_of
from probe_studio.importers.level import Level
from probe_studio.physics.moving import range_of
from probe_studio.physics.world import World
from probe_studio.runs.scripts import Region, Script, Stall, StopRule
from probe_studio.scene.model import Collider, common_angles, with_angles
from probe_studio.scene.player import Held
from probe_studio.scene.units import Units

Rows = NDArray[Any]

# The columns of playing.gd, in pixels with y down.
ROW = np.dtype(
    [
        ("soles", "<f8", 2),
        ("velocity", "<f8", 2),
        ("grounded", "<f8"),
        ("on_wall", "<f8"),
        ("size", "<f8", 2),
        ("on_other", "<f8"),
        ("is_rough", "<f8"),
        ("flag_is_ours", "<f8"),
        ("ignores_walls", "<f8"),
    ]
)
# None of these endings is a fault.
ENDINGS = {
    "changed-scene": "The game changed or reloaded its scene",
    "removed": "The game removed the player, or switched it off",
    "paused": "The game paused, or changed the speed of time",
    "teleported": "The game moved the player elsewhere",
    "quit": "The game quit",
}
# This stands in for the reply of a game that quit.
QUIT: Json = {"frames": "", "poses": "", "details": [], "ending": "quit"}
_SAME_TRACK = 0.5  # Pixels.
_SAME_PACE = 0.03


class Played(NamedTuple):
    """What a run of the game is measured against."""

    setup: Setup  # Its level is the one that the game built.
    platforms: tuple[Platform, ...]


class _Ground(NamedTuple):
    colliders: tuple[Collider, ...]
    platforms: tuple[Platform, ...]


class Playable(NamedTuple):
    """A game whose level and player have been read."""

    game: Game
    knobs: tuple[Knob, ...]
    ground: str  # The digest of its level's colliders.

    def opening(self, setup: Setup, *, quiet: bool) -> Json:
        """What every run with this setup asks for. Raises GameError."""
        colliders, units = setup.scene.colliders, setup.scene.units
        drawn = [each for each in colliders if not each.imported]
        replaces_level = len(drawn) == len(colliders)
        if not replaces_level and ground_digest(colliders) != self.ground:
            raise GameError(
                "the level was edited here, and the game does not have those edits: import it again"
            )
        changes = changes_for_driver(changed_knobs(self.knobs, setup.arguments, units), self.game.copy)
        game = self.game.without_platforms() if replaces_level else self.game
        return restart(game, changes, quiet=quiet) | {
            "flag": self.game.launch.flag,
            "replaces_level": replaces_level,
            "ground": [_outline(each, units, self.game.copy.tick_rate) for each in drawn],
            "bottom": min((setup.world.geometry.bottom - FALL_OUT_DEPTH) * units.y_scale, ENDLESS),
        }

    def with_level_as_built(self, setup: Setup, opening: Json) -> Played:
        """A changed value may build other ground, or move it otherwise, so the level is then read again."""
        if opening["replaces_level"]:
            return Played(setup, ())
        colliders, platforms = self._ground(setup)
        if not colliders or (platforms == self.game.platforms and not self.ground_shift(setup)):
            return Played(setup, self.game.platforms)
        scene = setup.scene
        built = with_angles(colliders, **common_angles(scene.colliders))
        scene = replace(scene, colliders=(*built, *(each for each in scene.colliders if not each.imported)))
        return Played(replace(setup, scene=scene, world=World(scene)), platforms)

    def ground_shift(self, setup: Setup) -> float:
        """Raises GameError."""
        if not (built := self._ground(setup).colliders):
            return 0.0
        units = setup.scene.units
        usual = _built_ground(self.game, (), units).colliders
        if [len(each.points) for each in built] != [len(each.points) for each in usual]:
            return math.inf
        return max(_shift(new, old, units) for new, old in zip(built, usual, strict=True))

    def _ground(self, setup: Setup) -> _Ground:
        """Empty if nothing has changed that a level's script could read."""
        changed = changed_knobs(self.knobs, setup.arguments, setup.scene.units)
        around = tuple(each for each in changed if each[0].of_level)
        return _built_ground(self.game, around, setup.scene.units) if around else _Ground((), ())


def _shift(new: Collider, old: Collider, units: Units) -> float:
    """A platform of another class may run a frame behind, and is still on the same track."""
    if not (new.motion or old.motion):
        return float(np.abs(new.points - old.points).max())
    if not (new.motion and old.motion):
        return math.inf
    shift = float(np.abs(range_of(new) - range_of(old)).max())
    is_as_fast = math.isclose(new.motion.duration, old.motion.duration, rel_tol=_SAME_PACE)
    return shift * (shift * units.pixels_per_metre > _SAME_TRACK) if is_as_fast else math.inf


@lru_cache(16)
def _built_ground(game: Game, changed: tuple[tuple[Knob, str], ...], units: Units) -> _Ground:
    """Platforms take long to record, and so are recorded again only if one of them has changed."""
    changes = changes_for_driver(changed, game.copy)
    watches = any(each.kind == "class" for each, _ in changed)
    survey = ask(game, {"do": "describe", "watch": FIRST_WATCH * watches} | restart(game, changes)).reply
    movers = Movers(game.platforms, dict.fromkeys(game.moving, ""))
    if watches:
        found = {each.key: each for each in movers_in(game, survey, units, changes).platforms}
        if any(each.key not in found for each in game.platforms):
            raise GameError("with that class, a platform no longer moves")
        movers = movers._replace(platforms=tuple(found[each.key] for each in game.platforms))
    level = Level(units=units, keeps_seams=True)
    add_ground(level, survey, movers, game.copy.tick_rate)
    return _Ground(tuple(colliders_of(level)), movers.platforms)


@memoize_by_identity
def ground_digest(colliders: tuple[Collider, ...]) -> str:
    return digest_of(
        b"".join(
            each.points.tobytes() + repr((each.one_way, each.motion)).encode()
            for each in colliders
            if each.imported
        )
    )


def first_frame(script: Script, rate: float) -> int:
    """The frame of the platforms' motion at which the script starts."""
    return round(script.time * rate)


def play_request(opening: Json, game: Game, script: Script, units: Units, *, detailed: bool = False) -> Json:
    return opening | {
        "do": "play",
        "at": units.game_from_world(script.start),
        "keys": held_keys(game.launch, script.inputs),
        "wait": first_frame(script, game.copy.tick_rate),
        "stop": script.stop and _stop_rule(script.stop, units),
        "detailed": detailed,
    }


def held_keys(launch: Launch, inputs: Iterable[Held]) -> list[tuple[list[str], int]]:
    directions = "", launch.right, launch.left
    return [
        (list(filter(None, (directions[each.move], launch.jump * each.jump))), each.frames) for each in inputs
    ]


def rows_of(reply: Json) -> Rows:
    return np.frombuffer(base64.b64decode(reply["frames"]), ROW)


def _outline(collider: Collider, units: Units, rate: float) -> Json:
    points = collider.points * (units.pixels_per_metre, units.y_scale)
    outline: Json = {"points": points.tolist(), "closed": collider.closed, "one_way": collider.one_way}
    outline["margin"] = collider.one_way_margin * units.pixels_per_metre or 1.0
    if motion := collider.motion:
        rows = [
            (seconds * rate, *units.game_from_world((dx, dy)), -math.radians(degrees))
            for seconds, dx, dy, degrees in motion.keys
        ]
        outline["motion"] = {"rows": rows, "repeat": motion.repeat, "carries": motion.carries}
        outline["motion"]["pivot"] = units.game_from_world(collider.pivot)
    return outline


def _stop_rule(rule: StopRule, units: Units) -> Json:
    def in_pixels(condition: Stall | Region, lengths: Sequence[str]) -> Json:
        scales = {name: units.y_scale if name == "top" else units.pixels_per_metre for name in lengths}
        scaled = {name: getattr(condition, name) * scale for name, scale in scales.items()}
        return condition._asdict() | {
            name: value if math.isfinite(value) else math.copysign(ENDLESS, value)
            for name, value in scaled.items()
        }

    return {
        "after": rule.after,
        "stalls": [
            in_pixels(each, ("horizontal", "vertical")) for each in rule.conditions if isinstance(each, Stall)
        ],
        "regions": [
            in_pixels(each, ("left", "right", "top")) for each in rule.conditions if isinstance(each, Region)
        ],
    }
