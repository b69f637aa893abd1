"""How to start a game and steer its player. A scene keeps this as `source.game`."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from probe_studio.common import json_values as values
from probe_studio.common.errors import SceneError
from probe_studio.scene.limits import check_range

_LONGEST_WAIT = 600.0  # Seconds.
# Godot evaluates the flag, and a call with arguments would let a scene's file run code of its own choosing.
_SAFE_FLAG = re.compile(r"""(?:get_node\("[\w/% -]+"\)|\(\)|[^()])*""")
_TYPED_STEP = re.compile(r"wait\s+(\d*\.?\d+)\s*s?|(key|button)\s+(.+)", re.I)


class PreludeStep(NamedTuple):
    action: str  # One of "wait", "key" and "button".
    value: Any  # Seconds, a key's name, or a button's text.

    @property
    def text(self) -> str:
        return f"wait {self.value:g} s" if self.action == "wait" else f"press the {self.action} {self.value}"


class Launch(NamedTuple):
    """What is empty is found by trying."""

    prelude: tuple[PreludeStep, ...] = ()  # It leads from the start to a player that answers its keys.
    player: str = ""  # The node's path from the root.
    left: str = ""  # A key by Godot's name for it, or "action:" and the name of an action.
    right: str = ""
    jump: str = ""
    flag: str = ""  # An expression of the player's that says whether it is grounded, in place of is_on_floor.

    @property
    def keys(self) -> list[str]:
        """Every key that is pressed, those of the prelude too."""
        pressed = [each.value for each in self.prelude if each.action == "key"]
        return list(filter(None, (*pressed, self.left, self.right, self.jump)))

    def described(self) -> dict[str, Any]:
        return self._asdict() | {"prelude": [{each.action: each.value} for each in self.prelude]}


def launch_from(given: object) -> Launch:
    """Raises SceneError."""
    found = values.mapping(given, "source.game")
    steps = values.items(found.get("prelude", []), "source.game.prelude")
    texts = (values.text(found.get(name, ""), f"source.game.{name}") for name in Launch._fields[1:])
    launch = Launch(tuple(_step(each, f"source.game.prelude[{at}]") for at, each in enumerate(steps)), *texts)
    if not _SAFE_FLAG.fullmatch(launch.flag):
        raise SceneError(
            f"the ground flag {values.shown(launch.flag)} may call nothing with arguments but get_node"
        )
    return launch


def prelude_text(prelude: Sequence[PreludeStep]) -> str:
    return "\n".join(f"{action} {value:{'g' * (action == 'wait')}}" for action, value in prelude)


def prelude_from(text: str) -> tuple[PreludeStep, ...]:
    """Each line is a step, as `prelude_text` writes it. Raises SceneError."""
    steps = []
    for number, line in enumerate(text.splitlines(), 1):
        place = f"line {number} of the prelude"
        if found := _TYPED_STEP.fullmatch(line.strip()):
            action, value = ("wait", float(found[1])) if found[1] else (found[2].lower(), found[3])
            steps.append(_step({action: value}, place))
        elif line.strip():
            raise SceneError(f"{place} is no step: write one such as “wait 2”, “key Enter” or “button Play”")
    return tuple(steps)


def _step(given: object, place: str) -> PreludeStep:
    match list(values.mapping(given, place).items()):
        case [("wait", seconds)]:
            check_range(place, seconds := values.number(seconds, place), 0, _LONGEST_WAIT, "s")
            return PreludeStep("wait", seconds)
        case [("key" | "button" as action, name)]:
            return PreludeStep(action, values.text(name, place))
    raise SceneError(f'{place}: a step has just one of "wait", "key" and "button"')
