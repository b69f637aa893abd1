import math
import sys

import pytest

from probe_studio import Capsule
from probe_studio.plugins.code.listing import Listing
from probe_studio.plugins.code.syntax import source_lines
from probe_studio.plugins.code.watching import watch_builtin
from probe_studio.plugins.user_probe import template
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import run_probe
from probe_studio.scene.units import METRES, Units
from tests.support.building import FLOOR, line, slope, world_of

WALL_ON_A_SLOPE = slope(30), line("wall", (0.45, 0), (0.7125, 3))
HEAD = "import probe_studio as ps\ndef probe(world, capsule):\n"
END = "    return ps.Ground('air', '')\n"


def rows_of(colliders, at, name="near-far", units=METRES):
    world = world_of(*colliders)
    run = run_probe(PROBES[name], world, Capsule(at), {}, units)
    watched = watch_builtin(run, world, units)
    assert watched.matches(run)
    return Listing(watched, run.steps, {}).of_the_probe()


def watch_own(own, source, colliders=(FLOOR,), at=(0, 0.25), units=METRES):
    own.path.write_text(source, "utf-8")
    own.load()
    world = world_of(*colliders)
    run = run_probe(own.probe, world, Capsule(at), {}, units)
    return run, own.watch(run, world, units)


def own_rows(own, source, opened=None, **where):
    run, watched = watch_own(own, source, **where)
    return Listing(watched, run.steps, opened or {}).of_the_probe()


def row(rows, start):
    return next(each for each in rows if each.source.text.startswith(start))


@pytest.mark.parametrize("copy", [False, True])
def test_under_a_wall_on_a_30_degree_slope_the_articles_lines_have_its_sine_and_cosine(own, copy):
    where = {"colliders": WALL_ON_A_SLOPE, "at": (0, 0.3)}
    rows = own_rows(own, template(), **where) if copy else rows_of(**where)
    assert (row(rows, "x = sin(").value, row(rows, "y = cos(").value) == ("0.5", "0.866")
    assert row(rows, "ground_angle").value == "30.0° = 0.524 rad"
    assert row(rows, "spot").value == "(0.250, 0.367)"  # r sin θ across, and r cos θ below 0.8.
    assert row(rows, "gap").value == f"{0.3 - 0.5 * (1 / math.cos(math.radians(30)) - 1):.3f} m"
    assert row(rows, "faces").value.startswith("85.0° > 80°")
    assert (row(rows, "if faces").outcome, row(rows, "return stand_on").ran) == (False, False)


def test_the_five_steps_fit_one_screen():
    rows = rows_of([FLOOR], (0, 0))
    steps = [each.source for each in rows if each.number >= row(rows, "# 1.").number]
    assert len(steps) <= 40
    assert max(each.indent + len(each.text) for each in steps) <= 60


def test_on_a_plain_face_the_last_two_steps_and_the_repairs_do_not_run():
    rows = rows_of([FLOOR], (0, 0.25))
    assert row(rows, "hit =").value == "0.0° 'floor', 0.250 m"
    assert not any(row(rows, each).ran for each in ("sphere = retry", "# 4.", "x = sin("))
    assert row(rows_of([FLOOR], (0, -0.1)), "sphere = retry").value.startswith("drop -0.100 m")


def test_lengths_are_in_the_scenes_pixels_and_plain_numbers_are_not():
    rows = rows_of(WALL_ON_A_SLOPE, (0, 0.3), units=Units(100, y_down=True))
    assert row(rows, "feet, r").value == "feet = (0.0, -80.0)  r = 50.0 px"
    assert "centre (0.0, " in row(rows, "sphere = stopped").value
    assert (row(rows, "x = sin(").value, row(rows, "gap").value) == ("0.5", "22.3 px")


@pytest.mark.parametrize("name", PROBES)
def test_every_probe_has_its_lines_and_tracing_is_left_as_it_was(name):
    before = sys.gettrace()
    rows = rows_of(WALL_ON_A_SLOPE, (0, 0.3), name)
    assert rows[0].source.text.startswith("def ")
    assert any(each.source.text.startswith("return") and each.value for each in rows)
    assert sys.gettrace() is before


