import math

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio.common.errors import SceneError
from probe_studio.importers.formats import read_level
from probe_studio.importers.level import Options
from tests.support.levels import OTHER_PEOPLES_LEVELS, Imported, needs_other_peoples_levels

BOX = 'width="10" height="20"'
SQUARE = "M0 0H30V30H0Z"


@pytest.fixture
def draw(tmp_path):
    def imported(body, page='viewBox="0 0 500 200"', before="", **options):
        path = tmp_path / "level.svg"
        path.write_text(f'{before}<svg xmlns="http://www.w3.org/2000/svg" {page}>\n{body}</svg>')
        return Imported(path, **options)

    return imported


def area_of(imported):
    return sum(imported.shape(name).area for name in imported.by_name)


def test_coordinates_are_the_view_boxs_whatever_the_pages_size(draw):
    page = 'width="5000mm" height="2000mm" viewBox="-100 50 5000 2000"'
    imported = draw('<rect id="a" x="10" y="1in" width="10%" height="20"/>', page)
    assert imported.shape("a").bounds == approx((10, 96, 510, 116))
    assert (imported.level.units.pixels_per_metre, imported.level.units.y_down) == (100, True)


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ('rect width="40" height="20" rx="5"', 800 - (4 - math.pi) * 25),
        ('circle cx="5" r="10"', math.pi * 100),
        ('ellipse rx="20" ry="5"', math.pi * 100),
        ('polygon points="0,0 10,0 0,10"', 50),
        ('polyline points="0,0 10,0 0,10"', 50),
        ('path d="m0 0 1e1.0-10. 10."', 50),
        ('path d="M0 0Q15 30 30 0"', 2 / 3 * 30 * 15),
        ('path d="M0 0A1 1 0 0120 0"', math.pi * 50),  # Radii that are too small grow.
        ('path d="M0 0A0 0 0 0 1 10 0V10"', 50),
        ('path d="M0 0Q0 5 0 10S10 10 10 10"', 50),  # S mirrors only a cubic's control point.
    ],
)
def test_filled_shapes_are_solids(draw, shape, area):
    assert area_of(draw(f"<{shape}/>")) == approx(area, rel=2e-3)


def test_what_is_not_filled_is_a_line(draw):
    imported = draw(f'<g fill="none"><rect id="room" {BOX}/></g><line id="ledge" x2="30" y2="40"/>')
    assert not any(collider.closed for collider in imported.colliders)
    assert (imported.shape("room").length, imported.shape("ledge").length) == approx((60, 50))


@pytest.mark.parametrize(
    ("transform", "bounds"),
    [
        ('transform="rotate(90)"', (80, 0, 100, 10)),
        ('transform="rotate(180 10,20)"', (110, 20, 120, 40)),
        ('transform="translate(5-5)scale(2,-1)"', (105, -25, 125, -5)),
        ('transform="skewX(45)"', (100, 0, 130, 20)),
        ('transform="matrix(0 1 1 0 1e1 2)"', (110, 2, 130, 12)),
        ('style="transform: rotate(.5turn); transform-origin: 10px 20px"', (110, 20, 120, 40)),
    ],
)
def test_transforms_nest(draw, transform, bounds):
    imported = draw(f'<g transform="translate(100)"><rect id="a" {BOX} {transform}/></g>')
    assert imported.shape("a").bounds == approx(bounds, abs=1e-6)


def test_curves_are_within_a_millimetre_after_their_transforms(draw):
    paths = '<path id="arc" d="M1 0A1 1 0 1 1 0 -1"/><path id="cubic" d="M0 0C1 0 2 0 3 3"/>'
    imported = draw(f'<g fill="none" transform="skewX(45) scale(90 20)">{paths}</g>')
    t = np.linspace(0, 1, 2001)
    curves = {"arc": (np.cos(1.5 * np.pi * t), np.sin(1.5 * np.pi * t)), "cubic": (3 * t, 3 * t**3)}
    for name, (x, y) in curves.items():
        strays = shapely.distance(imported.shape(name), shapely.points(90 * x + 20 * y, 20 * y))
        assert strays.max() <= 1e-3 * imported.level.units.pixels_per_metre


@pytest.mark.parametrize(
    ("data", "nonzero", "evenodd"),
    [
        (f"{SQUARE} M10 10H20V20H10Z", 900, 800),
        (f"{SQUARE} M10 10V20H20V10Z", 800, 800),
        (f"{SQUARE} m20 20h30v30h-30z", 1700, 1600),
        ("M0 0L20 20V0L0 20Z", 200, 200),
        ("M0 0H30V20H10V10H20V30H0Z", 800, 700),
    ],
)
def test_fill_rules(draw, data, nonzero, evenodd):
    assert area_of(draw(f'<path d="{data}"/>')) == approx(nonzero)
    assert area_of(draw(f'<g style="fill-rule:evenodd"><path d="{data}"/></g>')) == approx(evenodd)


def test_style_sheets_apply_by_specificity_wherever_they_are(draw):
    shapes = f'<rect id="a" class="c" {BOX}/><rect id="b" class="c" fill="red" {BOX}/>'
    imported = draw(f"{shapes}<style>/* b */ #a {{fill: red}} rect.c, .d {{fill: none}}</style>")
    assert [collider.closed for collider in imported.colliders] == [True, False]


