"""A game's log, CSV or JSON Lines, as named columns. With its header, any lines can be read alone."""

import csv
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from probe_studio.common.errors import SceneError, located
from probe_studio.common.files import read_text
from probe_studio.common.table import LINES_TO_SNIFF, Line, choose_delimiter, data_lines
from probe_studio.runs.logs.cells import Column, truth

_VALUE = re.compile(r"(Vector[23])?[-+−(]?[.,]?\d[\d.,:e+\-−\s)]*|(Vector[23])?\(-.*\)", re.IGNORECASE)
_VECTOR = re.compile(
    r"\s*(?:Vector[23]i?)?\(\s*([^\s(),;]+|[^\s();]+)[,;]\s*([^\s(),;]+|[^\s();]+)(?:[,;]\s*[^\s();]+)?\s*\)\s*"
)
_SPACED_VECTOR = re.compile(_VECTOR.pattern.replace(r"[,;]\s*", r"[,;]\s+"))  # Its decimals may have commas.
_BARE_VECTOR = re.compile(r'((?:Vector[23]i?)?\([-−\d][^()"\n]*\))(?= *(?:[,;\t| ]|$))', re.MULTILINE)
_DEEPEST, _MOST_KEYS = 4, 200
_HEAD = 2**20  # Characters, among which the header is looked for.
_BLOCK = 2**17  # Characters. Reading this much at a time keeps a long log's cells out of memory.
_SAMPLES, _SAMPLE_SIZE = 16, 2**14


class Header(NamedTuple):
    """What it takes to read any later line."""

    names: tuple[str, ...] = ()  # JSON Lines has none.
    delimiter: str = ""
    width: int = 0  # Unnamed columns after these may be left out.
    vectors: str = ""  # Vectors with no quotes round them fill "one" column, or "several".


class Rows(NamedTuple):
    lines: list[int]
    cells: dict[str, Column]
    problems: dict[int, str]  # By line: why what looks like a frame could not be read into cells.
    others: list[Line]  # Lines that are no frames, such as a game's messages.


class Block(NamedTuple):
    """Whole lines, with "\\n" for each one's end."""

    first_line: int
    text: str


class Table(NamedTuple):
    path: Path
    header: Header
    blocks: list[Block]  # All that is beneath the header.
    sample: Rows  # Stretches from all over it, with every column, to guess from.
    warnings: list[str]

    @property
    def columns(self) -> list[str]:
        return list(self.sample.cells)

    @property
    def unfinished(self) -> Line:
        """What follows the last line's end. It is empty unless the writer was stopped in mid-line."""
        first_line, text = self.blocks[-1]
        return Line(first_line + text.count("\n"), text.rpartition("\n")[2])

    @property
    def last_line(self) -> int:
        """The number of the last that is not blank."""
        first_line, text = next(each for each in reversed(self.blocks) if each.text.strip())
        return first_line + text.rstrip().count("\n")


def read_table(path: Path) -> Table:
    warnings: list[str] = []
    with located(path):
        return table_of(path, read_text(path, warnings), warnings)