def test_loops_conditions_and_calls_of_a_users_file(own):
    source = """import probe_studio as ps
def höhe(world, x):
    hit = world.raycast(
        (x, 1), ps.DOWN
    )
    if hit is None: return 9
    return hit.distance
def probe(world, capsule):
    found = []
    for x in (0, 1, 99):
        found.append(höhe(world, x))
    for never in ():
        pass
    if len(found) > 5:
        a = 1
    else:
        a = 2; b = 3
    try:
        c = 1 / 0
    except ZeroDivisionError:
        c = capsule.radius * capsule.radius
"""
    rows = own_rows(own, source + END, {(11,): True})
    assert (row(rows, "for x").remark, row(rows, "for x").value) == ("×3", "x = 99")
    assert (row(rows, "for never").remark, row(rows, "pass").ran) == ("×0", False)
    assert row(rows, "found.append").value == "found = [1.000 m, 1.000 m, 9.000 m]"
    assert "Pass 2: found = [1.000000 m, 1.000000 m]" in row(rows, "found.append").detail
    assert [row(rows, "hit =").depth, row(rows, "hit =").value, row(rows, "if hit").outcome] == [
        1,
        "None",
        True,
    ]
    assert [row(rows, each).ran for each in ("a = 1", "else", "return hit")] == [False, True, False]
    assert (row(rows, "a = 2").value, row(rows, "c = capsule").value) == ("a = 2  b = 3", "0.25")
    assert not any(each.failed for each in rows)


def test_generators_inner_functions_decorators_and_blocks_are_followed(own):
    source = """import contextlib, functools, probe_studio as ps
def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)
    return wrapper
def offsets():
    for step in (1, 2):
        yield step
@logged
def probe(world, capsule):
    def cast(x):
        return world.raycast((x, 1), ps.DOWN)
    gaps = []
    for x in offsets():
        gaps.append(cast(x).distance)
    match len(gaps):
        case 1:
            kind = "one"
        case _:
            kind = "more"
    with contextlib.nullcontext():
        return ps.Ground("air", kind)
"""
    rows = own_rows(own, source, units=Units(10))
    assert (row(rows, "for x").remark, row(rows, "gaps.").value) == ("×2", "gaps = [10.00 px, 10.00 px]")
    assert row(rows, "return world").value == "0.0° 'floor', 10.00 px"
    assert (row(rows, 'kind = "one"').ran, row(rows, 'kind = "more"').value) == (False, "'more'")
    assert (row(rows, "with").remark, row(rows, "return ps").value) == ("", "air")


def test_an_error_opens_the_way_to_its_line(own):
    rows = own_rows(own, HEAD + "    y = 0\n    return part(y)\ndef part(y):\n    z = 1 / y\n    return z\n")
    assert [(each.number, bool(each.error)) for each in rows if each.failed] == [(4, False), (6, True)]
    assert not row(rows, "return z").ran


@pytest.mark.parametrize(
    ("source", "number"),
    [
        (HEAD + "    x = (\n", 3),
        ("x = 1\nimport no_such_module\n", 2),
        (HEAD + "    x = 1\n    return x\n", 4),
    ],
)
def test_a_file_that_does_not_load_or_answers_nonsense_has_its_line_marked(own, source, number):
    assert [each.number for each in own_rows(own, source) if each.error] == [number]


def test_no_value_can_hang_fail_or_flood_the_listing(own):
    source = """import numpy, probe_studio as ps
class Bad(list):
    def __repr__(self):
        while True: pass
    __iter__ = __len__ = __repr__
def probe(world, capsule):
    bad = Bad()
    big = 10 ** 100_000
    many = list(range(10 ** 6))
    text = "<b>\\n" * 10 ** 6
    grid = numpy.zeros((999, 999))
    ring = []; ring.append(ring)
    hit = ps.Hit(bad, bad, bad, bad)
"""
    values = [each.value for each in own_rows(own, source + END)]
    assert values[1:4] == ["<Bad>", "an int of 332,193 bits", "[0, 1, 2, 3, 4, 5, … 1,000,000 in all]"]
    assert values[5:8] == [
        "an array of (999, 999)",
        "[[[…]]]",
        "point <Bad>, normal <Bad>, distance <Bad>, collider <Bad>",
    ]
    assert values[4].startswith("'<b>\\n")
    assert len(values[4]) < 200


@pytest.mark.parametrize(
    "busy", ["for i in range(300_000):\n        x = i", "x = [abs(i) for i in range(9)] * 9"]
)
def test_a_long_run_is_followed_only_in_part_and_nothing_is_called_untaken(own, busy):
    run, watched = watch_own(own, f"{HEAD}    {busy}\n{END}")
    assert (watched.is_whole, watched.matches(run)) == (busy.startswith("x"), True)
    assert all(each.ran for each in Listing(watched, run.steps, {}).of_the_probe())


def test_endless_recursion_and_a_probe_with_state_are_told(own):
    rows = own_rows(own, HEAD + "    return probe(world, capsule)\n")
    assert any("RecursionError" in each.error for each in rows)
    counting = "calls = []\n" + HEAD + "    calls.append(1)\n    return ps.Ground('air', '', len(calls))\n"
    run, watched = watch_own(own, counting)
    assert not watched.matches(run)


def test_colours_follow_the_characters_of_any_script_and_stop_at_a_mistake():
    first, second, _ = source_lines("if 地面:\n\treturn '😀' # é\n'''")
    assert first.spans == ((0, 2, "keyword"),)
    assert [second.text[start:end] for start, end, _ in second.spans] == ["return", "'😀'", "# é"]
