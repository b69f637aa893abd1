"""What each expression of a script comes to in any frame of the game, with no frame stepped through."""

from collections.abc import Callable
from copy import copy

from probe_studio.importers.scripts.engine import Engine, Instance
from probe_studio.importers.scripts.evaluator import Evaluator
from probe_studio.importers.scripts.script import argument_for
from probe_studio.importers.scripts.tree import (
    Call,
    Declare,
    Expression,
    Method,
)
from probe_studio.importers.scripts.values import (
    Symbol,
    Value,
    any_of,
    unknown,
)


class Survey(Evaluator):
    def __init__(self, instance: Instance, engine: Engine, work: Callable[[], None] = lambda: None) -> None:
        super().__init__(instance, engine, work)
        self._surveys: dict[Method | None, dict[Expression, Value]] = {}

    def value(self, expression: Expression) -> Value:
        """What an expression of the script comes to where it stands, in any frame of the game.

        A parameter has what the script's own calls pass for it.
        """
        found = self._survey(self.instance.script.sites[expression].method).get(expression)
        return found or unknown(expression.text, expression.at)

    def of(self, instance: Instance) -> "Survey":
        """A survey of another object's expressions. What has been set up is shared."""
        other = copy(self)
        other.instance, other.state, other._frames, other._surveys = instance, {}, [], {}
        return other

    def is_reached(self, expression: Expression) -> bool:
        """False if a condition in its method surely rules it out, as a saved flag that is off does."""
        return expression in self._survey(self.instance.script.sites[expression].method)

    def _survey(self, method: Method | None) -> dict[Expression, Value]:
        """The value of each expression in a method, or in the initialisers."""
        self._start(self.instance)
        if method not in self._surveys:
            self._surveys[method], seen = {}, dict[Expression, Value]()
            arguments = [self._passed(each, method) for each in method.parameters] if method else []
            with self._apart(seen):
                if method:
                    self._invoke(self.instance, method, arguments)
                for each in () if method else self.instance.script.fields.values():
                    self._initial(self.instance, each)
            self._surveys[method] = seen
        return self._surveys[method]

    def _passed(self, parameter: Declare, method: Method) -> Value:
        script, values = self.instance.script, []
        for call in script.callers(method):
            argument = argument_for(parameter, method, call) if isinstance(call, Call) else None
            if argument is None:
                values.append(unknown(parameter.name, parameter.at))
            elif argument in script.sites:
                values.append(self.value(argument))
            else:
                with self._apart(None):
                    values.append(self._in_frame(self.instance, argument))
        if not values or script.mentions(method.name):
            values.append(unknown(parameter.name, parameter.at, Symbol(parameter.name)))
        return any_of(values, parameter.name, parameter.at)
