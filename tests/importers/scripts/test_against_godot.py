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


@needs_godot
def test_random_expressions_come_to_what_godot_makes_of_them(tmp_path):
    pick = random.Random(1).choice
    lines = [f"{number(pick, 2)} if {condition(pick)} else {number(pick, 2)}" for _ in range(150)]
    text = HEAD + "".join(f"var n{index} = {each}\n" for index, each in enumerate(lines))
    names = [f"n{index}" for index in range(len(lines))]
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "a.gd").write_text(f"{text}func _init():\n\tprint([{', '.join(names)}])\n\tquit()\n")
    command = [godot_at(None).path, "--headless", "--path", tmp_path, "-s", "a.gd"]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    evaluator = Evaluator(Instance(Script(parse(text, "a.gd"))), Engine())
    assert [evaluator.get(each).number for each in names] == approx(json.loads(printed.splitlines()[-1]))
