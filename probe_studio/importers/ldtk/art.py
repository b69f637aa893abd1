"""The tiles of an LDtk project's levels, as its editor draws them."""

from pathlib import Path

import numpy as np

from probe_studio.importers.art import LevelArt, Sprite, Texture
from probe_studio.importers.ldtk import placed_rooms, prefix_of
from probe_studio.importers.ldtk.project import drawn_tiles, rooms_of


def read(path: Path, art: LevelArt) -> None:
    rooms = rooms_of(path, art.level)
    # A level's own file lies in a folder beside its project, where the images' paths start.
    folder = path.absolute().parents[path.suffix.lower() == ".ldtkl"]
    for room in placed_rooms(rooms, art.level):
        for boxes in (each for each in room.boxes[::-1] if each.kind.type != "Entities"):
            size, origin = boxes.grid, room.corner + boxes.offset
            name, corners = prefix_of(room, rooms) + boxes.kind.layer, boxes.bounds[:, :2]
            cells, is_solid = (corners // size).astype(np.int64), boxes.kind.type == "IntGrid"
            centres = corners + size / 2 + origin
            art.add_grid(name, cells, centres, np.eye(2) * size, is_solid=is_solid, node=boxes.kind.layer)
        for boxes in {each.kind.layer: each for each in room.boxes[::-1]}.values():
            for image, region, flips, opacity, centres in drawn_tiles(boxes):
                axes = np.diag([-1.0 if flips & bit else 1.0 for bit in (1, 2)])
                texture = Texture(folder / image, region)
                art.add_sprite(Sprite(texture, axes, centres + room.corner, (0.5, 0.5), opacity))
