"""The level and the body as the running engine has them, script-made ground included."""

import math
from collections.abc import Iterator

import numpy as np

from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.executable import GameError
from probe_studio.engines.godot.platforms import Movers
from probe_studio.importers.character import Character, Fact
from probe_studio.importers.godot import guess_scale
from probe_studio.importers.godot.shapes import kept_margin, layer_of
from probe_studio.importers.level import Level, Outline, Surface
from probe_studio.scene.model import Floats
from probe_studio.scene.motion import MovableBody
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2

FROM_THE_GAME = "the running game"
_ROUND = {"CapsuleShape2D", "CircleShape2D"}
_BOUNDARY_MARGIN = 20.0  # Metres. An endless boundary is kept this far beyond the rest of the level.


def read_player(level: Level, survey: Json, player_path: str) -> None:
    """It sets the units too. `survey` is the driver's description. Raises GameError for an odd player."""
    player = survey["player"]
    if not all(player["size"]):
        raise GameError(f"{player_path} has no collision shape that is switched on")
    if player["floats"] or not player["stands_up"]:
        why = "its motion_mode is Floating" if player["floats"] else "its up_direction is not straight up"
        raise GameError(f"{player_path} cannot be judged, since {why}: only floors that are below it can")
    level.set_units(*guess_scale(survey["tile_size"], player["size"][1]), y_down=True)
    level.start, level.keeps_seams = Vec2(*player["origin"]), True
    level.character = _character(player, player_path, level)


def add_ground(level: Level, survey: Json, movers: Movers, rate: float) -> None:
    level.knows_motion, surfaces = True, _surfaces(level, survey, movers, rate)
    platforms = {each.key for each in movers.platforms}
    actors = {key: path for key, path in survey["actors"].items() if key not in platforms}
    for key, why in movers.left_out.items():
        if key not in actors:
            level.leave_out(why, name_of(key))
    for path in dict.fromkeys(actors.values()):
        level.leave_out("it is a character or a rigid body", name_of(path))
    shapes = [
        each for each in survey["shapes"] if not (each["key"] in actors or each["key"] in movers.left_out)
    ]
    names = dict(enumerate(survey["layer_names"], 1))
    for shape in sorted(shapes, key=lambda each: each["kind"] == "boundary"):
        surface = surfaces.get(shape["key"], Surface())._replace(
            layer=layer_of(shape["layers"], names), one_way_margin=kept_margin(shape.get("margin", 1))
        )
        name = name_of(shape["key" if surface.may_move else "path"])
        for points, closed in _outlines(shape, level):
            level.add(name, points, closed=closed, one_way=shape["one_way"], surface=surface)


def _surfaces(level: Level, survey: Json, movers: Movers, rate: float) -> dict[str, Surface]:
    """Those of the bodies that move, or that are made to."""
    platforms, found = {each.key: each for each in movers.platforms}, {}
    for key, body in survey["bodies"].items():
        if (platform := platforms.get(key)) or body["is_kinematic"]:
            *origin, angle = body["home"]
            pose = level.units.world_from_game(origin), round(-math.degrees(angle), 4) + 0.0
            movable = MovableBody(name_of(key), *pose, not platform or platform.carries)
            found[key] = Surface(may_move=movable, motion=platform and platform.motion(level.units, rate))
        if platform and platform.goes_on:
            seconds = platform.rows[-1][0] / rate
            level.assume(
                f"{name_of(key)} starts late or does not repeat, so only its first {seconds:.0f} s are "
                "known. Later frames by it are not judged."
            )
    return found


def box_of(key: str, survey: Json, units: Units) -> tuple[float, float, float, float] | None:
    """Around a body's shapes, in the game's pixels. None if it has no end."""
    shapes = [each for each in survey["shapes"] if each["key"] == key]
    if any(each["kind"] in ("boundary", "other") for each in shapes):
        return None
    points = np.vstack([each.points for shape in shapes for each in _outlines(shape, Level(units=units))])
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


def name_of(path: str) -> str:
    """As in the editor, a path leaves out the scene's root."""
    return path.partition("/")[2] or path


def _character(player: Json, path: str, level: Level) -> Character:
    kinds, (width, height) = set(player["shapes"]), player["size"]
    shape = "capsule" if kinds <= _ROUND and width <= height * 1.001 else "box"
    if player["is_rough"]:
        level.assume(
            f"The player's shape ({' and '.join(player['shapes'])}) is judged as the {shape} around it, "
            "so faults that depend on its exact shape are not looked for."
        )
    centre = Vec2(*player["soles"]) - (0.0, height / 2) - player["origin"]
    size = round(min(width, height) if shape == "capsule" else width, 3), round(height, 3)
    settings = {
        name: Fact(rounded(value), FROM_THE_GAME) for name, value in (player["settings"] or {}).items()
    }
    return Character(
        name_of(path),
        Fact(shape, FROM_THE_GAME),
        Fact(size, FROM_THE_GAME),
        Fact((round(centre.x, 3), round(centre.y, 3)), FROM_THE_GAME),
        Fact("godot4" if player["settings"] else "rigidbody", FROM_THE_GAME),
        settings,
    )


def rounded(value: float) -> float:
    """The number that was typed, from the 32 bits in which Godot keeps it."""
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _outlines(shape: Json, level: Level) -> Iterator[Outline]:
    transform, data = np.array(shape["transform"]), shape.get("data", ())
    stretch = float(np.hypot(*transform[:2].T).max())

    def placed(points: object, closed: bool = True) -> Outline:
        return Outline(np.asarray(points, float) @ transform[:2] + transform[2], closed)

    match shape["kind"]:
        case "polygon":
            yield placed(data)
        case "box":
            yield placed(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * data)
        case "circle":
            yield placed(level.arc((0.0, 0.0), (data, data), stretch=stretch))
        case "capsule":
            radius, half = data[1], data[0] / 2 - data[1]
            ends = (half, 0), (-half, 180)
            yield placed(
                np.vstack([level.arc((0.0, y), (radius, radius), at, at + 180, stretch) for y, at in ends])
            )
        case "segments":
            yield from (placed(chain, False) for chain in _chains(np.array(data).reshape(-1, 2, 2)))
        case "boundary":
            yield _boundary(placed([np.multiply(data[:2], data[2] + step) for step in (0, 1)]).points, level)
        case _:
            level.cannot_read("its shape is of no kind that ground can have", name_of(shape["path"]))


def _chains(links: Floats) -> Iterator[Floats]:
    breaks = np.flatnonzero((links[1:, 0] != links[:-1, 1]).any(axis=1)) + 1
    return (np.vstack([some[:, 0], some[-1, 1]]) for some in np.split(links, breaks) if len(some))


def _boundary(ray: Floats, level: Level) -> Outline:
    """`ray` runs from a point of the boundary along its normal."""
    on_line, normal = Vec2(*ray[0]), Vec2(*(ray[1] - ray[0])).unit()
    along, margin = Vec2(-normal.y, normal.x), _BOUNDARY_MARGIN * level.units.pixels_per_metre
    points = np.vstack([level.start or on_line, *(ring for shape in level.shapes for ring in shape.rings)])
    extent = (points - on_line) @ along
    first, last = (on_line + along * float(each) for each in (extent.min() - margin, extent.max() + margin))
    return Outline(np.array([first, last, last - normal * margin, first - normal * margin]), True)
