"""What the player's scripts leave no doubt of. Only a velocity that is set straight from a key is known."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from probe_studio.common.files import text_if_any
from probe_studio.importers.character import Fact
from probe_studio.importers.godot.statements import (
    Movement,
    Statement,
    is_special_move,
    snake_case,
    statements_of_csharp,
    without_comments,
)
from probe_studio.importers.unity.documents import SCRIPT, Record
from probe_studio.importers.unity.player import PlayerObject

_VELOCITY = re.compile(r"\w+\.(linear_)?velocity(_x|_y)?")
_PAIR = re.compile(r"(?:Vector2|vector3)\(([^,]+),([^,]+)(?:,0(?:\.0)?)?\)")
_KEY = re.compile(r'Input\.get_axis(_raw)?\("[^"]*"\)|[\w.]+\.(read_value|get)<\w+>\(\)(\.x)?')
_NOT_SIDEWAYS = re.compile(r"[\w.]+\.x|0(\.0)?")
_SIDEWAYS_FORCE = re.compile(
    r"(add_(relative_)?force(_x)?|move_position)\s*\((?![^;]*(\.up\b|vector2\(0f?,))"
)
# If a script has one of these words, it may change what is named beside it.
_MENTIONS = {
    "gravity": {"gravity", "fall_multiplier"},
    "friction": {"friction"},
    "shared_material": {"friction"},
    "physics_material": {"friction"},
    "wall": {"wall_handling"},
    "move_position": {"step_up"},
    "step_": {"step_up"},
}
_DRIVE = {"speed", "acceleration", "wall_handling"}


class _Script(NamedTuple):
    record: Record
    name: str
    code: str  # In snake case, with no comments.
    statements: list[Statement]

    def field(self, name: str) -> Fact | None:
        """The value of a serialized field that the script never changes."""
        is_changed = any(each.function and each.name == name for each in self.statements)
        for key in self.record.fields:
            if snake_case(key) == name and not is_changed and self.record.text(key):
                return Fact(self.record.number(key), f"{key} in {self.name}")
        return None

    def is_key(self, factor: str) -> bool:
        values = [
            each.kind.replace("var", "") + each.value.replace(" ", "")
            for each in self.statements
            if each.name in (factor, factor.removesuffix(".x")) and each.value.strip() and each.function
        ]
        return all(_KEY.fullmatch(each) for each in values or [factor])


def movement_of(player: PlayerObject) -> Movement:
    scripts = list(_scripts_of(player))
    code = "\n".join(each.code for each in scripts)
    speeds: list[Fact | None] = []
    jumps: list[Fact | None] = []
    for script in scripts:
        for statement in script.statements:
            if not _VELOCITY.fullmatch(statement.name) or is_special_move(statement):
                continue
            across, up = _components(statement)
            if not _NOT_SIDEWAYS.fullmatch(across):
                speeds.append(_speed(across, script) if statement.always and not statement.kind else None)
            if not re.fullmatch(r"[\w.]+\.y|0(\.0)?", up):
                jumps.append(None if statement.kind else script.field(up))
    speeds += [None] * bool(_SIDEWAYS_FORCE.search(code))
    facts = {
        name: found[0]
        for name, found in (("speed", speeds), ("jump_speed", jumps))
        if len(set(found)) == 1 and found[0] and found[0].value > 0
    }
    assumed = {name for word, names in _MENTIONS.items() if word in code for name in names}
    assumed |= set() if "speed" in facts else _DRIVE
    assumed |= set() if "jump_speed" in facts else {"jump_speed", "fall_multiplier"}
    return Movement(facts, assumed)


def _scripts_of(player: PlayerObject) -> Iterator[_Script]:
    for record in (part.record for part in player.node.components):
        if record.kind != SCRIPT or not record.flag("m_Enabled", True):
            continue
        if path := player.project.asset(record.inner("m_Script").text("guid"), (".cs",)):
            text = text_if_any(path)
            code = snake_case(without_comments(text, path.name))
            yield _Script(record, path.name, code, list(filter(None, statements_of_csharp(text))))


def _components(statement: Statement) -> tuple[str, str]:
    """What it puts into the velocity across and up, with no spaces. A part that is not known is empty."""
    value = statement.value.replace(" ", "")
    if statement.name.endswith(("_x", "_y")):
        return (value, "0") if statement.name.endswith("_x") else ("0", value)
    if value == "Vector2.zero":
        return "0", "0"
    if value.startswith("Vector2.up*"):
        return "0", value.removeprefix("Vector2.up*")
    return (pair[1], pair[2]) if (pair := _PAIR.fullmatch(value)) else ("", "")


def _speed(across: str, script: _Script) -> Fact | None:
    """The field, if the expression is a key times a field."""
    first, _, second = across.partition("*")
    return (
        script.field(second)
        if script.is_key(first)
        else script.field(first)
        if script.is_key(second)
        else None
    )
