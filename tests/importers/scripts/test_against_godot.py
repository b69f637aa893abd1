"""The evaluator gives what the real Godot does, for expressions made at random."""

import json
import random
import subprocess

from pytest import approx

from probe_studio.engines.godot.executable import godot_at
from probe_studio.importers.scripts.engine import Engine, Instance
from probe_studio.importers.scripts.evaluator import Evaluator
from probe_studio.importers.scripts.parsing import parse
from probe_studio.importers.scripts.script import Script
from tests.support.installed import needs_godot

ATOMS = "a", "b", "c", "7", "2.5", "v.x", "v.abs().y", "v.length()", "abs(b)", "max(a, 2)", "sign(c)"
HEAD = "extends SceneTree\nvar a = 3\nvar b = -5\nvar c = 0.75\nvar v = Vector2(-3, 4)\n"


def number(pick, depth):
    """Few brackets are written, so that the order of the operators decides."""
    if not depth:
        return pick(["", "", "-"]) + pick(ATOMS)
    left, right = number(pick, depth - 1), number(pick, depth - 1)
    divided = f"{left} / {pick(ATOMS)}"
    plain = [f"{left} {sign} {right}" for sign in "+-*"]
    return pick([*plain, divided, f"({divided})", f"-a ** 2 * {right}", f"clamp({left}, -4, 6)"])


def condition(pick):
    parts = (
        f"{pick(['', 'not '])}{number(pick, 1)} {pick(['<', '>', '=='])} {number(pick, 0)}" for _ in "abc"
    )
    return "{} {} {} {} {}".format(
        next(parts), pick(["and", "or"]), next(parts), pick(["and", "or"]), next(parts)
    )


def printed_by_godot(folder, text, names):
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "a.gd").write_text(f"{text}func _initialize():\n\tprint([{', '.join(names)}])\n\tquit()\n")
    command = [godot_at(None).path, "--headless", "--path", folder, "-s", "a.gd"]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    return json.loads(printed.splitlines()[-1])


@needs_godot
def test_random_expressions_come_to_what_godot_makes_of_them(tmp_path):
    pick = random.Random(1).choice
    lines = [f"{number(pick, 2)} if {condition(pick)} else {number(pick, 2)}" for _ in range(150)]
    text = HEAD + "".join(f"var n{index} = {each}\n" for index, each in enumerate(lines))
    names = [f"n{index}" for index in range(len(lines))]
    evaluator = Evaluator(Instance(Script(parse(text, "a.gd"))), Engine())
    assert [evaluator.get(each).number for each in names] == approx(printed_by_godot(tmp_path, text, names))


@needs_godot
def test_statements_keep_their_types_as_in_godot(tmp_path):
    bodies = [
        "var a := 100; a *= 0.255; return a",
        "var a := -9.5; a = 20; return a / 3",
        "whole = 2.5; real = 3; return whole + real / 2",
        "var a: Array[float] = [1, 3]; return a[1] / 2",
        "for each: float in [1, 3]: return each / 2",
        "return -2 ** 2",
        "var a = 0\n\t@warning_ignore('integer_division') a = 7 / 2\n\treturn a",
        "var a = 0\n\t@warning_ignore('unused_variable') for each in 3:\n\t\ta += 1\n\treturn a",
        "return built",
    ]
    base = "extends SceneTree\nvar built = 0\nfunc _init(): built += 1\n"
    text = 'extends "base.gd"\nvar whole := 1\nvar real := -1.0\nfunc _init(): built += 10\n'
    text += "".join(f"func f{index}():\n\t{each}\n" for index, each in enumerate(bodies))
    (tmp_path / "base.gd").write_text(base)
    evaluator = Evaluator(Instance(Script([*parse(text, "a.gd"), *parse(base, "base.gd")])), Engine())
    values = [evaluator.run(f"f{index}") for index in range(len(bodies))]
    calls = [f"f{index}()" for index in range(len(bodies))]
    assert [each.sure and each.number for each in values] == approx(printed_by_godot(tmp_path, text, calls))
