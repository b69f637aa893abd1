"""A game's log, CSV or JSON Lines, as named columns of text."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.errors import SceneError, UserError, located
from probe_studio.common.files import read_text
from probe_studio.common.table import LINES_TO_SNIFF, Line, choose_delimiter, data_lines, split_cells
from probe_studio.scene.player import MOST_FRAMES

_VALUE = re.compile(r"[-+−(]?[.,]?\d[\d.,:e+\-−\s)]*|true|false", re.IGNORECASE)
_VECTOR = re.compile(
    r"(?:Vector[23])?\(\s*([^\s(),;]+|[^\s();]+)[,;]\s+([^\s(),;]+|[^\s();]+)(?:[,;]\s+[^\s();]+)?\s*\)"
)
_DEEPEST = 4


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    problem: str = ""  # Why the line could not be read into cells.


class Table(NamedTuple):
    path: Path
    columns: list[str]
    rows: list[Row]
    ends_in_mid_line: bool
    warnings: list[str]


def read_table(path: Path) -> Table:
    warnings: list[str] = []
    with located(path):
        text = read_text(path, warnings)
        lines = data_lines(text, keep_comments=True)  # Some loggers write the header as a comment.
        if len(lines) > MOST_FRAMES + LINES_TO_SNIFF:
            raise SceneError(f"it has over {MOST_FRAMES:,} frames, which is the limit")
        is_json = any(
            line.lstrip("[ \t").startswith('{"') or line.lstrip().startswith("{") for _, line in lines[:5]
        )
        rows = list(_json_rows(text, lines) if is_json else _csv_rows(lines))
        if not rows:
            raise SceneError("there are no frames in it")
    columns = list(dict.fromkeys(name for row in rows[:1000] for name in row.cells))
    return Table(path, columns, rows, not text.endswith(("\n", "\r")), warnings)


def _json_rows(text: str, lines: list[Line]) -> Iterator[Row]:
    if text.lstrip().startswith("["):  # The frames are one list, and not one a line.
        try:
            yield from (
                Row(number, dict(_flattened("", item))) for number, item in enumerate(json.loads(text), 1)
            )
        except (ValueError, RecursionError) as error:
            raise SceneError(f"it is not valid JSON: {error}") from None
        return
    first = next(place for place, (_, line) in enumerate(lines) if line.lstrip().startswith("{"))
    for number, line in lines[first:]:
        try:
            yield Row(number, dict(_flattened("", json.loads(line.rstrip().removesuffix(",")))))
        except (ValueError, RecursionError):
            yield Row(number, {}, "it is not valid JSON")


def _flattened(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    """{"pos": [1, 2]} gives pos.x and pos.y, and so does the text "(1, 2)"."""
    if isinstance(value, str) and (vector := _VECTOR.fullmatch(value.strip())):
        value = list(vector.groups())
    if isinstance(value, list | dict):
        parts = value.items() if isinstance(value, dict) else zip("xyz", value, strict=False)
        for key, item in parts if depth < _DEEPEST else ():
            yield from _flattened(f"{name}.{key}" if name else key, item, depth + 1)
    else:
        yield name, "" if value is None else str(value).strip()


def _csv_rows(lines: list[Line]) -> Iterator[Row]:
    delimiter = choose_delimiter(lines)

    def cells_of(line: Line) -> list[str]:
        try:
            return split_cells([line], delimiter)[0]  # Alone, so that an open quote spoils only this line.
        except UserError:
            return [line.text]

    def is_data(cells: list[str]) -> bool:
        return sum(bool(_VALUE.fullmatch(cell)) for cell in cells) >= max(2, sum(map(bool, cells)) / 2)

    start = next((place for place, line in enumerate(lines) if is_data(cells_of(line))), len(lines))
    if start == len(lines):
        return
    # Titles may stand above the header, and units beneath it: the header is the first row of full width.
    above = [cells_of(line) for line in lines[:start]]
    header = max(above, key=lambda cells: sum(map(bool, cells)), default=[])
    header = header if sum(map(bool, header)) > 2 else [""] * len(cells_of(lines[start]))
    names = [name.lstrip("# ") or f"column {place}" for place, name in enumerate(header, 1)]
    names = [f"{name} ({place + 1})" if name in names[:place] else name for place, name in enumerate(names)]
    width = max((place for place, name in enumerate(header, 1) if name), default=len(header))
    for line in lines[start:]:
        cells = cells_of(line)
        if cells == header:  # The logger was started again.
            continue
        if len(cells) < width or any(cells[len(names) :]):
            hint = (
                "; are its decimals written with commas?"
                if delimiter == "," and len(cells) > len(names)
                else ""
            )
            yield Row(line.number, {}, f"it has {len(cells)} columns, but the header has {width}{hint}")
        else:
            pairs = zip(names, cells, strict=False)
            yield Row(
                line.number, {key: text for name, cell in pairs for key, text in _flattened(name, cell)}
            )
