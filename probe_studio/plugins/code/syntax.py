"""The pieces of each line of Python that get a colour."""

import io
import keyword
import tokenize
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

_STYLES = {"COMMENT": "comment", "NUMBER": "literal", "STRING": "literal", "FSTRING_MIDDLE": "literal"}


class Span(NamedTuple):
    start: int
    end: int
    style: str  # One of "keyword", "literal" and "comment".


class SourceLine(NamedTuple):
    indent: int  # In spaces.
    text: str  # Without its indent.
    spans: tuple[Span, ...]


@lru_cache(16)
def source_lines(text: str) -> tuple[SourceLine, ...]:
    """Text that is not valid Python is coloured up to its mistake."""
    lines = text.removesuffix("\n").split("\n")
    margins = [len(line) - len(line.lstrip()) for line in lines]
    spans: list[list[Span]] = [[] for _ in lines]
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if style := _style(token):
                (top, start), (bottom, end) = token.start, token.end
                for row in range(top - 1, min(bottom, len(lines))):
                    left = start - margins[row] if row == top - 1 else 0
                    right = end if row == bottom - 1 else len(lines[row])
                    spans[row].append(Span(left, right - margins[row], style))
    return tuple(
        SourceLine(len(line[:margin].expandtabs(4)), line.strip(), tuple(own))
        for line, margin, own in zip(lines, margins, spans, strict=True)
    )


def _style(token: tokenize.TokenInfo) -> str | None:
    if token.type == tokenize.NAME:
        return "keyword" if keyword.iskeyword(token.string) else None
    is_docstring = token.type == tokenize.STRING and token.string.startswith(('"""', "'''"))
    return "comment" if is_docstring else _STYLES.get(tokenize.tok_name[token.type])
