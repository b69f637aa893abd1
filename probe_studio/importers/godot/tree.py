"""A scene's nodes, with its instances brought in and their overrides applied."""

from dataclasses import dataclass, field, replace

from probe_studio.common.errors import check_limit
from probe_studio.common.files import one_line
from probe_studio.common.json_values import MAX_NESTING, shown
from probe_studio.importers.godot.project import Project, stem_of
from probe_studio.importers.godot.properties import File, Properties, Property, UnreadableResource
from probe_studio.scene.limits import MAX_SEGMENTS

MOST_NODES = MAX_SEGMENTS // 4  # As many as the limit on segments would allow if each were a box.
_NEW = "type", "instance", "instance_placeholder"  # A node with none of these overrides one that exists.


@dataclass(eq=False)
class Node:
    """Instances of a scene share its nodes. Only `owner` may change one; any other file changes a copy."""

    owner: File
    type: str = ""  # Empty if it belongs to a scene that could not be read.
    properties: Properties = field(default_factory=Properties)
    children: dict[str, "Node"] = field(default_factory=dict)
    tags: tuple[str, ...] = ()  # The node's groups, and the names of the scenes that it instances.
    unreadable: UnreadableResource | None = None
    unique_id: tuple[File, int] | None = None  # An id is unique only within the file that added the node.
    root_of: tuple[File, ...] = ()  # The scenes that the node instances or inherits.


class Scenes:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._built: dict[File, tuple[Node, int]] = {}
        self._open: list[File] = []

    def root(self, file: File) -> Node:
        return self._build(file)[0]

    def instance(self, reference: Property) -> Node:
        return self._instance(reference)[0]

    def _instance(self, reference: Property) -> tuple[Node, int]:
        found = self.project.scene(reference)
        if isinstance(found, UnreadableResource):
            return Node(reference.file, unreadable=found), 1
        if found in self._open:
            circle = [*self._open[self._open.index(found) :], found]
            raise reference.error(f"scenes include each other: {' > '.join(f.path.name for f in circle)}")
        if len(self._open) > MAX_NESTING:
            raise reference.error(f"scenes are nested more than {MAX_NESTING} deep")
        return self._build(found)

    def _build(self, file: File) -> tuple[Node, int]:
        """The root, and how many nodes it stands for."""
        if file in self._built:
            return self._built[file]
        self._open.append(file)
        (header, body), *others = file.nodes
        if header.given("parent"):
            raise header["parent"].error("the first node is the root, and cannot have one")
        root, count = self._node(header, body, None, file)
        root.root_of += (file,)
        for header, body in others:
            self.project.level.work()
            *above, name = self._path_of(root, header)
            siblings = _owned(root, above, file).children
            siblings[name], added = self._node(header, body, siblings.get(name), file)
            check_node_count(count := count + added)
        self._open.pop()
        self._built[file] = root, count
        return root, count

    def _path_of(self, root: Node, header: Properties) -> list[str]:
        """Since 4.6, Godot finds a node of an instance by its id if it has been renamed or moved."""
        if not header.given("parent"):
            raise header["name"].error("only the first node may have no parent")
        path = [name for name in one_line(header.text("parent")).split("/") if name not in ("", ".")]
        if len(_along(root, path)) <= len(path) and (ids := header.given("parent_id_path")):
            path = self._path_by_ids(root, ids.numbers().astype(int).ravel().tolist()) or path
        name, above = one_line(header.text("name")), _along(root, path)
        is_override = header.given("unique_id") and not any(map(header.given, _NEW))
        if is_override and len(above) > len(path) and name not in above[-1].children:
            for depth in reversed(range(len(above))):
                if found := self._path_by_ids(above[depth], [int(header.number("unique_id"))]):
                    return path[:depth] + found
        return [*path, name]

    def _path_by_ids(self, node: Node, ids: list[int]) -> list[str]:
        """Each id is of a node in the scene that the one before it instances. Empty if one is not found."""
        path: list[str] = []
        for each in ids:
            wanted, waiting = [(file, each) for file in node.root_of], [(node, path)]
            while waiting and waiting[-1][0].unique_id not in wanted:
                self.project.level.work()
                parent, above = waiting.pop()
                waiting += [(child, [*above, name]) for name, child in parent.children.items()]
            if not waiting:
                return []
            node, path = waiting[-1]
        return path

    def _node(
        self, header: Properties, body: Properties, existing: Node | None, file: File
    ) -> tuple[Node, int]:
        base, count = existing or Node(file), 1
        is_new = any(map(header.given, _NEW))
        if existing and is_new and existing.owner is file and existing.type:
            raise header["name"].error(f"its parent already has a child {shown(header.text('name'))}")
        if reference := header.given("instance"):
            base, count = self._instance(reference)
        elif source := header.text("instance_placeholder"):
            base = Node(
                file, unreadable=UnreadableResource("it is a placeholder that a script loads", source)
            )
        elif is_new:
            base = Node(file, header.text("type"))
        groups = header["groups"].items() if header.given("groups") else []
        tags = (*base.tags, stem_of(reference), *(group.raw for group in groups if type(group.raw) is str))
        properties = Properties(base.properties | body)
        children = base.children if base.owner is file else dict(base.children)
        is_known = is_new and header.given("unique_id")
        unique_id = (file, int(header.number("unique_id"))) if is_known else base.unique_id
        return Node(
            file, base.type, properties, children, tags, base.unreadable, unique_id, base.root_of
        ), count


def _along(root: Node, path: list[str]) -> list[Node]:
    """The root and the nodes of the path, for as far as they exist."""
    nodes = [root]
    for name in path:
        if name not in nodes[-1].children:
            break
        nodes.append(nodes[-1].children[name])
    return nodes


def _owned(node: Node, path: list[str], file: File) -> Node:
    """The node at the path, which the file may now change."""
    for name in path:
        child = node.children.get(name)
        if child is None:
            lost = UnreadableResource("it is not in the scene, but nodes name it as their parent", name)
            child = Node(file, unreadable=lost if node.type else None)
        elif child.owner is not file:
            child = replace(child, owner=file, children=dict(child.children))
        node.children[name] = child
        node = child
    return node


def check_node_count(count: int) -> None:
    check_limit(count, MOST_NODES, "its instances expand to", "nodes")
