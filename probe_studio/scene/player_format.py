"""The player's settings and a run's inputs, as files hold them."""

from dataclasses import asdict
from typing import Any

from probe_studio.common import json_values as values
from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import Keys, Record
from probe_studio.scene.player import MOST_FRAMES, RANGES, Held, Input, Player

_SWITCHES = ("clamping", "slope_limiting")
_PLAYER, _INPUT = Keys(*RANGES, *_SWITCHES), Keys("move", "jump", "frames")


def read_player(value: object, place: str, warnings: list[str]) -> Player:
    record = Record(value, place, _PLAYER, warnings)
    settings: dict[str, Any] = {
        name: record.get(name, values.number, getattr(Player, name)) for name in RANGES
    }
    settings |= {name: record.get(name, values.flag, True) for name in _SWITCHES}
    try:
        return Player(**settings, extra=record.extra)
    except SceneError as error:
        raise SceneError(f"{place}: {error}") from None


def player_object(player: Player) -> dict[str, Any]:
    return {name: value for name, value in asdict(player).items() if name != "extra"} | player.extra


def read_inputs(value: object, place: str) -> tuple[Held, ...]:
    inputs = []
    for index, item in enumerate(values.items(value, place)):
        misspellings: list[str] = []
        record = Record(item, f"{place}[{index}]", _INPUT, misspellings)
        move, frames = record.get("move", values.number, 0.0), record.get("frames", values.number, 1.0)
        if misspellings:
            raise SceneError(misspellings[0].replace(" is kept but ignored", ""))
        if move not in (-1, 0, 1):
            raise SceneError(f"{record.place}: move is {move:g}, but must be -1, 0 or 1")
        if frames < 1 or not frames.is_integer():
            raise SceneError(f"{record.place}: frames is {frames:g}, but must be a whole number over 0")
        inputs.append(Held(Input(int(move), record.get("jump", values.flag, False)), int(frames)))
    if not 0 < (count := sum(held.frames for held in inputs)) <= MOST_FRAMES:
        raise SceneError(f"{place}: there are {count:,} frames, but a run has from 1 to {MOST_FRAMES:,}")
    return tuple(inputs)


def inputs_object(inputs: tuple[Held, ...]) -> list[dict[str, Any]]:
    return [
        {"move": move, **({"jump": True} if jump else {}), "frames": frames}
        for (move, jump), frames in inputs
    ]
