"""The nodes of a level that its animations, paths and scripts may move."""

from collections.abc import Iterator

from probe_studio.importers.godot.placing import PlacedNode
from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.properties import Resource, Value
from probe_studio.importers.godot.syntax import Call
from probe_studio.importers.scripts.movers import is_pose, moved_by


def moved_nodes(everything: list[PlacedNode], project: Project) -> set[PlacedNode]:
    """With all that is below them. Whether a body is of a class that moves is not asked here."""
    moved = set[PlacedNode | None]()
    for placed in everything:
        project.level.work()
        moved.update(_node_at(placed, path) for path in _paths_moved_by(placed, project))
    for placed in everything:  # Parents come first.
        if placed.parent and placed.parent in moved and not placed.node.properties.flag("top_level"):
            moved.add(placed)
    return {each for each in moved if each}


def _paths_moved_by(placed: PlacedNode, project: Project) -> Iterator[str]:
    properties = placed.node.properties
    match placed.node.type:
        case "PathFollow2D":
            yield "."
        case "RemoteTransform2D" if path := _node_path(properties.given("remote_path")):
            yield path
        case "AnimationPlayer":
            root = _node_path(properties.given("root_node")) or ".."
            yield from (f"{root}/{each}" for each in _animated_paths(placed, project))
    if script := project.script(properties.given("script")):
        for path in moved_by(script.text, script.name):
            field, _, rest = path.removeprefix("@").partition("/")
            if not path.startswith("@"):
                yield path
            elif start := _node_path(properties.given(field)):
                yield f"{start}/{rest}"


def _animated_paths(player: PlacedNode, project: Project) -> Iterator[str]:
    waiting = [
        each for key, each in player.node.properties.items() if key.startswith(("libraries", "anims/"))
    ]
    seen = set[Resource]()
    while waiting:
        value = waiting.pop()
        project.level.work()
        match value.raw:
            case dict(named):
                waiting += [value._replace(raw=each) for each in named.values()]
            case Call("ExtResource" | "SubResource"):
                if not isinstance(found := project.resource(value, "animation"), Resource) or found in seen:
                    continue
                seen.add(found)
                waiting += filter(None, [found.properties.given("_data")])
                for key, track in found.properties.items():
                    path, _, name = _node_path(track).partition(":")
                    if key.endswith("/path") and is_pose(name):
                        yield path


def _node_path(value: Value | None) -> str:
    match value and value.raw:
        case Call("NodePath", [str(path)]) | str(path):
            return path
    return ""


def _node_at(start: PlacedNode, path: str) -> PlacedNode | None:
    node: PlacedNode | None = start
    for name in (each for each in path.split("/") if each not in ("", ".")):
        if node is None:
            break
        if name.startswith("%"):  # A unique name is looked for from ever further up.
            node = next(
                (each for above in node.lineage() for each in _below(above) if each.name == name[1:]), None
            )
        else:
            node = (
                node.parent if name == ".." else next((it for it in node.children if it.name == name), None)
            )
    return node


def _below(node: PlacedNode) -> Iterator[PlacedNode]:
    for child in node.children:
        yield child
        yield from _below(child)
