"""The shape, place and mask of one query or one collision callback, as the player's scripts give them."""

from collections.abc import Iterator, Sequence

from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.tree import Assign, Call, Expression, Method, Name
from probe_studio.importers.scripts.values import NULL, Value
from probe_studio.importers.unity.game import Game, Part
from probe_studio.importers.unity.gate import Step
from probe_studio.importers.unity.library import Filter
from probe_studio.importers.unity.provenance import Nudge, Settings
from probe_studio.importers.unity.queries import (
    Outline,
    in_doubt,
    is_by_collider,
    is_static,
    settings_of,
    settings_of_collider,
)
from probe_studio.importers.unity.reader import Reader


class _Recorder(Reader):
    """A reader that notes the arguments of one query, each time that the evaluator passes it."""

    def __init__(self, game: Game, sensor: Step, nudge: Nudge | None) -> None:
        self.query, self.entry = sensor.node, sensor.entry and sensor.entry.node
        self.passed: list[tuple[Value, ...]] = []
        self.noted: list[tuple[Value, ...]] = []
        self.throws = False  # As a second copy of a script does, whose references were never filled in.
        self.owner: Instance | None = None  # Nothing is noted until there is one.
        super().__init__(game, nudge)
        instance, node = sensor.entry or sensor.spot
        assert isinstance(node, Expression)
        self.owner = sensor.instance
        self.value(instance, node)

    def member(self, owner: Value, name: str) -> Value | None:
        self.throws |= bool(self.owner) and name == "position" and owner.data is NULL and owner.sure
        return super().member(owner, name)

    def call(self, owner: Value, call: Call, arguments: Sequence[Value]) -> Value | None:
        if call is self.query:
            self.passed.append((owner, *arguments))
        return super().call(owner, call, arguments)

    def _as_kept(self, use: Name, value: Value) -> Value:
        """A field that one statement works out afresh in each frame, as `at = transform.position` does."""
        if not self.owner:
            return value
        script = self.owner.script
        if use not in script.sites or use.name not in script.fields or script.is_local(use):
            return value
        match self.game.changes(self.owner, use.name):
            case [Assign(target=Name(), operator="") as only] if only in script.sites:
                method = script.sites[only].method if script.routes(only) == [()] else None
                if method and (method.name.endswith("Update") or script.callers(method)):
                    owner, self.owner = self.owner, None
                    kept = self.evaluator.of(owner).value(only.value)
                    self.owner = owner
                    return kept if kept.sure else value
        return value

    def evaluated(self, expression: Expression, value: Value) -> Value:
        if isinstance(expression, Name) and not value.sure:
            value = self._as_kept(expression, value)
        if self.owner and expression is (self.entry or self.query):
            self.noted += [
                given for given in self.passed if not self.throws or all(each.known for each in given[1:])
            ]
        if expression is (self.entry or self.query) or (
            isinstance(self.entry, Call) and expression in self.entry.arguments
        ):
            self.passed = []
        return super().evaluated(expression, value)


def settings_of_sensor(game: Game, sensor: Step, nudge: Nudge | None) -> list[Settings]:
    """One for each query that it makes, or for each collider that the callback hears from."""
    if isinstance(sensor.node, Method):
        return [
            _of_outline(each, settings_of_collider(each), sensor) for each in _heard_by(sensor, Reader(game))
        ]
    call, recorder, found = sensor.node, _Recorder(game, sensor, nudge), []
    assert isinstance(call, Call)
    for owner, *arguments in recorder.noted:
        collider = arguments[0] if is_static(call) and arguments else owner
        outline = recorder.outline(collider.data) if is_by_collider(call) else None
        settings = settings_of(call, arguments, outline)
        # A filter leaves triggers out by default, and the project decides for a query that has none.
        has_filter = any(isinstance(each.data, Filter) for each in arguments)
        settings["triggers"] = Value(not (has_filter or outline))
        found.append(_of_outline(outline, settings, sensor) if outline else settings)
    return found


def _of_outline(outline: Outline, settings: Settings, sensor: Step) -> Settings:
    """A collider never finds itself, or another of the same body."""
    shape = (
        settings["shape"]
        if outline.is_exact
        else in_doubt(settings["shape"], "the collider's outline", sensor.node.at)
    )
    return settings | {"shape": shape, "own_layer": Value("")}


def _heard_by(handler: Step, reader: Reader) -> Iterator[Outline]:
    """Unity calls the scripts beside a collider, and those beside its body."""
    assert isinstance(handler.node, Method)
    game, node, wants_triggers = reader.game, handler.instance.handle.node, "Trigger" in handler.node.name
    is_on_body = node.indices == game.player.node.indices
    if is_on_body and not wants_triggers:
        yield from filter(None, [reader.outline(game.body)])
        return
    for each in game.under(node) if is_on_body else [node]:
        for part in (part for part in game.components(each, "Collider2D") if isinstance(part, Part)):
            record = game.record(part)
            if (
                record.flag("m_IsTrigger") == wants_triggers
                and record.flag("m_Enabled", True)
                and (each.active or not node.active)
            ):
                yield from filter(None, [reader.outline(part)])
