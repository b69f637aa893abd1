"""Godot's signals and timers, for scripts that are being stepped through."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from probe_studio.importers.godot.objects import Objects
from probe_studio.importers.godot.placing import PlacedNode, node_at
from probe_studio.importers.scripts.arithmetic import operate
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.values import NULL, Function, Value, derived

HANDLERS = "connected to"  # A signal keeps them in the evaluator's state, under a name that no variable has.


@dataclass(frozen=True)
class Signal:
    owner: Instance
    name: str


class Signals:
    def __init__(self, objects: Objects, unfollowed: set[str]) -> None:
        """A signal whose handlers are not known is added to `unfollowed`."""
        self._objects, self._unfollowed = objects, unfollowed
        self._timers: dict[Instance, None] = {}

    def call(self, owner: object, name: str, arguments: Sequence[Value]) -> Value | None:
        """None unless it is a method of a signal, of a callable or of a timer."""
        evaluator = self._objects.evaluator
        if isinstance(owner, Function) and name in ("call", "call_deferred"):
            return evaluator.run(owner.name, arguments, owner.owner)
        if isinstance(owner, Instance) and name in ("emit_signal", "connect") and arguments:
            owner, arguments = Signal(owner, str(arguments[0].data)), arguments[1:]
        if isinstance(owner, Instance) and self._objects.is_a(Value(owner), "Timer"):
            return self._of_timer(owner, name, arguments)
        if not isinstance(owner, Signal):
            return None
        before = evaluator.held(owner, HANDLERS) or Value(())
        others = [each for each in before.data if arguments and each.data != arguments[0].data]
        if name == "is_connected":
            return derived(len(others) < len(before.data), before)
        if name in ("connect", "disconnect"):
            evaluator.state[owner, HANDLERS] = derived((*others, *arguments[: name == "connect"]), before)
        elif name in ("emit", "emit_signal"):
            self._emit(owner, arguments)
        return Value(NULL)

    def tick(self, seconds: float) -> None:
        evaluator = self._objects.evaluator
        for timer in list(self._timers):
            left = evaluator.get("time_left", timer)
            if left.number:
                repeats, rest = not evaluator.get("one_shot", timer).data, left.number - seconds
                again = (evaluator.get("wait_time", timer).number or 0.0) * repeats
                evaluator.state[timer, "time_left"] = derived(rest if rest > 0 else again, left)
                if rest <= 0:
                    self._emit(Signal(timer, "timeout"), [])

    def _of_timer(self, timer: Instance, name: str, arguments: Sequence[Value]) -> Value | None:
        evaluator = self._objects.evaluator
        if name in ("start", "stop"):
            self._timers[timer] = None
            wait = arguments[0] if arguments else evaluator.get("wait_time", timer)
            evaluator.state[timer, "time_left"] = wait if name == "start" else Value(0.0)
        left = evaluator.get("time_left", timer)
        return {"is_stopped": operate("<=", [left, Value(0)]), "get_time_left": left}.get(name)

    def _emit(self, signal: Signal, arguments: Sequence[Value]) -> None:
        evaluator = self._objects.evaluator
        connected = evaluator.held(signal, HANDLERS) or Value(())
        for each in [*self._saved_handlers(signal), *(each.data for each in connected.data)]:
            if isinstance(each, Function) and connected.sure:
                evaluator.run(each.name, arguments, each.owner)
            elif signal.owner in self._objects.family or signal.owner in self._timers:
                self._unfollowed.add(signal.name)

    def _saved_handlers(self, signal: Signal) -> Iterator[Function]:
        placed = signal.owner.handle
        for root in placed.lineage() if isinstance(placed, PlacedNode) else ():
            for file in dict.fromkeys([*root.node.root_of, *([] if root.parent else [root.node.owner])]):
                for each in file.connections:
                    is_own = each.text("signal") == signal.name and node_at(root, each.text("from")) is placed
                    if is_own and (target := node_at(root, each.text("to"))):
                        yield Function(self._objects.node(target), each.text("method"))
