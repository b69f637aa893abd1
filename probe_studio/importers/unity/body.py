"""The one box or capsule that stands for the player's colliders."""

from collections.abc import Sequence

import numpy as np
import shapely

from probe_studio.importers.character import Character, Fact
from probe_studio.importers.level import Level
from probe_studio.importers.unity import flat, solids
from probe_studio.importers.unity.documents import Record
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.player import PlayerObject
from probe_studio.scene.limits import MAX_COORDINATE, MAX_RADIUS, MIN_RADIUS
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2

_DECIMALS = 6  # Unity's own numbers have seven digits.


def outline_of(node: Node, collider: Record, axis: str, level: Level) -> shapely.Geometry:
    """As it is seen along the axis. It is empty for a kind that cannot be read."""
    rings: Sequence[Floats] = []
    if collider.kind in flat.KINDS:
        rings = flat.outline_of(collider, node, level).rings
    elif collider.kind in (*solids.KINDS, "CharacterController") and np.isfinite(node.pose.position).all():
        solid = solids.solid_of(node.name, collider, node.pose)
        middle = float(solid.points[:, solids.VIEWS[axis][2]].mean())
        rings = [ring for ring in [solids.section(solid, axis, middle, level)] if ring is not None]
    if not rings or not all(np.abs(ring).max() < MAX_COORDINATE for ring in rings):
        return shapely.Polygon()
    return shapely.MultiPoint(np.vstack(rings)).convex_hull


def fit_shape(
    character: Character, player: PlayerObject, outlines: list[shapely.Geometry], axis: str
) -> None:
    """The shape gets the colliders' bounds and the feet most like theirs, since feet meet the ground."""
    level, name = player.project.level, player.node.name
    source = " and ".join(f"the {collider.kind} of {node.name}" for node, collider in player.colliders[:4])
    source += f" in {player.file}" * bool(player.file)
    whole, metre = shapely.union_all(outlines), level.units.pixels_per_metre
    left, bottom, right, top = whole.bounds
    width, height = round(right - left, _DECIMALS), round(top - bottom, _DECIMALS)
    if not all(2 * MIN_RADIUS <= side / metre <= 2 * MAX_RADIUS for side in (width, height)):
        level.assume(f"The body keeps its default shape: {source} cannot be read, or is too small or large.")
        return
    middle = np.array([left + right, bottom + top]) / 2
    choices = {"box": shapely.box(left, bottom, right, top)}
    if height >= width:
        reach = np.array([0, height - width]) / 2
        choices["capsule"] = shapely.Polygon(flat.stadium(middle - reach, middle + reach, width / 2, level))
    feet = shapely.box(left, bottom, right, bottom + min(width, height) / 2)
    solid = shapely.union_all([each for each in outlines if shapely.area(each)])
    errors = {shape: shapely.symmetric_difference(area, solid) for shape, area in choices.items()}
    shape = min(errors, key=lambda each: (errors[each] & feet).area)
    is_exact = errors[shape].area <= level.flatness * choices[shape].length
    if not is_exact or any(collider.kind == "PolygonCollider2D" for _, collider in player.colliders):
        level.assume(
            f"The body of {name} is the nearest one shape, a {shape} of {width:g} by {height:g}, to {source}."
        )
        character.assumed.add("body")
    offset = np.round(middle - player.node.pose.position[solids.VIEWS[axis][:2]], _DECIMALS) + 0.0
    character.shape = Fact(shape, source)
    character.size = Fact(Vec2(width, height), source)
    character.offset = Fact(Vec2(*offset.tolist()), source)
