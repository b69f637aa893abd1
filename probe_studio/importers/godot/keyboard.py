"""What Godot's `Input` and its events answer a script, while some actions or keys are held."""

from collections.abc import Sequence
from dataclasses import dataclass

from probe_studio.importers.godot.scripts import snake_case
from probe_studio.importers.scripts.tree import Call
from probe_studio.importers.scripts.values import Value, vector

_HELD = {"is_action_pressed", "is_key_pressed", "is_physical_key_pressed", "is_key_label_pressed"}
_STRENGTHS = {"get_action_strength", "get_action_raw_strength"}
_UNUSED_DEVICES = {"get_joy_axis": 0.0, "is_joy_button_pressed": False, "is_mouse_button_pressed": False}


@dataclass(frozen=True)
class InputEvent:
    action: str
    pressed: bool

    def member(self, name: str) -> Value:
        flags = {"pressed": self.pressed, "echo": False}
        return Value(self.action if name.endswith("keycode") else flags.get(name))


class Keyboard:
    def __init__(self) -> None:
        self.actions: dict[str, None] = {}  # Those that a script has asked about, in order.
        self.axes: dict[str, str] = {}  # The left action for each right one.
        self._before = self._held = frozenset[str]()

    def hold(self, before: frozenset[str], held: frozenset[str]) -> list[InputEvent]:
        """Begin a frame, and give the events that lead to it."""
        self._before, self._held = before, held
        return [InputEvent(action, action in held) for action in sorted(held ^ before)]

    def answer(self, call: Call, arguments: Sequence[Value], event: InputEvent | None) -> Value | None:
        """The call is of the event's method, or else of one of `Input`."""
        name = snake_case(call.name)
        if name in _UNUSED_DEVICES:
            return Value(_UNUSED_DEVICES[name])
        if event and not arguments:
            answers = {"is_pressed": event.pressed, "is_released": not event.pressed, "is_echo": False}
            return Value(answers.get(name))
        if not arguments or not name.startswith(("is_", "get_")):
            return None
        # An action whose name cannot be worked out goes by the text that asks for it.
        pairs = zip(arguments, call.arguments, strict=True)
        actions = [value.data if type(value.data) is str else each.text for value, each in pairs]
        actions = actions[: {"get_axis": 2, "get_vector": 4}.get(name, 1)]
        self.actions |= dict.fromkeys(actions)
        action, held = actions[0], [float(each in self._held) for each in actions]
        if event:
            wanted = {"is_action_pressed": event.pressed, "is_action_released": not event.pressed}
            return Value(event.action == action and wanted.get(name, True) if "is_" in name else None)
        if name in ("get_axis", "get_vector") and len(actions) in (2, 4):
            self.axes[actions[1]], across = action, held[1] - held[0]
            return Value(across) if name == "get_axis" else vector(across, held[-1] - held[-2])
        if name in _HELD or name in _STRENGTHS:
            return Value(bool(held[0]) if name in _HELD else held[0])
        edges = {
            "is_action_just_pressed": self._held - self._before,
            "is_action_just_released": self._before - self._held,
        }
        return Value(action in edges[name]) if name in edges else None
