"""Colliders out of text, as programmers have it: code, JSON, WKT or spreadsheet columns.

Nothing is guessed. Text that could be read in two ways raises UserError, saying why.
"""

import math
import re
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.common.files import with_unix_line_ends
from probe_studio.common.json_values import shown
from probe_studio.common.table import Point, data_lines, read_points
from probe_studio.scene.model import Collider, Floats, with_angles
from probe_studio.scene.reading import parse_scene
from probe_studio.scene.units import Units

_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)[fdm]?", re.IGNORECASE)
_WKT = re.compile(
    r"\s*(SRID=\d+;)?\s*((MULTI)?(LINESTRING|POLYGON|POINT)|LINEARRING|GEOMETRYCOLLECTION)\s*(Z|M|ZM)?\s*\(\s*[(\w+.-]",
    re.IGNORECASE,
)
_FLAT_ARRAY = re.compile(r"(?:Packed|Pool)Vector2Array\s*\(([^()\[\]]*)\)")
_INNERMOST_BRACKETS = re.compile(r"(\w?)([(\[{])([^()\[\]{}]*)[)\]}]")
_BETWEEN_LISTS = re.compile(r"(?<=[)\]}])\s*,?\s*[\]}]\s*,|\n\s*- (?=- \{)")
_UNITY_OFFSET = re.compile(r"m_Offset:\s*(\{[^{}]*\})")
_OTHER_KEY = re.compile(r"""["']?(?![xyz]\b)[a-z_]\w*["']?\s*:.*""", re.IGNORECASE | re.DOTALL)
_LABELLED = re.compile(r"""["'.]?([xyz])["']?\s*[:=]\s*(.*)""", re.IGNORECASE | re.DOTALL)


class _Polyline(NamedTuple):
    points: list[Point]
    closed: bool = False


def colliders_from(text: str, units: Units, **angles: float) -> list[Collider]:
    """Bare points are in `units`, and get the `angles`. An outline that ends where it began is closed."""
    text = with_unix_line_ends(text).strip("\ufeff\0 \n")
    if not text or text.isspace():
        raise UserError("there is no text to paste")
    if text.startswith("{") and re.search(r'"(colliders|points)"\s*:', text, re.IGNORECASE):
        whole = re.search(r'"colliders"\s*:', text, re.IGNORECASE)
        found = parse_scene(text if whole else f'{{"colliders": [{text.rstrip(",")}]}}', []).colliders
        if whole or re.search(r'"(stand_angle|slope_limit|motion)"\s*:', text):  # A scene's, so in metres.
            return list(found)
        scaled = [each.with_points(_in_metres(each.points.tolist(), units)) for each in found]
        return list(with_angles(scaled, **angles))
    colliders = []
    for points, closed in _outlines(text.replace("−", "-").replace("\xa0", " ")):
        if len(points) > 3 and points[0] == points[-1]:
            points, closed = points[:-1], True
        colliders.append(Collider("pasted", _in_metres(points, units), closed))
    return list(with_angles(colliders, **angles))


def _in_metres(points: list[Point], units: Units) -> Floats:
    return np.array([units.world_from_game(each) for each in points])


def _outlines(text: str) -> list[_Polyline]:
    if _WKT.match(text) and not re.search(r"Vector|\(\s*[^\s(),]+\s*,", text):
        return _from_wkt(text)
    text = (
        re.sub(r"/\*.*?\*/|(?://|#)[^\n]*", "", text, flags=re.DOTALL) if re.search(r"[(\[{]", text) else text
    )
    closed = "polygon" in text.lower()
    if arrays := [array for array in _FLAT_ARRAY.findall(text) if array.strip()]:
        return [_Polyline(_paired(array.strip(" \n\t,").split(",")), closed) for array in arrays]
    if re.search(r"[(\[{][^()\[\]{}]*\d", text):
        offset = _UNITY_OFFSET.search(text)
        [(dx, dy)] = _from_brackets(offset[1]) if offset else [(0.0, 0.0)]
        lists = (_from_brackets(part) for part in _BETWEEN_LISTS.split(_UNITY_OFFSET.sub("", text, 1)))
        return [_Polyline([(x + dx, y + dy) for x, y in points], closed) for points in lists if points]
    return [_Polyline(_from_columns(text))]


