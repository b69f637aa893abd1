"""The front end for the GDScript of Godot 3 and 4."""

import re
from collections import deque
from collections.abc import Iterator

import tree_sitter_gdscript
from tree_sitter import Node as Syntax

from probe_studio.importers.scripts.lowering import (
    CASTS,
    OPERATORS,
    FrontEnd,
    call,
    chain,
    member,
    part,
    parts,
)
from probe_studio.importers.scripts.tree import (
    INFERRED,
    Assign,
    Block,
    Body,
    Call,
    Class,
    Declare,
    Evaluate,
    Exit,
    Expression,
    Field,
    If,
    Literal,
    Method,
    Name,
    Operation,
    Statement,
)

_STRING_OR_COMMENT = re.compile(r"""#.*|("{3}|'{3}|"|')(?:\\[\s\S]|(?!\1)[^\\])*+\1""")
_REFUSED_ANNOTATIONS = re.compile(
    r"@warning_ignore *\([^()\n]*\) *(?=\S)|^(@\w+(\([^()\n]*\))? +)+(?=extends\b)", re.MULTILINE
)
_ONLY_IN_FUNCTIONS = "if_statement", "for_statement", "while_statement", "match_statement", "return_statement"
_VARIABLES = (
    "variable_statement",
    "export_variable_statement",
    "onready_variable_statement",
    "const_statement",
)
_FUNCTIONS = ("function_definition", "constructor_definition")
# The grammar binds some operators otherwise than Godot does: it reads `not a == b` as `(not a) == b`, and
# `-a.b.c()` as `(-a.b).c()`. So an expression is laid out flat, and bound again. The loosest come first.
_LEVELS = ("as", "if", "or", "and", "not", "in", "== != < > <= >=", "|", "^", "&", "<< >>", "+ -", "* / %")
_BINDING = {
    operator: level
    for level, operators in enumerate((*_LEVELS, "sign", "~", "**", "is", "await", "."), 1)
    for operator in operators.split()
}
_COMPOUND = ("binary_operator", "unary_operator", "conditional_expression", "await_expression", "attribute")


class _Tokens(deque[Syntax]):
    last: Syntax  # The one that was taken last.

    def popleft(self) -> Syntax:
        self.last = super().popleft()
        return self.last


