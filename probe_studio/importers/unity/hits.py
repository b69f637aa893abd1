"""What a script asks of a hit or a collision before it is ground: its normal, distance, tag or layer."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from probe_studio.importers.scripts.tree import Call, Expression, Node, Operation, walk
from probe_studio.importers.scripts.values import Value, derived
from probe_studio.importers.unity.game import Part
from probe_studio.importers.unity.gate import Gate, Step
from probe_studio.importers.unity.reader import Measure

_LEVEL = 0.5  # Degrees. This stands for a normal that must be exactly up.
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


@dataclass
class Tests:
    max_angle: Value | None = None
    distance: Value | None = None
    mask: Value | None = None
    # Tags, names, layers and components, of which ground must have one, and those that it must lack.
    needed: set[Measure] = field(default_factory=set)
    barred: set[Measure] = field(default_factory=set)
    leaves_self_out: bool = False
    unread: list[Expression] = field(default_factory=list)


def tests_on(sensor: Step, steps: Iterable[Step], gate: Gate) -> Tests:
    tests, followed = Tests(), set[Node]()
    for step in sorted(steps, key=lambda each: (each.node.at, bool(each.wants))):
        is_near = step.instance is sensor.instance and step.wants is not None and not step.is_sensor
        if is_near and _is_test(step) and any(each.node is sensor.node for each in gate.sensors_in(step)):
            count, angle = len(tests.unread), tests.max_angle
            _note(step, tests, gate)
            followed |= {step.node} if len(tests.unread) == count else set()
            # Of a test for floors and one that only rules out ceilings, the first decides.
            tests.max_angle = min(
                filter(None, (angle, tests.max_angle)), key=lambda each: each.data, default=None
            )
    # A loop goes on only while its test fails, so the same test is met both ways round.
    tests.unread = [each for each in tests.unread if each not in followed]
    tests.barred -= tests.needed
    return tests


def _is_test(step: Step) -> bool:
    node = step.node
    return isinstance(node, Call) or (isinstance(node, Operation) and node.operator in _MIRRORED)


def _note(step: Step, tests: Tests, gate: Gate) -> None:
    instance, node, holds = step.instance, step.node, bool(step.wants)
    assert isinstance(node, Expression)
    if isinstance(node, Call):
        data = gate.value(instance, node).data
        if isinstance(data, Measure) and data.kind.startswith("has"):
            (tests.needed if holds else tests.barred).add(data)
        elif any(isinstance(each, Operation) and each.operator == "?" for each in node.arguments):
            tests.unread.append(node)  # A lambda.
        return
    assert isinstance(node, Operation)
    left, right = (gate.value(instance, each) for each in node.operands)
    sign = node.operator
    if isinstance(right.data, Measure) or isinstance(left.data, Part) or left.sure:
        left, right, sign = right, left, _MIRRORED[sign]
    kind = left.data.kind if isinstance(left.data, Measure) else ""
    is_equal = holds == (sign == "==") if sign in ("==", "!=") else None
    is_above = holds == (sign[0] == ">") if is_equal is None else None
    inside = [gate.value(instance, each) for each in walk(node) if isinstance(each, Expression)]
    measured = {each.data.kind for each in inside if isinstance(each.data, Measure)}
    measured -= {"has component", "has tag", "isTrigger"}
    if kind in ("tag", "name", "layer") and is_equal is not None and right.sure:
        mark = Measure("has tag" if kind == "tag" else kind, str(right.data))
        (tests.needed if is_equal else tests.barred).add(mark)
    elif kind == "normal.y" and right.number is not None and (is_above or (is_equal and right.number == 1)):
        angle = math.degrees(math.acos(min(max(right.number, -1), 1)))
        # A wall's normal is not above 0.
        tests.max_angle = derived(max(angle - _LEVEL * (sign == ">" and angle == 90), _LEVEL), right)
    elif kind == "normal" and is_equal and right.pair == (0, 1):
        tests.max_angle = Value(_LEVEL)
    elif kind in ("angle", "distance") and right.number is not None and is_above is False:
        setattr(tests, "max_angle" if kind == "angle" else kind, right)
    elif measured == {"layer"} and (mask := _mask_in(node, step, gate)):
        tests.mask = mask
    elif measured:
        tests.unread.append(node)
    elif isinstance(right.data, Part) and is_equal is False:
        tests.leaves_self_out = True
    elif is_above and (right.number or 0) + (sign in (">", "<=")) == 2 and type(right.data) is int:
        tests.leaves_self_out = True  # It counts its own collider, and asks for one more.


def _mask_in(test: Operation, step: Step, gate: Gate) -> Value | None:
    """As in `(mask & 1 << layer) != 0`."""
    for each in walk(test):
        if isinstance(each, Operation) and each.operator in ("&", "|"):
            values = (gate.value(step.instance, operand) for operand in each.operands)
            return next((value for value in values if isinstance(value.data, int)), None)
    return None
