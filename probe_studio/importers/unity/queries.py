"""Unity's 2D physics queries: what each overload's arguments are, and the settings that they come to."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from probe_studio.common.errors import UserError
from probe_studio.importers.scripts.arithmetic import operate, truth
from probe_studio.importers.scripts.tree import Call, Place, path_of
from probe_studio.importers.scripts.values import Doubt, Value, derived, vector
from probe_studio.importers.unity.library import ALL_LAYERS, DEFAULT_LAYERS, LAYER_COUNT, Filter
from probe_studio.importers.unity.project import layer_name
from probe_studio.importers.unity.provenance import Settings
from probe_studio.scene.ground_check import CONTACT_GAP, FURTHEST, RANGES, GroundCheck
from probe_studio.scene.vector import ORIGIN, Vec2, heading

# The parameters that all overloads start with, by Unity's own names, and the shape.
_OF_PHYSICS = {
    "OverlapPoint": ("ray", "point"),
    "OverlapCircle": ("circle", "point radius"),
    "OverlapBox": ("box", "point size angle"),
    "OverlapCapsule": ("capsule", "point size direction angle"),
    "OverlapArea": ("box", "pointA pointB"),
    "Linecast": ("ray", "start end"),
    "Raycast": ("ray", "origin direction"),
    "CircleCast": ("circle", "origin radius direction"),
    "BoxCast": ("box", "origin size angle direction"),
    "CapsuleCast": ("capsule", "origin size capsuleDirection angle direction"),
}
_OF_A_COLLIDER = ("Cast", "IsTouching", "IsTouchingLayers", "OverlapCollider", "Overlap", "GetContacts")
_SQUARE = 1.0  # Degrees. A box that is turned by less is upright.
_STEEPEST = 46.0  # Degrees from straight down. A cast that is any flatter looks for a wall.
_ALIKE = 0.01
_DECIMALS = 6


class UnreadableError(UserError):
    """Its text completes "The import could not read the ground check: …"."""


@dataclass(frozen=True)
class Outline:
    """One of the player's colliders, from the soles. The shape "body" is all that is solid of it."""

    shape: str = "body"
    centre: Vec2 = ORIGIN
    size: Vec2 = ORIGIN
    meets: int = ALL_LAYERS  # The layers that it makes contacts with.
    is_trigger: bool = False
    is_exact: bool = True


def query_name(call: Call) -> str:
    """Without All or NonAlloc. It is empty for a call that is no query."""
    name = call.name.removesuffix("NonAlloc").removesuffix("All")
    if is_static(call) and name in _OF_PHYSICS:
        return name
    return (
        name
        if call.owner
        and name in (*_OF_A_COLLIDER, "Raycast")
        and not _is_3d(call)
        and (call.arguments or name == "IsTouchingLayers")
        else ""
    )


def is_static(call: Call) -> bool:
    return path_of(call.owner)[-1:] == ("Physics2D",)


def is_by_collider(call: Call) -> bool:
    return not is_static(call) or query_name(call) in _OF_A_COLLIDER


def gives_count(call: Call, arguments: Sequence[Value]) -> bool:
    has_filter = any(isinstance(each.data, Filter) for each in arguments)
    is_count = has_filter or is_by_collider(call) or call.name.endswith("NonAlloc")
    return is_count and not call.name.startswith("IsTouching")


def settings_of(call: Call, arguments: Sequence[Value], outline: Outline | None) -> Settings:
    """`outline` is the collider that the call is about. A value that is not known stays so."""
    name, given = query_name(call), dict(zip(parameters_of(call, arguments), arguments, strict=False))
    if is_by_collider(call):
        if outline is None:
            raise UnreadableError(f"it is not clear which of the player's colliders {call.name} is called on")
        if name == "IsTouching" and "contactFilter" not in given:
            raise UnreadableError("IsTouching asks about one other collider")
        settings = settings_of_collider(outline, is_cast="direction" in given)
        if name == "Raycast":
            settings = _placed(vector(*outline.centre)) | {"shape": Value("ray"), "layers": Value(ALL_LAYERS)}
    else:
        settings = {"shape": Value(_OF_PHYSICS[name][0]), "layers": Value(DEFAULT_LAYERS)}
        settings |= _geometry(name, given)
    if "direction" in given and not name.startswith("Overlap"):
        distance = given.get("distance", Value(math.inf))
        settings["direction"] = _heading(given["direction"])
        settings["distance"] = derived(FURTHEST, distance) if distance.data == math.inf else distance
    mask = given.get("layerMask")
    if chosen := given.get("contactFilter"):
        fields = chosen.data.fields if isinstance(chosen.data, Filter) else {"useLayerMask": chosen}
        mask = _if_used(fields.get("useLayerMask"), fields.get("layerMask", Value(0)), Value(ALL_LAYERS))
        mask = mask.doubted(chosen.doubts)
        if not name.startswith("Overlap"):  # An overlap has no normal to filter by.
            settings["max_angle"] = _if_used(fields.get("useNormalAngle"), _arc(fields), Value(180.0))
    if mask:
        is_contact = is_by_collider(call) and "direction" not in given and not name.startswith("Overlap")
        settings["layers"] = operate("&", [mask, settings["layers"]]) if is_contact else mask
    if "minDepth" in given:
        settings["layers"] = in_doubt(settings["layers"], "what is within its depths", call.at)
    return settings