def table_of(path: Path, text: str, warnings: list[str]) -> Table:
    text = text.replace("\xa0", " ")
    if re.match(r'\s*\[\s*\{\s*"', text):  # The frames are one list, and not one a line.
        try:
            text = "\n".join(map(json.dumps, json.loads(text))) + "\n"
        except (ValueError, RecursionError) as error:
            raise SceneError(f"it is not valid JSON: {error}") from None
    lines = data_lines(text[:_HEAD], keep_comments=True)  # Some loggers write the header as a comment.
    header, first = _header_of(lines[: 20 * LINES_TO_SNIFF])
    start = sum(len(line) + 1 for line in text[:_HEAD].split("\n")[: first - 1])
    stride = max((len(text) - start) // _SAMPLE_SIZE // _SAMPLES, 1)
    some = "".join(block for _, block in islice(_blocks(text, start, _SAMPLE_SIZE), 0, None, stride))
    whole = some[: some.rfind("\n") + 1] or some
    return Table(path, header, list(_blocks(text, start, _BLOCK)), rows_in(header, whole, first), warnings)


def _blocks(text: str, start: int, size: int) -> Iterator[Block]:
    """Each has about `size` characters."""
    line = text.count("\n", 0, start) + 1
    while start < len(text):
        end = text.find("\n", start + size) + 1 or len(text)
        yield Block(line, text[start:end])
        line += text.count("\n", start, end)
        start = end


def rows_in(header: Header, text: str, first_line: int, wanted: Collection[str] | None = None) -> Rows:
    """The rows of any whole lines of the log. Leaving out the columns that are not `wanted` is quicker."""
    rows = Rows([], {}, {}, [])
    parts = (_csv_columns if header.names else _json_columns)(header, text, first_line, rows)
    for name, cells in parts.items():
        rows.cells.update(_flattened(name, cells, wanted))
    return rows


def _header_of(lines: list[Line]) -> tuple[Header, int]:
    """The header, and the number of the first line beneath it."""
    records = [line for line in lines if re.match(r'\s*\{\s*"', line.text)]
    delimiter = choose_delimiter([Line(number, _BARE_VECTOR.sub("0", text)) for number, text in lines])
    bare = any(_BARE_VECTOR.search(re.sub(r'"[^"]*"', "", line.text)) for line in lines[-LINES_TO_SNIFF:])
    plain = Header(delimiter=delimiter, vectors="one" if bare else "")
    rows = _split(plain, "\n".join(line.text for line in lines))
    start = next((place for place, cells in enumerate(rows) if _is_data(cells)), None)
    if records and (
        start is None or 2 * len(records) > len(lines) or records[0].number <= lines[start].number
    ):
        return Header(), records[0].number
    if start is None:
        raise SceneError("there are no frames in it")
    # Titles may stand above the header, and units beneath it: the header is the first row of full width.
    above = max(rows[:start], key=lambda cells: sum(map(bool, cells)), default=[])
    named = sum(map(bool, above))
    above = (
        [name.strip() for name in above]
        if named > 2 or named == len(rows[start])
        else [""] * len(rows[start])
    )
    names = [name.lstrip("# ") or f"column {place}" for place, name in enumerate(above, 1)]
    names = [f"{name} ({place + 1})" if name in names[:place] else name for place, name in enumerate(names)]
    width = max((place for place, name in enumerate(above, 1) if name), default=len(above))
    vectors = "several" if bare and len(rows[start]) < width else plain.vectors
    return Header(tuple(names), delimiter, width, vectors), lines[start].number


def _is_data(cells: list[str]) -> bool:
    values = sum(
        bool(_VALUE.fullmatch(cell.strip())) or (len(cell) > 2 and truth(cell) >= 0) for cell in cells
    )
    return values >= max(2, sum(map(bool, cells)) / 2)


def _split(header: Header, text: str) -> list[list[str]]:
    """The cells of each line. An open quote spoils only its own."""
    if header.vectors == "one":
        text = '"'.join(_BARE_VECTOR.split(text))
    elif header.vectors:
        text = re.sub(r"Vector[23]i?|[()]", "", text)
    lines = [line.strip(" ") for line in text.removesuffix("\n").split("\n")]

    def read(some: list[str]) -> list[list[str]]:
        with suppress(csv.Error):
            return list(csv.reader(some, delimiter=header.delimiter, skipinitialspace=True))
        return []

    rows = read(lines)
    return rows if len(rows) == len(lines) else [(read([line]) or [[line]])[0] for line in lines]


def _csv_columns(header: Header, text: str, first_line: int, rows: Rows) -> dict[str, Column]:
    kept, count = list[list[str]](), len(header.names)
    for number, cells in enumerate(_split(header, text), first_line):
        fits = len(cells) == count or (len(cells) >= header.width and not "".join(cells[count:]).strip())
        if fits and not cells[0].startswith("# "):
            rows.lines.append(number)
            kept.append(cells if len(cells) == count else (cells + [""] * count)[:count])
        elif _is_data(cells) and not cells[0].startswith("#") and _resembles_frame(cells, kept):
            commas = header.delimiter == "," and len(cells) > count
            hint = "; are its decimals written with commas?" if commas else ""
            rows.problems[number] = f"it has {len(cells)} columns, but the header has {header.width}{hint}"
        else:
            rows.others.append(Line(number, header.delimiter.join(cells)))
    return dict(zip(header.names, zip(*kept, strict=True), strict=False))


def _resembles_frame(cells: list[str], before: list[list[str]]) -> bool:
    """A record of another kind, such as "0.5,jump,3", has a word where frames have a number."""
    pairs = zip(cells, before[-1] if before else (), strict=False)
    return not any(
        re.match(r"[^\W\d]", new) and _VALUE.fullmatch(old) and not truth(new) >= 0 for new, old in pairs
    )


def _json_columns(_: Header, text: str, first_line: int, rows: Rows) -> dict[str, Column]:
    records = []
    for number, line in enumerate(text.removesuffix("\n").split("\n"), first_line):
        if not line.lstrip().startswith("{"):
            rows.others.append(Line(number, line))
            continue
        try:
            records.append(from_json(line.rstrip().removesuffix(",")))
            rows.lines.append(number)
        except ValueError:
            rows.problems[number] = "it is not valid JSON"
    return _by_key(records)


def _by_key(records: Column) -> dict[str, Column]:
    keys = dict.fromkeys(key for keys in dict.fromkeys(map(tuple, records)) for key in keys)
    return {key: [record.get(key) for record in records] for key in islice(keys, _MOST_KEYS)}


def _flattened(
    name: str, cells: Column, wanted: Collection[str] | None, depth: int = 0
) -> Iterator[tuple[str, Column]]:
    """{"pos": [1, 2]} gives pos.x and pos.y, and so does the text "(1, 2)"."""
    if depth > _DEEPEST or not (wanted is None or any(f"{each}.".startswith(f"{name}.") for each in wanted)):
        return
    kinds = set(map(type, cells))
    written = str in kinds and any(isinstance(cell, str) and _vector(cell) for cell in cells[:LINES_TO_SNIFF])
    if dict in kinds:
        parts = _by_key([cell if type(cell) is dict else {} for cell in cells])
    elif list in kinds or written or (wanted and name not in wanted):
        parts = dict(zip("xyz", _axes(cells), strict=False))
    else:
        yield name, cells
        return
    for key, part in parts.items():
        yield from _flattened(f"{name}.{key}", part, wanted, depth + 1)


def _axes(cells: Column) -> list[Column]:
    """A column of vectors as one for each axis."""
    vectors = [_vector(cell) if type(cell) is str else cell if type(cell) is list else () for cell in cells]
    count = min(max(map(len, vectors), default=0), 3)
    return [[each[axis] if len(each) > axis else None for each in vectors] for axis in range(count)]


def _vector(cell: str) -> tuple[Any, ...]:
    found = _SPACED_VECTOR.fullmatch(cell) or _VECTOR.fullmatch(cell)
    return found.groups() if found else ()
