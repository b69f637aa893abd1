"""Watching what moves in a running game, to tell its platforms from its enemies and to record them."""

import numpy as np

from probe_studio.engines.godot.engine import GameQuit, Json
from probe_studio.engines.godot.game import PLAY, Game, ask, restart
from probe_studio.engines.godot.level import box_of
from probe_studio.engines.godot.platforms import Movers, Platform, fitted, reported_poses
from probe_studio.importers.godot.ground import ENEMY
from probe_studio.scene.units import Units

FIRST_WATCH = 5.0  # Seconds. A StaticBody2D that has not moved by then is taken for still ground.
_WATCHES = 16.0, 60.0  # Seconds. The second is for a body whose cycle does not show in the first.
_STAND = 0.5  # Seconds.


def movers_in(game: Game, survey: Json, units: Units, changes: Json | None = None) -> Movers:
    """`survey` is the driver's description of the game with those changes. Raises GameError."""
    results, waiting = dict[str, Platform | str](), list[Platform]()
    for key in survey["moving"]:
        body = survey["bodies"][key]
        if ENEMY.search(" ".join([key.partition("/")[2], *body["groups"]])):
            results[key] = "it is named as an enemy"
        elif box := box_of(key, survey, units):
            waiting.append(Platform(key, tuple(body["home"]), box, body["layers"]))
        else:
            results[key] = "it moves, and has no end"
    for seconds in _WATCHES:
        if waiting:
            results |= _tracked(game._replace(platforms=tuple(waiting)), seconds, changes)
        waiting = [
            each for each in waiting if not (isinstance(it := results[each.key], Platform) and it.repeats)
        ]
    for key, each in results.items():
        if isinstance(each, Platform) and all(_ends_a_stand(game, each, at, changes) for at in (0.0, 0.4)):
            results[key] = "standing on it ends the run, so it is a hazard"
    return Movers(
        tuple(each for each in results.values() if isinstance(each, Platform)),
        {key: each for key, each in results.items() if isinstance(each, str)},
    )


def _tracked(game: Game, seconds: float, changes: Json | None) -> dict[str, Platform | str]:
    rate, count = game.copy.tick_rate, len(game.platforms)
    reply = ask(game, {"do": "track", "frames": round(seconds * rate)} | restart(game, changes)).reply
    poses, velocities = (reported_poses(reply[name], count)[:, 1:] for name in ("poses", "velocities"))
    return {each.key: fitted(each, poses[at], velocities[at], rate) for at, each in enumerate(game.platforms)}


def _ends_a_stand(game: Game, platform: Platform, share: float, changes: Json | None) -> bool:
    """The player is put on its top, at that share of its cycle or of its first seconds."""
    rate = game.copy.tick_rate
    wait = round(share * min(platform.rows[-1][0], FIRST_WATCH * rate))
    [(left, top, right, _)] = platform.boxes_at(platform.poses_at(np.array([wait], float))).tolist()
    request = PLAY | {
        "at": ((left + right) / 2, top - 0.1),
        "wait": wait,
        "keys": [([], round(_STAND * rate))],
    }
    try:
        return bool(ask(game, request | restart(game, changes)).reply["ending"])
    except GameQuit:
        return True
