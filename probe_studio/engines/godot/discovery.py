"""Finding the way into a game, its player and its keys, by trying them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from probe_studio.engines.godot.engine import GameQuit, ScriptError, on_every_core
from probe_studio.engines.godot.executable import GameError
from probe_studio.engines.godot.game import Game, ask, restart, script_error
from probe_studio.engines.godot.launch import Launch, PreludeStep

_HOLD, _STEP_AWAY = 1 / 3, 0.5  # Seconds.
_USUAL_WAIT, _LONGEST_WAIT = 1.0, 5.0
_SHORTER_WAITS = 0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0
_MOVED = 0.5  # Pixels.
_AS_FAR = 0.95
_DEEPEST_MENU = 3
_RAW_KEYS = "Left", "Right", "Space", "A", "D", "W", "Up", "Z", "X", "C"  # A script may poll these itself.
_MENU_KEYS = "Enter", "Space"
_WAY_IN = re.compile(r"play|start|new|begin|continue|\b0?1\b|level.?0?1\b", re.I)
_STEERING = {"left": "ui_left", "right": "ui_right", "jump": "ui_select"}  # The last is on Space.
_WAY_OUT = re.compile(r"quit|exit|escape|display|multi", re.I)


class _Observation(NamedTuple):
    """What a game showed while some keys were held."""

    paths: Mapping[str, list[list[float]]] = {}  # By body.
    keys: Mapping[str, list[str]] = {}  # By action.
    buttons: Sequence[str] = ()
    scene: str = ""
    is_3d: bool = False
    errors: Sequence[ScriptError] = ()


class _Effect(NamedTuple):
    """How a key changed a body's path, in pixels."""

    across: float
    rise: float


def discovered(game: Game, progress: Callable[[str], None]) -> Launch:
    """Fills in what the game's launch lacks. Raises GameError."""
    given, observations = game.launch, list[_Observation]()
    if given.player and given.left and given.right:
        return given
    progress("Looking for the player and its keys")
    preludes = (
        [(given.prelude, _observe(game, given.prelude))] if given.prelude else _preludes(game, (), set())
    )
    for prelude, idle in preludes:
        progress("Looking for the player and its keys")
        observations.append(idle)
        if idle.paths and (found := _player_and_keys(game, prelude, idle)):
            found = Launch(*(own or tried for own, tried in zip(given, found, strict=True)))  # type: ignore[arg-type]
            return found if given.prelude else _with_shortest_wait(game, found)
    raise _why_none(observations)


def _observe(game: Game, prelude: tuple[PreludeStep, ...], *held: tuple[str, float]) -> _Observation:
    rate = game.copy.tick_rate
    keys = [[[key] if key else [], round(seconds * rate)] for key, seconds in held or [("", _HOLD)]]
    try:
        reply, errors = ask(
            game, {"do": "try", "keys": keys} | restart(game._replace(launch=Launch(prelude)))
        )
    except GameQuit:
        if not held and len(prelude) < 2:
            raise
        return _Observation()
    return _Observation(**reply, errors=errors)


def _preludes(
    game: Game, before: tuple[PreludeStep, ...], seen: set[object]
) -> Iterator[tuple[tuple[PreludeStep, ...], _Observation]]:
    """Waits, and then the ways through whatever menu is on show, each with what the game then shows."""
    menus = []
    for seconds in (_USUAL_WAIT, _LONGEST_WAIT):
        prelude = (*before, PreludeStep("wait", seconds))
        observed = _observe(game, prelude)
        yield prelude, observed
        if observed.scene and (state := (observed.scene, *observed.buttons, *observed.paths)) not in seen:
            seen.add(state)
            menus.append((prelude, observed))
    for prelude, observed in menus if len(before) < 2 * _DEEPEST_MENU else ():
        buttons = [each for each in observed.buttons if _WAY_IN.search(each) and not _WAY_OUT.search(each)]
        steps = [PreludeStep("button", each) for each in buttons] + [
            PreludeStep("key", each) for each in _MENU_KEYS
        ]
        for step in steps:
            yield from _preludes(game, (*prelude, step), seen)


def _keys_to_try(actions: Mapping[str, list[str]]) -> dict[str, str]:
    """Each key with the names of its actions. Escape is never pressed, since it often quits."""
    named: dict[str, str] = {}
    for action, keys in actions.items():
        is_built_in = action.startswith("ui_")
        if _WAY_OUT.search(action) or (
            is_built_in and action[3:] not in ("left", "right", "up", "accept", "select")
        ):
            continue
        # Of an action's keys, these are the ones that a player would name, and they go together.
        usable = sorted(
            (each for each in keys if each != "Escape"), key=lambda each: each not in _RAW_KEYS[:3]
        )
        for key in usable[: 2 if is_built_in else 1] or [f"action:{action}"]:
            named[key] = f"{named.get(key, '')} {action}".lower()
    return named | {key: "" for key in _RAW_KEYS if key not in named}