class GDScript(FrontEnd):
    def __init__(self, text: str, file: str) -> None:
        # The grammar takes the indent of a comment for that of code, and so may end a block too soon.
        code = _STRING_OR_COMMENT.sub(lambda found: found[0] if found[1] else " " * len(found[0]), text)
        self._is_tool = any("@tool" in each[0] for each in _REFUSED_ANNOTATIONS.finditer(code))
        # The grammar refuses an annotation on a statement's line. A vertical tab is a gap with no indent.
        code = _REFUSED_ANNOTATIONS.sub(lambda found: "\v" * len(found[0]), code)
        super().__init__(tree_sitter_gdscript.language(), text, code, file)

    def classes(self) -> list[Class]:
        marks = frozenset({"tool"} if self._is_tool else ())
        return list(
            self._class(self.root, Class(self.at(self.root), "", marks=marks, error=self.first_error()))
        )

    def _type(self, node: Syntax) -> str:
        written = node.child_by_field_name("type")
        return INFERRED if written and written.type == "inferred_type" else self.text(written)

    def _value(self, node: Syntax) -> Expression | None:
        """An array of floats turns the whole numbers that it is given into floats."""
        value = self.optional(node.child_by_field_name("value"))
        if isinstance(value, Operation) and value.operator == "list" and self._type(node) == "Array[float]":
            value.operands = tuple(Call(each.at, None, "float", (each,)) for each in value.operands)
        return value

    def _string(self, node: Syntax) -> str:
        return self.text(node).lstrip("&^@r$").strip("\"'")

    def _class(self, holder: Syntax, found: Class) -> Iterator[Class]:
        yield found
        marks = set[str]()  # An annotation may stand on a line of its own.
        for node in [*parts(holder), *parts(part(holder, "class_body"))]:
            get, at = node.child_by_field_name, self.at(node)
            annotations = [node] if node.type == "annotation" else parts(part(node, "annotations"))
            marks |= {self.text(part(each, "identifier")) for each in annotations}
            if "tool" in marks or (node.type == "expression_statement" and self.text(node) == "tool"):
                found.marks = frozenset({"tool"})
            if node.type in ("class_name_statement", "extends_statement"):
                found.name = self.text(get("name")) or found.name
                clause = get("extends") or node
                for base in parts(clause)[:1] if part(clause, "extends") else ():
                    found.base = f'"{self._string(base)}"' if base.type == "string" else self.text(base)
            elif node.type == "class_definition":
                yield from self._class(node, Class(at, self.text(get("name")), error=found.error))
            elif node.type == "enum_definition":
                pairs = [
                    (each.child_by_field_name("left"), each.child_by_field_name("right"))
                    for each in parts(get("body"))
                ]
                found.fields += self.enum(self.text(get("name")), pairs)
            elif node.type in _ONLY_IN_FUNCTIONS or self._is_stray(node):
                found.error = found.error or at
            elif node.type == "signal_statement":
                found.signals.append(self.text(get("name")))
            elif node.type in _FUNCTIONS:
                found.methods.append(self._method(node, self.text(get("name")) or "_init"))
            elif node.type in _VARIABLES:
                self.before = []
                found.fields.append(variable := self._field(node, marks))
                found.methods += (lambdas := self.hoisted_method(at))
                for each in filter(None, [variable.getter, variable.setter, *lambdas]):
                    each.is_static = "static" in variable.marks
            if node.type != "annotation":
                marks = set()

    def _is_stray(self, node: Syntax) -> bool:
        """The grammar allows code outside any function, which Godot does not."""
        return node.type == "expression_statement" and not part(node, "string") and self.text(node) != "tool"

    def _field(self, node: Syntax, marks: set[str]) -> Field:
        name, at = self.text(node.child_by_field_name("name")), self.at(node)
        keywords = {each.type.removesuffix("_keyword") for each in node.children}
        marks = marks | (keywords & {"const", "export", "onready", "static"})
        found = Field(at, name, self._type(node), self._value(node), frozenset(marks))
        accessors = part(node, "setget")
        # The `setget` of Godot 3 does not apply inside the script itself.
        for each in () if part(accessors, "setget") else parts(accessors):
            if each.type == "get_body":
                found.getter = self._method(each, name)
            elif each.type == "set_body":
                found.setter = self._method(each, name)
            elif each.type == "getter":
                found.getter = Method(
                    at, name, (), (Exit(at, "return", Call(at, None, self.text(each), ())),)
                )
            elif each.type == "setter":
                passes = Evaluate(at, Call(at, None, self.text(each), (Name(at, "value"),)))
                found.setter = Method(at, name, (Declare(at, "value", found.type, None),), (passes,))
        return found

    def _method(self, node: Syntax, name: str) -> Method:
        parameters = tuple(
            Declare(
                self.at(each),
                self.text(part(each, "identifier") or each),
                self._type(each),
                self._value(each),
            )
            for each in parts(part(node, "parameters"))
        )
        returns = self.text(node.child_by_field_name("return_type"))
        return Method(
            self.at(node), name, parameters, self._block(node), returns, bool(part(node, "static_keyword"))
        )

    def _block(self, node: Syntax) -> Body:
        return self.body(parts(node.child_by_field_name("body")))

    def lower_statement(self, node: Syntax) -> Iterator[Statement]:
        get, at, inside = node.child_by_field_name, self.at(node), parts(node)
        match node.type:
            case kind if kind in _VARIABLES:
                yield Declare(at, self.text(get("name")), self._type(node), self._value(node))
            case "expression_statement":
                yield from self.body(inside)
            case "assignment" | "augmented_assignment":
                operator = self.text(get("op"))[:-1]
                yield Assign(at, self.expression(get("left")), operator, self.expression(get("right")))
            case "if_statement":
                clauses = [node, *node.children_by_field_name("alternative")]
                tests = [self.optional(each.child_by_field_name("condition")) for each in clauses]
                pairs = zip(tests, clauses, strict=True)
                yield from chain([(test or Literal(at, True), self._block(each)) for test, each in pairs])
            case "match_statement":
                sections = [each for each in parts(get("body")) if each.type == "pattern_section"]
                yield from chain([(self._test(get("value"), each), self._block(each)) for each in sections])
            case "for_statement":
                items = Operation(at, "each", (self.expression(get("right")),))
                item = Declare(at, self.text(get("left")), self._type(node), items)
                yield Block(at, "loop", (item, *self._block(node)))
            case "while_statement":
                condition = self.unknown(node, self.expression(get("condition")))
                yield Block(at, "loop", (If(at, condition, self._block(node)),))
            case "return_statement":
                yield Exit(at, "return", self.optional(inside[0] if inside else None))
            case "break_statement":
                yield Exit(at, "break")
            case "continue_statement":
                yield Exit(at, "continue")
            case kind if kind not in ("pass_statement", "annotation", "region_start", "region_end"):
                yield Evaluate(at, self.expression(node))

    def _test(self, subject: Syntax | None, section: Syntax) -> Expression:
        patterns = [each for each in parts(section) if each.type != "body"]
        if part(section, "pattern_guard", "pattern_binding", "array", "dictionary"):
            return self.unknown(section, self.expression(subject))
        if "_" in map(self.text, patterns):
            return Literal(self.at(section), True)
        tests = tuple(self.equals(subject, self.expression(each)) for each in patterns)
        return tests[0] if len(tests) == 1 else Operation(self.at(section), "or", tests)

    def _arguments(self, node: Syntax) -> list[Expression]:
        return [self.expression(each) for each in parts(node.child_by_field_name("arguments"))]

    def lower_expression(self, node: Syntax) -> Expression:
        at, inside, text = self.at(node), parts(node), self.text(node)
        first = inside[0] if inside else None
        match node.type:
            case "integer" | "float":
                return self.number(node, text.replace("_", ""), node.type == "integer")
            case "true" | "false" | "null":
                return Literal(at, {"true": True, "false": False}.get(text))
            case "string" | "string_name" | "node_path":
                return Literal(at, self._string(node))
            case "identifier":
                return Name(at, text)
            case "get_node":
                return Call(at, None, "get_node", (Literal(at, self._string(node).replace('"', "")),))
            case "parenthesized_expression":
                return self.expression(first)
            case "base_call":
                return Call(at, Name(at, "super"), self.text(first), tuple(self._arguments(node)))
            case "array":
                return Operation(at, "list", tuple(map(self.expression, inside)))
            case "dictionary" if all(each.type == "pair" and len(parts(each)) == 2 for each in inside):
                operands = []
                for pair in inside:
                    key, item = parts(pair)
                    is_word = part(pair, "=") and key.type == "identifier"
                    operands += [Literal(at, self.text(key)) if is_word else self.expression(key)]
                    operands += [self.expression(item)]
                return Operation(at, "dictionary", tuple(operands))
            case "lambda":
                method = self._method(node, "")
                given = [Declare(at, each.name, "", self.unknown(node)) for each in method.parameters]
                self.before.append(Block(at, "callback", (*given, *method.body), span=self.span(node, node)))
                return self.unknown(node)
            case kind if kind in (*_COMPOUND, "call", "subscript") and not node.has_error:
                return self._bind(_Tokens(self._flat(node)), 0)
        return self.unknown(node, *map(self.expression, inside))

    def _flat(self, node: Syntax) -> Iterator[Syntax]:
        """Operands, operators and lists of arguments, in the order of the file."""
        if node.type in (*_COMPOUND, "call", "subscript", "attribute_call", "attribute_subscript"):
            for each in node.children:
                if not each.is_extra:
                    yield from self._flat(each)
        else:
            yield node

    def _bind(self, rest: _Tokens, loosest: int) -> Expression:
        """Take an expression from the front of `rest`, while its operators bind tighter than `loosest`."""
        start = rest.popleft()
        at, operator = self.at(start), OPERATORS.get(start.type, start.type)
        left: Expression
        if start.is_named:
            left = self.expression(start)
        elif operator == "await":
            self.before.append(
                Exit(at, "wait", self._bind(rest, _BINDING[operator]), span=self.span(start, start))
            )
            left = self.unknown(start)
        else:
            # Godot takes a sign for a part of the number that it touches, so `-2 ** 2` is 4.
            is_of_number = rest[0].type in ("integer", "float") and rest[0].start_byte == start.end_byte
            level = operator if operator not in "+-" else "**" if is_of_number else "sign"
            left = Operation(at, operator, (self._bind(rest, _BINDING[level]),))
        while rest and (kind := OPERATORS.get(rest[0].type, rest[0].type)) != "else":
            self.spanning(left, start, rest.last)
            binding = _BINDING["." if rest[0].is_named else "in" if kind == "not" else kind]
            if binding <= loosest:
                break
            left = self._extend(left, kind, rest, binding)
        return self.spanning(left, start, rest.last)

    def _extend(self, left: Expression, kind: str, rest: _Tokens, binding: int) -> Expression:
        token, at = rest.popleft(), left.at
        if kind == "arguments":
            return call(at, left, map(self.expression, parts(token)))
        if kind == "subscript_arguments":
            return Operation(at, "[]", (left, *map(self.expression, parts(token))))
        if kind == ".":
            return member(at, left, self.text(rest.popleft()))
        if kind == "if":
            condition = self._bind(rest, binding - 1)
            rest.popleft()
            return Operation(at, "if", (condition, left, self._bind(rest, binding - 1)))
        if kind == "not" or (kind == "is" and rest[0].type == "not"):
            rest.popleft()
            operands = left, self._bind(rest, binding)
            return Operation(at, "not", (Operation(at, "in" if kind == "not" else kind, operands),))
        if kind == "as":
            named = self._bind(rest, _BINDING["await"])
            is_number = isinstance(named, Name) and named.name in CASTS
            return Call(at, None, named.text, (left,)) if is_number else Operation(at, kind, (left, named))
        return Operation(at, kind, (left, self._bind(rest, binding)))