def test_clones_and_symbols(draw):
    imported = draw(
        f'<defs><rect id="r" {BOX}/></defs><symbol id="s" viewBox="0 0 10 20"><use href="#r"/></symbol>'
        '<use id="moved" xlink:href="#r" x="5" transform="scale(2)"/>'
        '<use id="fitted" href="#s" y="100" width="40" height="40"/><use id="far" href="other.svg#r"/>'
    )
    assert imported.shape("moved/r").bounds == approx((10, 0, 30, 40))
    assert imported.shape("fitted/r").bounds == approx((10, 100, 30, 140))
    assert list(imported.level.unread.values()) == [["far"]]


def layer(label, body, more=""):
    return f'<g inkscape:groupmode="layer" inkscape:label="{label}" {more}>{body}</g>'


def test_inkscape_layers_can_be_chosen_even_if_hidden(draw):
    a, b, c, d = (f'<rect id="{name}" {BOX}/>' for name in "abcd")
    body = layer("Rock", a + layer("Ledges", b)) + layer("Old", c, 'style="display:none"') + layer("Sky", d)
    assert list(draw(body).by_name) == list(draw(body, layers=["Rock"]).by_name) == ["a", "b"]
    assert list(draw(body, layers=["Ledges", "Old"]).by_name) == ["b", "c"]


def test_top_level_groups_are_layers_and_one_named_for_collision_is_preferred(draw):
    body = f'<g id="art"><rect id="a" {BOX}/></g><g id="Collision" display="none"><rect id="b" {BOX}/></g>'
    assert list(draw(body).by_name) == ["b"]
    assert list(draw(body, layers=["art"]).by_name) == ["a"]


def test_what_is_not_ground_is_named(draw):
    imported = draw(
        f'<rect id="paper" width="100%" height="100%"/><rect id="a" {BOX}/><text id="sign">Hi</text>'
        f'<rect id="ghost" visibility="hidden" {BOX}/><rect id="Player" x="50" {BOX}/>'
    )
    assert list(imported.by_name) == ["a"]
    assert list(imported.level.left_out.values()) == [["paper"], ["sign"], ["ghost"], ["Player"]]
    assert imported.level.start == (55, 20)


def test_plain_entities_expand_and_external_ones_are_not_read(draw, tmp_path):
    (tmp_path / "more.xml").write_text(f"<rect {BOX}/>")
    before = '<!DOCTYPE svg [<!ENTITY w "10"><!ENTITY more SYSTEM "more.xml">]>'
    imported = draw('<rect width="&w;" height="3"/>&more;', before=before)
    assert area_of(imported) == approx(30)
    assert imported.level.unread == {"it is in another file": ["more.xml (line 2)"]}


DOUBLINGS = "".join(f'<g id="g{n + 1}"><use href="#g{n}"/><use href="#g{n}"/></g>' for n in range(40))


@pytest.mark.parametrize(
    ("body", "before", "message"),
    [
        ('<path id="a" d="M0 0 L5"/>', "", 'line 2: the outline of "a" is broken'),
        ('<path d="M0 0 L5 5 X"/>', "", "is broken"),
        ('<rect width="wide"/>', "", "line 2: width is"),
        ('<rect transform="spin(3)"/>', "", "line 2: transform is"),
        ('<circle r="1e30"/>', "", "limit"),
        ("<g>", "", "line 2, column .*mismatched tag"),
        ("<!--", "", "cut short"),
        ('<g id="a"><use href="#a"/></g>', "", "clone of itself"),
        (f'<rect id="g0" {BOX}/>{DOUBLINGS}', "", "expands past the limit"),
        ("<g>" * 300, "", "nested over"),
        ("&b;", '<!DOCTYPE svg [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>', "holds others"),
        ("&a;" * 5000, f'<!DOCTYPE svg [<!ENTITY a "{"x" * 5000}">]>', "entities expand"),
    ],
    ids=range(12),
)
def test_bad_drawings_are_refused(draw, body, before, message):
    with pytest.raises(SceneError, match=message):
        draw(body, before=before)


def test_a_cancel_gets_through_a_long_path(tmp_path):
    def cancel(_):
        raise ValueError("cancelled")

    (path := tmp_path / "long.svg").write_text(f'<svg><path d="M0 0{" l1 1" * 600}"/></svg>')
    with pytest.raises(ValueError, match=r"^cancelled"):
        read_level(path, Options(), cancel)


@needs_other_peoples_levels
def test_real_drawings():
    golf = Imported(OTHER_PEOPLES_LEVELS / "svg/death-golf/01.svg")
    assert golf.shape("ball").centroid.coords[0] == approx((190.58014, 297.94925))
    cave = Imported(OTHER_PEOPLES_LEVELS / "svg/wandering-wraith/level1.svg")
    assert cave.shape(cave.colliders[0].name).bounds[2] == approx(4.4315 - 6.0476 + 4999 + 10.15)


def test_ladders_and_water_are_left_out_and_one_way_names_count(draw):
    body = f'<g id="Collision"><rect id="a" {BOX}/><rect id="ladder2" {BOX}/><g id="Water"><rect {BOX}/></g>'
    imported = draw(f'{body}<rect id="one-way" {BOX}/></g>')
    assert {each.name: each.one_way for each in imported.colliders} == {"a": False, "one-way": True}


def test_a_path_with_many_holes_and_islands_keeps_its_area(draw):
    holes = "".join(f"M{x} {y}h6v6h-6zm2 2h2v2h-2z" for x in range(2, 90, 8) for y in range(2, 90, 8))
    imported = draw(f'<path fill-rule="evenodd" d="M0 0H92V92H0z{holes}"/>')
    assert sum(imported.shape(name).area for name in imported.by_name) == approx(92**2 - 121 * 32)
