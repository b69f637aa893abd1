"""A sprite's custom physics shape, from its texture's .meta file."""

import struct
from pathlib import Path

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.files import first_bytes, text_if_any
from probe_studio.common.json_values import items
from probe_studio.importers.level import Level
from probe_studio.importers.unity.documents import Record
from probe_studio.importers.unity.project import meta_of
from probe_studio.importers.unity.text import parsed
from probe_studio.scene.model import Floats

TEXTURES = (".png", ".psd", ".jpg", ".jpeg", ".tga", ".tif", ".tiff", ".gif", ".bmp")

_SHEET = 2  # TextureImporter.spriteMode.
# By SpriteAlignment. The one after these is a custom pivot.
_PIVOTS = dict(
    enumerate([(0.5, 0.5), (0, 1), (0.5, 1), (1, 1), (0, 0.5), (1, 0.5), (0, 0), (0.5, 0), (1, 0)])
)
_PNG_HEADER = struct.Struct(">4s12xII")


def physics_shapes(texture: Path, level: Level) -> dict[str, list[Floats]]:
    """Outlines about the pivot, in units, by the sprite's fileID. A lone sprite is under ""."""
    meta = meta_of(texture)
    text = text_if_any(meta)
    try:
        importer = Record("", parsed(text, f"{meta.name}: ", 0, level), meta.name).inner("TextureImporter")
        return _shapes(importer, texture, level)
    except SceneError as error:
        level.assume(f"A sprite's physics shape could not be read: {error}.")
        return {}


def _shapes(importer: Record, texture: Path, level: Level) -> dict[str, list[Floats]]:
    sheet, pixels_per_unit = importer.inner("spriteSheet"), importer.number("spritePixelsToUnits", 100)

    def outlines(holder: Record, pivot: Floats, size: Floats | None) -> list[Floats]:
        # The points are in pixels, from the middle of the sprite's rectangle.
        level.work()
        if size is None and (pivot != 0.5).any():
            return []
        shift = 0 if size is None else (0.5 - pivot) * size
        paths = items(holder.fields.get("physicsShape") or [], holder.place_of("physicsShape"))
        rings = [holder.points(path, "physicsShape") for path in paths]
        return [(ring + shift) / pixels_per_unit for ring in rings if len(ring) > 2]

    if importer.number("spriteMode", 1) != _SHEET:
        return {"": outlines(sheet, _pivot(importer, "spritePivot"), _png_size(texture))}
    # Each generation of Unity has its own table of the sprites' ids.
    ids = {str(name): own_id for own_id, name in importer.inner("fileIDToRecycleName").fields.items()}
    ids |= {
        each.text("second"): each.inner("first").text("213")
        for each in importer.each("internalIDToNameTable")
    }
    ids |= sheet.inner("nameFileIdTable").fields
    shapes = {}
    for sprite in sheet.each("sprites"):
        rect = sprite.inner("rect")
        size = np.array([rect.number("width"), rect.number("height")])
        own_id = ids.get(sprite.text("name")) or sprite.text("internalID")
        shapes[str(own_id) or "unknown"] = outlines(sprite, _pivot(sprite, "pivot"), size)
    return shapes


def _pivot(sprite: Record, custom: str) -> Floats:
    alignment = int(sprite.number("alignment", 0))
    return np.array(_PIVOTS[alignment], float) if alignment in _PIVOTS else sprite.vector(custom, "xy")


def _png_size(texture: Path) -> Floats | None:
    start = first_bytes(texture, _PNG_HEADER.size) if texture.is_file() else b""
    if len(start) < _PNG_HEADER.size:
        return None
    signature, *size = _PNG_HEADER.unpack(start)
    return np.array(size, float) if signature == b"\x89PNG" else None
