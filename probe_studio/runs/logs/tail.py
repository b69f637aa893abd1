"""The lines that are added to a file, as `tail -f` gives them."""

import codecs
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.files import MAX_FILE_BYTES
from probe_studio.common.table import Line

_REMEMBERED = 4096  # Bytes of each end of what was read. If either changes, the file was written anew.
_BYTE_ORDER_MARK = 4  # Bytes, at most.
_BLOCK = 2**20  # Bytes.
_LONGEST_LINE = 2**20  # Characters.
_LINE_END = re.compile("\r\n|\r|\n")


class Added(NamedTuple):
    lines: list[Line]  # Only those that are whole.
    anew: bool = False  # The file was emptied or replaced, and these are its first.


class LogTail:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._begin()

    def read(self, most: int) -> Added:
        """Reads up to `most` bytes. A file that cannot be read just now has nothing new."""
        with suppress(OSError):
            if self.path.is_file():  # Opening a pipe would wait for its writer.
                return self._read(most)
        return Added([])

    def skip_to_end(self) -> "LogTail":
        before = -1
        while before < self.offset <= MAX_FILE_BYTES:
            before = self.offset
            self.read(_BLOCK)
        return self

    def _begin(self) -> None:
        self.offset = self.line_count = 0
        self._first = self._last = b""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._unfinished, self._after_a_return = "", False

    def _read(self, most: int) -> Added:
        with self.path.open("rb") as file:
            first = file.read(len(self._first))
            file.seek(self.offset - len(self._last))
            anew = first != self._first or file.read(len(self._last)) != self._last
            if anew:
                self._begin()
                file.seek(0)
            data = file.read(most)
        if self._decoder is None:
            if len(data) < _BYTE_ORDER_MARK:
                return Added([], anew)
            self._decoder = codecs.getincrementaldecoder(json.detect_encoding(data))("replace")
        self.offset += len(data)
        self._first += data[: _REMEMBERED - len(self._first)]
        self._last = (self._last + data)[-_REMEMBERED:]
        return Added(self._whole_lines(self._decoder.decode(data)), anew)

    def _whole_lines(self, text: str) -> list[Line]:
        if not text:
            return []
        rest = text.removeprefix("\n") if self._after_a_return else text
        self._after_a_return = text.endswith("\r")
        *whole, unfinished = _LINE_END.split(self._unfinished + rest)
        self._unfinished = unfinished[:_LONGEST_LINE]
        lines = [Line(number, line) for number, line in enumerate(whole, self.line_count + 1)]
        self.line_count += len(whole)
        return lines
