"""Running a user's probe once, and checking its answer. This runs in a worker process."""

import ast
import sys
from typing import Any

from probe_studio.common.worker import deadline
from probe_studio.plugins.user_code import UserCode, UserSource, checked_number, checked_pair, short_repr
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import probe_from
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.schema import STATES
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.tracer import Tracer

_TRACE_ATTRIBUTES = {"steps", "reason", "silent"}
_KNOWN_MODULES = {"probe_studio", "numpy", *sys.stdlib_module_names}


class ProbeCode(UserCode):
    noun, arguments = "probe", ("world", "capsule")

    def __init__(self, source: UserSource) -> None:
        super().__init__(source)
        self.parameters = probe_from(self._function, "", "").parameters
        self.may_read_trace = any(map(_may_access_trace, ast.walk(ast.parse(source.text))))

    def __call__(self, world: Tracer, capsule: Capsule, /, **settings: float) -> Ground:
        """Raises ProbeError, and leaves the steps that were taken until then."""
        with deadline(self._answer_within, capsule.position):
            return self._call(world, (world, capsule), settings, _checked_ground)


def _may_access_trace(node: ast.AST) -> bool:
    """Does it name the steps or the words, or bring in code that we have not seen?"""
    if isinstance(node, ast.Import):
        return any(each.name.partition(".")[0] not in _KNOWN_MODULES for each in node.names)
    if isinstance(node, ast.ImportFrom):
        return (node.module or "").partition(".")[0] not in _KNOWN_MODULES
    name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "value", None)
    return isinstance(name, str) and name in _TRACE_ATTRIBUTES


def _checked_ground(returned: object) -> Ground:
    """The same answer in plain types. Raises ValueError with what was wrong with it."""
    if not isinstance(returned, Ground):
        raise ValueError(f'{short_repr(returned)}, but must return a Ground, such as Ground("air", "Why")')
    state, reason, distance, point, normal, collider = returned
    if not isinstance(state, str) or state not in STATES:
        raise ValueError(f"the state {short_repr(state)}, which is not one of {', '.join(STATES)}")
    if collider is not None and type(collider) is not Collider:
        raise ValueError(f"the collider {short_repr(collider)}, which is not a hit's collider")
    direction = _optional_pair(normal, "normal")
    if direction and not direction.length:
        raise ValueError("the normal (0, 0), which has no direction")
    length = None if distance is None else checked_number(distance, "distance")
    return Ground(
        state, str(reason), length, _optional_pair(point, "point"), direction and direction.unit(), collider
    )


def _optional_pair(value: Any, name: str) -> Vec2 | None:
    return None if value is None else checked_pair(value, name)