def settings_of_collider(outline: Outline, *, is_cast: bool = False) -> Settings:
    """What the collider touches. A solid one touches across the gap at which Unity lets it rest."""
    settings = {"shape": Value(outline.shape), "layers": Value(outline.meets), "distance": Value(0.0)}
    if outline.shape == "body":
        return settings
    width, height = (
        side + 2 * CONTACT_GAP * (not is_cast and not outline.is_trigger) for side in outline.size
    )
    sizes = {"radius": width / 2} if outline.shape == "circle" else {"width": width, "height": height}
    return settings | _placed(vector(*outline.centre)) | {name: Value(each) for name, each in sizes.items()}


def in_doubt(value: Value, unknown: str, at: Place) -> Value:
    return value.doubted([Doubt("unknown", unknown, at)])


def plain(settings: Settings, layers: Mapping[int, str], used: Sequence[int] = ()) -> dict[str, Any]:
    """The settings that are known, as a GroundCheck takes them. `used` are layers that may have no name."""
    found: dict[str, Any] = {}
    for name, value in settings.items():
        if name == "layers" and isinstance(value.data, int):
            every = sorted({*layers, *used})
            chosen = [each for each in range(LAYER_COUNT) if value.data >> each & 1]
            chosen = [each for each in chosen if each in every] if len(chosen) > LAYER_COUNT / 2 else chosen
            is_all = value.data & ALL_LAYERS == ALL_LAYERS
            found[name] = None if is_all else tuple(layer_name(each, dict(layers)) for each in chosen)
        elif name in RANGES and value.number is not None:
            least, most = RANGES[name]
            number = abs(value.number) if name in ("width", "height") else value.number
            found[name] = round(float(min(max(number, least), most)), _DECIMALS) + 0.0
        elif name in ("shape", "own_layer"):
            found[name] = value.data
    return found


def _is_3d(call: Call) -> bool:
    return path_of(call.owner)[-1:] == ("Physics",)


def parameters_of(call: Call, arguments: Sequence[Value]) -> list[str]:
    """The name of the parameter that each argument is for."""
    name = query_name(call)
    if is_by_collider(call):
        if name in ("Cast", "Overlap", "OverlapCollider") and arguments[1:] and _is_angle(call, arguments):
            raise UnreadableError(f"{call.name} is given a place of its own for the collider")
        first = ["collider"] * is_static(call) + ["direction"] * (name in ("Cast", "Raycast"))
    else:
        first = _OF_PHYSICS[name][1].split()
    distance = ["distance"] * ("direction" in first and not name.startswith("Overlap"))
    rest = arguments[len(first) :]
    # A filter that is not known is told from a list of results by what follows it: never a number.
    is_filtered = bool(rest) and isinstance(rest[0].data, Filter)
    is_filtered |= (
        is_by_collider(call)
        and len(rest) > 1
        and not rest[1].known
        and (name != "Cast" or (rest[2:3] != [] and type(rest[2].data) is not bool))
    )
    if is_filtered:
        # Unity 6 can return its results, and then the distance comes straight after the filter.
        has_results = not (rest[1:] and type(rest[1].data) in (int, float))
        names = [*first, "contactFilter", *["results"] * has_results, *distance]
    else:
        has_results = gives_count(call, ())
        masks = ["layerMask", "minDepth"] * (name != "Cast")
        names = [*first, *["results"] * has_results, *distance, *masks]
    labels = call.labels or [""] * len(arguments)
    given = [label or own for label, own in zip(labels, names, strict=False)]
    if missing := [each for each in first if each not in given]:
        raise UnreadableError(f"{call.name} is given no {missing[0]}")
    return given


def _is_angle(call: Call, arguments: Sequence[Value]) -> bool:
    """Some overloads begin with a position and an angle, and no other has a number second."""
    return type(arguments[1].data) in (int, float) and not any(call.labels[1:2])


