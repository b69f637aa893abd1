"""Columns of text, as spreadsheets and loggers write them. What could be read in two ways is refused."""

import csv
import re
from collections.abc import Iterable
from typing import NamedTuple

from probe_studio.common import json_values
from probe_studio.common.errors import UserError
from probe_studio.common.files import with_unix_line_ends
from probe_studio.common.json_values import shown
from probe_studio.common.words import counted

Point = tuple[float, float]

LINES_TO_SNIFF = 50

_NOT_DATA = re.compile(r'[\s,;"]*|sep=.|```\w*')  # An empty row, Excel's hint, or a Markdown fence.
_COMMENT = re.compile(r"#(?![#A-Z/0]{2,}[!?,;\t])")  # A spreadsheet's #N/A or #REF! is a bad cell instead.
_VALUE_START = re.compile(r"[+−-]?[.,]?\d|#[#A-Z]{2}|#N/A|(?i:nan|n/a|[+−-]?inf)$")
_LOOKS_LIKE_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2},\d{3}")
_LITERAL_SUFFIX = re.compile(r"(?<=[\d.])[fdm]$", re.IGNORECASE)  # As in C#'s 0.5f.


class Line(NamedTuple):
    number: int
    text: str


def data_lines(text: str, *, keep_comments: bool = False) -> list[Line]:
    return [
        Line(number, line)
        for number, line in enumerate(with_unix_line_ends(text).replace("\xa0", " ").split("\n"), 1)
        if not _NOT_DATA.fullmatch(line) and (keep_comments or not _COMMENT.match(line))
    ]


def choose_delimiter(lines: list[Line]) -> str:
    """The mark that most of the last rows have. The very last counts twice, because titles come first."""
    sample = [line.text.strip(" ,;") for line in lines[-LINES_TO_SNIFF:] if re.search(r"\d", line.text)]
    sample += sample[-1:]
    return next((mark for mark in "\t;,|" if 2 * sum(mark in line for line in sample) > len(sample)), " ")


def split_cells(lines: Iterable[Line], delimiter: str) -> list[list[str]]:
    """The cells of each row. A quoted cell may run over several of these lines."""
    rows = csv.reader((line.text.strip(" ") for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        return [[cell.strip() for cell in row] for row in rows]
    except csv.Error as error:
        raise UserError(f"this cannot be read as columns: {error}") from None


def cell_number(cell: str, column: str) -> float:
    """A comma in a cell marks decimals."""
    if "," in cell and "." in cell:
        raise UserError(f"{column}: {shown(cell)} has both a comma and a point")
    return json_values.number(cell.replace(",", "."), column)


def read_points(text: str) -> list[Point]:
    """One point a row: from two columns, or from the two that a header names x and y."""
    lines = data_lines(text)
    if not any(re.search(r"\d", line.text) for line in lines):
        raise UserError("there are no points in this text")
    if re.fullmatch(r"[^\s;\"]+,\d\S* +[^\s;\"]+,\d\S*", last := lines[-1].text.strip(" ,;")):
        raise UserError(
            f"{shown(last)} could be two points, or one with decimal commas; use tabs or semicolons"
        )
    delimiter = choose_delimiter(lines)
    rows = _two_columns(split_cells(lines, delimiter), delimiter)
    commas = [cell for row in rows for cell in row if "," in cell]
    if both := next((cell for cell in commas if "." in cell), None):
        raise UserError(f"{shown(both)} has both a comma and a point; leave out the mark for thousands")
    if commas and any("." in cell for row in rows for cell in row):
        raise UserError(f"{shown(commas[0])} has a comma, but decimal points are used too; is it thousands?")
    if commas and delimiter != ";" and all(_LOOKS_LIKE_THOUSANDS.fullmatch(cell) for cell in commas):
        raise UserError(f"the comma in {shown(commas[0])} could mark decimals or thousands; write a point")
    rows = [[_LITERAL_SUFFIX.sub("", cell.strip("\"'")) for cell in row] for row in rows]
    return [
        (cell_number(x, f"point {number}, x"), cell_number(y, f"point {number}, y"))
        for number, (x, y) in enumerate(rows, 1)
    ]


def _two_columns(table: list[list[str]], delimiter: str) -> list[list[str]]:
    """The x and y of each row, without the header."""
    # Titles, headers and units come before the first row that holds a number, or a spreadsheet's error.
    first = next((at for at, row in enumerate(table) if any(map(_VALUE_START.match, row))), len(table))
    headers, table = table[:first], table[first:]
    for header in reversed(headers):
        axes = [(re.findall(r"(?<![a-z])[xy](?![a-z])", cell.lower()) or [""])[0] for cell in header]
        if axes.count("x") == axes.count("y") == 1:
            columns = [axes.index("x"), axes.index("y")]
            for row in table:
                if not max(columns) < len(row) <= len(axes) + row.count(""):
                    raise UserError(f"the row {shown(delimiter.join(row))} does not match the header")
            return [[row[column] for column in columns] for row in table]
    rows = [[cell for cell in row if cell] for row in table]
    if odd := next((row for row in rows if len(row) != 2), None):
        hint = (
            "decimal commas need tabs or semicolons between columns"
            if delimiter == "," and len(odd) == 4
            else "name two of them x and y in a header row"
        )
        columns_found = counted(len(odd), "column")
        found = f"the row {shown(delimiter.join(odd))} has {columns_found}, but a point has 2"
        raise UserError(f"{found}; {hint}" if len(odd) > 2 else found)
    return rows
