import pytest

from probe_studio.engines.godot.rewriting import constant_in, instrumented


def wrapped(body, line=1):
    return f'bool(Engine.get_meta(&"probe_studio").slide({body}, "res://a.gd", {line}))'


@pytest.mark.parametrize(
    "body",
    [
        "runner",
        "self.body",
        "$Body",
        "$A/B",
        "%Hero",
        "get_parent()",
        '$"My body"',
        "(owner as Hero)",
        "all[i + 1].body",
    ],
)
def test_the_body_that_slides_is_handed_to_the_driver(body):
    assert instrumented(f"if {body}.move_and_slide():", "res://a.gd") == f"if {wrapped(body)}:"


def test_lines_keep_their_numbers_and_strings_and_comments_their_text():
    words = '# move_and_slide()\nvar s = """\nmove_and_slide()"""\nprint("# \\" randomize()")\n'
    source = words + "var hit := move_and_slide() # Why."
    assert instrumented(source, "res://a.gd") == f"{words}var hit := {wrapped('self', 5)} # Why."


def test_an_override_and_a_generator_of_the_games_own_are_left_alone():
    source = "func move_and_slide():\n\tsuper.move_and_slide()\nfunc randomize():\n\trng.randomize()"
    assert instrumented(source, "res://a.gd") == source


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("const G = 9.8", "9.8"),
        ("const G := -2 * (3 + 4)  # px", "-2 * (3 + 4)"),
        ("const G: float = 1.0", "1.0"),
    ],
)
def test_a_constants_value_is_found(line, value):
    source = f"const GG = 5\n{line}\n"
    assert source[slice(*constant_in(source, "G"))] == value
