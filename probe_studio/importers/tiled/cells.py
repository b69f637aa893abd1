"""The cells of a tile layer, out of CSV, base64 and compressed data."""

import base64
import re
import sys
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.json_values import shown
from probe_studio.importers.level import Level
from probe_studio.importers.tiled.fields import Fields
from probe_studio.scene.model import Ints

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LARGEST_GID = 2**32 - 1
_GID = np.dtype("<u4")
_CELLS_PER_WORK_UNIT = 4  # Large maps are mostly empty, and an empty cell costs only its four bytes.
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32  # The header says which.
_WHOLE_NUMBER = re.compile(r"\s*[0-9]{1,10}\s*")


class Cells(NamedTuple):
    """The cells that hold a tile."""

    places: Ints  # Column and row.
    gids: Ints  # With their flags.


NO_CELLS = Cells(np.empty((0, 2), np.int64), np.empty(0, np.int64))


def read_cells(layer: Fields, infinite: bool, level: Level) -> Cells:
    chunks = layer.parts("chunks", "chunk")
    data = layer.values.get("data")
    has_data = bool(data.strip() if isinstance(data, str) else data)
    if not chunks and (has_data or not infinite):
        chunks = [layer]
    counts = [chunk.whole("width", None, 0) * chunk.whole("height", None, 0) for chunk in chunks]
    level.work(sum(counts) // _CELLS_PER_WORK_UNIT)
    found = [NO_CELLS]
    for chunk, count in zip(chunks, counts, strict=True):
        gids = _gids(chunk, layer, count)
        level.work(1 + int(np.count_nonzero(gids)))
        filled = np.flatnonzero(gids)
        rows, columns = np.divmod(filled, max(chunk.whole("width"), 1))
        places = np.column_stack([columns + chunk.whole("x"), rows + chunk.whole("y")])
        found.append(Cells(places, gids[filled].astype(np.int64)))
    return Cells(*map(np.concatenate, zip(*found, strict=True)))


def _gids(chunk: Fields, layer: Fields, count: int) -> NDArray[np.uint32]:
    def check(cells: float) -> None:
        if cells != count:
            size = f"{chunk.whole('width')} × {chunk.whole('height')}"
            held = "more" if cells > count else f"only {int(cells):,}"
            raise chunk.error(f"it is {size} cells, but its data holds {held}")

    data = chunk.values.get("data")
    if isinstance(data, list):
        check(len(data))
        if (
            set(map(type, data)) <= {int}
            and min(data, default=0) >= 0
            and max(data, default=0) <= LARGEST_GID
        ):
            return np.array(data, _GID)
        return _from_words([str(gid).removesuffix(".0") for gid in data], chunk)
    if layer.choice("encoding", "csv", "base64") == "csv":
        text = chunk.text("data").strip().removesuffix(",")
        check(text.count(",") + bool(text))
        return _from_words(text.split(",") if text else [], chunk)
    try:
        packed = base64.b64decode("".join(chunk.text("data").split()), validate=True)
    except ValueError:
        raise chunk.error("its data is not valid base64") from None
    compression = layer.choice("compression", "", "gzip", "zlib", "zstd")
    unpacked = _decompressed(packed, compression, count * _GID.itemsize, chunk) if compression else packed
    check(len(unpacked) / _GID.itemsize)
    return np.frombuffer(unpacked, _GID)


def _from_words(words: list[str], chunk: Fields) -> NDArray[np.uint32]:
    gids = {}
    for word in dict.fromkeys(words):
        if not _WHOLE_NUMBER.fullmatch(word) or int(word.strip()) > LARGEST_GID:
            cell = words.index(word) + 1
            raise chunk.error(f"cell {cell:,} of its data is {shown(word.strip())}, not the number of a tile")
        gids[word] = int(word.strip())
    return np.fromiter(map(gids.__getitem__, words), _GID, len(words))


def _decompressed(packed: bytes, compression: str, size: int, chunk: Fields) -> bytes:
    """At most one byte more than `size`, which is enough to show that there is too much."""
    reader = zstd.ZstdDecompressor() if compression == "zstd" else zlib.decompressobj(_ZLIB_OR_GZIP)
    try:
        unpacked: bytes = reader.decompress(packed, size + 1)
    except (zlib.error, zstd.ZstdError):
        raise chunk.error(f"its {compression} data is damaged") from None
    if len(unpacked) <= size and not reader.eof:
        raise chunk.error(f"its {compression} data is cut short")
    return unpacked