def _player_and_keys(game: Game, prelude: tuple[PreludeStep, ...], idle: _Observation) -> Launch | None:
    names = _keys_to_try(idle.keys)
    # Most games name their actions for what they do, and then no other key need be tried.
    likely: dict[str, str] = {}
    for own, built_in in _STEERING.items():
        keys = [key for key, name in names.items() if re.search(rf" (?!ui_)\S*{own}", name)]
        likely |= {key: names[key] for key in keys or [key for key in names if built_in in names[key]]}
    found = _tried(game, prelude, likely, steps_away=False)
    return found if found and found.jump else _tried(game, prelude, names, steps_away=True)


def _tried(
    game: Game, prelude: tuple[PreludeStep, ...], names: Mapping[str, str], *, steps_away: bool
) -> Launch | None:
    def effects(*lead: tuple[str, float]) -> dict[str, dict[str, _Effect]]:
        """By body and by key."""
        still, *observations = on_every_core(
            lambda key: _observe(game, prelude, *lead, (key, _HOLD)), ["", *names]
        )
        return {
            body: {
                key: _effect(path, observed.paths.get(body, []))
                for key, observed in zip(names, observations, strict=True)
            }
            for body, path in still.paths.items()
            if game.launch.player in ("", body)
        }

    tried = effects()
    sideways = [(abs(each.across), key) for some in tried.values() for key, each in some.items()]
    found = _best_launch(tried, names)
    if steps_away and not (found and found.jump) and (key := max(sideways, default=(0.0, "")))[0] > _MOVED:
        # The player may start against a wall, or under a low roof.
        found = _best_launch(effects((key[1], _STEP_AWAY), ("", _STEP_AWAY)), names) or found
    return found and found._replace(prelude=prelude)


def _effect(idle: list[list[float]], path: list[list[float]]) -> _Effect:
    if len(path) != len(idle):
        return _Effect(0.0, 0.0)
    apart = np.subtract(path, idle)
    return _Effect(float(apart[-1, 0]), float(-apart[:, 1].min()))


def _best_launch(effects: Mapping[str, Mapping[str, _Effect]], names: Mapping[str, str]) -> Launch | None:
    """The player answers to both directions alike. A dash goes one way only, and a follower goes less far."""
    ranked = []
    for body, by_key in effects.items():
        jumps = [
            key for key, each in by_key.items() if each.rise > _MOVED and abs(each.across) < each.rise / 4
        ]
        jump = max(
            jumps, key=lambda key: ("jump" in names[key], round(by_key[key].rise), key == "Space"), default=""
        )
        lefts, rights = (
            [key for key, each in by_key.items() if each.across * side > _MOVED] for side in (-1, 1)
        )
        for left, right in product(lefts, rights):
            hints = ("left" in names[left]) + ("right" in names[right])
            slower, faster = sorted((-by_key[left].across, by_key[right].across))
            rank = bool(jump), hints, round(slower / faster, 1), round(slower)
            ranked.append((rank, Launch((), body, left, right, jump)))
    return max(ranked, key=lambda each: each[0])[1] if ranked else None


def _with_shortest_wait(game: Game, launch: Launch) -> Launch:
    """Every run begins with the prelude, so its last wait is cut to what the player needs."""
    *before, last = launch.prelude

    def spread(seconds: float) -> float:
        prelude = (*before, PreludeStep("wait", seconds))
        observations = on_every_core(
            lambda key: _observe(game, prelude, (key, _HOLD)), (launch.left, launch.right)
        )
        paths = [each.paths.get(launch.player, []) for each in observations]
        return _effect(*paths).across if all(paths) else 0.0

    def is_enough(seconds: float) -> bool:
        return spread(seconds) >= _AS_FAR * usual

    usual, waits = spread(last.value), [*(each for each in _SHORTER_WAITS if each < last.value), last.value]
    seconds = 0.0 if is_enough(0.0) else waits[bisect_left(waits, True, 1, len(waits) - 1, key=is_enough)]
    return launch._replace(prelude=(*before, PreludeStep("wait", seconds)) if seconds else tuple(before))


def _why_none(observations: Sequence[_Observation]) -> GameError:
    if errors := [error for observed in observations for error in observed.errors]:
        return script_error(errors[0])
    if bodies := list(dict.fromkeys(body for observed in observations for body in observed.paths)):
        tried = " or ".join(bodies[:3]) + " or the others" * (len(bodies) > 3)
        return GameError(
            f"no key moves {tried} both left and right: "
            "name the player and its keys, or give the prelude of waits, keys and buttons that frees it"
        )
    if any(observed.is_3d for observed in observations):
        return GameError("this game is 3D, and only a 2D game can be run: import it without running it")
    return GameError(
        "no player was found: the scene has no CharacterBody2D or RigidBody2D. Choose a scene that has the "
        "player in it, such as project.godot's main one, or give the prelude of waits, keys and buttons to it"
    )