def _geometry(name: str, given: dict[str, Value]) -> Settings:
    if name == "Linecast":
        way = operate("-", [given["end"], given["start"]])
        length = derived(way.pair and way.pair.length, way)
        return _placed(given["start"]) | {"direction": _heading(way), "distance": length}
    if name == "OverlapArea":
        corners = [given["pointA"], given["pointB"]]
        given = {"point": operate("/", [operate("+", corners), Value(2.0)]), "size": operate("-", corners)}
    settings = _placed(given.get("point") or given["origin"]) | {"distance": Value(0.0)}
    if "radius" in given:
        settings["radius"] = given["radius"]
    if size := given.get("size"):
        sides, angle = [size.part("x"), size.part("y")], given.get("angle", Value(0))
        quarters, off = divmod((angle.number or 0) + _SQUARE, 90)
        if angle.number is None or not off <= 2 * _SQUARE:
            turn = "an angle that is not known" if angle.number is None else f"{angle.number:g}°"
            raise UnreadableError(f"its {_OF_PHYSICS[name][0]} is turned by {turn}")
        # A capsule that is shorter along its axis than across it is a circle.
        if (axis := given.get("capsuleDirection" if "Cast" in name else "direction")) and "Capsule" in name:
            along = 0 if axis.number else 1
            if axis.known and size.pair and abs(size.pair[along]) < abs(size.pair[1 - along]):
                sides[along] = sides[1 - along]
        settings["width"], settings["height"] = (
            each.doubted(angle.doubts) for each in sides[:: -1 if quarters % 2 else 1]
        )
    return settings


def _placed(point: Value) -> Settings:
    return {"x": point.part("x"), "y": point.part("y")}


def _heading(way: Value) -> Value:
    """Degrees from straight down, towards +x."""
    pair = way.pair
    return derived(pair and math.degrees(math.atan2(pair.x, 0.0 - pair.y)), way)


def _if_used(flag: Value | None, value: Value, otherwise: Value) -> Value:
    if flag is None or isinstance(flag.data, Filter):
        return otherwise
    is_on = truth(flag)
    return flag if is_on is None else (value if is_on else otherwise).doubted(flag.doubts)


def _arc(fields: dict[str, Value]) -> Value:
    """The filter's angles are from +x, so 90 is level. Only an arc that is even about it can be followed."""
    least, most = (fields.get(f"{end}NormalAngle", Value(0.0)) for end in ("min", "max"))
    is_outside = truth(fields.get("useOutsideNormalAngle", Value(False)))
    if least.number is None or most.number is None or is_outside or not least.number <= 90 <= most.number:
        return Value()
    if most.number - least.number > 359:
        return Value(180.0)
    return derived(
        most.number - 90 if abs(least.number + most.number - 180) <= 2 * _SQUARE else None, least, most
    )


def is_under_feet(check: GroundCheck, body: Vec2) -> bool:
    """Whether it looks down from the lower half of the body, as no check for a wall or a ceiling does."""
    if check.distance and abs(check.direction) > _STEEPEST:
        return False
    if check.shape == "body":
        return True
    low, high = extent_of(check, body)
    is_within = abs(check.x) <= body.x / 2 + (high.x - low.x) / 2
    return is_within and low.y < body.y / 4 and (check.distance > 0 or check.y < body.y * 0.75)


def extent_of(check: GroundCheck, body: Vec2) -> tuple[Vec2, Vec2]:
    """The corners of all that it sweeps."""
    sizes = {"body": body, "ray": Vec2(0.0, 0.0), "circle": Vec2(2 * check.radius, 2 * check.radius)}
    half = sizes.get(check.shape, Vec2(check.width, check.height)) * 0.5
    start = Vec2(0.0, half.y) if check.shape == "body" else Vec2(check.x, check.y)
    end = start + heading(check.direction - 90) * check.distance
    return Vec2(*map(min, start, end)) - half, Vec2(*map(max, start, end)) + half


def joined(checks: Sequence[GroundCheck]) -> GroundCheck:
    """One for several of which any will do. They may differ in their masks, or lie evenly side by side."""
    first, across = checks[0], sorted({each.x for each in checks})
    masks = [{name for each in checks if each.x == x for name in each.layers or ()} for x in across]
    gaps = [after - before for before, after in pairwise(across)]
    is_alike = all(_is_nearly(each, first) for each in checks)
    if (
        not is_alike
        or any(each != masks[0] for each in masks)
        or len(across) > RANGES["count"][1]
        or (gaps and max(gaps) - min(gaps) > _ALIKE)
    ):
        raise UnreadableError("it is several queries that differ, and not one row of the same")
    shared = [
        each for each in first.sources if all(other.source_of(each.setting) == each for other in checks)
    ]
    return replace(
        first,
        x=round((across[0] + across[-1]) / 2, _DECIMALS) + 0.0,
        count=len(across),
        spread=round(across[-1] - across[0], _DECIMALS),
        layers=None if any(each.layers is None for each in checks) else tuple(masks[0]),
        sources=tuple(shared),
        assumed=tuple(dict.fromkeys(name for each in checks for name in each.assumed)),
    )


def _is_nearly(one: GroundCheck, other: GroundCheck) -> bool:
    """Points that were placed by hand are never quite level."""
    return all(
        abs(value - other.settings[name]) <= _ALIKE if name in RANGES else value == other.settings[name]
        for name, value in one.settings.items()
        if name not in ("x", "layers")
    )
