"""The level and the body as the running engine has them, script-made ground included."""

from collections.abc import Iterator

import numpy as np

from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.executable import GameError
from probe_studio.engines.godot.platforms import Movers
from probe_studio.importers.character import Character, Fact
from probe_studio.importers.godot import guess_scale, shapes
from probe_studio.importers.godot.transforms import Transform
from probe_studio.importers.level import Level, Outline, Surface
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2

FROM_THE_GAME = "the running game"


def read_player(level: Level, survey: Json, player_path: str) -> None:
    """The units are set too. `survey` is the driver's description. Raises GameError for an odd player."""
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
    ground = [
        each for each in survey["shapes"] if not (each["key"] in actors or each["key"] in movers.left_out)
    ]
    names = dict(enumerate(survey["layer_names"], 1))
    for shape in sorted(ground, key=lambda each: each["kind"] == "boundary"):
        surface = surfaces.get(shape["key"], Surface())._replace(
            layer=shapes.layer_of(shape["layers"], names),
            one_way_margin=shapes.kept_margin(shape.get("margin", 1)),
        )
        name = name_of(shape["key" if surface.may_move else "path"])
        for points, closed in _outlines(shape, level):
            marked = surface._replace(endless=shape["kind"] == "boundary" and shapes.is_endless_wall(points))
            level.add(name, points, closed=closed, one_way=shape["one_way"], surface=marked)


def _surfaces(level: Level, survey: Json, movers: Movers, rate: float) -> dict[str, Surface]:
    """The surfaces of the bodies that move, or that are made to."""
    platforms, found = {each.key: each for each in movers.platforms}, {}
    for key, body in survey["bodies"].items():
        if (platform := platforms.get(key)) or body["is_kinematic"]:
            *origin, angle = body["home"]
            movable = level.movable_body(
                name_of(key), origin, angle, carries=not platform or platform.carries
            )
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
    own = [each for each in survey["shapes"] if each["key"] == key]
    if any(each["kind"] in ("boundary", "other") for each in own):
        return None
    points = np.vstack([each.points for shape in own for each in _outlines(shape, Level(units=units))])
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


def name_of(path: str) -> str:
    """As in the editor, a path leaves out the scene's root."""
    return path.partition("/")[2] or path


def _character(player: Json, path: str, level: Level) -> Character:
    kinds, (width, height) = set(player["shapes"]), player["size"]
    shape = "capsule" if kinds <= {*shapes.ROUND_SHAPES} and width <= height * 1.001 else "box"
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
    world, data = Transform(*np.ravel(shape["transform"]).tolist()), np.array(shape.get("data", ()), float)
    match shape["kind"]:
        case "polygon":
            yield Outline(world.apply(data.reshape(-1, 2)), True)
        case "box":
            yield Outline(world.apply(shapes.CORNERS * data), True)
        case "circle":
            radii = float(data), float(data)
            yield Outline(world.apply(level.arc((0.0, 0.0), radii, stretch=world.stretch)), True)
        case "capsule":
            yield Outline(shapes.capsule(data[1], data[0], world, level), True)
        case "segments":
            yield from (Outline(world.apply(each), False) for each in shapes.chains(data.reshape(-1, 4)))
        case "boundary" if isinstance(line := shapes.boundary(data[:2], data[2], world), shapes.Boundary):
            yield from (Outline(each, True) for each in shapes.slabs([line], level))
        case _:
            level.cannot_read("its shape is of no kind that ground can have", name_of(shape["path"]))
