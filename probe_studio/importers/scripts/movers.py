"""Which nodes or transforms a script moves, by assigning to them, by a call or by a tween."""

from collections.abc import Container, Iterator
from functools import lru_cache

from probe_studio.importers.scripts.script import SET_UP, Script
from probe_studio.importers.scripts.tree import (
    Assign,
    Call,
    Declare,
    Expression,
    Literal,
    Member,
    Name,
    Node,
    Operation,
)

# Names are compared in lower case and without underscores, so that they hold for GDScript and C# alike.
_POSES = {
    f"{space}{name}"
    for space in ("", "global", "local")
    for name in ("position", "rotation", "rotationdegrees", "eulerangles", "transform")
}
_MOVES = {"translate", "globaltranslate", "rotate", "rotatearound", "movelocalx", "movelocaly", "lookat"}
_MOVES |= {"moveandcollide", "moveposition", "moverotation", "setpositionandrotation"}
_MOVES |= {f"set{each}" for each in _POSES}
_TWEENS = {"tweenproperty", "interpolateproperty"}
_TWEENED_MOVES = "domove", "dolocalmove", "dorotate", "dolocalrotate", "dopath", "dolocalpath"  # DOTween's.
_LOOKUPS = {"getnode", "getnodeornull"}
_DEEPEST = 8

SELF = "."


def is_pose(name: str) -> bool:
    """The name may be a path to a part of a property, as "position:x" is."""
    return _plain(name.partition(":")[0]) in _POSES


@lru_cache(256)
def moved_by(script: Script) -> frozenset[str]:
    """Paths from the script's own node. One that begins with "@" begins with a field that the scene sets."""
    declared = {name: field.value for name, field in script.fields.items()}
    for node in script.sites:
        if isinstance(node, Declare):
            declared[node.name] = node.value
        elif isinstance(node, Assign) and isinstance(node.target, Name) and node.target.name in declared:
            declared[node.target.name] = declared[node.target.name] or node.value
    # To put a node in its place once is not to move it.
    nodes = (
        node
        for node, site in script.sites.items()
        if not (
            isinstance(node, Assign)
            and site.method
            and site.method.name in SET_UP
            and node in site.method.body
        )
    )
    return frozenset(
        filter(None, (_path(each, declared) for node in nodes for each in _targets(node, declared)))
    )


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _targets(node: Node, declared: Container[str]) -> Iterator[Expression | None]:
    """None stands for the script's own node."""
    match node:
        case Assign(target=target):
            while isinstance(target, Member) and not is_pose(target.name):
                target = target.owner
            if isinstance(target, Member):
                yield target.owner
            elif isinstance(target, Name) and is_pose(target.name) and target.name not in declared:
                yield None
        case Call(name=name, arguments=(moved, Literal(value=str(moves)), *_)) if _plain(name) in _TWEENS:
            yield from [moved] * is_pose(moves)
        case Call(name=name) if _plain(name) in _MOVES or _plain(name).startswith(_TWEENED_MOVES):
            yield node.owner


def _path(node: Expression | None, declared: dict[str, Expression | None], depth: int = 0) -> str:
    """Empty if it cannot be told."""

    def below(owner: Expression | None, step: str) -> str:
        above = _path(owner, declared, depth + 1)
        return above and f"{above}/{step}"

    match node:
        case _ if depth > _DEEPEST:
            return ""
        case None | Name(name="self" | "transform" | "gameObject"):
            return SELF
        case Name(name=name) if name in declared:
            value = declared[name]
            return _path(value, declared, depth + 1) if value else f"@{name}"
        case Member(name="transform") | Call(name="GetComponent"):
            return _path(node.owner, declared, depth + 1)
        case Member(name="parent") | Call(name="get_parent" | "GetParent"):
            return below(node.owner, "..")
        case Call(name=name, arguments=(Literal(value=str(path)),)) if _plain(name) in _LOOKUPS:
            return below(node.owner, path)
        case Operation(operator="as", operands=(cast, *_)):
            return _path(cast, declared, depth + 1)
    return ""
