import pytest
from pytest import approx

from probe_studio.importers.scripts.engine import Engine, Instance
from probe_studio.importers.scripts.parsing import parse, script_text
from probe_studio.importers.scripts.script import Script
from probe_studio.importers.scripts.survey import Survey
from probe_studio.importers.scripts.values import Symbol, Value, vector


class Saved(Engine):
    def __init__(self, **values):
        self.values = values

    def saved(self, instance, field):
        return Value(self.values[field.name]) if field.name in self.values else None

    def member(self, owner, name):
        return vector(0, -9.81) if (owner.data, name) == (Symbol("Physics2D"), "gravity") else None


def csharp(members):
    return Script(parse(f"class Player : MonoBehaviour {{\n{members}\n}}", "Player.cs")[:1])


def gdscript(text):
    return Script(parse(text, "player.gd")[:1])


def probed(script, **saved):
    """The value of the first argument of the call of `probe`."""
    return Survey(Instance(script), Saved(**saved)).value(script.calls("probe")[0].arguments[0])


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("const float R = .5f; void F() { probe(R * 2); }", 1),
        ("float r = 1; void F() { probe(r / 2 + 1 / 2); }", 0.5),
        ("float r; void Awake() { Set(3); } void Set(float to) { r = to; } void F() { probe(this.r); }", 3),
        ("float R => Twice(b: 2); float Twice(float a = 2, float b = 1) => a * b; void F() { probe(R); }", 4),
        ("void F() { G(2); G(2f); } void G(float r) { probe(r); }", 2),
        ("void F() { Vector2 v = new(1, 2); v.y += 3; probe((v + Vector2.down * 2).y); }", 3),
        ("void F() { probe(Mathf.Abs(Physics2D.gravity.y)); }", 9.81),
        ("enum E { A, B = 4, C } E e = E.C; void F() { int r = 0; "
         "switch (e) { default: r = 1; break; case E.A: case E.C: r = 2; break; } probe(r); }", 2),
        ("float r = 1; void G() { float r = 0; r = 5; var o = new O { r = 2 }; } void F() { probe(r); }", 1),
        ("void F() { int r = 0; for (int i = 0; i < 3; i++) { if (i < 1) continue; r++; } probe(r); }", 2),
        ("void F() { int r = 0; for (int i = 0; i < 9; i++) { if (i == 2) break; r++; } probe(r); }", 2),
        ("void F() { var r = 0f; r = 1; probe(r / 2); }", 0.5),
        ("void F() { probe(Mathf.Clamp(5f, -1, 1) / 2 + Mathf.Floor(3) / 2 + Mathf.Max(3, 2) / 2); }", 3),
        ("void F() { probe((long) 2.5f); }", 2),
        ("void F() { var v = new Vector2(0, 2); v.Normalize(); v.Scale(Vector2.up * 3); probe(v.y); }", 3),
        ("float r = 1; void Start(float x) { r = 9; } void Start() { r = 2; } void F() { probe(r); }", 2),
        ("float r = 1; void Start() { G(5f); } void G(float to) { r = to; } void G(int to) { r = to; } "
         "void F() { probe(r); }", 5),
    ],
)  # fmt: skip
def test_what_csharp_leaves_no_doubt_of(members, expected):
    value = probed(csharp(members))
    assert value.sure
    assert value.number == approx(expected)


@pytest.mark.parametrize(
    ("members", "kind"),
    [
        ("float r = 1; public void Grow() { r++; } void F() { probe(r); }", "reassigned"),
        ("float r = 1; void Start() { a.b += c => r = 2; } void F() { probe(r); }", "reassigned"),
        ("float r = 1; void G() { H(ref r); } void F() { probe(r); }", "reassigned"),
        ("void F() { G(1); G(2); } void G(float r) { probe(r); }", "varies"),
        ("void F() { float r = 1; if (Other.flag) r = 2; probe(r); }", "varies"),
        ("void F() { float a = 1, b = 1, c = 1; while (x) { a = b; b = c; c = 2; } probe(a); }", "varies"),
        ("void F() { float r = 1;\n#if A\nr = 1;\n#else\nr = 2;\n#endif\nprobe(r); }", "varies"),
        ("#if A\nconst float R = 1;\n#else\nconst float R = 2;\n#endif\nvoid F() { probe(R); }", "unknown"),
        ("float r;\n#if A\nvoid Awake() { r = 1; }\n#else\nvoid Awake() { r = 2; }\n#endif\n"
         "void F() { probe(r); }", "varies"),
        ("void F() { int r = 1; if (Other.flag && r++ > 0) {} probe(r); }", "varies"),
        ("Vector2 v = Vector2.one; void G() { v.Set(2, 2); } void F() { probe(v.x); }", "reassigned"),
        ("void F() { probe(Random.Range(1, 2)); }", "unknown"),
        ("float R() => R(); void F() { probe(R()); }", "unknown"),
        ("float r = 1 2; void F() { probe(r); }", "syntax"),
    ],
)  # fmt: skip
def test_what_csharp_leaves_in_doubt(members, kind):
    value = probed(csharp(members))
    assert not value.sure
    assert kind in {each.kind for each in value.doubts}


