"""The values of flags, read from their text. A bad one raises argparse's own error."""

import argparse
import math
import re
from contextlib import suppress
from typing import NamedTuple


class Pixels(NamedTuple):
    """A length or a point that ended in px. What it is in metres depends on the scene."""

    numbers: tuple[float, ...]


def parse_time(text: str) -> float:
    from probe_studio.scene.limits import MAX_SECONDS  # `--help` must not wait for its numpy.

    with suppress(ValueError):
        if 0 <= (seconds := float(text.strip().removesuffix("s"))) <= MAX_SECONDS:
            return seconds
    raise argparse.ArgumentTypeError(f"expected seconds from 0 to {MAX_SECONDS:,.0f}, but found {text!r}")


def parse_keys(text: str) -> list[str]:
    if len(keys := [each.strip() for each in text.split(",")]) in (2, 3) and all(keys):
        return keys
    raise argparse.ArgumentTypeError(f"expected two or three keys, such as A,D,Space, but found {text!r}")


def parse_prelude_step(text: str) -> dict[str, str]:
    action, _, value = text.partition("=")
    if action in ("wait", "key", "button") and value:
        return {action: value}
    raise argparse.ArgumentTypeError(f"expected wait=SECONDS, key=NAME or button=TEXT, but found {text!r}")


def parse_point(text: str) -> tuple[float, float] | Pixels:
    plain = text.strip("() ").replace("−", "-").lower()
    in_pixels = plain.endswith("px")
    try:
        x, y = map(
            float, (re.sub(r"px\s*(?=,|$)", "", plain) if in_pixels else plain).strip("() ").split(",")
        )
    except ValueError:
        expected = "expected X,Y such as -1.5,0 or 48,-16px"
        raise argparse.ArgumentTypeError(f"{expected} but found {text!r}") from None
    return Pixels((x, y)) if in_pixels else (x, y)


def parse_box(text: str) -> tuple[tuple[float, float] | Pixels, ...]:
    numbers, unit = text.lower().replace("px", "").split(","), "px" * text.lower().strip("() ").endswith("px")
    if len(numbers) == 4:
        with suppress(argparse.ArgumentTypeError):
            return parse_point(",".join(numbers[:2]) + unit), parse_point(",".join(numbers[2:]) + unit)
    raise argparse.ArgumentTypeError(f"expected two corners, such as 0,-5,40,10, but found {text!r}")


def parse_reach(text: str) -> float | Pixels:
    return Pixels((parse_length(text[:-2]),)) if text.lower().endswith("px") else parse_length(text)


def parse_length(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1e7:
        raise argparse.ArgumentTypeError(f"expected a length from 0 to 1e7 metres, but found {text!r}")
    return value


def parse_scale(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number over 0, but found {text!r}")


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", text.lower())
    if not match or not all(300 <= int(side) <= 8000 for side in match.groups()):
        raise argparse.ArgumentTypeError(f"expected WxH, each from 300 to 8000, but found {text!r}")
    return int(match[1]), int(match[2])
