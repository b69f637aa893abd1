"""A glTF or GLB file's JSON, and the arrays that its accessors describe."""

import base64
import os
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.errors import SceneError, check_limit, located
from probe_studio.common.files import read_bytes, read_text
from probe_studio.common.json_parsing import parse_json
from probe_studio.common.json_values import items, mapping, shown, text
from probe_studio.importers.mesh.model import MOST_TRIANGLES
from probe_studio.scene.model import Floats

Json = dict[str, Any]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")
_URL_OR_SHARE = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)
COMPRESSED = "it is compressed; export it without Draco or meshopt"


class UnreadableMesh(Exception):
    """One mesh cannot be read, though the file is sound."""


def whole(value: object, place: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 2**53 or value % 1:
        raise SceneError(f"{place}: expected a whole number from 0 up, found {shown(value)}")
    return int(value)


@dataclass
class Gltf:
    root: Json
    folder: Path
    binary_chunk: bytes | None
    _buffers: dict[int, bytes] = field(default_factory=dict)
    _files: dict[str, bytes] = field(default_factory=dict)

    def listed(self, kind: str) -> list[Any]:
        return items(self.root.get(kind, []), kind)

    def entry(self, kind: str, index: object, asker: str) -> tuple[Json, str]:
        """One of the top-level list `kind`, and its place."""
        place = f"{kind}[{(found := whole(index, asker))}]"
        if found >= len(self.listed(kind)):
            raise SceneError(f"{asker}: there is no {place}")
        return mapping(self.listed(kind)[found], place), place

    def count(self, index: object, asker: str) -> int:
        accessor, place = self.entry("accessors", index, asker)
        count = whole(accessor.get("count"), f"{place}.count")
        check_limit(count, 3 * MOST_TRIANGLES, f"{place}: it has", "items")
        return count

    def array(self, index: object, width: int, asker: str) -> Floats:
        accessor, place = self.entry("accessors", index, asker)
        if accessor.get("type") != _TYPES[width]:
            raise SceneError(f"{place}.type: expected {_TYPES[width]}, found {shown(accessor.get('type'))}")
        count, component = self.count(index, asker), _component(accessor, place)
        values = np.zeros((count, width))
        if "bufferView" in accessor:
            values[:] = self._view(accessor, count, width, component, place)
        if "sparse" in accessor:
            self._substitute(values, accessor["sparse"], component, f"{place}.sparse")
        if accessor.get("normalized") and component.kind != "f":
            return np.maximum(values / np.iinfo(component).max, -1.0)
        return values

    def _substitute(self, values: Floats, given: object, component: np.dtype[Any], place: str) -> None:
        sparse = mapping(given, place)
        count = whole(sparse.get("count"), f"{place}.count")
        where, what = (mapping(sparse.get(key), f"{place}.{key}") for key in ("indices", "values"))
        indices = self._view(where, count, 1, _component(where, f"{place}.indices"), f"{place}.indices")[:, 0]
        if indices.dtype.kind != "u" or (indices >= len(values)).any():
            raise SceneError(f"{place}.indices: one is outside the accessor")
        values[indices] = self._view(what, count, values.shape[1], component, f"{place}.values")

    def _view(self, user: Json, count: int, width: int, component: np.dtype[Any], asker: str) -> NDArray[Any]:
        view, place = self.entry("bufferViews", user.get("bufferView"), f"{asker}.bufferView")
        compressed = any(
            "meshopt" in key for key in mapping(view.get("extensions", {}), f"{place}.extensions")
        )
        try:
            data = self._buffer(view.get("buffer"), f"{place}.buffer")
        except UnreadableMesh:
            if compressed:
                raise UnreadableMesh(COMPRESSED) from None
            raise
        start = whole(view.get("byteOffset", 0), f"{place}.byteOffset")
        length = whole(view.get("byteLength"), f"{place}.byteLength")
        if start + length > len(data):
            raise SceneError(
                f"{place}: its buffer is cut short, at {len(data):,} of {start + length:,} bytes"
            )
        size = width * component.itemsize
        stride = whole(view.get("byteStride", 0), f"{place}.byteStride") or size
        offset = whole(user.get("byteOffset", 0), f"{asker}.byteOffset")
        if stride < size or offset + max(stride * (count - 1) + size, 0) > length:
            raise SceneError(f"{asker}: its {count:,} items do not fit in {place}")
        return np.ndarray((count, width), component, data, start + offset, (stride, component.itemsize))

    def _buffer(self, index: object, asker: str) -> bytes:
        buffer, place = self.entry("buffers", index, asker)
        if (key := whole(index, asker)) not in self._buffers:
            if "uri" in buffer:
                self._buffers[key] = self._at(text(buffer["uri"], f"{place}.uri"), place)
            elif key == 0 and self.binary_chunk is not None:
                self._buffers[key] = self.binary_chunk
            else:
                raise UnreadableMesh("its buffer has no data")
        return self._buffers[key]

    def _at(self, uri: str, place: str) -> bytes:
        if uri.startswith("data:"):
            try:
                return base64.b64decode(unquote(uri.partition(",")[2]), validate=True)
            except ValueError:
                raise SceneError(f"{place}.uri: its data is not base64") from None
        relative = unquote(uri).replace("\\", "/")
        if _URL_OR_SHARE.match(relative) or not os.path.isfile(self.folder / relative):
            raise UnreadableMesh(f"its buffer {shown(uri)} is missing")
        if (file := os.path.realpath(self.folder / relative)) not in self._files:
            with located(shown(uri)):
                self._files[file] = read_bytes(Path(file), sum(map(len, self._files.values())))
        return self._files[file]


def _component(user: Json, place: str) -> np.dtype[Any]:
    if (code := whole(user.get("componentType"), f"{place}.componentType")) not in _COMPONENTS:
        raise SceneError(f"{place}.componentType: {code} is not one of glTF's")
    return np.dtype(_COMPONENTS[code])


def load(path: Path) -> Gltf:
    data, binary_chunk = read_bytes(path), None
    if data.startswith(b"glTF"):
        chunks = _chunks(data)
        source, binary_chunk = (
            chunks[b"JSON"].decode("utf-8-sig", "replace").rstrip("\0"),
            chunks.get(b"BIN\0"),
        )
    elif path.suffix.lower() == ".glb" and not data.lstrip().startswith(b"{"):
        raise SceneError(
            'this is not a GLB file: it does not start with "glTF"' if data else "the file is empty"
        )
    else:
        source = read_text(path, [])
    root = mapping(parse_json(source, "glTF, which is JSON and starts with {"), "the top level")
    version = text(mapping(root.get("asset"), "asset").get("version"), "asset.version")
    if version.partition(".")[0] != "2":
        raise SceneError(f"this is glTF {shown(version)}; export it as glTF 2.0")
    return Gltf(root, path.parent, binary_chunk)


def _chunks(data: bytes) -> dict[bytes, bytes]:
    if len(data) < _GLB_HEADER.size:
        raise SceneError("the file is cut short, in its header")
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version != 2:
        raise SceneError(f"this is GLB version {version}; export it as glTF 2.0")
    if length > len(data):
        raise SceneError(f"the file is cut short, at {len(data):,} of {length:,} bytes")
    chunks, at = dict[bytes, bytes](), _GLB_HEADER.size
    for _ in ("JSON", "BIN"):  # These two chunks come first, and any others are to be ignored.
        if at + _CHUNK_HEADER.size <= length:
            size, kind = _CHUNK_HEADER.unpack_from(data, at)
            if (end := at + _CHUNK_HEADER.size + size) > length:
                raise SceneError(f"byte {at:,}: a chunk runs past the end of the file")
            chunks[kind], at = data[end - size : end], end
    if b"JSON" not in chunks:
        raise SceneError("it has no JSON chunk")
    return chunks
