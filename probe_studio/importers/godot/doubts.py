"""Where the running game may have other ground than its files show."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from probe_studio.common.words import first_few
from probe_studio.importers.godot.placing import PlacedNode
from probe_studio.importers.godot.project import Project, ScriptText
from probe_studio.importers.godot.properties import Resource
from probe_studio.importers.godot.scripts import snake_case
from probe_studio.importers.godot.shapes import ROUND_SHAPES
from probe_studio.importers.level import Level
from probe_studio.importers.scripts.tree import Assign, Call, Node, path_of, walk

_SIZES = {"size", "extents", "radius", "height", "x", "y"}
_BODIES = {"StaticBody2D", "AnimatableBody2D"}
_BUILDERS = "body_create", "set_cell", "set_pattern"  # What the names of such methods start with.
_LEAST_DISTORTION = 0.01  # As a share.
_MOST_NAMED = 20
_RUN_IT = 'Running the game would read it: use --godot, or "Run my game"'


def name_resizable(shapes: list[PlacedNode], project: Project, level: Level) -> None:
    """Report the shapes under a tool script, or under a script that assigns to a shape."""
    resizes = cache(_resizes)
    by_script = defaultdict(list)
    for shape in shapes:
        level.work()
        for above in shape.lineage():
            source = project.script(above.node.properties.given("script"))
            if source and resizes(source):
                by_script[source.name].append(shape.path)
                break
    for script, names in by_script.items():
        listed = first_few(names, _MOST_NAMED)
        remedy = "" if shapes[0].node.owner.godot3 else f" {_RUN_IT}."
        _warn(
            f"These have their saved size, but {script} is not run, and may resize them: {listed}.{remedy}",
            level,
        )


def name_builders(everything: list[PlacedNode], project: Project, level: Level) -> None:
    """Report the scripts that make ground. In a level with none, any script may."""
    sources = (project.script(each.node.properties.given("script")) for each in everything)
    scripts = {each.name: each for each in sources if each}
    builders = [name for name, source in scripts.items() if any(map(builds_ground, _nodes_in(source)))]
    remedy = "" if everything[0].node.owner.godot3 else f". {_RUN_IT}"
    for name in builders:
        level.cannot_read(f"a script that may build ground{remedy}", name)
    if scripts and not (builders or level.shapes):
        level.assume(f"A script may build or load the ground{remedy}.")


def builds_ground(node: Node) -> bool:
    if not isinstance(node, Call):
        return False
    made = path_of(node.owner) if node.name == "new" else (node.name,)
    return bool(_BODIES & {*made}) or snake_case(node.name).startswith(_BUILDERS)


def _resizes(source: ScriptText) -> bool:
    targets = (path_of(each.target) for each in _nodes_in(source) if isinstance(each, Assign))
    names = ([name for name in map(snake_case, target) if name not in _SIZES][-1:] for target in targets)
    is_tool = any({"tool", "Tool"} & each.marks for each in source.classes)
    return is_tool or any(each in (["shape"], ["polygon"]) for each in names)


def _nodes_in(source: ScriptText) -> Iterator[Node]:
    return (node for each in source.classes for node in walk(each))


def name_distorted(shapes: list[PlacedNode], project: Project, level: Level) -> None:
    """Godot collides wrongly with a round shape that is scaled unevenly, and with a skewed rectangle."""
    names = []
    for placed in shapes:
        xx, xy, yx, yy, _, _ = placed.world
        wide, tall = math.hypot(xx, xy), math.hypot(yx, yy)
        is_skewed = abs(xx * yx + xy * yy) > _LEAST_DISTORTION * wide * tall
        is_uneven = not math.isclose(wide, tall, rel_tol=_LEAST_DISTORTION)
        if (is_skewed or is_uneven) and (reference := placed.node.properties.given("shape")):
            kind = shape.type if isinstance(shape := project.resource(reference, "shape"), Resource) else ""
            names += [placed.path] * (kind in ROUND_SHAPES or (is_skewed and kind == "RectangleShape2D"))
    if names:
        _warn(
            f"These shapes are scaled unevenly or skewed: {first_few(names, _MOST_NAMED)}. Godot does not "
            "collide with them as they are drawn, so the game may catch where this model walks on. Set each "
            "shape's own size in place of the scale, or use a polygon.",
            level,
        )


def _warn(sentence: str, level: Level) -> None:
    """An audit repeats the character's warnings."""
    level.assume(sentence)
    if level.character:
        level.character.warnings.append(sentence)
