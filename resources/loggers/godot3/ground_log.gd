extends Node
# Add as a child of the player. Writes one row a physics frame, after the player has moved.

# It lies beside project.godot. The editor would import a .csv there as a translation.
export var path = "res://ground.log"
# The player's variable that holds its velocity. Without one, the frame's own movement is logged.
export var velocity_variable = "velocity"
var file = File.new()
# The clock starts again with each new player, which marks a restart in the log.
var time = 0.0
# What the player stands on, or last stood on.
var platform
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
	file.store_line("frame,time,x,y,vx,vy,is_on_floor,is_on_wall,floor_nx,floor_ny,"
		+ "platform,platform_x,platform_y,platform_angle")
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
	file.store_line("%d,%f,%f,%f,%f,%f,%s,%s,%f,%f,%s" % [Engine.get_physics_frames(), time, at.x, at.y,
		velocity.x, velocity.y, body.is_on_floor(), body.is_on_wall(), normal.x, normal.y,
		platform_cells(body)])
	file.close()  # Godot 3.2 has no flush().

func platform_cells(body):
	if body.is_on_floor():
		var hit = body.move_and_collide(Vector2.DOWN, true, true, true)
		if hit and hit.normal.y < -0.5 and hit.collider is Node2D:
			platform = hit.collider
	if not is_instance_valid(platform) or not platform.is_inside_tree():
		return ",,,"
	var pose = platform.global_transform
	if platform is PhysicsBody2D:  # The node may be a frame ahead of the body that the player has met.
		pose = Physics2DServer.body_get_state(platform.get_rid(), Physics2DServer.BODY_STATE_TRANSFORM)
	var place = String(platform.get_path()).trim_prefix("/root/")
	return '"%s",%f,%f,%f' % [place, pose.origin.x, pose.origin.y, rad2deg(pose.get_rotation())]
