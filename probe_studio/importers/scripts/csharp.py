"""The front end for C#."""

import re
from collections.abc import Iterator

import tree_sitter_c_sharp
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

_DIRECTIVE = re.compile(r"[ \t]*#[ \t]*(\w+)")
_CLASSES = ("class_declaration", "struct_declaration", "record_declaration")
_WHOLE_NUMBERS = "long", "short", "byte", "uint", "ulong", "ushort", "sbyte"
_LOOPS = ("for_statement", "foreach_statement", "while_statement", "do_statement")
_FUNCTIONS = ("lambda_expression", "anonymous_method_expression", "local_function_statement")


def _after_equals(node: Syntax) -> Syntax | None:
    return parts(node)[-1] if part(node, "=") and parts(node) else None


def _assignments_around(node: Syntax) -> Iterator[Syntax]:
    """Those of the whole method that the node is in."""
    while node.parent and not node.type.endswith("_declaration"):
        node = node.parent
    waiting = [node]
    while waiting:
        waiting += parts(inner := waiting.pop())
        if inner.type == "assignment_expression":
            yield inner


class CSharp(FrontEnd):
    def __init__(self, text: str, file: str) -> None:
        # The grammar skips an #else, so the directives are taken out and every branch is parsed.
        lines, opened = text.split("\n"), list[int]()
        self.conditional: dict[int, int] = {}  # For each row under an #if, the row of that directive.
        for row, line in enumerate(lines):
            if directive := _DIRECTIVE.match(line):
                lines[row] = " " * len(line)
                if directive[1] in ("elif", "else", "endif"):
                    del opened[-1:]
                if directive[1] in ("if", "elif", "else"):
                    opened.append(row)
            elif opened:
                self.conditional[row] = opened[-1]
        super().__init__(tree_sitter_c_sharp.language(), text, "\n".join(lines), file)
        self.receivers: list[Expression] = []  # What stands before each `?.` that is being lowered.

    def classes(self) -> list[Class]:
        outside = Class(self.at(self.root), "", error=self.first_error())
        return [*self._members(self.root, outside), outside]

    def _type(self, node: Syntax | None) -> str:
        """The name is without its namespace or its type arguments."""
        name = self.text(node).replace("List<float>", "float[]").partition("<")[0].rpartition(".")[2].strip()
        return "int" if name in _WHOLE_NUMBERS else name

    def _marks(self, node: Syntax) -> frozenset[str]:
        lists = [each for each in parts(node) if each.type == "attribute_list"]
        names = [self._type(each.child_by_field_name("name")) for group in lists for each in parts(group)]
        return frozenset(
            filter(None, names + [self.text(each) for each in parts(node) if each.type == "modifier"])
        )

    def _members(self, holder: Syntax | None, owner: Class) -> Iterator[Class]:
        for node in parts(holder):
            get, at = node.child_by_field_name, self.at(node)
            if node.type in _CLASSES:
                base = next(iter(parts(part(node, "base_list"))), None)
                inner = Class(
                    at, self.text(get("name")), self._type(base), marks=self._marks(node), error=owner.error
                )
                yield inner
                yield from self._members(get("body"), inner)
            elif node.type.endswith("namespace_declaration") or node.is_error:
                yield from self._members(get("body") or node, owner)
            elif node.type == "enum_declaration":
                members = (
                    (each.child_by_field_name("name"), _after_equals(each)) for each in parts(get("body"))
                )
                owner.fields += self.enum(self.text(get("name")), members)
            elif node.type in ("method_declaration", "constructor_declaration"):
                name = self.text(get("name")) if node.type == "method_declaration" else "_init"
                body = self._function_body(get("body"))
                owner.methods.append(
                    Method(at, name, self._parameters(node), body, self._type(get("returns")))
                )
            elif node.type in ("field_declaration", "property_declaration"):
                self.before = []
                for field in self._fields(node):
                    # A field can be declared twice only under #if and #else, so either value may hold.
                    if any(each.name == field.name for each in owner.fields):
                        field.value = self.unknown(node, *filter(None, [field.value]))
                        field.getter = None
                    owner.fields.append(field)
                owner.methods += self.hoisted_method(at)

    def _fields(self, node: Syntax) -> Iterator[Field]:
        if node.type == "field_declaration":
            for each in self._variables(part(node, "variable_declaration")):
                yield Field(each.at, each.name, each.type, each.value, self._marks(node))
            return
        get = node.child_by_field_name
        found = Field(
            self.at(get("name") or node),
            self.text(get("name")),
            self._type(get("type")),
            None,
            self._marks(node),
        )
        bodies = {
            self.text(each.child_by_field_name("name")): each.child_by_field_name("body")
            for each in parts(get("accessors"))
        }
        if getter := part(node, "arrow_expression_clause") or bodies.get("get"):
            found.getter = Method(found.at, found.name, (), self._function_body(getter), found.type)
        else:
            found.value = self._typed(get("value"), found.type)
        if setter := bodies.get("set"):
            given = Declare(found.at, "value", found.type, None)
            found.setter = Method(found.at, found.name, (given,), self._function_body(setter))
        yield found

    def _variables(self, node: Syntax | None) -> Iterator[Declare]:
        kind = self._type(node.child_by_field_name("type")) if node else ""
        for each in parts(node):
            if each.type == "variable_declarator":
                name = self.text(each.child_by_field_name("name"))
                yield Declare(self.at(each), name, kind, self._typed(_after_equals(each), kind))

    def _typed(self, node: Syntax | None, kind: str) -> Expression | None:
        """`new(…)` takes its type from the declaration."""
        value = self.optional(node)
        if isinstance(value, Call) and value.name == "new":
            value.name = kind
        return value

    def _parameters(self, node: Syntax) -> tuple[Declare, ...]:
        listed = node.child_by_field_name("parameters")
        return tuple(
            Declare(
                self.at(each),
                self.text(each.child_by_field_name("name") or each),
                self._type(each.child_by_field_name("type")),
                self.optional(_after_equals(each)),
            )
            for each in ([listed] if listed and listed.type == "implicit_parameter" else parts(listed))
        )

    def _function_body(self, node: Syntax | None) -> Body:
        if node is None or node.type == "block":
            return self.body([node])
        outer, self.before = self.before, []
        value = self.expression(
            next(iter(parts(node)), None) if node.type == "arrow_expression_clause" else node
        )
        body, self.before = (*self.before, Exit(self.at(node), "return", value)), outer
        return body

    def lower_statement(self, node: Syntax) -> Iterator[Statement]:
        directive = self.conditional.get(node.start_point[0])
        is_optional = node.parent and directive != self.conditional.get(node.parent.start_point[0])
        statements = list(self._statement(node))
        if not is_optional:
            yield from statements
            return
        # A variable that is declared under an #if is still there after the #endif.
        for each in statements:
            if isinstance(each, Declare):
                each.value = self.unknown(node, *filter(None, [each.value]))
                yield each
        body = (*self.before, *(each for each in statements if not isinstance(each, Declare)))
        self.before = []
        yield If(self.at(node), self.unknown(node), body)

    def _statement(self, node: Syntax) -> Iterator[Statement]:
        get, at, inside = node.child_by_field_name, self.at(node), parts(node)
        match node.type:
            case "variable_declaration":
                yield from self._variables(node)
            case "if_statement":
                condition = self.expression(get("condition"))
                yield If(at, condition, self.body([get("consequence")]), self.body([get("alternative")]))
            case "switch_statement":
                yield Block(at, "switch", self._switch(node))
            case kind if kind in _LOOPS:
                yield from self.body(node.children_by_field_name("initializer"))
                body = self.body([get("body")])
                if steps := node.children_by_field_name("update"):
                    body = (Block(at, "round", body), *self.body(steps))
                if kind == "foreach_statement":
                    item = Operation(at, "each", (self.expression(get("right")),))
                    body = (Declare(at, self.text(get("left")), self._type(get("type")), item), *body)
                elif get("condition"):
                    test = (self.expression(get("condition")),)
                    body = (If(at, Operation(at, "for" if kind == "for_statement" else "?", test), body),)
                yield Block(at, "loop", body)
            case "return_statement" | "throw_statement":
                yield Exit(at, "return", self.optional(inside[0] if inside else None))
            case "goto_statement":  # It is not followed, so whatever it may lead to is in doubt.
                for each in _assignments_around(node):
                    yield Assign(
                        at, self.expression(each.child_by_field_name("left")), "", self.unknown(node)
                    )
                yield Exit(at, "break")
            case "break_statement":
                yield Exit(at, "break")
            case "continue_statement":
                yield Exit(at, "continue")
            case "yield_statement":
                yield Exit(at, "wait", self.expression(inside[0])) if inside else Exit(at, "return")
            case "catch_clause":
                yield If(at, self.unknown(node), self.body([get("body")]))
            case kind if kind not in _FUNCTIONS and kind.endswith(("block", "_statement", "_clause")):
                yield from self.body(inside)
            case "assignment_expression":
                yield self._assignment(node)
            case _:
                yield Evaluate(at, self.expression(node))

    def _switch(self, node: Syntax) -> Body:
        branches, default, tests = [], [], list[Expression]()
        for section in parts(node.child_by_field_name("body")):
            statements = [each for each in parts(section) if each.type.endswith(("_statement", "block"))]
            labels = [each for each in parts(section) if each not in statements]
            tests.append(self._test(node.child_by_field_name("value"), labels, section))
            if statements:
                test = tests[0] if len(tests) == 1 else Operation(tests[0].at, "or", tuple(tests))
                if any(isinstance(each, Literal) for each in tests):
                    default = [(self._test(None, [], section), self.body(statements))]
                else:
                    branches.append((test, self.body(statements)))
                tests = []
        return chain(branches + default)

    def _test(self, subject: Syntax | None, labels: list[Syntax], node: Syntax) -> Expression:
        if not labels or [each.type for each in labels] == ["discard"]:
            return Literal(self.at(node), True)
        if [each.type for each in labels] == ["constant_pattern"]:
            return self.equals(subject, self.expression(next(iter(parts(labels[0])), None)))
        return self.unknown(node, self.expression(subject))

    def _assignment(self, node: Syntax) -> Assign:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and left.type == "tuple_expression":
            targets = [self.expression(parts(each)[-1]) for each in parts(left) if parts(each)]
            self.before += [Assign(self.at(node), each, "", self.unknown(node)) for each in targets]
        operator = self.text(node.child_by_field_name("operator"))[:-1]
        return Assign(self.at(node), self.expression(left), operator, self.expression(right))

    def _call(self, node: Syntax, function: Expression, generic: Syntax | None = None) -> Call:
        given = [each for each in parts(part(node, "argument_list")) if parts(each)]
        found = call(self.at(node), function, [self.expression(parts(each)[-1]) for each in given])
        found.labels = tuple(self.text(each.child_by_field_name("name")) for each in given)
        found.types = tuple(map(self._type, parts(part(generic, "type_argument_list"))))
        for each in given:
            if part(each, "out", "ref"):
                self.before.append(Assign(found.at, self.expression(parts(each)[-1]), "", self.unknown(node)))
        return found

    def _skippable(self, node: Syntax | None) -> Expression:
        """The game may skip this operand, and with it any assignment inside, such as `jumps--`."""
        first, operand = len(self.before), self.expression(node)
        self.before[first:] = (
            If(each.at, Operation(each.at, "?", ()), (each,)) if isinstance(each, Assign) else each
            for each in self.before[first:]
        )
        return operand

    def lower_expression(self, node: Syntax) -> Expression:
        get, at, inside, text = node.child_by_field_name, self.at(node), parts(node), self.text(node)
        first = inside[0] if inside else None
        match node.type:
            case "integer_literal":
                return self.number(node, text.rstrip("uUlL"), True)
            case "real_literal":
                return self.number(node, text.rstrip("fFdDmM"), False)
            case "boolean_literal" | "null_literal":
                return Literal(at, {"true": True, "false": False}.get(text))
            case "string_literal" | "verbatim_string_literal":
                return Literal(at, text.removeprefix("@")[1:-1])
            case "identifier" | "predefined_type" | "generic_name":
                return Name(at, self._type(node).removeprefix("@"))
            case "this" | "base":
                return Name(at, "self" if text == "this" else "super")
            case "declaration_expression":
                self.before.append(Declare(at, self.text(get("name")), "", self.unknown(node)))
                return Name(at, self.text(get("name")))
            case "as_expression":
                return Operation(at, "as", (self.expression(first), Name(at, self._type(get("right")))))
            case "parenthesized_expression":
                return self.expression(first)
            case "member_access_expression":
                return member(at, self.expression(get("expression")), self._type(get("name")))
            case "conditional_access_expression" if first:
                self.receivers.append(self.expression(first))
                return self.expression(inside[-1])
            case "member_binding_expression" if self.receivers:
                return member(at, self.receivers.pop(), self._type(get("name")))
            case "invocation_expression":
                function = get("function")
                generic = function and (function.child_by_field_name("name") or function)
                return self._call(node, self.expression(function), generic)
            case "object_creation_expression" | "implicit_object_creation_expression":
                made = self._call(node, Name(at, self._type(get("type")) or "new"))
                # The assignments of an initializer are to the new object, and not to the script's fields.
                given = parts(part(node, "initializer_expression"))
                values = [self.expression(each.child_by_field_name("right") or each) for each in given]
                return self.unknown(node, made, *values) if given else made
            case "is_expression" | "is_pattern_expression":
                pattern = inside[-1]
                named = pattern.child_by_field_name("type") or pattern
                tested = self.expression(first)
                if variable := pattern.child_by_field_name("name"):
                    self.before.append(Declare(at, self.text(variable), "", self.expression(first)))
                if self.text(pattern) in ("null", "not null"):
                    return Operation(
                        at, "==" if self.text(pattern) == "null" else "!=", (tested, Literal(at, None))
                    )
                return (
                    Operation(at, "is", (tested, Name(at, self._type(named))))
                    if named.type == "identifier"
                    else self.unknown(node, tested)
                )
            case "cast_expression":
                kind, value = self._type(get("type")), self.expression(get("value"))
                return Call(at, None, kind, (value,)) if kind in CASTS else value
            case "element_access_expression":
                indices = [
                    self.expression(parts(each)[-1]) for each in parts(get("subscript")) if parts(each)
                ]
                return Operation(at, "[]", (self.expression(get("expression")), *indices))
            case "binary_expression":
                operator = self.text(get("operator"))
                lower_right = self._skippable if operator in ("&&", "||", "??") else self.expression
                operands = self.expression(get("left")), lower_right(get("right"))
                return Operation(at, OPERATORS.get(operator, operator), operands)
            case "prefix_unary_expression" | "postfix_unary_expression":
                if step := part(node, "++", "--"):
                    self.before.append(Assign(at, self.expression(first), step.type[0], Literal(at, 1)))
                    return self.unknown(node)
                if node.type == "postfix_unary_expression":
                    return self.expression(first)
                return Operation(at, OPERATORS.get(text[0], text[0]), (self.expression(first),))
            case "conditional_expression":
                results = list(map(self._skippable, (get("consequence"), get("alternative"))))
                literals = [each for each in results if isinstance(each, Literal)]
                for each in literals * any(type(each.value) is float for each in literals):
                    each.value = float(each.value or 0)  # Both results have the wider type.
                return Operation(at, "if", (self.expression(get("condition")), *results))
            case "assignment_expression":
                assignment = self._assignment(node)
                self.before.append(assignment)
                return self.expression(get("left"))
            case "await_expression":
                awaited = self.expression(first)
                self.before.append(Exit(at, "wait", awaited))
                return self.unknown(node)
            case kind if kind in _FUNCTIONS:
                given_names = [
                    Declare(at, each.name, "", self.unknown(node)) for each in self._parameters(node)
                ]
                body = self._function_body(get("body") or part(node, "block"))
                self.before.append(Block(at, "callback", (*given_names, *body)))
                return self.unknown(node)
        return self.unknown(node, *map(self.expression, inside))
