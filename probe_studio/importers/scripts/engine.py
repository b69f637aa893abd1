"""What the evaluator asks of its caller, who knows the game's engine and its other files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from probe_studio.importers.scripts.script import Script
from probe_studio.importers.scripts.tree import Call, Expression, Field, If, Method, Node
from probe_studio.importers.scripts.values import Value


@dataclass(frozen=True, eq=False)
class Instance:
    """An object that has a script: a component, a node, a ScriptableObject, a Resource or a static class.

    It compares by identity, so a hook must give the same one each time.
    """

    script: Script
    handle: Any = None  # The caller's own record of it.


class Engine:
    """What the engine and the game's other files know. Each method gives None where they do not.

    An answer is taken as it is. If the script may change it, as it may `rb.gravityScale`, the hook must add
    the doubt itself: see `Script.assignments`.
    """

    def saved(self, instance: Instance, field: Field) -> Value | None:
        """What a scene or an asset has for a field. With no sources, it is named after the field."""
        return None

    def unset(self, instance: Instance, field: Field) -> Value | None:
        """What a field starts as if it has no initialiser, and is no number, flag or vector."""
        return None

    def member(self, owner: Value, name: str) -> Value | None:
        """A name that no script declares. For a bare one, such as `transform`, the owner is the `Instance`.

        One that is not known becomes a `Symbol`, which is then the owner in `Physics2D.gravity`.
        """
        return None

    def call(self, owner: Value, call: Call, arguments: Sequence[Value]) -> Value | None:
        """A method that no script declares. The owner is as for `member`."""
        return None

    def stores(self, owner: Value, name: str, value: Value) -> bool:
        """Whether the hook takes an assignment over, so that `member` still answers for that name."""
        return False

    def evaluated(self, expression: Expression, value: Value) -> Value:
        """The last word on the value of any expression."""
        return value

    def changes(self, instance: Instance, name: str) -> Sequence[Node]:
        """What may change a variable while the game runs. A hook can add what other scripts do."""
        return instance.script.changes(name)

    def property_name(self, name: str) -> str:
        """One spelling for a property of the engine that has several."""
        return name

    def decides(self, condition: Value) -> bool:
        """Whether to take only the branch that a known condition chooses."""
        return condition.sure

    def passes_over(self, statement: If, method: Method | None) -> bool:
        """Whether to take a condition that is not decided as false."""
        return False

    def is_a(self, value: Value, class_name: str) -> bool | None:
        return None