def test_a_value_names_the_fields_that_it_is_made_of():
    script = csharp("public float radius = 1;\nconst float Skin = 0.1f;\nvoid F() { probe(radius + Skin); }")
    sources = probed(script, radius=0.5).sources
    assert [(each.kind, each.name, str(each.at), each.value) for each in sources] == [
        ("field", "radius", "Player.cs:2", 0.5),
        ("constant", "Skin", "Player.cs:3", 0.1),
    ]


def test_the_guards_of_a_jump_are_found_through_calls_and_early_returns():
    script = csharp(
        """void Update() { if (!(coyote > 0) || dead) return; if (pressed) Jump(); }
        void Jump() { rb?.AddForce(up); }"""
    )
    [route] = script.routes(script.calls("AddForce")[0])
    assert [(each.condition.text, each.holds) for each in route] == [
        ("coyote > 0", True),
        ("dead", False),
        ("pressed", True),
    ]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("not 1 == 2", True),
        ("-v.abs().x", -3),
        ("-2 ** 2", 4),  # Godot 4.6 gives this, though its manual says -4.
        ("-half ** 2", -2.25),
        ("7 / 2 as float", 3),
        ("1 if false else 2 if true else 3", 2),
        ("1 + 2 * 3 - 4 - 1", 2),
        ("2 not in [1, 3]", True),
        ("(v * Vector2.UP).y", -4),
        ("self.half", 1.5),
        ("S.B", 1),
    ],
)
def test_gdscript_binds_its_operators_as_godot_does(expression, expected):
    members = "enum S {A, B}\nvar v := Vector2(3, 4)\nvar half: float:\n\tget:\n\t\treturn v.x / 2\n"
    value = probed(gdscript(f"{members}func f():\n\tprobe({expression})"))
    assert value.sure
    assert value.data == expected


def test_gdscript_is_set_up_in_godots_order():
    script = gdscript(
        "@export var a = 1\nvar early = a\n@onready\nvar late = a\nfunc _ready():\n\tlate *= 10\n"
        "func f():\n\tprobe(early + late)"
    )
    assert probed(script, a=2).number == 21


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n\t", "\n# At the margin (\n\t"),
        ("\n\t", "\n#region Part\n\t\t\t\t# Too deep\n\t"),
        ("\n", " # It's \"odd\n"),
        ("\n", "\r\n"),
        ("\t", "  "),
        ("pace", "速度"),
        (" * ", " * \\\n"),
    ],
)
def test_gdscript_reads_alike_however_it_is_laid_out(old, new):
    text = "var pace = 2\nvar 高度 = 9\nfunc f():\n\tvar a = 1\n"
    text += "\tif a:\n\t\ta = 3\n\telse:\n\t\ta = 4\n\tprobe(a * pace)"
    value = probed(gdscript(text.replace(old, new)))
    assert (value.sure, value.number) == (True, 6)


def test_annotations_may_stand_on_the_line_of_extends():
    [own] = gdscript('@tool @icon("a.svg") extends Node2D\nvar a = 1').classes
    assert (own.error, own.base, own.marks) == (None, "Node2D", {"tool"})


def test_gdscript_outside_any_function_is_a_syntax_error():
    assert gdscript("var a = 1\nfunc f():\n\tpass\na = 2").error.line == 4


def test_csharp_in_shift_jis_is_read(tmp_path):
    """The second byte of this character is a backslash."""
    (tmp_path / "P.cs").write_bytes('class P { [Tooltip("表")] float r = 2; }'.encode("cp932"))
    assert parse(script_text(tmp_path / "P.cs"), "P.cs")[0].error is None


@pytest.mark.parametrize(
    "script",
    [
        csharp("void F() { int r = 0; switch (1) { case 1: goto case 2; case 2: r = 5; break; } probe(r); }"),
        csharp("float r = 1; void G() { if (x) { float r = 0; } r = 5; } void F() { probe(r); }"),
        csharp("public float[] saved; void Start() { saved[0] = 9; } void F() { probe(saved[0]); }"),
        gdscript("var r = 1\nfunc g(key):\n\tset(key, 2)\nfunc f():\n\tprobe(r)"),
        gdscript('var r = 1\nfunc g():\n\tself["r"] = 2\nfunc f():\n\tprobe(r)'),
        gdscript("var v: Vector2i = Vector2(1.5, 2)\nfunc f():\n\tprobe(v.x)"),
    ],
)
def test_what_is_not_followed_is_in_doubt(script):
    assert not probed(script, saved=(Value(3),)).sure


def test_whole_numbers_take_the_type_of_their_list_or_of_the_other_result():
    assert csharp("public List<float> r;").fields["r"].type == "float[]"
    value = probed(csharp("bool b = true; void F() { probe((b ? 3 : 2f) / 2); }"))
    assert (value.sure, value.number) == (True, 1.5)
