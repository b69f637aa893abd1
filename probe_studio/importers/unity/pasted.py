"""A ground check from a line or a few lines of C#, which a user has pasted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from probe_studio.common.errors import UserError
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.parsing import parse
from probe_studio.importers.scripts.script import Script
from probe_studio.importers.scripts.survey import Survey
from probe_studio.importers.scripts.tree import (
    Call,
    Expression,
    Field,
    Member,
    Name,
    Operation,
    Place,
    path_of,
)
from probe_studio.importers.scripts.values import Source, Value, Vector, given, vector
from probe_studio.importers.unity.hierarchy import word_set
from probe_studio.importers.unity.library import ALL_LAYERS, LAYER_COUNT, Bounds, Filter, Library
from probe_studio.importers.unity.provenance import Nudge, Settings, sources_of
from probe_studio.importers.unity.queries import (
    Outline,
    UnreadableError,
    is_under_feet,
    joined,
    parameters_of,
    plain,
    query_name,
    settings_of,
)
from probe_studio.scene.ground_check import GroundCheck
from probe_studio.scene.vector import Vec2

Kind = Literal["number", "vector", "point", "layers"]
Answer = float | Vec2 | tuple[str, ...] | None

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("radius", "distance", "angle"), "number"),
    **dict.fromkeys(("size", "direction"), "vector"),
    **dict.fromkeys(("point", "origin", "start", "end", "pointA", "pointB"), "point"),
    **dict.fromkeys(("layerMask", "contactFilter"), "layers"),
}
_FEET_WORDS = {"feet", "foot", "ground", "sensor", "trigger", "check", "checker", "detector"}
_LONGEST = 20_000  # Characters.


class Pasted(NamedTuple):
    """A setting that waits for an answer has its default, and is in the check's `assumed`."""

    check: GroundCheck
    # What to ask for, by the name in the code, whether answered or not. A point is measured from the soles.
    needs: dict[str, Kind]


def pasted_check(
    text: str, size: Vec2, origin: Vec2, answers: Mapping[str, Answer] = {}, layers: Sequence[str] = ()
) -> Pasted:
    """`size` is the body's, `origin` is `transform.position` from the soles, and `layers` are the level's.

    The answer for "layers" is their names, or None for all. Raises UserError if the text has no ground check.
    """
    script = _script_of(text)
    calls = [each for each in script.sites if isinstance(each, Call) and query_name(each)]
    if not calls:
        raise UserError("There is no Physics2D query in it, such as OverlapCircle, Raycast or BoxCast")
    bare, needs = _Reader(script, size, origin, layers, {}), dict[str, Kind]()
    for call in calls:
        for role, argument in bare.parameters(call).items():
            needs |= dict(bare.needs(argument, _KINDS[role])) if role in _KINDS else {}
    answered = {name: (needs[name], answers[name]) for name in needs if name in answers}

    def check_of(call: Call) -> GroundCheck:
        def again(nudge: Nudge) -> Settings:
            return _Reader(script, size, origin, layers, answered, nudge).settings(call)

        reader = _Reader(script, size, origin, layers, answered)
        known = plain(settings := reader.settings(call), reader.layers)
        # The size of a collider is not in the code, and one at the feet touches less than the body does.
        is_part = known["shape"] == "body" and word_set(call.text.partition(f".{call.name}")[0]) & _FEET_WORDS
        return GroundCheck(
            **known,
            call=".".join(path_of(call)).removesuffix("()"),
            text=" ".join(call.text.split()),
            sources=tuple(replace(each, file="", line=0) for each in sources_of(settings, again)),
            assumed=tuple(name for name in settings if name not in known or (is_part and name == "shape")),
        )

    try:
        checks = [check_of(each) for each in calls]
        below = [each for each in checks if each.assumed or is_under_feet(each, size)]
        if waiting := [each for each in below if each.assumed]:
            return Pasted(waiting[0], needs)
        return Pasted(joined(below or checks[:1]), needs)
    except UnreadableError as error:
        raise UserError(f"It cannot be read: {error}. Set its shape and size below") from None


