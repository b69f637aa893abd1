"""The nodes of a level that its animations, paths and scripts may move."""

from collections.abc import Iterator

from probe_studio.importers.godot.placing import PlacedNode, node_at
from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.properties import Property, Resource
from probe_studio.importers.godot.scripts import Scripts
from probe_studio.importers.godot.syntax import Constructor
from probe_studio.importers.scripts.movers import is_pose, moved_by


def moved_nodes(everything: list[PlacedNode], project: Project) -> set[PlacedNode]:
    """With all that is below them. Whether a body is of a class that moves is not asked here."""
    moved, scripts = set[PlacedNode | None](), Scripts(project)
    for placed in everything:
        project.level.work()
        moved.update(node_at(placed, path) for path in _paths_moved_by(placed, project, scripts))
    for placed in everything:  # Parents come first.
        if placed.parent and placed.parent in moved and not placed.node.properties.flag("top_level"):
            moved.add(placed)
    return {each for each in moved if each}


def _paths_moved_by(placed: PlacedNode, project: Project, scripts: Scripts) -> Iterator[str]:
    properties = placed.node.properties
    match placed.node.type:
        case "PathFollow2D":
            yield "."
        case "RemoteTransform2D" if path := _node_path(properties.given("remote_path")):
            yield path
        case "AnimationPlayer":
            root = _node_path(properties.given("root_node")) or ".."
            yield from (f"{root}/{each}" for each in _animated_paths(placed, project))
    for path in moved_by(scripts.of(project.script(properties.given("script")))):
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
            case Constructor("ExtResource" | "SubResource"):
                if not isinstance(found := project.resource(value, "animation"), Resource) or found in seen:
                    continue
                seen.add(found)
                waiting += filter(None, [found.properties.given("_data")])
                for key, track in found.properties.items():
                    path, _, name = _node_path(track).partition(":")
                    if key.endswith("/path") and is_pose(name):
                        yield path


def _node_path(value: Property | None) -> str:
    match value and value.raw:
        case Constructor("NodePath", [str(path)]) | str(path):
            return path
    return ""
