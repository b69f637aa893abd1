"""Small games with a player's script of the test's choosing, imported."""

from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from tests.support.unity_text import box, part, prefab, scene, thing

TEMPLATE = """extends CharacterBody2D
const SPEED = 300.0
func _physics_process(delta):
	if not is_on_floor():
		velocity += get_gravity() * delta
	if Input.is_action_just_pressed("jump") and is_on_floor():
		velocity.y = -400
	velocity.x = Input.get_axis("left", "right") * SPEED
	move_and_slide()
"""
SETS_ITS_SNAP = TEMPLATE + "\tfloor_snap_length = 1 + abs(velocity.x) * delta\n"
# It stops sooner than it starts, so that no one acceleration is the script's.
ACCELERATES = TEMPLATE.replace(
    'Input.get_axis("left", "right") * SPEED',
    'move_toward(velocity.x, Input.get_axis("a", "b") * SPEED, 15 if Input.get_axis("a", "b") else 60)',
)
# At 300 px/s the slope drops 2.5 px a frame, which a snap of 1 px cannot follow. The kerb is 0.5 px.
_LEVEL = """[gd_scene format=3]
[ext_resource type="Script" path="res://player.gd" id="1"]
[sub_resource type="RectangleShape2D" id="2"]
size = Vector2(16, 32)
[node name="Level" type="Node2D"]
[node name="Ground" type="StaticBody2D" parent="."]
[node name="Hill" type="CollisionPolygon2D" parent="Ground"]
polygon = PackedVector2Array(0, 0, 200, 0, 328, 64, 700, 64, 700, 128, 0, 128)
[node name="Kerb" type="CollisionPolygon2D" parent="Ground"]
polygon = PackedVector2Array(700, 63.5, 900, 63.5, 900, 128, 700, 128)
[node name="Player" type="CharacterBody2D" parent="."]
position = Vector2(50, -16)
script = ExtResource("1")
[node name="Shape" type="CollisionShape2D" parent="Player"]
shape = SubResource("2")
"""
SETS_THE_VELOCITY = """public class Mover : MonoBehaviour {
    public float pace, leap;
    Rigidbody2D body;
    void Awake() { body = GetComponent<Rigidbody2D>(); }
    void FixedUpdate() {
        body.linearVelocity = new Vector2(Input.GetAxisRaw("Horizontal") * pace, body.linearVelocity.y);
        if (Jumps()) body.linearVelocity = new Vector2(body.linearVelocity.x, leap);
    }
}
"""


def godot_game(folder, script):
    """A slope that throws the body, and a kerb that stops it."""
    for name, text in (
        ("project.godot", "config_version=5\n"),
        ("player.gd", script),
        ("level.tscn", _LEVEL),
    ):
        (folder / name).write_text(text)
    return import_level(folder / "level.tscn", Options()).scene


def unity_game(folder, script):
    """A floor, and a wall that is too tall to jump."""
    prefab(folder, 7, suffix="cs").write_text(script)
    mover = part("MonoBehaviour", m_Script={"fileID": 11500000, "guid": f"{7:032}"}, pace=6, leap=11)
    body = part("Rigidbody2D", m_BodyType=0, m_GravityScale=3, m_Constraints=4)
    player = thing(90, "Player", box(0.8, 1), body, mover, at=(0, 1, 0))
    level = scene(folder, thing(10, "Floor", box(20, 1)), thing(20, "Wall", box(1, 12), at=(9, 6, 0)), player)
    return import_level(level, Options()).scene