def _script_of(text: str) -> Script:
    """The text may be members of a class, or statements, and may stop short of its closing brackets."""
    if len(text) > _LONGEST:
        raise UserError("It is too long. Paste only the lines that ask for the ground")
    closing = "}" * (text.count("{") - text.count("}"))
    for code in (f"{text}\n{closing}", f"void Check() {{ {text}\n;{closing} }}", f"bool check = {text}\n;"):
        classes = parse(f"class Pasted {{ {code} }}", "pasted.cs")
        if not classes[0].error:
            return Script(classes[:2])
    raise UserError("It is not whole lines of C#")


class _Reader(Library):
    def __init__(
        self,
        script: Script,
        size: Vec2,
        origin: Vec2,
        layers: Sequence[str],
        answers: Mapping[str, tuple[Kind, Answer]],
        nudge: Nudge | None = None,
    ) -> None:
        super().__init__({}, nudge)
        self.script, self.size, self.origin, self.answers = script, size, origin, answers
        self.value = Survey(Instance(script), self).value
        for name in layers:
            self.layer_named(name)

    def layer_named(self, name: str) -> int:
        """The layers' numbers are not known, so each name is given one, from the top."""
        if name not in self.layers.values() and len(self.layers) < LAYER_COUNT - 3:
            self.layers[LAYER_COUNT - 1 - len(self.layers)] = name
        return super().layer_named(name)

    def saved(self, instance: Instance, field: Field) -> Value | None:
        return None if field.value or field.getter else Value()

    def member(self, owner: Value, name: str) -> Value | None:
        is_bounds = name == "bounds" and not isinstance(owner.data, Instance)
        return (
            Value(Bounds(vector(0, self.size.y / 2), vector(*self.size)))
            if is_bounds
            else super().member(owner, name)
        )

    def evaluated(self, expression: Expression, value: Value) -> Value:
        if path_of(expression) in (("transform", "position"), ("gameObject", "transform", "position")):
            return vector(*self.origin)
        if expression.text in self.answers:
            kind, answer = self.answers[expression.text]
            if kind == "layers" and not isinstance(answer, Vec2 | float | int):
                answer = (
                    ALL_LAYERS
                    if answer is None
                    else sum(1 << max(self.layer_named(each), 0) for each in set(answer))
                )
            value = given(answer, Source("field", expression.text, Place("", 0), None))
        return super().evaluated(expression, value)

    def arguments(self, call: Call) -> list[Value]:
        """Nothing here has its type, so a filter is known by the name that the code gives it."""
        values = [self.value(each) for each in call.arguments]
        return [
            Value(Filter({"useLayerMask": Value(True), "layerMask": value}))
            if "filter" in each.text.lower() and not isinstance(value.data, Filter)
            else value
            for each, value in zip(call.arguments, values, strict=True)
        ]

    def parameters(self, call: Call) -> dict[str, Expression]:
        return dict(zip(parameters_of(call, self.arguments(call)), call.arguments, strict=False))

    def settings(self, call: Call) -> Settings:
        return settings_of(call, self.arguments(call), Outline())

    def needs(self, expression: Expression, kind: Kind, depth: int = 0) -> Iterator[tuple[str, Kind]]:
        value = self.value(expression)
        if kind == "layers" and not isinstance(value.data, Filter):
            named = sum(1 << each for each in self.layers)
            # Bits that are written as numbers name no layer here.
            if not isinstance(value.data, int) or value.data & ALL_LAYERS & ~named not in (
                0,
                ALL_LAYERS & ~named,
            ):
                yield expression.text, kind
            return
        if value.known or depth > LAYER_COUNT:
            return
        inner: list[tuple[Expression, Kind]] = []
        match expression:
            case Name() if definitions := self.script.definitions(expression):
                inner = [(each, kind) for each in definitions]
            case Member(name="x" | "y"):
                inner = [(expression.owner, "vector")]
            case Call(name="Vector2" | "Vector3", arguments=given):
                inner = [(each, "number" if given[1:] else kind) for each in given[:2]]
            case Operation(operator="+" | "-", operands=operands):
                inner = [
                    (each, "vector" if n and kind == "point" else kind) for n, each in enumerate(operands)
                ]
            case Operation(operator="*" | "/", operands=(first, second)):
                is_second = isinstance(self.value(second).data, Vector)
                rest: Kind = "vector" if kind == "point" else kind
                inner = [(first, "number" if is_second else rest), (second, rest if is_second else "number")]
            case _:
                yield expression.text, "point" if path_of(expression)[-1] == "position" else kind
        for each, wanted in inner:
            yield from self.needs(each, wanted, depth + 1)
