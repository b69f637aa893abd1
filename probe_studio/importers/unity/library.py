"""The part of Unity's scripting API that needs no scene: its mathematics, layer masks and contact filters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from probe_studio.importers.scripts.arithmetic import built_in, operate
from probe_studio.importers.scripts.engine import Engine
from probe_studio.importers.scripts.tree import Call, Expression, Method
from probe_studio.importers.scripts.values import NULL, Symbol, Value, Vector, derived, vector
from probe_studio.importers.unity.provenance import Nudge, nudged

LAYER_COUNT = 32
ALL_LAYERS = (1 << LAYER_COUNT) - 1
DEFAULT_LAYERS = ALL_LAYERS & ~(1 << 2)  # A query with no mask skips Ignore Raycast.
VELOCITIES = tuple(name + axis for name in ("velocity", "linearVelocity") for axis in ("", "X", "Y"))
FORCES = tuple(name + axis for name in ("AddForce", "AddRelativeForce") for axis in ("", "X", "Y"))
STICKS = ("GetAxis", "GetAxisRaw", "ReadValue")
_CONSTANTS = {
    "float.MaxValue": Value(float("inf")),
    "Physics2D.AllLayers": Value(ALL_LAYERS),
    "Physics2D.DefaultRaycastLayers": Value(DEFAULT_LAYERS),
    "Physics2D.IgnoreRaycastLayer": Value(ALL_LAYERS ^ DEFAULT_LAYERS),
    **{f"ForceMode2D.{name}": Value(name) for name in ("Force", "Impulse")},
    **{f"CapsuleDirection2D.{name}": Value(n) for n, name in enumerate(("Vertical", "Horizontal"))},
}


@dataclass(frozen=True)
class Bounds:
    centre: Value
    size: Value


@dataclass(eq=False)
class Filter:
    """A ContactFilter2D, with its fields as they were last set."""

    fields: dict[str, Value] = field(default_factory=dict)


class Library(Engine):
    def __init__(self, layers: Mapping[int, str], nudge: Nudge | None = None) -> None:
        self.layers, self.nudge = dict(layers), nudge

    def evaluated(self, expression: Expression, value: Value) -> Value:
        return nudged(value, self.nudge)

    def layer_named(self, name: str) -> int:
        return next((index for index, each in self.layers.items() if each == name), -1)

    def member(self, owner: Value, name: str) -> Value | None:
        match owner.data, name:
            case Symbol("ContactFilter2D"), "noFilter":
                return Value(Filter())
            case Symbol(path), _:
                return _CONSTANTS.get(f"{path}.{name}")
            case Bounds(centre, size), _:
                half = operate("/", [size, Value(2.0)])
                corners = {"min": operate("-", [centre, half]), "max": operate("+", [centre, half])}
                return (corners | {"center": centre, "size": size, "extents": half}).get(name)
            case Filter(fields), _:
                return fields.get(name)
            case int(), "value":  # Of a LayerMask.
                return owner
            case tuple(items), "Length" | "Count":
                return Value(len(items))
        return None

    def stores(self, owner: Value, name: str, value: Value) -> bool:
        if isinstance(owner.data, Filter):
            owner.data.fields[name] = value
        return isinstance(owner.data, Filter)

    def call(self, owner: Value, call: Call, arguments: Sequence[Value]) -> Value | None:
        if isinstance(owner.data, Filter):
            return _set_filter(owner, call.name, arguments)
        match owner.data.path if isinstance(owner.data, Symbol) else "", call.name, arguments:
            case _, "ContactFilter2D", []:
                return Value(Filter())
            case _, "nameof", [_]:
                return Value(call.arguments[0].text.rpartition(".")[2])
            case "LayerMask", "NameToLayer", [Value(data=str(name))]:
                return derived(self.layer_named(name), *arguments)
            case "LayerMask", "GetMask", _ if all(isinstance(each.data, str) for each in arguments):
                found = {self.layer_named(each.data) for each in arguments} - {-1}
                return derived(sum(1 << each for each in found), *arguments)
            case "Mathf", "Sign", [value] if value.number is not None:
                return derived(-1.0 if value.number < 0 else 1.0, value)
            case "Mathf", "RoundToInt" | "Round", [value] if value.number is not None:
                return derived((float if call.name == "Round" else int)(round(value.number)), value)
            case "Mathf", "Clamp01", [value]:
                return _share(value)
            case "Mathf" | "Vector2" | "Vector3", "Lerp", [start, end, share]:
                return between(start, end, share)
            case "Vector2" | "Vector3", "Scale", [_, _]:
                return operate("*", arguments)
            case "Vector2" | "Vector3", "MoveTowards", [Value(data=Vector()) as start, *rest]:
                return built_in(start, "move_toward", rest)
            case "Vector2" | "Vector3", "ClampMagnitude", [Value(data=Vector()) as value, most]:
                return built_in(vector(0, 0), "move_toward", [value, most])
        return None


def takes_input(method: Method) -> bool:
    """Whether it is one of the Input System's callbacks."""
    return any(each.type in ("InputValue", "CallbackContext") for each in method.parameters)


def between(start: Value, end: Value, share: Value) -> Value:
    return operate("+", [start, operate("*", [operate("-", [end, start]), _share(share)])])


def _share(value: Value) -> Value:
    return derived(None if value.number is None else min(max(float(value.number), 0.0), 1.0), value)


def _set_filter(owner: Value, method: str, arguments: Sequence[Value]) -> Value | None:
    fields, on, off = owner.data.fields, Value(True), Value(False)
    match method, arguments:
        case "SetLayerMask", [mask]:
            fields |= {"useLayerMask": on, "layerMask": mask}
        case "SetNormalAngle", [least, most]:
            fields |= {"useNormalAngle": on, "minNormalAngle": least, "maxNormalAngle": most}
        case "ClearLayerMask", []:
            fields["useLayerMask"] = off
        case "NoFilter", []:
            fields.clear()
            return owner
    return Value(NULL)