def _number(text: str) -> float:
    match = _NUMBER.fullmatch(text.strip().strip("\"'"))
    if not match or not math.isfinite(float(match[1])):
        raise UserError(f"{shown(text.strip())} is not a plain number")
    return float(match[1])


def _paired(cells: list[str]) -> list[Point]:
    numbers = [_number(cell) for cell in cells]
    if len(numbers) % 2:
        raise UserError(f"there are {len(numbers)} numbers, which do not make pairs of x and y")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _from_wkt(text: str) -> list[_Polyline]:
    import shapely

    try:
        shape = shapely.from_wkt(text.strip().rpartition(";")[2] or text.strip().rstrip(";"))
    except shapely.errors.ShapelyError as error:
        raise UserError(f"this looks like WKT, but cannot be read: {error}") from None
    if shape.has_z and shapely.get_coordinates(shape, include_z=True)[:, 2].any():
        raise UserError("these points have a z, so it is not clear which two axes are meant")
    parts = [shape] if "Point" in shape.geom_type else shapely.get_parts(shapely.get_parts(shape))
    if any(shapely.get_num_interior_rings(part) for part in parts):
        raise UserError("this polygon has a hole, which one outline cannot have")
    return [_Polyline([(x, y) for x, y in shapely.get_coordinates(part).tolist()]) for part in parts]


def _from_brackets(text: str) -> list[Point]:
    text = re.sub(r"Vector[23]i?\.zero\b", "(0, 0)", text, flags=re.IGNORECASE)
    if constant := re.search(r"Vector[23]i?\.\w+", text):
        raise UserError(f"{shown(constant[0])} differs between engines; write it as numbers")
    if re.search(r"[)\]}]\s*[-+*/]\s*[\w(.]|[\w.)]\s*[*/]\s*(new )?\w*\(", re.sub(r"(?m)^\s*- ", ",", text)):
        raise UserError("there is arithmetic between the points; paste plain numbers")
    rows = []
    for word_before, bracket, inside in _INNERMOST_BRACKETS.findall(text):
        is_index = word_before and bracket == "[" and "," not in inside
        if inside.strip() and not is_index:
            rows.append(_coordinates(inside.strip().rstrip(",")))
    outside = re.sub(r"(?m)^\s*m_\w+:.*$|[A-Za-z_]\w*", "", _INNERMOST_BRACKETS.sub(r"\1", text))
    if stray := _NUMBER.search(outside):
        raise UserError(f"the number {stray[0]} is not part of a point; is the text cut short?")
    if len(rows) == 1 and len(rows[0]) > 3:
        return _paired([repr(number) for number in rows[0]])
    for row in rows:
        if len(row) == 3 and row[2]:
            raise UserError("these points have a z, so it is not clear which two axes are meant")
        if len(row) not in (2, 3):
            hint = "; if they have decimal commas, write points" if len(row) == 4 else ""
            raise UserError(f"one pair of brackets holds {len(row)} numbers, but a point has 2{hint}")
    return [(row[0], row[1]) for row in rows]


def _coordinates(inside: str) -> list[float]:
    if ";" in inside:
        return [_number(cell.replace(",", ".")) for cell in inside.split(";")]
    cells = inside.split(",") if "," in inside else inside.split()
    cells = [cell for cell in cells if not _OTHER_KEY.fullmatch(cell.strip())]
    labelled = [_LABELLED.fullmatch(cell.strip()) for cell in cells]
    by_axis = {match[1].lower(): match[2] for match in labelled if match}
    if len(by_axis) == len(cells) and {"x", "y"} <= by_axis.keys():
        cells = [by_axis[axis] for axis in sorted(by_axis)]
    return [_number(cell) for cell in cells]


def _from_columns(text: str) -> list[Point]:
    """A lone line may hold several points, as SVG's `points` does."""
    lines = data_lines(text)
    if len(lines) == 1 and re.search(r"\d,\S+[\s;]+\S+,|;.*;|,.*,.*,", lines[0].text):
        return _paired(re.split(r"[\s,;]+", lines[0].text.strip(" \t,;")))
    return read_points(text)
