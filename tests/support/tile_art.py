"""Small levels with art. Each tile's image has four colours, so a flip or a turn of it shows."""

import base64
import json
import struct

from PySide6.QtGui import QColor, QImage

from tests.support.levels import write_tile_map

COLOURS = {"R": "#ff0000", "G": "#00ff00", "B": "#0000ff", "Y": "#ffff00"}
FLIP_H, FLIP_V, TRANSPOSE = 1 << 12, 1 << 13, 1 << 14


def write_sheet(path):
    """With a margin of 2 px and gaps of 4, its second 16 px tile has RG above BY. All else is white."""
    image = QImage(40, 20, QImage.Format.Format_ARGB32)
    image.fill(QColor("white"))
    for x in range(16):
        for y in range(16):
            image.setPixelColor(22 + x, 2 + y, QColor(COLOURS["RGBY"[y // 8 * 2 + x // 8]]))
    image.save(str(path))


def tiled_level(folder, rows, gid=2, **layer):
    path = write_tile_map(folder, rows)
    write_sheet(folder / "sheet.png")
    document = json.loads(path.read_text())
    document["tilesets"][0] |= {"image": "sheet.png", "columns": 2, "margin": 2, "spacing": 4}
    document["layers"][0] |= {"data": [gid * each for each in document["layers"][0]["data"]], **layer}
    path.write_text(json.dumps(document))
    return path


def godot4_level(folder, cells, layer="", atlas="", more=""):
    """`cells` are columns, rows and alternatives. The tiles are solid squares, which Godot 4.6 merges."""
    write_sheet(folder / "sheet.png")
    packed = b"\0\0" + b"".join(struct.pack("<2h4H", x, y, 0, 1, 0, other) for x, y, other in cells)
    (folder / "project.godot").write_text('[application]\nconfig/features=PackedStringArray("4.6")\n')
    (folder / "level.tscn").write_text(f"""[gd_scene format=4]
[ext_resource type="Texture2D" path="res://sheet.png" id="sheet"]
[sub_resource type="TileSetAtlasSource" id="atlas"]
texture = ExtResource("sheet")
margins = Vector2i(2, 2)
separation = Vector2i(4, 4)
1:0/0 = 0
1:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(-8, -8, 8, -8, 8, 8, -8, 8)
{atlas}
[sub_resource type="TileSet" id="tiles"]
physics_layer_0/collision_layer = 1
sources/0 = SubResource("atlas")
[node name="Level" type="Node2D"]
[node name="Ground" type="TileMapLayer" parent="."]
tile_map_data = PackedByteArray("{base64.b64encode(packed).decode()}")
tile_set = SubResource("tiles")
{layer}
{more}
""")
    return folder / "level.tscn"
