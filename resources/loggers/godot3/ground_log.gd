extends Node
# Add as a child of the player. Writes one row a physics frame, after the player has moved.

# It lies beside project.godot. The editor would import a .csv there as a translation.
export var path = "res://ground.log"
# The player's variable that holds its velocity. Without one, the frame's own movement is logged.
export var velocity_variable = "velocity"
var file = File.new()
# The clock starts again with each new player, which marks a restart in the log.
var time = 0.0
onready var before = get_parent().global_position

func _ready():
	process_priority = 1000
	# The engine's metadata outlives a scene, so a reload goes on with the same log.
	var begun = "ground_log_%d" % path.hash()
	if Engine.has_meta(begun) and file.file_exists(path):
		return
	Engine.set_meta(begun, true)
	if file.open(path, File.WRITE) != OK:  # An exported game may not write there.
		push_warning("Cannot write " + path)
		return
	file.store_line("frame,time,x,y,vx,vy,is_on_floor,is_on_wall,floor_nx,floor_ny")
	file.close()

func _physics_process(delta):
	var body = get_parent()
	var at = body.global_position
	var normal = body.get_floor_normal()
	var velocity = body.get(velocity_variable)
	if typeof(velocity) != TYPE_VECTOR2:
		velocity = (at - before) / delta
	before = at
	time += delta
	if file.open(path, File.READ_WRITE) != OK:
		return
	file.seek_end()
	file.store_line("%d,%f,%f,%f,%f,%f,%s,%s,%f,%f" % [Engine.get_physics_frames(), time, at.x, at.y,
		velocity.x, velocity.y, body.is_on_floor(), body.is_on_wall(), normal.x, normal.y])
	file.close()  # Godot 3.2 has no flush().
