"""Lengths, transforms and viewports. A transform is a 3 by 3 matrix that acts on columns."""

import math
import re

import numpy as np
from svgelements import Matrix, Viewbox

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import shown
from probe_studio.importers.svg.document import Element
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Pair

NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")
_LENGTH = re.compile(rf"({NUMBER.pattern})\s*([a-z%]*)")
_PIXELS_IN = {"": 1, "px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6}
_PIXELS_IN |= {"pt": 96 / 72, "pc": 16, "em": 16, "rem": 16, "ex": 8}
_TRANSFORMS = re.compile(r"(?:(?:matrix|translate[xy]?|scale[xy]?|rotate|skew[xy]?)\s*\([^()]+\)[\s,]*)+")
_ARGUMENTS = re.compile(rf"(?:[\s,]|(?>{NUMBER.pattern})(?:px|deg|rad|grad|turn)?)++")
_ORIGINS = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


def bad_value(element: Element, key: str, expected: str) -> SceneError:
    return SceneError(f"line {element.line}: {key} is {shown(element.get(key))}, which is not {expected}")


def _pixels(spelt: str, whole: float) -> float:
    """NaN if it is not a length."""
    if not (match := _LENGTH.fullmatch(spelt.lower())):
        return math.nan
    return float(match[1]) * (whole / 100 if match[2] == "%" else _PIXELS_IN.get(match[2], math.nan))


def length(element: Element, key: str, whole: float, default: float = 0.0) -> float:
    """In user units. A percentage is of `whole`."""
    if (spelt := element.get(key, "auto")) == "auto":
        return default
    if not math.isfinite(found := _pixels(spelt, whole)):
        raise bad_value(element, key, "a length")
    return found


def numbers(element: Element, key: str) -> list[float]:
    if NUMBER.sub("", element.get(key)).replace(",", "").strip():
        raise bad_value(element, key, "a list of numbers")
    return [float(number) for number in NUMBER.findall(element.get(key))]


def view_box(element: Element) -> list[float] | None:
    box = numbers(element, "viewBox")
    if box and (len(box) != 4 or min(box[2:]) <= 0 or not all(map(math.isfinite, box))):
        raise bad_value(element, "viewBox", "a corner, a width and a height")
    return box or None


def translation(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def _matrix(transforms: str) -> Floats:
    parsed = Matrix(NUMBER.sub(lambda number: f" {float(number[0])!r}", transforms))
    return np.array([[parsed.a, parsed.c, parsed.e], [parsed.b, parsed.d, parsed.f], [0, 0, 1]], np.float64)


def transform_of(element: Element, viewport: Pair) -> Floats:
    if (spelt := element.get("transform", "none").lower()) == "none":
        return np.eye(3)
    # svgelements passes over what it does not understand, which would misplace the shape.
    if not _TRANSFORMS.fullmatch(spelt) or not all(
        map(_ARGUMENTS.fullmatch, re.findall(r"\((.*?)\)", spelt))
    ):
        raise bad_value(element, "transform", "a list of 2D transforms")
    try:
        matrix = _matrix(spelt)
    except (ValueError, TypeError, IndexError, ArithmeticError):
        raise bad_value(element, "transform", "a list of 2D transforms") from None
    words = [*element.get("transform-origin", "0 0").split(), "center"][:2]
    if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
        words.reverse()
    x, y = (_pixels(_ORIGINS.get(word, word), whole) for word, whole in zip(words, viewport, strict=True))
    if not math.isfinite(x + y):
        raise bad_value(element, "transform-origin", "a point")
    return translation(x, y) @ matrix @ translation(-x, -y)


def inner_viewport(element: Element, use: Element | None, outer: Pair) -> tuple[Floats, Pair]:
    """The transform into a <symbol> or an inner <svg>, and the size that percentages there refer to."""
    x, y = length(element, "x", outer[0]), length(element, "y", outer[1])
    width, height = (
        length(use if use and use.get(key) else element, key, whole, whole)
        for key, whole in zip(("width", "height"), outer, strict=True)
    )
    if not (box := view_box(element)):
        return translation(x, y), (width, height)
    aspect = " ".join(element.get("preserveAspectRatio").removeprefix("defer").split()) or None
    try:
        return _matrix(Viewbox.viewbox_transform(x, y, width, height, *box, aspect)), (box[2], box[3])
    except (ValueError, TypeError, IndexError, ArithmeticError):
        raise bad_value(element, "viewBox", "of a usable size") from None
